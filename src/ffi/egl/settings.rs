//! What new displays and share groups start from.

use core::ffi::{c_char, c_int};

#[cfg(feature = "std")]
use super::process::{Environment, adapter};
#[cfg(not(feature = "std"))]
use crate::egl::Error;
use crate::egl::Result;
use crate::ffi::convert::{self, status};
use crate::ffi::state::lock;
use crate::gl;
use crate::limits::Limits;
use crate::platform::Platform;

/// A process answers for its own time and memory, so it has no quota and no work budget.
const OF_A_PROCESS: Limits = Limits {
    contexts: u32::MAX,
    targets: u32::MAX,
    owner_kib: u32::MAX,
    frame_work: u32::MAX,
    loop_rounds: 1 << 24,
    target_width: crate::device::LARGEST_SIDE,
    target_height: crate::device::LARGEST_SIDE,
    texture_size: crate::device::LARGEST_SIDE,
    ..Limits::OPENGL_ES
};

static LIMITS: spin::Mutex<Limits> =
    spin::Mutex::new(if cfg!(feature = "std") { OF_A_PROCESS } else { Limits::OPENGL_ES });

#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_egl_set_limit(name: *const c_char, value: u32) -> c_int {
    // SAFETY: the caller's promise.
    status(unsafe { convert::name(name) }.and_then(|name| lock(&LIMITS).by_name(name).map(|limit| *limit = value)))
}

pub(super) fn limits() -> Limits {
    *lock(&LIMITS)
}

#[cfg(feature = "std")]
pub(super) fn platform() -> Option<&'static dyn Platform> {
    Some(&Environment::get()?.host)
}

#[cfg(not(feature = "std"))]
pub(super) fn platform() -> Option<&'static dyn Platform> {
    Some(&crate::ffi::hooks::Hooked)
}

/// The one that `gfx3d` draws on, with the kernel's GPU.
#[cfg(not(feature = "std"))]
fn adapter() -> Result<crate::device::Adapter> {
    crate::ffi::state::with_gfx(|gfx| Ok(gfx.adapter().clone())).or(Err(Error::BadAlloc))
}

pub(super) fn new_group() -> Result<gl::Group> {
    let adapter = adapter()?;
    Ok(gl::Group::new(adapter.platform(), &limits(), &adapter)?)
}
