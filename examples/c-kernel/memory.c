/* A first-fit heap, and page tables. Every address is its own physical address. */
#include "kernel.h"

/* It stands just before the bytes in use. These are listed in order, and all between them is free. */
struct header {
    struct header *next;
    uint64_t end;
};

static struct header before_heap, after_heap;
static uint64_t heap_end;

void start_heap(uint64_t start, uint64_t end) {
    before_heap = (struct header){&after_heap, start};
    heap_end = end;
}

static void *allocate(uint64_t bytes, uint64_t alignment) {
    for (struct header *before = &before_heap; before != &after_heap; before = before->next) {
        uint64_t start = (before->end + sizeof *before + alignment - 1) & -alignment;
        uint64_t limit = before->next == &after_heap ? heap_end : (uint64_t)before->next;
        if (start <= limit && bytes <= limit - start) {
            struct header *header = (struct header *)start - 1;
            *header = (struct header){before->next, start + bytes};
            before->next = header;
            return (void *)start;
        }
    }
    return NULL;
}

void *kmalloc(uint64_t bytes) { return allocate(bytes, 16); }

void *allocate_pages(size_t count) { return allocate(count * PAGE_BYTES, PAGE_BYTES); }

void kfree(void *block) {
    struct header *before = &before_heap;
    while (before->next + 1 != block) before = before->next;
    before->next = before->next->next;
}

/* GCC calls these two by itself. */
void *memcpy(void *to, const void *from, size_t bytes) {
    void *cursor = to;
    __asm__ volatile("rep movsb" : "+D"(cursor), "+S"(from), "+c"(bytes) : : "memory");
    return to;
}

void *memset(void *to, int byte, size_t bytes) {
    void *cursor = to;
    __asm__ volatile("rep stosb" : "+D"(cursor), "+c"(bytes) : "a"(byte) : "memory");
    return to;
}

enum { PRESENT_AND_WRITABLE = 3, LARGE = 0x80, LARGE_PAGE_BYTES = 2 << 20, ENTRIES = 512 };

/* The table that `entry` points to, made if need be. */
static uint64_t *table_below(uint64_t *entry) {
    if (!*entry) {
        void *table = allocate_pages(1);
        if (!table) panic("there is no memory for a page table");
        *entry = (uint64_t)memset(table, 0, PAGE_BYTES) | PRESENT_AND_WRITABLE;
    }
    return (uint64_t *)(*entry & -PAGE_BYTES);
}

/* Firmware may put a device beyond the 4 GiB that boot.S maps. Its MTRRs keep such addresses out of the caches. */
void *map_device(uint64_t physical, size_t bytes) {
    extern uint64_t top_table[];
    for (uint64_t page = physical & -LARGE_PAGE_BYTES; page < physical + bytes; page += LARGE_PAGE_BYTES) {
        uint64_t *pointers = table_below(&top_table[(page >> 39) % ENTRIES]);
        uint64_t *directory = table_below(&pointers[(page >> 30) % ENTRIES]);
        directory[(page >> 21) % ENTRIES] = page | LARGE | PRESENT_AND_WRITABLE;
    }
    return (void *)physical;
}
