/* A ring of cubes that casts shadows under a sky, with sparks: one frame that passes through most of OpenGL ES 3.0. */
#include "tour.h"

#include <GLES3/gl3.h>
#include <stddef.h>

#define GLSL(...) #__VA_ARGS__

/* Leaves the function unless a call succeeds, at the latest after one failure for want of memory. */
#define TRY(call)                                                  \
    do {                                                           \
        call;                                                      \
        GLenum error = glGetError();                               \
        if (error == GL_OUT_OF_MEMORY) call, error = glGetError(); \
        if (error) return __LINE__;                                \
    } while (0)
#define TRY_EGL(call) \
    if (!(call) && !(is_short_of_memory(eglGetError()) && (call))) return __LINE__
#define STEP(call) \
    for (int line = call; line;) return line

enum { CUBES = 12, SPARKS = 256, SHADOW_SIZE = 256, FRAMEBUFFERS = 3 };
enum { SHADOW, MULTISAMPLED, RESOLVED };
enum { SKY_UNIT, SHADOW_UNIT, WOOD_UNIT, MARBLE_UNIT, PICTURE_UNIT, UNITS };

static struct {
    EGLDisplay display;
    EGLSurface surface;
    EGLContext context;
    GLuint caster, lit, sky, mover, sparks, post, plain;
    GLuint textures[UNITS], framebuffers[FRAMEBUFFERS], renderbuffers[2], sampler, query, cubes, moved;
    GLuint scene_buffer, spark_buffer;
} tour;

static int is_short_of_memory(EGLint error) { return error == EGL_BAD_ALLOC || error == EGL_NOT_INITIALIZED; }

static const char HEADER[] = "#version 300 es\n" GLSL(
    precision highp float;
    layout(std140) uniform Scene { vec4 eye, sun; };
    vec3 seen_from(vec3 from, vec3 at) {
        vec3 back = normalize(from), right = normalize(cross(vec3(0, 1, 0), back));
        return (at - from) * mat3(right, cross(back, right), back);
    }
    vec4 on_screen(vec3 at) {
        vec3 seen = seen_from(eye.xyz, at);
        return vec4(seen.xy * vec2(1.5, 2), -1.02 * seen.z - 1.0, -seen.z);
    }
    vec3 in_light(vec3 at) { return (seen_from(sun.xyz, at) + vec3(0, 0, length(sun.xyz))) * vec3(0.15, 0.15, -0.1); });

/* Instance 0 is the floor. */
static const char CUBE_VS[] = GLSL(
    layout(location = 0) in vec3 corner; layout(location = 1) in vec4 paint;
    uniform bool casts; out vec3 at, local; flat out vec4 tint;
    void main() {
        float angle = 0.571 * float(gl_InstanceID), c = cos(angle), s = sin(angle);
        local = corner; tint = paint;
        at = gl_InstanceID == 0 ? corner * vec3(4.5, 0.1, 4.5) - vec3(0, 1, 0)
                                : mat3(c, 0, s, 0, 1, 0, -s, 0, c) * (corner * 0.5 + vec3(2.8, 0.3 * s * c, 0));
        gl_Position = casts ? vec4(in_light(at), 1) : on_screen(at);
    });
static const char LIT_FS[] = GLSL(
    uniform highp sampler2DShadow s1; uniform sampler2D s2; uniform highp sampler3D s3;
    in vec3 at, local; flat in vec4 tint; out vec4 color;
    void main() {
        float facing = max(0.0, dot(normalize(cross(dFdx(at), dFdy(at))), normalize(sun.xyz)));
        float light = 0.35 + 0.75 * facing * texture(s1, in_light(at) * 0.5 + vec3(0.5, 0.5, 0.494));
        vec3 wood = texture(s2, at.xz * 0.2).rgb, marble = tint.rgb * texture(s3, local * 0.5).r;
        color = vec4(light * mix(wood, marble, tint.a), 1);
    });
