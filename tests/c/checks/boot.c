/* What ChrisOS asks of the library while it boots. If one of these fails there, it gives the GPU up. */
#include "support.h"

enum { BOOT_SIDE = 128, BOOT_PIXELS = BOOT_SIDE * BOOT_SIDE };

static const Gfx3DLayout COLORED = {32, 2, {0, 1}, {4, 4}, {0, 16}};
static const Gfx3DLayout MAPPED = {24, 2, {0, 1}, {4, 2}, {0, 16}};
static const Gfx3DLayout LIT = {40, 3, {0, 1, 2}, {4, 4, 2}, {0, 16, 32}};

static struct canvas canvas;
static uint32_t pixels[BOOT_PIXELS];

/* A program, and its instance in the canvas's context. */
struct shading {
    ShProgram *program;
    uint32_t instance;
};

static struct shading shading(const char *vertex, const char *fragment) {
    ShProgram *program = link_sources(vertex, fragment);
    return (struct shading){program, gfx3d_prog_prepare(ME, canvas.context, program)};
}

static uint32_t upload(const Gfx3DLayout *layout, const void *vertices, int bytes, const uint16_t *indices, int count) {
    uint32_t mesh = gfx3d_mesh_create(ME, GFX3D_USAGE_STATIC), before = stats().uploads;
    CHECK(gfx3d_mesh_upload(ME, mesh, layout, vertices, bytes, indices, count) == 0);
    CHECK(stats().uploads == before + options.virgl);
    return mesh;
}

static void clear_to(uint32_t argb) {
    CHECK(gfx3d_begin(ME, canvas.context, canvas.target) == 0);
    CHECK(gfx3d_clear(ME, canvas.context, argb >> 16 & 1, argb >> 8 & 1, argb & 1, 1, 1) == 0);
}

/* A frame of one draw, which uploads nothing even the first time. */
static void show(struct shading shading, uint32_t mesh, bool is_solid) {
    uint32_t uploads = stats().uploads;
    CHECK(gfx3d_begin(ME, canvas.context, canvas.target) == 0 && gfx3d_use(ME, canvas.context, shading.instance) == 0);
    CHECK(gfx3d_depth(ME, canvas.context, is_solid) == 0 && gfx3d_cull(ME, canvas.context, is_solid) == 0);
    CHECK(gfx3d_draw(ME, canvas.context, mesh) == 0 && gfx3d_end(ME, canvas.context) == 0);
    CHECK(gfx3d_target_read(ME, canvas.target, pixels, BOOT_PIXELS) == 0 && stats().uploads == uploads);
}

/* The pixels that are within 40 of `argb` in every channel. */
static int count_near(uint32_t argb) {
    int count = 0;
    for (int i = 0; i < BOOT_PIXELS; i++) {
        bool is_near = true;
        for (int shift = 0; shift < 32; shift += 8) {
            int difference = (int)(pixels[i] >> shift & 255) - (int)(argb >> shift & 255);
            is_near &= difference >= -40 && difference <= 40;
        }
        count += is_near;
    }
    return count;
}

static void set_light(ShProgram *program, const float color[3]) {
    reset_matrices(program);
    set_uniform(program, "lightPosition", FLOATS(0, 0, 4), 3);
    set_uniform(program, "lightColor", color, 3);
    set_uniform(program, "ambientColor", FLOATS(0.25, 0.25, 0.25), 3);
}

static void check_flat_triangles(struct shading plain, struct shading blended) {
    /* The nearer, red one comes first. */
    static const float layers[][8] = {
        {-0.5, -0.5, -0.4, 1, 1, 0, 0, 1}, {0.5, -0.5, -0.4, 1, 1, 0, 0, 1}, {0, 0.5, -0.4, 1, 1, 0, 0, 1},
        {-0.5, -0.5, 0.6, 1, 0, 1, 0, 1},  {0.5, -0.5, 0.6, 1, 0, 1, 0, 1},  {0, 0.5, 0.6, 1, 0, 1, 0, 1}};
    static const float corners[][8] = {{-1, -1, 0, 1, 1, 0, 0, 1}, {1, -1, 0, 1, 0, 1, 0, 1}, {0, 1, 0, 1, 0, 0, 1, 1}};
    uint32_t near_one = upload(&COLORED, layers, sizeof layers / 2, NULL, 0);
    clear_to(GREEN);
    CHECK(gfx3d_end(ME, canvas.context) == 0 && gfx3d_target_read(ME, canvas.target, pixels, BOOT_PIXELS) == 0);
    CHECK(count_near(GREEN) == BOOT_PIXELS);
    /* A later frame without a clear keeps the pixels. */
    show(plain, near_one, false);
    CHECK(count_near(RED) == BOOT_PIXELS / 8 && count_near(GREEN) == BOOT_PIXELS / 8 * 7);
    clear_to(BLUE);
    show(plain, upload(&COLORED, layers, sizeof layers, NULL, 0), true);
    CHECK(count_near(RED) == BOOT_PIXELS / 8 && count_near(GREEN) == 0);
    clear_to(BLACK);
    show(blended, upload(&COLORED, corners, sizeof corners, NULL, 0), false);
    CHECK(count_near(RED) > 100 && count_near(GREEN) > 100 && count_near(BLUE) > 100);
    /* And back to an earlier program and mesh. */
    clear_to(BLUE);
    show(plain, near_one, false);
    CHECK(count_near(RED) == BOOT_PIXELS / 8);
}

