//! Second copies of textures, in which all four texels of a tap are one load.
//!
//! A copy has an *entry* for each texel and its right neighbour, column by column, so the entry of the row above
//! follows. Each column ends with its first entry again, and the last column's neighbours are the first, so a texture
//! that repeats has no seams. That takes twice the texture's memory, so `texture_copies_kib` bounds them all. A
//! look-up gives the same bits with a copy as without.

use super::read::Reader;
use super::unit::{Level, MOST_LEVELS};
use crate::Limits;
use crate::backend::{Filter, Image, ImageVersion, Sampler, Slots, TextureDescriptor};
use crate::mem::{Boxed, HeapVec, OutOfMemory};
use crate::platform::Platform;

pub(super) const ENTRY_BYTES: usize = 8;

/// Whether any tap of a texture with this `reader` and `sampler` can use a copy.
pub(super) fn are_of_use(reader: Reader, sampler: &Sampler) -> bool {
    reader.has_four_bytes() && [sampler.minify, sampler.magnify].contains(&Filter::Linear)
}

pub(crate) struct PairedCopy {
    levels: [Level; MOST_LEVELS],
    /// Each has the first two bytes of both texels, and then their last two.
    entries: HeapVec<[u8; ENTRY_BYTES]>,
}

/// What is known of an image that was filtered.
struct Record {
    revision: u64,
    /// For how many frames it must stay as it is to get a copy, and the frame in which it will have.
    patience: u32,
    ripe_in: u64,
    copy: Option<Boxed<PairedCopy>>,
}

pub(crate) struct Copies {
    platform: &'static dyn Platform,
    records: Slots<ImageVersion, Record>,
    bytes_left: usize,
    frame: u64,
}

impl Copies {
    pub fn new(platform: &'static dyn Platform, limits: &Limits) -> Self {
        // Offsets must fit in a lane.
        let bytes_left = limits.texture_copies_kib.min(1 << 20) as usize * 1024;
        Self { platform, records: Slots::new(platform), bytes_left, frame: 0 }
    }

    pub fn end_frame(&mut self) {
        self.frame += 1;
    }

    /// Copies a texture that a draw filters, if there is room and it has not changed since an earlier frame.
    #[inline(never)]
    pub fn update(&mut self, version: ImageVersion, sampler: &Sampler, image: &Image) {
        let revision = image.revision();
        match self.records.get_mut(version) {
            Some(record) if record.revision != revision => {
                // Each copy that is lost makes the next wait longer.
                if let Some(copy) = record.copy.take() {
                    self.bytes_left += copy.bytes().len();
                    record.patience = record.patience.saturating_mul(16);
                }
                record.revision = revision;
                record.ripe_in = self.frame + u64::from(record.patience);
            }
            Some(record) if record.copy.is_none() && record.ripe_in <= self.frame => {
                // Without memory it goes without, until it changes.
                record.ripe_in = u64::MAX;
                if PairedCopy::size(&image.descriptor) <= self.bytes_left as u64 {
                    record.copy = PairedCopy::new(self.platform, &image.descriptor, image.bytes()).ok();
                    self.bytes_left -= record.copy.as_ref().map_or(0, |copy| copy.bytes().len());
                }
            }
            None if are_of_use(Reader::of(&image.descriptor.format.layout(), false), sampler) => {
                // Likewise.
                _ = self.records.insert(version, Record { revision, patience: 1, ripe_in: self.frame + 1, copy: None });
            }
            Some(_) | None => {}
        }
    }

    pub fn remove(&mut self, version: ImageVersion) {
        self.bytes_left +=
            self.records.remove(version).and_then(|record| record.copy).map_or(0, |copy| copy.bytes().len());
    }

    /// The copy of the `image` that is this `version`.
    #[inline(always)]
    pub(super) fn get(&self, version: ImageVersion, image: &Image) -> Option<&PairedCopy> {
        self.records.get(version).filter(|record| record.revision == image.revision())?.copy.as_deref()
    }
}

impl PairedCopy {
    fn size(descriptor: &TextureDescriptor) -> u64 {
        let regions = (0..descriptor.levels).map(|level| descriptor.level(level));
        regions.map(|region| region.texels() + u64::from(region.width) * u64::from(region.layers)).sum::<u64>()
            * ENTRY_BYTES as u64
    }

    /// From the `texels` of all levels.
    pub(super) fn new(
        platform: &'static dyn Platform,
        descriptor: &TextureDescriptor,
        texels: &[u8],
    ) -> Result<Boxed<Self>, OutOfMemory> {
        let mut entries = HeapVec::filled(platform, Self::size(descriptor) as usize / ENTRY_BYTES, [0; _])?;
        let (mut texels, mut free) = (texels.as_chunks::<4>().0, &mut *entries);
        for region in (0..descriptor.levels).map(|level| descriptor.level(level)) {
            let (width, height) = (region.width as usize, region.height as usize);
            for _ in 0..region.layers {
                let (layer, rest) = texels.split_at(width * height);
                let (columns, still_free) = free.split_at_mut(width * (height + 1));
                arrange(layer, width, columns);
                texels = rest;
                free = still_free;
            }
        }
        Boxed::new(platform, Self { levels: Level::table(descriptor, 0, ENTRY_BYTES as u32, 1), entries })
    }

    #[inline(always)]
    pub(super) fn levels_from(&self, first: u8) -> &[Level] {
        &self.levels[usize::from(first) % MOST_LEVELS..]
    }

    #[inline(always)]
    pub(super) fn bytes(&self) -> &[u8] {
        self.entries.as_flattened()
    }
}

fn arrange(layer: &[[u8; 4]], width: usize, entries: &mut [[u8; ENTRY_BYTES]]) {
    let height = layer.len() / width;
    for (x, column) in entries.chunks_exact_mut(height + 1).enumerate() {
        let right = (x + 1) % width;
        for (entry, row) in column.iter_mut().zip(layer.chunks_exact(width)) {
            let ([a, b, c, d], [e, f, g, h]) = (row[x], row[right]);
            *entry = [a, b, e, f, c, d, g, h];
        }
        column[height] = column[0];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Format, Wrap};
    use crate::platform::Host;

    /// How many copies are made of a texture that is written in every so many of 200 frames, and whether it ends with one.
    fn copies_made(period: u32) -> (u32, bool) {
        let mut copies = Copies::new(Host::shared(), &Limits::GENERAL);
        let mut image = Image::new(Host::shared(), TextureDescriptor::d2(Format::Rgba8, 4, 4)).unwrap();
        let (version, mut made) = (ImageVersion(0), 0);
        for frame in 0..200 {
            if frame % period == 0 {
                image.bytes_mut()[0] += 1;
                assert!(copies.get(version, &image).is_none());
            }
            for _ in 0..3 {
                let had_one = copies.get(version, &image).is_some();
                copies.update(version, &Sampler::new(Filter::Linear, None, Wrap::Repeat), &image);
                made += u32::from(!had_one && copies.get(version, &image).is_some());
            }
            copies.end_frame();
        }
        (made, copies.get(version, &image).is_some())
    }

    #[test]
    fn only_textures_that_rest_are_copied() {
        assert_eq!([1, 2, 100, 1000].map(copies_made), [(0, false), (1, false), (2, true), (1, true)]);
    }
}