static const char COVER_VS[] = GLSL(
    out vec2 place;
    void main() { place = vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0; gl_Position = vec4(place, 0.999, 1); });
static const char SKY_FS[] = GLSL(
    uniform samplerCube s0; in vec2 place; out vec4 color;
    void main() { color = texture(s0, vec3(place * 1.3, -1)); });
static const char MOVER_VS[] = GLSL(
    out vec4 moved;
    void main() {
        float n = float(gl_VertexID), age = n / 256.0;
        moved = vec4(sin(2.4 * n) * age * 1.5, 7.0 * age * (1.0 - age) - 0.6, cos(2.4 * n) * age * 1.5, age);
        gl_Position = moved;
    });
static const char SPARK_VS[] = GLSL(
    layout(location = 0) in vec4 spark; out float age;
    void main() { age = spark.w; gl_PointSize = 14.0; gl_Position = on_screen(spark.xyz); });
static const char SPARK_FS[] = GLSL(
    in float age; out vec4 color;
    void main() { color = vec4(1, 1.0 - age, 0.2, max(0.0, 0.8 - 1.8 * length(gl_PointCoord - 0.5))); });
static const char POST_FS[] = GLSL(
    uniform sampler2D s4; in vec2 place; out vec4 color;
    void main() {
        vec3 sharp = texelFetch(s4, ivec2(gl_FragCoord.xy), 0).rgb, glow = textureLod(s4, place * 0.5 + 0.5, 4.0).rgb;
        color = vec4((sharp + 0.2 * glow) * (1.0 - 0.2 * dot(place, place)), 1);
    });
static const char PLAIN_VS[] = GLSL(layout(location = 0) in vec4 corner; void main() { gl_Position = corner; });
static const char PLAIN_FS[] = GLSL(out vec4 color; void main() { color = vec4(0.9, 0.9, 0.8, 1); });

static int attach_shader(GLuint program, GLenum stage, const char *source) {
    GLuint shader;
    GLint compiled;
    TRY(shader = glCreateShader(stage));
    TRY(glShaderSource(shader, 2, (const char *[]){HEADER, source}, NULL));
    TRY(glCompileShader(shader));
    TRY(glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled));
    TRY(glAttachShader(program, shader));
    TRY(glDeleteShader(shader));
    return compiled ? 0 : __LINE__;
}

/* Sampler `sN` reads unit N. */
static int make_program(GLuint *program, const char *vertex, const char *fragment) {
    TRY(*program = glCreateProgram());
    STEP(attach_shader(*program, GL_VERTEX_SHADER, vertex));
    STEP(attach_shader(*program, GL_FRAGMENT_SHADER, fragment));
    if (vertex == MOVER_VS)
        TRY(glTransformFeedbackVaryings(*program, 1, (const char *[]){"moved"}, GL_SEPARATE_ATTRIBS));
    TRY(glLinkProgram(*program));
    TRY(glUseProgram(*program));
    for (int unit = 0; unit < UNITS; unit++)
        TRY(glUniform1i(glGetUniformLocation(*program, (char[]){'s', '0' + unit, 0}), unit));
    return 0;
}

static int make_programs(void) {
    STEP(make_program(&tour.caster, CUBE_VS, "void main() {}"));
    TRY(glUniform1i(glGetUniformLocation(tour.caster, "casts"), 1));
    STEP(make_program(&tour.lit, CUBE_VS, LIT_FS));
    STEP(make_program(&tour.sky, COVER_VS, SKY_FS));
    STEP(make_program(&tour.mover, MOVER_VS, PLAIN_FS));
    STEP(make_program(&tour.sparks, SPARK_VS, SPARK_FS));
    STEP(make_program(&tour.post, COVER_VS, POST_FS));
    return make_program(&tour.plain, PLAIN_VS, PLAIN_FS);
}

