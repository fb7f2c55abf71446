/* The worst input at each limit, from tests/worst, through compile, link and draw. */
#include "../../c/checks/support.h"
#include "drawing.h"

/* One follows the other, without padding. */
struct __attribute__((packed)) input {
    char name[24];
    uint32_t is_refused, length;
    char source[];
};

extern const char worst_inputs[], end_of_worst_inputs[];
__asm__(".pushsection .rodata\nworst_inputs: .incbin \"worst-inputs\"\nend_of_worst_inputs:\n.popsection");

static const char VERTEX[] = "#version 330\nin vec2 at; void main() { gl_Position = vec4(4.0 * at - 1.0, 0, 1); }";

/* Llvmpipe takes up to a minute over a long shader, or one with a large array. */
static bool is_slow_on_the_host(const struct input *input) {
    return input->length > 16384 || equals(input->name, "indexed array");
}

static void draw_with(ShProgram *program, bool is_endless) {
    uint32_t context = gfx3d_context_create(OWNER), target = gfx3d_target_create(OWNER, context, 1, 1), pixel;
    uint32_t instance = gfx3d_prog_prepare(OWNER, context, program);
    if (instance) {
        CHECK(gfx3d_use(OWNER, context, instance) == 0);
        CHECK(gfx3d_begin(OWNER, context, target) == 0 && gfx3d_draw(OWNER, context, make_grid(1, 1)) == 0);
        int result = is_endless ? -1 : 0;
        CHECK(gfx3d_end(OWNER, context) == result && gfx3d_target_read(OWNER, target, &pixel, 1) == result);
        CHECK(!is_endless || contains(chrisgfx_last_error(), "loop_rounds"));
    } else if (CHECK(options.virgl)) {
        print("    %s\n", chrisgfx_last_error());
    }
    gfx3d_drop_owner(OWNER);
}

static void try(const struct input *input, ShShader *vertex) {
    uint64_t start = nanoseconds();
    ShShader *fragment = chrisgfx_compile(CHRISGFX_PROFILE_GLSL, SH_STAGE_FRAGMENT, NULL, input->source, input->length);
    ShProgram *program = sh_program_create();
    bool is_linked = sh_program_attach(program, vertex) == 0 && sh_shader_ok(fragment) &&
                     sh_program_attach(program, fragment) == 0 && sh_program_link(program) == 0;
    const char *log = sh_shader_ok(fragment) ? sh_program_log(program) : sh_shader_log(fragment);
    if (input->is_refused) {
        CHECK(!is_linked && contains(log, "limit"));
    } else if (CHECK(is_linked)) {
        draw_with(program, equals(input->name, "endless loop"));
    }
    sh_program_free(program);
    sh_shader_free(fragment);
    print("    %s, %s: %d ms, %d bytes of stack\n", input->name, is_linked ? "linked" : "refused",
          (int)((nanoseconds() - start) / 1000000), library_stack_taken());
}

TEST(the_worst_input_at_each_limit) {
    CHECK(chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL) == 0);
    ShShader *vertex = sh_compile(SH_STAGE_VERTEX, NULL, VERTEX);
    for (const char *next = worst_inputs; next < end_of_worst_inputs;) {
        const struct input *input = (const struct input *)next;
        if (!options.virgl || !is_slow_on_the_host(input)) try(input, vertex);
        next = input->source + input->length;
    }
    sh_shader_free(vertex);
    CHECK(gfx3d_backend() == (options.virgl ? GFX3D_VIRGL : GFX3D_SOFTWARE));
}
