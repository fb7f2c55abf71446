//! Depth and stencil, kept tile by tile until somebody wants the image.
//!
//! Depth is a float from 0 to 1 in either format, so its bits compare as integers.

use super::grid::{Bounds, Grid, Plane, TILE_BLOCKS, TILE_HEIGHT, TILE_WIDTH, locate};
use super::simd::{WIDTH, Words};
use crate::backend::{Attachment, Clear, Format, Image};
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;

/// A stencil value for each pixel of a tile.
pub(super) type StencilPlane = [[u8; WIDTH]; TILE_BLOCKS];

/// Rounding and polygon offset can leave a depth a little beyond 0 and this.
const ONE: i32 = 1_f32.to_bits().cast_signed();
const DEPTH24_MAX: f32 = 16_777_215.0;

/// The values that a tile is to be filled with before its next use.
#[derive(Clone, Copy, Debug, Default)]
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
    grid: Grid,
    current: Current,
    pending: Buffer<PendingClear>,
    depths: Buffer<Words>,
    /// Empty for a format without stencil.
    stencils: Buffer<[u8; WIDTH]>,
}

impl DepthSurface {
    /// It has room for any level of `image`.
    pub fn new(platform: &'static dyn Platform, image: &Image, attachment: Attachment) -> Result<Self, OutOfMemory> {
        let tiles = Grid::covering(image.descriptor.width, image.descriptor.height).tiles();
        let stencil_tiles = if image.descriptor.format == Format::Depth24Stencil8 { tiles } else { 0 };
        let mut surface = Self {
            attachment,
            grid: Grid::default(),
            current: Current::Image,
            pending: Buffer::filled(platform, tiles, PendingClear::default())?,
            depths: Buffer::filled(platform, tiles * TILE_BLOCKS, Words::default())?,
            stencils: Buffer::filled(platform, stencil_tiles * TILE_BLOCKS, [0; WIDTH])?,
        };
        surface.move_to(image, attachment);
        Ok(surface)
    }

    /// Stands for another part of the image from now on, and forgets what was not exported.
    pub fn move_to(&mut self, image: &Image, attachment: Attachment) {
        let level = image.descriptor.level(attachment.level);
        (self.attachment, self.grid) = (attachment, Grid::covering(level.width, level.height));
        self.invalidate();
    }

    /// Takes note that the image was written.
    pub fn invalidate(&mut self) {
        self.current = Current::Image;
    }

    /// Takes the image's texels if they are newer, because the surface is about to be drawn into.
    pub fn acquire(&mut self, image: &Image) {
        if core::mem::replace(&mut self.current, Current::Surface) != Current::Image {
            return;
        }
        self.pending.fill(PendingClear::default());
        let Attachment { level, layer, .. } = self.attachment;
        let texels = image.bytes()[image.layer_range(level, layer)].as_chunks::<4>().0;
        for (y, row) in texels.chunks(image.descriptor.level(level).width as usize).enumerate() {
            for (x, &texel) in row.iter().enumerate() {
                let ((block, lane), word) = (self.locate(x, y), u32::from_le_bytes(texel));
                let depth = match self.stencils.get_mut(block) {
                    Some(stencils) => {
                        stencils[lane] = word as u8;
                        (word >> 8) as f32 / DEPTH24_MAX
                    }
                    None => f32::from_bits(word),
                };
                self.depths[block].0[lane] = depth.to_bits();
            }
        }
    }

    /// Brings the image up to date.
    pub fn export(&mut self, image: &mut Image) {
        if self.current != Current::Surface {
            return;
        }
        self.current = Current::Both;
        let Attachment { level, layer, .. } = self.attachment;
        let (width, range) = (image.descriptor.level(level).width as usize, image.layer_range(level, layer));
        let texels = image.bytes_mut()[range].as_chunks_mut::<4>().0;
        for (rows, mut band) in texels.chunks_mut(width * TILE_HEIGHT).zip(self.bands()) {
            for (column, left) in (0..width).step_by(TILE_WIDTH).enumerate() {
                let mut tile = band.tile(column);
                tile.fill_depth();
                tile.fill_stencil();
                for (y, row) in rows.chunks_mut(width).enumerate() {
                    tile.export_row(y, &mut row[left..width.min(left + TILE_WIDTH)]);
                }
            }
        }
    }