static int start_texture(int unit, GLenum target, GLenum minify) {
    TRY(glActiveTexture(GL_TEXTURE0 + unit));
    TRY(glBindTexture(target, tour.textures[unit]));
    TRY(glTexParameteri(target, GL_TEXTURE_MIN_FILTER, minify));
    return 0;
}

static int make_textures(void) {
    static uint8_t bytes[16 * 16 * 16];
    TRY(glGenTextures(UNITS, tour.textures));

    STEP(start_texture(SKY_UNIT, GL_TEXTURE_CUBE_MAP, GL_LINEAR));
    for (int at = 0; at < 3 * 16 * 16; at++) bytes[at] = 40 + at % 3 * 60 + at / 48 * (8 - at % 3 * 2);
    for (int face = 0; face < 6; face++)
        TRY(glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGB, 16, 16, 0, GL_RGB, GL_UNSIGNED_BYTE, bytes));

    STEP(start_texture(SHADOW_UNIT, GL_TEXTURE_2D, GL_LINEAR));
    TRY(glTexStorage2D(GL_TEXTURE_2D, 1, GL_DEPTH_COMPONENT24, SHADOW_SIZE, SHADOW_SIZE));
    TRY(glGenSamplers(1, &tour.sampler));
    TRY(glSamplerParameteri(tour.sampler, GL_TEXTURE_MIN_FILTER, GL_LINEAR));
    TRY(glSamplerParameteri(tour.sampler, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE));
    TRY(glBindSampler(SHADOW_UNIT, tour.sampler));

    STEP(start_texture(WOOD_UNIT, GL_TEXTURE_2D, GL_LINEAR));
    for (int at = 0; at < 16 * 8; at++) bytes[at] = at % 8 < 4 ? (uint8_t[]){0xba, 0x98, 0x65, 0x24}[at % 8] : at * 37;
    TRY(glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RGB8_ETC2, 16, 16, 0, 16 * 8, bytes));

    STEP(start_texture(MARBLE_UNIT, GL_TEXTURE_3D, GL_LINEAR));
    for (int at = 0; at < 16 * 16 * 16; at++) bytes[at] = (at ^ at / 16 ^ at / 256) & 4 ? 255 : 190;
    TRY(glTexImage3D(GL_TEXTURE_3D, 0, GL_R8, 16, 16, 16, 0, GL_RED, GL_UNSIGNED_BYTE, bytes));

    STEP(start_texture(PICTURE_UNIT, GL_TEXTURE_2D, GL_LINEAR_MIPMAP_LINEAR));
    TRY(glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE));
    TRY(glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE));
    TRY(glTexStorage2D(GL_TEXTURE_2D, 5, GL_RGBA8, TOUR_WIDTH, TOUR_HEIGHT));
    return 0;
}

static int make_framebuffers(void) {
    TRY(glGenFramebuffers(FRAMEBUFFERS, tour.framebuffers));
    TRY(glGenRenderbuffers(2, tour.renderbuffers));
    TRY(glBindFramebuffer(GL_FRAMEBUFFER, tour.framebuffers[SHADOW]));
    TRY(glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, tour.textures[SHADOW_UNIT], 0));
    TRY(glBindFramebuffer(GL_FRAMEBUFFER, tour.framebuffers[RESOLVED]));
    TRY(glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, tour.textures[PICTURE_UNIT], 0));
    TRY(glBindFramebuffer(GL_FRAMEBUFFER, tour.framebuffers[MULTISAMPLED]));
    for (int is_depth = 0; is_depth < 2; is_depth++) {
        const GLenum format = is_depth ? GL_DEPTH24_STENCIL8 : GL_RGBA8;
        const GLenum point = is_depth ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0;
        TRY(glBindRenderbuffer(GL_RENDERBUFFER, tour.renderbuffers[is_depth]));
        TRY(glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, format, TOUR_WIDTH, TOUR_HEIGHT));
        TRY(glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, tour.renderbuffers[is_depth]));
    }
    return 0;
}

