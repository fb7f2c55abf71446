/* A first-fit heap and byte loops, as plain as ChrisOS's. */
#include "kernel.h"

/* `run` gives the machine 512 MiB, of which the firmware keeps the last. */
#define HEAP_END (0xffffffff80000000 + (500 << 20))

/* It stands just before its bytes. Live blocks are listed by address, and the gaps between them are free. */
struct block {
    struct block *next;
    size_t bytes;
};

extern char heap_start[];
static struct block *blocks;

void *allocate_aligned(size_t bytes, size_t alignment) {
    uintptr_t gap = (uintptr_t)heap_start;
    for (struct block **link = &blocks; bytes; link = &(*link)->next) {
        uintptr_t start = (gap + sizeof(struct block) + alignment - 1) & -alignment;
        uintptr_t end = *link ? (uintptr_t)*link : HEAP_END;
        if (start <= end && bytes <= end - start) {
            struct block *block = (struct block *)start - 1;
            *block = (struct block){*link, bytes};
            *link = block;
            return block + 1;
        }
        if (!*link) break;
        gap = (uintptr_t)(*link + 1) + (*link)->bytes;
    }
    return NULL;
}

void *kmalloc(uint64_t bytes) { return allocate_aligned(bytes, 16); }

void kfree(void *bytes) {
    for (struct block **link = &blocks; *link; link = &(*link)->next) {
        if (*link + 1 == bytes) {
            *link = (*link)->next;
            return;
        }
    }
    print("bad free of %x\n", (uint64_t)bytes);
    power_off();
}

size_t live_blocks(void) {
    size_t count = 0;
    for (struct block *block = blocks; block; block = block->next) count++;
    return count;
}

void *memcpy(void *to, const void *from, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = byte;
    return to;
}

int memcmp(const void *left, const void *right, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) {
        int difference = ((const uint8_t *)left)[i] - ((const uint8_t *)right)[i];
        if (difference) return difference;
    }
    return 0;
}

size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}
