/* What the checks that draw have in common. */
#pragma once

#include "kernel.h"

enum { OWNER = GFX3D_OWNER_KERNEL };

/* Compiles and links a program, and has the context draw with it. The caller frees it. */
ShProgram *use_shaders(uint32_t context, const char *vertex, const char *fragment);

/* Triangles over the unit square, for a vertex shader to bend. */
uint32_t make_grid(int columns, int rows);

/* The pixels of two screens in which some channel differs by more than `tolerance`. */
int differences(const uint32_t *left, const uint32_t *right, int tolerance);
