/* Joins chrisgfx to ChrisOS. Build it with the graphics flags, and call gfx3d_glue_init() first in vgpu_boot(). */
#include "gfx3d.h"
#include "serial.h"
#include "vgpu.h"

#define CHRISGFX_WITH_CHRISOS_HEADERS
#include "chrisgfx.h"

/* chrisgfx keeps owners apart itself, so to the driver all its objects are the kernel's. */
#define OWNER GFX3D_OWNER_KERNEL
#define PAGE_BYTES 4096

/* While the driver lives, a failure may only mean that it is busy, and chrisgfx tries again. */
static int status(int result) { return result == 0 || vgpu_ready() ? result : CHRISGFX_GPU_TIMEOUT; }

/* VirGL's capset 2, or else 1. Gives its id, or 0. */
static uint32_t find_capset(const uint8_t **found, uint32_t *found_bytes) {
    uint32_t best = 0, count = vgpu_ready() && vgpu_virgl_on() ? vgpu_capset_n() : 0;
    for (uint32_t index = 0; index < count; index++) {
        uint32_t id, version, bytes;
        const uint8_t *data;
        if (vgpu_capset_at(index, &id, &version, &bytes, &data) == 0 && id <= 2 && id > best) {
            best = id;
            *found = data;
            *found_bytes = bytes;
        }
    }
    return best;
}

static int read_capset(uint8_t *capset, size_t room) {
    const uint8_t *data;
    uint32_t bytes;
    if (!find_capset(&data, &bytes)) return -1;
    for (size_t i = 0; i < bytes && i < room; i++) capset[i] = data[i];
    return 0;
}

static void *allocate_dma(size_t bytes, uint64_t *dma) {
    int id = vgpu_alloc_dma((int)((bytes + PAGE_BYTES - 1) / PAGE_BYTES));
    *dma = (uint64_t)id;
    return id < 0 ? NULL : vgpu_dma_ptr(id);
}

static void free_dma(uint64_t dma) { vgpu_free_dma((int)dma); }

static int create_context(uint32_t *context) {
    const uint8_t *data;
    uint32_t bytes;
    return status(vgpu_ctx_create(OWNER, find_capset(&data, &bytes), 1, context));
}

static int destroy_context(uint32_t context) { return status(vgpu_ctx_destroy(OWNER, context)); }

static int create_resource(const ChrisgfxResource *r, uint64_t dma, size_t bytes, uint32_t *resource) {
    VgpuCreate3D info = {0,        r->target,     r->format,     r->bind,       r->width, r->height,
                         r->depth, r->array_size, r->last_level, r->nr_samples, r->flags};
    return status(vgpu_res_create_3d(OWNER, &info, (int)dma, (uint32_t)bytes, resource));
}

static int destroy_resource(uint32_t resource) { return status(vgpu_res_unref(OWNER, resource)); }

static int attach(uint32_t context, uint32_t resource) { return status(vgpu_ctx_attach(context, resource)); }

static int detach(uint32_t context, uint32_t resource) { return status(vgpu_ctx_detach(context, resource)); }

static int submit(uint32_t context, const uint32_t *words, uint32_t count, int fence) {
    (void)fence; /* The driver fences every request. */
    return status(vgpu_submit3d(context, words, count));
}

static int transfer(uint32_t context, int to_host, const ChrisgfxTransfer *t) {
    VgpuXfer3D box = {t->resource, t->x, t->y, t->z, t->width, t->height, 1, 0, t->level, t->stride, 0};
    return status(vgpu_xfer3d(to_host, context, &box));
}

static int show(uint32_t resource, uint32_t width, uint32_t height) {
    /* After a flush that found the driver busy, the second try need not set the scanout again. */
    static uint32_t unflushed;
    if (unflushed != resource && vgpu_set_scanout(0, resource, 0, 0, width, height) != 0) return status(-1);
    unflushed = vgpu_res_flush(resource, 0, 0, width, height) == 0 ? 0 : resource;
    return status(unflushed ? -1 : 0);
}

static int display_size(uint32_t *width, uint32_t *height) {
    vgpu_fb_size(width, height);
    return status(vgpu_ready() ? 0 : -1);
}

static int show_primary(void) {
    uint32_t width, height;
    int result = display_size(&width, &height);
    return result == 0 ? show(vgpu_primary_res(), width, height) : result;
}

static void log_line(const char *message) {
    serial_puts("chrisgfx: ");
    serial_puts(message);
    serial_puts("\n");
}

static void halt(const char *message) {
    serial_puts(message);
    serial_puts("\n");
    for (;;) __asm__ volatile("cli; hlt");
}

static void move_camera(float x, float y, float z, float yaw, float pitch) { math3d_cam_set(x, y, z, yaw, pitch); }

void gfx3d_glue_init(void) {
    static const ChrisgfxHooks hooks = {.log = log_line, .panic = halt, .camera = move_camera};
    static const ChrisgfxGpu gpu = {
        .read_capset = read_capset,
        .allocate_dma = allocate_dma,
        .free_dma = free_dma,
        .create_context = create_context,
        .destroy_context = destroy_context,
        .create_resource = create_resource,
        .destroy_resource = destroy_resource,
        .attach = attach,
        .detach = detach,
        .submit = submit,
        .transfer = transfer,
        .show = show,
        .show_primary = show_primary,
        .display_size = display_size,
    };
    chrisgfx_set_hooks(&hooks);
    chrisgfx_attach_gpu(&gpu);
}

/* These three are to join ChrisOS's older renderer to its windows. 1 tells the caller to draw by itself. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int gfx3d_present_window(int owner, uint32_t *pixels, int w, int h) { return 1; }

int gfx3d_world_draw(int owner, uint32_t *pixels, int w, int h) { return 1; }

int gfx3d_meshf_draw(int owner, const float *pos, int vertices, const int32_t *idx, int triangles, float ox, float oy,
                     float oz, float yaw, int color, uint32_t *pixels, int w, int h) {
    return 1;
}
