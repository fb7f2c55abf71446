/* Runs the tour on the kernel archive again and again, and each time refuses another allocation. A refused step, tried
 * once more, has to give the same picture, and nothing may be left at the end. A steady frame allocates nothing. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chrisgfx_egl.h"
#include "tour.h"

enum { LITTERED_BYTES = 1 << 16, SETTLING_FRAMES = 3 };

static long requests, refused = -1, live_blocks;
static uint32_t expected[TOUR_WIDTH * TOUR_HEIGHT], pixels[TOUR_WIDTH * TOUR_HEIGHT], shown[TOUR_WIDTH * TOUR_HEIGHT];
static ChrisgfxWindow window = {shown, TOUR_WIDTH, TOUR_HEIGHT, 4 * TOUR_WIDTH, CHRISGFX_SCREEN_ARGB8888};

/* A kernel's memory is not zeroed either. */
void *kmalloc(size_t bytes) {
    if (requests++ == refused) return NULL;
    live_blocks++;
    return memset(malloc(bytes), 0xa5, bytes < LITTERED_BYTES ? bytes : LITTERED_BYTES);
}

void kfree(void *block) {
    live_blocks--;
    free(block);
}

static void panic(const char *message) {
    fprintf(stderr, "with allocation %ld refused: %s\n", refused, message);
    exit(1);
}

static void require(int holds, const char *problem) {
    if (!holds) panic(problem);
}

static void step(int line) {
    if (line) fprintf(stderr, "tour.c:%d\n", line);
    require(!line, "the tour failed");
}

static void start_and_draw(uint32_t *picture) {
    requests = 0;
    step(tour_start(EGL_DEFAULT_DISPLAY, (EGLNativeWindowType)&window));
    step(tour_frame(picture));
    require(memcmp(picture, expected, sizeof expected) == 0, "the picture differs");
    require(memcmp(picture, shown, sizeof shown) == 0, "the window does not show the picture");
}

static void end(void) {
    step(tour_end());
    chrisgfx_shutdown();
    require(live_blocks == 0, "memory is left");
}

int main(void) {
    chrisgfx_set_hooks(&(ChrisgfxHooks){.panic = panic, .simd = CHRISGFX_SIMD_AVX2});
    start_and_draw(expected);
    const long all = requests;
    for (int frame = 0; frame < SETTLING_FRAMES; frame++) step(tour_frame(pixels));
    const long settled = requests;
    step(tour_frame(pixels));
    require(requests == settled, "a steady frame allocates");
    end();
    for (refused = 0; refused < all; refused++) {
        start_and_draw(pixels);
        end();
    }
    printf("%ld allocations were refused in turn\n", all);
    return 0;
}
