//! Tints lines of texels and blends them into the tile.

use crate::soft::convert::bytes::Products;
use crate::soft::grid::{
    BLOCK_HEIGHT, BLOCK_WIDTH, Bounds, Plane, SIDE_BLOCKS, TILE_WIDTH, lanes_from_column, lanes_from_row,
    lanes_up_to_column, lanes_up_to_row,
};
use crate::soft::simd::{CACHE_LINE, I32, Lanes, Words, apart, prefetch};
use crate::soft::tile::output::{BlendLoop, Combine};
use crate::soft::tile::prefetcher::Prefetcher;

const WORD: usize = size_of::<u32>();

/// Stands for a byte that is not the texel's.
const NO_BYTE: u8 = 0x80;

/// From a texel's word to the shader's output, in the order of the target's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shade {
    /// For each byte, the texel's that it comes from.
    picks: [u8; WORD],
    /// The same as masks: those that come from the texel turned left by none, one, two and three bytes.
    turned: [i32; WORD],
    /// The bytes that are 1 instead. The rest are 0.
    ones: i32,
    /// What each is then multiplied by.
    tint: i32,
}

impl Shade {
    pub const BLACK: Self = Self { picks: [NO_BYTE; WORD], turned: [0; WORD], ones: 0, tint: -1 };
    pub const NONE: Self = Self { picks: [0, 1, 2, 3], turned: [-1, 0, 0, 0], ones: 0, tint: -1 };

    pub fn take(&mut self, byte: usize, from: usize) {
        self.picks[byte] = from as u8;
        self.turned[byte.wrapping_sub(from) % WORD] |= 0xff << (8 * byte);
    }

    pub fn set_one(&mut self, byte: usize) {
        self.ones |= 0xff << (8 * byte);
    }

    #[inline(always)]
    pub fn tinted(self, tint: i32) -> Self {
        Self { tint, ..self }
    }

