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

/**
 * A uniform.
 */
typedef struct ShUniformInfo {
  /**
   * Cut to 39 bytes.
   */
  char name[40];
  /**
   * A `SH_TY_`, or `SH_TY_NONE` for a type that has none.
   */
  int type;
  /**
   * The first stage that declares it.
   */
  int stage;
  /**
   * Its first vec4 slot there.
   */
  int slot;
  /**
   * The same in bytes.
   */
  int offset;
  /**
   * Its bytes, without padding.
   */
  int size;
} ShUniformInfo;

/**
 * An input of the vertex stage.
 */
typedef struct ShAttribInfo {
  /**
   * Cut to 39 bytes.
   */
  char name[40];
  /**
   * A `SH_TY_`.
   */
  int type;
  /**
   * Its location.
   */
  int location;
  /**
   * Its components.
   */
  int ncomp;
} ShAttribInfo;

/**
 * An input of the fragment stage.
 */
typedef struct ShVaryInfo {
  /**
   * Cut to 39 bytes.
   */
  char name[40];
  /**
   * A `SH_TY_`.
   */
  int type;
  /**
   * The slot of the vertex output that feeds it.
   */
  int slot;
  /**
   * Always `SH_STAGE_VERTEX`.
   */
  int stage;
} ShVaryInfo;

/**
 * Statistics of all owners together. Counts wrap.
 */
typedef struct Gfx3DStats {
  /**
   * Command buffers sent to the GPU.
   */
  uint32_t submits;
  /**
   * Their 32-bit words.
   */
  uint32_t dwords;
  /**
   * Draws that succeeded.
   */
  uint32_t draws;
  /**
   * Their triangles, as submitted.
   */
  uint32_t triangles;
  /**
   * Transfers to the GPU.
   */
  uint32_t uploads;
  /**
   * Their bytes.
   */
  uint32_t bytes_up;
  /**
   * Transfers from the GPU.
   */
  uint32_t readbacks;
  /**
   * Always 0: `chrisgfx_stat` has the time of a frame.
   */
  uint32_t frame_cycles;
  /**
   * Bytes of vertices.
   */
  uint32_t cpu_mesh_bytes;
  /**
   * Bytes of the GPU's copies.
   */
  uint32_t gpu_backing_bytes;
  /**
   * Bytes of the targets' colour.
   */
  uint32_t target_bytes;
  /**
   * Bytes of their depth.
   */
  uint32_t depth_bytes;
  /**
   * Bytes of DMA memory.
   */
  uint32_t staging_bytes;
  /**
   * Meshes.
   */
  int live_mesh;
  /**
   * Textures.
   */
  int live_tex;
  /**
   * Targets.
   */
  int live_target;
  /**
   * Program instances.
   */
  int live_prog;
  /**
   * Contexts.
   */
  int live_ctx;
  /**
   * VirGL objects.
   */
  int virgl_obj_live;
  /**
   * The most of those at once.
   */
  int virgl_obj_peak;
  /**
   * Always 0.
   */
  int visible_chunks;
  /**
   * Always 0.
   */
  int chunk_rebuilds;
  /**
   * As `gfx3d_backend`.
   */
  int backend;
  /**
   * As `gfx3d_forced`.
   */
  int forced;
  /**
   * 1 if software has taken over from a lost GPU.
   */
  int degraded;
} Gfx3DStats;

/**
 * Interleaved vertices of floats.
 */
typedef struct Gfx3DLayout {
  /**
   * The bytes from one vertex to the next.
   */
  int stride;
  /**
   * How many attributes a vertex has, from 1 to 8.
   */
  int nelem;
  /**
   * The input that each feeds.
   */
  int location[8];
  /**
   * Its floats, from 1 to 4.
   */
  int components[8];
  /**
   * Its first byte. It must end within the stride.
   */
  int offset[8];
} Gfx3DLayout;

/**
 * A matrix by rows, for column vectors: the translation is in `m[3]`, `m[7]` and `m[11]`.
 */
typedef struct Mat4f {
  /**
   * Row after row.
   */
  float m[16];
} Mat4f;

/**
 * Compiles `src` for a `SH_STAGE_`. `name` is for the log, and is cut to 63 bytes.
 *
 * NULL only for a NULL `src` or without memory. Bad source gives a shader that is not ok, has a log and must be freed.
 */
ShShader *sh_compile(int stage, const char *name, const char *src);

/**
 * Frees a shader. Programs that it is attached to keep what they need.
 */
void sh_shader_free(ShShader *s);

/**
 * 1 if it compiled, else 0.
 */
int sh_shader_ok(const ShShader *s);

/**
 * The stage as it was given, or -1 for NULL.
 */
int sh_shader_stage(const ShShader *s);

/**
 * The diagnostics. In the `chrisos` profile it is empty on success.
 */
const char *sh_shader_log(const ShShader *s);

/**
 * The TGSI of the shader on its own, or an empty string.
 */
const char *sh_shader_tgsi(const ShShader *s);

/**
 * The shader as CSIR text, or an empty string.
 */
const char *sh_shader_ir(const ShShader *s);

/**
 * The syntax tree, or an empty string for a shader that failed or was loaded.
 */
const char *sh_shader_ast(const ShShader *s);

/**
 * The time-stamp-counter ticks of a `SH_STAT_` phase, or 0.
 */
uint64_t sh_shader_cycles(const ShShader *s, int stat);

/**
 * Saves a shader as CSI version 1. The bytes written, or -1 if they do not fit or that format cannot express it.
 */
int sh_shader_save_csi(const ShShader *s, void *dst, int cap);

/**
 * Loads a shader that was saved as CSI, of either version. NULL for any defect.
 */
ShShader *sh_shader_load_csi(const void *src, int len);

/**
 * A program that is not linked, of generation 1. NULL without memory.
 */
ShProgram *sh_program_create(void);

/**
 * Frees a program, but not its shaders. Its instances go on drawing with it.
 */
void sh_program_free(ShProgram *p);

/**
 * Replaces the shader of its stage for the next link. A shader that is not ok changes nothing.
 */
int sh_program_attach(ShProgram *p, ShShader *s);

/**
 * Links the attached shaders, and adds 1 to the generation. After a failure the whole previous program stays.
 */
int sh_program_link(ShProgram *p);

/**
 * 1 once any link has succeeded, else 0.
 */
int sh_program_ok(const ShProgram *p);

/**
 * The generation, or 0 for NULL.
 */
uint32_t sh_program_gen(const ShProgram *p);

/**
 * Why the last link failed, or an empty string.
 */
const char *sh_program_log(const ShProgram *p);

