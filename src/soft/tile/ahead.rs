//! Loads what a tile will touch last, and the next one first, while the shader keeps the processor busy.

use crate::soft::grid::{TILE_HEIGHT, TILE_WIDTH};
use crate::soft::simd::{CACHE_LINE, prefetch};

const ROW_BYTES: usize = TILE_WIDTH * size_of::<u32>();

/// Addresses, and how many rows of a tile are left at them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Lookahead {
    color: usize,
    pitch: usize,
    depth: usize,
    rows: usize,
}

impl Lookahead {
    /// For the rows of `color`, by their start and pitch, and for a plane of `depth`.
    pub fn new(color: Option<(usize, usize)>, depth: Option<usize>) -> Self {
        let (color, pitch) = color.or(depth.map(|depth| (depth, 0))).unwrap_or_default();
        Self { color, pitch, depth: depth.unwrap_or(color), rows: TILE_HEIGHT }
    }

    /// Two rows at a time are few enough that nothing waits for them.
    #[inline(always)]
    pub fn step(&mut self) {
        if self.rows == 0 {
            return;
        }
        for _ in 0..2 {
            for line in 0..ROW_BYTES / CACHE_LINE {
                prefetch(self.color + line * CACHE_LINE);
                prefetch(self.depth + line * CACHE_LINE);
            }
            (self.color, self.depth, self.rows) = (self.color + self.pitch, self.depth + ROW_BYTES, self.rows - 1);
        }
    }
}
