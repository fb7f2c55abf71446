/* ChrisOS's virtio-gpu driver, played by virglrenderer. It refuses what the real one refuses, and is as silent about
 * the renderer's failures as QEMU. Misuse fails the running test, and so does any message from the renderer. */
#include "vgpu.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/uio.h>

#include "../checks/support.h"
#include "gfx3d.h"
#include "machine.h"
#include "serial.h"

/* Of 16 DMA blocks the driver keeps six, and of 96 resources two: the desktop and the cursor. */
enum { DMA_BLOCKS = 16 - 6, RESOURCES = 96 - 2, FIRST_RESOURCE = 3, CONTEXTS = 16 };
enum { DMA_PAGES = 2048, PAGE = 4096, SUBMIT_WORDS = (16384 - 32) / 4, MOST_LAYERS = 256, MOST_SAMPLES = 16 };
enum { BUFFER = 0, SMALLEST_SCANOUT = 16 };

/* From virglrenderer.h, which is in a package of its own. */
int virgl_renderer_init(void *cookie, int flags, void *callbacks);
void virgl_set_debug_callback(void (*print)(const char *, va_list));
void virgl_renderer_force_ctx_0(void);
void virgl_renderer_get_cap_set(uint32_t set, uint32_t *version, uint32_t *size);
void virgl_renderer_fill_caps(uint32_t set, uint32_t version, void *caps);
int virgl_renderer_context_create(uint32_t context, uint32_t name_bytes, const char *name);
void virgl_renderer_context_destroy(uint32_t context);
void virgl_renderer_ctx_attach_resource(int context, int resource);
void virgl_renderer_ctx_detach_resource(int context, int resource);
int virgl_renderer_resource_create(VgpuCreate3D *info, struct iovec *backing, uint32_t count);
int virgl_renderer_resource_attach_iov(int resource, struct iovec *backing, int count);
void virgl_renderer_resource_unref(uint32_t resource);
int virgl_renderer_submit_cmd(const void *words, int context, int count);
int virgl_renderer_create_fence(int fence, uint32_t context);
void virgl_renderer_poll(void);
typedef int Transfer(uint32_t resource, uint32_t context, uint32_t level, uint32_t stride, uint32_t layer_stride,
                     const uint32_t box[6], uint64_t offset, struct iovec *backing, int count);
Transfer virgl_renderer_transfer_read_iov, virgl_renderer_transfer_write_iov;

struct machine machine;

/* A free entry has the id 0. Ids only ever rise. */
static struct object {
    uint32_t id;
    int owner;
    struct iovec backing;
} resources[RESOURCES], contexts[CONTEXTS];
static uint32_t next_resource = FIRST_RESOURCE, next_context = 1;
static struct iovec blocks[DMA_BLOCKS];
static uint32_t last_fence, passed_fence;
static bool is_up;

static void complain(const char *format, va_list arguments) {
    char message[4096];
    vsnprintf(message, sizeof message, format, arguments);
    /* Every new context announces that. */
    if (contains(message, "GLSL feature level")) return;
    fputs(message, stdout);
    CHECK(!"the renderer is silent");
}

static void note_fence(void *cookie, uint32_t fence) {
    (void)cookie;
    passed_fence = fence;
}

static void start_renderer(void) {
    enum { SURFACELESS_EGL = 1 | 8, OPENGL_ES = 16 };
    static struct {
        int version;
        void (*write_fence)(void *, uint32_t);
        void *contexts[3];
    } callbacks = {1, note_fence, {0}};
    static bool has_started;
    if (has_started) return;
    const char *host = getenv("CHRISGFX_VIRGL_HOST");
    int flags = SURFACELESS_EGL | (host && equals(host, "gles") ? OPENGL_ES : 0);
    has_started = CHECK(virgl_renderer_init(&callbacks, flags, &callbacks) == 0);
    virgl_set_debug_callback(complain);
}

/* Whether the driver takes a request now. */
static bool begin_request(void) {
    static int waited;
    if (!vgpu_ready() || waited++ < machine.busy_calls) {
        machine.turned_away++;
        return false;
    }
    waited = 0;
    virgl_renderer_force_ctx_0();
    return true;
}

/* The driver fences every request. */
static int end_request(void) {
    virgl_renderer_create_fence(++last_fence, 0);
    while (passed_fence != last_fence) virgl_renderer_poll();
    return 0;
}

