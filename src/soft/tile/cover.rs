//! The blocks that a triangle covers.
//!
//! A small triangle tries each block of its box. A large one first looks at the tile's 8 by 4 *cells* of 8 by 8 pixels,
//! a row of them in each vector, and skips those that it misses or is hidden in.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::setup::{DepthPlane, Group, spread};
use crate::soft::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, Bounds, LANE_X, LANE_Y, Plane, SIDE_BLOCKS, TILE_HEIGHT};
use crate::soft::simd::{F32, I32, Lanes, WIDTH, Words};

const CELL_SIDE: i32 = 8;
const CELL_ROWS: usize = TILE_HEIGHT / CELL_SIDE as usize;
pub(super) const CELL_BLOCKS: usize = 8;

/// The part of a block that one triangle covers.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
pub(super) struct Fragment(u32);

impl Fragment {
    #[inline(always)]
    pub fn new(triangle: u32, block: u8, lanes: u8) -> Self {
        Self(triangle << 16 | u32::from(lanes) << 8 | u32::from(block))
    }

    /// Its triangle's place in the run.
    #[inline(always)]
    pub fn triangle(self) -> usize {
        (self.0 >> 16) as usize
    }

    #[inline(always)]
    pub fn block(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    pub fn lanes(self) -> u8 {
        (self.0 >> 8) as u8
    }

    #[inline(always)]
    pub fn with_lanes(self, lanes: u8) -> Self {
        Self(self.0 & !0xff00 | u32::from(lanes) << 8)
    }

    /// Its bits in every lane, with that lane of `lanes` in place of its own.
    #[inline(always)]
    pub fn pixels<S: Lanes>(self, lanes: I32<S>) -> I32<S> {
        lanes.simd().int(self.0.cast_signed()) & !0xff00 | lanes << 8
    }
}

/// What depends on the column of a block alone, or on its row.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Line {
    /// The column or row of each pixel.
    floats: Words,
    /// The same in the low half for a column, or in the high half for a row. The sign is set outside the pass.
    halves: Words,
}

/// Where the pixels of each block are in the tile, and which of them a pass must leave alone.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Chart {
    /// The bounds that it was made for, and a 1.
    made_for: Words,
    columns: [Line; SIDE_BLOCKS],
    rows: [Line; SIDE_BLOCKS],
}

impl Chart {
    #[inline(always)]
    pub fn set<S: Lanes>(&mut self, simd: S, bounds: Bounds) {
        let key = simd.ints([bounds.low[0], bounds.low[1], bounds.high[0], bounds.high[1], 1, 0, 0, 0]).words();
        if core::mem::replace(&mut self.made_for, key) == key {
            return;
        }
        for (axis, lines) in [&mut self.columns, &mut self.rows].into_iter().enumerate() {
            let (mut places, step) = (simd.ints([LANE_X, LANE_Y][axis]), [BLOCK_WIDTH, BLOCK_HEIGHT][axis] as i32);
            for line in lines {
                let outside = (places.lt(bounds.low[axis]) | places.gt(bounds.high[axis])) & i32::MIN;
                *line = Line {
                    floats: places.to_float().words(),
                    halves: (places << (16 * axis as u32) | outside).words(),
                };
                places = places + step;
            }
        }
    }

    #[inline(always)]
    fn lines(&self, block: u8) -> (&Line, &Line) {
        (&self.columns[usize::from(block) % SIDE_BLOCKS], &self.rows[usize::from(block) / SIDE_BLOCKS])
    }

    /// The column and the row of each pixel of `block`.
    #[inline(always)]
    pub fn pixels<S: Lanes>(&self, simd: S, block: u8) -> (F32<S>, F32<S>) {
        let (column, row) = self.lines(block);
        (simd.load_float(&column.floats), simd.load_float(&row.floats))
    }

    /// Both in one word, whose sign is set outside the pass.
    #[inline(always)]
    fn halves<S: Lanes>(&self, simd: S, block: u8) -> I32<S> {
        let (column, row) = self.lines(block);
        simd.load_int(&column.halves) | simd.load_int(&row.halves)
    }
}

/// For each cell, a depth that none of its pixels is beyond.
#[derive(Clone, Copy, Debug)]
pub(super) struct Farthest([Words; CELL_ROWS]);

impl Farthest {
    pub const UNKNOWN: Self = Self::all(i32::MAX as u32);

    pub const fn all(depth: u32) -> Self {
        Self([Words([depth; WIDTH]); CELL_ROWS])
    }

