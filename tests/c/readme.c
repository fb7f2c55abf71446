
/* Follows the README's example: it draws, and with too little memory at any point it says so. */
#include <stdio.h>
#include <string.h>

static long granted = -1;

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) { return granted >= 0 && granted-- == 0 ? (granted = 0, NULL) : __real_malloc(bytes); }

int main(void) {
    static uint32_t pixels[64 * 64];
    if (draw_triangle(pixels) || pixels[32 * 64 + 32] != 0xffff3300) return 1;
    for (long allowed = 0;; allowed++) {
        chrisgfx_shutdown();
        granted = allowed;
        const char *cause = draw_triangle(pixels);
        granted = -1;
        if (!cause) return allowed < 10;
        if (!strstr(cause, "out of memory")) return printf("after %ld blocks: %s\n", allowed, cause), 1;
    }
}
