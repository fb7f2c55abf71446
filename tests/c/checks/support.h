/* What the checks share. They use no C library, so the test kernel runs them too. */
#pragma once

#include "kernel.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define FLOATS(...) ((const float[]){__VA_ARGS__})

#define BLACK 0xff000000u
#define RED 0xffff0000u
#define GREEN 0xff00ff00u
#define BLUE 0xff0000ffu
#define WHITE 0xffffffffu

enum { ME = 3, STRANGER = 4, SIDE = 32 };

/* Shaders of the kinds that ChrisOS builds in. */
extern const char PLAIN_VERT[], MVP_VERT[], PLAIN_FRAG[], RGB_VERT[], RGB_FRAG[], TEXTURE_VERT[], TEXTURE_FRAG[];
extern const char LIGHT_VERT[], LIGHT_FRAG[], WORLD_VERT[], WORLD_FRAG[];
/* A position alone, and one colour from the uniform `tint`. */
extern const char POSITION_VERT[], TINT_FRAG[];

extern const float IDENTITY[16];

bool contains(const char *text, const char *part);
bool equals(const char *left, const char *right);
/* Whether `count` floats agree to 0.002. */
bool near(const float *left, const float *right, int count);

/* Attaches both shaders to a new program, links it, and frees them. */
ShProgram *link_shaders(ShShader *vertex, ShShader *fragment);
ShProgram *link_sources(const char *vertex, const char *fragment);
void set_uniform(ShProgram *program, const char *name, const float *values, int count);
/* Makes `model`, `view` and `projection` the identity. */
void reset_matrices(ShProgram *program);

/* A context of ME, in a frame on a black target of SIDE by SIDE. */
struct canvas {
    uint32_t context, target;
};

struct canvas open_canvas(void);
/* Draws with `program` from now on, and frees it: the instance keeps what it needs. */
void use_program(struct canvas canvas, ShProgram *program);
/* The same for POSITION_VERT and TINT_FRAG. */
void use_tint(struct canvas canvas);
void set_tint(struct canvas canvas, uint32_t argb);
/* A counter-clockwise rectangle over the clip-space range from `low` to `high`, at depth `z`. Location 0 is its
 * position, and location 1 runs from (0, 0) at its top left to (1, 1). */
uint32_t rectangle(float low, float high, float z);
/* Draws such a rectangle in one colour, after `use_tint`. */
void fill(struct canvas canvas, float low, float high, float z, uint32_t argb);
uint32_t pixel_at(struct canvas canvas, int x, int y);
int count_pixels(struct canvas canvas, uint32_t argb);
Gfx3DStats stats(void);
