//! The platform of an ordinary hosted program.

use core::ptr::NonNull;
use std::alloc::{self, Layout};
use std::sync::LazyLock;
use std::time::Instant;

use super::pool::Pool;
use super::{BLOCK_ALIGNMENT, Platform, Simd};

/// The standard library's allocator, clock and threads.
#[derive(Debug)]
pub struct Host {
    threads: usize,
    simd: Simd,
    pool: Pool,
}

impl Host {
    /// A platform that draws on `threads` threads, with no wider vectors than `simd`.
    pub fn new(threads: usize, simd: Simd) -> Self {
        Self { threads: threads.max(1), simd, pool: Pool::new(threads.saturating_sub(1)) }
    }

    /// The platform that needs no set-up: one thread, and the widest vectors of the processor.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Host> = LazyLock::new(|| Host::new(1, Simd::Avx2));
        &SHARED
    }
}

// SAFETY: blocks come from the global allocator with the required alignment, and the pool waits for every call.
unsafe impl Platform for Host {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        let layout = Layout::from_size_align(bytes.max(1), BLOCK_ALIGNMENT).ok()?;
        // SAFETY: the size is not zero.
        NonNull::new(unsafe { alloc::alloc(layout) })
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        // SAFETY: the caller returns a block that `allocate` made with this very layout.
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
}
