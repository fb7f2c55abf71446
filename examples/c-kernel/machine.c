/* A PC: the serial port, the processor's registers, a clock and the PCI bus. */
#include <cpuid.h>

#include "kernel.h"

enum { COM1 = 0x3f8, TIMER_2 = 0x42, TIMER_MODE = 0x43, TIMER_GATE = 0x61, PCI_ADDRESS = 0xcf8, PCI_DATA = 0xcfc };

/* The type of `value` gives the width. */
#define OUT(port, value) __asm__ volatile("out %0, %1" : : "a"(value), "Nd"((uint16_t)(port)))
#define IN(port, value) __asm__ volatile("in %1, %0" : "=a"(value) : "Nd"((uint16_t)(port)))

static void print(const char *text) {
    for (; *text; text++) OUT(COM1, *text);
}

void log_line(const char *text) {
    /* The firmware may have left a line unfinished. */
    print("\nkernel: ");
    for (; *text; text++) {
        OUT(COM1, *text);
        if (*text == '\n') print("kernel: ");
    }
    print("\n");
}

void panic(const char *text) {
    log_line(text);
    print("kernel: panic\n");
    for (;;) __asm__ volatile("hlt");
}

/* A kernel that switches tasks must also save these registers, with xsave. */
bool enable_avx(void) {
    const uint64_t osxsave = 1 << 18;
    const uint32_t x87_sse_and_avx = 7;
    uint32_t eax, ebx, features, edx;
    __cpuid(1, eax, ebx, features, edx);
    if (!(features & bit_XSAVE) || !(features & bit_AVX)) return false;
    uint64_t cr4;
    __asm__ volatile("mov %%cr4, %0" : "=r"(cr4));
    __asm__ volatile("mov %0, %%cr4" : : "r"(cr4 | osxsave));
    __asm__ volatile("xsetbv" : : "a"(x87_sse_and_avx), "c"(0), "d"(0));
    return true;
}

static uint64_t ticks_per_microsecond;

/* Counts the processor's ticks while the old timer counts 50 ms down. Some PCs have no such timer, and get a guess. */
void start_clock(void) {
    enum { MICROSECONDS = 50000, COUNT = 59659, ONE_SHOT = 0xb0, GATE_OPEN = 1, DONE = 0x20, GUESS = 3000 };
    OUT(TIMER_GATE, (uint8_t)GATE_OPEN);
    OUT(TIMER_MODE, (uint8_t)ONE_SHOT);
    OUT(TIMER_2, (uint8_t)COUNT);
    OUT(TIMER_2, (uint8_t)(COUNT >> 8));
    uint64_t start = __builtin_ia32_rdtsc();
    uint8_t status;
    do {
        IN(TIMER_GATE, status);
        ticks_per_microsecond = (__builtin_ia32_rdtsc() - start) / MICROSECONDS;
    } while (!(status & DONE) && ticks_per_microsecond < 2 * GUESS);
    if (!(status & DONE) || !ticks_per_microsecond) ticks_per_microsecond = GUESS;
}

uint64_t nanoseconds(void) { return __builtin_ia32_rdtsc() / ticks_per_microsecond * 1000; }

static uint32_t read_config(uint32_t address) {
    uint32_t word;
    OUT(PCI_ADDRESS, 1u << 31 | address);
    IN(PCI_DATA, word);
    return word;
}

static void write_config(uint32_t address, uint32_t word) {
    OUT(PCI_ADDRESS, 1u << 31 | address);
    OUT(PCI_DATA, word);
}

static void free_pages(void *pages, size_t count) {
    (void)count;
    kfree(pages);
}

static uint64_t physical_address(const void *byte) { return (uint64_t)byte; }

const ChrisgfxPci pci = {read_config, write_config, map_device, allocate_pages, free_pages, physical_address};
