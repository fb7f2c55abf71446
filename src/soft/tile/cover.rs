//! The blocks that a triangle covers.
//!
//! A small triangle tries each block of its box. A large one first looks at the tile's cells, a row of them in each
//! vector, and skips those that it misses or is hidden in.

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::cells::{CELL_ROWS, CELL_SIDE, Cell, CellSet, MaxDepths};
use super::coords::PixelCoords;
use super::setup::{Setup, SmallEdge};
use crate::soft::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, LANE_X, LANE_Y, SIDE_BLOCKS, pair};
use crate::soft::simd::{F32, I32, Lanes, apart};

/// The part of a block that one triangle covers.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C, align(4))]
pub(super) struct Fragment {
    pub block: u8,
    pub lanes: u8,
    /// Its triangle's place in the run.
    pub triangle: u16,
}

/// Takes the blocks of a triangle.
pub(super) trait Visitor<S: Lanes> {
    /// The lanes whose sign is set in `outside` are not covered. `depth` has the bits of floats.
    fn block(&mut self, block: usize, outside: I32<S>, depth: I32<S>);

    /// Comes after the blocks of each cell of a large triangle.
    #[inline(always)]
    fn end_cell(&mut self, _cell: Cell) {}
}

/// Visits each block in the box of a small triangle.
#[inline(always)]
pub(super) fn small<S: Lanes>(triangle: Setup<S>, coords: &PixelCoords, visitor: &mut impl Visitor<S>) {
    let simd = triangle.simd;
    if triangle.triangle().is_parallelogram() {
        return apart!(simd.confined(small_parallelogram(triangle, coords, visitor)));
    }
    let edges = [triangle.small_edge(0), triangle.small_edge(1), triangle.small_edge(2)];
    walk_box(
        triangle,
        edges,
        coords,
        visitor,
        #[inline(always)]
        |values| outside_any(values),
    );
}

/// Opposite edges add up to a constant, so one comparison tells whether a pixel is between them.
#[inline(always)]
fn small_parallelogram<S: Lanes>(triangle: Setup<S>, coords: &PixelCoords, visitor: &mut impl Visitor<S>) {
    let mut edges = [triangle.small_edge(0), triangle.small_edge(2)];
    let sums = [edges[0].start + triangle.small_edge(3).start, edges[1].start + triangle.small_edge(1).start];
    if (sums[0] | sums[1]).any() {
        return;
    }
    // With their signs flipped, numbers compare as unsigned ones, among which the negative ones are the largest.
    edges[0].start = edges[0].start ^ i32::MIN;
    edges[1].start = edges[1].start ^ i32::MIN;
    let limits = [sums[0] ^ i32::MIN, sums[1] ^ i32::MIN];
    walk_box(
        triangle,
        edges,
        coords,
        visitor,
        #[inline(always)]
        |[first, second]| first.gt(limits[0]) | second.gt(limits[1]),
    );
}

/// A sign bit where any of the edges' `values` has one.
#[inline(always)]
fn outside_any<S: Lanes, const EDGES: usize>(values: [I32<S>; EDGES]) -> I32<S> {
    let mut outside = values[0];
    for at in 1..EDGES {
        outside = outside | values[at];
    }
    outside
}

#[inline(always)]
fn stepped<S: Lanes, const EDGES: usize>(mut values: [I32<S>; EDGES], steps: &[I32<S>; EDGES]) -> [I32<S>; EDGES] {
    for at in 0..EDGES {
        values[at] = values[at] + steps[at];
    }
    values
}

/// `outside` may still lack the pixels that the pass cuts off.
#[inline(always)]
fn visit<S: Lanes>(
    visitor: &mut impl Visitor<S>,
    cut: Option<&PixelCoords>,
    block: usize,
    outside: I32<S>,
    depth: F32<S>,
) {
    let outside = match cut {
        Some(coords) => outside | coords.pairs(depth.simd(), block as u8),
        None => outside,
    };
    visitor.block(block, outside, depth.as_int());
}

