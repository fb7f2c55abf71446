//! How a target is cut up.
//!
//! A *tile* of 64 by 32 pixels is drawn in one go, in the first-level cache. It is 16 by 16 *blocks* of 4 by 2 pixels,
//! row by row. A block is one vector: two quads, side by side.

use super::simd::{I32, Lanes, WIDTH, Words};
use crate::backend::Rect;

pub(super) const TILE_WIDTH: usize = 64;
pub(super) const TILE_HEIGHT: usize = 32;
pub(super) const TILE_PIXELS: usize = TILE_WIDTH * TILE_HEIGHT;
pub(super) const BLOCK_WIDTH: usize = 4;
pub(super) const BLOCK_HEIGHT: usize = 2;
/// The blocks along each side of a tile.
pub(super) const SIDE_BLOCKS: usize = 16;
pub(super) const TILE_BLOCKS: usize = SIDE_BLOCKS * SIDE_BLOCKS;

/// Corners snap to this many bits of a pixel. Pixel centres are whole numbers.
pub(super) const SUBPIXEL_BITS: u32 = 8;
pub(super) const SUBPIXELS: i32 = 1 << SUBPIXEL_BITS;

pub(super) const MOST_SAMPLES: usize = 4;

/// The subpixels from a pixel's centre to each of its samples: the rotated grid that GPUs use.
pub(super) const SAMPLE_OFFSETS: [[i32; 2]; MOST_SAMPLES] = [[-32, -96], [96, -32], [-96, 32], [32, 96]];

/// The column and the row of each lane in its block.
pub(super) const LANE_X: [i32; WIDTH] = [0, 1, 0, 1, 2, 3, 2, 3];
pub(super) const LANE_Y: [i32; WIDTH] = [0, 0, 1, 1, 0, 0, 1, 1];

/// For each set of lanes, a mask with a byte for each.
pub(super) static BYTE_MASKS: [[u8; WIDTH]; 256] = {
    let mut masks = [[0; WIDTH]; 256];
    let mut at = 0;
    while at < 256 * WIDTH {
        masks[at / WIDTH][at % WIDTH] = ((at / WIDTH) >> (at % WIDTH) & 1) as u8 * u8::MAX;
        at += 1;
    }
    masks
};

/// A word for each pixel of a tile. Any `u8` is a block of it.
pub(super) type Plane = [Words; TILE_BLOCKS];

/// The block and the lane of a pixel, from its place in its tile.
#[inline(always)]
pub(super) const fn locate(x: usize, y: usize) -> (usize, usize) {
    (y / BLOCK_HEIGHT * SIDE_BLOCKS + x / BLOCK_WIDTH, (x & 2) * 2 + (y & 1) * 2 + (x & 1))
}

/// The lanes of a pixel's block that are not left of it.
#[inline(always)]
pub(super) fn lanes_from_column(x: i32) -> u8 {
    [0xff, 0xfa, 0xf0, 0xa0][x as usize % BLOCK_WIDTH]
}

#[inline(always)]
pub(super) fn lanes_up_to_column(x: i32) -> u8 {
    [0x05, 0x0f, 0x5f, 0xff][x as usize % BLOCK_WIDTH]
}

#[inline(always)]
pub(super) fn lanes_from_row(y: i32) -> u8 {
    [0xff, 0xcc][y as usize % BLOCK_HEIGHT]
}

#[inline(always)]
pub(super) fn lanes_up_to_row(y: i32) -> u8 {
    [0x33, 0xff][y as usize % BLOCK_HEIGHT]
}

/// From two rows of eight pixels, each after a [`swap_middle`](I32::swap_middle), to their left and their right block,
/// and back.
#[inline(always)]
pub(super) fn interleave<S: Lanes>(first: I32<S>, second: I32<S>) -> [I32<S>; 2] {
    [first.shuffle::<0b01_00_01_00>(second), first.shuffle::<0b11_10_11_10>(second)]
}

/// Two numbers of 16 bits in one word, for the instructions that work on both.
#[inline(always)]
pub(super) const fn pair(x: i32, y: i32) -> i32 {
    x & 0xffff | y << 16
}

/// The tiles of a target, row by row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grid {
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    pub fn covering(width: u32, height: u32) -> Self {
        Self { columns: (width as usize).div_ceil(TILE_WIDTH), rows: (height as usize).div_ceil(TILE_HEIGHT) }
    }

    pub fn tiles(self) -> usize {
        self.columns * self.rows
    }
}

/// A rectangle of pixels, by its first and last column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub low: [i32; 2],
    pub high: [i32; 2],
}

impl Bounds {
    pub fn of_size(width: u32, height: u32) -> Self {
        Rect { x: 0, y: 0, width, height }.into()
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            low: [self.low[0].max(other.low[0]), self.low[1].max(other.low[1])],
            high: [self.high[0].min(other.high[0]), self.high[1].min(other.high[1])],
        }
    }

    pub fn is_empty(self) -> bool {
        self.low[0] > self.high[0] || self.low[1] > self.high[1]
    }

    /// The lanes of the block in this `column` and `row` of them that lie inside. It must reach that block.
    #[inline(always)]
    pub fn lanes_in_block(self, column: usize, row: usize) -> u8 {
        let (left, bottom) = ((column * BLOCK_WIDTH) as i32, (row * BLOCK_HEIGHT) as i32);
        let (right, top) = (left + BLOCK_WIDTH as i32 - 1, bottom + BLOCK_HEIGHT as i32 - 1);
        let across = lanes_from_column(self.low[0].max(left)) & lanes_up_to_column(self.high[0].min(right));
        across & lanes_from_row(self.low[1].max(bottom)) & lanes_up_to_row(self.high[1].min(top))
    }

    /// The part in the tile whose first pixel is `origin`, counted from there.
    pub fn in_tile(self, [x, y]: [i32; 2]) -> Self {
        let moved = Self { low: [self.low[0] - x, self.low[1] - y], high: [self.high[0] - x, self.high[1] - y] };
        moved.within(Self::of_size(TILE_WIDTH as u32, TILE_HEIGHT as u32))
    }
}

impl From<Rect> for Bounds {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { low: [x, y], high: [x.saturating_add_unsigned(width) - 1, y.saturating_add_unsigned(height) - 1] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pixel_is_found_where_its_block_and_lane_say() {
        for (x, y) in (0..TILE_PIXELS).map(|pixel| (pixel % TILE_WIDTH, pixel / TILE_WIDTH)) {
            let (block, lane) = locate(x, y);
            assert_eq!(block % SIDE_BLOCKS * BLOCK_WIDTH + LANE_X[lane] as usize, x);
            assert_eq!(block / SIDE_BLOCKS * BLOCK_HEIGHT + LANE_Y[lane] as usize, y);
        }
    }
}
