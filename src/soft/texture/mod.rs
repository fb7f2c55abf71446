//! Texture look-ups.

use crate::backend::{Binding, Image, ImageId, Slots};

/// Where the texels of images are.
pub(crate) trait Images {
    fn texels(&self, image: ImageId) -> &[u8];
}

impl Images for Slots<ImageId, Image> {
    fn texels(&self, image: ImageId) -> &[u8] {
        self.get(image).map_or(&[], Image::bytes)
    }
}

/// A texture and its sampler, made ready for look-ups. It holds no texels, so it stays valid when they change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit(Option<Binding>);

impl Unit {
    pub fn new(_: &Slots<ImageId, Image>, binding: Option<Binding>) -> Self {
        Self(binding)
    }
}

/// The textures of one stage.
#[derive(Clone, Copy)]
pub(crate) struct Textures<'a> {
    /// By sampler number.
    pub units: &'a [Unit],
    pub images: &'a dyn Images,
}
