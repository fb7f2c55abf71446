/* A stand-in for ChrisOS's gfx3d.h and the math3d.h that it includes. */
#pragma once

/* The generated header has the rest of both. The glue includes it once more, which its guard makes harmless. */
#include "chrisgfx.h"

int gfx3d_present_window(int owner, uint32_t *pixels, int w, int h);
int gfx3d_world_draw(int owner, uint32_t *pixels, int w, int h);
int gfx3d_meshf_draw(int owner, const float *pos, int vertices, const int32_t *idx, int triangles, float ox, float oy,
                     float oz, float yaw, int color, uint32_t *pixels, int w, int h);

void math3d_cam_set(float x, float y, float z, float yaw, float pitch);
