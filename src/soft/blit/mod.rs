//! Copies that may scale, mirror, convert or resolve.
//!
//! Rows go through buffers, so the source and the target may be parts of one image.

mod axis;
mod mix;
#[cfg(test)]
mod tests;

use axis::{Between, BlitAxis};
use mix::{Mean, Mix, Parts, Weights};
use zerocopy::IntoBytes;

use super::convert::Converter;
use super::convert::codec::bits_of;
use super::fill::RepeatedTexel;
use super::grid::TILE_HEIGHT;
use super::pacer::Pacer;
use super::simd::{Level, Words};
use super::texel_rows::{RowLayout, range_of};
use crate::backend::{Aspects, Attachment, Blit, Filter, ImageId, Images, TexelLayout};
use crate::csir::Scalar;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// Keeps its buffers from one blit to the next.
pub(super) struct Blitter {
    platform: &'static dyn Platform,
    level: Level,
    vectors: HeapVec<Words>,
    /// For each pixel of a row, the texel that it takes, or the two that it lies between.
    columns: HeapVec<[u32; 2]>,
}

/// The source or the target.
struct Side {
    image: ImageId,
    rows: RowLayout,
    layout: TexelLayout,
    height: u32,
    start: usize,
}

impl Side {
    fn new(images: &Images, attachment: &Attachment) -> Self {
        let image = images.get(attachment.image).expect("the device gives no stale id");
        Self {
            image: attachment.image,
            rows: RowLayout::new(image, attachment.level),
            layout: image.descriptor.format.layout(),
            height: image.descriptor.level(attachment.level).height,
            start: range_of(image, attachment).start,
        }
    }

    fn offset(&self, x: usize, y: usize) -> usize {
        self.start + y * self.rows.pitch() + x * usize::from(self.layout.bytes)
    }
}

/// One blit, worked out.
struct BlitJob<'a> {
    level: Level,
    images: &'a mut Images,
    source: Side,
    target: Side,
    across: BlitAxis,
    up: BlitAxis,
    /// How many each row reads or writes.
    texels_across: usize,
    parts: Parts,
    pacer: Pacer<'static>,
}

impl Blitter {
    /// The most rows that a blit needs at once.
    const ROWS: usize = 7;

    pub fn new(platform: &'static dyn Platform, level: Level) -> Self {
        Self { platform, level, vectors: HeapVec::new(platform), columns: HeapVec::new(platform) }
    }

    #[inline(never)]
    pub fn run(&mut self, images: &mut Images, blit: &Blit) -> Result<(), OutOfMemory> {
        let source = Side::new(images, &blit.source);
        let target = Side::new(images, &blit.target);
        let across = BlitAxis::new(blit, 0, source.rows.width);
        let up = BlitAxis::new(blit, 1, source.height);
        if across.pixels.is_empty() || up.pixels.is_empty() {
            return Ok(());
        }
        let parts = Parts::for_source(&source.layout);
        let texels = across.pixels.len().max(across.texels().len());
        let row = vectors_for(texels, &parts.layout(&source.layout));
        self.vectors.resize(self.vectors.len().max(Self::ROWS * row), Words::default())?;
        self.columns.resize(across.pixels.len(), [0; 2])?;
        let mut chunks = self.vectors.chunks_exact_mut(row);
        let rows = core::array::from_fn(|_| chunks.next().unwrap_or_default());

        let has_mean = blit.aspects == Aspects::COLOR && source.layout.encoding.scalar() == Scalar::Float;
        let pacer = Pacer::new(self.platform);
        let mut job =
            BlitJob { level: self.level, images, source, target, across, up, texels_across: texels, parts, pacer };
        if has_mean && job.source.rows.samples > 1 {
            job.resolve(rows);
        } else if has_mean && blit.filter == Filter::Linear && (job.across.is_scaled() || job.up.is_scaled()) {
            job.filter(&mut self.columns, rows);
        } else {
            job.copy(blit.aspects, &mut self.columns, rows);
        }
        Ok(())
    }
}