/**
 * The linked TGSI of a stage, or an empty string before a link.
 */
const char *sh_program_tgsi(const ShProgram *p, int stage);

/**
 * How many shaders and programs have not been freed, those of guests included.
 */
int sh_live_count(void);

/**
 * How many compiles the cache holds, from 0 to 8.
 */
int sh_cache_count(void);

/**
 * How many uniforms the program declares, used or not. Samplers are not uniforms.
 */
int sh_uniform_count(const ShProgram *p);

/**
 * Describes a uniform: those of the vertex stage come first, in the order of declaration.
 */
int sh_uniform_info(const ShProgram *p, int index, struct ShUniformInfo *out);

/**
 * The location of a uniform, which is its index, or of an element such as `bones[3]`. -1 if there is none.
 */
int sh_uniform_find(const ShProgram *p, const char *name);

/**
 * Sets a uniform in every stage from `nfloat` floats, whatever its type; matrices by columns. No count is an error.
 */
int sh_uniform_set(ShProgram *p, int loc, const float *v, int nfloat);

/**
 * Sets one of the first 16 components of a uniform, and leaves the others. One beyond its type is ignored.
 */
int sh_uniform_set_lane(ShProgram *p, int loc, int lane, float v);

/**
 * The live uniform slots of a stage, of 4 floats each, with their number in `*nvec`. NULL only for a NULL program.
 * They can be read until the program is destroyed. Ask again after a link that needs more than 32 slots.
 */
const float *sh_uniform_words(const ShProgram *p, int stage, int *nvec);

/**
 * How many inputs the vertex stage declares.
 */
int sh_attrib_count(const ShProgram *p);

/**
 * Describes one of them, in the order of declaration.
 */
int sh_attrib_info(const ShProgram *p, int index, struct ShAttribInfo *out);

/**
 * How many inputs the fragment stage has.
 */
int sh_vary_count(const ShProgram *p);

/**
 * Describes one of them, in the order of declaration.
 */
int sh_vary_info(const ShProgram *p, int index, struct ShVaryInfo *out);

/**
 * The sampler declarations of both stages, added up.
 */
int sh_sampler_count(const ShProgram *p);

/**
 * The number of a sampler, which is the texture unit that it reads at first. -1 if there is none.
 */
int sh_sampler_find(const ShProgram *p, const char *name);

/**
 * Runs the vertex shader. Location L is `attr[4L..4L+3]`, and only declared locations are read. `pos` gets the four
 * floats of the clip position, and each assigned output goes to `vary[slot]`, unless `vary` is NULL.
 */
int sh_soft_vs(const ShProgram *p, const float *attr, float *pos, float (*vary)[4]);

/**
 * Runs the fragment shader on what `sh_soft_vs` wrote. `vary_in`, `fragcoord` and `tex` read as zeros if NULL; the
 * texture is B, G, R, A bytes, and serves every sampler. `color` gets four floats, not clamped, and `*discarded` 1 or 0.
 */
int sh_soft_fs(const ShProgram *p,
               const float (*vary_in)[4],
               const float *fragcoord,
               const uint8_t *tex,
               int tex_w,
               int tex_h,
               float *color,
               int *discarded);

/**
 * Draws one triangle of either winding over `pixels`, which are at most 128 by 128. Each vertex is an `attr` array,
 * and `attr_stride` must be at least 4. -1 also for a clip w within 0.0001 of zero.
 */
int sh_soft_triangle(const ShProgram *p,
                     const float *v0,
                     const float *v1,
                     const float *v2,
                     int attr_stride,
                     const uint8_t *tex,
                     int tex_w,
                     int tex_h,
                     uint32_t *pixels,
                     int w,
                     int h);

/**
 * As `sh_compile`, giving an id, also when the source is bad. -1 for NULL source, or if the owner has 16 already.
 */
int sh_guest_compile(int owner, int stage, const char *name, const char *src);

/**
 * As `sh_shader_ok`; 0 for a bad id.
 */
int sh_guest_shader_ok(int owner, int id);

/**
 * Copies up to `cap - 1` bytes of the log and a NUL. The length copied, or -1.
 */
int sh_guest_shader_log(int owner, int id, char *dst, int cap);

/**
 * Frees a shader; -2 for a bad id.
 */
int sh_guest_shader_drop(int owner, int id);

/**
 * As `sh_program_create`, giving an id, or -1. An owner may have 8.
 */
int sh_guest_prog_make(int owner);

/**
 * As `sh_program_attach`; -2 for a bad id.
 */
int sh_guest_prog_attach(int owner, int prog, int shader);

/**
 * As `sh_program_link`; -2 for a bad id.
 */
int sh_guest_prog_link(int owner, int prog);

/**
 * As `sh_program_ok`; 0 for a bad id.
 */
int sh_guest_prog_ok(int owner, int prog);

/**
 * As `sh_guest_shader_log`, for the last link.
 */
int sh_guest_prog_log(int owner, int prog, char *dst, int cap);

/**
 * Frees a program; -2 for a bad id.
 */
int sh_guest_prog_drop(int owner, int prog);

/**
 * As `sh_uniform_find`; -2 for a bad id.
 */
int sh_guest_uniloc(int owner, int prog, const char *name);

/**
 * As `sh_uniform_set_lane`; -2 for a bad id.
 */
int sh_guest_setf(int owner, int prog, int loc, int lane, float v);

/**
 * As `sh_sampler_find`; -2 for a bad id.
 */
int sh_guest_samp(int owner, int prog, const char *name);

/**
 * A guest's program, borrowed until the guest drops it, or NULL for a bad id.
 */
ShProgram *sh_guest_program(int owner, int id);

/**
 * Frees the shaders and the programs of one owner.
 */
void sh_guest_drop_owner(int owner);

/**
 * Chooses the back end by a `GFX3D_` mode, at any time, and clears the error text. Every object stays.
 * -1 if VirGL is demanded and absent: it then stays chosen, and lost.
 */
int gfx3d_boot(int mode);

/**
 * `GFX3D_SOFTWARE`, `GFX3D_VIRGL` or `GFX3D_MOCK`.
 */
int gfx3d_backend(void);

/**
 * "software", "virgl", "virgl-lost" or "mock".
 */
const char *gfx3d_backend_name(void);

/**
 * The number that the last boot was given, even one that is no mode and so counted as `GFX3D_AUTO`. 0 at first.
 */
int gfx3d_forced(void);

/**
 * Gives the GPU up. Unless VirGL was demanded, software goes on with every handle.
 */
void gfx3d_mark_lost(void);

/**
 * Shows a target on the first display: from VirGL, or from software where chrisgfx drives the device itself.
 */
