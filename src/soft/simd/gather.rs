//! Loads from a different place for each lane. An offset that is out of range reads the end of the bytes.

use super::{I32, Lanes, Words};

/// Eight places in some bytes, each with `N` bytes to read.
struct Places<'a, const N: usize> {
    bytes: &'a [u8],
    offsets: Words,
}

impl<'a, const N: usize> Places<'a, N> {
    #[inline(always)]
    fn new<S: Lanes>(bytes: &'a [u8], offsets: I32<S>) -> Self {
        let bytes = if bytes.len() < N { &[0; N] } else { bytes };
        let last = u32::try_from(bytes.len() - N).unwrap_or(u32::MAX);
        Self { bytes, offsets: offsets.min_unsigned(last.cast_signed()).words() }
    }

    #[inline(always)]
    fn at(&self, lane: usize) -> &'a [u8; N] {
        // SAFETY: `new` left `N` bytes after each offset. Reading it as volatile keeps it in memory: eight loads are
        // cheaper than taking a register apart.
        unsafe { &*self.bytes.as_ptr().add((&raw const self.offsets.0[lane]).read_volatile() as usize).cast() }
    }
}

impl<S: Lanes> I32<S> {
    /// The word at each lane's byte offset.
    #[inline(always)]
    pub fn gather(self, bytes: &[u8]) -> Self {
        let places = Places::new(bytes, self);
        let mut words = Words::default();
        for lane in 0..8 {
            words.0[lane] = u32::from_le_bytes(*places.at(lane));
        }
        self.1.load_int(&words)
    }

    /// The first and the second word at each lane's byte offset.
    #[inline(always)]
    pub fn gather2(self, bytes: &[u8]) -> [Self; 2] {
        let [low, high] = self.gather_pairs(bytes);
        [low.shuffle::<0b10_00_10_00>(high), low.shuffle::<0b11_01_11_01>(high)]
    }

    /// The two words at each lane's byte offset, side by side: for lanes 0, 1, 4 and 5, and for the rest.
    #[inline(always)]
    pub fn gather_pairs(self, bytes: &[u8]) -> [Self; 2] {
        let (places, simd) = (Places::new(bytes, self), self.1);
        [
            Self(simd.load_quarters([places.at(0), places.at(1), places.at(4), places.at(5)]), simd),
            Self(simd.load_quarters([places.at(2), places.at(3), places.at(6), places.at(7)]), simd),
        ]
    }

    /// Each of the four words at each lane's byte offset.
    #[inline(always)]
    pub fn gather4(self, bytes: &[u8]) -> [Self; 4] {
        let (places, simd) = (Places::new(bytes, self), self.1);
        transpose([
            Self(simd.load_halves(places.at(0), places.at(4)), simd),
            Self(simd.load_halves(places.at(1), places.at(5)), simd),
            Self(simd.load_halves(places.at(2), places.at(6)), simd),
            Self(simd.load_halves(places.at(3), places.at(7)), simd),
        ])
    }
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
