/* A stand-in for the header of ChrisOS's virtio-gpu driver. Calls are synchronous, and 0 is success. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t resource_id, target, format, bind, width, height, depth, array_size, last_level, nr_samples, flags;
} VgpuCreate3D;

typedef struct {
    uint32_t resource_id, x, y, z, w, h, d;
    uint64_t offset;
    uint32_t level, stride, layer_stride;
} VgpuXfer3D;

int vgpu_ready(void);
int vgpu_virgl_on(void);
uint32_t vgpu_capset_n(void);
int vgpu_capset_at(uint32_t index, uint32_t *id, uint32_t *version, uint32_t *size, const uint8_t **data);

int vgpu_alloc_dma(int pages);
void vgpu_free_dma(int dma);
uint8_t *vgpu_dma_ptr(int dma);

int vgpu_ctx_create(int owner, uint32_t capset, int context_init, uint32_t *context);
int vgpu_ctx_destroy(int owner, uint32_t context);
int vgpu_ctx_attach(uint32_t context, uint32_t resource);
int vgpu_ctx_detach(uint32_t context, uint32_t resource);

int vgpu_res_create_3d(int owner, const VgpuCreate3D *info, int dma, uint32_t backing, uint32_t *resource);
int vgpu_res_unref(int owner, uint32_t resource);

int vgpu_submit3d(uint32_t context, const uint32_t *words, uint32_t count);
int vgpu_xfer3d(int to_host, uint32_t context, const VgpuXfer3D *box);

int vgpu_set_scanout(uint32_t scanout, uint32_t resource, uint32_t x, uint32_t y, uint32_t w, uint32_t h);
int vgpu_res_flush(uint32_t resource, uint32_t x, uint32_t y, uint32_t w, uint32_t h);
uint32_t vgpu_primary_res(void);
void vgpu_fb_size(uint32_t *w, uint32_t *h);
