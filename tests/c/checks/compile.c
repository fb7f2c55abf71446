/* Shaders and programs: compiling, logs, dumps and linking. */
#include "support.h"

_Static_assert(sizeof(ShUniformInfo) == 60 && sizeof(ShAttribInfo) == 52 && sizeof(ShVaryInfo) == 52,
               "ChrisOS's sizes");
_Static_assert(sizeof(Mat4f) == 64 && sizeof(Gfx3DLayout) == 104 && sizeof(Gfx3DStats) == 100, "ChrisOS's sizes");

static bool is_refused(int stage, const char *source, const char *message) {
    ShShader *shader = sh_compile(stage, "bad.glsl", source);
    const char *log = sh_shader_log(shader);
    bool refused = shader && !sh_shader_ok(shader) && sh_shader_stage(shader) == stage && !*sh_shader_tgsi(shader) &&
                   contains(log, "bad.glsl:") && contains(log, "error:") && contains(log, message);
    if (!refused) print("    wanted \"%s\" in: %s\n", message, log);
    sh_shader_free(shader);
    return refused;
}

TEST(built_in_kinds_link_within_the_encoders_buffer) {
    const char *pairs[][2] = {{PLAIN_VERT, PLAIN_FRAG},     {MVP_VERT, PLAIN_FRAG},   {RGB_VERT, RGB_FRAG},
                              {TEXTURE_VERT, TEXTURE_FRAG}, {LIGHT_VERT, LIGHT_FRAG}, {WORLD_VERT, WORLD_FRAG}};
    for (int i = 0; i < COUNT(pairs); i++) {
        ShProgram *program = link_sources(pairs[i][0], pairs[i][1]);
        const char *vertex = sh_program_tgsi(program, SH_STAGE_VERTEX),
                   *fragment = sh_program_tgsi(program, SH_STAGE_FRAGMENT);
        CHECK(sh_program_ok(program) == 1 && sh_program_gen(program) == 2 && !*sh_program_log(program));
        CHECK(contains(vertex, "VERT") && contains(vertex, "OUT[0], POSITION") &&
              contains(vertex, "OUT[1], GENERIC[0]"));
        CHECK(contains(fragment, "FRAG") && contains(fragment, "IN[0], GENERIC[0], PERSPECTIVE") &&
              contains(fragment, "COLOR"));
        CHECK(strlen(vertex) < 3500 && strlen(fragment) < 3500);
        CHECK(equals(sh_program_tgsi(program, 7), vertex));
        sh_program_free(program);
    }
}

TEST(a_shader_has_dumps_and_timings) {
    ShShader *vertex = sh_compile(SH_STAGE_VERTEX, "mvp.vert", MVP_VERT);
    CHECK(sh_shader_ok(vertex) == 1 && sh_shader_stage(vertex) == SH_STAGE_VERTEX && !*sh_shader_log(vertex));
    const char *tgsi = sh_shader_tgsi(vertex);
    CHECK(contains(tgsi, "CONST[0]") && contains(tgsi, "MUL") && contains(tgsi, "END"));
    CHECK(contains(sh_shader_ir(vertex), "store") && *sh_shader_ast(vertex));
    for (int phase = SH_STAT_LEX; phase <= SH_STAT_TGSI; phase++) CHECK(sh_shader_cycles(vertex, phase) > 0);
    CHECK(sh_shader_cycles(vertex, 5) == 0 && sh_shader_cycles(vertex, -1) == 0);
    sh_shader_free(vertex);

    ShShader *fragment = sh_compile(SH_STAGE_FRAGMENT, NULL, TEXTURE_FRAG);
    tgsi = sh_shader_tgsi(fragment);
    CHECK(contains(tgsi, "TEX") && contains(tgsi, "SAMP[0]") && contains(tgsi, "SVIEW[0], 2D, FLOAT"));
    sh_shader_free(fragment);
}

