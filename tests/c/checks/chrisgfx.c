/* The functions that chrisgfx adds to ChrisOS's. */
#include "support.h"

enum { ALL = SIDE * SIDE };

static const char SAMPLING_VERT[] = "#version 330\nlayout(location = 0) in vec4 at;\nlayout(location = 1) in vec2 uv;\n"
    "out vec2 st;\nvoid main() { st = uv; gl_Position = at; }";

TEST(the_profile_decides_the_language_and_the_limits) {
    static const char source[] =
        "precision mediump float; void main() { vec4 c = vec4(0.5); c.x += 0.5; gl_FragColor = c; }";
    ShShader *refused = sh_compile(SH_STAGE_FRAGMENT, "a", source);
    CHECK(!sh_shader_ok(refused) && chrisgfx_limit("meshes") == 48 && chrisgfx_limit("nonsense") == -1);
    ShShader *alone =
        chrisgfx_compile(CHRISGFX_PROFILE_GLSL, SH_STAGE_FRAGMENT, "a", "void main() { gl_FragDepth *= 2.0; }@", 36);
    CHECK(chrisgfx_set_profile(2) == -1 && chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL) == 0);
    chrisgfx_set_default_version(100);
    ShShader *taken = sh_compile(SH_STAGE_FRAGMENT, "a", source);
    chrisgfx_set_default_version(0);
    CHECK(sh_shader_ok(alone) && sh_shader_ok(taken) && chrisgfx_limit("meshes") >= 1000);
    CHECK(chrisgfx_set_limit("meshes", 1) == 0 && chrisgfx_set_limit("nonsense", 1) == -1);
    CHECK(gfx3d_mesh_create(ME, 0) && !gfx3d_mesh_create(ME, 0) && *chrisgfx_last_error());
    sh_shader_free(refused);
    sh_shader_free(alone);
    sh_shader_free(taken);
}

TEST(a_shader_is_emitted_for_a_named_target) {
    static uint32_t code[512];
    ShShader *shader = sh_compile(SH_STAGE_FRAGMENT, "a", TINT_FRAG);
    int64_t bytes = chrisgfx_shader_emit(shader, "spirv", NULL, 0);
    CHECK(bytes > 20 && chrisgfx_shader_emit(shader, "spirv", code, sizeof code) == bytes && code[0] == 0x07230203);
    CHECK(chrisgfx_shader_emit(shader, "dxil", code, sizeof code) == -1);
    sh_shader_free(shader);
}

TEST(a_guests_program_draws) {
    struct canvas canvas = open_canvas();
    int program = sh_guest_prog_make(ME);
    CHECK(sh_guest_prog_attach(ME, program, sh_guest_compile(ME, SH_STAGE_VERTEX, "a", POSITION_VERT)) == 0);
    CHECK(sh_guest_prog_attach(ME, program, sh_guest_compile(ME, SH_STAGE_FRAGMENT, "a", TINT_FRAG)) == 0);
    CHECK(sh_guest_prog_link(ME, program) == 0 &&
          !chrisgfx_guest_prog_prepare(STRANGER, gfx3d_context_create(STRANGER), program));
    CHECK(gfx3d_use(ME, canvas.context, chrisgfx_guest_prog_prepare(ME, canvas.context, program)) == 0);
    CHECK(sh_guest_setf(ME, program, 0, 2, 1) == 0 && sh_guest_setf(ME, program, 0, 3, 1) == 0);
    sh_guest_drop_owner(ME);
    CHECK(gfx3d_draw(ME, canvas.context, rectangle(-1, 1, 0)) == 0 && count_pixels(canvas, BLUE) == ALL);
}

TEST(arrays_integers_and_blocks_are_set) {
    CHECK(chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL) == 0);
    ShProgram *program = link_sources(
        POSITION_VERT,
        "#version 330\nuniform int picks[2];\n"
        "layout(std140) uniform Palette { vec4 colors[3]; };\nout vec4 c;\n"
        "void main() { c = colors[picks[0] - picks[1]]; }");
    ChrisgfxUniformType type;
    char name[8];
    CHECK(chrisgfx_uniform_describe(program, 0, &type, name, sizeof name) == 0 && equals(name, "picks"));
    CHECK(type.scalar == CHRISGFX_SCALAR_INT && type.columns == 1 && type.rows == 1 && type.elements == 2);
    CHECK(chrisgfx_uniform_set(program, 0, CHRISGFX_SCALAR_INT, (int32_t[]){2000000001, 1999999999}, 2) == 0);
    CHECK(chrisgfx_uniform_set(program, 0, CHRISGFX_SCALAR_INT, (int32_t[3]){0}, 3) == -1);
    CHECK(chrisgfx_block_size(program, "Palette") == 48 && chrisgfx_block_size(program, "Other") == -1);
    CHECK(chrisgfx_block_set(program, "Palette", 32, FLOATS(0, 1, 0, 1), 16) == 0);
    CHECK(chrisgfx_block_set(program, "Palette", 36, IDENTITY, 16) == -1);
    struct canvas canvas = open_canvas();
    use_program(canvas, program);
    CHECK(gfx3d_draw(ME, canvas.context, rectangle(-1, 1, 0)) == 0 && count_pixels(canvas, GREEN) == ALL);
}

