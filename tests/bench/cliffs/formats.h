/* The formats of textures and targets, and one picture in each of them. */
#include <GLES2/gl2ext.h>

enum { FILTERS = 1, TARGET = 2, SIGNED = 4, UNSIGNED = 8, DEPTH = 16 };

typedef struct { const char *name; GLenum internal, format, type; int traits; } Format;
#define FORMAT(internal, format, type, traits) {#internal, GL_##internal, GL_##format, GL_##type, traits}

static const Format FORMATS[] = {
    FORMAT(R8, RED, UNSIGNED_BYTE, FILTERS | TARGET),
    FORMAT(RG8, RG, UNSIGNED_BYTE, FILTERS | TARGET),
    FORMAT(RGB8, RGB, UNSIGNED_BYTE, FILTERS | TARGET),
    FORMAT(RGBA8, RGBA, UNSIGNED_BYTE, FILTERS | TARGET),
    FORMAT(R8_SNORM, RED, BYTE, FILTERS),
    FORMAT(RG8_SNORM, RG, BYTE, FILTERS),
    FORMAT(RGB8_SNORM, RGB, BYTE, FILTERS),
    FORMAT(RGBA8_SNORM, RGBA, BYTE, FILTERS),
    FORMAT(SRGB8, RGB, UNSIGNED_BYTE, FILTERS),
    FORMAT(SRGB8_ALPHA8, RGBA, UNSIGNED_BYTE, FILTERS | TARGET),
    FORMAT(RGB565, RGB, UNSIGNED_SHORT_5_6_5, FILTERS | TARGET),
    FORMAT(RGBA4, RGBA, UNSIGNED_SHORT_4_4_4_4, FILTERS | TARGET),
    FORMAT(RGB5_A1, RGBA, UNSIGNED_SHORT_5_5_5_1, FILTERS | TARGET),
    FORMAT(RGB10_A2, RGBA, UNSIGNED_INT_2_10_10_10_REV, FILTERS | TARGET),
    FORMAT(R11F_G11F_B10F, RGB, FLOAT, FILTERS | TARGET),
    FORMAT(RGB9_E5, RGB, FLOAT, FILTERS),
    FORMAT(R16F, RED, HALF_FLOAT, FILTERS | TARGET),
    FORMAT(RG16F, RG, HALF_FLOAT, FILTERS | TARGET),
    FORMAT(RGB16F, RGB, HALF_FLOAT, FILTERS),
    FORMAT(RGBA16F, RGBA, HALF_FLOAT, FILTERS | TARGET),
    FORMAT(R32F, RED, FLOAT, FILTERS | TARGET),
    FORMAT(RG32F, RG, FLOAT, FILTERS | TARGET),
    FORMAT(RGB32F, RGB, FLOAT, FILTERS),
    FORMAT(RGBA32F, RGBA, FLOAT, FILTERS | TARGET),
    FORMAT(RGB10_A2UI, RGBA_INTEGER, UNSIGNED_INT_2_10_10_10_REV, UNSIGNED | TARGET),
    FORMAT(R8I, RED_INTEGER, BYTE, SIGNED | TARGET),
    FORMAT(RG8I, RG_INTEGER, BYTE, SIGNED | TARGET),
    FORMAT(RGB8I, RGB_INTEGER, BYTE, SIGNED),
    FORMAT(RGBA8I, RGBA_INTEGER, BYTE, SIGNED | TARGET),
    FORMAT(R8UI, RED_INTEGER, UNSIGNED_BYTE, UNSIGNED | TARGET),
    FORMAT(RG8UI, RG_INTEGER, UNSIGNED_BYTE, UNSIGNED | TARGET),
    FORMAT(RGB8UI, RGB_INTEGER, UNSIGNED_BYTE, UNSIGNED),
    FORMAT(RGBA8UI, RGBA_INTEGER, UNSIGNED_BYTE, UNSIGNED | TARGET),
    FORMAT(R16I, RED_INTEGER, SHORT, SIGNED | TARGET),
    FORMAT(RG16I, RG_INTEGER, SHORT, SIGNED | TARGET),
    FORMAT(RGB16I, RGB_INTEGER, SHORT, SIGNED),
    FORMAT(RGBA16I, RGBA_INTEGER, SHORT, SIGNED | TARGET),
    FORMAT(R16UI, RED_INTEGER, UNSIGNED_SHORT, UNSIGNED | TARGET),
    FORMAT(RG16UI, RG_INTEGER, UNSIGNED_SHORT, UNSIGNED | TARGET),
    FORMAT(RGB16UI, RGB_INTEGER, UNSIGNED_SHORT, UNSIGNED),
    FORMAT(RGBA16UI, RGBA_INTEGER, UNSIGNED_SHORT, UNSIGNED | TARGET),
    FORMAT(R32I, RED_INTEGER, INT, SIGNED | TARGET),
    FORMAT(RG32I, RG_INTEGER, INT, SIGNED | TARGET),
    FORMAT(RGB32I, RGB_INTEGER, INT, SIGNED),
    FORMAT(RGBA32I, RGBA_INTEGER, INT, SIGNED | TARGET),
    FORMAT(R32UI, RED_INTEGER, UNSIGNED_INT, UNSIGNED | TARGET),
    FORMAT(RG32UI, RG_INTEGER, UNSIGNED_INT, UNSIGNED | TARGET),
    FORMAT(RGB32UI, RGB_INTEGER, UNSIGNED_INT, UNSIGNED),
    FORMAT(RGBA32UI, RGBA_INTEGER, UNSIGNED_INT, UNSIGNED | TARGET),
    FORMAT(LUMINANCE, LUMINANCE, UNSIGNED_BYTE, FILTERS),
    FORMAT(ALPHA, ALPHA, UNSIGNED_BYTE, FILTERS),
    FORMAT(LUMINANCE_ALPHA, LUMINANCE_ALPHA, UNSIGNED_BYTE, FILTERS),
    FORMAT(BGRA_EXT, BGRA_EXT, UNSIGNED_BYTE, FILTERS),
    FORMAT(DEPTH_COMPONENT16, DEPTH_COMPONENT, UNSIGNED_SHORT, DEPTH),
    FORMAT(DEPTH_COMPONENT24, DEPTH_COMPONENT, UNSIGNED_INT, DEPTH),
    FORMAT(DEPTH_COMPONENT32F, DEPTH_COMPONENT, FLOAT, DEPTH),
    FORMAT(DEPTH24_STENCIL8, DEPTH_STENCIL, UNSIGNED_INT_24_8, DEPTH),
};

