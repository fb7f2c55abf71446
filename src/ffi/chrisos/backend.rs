//! The back end, statistics and errors.

use core::ffi::{c_char, c_int};
use core::mem::MaybeUninit;
use core::sync::atomic::Ordering;

use crate::ffi::convert::{copy_text, slice_mut, status};
use crate::ffi::state::{
    BOOT_MODE, LAST_ERROR, SILENT, Wording, call, noted, set_up, visit, watching_gpu, with_gfx, worded,
};
use crate::gfx3d::{BackendKind, Error, Gfx3d, Mode, Owner};

/// Statistics of all owners together. Counts wrap.
#[repr(C)]
pub struct Gfx3DStats {
    /// Command buffers sent to the GPU.
    pub submits: u32,
    /// Their 32-bit words.
    pub dwords: u32,
    /// Draws that succeeded.
    pub draws: u32,
    /// Their triangles, as submitted.
    pub triangles: u32,
    /// Transfers to the GPU.
    pub uploads: u32,
    /// Their bytes.
    pub bytes_up: u32,
    /// Transfers from the GPU.
    pub readbacks: u32,
    /// Always 0: `chrisgfx_stat` has the time of a frame.
    pub frame_cycles: u32,
    /// Bytes of vertices.
    pub cpu_mesh_bytes: u32,
    /// Bytes of the GPU's copies.
    pub gpu_backing_bytes: u32,
    /// Bytes of the targets' colour.
    pub target_bytes: u32,
    /// Bytes of their depth.
    pub depth_bytes: u32,
    /// Bytes of DMA memory.
    pub staging_bytes: u32,
    /// Meshes.
    pub live_mesh: c_int,
    /// Textures.
    pub live_tex: c_int,
    /// Targets.
    pub live_target: c_int,
    /// Program instances.
    pub live_prog: c_int,
    /// Contexts.
    pub live_ctx: c_int,
    /// VirGL objects.
    pub virgl_obj_live: c_int,
    /// The most of those at once.
    pub virgl_obj_peak: c_int,
    /// Always 0.
    pub visible_chunks: c_int,
    /// Always 0.
    pub chunk_rebuilds: c_int,
    /// As `gfx3d_backend`.
    pub backend: c_int,
    /// As `gfx3d_forced`.
    pub forced: c_int,
    /// 1 if software has taken over from a lost GPU.
    pub degraded: c_int,
}

fn backend() -> BackendKind {
    visit(|gfx| gfx.backend()).unwrap_or(BackendKind::Software)
}

/// Chooses the back end by a `GFX3D_` mode, at any time, and clears the error text. Every object stays.
/// -1 if VirGL is demanded and absent: it then stays chosen, and lost.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_boot(mode: c_int) -> c_int {
    let wording: Wording = |error| (*error == Error::Unavailable).then_some("virgl unavailable");
    LAST_ERROR.set(&"");
    status(worded(
        wording,
        set_up(|gfx| {
            BOOT_MODE.store(mode, Ordering::Relaxed);
            gfx.boot(u8::try_from(mode).ok().and_then(Mode::from_repr).unwrap_or_default())
        }),
    ))
}

/// `GFX3D_SOFTWARE`, `GFX3D_VIRGL` or `GFX3D_MOCK`.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_backend() -> c_int {
    let mode = match backend() {
        BackendKind::Software => Mode::Software,
        BackendKind::Virgl | BackendKind::VirglLost => Mode::Virgl,
        BackendKind::Mock => Mode::Mock,
    };
    mode as c_int
}

/// "software", "virgl", "virgl-lost" or "mock".
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_backend_name() -> *const c_char {
    let name = match backend() {
        BackendKind::Software => c"software",
        BackendKind::Virgl => c"virgl",
        BackendKind::VirglLost => c"virgl-lost",
        BackendKind::Mock => c"mock",
    };
    name.as_ptr()
}

/// The number that the last boot was given, even one that is no mode and so counted as `GFX3D_AUTO`. 0 at first.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_forced() -> c_int {
    BOOT_MODE.load(Ordering::Relaxed)
}

/// Gives the GPU up. Unless VirGL was demanded, software goes on with every handle.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_mark_lost() {
    visit(Gfx3d::mark_lost);
    LAST_ERROR.set(&"virgl lost");
}

/// Shows a target on the first display: from VirGL, or from software where chrisgfx drives the device itself.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_present_scanout(owner: c_int, target: u32) -> c_int {
    call(owner, SILENT, |client| client.present(target.into()))
}

/// Shows the desktop again. -1 without a device.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_scanout_primary() -> c_int {
    status(noted(with_gfx(|gfx| watching_gpu(gfx, |_| gfx.present_primary()))))
}

/// Destroys every mesh, texture, instance, target and context of exactly this owner, but no `sh_` object.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_drop_owner(owner: c_int) {
    visit(|gfx| gfx.drop_owner(Owner(owner)));
}

/// Fills `out`, unless it is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_stats(out: Option<&mut MaybeUninit<Gfx3DStats>>) {
    let Some(out) = out else { return };
    let stats = visit(|gfx| gfx.stats()).unwrap_or_default();
    out.write(Gfx3DStats {
        submits: stats.submits as u32,
        dwords: stats.dwords as u32,
        draws: stats.draws as u32,
        triangles: stats.triangles as u32,
        uploads: stats.uploads as u32,
        bytes_up: stats.bytes_up as u32,
        readbacks: stats.readbacks as u32,
        frame_cycles: 0,
        cpu_mesh_bytes: stats.mesh_bytes as u32,
        gpu_backing_bytes: stats.gpu_bytes as u32,
        target_bytes: stats.target_bytes as u32,
        depth_bytes: stats.target_bytes as u32,
        staging_bytes: stats.staging_bytes as u32,
        live_mesh: stats.meshes as c_int,
        live_tex: stats.textures as c_int,
        live_target: stats.targets as c_int,
        live_prog: stats.instances as c_int,
        live_ctx: stats.contexts as c_int,
        virgl_obj_live: stats.gpu_objects as c_int,
        virgl_obj_peak: stats.peak_gpu_objects as c_int,
        visible_chunks: 0,
        chunk_rebuilds: 0,
        backend: gfx3d_backend(),
        forced: gfx3d_forced(),
        degraded: stats.degraded.into(),
    });
}

/// Zeroes the counts of what has happened, and `degraded`. What exists is still counted.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_stats_reset() {
    visit(Gfx3d::reset_stats);
}

/// Copies up to `cap - 1` bytes of the mock's log and a NUL. The length copied, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gfx3d_mock_log(dst: *mut c_char, cap: c_int) -> c_int {
    // SAFETY: the caller's promise.
    let room = unsafe { slice_mut(dst, cap) };
    room.and_then(|room| visit(|gfx| copy_text(gfx.mock_log().as_bytes(), room))?).unwrap_or(-1)
}

/// ChrisOS's short text for the last failure that has one. Only a boot clears it. `chrisgfx_last_error` says more.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_last_error() -> *const c_char {
    LAST_ERROR.as_ptr()
}
