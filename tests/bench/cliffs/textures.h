/* One look-up for each pixel of the screen. */
enum { TEXTURE_SIZE = 256 };

static const Named MIN_FILTERS[] = {NAMED(NEAREST), NAMED(LINEAR), NAMED(NEAREST_MIPMAP_NEAREST),
                                    NAMED(LINEAR_MIPMAP_NEAREST), NAMED(NEAREST_MIPMAP_LINEAR),
                                    NAMED(LINEAR_MIPMAP_LINEAR)};

static const struct { const char *name; GLenum internal; int block_bytes; } COMPRESSED[] = {
    {"RGB8_ETC2", GL_COMPRESSED_RGB8_ETC2, 8},
    {"SRGB8_ALPHA8_ETC2_EAC", GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, 16},
    {"RGB8_PUNCHTHROUGH_ALPHA1_ETC2", GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, 8},
    {"R11_EAC", GL_COMPRESSED_R11_EAC, 8},
    {"SIGNED_RG11_EAC", GL_COMPRESSED_SIGNED_RG11_EAC, 16},
};

/* Any bytes are valid blocks. */
static uint8_t blocks[WIDTH * HEIGHT];

static void new_compressed(GLenum internal, int block_bytes, int width, int height) {
    for (int at = 0; at < COUNT(blocks); at++) blocks[at] = 256 * noise(at);
    new_storage(GL_TEXTURE_2D, internal, width, height, 1, GL_LINEAR, GL_REPEAT);
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, internal, width * height / 16 * block_bytes,
                              blocks);
}

static void texture_formats(void) {
    EACH(format, FORMATS) for (int filter = 0; filter < (format->traits & FILTERS ? 2 : 1); filter++) {
        if (!begin("texture.%s.%s", format->name, MIN_FILTERS[filter].name)) continue;
        new_image(format, TEXTURE_SIZE, TEXTURE_SIZE, MIN_FILTERS[filter].value);
        new_viewer(format, "uv");
        run(cover);
    }
    EACH(format, COMPRESSED) {
        if (!begin("texture.%s.LINEAR", format->name)) continue;
        new_compressed(format->internal, format->block_bytes, TEXTURE_SIZE, TEXTURE_SIZE);
        new_viewer(format_of(GL_RGBA8), "uv");
        run(cover);
    }
}

typedef struct { const char *sampler; GLenum target; int size, layers; const char *coordinates; } Kind;
static const Kind KINDS[] = {
    {"sampler2D", GL_TEXTURE_2D, TEXTURE_SIZE, 1, "uv"},
    {"sampler3D", GL_TEXTURE_3D, 64, 32, "vec3(uv * 4.0, at.x + at.y)"},
    {"sampler2DArray", GL_TEXTURE_2D_ARRAY, 128, 8, "vec3(uv * 2.0, at.x * 7.0)"},
    {"samplerCube", GL_TEXTURE_CUBE_MAP, TEXTURE_SIZE, 6, "vec3(uv - vec2(1.3, 1.1), 0.4)"},
    {"sampler2DShadow", GL_TEXTURE_2D, TEXTURE_SIZE, 1, "vec3(uv, at.y)"},
    {"sampler2DArrayShadow", GL_TEXTURE_2D_ARRAY, 128, 8, "vec4(uv * 2.0, at.x * 7.0, at.y)"},
    {"samplerCubeShadow", GL_TEXTURE_CUBE_MAP, TEXTURE_SIZE, 6, "vec4(uv - vec2(1.3, 1.1), 0.4, at.y)"},
};

