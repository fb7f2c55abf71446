/* A lit, textured knot that turns on the screen: compiled at run time, and drawn by the GPU and by the CPU. */
#include "drawing.h"

enum { RINGS = 160, SIDES = 16, TEXELS = 32, FRAMES = 3 };

static const char vertex_source[] =
    "#version 330\n"
    "layout(location = 0) in vec2 grid;\n"
    "uniform mat4 view, projection;\n"
    "uniform float time;\n"
    "out vec3 position, normal;\n"
    "out vec2 uv;\n"
    "const float TURN = 6.2831853;\n"
    "vec3 knot(float t) {\n"
    "    return vec3(vec2(cos(2.0 * t), sin(2.0 * t)) * (2.0 + cos(3.0 * t)), 1.2 * sin(3.0 * t));\n"
    "}\n"
    "void main() {\n"
    "    float t = grid.x * TURN;\n"
    "    vec3 ahead = normalize(knot(t + 0.05) - knot(t - 0.05));\n"
    "    vec3 side = normalize(cross(ahead, vec3(0, 0, 1)));\n"
    "    vec3 outward = cos(grid.y * TURN) * side + sin(grid.y * TURN) * cross(side, ahead);\n"
    "    mat3 spin = mat3(cos(time), 0, -sin(time), 0, 1, 0, sin(time), 0, cos(time));\n"
    "    position = (view * vec4(spin * (knot(t) + 0.55 * outward), 1)).xyz;\n"
    "    normal = mat3(view) * spin * outward;\n"
    "    uv = grid * vec2(24, 2);\n"
    "    gl_Position = projection * vec4(position, 1);\n"
    "}\n";

static const char fragment_source[] =
    "#version 330\n"
    "in vec3 position, normal;\n"
    "in vec2 uv;\n"
    "uniform sampler2D tiles;\n"
    "out vec4 color;\n"
    "void main() {\n"
    "    vec3 n = normalize(normal), eye = normalize(-position), light = normalize(vec3(-0.5, 0.7, 0.6));\n"
    "    float diffuse = 0.2 + 0.85 * max(dot(n, light), 0.0);\n"
    "    float shine = pow(max(dot(n, normalize(light + eye)), 0.0), 60.0);\n"
    "    vec3 rim = vec3(0.2, 0.4, 0.8) * pow(1.0 - clamp(dot(n, eye), 0.0, 0.999), 3.0);\n"
    "    color = vec4(texture(tiles, uv).rgb * diffuse + 0.6 * shine + rim, 1);\n"
    "}\n";

struct scene {
    ShProgram *program;
    uint32_t context, target, mesh;
};

static uint32_t make_tiles(void) {
    static uint32_t texels[TEXELS][TEXELS];
    for (int y = 0; y < TEXELS; y++) {
        for (int x = 0; x < TEXELS; x++) {
            bool joint = x % (TEXELS / 2) == 0 || y % (TEXELS / 2) == 0, dark = (x < TEXELS / 2) != (y < TEXELS / 2);
            texels[y][x] = joint ? 0x603820 : dark ? 0xe06818 : 0xf8d8a0;
        }
    }
    ChrisgfxSampler sampler = {CHRISGFX_FILTER_LINEAR, CHRISGFX_FILTER_LINEAR, .mipmap = CHRISGFX_OFF};
    uint32_t texture = gfx3d_tex_create(OWNER, TEXELS, TEXELS);
    CHECK(gfx3d_tex_upload(OWNER, texture, texels[0], TEXELS, TEXELS) == 0);
    CHECK(chrisgfx_texture_set_sampler(OWNER, texture, &sampler) == 0);
    return texture;
}