    pub fn clear(&mut self, image: &Image, clear: &Clear) {
        // Adding zero turns -0, whose bits would compare wrongly, into 0.
        let depth = clear.depth.map(|depth| (depth + 0.0).to_bits());
        let stencil = clear.stencil.filter(|_| !self.stencils.is_empty());
        if depth.is_none() && stencil.is_none() {
            return;
        }
        if clear.scissor.is_none() && depth.is_some() && (stencil.is_some() || self.stencils.is_empty()) {
            self.current = Current::Surface;
        }
        self.acquire(image);
        let Some(scissor) = clear.scissor.map(Bounds::from) else {
            for pending in self.pending.iter_mut() {
                *pending = PendingClear { depth: depth.or(pending.depth), stencil: stencil.or(pending.stencil) };
            }
            return;
        };
        let columns = self.grid.columns;
        for (row, mut band) in self.bands().enumerate() {
            for column in 0..columns {
                let part = scissor.in_tile([(column * TILE_WIDTH) as i32, (row * TILE_HEIGHT) as i32]);
                if !part.is_empty() {
                    band.tile(column).clear(part, PendingClear { depth, stencil });
                }
            }
        }
    }

    /// Each row of tiles.
    pub fn bands(&mut self) -> impl Iterator<Item = DepthBand<'_>> + Send {
        let Grid { columns, rows } = self.grid;
        let mut stencils = self.stencils.as_chunks_mut().0.chunks_mut(columns);
        let depths = self.depths.as_chunks_mut().0.chunks_mut(columns);
        let bands = self.pending.chunks_mut(columns).zip(depths).take(rows);
        bands.map(move |(pending, depths)| DepthBand { pending, depths, stencils: stencils.next().unwrap_or_default() })
    }

    fn locate(&self, x: usize, y: usize) -> (usize, usize) {
        let (block, lane) = locate(x % TILE_WIDTH, y % TILE_HEIGHT);
        ((y / TILE_HEIGHT * self.grid.columns + x / TILE_WIDTH) * TILE_BLOCKS + block, lane)
    }
}

/// One row of tiles.
pub(super) struct DepthBand<'a> {
    pending: &'a mut [PendingClear],
    depths: &'a mut [Plane],
    stencils: &'a mut [StencilPlane],
}

impl DepthBand<'_> {
    pub fn tile(&mut self, column: usize) -> DepthTile<'_> {
        let (pending, depths) = (&mut self.pending[column], &mut self.depths[column]);
        DepthTile { pending, depths, stencils: self.stencils.get_mut(column) }
    }
}

/// One tile. Each plane is valid once it has been filled.
pub(super) struct DepthTile<'a> {
    pending: &'a mut PendingClear,
    pub depths: &'a mut Plane,
    pub stencils: Option<&'a mut StencilPlane>,
}

impl DepthTile<'_> {
    /// Does a pending clear of depth, and gives its bits.
    #[inline(always)]
    pub fn fill_depth(&mut self) -> Option<u32> {
        let depth = self.pending.depth.take()?;
        self.depths.fill(Words([depth; WIDTH]));
        Some(depth)
    }

    pub fn fill_stencil(&mut self) {
        if let (Some(value), Some(stencils)) = (self.pending.stencil.take(), &mut self.stencils) {
            stencils.as_flattened_mut().fill(value);
        }
    }

    fn clear(&mut self, part: Bounds, values: PendingClear) {
        self.fill_depth();
        self.fill_stencil();
        for y in part.low[1]..=part.high[1] {
            for x in part.low[0]..=part.high[0] {
                let (block, lane) = locate(x as usize, y as usize);
                if let Some(depth) = values.depth {
                    self.depths[block].0[lane] = depth;
                }
                if let (Some(value), Some(stencils)) = (values.stencil, &mut self.stencils) {
                    stencils[block][lane] = value;
                }
            }
        }
    }

    fn export_row(&self, y: usize, texels: &mut [[u8; 4]]) {
        for (x, texel) in texels.iter_mut().enumerate() {
            let (block, lane) = locate(x, y);
            let depth = self.depths[block].0[lane].cast_signed().clamp(0, ONE).cast_unsigned();
            *texel = u32::to_le_bytes(self.stencils.as_ref().map_or(depth, |stencils| {
                let steps = (f64::from(f32::from_bits(depth)) * f64::from(DEPTH24_MAX) + 0.5) as u32;
                steps << 8 | u32::from(stencils[block][lane])
            }));
        }
    }
}
