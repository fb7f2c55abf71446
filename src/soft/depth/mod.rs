//! Depth and stencil, kept tile by tile until somebody wants the image.
//!
//! Depth is a float from 0 to 1 in every format, so its bits compare as integers. For a format of 24 bits it is a
//! multiple of 2⁻²⁴, and that multiple is what the image holds, so a depth that comes back from there is what it was.

mod transfer;

use transfer::{ImageBand, Transfer, whole_depth};

use super::clear::ClearValues;
use super::convert::codec::word_count;
use super::grid::{
    BLOCK_HEIGHT, BLOCK_WIDTH, BYTE_MASKS, Bounds, Grid, Plane, SIDE_BLOCKS, TILE_BLOCKS, TILE_HEIGHT, TILE_WIDTH,
};
use super::pacer::Pacer;
use super::simd::{Level, WIDTH, Words};
use super::texel_rows::{RowLayout, range_of};
use crate::backend::{Attachment, Clear, Format, Image};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// A stencil value for each pixel of a tile.
pub(super) type StencilPlane = [[u8; WIDTH]; TILE_BLOCKS];

/// Taking this from a depth, and adding it again, leaves what `format` can hold.
pub(super) fn rounding_for(format: Format) -> f32 {
    if whole_depth(&format.layout()).is_some() { 1.0 } else { 0.0 }
}

/// The values that a tile is to be filled with before its next use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct PendingClear {
    depth: Option<u32>,
    stencil: Option<u8>,
}

/// Which of the surface and its image is up to date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Current {
    Image,
    Surface,
    Both,
}

/// One layer of one level of a depth image.
pub(super) struct DepthSurface {
    pub attachment: Attachment,
    platform: &'static dyn Platform,
    level: Level,
    grid: Grid,
    samples: usize,
    current: Current,
    pending: HeapVec<PendingClear>,
    /// A plane for each sample of each tile.
    depths: HeapVec<Words>,
    /// Likewise, or empty for a format without stencil.
    stencils: HeapVec<[u8; WIDTH]>,
    /// The words of one tile's texels, on their way from or to the image.
    texels: HeapVec<Words>,
}

impl DepthSurface {
    /// It has room for any level of `image`.
    pub fn new(
        platform: &'static dyn Platform,
        level: Level,
        image: &Image,
        attachment: Attachment,
    ) -> Result<Self, OutOfMemory> {
        let format = image.descriptor.format;
        let samples = image.samples as usize;
        let tiles = Grid::covering(image.descriptor.width, image.descriptor.height).tiles();
        let blocks = tiles * samples * TILE_BLOCKS;
        let mut surface = Self {
            attachment,
            platform,
            level,
            grid: Grid::default(),
            samples,
            current: Current::Image,
            pending: HeapVec::filled(platform, tiles, PendingClear::default())?,
            depths: HeapVec::filled(platform, blocks, Words::default())?,
            stencils: HeapVec::filled(platform, if format.has_stencil() { blocks } else { 0 }, [0; WIDTH])?,
            texels: HeapVec::filled(platform, word_count(&format.layout()) * TILE_BLOCKS, Words::default())?,
        };
        surface.move_to(image, attachment);
        Ok(surface)
    }

    /// Stands for another part of the image from now on, and forgets what was not exported.
    pub fn move_to(&mut self, image: &Image, attachment: Attachment) {
        let level = image.descriptor.level(attachment.level);
        self.attachment = attachment;
        self.grid = Grid::covering(level.width, level.height);
        self.invalidate();
    }

    /// Takes note that the image was written.
    pub fn invalidate(&mut self) {
        self.current = Current::Image;
    }

    /// Takes the image's texels if they are newer, because the surface is about to be drawn into.
    #[inline(never)]
    pub fn acquire(&mut self, image: &Image) {
        if core::mem::replace(&mut self.current, Current::Surface) != Current::Image {
            return;
        }
        self.pending.fill(PendingClear::default());
        let rows = RowLayout::new(image, self.attachment.level);
        let bands = image.bytes()[range_of(image, &self.attachment)].chunks(TILE_HEIGHT * rows.pitch());
        self.transfer(&rows, bands.map(ImageBand::FromImage));
    }

    /// Brings the image up to date.
    #[inline(never)]
    pub fn export(&mut self, image: &mut Image) {
        if self.current != Current::Surface {
            return;
        }
        self.current = Current::Both;
        let rows = RowLayout::new(image, self.attachment.level);
        let range = range_of(image, &self.attachment);
        self.transfer(&rows, image.bytes_mut()[range].chunks_mut(TILE_HEIGHT * rows.pitch()).map(ImageBand::ToImage));
    }