static struct scene make_scene(void) {
    CHECK(chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL) == 0);
    struct scene scene = {.context = gfx3d_context_create(OWNER), .mesh = make_grid(RINGS, SIDES)};
    scene.program = use_shaders(scene.context, vertex_source, fragment_source);
    scene.target = gfx3d_target_create(OWNER, scene.context, SCREEN_WIDTH, SCREEN_HEIGHT);
    CHECK(gfx3d_bind_tex(OWNER, scene.context, 0, make_tiles()) == 0);
    CHECK(gfx3d_cull(OWNER, scene.context, 1) == 0);
    return scene;
}

static void show_frame(const struct scene *scene, float time) {
    CHECK(gfx3d_begin(OWNER, scene->context, scene->target) == 0);
    CHECK(gfx3d_clear(OWNER, scene->context, 0.04f, 0.06f, 0.12f, 1, 1) == 0);
    CHECK(gfx3d_camera(OWNER, scene->context, 0, 1.9f, 10.5f, 0, 10, 42, 1, 30) == 0);
    CHECK(sh_uniform_set(scene->program, sh_uniform_find(scene->program, "time"), &time, 1) == 0);
    CHECK(gfx3d_draw(OWNER, scene->context, scene->mesh) == 0);
    CHECK(gfx3d_end(OWNER, scene->context) == 0);
    CHECK(gfx3d_present_scanout(OWNER, scene->target) == 0);
}

/* Shows the frame of this number, and reads it back. */
static void take_frame(const struct scene *scene, int frame, uint32_t *pixels) {
    show_frame(scene, 0.15f * frame);
    CHECK(gfx3d_target_read(OWNER, scene->target, pixels, SCREEN_PIXELS) == 0);
}

static Gfx3DStats stats(void) {
    Gfx3DStats stats;
    gfx3d_stats(&stats);
    return stats;
}

static uint32_t first[SCREEN_PIXELS], last[SCREEN_PIXELS], in_software[SCREEN_PIXELS];

TEST(the_knot_turns_on_the_screen) {
    struct scene scene = make_scene();
    take_frame(&scene, 0, first);
    uint32_t uploads = stats().uploads;
    for (int frame = 1; frame <= FRAMES; frame++) take_frame(&scene, frame, last);
    CHECK(differences(first, last, 8) > SCREEN_PIXELS / 10);
    check_screen("knot", last);

    CHECK(gfx3d_backend() == (options.virgl ? GFX3D_VIRGL : GFX3D_SOFTWARE) && !stats().degraded);
    CHECK(stats().readbacks == (options.virgl ? 1 + FRAMES : 0) && (stats().submits > 0) == options.virgl);
    CHECK(stats().uploads == uploads);

    /* A person gets ten seconds of it. */
    for (uint64_t start = nanoseconds(); options.window && nanoseconds() - start < 10000000000;) {
        show_frame(&scene, (int64_t)(nanoseconds() - start) * 1e-9f);
    }
    CHECK(gfx3d_scanout_primary() == 0);
    sh_program_free(scene.program);
}

TEST(software_goes_on_with_the_same_picture) {
    struct scene scene = make_scene();
    take_frame(&scene, FRAMES, last);
    take_frame(&scene, 0, first);
    gfx3d_mark_lost();
    take_frame(&scene, FRAMES, in_software);
    CHECK(gfx3d_backend() == GFX3D_SOFTWARE && stats().degraded);
    CHECK(differences(last, in_software, 2) <= SCREEN_PIXELS / 20);
    CHECK(differences(last, in_software, 8) <= SCREEN_PIXELS / 500);
    check_screen("knot-after-loss", in_software);
    sh_program_free(scene.program);
}

TEST(forced_virgl_needs_a_device_that_has_it) {
    CHECK(gfx3d_boot(GFX3D_VIRGL) == (options.virgl ? 0 : -1));
    gfx3d_mark_lost();
    uint32_t context = gfx3d_context_create(OWNER);
    CHECK(gfx3d_begin(OWNER, context, gfx3d_target_create(OWNER, context, 1, 1)) == -1);
    CHECK(!memcmp(gfx3d_backend_name(), "virgl-lost", sizeof "virgl-lost"));
}