int gfx3d_present_scanout(int owner, uint32_t target);

/**
 * Shows the desktop again. -1 without a device.
 */
int gfx3d_scanout_primary(void);

/**
 * Destroys every mesh, texture, instance, target and context of exactly this owner, but no `sh_` object.
 */
void gfx3d_drop_owner(int owner);

/**
 * Fills `out`, unless it is NULL.
 */
void gfx3d_stats(struct Gfx3DStats *out);

/**
 * Zeroes the counts of what has happened, and `degraded`. What exists is still counted.
 */
void gfx3d_stats_reset(void);

/**
 * Copies up to `cap - 1` bytes of the mock's log and a NUL. The length copied, or -1.
 */
int gfx3d_mock_log(char *dst, int cap);

/**
 * ChrisOS's short text for the last failure that has one. Only a boot clears it. `chrisgfx_last_error` says more.
 */
const char *gfx3d_last_error(void);

/**
 * A context with the depth test on, culling off and nothing bound.
 */
uint32_t gfx3d_context_create(int owner);

/**
 * Destroys a context with its targets and instances. Meshes and textures stay.
 */
int gfx3d_context_destroy(int owner, uint32_t ctx);

/**
 * A target with colour, depth and stencil.
 */
uint32_t gfx3d_target_create(int owner, uint32_t ctx, int w, int h);

/**
 * Gives a target another size, and loses its contents. The same size changes nothing.
 */
int gfx3d_target_resize(int owner, uint32_t target, int w, int h);

/**
 * Destroys a target, even inside its frame.
 */
int gfx3d_target_destroy(int owner, uint32_t target);

/**
 * Copies the target to `dst`, which has room for `npixels`: 0xAARRGGBB, top row first, with every draw so far.
 */
int gfx3d_target_read(int owner, uint32_t target, uint32_t *dst, int npixels);

/**
 * An empty mesh, for every context of its owner. `usage` is a `GFX3D_USAGE_`.
 */
uint32_t gfx3d_mesh_create(int owner, int usage);

/**
 * Replaces all of a mesh. It has no indices if `idx` is NULL or `nidx` is below 1. A bad index fails its draws.
 */
int gfx3d_mesh_upload(int owner,
                      uint32_t mesh,
                      const struct Gfx3DLayout *layout,
                      const void *verts,
                      int vbytes,
                      const uint16_t *idx,
                      int nidx);

/**
 * Adds a vertex to the mesh's builder.
 */
int gfx3d_mesh_vert(int owner,
                    uint32_t mesh,
                    float x,
                    float y,
                    float z,
                    float nx,
                    float ny,
                    float nz,
                    float u,
                    float v);

/**
 * Uploads the builder's vertices, at least three, and empties it: position at location 0, normal at 1, and uv at 2.
 */
int gfx3d_mesh_finish(int owner, uint32_t mesh);

/**
 * Destroys a mesh.
 */
int gfx3d_mesh_destroy(int owner, uint32_t mesh);

/**
 * A texture of 0xAARRGGBB texels, read nearest and clamped, for every context of its owner.
 */
uint32_t gfx3d_tex_create(int owner, int w, int h);

/**
 * Replaces the texels, whose size must be the texture's, and makes them opaque. `chrisgfx_texture_write` keeps alpha.
 */
int gfx3d_tex_upload(int owner, uint32_t tex, const uint32_t *pixels, int w, int h);

/**
 * A new texture of one opaque texel, in `*out`.
 */
int gfx3d_tex_solid(int owner, uint32_t *out, uint32_t argb);

/**
 * Destroys a texture. Where it was bound, draws go on without one.
 */
int gfx3d_tex_destroy(int owner, uint32_t tex);

/**
 * An instance of a linked program for one context. Later uniforms and relinks show in the next draw.
 */
uint32_t gfx3d_prog_prepare(int owner, uint32_t ctx, ShProgram *prog);

/**
 * Destroys an instance, and leaves its program alone.
 */
int gfx3d_prog_destroy(int owner, uint32_t inst);

/**
 * 1 if the layout has enough components for every attribute that the program declares, else 0.
 */
int gfx3d_layout_ok(const ShProgram *prog, const struct Gfx3DLayout *layout);

/**
 * Starts a frame in a target of this context. Only the viewport is reset.
 */
int gfx3d_begin(int owner, uint32_t ctx, uint32_t target);

/**
 * Clears the colour. A `depth` other than 0 also clears depth and stencil, and turns the depth test on.
 * With 0, VirGL keeps the depth and software clears it, as in ChrisOS; `chrisgfx_clear` is the same on both.
 */
int gfx3d_clear(int owner, uint32_t ctx, float r, float g, float b, float a, int depth);

/**
 * Maps clip space to a rectangle, counted from the top left corner, until the next `gfx3d_begin`.
 */
int gfx3d_viewport(int owner, uint32_t ctx, int x, int y, int w, int h);

/**
 * Turns the depth test, which passes on less, and depth writes on or off together.
 */
int gfx3d_depth(int owner, uint32_t ctx, int enable);

/**
 * Turns the culling of back faces on or off. Counter-clockwise is the front.
 */
int gfx3d_cull(int owner, uint32_t ctx, int enable);

/**
 * Sets `view` and `projection` of the program in use, where they exist. Angles are in degrees: a yaw of 0 faces -Z,
 * a positive yaw turns to +X, and a positive pitch looks down.
 */
int gfx3d_camera(int owner,
                 uint32_t ctx,
                 float x,
                 float y,
                 float z,
                 float yaw,
                 float pitch,
                 float fov_deg,
                 float znear,
                 float zfar);

/**
 * Sets `model` of the program in use, and `normalMatrix` to its upper left corner, where they exist.
 */
int gfx3d_model(int owner, uint32_t ctx, const struct Mat4f *model);

/**
 * Chooses the instance that its context draws with.
 */
int gfx3d_use(int owner, uint32_t ctx, uint32_t inst);

/**
 * Sets a matrix of the program in use.
 */
int gfx3d_uniform_mat4(int owner, uint32_t ctx, int loc, const struct Mat4f *m);

/**
 * As `sh_uniform_set` with at least one float, on the program in use.
 */
int gfx3d_uniform_f(int owner, uint32_t ctx, int loc, const float *v, int n);

/**
 * Puts a texture on one of 32 units, or with 0 takes it off. Unit n feeds sampler n. In a `chrisos` program, a sampler
 * with nothing on its unit reads the texture that was bound last.
 */
int gfx3d_bind_tex(int owner, uint32_t ctx, int unit, uint32_t tex);

/**
 * Draws a whole mesh as triangles, with the uniforms as they are now.
 */
