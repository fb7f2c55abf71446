//! Rows: one scalar for each lane of a batch.

use core::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{F32, Lanes, WIDTH, Words};

/// The vectors of a row.
pub(crate) const VECTORS: usize = 8;

/// The vertices or pixels of a batch. For derivatives, each four are a quad: (x, y), (x + 1, y), (x, y + 1) and
/// (x + 1, y + 1), with y as the fragment coordinate counts it.
pub(crate) const LANES: usize = VECTORS * WIDTH;

/// One scalar, for each lane of a batch. A `bool` is a mask.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [Words; VECTORS]);

impl Row {
    #[inline(always)]
    pub fn lanes(&self) -> &[u32; LANES] {
        zerocopy::transmute_ref!(self)
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [u32; LANES] {
        zerocopy::transmute_mut!(self)
    }
}

/// The place of a row among others.
pub(crate) type RowId = u16;

/// The rows that a routine reads, and the other rows that it writes.
pub(crate) struct Operands<'a> {
    pub rows: &'a mut [Row],
    pub arguments: &'a [RowId; Operands::MOST_ARGUMENTS],
    pub results: [RowId; 4],
    /// The vectors of each row that count.
    pub vectors: Range<usize>,
}

impl Operands<'_> {
    /// A cube look-up has a direction, a depth to compare with, and two gradients.
    pub const MOST_ARGUMENTS: usize = 10;

    /// The result that nobody wants goes here.
    pub const UNWANTED: RowId = 0;

    #[inline(always)]
    pub fn argument<S: Lanes>(&self, simd: S, position: usize, vector: usize) -> F32<S> {
        simd.load_float(&self.rows[usize::from(self.arguments[position])].0[vector % VECTORS])
    }

    #[inline(always)]
    pub fn set_result<S: Lanes>(&mut self, position: usize, vector: usize, value: F32<S>) {
        self.rows[usize::from(self.results[position])].0[vector % VECTORS] = value.words();
    }

    pub fn lanes(&self) -> Range<usize> {
        self.vectors.start * WIDTH..self.vectors.end * WIDTH
    }

    #[inline]
    pub fn argument_lane(&self, position: usize, lane: usize) -> u32 {
        self.rows[usize::from(self.arguments[position])].lanes()[lane]
    }

    #[inline]
    pub fn set_result_lane(&mut self, position: usize, lane: usize, value: u32) {
        self.rows[usize::from(self.results[position])].lanes_mut()[lane] = value;
    }
}