    /// Makes each bound as tight as it can be.
    #[inline(always)]
    pub fn measure<S: Lanes>(&mut self, simd: S, depths: &Plane) {
        for cell in 0..CELL_ROWS * WIDTH {
            let (blocks, mut farthest) = (&depths[usize::from(first_block(cell))..], simd.float(0.0));
            for row in 0..CELL_BLOCKS / 2 {
                farthest = farthest.max(
                    simd.load_float(&blocks[row * SIDE_BLOCKS]).max(simd.load_float(&blocks[row * SIDE_BLOCKS + 1])),
                );
            }
            self.set(cell, farthest);
        }
    }

    /// Takes the farthest lane of `depths` as the bound of `cell`.
    #[inline(always)]
    pub fn set<S: Lanes>(&mut self, cell: usize, depths: F32<S>) {
        let depths = depths.max(depths.as_int().high_halves(depths.as_int()).as_float());
        let depths = depths.max(depths.shuffle::<0b11_10_11_10>(depths));
        self.0[cell / WIDTH % CELL_ROWS].0[cell % WIDTH] = depths.max(depths.shuffle::<0b01>(depths)).words().0[0];
    }
}

/// Takes the blocks of a triangle.
pub(super) trait Visitor<S: Lanes> {
    /// The lanes whose sign is set in `outside` are not covered.
    fn block(&mut self, block: u8, outside: I32<S>);

    /// Comes after the blocks of each cell of a large triangle.
    #[inline(always)]
    fn end_cell(&mut self, _cell: usize) {}
}

/// Visits each block in the box of a small triangle, and gives their count.
#[inline(always)]
pub(super) fn small<S: Lanes>(
    simd: S,
    group: &Group,
    lane: usize,
    chart: &Chart,
    visitor: &mut impl Visitor<S>,
) -> usize {
    let Bounds { low, high } = group.bounds(lane);
    let (left, right) = (low[0] as usize / BLOCK_WIDTH, high[0] as usize / BLOCK_WIDTH);
    let (bottom, top) = (low[1] as usize / BLOCK_HEIGHT, high[1] as usize / BLOCK_HEIGHT);
    let [a, b, c] = &group.edges;
    let starts = [spread(simd, &a.start, lane), spread(simd, &b.start, lane), spread(simd, &c.start, lane)];
    let steps = [spread(simd, &a.steps, lane), spread(simd, &b.steps, lane), spread(simd, &c.steps, lane)];
    // One loop and not two, because the end of each is a branch that nothing can predict.
    let (mut block, last, next_row) =
        (bottom * SIDE_BLOCKS + left, top * SIDE_BLOCKS + right, SIDE_BLOCKS - (right - left));
    let mut count = 0;
    loop {
        let places = chart.halves(simd, block as u8);
        let mut outside = places;
        for edge in 0..3 {
            outside = outside | (starts[edge] + steps[edge].dot_16(places));
        }
        visitor.block(block as u8, outside);
        count += 1;
        if block >= last {
            return count;
        }
        block += core::hint::select_unpredictable(block % SIDE_BLOCKS == right, next_row, 1);
    }
}

/// A bit for each cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells {
    touched: u32,
    /// Those that are covered whole.
    filled: u32,
}

