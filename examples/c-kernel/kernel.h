#pragma once

#include <stdbool.h>

#include "chrisgfx_egl.h"

enum { PAGE_BYTES = 4096 };

/* memory.c */
void start_heap(uint64_t start, uint64_t end);
void *allocate_pages(size_t count);
void *kmalloc(uint64_t bytes);
void kfree(void *block);
void *map_device(uint64_t physical, size_t bytes);
void *memcpy(void *to, const void *from, size_t bytes);

/* machine.c */
extern const ChrisgfxPci pci;
void log_line(const char *text);
_Noreturn void panic(const char *text);
bool enable_avx(void);
void start_clock(void);
uint64_t nanoseconds(void);

/* cube.c */
void create_cube(int width, int height);
void draw_cube(int frame, float seconds);