int gfx3d_draw(int owner, uint32_t ctx, uint32_t mesh);

/**
 * Ends the frame, and waits until it is drawn.
 */
int gfx3d_end(int owner, uint32_t ctx);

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

#define CHRISGFX_SCALAR_BOOL 0
#define CHRISGFX_SCALAR_INT 1
#define CHRISGFX_SCALAR_UINT 2
#define CHRISGFX_SCALAR_FLOAT 3
#define CHRISGFX_SCALAR_DOUBLE 4

#define CHRISGFX_COMPONENT_F32 0
#define CHRISGFX_COMPONENT_UNORM8 1
#define CHRISGFX_COMPONENT_SNORM8 2
#define CHRISGFX_COMPONENT_UNORM16 3
#define CHRISGFX_COMPONENT_SNORM16 4
#define CHRISGFX_COMPONENT_U8 5
#define CHRISGFX_COMPONENT_I8 6
#define CHRISGFX_COMPONENT_U16 7
#define CHRISGFX_COMPONENT_I16 8
#define CHRISGFX_COMPONENT_U32 9
#define CHRISGFX_COMPONENT_I32 10

#define CHRISGFX_PRIMITIVE_POINTS 0
#define CHRISGFX_PRIMITIVE_LINES 1
#define CHRISGFX_PRIMITIVE_LINE_LOOP 2
#define CHRISGFX_PRIMITIVE_LINE_STRIP 3
#define CHRISGFX_PRIMITIVE_TRIANGLES 4
#define CHRISGFX_PRIMITIVE_TRIANGLE_STRIP 5
#define CHRISGFX_PRIMITIVE_TRIANGLE_FAN 6

#define CHRISGFX_TEXTURE_D2 0
#define CHRISGFX_TEXTURE_D1 1
#define CHRISGFX_TEXTURE_D3 2
#define CHRISGFX_TEXTURE_CUBE 3
#define CHRISGFX_TEXTURE_D1_ARRAY 4
#define CHRISGFX_TEXTURE_D2_ARRAY 5

#define CHRISGFX_FORMAT_BGRA8 0
#define CHRISGFX_FORMAT_RGBA8 1
#define CHRISGFX_FORMAT_R8 2
#define CHRISGFX_FORMAT_RG8 3
#define CHRISGFX_FORMAT_R32_FLOAT 4
#define CHRISGFX_FORMAT_RG32_FLOAT 5
#define CHRISGFX_FORMAT_RGBA32_FLOAT 6
#define CHRISGFX_FORMAT_RGBA16_FLOAT 7
#define CHRISGFX_FORMAT_R32_UINT 8
#define CHRISGFX_FORMAT_RGBA32_UINT 9
#define CHRISGFX_FORMAT_R32_INT 10
#define CHRISGFX_FORMAT_RGBA32_INT 11
#define CHRISGFX_FORMAT_DEPTH32_FLOAT 12
#define CHRISGFX_FORMAT_DEPTH24_STENCIL8 13
#define CHRISGFX_FORMAT_RGBX8 14
#define CHRISGFX_FORMAT_BGRX8 15
#define CHRISGFX_FORMAT_SRGBA8 16
#define CHRISGFX_FORMAT_SRGBX8 17
#define CHRISGFX_FORMAT_RGB565 18
#define CHRISGFX_FORMAT_RGBA4 19
#define CHRISGFX_FORMAT_RGB5_A1 20
#define CHRISGFX_FORMAT_RGB10_A2 21
#define CHRISGFX_FORMAT_RGB10_A2_UINT 22
#define CHRISGFX_FORMAT_RG11_B10_FLOAT 23
#define CHRISGFX_FORMAT_RGB9_E5 24
#define CHRISGFX_FORMAT_R8_SNORM 25
#define CHRISGFX_FORMAT_RG8_SNORM 26
#define CHRISGFX_FORMAT_RGBA8_SNORM 27
#define CHRISGFX_FORMAT_R16_FLOAT 28
#define CHRISGFX_FORMAT_RG16_FLOAT 29
#define CHRISGFX_FORMAT_R8_UINT 30
#define CHRISGFX_FORMAT_RG8_UINT 31
#define CHRISGFX_FORMAT_RGBA8_UINT 32
#define CHRISGFX_FORMAT_R8_INT 33
#define CHRISGFX_FORMAT_RG8_INT 34
#define CHRISGFX_FORMAT_RGBA8_INT 35
#define CHRISGFX_FORMAT_R16_UINT 36
#define CHRISGFX_FORMAT_RG16_UINT 37
#define CHRISGFX_FORMAT_RGBA16_UINT 38
#define CHRISGFX_FORMAT_R16_INT 39
#define CHRISGFX_FORMAT_RG16_INT 40
#define CHRISGFX_FORMAT_RGBA16_INT 41
#define CHRISGFX_FORMAT_RG32_UINT 42
#define CHRISGFX_FORMAT_RG32_INT 43
#define CHRISGFX_FORMAT_DEPTH32_FLOAT_STENCIL8 44

#define CHRISGFX_FILTER_NEAREST 0
#define CHRISGFX_FILTER_LINEAR 1

#define CHRISGFX_WRAP_REPEAT 0
#define CHRISGFX_WRAP_CLAMP_TO_EDGE 1
#define CHRISGFX_WRAP_MIRRORED_REPEAT 2
#define CHRISGFX_WRAP_CLAMP_TO_BORDER 3

#define CHRISGFX_COMPARE_NEVER 0
#define CHRISGFX_COMPARE_LESS 1
#define CHRISGFX_COMPARE_EQUAL 2
#define CHRISGFX_COMPARE_LESS_EQUAL 3
#define CHRISGFX_COMPARE_GREATER 4
#define CHRISGFX_COMPARE_NOT_EQUAL 5
#define CHRISGFX_COMPARE_GREATER_EQUAL 6
#define CHRISGFX_COMPARE_ALWAYS 7

#define CHRISGFX_CULL_NONE 0
#define CHRISGFX_CULL_FRONT 1
#define CHRISGFX_CULL_BACK 2

#define CHRISGFX_WINDING_COUNTER_CLOCKWISE 0
#define CHRISGFX_WINDING_CLOCKWISE 1

#define CHRISGFX_STENCIL_KEEP 0
#define CHRISGFX_STENCIL_ZERO 1
#define CHRISGFX_STENCIL_REPLACE 2
#define CHRISGFX_STENCIL_INCREMENT 3
#define CHRISGFX_STENCIL_DECREMENT 4
#define CHRISGFX_STENCIL_INCREMENT_WRAP 5
#define CHRISGFX_STENCIL_DECREMENT_WRAP 6
#define CHRISGFX_STENCIL_INVERT 7