/* With every level. */
static void new_of_kind(const Kind *kind, const Format *format, GLenum minify) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(kind->target, texture);
    glTexParameteri(kind->target, GL_TEXTURE_MIN_FILTER, minify);
    glTexParameteri(kind->target, GL_TEXTURE_MAG_FILTER, minify % 2 == GL_NEAREST % 2 ? GL_NEAREST : GL_LINEAR);
    for (int level = 0, size; (size = kind->size >> level); level++) {
        const int layers = kind->target == GL_TEXTURE_3D ? fmax(1, kind->layers >> level) : kind->layers;
        if (kind->target == GL_TEXTURE_3D || kind->target == GL_TEXTURE_2D_ARRAY) {
            glTexImage3D(kind->target, level, format->internal, size, size, layers, 0, format->format, format->type,
                         texels_in(format, size, size * layers));
            continue;
        }
        const void *texels = texels_in(format, size, size);
        for (int face = 0; face < layers; face++)
            glTexImage2D(layers == 1 ? GL_TEXTURE_2D : GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, level, format->internal,
                         size, size, 0, format->format, format->type, texels);
    }
}

static void new_lookup(const char *sampler, const char *lookup) {
    new_program(COVER_VS, text("uniform highp %s s0; in vec2 uv, at; void main() { color = vec4(%s); }", sampler,
                               lookup));
}

static void texture_kinds(void) {
    EACH(kind, KINDS) EACH(filter, MIN_FILTERS) {
        const int is_shadow = strstr(kind->sampler, "Shadow") != NULL;
        if ((is_shadow && filter > MIN_FILTERS + 1) || !begin("kind.%s.%s", kind->sampler, filter->name)) continue;
        new_of_kind(kind, format_of(is_shadow ? GL_DEPTH_COMPONENT24 : GL_RGBA8), filter->value);
        if (is_shadow) glTexParameteri(kind->target, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        new_lookup(kind->sampler, text("texture(s0, %s)", kind->coordinates));
        run(cover);
    }
    static const GLenum TRILINEAR[] = {GL_R8, GL_SRGB8_ALPHA8, GL_RGB565, GL_RGBA16F};
    EACH(internal, TRILINEAR) for (const Kind *kind = KINDS; kind < KINDS + 4; kind++) {
        if (!begin("kind.%s.LINEAR_MIPMAP_LINEAR.%s", kind->sampler, format_of(*internal)->name)) continue;
        new_of_kind(kind, format_of(*internal), GL_LINEAR_MIPMAP_LINEAR);
        new_lookup(kind->sampler, text("texture(s0, %s)", kind->coordinates));
        run(cover);
    }
}

static void texture_lookups(void) {
    static const struct { const char *name, *call; } LOOKUPS[] = {
        {"fetch", "texelFetch(s0, ivec2(gl_FragCoord.xy) & 255, 0)"},
        {"bias", "texture(s0, uv, at.x)"},
        {"lod", "textureLod(s0, uv, at.x * 3.0)"},
        {"grad", "textureGrad(s0, uv, vec2(0.01 * at.x, 0), vec2(0, 0.004))"},
        {"proj", "textureProj(s0, vec3(uv, 0.5 + at.y))"},
        {"offset", "textureOffset(s0, uv, ivec2(3, -2))"},
        {"magnified", "texture(s0, uv * 0.1)"},
        {"dependent", "texture(s0, textureLod(s0, uv, 0.0).xy * 0.1 + uv, -9.0)"},
    };
    EACH(lookup, LOOKUPS) {
        if (!begin("lookup.%s", lookup->name)) continue;
        new_of_kind(KINDS, format_of(GL_RGBA8), GL_LINEAR_MIPMAP_LINEAR);
        new_lookup("sampler2D", lookup->call);
        run(cover);
    }
    static const Named WRAPS[] = {NAMED(REPEAT), NAMED(CLAMP_TO_EDGE), NAMED(MIRRORED_REPEAT)};
    EACH(wrap, WRAPS) for (int filter = 0; filter < 2; filter++) {
        if (!begin("lookup.odd-size.%s.%s", wrap->name, MIN_FILTERS[filter].name)) continue;
        new_texture(301, 203, pattern(301, 203, 1), MIN_FILTERS[filter].value, wrap->value);
        new_lookup("sampler2D", "texture(s0, uv - 0.5)");
        run(cover);
    }
    if (begin("lookup.swizzle")) {
        new_image(format_of(GL_RGBA8), TEXTURE_SIZE, TEXTURE_SIZE, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R, GL_BLUE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_ONE);
        new_lookup("sampler2D", "texture(s0, uv)");
        run(cover);
    }
}