static const Format *format_of(GLenum internal) {
    const Format *format = FORMATS;
    while (format->internal != internal) format++;
    return format;
}

/* What comes before `vec4` and `sampler2D`. */
static const char *prefix(const Format *format) {
    return format->traits & SIGNED ? "i" : format->traits & UNSIGNED ? "u" : "";
}

/* What stands for 1. */
static const char *one(const Format *format) { return format->traits & (SIGNED | UNSIGNED) ? "127.0" : "1.0"; }

static int channel_count(GLenum format) {
    switch (format) {
    case GL_RGBA: case GL_RGBA_INTEGER: case GL_BGRA_EXT: return 4;
    case GL_RGB: case GL_RGB_INTEGER: return 3;
    case GL_RG: case GL_RG_INTEGER: case GL_LUMINANCE_ALPHA: return 2;
    default: return 1;
    }
}

/* For numbers from -1 to 1. */
static uint16_t half(float number) {
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return fabsf(number) < 1e-4f ? 0 : (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) >> 13) - ((127 - 15) << 10));
}

#define PUT(type, value) (memcpy(to, &(type){value}, sizeof(type)), to + sizeof(type))

static uint8_t *put_channel(uint8_t *to, const Format *format, uint32_t byte) {
    const int is_integer = format->traits & (SIGNED | UNSIGNED);
    switch (format->type) {
    case GL_UNSIGNED_BYTE: return PUT(uint8_t, is_integer ? byte / 2 : byte);
    case GL_BYTE: return PUT(int8_t, byte / 2);
    case GL_SHORT: case GL_UNSIGNED_SHORT: return PUT(uint16_t, is_integer ? byte / 2 : byte * 0x101);
    case GL_HALF_FLOAT: return PUT(uint16_t, half(byte / 255.0f));
    case GL_FLOAT: return PUT(float, byte / 255.0f);
    default: return PUT(uint32_t, is_integer ? byte / 2 : byte * 0x1010101);
    }
}