/// `outside` gives a sign bit for each pixel that the values of `edges` leave out.
#[inline(always)]
fn walk_box<S: Lanes, const EDGES: usize>(
    triangle: Setup<S>,
    edges: [SmallEdge<S>; EDGES],
    coords: &PixelCoords,
    visitor: &mut impl Visitor<S>,
    outside: impl Fn([I32<S>; EDGES]) -> I32<S>,
) {
    let (simd, depth, [first, last]) = (triangle.simd, triangle.depth(), triangle.blocks());
    let (zero, lanes) = (simd.int(0), simd.ints(LANE_X).pair_with(simd.ints(LANE_Y)));
    let (mut starts, mut right, mut up) = ([zero; EDGES], [zero; EDGES], [zero; EDGES]);
    for at in 0..EDGES {
        let SmallEdge { start, steps } = edges[at];
        starts[at] = start + steps.dot_16(lanes);
        right[at] = steps.dot_16(pair(BLOCK_WIDTH as i32, 0));
        up[at] = steps.dot_16(pair(0, BLOCK_HEIGHT as i32));
    }
    let cut = coords.cuts_blocks().then_some(coords);
    let (mut bottom, lowest, last) = (usize::from(first), coords.y(simd, first), usize::from(last));
    // Nothing can predict the ends of short loops, so the smallest triangles all take one stamp.
    if last == bottom + SIDE_BLOCKS + 1 && cut.is_none() {
        for side in 0..2 {
            let depths = depth.column(coords.x(simd, (bottom + side) as u8));
            visitor.block(bottom + side, outside(starts), depths.at(lowest).as_int());
            let above = depths.at(lowest + BLOCK_HEIGHT as f32);
            visitor.block(bottom + side + SIDE_BLOCKS, outside(stepped(starts, &up)), above.as_int());
            starts = stepped(starts, &right);
        }
        return;
    }
    // Boxes have more rows of blocks than columns, so the inner loop goes up.
    loop {
        let (mut block, mut values, mut y) = (bottom, starts, lowest);
        let depths = depth.column(coords.x(simd, bottom as u8));
        while block <= last {
            visit(visitor, cut, block, outside(values), depths.at(y));
            block += SIDE_BLOCKS;
            y = y + BLOCK_HEIGHT as f32;
            values = stepped(values, &up);
        }
        if block >= last + SIDE_BLOCKS {
            return;
        }
        bottom += 1;
        starts = stepped(starts, &right);
    }
}

/// Where a large triangle is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    /// The cells that it covers whole.
    pub filled: CellSet,
    /// Those that it may cover in part.
    crossed: CellSet,
}

impl Coverage {
    /// Leaves out the cells where all of `triangle` lies beyond the `farthest` that is there.
    #[inline(always)]
    pub fn of<S: Lanes>(triangle: Setup<S>, coords: &PixelCoords, farthest: Option<&MaxDepths>) -> Self {
        if triangle.triangle().is_parallelogram() {
            Self::with::<S, 4>(triangle, coords, farthest)
        } else {
            Self::with::<S, 3>(triangle, coords, farthest)
        }
    }

    #[inline(always)]
    fn with<S: Lanes, const EDGES: usize>(
        triangle: Setup<S>,
        coords: &PixelCoords,
        farthest: Option<&MaxDepths>,
    ) -> Self {
        const LAST: i32 = CELL_SIDE - 1;
        let (simd, depth) = (triangle.simd, triangle.depth());
        let left = simd.ints([0, 8, 16, 24, 32, 40, 48, 56]);
        // Each edge at the corner of each cell that is most inside it, and at the opposite one.
        let (mut best, mut worst, mut steps) = ([left; EDGES], [left; EDGES], [left; EDGES]);
        for at in 0..EDGES {
            let [start, step_x, step_y] = triangle.edge(at);
            let corner = left * step_x + start;
            best[at] = corner + (step_x.max(0) + step_y.max(0)) * LAST;
            worst[at] = corner + (step_x.min(0) + step_y.min(0)) * LAST;
            steps[at] = simd.int(step_y * CELL_SIDE);
        }
        let nearest = depth.column((left + (depth.step_x.lt(0.0) & LAST)).to_float());
        let (mut touched, mut filled) = ([0; CELL_ROWS], [0; CELL_ROWS]);
        for row in 0..CELL_ROWS {
            let mut missed = outside_any(best);
            if let Some(farthest) = farthest {
                let y = ((depth.step_y.lt(0.0) & LAST) + row as i32 * CELL_SIDE).to_float();
                missed = missed | nearest.at(y).as_int().gt(simd.load_int(&farthest.0[row]));
            }
            touched[row] = !missed.sign_bits();
            filled[row] = !outside_any(worst).sign_bits();
            best = stepped(best, &steps);
            worst = stepped(worst, &steps);
        }
        let (touched, filled) = (CellSet::from_rows(touched) & triangle.cells(), CellSet::from_rows(filled));
        Self { filled: touched & filled & coords.uncut, crossed: touched & !(filled & coords.uncut) }
    }

