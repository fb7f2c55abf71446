//! Sets rows of texels, or some of their bits.

use super::convert::words::MOST_TEXEL_BYTES;

/// A texel of a format that can be drawn into, as often as fits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RepeatedTexel(u128);

impl RepeatedTexel {
    pub const ONES: Self = Self(u128::MAX);

    /// From the words of a texel of `size` bytes.
    pub fn new(words: [u32; 4], size: usize) -> Self {
        let texel: [u8; MOST_TEXEL_BYTES] = zerocopy::transmute!(words.map(u32::to_le));
        Self(u128::from_le_bytes(core::array::from_fn(|at| texel[at % size])))
    }

    /// The words of its first texel.
    pub fn words(self) -> [u32; 4] {
        core::array::from_fn(|word| (self.0 >> (32 * word)) as u32)
    }

    /// Sets every texel of `row`.
    pub fn fill(self, row: &mut [u8]) {
        // A build for size would not unroll the stores by itself.
        let line = [self.0.to_le_bytes(); 4];
        let (lines, rest) = row.as_chunks_mut::<{ 4 * MOST_TEXEL_BYTES }>();
        for place in lines {
            place.copy_from_slice(line.as_flattened());
        }
        rest.copy_from_slice(&line.as_flattened()[..rest.len()]);
    }

    /// Sets the bits of `mask` in every texel of `row`.
    pub fn fill_masked(self, mask: Self, row: &mut [u8]) {
        if mask == Self::ONES {
            return self.fill(row);
        }
        mask.merge_with(row, |_| self.0);
    }

    /// Takes these bits of each texel of `row` from `new`, which may be read a little further.
    pub fn merge(self, new: &[u8], row: &mut [u8]) {
        self.merge_with(row, |at| u128::from_le_bytes(new.as_chunks().0[at]));
    }

    fn merge_with(self, row: &mut [u8], new: impl Fn(usize) -> u128) {
        let (chunks, rest) = row.as_chunks_mut();
        for (at, chunk) in chunks.iter_mut().enumerate() {
            *chunk = (u128::from_le_bytes(*chunk) & !self.0 | new(at) & self.0).to_le_bytes();
        }
        for (at, byte) in rest.iter_mut().enumerate() {
            *byte ^= (*byte ^ (new(chunks.len()) >> (8 * at)) as u8) & (self.0 >> (8 * at)) as u8;
        }
    }
}
