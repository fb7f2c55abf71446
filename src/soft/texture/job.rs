//! One look-up for a batch, and the rows in which its passes leave things for each other.

use core::ops::Range;

use super::{Lookup, Texels, Texture};
use crate::csir::Scalar;
use crate::soft::simd::{Lanes, Operands, Row, SharedArray, SharedRow, apart};

/// What a row of the scratch holds. Some are the first of several.
#[derive(Clone, Copy)]
pub(super) enum Note {
    /// The first level that each lane reads.
    Level,
    /// The weight of the level after that.
    NextShare,
    /// The mask of the lanes whose filter is linear, if they differ.
    Linear,
    /// The fields of each lane's [`Level`](super::unit::Level), if they differ.
    Size,
    Start,
    /// The weights of the left and the right texel, as a pair: in a tap's lower row, and in its upper one.
    Weights,
    /// The width, in the lanes whose right texel is the first of its row, and else 0.
    Seam = Self::Weights as isize + 2,
    /// How much of the result a tap replaces.
    Mix,
    /// The weight of all taps so far.
    Total,
    /// For each of a level's taps, its part of that level's weight.
    Part,
    /// For each of them, its layer.
    Layer = Self::Part as isize + 3,
    /// Two coordinates, on a cube's face.
    Projected = Self::Layer as isize + 3,
    /// Three coordinates, which only need to be clamped or repeated.
    Adjusted = Self::Projected as isize + 2,
    /// Two coordinates each on two more faces.
    Neighbours = Self::Adjusted as isize + 3,
    /// The reader's slots, where several results may want one.
    Slots = Self::Neighbours as isize + 4,
    /// The share of a tap's right texels, and that of its upper ones, as floats.
    Shares = Self::Slots as isize + 4,
    /// Four words of each of its four texels.
    Words = Self::Shares as isize + 2,
    /// For each slot of an upright tap, two rows with a vector for each row of texels.
    Lines = Self::Words as isize + 16,
}

const NOTES: usize = Note::Lines as usize + 8;

/// The byte offset of a tap's left texel, in its lower row and in its upper one.
pub(super) type Offsets = [Row; 2];

pub(crate) const SCRATCH_ROWS: usize = NOTES + 2;

/// Rows that a look-up may overwrite.
pub(crate) type Scratch = [Row; SCRATCH_ROWS];

#[inline(always)]
pub(super) fn divide(scratch: &mut Scratch) -> (SharedArray<'_, NOTES>, &mut Offsets) {
    let (offsets, notes) = scratch.split_at_mut(2);
    (SharedArray::new(&mut notes.as_chunks_mut().0[0]), &mut offsets.as_chunks_mut().0[0])
}

pub(super) struct Job<'a, S> {
    pub simd: S,
    pub texture: &'a Texture,
    pub texels: Texels<'a>,
    pub lookup: &'a Lookup,
    pub operands: Operands<'a>,
    notes: SharedArray<'a, NOTES>,
    /// Where each of the reader's slots goes.
    pub slots: [SharedRow<'a>; 4],
}

impl<'a, S: Lanes> Job<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        texture: &'a Texture,
        texels: Texels<'a>,
        lookup: &'a Lookup,
        operands: Operands<'a>,
        notes: SharedArray<'a, NOTES>,
    ) -> Self {
        let mut job = Self { simd, texture, texels, lookup, operands, notes, slots: [operands.unwanted(); 4] };
        job.turn_to(lookup, operands);
        job
    }

    /// Stands for another look-up in the same texture from now on.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "only counted loops are sure to be unrolled")]
    pub fn turn_to(&mut self, lookup: &'a Lookup, operands: Operands<'a>) {
        self.lookup = lookup;
        self.operands = operands;
        if let Some(results) = &self.texture.results {
            for slot in 0..4 {
                self.slots[slot] = operands.result(results[slot].into());
            }
        } else {
            core::hint::cold_path();
            for slot in 0..4 {
                self.slots[slot] = self.nth_note(Note::Slots, slot);
            }
        }
    }

    #[inline(always)]
    pub fn vectors(&self) -> Range<usize> {
        self.operands.vectors(self.simd)
    }

    #[inline(always)]
    pub fn spans(&self) -> Range<usize> {
        self.operands.spans(self.simd)
    }

    #[inline(always)]
    pub fn wants(&self, slot: usize) -> bool {
        !self.slots[slot % 4].is(self.operands.unwanted())
    }

    #[inline(always)]
    pub fn note(&self, note: Note) -> SharedRow<'a> {
        self.nth_note(note, 0)
    }

    #[inline(always)]
    pub fn nth_note(&self, first: Note, number: usize) -> SharedRow<'a> {
        self.notes.row(first as usize + number)
    }

    /// The row with one `word` of the texel in one `corner` of a tap.
    #[inline(always)]
    pub fn texel_word(&self, corner: usize, word: usize) -> SharedRow<'a> {
        self.nth_note(Note::Words, word % 4 * 4 + corner)
    }

    /// Fills the results that the reader did not.
    #[inline(always)]
    pub fn complete(&self) {
        let (simd, job) = (self.simd, self);
        if self.texture.indirect_results & self.operands.wanted_results() != 0 {
            apart!(simd.outlined_on(job, job.fill_indirect_results()));
        }
    }

    #[inline(always)]
    fn fill_indirect_results(&self) {
        let simd = self.simd;
        for position in (0..4).filter(|&position| self.operands.wants(position)) {
            let (slot, result) = (self.texture.slots[position], self.operands.result(position));
            match self.slots.get(usize::from(slot)) {
                Some(source) if source.is(result) => {}
                Some(source) => {
                    for vector in self.vectors() {
                        result.set(vector, source.get(simd, vector));
                    }
                }
                None => {
                    let is_float = self.texture.descriptor.format.scalar() == Scalar::Float;
                    let one = if is_float { 1.0 } else { f32::from_bits(1) };
                    self.operands.fill_result(position, simd.float(if slot == Texture::ONE { one } else { 0.0 }));
                }
            }
        }
    }
}
