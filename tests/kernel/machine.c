/* QEMU's q35: the serial port, the clock, exceptions and the PCI bus. */
#include <stdarg.h>

#include "kernel.h"

#define HIGH 0xffffffff80000000
#define HPET ((volatile uint64_t *)0xfed00000)

enum { SERIAL = 0x3f8, SERIAL_STATUS = 0x3fd, DEBUG_EXIT = 0xf4, PCI_ADDRESS = 0xcf8, PCI_DATA = 0xcfc };
enum { HPET_CAPABILITIES = 0, HPET_CONFIGURATION = 2, HPET_COUNTER = 30 };
enum { PAGE = 4096 };

static void out8(uint16_t port, uint8_t value) { __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port)); }
static void out32(uint16_t port, uint32_t value) { __asm__ volatile("outl %0, %1" : : "a"(value), "Nd"(port)); }

static uint8_t in8(uint16_t port) {
    uint8_t value;
    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static uint32_t in32(uint16_t port) {
    uint32_t value;
    __asm__ volatile("inl %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static void print_number(uint64_t number, unsigned base) {
    if (number >= base) print_number(number / base, base);
    out8(SERIAL, "0123456789abcdef"[number % base]);
}

void print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            out8(SERIAL, *format);
        } else if (*++format == 's') {
            for (const char *text = va_arg(arguments, const char *); *text; text++) out8(SERIAL, *text);
        } else if (*format == 'd') {
            int64_t number = va_arg(arguments, int);
            if (number < 0) out8(SERIAL, '-');
            print_number(number < 0 ? -number : number, 10);
        } else {
            print_number(va_arg(arguments, uint64_t), 16);
        }
    }
    va_end(arguments);
}

char read_serial(void) {
    while (!(in8(SERIAL_STATUS) & 1)) __asm__ volatile("pause");
    return in8(SERIAL);
}

uint64_t nanoseconds(void) {
    uint64_t picoseconds_per_tick = (HPET[HPET_CAPABILITIES] >> 32) / 1000;
    return HPET[HPET_COUNTER] * picoseconds_per_tick / 1000;
}

void power_off(void) {
    for (;;) out8(DEBUG_EXIT, 0);
}

void report_exception(uint64_t top_word, uint64_t next_word) {
    print("exception, with %x and %x on the stack\n", top_word, next_word);
    power_off();
}

void start_machine(void) {
    extern char on_exception[];
    static uint64_t gates[32][2];
    uint64_t handler = (uint64_t)on_exception, code_selector = 8, interrupt_gate = 0x8e;
    for (int vector = 0; vector < 32; vector++) {
        gates[vector][0] = (handler & 0xffff) | code_selector << 16 | interrupt_gate << 40 | handler >> 16 << 48;
        gates[vector][1] = handler >> 32;
    }
    struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } table = {sizeof gates - 1, gates};
    __asm__ volatile("lidt %0" : : "m"(table));
    HPET[HPET_CONFIGURATION] = 1;
}

void enable_avx(void) {
    uint64_t cr4, osxsave = 1 << 18;
    uint32_t x87_sse_and_avx = 7;
    __asm__ volatile("mov %%cr4, %0" : "=r"(cr4));
    __asm__ volatile("mov %0, %%cr4" : : "r"(cr4 | osxsave));
    __asm__ volatile("xsetbv" : : "a"(x87_sse_and_avx), "c"(0), "d"(0));
}

static uint32_t read_config(uint32_t address) {
    out32(PCI_ADDRESS, 1u << 31 | address);
    return in32(PCI_DATA);
}

static void write_config(uint32_t address, uint32_t value) {
    out32(PCI_ADDRESS, 1u << 31 | address);
    out32(PCI_DATA, value);
}

/* The firmware puts devices below 4 GiB, which are mapped already. */
static void *map_registers(uint64_t physical, size_t bytes) {
    (void)bytes;
    return (void *)physical;
}

static void *allocate_pages(size_t count) { return allocate_aligned(count * PAGE, PAGE); }

static void free_pages(void *pages, size_t count) {
    (void)count;
    kfree(pages);
}

static uint64_t physical_address(const void *byte) { return (uint64_t)byte - HIGH; }

const ChrisgfxPci pci = {read_config, write_config, map_registers, allocate_pages, free_pages, physical_address};
