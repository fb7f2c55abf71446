//! Measuring how deep a call goes, by painting the stack below it.

#![allow(unsafe_code)]

use std::hint::black_box;

const PAINTED_WORDS: usize = 32 << 10;
const PAINT: u64 = 0x5ca1_ab1e_c0ff_ee42;

/// Leaves paint in the frame that it returns from, and gives that frame's lowest address.
#[inline(never)]
fn paint() -> *const u64 {
    let mut words = [0; PAINTED_WORDS];
    black_box(&mut words).fill(PAINT);
    black_box(&words).as_ptr()
}

#[inline(never)]
fn call(work: &mut dyn FnMut()) -> usize {
    let marker = 0_u8;
    work();
    std::ptr::from_ref(black_box(&marker)).addr()
}

/// The result of `work`, and the bytes of stack that it took.
#[inline(never)]
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let (mut work, mut result) = (Some(work), None);
    let bottom = paint();
    let top = call(&mut || result = work.take().map(|work| work()));
    let mut untouched = 0;
    // SAFETY: this is the thread's own stack, which stays mapped. The reads are volatile, as its frames are dead.
    while untouched < PAINTED_WORDS && unsafe { bottom.add(untouched).read_volatile() } == PAINT {
        untouched += 1;
    }
    (result.unwrap(), top - (bottom.addr() + 8 * untouched))
}

#[test]
fn a_known_frame_is_measured() {
    let ((), bytes) = measure(|| _ = black_box(&mut [1_u8; 20_000]));
    assert!((20_000..60_000).contains(&bytes), "{bytes}");
}