int vgpu_ready(void) { return is_up && !machine.is_dead; }

int vgpu_virgl_on(void) { return is_up; }

uint32_t vgpu_capset_n(void) { return is_up ? 2 : 0; }

int vgpu_capset_at(uint32_t index, uint32_t *id, uint32_t *version, uint32_t *size, const uint8_t **data) {
    static uint32_t capsets[2][2048];
    if (index >= vgpu_capset_n()) return -1;
    virgl_renderer_get_cap_set(*id = index + 1, version, size);
    virgl_renderer_fill_caps(*id, *version, capsets[index]);
    *data = (const uint8_t *)capsets[index];
    return 0;
}

int vgpu_alloc_dma(int pages) {
    int dma = 0;
    while (dma < DMA_BLOCKS && blocks[dma].iov_base) dma++;
    if (dma == DMA_BLOCKS || pages < 1 || pages > DMA_PAGES) return -1;
    blocks[dma] = (struct iovec){aligned_alloc(PAGE, pages * PAGE), pages * PAGE};
    return dma;
}

void vgpu_free_dma(int dma) {
    for (int i = 0; i < RESOURCES; i++) CHECK(!resources[i].id || resources[i].backing.iov_base != blocks[dma].iov_base);
    free(blocks[dma].iov_base);
    blocks[dma].iov_base = NULL;
}

uint8_t *vgpu_dma_ptr(int dma) { return blocks[dma].iov_base; }

static struct object *find(struct object *table, int count, uint32_t id) {
    for (int i = 0; i < count; i++) {
        if (table[i].id == id) return &table[i];
    }
    return NULL;
}

static struct object *owned(struct object *table, int count, uint32_t id, int owner) {
    struct object *object = find(table, count, id);
    return CHECK(id && object && object->owner == owner) ? object : NULL;
}

int vgpu_ctx_create(int owner, uint32_t capset, int context_init, uint32_t *id) {
    struct object *context = find(contexts, CONTEXTS, 0);
    if (!context || !CHECK(capset == 2 && context_init == 1) || !begin_request()) return -1;
    *context = (struct object){.id = next_context++, .owner = owner};
    *id = context->id;
    CHECK(virgl_renderer_context_create(*id, 7, "chrisos") == 0);
    return end_request();
}

int vgpu_ctx_destroy(int owner, uint32_t id) {
    struct object *context = owned(contexts, CONTEXTS, id, owner);
    if (!context || !begin_request()) return -1;
    virgl_renderer_context_destroy(id);
    context->id = 0;
    return end_request();
}

static bool belong_together(uint32_t context_id, uint32_t resource) {
    struct object *context = find(contexts, CONTEXTS, context_id);
    return CHECK(context_id && context) && owned(resources, RESOURCES, resource, context->owner);
}

int vgpu_ctx_attach(uint32_t context, uint32_t resource) {
    if (!belong_together(context, resource) || !begin_request()) return -1;
    virgl_renderer_ctx_attach_resource(context, resource);
    return end_request();
}

int vgpu_ctx_detach(uint32_t context, uint32_t resource) {
    if (!belong_together(context, resource) || !begin_request()) return -1;
    virgl_renderer_ctx_detach_resource(context, resource);
    return end_request();
}

static bool within(uint32_t number, uint32_t most) { return number >= 1 && number <= most; }

static bool can_encode(const VgpuCreate3D *info) {
    uint32_t widest = info->target == BUFFER && machine.takes_long_buffers ? UINT32_MAX : WIDEST;
    return within(info->width, widest) && within(info->height, WIDEST) && within(info->depth, WIDEST) &&
           within(info->array_size, MOST_LAYERS) && info->nr_samples <= MOST_SAMPLES;
}

int vgpu_res_create_3d(int owner, const VgpuCreate3D *info, int dma, uint32_t backing, uint32_t *id) {
    struct object *resource = find(resources, RESOURCES, 0);
    if (!resource || !can_encode(info) || !CHECK(backing <= blocks[dma].iov_len) || !begin_request()) return -1;
    *resource = (struct object){next_resource++, owner, {blocks[dma].iov_base, backing}};
    VgpuCreate3D numbered = *info;
    *id = numbered.resource_id = resource->id;
    CHECK(virgl_renderer_resource_create(&numbered, NULL, 0) == 0);
    CHECK(virgl_renderer_resource_attach_iov(*id, &resource->backing, 1) == 0);
    return end_request();
}

