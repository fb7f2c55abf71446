//! Compute shaders on the CPU.

use core::ffi::c_int;
use core::ptr::null_mut;

use crate::chrisos::{ShShader, options_for};
use crate::compute::{Binding, Kernel};
use crate::csir::Dialect;
use crate::ffi::convert::{list, slice, slice_mut, status};
use crate::ffi::hooks::Hooked;
use crate::ffi::state::{BAD_ARGUMENT, noted, options};
use crate::mem::{HeapVec, Shared, with_scratch};

type ChrisgfxKernel = Kernel;

/// A buffer or a storage image of a compute shader. The memory of one that is written overlaps no other's.
#[repr(C)]
pub struct ChrisgfxBinding {
    pub group: u32,
    pub binding: u32,
    /// The caller's memory, which is only read if `read_only` is not 0.
    pub words: *mut u32,
    pub word_count: usize,
    pub read_only: c_int,
    /// The width, height and layers of an image, or zeros for a buffer.
    pub image_size: [u32; 3],
}

impl ChrisgfxBinding {
    /// # Safety
    ///
    /// `words` is null, or points to `word_count` words that nothing else writes, or uses at all if they are written.
    unsafe fn to_rust(&self) -> Option<Binding<'_>> {
        let &Self { group, binding, words, word_count, read_only, image_size } = self;
        // SAFETY: as promised above.
        Some(unsafe {
            match (image_size, read_only) {
                ([0, 0, 0], 0) => Binding::buffer(group, binding, slice_mut(words, word_count)?),
                ([0, 0, 0], _) => Binding::read_only(group, binding, slice(words, word_count)?),
                (size, 0) => Binding::image(group, binding, size, slice_mut(words, word_count)?),
                _ => return None,
            }
        })
    }
}

/// Prepares a compute shader, which was read as CSIR or loaded, to run. NULL if it cannot. The shader may then be freed.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_kernel_create(s: Option<&ShShader>) -> *mut ChrisgfxKernel {
    let create = || {
        let shader = noted(s.and_then(ShShader::shader).ok_or(BAD_ARGUMENT))?;
        let limits = options_for(Dialect::Csir, &options()).limits;
        let prepared = with_scratch(&Hooked, limits.scratch_bytes(), |scratch| {
            shader.module(scratch).map(|module| Kernel::new(&Hooked, &module, &limits))
        });
        let kernel = noted(prepared.flatten()).and_then(noted)?;
        noted(Shared::new(&Hooked, kernel))
    };
    create().map_or(null_mut(), Shared::into_raw)
}

/// Runs `x` by `y` by `z` workgroups on `count` bindings, and returns when they are done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_kernel_dispatch(
    kernel: Option<&ChrisgfxKernel>,
    x: u32,
    y: u32,
    z: u32,
    bindings: *const ChrisgfxBinding,
    count: usize,
) -> c_int {
    let dispatch = || {
        // SAFETY: the caller's promise.
        let (kernel, given) = noted(kernel.zip(unsafe { list(bindings, count) }).ok_or(BAD_ARGUMENT))?;
        let mut bindings = HeapVec::new(&Hooked);
        for binding in given {
            // SAFETY: the caller's promise.
            let binding = noted(unsafe { binding.to_rust() }.ok_or(BAD_ARGUMENT))?;
            noted(bindings.push(binding))?;
        }
        noted(kernel.dispatch([x, y, z], &bindings))
    };
    status(dispatch())
}

/// Frees a kernel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_kernel_free(kernel: *mut ChrisgfxKernel) {
    // SAFETY: the caller's promise: every kernel comes from `into_raw`.
    drop(unsafe { Shared::from_raw(kernel) });
}
