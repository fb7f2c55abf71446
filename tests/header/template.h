/* chrisgfx: GLSL and 3D graphics for hobby operating systems. Generated from src/ffi: do not edit.
 *
 * A kernel provides `void *kmalloc(uint64_t)`, aligned to 16 bytes, and `void kfree(void *)`, and turns SSE on.
 * For OpenGL ES, include Khronos's own headers instead. With this API, a first picture takes these calls:
 *
 *   1. chrisgfx_set_profile(CHRISGFX_PROFILE_GLSL). Without it, the language and the limits are ChrisOS's small ones.
 *   2. sh_compile for each stage, then sh_program_create, sh_program_attach and sh_program_link.
 *   3. gfx3d_context_create, gfx3d_target_create, gfx3d_prog_prepare, gfx3d_mesh_create and gfx3d_mesh_upload.
 *      `owner` is the number of the app that the objects belong to, or GFX3D_OWNER_KERNEL.
 *   4. For each frame gfx3d_begin, gfx3d_clear, gfx3d_use, chrisgfx_uniform_set, gfx3d_draw and gfx3d_end.
 *   5. chrisgfx_present_into_rect to show it in a framebuffer, or gfx3d_target_read for its pixels.
 *   6. gfx3d_drop_owner when the app exits, and sh_program_free and sh_shader_free.
 *
 * After a failure, chrisgfx_last_error says why; sh_shader_log and sh_program_log have the compiler's messages.
 * chrisgfx_set_hooks adds a clock, more CPUs, AVX2 and machine code, and chrisgfx_attach_gpu a GPU.
 *
 * Any function may be called from several CPUs at once. Inputs are copied.
 * Unless its comment says otherwise, a function gives 0 or -1, and one that creates gives a handle or 0.
 * NULL pointers, stale handles and other owners' handles fail; a negative owner may use anybody's objects.
 * A returned string is never NULL, belongs to its object, and is valid until that changes or is freed.
 */
#ifndef CHRISGFX_H
#define CHRISGFX_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The basic calls, which are also ChrisOS's own API. Define CHRISGFX_WITH_CHRISOS_HEADERS to take them
 * from its gfx3d.h, included before this. */
#ifndef CHRISGFX_WITH_CHRISOS_HEADERS

#define SH_SRC_MAX 4096
#define SH_COMPILER_VERSION 1

enum { SH_STAGE_VERTEX, SH_STAGE_FRAGMENT, SH_STAGE_GEOMETRY, SH_STAGE_COMPUTE };
enum {
  SH_TY_NONE, SH_TY_VOID, SH_TY_BOOL, SH_TY_INT, SH_TY_FLOAT, SH_TY_VEC2, SH_TY_VEC3, SH_TY_VEC4,
  SH_TY_IVEC2, SH_TY_IVEC3, SH_TY_IVEC4, SH_TY_MAT3, SH_TY_MAT4, SH_TY_SAMPLER2D
};
enum { SH_STAT_LEX, SH_STAT_PARSE, SH_STAT_SEM, SH_STAT_IR, SH_STAT_TGSI };
enum { GFX3D_AUTO, GFX3D_SOFTWARE, GFX3D_VIRGL, GFX3D_MOCK };
enum { GFX3D_USAGE_STATIC, GFX3D_USAGE_DYNAMIC, GFX3D_USAGE_STREAM };
enum { GFX3D_OWNER_KERNEL };

typedef struct ShShader ShShader;
typedef struct ShProgram ShProgram;

@CHRISOS@

#endif

/* Set-up, full GLSL, the whole pipeline state, every kind of texture and draw, compute, and the GPU. */

#define CHRISGFX_OFF 0xffffffffu

#define CHRISGFX_PROFILE_CHRISOS 0
#define CHRISGFX_PROFILE_GLSL 1

#define CHRISGFX_SIMD_PORTABLE 1
#define CHRISGFX_SIMD_SSE2 2
#define CHRISGFX_SIMD_AVX2 3

/* From a callback of `ChrisgfxGpu`: the device has missed its deadline, so it is spared further requests. */
#define CHRISGFX_GPU_TIMEOUT (-110)

@CONSTANTS@

typedef struct ChrisgfxKernel ChrisgfxKernel;

@CHRISGFX@

#ifdef __cplusplus
}
#endif

#endif