type Rows<'a> = [&'a mut [Words]; Blitter::ROWS];

fn vectors_for(texels: usize, layout: &TexelLayout) -> usize {
    (texels * usize::from(layout.bytes)).div_ceil(size_of::<Words>())
}

impl BlitJob<'_> {
    /// The source from this texel on, up to the spare bytes at the end of its image.
    fn source_from(&self, x: usize, y: usize) -> &[u8] {
        &self.images.get(self.source.image).expect("it was there").bytes()[self.source.offset(x, y)..]
    }

    fn target_row(&mut self, y: usize) -> &mut [u8] {
        let pixels = &self.across.pixels;
        self.pacer.count_row(self.texels_across);
        let range = self.target.offset(pixels.start, y)..self.target.offset(pixels.end, y);
        &mut self.images.get_mut(self.target.image).expect("it was there").bytes_mut()[range]
    }

    /// Takes the nearest texel, and of that the first sample.
    fn copy(&mut self, aspects: Aspects, columns: &mut [[u32; 2]], [row, ..]: Rows) {
        let layout = self.source.layout;
        let size = usize::from(layout.bytes);
        let converter = Converter::at_level(self.level, layout, self.target.layout);
        let depth = layout.channels[0].filter(|_| !aspects.intersects(Aspects::COLOR | Aspects::DEPTH));
        let stencil = layout.stencil.filter(|_| !aspects.contains(Aspects::STENCIL));
        let mask = RepeatedTexel::new(bits_of([depth, stencil]).map(|kept| !kept), size);
        if self.across.is_straight() && mask == RepeatedTexel::ONES && self.source.image != self.target.image {
            return self.copy_directly(&converter);
        }
        for (column, pixel) in columns.iter_mut().zip(self.across.pixels.clone()) {
            column[0] = self.across.nearest(pixel) as u32;
        }
        let row = row.as_mut_bytes();
        let len = columns.len() * size;
        let mut held = None;
        for y in self.up.pixels.clone() {
            let source_y = self.up.nearest(y);
            if held.replace(source_y) != Some(source_y) {
                if self.across.is_straight() {
                    row[..len].copy_from_slice(&self.source_from(columns[0][0] as usize, source_y)[..len]);
                } else {
                    gather(size, self.source_from(0, source_y), columns, 0, row);
                }
            }
            if mask == RepeatedTexel::ONES {
                converter.row(row, self.target_row(y));
            } else {
                mask.merge(row, self.target_row(y));
            }
        }
    }

    /// The source leaves the store meanwhile.
    fn copy_directly(&mut self, converter: &Converter) {
        let source = self.images.place(self.source.image).and_then(Option::take).expect("it was there");
        let x = self.across.nearest(self.across.pixels.start);
        let Self { images, target, across, up, pacer, .. } = self;
        let texels = images.get_mut(target.image).expect("it was there").bytes_mut();
        // Rows that follow each other on both sides go together.
        let step = if up.is_straight() { TILE_HEIGHT } else { 1 };
        for y in up.pixels.clone().step_by(step) {
            let (width, rows) = (across.pixels.len(), step.min(up.pixels.end - y));
            let from = (&source.bytes()[self.source.offset(x, up.nearest(y))..], self.source.rows.pitch());
            let to = (&mut texels[target.offset(across.pixels.start, y)..], target.rows.pitch());
            converter.rows(from, to, width as u32, rows as u32);
            pacer.count_row(width * rows);
        }
        *self.images.place(self.source.image).expect("it was there") = Some(source);
    }

    fn resolve(&mut self, [mean, samples @ .., _, _]: Rows) {
        let working = self.parts.layout(&self.source.layout);
        let reader = Converter::at_level(self.level, self.source.layout, working);
        let writer = Converter::at_level(self.level, working, self.target.layout);
        let pixels = self.across.pixels.clone();
        let len = pixels.len() * usize::from(self.source.layout.bytes);
        let mean = &mut mean[..vectors_for(pixels.len(), &working)];
        let mut samples = samples;
        for y in self.up.pixels.clone() {
            let source = self.source_from(self.across.nearest(pixels.start), self.up.nearest(y));
            let mut rows = core::array::from_fn(|sample| &source[sample * self.source.rows.sample_pitch..]);
            if self.parts == Parts::Floats {
                for (row, floats) in rows.iter_mut().zip(&mut samples) {
                    reader.row(&row[..len], floats.as_mut_bytes());
                    *row = floats.as_bytes();
                }
            }
            self.level.dispatch(Mean { parts: self.parts, rows, result: mean });
            writer.row(mean.as_bytes(), self.target_row(y));
        }
    }

    /// Scales each source row across, once, and then mixes the two that a row of pixels lies between.
    fn filter(&mut self, columns: &mut [[u32; 2]], [weights, floats, lefts, rights, lower, upper, mixed]: Rows) {
        let parts = self.parts;
        let working = parts.layout(&self.source.layout);
        let size = usize::from(working.bytes);
        let reader = Converter::at_level(self.level, self.source.layout, working);
        let writer = Converter::at_level(self.level, working, self.target.layout);
        let texels = self.across.texels();
        for (at, pixel) in self.across.pixels.clone().enumerate() {
            let Between { first, second, weight } = self.across.between(pixel);
            columns[at] = [(first - texels.start) as u32, (second - texels.start) as u32];
            weights.as_mut_bytes()[at * size..][..size].copy_from_slice(&[parts.weight(weight); 4].as_bytes()[..size]);
        }
        let vectors = vectors_for(columns.len(), &working);
        // Neighbours never share a place, since one is even and one is odd.
        let scaled = [&mut lower[..vectors], &mut upper[..vectors]];
        let mut held = [None; 2];
        for y in self.up.pixels.clone() {
            let Between { first, second, weight } = self.up.between(y);
            for source_y in [first, second] {
                if held[source_y % 2].replace(source_y) == Some(source_y) {
                    continue;
                }
                let mut source =
                    &self.source_from(texels.start, source_y)[..texels.len() * usize::from(self.source.layout.bytes)];
                if parts == Parts::Floats {
                    reader.row(source, floats.as_mut_bytes());
                    source = floats.as_bytes();
                }
                gather(size, source, columns, 0, lefts.as_mut_bytes());
                gather(size, source, columns, 1, rights.as_mut_bytes());
                let result = &mut *scaled[source_y % 2];
                self.level.dispatch(Mix { parts, start: lefts, end: rights, weights: Weights::Each(weights), result });
            }
            let weights = Weights::Equal(parts.weight(weight));
            self.level.dispatch(Mix {
                parts,
                start: scaled[first % 2],
                end: scaled[second % 2],
                weights,
                result: mixed,
            });
            writer.row(mixed.as_bytes(), self.target_row(y));
        }
    }
}

/// Takes the texel of `size` bytes that each of `columns` names on this `side`.
fn gather(size: usize, source: &[u8], columns: &[[u32; 2]], side: usize, row: &mut [u8]) {
    fn of_size<const SIZE: usize>(source: &[u8], columns: &[[u32; 2]], side: usize, row: &mut [u8]) {
        let source = source.as_chunks::<SIZE>().0;
        for (texel, column) in row.as_chunks_mut().0.iter_mut().zip(columns) {
            *texel = source[column[side % 2] as usize];
        }
    }
    match size {
        1 => of_size::<1>(source, columns, side, row),
        2 => of_size::<2>(source, columns, side, row),
        4 => of_size::<4>(source, columns, side, row),
        8 => of_size::<8>(source, columns, side, row),
        _ => of_size::<16>(source, columns, side, row),
    }
}
