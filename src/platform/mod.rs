//! What the kernel provides: memory, a clock, its SIMD level, its other CPUs and room for code.

#![allow(unsafe_code)]

mod float;
#[cfg(any(test, feature = "std"))]
mod host;
#[cfg(any(test, feature = "std"))]
mod pool;
mod quota;

use core::ptr::NonNull;

pub(crate) use float::DefaultFloatMode;

#[cfg(any(test, feature = "std"))]
pub use host::Host;
pub(crate) use quota::{Account, Quota};

/// The alignment of every block from [`Platform::allocate`].
pub const BLOCK_ALIGNMENT: usize = 16;

/// A set of vector instructions. One of another architecture stands for this one's 128-bit vectors, if it has any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Simd {
    /// Plain Rust, for any architecture and for soft-float targets.
    Portable,
    /// 128-bit vectors, which every x86-64 processor has.
    Sse2,
    /// 256-bit vectors with fused multiply-add.
    Avx2,
    /// The 128-bit vectors of AArch64.
    Neon,
}

/// The services of a kernel. Only memory is required.
///
/// # Safety
///
/// A block from [`allocate`](Self::allocate) is valid for reads and writes of the size asked for, is aligned to
/// [`BLOCK_ALIGNMENT`], and is used by nobody else until it is released. So is one from
/// [`allocate_zeroed`](Self::allocate_zeroed), which holds only zeros. [`parallel`](Self::parallel) returns only after
/// every call of its job has returned. Any CPU may run the copy that [`install_code`](Self::install_code) gives, and it
/// stays as it is until it is removed.
pub unsafe trait Platform: Sync {
    /// A block of `bytes` bytes, which is never 0, or `None` when memory is short. It need not be zeroed.
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>>;

    /// A block of zeros, for an image or a buffer. A platform that maps pages as they are touched saves those that never
    /// are, such as all of a depth buffer that is only drawn into.
    fn allocate_zeroed(&self, bytes: usize) -> Option<NonNull<u8>> {
        const STEP: usize = 8 << 20;
        let block = self.allocate(bytes)?;
        for start in (0..bytes).step_by(STEP) {
            if start > 0 {
                self.relax();
            }
            // SAFETY: that much is left of the block.
            unsafe { block.add(start).write_bytes(0, STEP.min(bytes - start)) };
        }
        Some(block)
    }

    /// Takes a block back.
    ///
    /// # Safety
    ///
    /// `block` is one of so many `bytes` from this platform, and is not used again.
    unsafe fn release(&self, block: NonNull<u8>, bytes: usize);

    /// A clock that never runs backwards, for deadlines and statistics, or `None` without one.
    fn nanoseconds(&self) -> Option<u64> {
        None
    }

    /// The widest registers that the kernel saves when it switches tasks. The processor may have less to offer.
    fn simd(&self) -> Simd {
        if cfg!(target_arch = "aarch64") { Simd::Neon } else { Simd::Sse2 }
    }

    /// How many calls [`parallel`](Self::parallel) can run at once.
    fn threads(&self) -> usize {
        1
    }

    /// Calls `job` once with each of `0..count`, in any order and on any CPUs. No call waits for another.
    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(job);
    }

    /// Called while waiting for a lock or a device, so that the kernel can run something else.
    fn relax(&self) {
        core::hint::spin_loop();
    }

    /// Whether to offer [`install_code`](Self::install_code) machine code for shaders. Otherwise they are interpreted,
    /// which gives the same pictures, and is slower for long shaders.
    fn runs_code(&self) -> bool {
        false
    }

    /// A copy of `code` that the processor may run, at any address. With `None`, that shader is interpreted.
    fn install_code(&self, code: &[u8]) -> Option<NonNull<u8>> {
        _ = code;
        None
    }

    /// Takes such a copy back.
    ///
    /// # Safety
    ///
    /// `copy` came from `install_code` of this platform, for so many `bytes`, and is not used again.
    unsafe fn remove_code(&self, copy: NonNull<u8>, bytes: usize) {
        _ = (copy, bytes);
    }
}

/// Takes `mutex`, and lets the kernel run something else while it waits.
pub(crate) fn lock<'a, T>(platform: &dyn Platform, mutex: &'a spin::Mutex<T>) -> spin::MutexGuard<'a, T> {
    loop {
        match mutex.try_lock() {
            Some(guard) => return guard,
            None => platform.relax(),
        }
    }
}
