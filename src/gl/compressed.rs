//! Filling textures with compressed blocks, which are decoded at once.

use super::Gl;
use super::error::{Result, invalid_enum, invalid_operation, invalid_value, require};
use super::etc2::Codec;
use super::format::InternalFormat;
use super::levels::{Shape, within};
use super::storage::check_format;
use super::texture::ImageTarget;
use super::transfer::{Bytes, Source};
use crate::backend::{Attachment, Image, Region};

/// Texels along a side of a block.
const SIDE: u32 = 4;

struct Compression {
    format: &'static InternalFormat,
    codec: Codec,
}

impl Compression {
    fn new(name: u32) -> Result<Self> {
        let known = InternalFormat::sized(name).zip(Codec::from_gl(name));
        known.map(|(format, codec)| Self { format, codec }).ok_or(invalid_enum("the compressed format is unknown"))
    }

    fn check_len(&self, region: Region, len: u32) -> Result {
        let blocks = Region { width: region.width.div_ceil(SIDE), height: region.height.div_ceil(SIDE), ..region };
        let matches = blocks.texels() * self.codec.block_bytes() as u64 == u64::from(len);
        require(matches, invalid_value("the number of bytes is not what the format takes for this size"))
    }

    fn decode(&self, blocks: &[u8], image: &mut Image, region: Region) {
        let texel_bytes = self.codec.format().bytes();
        let mut blocks = blocks.chunks_exact(self.codec.block_bytes());
        let mut texels = [0; _];
        for layer in region.layer..region.layer + region.layers {
            for y in (0..region.height).step_by(SIDE as usize) {
                let band = Region { y: region.y + y, height: SIDE.min(region.height - y), layer, layers: 1, ..region };
                let rows: heapless::Vec<_, { SIDE as usize }> = image.rows(band).collect();
                let bytes = image.bytes_mut();
                for (x, block) in (0..region.width as usize).step_by(SIDE as usize).zip(&mut blocks) {
                    self.codec.decode(block, &mut texels);
                    for (row, decoded) in rows.iter().zip(texels.chunks(SIDE as usize * texel_bytes)) {
                        let rest = &mut bytes[row.start + x * texel_bytes..row.end];
                        let len = rest.len().min(decoded.len());
                        rest[..len].copy_from_slice(&decoded[..len]);
                    }
                }
            }
        }
    }
}

impl Gl<'_> {
    fn decompress(&mut self, place: Attachment, region: Region, compression: &Compression, blocks: &Bytes) -> Result {
        let region = within(place, region);
        Ok(self.device.write_image(place.image, &region, &mut |image, buffers| {
            compression.decode(blocks.get(buffers), image, region);
        })?)
    }

    pub fn compressed_image(
        &mut self,
        target: ImageTarget,
        extent: Region,
        format: u32,
        len: u32,
        source: Source,
    ) -> Result {
        let compression = Compression::new(format)?;
        self.check_extent(target.texture, extent)?;
        check_format(target.texture, compression.format)?;
        compression.check_len(extent, len)?;
        let shape = Shape::new(compression.format, false, extent);
        match self.source_bytes(source, len as usize, 1)? {
            Some(blocks) => {
                let fill = &mut |gl: &mut Gl, place| gl.decompress(place, extent, &compression, &blocks);
                self.define_level(target, extent.level, shape, Some(fill))
            }
            None => self.define_level(target, extent.level, shape, None),
        }
    }

    pub fn compressed_sub_image(
        &mut self,
        target: ImageTarget,
        region: Region,
        format: u32,
        len: u32,
        source: Source,
    ) -> Result {
        let compression = Compression::new(format)?;
        check_format(target.texture, compression.format)?;
        let level = self.level_around(target, region)?;
        require(level.shape.format.name == format, invalid_operation("the texture has another format"))?;
        let whole_blocks = |start: u32, len: u32, size: u32| {
            start.is_multiple_of(SIDE) && (len.is_multiple_of(SIDE) || start + len == size)
        };
        let aligned = whole_blocks(region.x, region.width, level.shape.width)
            && whole_blocks(region.y, region.height, level.shape.height);
        require(aligned, invalid_operation("the region cuts through blocks"))?;
        compression.check_len(region, len)?;
        match (level.place, self.source_bytes(source, len as usize, 1)?) {
            (Some(place), Some(blocks)) if len > 0 => self.decompress(place, region, &compression, &blocks),
            _ => Ok(()),
        }
    }
}
