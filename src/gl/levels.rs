//! A texture's levels, and the device's images that hold them.
//!
//! OpenGL lets each level, and each face, be defined apart and in any size, while an image of the device has one
//! shape. So a new level gets an image of its own, and a draw gathers those that go together: see `view`. An image
//! lives while any level is in it.

use core::ops::RangeInclusive;

use super::consts::FLOAT;
use super::format::InternalFormat;
use super::target::Plane;
use super::texture::TextureTarget;
use crate::backend::{Attachment, ImageId, Object, Region, TextureDescriptor};
use crate::device::Device;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// What a level is, wherever it lies.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub format: &'static InternalFormat,
    /// Whether the application left the sizes of the channels to us.
    pub unsized_format: bool,
    pub width: u32,
    pub height: u32,
    /// 1 for a face of a cube map.
    pub layers: u32,
}

impl Shape {
    pub fn new(format: &'static InternalFormat, unsized_format: bool, extent: Region) -> Self {
        Self { format, unsized_format, width: extent.width, height: extent.height, layers: extent.layers }
    }

    pub fn is_empty(&self) -> bool {
        self.width == 0 || self.height == 0 || self.layers == 0
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.format.name == other.format.name
            && [self.width, self.height, self.layers] == [other.width, other.height, other.layers]
    }

    /// That of a texture whose first level this is.
    pub fn descriptor(&self, target: TextureTarget, levels: u32) -> TextureDescriptor {
        let Self { width, height, .. } = *self;
        let layers = self.layers * target.faces();
        TextureDescriptor { kind: target.kind(), format: self.format.storage, width, height, layers, levels }
    }

    /// How many levels a full chain from this one has.
    pub fn chain_len(&self, target: TextureTarget) -> u32 {
        self.descriptor(target, 1).mipmapped().levels
    }

    /// The level so many `steps` further down the chain.
    pub fn reduced(&self, target: TextureTarget, steps: u32) -> Self {
        let level = self.descriptor(target, 1).level(steps);
        Self { width: level.width, height: level.height, layers: level.layers / target.faces(), ..*self }
    }

    pub fn whole(&self) -> Region {
        Region { level: 0, x: 0, y: 0, layer: 0, width: self.width, height: self.height, layers: self.layers }
    }
}

/// One level of one face.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub shape: Shape,
    /// Its first layer, unless it has no texels.
    pub place: Option<Attachment>,
}

impl Level {
    pub fn plane(&self, layer: u32) -> Option<Plane> {
        let Shape { format, unsized_format, width, height, layers } = self.shape;
        // `EXT_color_buffer_float` leaves out the textures of `OES_texture_float`.
        let attachable = format.is_renderable() && !(unsized_format && format.pixel_types == [FLOAT]);
        let first = self.place.filter(|_| layer < layers)?;
        Some(Plane {
            place: Attachment { layer: first.layer + layer, ..first },
            format,
            width,
            height,
            samples: 0,
            attachable,
        })
    }
}

/// Where `region` of the level at `place` lies in its image.
pub(super) fn within(place: Attachment, region: Region) -> Region {
    Region { level: place.level, layer: place.layer + region.layer, ..region }
}

pub(super) struct Levels {
    target: TextureTarget,
    /// Level after level, and face after face.
    all: HeapVec<Option<Level>>,
}

impl Levels {
    pub fn new(platform: &'static dyn Platform, target: TextureTarget) -> Self {
        Self { target, all: HeapVec::new(platform) }
    }

    fn index(&self, level: u32, face: u32) -> usize {
        (level as usize).saturating_mul(self.target.faces() as usize).saturating_add(face as usize)
    }

    pub fn get(&self, level: u32, face: u32) -> Option<Level> {
        *self.all.get(self.index(level, face))?
    }

    /// The shape of a level, if it has texels and all its faces are alike.
    pub fn shape(&self, level: u32) -> Option<Shape> {
        let shape = self.get(level, 0)?.shape;
        let is_alike = |face| self.get(level, face).is_some_and(|other| other.shape.is_like(&shape));
        (!shape.is_empty() && (1..self.target.faces()).all(is_alike)).then_some(shape)
    }

    /// Whether the level after `level` is the next of its chain.
    pub fn continues(&self, level: u32) -> bool {
        self.shape(level).zip(self.shape(level + 1)).is_some_and(|(shape, next)| {
            shape.chain_len(self.target) > 1 && shape.reduced(self.target, 1).is_like(&next)
        })
    }

    /// Where the first of `levels` is, if one image holds them all, in order.
    pub fn common_place(&self, levels: RangeInclusive<u32>) -> Option<Attachment> {
        let first = self.get(*levels.start(), 0)?.place?;
        let is_there = |(steps, level): (u32, u32)| {
            (0..self.target.faces()).all(|face| {
                let expected = Attachment { image: first.image, level: first.level + steps, layer: face };
                self.get(level, face).and_then(|level| level.place) == Some(expected)
            })
        };
        (0..).zip(levels).all(is_there).then_some(first)
    }

    /// Makes room for levels up to `last`, so that setting them cannot fail.
    pub fn reserve(&mut self, last: u32) -> Result<(), OutOfMemory> {
        self.all.resize(self.all.len().max(self.index(last + 1, 0)), None)
    }

    /// Replaces a level that there is room for.
    pub fn set(&mut self, device: &mut Device, level: u32, face: u32, new: Option<Level>) {
        let index = self.index(level, face);
        let before = core::mem::replace(&mut self.all[index], new).and_then(|level| level.place);
        if let Some(image) = before.map(|place| place.image).filter(|&image| !self.uses(image)) {
            device.destroy(Object::Image(image));
        }
    }

    fn uses(&self, image: ImageId) -> bool {
        self.all.iter().flatten().any(|level| level.place.is_some_and(|place| place.image == image))
    }

    /// Makes all faces of `levels`, which there is room for, those of `image`. The first of them has `shape`.
    pub fn adopt(&mut self, device: &mut Device, levels: RangeInclusive<u32>, image: ImageId, shape: Shape) {
        for (steps, level) in (0..).zip(levels) {
            for face in 0..self.target.faces() {
                let place = Some(Attachment { image, level: steps, layer: face });
                self.set(device, level, face, Some(Level { shape: shape.reduced(self.target, steps), place }));
            }
        }
    }

    pub fn clear(&mut self, device: &mut Device) {
        let faces = self.target.faces();
        (0..self.all.len() as u32).for_each(|index| self.set(device, index / faces, index % faces, None));
    }
}