impl Cells {
    /// The cells of a large triangle, but for those where all of `depth` lies beyond what is there.
    #[inline(always)]
    pub fn of<S: Lanes>(
        simd: S,
        group: &Group,
        lane: usize,
        bounds: Bounds,
        depth: Option<(&DepthPlane<S>, &Farthest)>,
    ) -> Self {
        const LAST: i32 = CELL_SIDE - 1;
        let (left, pixels) = (simd.ints([0, 8, 16, 24, 32, 40, 48, 56]), group.bounds(lane));
        let missed_columns = left.gt(pixels.high[0]) | left.lt(pixels.low[0] - LAST);
        let cut_columns = left.lt(bounds.low[0]) | left.gt(bounds.high[0] - LAST);
        // Each edge at the corner of each cell that is most inside it, and at the opposite one.
        let (mut best, mut worst, mut steps) = ([left; 3], [left; 3], [left; 3]);
        for (at, edge) in group.edges.iter().enumerate() {
            let (step_x, step_y) = (edge.step_x.0[lane].cast_signed(), edge.step_y.0[lane].cast_signed());
            let corner = left * step_x + spread(simd, &edge.start, lane);
            best[at] = corner + (step_x.max(0) + step_y.max(0)) * LAST;
            worst[at] = corner + (step_x.min(0) + step_y.min(0)) * LAST;
            steps[at] = simd.int(step_y * CELL_SIDE);
        }
        let mut cells = Self { touched: 0, filled: 0 };
        for row in 0..CELL_ROWS {
            let bottom = row as i32 * CELL_SIDE;
            let mut missed = missed_columns | best[0] | best[1] | best[2];
            if let Some((plane, farthest)) = depth {
                let x = (left + (plane.step_x.lt(0.0) & LAST)).to_float();
                let y = ((plane.step_y.lt(0.0) & LAST) + bottom).to_float();
                missed = missed | plane.at(x, y).gt(simd.load_int(&farthest.0[row]));
            }
            let in_box = (bottom <= pixels.high[1]) & (bottom + LAST >= pixels.low[1]);
            let uncut = (bottom >= bounds.low[1]) & (bottom + LAST <= bounds.high[1]);
            let filled = !(cut_columns | worst[0] | worst[1] | worst[2]).sign_bits();
            cells.touched |= (u32::from(!missed.sign_bits()) * u32::from(in_box)) << (row * WIDTH);
            cells.filled |= (u32::from(filled) * u32::from(uncut)) << (row * WIDTH);
            for at in 0..3 {
                (best[at], worst[at]) = (best[at] + steps[at], worst[at] + steps[at]);
            }
        }
        cells
    }

    /// Visits each block of each cell, and gives their count.
    #[inline(always)]
    pub fn visit<S: Lanes>(
        self,
        simd: S,
        group: &Group,
        lane: usize,
        chart: &Chart,
        visitor: &mut impl Visitor<S>,
    ) -> usize {
        for cell in Bits(self.touched & self.filled) {
            for row in 0..CELL_BLOCKS as u8 / 2 {
                let block = first_block(cell) + row * SIDE_BLOCKS as u8;
                visitor.block(block, simd.int(0));
                visitor.block(block + 1, simd.int(0));
            }
            visitor.end_cell(cell);
        }
        if self.touched & !self.filled != 0 {
            self.visit_crossed(simd, group, lane, chart, visitor);
        }
        self.touched.count_ones() as usize * CELL_BLOCKS
    }

    #[inline(always)]
    fn visit_crossed<S: Lanes>(
        self,
        simd: S,
        group: &Group,
        lane: usize,
        chart: &Chart,
        visitor: &mut impl Visitor<S>,
    ) {
        let zero = simd.int(0);
        let (mut starts, mut right, mut up) = ([zero; 3], [zero; 3], [zero; 3]);
        for (at, edge) in group.edges.iter().enumerate() {
            let (step_x, step_y) = (spread(simd, &edge.step_x, lane), spread(simd, &edge.step_y, lane));
            starts[at] =
                spread(simd, &edge.start, lane) + step_x * simd.ints(LANE_X) + (step_y & simd.ints(LANE_Y).gt(0));
            (right[at], up[at]) = (step_x << BLOCK_WIDTH.ilog2(), step_y << BLOCK_HEIGHT.ilog2());
        }
        for cell in Bits(self.touched & !self.filled) {
            let (x, y) = ((cell % WIDTH) as u32 * CELL_SIDE as u32, (cell / WIDTH) as u32 * CELL_SIDE as u32);
            let mut values = starts;
            for (value, edge) in values.iter_mut().zip(&group.edges) {
                *value = *value
                    + edge.step_x.0[lane]
                        .wrapping_mul(x)
                        .wrapping_add(edge.step_y.0[lane].wrapping_mul(y))
                        .cast_signed();
            }
            for row in 0..CELL_BLOCKS as u8 / 2 {
                let (block, [a, b, c]) = (first_block(cell) + row * SIDE_BLOCKS as u8, values);
                visitor.block(block, a | b | c | chart.halves(simd, block));
                visitor
                    .block(block + 1, (a + right[0]) | (b + right[1]) | (c + right[2]) | chart.halves(simd, block + 1));
                values = [a + up[0], b + up[1], c + up[2]];
            }
            visitor.end_cell(cell);
        }
    }
}

#[inline(always)]
fn first_block(cell: usize) -> u8 {
    (cell / WIDTH % CELL_ROWS * (CELL_BLOCKS / 2 * SIDE_BLOCKS) + cell % WIDTH * 2) as u8
}

/// The numbers of the bits that are set, from the lowest.
pub(super) struct Bits(pub u32);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = core::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }
}
