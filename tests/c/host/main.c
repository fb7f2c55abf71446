/* Runs every test that is linked in. */
#include <stdatomic.h>

#include "kernel.h"

extern const struct test __start_tests[], __stop_tests[];

struct options options;
static atomic_bool failed;

bool check(bool holds, const char *text, const char *file, int line) {
    if (!holds) {
        printf("    %s:%d: %s\n", file, line, text);
        failed = true;
    }
    return holds;
}

int main(void) {
    int failures = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    options.virgl = attach_device != NULL;
    for (const struct test *test = __start_tests; test < __stop_tests; test++) {
        failed = false;
        chrisgfx_set_profile(CHRISGFX_PROFILE_CHRISOS);
        if (attach_device) attach_device();
        if (CHECK(gfx3d_boot(GFX3D_AUTO) == 0)) test->run();
        chrisgfx_shutdown();
        chrisgfx_set_hooks(NULL);
        CHECK(sh_live_count() == 0);
        if (check_device_is_idle) check_device_is_idle();
        if (failed) printf("FAILED %s\n", test->name);
        failures += failed;
    }
    printf("%d passed, %d failed\n", (int)(__stop_tests - __start_tests) - failures, failures);
    return failures != 0;
}
