//! The rows of an attachment, and their way from and to the planes of a tile.
//!
//! A plane holds one word of each texel, just as the image has it. A multisampled image has a row for each sample, one
//! after another, for each row of pixels.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::convert::words::{self, MOST_TEXEL_BYTES, with_size};
use super::fill::RepeatedTexel;
use super::grid::{BLOCK_HEIGHT, Plane, SIDE_BLOCKS, TILE_HEIGHT, TILE_WIDTH, interleave};
use super::simd::{CACHE_LINE, Lanes, WIDTH, Words, apart, prefetch};
use crate::backend::{Attachment, Format, Image};

/// Where the texels of an attachment lie in its bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowLayout {
    pub format: Format,
    pub samples: u8,
    /// The pixels of each row that count.
    pub width: u32,
    /// The bytes from the row of one sample to that of the next.
    pub sample_pitch: usize,
}

impl RowLayout {
    pub fn new(image: &Image, level: u32) -> Self {
        let format = image.descriptor.format;
        let width = image.descriptor.level(level).width;
        Self { format, samples: image.samples as u8, width, sample_pitch: width as usize * format.bytes() }
    }

    /// The bytes from one row of pixels to the next.
    #[inline(always)]
    pub fn pitch(&self) -> usize {
        self.sample_pitch * usize::from(self.samples)
    }

    /// The bytes of each row that lie in some columns of tiles.
    #[inline(always)]
    fn span(&self, columns: Range<usize>) -> Range<usize> {
        let size = self.format.bytes();
        columns.start * TILE_WIDTH * size..(columns.end * TILE_WIDTH).min(self.width as usize) * size
    }
}

/// Where all samples of `attachment` lie in the bytes of its image.
pub(super) fn range_of(image: &Image, attachment: &Attachment) -> Range<usize> {
    let range = image.layer_range(attachment.level, attachment.layer);
    range.start..range.start + range.len() * image.samples as usize
}

/// The part of a band that one sample of one tile takes.
#[derive(Clone, Copy)]
struct Window {
    /// The bytes of each row before it, and in it.
    start: usize,
    len: usize,
    pitch: usize,
}

/// Eight texels of one row, for where the image ends among them.
type Padded = [Words; WIDTH * MOST_TEXEL_BYTES / size_of::<Words>()];

/// A tile moves in *strips* of two blocks, which have eight texels of two rows.
const STRIPS: usize = TILE_WIDTH / WIDTH;

impl Window {
    /// The row of blocks and the strip of each that the end of the image cuts short, in a band of so many `bytes`.
    #[inline(always)]
    fn cut_strips(self, size: usize, bytes: usize) -> impl Iterator<Item = (usize, usize)> {
        let rows = (bytes / self.pitch).min(TILE_HEIGHT);
        let (whole, all) = (self.len / (WIDTH * size), self.len.div_ceil(WIDTH * size));
        let at_the_side = (0..rows / BLOCK_HEIGHT * (all - whole)).map(move |row| (row, whole));
        at_the_side.chain((0..rows % BLOCK_HEIGHT * all).map(move |strip| (rows / BLOCK_HEIGHT, strip)))
    }

    /// Where a strip has its texels of one `row` of pixels.
    #[inline(always)]
    fn place(self, size: usize, row: usize, strip: usize) -> Range<usize> {
        let start = row * self.pitch + self.start;
        start + strip * WIDTH * size..start + self.len.min((strip + 1) * WIDTH * size)
    }
}

impl RowLayout {
    #[inline(always)]
    fn window(&self, column: usize, sample: usize) -> Window {
        let span = self.span(column..column + 1);
        Window { start: sample * self.sample_pitch + span.start, len: span.len(), pitch: self.pitch() }
    }