#define CHRISGFX_BLEND_ADD 0
#define CHRISGFX_BLEND_SUBTRACT 1
#define CHRISGFX_BLEND_REVERSE_SUBTRACT 2
#define CHRISGFX_BLEND_MIN 3
#define CHRISGFX_BLEND_MAX 4

#define CHRISGFX_FACTOR_ZERO 0
#define CHRISGFX_FACTOR_ONE 1
#define CHRISGFX_FACTOR_SOURCE_COLOR 2
#define CHRISGFX_FACTOR_ONE_MINUS_SOURCE_COLOR 3
#define CHRISGFX_FACTOR_SOURCE_ALPHA 4
#define CHRISGFX_FACTOR_ONE_MINUS_SOURCE_ALPHA 5
#define CHRISGFX_FACTOR_DESTINATION_COLOR 6
#define CHRISGFX_FACTOR_ONE_MINUS_DESTINATION_COLOR 7
#define CHRISGFX_FACTOR_DESTINATION_ALPHA 8
#define CHRISGFX_FACTOR_ONE_MINUS_DESTINATION_ALPHA 9
#define CHRISGFX_FACTOR_CONSTANT_COLOR 10
#define CHRISGFX_FACTOR_ONE_MINUS_CONSTANT_COLOR 11
#define CHRISGFX_FACTOR_CONSTANT_ALPHA 12
#define CHRISGFX_FACTOR_ONE_MINUS_CONSTANT_ALPHA 13
#define CHRISGFX_FACTOR_SOURCE_ALPHA_SATURATE 14

#define CHRISGFX_SCREEN_ARGB8888 0
#define CHRISGFX_SCREEN_ABGR8888 1
#define CHRISGFX_SCREEN_RGB565 2

typedef struct ChrisgfxKernel ChrisgfxKernel;

/**
 * What a kernel may offer. Any member may be NULL or 0. No hook may call into chrisgfx.
 */
typedef struct ChrisgfxHooks {
  /**
   * Takes a line about the GPU, such as its loss.
   */
  void (*log)(const char *message);
  /**
   * Takes the message of a bug in chrisgfx, and does not return.
   */
  void (*panic)(const char *message);
  /**
   * Lets something else run while a CPU waits for a lock or the GPU.
   */
  void (*relax)(void);
  /**
   * A clock that never runs backwards, for the GPU's deadlines.
   */
  uint64_t (*nanoseconds)(void);
  /**
   * Calls `job(data, i)` once for each i below `count`, on any CPUs, and returns when all those calls have.
   */
  void (*parallel)(uint32_t count, void (*job)(void *data, uint32_t i), void *data);
  /**
   * Follows `gfx3d_camera`.
   */
  void (*camera)(float x, float y, float z, float yaw, float pitch);
  /**
   * How many jobs `parallel` can run at once.
   */
  uint32_t threads;
  /**
   * The widest registers that the kernel saves, as a `CHRISGFX_SIMD_`. 0 is SSE2 in a kernel, and AVX2 on a host.
   */
  uint32_t simd;
  /**
   * Gives a copy of a shader's machine code that any CPU may run, or NULL. Without one, the shader is interpreted.
   */
  void *(*install_code)(const void *code, size_t bytes);
  /**
   * Takes such a copy back.
   */
  void (*remove_code)(void *copy, size_t bytes);
} ChrisgfxHooks;

/**
 * The type of a uniform.
 */
typedef struct ChrisgfxUniformType {
  /**
   * A `CHRISGFX_SCALAR_`.
   */
  uint32_t scalar;
  /**
   * 1, or 2 to 4 for a matrix.
   */
  uint32_t columns;
  /**
   * 1 to 4.
   */
  uint32_t rows;
  /**
   * 1, or the length of the array.
   */
  uint32_t elements;
} ChrisgfxUniformType;

/**
 * What a sampler reads.
 */
typedef struct ChrisgfxSamplerType {
  /**
   * The `CHRISGFX_TEXTURE_` that suits it, or `CHRISGFX_OFF` if none does.
   */
  uint32_t kind;
  /**
   * The `CHRISGFX_SCALAR_` of its texels.
   */
  uint32_t scalar;
  /**
   * 1 if it compares depths, else 0.
   */
  uint32_t shadow;
  /**
   * The texture unit that it reads now.
   */
  uint32_t unit;
} ChrisgfxSamplerType;

/**
 * The shape, format and size of a texture.
 */
typedef struct ChrisgfxTexture {
  /**
   * A `CHRISGFX_TEXTURE_`.
   */
  uint32_t kind;
  /**
   * A `CHRISGFX_FORMAT_`.
   */
  uint32_t format;
  /**
   * Texels across level 0.
   */
  uint32_t width;
  /**
   * Rows of level 0.
   */
  uint32_t height;
  /**
   * Array layers, slices of a volume, 6 for a cube, or else 1.
   */
  uint32_t layers;
  /**
   * Mipmap levels, or 0 for all of them.
   */
  uint32_t levels;
} ChrisgfxTexture;

/**
 * A box of texels in one level.
 */
typedef struct ChrisgfxRegion {
  uint32_t level;
  uint32_t x;
  uint32_t y;
  /**
   * The first layer, slice or face: +X, -X, +Y, -Y, +Z, -Z.
   */
  uint32_t layer;
  uint32_t width;
  uint32_t height;
  uint32_t layers;
} ChrisgfxRegion;

/**
 * How a texture is read.
 */
typedef struct ChrisgfxSampler {
  /**
   * A `CHRISGFX_FILTER_`.
   */
  uint32_t minify;
  /**
   * A `CHRISGFX_FILTER_`.
   */
  uint32_t magnify;
  /**
   * A `CHRISGFX_FILTER_` between levels, or `CHRISGFX_OFF` for level 0 alone.
   */
  uint32_t mipmap;
  /**
   * A `CHRISGFX_WRAP_` for each axis.
   */
  uint32_t wrap[3];
  /**
   * The `CHRISGFX_COMPARE_` of a shadow sampler, or `CHRISGFX_OFF` for less or equal.
   */
  uint32_t compare;
  /**
   * Added to the level of detail.
   */
  float lod_bias;
  /**
   * The colour beyond the edge, for `CHRISGFX_WRAP_CLAMP_TO_BORDER`.
   */
  float border[4];
} ChrisgfxSampler;

/**
 * One rectangle of a texture, to draw into. Clip-space y = -1 lands in its first row.
 */
