//! The platform of an ordinary hosted program.

use core::ptr::NonNull;
use std::alloc::{self, Layout};
use std::sync::LazyLock;
use std::time::Instant;

use super::pool::Pool;
use super::{BLOCK_ALIGNMENT, Platform, Simd};

/// The standard library's allocator, clock and threads. On Unix, shaders run as machine code.
#[derive(Debug)]
pub struct Host {
    threads: usize,
    simd: Simd,
    pool: Pool,
    runs_code: bool,
}

impl Host {
    /// A platform that draws on `threads` threads, with no wider vectors than `simd`.
    pub fn new(threads: usize, simd: Simd) -> Self {
        Self { threads: threads.max(1), simd, pool: Pool::new(threads.saturating_sub(1)), runs_code: cfg!(unix) }
    }

    /// The same platform, but one that interprets shaders, as a kernel without executable memory does.
    #[must_use]
    pub fn interpreting(mut self) -> Self {
        self.runs_code = false;
        self
    }

    /// The platform that needs no set-up: one thread, and the widest vectors of the processor.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Host> = LazyLock::new(|| Host::new(1, Simd::Avx2));
        &SHARED
    }
}

// SAFETY: blocks come from the global allocator with the required alignment, and the pool waits for every call.
// Code has a mapping of its own, which cannot be written.
unsafe impl Platform for Host {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        let layout = Layout::from_size_align(bytes.max(1), BLOCK_ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc(layout) })
    }

    fn allocate_zeroed(&self, bytes: usize) -> Option<NonNull<u8>> {
        let layout = Layout::from_size_align(bytes.max(1), BLOCK_ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc_zeroed(layout) })
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        // SAFETY: the caller returns a block that was made with this very layout.
        unsafe { alloc::dealloc(block.as_ptr(), Layout::from_size_align_unchecked(bytes.max(1), BLOCK_ALIGNMENT)) }
    }

    fn nanoseconds(&self) -> Option<u64> {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        Some(START.elapsed().as_nanos() as u64)
    }

    fn simd(&self) -> Simd {
        self.simd
    }

    fn threads(&self) -> usize {
        self.threads
    }

    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        self.pool.run(count, job);
    }

    fn relax(&self) {
        std::thread::yield_now();
    }

    fn runs_code(&self) -> bool {
        self.runs_code
    }

    #[cfg(unix)]
    fn install_code(&self, code: &[u8]) -> Option<NonNull<u8>> {
        use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect};
        let (anywhere, writable) = (core::ptr::null_mut(), ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: the mapping is new, and as long as the code.
        unsafe {
            let copy =
                NonNull::new(mmap_anonymous(anywhere, code.len(), writable, MapFlags::PRIVATE).ok()?)?.cast::<u8>();
            copy.copy_from_nonoverlapping(NonNull::from(code).cast(), code.len());
            let sealed = mprotect(copy.as_ptr().cast(), code.len(), MprotectFlags::READ | MprotectFlags::EXEC);
            sealed.inspect_err(|_| self.remove_code(copy, code.len())).map(|()| copy).ok()
        }
    }

    #[cfg(unix)]
    unsafe fn remove_code(&self, copy: NonNull<u8>, bytes: usize) {
        // SAFETY: the caller returns a whole mapping.
        _ = unsafe { rustix::mm::munmap(copy.as_ptr().cast(), bytes) };
    }
}
