/* Preloaded into a program that animates for ever, this stops its clock, and ends it after a few frames. It says which
 * renderer has drawn them, and leaves the last on the screen until its input ends. */
#define _GNU_SOURCE
#include <EGL/egl.h>
#include <GLES2/gl2.h>
#include <dlfcn.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    (void)zone;
    *now = (struct timeval){0};
    return 0;
}

EGLBoolean eglSwapBuffers(EGLDisplay display, EGLSurface surface) {
    static int frames;
    const PFNEGLSWAPBUFFERSPROC swap = dlsym(RTLD_NEXT, "eglSwapBuffers");
    if (!swap(display, surface)) _exit(1);
    if (++frames < 4) return EGL_TRUE;
    printf("drawn by %s\n", glGetString(GL_RENDERER));
    fflush(stdout);
    getchar();
    _exit(0);
}