TEST(a_texture_is_drawn_into_mipmapped_and_sampled) {
    CHECK(chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL) == 0);
    struct canvas canvas = open_canvas();
    uint32_t context = canvas.context, texels[4], size[2];
    uint32_t texture =
        chrisgfx_texture_create(ME, &(ChrisgfxTexture){CHRISGFX_TEXTURE_D2, CHRISGFX_FORMAT_BGRA8, 2, 2, 1, 0});
    uint32_t target = chrisgfx_target_create(ME, context, &(ChrisgfxView){texture, 0, 0}, 1, NULL);
    CHECK(chrisgfx_target_size(ME, target, size) == 0 && size[0] == 2 && size[1] == 2 &&
          chrisgfx_stat("texture_bytes") == 20);
    CHECK(gfx3d_begin(ME, context, target) == 0 && chrisgfx_clear(ME, context, FLOATS(0, 0, 0, 1), NULL, NULL) == 0);
    CHECK(chrisgfx_texture_write(ME, texture, &(ChrisgfxRegion){0, 1, 0, 0, 1, 1, 1}, (uint32_t[]){0xff800000}, 4) ==
          0);
    CHECK(chrisgfx_texture_write(ME, texture, NULL, texels, 15) == -1);
    CHECK(chrisgfx_texture_read(ME, texture, NULL, texels, sizeof texels) == 0 && texels[0] == BLACK &&
          texels[1] == 0xff800000);
    CHECK(chrisgfx_texture_generate_mipmaps(ME, texture) == 0);
    CHECK(chrisgfx_texture_set_sampler(
              ME, texture, &(ChrisgfxSampler){.mipmap = CHRISGFX_FILTER_NEAREST, .compare = CHRISGFX_OFF}) == 0);

    ShProgram *program = link_sources(
        SAMPLING_VERT,
        "#version 330\nuniform sampler2D map;\nin vec2 st;\nout vec4 c;\n"
        "void main() { c = textureLod(map, st, 1.0); }");
    CHECK(chrisgfx_sampler_set_unit(program, "map", 9) == 0 && chrisgfx_sampler_set_unit(program, "map", 32) == -1);
    use_program(canvas, program);
    CHECK(gfx3d_begin(ME, context, canvas.target) == 0 && gfx3d_bind_tex(ME, context, 9, texture) == 0);
    CHECK(gfx3d_draw(ME, context, rectangle(-1, 1, 0)) == 0 && count_pixels(canvas, 0xff200000) == ALL);
}