TEST(wrong_shaders_say_why) {
    const char *vertex[][2] = {
        {"in vec2 a; void main() { gl_Position = vec4(a.z); }", "invalid swizzle"},
        {"#extension GL_ARB_gpu_shader5 : enable\nvoid main() {}", "unsupported preprocessor"},
        {"void main() { gl_Position = nothing; }", "unknown identifier"},
        {"void main() { gl_Position = nothing(1.0); }", "unknown function"},
        {"void main() { gl_Position = vec3(1.0); }", "type mismatch"},
        {"in vec4 a; in vec4 a; void main() { gl_Position = a; }", "duplicate symbol"},
        {"void main() { gl_Position = vec4(1.0) }", "expected ';'"},
        {"in vec4 a;", "missing main"},
        {"", "empty shader"},
        {"void main() { const float a = 1.0; a = 2.0; gl_Position = vec4(a); }", "cannot assign to const"},
        {"float f(float x) { return f(x); } void main() { gl_Position = vec4(f(1.0)); }", "recursion is not supported"},
        {"/* void main() {}", "unterminated block comment"},
        {"void main() { gl_Position = vec4(1.0 / 0.0); }", "division by zero"},
        {"layout(location = 1) in vec4 a; layout(location = 1) in vec4 b; void main() { gl_Position = a; }",
         "location conflict"},
        {"void main() { gl_Position = vec4(1.0); discard; }", "discard is only valid in a fragment shader"},
        {"void main() {}", "vertex shader does not write gl_Position"},
        {"@@@", ""},
        {"}{)(", ""},
        {"void main() { gl_Position = vec4(1e); }", ""},
        {"in vec4 abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyza;", ""},
    };
    for (int i = 0; i < COUNT(vertex); i++) CHECK(is_refused(SH_STAGE_VERTEX, vertex[i][0], vertex[i][1]));
    CHECK(is_refused(SH_STAGE_FRAGMENT, "void main() {}", "fragment shader has no output"));
    CHECK(is_refused(SH_STAGE_GEOMETRY, "void main() {}",
                     "geometry, tessellation, and compute shaders are not supported"));
}

TEST(a_diagnostic_has_four_lines) {
    ShShader *shader = sh_compile(SH_STAGE_VERTEX, NULL, "void main() {\n  gl_Position = lost;\n}\n");
    CHECK(!memcmp(sh_shader_log(shader), "s:2:17:\nerror: ", 15));
    CHECK(contains(sh_shader_log(shader), "\n  gl_Position = lost;\n                ^\n"));
    sh_shader_free(shader);
}

TEST(null_objects_give_the_error_value) {
    CHECK(!sh_compile(SH_STAGE_VERTEX, "a", NULL) && !sh_shader_ok(NULL) && sh_shader_stage(NULL) == -1);
    CHECK(!*sh_shader_log(NULL) && !*sh_shader_tgsi(NULL) && !*sh_shader_ir(NULL) && !*sh_shader_ast(NULL));
    CHECK(sh_shader_cycles(NULL, SH_STAT_LEX) == 0 && sh_program_attach(NULL, NULL) == -1 &&
          sh_program_link(NULL) == -1);
    CHECK(!sh_program_ok(NULL) && !sh_program_gen(NULL) && !*sh_program_log(NULL) && !*sh_program_tgsi(NULL, 0));
    CHECK(!sh_uniform_count(NULL) && !sh_attrib_count(NULL) && !sh_vary_count(NULL) && !sh_sampler_count(NULL));
    CHECK(sh_uniform_find(NULL, "a") == -1 && sh_sampler_find(NULL, "a") == -1 && !sh_uniform_words(NULL, 0, NULL));
    sh_shader_free(NULL);
    sh_program_free(NULL);
    gfx3d_stats(NULL);
}