typedef struct ChrisgfxView {
  uint32_t texture;
  uint32_t level;
  uint32_t layer;
} ChrisgfxView;

/**
 * A caller's own framebuffer.
 */
typedef struct ChrisgfxScreen {
  /**
   * Its top left pixel.
   */
  void *pixels;
  uint32_t width;
  uint32_t height;
  /**
   * The bytes from one row to the next.
   */
  uint32_t pitch;
  /**
   * A `CHRISGFX_SCREEN_`.
   */
  uint32_t format;
} ChrisgfxScreen;

/**
 * The stencil test of front or of back faces.
 */
typedef struct ChrisgfxStencilFace {
  /**
   * A `CHRISGFX_COMPARE_`, of the reference with the stored value.
   */
  uint32_t compare;
  /**
   * The `CHRISGFX_STENCIL_` when the stencil test fails.
   */
  uint32_t fail;
  /**
   * The same when it passes, and the depth test fails.
   */
  uint32_t depth_fail;
  /**
   * The same when both pass.
   */
  uint32_t pass;
  uint8_t reference;
  uint8_t read_mask;
  uint8_t write_mask;
} ChrisgfxStencilFace;

/**
 * The blending of colour, or of alpha.
 */
typedef struct ChrisgfxBlendChannel {
  /**
   * The `CHRISGFX_FACTOR_` of the shader's output.
   */
  uint32_t source;
  /**
   * The `CHRISGFX_FACTOR_` of what is in the target.
   */
  uint32_t destination;
  /**
   * A `CHRISGFX_BLEND_`.
   */
  uint32_t equation;
} ChrisgfxBlendChannel;

/**
 * One attribute of a vertex.
 */
typedef struct ChrisgfxElement {
  /**
   * The input that it feeds.
   */
  uint8_t location;
  /**
   * Its components, from 1 to 4. A shader reads missing ones as those of (0, 0, 0, 1).
   */
  uint8_t count;
  /**
   * A `CHRISGFX_COMPONENT_`.
   */
  uint16_t component;
  /**
   * Its first byte in the vertex.
   */
  uint32_t offset;
} ChrisgfxElement;

/**
 * The contents of a mesh.
 */
typedef struct ChrisgfxMesh {
  const struct ChrisgfxElement *elements;
  uint32_t element_count;
  /**
   * The bytes from one vertex to the next.
   */
  uint32_t stride;
  const void *vertices;
  uint32_t vertex_count;
  /**
   * 2 or 4, or 0 for a mesh without indices.
   */
  uint32_t index_bytes;
  const void *indices;
  uint32_t index_count;
} ChrisgfxMesh;

/**
 * What one draw makes of a mesh.
 */
typedef struct ChrisgfxDraw {
  /**
   * A `CHRISGFX_PRIMITIVE_`.
   */
  uint32_t primitive;
  /**
   * The first index, or without indices the first vertex.
   */
  uint32_t first;
  /**
   * How many, or 0 for the rest.
   */
  uint32_t count;
  /**
   * How often. 0 counts as 1.
   */
  uint32_t instances;
  /**
   * 0, or a mesh with one vertex for each instance, which gives the attributes that the drawn mesh lacks.
   */
  uint32_t instance_mesh;
} ChrisgfxDraw;

/**
 * A buffer or a storage image of a compute shader. The memory of one that is written overlaps no other's.
 */
typedef struct ChrisgfxBinding {
  uint32_t group;
  uint32_t binding;
  /**
   * The caller's memory, which is only read if `read_only` is not 0.
   */
  uint32_t *words;
  size_t word_count;
  int read_only;
  /**
   * The width, height and layers of an image, or zeros for a buffer.
   */
  uint32_t image_size[3];
} ChrisgfxBinding;

/**
 * The fields of `RESOURCE_CREATE_3D` after the resource's id.
 */
typedef struct ChrisgfxResource {
  uint32_t target;
  uint32_t format;
  uint32_t bind;
  uint32_t width;
  uint32_t height;
  uint32_t depth;
  uint32_t array_size;
  uint32_t last_level;
  uint32_t nr_samples;
  uint32_t flags;
} ChrisgfxResource;

/**
 * The fields of a 3D transfer. Its depth is 1, and its offset and layer stride are 0.
 */
typedef struct ChrisgfxTransfer {
  uint32_t resource;
  uint32_t x;
  uint32_t y;
  uint32_t z;
  uint32_t width;
  uint32_t height;
  uint32_t level;
  uint32_t stride;
} ChrisgfxTransfer;

/**
 * The control commands of a virtio-gpu device that the kernel drives itself.
 *
 * Each callback returns when the device has answered or a deadline has passed, with 0 for success. They are called
 * one at a time, on any CPU, and may not call into chrisgfx. The kernel hands out ids, and all that chrisgfx creates
 * may have one owner. chrisgfx takes one DMA block of 1 MiB, one context (two for a moment), a resource for each mesh
 * and texture, two for each target, and a few for itself.
 *
 * A callback that fails may only have been busy, so it is called again: for up to a second, or for a resource until
 * the driver has refused it while taking other requests. That resource then fails only the call that needs it.
 */
typedef struct ChrisgfxGpu {
  /**
   * Copies at most `bytes` bytes of capset 2, or else of capset 1. It fails if there is no VirGL.
   */
  int (*read_capset)(uint8_t *capset, size_t bytes);
  /**
   * A block of DMA memory, or NULL. `*dma` takes any number that the kernel knows it by.
   */
  void *(*allocate_dma)(size_t bytes, uint64_t *dma);
  /**
   * Takes a block back. After a loss, one that the device may still write never comes back.
   */
  void (*free_dma)(uint64_t dma);
  /**
   * `CTX_CREATE`.
   */
  int (*create_context)(uint32_t *context);
  /**
   * `CTX_DESTROY`.
   */
  int (*destroy_context)(uint32_t context);
  /**
   * `RESOURCE_CREATE_3D`, backed by the first `bytes` bytes of `dma`. All resources share that block, and may be
   * larger than it. A failure leaves no resource behind.
   */
  int (*create_resource)(const struct ChrisgfxResource *info, uint64_t dma, size_t bytes, uint32_t *resource);
  /**
   * `RESOURCE_UNREF`. The DMA block stays.
   */
  int (*destroy_resource)(uint32_t resource);
  /**
   * `CTX_ATTACH_RESOURCE`.
   */
  int (*attach)(uint32_t context, uint32_t resource);
  /**
   * `CTX_DETACH_RESOURCE`.
   */
  int (*detach)(uint32_t context, uint32_t resource);
  /**
   * `SUBMIT_3D` of at most 4088 words. If `fence` is not 0, it waits until the GPU has done them.
   */
  int (*submit)(uint32_t context, const uint32_t *words, uint32_t count, int fence);
  /**
   * `TRANSFER_TO_HOST_3D`, or if `to_host` is 0 `TRANSFER_FROM_HOST_3D`. It waits until the bytes have moved.
   */
  int (*transfer)(uint32_t context, int to_host, const struct ChrisgfxTransfer *transfer);
  /**
   * `SET_SCANOUT` of scanout 0 to the whole resource, then `RESOURCE_FLUSH`. May be NULL.
   */
  int (*show)(uint32_t resource, uint32_t width, uint32_t height);
  /**
   * Puts the kernel's own resource back on scanout 0. May be NULL.
   */
  int (*show_primary)(void);
  /**
   * The size of scanout 0. May be NULL.
   */
  int (*display_size)(uint32_t *width, uint32_t *height);
} ChrisgfxGpu;