TEST(each_piece_of_pipeline_state_applies) {
    struct canvas canvas = open_canvas();
    uint32_t context = canvas.context;
    use_tint(canvas);
    CHECK(chrisgfx_set_depth(ME, context, CHRISGFX_COMPARE_GREATER, 1) == 0 &&
          chrisgfx_set_depth(ME, context, 8, 1) == -1);
    CHECK(chrisgfx_clear(ME, context, NULL, FLOATS(0.25f), &(uint8_t){0}) == 0);
    fill(canvas, -1, 1, 0, RED);
    fill(canvas, -1, 1, 0, BLUE);
    CHECK(chrisgfx_set_polygon_offset(ME, context, 0, 100) == 0);
    fill(canvas, -1, 0, 0, GREEN);
    CHECK(count_pixels(canvas, RED) == 3 * ALL / 4 && count_pixels(canvas, GREEN) == ALL / 4);

    CHECK(chrisgfx_set_depth(ME, context, CHRISGFX_OFF, 0) == 0);
    CHECK(chrisgfx_set_cull(ME, context, CHRISGFX_CULL_BACK, CHRISGFX_WINDING_CLOCKWISE) == 0);
    fill(canvas, -1, 1, 0, BLUE);
    CHECK(count_pixels(canvas, BLUE) == 0 && gfx3d_cull(ME, context, 0) == 0);

    ChrisgfxStencilFace once = {
        .compare = CHRISGFX_COMPARE_EQUAL, .pass = CHRISGFX_STENCIL_INCREMENT, .read_mask = 255, .write_mask = 255};
    CHECK(chrisgfx_set_stencil(ME, context, &once, NULL) == 0 && chrisgfx_set_scissor(ME, context, 0, 0, 4, 2) == 0);
    fill(canvas, -1, 1, 0, BLUE);
    CHECK(chrisgfx_set_scissor(ME, context, 0, 0, CHRISGFX_OFF, 0) == 0);
    fill(canvas, -1, 1, 0, BLACK);
    CHECK(count_pixels(canvas, BLUE) == 8 && pixel_at(canvas, 3, 1) == BLUE &&
          chrisgfx_set_stencil(ME, context, NULL, NULL) == 0);

    ChrisgfxBlendChannel sum = {CHRISGFX_FACTOR_ONE, CHRISGFX_FACTOR_ONE, CHRISGFX_BLEND_ADD};
    CHECK(chrisgfx_set_blend(ME, context, &sum, NULL, NULL) == 0 && chrisgfx_set_color_mask(ME, context, 1 + 4) == 0);
    fill(canvas, -1, 1, 0, RED | GREEN);
    CHECK(pixel_at(canvas, 0, 0) == (RED | BLUE) && count_pixels(canvas, RED) == ALL - 8);

    static uint16_t screen[SIDE][SIDE + 1];
    CHECK(chrisgfx_present_into(ME, canvas.target, screen, sizeof screen, sizeof *screen, CHRISGFX_SCREEN_RGB565) == 0);
    CHECK(screen[1][0] == 0xf81f && screen[2][0] == 0xf800 && screen[0][SIDE] == 0);
}

TEST(instances_of_a_strip_of_bytes_are_drawn) {
    CHECK(chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL) == 0);
    struct canvas canvas = open_canvas();
    use_program(
        canvas,
        link_sources(
            "#version 330\nlayout(location = 0) in vec2 at;\nlayout(location = 1) in vec4 color;\n"
            "out vec4 vcolor;\n"
            "void main() { vcolor = color; gl_Position = vec4(at - float(gl_InstanceID), 0.0, 1.0); }",
            PLAIN_FRAG));
    static const uint8_t corners[][4] = {{0, 0}, {255, 0}, {0, 255}, {255, 255}};
    uint32_t mesh = gfx3d_mesh_create(ME, GFX3D_USAGE_STATIC), indices[] = {0, 1, 2, 4};
    ChrisgfxMesh contents = {&(ChrisgfxElement){0, 2, CHRISGFX_COMPONENT_UNORM8, 0}, 1, 4, corners, 4, 4, indices, 4};
    CHECK(chrisgfx_mesh_upload(ME, mesh, &contents) == -1);
    indices[3] = 3;
    CHECK(chrisgfx_mesh_upload(ME, mesh, &contents) == 0 &&
          chrisgfx_set_attribute(ME, canvas.context, 1, FLOATS(0, 0, 1, 1)) == 0);
    CHECK(chrisgfx_draw(ME, canvas.context, mesh,
                        &(ChrisgfxDraw){.primitive = CHRISGFX_PRIMITIVE_TRIANGLE_STRIP, .instances = 2}) == 0);
    CHECK(count_pixels(canvas, BLUE) == ALL / 2 && pixel_at(canvas, 0, SIDE - 1) == BLUE &&
          pixel_at(canvas, 0, 0) == BLACK);
}

TEST(a_compute_shader_squares_a_buffer) {
    static const char text[] =
        "(:module :compute (:struct words (all (:array :uint)))"
        " (:global id :input :uvec3 :built-in :global-invocation-id)"
        " (:global buffer :storage words :group 0 :binding 1)"
        " (:function main () :void (ids (:load id)) (x (:extract ids 0)) (word (:access buffer (:int 0) x))"
        "  (root (:load word)) (square (:multiply root root)) (:store word square) (:return))"
        " (:entry-point main :workgroup-size (2 1 1)))";
    ShShader *shader = chrisgfx_shader_read_csir(text, sizeof text - 1);
    ChrisgfxKernel *kernel = chrisgfx_kernel_create(shader);
    sh_shader_free(shader);
    uint32_t words[] = {2, 3, 4, 5, 6};
    CHECK(chrisgfx_kernel_dispatch(kernel, 2, 1, 1, &(ChrisgfxBinding){.binding = 1, .words = words, .word_count = 5},
                                   1) == 0);
    CHECK(!memcmp(words, (uint32_t[]){4, 9, 16, 25, 6}, sizeof words));
    CHECK(chrisgfx_kernel_dispatch(kernel, 1, 1, 1, NULL, 0) == -1 && !chrisgfx_shader_read_csir(text, 20));
    chrisgfx_kernel_free(kernel);
}

