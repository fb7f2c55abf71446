/* What the benchmarks' programs share: an OpenGL ES 3 context on a pbuffer, clocks, and the picture's file. */
#pragma once
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <malloc.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { WARM_UP_FRAMES = 2 };

static void require(int holds, const char *problem) {
    if (holds) return;
    fprintf(stderr, "benchmark: %s\n", problem);
    exit(1);
}

/* Makes a new context current on a new pbuffer, and destroys those before. */
static void open_screen(int width, int height, int depth_bits, int stencil_bits) {
    /* Keep freed memory, or a library that allocates for each frame is charged for page faults. */
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    const EGLint wishes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
                             EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8,
                             EGL_DEPTH_SIZE, depth_bits, EGL_STENCIL_SIZE, stencil_bits, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig config;
    EGLint count = 0;
    require(eglInitialize(display, NULL, NULL) && eglChooseConfig(display, wishes, &config, 1, &count) && count,
            "no EGL configuration");
    if (eglGetCurrentContext()) {
        eglDestroySurface(display, eglGetCurrentSurface(EGL_DRAW));
        eglDestroyContext(display, eglGetCurrentContext());
    }
    EGLSurface surface =
        eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
    EGLContext context =
        eglCreateContext(display, config, EGL_NO_CONTEXT, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE});
    require(surface && context && eglMakeCurrent(display, surface, surface, context), "no OpenGL ES 3 context");
}

typedef struct { double wall, cpu; } Milliseconds;
static const Milliseconds NEVER = {INFINITY, INFINITY};

static Milliseconds now(void) {
    struct timespec wall, cpu;
    clock_gettime(CLOCK_MONOTONIC, &wall);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    return (Milliseconds){wall.tv_sec * 1e3 + wall.tv_nsec / 1e6, cpu.tv_sec * 1e3 + cpu.tv_nsec / 1e6};
}

/* The lesser of `best` and the time since `start`. */
static Milliseconds best_since(Milliseconds start, Milliseconds best) {
    const Milliseconds end = now();
    return (Milliseconds){fmin(best.wall, end.wall - start.wall), fmin(best.cpu, end.cpu - start.cpu)};
}

/* Starts a line of JSON, which the caller ends. */
static void print_figures(const char *name, Milliseconds best) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    require(glGetError() == GL_NO_ERROR, "OpenGL reports an error");
    printf("{\"name\": \"%s\", \"renderer\": \"%s\", \"best_ms\": %.4f, \"best_cpu_ms\": %.4f, \"peak_rss_kib\": %ld",
           name,
           glGetString(GL_RENDERER), best.wall, best.cpu, usage.ru_maxrss);
}

/* Writes every `step`th pixel of every `step`th row as a PPM file. */
static void write_picture(const char *path, int width, int height, int step) {
    uint8_t(*pixels)[width][4] = malloc(height * sizeof *pixels);
    FILE *file = fopen(path, "wb");
    require(pixels && file, "cannot write the picture");
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    fprintf(file, "P6\n%d %d\n255\n", width / step, height / step);
    for (int y = height / step; y--;)
        for (int x = 0; x < width / step; x++) fwrite_unlocked(pixels[y * step][x * step], 3, 1, file);
    require(fclose(file) == 0, "cannot write the picture");
    free(pixels);
}
