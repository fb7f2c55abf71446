//! Where the columns of a cell have their texels, in any row of a level.

use crate::soft::grid::TILE_WIDTH;
use crate::soft::simd::{I32, Lanes, WIDTH, prefetch};
use crate::soft::texture::job::Job;
use crate::soft::texture::unit::Level;

#[derive(Clone, Copy)]
pub(super) struct Columns<S: Lanes> {
    /// The first one's texel, in every lane.
    first: I32<S>,
    /// How many texels each is from that, as a line.
    pub steps: I32<S>,
}

impl<S: Lanes> Columns<S> {
    /// From a line of their texels' numbers.
    #[inline(always)]
    pub fn new(numbers: I32<S>) -> Self {
        let first = numbers.shuffle::<0>(numbers);
        let first = first.low_halves(first);
        Self { first, steps: numbers - first }
    }

    /// The byte at which the first one's texel starts in each of some `rows`.
    #[inline(always)]
    pub fn row_starts(&self, job: &Job<S>, level: &Level, rows: I32<S>) -> I32<S> {
        ((rows.dot_16(level.size & 0xffff) + self.first) << job.texture.texel_shift) + level.start.cast_signed()
    }

    /// Whether [`pick`](Self::pick) finds them all.
    #[inline(always)]
    pub fn are_near(&self) -> bool {
        let in_a_row = self.steps.simd().lane_numbers().swap_middle();
        if S::PERMUTES { (self.steps & -(WIDTH as i32)).eq(0) } else { self.steps.eq(in_a_row) }.all()
    }

    /// From a word of eight texels, from the first one's on, to a line.
    #[inline(always)]
    pub fn pick(&self, words: I32<S>) -> I32<S> {
        if S::PERMUTES { words.permute(self.steps) } else { words.swap_middle() }
    }
}

/// Starts loading what the next tile needs of a `row` of texels with this `size`.
#[inline(always)]
pub(super) fn with_next_tile(row: &[u8], size: usize) -> &[u8] {
    prefetch(row.as_ptr().addr() + TILE_WIDTH * size);
    row
}
