//! Hooks, the profile, limits and statistics.

use core::ffi::{c_char, c_int, c_void};
use core::sync::atomic::Ordering;

use crate::ffi::convert::{self, status};
use crate::ffi::hooks;
use crate::ffi::state::{
    BAD_ARGUMENT, BOOT_MODE, CACHE, GUEST_PROGRAMS, GUEST_SHADERS, LAST_CAUSE, OPTIONS, exclusive, lock, noted,
    options, visit,
};
use crate::gfx3d::Owner;
use crate::glsl::{Options, Profile};

/// What a kernel may offer. Any member may be NULL or 0. No hook may call into chrisgfx.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ChrisgfxHooks {
    /// Takes a line about the GPU, such as its loss.
    pub log: Option<extern "C" fn(message: *const c_char)>,
    /// Takes the message of a bug in chrisgfx, and does not return.
    pub panic: Option<extern "C" fn(message: *const c_char)>,
    /// Lets something else run while a CPU waits for a lock or the GPU.
    pub relax: Option<extern "C" fn()>,
    /// A clock that never runs backwards, for the GPU's deadlines.
    pub nanoseconds: Option<extern "C" fn() -> u64>,
    /// Calls `job(data, i)` once for each i below `count`, on any CPUs, and returns when all those calls have.
    pub parallel: Option<
        extern "C" fn(count: u32, job: Option<unsafe extern "C" fn(data: *mut c_void, i: u32)>, data: *mut c_void),
    >,
    /// Follows `gfx3d_camera`.
    pub camera: Option<extern "C" fn(x: f32, y: f32, z: f32, yaw: f32, pitch: f32)>,
    /// How many jobs `parallel` can run at once.
    pub threads: u32,
    /// The widest registers that the kernel saves, as a `CHRISGFX_SIMD_`. 0 is SSE2 in a kernel, and AVX2 on a host.
    pub simd: u32,
    /// Gives a copy of a shader's machine code that any CPU may run, or NULL. Without one, the shader is interpreted.
    pub install_code: Option<extern "C" fn(code: *const c_void, bytes: usize) -> *mut c_void>,
    /// Takes such a copy back.
    pub remove_code: Option<extern "C" fn(copy: *mut c_void, bytes: usize)>,
}

impl ChrisgfxHooks {
    pub(in crate::ffi) const NONE: Self = Self {
        log: None,
        panic: None,
        relax: None,
        nanoseconds: None,
        parallel: None,
        camera: None,
        threads: 0,
        simd: 0,
        install_code: None,
        remove_code: None,
    };
}

pub(super) fn profile_of(number: c_int) -> Option<Profile> {
    [Profile::ChrisOs, Profile::Glsl].get(usize::try_from(number).ok()?).copied()
}

pub(super) fn options_in(profile: Profile, default_version: Option<u16>) -> Options {
    Options { default_version, ..Options::new(profile) }
}

/// Changes the options, and the limits of `gfx3d` with them, or neither.
fn reconfigure(change: impl FnOnce(&mut Options) -> Option<()>) -> c_int {
    let (mut gfx, mut options) = (exclusive(), lock(&OPTIONS));
    let mut changed = *options;
    let result = change(&mut changed)
        .ok_or(BAD_ARGUMENT)
        .and_then(|()| gfx.as_mut().map_or(Ok(()), |gfx| gfx.set_limits(&changed.limits)));
    status(noted(result).map(|()| *options = changed))
}

/// Copies the hooks, or with NULL removes them.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_hooks(hooks: Option<&ChrisgfxHooks>) -> c_int {
    hooks::set(hooks.copied().unwrap_or(ChrisgfxHooks::NONE));
    // The software back end looks at threads and SIMD when it is set up.
    reconfigure(|_| Some(()))
}

/// Chooses the language of `sh_compile`, and all limits with it. `CHRISGFX_PROFILE_GLSL` is the switch to full GLSL
/// and to larger tables. What exists stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_profile(profile: c_int) -> c_int {
    reconfigure(|options| profile_of(profile).map(|profile| *options = options_in(profile, options.default_version)))
}

/// Sets the version of GLSL sources that name none, such as 100 for GLSL ES. 0 is the default, 110.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_default_version(version: u16) {
    lock(&OPTIONS).default_version = Some(version).filter(|&version| version != 0);
}

/// A limit by its name, such as "meshes" or "source_bytes", or -1 if there is no such limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_limit(name: *const c_char) -> i64 {
    // SAFETY: the caller's promise.
    unsafe { convert::name(name) }.and_then(|name| options().limits.by_name(name).copied()).map_or(-1, i64::from)
}

/// Changes a limit, until the next `chrisgfx_set_profile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_set_limit(name: *const c_char, value: u32) -> c_int {
    // SAFETY: the caller's promise.
    let name = unsafe { convert::name(name) };
    reconfigure(|options| options.limits.by_name(name?).map(|limit| *limit = value))
}

/// A figure that `Gfx3DStats` lacks: "frame_nanoseconds" of the last frame, or "texture_bytes". -1 for another name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_stat(name: *const c_char) -> i64 {
    // SAFETY: the caller's promise.
    match (unsafe { convert::name(name) }, visit(|gfx| gfx.stats())) {
        (Some("frame_nanoseconds"), Some(stats)) => stats.frame_nanoseconds.cast_signed(),
        (Some("texture_bytes"), Some(stats)) => stats.texture_bytes.cast_signed(),
        _ => -1,
    }
}

/// Copies up to `cap - 1` bytes of the cause of this owner's last failure, in a sentence, and a NUL. The length copied,
/// which is 0 if none of its calls has failed since `gfx3d_drop_owner`, or -1. It is safe to show to that owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_owner_error(owner: c_int, dst: *mut c_char, cap: c_int) -> c_int {
    // SAFETY: the caller's promise.
    let Some(room @ [_, ..]) = (unsafe { convert::slice_mut(dst.cast::<u8>(), cap) }) else { return -1 };
    match visit(|gfx| gfx.last_failure(Owner(owner))).flatten() {
        Some(error) => convert::format_text(&error, room),
        None => room[0] = 0,
    }
    room.iter().take_while(|&&byte| byte != 0).count() as c_int
}

/// The cause of the last failure of anybody, on any CPU, in a sentence. For an app, use `chrisgfx_owner_error`.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_last_error() -> *const c_char {
    LAST_CAUSE.as_ptr()
}

/// Gives back all memory but that of shaders and programs that the caller holds: every `gfx3d` object, the GPU, the
/// guests' objects and the cache. Handles start afresh, so none from before may be used.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_shutdown() {
    *exclusive() = None;
    BOOT_MODE.store(0, Ordering::Relaxed);
    lock(&GUEST_SHADERS).remove_owners(|_| true);
    lock(&GUEST_PROGRAMS).remove_owners(|_| true);
    lock(&CACHE).clear();
}
