//! A platform that counts its allocations, those for code too, and fails one on request.

#![allow(unsafe_code, dead_code, reason = "each test program uses its own part")]

use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use chrisgfx::platform::{Host, Platform, Simd};

pub struct Counting {
    host: Host,
    requests: AtomicUsize,
    failing_request: AtomicUsize,
    /// How many requests it refuses from there on.
    refusals: AtomicUsize,
    live_bytes: AtomicUsize,
    parallel_calls: AtomicUsize,
    /// Unless it is 0, it is a clock that goes on by a second whenever it is read.
    seconds: AtomicUsize,
    relaxations: AtomicUsize,
}

impl Counting {
    pub fn new(threads: usize) -> &'static Self {
        let ([requests, live_bytes, parallel_calls], failing_request) = (Default::default(), usize::MAX.into());
        Box::leak(Box::new(Self {
            host: Host::new(threads, Simd::Avx2),
            requests,
            failing_request,
            refusals: 1.into(),
            live_bytes,
            parallel_calls,
            seconds: 0.into(),
            relaxations: 0.into(),
        }))
    }

    pub fn requests(&self) -> usize {
        self.requests.load(Relaxed)
    }

    pub fn live_bytes(&self) -> usize {
        self.live_bytes.load(Relaxed)
    }

    pub fn parallel_calls(&self) -> usize {
        self.parallel_calls.load(Relaxed)
    }

    pub fn start_racing_clock(&self) {
        self.seconds.store(1, Relaxed);
    }

    pub fn relaxations(&self) -> usize {
        self.relaxations.load(Relaxed)
    }

    /// Refuses one request, after granting this many more.
    pub fn fail_after(&self, granted: usize) {
        self.failing_request.store(self.requests() + granted, Relaxed);
    }

    /// Refuses all requests, after granting this many more.
    pub fn run_out_after(&self, granted: usize) {
        self.fail_after(granted);
        self.refusals.store(usize::MAX, Relaxed);
    }

    pub fn has_failed(&self) -> bool {
        self.requests() > self.failing_request.load(Relaxed)
    }

    fn grant(&self, bytes: usize, provide: impl FnOnce() -> Option<NonNull<u8>>) -> Option<NonNull<u8>> {
        assert_ne!(bytes, 0);
        let past = self.requests.fetch_add(1, Relaxed).checked_sub(self.failing_request.load(Relaxed));
        if past.is_some_and(|past| past < self.refusals.load(Relaxed)) {
            return None;
        }
        provide().inspect(|_| _ = self.live_bytes.fetch_add(bytes, Relaxed))
    }
}

// SAFETY: it only passes on what `Host` gives.
unsafe impl Platform for Counting {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        const LITTERED_BYTES: usize = 1 << 16;
        let block = self.grant(bytes, || self.host.allocate(bytes))?;
        // SAFETY: the block is that large. A kernel's memory is not zeroed either.
        unsafe { block.write_bytes(0xa5, bytes.min(LITTERED_BYTES)) };
        Some(block)
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        self.live_bytes.fetch_sub(bytes, Relaxed);
        // SAFETY: the block came from there.
        unsafe { self.host.release(block, bytes) }
    }

    fn nanoseconds(&self) -> Option<u64> {
        (self.seconds.load(Relaxed) > 0).then(|| self.seconds.fetch_add(1, Relaxed) as u64 * 1_000_000_000)
    }

    fn relax(&self) {
        self.relaxations.fetch_add(1, Relaxed);
    }

    fn simd(&self) -> Simd {
        self.host.simd()
    }

    fn threads(&self) -> usize {
        self.host.threads()
    }

    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        self.parallel_calls.fetch_add(1, Relaxed);
        self.host.parallel(count, job);
    }

    fn runs_code(&self) -> bool {
        self.host.runs_code()
    }

    fn install_code(&self, code: &[u8]) -> Option<NonNull<u8>> {
        self.grant(code.len(), || self.host.install_code(code))
    }

    unsafe fn remove_code(&self, copy: NonNull<u8>, bytes: usize) {
        self.live_bytes.fetch_sub(bytes, Relaxed);
        // SAFETY: the copy came from there.
        unsafe { self.host.remove_code(copy, bytes) }
    }
}
