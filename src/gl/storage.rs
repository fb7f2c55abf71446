//! Giving textures and renderbuffers their storage.

use super::Gl;
use super::consts::*;
use super::error::{Result, invalid_enum, invalid_operation, invalid_value, require};
use super::format::{InternalFormat, Use};
use super::levels::{Level, Shape, within};
use super::table::Id;
use super::target::only_place;
use super::texture::{ImageTarget, Texture, TextureTarget};
use crate::backend::{Attachment, Buffers, Object, Region, Samples};

/// Writes the texels of a level at the place that it is given.
pub(super) type Fill<'a> = &'a mut dyn FnMut(&mut Gl, Attachment) -> Result;

/// Writes one layer of a region. It is given its number, the image from its first texel on, and the pitch of that.
type WriteLayer<'a> = &'a mut dyn FnMut(u32, &mut [u8], usize, &Buffers);

/// Whether a texture for `target` can have `format`.
pub(super) fn check_format(target: TextureTarget, format: &InternalFormat) -> Result {
    let allowed = match target {
        TextureTarget::D3 => format.is_color() && !format.is_compressed(),
        TextureTarget::D2Array => format.name != ETC1_RGB8_OES,
        TextureTarget::D2 | TextureTarget::Cube => true,
    };
    require(allowed, invalid_operation("a texture of this kind cannot have this format"))
}

impl Gl<'_> {
    fn mutable_texture(&self, target: TextureTarget) -> Result<Id<Texture>> {
        let id = self.bound_texture(target);
        require(self.objects.textures[id].immutable_levels == 0, invalid_operation("the texture is immutable"))?;
        Ok(id)
    }

    /// Defines a level of the bound texture, with zeros if there is no `fill`. On failure the old one stays.
    pub(super) fn define_level(&mut self, target: ImageTarget, level: u32, shape: Shape, fill: Option<Fill>) -> Result {
        check_format(target.texture, shape.format)?;
        let id = self.mutable_texture(target.texture)?;
        let levels = &mut self.objects.textures[id].levels;
        levels.reserve(level)?;
        let before = levels.get(level, target.face).filter(|before| before.shape.is_like(&shape));
        let place = match (before.and_then(|before| before.place), fill) {
            _ if shape.is_empty() => None,
            (Some(place), Some(fill)) => fill(self, place).map(|()| Some(place))?,
            (_, fill) => {
                let alone = if target.texture == TextureTarget::Cube { TextureTarget::D2 } else { target.texture };
                let image = self.device.create_image(shape.descriptor(alone, 1), Samples::One)?;
                let filled = fill.map_or(Ok(()), |fill| fill(self, only_place(image)));
                filled.inspect_err(|_| self.device.destroy(Object::Image(image)))?;
                Some(only_place(image))
            }
        };
        self.objects.textures[id].levels.set(self.device, level, target.face, Some(Level { shape, place }));
        self.storage_changed(id);
        Ok(())
    }

    /// The level of the bound texture that `region` is a part of.
    pub(super) fn level_around(&self, target: ImageTarget, region: Region) -> Result<Level> {
        self.check_level(target.texture, region.level)?;
        let level = self.objects.textures[self.bound_texture(target.texture)].levels.get(region.level, target.face);
        let level = level.ok_or(invalid_operation("the level is not defined"))?;
        let inside = region.x + region.width <= level.shape.width
            && region.y + region.height <= level.shape.height
            && region.layer + region.layers <= level.shape.layers;
        require(inside, invalid_value("the region reaches outside the level")).map(|()| level)
    }

    /// Has `write` set the texels of `region` of the level at `place`.
    pub(super) fn write_layers(&mut self, place: Attachment, region: Region, write: WriteLayer) -> Result {
        if region.texels() == 0 {
            return Ok(());
        }
        let region = within(place, region);
        Ok(self.device.write_image(place.image, &region, &mut |image, buffers| {
            let pitch = image.pitch(region.level);
            for layer in 0..region.layers {
                let corner = image.corner(&region, layer);
                write(layer, &mut image.bytes_mut()[corner..], pitch, buffers);
            }
        })?)
    }

    pub fn texture_storage(&mut self, target: TextureTarget, levels: u32, format: u32, extent: Region) -> Result {
        let format = InternalFormat::sized(if format == BGRA_EXT { BGRA8_EXT } else { format });
        let format = format.filter(|format| format.usage != Use::Renderbuffer);
        let format = format.ok_or(invalid_enum("the internal format is not a sized one of textures"))?;
        let shape = Shape::new(format, false, extent);
        require(levels > 0 && !shape.is_empty(), invalid_value("a size, or the number of levels, is 0"))?;
        self.check_extent(target, extent)?;
        require(levels <= shape.chain_len(target), invalid_operation("a texture of this size has fewer levels"))?;
        check_format(target, format)?;
        let id = self.mutable_texture(target)?;
        let named = id != self.state.default_textures[target as usize];
        require(named, invalid_operation("the default texture cannot be made immutable"))?;
        self.objects.textures[id].levels.reserve(levels - 1)?;
        let image = self.device.create_image(shape.descriptor(target, levels), Samples::One)?;
        let texture = &mut self.objects.textures[id];
        texture.levels.clear(self.device);
        texture.levels.adopt(self.device, 0..=levels - 1, image, shape);
        texture.immutable_levels = levels;
        self.storage_changed(id);
        Ok(())
    }
}
