//! What a shader sees of a texture: completeness (section 3.8.13), and gathering levels into one image.

use core::ops::RangeInclusive;

use super::Gl;
use super::error::{Error, Result, invalid_operation, require};
use super::format::InternalFormat;
use super::levels::{Shape, within};
use super::table::Id;
use super::texture::{Texture, TextureTarget};
use crate::backend::{Attachment, ImageId, Object, Samples, Swizzle};

/// The levels from the base on, as far as they make a chain.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub image: ImageId,
    /// Among the image's levels.
    pub first_level: u8,
    pub last_level: u8,
    pub swizzle: [Swizzle; 4],
    pub format: &'static InternalFormat,
    pub unsized_format: bool,
    /// Whether the chain is long enough for a filter that uses mipmaps.
    pub mipmapped: bool,
}

#[derive(Clone, Copy)]
pub(super) enum CachedView {
    Stale,
    /// `None` if the texture is incomplete under any filter.
    Known(Option<View>),
}

impl Texture {
    /// The base and the maximum level, as section 3.8.10 clamps them.
    fn level_bounds(&self) -> RangeInclusive<u32> {
        match self.immutable_levels.checked_sub(1) {
            Some(last) => self.base_level.min(last)..=self.max_level.max(self.base_level).min(last),
            None => self.base_level..=self.max_level,
        }
    }

    /// The last level of the unbroken chain that `level` is in.
    fn chain_end(&self, mut level: u32) -> u32 {
        while self.levels.continues(level) {
            level += 1;
        }
        level
    }

    fn chain_start(&self, mut level: u32) -> u32 {
        while level > 0 && self.levels.continues(level - 1) {
            level -= 1;
        }
        level
    }

    /// The format's swizzle, and then the texture's.
    fn combined_swizzle(&self, shape: &Shape) -> [Swizzle; 4] {
        let [red, green, blue, alpha] = if shape.unsized_format && shape.format.has_depth() {
            // `OES_depth_texture` reads depth as luminance.
            [Swizzle::Red, Swizzle::Red, Swizzle::Red, Swizzle::One]
        } else {
            shape.format.swizzle()
        };
        self.swizzle.map(|source| match source {
            Swizzle::Red => red,
            Swizzle::Green => green,
            Swizzle::Blue => blue,
            Swizzle::Alpha => alpha,
            Swizzle::Zero | Swizzle::One => source,
        })
    }
}

impl Gl<'_> {
    #[inline]
    pub(super) fn view(&mut self, id: Id<Texture>) -> Result<Option<View>> {
        if let CachedView::Known(view) = self.objects.textures[id].view {
            return Ok(view);
        }
        let view = self.make_view(id)?;
        self.objects.textures[id].view = CachedView::Known(view);
        Ok(view)
    }

    #[inline(never)]
    fn make_view(&mut self, id: Id<Texture>) -> Result<Option<View>> {
        let texture = &self.objects.textures[id];
        let (base, max) = texture.level_bounds().into_inner();
        let Some(shape) = texture.levels.shape(base) else { return Ok(None) };
        let needed = max.min(base + shape.chain_len(texture.target) - 1);
        let chain_end = texture.chain_end(base);
        let last = chain_end.min(needed).max(base);
        let swizzle = texture.combined_swizzle(&shape);
        let place = match texture.levels.common_place(base..=last) {
            Some(place) => place,
            None => {
                // The whole chain, so that other bounds need no new image.
                let start = texture.chain_start(base);
                let image = self.gather(id, start..=chain_end, start..=chain_end)?;
                Attachment { image, level: base - start, layer: 0 }
            }
        };
        Ok(Some(View {
            image: place.image,
            first_level: place.level as u8,
            last_level: (place.level + last - base) as u8,
            swizzle,
            format: shape.format,
            unsized_format: shape.unsized_format,
            mipmapped: last == needed,
        }))
    }

    /// Moves `levels` into one new image. Those in `kept`, which starts with them, are a chain and keep their texels.
    fn gather(&mut self, id: Id<Texture>, levels: RangeInclusive<u32>, kept: RangeInclusive<u32>) -> Result<ImageId> {
        let texture = &mut self.objects.textures[id];
        let target = texture.target;
        let shape = texture.levels.shape(*levels.start()).ok_or(NO_BASE)?;
        texture.levels.reserve(*levels.end())?;
        let descriptor = shape.descriptor(target, levels.end() - levels.start() + 1);
        let image = self.device.create_image(descriptor, Samples::One)?;
        for (steps, level) in (0..).zip(kept) {
            for face in 0..target.faces() {
                let Some(from) = texture.levels.get(level, face).and_then(|level| level.place) else { continue };
                let whole = shape.reduced(target, steps).whole();
                let to = within(Attachment { image, level: steps, layer: face }, whole);
                let copied = self.device.copy_image(from.image, &within(from, whole), image, &to);
                copied.inspect_err(|_| self.device.destroy(Object::Image(image)))?;
            }
        }
        texture.levels.adopt(self.device, levels, image, shape);
        self.storage_changed(id);
        Ok(image)
    }

    pub(super) fn storage_changed(&mut self, id: Id<Texture>) {
        self.objects.textures[id].view = CachedView::Stale;
        self.objects.storage_revision += 1;
    }

    pub fn generate_mipmaps(&mut self, target: TextureTarget) -> Result {
        let id = self.bound_texture(target);
        let texture = &self.objects.textures[id];
        let (base, max) = texture.level_bounds().into_inner();
        let shape = texture.levels.get(base, 0).ok_or(NO_BASE)?.shape;
        require(target != TextureTarget::Cube || texture.levels.shape(base).is_some(), NO_BASE)?;
        let format = shape.format;
        let allowed = format.is_color() && !format.is_integer() && (shape.unsized_format || format.is_renderable());
        require(allowed, invalid_operation("mipmaps need a format that can be drawn into and filtered"))?;
        let last = max.min(base + shape.chain_len(target) - 1);
        if last <= base || shape.is_empty() {
            return Ok(());
        }
        let place = match texture.levels.common_place(base..=last) {
            Some(place) => place,
            None => Attachment { image: self.gather(id, base..=last, base..=base)?, level: 0, layer: 0 },
        };
        Ok(self.device.generate_mipmaps(place.image, place.level + 1..place.level + 1 + last - base)?)
    }
}

const NO_BASE: Error = invalid_operation("the base level is not defined, or its faces differ");
