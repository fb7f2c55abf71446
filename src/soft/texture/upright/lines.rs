//! Loads the texels that the columns of a cell have in one row of a level.

use super::{COLUMNS, blocks};
use crate::soft::convert::words::{self, with_size};
use crate::soft::grid::TILE_WIDTH;
use crate::soft::simd::{I32, Lanes, Places, VECTORS, WIDTH, Words, apart, prefetch};
use crate::soft::texture::job::Job;
use crate::soft::texture::read::Reader;
use crate::soft::texture::unit::Level;

#[derive(Clone, Copy)]
pub(super) struct Lines<'a, S: Lanes> {
    /// From the leftmost column's texel in the first row, to the end of the image's spare bytes.
    bytes: &'a [u8],
    pitch: usize,
    /// How many texels each column is from the leftmost.
    columns: I32<S>,
    /// Whether one load and one shuffle bring them all.
    pub are_near: bool,
}

impl<'a, S: Lanes> Lines<'a, S> {
    /// The `columns` lie inside the `level`. `None` unless one of their ends is the leftmost.
    #[inline(always)]
    pub fn new(job: &Job<S>, level: &Level, texels: &'a [u8], columns: I32<S>) -> Option<Self> {
        let (simd, shift) = (job.simd, job.texture.texel_shift);
        let [first, .., last] = columns.words().0;
        let leftmost = first.min(last);
        let columns = columns - leftmost.cast_signed();
        if columns.any() || job.texture.reader == Reader::Unpadded {
            return None;
        }
        Some(Self {
            bytes: texels.get(level.start as usize + ((leftmost as usize) << shift)..)?,
            pitch: (level.size as usize & 0xffff) << shift,
            columns,
            are_near: if S::PERMUTES { columns.lt(WIDTH as i32) } else { columns.eq(simd.ints(COLUMNS)) }.all(),
        })
    }

    /// The bytes of a `row` whose texels have this `size`. It starts loading what the next tile needs of them.
    #[inline(always)]
    pub fn row(&self, row: u32, size: usize) -> &'a [u8] {
        let bytes = &self.bytes[row as usize * self.pitch..];
        prefetch(bytes.as_ptr().addr() + TILE_WIDTH * size);
        bytes
    }

    /// From a word of eight texels in a row to a line, if the columns are near.
    #[inline(always)]
    pub fn pick(&self, words: I32<S>) -> I32<S> {
        if S::PERMUTES { words.permute(self.columns) } else { words.swap_middle() }
    }

    /// Where the columns are in any [`row`](Self::row).
    #[inline(always)]
    pub fn places<'r, const N: usize>(&self, size: usize, room: &'r mut Words) -> Places<'r, S, N>
    where
        'a: 'r,
    {
        let offsets = self.columns << size.ilog2();
        let [first, .., last] = offsets.words().0;
        Places::new(&self.bytes[..first.max(last) as usize + N], offsets, room)
    }

    /// Whether no column lies beyond both ends, as [`places`](Self::places) needs.
    #[inline(always)]
    pub fn are_between_ends(&self) -> bool {
        let [first, .., last] = self.columns.words().0;
        !self.columns.gt(first.max(last).cast_signed()).any()
    }

    /// Notes the words of each pixel's texel, from the `rows` of the cell. Tells whether it could.
    #[inline(always)]
    pub fn note_texels(&self, job: &Job<S>, rows: I32<S>) -> bool {
        let (simd, size, rows) = (job.simd, 1 << job.texture.texel_shift, rows.words().0);
        macro_rules! each_line {
            ($size:expr, |$bytes:ident| $words:expr) => {
                for first in (0..VECTORS).step_by(2) {
                    let $bytes = self.row(rows[first], $size);
                    let lower = $words;
                    let $bytes = self.row(rows[first + 1], $size);
                    let upper = $words;
                    for word in 0..$size.div_ceil(4).min(lower.len()) {
                        let [left, right] = blocks(lower[word], upper[word]);
                        job.texel_word(0, word).set_int(first, left);
                        job.texel_word(0, word).set_int(first + 1, right);
                    }
                }
            };
        }
        if self.are_near {
            with_size!(simd, size, [1, 2, 4, 8] else 16, |size| each_line!(size, |bytes| {
                let [a, b, c, d] = words::eight(simd, size, bytes);
                [self.pick(a), self.pick(b), self.pick(c), self.pick(d)]
            }));
            return true;
        }
        if size > 4 || !self.are_between_ends() {
            return false;
        }
        let room = &mut Words::default();
        let places = self.places::<4>(size, room);
        apart!(simd.confined(each_line!(size, |bytes| [places.moved_to(bytes).words()])));
        true
    }
}