    /// Reads one `sample` of the tile in `column` of `band`, which are its rows.
    #[inline(always)]
    pub fn load_tile<S: Lanes>(&self, simd: S, band: &[u8], column: usize, sample: usize, planes: &mut [Plane]) {
        let (window @ Window { start, len, pitch }, size) = (self.window(column, sample), self.format.bytes());
        apart!(simd.outlined_on(
            planes,
            with_size!(simd, size, [1, 2, 4, 8] else 16, |size| {
                let planes = &mut planes[..size.div_ceil(4)];
                for (row, pair) in band.chunks_exact(BLOCK_HEIGHT * pitch).take(SIDE_BLOCKS).enumerate() {
                    let lower = pair[start..][..len].chunks_exact(WIDTH * size);
                    let upper = pair[pitch..][start..][..len].chunks_exact(WIDTH * size);
                    for (strip, (lower, upper)) in (0..STRIPS).zip(lower.zip(upper)) {
                        load_strip(simd, size, [lower, upper], planes, row, strip);
                    }
                }
                for (row, strip) in window.cut_strips(size, band.len()) {
                    let lower = padded(band, window.place(size, BLOCK_HEIGHT * row, strip));
                    let upper = padded(band, window.place(size, BLOCK_HEIGHT * row + 1, strip));
                    load_strip(simd, size, [lower.as_bytes(), upper.as_bytes()], planes, row, strip);
                }
            })
        ));
    }

    /// The reverse of [`load_tile`](Self::load_tile).
    #[inline(always)]
    pub fn store_tile<S: Lanes>(&self, simd: S, band: &mut [u8], column: usize, sample: usize, planes: &[Plane]) {
        let (window @ Window { start, len, pitch }, size) = (self.window(column, sample), self.format.bytes());
        apart!(simd.outlined_on(
            band,
            with_size!(simd, size, [1, 2, 4, 8] else 16, |size| {
                let planes = &planes[..size.div_ceil(4)];
                for (row, pair) in band.chunks_exact_mut(BLOCK_HEIGHT * pitch).take(SIDE_BLOCKS).enumerate() {
                    let (lower, upper) = pair.split_at_mut(pitch);
                    let lower = lower[start..][..len].chunks_exact_mut(WIDTH * size);
                    let upper = upper[start..][..len].chunks_exact_mut(WIDTH * size);
                    for (strip, (lower, upper)) in (0..STRIPS).zip(lower.zip(upper)) {
                        store_strip(simd, size, planes, row, strip, [lower, upper]);
                    }
                }
                for (row, strip) in window.cut_strips(size, band.len()) {
                    let [lower, upper] = &mut [Padded::default(); 2];
                    store_strip(simd, size, planes, row, strip, [lower.as_mut_bytes(), upper.as_mut_bytes()]);
                    unpad(lower, band, window.place(size, BLOCK_HEIGHT * row, strip));
                    unpad(upper, band, window.place(size, BLOCK_HEIGHT * row + 1, strip));
                }
            })
        ));
    }

    /// Sets every sample of the tiles in `columns` of `band`.
    pub fn fill_tiles(&self, band: &mut [u8], columns: Range<usize>, texel: RepeatedTexel) {
        let span = self.span(columns);
        for row in band.chunks_exact_mut(self.sample_pitch) {
            texel.fill(&mut row[span.clone()]);
        }
    }

    /// Starts loading the tile in `column` of `band`. The processor does not follow so many rows by itself.
    #[inline(always)]
    pub fn prefetch_tile(&self, band: &[u8], column: usize) {
        let span = self.span(column..column + 1);
        for row in band.chunks_exact(self.sample_pitch) {
            span.clone().step_by(CACHE_LINE).for_each(|offset| prefetch(row.as_ptr().addr() + offset));
        }
    }

    /// The address of a column of tiles of `band`.
    pub fn address_of(&self, band: &[u8], column: usize) -> usize {
        band.as_ptr().addr() + self.span(column..column + 1).start
    }
}

/// The left one of the two blocks of a `strip`, in a `row` of blocks.
#[inline(always)]
fn left_block(row: usize, strip: usize) -> usize {
    row % SIDE_BLOCKS * SIDE_BLOCKS + strip % STRIPS * 2
}

