/* Linked into a program with the kernel archive and tests/kernel/library_stack.S, this makes it fail at its end if any
 * call of the library took more than 8 KiB of stack. With MACHINE_CODE set, the library gets AVX2 and machine code. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "chrisgfx.h"

enum { BUDGET = 8192, PAINT = 0x57 };

extern uint8_t library_stack_bottom[], library_stack_top[];

static void *install_code(const void *code, size_t bytes) {
    void *copy = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return copy != MAP_FAILED && mprotect(memcpy(copy, code, bytes), bytes, PROT_READ | PROT_EXEC) == 0 ? copy : NULL;
}

static void panic(const char *message) {
    fprintf(stderr, "%s\n", message);
    _exit(1);
}

__attribute__((constructor)) static void paint(void) {
    ChrisgfxHooks hooks = {.panic = panic};
    if (getenv("MACHINE_CODE")) hooks.simd = CHRISGFX_SIMD_AVX2, hooks.install_code = install_code;
    chrisgfx_set_hooks(&hooks);
    memset(library_stack_bottom, PAINT, library_stack_top - library_stack_bottom);
}

__attribute__((destructor)) static void judge(void) {
    const uint8_t *deepest = library_stack_bottom;
    while (deepest < library_stack_top && *deepest == PAINT) deepest++;
    fprintf(stderr, "%td bytes of stack\n", library_stack_top - deepest);
    if (library_stack_top - deepest > BUDGET) _exit(1);
}