static uint8_t *put_texel(uint8_t *to, const Format *format, const uint8_t *rgba) {
    const uint32_t r = rgba[0], g = rgba[1], b = rgba[2], shift = format->traits & UNSIGNED ? 3 : 0;
    switch (format->type) {
    case GL_UNSIGNED_SHORT_5_6_5: return PUT(uint16_t, r / 8 << 11 | g / 4 << 5 | b / 8);
    case GL_UNSIGNED_SHORT_4_4_4_4: return PUT(uint16_t, r / 16 << 12 | g / 16 << 8 | b / 16 << 4 | 15);
    case GL_UNSIGNED_SHORT_5_5_5_1: return PUT(uint16_t, r / 8 << 11 | g / 8 << 6 | b / 8 << 1 | 1);
    case GL_UNSIGNED_INT_2_10_10_10_REV:
        return PUT(uint32_t, 3u << 30 | 4 * b >> shift << 20 | 4 * g >> shift << 10 | 4 * r >> shift);
    }
    for (int channel = 0; channel < channel_count(format->format); channel++)
        to = put_channel(to, format, rgba[channel]);
    return to;
}

/* Lasts until the next call. */
static const void *texels_in(const Format *format, int width, int height) {
    static uint8_t texels[16 * WIDTH * HEIGHT];
    uint8_t *rgba = pattern(width, height, 1), *to = texels;
    for (int at = 0; at < width * height; at++) to = put_texel(to, format, rgba + 4 * at);
    free(rgba);
    return texels;
}

/* Leaves it bound. */
static GLuint new_image(const Format *format, int width, int height, GLenum filter) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexImage2D(GL_TEXTURE_2D, 0, format->internal, width, height, 0, format->format, format->type,
                 texels_in(format, width, height));
    return texture;
}

/* A program that shows the 2D texture of unit 0 at `coordinates`, with its alpha unless that is a single bit. */
static void new_viewer(const Format *format, const char *coordinates) {
    new_program(COVER_VS, text("uniform highp %ssampler2D s0; in vec2 uv, at;"
                               "void main() { vec4 t = vec4(texture(s0, %s)) / %s;"
                               "color = vec4(t.rgb + t.a * %s, 1); }",
                               prefix(format), coordinates, one(format),
                               format->internal == GL_RGB5_A1 ? "0.0" : "0.2"));
}

/* Ends a case whose result is in a texture. */
static void end_with(const Format *format, GLuint texture) {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glDisable(GL_BLEND);
    glBindTexture(GL_TEXTURE_2D, texture);
    new_viewer(format, "at * 0.999");
    cover();
    end();
}

static void new_framebuffer(GLenum target) {
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(target, framebuffer);
}

/* Gives the texture of a new framebuffer, which is bound to `target`. */
static GLuint new_attached(GLenum target, const Format *format, int width, int height) {
    const GLuint texture = new_image(format, width, height, GL_NEAREST);
    glBindTexture(GL_TEXTURE_2D, 0);
    new_framebuffer(target);
    glFramebufferTexture2D(target, format->traits & DEPTH ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                           texture, 0);
    return texture;
}

static void attach_renderbuffer(GLenum attachment, GLenum format, int samples) {
    GLuint renderbuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, WIDTH, HEIGHT);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, renderbuffer);
}

static void blit_to_screen(void) {
    GLint drawn;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &drawn);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawn);
}
