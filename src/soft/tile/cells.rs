//! A tile is 8 by 4 *cells* of 8 by 8 pixels. A cell fills one batch, and a row of cells one vector.

use core::ops::{BitAnd, BitOr, Not};

use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::soft::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, Bounds, Plane, SIDE_BLOCKS, TILE_BLOCKS, TILE_HEIGHT};
use crate::soft::simd::{Bits, F32, Lanes, VECTORS, WIDTH, Words};

pub(super) const CELL_SIDE: i32 = 8;
pub(super) const CELL_ROWS: usize = TILE_HEIGHT / CELL_SIDE as usize;
const CELLS: usize = CELL_ROWS * WIDTH;

/// The blocks of a cell, from its first: two to a row.
pub(super) const CELL_BLOCKS: [i32; VECTORS] = [0, 1, 16, 17, 32, 33, 48, 49];

#[derive(Clone, Copy, Debug)]
pub(super) struct Cell(u8);

impl Cell {
    /// The cell of a block.
    const fn of(block: usize) -> Self {
        let (x, y) = (block % SIDE_BLOCKS * BLOCK_WIDTH, block / SIDE_BLOCKS * BLOCK_HEIGHT);
        Self((y / CELL_SIDE as usize * WIDTH + x / CELL_SIDE as usize) as u8)
    }

    #[inline(always)]
    pub const fn column(self) -> usize {
        self.0 as usize % WIDTH
    }

    #[inline(always)]
    pub const fn row(self) -> usize {
        self.0 as usize / WIDTH % CELL_ROWS
    }

    /// The first of the two blocks in each of its rows.
    #[inline(always)]
    pub fn left_blocks(self) -> impl Iterator<Item = usize> {
        (0..VECTORS / 2).map(move |row| usize::from(self.block(0)) + row * SIDE_BLOCKS)
    }

    /// The block that a batch of this cell has in `vector`.
    #[inline(always)]
    pub fn block(self, vector: usize) -> u8 {
        (self.row() * (TILE_BLOCKS / CELL_ROWS) + self.column() * (SIDE_BLOCKS / WIDTH)) as u8
            | CELL_BLOCKS[vector] as u8
    }
}

/// A bit for each cell, row by row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub(super) struct CellSet(u32);

/// For each block, the cells that are neither left of it nor below it, and those neither right of it nor above it.
static QUADRANTS: [[u32; 2]; TILE_BLOCKS] = {
    let (mut quadrants, mut at) = ([[0; 2]; TILE_BLOCKS], 0);
    while at < TILE_BLOCKS * CELLS {
        let (own, other) = (Cell::of(at / CELLS), Cell((at % CELLS) as u8));
        quadrants[at / CELLS][0] |= ((other.column() >= own.column() && other.row() >= own.row()) as u32) << other.0;
        quadrants[at / CELLS][1] |= ((other.column() <= own.column() && other.row() <= own.row()) as u32) << other.0;
        at += 1;
    }
    quadrants
};

impl CellSet {
    pub const NONE: Self = Self(0);

    /// The cells that the box from the block `first` to `last` reaches.
    #[inline(always)]
    pub fn spanning(first: u8, last: u8) -> Self {
        Self(QUADRANTS[usize::from(first)][0] & QUADRANTS[usize::from(last)][1])
    }

    /// The cells that lie wholly within `bounds`.
    pub fn within(Bounds { low, high }: Bounds) -> Self {
        let fits = |axis: usize, at: usize| {
            low[axis] <= at as i32 * CELL_SIDE && (at as i32 + 1) * CELL_SIDE - 1 <= high[axis]
        };
        let columns: u8 = (0..WIDTH).map(|column| u8::from(fits(0, column)) << column).sum();
        Self::from_rows(core::array::from_fn(|row| if fits(1, row) { columns } else { 0 }))
    }

    #[inline(always)]
    pub fn from_rows(rows: [u8; CELL_ROWS]) -> Self {
        Self(u32::from_le_bytes(rows))
    }

    #[inline(always)]
    pub fn count(self) -> u64 {
        self.0.count_ones().into()
    }

    #[inline(always)]
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        Bits(self.0).map(|number| Cell(number as u8))
    }
}

impl BitAnd for CellSet {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for CellSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for CellSet {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// For each cell, a depth that none of its pixels is beyond.
#[derive(Clone, Copy, Debug)]
pub(super) struct MaxDepths(pub [Words; CELL_ROWS]);

impl MaxDepths {
    pub const UNKNOWN: Self = Self::all(i32::MAX as u32);

    pub const fn all(depth: u32) -> Self {
        Self([Words([depth; WIDTH]); CELL_ROWS])
    }

    /// Makes the bound of each of `cells` as tight as it can be.
    #[inline(always)]
    pub fn measure<S: Lanes>(&mut self, simd: S, cells: CellSet, depths: &Plane) {
        for cell in cells.cells() {
            let mut farthest = simd.float(0.0);
            for vector in 0..VECTORS {
                farthest = farthest.max(simd.load_float(&depths[usize::from(cell.block(vector))]));
            }
            self.set(cell, farthest);
        }
    }

    /// Takes the farthest lane of `depths` as the bound of `cell`.
    #[inline(always)]
    pub fn set<S: Lanes>(&mut self, cell: Cell, depths: F32<S>) {
        let depths = depths.max(depths.as_int().high_halves(depths.as_int()).as_float());
        let depths = depths.max(depths.shuffle::<0b11_10_11_10>(depths));
        self.0[cell.row()].0[cell.column()] = depths.max(depths.shuffle::<0b01>(depths)).words().0[0];
    }
}
