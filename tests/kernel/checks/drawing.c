#include "drawing.h"

ShProgram *use_shaders(uint32_t context, const char *vertex, const char *fragment) {
    ShProgram *program = sh_program_create();
    for (int stage = SH_STAGE_VERTEX; stage <= SH_STAGE_FRAGMENT; stage++) {
        ShShader *shader = sh_compile(stage, NULL, stage == SH_STAGE_VERTEX ? vertex : fragment);
        print("%s", sh_shader_log(shader));
        CHECK(sh_program_attach(program, shader) == 0);
        sh_shader_free(shader);
    }
    CHECK(sh_program_link(program) == 0);
    CHECK(gfx3d_use(OWNER, context, gfx3d_prog_prepare(OWNER, context, program)) == 0);
    return program;
}

uint32_t make_grid(int columns, int rows) {
    int pitch = columns + 1, point_count = pitch * (rows + 1), index_count = 0;
    float(*points)[2] = kmalloc(point_count * sizeof *points);
    uint16_t *indices = kmalloc(6 * point_count * sizeof *indices);
    for (int point = 0; point < point_count; point++) {
        int x = point % pitch, y = point / pitch, steps[] = {0, 1, pitch + 1, 0, pitch + 1, pitch};
        points[point][0] = (float)x / columns;
        points[point][1] = (float)y / rows;
        for (int i = 0; i < 6 && x < columns && y < rows; i++) indices[index_count++] = point + steps[i];
    }
    Gfx3DLayout layout = {.stride = sizeof *points, .nelem = 1, .components = {2}};
    uint32_t mesh = gfx3d_mesh_create(OWNER, GFX3D_USAGE_STATIC);
    CHECK(gfx3d_mesh_upload(OWNER, mesh, &layout, points, point_count * sizeof *points, indices, index_count) == 0);
    kfree(points);
    kfree(indices);
    return mesh;
}

int differences(const uint32_t *left, const uint32_t *right, int tolerance) {
    int count = 0;
    for (int i = 0; i < SCREEN_PIXELS; i++) {
        bool differs = false;
        for (int shift = 0; shift < 32 && left[i] != right[i]; shift += 8) {
            int difference = (int)(left[i] >> shift & 255) - (int)(right[i] >> shift & 255);
            differs |= difference > tolerance || -difference > tolerance;
        }
        count += differs;
    }
    return count;
}
