/* Pixels that move without a draw: uploads, blits, mipmaps and reads, each of the screen's size. */

static struct { const Format *format; const void *texels; GLenum internal; int bytes; } transfer;

static void upload(void) {
    const Format *format = transfer.format;
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, format->format, format->type, transfer.texels);
}

static void upload_compressed(void) {
    glCompressedTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, transfer.internal, transfer.bytes, blocks);
}

/* A library may put off an upload's conversion until the texture is used, so each is followed by a look at it. */
static void (*change)(void);

static void change_and_look(void) {
    change();
    cover();
}

static void run_change(const Format *format, void (*work)(void)) {
    change = work;
    new_viewer(format, "at * 0.999");
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 8, 8);
    measure(change_and_look);
    glDisable(GL_SCISSOR_TEST);
    cover();
    end();
}

static void run_upload(const Format *stored, const Format *given) {
    new_image(stored, WIDTH, HEIGHT, GL_NEAREST);
    transfer.format = given;
    transfer.texels = texels_in(given, WIDTH, HEIGHT);
    run_change(stored, upload);
}

static void uploads(void) {
    EACH(format, FORMATS) if (begin("upload.%s", format->name)) run_upload(format, format);
    static const GLenum CONVERTED[][2] = {{GL_RGB565, GL_RGB8}, {GL_RGBA4, GL_RGBA8}, {GL_RGBA16F, GL_RGBA32F}};
    for (int at = 0; at < COUNT(CONVERTED); at++) {
        const Format *stored = format_of(CONVERTED[at][0]), *given = format_of(CONVERTED[at][1]);
        if (begin("upload.%s.from.%s", stored->name, given->name)) run_upload(stored, given);
    }
    EACH(format, COMPRESSED) {
        if (!begin("upload.%s", format->name)) continue;
        new_compressed(format->internal, format->block_bytes, WIDTH, HEIGHT);
        transfer.internal = format->internal;
        transfer.bytes = WIDTH * HEIGHT / 16 * format->block_bytes;
        run_change(format_of(GL_RGBA8), upload_compressed);
    }
}

static struct { int width, height, is_flipped; GLenum filter; GLbitfield mask; } blitted;

static void blit(void) {
    glBlitFramebuffer(0, 0, blitted.width, blitted.height, 0, blitted.is_flipped ? HEIGHT : 0, WIDTH,
                      blitted.is_flipped ? 0 : HEIGHT, blitted.mask, blitted.filter);
}

static void copy_into_texture(void) { glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, WIDTH, HEIGHT); }

static void blits(void) {
    static const struct { const char *name; GLenum from, to; int width, height, is_flipped; GLenum filter; } BLITS[] = {
        {"copy", GL_RGBA8, GL_RGBA8, WIDTH, HEIGHT, 0, GL_NEAREST},
        {"flip", GL_RGBA8, GL_RGBA8, WIDTH, HEIGHT, 1, GL_NEAREST},
        {"enlarge.NEAREST", GL_RGBA8, GL_RGBA8, 256, 160, 0, GL_NEAREST},
        {"enlarge.LINEAR", GL_RGBA8, GL_RGBA8, 256, 160, 0, GL_LINEAR},
        {"shrink.LINEAR", GL_RGBA8, GL_RGBA8, 960, 540, 0, GL_LINEAR},
        {"enlarge.LINEAR.RGBA16F", GL_RGBA16F, GL_RGBA16F, 256, 160, 0, GL_LINEAR},
        {"RGBA16F.to.RGBA8", GL_RGBA16F, GL_RGBA8, WIDTH, HEIGHT, 0, GL_NEAREST},
        {"RGBA8.to.RGB565", GL_RGBA8, GL_RGB565, WIDTH, HEIGHT, 0, GL_NEAREST},
        {"RGBA8.to.SRGB8_ALPHA8", GL_RGBA8, GL_SRGB8_ALPHA8, WIDTH, HEIGHT, 0, GL_NEAREST},
        {"RGBA8UI.to.RGBA16UI", GL_RGBA8UI, GL_RGBA16UI, WIDTH, HEIGHT, 0, GL_NEAREST},
        {"depth", GL_DEPTH24_STENCIL8, GL_DEPTH24_STENCIL8, WIDTH, HEIGHT, 0, GL_NEAREST},
    };
    EACH(each, BLITS) {
        if (!begin("blit.%s", each->name)) continue;
        const Format *to = format_of(each->to);
        new_attached(GL_READ_FRAMEBUFFER, format_of(each->from), each->width, each->height);
        const GLuint texture = new_attached(GL_DRAW_FRAMEBUFFER, to, WIDTH, HEIGHT);
        if (!(to->traits & UNSIGNED)) clear_all();
        blitted.width = each->width, blitted.height = each->height, blitted.is_flipped = each->is_flipped;
        blitted.filter = each->filter, blitted.mask = to->traits & DEPTH ? GL_DEPTH_BUFFER_BIT : GL_COLOR_BUFFER_BIT;
        measure(blit);
        end_with(to, texture);
    }
    static const GLenum COPIES[] = {GL_RGBA8, GL_RGB8, GL_LUMINANCE};
    EACH(internal, COPIES) {
        if (!begin("blit.screen.to.%s", format_of(*internal)->name)) continue;
        new_program(COVER_VS, SHADE_FS);
        cover();
        const GLuint texture = new_image(format_of(*internal), WIDTH, HEIGHT, GL_NEAREST);
        measure(copy_into_texture);
        end_with(format_of(*internal), texture);
    }
}