/* A face to the eye and, nearer, one that is turned away and so culled. Matrices are set before the program is used. */
static void check_solids(struct shading colored, struct shading mapped) {
    static const uint16_t indices[] = {0, 1, 2, 0, 2, 3, 6, 5, 4};
    static const float colors[][8] = {
        {-1, -1, 0, 1, 1, 0, 0, 1},  {1, -1, 0, 1, 1, 0, 0, 1},  {1, 1, 0, 1, 1, 0, 0, 1}, {-1, 1, 0, 1, 1, 0, 0, 1},
        {-1, -1, -1, 1, 0, 1, 0, 1}, {1, -1, -1, 1, 0, 1, 0, 1}, {1, 1, -1, 1, 0, 1, 0, 1}};
    static const float uvs[][6] = {{-1, -1, 0, 1, 0, 0}, {1, -1, 0, 1, 1, 0}, {1, 1, 0, 1, 1, 1}, {-1, 1, 0, 1, 0, 1}};
    static const float twice_as_far[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2};
    reset_matrices(colored.program);
    set_uniform(colored.program, "model", twice_as_far, 16);
    clear_to(BLACK);
    show(colored, upload(&COLORED, colors, sizeof colors, indices, COUNT(indices)), true);
    CHECK(count_near(RED) == BOOT_PIXELS / 4 && count_near(GREEN) == 0);
    reset_matrices(mapped.program);
    set_uniform(mapped.program, "model", twice_as_far, 16);
    clear_to(BLACK);
    show(mapped, upload(&MAPPED, uvs, sizeof uvs, indices, 6), true);
    CHECK(count_near(RED) == BOOT_PIXELS / 8 && count_near(BLUE) == BOOT_PIXELS / 8);
}

/* One triangle faces the light and one does not. They have more components than the shaders take. */
static void check_lights(struct shading light, struct shading world) {
    static const float faces[][10] = {
        {-1, -1, 0, 1, 0, 0, 1, 0, 0, 0}, {0, -1, 0, 1, 0, 0, 1, 0, 1, 0},  {-1, 1, 0, 1, 0, 0, 1, 0, 0, 1},
        {0, -1, 0, 1, 0, 0, -1, 0, 0, 0}, {1, -1, 0, 1, 0, 0, -1, 0, 0, 0}, {0, 1, 0, 1, 0, 0, -1, 0, 0, 1}};
    uint32_t mesh = upload(&LIT, faces, sizeof faces, NULL, 0);
    set_light(light.program, FLOATS(1, 0, 0));
    clear_to(BLACK);
    show(light, mesh, false);
    CHECK(count_near(0xffff4040) == BOOT_PIXELS / 4 && count_near(0xff404040) == BOOT_PIXELS / 4);
    set_light(world.program, FLOATS(1, 1, 1));
    set_uniform(world.program, "normalMatrix", FLOATS(1, 0, 0, 0, 1, 0, 0, 0, 1), 9);
    clear_to(BLACK);
    show(world, mesh, false);
    CHECK(count_near(RED) > 2500 && count_near(BLUE) > 500 && count_near(0xff400000) == BOOT_PIXELS / 4);
}

TEST(the_checks_of_the_chrisos_boot_hold) {
    static const uint32_t stripes[] = {RED, BLUE, RED, BLUE};
    canvas.context = gfx3d_context_create(ME);
    canvas.target = gfx3d_target_create(ME, canvas.context, BOOT_SIDE, BOOT_SIDE);
    uint32_t texture = gfx3d_tex_create(ME, 2, 2), uploads = stats().uploads;
    CHECK(gfx3d_tex_upload(ME, texture, stripes, 2, 2) == 0 && stats().uploads == uploads + options.virgl);
    CHECK(gfx3d_bind_tex(ME, canvas.context, 0, texture) == 0);
    struct shading all[] = {shading(PLAIN_VERT, PLAIN_FRAG),     shading(RGB_VERT, RGB_FRAG),
                            shading(MVP_VERT, PLAIN_FRAG),       shading(TEXTURE_VERT, TEXTURE_FRAG),
                            shading(LIGHT_VERT, LIGHT_FRAG),     shading(WORLD_VERT, WORLD_FRAG)};
    check_flat_triangles(all[0], all[1]);
    check_solids(all[2], all[3]);
    check_lights(all[4], all[5]);
    if (options.virgl) CHECK(gfx3d_present_scanout(ME, canvas.target) == 0 && gfx3d_scanout_primary() == 0);
    CHECK(gfx3d_backend() == (options.virgl ? GFX3D_VIRGL : GFX3D_SOFTWARE));
    for (int i = 0; i < COUNT(all); i++) sh_program_free(all[i].program);
}