/**
 * What chrisgfx needs in order to drive virtio-gpu itself. No member may be NULL, or call into chrisgfx.
 *
 * An address in configuration space is `bus << 16 | device << 11 | function << 8 | offset`, as for port 0xcf8.
 */
typedef struct ChrisgfxPci {
  /**
   * Reads a word of configuration space, which is all ones where there is no device.
   */
  uint32_t (*read_config)(uint32_t address);
  /**
   * Writes one.
   */
  void (*write_config)(uint32_t address, uint32_t value);
  /**
   * Maps the device's registers, uncached and for good. It cannot fail.
   */
  void *(*map_registers)(uint64_t physical, size_t bytes);
  /**
   * That many physically contiguous pages of 4 KiB, or NULL. They need not be zeroed.
   */
  void *(*allocate_pages)(size_t count);
  /**
   * Takes them back. Pages that a failed device may still write never come back.
   */
  void (*free_pages)(void *pages, size_t count);
  /**
   * The address at which the device finds a byte of such pages.
   */
  uint64_t (*physical_address)(const void *byte);
} ChrisgfxPci;

/**
 * Copies the hooks, or with NULL removes them.
 */
int chrisgfx_set_hooks(const struct ChrisgfxHooks *hooks);

/**
 * Chooses the language of `sh_compile`, and all limits with it. `CHRISGFX_PROFILE_GLSL` is the switch to full GLSL
 * and to larger tables. What exists stays as it is.
 */
int chrisgfx_set_profile(int profile);

/**
 * Sets the version of GLSL sources that name none, such as 100 for GLSL ES. 0 is the default, 110.
 */
void chrisgfx_set_default_version(uint16_t version);

/**
 * A limit by its name, such as "meshes" or "source_bytes", or -1 if there is no such limit.
 */
int64_t chrisgfx_limit(const char *name);

/**
 * Changes a limit, until the next `chrisgfx_set_profile`.
 */
int chrisgfx_set_limit(const char *name, uint32_t value);

/**
 * A figure that `Gfx3DStats` lacks: "frame_nanoseconds" of the last frame, or "texture_bytes". -1 for another name.
 */
int64_t chrisgfx_stat(const char *name);

/**
 * Copies up to `cap - 1` bytes of the cause of this owner's last failure, in a sentence, and a NUL. The length copied,
 * which is 0 if none of its calls has failed since `gfx3d_drop_owner`, or -1. It is safe to show to that owner.
 */
int chrisgfx_owner_error(int owner, char *dst, int cap);

/**
 * The cause of the last failure of anybody, on any CPU, in a sentence. For an app, use `chrisgfx_owner_error`.
 */
const char *chrisgfx_last_error(void);

/**
 * Gives back all memory but that of shaders and programs that the caller holds: every `gfx3d` object, the GPU, the
 * guests' objects and the cache. Handles start afresh, so none from before may be used.
 */
void chrisgfx_shutdown(void);

/**
 * As `sh_compile`, for `len` bytes and in a `CHRISGFX_PROFILE_` of its own.
 */
ShShader *chrisgfx_compile(int profile, int stage, const char *name, const char *src, size_t len);

/**
 * Reads and verifies `len` bytes of CSIR text. NULL if they are wrong.
 */
ShShader *chrisgfx_shader_read_csir(const char *text, size_t len);

/**
 * Translates a shader for the target "tgsi", "spirv", "csi" or "csi1". Gives its size, or -1. It is written only if
 * that is at most `cap`, so a call with NULL asks for the size.
 */
int64_t chrisgfx_shader_emit(const ShShader *s, const char *target, void *dst, size_t cap);

/**
 * Saves any shader as CSI version 2, with its names, for `sh_shader_load_csi`. Results as `chrisgfx_shader_emit`.
 */
int64_t chrisgfx_shader_save_csi2(const ShShader *s, void *dst, size_t cap);

/**
 * As `gfx3d_prog_prepare`, for a program of `sh_guest_prog_make`. The instance outlives the guest's id.
 */
uint32_t chrisgfx_guest_prog_prepare(int owner, uint32_t ctx, int prog);

/**
 * Describes the uniform at `index` in full, with up to `cap - 1` bytes of its name unless `name` is NULL.
 */
int chrisgfx_uniform_describe(const ShProgram *p,
                              uint32_t index,
                              struct ChrisgfxUniformType *out,
                              char *name,
                              size_t cap);

/**
 * Sets a uniform, or whole elements of an array from `loc` on, from `count` numbers of a `CHRISGFX_SCALAR_` kind:
 * `float`, `int32_t` or `uint32_t`. They are converted to the uniform's type. A count that does not fit is an error.
 */
int chrisgfx_uniform_set(const ShProgram *p, int loc, uint32_t scalar, const void *values, size_t count);

/**
 * Describes the sampler at `index`, counted from 0, with up to `cap - 1` bytes of its name unless `name` is NULL.
 * -1 past the last one.
 */
int chrisgfx_sampler_describe(const ShProgram *p,
                              uint32_t index,
                              struct ChrisgfxSamplerType *out,
                              char *name,
                              size_t cap);

/**
 * Makes the sampler of this name read one of the 32 texture units.
 */
int chrisgfx_sampler_set_unit(const ShProgram *p, const char *name, uint32_t unit);

/**
 * The bytes of the uniform block of this name, or -1.
 */
int chrisgfx_block_size(const ShProgram *p, const char *name);

/**
 * Copies `len` bytes, in std140 layout, into a uniform block from byte `offset` on. Both are multiples of 4.
 */
int chrisgfx_block_set(const ShProgram *p, const char *name, uint32_t offset, const void *data, size_t len);

/**
 * A texture of zeros, for `gfx3d_bind_tex` and `gfx3d_tex_destroy`.
 */