static GLenum mipmapped_target;

static void generate_mipmaps(void) { glGenerateMipmap(mipmapped_target); }

static void run_mipmaps(const Kind *kind, const Format *format) {
    new_of_kind(kind, format, GL_LINEAR_MIPMAP_NEAREST);
    mipmapped_target = kind->target;
    measure(generate_mipmaps);
    new_lookup(kind->sampler, text("textureLod(s0, %s, 1.0)", kind->coordinates));
    cover();
    end();
}

static void mipmaps(void) {
    static const Kind EVEN = {"sampler2D", GL_TEXTURE_2D, 448, 1, "uv"};
    static const Kind ODD = {"sampler2D", GL_TEXTURE_2D, 447, 1, "uv"};
    EACH(format, FORMATS) if (format->traits == (FILTERS | TARGET) && begin("mipmap.%s", format->name))
        run_mipmaps(&EVEN, format);
    if (begin("mipmap.odd-size")) run_mipmaps(&ODD, format_of(GL_RGBA8));
    for (const Kind *kind = KINDS + 1; kind < KINDS + 4; kind++)
        if (begin("mipmap.%s", kind->sampler)) run_mipmaps(kind, format_of(GL_RGBA8));
}

static uint8_t read_pixels[16 * WIDTH * HEIGHT];

static void read_all(void) {
    glReadPixels(0, 0, WIDTH, HEIGHT, transfer.format->format, transfer.format->type, (void *)transfer.texels);
}

static void reads(void) {
    static const GLenum READS[][2] = {
        {GL_RGBA8, GL_RGBA8}, {GL_RGBA8, GL_BGRA_EXT}, {GL_R8, GL_RGBA8}, {GL_RGB565, GL_RGBA8},
        {GL_RGB10_A2, GL_RGB10_A2},
        {GL_RGBA16F, GL_RGBA32F}, {GL_R11F_G11F_B10F, GL_RGBA32F}, {GL_RGBA32F, GL_RGBA32F}, {GL_RGBA8UI, GL_RGBA32UI},
        {GL_R16I, GL_RGBA32I}};
    for (int at = 0; at < COUNT(READS); at++) {
        const Format *stored = format_of(READS[at][0]), *wanted = format_of(READS[at][1]);
        if (!begin("read.%s.as.%s", stored->name, wanted->name)) continue;
        new_attached(GL_FRAMEBUFFER, stored, WIDTH, HEIGHT);
        transfer.format = wanted;
        transfer.texels = read_pixels;
        measure(read_all);
        const GLuint texture = new_image(wanted, WIDTH, HEIGHT, GL_NEAREST);
        upload();
        end_with(wanted, texture);
    }
    for (int has_buffer = 0; has_buffer < 2; has_buffer++) {
        if (!begin("read.screen%s", has_buffer ? ".into-buffer" : "")) continue;
        new_program(COVER_VS, SHADE_FS);
        cover();
        if (has_buffer) new_buffer(GL_PIXEL_PACK_BUFFER, NULL, 4 * WIDTH * HEIGHT, GL_STREAM_READ);
        transfer.format = format_of(GL_RGBA8);
        transfer.texels = has_buffer ? NULL : read_pixels;
        measure(read_all);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        end();
    }
}
