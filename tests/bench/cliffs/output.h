/* What happens to a pixel after its shader: targets, blending, depth, stencil and samples. */

static void cover_twice(void) { glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, 2); }

static void clear_and_cover(void) {
    clear_all();
    cover_twice();
}

static void target_formats(void) {
    EACH(format, FORMATS) {
        if (format->traits & TARGET && begin("target.%s", format->name)) {
            const GLuint texture = new_attached(GL_FRAMEBUFFER, format, WIDTH, HEIGHT);
            /* Not `new_program`, whose output is of floats. */
            const GLuint program = glCreateProgram();
            attach_shader(program, GL_VERTEX_SHADER, VERTEX_HEADER, COVER_VS);
            attach_shader(program, GL_FRAGMENT_SHADER, "",
                          text("in vec4 shade; out %svec4 color; void main() { color = %svec4(shade * %s); }",
                               prefix(format),
                               prefix(format),
                               format->internal == GL_RGB10_A2UI ? "vec4(127, 127, 127, 3)" : one(format)));
            glLinkProgram(program);
            glUseProgram(program);
            measure(cover);
            end_with(format, texture);
        }
        if (format->traits == (FILTERS | TARGET) && begin("target.%s.blended", format->name)) {
            const GLuint texture = new_attached(GL_FRAMEBUFFER, format, WIDTH, HEIGHT);
            new_program(COVER_VS, SHADE_FS);
            glEnable(GL_BLEND);
            glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
            measure(clear_and_cover);
            end_with(format, texture);
        }
    }
    if (begin("target.three")) {
        const Target target = new_target(WIDTH, HEIGHT, 3, GL_RGBA8, GL_NEAREST, 0);
        draw_into(&target);
        new_program(COVER_VS, GLSL(in vec4 shade; layout(location = 1) out vec4 more[2];
                                   void main() { color = shade; more[0] = shade.yzwx; more[1] = 1.0 - shade; }));
        measure(cover);
        end_with(format_of(GL_RGBA8), target.colors[2]);
    }
}

static void start_blending(GLenum source, GLenum destination) {
    new_program(COVER_VS, SHADE_FS);
    glEnable(GL_BLEND);
    glBlendColor(0.2f, 0.4f, 0.6f, 0.3f);
    glBlendFunc(source, destination);
}

static void blending(void) {
    static const Named FACTORS[] = {
        NAMED(ONE), NAMED(SRC_COLOR), NAMED(DST_COLOR), NAMED(ZERO), NAMED(ONE_MINUS_SRC_COLOR), NAMED(SRC_ALPHA),
        NAMED(ONE_MINUS_SRC_ALPHA), NAMED(ONE_MINUS_DST_COLOR), NAMED(DST_ALPHA), NAMED(ONE_MINUS_DST_ALPHA),
        NAMED(CONSTANT_COLOR), NAMED(ONE_MINUS_CONSTANT_COLOR), NAMED(CONSTANT_ALPHA), NAMED(ONE_MINUS_CONSTANT_ALPHA),
        NAMED(SRC_ALPHA_SATURATE)};
    EACH(source, FACTORS) {
        const Named *destination = &FACTORS[(source - FACTORS + 1) % (COUNT(FACTORS) - 1)];
        if (!begin("blend.%s.%s", source->name, destination->name)) continue;
        start_blending(source->value, destination->value);
        run(clear_and_cover);
    }
    static const Named EQUATIONS[] = {NAMED(FUNC_ADD), NAMED(FUNC_SUBTRACT), NAMED(FUNC_REVERSE_SUBTRACT), NAMED(MIN),
                                      NAMED(MAX)};
    EACH(equation, EQUATIONS) {
        if (!begin("blend.%s", equation->name)) continue;
        start_blending(GL_ONE, GL_ONE);
        glBlendEquation(equation->value);
        run(clear_and_cover);
    }
    if (begin("blend.separate")) {
        start_blending(GL_ONE, GL_ONE);
        glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE, GL_DST_ALPHA, GL_CONSTANT_ALPHA);
        glBlendEquationSeparate(GL_FUNC_ADD, GL_MAX);
        run(clear_and_cover);
    }
    for (int blends = 0; blends < 2; blends++) {
        if (!begin("blend.masked.%s", blends ? "on" : "off")) continue;
        start_blending(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        if (!blends) glDisable(GL_BLEND);
        clear_all();
        glColorMask(1, 0, 1, 0);
        run(clear_and_cover);
    }
}

