//! The texels of a texture or a target.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::{Batch, Condition, Format};
use crate::csir::{Dimension, TextureType};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// The shape of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
#[non_exhaustive]
pub enum TextureKind {
    /// A rectangle, for `sampler2D` and `sampler2DRect`.
    D2,
    /// A row, one texel high.
    D1,
    /// A volume, whose layers halve with each level.
    D3,
    /// Six square layers: +X, -X, +Y, -Y, +Z and -Z.
    Cube,
    /// Layers of rows.
    D1Array,
    /// Layers of rectangles.
    D2Array,
}

impl TextureKind {
    /// The kind that a sampler of type `ty` reads, if there is one.
    pub(crate) fn for_sampler(ty: TextureType) -> Option<Self> {
        match (ty.dimension, ty.arrayed) {
            _ if ty.multisampled => None,
            (Dimension::D1, false) => Some(Self::D1),
            (Dimension::D1, true) => Some(Self::D1Array),
            (Dimension::D2 | Dimension::Rect, false) => Some(Self::D2),
            (Dimension::D2, true) => Some(Self::D2Array),
            (Dimension::D3, false) => Some(Self::D3),
            (Dimension::Cube, false) => Some(Self::Cube),
            _ => None,
        }
    }
}

/// The shape, format and size of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureDescriptor {
    /// Its shape.
    pub kind: TextureKind,
    /// How its texels are stored.
    pub format: Format,
    /// Texels across level 0.
    pub width: u32,
    /// Rows of level 0.
    pub height: u32,
    /// Array layers, slices of a volume, 6 for a cube, or else 1.
    pub layers: u32,
    /// Mipmap levels, each half the size of the one before.
    pub levels: u32,
}

impl TextureDescriptor {
    /// A rectangle with one level.
    pub const fn d2(format: Format, width: u32, height: u32) -> Self {
        Self { kind: TextureKind::D2, format, width, height, layers: 1, levels: 1 }
    }

    /// The same with every level, down to one texel.
    pub fn mipmapped(self) -> Self {
        let depth = if self.kind == TextureKind::D3 { self.layers } else { 1 };
        Self { levels: self.width.max(self.height).max(depth).max(1).ilog2() + 1, ..self }
    }

    /// The whole of one level.
    pub fn level(&self, level: u32) -> Region {
        let halved = |size: u32| size.unbounded_shr(level).max(1);
        let layers = if self.kind == TextureKind::D3 { halved(self.layers) } else { self.layers };
        Region { level, x: 0, y: 0, layer: 0, width: halved(self.width), height: halved(self.height), layers }
    }

    /// The bytes of the first `levels` levels.
    pub(crate) fn bytes_before(&self, levels: u32) -> u64 {
        (0..levels).map(|level| self.level(level).texels() * self.format.bytes() as u64).sum()
    }
}

/// A box of texels in one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The level.
    pub level: u32,
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The first layer, face or slice.
    pub layer: u32,
    /// How many columns.
    pub width: u32,
    /// How many rows.
    pub height: u32,
    /// How many layers.
    pub layers: u32,
}

impl Region {
    pub(crate) fn texels(&self) -> u64 {
        u64::from(self.width) * u64::from(self.height) * u64::from(self.layers)
    }
}

/// A cache line of texels.
#[derive(Clone, Copy, zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// How many values a pixel has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Samples {
    One = 1,
    /// Only for a rectangle with one level, which is drawn into and resolved, and never written, read or sampled.
    /// Sample `n` is stored as layer `n`.
    Four = 4,
}

impl Samples {
    /// Only OpenGL makes such images, so a build without it has no code for them.
    pub fn are_several(self) -> bool {
        cfg!(feature = "gles") && self != Self::One
    }
}

/// Texels in tight rows: layer after layer, and level after level.
pub(crate) struct Image {
    pub descriptor: TextureDescriptor,
    pub samples: Samples,
    pub condition: Condition,
    /// The last batch that samples it or draws into it.
    pub used_by: Batch,
    lines: HeapVec<Line>,
    revision: u64,
}

impl Image {
    /// An image of zeros.
    pub fn new(platform: &'static dyn Platform, descriptor: TextureDescriptor) -> Result<Self, OutOfMemory> {
        Self::with_samples(platform, descriptor, Samples::One)
    }

    pub fn with_samples(
        platform: &'static dyn Platform,
        descriptor: TextureDescriptor,
        samples: Samples,
    ) -> Result<Self, OutOfMemory> {
        let bytes = descriptor.bytes_before(descriptor.levels) * samples as u64;
        let bytes = usize::try_from(bytes).map_err(|_| OutOfMemory::Platform)?;
        let lines = HeapVec::zeroed(platform, bytes.div_ceil(size_of::<Line>()) + 1)?;
        let condition = Condition::new(platform, &descriptor)?;
        Ok(Self { descriptor, samples, condition, used_by: Batch::NEVER, lines, revision: 0 })
    }

    /// All texels, aligned to 64 bytes, and at least 64 spare bytes, so that a wide load can start at any texel.
    pub fn bytes(&self) -> &[u8] {
        self.lines.as_bytes()
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.revision += 1;
        self.lines.as_mut_bytes()
    }

    /// A number that rises whenever the texels may have changed.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Where one layer of one level lies in [`bytes`](Self::bytes).
    pub fn layer_range(&self, level: u32, layer: u32) -> Range<usize> {
        let whole = self.descriptor.level(level);
        let len = whole.width as usize * whole.height as usize * self.descriptor.format.bytes();
        let start = self.descriptor.bytes_before(level) as usize + layer as usize * len;
        start..start + len
    }

    /// The bytes from each row of a `level` to the next.
    pub fn pitch(&self, level: u32) -> usize {
        self.descriptor.level(level).width as usize * self.descriptor.format.bytes()
    }

    /// Where one layer of `region` starts in [`bytes`](Self::bytes), counted from its first.
    #[cfg(feature = "gles")]
    pub fn corner(&self, region: &Region, layer: u32) -> usize {
        let start = self.layer_range(region.level, region.layer + layer).start;
        start + region.y as usize * self.pitch(region.level) + region.x as usize * self.descriptor.format.bytes()
    }

    /// Where each row of `region` lies in [`bytes`](Self::bytes).
    pub fn rows(&self, region: Region) -> impl DoubleEndedIterator<Item = Range<usize>> + use<> {
        let texel = self.descriptor.format.bytes();
        let pitch = self.pitch(region.level);
        let first_layer = self.layer_range(region.level, 0);
        (region.layer..region.layer + region.layers).flat_map(move |layer| {
            let corner = first_layer.start + layer as usize * first_layer.len() + region.x as usize * texel;
            (region.y..region.y + region.height).map(move |y| {
                let start = corner + y as usize * pitch;
                start..start + region.width as usize * texel
            })
        })
    }
}
