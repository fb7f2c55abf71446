/* What a system adds to EGL, for a library that was built with OpenGL ES. Programs need only Khronos's headers. */
#pragma once

#include "chrisgfx.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For `eglGetDisplay`: the display whose windows are `ChrisgfxWindow`s. In a kernel it is also the default one. */
#define CHRISGFX_FRAMEBUFFER_DISPLAY ((EGLNativeDisplayType)1)

/* Its address is an `EGLNativeWindowType`. `eglSwapBuffers` reads it again each time, so it may change size or flip
 * pages between frames. It has to outlive its surface. */
typedef struct ChrisgfxWindow {
    /* The top left pixel, or NULL for the first scanout of the virtio-gpu. */
    void *pixels;
    uint32_t width, height;
    /* The bytes from one row to the next. Those beyond the width are left alone. */
    uint32_t pitch;
    /* A `CHRISGFX_SCREEN_`. */
    uint32_t format;
} ChrisgfxWindow;

/* What EGL keeps for one thread. It starts as zeros, and only chrisgfx changes it. */
typedef struct ChrisgfxThread {
    void *context;
    int32_t error;
} ChrisgfxThread;

/* Tells EGL where the calling thread's record is: one for each thread that uses EGL, and never NULL. Set it before
 * any other call. Without it, a kernel has one record, so only one thread may draw; a host has thread-local ones. */
void chrisgfx_egl_set_thread_hook(ChrisgfxThread *(*hook)(void));

/* Changes a limit by its name, for displays that are initialised later and for later share groups. Each group has
 * "owner_kib" of memory, and each context "frame_work" between swaps. A display has "contexts", and as many
 * surfaces as "targets". */
int chrisgfx_egl_set_limit(const char *name, uint32_t value);

#if __STDC_HOSTED__
/* On a host, chooses the back end of later contexts that share with none, in place of the variable `CHRISGFX_BACKEND`:
 * `GFX3D_SOFTWARE` or `GFX3D_VIRGL`. A kernel has no such function, and draws where `gfx3d_boot` says. */
int chrisgfx_egl_set_backend(int mode);
#endif

#ifdef __cplusplus
}
#endif