/* Overlapping triangles of about 3,000 pixels at all depths, facing either way. */
static const char SHARDS_VS[] = GLSL(
    out vec4 shade;
    void main() {
        vec4 random = vec4((gl_VertexID / 3 * ivec4(389, 757, 211, 577) + 40) & 1023) / 1024.0;
        vec2 corner = vec2(gl_VertexID % 3 == 1, gl_VertexID % 3 == 2) * vec2(gl_VertexID / 3 % 2 * 2 - 1, 1);
        shade = vec4(random.xyz, 0.3 + 0.7 * corner.y);
        gl_Position = vec4(random.xy * 2.0 - 1.1 + mat2(0.27, 0.05, 0.07, 0.42) * corner, random.z * 1.8 - 0.9, 1);
    });

static void shards(void) { glDrawArrays(GL_TRIANGLES, 0, 3 * 250); }

static void clear_and_shards(void) {
    clear_all();
    shards();
}

static const Named COMPARISONS[] = {NAMED(NEVER), NAMED(LESS), NAMED(EQUAL), NAMED(LEQUAL), NAMED(GREATER),
                                    NAMED(NOTEQUAL), NAMED(GEQUAL), NAMED(ALWAYS)};

static void start_depth(const char *fragment) {
    new_program(SHARDS_VS, fragment);
    glEnable(GL_DEPTH_TEST);
}

/* Depth alone, and then colour where it is equal. */
static void two_passes(void) {
    clear_all();
    glColorMask(0, 0, 0, 0);
    glDepthFunc(GL_LESS);
    shards();
    glColorMask(1, 1, 1, 1);
    glDepthFunc(GL_EQUAL);
    shards();
}

static void unwritten_depth(void) {
    glDepthMask(1);
    clear_all();
    glDepthMask(0);
    shards();
}

static void depth_modes(void) {
    EACH(comparison, COMPARISONS) {
        if (!begin("depth.%s", comparison->name)) continue;
        start_depth(SHADE_FS);
        glClearDepthf(comparison->value == GL_GREATER || comparison->value == GL_GEQUAL ? 0 : 1);
        glDepthFunc(comparison->value);
        run(comparison->value == GL_EQUAL ? two_passes : clear_and_shards);
    }
    if (begin("depth.unwritten")) {
        start_depth(SHADE_FS);
        run(unwritten_depth);
    }
    if (begin("depth.offset")) {
        start_depth(SHADE_FS);
        glEnable(GL_POLYGON_OFFSET_FILL);
        glPolygonOffset(1, 2);
        run(clear_and_shards);
    }
    if (begin("depth.discard")) {
        start_depth(GLSL(in vec4 shade; void main() { if (fract(shade.a * 5.0) < 0.4) discard; color = shade; }));
        run(clear_and_shards);
    }
    if (begin("depth.computed")) {
        start_depth(GLSL(in vec4 shade; void main() { gl_FragDepth = shade.a * shade.b; color = shade; }));
        run(clear_and_shards);
    }
    static const Named DEPTHS[] = {NAMED(DEPTH_COMPONENT16), NAMED(DEPTH_COMPONENT24), NAMED(DEPTH_COMPONENT32F),
                                   NAMED(DEPTH32F_STENCIL8)};
    EACH(format, DEPTHS) {
        if (!begin("depth.%s", format->name)) continue;
        new_attached(GL_FRAMEBUFFER, format_of(GL_RGBA8), WIDTH, HEIGHT);
        attach_renderbuffer(GL_DEPTH_ATTACHMENT, format->value, 0);
        start_depth(SHADE_FS);
        measure(clear_and_shards);
        blit_to_screen();
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        end();
    }
    if (begin("depth.alone")) {
        const GLuint texture = new_attached(GL_FRAMEBUFFER, format_of(GL_DEPTH_COMPONENT24), WIDTH, HEIGHT);
        start_depth("void main() {}");
        measure(clear_and_shards);
        glDisable(GL_DEPTH_TEST);
        end_with(format_of(GL_DEPTH_COMPONENT24), texture);
    }
}

