/* A system call arrives with the app's MXCSR. */
#include <xmmintrin.h>

#include "../checks/support.h"

/* Rounding up, flushing to zero, and a trap on every exception, even an inexact result. */
enum { HOSTILE = 0xc040 };

struct results {
    uint32_t pixels[SIDE * SIDE];
    float color[4];
};

/* This does no arithmetic of its own, which would trap. */
static void work(struct results *results, unsigned mode) {
    static const float corners[] = {-1, -1, 0, 1, 3.1f, -1, 0, 1, -1, 3.3f, 0, 1}, tint[] = {0.3f, 0.7f, 1e-40f, 1};
    static const int32_t large[] = {16777217};
    static const uint32_t texels[] = {0x01234567, 0x89abcdef, 0xfedcba98, 0x76543210};
    unsigned before = _mm_getcsr();
    _mm_setcsr(mode);
    mode = _mm_getcsr();
    ShProgram *program = link_sources(
        "#version 330\nlayout(location = 0) in vec4 p; void main() { gl_Position = p; }",
        "#version 330\nuniform vec4 tint; uniform float large; uniform sampler2D image; out vec4 c;\n"
        "void main() { c = tint * (1.0 / 3.0) + texture(image, gl_FragCoord.xy / 31.0) * 0.4 + (large - 16777216.0); }");
    CHECK(sh_uniform_set(program, sh_uniform_find(program, "tint"), tint, 4) == 0);
    CHECK(chrisgfx_uniform_set(program, sh_uniform_find(program, "large"), CHRISGFX_SCALAR_INT, large, 1) == 0);
    CHECK(*sh_program_tgsi(program, SH_STAGE_FRAGMENT));
    CHECK(sh_soft_fs(program, NULL, NULL, NULL, 0, 0, results->color, NULL) == 0);

    uint32_t context = gfx3d_context_create(ME), target = gfx3d_target_create(ME, context, SIDE, SIDE);
    uint32_t mesh = gfx3d_mesh_create(ME, GFX3D_USAGE_STATIC);
    uint32_t texture = chrisgfx_texture_create(ME, &(ChrisgfxTexture){0, CHRISGFX_FORMAT_SRGBA8, 2, 2, 1, 0});
    const ChrisgfxSampler linear = {CHRISGFX_FILTER_LINEAR, CHRISGFX_FILTER_LINEAR, CHRISGFX_FILTER_LINEAR, .compare = CHRISGFX_OFF};
    CHECK(gfx3d_mesh_upload(ME, mesh, &(Gfx3DLayout){16, 1, {0}, {4}, {0}}, corners, sizeof corners, NULL, 0) == 0);
    CHECK(chrisgfx_texture_write(ME, texture, NULL, texels, sizeof texels) == 0);
    CHECK(chrisgfx_texture_generate_mipmaps(ME, texture) == 0 && chrisgfx_texture_set_sampler(ME, texture, &linear) == 0);
    CHECK(gfx3d_begin(ME, context, target) == 0 && gfx3d_clear(ME, context, 0.1f, 0.2f, 0.3f, 1, 1) == 0);
    CHECK(gfx3d_use(ME, context, gfx3d_prog_prepare(ME, context, program)) == 0);
    CHECK(gfx3d_camera(ME, context, 1, 2, 3, 10, 20, 50, 0.1f, 9) == 0 && gfx3d_bind_tex(ME, context, 0, texture) == 0);
    CHECK(gfx3d_draw(ME, context, mesh) == 0 && gfx3d_end(ME, context) == 0);
    CHECK(gfx3d_target_read(ME, target, results->pixels, SIDE * SIDE) == 0);
    CHECK(_mm_getcsr() == mode);
    _mm_setcsr(before);
    sh_program_free(program);
    chrisgfx_shutdown();
}

TEST(the_callers_floating_point_mode_changes_nothing_and_is_kept) {
    static struct results usual, hostile;
    chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL);
    work(&hostile, HOSTILE);
    work(&usual, _mm_getcsr());
    CHECK(usual.pixels[0] != usual.pixels[SIDE * SIDE / 2] && !memcmp(&usual, &hostile, sizeof usual));
}
