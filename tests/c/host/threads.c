/* Several CPUs in the library at once. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "../checks/support.h"

enum { THREADS = 6, ROUNDS = 20 };

static void relax(void) { sched_yield(); }

/* One owner's life, again and again: it compiles, draws its own colour, checks it, and is dropped. */
static void *live_as_owner(void *number) {
    int owner = (intptr_t)number;
    for (int round = 0; round < ROUNDS; round++) {
        char source[96];
        snprintf(source, sizeof source,
                 "uniform float g; out vec4 c; void main() { c = vec4(%d.0, g, 0.0, 255.0) / 255.0; }", round);
        int program = sh_guest_prog_make(owner);
        CHECK(sh_guest_prog_attach(owner, program, sh_guest_compile(owner, SH_STAGE_VERTEX, "a", POSITION_VERT)) == 0);
        CHECK(sh_guest_prog_attach(owner, program, sh_guest_compile(owner, SH_STAGE_FRAGMENT, "a", source)) == 0);
        CHECK(sh_guest_prog_link(owner, program) == 0 && sh_guest_setf(owner, program, 0, 0, owner) == 0);

        uint32_t context = gfx3d_context_create(owner), mesh = gfx3d_mesh_create(owner, GFX3D_USAGE_STREAM), pixels[64];
        uint32_t target = gfx3d_target_create(owner, context, 8, 8);
        const Gfx3DLayout layout = {16, 1, {0}, {4}, {0}};
        CHECK(gfx3d_mesh_upload(owner, mesh, &layout, FLOATS(-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1), 48, NULL, 0) ==
              0);
        CHECK(gfx3d_use(owner, context, chrisgfx_guest_prog_prepare(owner, context, program)) == 0);
        CHECK(gfx3d_begin(owner, context, target) == 0 && gfx3d_clear(owner, context, 1, 1, 1, 1, 1) == 0);
        CHECK(gfx3d_mesh_destroy(owner + 1, mesh) == -1 && gfx3d_draw(owner, context, mesh) == 0 &&
              gfx3d_end(owner, context) == 0);
        CHECK(gfx3d_target_read(owner, target, pixels, 64) == 0 && pixels[27] == (BLACK | round << 16 | owner << 8));
        sh_guest_drop_owner(owner);
        gfx3d_drop_owner(owner);
    }
    return NULL;
}

/* Relinks the shared program, or runs it. */
static void *share_a_program(void *program) {
    static atomic_int arrivals;
    bool relinks = arrivals++ % 2;
    for (int round = 0; round < ROUNDS; round++) {
        float color[4];
        CHECK(sh_uniform_set(program, 0, FLOATS(1, 2, 3, 4), 4) == 0 && (!relinks || sh_program_link(program) == 0));
        CHECK(sh_soft_fs(program, NULL, NULL, NULL, 0, 0, color, NULL) == 0 && near(color, FLOATS(1, 2, 3, 4), 4));
    }
    return NULL;
}

/* Gives each thread `argument`, or without one its number. */
static void run_threads(void *(*work)(void *), void *argument) {
    pthread_t threads[THREADS];
    CHECK(chrisgfx_set_hooks(&(ChrisgfxHooks){.relax = relax}) == 0);
    for (intptr_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, work, argument ? argument : (void *)i) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

TEST(owners_on_their_own_threads_do_not_disturb_each_other) {
    run_threads(live_as_owner, NULL);
    CHECK(stats().draws == THREADS * ROUNDS && stats().live_ctx == 0);
}

TEST(one_program_is_relinked_and_run_at_once) {
    ShProgram *program = link_sources(POSITION_VERT, TINT_FRAG);
    run_threads(share_a_program, program);
    CHECK(sh_program_gen(program) == 2 + THREADS / 2 * ROUNDS);
    sh_program_free(program);
}

static int jobs;

static void run_backwards(uint32_t count, void (*job)(void *, uint32_t), void *data) {
    for (; count > 0; jobs++) job(data, --count);
}

TEST(a_frame_is_drawn_through_the_parallel_hook) {
    CHECK(chrisgfx_set_hooks(&(ChrisgfxHooks){.parallel = run_backwards, .threads = 4}) == 0);
    chrisgfx_shutdown();
    struct canvas canvas = open_canvas();
    static uint32_t pixels[512 * 512];
    use_tint(canvas);
    CHECK(gfx3d_target_resize(ME, canvas.target, 512, 512) == 0 && gfx3d_begin(ME, canvas.context, canvas.target) == 0);
    CHECK(gfx3d_clear(ME, canvas.context, 0, 0, 0, 1, 1) == 0);
    fill(canvas, -1, 1, 0, RED);
    CHECK(gfx3d_target_read(ME, canvas.target, pixels, COUNT(pixels)) == 0 && pixels[0] == RED &&
          pixels[512 * 512 - 1] == RED);
    CHECK(jobs > 1);
}

static _Thread_local bool is_slow;
static atomic_bool slow_has_yielded, quick_has_ended;

/* Holds the slow owner up in the middle of its work, for as long as the quick one takes. */
static void wait_for_the_quick_owner(void) {
    if (is_slow) slow_has_yielded = true;
    do sched_yield();
    while (is_slow && !quick_has_ended);
}

static void *draw_slowly(void *unused) {
    struct canvas canvas = open_canvas();
    use_tint(canvas);
    CHECK(chrisgfx_set_blend(ME, canvas.context, &(ChrisgfxBlendChannel){1, 1, 0}, NULL, NULL) == 0);
    CHECK(gfx3d_depth(ME, canvas.context, 0) == 0);
    uint32_t mesh = rectangle(-1, 1, 0);
    is_slow = true;
    chrisgfx_draw(ME, canvas.context, mesh, &(ChrisgfxDraw){.primitive = CHRISGFX_PRIMITIVE_TRIANGLES, .instances = INT32_MAX});
    CHECK(gfx3d_end(ME, canvas.context) == -1 && slow_has_yielded);
    slow_has_yielded = true;
    return unused;
}

static _Thread_local uint64_t ticks;
/* A millisecond passes whenever anybody looks, so that the test does not depend on the speed of the machine. */
static uint64_t nanoseconds(void) { return ticks += 1000000; }

TEST(a_frame_that_yields_in_its_middle_holds_no_other_owner_up) {
    pthread_t slow;
    CHECK(chrisgfx_set_hooks(&(ChrisgfxHooks){.relax = wait_for_the_quick_owner, .nanoseconds = nanoseconds}) == 0);
    CHECK(chrisgfx_set_limit("frame_work", 300) == 0 && pthread_create(&slow, NULL, draw_slowly, NULL) == 0);
    while (!slow_has_yielded) sched_yield();
    live_as_owner((void *)1);
    CHECK(stats().live_ctx == 1);
    quick_has_ended = true;
    pthread_join(slow, NULL);
}