int vgpu_res_unref(int owner, uint32_t id) {
    struct object *resource = owned(resources, RESOURCES, id, owner);
    if (!resource || !begin_request()) return -1;
    CHECK(id != machine.on_screen);
    virgl_renderer_resource_unref(id);
    resource->id = 0;
    return end_request();
}

int vgpu_submit3d(uint32_t context, const uint32_t *words, uint32_t count) {
    if (!CHECK(context && within(count, SUBMIT_WORDS)) || !begin_request()) return -1;
    CHECK(virgl_renderer_submit_cmd(words, context, count) == 0);
    return end_request();
}

int vgpu_xfer3d(int to_host, uint32_t context, const VgpuXfer3D *box) {
    Transfer *transfer = to_host ? virgl_renderer_transfer_write_iov : virgl_renderer_transfer_read_iov;
    const uint32_t extent[] = {box->x, box->y, box->z, box->w, box->h, box->d};
    if (!CHECK(box->w && box->h && box->d) || !belong_together(context, box->resource_id) || !begin_request()) return -1;
    CHECK(!transfer(box->resource_id, context, box->level, box->stride, box->layer_stride, extent, box->offset, NULL, 0));
    return end_request();
}

int vgpu_set_scanout(uint32_t scanout, uint32_t resource, uint32_t x, uint32_t y, uint32_t w, uint32_t h) {
    CHECK(scanout == 0 && x == 0 && y == 0 && resource && (resource == DESKTOP || find(resources, RESOURCES, resource)));
    CHECK((resource == DESKTOP) == (w == DESKTOP_WIDTH && h == DESKTOP_HEIGHT));
    if (!CHECK(w >= SMALLEST_SCANOUT && h >= SMALLEST_SCANOUT) || !begin_request()) return -1;
    machine.on_screen = resource;
    return end_request();
}

int vgpu_res_flush(uint32_t resource, uint32_t x, uint32_t y, uint32_t w, uint32_t h) {
    if (!CHECK(resource && x == 0 && y == 0 && w > 0 && h > 0) || !begin_request()) return -1;
    machine.flushed = resource;
    return end_request();
}

uint32_t vgpu_primary_res(void) { return DESKTOP; }

void vgpu_fb_size(uint32_t *w, uint32_t *h) {
    *w = DESKTOP_WIDTH;
    *h = DESKTOP_HEIGHT;
}

void math3d_cam_set(float x, float y, float z, float yaw, float pitch) {
    (void)x, (void)y, (void)z, (void)pitch;
    machine.camera_yaw = yaw;
}

void serial_puts(const char *text) {
    strncat(machine.serial, text, sizeof machine.serial - 1 - strlen(machine.serial));
}

void gfx3d_glue_init(void);

/* As `vgpu_boot` does: the glue comes first, when there is no device yet. */
void attach_device(void) {
    machine = (struct machine){.takes_long_buffers = getenv("LIFT_BUFFER_LIMIT"), .on_screen = DESKTOP};
    is_up = false;
    gfx3d_glue_init();
    start_renderer();
    is_up = true;
}

void check_device_is_idle(void) {
    CHECK(machine.on_screen == DESKTOP);
    if (machine.is_dead) {
        /* Nothing could be given back, so the next test needs a new machine. */
        machine.is_dead = false;
        for (int i = 0; i < CONTEXTS; i++) CHECK(!contexts[i].id || !vgpu_ctx_destroy(contexts[i].owner, contexts[i].id));
        for (int i = 0; i < RESOURCES; i++) CHECK(!resources[i].id || !vgpu_res_unref(resources[i].owner, resources[i].id));
        for (int dma = 0; dma < DMA_BLOCKS; dma++) vgpu_free_dma(dma);
    }
    for (int i = 0; i < RESOURCES; i++) CHECK(!resources[i].id);
    for (int i = 0; i < CONTEXTS; i++) CHECK(!contexts[i].id);
    for (int dma = 0; dma < DMA_BLOCKS; dma++) CHECK(!blocks[dma].iov_base);
}
