/* A stand-in for the header of ChrisOS's serial port. */
#pragma once

void serial_puts(const char *text);
