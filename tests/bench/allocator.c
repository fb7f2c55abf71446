/* All that the kernel archive needs, to be linked into a host program. */
#include <stdlib.h>

void *kmalloc(size_t bytes) { return malloc(bytes); }
void kfree(void *block) { free(block); }