TEST(each_owner_reads_only_its_own_failure) {
    char cause[100] = "x";
    CHECK(chrisgfx_owner_error(ME, cause, sizeof cause) == 0 && !*cause && chrisgfx_owner_error(ME, cause, 0) == -1);
    CHECK(!gfx3d_tex_create(ME, 0, 1) && gfx3d_mesh_destroy(STRANGER, 77) == -1);
    CHECK(chrisgfx_owner_error(ME, cause, sizeof cause) > 0 && contains(cause, "width of a texture"));
    CHECK(chrisgfx_owner_error(STRANGER, cause, 9) == 8 && equals(cause, "the mesh"));
    gfx3d_drop_owner(ME);
    CHECK(chrisgfx_owner_error(ME, cause, sizeof cause) == 0);
}

TEST(samplers_are_listed) {
    ChrisgfxSamplerType type;
    char name[16];
    chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL);
    ShProgram *program = link_sources(
        "#version 330\nvoid main() { gl_Position = vec4(0); }",
        "#version 330\nuniform usamplerCube sky; uniform sampler2DShadow shade; out vec4 c;\n"
        "void main() { c = vec4(texture(sky, vec3(1))) * texture(shade, vec3(0)); }");
    CHECK(chrisgfx_sampler_set_unit(program, "shade", 7) == 0);
    CHECK(chrisgfx_sampler_describe(program, 0, &type, name, sizeof name) == 0 && equals(name, "sky"));
    CHECK(type.kind == CHRISGFX_TEXTURE_CUBE && type.scalar == CHRISGFX_SCALAR_UINT && !type.shadow && type.unit == 0);
    CHECK(chrisgfx_sampler_describe(program, 1, &type, NULL, 0) == 0 && type.shadow && type.unit == 7);
    CHECK(chrisgfx_sampler_describe(program, 2, &type, name, sizeof name) == -1);
    sh_program_free(program);
}

TEST(a_draw_without_a_mesh_is_presented_across_the_edge_of_a_screen) {
    uint32_t pixels[3][5] = {{0}};
    const ChrisgfxScreen screen = {pixels, 4, 3, sizeof *pixels, CHRISGFX_SCREEN_ARGB8888};
    chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL);
    struct canvas canvas = open_canvas();
    use_program(canvas, link_sources("#version 330\nvoid main() {\n"
                                     "gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }",
                                     "#version 330\nout vec4 c; void main() { c = vec4(0, 1, 0, 1); }"));
    CHECK(chrisgfx_draw(ME, canvas.context, 0, &(ChrisgfxDraw){.primitive = CHRISGFX_PRIMITIVE_TRIANGLES}) == -1);
    CHECK(chrisgfx_draw(ME, canvas.context, 0, &(ChrisgfxDraw){.primitive = CHRISGFX_PRIMITIVE_TRIANGLES, .count = 3}) == 0);
    CHECK(chrisgfx_present_into_rect(ME, canvas.target, &screen, 2, 2 - SIDE, SIDE, SIDE) == 0);
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 5; x++) CHECK(pixels[y][x] == (y < 2 && (x == 2 || x == 3) ? GREEN : 0));
    CHECK(chrisgfx_present_into_rect(ME, canvas.target, NULL, 0, 0, 1, 1) == -1);
}

TEST(uniform_words_stay_readable_when_a_link_outgrows_them) {
    CHECK(chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL) == 0);
    ShProgram *program = link_sources("#version 330\nuniform vec4 p = vec4(7); void main() { gl_Position = p; }",
                                      "#version 330\nvoid main() {}");
    const float *words = sh_uniform_words(program, SH_STAGE_VERTEX, NULL);
    ShShader *larger =
        sh_compile(SH_STAGE_VERTEX, "a", "#version 330\nuniform vec4 p, q[99]; void main() { gl_Position = p; }");
    int slots;
    CHECK(sh_program_attach(program, larger) == 0 && sh_program_link(program) == 0);
    CHECK(words[3] == 7 && sh_uniform_words(program, SH_STAGE_VERTEX, &slots)[3] == 7 && slots == 100);
    sh_program_free(program);
    sh_shader_free(larger);
    CHECK(chrisgfx_set_profile(CHRISGFX_PROFILE_CHRISOS) == 0);
}
