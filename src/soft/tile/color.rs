//! A tile's colours: for each attachment and each sample, a plane for each word of its texels.

use core::ops::Range;

use super::coords::PixelCoords;
use super::prefetcher::{Prefetcher, RowStream};
use crate::backend::{Format, MAX_COLOR_OUTPUTS};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::soft::clear::{ClearColors, ClearValues, texel_of, writable_bits};
use crate::soft::convert::codec::word_count;
use crate::soft::fill::RepeatedTexel;
use crate::soft::grid::{BLOCK_HEIGHT, Plane, TILE_BLOCKS, TILE_WIDTH};
use crate::soft::simd::{CACHE_LINE, Lanes, Words};
use crate::soft::texel_rows::RowLayout;

/// The bytes of one row of tiles, in each attachment that there is.
pub(in crate::soft) type ColorBand<'a> = [&'a mut [u8]; MAX_COLOR_OUTPUTS];

/// Which planes an attachment has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PlaneRange {
    first: u8,
    /// So many for each sample.
    words: u8,
}

#[derive(Clone, Copy, Debug)]
struct Attached {
    rows: RowLayout,
    planes: PlaneRange,
    /// What its pixels start as, in place of what the image holds.
    clear: Option<RepeatedTexel>,
}

pub(super) struct ColorTile {
    vectors: HeapVec<Words>,
    attachments: [Option<Attached>; MAX_COLOR_OUTPUTS],
}

fn planes_for(rows: &RowLayout) -> usize {
    word_count(&rows.format.layout()) * usize::from(rows.samples)
}

impl ColorTile {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { vectors: HeapVec::new(platform), attachments: [None; MAX_COLOR_OUTPUTS] }
    }

    /// Gives each attachment its planes.
    pub fn attach(&mut self, layouts: &[Option<RowLayout>; MAX_COLOR_OUTPUTS]) -> Result<(), OutOfMemory> {
        let planes: usize = layouts.iter().flatten().map(planes_for).sum();
        self.vectors.resize(self.vectors.len().max(planes * TILE_BLOCKS), Words::default())?;
        let mut first = 0;
        for (attached, rows) in self.attachments.iter_mut().zip(layouts) {
            *attached = rows.map(|rows| {
                let planes = PlaneRange { first, words: word_count(&rows.format.layout()) as u8 };
                first += planes_for(&rows) as u8;
                Attached { rows, planes, clear: None }
            });
        }
        Ok(())
    }

    /// Has the tiles from now on start with these `colors`.
    pub fn set_clears(&mut self, colors: &ClearColors) {
        for (attached, color) in self.attachments.iter_mut().zip(colors) {
            if let Some(attached) = attached {
                attached.clear = color.map(|color| texel_of(attached.rows.format, color));
            }
        }
    }

    pub fn attachment(&self, location: usize) -> Option<(Format, PlaneRange)> {
        self.attachments[location].as_ref().map(|attached| (attached.rows.format, attached.planes))
    }

    #[inline(always)]
    pub fn planes(&mut self, range: PlaneRange, sample: usize) -> &mut [Plane] {
        let words = usize::from(range.words);
        &mut self.vectors.as_chunks_mut().0[usize::from(range.first) + sample * words..][..words]
    }

    /// Does the clear of the tiles in `columns`, which nothing is drawn in.
    pub fn skip(&self, band: &mut ColorBand, columns: Range<usize>) {
        for (attached, bytes) in self.attachments.iter().zip(band).filter(|_| !columns.is_empty()) {
            if let Some(Attached { rows, clear: Some(texel), .. }) = attached {
                rows.fill_tiles(bytes, columns.clone(), *texel);
            }
        }
    }

    /// Starts the tile in `column`. If all of it `is_overwritten`, what it starts as does not matter.
    #[inline(always)]
    pub fn load<S: Lanes>(
        &mut self,
        simd: S,
        band: &ColorBand,
        column: usize,
        is_overwritten: bool,
        prefetcher: &mut Prefetcher,
    ) {
        for location in 0..MAX_COLOR_OUTPUTS {
            let Some(Attached { rows, planes, clear }) = self.attachments[location] else { continue };
            // The first to touch the image is this tile's store, or else the next one's load.
            let is_read = clear.is_none() && !is_overwritten;
            prefetcher.add(RowStream {
                address: rows.address_of(band[location], column + usize::from(is_read)),
                pitch: rows.sample_pitch as u32,
                lines: (TILE_WIDTH * rows.format.bytes() / CACHE_LINE) as u8,
                rows: BLOCK_HEIGHT as u8 * rows.samples,
            });
            for sample in (0..usize::from(rows.samples)).filter(|_| !is_overwritten) {
                let planes = self.planes(planes, sample);
                let Some(texel) = clear else {
                    rows.load_tile(simd, band[location], column, sample, planes);
                    continue;
                };
                for (plane, word) in planes.iter_mut().zip(texel.words()) {
                    plane.fill(simd.int(word.cast_signed()).words());
                }
            }
        }
    }

    /// Clears the pixels that `coords` leave to the pass.
    #[inline(always)]
    pub fn clear<S: Lanes>(&mut self, simd: S, coords: &PixelCoords, values: &ClearValues) {
        for (location, color) in values.colors.iter().enumerate() {
            let (Some(Attached { rows, planes, .. }), Some(color)) = (self.attachments[location], color) else {
                continue;
            };
            let texel = texel_of(rows.format, *color).words();
            let writable = writable_bits(&rows.format.layout(), values.color_mask);
            for sample in 0..usize::from(rows.samples) {
                for (word, plane) in self.planes(planes, sample).iter_mut().enumerate() {
                    for (block, words) in plane.iter_mut().enumerate() {
                        let changes = (coords.pairs(simd, block as u8) >> 31).not_and(writable[word].cast_signed());
                        let old = simd.load_int(words);
                        *words = (old ^ ((old ^ texel[word].cast_signed()) & changes)).words();
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn store<S: Lanes>(&mut self, simd: S, band: &mut ColorBand, column: usize) {
        for location in 0..MAX_COLOR_OUTPUTS {
            let Some(Attached { rows, planes, .. }) = self.attachments[location] else { continue };
            for sample in 0..usize::from(rows.samples) {
                rows.store_tile(simd, band[location], column, sample, self.planes(planes, sample));
            }
        }
    }
}
