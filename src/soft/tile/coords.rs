//! Where the pixels of each block are in the tile, and which of them a pass must leave alone.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::cells::CellSet;
use crate::soft::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, Bounds, LANE_X, LANE_Y, SIDE_BLOCKS};
use crate::soft::simd::{F32, I32, Lanes, Words};

/// What depends on the column of a block alone, or on its row.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct Lines {
    /// The column or row of each pixel.
    floats: [Words; SIDE_BLOCKS],
    /// The same in the low half for a column, or in the high half for a row. The sign is set outside the pass.
    halves: [Words; SIDE_BLOCKS],
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct PixelCoords {
    columns: Lines,
    rows: Lines,
    /// The bounds that it was made for, and a 1.
    made_for: [i32; 5],
    /// The cells that lie wholly within those.
    pub uncut: CellSet,
    /// Not 0 if they cut through blocks.
    cuts_blocks: u32,
    padding: u32,
}

impl PixelCoords {
    #[inline(always)]
    pub fn set<S: Lanes>(&mut self, simd: S, bounds @ Bounds { low, high }: Bounds) {
        let key = [low[0], low[1], high[0], high[1], 1];
        if core::mem::replace(&mut self.made_for, key) == key {
            return;
        }
        self.uncut = CellSet::within(bounds);
        self.cuts_blocks = 0;
        for (axis, lines) in [&mut self.columns, &mut self.rows].into_iter().enumerate() {
            let (mut places, step) = (simd.ints([LANE_X, LANE_Y][axis]), [BLOCK_WIDTH, BLOCK_HEIGHT][axis] as i32);
            self.cuts_blocks |= ((low[axis] | (high[axis] + 1)) % step).cast_unsigned();
            for (floats, halves) in lines.floats.iter_mut().zip(&mut lines.halves) {
                let outside = (places.lt(low[axis]) | places.gt(high[axis])) & i32::MIN;
                *floats = places.to_float().words();
                *halves = (places << (16 * axis as u32) | outside).words();
                places = places + step;
            }
        }
    }

    pub fn cuts_blocks(&self) -> bool {
        self.cuts_blocks != 0
    }

    /// The column of each pixel of `block`.
    #[inline(always)]
    pub fn x<S: Lanes>(&self, simd: S, block: u8) -> F32<S> {
        simd.load_float(&self.columns.floats[usize::from(block) % SIDE_BLOCKS])
    }

    /// Their rows.
    #[inline(always)]
    pub fn y<S: Lanes>(&self, simd: S, block: u8) -> F32<S> {
        simd.load_twice(&self.rows.floats[usize::from(block) / SIDE_BLOCKS])
    }

    /// Both.
    #[inline(always)]
    pub fn centres<S: Lanes>(&self, simd: S, block: u8) -> [F32<S>; 2] {
        [self.x(simd, block), self.y(simd, block)]
    }

    /// The column and the row of one pixel of `block`, in every lane.
    #[inline(always)]
    pub fn pixel<S: Lanes>(&self, simd: S, block: u8, lane: usize) -> [F32<S>; 2] {
        // Lanes in one column, or in one row, read the same word, so that it is loaded once.
        let x = self.columns.floats[usize::from(block) % SIDE_BLOCKS].0[lane & !2];
        let y = self.rows.floats[usize::from(block) / SIDE_BLOCKS].0[lane & 2];
        [simd.float(f32::from_bits(x)), simd.float(f32::from_bits(y))]
    }

    /// Columns and rows as pairs, whose sign is set outside the pass.
    #[inline(always)]
    pub fn pairs<S: Lanes>(&self, simd: S, block: u8) -> I32<S> {
        simd.load_int(&self.columns.halves[usize::from(block) % SIDE_BLOCKS])
            | simd.load_int(&self.rows.halves[usize::from(block) / SIDE_BLOCKS])
    }
}
