/* The glue, and chrisgfx within the rules of ChrisOS's driver. */
#include "../checks/support.h"
#include "gfx3d.h"
#include "machine.h"

TEST(the_glue_shows_targets_moves_the_camera_and_declines_windows) {
    struct canvas canvas = open_canvas();
    CHECK(gfx3d_end(ME, canvas.context) == 0 && gfx3d_present_scanout(ME, canvas.target) == 0);
    CHECK(machine.on_screen != DESKTOP && machine.flushed == machine.on_screen);
    CHECK(gfx3d_scanout_primary() == 0 && machine.on_screen == DESKTOP);
    CHECK(gfx3d_camera(ME, canvas.context, 0, 0, 0, 45, 0, 60, 1, 9) == 0 && machine.camera_yaw == 45);
    CHECK(gfx3d_present_window(ME, NULL, 1, 1) == 1 && gfx3d_world_draw(ME, NULL, 1, 1) == 1);
    CHECK(gfx3d_meshf_draw(ME, NULL, 0, NULL, 0, 0, 0, 0, 0, 0, NULL, 1, 1) == 1);
}

TEST(the_largest_target_and_texture_fit_the_dma_blocks) {
    static uint32_t pixels[1920 * 1080];
    struct canvas canvas = open_canvas();
    uint32_t texture = gfx3d_tex_create(ME, 1024, 1024);
    ShProgram *program = link_sources(TEXTURE_VERT, TEXTURE_FRAG);
    reset_matrices(program);
    use_program(canvas, program);
    pixels[1024 * 1024 - 1] = GREEN;
    CHECK(gfx3d_tex_upload(ME, texture, pixels, 1024, 1024) == 0 &&
          gfx3d_bind_tex(ME, canvas.context, 0, texture) == 0);
    CHECK(gfx3d_target_resize(ME, canvas.target, 1920, 1080) == 0 &&
          gfx3d_begin(ME, canvas.context, canvas.target) == 0);
    CHECK(gfx3d_clear(ME, canvas.context, 1, 1, 1, 1, 1) == 0 &&
          gfx3d_draw(ME, canvas.context, rectangle(-1, 1, 0)) == 0);
    CHECK(gfx3d_target_read(ME, canvas.target, pixels, COUNT(pixels)) == 0 && gfx3d_backend() == GFX3D_VIRGL);
    CHECK(pixels[0] == BLACK && pixels[COUNT(pixels) - 1] == GREEN);
}

/* Makes `mesh` that long, with a last triangle that covers the target. */
static int upload_bytes(uint32_t mesh, int bytes) {
    static const Gfx3DLayout layout = {16, 1, {0}, {4}, {0}};
    static const float cover[3][4] = {{-1, -1, 0, 1}, {3, -1, 0, 1}, {-1, 3, 0, 1}};
    static float vertices[1 << 16][4];
    memset(vertices, 0, sizeof vertices);
    memcpy(vertices[bytes / sizeof cover * 3 - 3], cover, sizeof cover);
    return gfx3d_mesh_upload(ME, mesh, &layout, vertices, bytes, NULL, 0);
}

static bool fills(struct canvas canvas, uint32_t mesh, uint32_t argb) {
    set_tint(canvas, argb);
    return gfx3d_depth(ME, canvas.context, 0) == 0 && gfx3d_draw(ME, canvas.context, mesh) == 0 &&
           count_pixels(canvas, argb) == SIDE * SIDE && gfx3d_backend() == GFX3D_VIRGL;
}

TEST(meshes_of_every_usage_fill_the_longest_buffer_and_a_longer_one_names_the_cure) {
    struct canvas canvas = open_canvas();
    use_tint(canvas);
    for (int usage = GFX3D_USAGE_STATIC; usage <= GFX3D_USAGE_STREAM; usage++) {
        uint32_t mesh = gfx3d_mesh_create(ME, usage);
        CHECK(upload_bytes(mesh, 48) == 0 && fills(canvas, mesh, RED));
        CHECK(upload_bytes(mesh, WIDEST - 1024) == 0 && fills(canvas, mesh, BLUE));
        CHECK(upload_bytes(mesh, WIDEST) == 0 && fills(canvas, mesh, GREEN));
        for (int bytes = WIDEST + 16; bytes < 1 << 20; bytes *= 100) {
            if (machine.takes_long_buffers) {
                CHECK(upload_bytes(mesh, bytes) == 0);
            } else {
                CHECK(upload_bytes(mesh, bytes) == -1 && contains(chrisgfx_last_error(), "8192"));
                CHECK(contains(chrisgfx_last_error(), "vgpu_enc_create_3d"));
            }
            CHECK(fills(canvas, mesh, WHITE ^ bytes));
        }
    }
}

TEST(a_full_table_of_resources_fails_only_the_call_that_needs_one) {
    enum { MANY = 100 };
    uint32_t textures[MANY];
    int count = 0;
    chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL);
    struct canvas canvas = open_canvas();
    uint32_t mesh = rectangle(-1, 1, 0);
    use_tint(canvas);
    while (count < MANY && gfx3d_tex_solid(ME, &textures[count], RED) == 0) count++;
    CHECK(count > 80 && count < MANY && contains(chrisgfx_last_error(), "refuses"));
    CHECK(gfx3d_target_create(ME, canvas.context, 1, 1) == 0 && fills(canvas, mesh, GREEN));
    CHECK(gfx3d_tex_destroy(ME, textures[0]) == 0 && gfx3d_tex_solid(ME, &textures[0], RED) == 0);
}

TEST(a_busy_driver_is_waited_for) {
    machine.busy_calls = 3;
    struct canvas canvas = open_canvas();
    use_tint(canvas);
    CHECK(fills(canvas, rectangle(-1, 1, 0), GREEN) && gfx3d_end(ME, canvas.context) == 0);
    CHECK(gfx3d_present_scanout(ME, canvas.target) == 0 && gfx3d_scanout_primary() == 0);
    CHECK(machine.turned_away > 30 && gfx3d_backend() == GFX3D_VIRGL);
}

TEST(a_dead_driver_is_left_alone_and_the_serial_port_hears_of_it) {
    struct canvas canvas = open_canvas();
    machine.is_dead = true;
    gfx3d_end(ME, canvas.context);
    CHECK(gfx3d_backend() == GFX3D_SOFTWARE && machine.turned_away <= 2);
    CHECK(contains(machine.serial, "chrisgfx: virgl lost"));
}

TEST(the_size_of_the_desktop_is_known_and_a_tiny_target_can_be_shown) {
    int width = 0, height = 0;
    CHECK(chrisgfx_display_size(&width, &height) == 0 && width == DESKTOP_WIDTH && height == DESKTOP_HEIGHT);
    uint32_t target = gfx3d_target_create(ME, gfx3d_context_create(ME), 8, 8);
    CHECK(gfx3d_present_scanout(ME, target) == 0 && gfx3d_backend() == GFX3D_VIRGL);
}