    fn transfer<'a>(&mut self, rows: &RowLayout, directions: impl Iterator<Item = ImageBand<'a>>) {
        let level = self.level;
        let mut pacer = Pacer::new(self.platform);
        let mut texels = self.texels.take();
        for (band, direction) in self.bands().zip(directions) {
            level.dispatch(Transfer { rows, band, direction, texels: texels.as_chunks_mut().0 });
            pacer.count_row(rows.width as usize * TILE_HEIGHT);
        }
        self.texels = texels;
    }

    pub fn clear(&mut self, image: &Image, clear: &Clear) {
        let values = ClearValues::new(clear, rounding_for(image.descriptor.format));
        let (depth, stencil) = (values.depth, values.stencil.filter(|_| !self.stencils.is_empty()));
        if depth.is_none() && stencil.is_none() {
            return;
        }
        let level = image.descriptor.level(self.attachment.level);
        let whole = Bounds::of_size(level.width, level.height);
        let bounds = Bounds::from(clear.scissor.unwrap_or(clear.framebuffer.whole()));
        let sets_stencil = stencil.is_some() && clear.stencil_mask == u8::MAX;
        if bounds == whole && depth.is_some() && (sets_stencil || self.stencils.is_empty()) {
            self.current = Current::Surface;
        }
        self.acquire(image);
        let columns = bounds.low[0] as usize / TILE_WIDTH..=bounds.high[0] as usize / TILE_WIDTH;
        let rows = self.bands().enumerate().take(bounds.high[1] as usize / TILE_HEIGHT + 1);
        for (row, mut band) in rows.skip(bounds.low[1] as usize / TILE_HEIGHT) {
            for column in columns.clone() {
                let origin = [(column * TILE_WIDTH) as i32, (row * TILE_HEIGHT) as i32];
                let part = bounds.in_tile(origin);
                band.tile(column).clear(part, part == whole.in_tile(origin), &values);
            }
        }
    }

    /// Each row of tiles.
    pub fn bands(&mut self) -> impl Iterator<Item = DepthBand<'_>> + Send {
        let Grid { columns, rows } = self.grid;
        let samples = self.samples;
        let mut stencils = self.stencils.as_chunks_mut().0.chunks_mut(columns * samples);
        let depths = self.depths.as_chunks_mut().0.chunks_mut(columns * samples);
        self.pending.chunks_mut(columns).zip(depths).take(rows).map(move |(pending, depths)| DepthBand {
            samples,
            pending,
            depths,
            stencils: stencils.next().unwrap_or_default(),
        })
    }
}

/// One row of tiles.
pub(super) struct DepthBand<'a> {
    samples: usize,
    pending: &'a mut [PendingClear],
    depths: &'a mut [Plane],
    stencils: &'a mut [StencilPlane],
}

impl DepthBand<'_> {
    #[inline]
    pub fn tile(&mut self, column: usize) -> DepthTile<'_> {
        let planes = column * self.samples..(column + 1) * self.samples;
        DepthTile {
            pending: &mut self.pending[column],
            depths: &mut self.depths[planes.clone()],
            stencils: self.stencils.get_mut(planes).unwrap_or_default(),
        }
    }
}

/// One tile, with a plane for each sample. They are valid once they have been filled.
pub(super) struct DepthTile<'a> {
    pending: &'a mut PendingClear,
    pub depths: &'a mut [Plane],
    pub stencils: &'a mut [StencilPlane],
}

impl DepthTile<'_> {
    /// Does a pending clear of depth, and gives its bits.
    #[inline(always)]
    pub fn fill_depth(&mut self) -> Option<u32> {
        let depth = self.pending.depth.take()?;
        for plane in &mut *self.depths {
            plane.fill(Words([depth; WIDTH]));
        }
        Some(depth)
    }

    pub fn fill_stencil(&mut self) {
        if let Some(value) = self.pending.stencil.take() {
            self.stencils.as_flattened_mut().as_flattened_mut().fill(value);
        }
    }

    /// Clears `part`, which may be all of it that counts.
    #[inline(never)]
    pub fn clear(&mut self, part: Bounds, is_whole: bool, values: &ClearValues) {
        match values.depth {
            Some(_) if is_whole => self.pending.depth = values.depth,
            Some(depth) => self.clear_depth(part, depth),
            None => {}
        }
        match values.stencil.filter(|_| !self.stencils.is_empty()) {
            Some(_) if is_whole && values.stencil_mask == u8::MAX => self.pending.stencil = values.stencil,
            Some(value) => self.clear_stencil(part, value, values.stencil_mask),
            None => {}
        }
    }

    fn clear_depth(&mut self, part: Bounds, depth: u32) {
        self.fill_depth();
        for plane in &mut *self.depths {
            for_each_block(part, |block, lanes| {
                for (lane, value) in plane[block].0.iter_mut().enumerate() {
                    *value = if lanes >> lane & 1 == 1 { depth } else { *value };
                }
            });
        }
    }

    fn clear_stencil(&mut self, part: Bounds, stencil: u8, mask: u8) {
        self.fill_stencil();
        for plane in &mut *self.stencils {
            for_each_block(part, |block, lanes| {
                let changes = u64::from_ne_bytes(BYTE_MASKS[usize::from(lanes)]) & u64::from_ne_bytes([mask; WIDTH]);
                let old = u64::from_ne_bytes(plane[block]);
                plane[block] = (old & !changes | u64::from_ne_bytes([stencil; WIDTH]) & changes).to_ne_bytes();
            });
        }
    }
}

/// Gives `visit` each block of `part`, and its lanes that are within.
fn for_each_block(part: Bounds, mut visit: impl FnMut(usize, u8)) {
    for row in part.low[1] as usize / BLOCK_HEIGHT..=part.high[1] as usize / BLOCK_HEIGHT {
        for column in part.low[0] as usize / BLOCK_WIDTH..=part.high[0] as usize / BLOCK_WIDTH {
            visit(row * SIDE_BLOCKS + column, part.lanes_in_block(column, row));
        }
    }
}
