/* An OpenGL ES 3.0 program that needs no C library, so that a host and the test kernel run the same source. */
#pragma once

#include <EGL/egl.h>
#include <stdint.h>

enum { TOUR_WIDTH = 640, TOUR_HEIGHT = 480 };

/* Each gives 0, or the line of tour.c that failed. A step that runs out of memory is tried once more. */

/* Draws into `window` or, with 0, into a pbuffer. */
int tour_start(EGLNativeDisplayType display, EGLNativeWindowType window);
/* Reads the frame into `pixels` as 0xAARRGGBB, top row first, and then shows it. */
int tour_frame(uint32_t *pixels);
int tour_end(void);