static void start_stencil(GLenum comparison, GLenum operation) {
    new_program(SHARDS_VS, SHADE_FS);
    glEnable(GL_STENCIL_TEST);
    glClearStencil(2);
    glStencilFunc(comparison, 3, 0x7f);
    glStencilOp(GL_INCR, GL_DECR, operation);
}

static void stencil_modes(void) {
    static const Named OPERATIONS[] = {NAMED(KEEP), NAMED(ZERO), NAMED(REPLACE), NAMED(INCR), NAMED(DECR),
                                       NAMED(INVERT), NAMED(INCR_WRAP), NAMED(DECR_WRAP)};
    EACH(operation, OPERATIONS) {
        if (!begin("stencil.%s", operation->name)) continue;
        start_stencil(GL_NOTEQUAL, operation->value);
        run(clear_and_shards);
    }
    EACH(comparison, COMPARISONS) {
        if (!begin("stencil.%s", comparison->name)) continue;
        start_stencil(comparison->value, GL_INCR_WRAP);
        run(clear_and_shards);
    }
    if (begin("stencil.two-sided")) {
        start_stencil(GL_GEQUAL, GL_INCR_WRAP);
        glStencilOpSeparate(GL_BACK, GL_KEEP, GL_INCR, GL_DECR_WRAP);
        glEnable(GL_DEPTH_TEST);
        run(clear_and_shards);
    }
}

static void (*multisampled)(void);

/* The resolve needs equal formats, which the screen's need not be. */
static GLint resolved_framebuffer;

static void draw_and_resolve(void) {
    GLint drawn;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &drawn);
    multisampled();
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved_framebuffer);
    glBlitFramebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawn);
}

static void run_multisampled(GLenum internal, void (*draw)(void)) {
    const GLuint texture = new_attached(GL_FRAMEBUFFER, format_of(internal), WIDTH, HEIGHT);
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &resolved_framebuffer);
    new_framebuffer(GL_FRAMEBUFFER);
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, internal, 4);
    attach_renderbuffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, 4);
    multisampled = draw;
    measure(draw_and_resolve);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_STENCIL_TEST);
    end_with(format_of(internal), texture);
}

static void multisampling(void) {
    static const GLenum TARGETS[] = {GL_RGBA8, GL_RGB565, GL_SRGB8_ALPHA8, GL_RGBA16F};
    EACH(internal, TARGETS) {
        if (!begin("multisample.%s", format_of(*internal)->name)) continue;
        start_depth(SHADE_FS);
        run_multisampled(*internal, clear_and_shards);
    }
    if (begin("multisample.cleared")) run_multisampled(GL_RGBA8, clear_all);
    if (begin("multisample.blended")) {
        start_blending(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
        new_program(SHARDS_VS, SHADE_FS);
        run_multisampled(GL_RGBA8, clear_and_shards);
    }
    if (begin("multisample.stencil")) {
        start_stencil(GL_NOTEQUAL, GL_INCR);
        run_multisampled(GL_RGBA8, clear_and_shards);
    }
    if (begin("multisample.alpha-to-coverage")) {
        start_depth(GLSL(in vec4 shade; void main() { color = vec4(shade.rgb, step(0.5, shade.a)); }));
        glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE);
        run_multisampled(GL_RGBA8, clear_and_shards);
    }
    if (begin("multisample.small-triangles")) {
        start_grid(GL_TRIANGLES, 4, GL_UNSIGNED_SHORT);
        run_multisampled(GL_RGBA8, draw_grid);
    }
}