    /// Visits each block of its cells.
    #[inline(always)]
    pub fn visit<S: Lanes>(self, triangle: Setup<S>, coords: &PixelCoords, visitor: &mut impl Visitor<S>) {
        let simd = triangle.simd;
        apart!(simd.confined(filled(triangle, self.filled, coords, visitor)));
        if self.crossed == CellSet::NONE {
            return;
        }
        if triangle.triangle().is_parallelogram() {
            apart!(simd.confined(crossed::<S, 4>(triangle, self.crossed, coords, visitor)));
        } else {
            apart!(simd.confined(crossed::<S, 3>(triangle, self.crossed, coords, visitor)));
        }
    }
}

/// Visits each block of `cells`, which a large triangle fills.
#[inline(always)]
fn filled<S: Lanes>(triangle: Setup<S>, cells: CellSet, coords: &PixelCoords, visitor: &mut impl Visitor<S>) {
    let (simd, depth) = (triangle.simd, triangle.depth());
    for cell in cells.cells() {
        let columns = [depth.column(coords.x(simd, cell.block(0))), depth.column(coords.x(simd, cell.block(1)))];
        for block in cell.left_blocks() {
            let y = coords.y(simd, block as u8);
            visitor.block(block, simd.int(0), columns[0].at(y).as_int());
            visitor.block(block + 1, simd.int(0), columns[1].at(y).as_int());
        }
        visitor.end_cell(cell);
    }
}

/// Visits each block of `cells`, which the edges of a large triangle or of the pass cross.
#[inline(always)]
fn crossed<S: Lanes, const EDGES: usize>(
    triangle: Setup<S>,
    cells: CellSet,
    coords: &PixelCoords,
    visitor: &mut impl Visitor<S>,
) {
    let (simd, depth, zero) = (triangle.simd, triangle.depth(), triangle.simd.int(0));
    let (mut starts, mut right, mut up) = ([zero; EDGES], [zero; EDGES], [zero; EDGES]);
    for at in 0..EDGES {
        let [start, step_x, step_y] = triangle.edge(at);
        let (step_x, step_y) = (simd.int(step_x), simd.int(step_y));
        starts[at] = step_x * simd.ints(LANE_X) + (step_y & simd.ints(LANE_Y).gt(0)) + start;
        right[at] = step_x << BLOCK_WIDTH.ilog2();
        up[at] = step_y << BLOCK_HEIGHT.ilog2();
    }
    let cut = cells & !coords.uncut != CellSet::NONE;
    for cell in cells.cells() {
        let (x, y, mut values) = (cell.column() as i32 * CELL_SIDE, cell.row() as i32 * CELL_SIDE, starts);
        for (at, value) in values.iter_mut().enumerate() {
            let [_, step_x, step_y] = triangle.edge(at);
            *value = *value + step_x.wrapping_mul(x).wrapping_add(step_y.wrapping_mul(y));
        }
        let columns = [depth.column(coords.x(simd, cell.block(0))), depth.column(coords.x(simd, cell.block(1)))];
        for block in cell.left_blocks() {
            let y = coords.y(simd, block as u8);
            let mut outside = [outside_any(values), outside_any(stepped(values, &right))];
            if cut {
                outside =
                    [outside[0] | coords.pairs(simd, block as u8), outside[1] | coords.pairs(simd, block as u8 + 1)];
            }
            visitor.block(block, outside[0], columns[0].at(y).as_int());
            visitor.block(block + 1, outside[1], columns[1].at(y).as_int());
            values = stepped(values, &up);
        }
        visitor.end_cell(cell);
    }
}
