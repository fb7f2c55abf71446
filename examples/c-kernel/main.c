/* A kernel that GRUB starts, and that spins a cube with OpenGL ES. */
#include <EGL/egl.h>

#include "kernel.h"

/* The parts of Multiboot2's boot information that are used here. */
enum { TAG_END = 0, TAG_MEMORY_MAP = 6, TAG_FRAMEBUFFER = 8 };
enum { MEMORY_AVAILABLE = 1, FRAMEBUFFER_RGB = 1 };

struct tag {
    uint32_t type, bytes;
};

struct memory_map_tag {
    struct tag tag;
    uint32_t entry_bytes, entry_version;
};

struct memory_entry {
    uint64_t start, bytes;
    uint32_t type;
};

struct framebuffer_tag {
    struct tag tag;
    uint64_t address;
    uint32_t pitch, width, height;
    uint8_t bits, type, reserved[2], red_position;
};

static const void *find_tag(const char *information, uint32_t type) {
    for (const char *at = information + 8;; at += (((const struct tag *)at)->bytes + 7) & ~7) {
        uint32_t found = ((const struct tag *)at)->type;
        if (found == type) return at;
        if (found == TAG_END) panic("the boot loader gave no memory map or no framebuffer");
    }
}

/* Makes the heap of the largest free range that boot.S has mapped. The boot information may lie in it. */
static void take_memory(const struct memory_map_tag *map) {
    extern char kernel_end[];
    const uint64_t lowest = (uint64_t)kernel_end, highest = 1ull << 32;
    uint64_t best_start = 0, best_end = 0;
    for (size_t offset = sizeof *map; offset < map->tag.bytes; offset += map->entry_bytes) {
        const struct memory_entry *entry = (const void *)((const char *)map + offset);
        uint64_t start = entry->start < lowest ? lowest : entry->start;
        uint64_t end = entry->start + entry->bytes > highest ? highest : entry->start + entry->bytes;
        if (entry->type == MEMORY_AVAILABLE && start < end && end - start > best_end - best_start) {
            best_start = start;
            best_end = end;
        }
    }
    start_heap(best_start, best_end);
}

static ChrisgfxWindow window_of(const struct framebuffer_tag *screen) {
    if (screen->type != FRAMEBUFFER_RGB || (screen->bits != 32 && screen->bits != 16)) {
        panic("the framebuffer has neither 32 nor 16 bits a pixel");
    }
    uint32_t format = screen->red_position == 0 ? CHRISGFX_SCREEN_ABGR8888 : CHRISGFX_SCREEN_ARGB8888;
    return (ChrisgfxWindow){
        .pixels = map_device(screen->address, (size_t)screen->pitch * screen->height),
        .width = screen->width,
        .height = screen->height,
        .pitch = screen->pitch,
        .format = screen->bits == 16 ? CHRISGFX_SCREEN_RGB565 : format,
    };
}

/* All of this kernel's memory is executable. Code gets whole pages, since a write beside it would make a processor, or
 * QEMU, throw it out of its caches. */
static void *install_code(const void *code, size_t bytes) {
    void *copy = allocate_pages((bytes + PAGE_BYTES - 1) / PAGE_BYTES);
    return copy ? memcpy(copy, code, bytes) : NULL;
}

static void remove_code(void *copy, size_t bytes) {
    (void)bytes;
    kfree(copy);
}

/* All of this is optional: kmalloc and kfree are enough to draw in software, with SSE2. */
static void set_up_chrisgfx(ChrisgfxWindow *window) {
    bool has_avx = enable_avx();
    log_line(has_avx ? "AVX is on" : "SSE2 is on");
    chrisgfx_set_hooks(&(ChrisgfxHooks){
        .log = log_line,
        .panic = panic,
        .nanoseconds = nanoseconds,
        .simd = has_avx ? CHRISGFX_SIMD_AVX2 : CHRISGFX_SIMD_SSE2,
        .install_code = install_code,
        .remove_code = remove_code,
    });
    if (chrisgfx_attach_pci_gpu(&pci) == 0) {
        gfx3d_boot(GFX3D_AUTO);
        window->pixels = NULL; /* The device's scanout. */
    }
    log_line(gfx3d_backend_name());
}

void kernel_main(const char *information) {
    struct framebuffer_tag screen = *(const struct framebuffer_tag *)find_tag(information, TAG_FRAMEBUFFER);
    take_memory(find_tag(information, TAG_MEMORY_MAP));
    start_clock();
    ChrisgfxWindow window = window_of(&screen);
    set_up_chrisgfx(&window);

    static const EGLint wanted[] = {
        EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_DEPTH_SIZE, 16,
        EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_NONE,
    };
    static const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EGLConfig config;
    EGLint configs = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglChooseConfig(display, wanted, &config, 1, &configs) || !configs) {
        panic("EGL has no such config");
    }
    EGLSurface surface = eglCreateWindowSurface(display, config, (EGLNativeWindowType)&window, NULL);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
    if (!surface || !context || !eglMakeCurrent(display, surface, surface, context)) panic("EGL gave no context");

    create_cube(window.width, window.height);
    uint64_t start = nanoseconds();
    for (int frame = 1;; frame++) {
        draw_cube(frame, (nanoseconds() - start) / 1e9f);
        if (!eglSwapBuffers(display, surface)) panic("the frame could not be shown");
        if (frame == 20) log_line("frame 20");
    }
}