TEST(a_failed_link_keeps_the_whole_previous_program) {
    ShProgram *program = sh_program_create();
    CHECK(sh_program_gen(program) == 1 && !*sh_program_tgsi(program, 0) && sh_uniform_words(program, 0, NULL));
    CHECK(sh_program_link(program) == -1 && contains(sh_program_log(program), "program is missing a compiled shader"));
    sh_program_free(program);

    program = link_sources(RGB_VERT, RGB_FRAG);
    ShShader *broken = sh_compile(SH_STAGE_FRAGMENT, "a", "@");
    ShShader *narrow =
        sh_compile(SH_STAGE_FRAGMENT, "a", "in vec2 color; out vec4 c; void main() { c = vec4(color, color); }");
    ShShader *other = sh_compile(SH_STAGE_FRAGMENT, "a", PLAIN_FRAG);
    CHECK(sh_program_attach(program, broken) == -1 && sh_program_ok(program) && sh_program_gen(program) == 2);
    CHECK(sh_program_attach(program, narrow) == 0 && sh_program_link(program) == -1);
    CHECK(contains(sh_program_log(program), "type mismatch for varying\ncolor\n"));
    CHECK(contains(sh_program_log(program), "kept previous program"));
    CHECK(sh_program_attach(program, other) == 0 && sh_program_link(program) == -1);
    CHECK(contains(sh_program_log(program), "missing varying") && !contains(sh_program_log(program), "type mismatch"));

    float color[4], varyings[8][4] = {{0.25f, 0.5f, 0.75f}};
    CHECK(sh_program_ok(program) && sh_program_gen(program) == 2 && sh_vary_count(program) == 1);
    CHECK(sh_soft_fs(program, varyings, NULL, NULL, 0, 0, color, NULL) == 0 &&
          near(color, FLOATS(0.25f, 0.5f, 0.75f, 1), 4));
    sh_program_free(program);
    sh_shader_free(broken);
    sh_shader_free(narrow);
    sh_shader_free(other);
}

TEST(a_thousand_compiles_leave_nothing_behind) {
    int live = sh_live_count();
    for (int round = 0; round < 1000; round++) {
        ShShader *shader = sh_compile(SH_STAGE_FRAGMENT, "a", round % 50 ? PLAIN_FRAG : "@");
        CHECK(sh_live_count() == live + 1);
        sh_shader_free(shader);
    }
    CHECK(sh_live_count() == live && sh_cache_count() >= 1 && sh_cache_count() <= 8);
}

TEST(guests_reach_only_their_own_ids) {
    char log[16];
    int live = sh_live_count(), vertex = sh_guest_compile(ME, SH_STAGE_VERTEX, "guest.glsl", TEXTURE_VERT);
    int fragment = sh_guest_compile(ME, SH_STAGE_FRAGMENT, "guest.glsl", TEXTURE_FRAG);
    int broken = sh_guest_compile(STRANGER, SH_STAGE_VERTEX, "guest.glsl", "@"), program = sh_guest_prog_make(ME);
    CHECK(vertex == 1 && fragment == 2 && broken == 3 && program == 1 && sh_live_count() == live + 4);
    CHECK(sh_guest_compile(ME, SH_STAGE_VERTEX, "a", NULL) == -1);
    CHECK(sh_guest_shader_ok(ME, vertex) == 1 && !sh_guest_shader_ok(STRANGER, vertex) &&
          !sh_guest_shader_ok(STRANGER, broken));
    CHECK(sh_guest_shader_log(STRANGER, broken, log, 11) == 10 && equals(log, "guest.glsl"));
    CHECK(sh_guest_shader_log(ME, broken, log, 11) == -1 && sh_guest_shader_log(ME, vertex, log, 0) == -1);
    CHECK(sh_guest_shader_drop(STRANGER, vertex) == -2 && sh_guest_prog_attach(ME, program, broken) == -2);

    CHECK(sh_guest_prog_attach(ME, program, fragment) == 0 && sh_guest_samp(ME, program, "nothing") == -1);
    CHECK(sh_guest_prog_link(ME, program) == -1 && sh_guest_prog_log(ME, program, log, sizeof log) == 15);
    CHECK(sh_guest_prog_attach(ME, program, vertex) == 0 && sh_guest_shader_drop(ME, vertex) == 0);
    CHECK(sh_guest_prog_link(ME, program) == 0 && sh_guest_prog_ok(ME, program) == 1 && sh_live_count() == live + 3);
    CHECK(sh_guest_uniloc(ME, program, "view") == 1 && sh_guest_samp(ME, program, "diffuseTexture") == 0);
    CHECK(sh_guest_setf(ME, program, 1, 13, 2.5f) == 0 &&
          sh_uniform_words(sh_guest_program(ME, program), 0, NULL)[29] == 2.5f);

    CHECK(sh_guest_prog_link(STRANGER, program) == -2 && sh_guest_prog_drop(STRANGER, program) == -2);
    CHECK(sh_guest_uniloc(STRANGER, program, "view") == -2 && sh_guest_samp(STRANGER, program, "a") == -2);
    CHECK(sh_guest_setf(STRANGER, program, 0, 0, 1) == -2 && !sh_guest_program(STRANGER, program));
    CHECK(!sh_guest_prog_ok(STRANGER, program) && sh_guest_prog_log(STRANGER, program, log, sizeof log) == -1);

    CHECK(sh_guest_compile(ME, SH_STAGE_VERTEX, "a", PLAIN_VERT) == vertex);
    sh_guest_drop_owner(ME);
    CHECK(!sh_guest_shader_ok(ME, fragment) && !sh_guest_prog_ok(ME, program) && sh_live_count() == live + 1);
    CHECK(sh_guest_shader_drop(STRANGER, broken) == 0 && sh_live_count() == live);
}

