//! The texels that the linear filter of a cell touches.

use super::columns::{Columns, with_next_tile};
use crate::soft::simd::{I32, Lanes, Places, WIDTH, Words};
use crate::soft::texture::job::Job;
use crate::soft::texture::unit::Level;

/// Enough for a picture of half the size.
pub(super) const MOST_ROWS: u32 = 16;

#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    /// From its first, to more than a vector of texels past its last.
    bytes: &'a [u8],
    pitch: usize,
    /// The number of its first row, and how many it has.
    pub lowest: u32,
    pub rows: u32,
    /// How many texels the last column is from the first.
    reach: usize,
}

impl<'a> Strip<'a> {
    /// From the `columns` and the `rows` of the lower left texels, if those are in order and near enough.
    #[inline(always)]
    pub fn new<S: Lanes>(
        job: &Job<'a, S>,
        level: &Level,
        columns: &Columns<S>,
        rows: I32<S>,
        mixes_rows: bool,
    ) -> Option<Self> {
        let simd = job.simd;
        let [first, .., last] = rows.words().0;
        let (lowest, spanned) = (first.min(last), first.abs_diff(last));
        let (rows, rightmost) = (rows - lowest.cast_signed(), columns.steps.words().0[WIDTH - 1]);
        let out_of_order = rows
            | (simd.int(spanned.cast_signed()) - rows)
            | columns.steps
            | (simd.int(rightmost.cast_signed()) - columns.steps);
        if out_of_order.any() || spanned + 2 > MOST_ROWS {
            return None;
        }
        let height = (level.size >> 16).cast_unsigned();
        let rows = (spanned + 1 + u32::from(mixes_rows)).min(height - lowest);
        let start = columns.row_starts(job, level, simd.int(lowest.cast_signed())).words().0[0] as usize;
        let (shift, reach) = (job.texture.texel_shift, rightmost as usize);
        let pitch = (level.size as usize & 0xffff) << shift;
        let len = (rows as usize - 1) * pitch + ((reach + WIDTH + 1) << shift);
        Some(Self { bytes: job.texels.bytes.get(start..start + len)?, pitch, lowest, rows, reach })
    }

    /// Its bytes from the start of a `row` on, whose texels have this `size`.
    #[inline(always)]
    pub fn row(&self, row: u32, size: usize) -> &'a [u8] {
        with_next_tile(&self.bytes[row as usize * self.pitch..], size)
    }

    /// Where the `columns` are in its first row.
    #[inline(always)]
    pub fn places<S: Lanes, const N: usize>(
        &self,
        columns: &Columns<S>,
        size: usize,
        room: &'a mut Words,
    ) -> Places<'a, S, N, true> {
        Places::new(&self.bytes[..self.reach * size + N], columns.steps << size.ilog2(), room).held()
    }
}
