//! Loads from a different place for each lane. An offset that is out of range reads from some other place in the bytes.

use core::ops::Range;

use super::{I32, Lanes, Row, VECTORS, Words};

/// `bytes`, or zeros if they are too few, and the last offset with `N` bytes to read.
#[inline(always)]
fn readable<const N: usize>(bytes: &[u8]) -> (&[u8], i32) {
    let bytes = if bytes.len() < N { &[0; N] } else { bytes };
    (bytes, i32::try_from(bytes.len() - N).unwrap_or(i32::MAX))
}

/// Eight places in some bytes, each with `N` bytes to read.
#[derive(Clone, Copy)]
pub(crate) struct Places<'a, S, const N: usize, const IS_HELD: bool = false> {
    simd: S,
    bytes: &'a [u8],
    offsets: &'a Words,
}

impl<'a, S: Lanes, const N: usize> Places<'a, S, N> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], offsets: I32<S>, room: &'a mut Words) -> Self {
        let (bytes, last) = readable::<N>(bytes);
        *room = offsets.confine(last).words();
        Self { simd: offsets.1, bytes, offsets: room }
    }

    /// For a loop that reads them many times, and has eight registers to spare.
    #[inline(always)]
    pub fn held(self) -> Places<'a, S, N, true> {
        Places { simd: self.simd, bytes: self.bytes, offsets: self.offsets }
    }
}

impl<'a, S: Lanes, const N: usize, const IS_HELD: bool> Places<'a, S, N, IS_HELD> {
    /// The same places in other `bytes`, which are at least as many.
    #[inline(always)]
    pub fn moved_to(self, bytes: &'a [u8]) -> Self {
        Self { bytes: &bytes[..self.bytes.len()], ..self }
    }

    #[inline(always)]
    pub fn offsets(self) -> I32<S> {
        self.simd.load_int(self.offsets)
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> &'a [u8; N] {
        let offset = &self.offsets.0[lane];
        // SAFETY: `N` bytes follow each offset. Reading that as volatile keeps it in memory: eight loads are cheaper
        // than taking a register apart.
        unsafe {
            let offset = if IS_HELD { *offset } else { core::ptr::read_volatile(offset) };
            &*self.bytes.as_ptr().add(offset as usize).cast()
        }
    }
}

impl<S: Lanes, const IS_HELD: bool> Places<'_, S, 4, IS_HELD> {
    #[inline(always)]
    pub fn words(self) -> I32<S> {
        let mut words = Words::default();
        for lane in 0..8 {
            words.0[lane] = u32::from_le_bytes(*self.at(lane));
        }
        self.simd.load_int(&words)
    }
}

impl<S: Lanes, const IS_HELD: bool> Places<'_, S, 8, IS_HELD> {
    /// The two words at each place, side by side: for lanes 0, 1, 4 and 5, and for the rest.
    #[inline(always)]
    pub fn pairs(self) -> [I32<S>; 2] {
        [
            I32(self.simd.load_quarters([self.at(0), self.at(1), self.at(4), self.at(5)]), self.simd),
            I32(self.simd.load_quarters([self.at(2), self.at(3), self.at(6), self.at(7)]), self.simd),
        ]
    }
}

impl<S: Lanes, const IS_HELD: bool> Places<'_, S, 16, IS_HELD> {
    /// Each of the four words at each place.
    #[inline(always)]
    pub fn four_words(self) -> [I32<S>; 4] {
        transpose([
            self.simd.halves(self.at(0), self.at(4)),
            self.simd.halves(self.at(1), self.at(5)),
            self.simd.halves(self.at(2), self.at(6)),
            self.simd.halves(self.at(3), self.at(7)),
        ])
    }
}

/// The places of several rows of offsets, checked ahead, so that loads need not wait for that.
pub(crate) struct RowPlaces<'a, S, const N: usize> {
    simd: S,
    bytes: &'a [u8],
    rows: &'a [Row],
    /// The vectors that were checked have the bits of `first`, and any of `others`.
    first: usize,
    others: usize,
}

impl<'a, S: Lanes, const N: usize> RowPlaces<'a, S, N> {
    /// For one or both `spans` of `rows`.
    #[inline(always)]
    pub fn new(simd: S, bytes: &'a [u8], rows: &'a mut [Row], spans: Range<usize>) -> Self {
        let (bytes, last) = readable::<N>(bytes);
        let (first, count) = if spans.len() == 1 { (spans.start * S::SPAN % VECTORS, S::SPAN) } else { (0, VECTORS) };
        for row in &mut *rows {
            for span in row.0[first..][..count].chunks_exact_mut(S::SPAN) {
                for vector in 0..S::SPAN {
                    span[vector] = simd.load_int(&span[vector]).confine(last).words();
                }
            }
        }
        Self { simd, bytes, rows, first, others: count - 1 }
    }

    #[inline(always)]
    pub fn get(&self, row: usize, vector: usize) -> Places<'a, S, N> {
        let offsets = &self.rows[row].0[(self.first | vector & self.others) % VECTORS];
        Places { simd: self.simd, bytes: self.bytes, offsets }
    }
}

