//! Tints lines of texels and blends them into the tile.

use crate::soft::convert::bytes::Products;
use crate::soft::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, Bounds, Plane, SIDE_BLOCKS, TILE_WIDTH};
use crate::soft::simd::{CACHE_LINE, I32, Lanes, apart, prefetch};
use crate::soft::tile::output::{BlendLoop, Combine};
use crate::soft::tile::prefetcher::Prefetcher;

const WORD: usize = size_of::<u32>();

/// From a texel's word to the shader's output, in the order of the target's bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Shade {
    /// The bytes that come from the texel, turned left by none, one, two and three bytes.
    pub turned: [i32; 4],
    /// The bytes that are 1 instead. The rest are 0.
    pub ones: i32,
    /// What each is then multiplied by.
    pub tint: i32,
}

impl Shade {
    pub const NONE: Self = Self { turned: [-1, 0, 0, 0], ones: 0, tint: -1 };

    pub fn take(&mut self, byte: usize, from: usize) {
        self.turned[byte.wrapping_sub(from) % 4] |= 0xff << (8 * byte);
    }

    pub fn set_one(&mut self, byte: usize) {
        self.ones |= 0xff << (8 * byte);
    }

    /// Whether [`reorder`](Self::reorder) does it all, as between RGBA and BGRA.
    #[inline(always)]
    fn only_reorders(&self) -> bool {
        self.turned[1] | self.turned[3] == 0 && self.tint == -1
    }

    #[inline(always)]
    fn reorder<S: Lanes>(&self, texels: I32<S>) -> I32<S> {
        texels & self.turned[0] | texels.shuffle_16::<0b10_11_00_01>() & self.turned[2] | self.ones
    }

    #[inline(always)]
    pub fn apply<S: Lanes>(&self, texels: I32<S>) -> I32<S> {
        let mut color = texels & self.turned[0] | self.ones;
        let turns = self.turned[1] | self.turned[2] | self.turned[3] != 0;
        for bytes in 1..if turns { 4 } else { 1 } {
            if self.turned[bytes] != 0 {
                color = color
                    | (texels << (8 * bytes as u32) | texels.shr_unsigned(32 - 8 * bytes as u32)) & self.turned[bytes];
            }
        }
        if self.tint == -1 { color } else { Products::new(color, texels.simd().int(self.tint)).rounded() }
    }
}

/// A word for each pixel of a rectangle. Those around it, as far as its blocks reach, may be read too.
#[derive(Clone, Copy)]
pub(super) struct SourceLines<'a> {
    pub bytes: &'a [u8],
    /// The byte of its first pixel, and the step from one row to the next.
    pub first: usize,
    pub pitch: isize,
}

impl SourceLines<'_> {
    /// Whether all that the blocks of `pixels` reach is there.
    #[inline(always)]
    pub fn reach_around(&self, pixels: Bounds) -> bool {
        let rows = (pixels.high[1] | 1) - (pixels.low[1] & !1);
        let columns = (pixels.high[0] | 3) - (pixels.low[0] & !3) + 1;
        let first = self.first_block(pixels);
        let last = first + rows as isize * self.pitch;
        first.min(last) >= 0 && first.max(last) as usize + columns as usize * WORD <= self.bytes.len()
    }

    /// The byte at which the block of the first of `pixels` starts.
    #[inline(always)]
    fn first_block(&self, pixels: Bounds) -> isize {
        let left = pixels.low[0] as usize % BLOCK_WIDTH * WORD;
        self.first as isize - left as isize - (pixels.low[1] as usize % BLOCK_HEIGHT) as isize * self.pitch
    }
}

pub(super) struct Paint<'a> {
    pub lines: SourceLines<'a>,
    pub shade: Shade,
    pub pixels: Bounds,
    pub plane: &'a mut Plane,
    pub prefetcher: &'a mut Prefetcher,
    /// Whether the lines are a texture's own, and go on in the next tile.
    pub continues: bool,
}

impl BlendLoop for Paint<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S, formula: impl Combine) {
        let Self { lines, shade, pixels, plane, prefetcher, continues } = self;
        let first_column = pixels.low[0] as usize / BLOCK_WIDTH % SIDE_BLOCKS;
        let last_column = pixels.high[0] as usize / BLOCK_WIDTH % SIDE_BLOCKS;
        let first_row = pixels.low[1] as usize / BLOCK_HEIGHT;
        let last_row = pixels.high[1] as usize / BLOCK_HEIGHT;
        let count = last_column + 1 - first_column;
        let mut column_lanes = [u8::MAX; SIDE_BLOCKS];
        column_lanes[0] = pixels.lanes_in_column(first_column);
        column_lanes[count - 1] = pixels.lanes_in_column(last_column);
        let shades = shade != Shade::NONE;
        let only_reorders = shade.only_reorders();
        let is_whole = column_lanes[0] & column_lanes[count - 1] == u8::MAX;
        let mut start = lines.first_block(pixels) as usize;
        for (row, blocks) in (first_row..).zip(&mut plane.as_chunks_mut::<SIDE_BLOCKS>().0[first_row..=last_row]) {
            let lower = &lines.bytes[start..][..count * BLOCK_WIDTH * WORD];
            let upper = &lines.bytes[start.wrapping_add_signed(lines.pitch)..][..count * BLOCK_WIDTH * WORD];
            start = start.wrapping_add_signed(2 * lines.pitch);
            if count > SIDE_BLOCKS / 4 {
                prefetcher.load_pixels();
                for line in (1..=TILE_WIDTH * WORD / CACHE_LINE).filter(|_| continues) {
                    prefetch(lower.as_ptr_range().end.addr() + line * CACHE_LINE - 1);
                    prefetch(upper.as_ptr_range().end.addr() + line * CACHE_LINE - 1);
                }
            }
            let row_lanes = pixels.lanes_in_row(row);
            let blocks = &mut blocks[first_column..][..count];
            let sources = lower.as_chunks().0.iter().zip(upper.as_chunks().0);
            if only_reorders && row_lanes == u8::MAX {
                // It writes the blocks at both ends whole, and then gives them back what they had outside.
                let ends = [simd.load_int(&blocks[0]), simd.load_int(&blocks[count - 1])];
                for (block, (lower, upper)) in blocks.iter_mut().zip(sources) {
                    let texels = simd.halves(lower, upper).swap_middle();
                    let source = if shades { shade.reorder(texels) } else { texels };
                    *block = formula.combine(source, simd.load_int(block)).words();
                }
                for end in 0..if is_whole { 0 } else { 2 } {
                    let at = end * (count - 1);
                    blocks[at] =
                        simd.load_to_update(&blocks[at]).if_else(simd.mask(column_lanes[at]), ends[end]).words();
                }
                continue;
            }
            for ((block, (lower, upper)), lanes) in blocks.iter_mut().zip(sources).zip(&column_lanes) {
                let mut source = simd.halves(lower, upper).swap_middle();
                if shades {
                    source = apart!(simd.confined(shade.apply(source)));
                }
                let old = simd.load_to_update(block);
                *block = formula.combine(source, old).if_else(simd.mask(lanes & row_lanes), old).words();
            }
        }
    }
}