    #[inline(always)]
    pub fn apply<S: Lanes>(&self, texels: I32<S>) -> I32<S> {
        let simd = texels.simd();
        let mut color = texels;
        if S::PERMUTES {
            let words = simd.ints([0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c, 0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c]);
            color = texels.shuffle_8(words + i32::from_le_bytes(self.picks)) | self.ones;
        } else if self.turned[0] != -1 {
            color = texels & self.turned[0] | texels.shuffle_16::<0b10_11_00_01>() & self.turned[2] | self.ones;
            if self.turned[1] | self.turned[3] != 0 {
                let left = texels << 8 | texels.shr_unsigned(24);
                color = color | left & self.turned[1] | left.shuffle_16::<0b10_11_00_01>() & self.turned[3];
            }
        }
        if self.tint == -1 { color } else { Products::new(color, simd.int(self.tint)).rounded() }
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

/// Some rows of blocks, and their texels.
pub(super) struct Paint<'a> {
    lines: SourceLines<'a>,
    shade: Shade,
    rows: &'a mut [[Words; SIDE_BLOCKS]],
    /// The first block of each that counts, and how many do.
    first_column: usize,
    columns: usize,
    /// The lanes that count in each of those columns, and in the first and the last row.
    column_lanes: [u8; SIDE_BLOCKS],
    row_lanes: [u8; 2],
    prefetcher: &'a mut Prefetcher,
    /// Whether the lines are a texture's own, and go on in the next tile.
    continues: bool,
}

impl<'a> Paint<'a> {
    /// `are_own` tells whether the `lines` are a texture's.
    #[inline(always)]
    pub fn new(
        lines: SourceLines<'a>,
        are_own: bool,
        shade: Shade,
        pixels: Bounds,
        plane: &'a mut Plane,
        prefetcher: &'a mut Prefetcher,
    ) -> Self {
        let first_column = pixels.low[0] as usize / BLOCK_WIDTH % SIDE_BLOCKS;
        let last_column = pixels.high[0] as usize / BLOCK_WIDTH % SIDE_BLOCKS;
        let first_row = pixels.low[1] as usize / BLOCK_HEIGHT;
        let last_row = pixels.high[1] as usize / BLOCK_HEIGHT;
        let mut column_lanes = [u8::MAX; SIDE_BLOCKS];
        column_lanes[0] = lanes_from_column(pixels.low[0]);
        column_lanes[(last_column - first_column) % SIDE_BLOCKS] &= lanes_up_to_column(pixels.high[0]);
        Self {
            lines: SourceLines { first: lines.first_block(pixels) as usize, ..lines },
            shade,
            rows: &mut plane.as_chunks_mut().0[first_row..last_row + 1],
            first_column,
            columns: last_column + 1 - first_column,
            column_lanes,
            row_lanes: [lanes_from_row(pixels.low[1]), lanes_up_to_row(pixels.high[1])],
            prefetcher,
            continues: are_own && pixels.high[0] == TILE_WIDTH as i32 - 1,
        }
    }
}

impl BlendLoop for &mut Paint<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S, formula: impl Combine) {
        /// With more blocks in a row, those between its ends are worth a loop of their own.
        const FEW: usize = 4;
        let Paint { lines, shade, first_column, columns, continues, .. } = *self;
        let ([mut row_lanes, last_lanes], column_lanes) = (self.row_lanes, &self.column_lanes[..columns]);
        let (mut start, mut rows_left) = (lines.first, self.rows.len());
        for blocks in &mut *self.rows {
            let blocks = &mut blocks[first_column..][..columns];
            let lower = &lines.bytes[start..].as_chunks().0[..columns];
            let upper = &lines.bytes[start.wrapping_add_signed(lines.pitch)..].as_chunks().0[..columns];
            start = start.wrapping_add_signed(2 * lines.pitch);
            rows_left -= 1;
            if rows_left == 0 {
                row_lanes &= last_lanes;
            }
            macro_rules! blended {
                ($column:expr, $old:expr) => {{
                    let texels = simd.halves(&lower[$column], &upper[$column]).swap_middle();
                    apart!(simd.confined(formula.combine(shade.apply(texels), $old)))
                }};
            }
            let mut step = 1;
            if columns > FEW && row_lanes == u8::MAX {
                self.prefetcher.load_pixels();
                if continues {
                    prefetch_next_tile(lower.as_ptr_range().end.addr());
                    prefetch_next_tile(upper.as_ptr_range().end.addr());
                }
                for column in 1..columns - 1 {
                    blocks[column] = blended!(column, simd.load_int(&blocks[column])).words();
                }
                step = columns - 1;
            }
            let mut column = 0;
            while column < columns {
                let old = simd.load_to_update(&blocks[column]);
                blocks[column] =
                    blended!(column, old).if_else(simd.mask(column_lanes[column] & row_lanes), old).words();
                column += step;
            }
            row_lanes = u8::MAX;
        }
    }
}

/// Replaces each block that has any of `pixels` by what `change` makes of it.
#[inline(always)]
pub(super) fn map_blocks<S: Lanes>(simd: S, plane: &mut Plane, pixels: Bounds, change: impl Fn(I32<S>) -> I32<S>) {
    let columns = pixels.low[0] as usize / BLOCK_WIDTH..pixels.high[0] as usize / BLOCK_WIDTH + 1;
    let rows = pixels.low[1] as usize / BLOCK_HEIGHT..pixels.high[1] as usize / BLOCK_HEIGHT + 1;
    apart!(simd.outlined_on(plane, {
        for row in &mut plane.as_chunks_mut::<SIDE_BLOCKS>().0[rows] {
            for block in &mut row[columns.clone()] {
                *block = change(simd.load_int(block)).words();
            }
        }
    }));
}

/// From the address at which a line of this tile ends.
#[inline(always)]
fn prefetch_next_tile(end: usize) {
    for line in 0..TILE_WIDTH * WORD / CACHE_LINE {
        prefetch(end + (line + 1) * CACHE_LINE - 1);
    }
}