static int make_buffer(GLuint *buffer, GLenum target, const void *data, size_t bytes) {
    TRY(glGenBuffers(1, buffer));
    TRY(glBindBuffer(target, *buffer));
    TRY(glBufferData(target, bytes, data, data ? GL_STATIC_DRAW : GL_DYNAMIC_DRAW));
    return 0;
}

static int make_vertices(void) {
    enum { END = 255 };
    static const uint8_t STRIPS[] = {0, 2, 1, 3, 5, 7, 4, 6, END, 1, 5, 0, 4, 2, 6, 3, 7};
    static int8_t corners[8][4];
    static uint8_t paints[CUBES][4];
    GLuint buffer;
    for (int at = 0; at < 8 * 4; at++) corners[at / 4][at % 4] = at / 4 >> at % 4 & 1 ? 1 : -1;
    for (int at = 4; at < CUBES * 4; at++) paints[at / 4][at % 4] = at % 4 == 3 ? 255 : 70 + at * at * 29 % 180;
    TRY(glGenVertexArrays(1, &tour.cubes));
    TRY(glBindVertexArray(tour.cubes));
    STEP(make_buffer(&buffer, GL_ELEMENT_ARRAY_BUFFER, STRIPS, sizeof STRIPS));
    STEP(make_buffer(&buffer, GL_ARRAY_BUFFER, corners, sizeof corners));
    TRY(glVertexAttribPointer(0, 3, GL_BYTE, GL_FALSE, 4, NULL));
    STEP(make_buffer(&buffer, GL_ARRAY_BUFFER, paints, sizeof paints));
    TRY(glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, 0, NULL));
    TRY(glVertexAttribDivisor(1, 1));
    TRY(glEnableVertexAttribArray(0));
    TRY(glEnableVertexAttribArray(1));
    TRY(glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX));

    TRY(glGenVertexArrays(1, &tour.moved));
    TRY(glBindVertexArray(tour.moved));
    STEP(make_buffer(&tour.spark_buffer, GL_ARRAY_BUFFER, NULL, SPARKS * 4 * sizeof(float)));
    TRY(glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, NULL));
    TRY(glEnableVertexAttribArray(0));
    TRY(glBindBuffer(GL_ARRAY_BUFFER, 0));

    STEP(make_buffer(&tour.scene_buffer, GL_UNIFORM_BUFFER, NULL, 8 * sizeof(float)));
    TRY(glBindBufferBase(GL_UNIFORM_BUFFER, 0, tour.scene_buffer));
    TRY(glGenQueries(1, &tour.query));
    return 0;
}

int tour_start(EGLNativeDisplayType display, EGLNativeWindowType window) {
    const EGLint wishes[] = {EGL_SURFACE_TYPE, window ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_ES3_BIT, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, TOUR_WIDTH, EGL_HEIGHT, TOUR_HEIGHT, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
    EGLConfig config;
    EGLint count;
    tour.display = eglGetDisplay(display);
    TRY_EGL(eglInitialize(tour.display, NULL, NULL));
    TRY_EGL(eglChooseConfig(tour.display, wishes, &config, 1, &count) && count);
    TRY_EGL(tour.surface = window ? eglCreateWindowSurface(tour.display, config, window, NULL)
                                  : eglCreatePbufferSurface(tour.display, config, size));
    TRY_EGL(tour.context = eglCreateContext(tour.display, config, EGL_NO_CONTEXT, version));
    TRY_EGL(eglMakeCurrent(tour.display, tour.surface, tour.surface, tour.context));
    STEP(make_programs());
    STEP(make_textures());
    STEP(make_framebuffers());
    return make_vertices();
}

static void move_things(void) {
    static const float SCENE[8] = {2.5f, 4, 8, 0, -5, 9, 4, 0};
    float *mapped = glMapBufferRange(GL_UNIFORM_BUFFER, 0, sizeof SCENE,
                                     GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    for (int at = 0; mapped && at < 8; at++) mapped[at] = SCENE[at];
    glUnmapBuffer(GL_UNIFORM_BUFFER);
    glBindVertexArray(0);
    glUseProgram(tour.mover);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, tour.spark_buffer);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, SPARKS);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
}

