//! The home of a GPU that C has described.

use core::ffi::c_int;

use super::convert::status;
use super::hooks::Hooked;
use super::state::{SILENT, lock, with_gfx};
use crate::mem::Shared;
use crate::virgl::Gpu;

/// A GPU of any type that `gfx3d` has borrowed, and how to free it.
struct Lent {
    gpu: *mut (),
    free: unsafe fn(*mut ()),
}

// SAFETY: a `Gpu` is `Send`, and this is only ever used to drop one.
unsafe impl Send for Lent {}

impl Drop for Lent {
    fn drop(&mut self) {
        // SAFETY: `free` goes with `gpu`, and a `Lent` is dropped only once `gfx3d` has let go of it.
        unsafe { (self.free)(self.gpu) }
    }
}

/// Changed only under the lock of `gfx3d`.
static LENT: spin::Mutex<Option<Lent>> = spin::Mutex::new(None);

/// Offers `gpu` to the next boot, and frees the one before.
pub(super) fn install<G: Gpu + 'static>(gpu: G) -> c_int {
    unsafe fn free<G>(gpu: *mut ()) {
        // SAFETY: it came from `into_raw` below.
        drop(unsafe { Shared::from_raw(gpu.cast::<G>()) });
    }
    status(with_gfx(SILENT, |gfx| {
        let gpu = Shared::new(&Hooked, gpu)?.into_raw();
        let lent = Lent { gpu: gpu.cast(), free: free::<G> };
        // SAFETY: nothing else refers to the new block, and `gfx` keeps the reference only if this succeeds.
        gfx.attach_gpu(unsafe { &mut *gpu })?;
        *lock(&LENT) = Some(lent);
        Ok(())
    }))
}

/// Frees the GPU, and `gfx` before it.
pub(super) fn tear_down(gfx: &mut Option<crate::gfx3d::Gfx3d>) {
    *gfx = None;
    *lock(&LENT) = None;
}