uint32_t chrisgfx_texture_create(int owner, const struct ChrisgfxTexture *texture);

/**
 * Replaces a region, or with NULL all of level 0, with tight rows in the texture's format: exactly `len` bytes.
 */
int chrisgfx_texture_write(int owner,
                           uint32_t tex,
                           const struct ChrisgfxRegion *region,
                           const void *texels,
                           size_t len);

/**
 * The reverse of `chrisgfx_texture_write`, with all that was drawn into the texture.
 */
int chrisgfx_texture_read(int owner, uint32_t tex, const struct ChrisgfxRegion *region, void *texels, size_t len);

/**
 * Makes every further level from level 0.
 */
int chrisgfx_texture_generate_mipmaps(int owner, uint32_t tex);

/**
 * Sets how a texture is read. At first it is nearest, level 0, and clamped to the edge.
 */
int chrisgfx_texture_set_sampler(int owner, uint32_t tex, const struct ChrisgfxSampler *sampler);

/**
 * A target that draws into textures of one size: `ncolors` of them, up to 4, and one for depth unless that is NULL.
 */
uint32_t chrisgfx_target_create(int owner,
                                uint32_t ctx,
                                const struct ChrisgfxView *colors,
                                uint32_t ncolors,
                                const struct ChrisgfxView *depth);

/**
 * The width and the height of a target, in `size[0]` and `size[1]`.
 */
int chrisgfx_target_size(int owner, uint32_t target, uint32_t *size);

/**
 * Copies a target into the caller's own framebuffer of `len` bytes, whose rows are `pitch` bytes apart, in a
 * `CHRISGFX_SCREEN_` format. `pixels` gets the top left corner.
 */
int chrisgfx_present_into(int owner, uint32_t target, void *pixels, size_t len, uint32_t pitch, uint32_t format);

/**
 * Copies a target into the rectangle of `w` by `h` pixels at `x`, `y` of a framebuffer, and leaves out what falls
 * outside it. If the rectangle has another size than the target, each pixel takes the nearest one.
 */
int chrisgfx_present_into_rect(int owner,
                               uint32_t target,
                               const struct ChrisgfxScreen *screen,
                               int32_t x,
                               int32_t y,
                               uint32_t w,
                               uint32_t h);

/**
 * Sets the depth test to a `CHRISGFX_COMPARE_` or `CHRISGFX_OFF`, and whether fragments that pass it write depth.
 */
int chrisgfx_set_depth(int owner, uint32_t ctx, uint32_t compare, int write);

/**
 * Sets the `CHRISGFX_CULL_` faces, and the `CHRISGFX_WINDING_` of the front.
 */
int chrisgfx_set_cull(int owner, uint32_t ctx, uint32_t cull, uint32_t front_face);

/**
 * Sets the stencil test. A NULL `front` turns it off, and a NULL `back` is the same as `front`.
 */
int chrisgfx_set_stencil(int owner,
                         uint32_t ctx,
                         const struct ChrisgfxStencilFace *front,
                         const struct ChrisgfxStencilFace *back);

/**
 * Sets blending. A NULL `color` turns it off, a NULL `alpha` is the same as `color`, and `constant` is NULL or the
 * four floats of the constant factors.
 */
int chrisgfx_set_blend(int owner,
                       uint32_t ctx,
                       const struct ChrisgfxBlendChannel *color,
                       const struct ChrisgfxBlendChannel *alpha,
                       const float *constant);

/**
 * Keeps draws and clears inside a rectangle, counted from the top left corner. A `w` of `CHRISGFX_OFF` frees them.
 */
int chrisgfx_set_scissor(int owner, uint32_t ctx, int32_t x, int32_t y, uint32_t w, uint32_t h);

/**
 * Sets the channels that draws and clears write: 1 for red, 2 for green, 4 for blue and 8 for alpha, added up.
 */
int chrisgfx_set_color_mask(int owner, uint32_t ctx, uint32_t mask);

/**
 * Adds `factor` times their steepest slope, and `units` smallest steps, to the depth of triangles.
 */
int chrisgfx_set_polygon_offset(int owner, uint32_t ctx, float factor, float units);

/**
 * Gives the attribute at `location` four floats for meshes that lack it, or with NULL takes them away.
 */
int chrisgfx_set_attribute(int owner, uint32_t ctx, uint32_t location, const float *value);

/**
 * Clears the colour to four floats, the depth and the stencil, each unless it is NULL. It changes no state.
 */
int chrisgfx_clear(int owner, uint32_t ctx, const float *color, const float *depth, const uint8_t *stencil);

/**
 * Replaces all of a mesh of `gfx3d_mesh_create`. An index that names no vertex is an error.
 */
int chrisgfx_mesh_upload(int owner, uint32_t mesh, const struct ChrisgfxMesh *contents);

/**
 * Draws a range of a mesh, other primitives than triangles, or several instances. With a `mesh` of 0 it draws `count`
 * vertices that have no attributes of their own, for a shader that works from `gl_VertexID`.
 */
int chrisgfx_draw(int owner, uint32_t ctx, uint32_t mesh, const struct ChrisgfxDraw *draw);

/**
 * Prepares a compute shader, which was read as CSIR or loaded, to run. NULL if it cannot. The shader may then be freed.
 */
ChrisgfxKernel *chrisgfx_kernel_create(const ShShader *s);

/**
 * Runs `x` by `y` by `z` workgroups on `count` bindings, and returns when they are done.
 */
int chrisgfx_kernel_dispatch(const ChrisgfxKernel *kernel,
                             uint32_t x,
                             uint32_t y,
                             uint32_t z,
                             const struct ChrisgfxBinding *bindings,
                             size_t count);

/**
 * Frees a kernel.
 */
void chrisgfx_kernel_free(ChrisgfxKernel *kernel);

/**
 * Copies the callbacks, and offers their GPU to the next `gfx3d_boot`. Any earlier GPU is given up, with the pixels
 * of its targets kept. NULL does only that.
 */
int chrisgfx_attach_gpu(const struct ChrisgfxGpu *gpu);

/**
 * Gives the size of the attached GPU's first display, which a target for `gfx3d_present_scanout` should have.
 */
int chrisgfx_display_size(int *w, int *h);

/**
 * Finds the first virtio-gpu device, resets it, and offers it to the next `gfx3d_boot`. Any earlier GPU is given up
 * first. It polls, so no interrupt is needed. Even without VirGL, `gfx3d_present_scanout` shows frames on it.
 */
int chrisgfx_attach_pci_gpu(const struct ChrisgfxPci *pci);

#ifdef __cplusplus
}
#endif

#endif