static void draw_cubes(int framebuffer, GLuint program, int width, int height) {
    glBindFramebuffer(GL_FRAMEBUFFER, tour.framebuffers[framebuffer]);
    glViewport(0, 0, width, height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glUseProgram(program);
    glBindVertexArray(tour.cubes);
    glDrawElementsInstanced(GL_TRIANGLE_STRIP, 17, GL_UNSIGNED_BYTE, NULL, CUBES);
}

/* The sky shows wherever the cubes have left the stencil alone. */
static void draw_scene(void) {
    glEnable(GL_DEPTH_TEST);
    draw_cubes(SHADOW, tour.caster, SHADOW_SIZE, SHADOW_SIZE);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 1, 1);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    glBeginQuery(GL_ANY_SAMPLES_PASSED, tour.query);
    draw_cubes(MULTISAMPLED, tour.lit, TOUR_WIDTH, TOUR_HEIGHT);
    glEndQuery(GL_ANY_SAMPLES_PASSED);
    glStencilFunc(GL_NOTEQUAL, 1, 1);
    glUseProgram(tour.sky);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_STENCIL_TEST);
    glDisable(GL_DEPTH_TEST);
}

static void draw_sparks(void) {
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE);
    glUseProgram(tour.sparks);
    glBindVertexArray(tour.moved);
    glDrawArrays(GL_POINTS, 0, SPARKS);
    glDisable(GL_BLEND);
}

/* With a glow from its mipmaps, and a border from a client array. */
static void draw_picture(void) {
    static const float BORDER[] = {-0.961f, -0.948f, 0.961f, -0.948f, 0.961f, 0.948f, -0.961f, 0.948f};
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, tour.framebuffers[RESOLVED]);
    glBlitFramebuffer(0, 0, TOUR_WIDTH, TOUR_HEIGHT, 0, 0, TOUR_WIDTH, TOUR_HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glGenerateMipmap(GL_TEXTURE_2D);
    glBindVertexArray(0);
    glUseProgram(tour.post);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glUseProgram(tour.plain);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, BORDER);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_LINE_LOOP, 0, 4);
    glDisableVertexAttribArray(0);
}

static GLuint draw_and_read(uint32_t *pixels) {
    GLuint is_visible = GL_FALSE;
    move_things();
    draw_scene();
    draw_picture();
    draw_sparks();
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_MAX / 2);
    glDeleteSync(fence);
    glGetQueryObjectuiv(tour.query, GL_QUERY_RESULT, &is_visible);
    glReadPixels(0, 0, TOUR_WIDTH, TOUR_HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return is_visible;
}

static uint32_t as_argb(uint32_t abgr) { return (abgr & 0xff00ff00) | (abgr & 255) << 16 | (abgr >> 16 & 255); }

int tour_frame(uint32_t *pixels) {
    GLuint is_visible;
    TRY(is_visible = draw_and_read(pixels));
    for (int at = 0; at < TOUR_WIDTH * TOUR_HEIGHT / 2; at++) {
        uint32_t *mirrored = &pixels[(TOUR_HEIGHT - 1 - at / TOUR_WIDTH) * TOUR_WIDTH + at % TOUR_WIDTH];
        const uint32_t other = *mirrored;
        *mirrored = as_argb(pixels[at]);
        pixels[at] = as_argb(other);
    }
    TRY_EGL(eglSwapBuffers(tour.display, tour.surface));
    return is_visible ? 0 : __LINE__;
}

int tour_end(void) { return eglReleaseThread() && eglTerminate(tour.display) ? 0 : __LINE__; }
