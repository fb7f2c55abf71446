//! Textures.

use super::error::{holds, within};
use super::table::Entry;
use super::{Client, Error, Format, Kind, Region, Sampler, Texture, TextureDescriptor, TextureKind, mipmap};
use crate::backend::{Image, ImageId, Object};

/// What the back ends' arithmetic has room for, whatever the limits say.
pub(super) const LARGEST_SIDE: u32 = 8192;

fn check_descriptor(descriptor: &TextureDescriptor, largest: u32) -> Result<(), Error> {
    let (heights, layers) = match descriptor.kind {
        TextureKind::D1 => ((1, 1), (1, 1)),
        TextureKind::D1Array => ((1, 1), (1, largest)),
        TextureKind::D2 => ((1, largest), (1, 1)),
        TextureKind::D2Array | TextureKind::D3 => ((1, largest), (1, largest)),
        TextureKind::Cube => ((descriptor.width, descriptor.width), (6, 6)),
    };
    within("width of a texture", descriptor.width, 1, largest)?;
    within("height of this kind of texture", descriptor.height, heights.0, heights.1)?;
    within("number of layers of this kind of texture", descriptor.layers, layers.0, layers.1)?;
    within("number of levels", descriptor.levels, 1, descriptor.mipmapped().levels)?;
    if descriptor.kind == TextureKind::D3 && descriptor.format.is_depth() {
        return Err(Error::Invalid("a volume cannot have a depth format"));
    }
    if descriptor.bytes_before(descriptor.levels) > i32::MAX as u64 {
        return Err(Error::Invalid("a texture must be smaller than 2 GiB"));
    }
    Ok(())
}

/// Textures.
impl Client<'_> {
    /// A texture of zeros, with the default [`Sampler`]. It works in every context of its owner.
    pub fn create_texture(&mut self, descriptor: &TextureDescriptor) -> Result<Texture, Error> {
        check_descriptor(descriptor, self.gfx.limits.texture_size.min(LARGEST_SIDE))?;
        let texture = self.gfx.textures.vacancy(self.gfx.limits.textures)?;
        let bytes = descriptor.bytes_before(descriptor.levels);
        self.gfx.admit(self.owner, 1, bytes)?;
        self.gfx.device.store.images.insert(texture.image(), Image::new(self.gfx.platform, *descriptor)?)?;
        self.gfx.textures.fill(texture, Entry { owner: self.owner, bytes, value: Sampler::default() });
        Ok(texture)
    }

    /// A texture of one `0xAARRGGBB` texel.
    pub fn create_solid_texture(&mut self, argb: u32) -> Result<Texture, Error> {
        let descriptor = TextureDescriptor::d2(Format::Bgra8, 1, 1);
        let texture = self.create_texture(&descriptor)?;
        match self.write_texture(texture, descriptor.level(0), &argb.to_le_bytes()) {
            Ok(()) => Ok(texture),
            Err(error) => self.destroy_texture(texture).and(Err(error)),
        }
    }

    /// The shape, format and size of a texture.
    pub fn texture_descriptor(&self, texture: Texture) -> Result<TextureDescriptor, Error> {
        self.gfx.textures.get(self.owner, texture)?;
        Ok(self.image(texture.image())?.descriptor)
    }

    pub(super) fn image(&self, id: ImageId) -> Result<&Image, Error> {
        self.gfx.device.store.images.get(id).ok_or(Error::BadHandle(Kind::Texture))
    }

    /// How a texture is read, to look at or to change. Each draw takes it as it is then.
    pub fn sampler(&mut self, texture: Texture) -> Result<&mut Sampler, Error> {
        Ok(&mut self.gfx.textures.get_mut(self.owner, texture)?.value)
    }

    /// Replaces `region` with `texels`, in tight rows of the texture's format.
    pub fn write_texture(&mut self, texture: Texture, region: Region, texels: &[u8]) -> Result<(), Error> {
        self.write_texture_with(texture, region, texels, <[u8]>::copy_from_slice)
    }

    /// As [`write_texture`](Self::write_texture), with `copy` making each row of the texture from a row of `texels`.
    pub(crate) fn write_texture_with(
        &mut self,
        texture: Texture,
        region: Region,
        texels: &[u8],
        copy: fn(&mut [u8], &[u8]),
    ) -> Result<(), Error> {
        let row_bytes = self.check_region(texture, region, texels)?;
        self.gfx.device.run_unless_lost(&|backend, store| backend.settle(store, Object::Image(texture.image())))?;
        self.change_image(texture.image(), region, &|image| {
            for (range, row) in image.rows(region).zip(texels.chunks_exact(row_bytes)) {
                copy(&mut image.bytes_mut()[range], row);
            }
        })
    }

    /// Copies `region`, with all that was drawn into it, to `texels`, in tight rows of the texture's format.
    pub fn read_texture(&mut self, texture: Texture, region: Region, texels: &mut [u8]) -> Result<(), Error> {
        let row_bytes = self.check_region(texture, region, texels)?;
        self.gfx.device.run(&|backend, store| backend.fetch(store, texture.image()))?;
        let image = self.image(texture.image())?;
        for (range, row) in image.rows(region).zip(texels.chunks_exact_mut(row_bytes)) {
            row.copy_from_slice(&image.bytes()[range]);
        }
        Ok(())
    }

    /// Makes every further level from level 0, by averaging.
    pub fn generate_mipmaps(&mut self, texture: Texture) -> Result<(), Error> {
        let descriptor = self.texture_descriptor(texture)?;
        if descriptor.format.scalar().is_integer() {
            return Err(Error::Invalid("a texture of integers cannot be averaged"));
        }
        self.gfx.device.run_unless_lost(&|backend, store| {
            backend.settle(store, Object::Image(texture.image()))?;
            backend.fetch(store, texture.image())
        })?;
        (1..descriptor.levels).try_for_each(|level| {
            self.change_image(texture.image(), descriptor.level(level), &|image| mipmap::generate(image, level))
        })
    }

    /// Destroys a texture. A unit that it was on is empty from then on.
    pub fn destroy_texture(&mut self, texture: Texture) -> Result<(), Error> {
        self.gfx.textures.remove(self.owner, texture)?;
        self.gfx.device.release(Object::Image(texture.image()));
        Ok(())
    }

    fn change_image(&mut self, id: ImageId, region: Region, change: &dyn Fn(&mut Image)) -> Result<(), Error> {
        change(self.gfx.device.store.images.get_mut(id).ok_or(Error::BadHandle(Kind::Texture))?);
        self.gfx.device.run_unless_lost(&|backend, store| backend.image_written(store, id, region))
    }

    /// Checks that `region` lies in the texture and fits `texels`, and gives the bytes of one of its rows.
    fn check_region(&self, texture: Texture, region: Region, texels: &[u8]) -> Result<usize, Error> {
        let descriptor = self.texture_descriptor(texture)?;
        within("level", region.level, 0, descriptor.levels - 1)?;
        let whole = descriptor.level(region.level);
        within("width of the region", region.width, 1, whole.width)?;
        within("height of the region", region.height, 1, whole.height)?;
        within("number of layers of the region", region.layers, 1, whole.layers)?;
        within("first column of the region", region.x, 0, whole.width - region.width)?;
        within("first row of the region", region.y, 0, whole.height - region.height)?;
        within("first layer of the region", region.layer, 0, whole.layers - region.layers)?;
        holds(texels, region.texels() * descriptor.format.bytes() as u64)?;
        Ok(region.width as usize * descriptor.format.bytes())
    }
}
