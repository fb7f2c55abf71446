//! The tiles that a long primitive reaches, which may be few of those in its box.

use super::screen::Corners;
use crate::soft::grid::{SUBPIXELS, TILE_HEIGHT, TILE_WIDTH};
use crate::soft::simd::{Lanes, Words};

/// More pixels than a sample is from its centre, and than rounding can add to that.
const MARGIN: f32 = 0.5;

/// The corners of eight convex polygons, in pixels and in order.
pub(super) struct Outlines([[Words; 2]; 4]);

impl Outlines {
    #[inline(always)]
    pub fn new<S: Lanes>(corners: &Corners<S>) -> Self {
        const AROUND: [usize; 4] = [0, 1, 3, 2];
        let mut points = [[Words::default(); 2]; 4];
        for at in 0..4 {
            let [x, y] = corners.subpixels(AROUND[at]);
            points[at] = [(x.to_float() / SUBPIXELS as f32).words(), (y.to_float() / SUBPIXELS as f32).words()];
        }
        Self(points)
    }

    /// For eight rows of tiles from `row` on, the first of `columns` that the polygon in `lane` may reach, and the one
    /// after the last.
    #[inline(always)]
    pub fn columns<S: Lanes>(&self, simd: S, lane: usize, row: usize, [first, last]: [usize; 2]) -> [Words; 2] {
        let bottom = ((simd.lane_numbers() + row as i32) << TILE_HEIGHT.ilog2()).to_float() - MARGIN;
        let top = bottom + (TILE_HEIGHT as f32 - 1.0 + 2.0 * MARGIN);
        let (mut left, mut right) = (simd.float(f32::MAX), simd.float(f32::MIN));
        for at in 0..4 {
            let ([x, y], [to_x, to_y]) = (self.point(at, lane), self.point((at + 1) % 4, lane));
            // The ends of a level edge are those of its neighbours.
            if y == to_y {
                continue;
            }
            let (low, high) = if y < to_y { (y, to_y) } else { (to_y, y) };
            let slope = (to_x - x) / (to_y - y);
            let (below, above) = ((bottom.max(low) - y) * slope + x, (top.min(high) - y) * slope + x);
            let is_within = bottom.le(high) & top.ge(low);
            left = left.min(below.min(above)).if_else(is_within, left);
            right = right.max(below.max(above)).if_else(is_within, right);
        }
        let (first, end) = (first as f32, last as f32 + 1.0);
        [
            ((left - MARGIN) / TILE_WIDTH as f32).clamp(first, end).truncate_to_int().words(),
            ((right + MARGIN) / TILE_WIDTH as f32 + 1.0).clamp(first, end).truncate_to_int().words(),
        ]
    }

    #[inline(always)]
    fn point(&self, corner: usize, lane: usize) -> [f32; 2] {
        let [x, y] = &self.0[corner];
        [f32::from_bits(x.0[lane]), f32::from_bits(y.0[lane])]
    }
}