/// The places of a batch's offsets, checked ahead.
pub(crate) struct BatchPlaces<'a, S, const N: usize> {
    simd: S,
    bytes: &'a [u8],
    offsets: &'a [Words; VECTORS],
}

impl<'a, S: Lanes, const N: usize> BatchPlaces<'a, S, N> {
    #[inline(always)]
    pub fn new(simd: S, bytes: &'a [u8], offsets: &'a mut [Words; VECTORS]) -> Self {
        let (bytes, last) = readable::<N>(bytes);
        for vector in 0..VECTORS {
            offsets[vector] = simd.load_int(&offsets[vector]).confine(last).words();
        }
        Self { simd, bytes, offsets }
    }

    #[inline(always)]
    pub fn get(&self, vector: usize) -> Places<'a, S, N> {
        Places { simd: self.simd, bytes: self.bytes, offsets: &self.offsets[vector % VECTORS] }
    }
}

impl<S: Lanes> I32<S> {
    /// The word at each lane's byte offset.
    #[inline(always)]
    pub fn gather(self, bytes: &[u8]) -> Self {
        Places::new(bytes, self, &mut Words::default()).words()
    }

    /// The first and the second word at each lane's byte offset.
    #[inline(always)]
    pub fn gather2(self, bytes: &[u8]) -> [Self; 2] {
        let [low, high] = Places::new(bytes, self, &mut Words::default()).pairs();
        [low.shuffle::<0b10_00_10_00>(high), low.shuffle::<0b11_01_11_01>(high)]
    }

    /// Each of the four words at each lane's byte offset.
    #[inline(always)]
    pub fn gather4(self, bytes: &[u8]) -> [Self; 4] {
        Places::new(bytes, self, &mut Words::default()).four_words()
    }

    /// Each of the four words at eight places, `stride` bytes apart from `start` on, if they all lie in `bytes`.
    #[inline(always)]
    pub fn load_strided(simd: S, bytes: &[u8], start: usize, stride: u16) -> Option<[Self; 4]> {
        let stride = usize::from(stride);
        let bytes = bytes.get(start..)?.get(..7 * stride + 16)?;
        let halves = [hidden(bytes.as_ptr()), hidden(bytes[4 * stride..].as_ptr())];
        // SAFETY: 16 bytes follow the place of each lane.
        let at = |lane: usize| unsafe { &*halves[lane / 4].add(lane % 4 * stride).cast() };
        Some(transpose([
            simd.halves(at(0), at(4)),
            simd.halves(at(1), at(5)),
            simd.halves(at(2), at(6)),
            simd.halves(at(3), at(7)),
        ]))
    }

    /// Writes the four words of each lane to one of `slots`, `stride` apart, if they are enough.
    #[inline(always)]
    pub fn store_strided(values: [Self; 4], slots: &mut [[u32; 4]], stride: u8) {
        let stride = usize::from(stride);
        let Some(slots) = slots.get_mut(..=7 * stride) else { return };
        let [a, b, c, d] = transpose(values);
        let pairs: [[[u32; 4]; 2]; 4] = zerocopy::transmute!([a.words(), b.words(), c.words(), d.words()]);
        let start = slots.as_mut_ptr();
        let halves = [start, start.wrapping_add(4 * stride)].map(|half| hidden(half.cast_const()).cast_mut());
        for lane in 0..8 {
            // SAFETY: the slot of each lane is among `slots`.
            unsafe { *halves[lane / 4].add(lane % 4 * stride) = pairs[lane % 4][lane / 4] };
        }
    }
}

/// The same pointer, but the compiler cannot tell. In a loop it would otherwise give each lane a counter of its own,
/// and run out of registers.
#[inline(always)]
fn hidden<T>(#[allow(unused_mut)] mut pointer: *const T) -> *const T {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is no instruction at all.
    unsafe {
        core::arch::asm!("/* {} */", inout(reg) pointer, options(pure, readonly, nostack, preserves_flags));
    }
    pointer
}

/// Transposes each half: vector `n` gets lane `n` of all four, and then lane `n + 4` of all four.
#[inline(always)]
pub(crate) fn transpose<S: Lanes>([a, b, c, d]: [I32<S>; 4]) -> [I32<S>; 4] {
    const FIRST_PAIRS: i32 = 0b01_00_01_00;
    const SECOND_PAIRS: i32 = 0b11_10_11_10;
    let (ab_low, ab_high, cd_low, cd_high) = (a.zip_low_32(b), a.zip_high_32(b), c.zip_low_32(d), c.zip_high_32(d));
    [
        ab_low.shuffle::<FIRST_PAIRS>(cd_low),
        ab_low.shuffle::<SECOND_PAIRS>(cd_low),
        ab_high.shuffle::<FIRST_PAIRS>(cd_high),
        ab_high.shuffle::<SECOND_PAIRS>(cd_high),
    ]
}