TEST(each_owner_has_16_guest_shaders_and_8_programs) {
    char cause[100];
    for (int owner = 0; owner < 3; owner++) {
        for (int id = 1; id <= 16; id++) CHECK(sh_guest_compile(owner, SH_STAGE_FRAGMENT, "a", PLAIN_FRAG) == 16 * owner + id);
        for (int id = 1; id <= 8; id++) CHECK(sh_guest_prog_make(owner) == 8 * owner + id);
        CHECK(sh_guest_compile(owner, SH_STAGE_FRAGMENT, "a", PLAIN_FRAG) == -1 && sh_guest_prog_make(owner) == -1);
        CHECK(chrisgfx_owner_error(owner, cause, sizeof cause) > 0 && contains(cause, "guest ids"));
    }
    CHECK(sh_guest_prog_drop(0, 5) == 0 && sh_guest_prog_make(ME) == 5);
}

TEST(guest_objects_count_against_the_quota) {
    char cause[100];
    CHECK(chrisgfx_set_limit("owner_kib", 1024) == 0);
    while (gfx3d_tex_create(ME, 256, 128)) continue;
    int shader = sh_guest_compile(ME, SH_STAGE_FRAGMENT, "a", LIGHT_FRAG);
    chrisgfx_owner_error(ME, cause, sizeof cause);
    CHECK(!sh_guest_shader_ok(ME, shader) && contains(cause, "owner_kib"));
    CHECK(sh_guest_shader_ok(STRANGER, sh_guest_compile(STRANGER, SH_STAGE_FRAGMENT, "a", LIGHT_FRAG)));
}

TEST(a_shader_that_the_chrisos_profile_refuses_is_told_of_the_other) {
    ShShader *shader = sh_compile(SH_STAGE_FRAGMENT, "a", "struct Light { vec3 color; }; void main() {}");
    ShProgram *program = sh_program_create();
    CHECK(!sh_shader_ok(shader) && contains(sh_shader_log(shader), "chrisgfx_set_profile"));
    CHECK(sh_program_attach(program, shader) == -1 && contains(chrisgfx_last_error(), "error:"));
    CHECK(sh_program_link(program) == -1 && equals(chrisgfx_last_error(), "program is missing a compiled shader"));
    sh_shader_free(shader), sh_program_free(program);
}
