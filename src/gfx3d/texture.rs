//! Textures.

use super::error::{holds, within};
use super::objects::ObjectState;
use super::{Client, Error, Format, Region, Sampler, Texture, TextureDescriptor, TextureKind};
use crate::backend::{ImageId, Object, Samples};
use crate::device::{Device, LARGEST_SIDE, Pacer};

#[derive(Clone, Copy)]
pub(super) struct TextureState {
    pub image: ImageId,
    pub descriptor: TextureDescriptor,
    pub sampler: Sampler,
}

impl ObjectState for TextureState {
    fn bytes(&self) -> u64 {
        self.descriptor.bytes_before(self.descriptor.levels)
    }

    fn release(self, device: &mut Device) {
        device.destroy(Object::Image(self.image));
    }
}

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
        self.create(self.owner, |objects| {
            let image = objects.device.create_image(*descriptor, Samples::One)?;
            Ok(TextureState { image, descriptor: *descriptor, sampler: Sampler::default() })
        })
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
        Ok(self.get(texture)?.descriptor)
    }

    /// How a texture is read, to look at or to change. Each draw takes it as it is then.
    pub fn sampler(&mut self, texture: Texture) -> Result<&mut Sampler, Error> {
        Ok(&mut self.get_mut(texture)?.sampler)
    }

    /// Replaces `region` with `texels`, which are exactly its tight rows in the texture's format.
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
        let bytes = self.check_region(texture, region)?;
        // More bytes would be rows with padding, or texels of another format.
        if texels.len() as u64 != bytes.all {
            return Err(Error::BufferSize { needed: bytes.all, given: texels.len() as u64 });
        }
        self.on_image(texture, |device, id| {
            let mut pacer = Pacer::new(device.platform());
            // Now, so that a GPU takes the upload, or refuses it, in this call and not in a draw.
            device.prepare(Object::Image(id))?;
            Ok(device.write_image(id, &region, &mut |image, _| {
                for (range, row) in image.rows(region).zip(texels.chunks_exact(bytes.row)) {
                    copy(&mut image.bytes_mut()[range], row);
                    pacer.count_row(region.width as usize);
                }
            })?)
        })
    }

    /// Copies `region`, with all that was drawn into it, to `texels`, in tight rows of the texture's format.
    pub fn read_texture(&mut self, texture: Texture, region: Region, texels: &mut [u8]) -> Result<(), Error> {
        let bytes = self.check_region(texture, region)?;
        holds(texels, bytes.all)?;
        self.draw_waiting(self.find(texture)?.home())?;
        self.on_image(texture, |device, id| {
            let mut pacer = Pacer::new(device.platform());
            let image = device.read_image(id, &region)?;
            for (range, row) in image.rows(region).zip(texels.chunks_exact_mut(bytes.row)) {
                row.copy_from_slice(&image.bytes()[range]);
                pacer.count_row(region.width as usize);
            }
            Ok(())
        })
    }

    /// Makes every further level from level 0, by averaging.
    pub fn generate_mipmaps(&mut self, texture: Texture) -> Result<(), Error> {
        let descriptor = self.texture_descriptor(texture)?;
        if descriptor.format.scalar().is_integer() {
            return Err(Error::Invalid("a texture of integers cannot be averaged"));
        }
        self.on_image(texture, |device, id| Ok(device.generate_mipmaps(id, 1..descriptor.levels)?))
    }

    /// Destroys a texture. A unit that it was on is empty from then on.
    pub fn destroy_texture(&mut self, texture: Texture) -> Result<(), Error> {
        self.destroy(texture)
    }

    fn on_image(
        &mut self,
        texture: Texture,
        work: impl FnOnce(&mut Device, ImageId) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let link = self.find(texture)?;
        self.at(link.home(), |objects| work(&mut objects.device, objects.tables.get(link)?.image))
    }

    /// Checks that `region` lies in the texture, and gives its bytes.
    fn check_region(&self, texture: Texture, region: Region) -> Result<RegionBytes, Error> {
        let descriptor = self.texture_descriptor(texture)?;
        within("level", region.level, 0, descriptor.levels - 1)?;
        let whole = descriptor.level(region.level);
        within("width of the region", region.width, 1, whole.width)?;
        within("height of the region", region.height, 1, whole.height)?;
        within("number of layers of the region", region.layers, 1, whole.layers)?;
        within("first column of the region", region.x, 0, whole.width - region.width)?;
        within("first row of the region", region.y, 0, whole.height - region.height)?;
        within("first layer of the region", region.layer, 0, whole.layers - region.layers)?;
        let texel = descriptor.format.bytes();
        Ok(RegionBytes { all: region.texels() * texel as u64, row: region.width as usize * texel })
    }
}

struct RegionBytes {
    all: u64,
    row: usize,
}
