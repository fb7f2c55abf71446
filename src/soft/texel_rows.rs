//! The rows of an attachment, and their way from and to the planes of a tile.
//!
//! A plane holds one word of each texel, just as the image has it. A multisampled image has a row for each sample, one
//! after another, for each row of pixels.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::convert::words::{self, MOST_TEXEL_BYTES, with_size};
use super::fill::RepeatedTexel;
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, Plane, SIDE_BLOCKS, TILE_HEIGHT, TILE_WIDTH};
use super::simd::{CACHE_LINE, I32, Lanes, Words, apart, prefetch};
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

/// One row of a block, for where the image ends within it.
type Padded = [Words; BLOCK_WIDTH * MOST_TEXEL_BYTES / size_of::<Words>()];

impl RowLayout {
    /// Reads one `sample` of the tile in `column` of `band`, which are its rows.
    #[inline(always)]
    pub fn load_tile<S: Lanes>(&self, simd: S, band: &[u8], column: usize, sample: usize, planes: &mut [Plane]) {
        let span = self.span(column..column + 1);
        let start = sample * self.sample_pitch + span.start;
        let pitch = self.pitch();
        apart!(simd.outlined(with_size!(simd, self.format.bytes(), [1, 2, 4, 8] else 16, |size| {
            let planes = &mut planes[..size.div_ceil(4)];
            for (row, pair) in band.chunks(BLOCK_HEIGHT * pitch).take(TILE_HEIGHT / BLOCK_HEIGHT).enumerate() {
                // A last row without a partner is read twice.
                let mut lower = pair[start..][..span.len()].chunks_exact(BLOCK_WIDTH * size);
                let mut upper = pair[pair.len() - pitch + start..][..span.len()].chunks_exact(BLOCK_WIDTH * size);
                let mut block = row * SIDE_BLOCKS;
                for (lower, upper) in lower.by_ref().zip(upper.by_ref()) {
                    set_block(planes, block as u8, words::load(simd, size, lower, upper));
                    block += 1;
                }
                if !lower.remainder().is_empty() {
                    let [lower, upper] = [padded(lower.remainder()), padded(upper.remainder())];
                    set_block(planes, block as u8, words::load(simd, size, lower.as_bytes(), upper.as_bytes()));
                }
            }
        })));
    }

    /// The reverse of [`load_tile`](Self::load_tile).
    #[inline(always)]
    pub fn store_tile<S: Lanes>(&self, simd: S, band: &mut [u8], column: usize, sample: usize, planes: &[Plane]) {
        let span = self.span(column..column + 1);
        let start = sample * self.sample_pitch + span.start;
        let pitch = self.pitch();
        apart!(simd.outlined(with_size!(simd, self.format.bytes(), [1, 2, 4, 8] else 16, |size| {
            let planes = &planes[..size.div_ceil(4)];
            for (row, pair) in band.chunks_mut(BLOCK_HEIGHT * pitch).take(TILE_HEIGHT / BLOCK_HEIGHT).enumerate() {
                let (lower, upper) = pair.split_at_mut(pitch);
                let lower = &mut lower[start..][..span.len()];
                let upper = upper.get_mut(start..start + span.len()).unwrap_or_default();
                let mut block = row * SIDE_BLOCKS;
                for (lower, upper) in lower.chunks_exact_mut(BLOCK_WIDTH * size).zip(upper.chunks_exact_mut(BLOCK_WIDTH * size)) {
                    words::store(size, block_of(simd, planes, block as u8), lower, upper);
                    block += 1;
                }
                for first in ((block - row * SIDE_BLOCKS) * BLOCK_WIDTH * size..lower.len()).step_by(BLOCK_WIDTH * size) {
                    let [low, high] = &mut [Padded::default(); 2];
                    words::store(size, block_of(simd, planes, block as u8), low.as_mut_bytes(), high.as_mut_bytes());
                    copy_what_fits(&low.as_bytes()[..BLOCK_WIDTH * size], lower, first);
                    copy_what_fits(&high.as_bytes()[..BLOCK_WIDTH * size], upper, first);
                    block += 1;
                }
            }
        })));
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

#[inline(always)]
fn set_block<S: Lanes>(planes: &mut [Plane], block: u8, words: [I32<S>; 4]) {
    for word in 0..planes.len().min(4) {
        planes[word][usize::from(block)] = words[word].swap_middle().words();
    }
}

#[inline(always)]
fn block_of<S: Lanes>(simd: S, planes: &[Plane], block: u8) -> [I32<S>; 4] {
    let mut words = [simd.int(0); 4];
    for word in 0..planes.len().min(4) {
        words[word] = simd.load_int(&planes[word][usize::from(block)]).swap_middle();
    }
    words
}

#[inline(never)]
fn padded(texels: &[u8]) -> Padded {
    let mut padded = Padded::default();
    padded.as_mut_bytes()[..texels.len()].copy_from_slice(texels);
    padded
}

#[inline(never)]
fn copy_what_fits(texels: &[u8], row: &mut [u8], start: usize) {
    let place = row.get_mut(start..).unwrap_or_default();
    let len = place.len().min(texels.len());
    place[..len].copy_from_slice(&texels[..len]);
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
