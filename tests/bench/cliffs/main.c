/* Walks what OpenGL ES 3.0 can draw, one feature at a time, so that a slow path cannot hide behind a fast one.
 *
 *     cliffs DIR FRAMES [PREFIX...]    prints a line of JSON for each case, and writes a sample of its picture into DIR
 */
enum { WIDTH = 640, HEIGHT = 360, PICTURE_STEP = 5 };
#include <stdarg.h>

#include "../support.h"

static struct { const char *directory; int frames, prefix_count; char **prefixes; } options;
static char case_name[100];

/* Whether to run this case. If so, it has a new context. */
__attribute__((format(printf, 1, 2))) static int begin(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(case_name, sizeof case_name, format, arguments);
    va_end(arguments);
    int wanted = options.prefix_count == 0;
    for (int at = 0; at < options.prefix_count; at++)
        wanted |= strncmp(case_name, options.prefixes[at], strlen(options.prefixes[at])) == 0;
    if (!wanted) return 0;
    open_screen(WIDTH, HEIGHT, 24, 8);
    glClearColor(0.1f, 0.15f, 0.25f, 0.5f);
    glDisable(GL_DITHER);
    return 1;
}

static void measure(void (*draw)(void)) {
    Milliseconds best = NEVER;
    for (int frame = -WARM_UP_FRAMES; frame < options.frames; frame++) {
        const Milliseconds start = now();
        draw();
        glFinish();
        if (frame >= 0) best = best_since(start, best);
    }
    print_figures(case_name, best);
    puts("}");
    fflush(stdout);
}

/* What is on the screen is the case's picture. */
static void end(void) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.ppm", options.directory, case_name);
    write_picture(path, WIDTH, HEIGHT, PICTURE_STEP);
}

static void run(void (*draw)(void)) {
    measure(draw);
    end();
}

/* Lasts until the fourth call after it. */
__attribute__((format(printf, 1, 2))) static const char *text(const char *format, ...) {
    static char texts[4][2048];
    static int next;
    char *result = texts[next++ % 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result, sizeof *texts, format, arguments);
    va_end(arguments);
    return result;
}

typedef struct { const char *name; GLenum value; } Named;
#define NAMED(name) {#name, GL_##name}
#define EACH(item, list) for (const __typeof__(*(list)) *item = (list); item < (list) + COUNT(list); item++)

/* Two triangles over the whole target, for each instance. `uv` is turned and a little minified, as in a 3D scene. */
static const char COVER_VS[] = GLSL(
    out vec2 uv, at; out vec4 shade;
    void main() {
        at = vec2(gl_VertexID % 2, gl_VertexID / 2);
        uv = mat2(2.9, 0.55, -0.31, 1.63) * at + 0.0137;
        shade = fract(float(gl_InstanceID) * vec4(0.37, 0.11, 0.73, 0.29)) * 0.4 + 0.6 * vec4(at, 1.0 - at);
        gl_Position = vec4(at * 2.0 - 1.0, 0, 1);
    });
static const char SHADE_FS[] = GLSL(in vec4 shade; void main() { color = shade; });

static void cover(void) { glDrawArrays(GL_TRIANGLE_STRIP, 0, 4); }

#include "formats.h"

#include "geometry.h"
#include "output.h"
#include "textures.h"
#include "transfers.h"

int main(int count, char **arguments) {
    require(count >= 3 && atoi(arguments[2]) > 0, "usage: cliffs DIR FRAMES [PREFIX...]");
    options.directory = arguments[1];
    options.frames = atoi(arguments[2]);
    options.prefixes = arguments + 3;
    options.prefix_count = count - 3;
    texture_formats();
    texture_kinds();
    texture_lookups();
    target_formats();
    blending();
    depth_modes();
    stencil_modes();
    primitives();
    vertex_formats();
    vertex_sources();
    multisampling();
    uploads();
    blits();
    mipmaps();
    reads();
    return 0;
}
