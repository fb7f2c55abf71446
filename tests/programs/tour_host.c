/* Runs the tour on a host, with whichever EGL it is linked to: tour OUT.ppm */
#include <stdio.h>

#include "tour.h"

int main(int count, char **arguments) {
    static uint32_t pixels[TOUR_WIDTH * TOUR_HEIGHT];
    int line = tour_start(EGL_DEFAULT_DISPLAY, 0);
    if (line || (line = tour_frame(pixels)) || (line = tour_end()))
        return fprintf(stderr, "tour.c:%d failed\n", line), 1;
    FILE *file = count == 2 ? fopen(arguments[1], "wb") : NULL;
    if (!file) return perror("the picture"), 1;
    fprintf(file, "P6\n%d %d\n255\n", TOUR_WIDTH, TOUR_HEIGHT);
    for (int at = 0; at < 3 * TOUR_WIDTH * TOUR_HEIGHT; at++) fputc(pixels[at / 3] >> (16 - at % 3 * 8), file);
    return fclose(file) != 0;
}