#[inline(always)]
fn load_strip<S: Lanes>(simd: S, size: usize, rows: [&[u8]; 2], planes: &mut [Plane], row: usize, strip: usize) {
    let (lower, upper) = (words::eight(simd, size, rows[0]), words::eight(simd, size, rows[1]));
    for word in 0..planes.len().min(4) {
        let [left, right] = interleave(lower[word].swap_middle(), upper[word].swap_middle());
        planes[word][left_block(row, strip)] = left.words();
        planes[word][left_block(row, strip) + 1] = right.words();
    }
}

#[inline(always)]
fn store_strip<S: Lanes>(simd: S, size: usize, planes: &[Plane], row: usize, strip: usize, rows: [&mut [u8]; 2]) {
    let [mut lower, mut upper] = [[simd.int(0); 4]; 2];
    for word in 0..planes.len().min(4) {
        let left = simd.load_int(&planes[word][left_block(row, strip)]);
        let lines = interleave(left, simd.load_int(&planes[word][left_block(row, strip) + 1]));
        lower[word] = lines[0].swap_middle();
        upper[word] = lines[1].swap_middle();
    }
    words::store(size, lower, rows[0]);
    words::store(size, upper, rows[1]);
}

/// Zeros, if there is no such `place`.
#[inline(never)]
fn padded(band: &[u8], place: Range<usize>) -> Padded {
    let (texels, mut padded) = (band.get(place).unwrap_or_default(), Padded::default());
    padded.as_mut_bytes()[..texels.len()].copy_from_slice(texels);
    padded
}

#[inline(never)]
fn unpad(padded: &Padded, band: &mut [u8], place: Range<usize>) {
    let texels = band.get_mut(place).unwrap_or_default();
    texels.copy_from_slice(&padded.as_bytes()[..texels.len()]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::soft::grid::{TILE_BLOCKS, locate};
    use crate::soft::simd::{Level, Vectorized};

    /// Copies the second sample of the second tile from one band to the other.
    struct Carry<'a>(RowLayout, &'a [u8], &'a mut [u8], &'a mut [Plane]);

    impl Vectorized for Carry<'_> {
        type Output = ();

        fn run<S: Lanes>(self, simd: S) {
            self.0.load_tile(simd, self.1, 1, 1, self.3);
            self.0.store_tile(simd, self.2, 1, 1, self.3);
        }
    }

    #[test]
    fn a_tile_takes_and_gives_exactly_its_texels() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut planes = vec![[Words::default(); TILE_BLOCKS]; 4];
        for format in [Format::R8, Format::Rgb565, Format::Rgba8, Format::Rgba16Float, Format::Rgba32Uint] {
            for (width, height) in [(128, TILE_HEIGHT), (65, 1), (75, 7), (126, 4)] {
                let size = format.bytes();
                let layout = RowLayout { format, samples: 4, width: width as u32, sample_pitch: 130 * size };
                let old: Vec<_> = (0..height * layout.pitch()).map(|_| random.u8(1..)).collect();
                for level in Level::all() {
                    let mut new = vec![0; old.len()];
                    level.dispatch(Carry(layout, &old, &mut new, &mut planes));
                    for (at, (old, new)) in old.chunks(size).zip(new.chunks(size)).enumerate() {
                        let (x, sample, y) = (at % 130, at / 130 % 4, at / 130 / 4);
                        if sample != 1 || !(TILE_WIDTH..width).contains(&x) {
                            assert!(new.iter().all(|&byte| byte == 0), "{format:?} {level:?} {x} {y}");
                            continue;
                        }
                        let (block, lane) = locate(x - TILE_WIDTH, y);
                        let words: Vec<_> = planes.iter().map(|plane| plane[block].0[lane]).collect();
                        assert_eq!([&words.as_bytes()[..size], new], [old; 2], "{format:?} {level:?} {x} {y}");
                    }
                }
            }
        }
    }
}
