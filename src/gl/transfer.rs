//! Filling textures with pixels, from the application's memory or from a buffer.

use core::ops::Range;

use super::Gl;
use super::buffer::BufferTarget;
use super::client::ClientMemory;
use super::error::{Result, invalid_operation, require};
use super::format::{InternalFormat, is_unsized};
use super::levels::Shape;
use super::pixels::{PixelType, Rows};
use super::raster::unit;
use super::texture::ImageTarget;
use crate::backend::{Attachment, BufferId, Buffers, Encoding, Region, TexelLayout};
use crate::device::Converter;

/// The pointer that a call was given, which is an offset while a pixel buffer is bound.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub memory: &'a dyn ClientMemory,
    pub address: usize,
}

/// Some bytes of a buffer, at any alignment.
pub(super) struct BufferBytes {
    pub buffer: BufferId,
    pub range: Range<u32>,
}

/// What a [`Source`] stands for.
pub(super) enum Bytes<'a> {
    Client(&'a [u8]),
    Buffer(BufferBytes),
}

impl Bytes<'_> {
    pub fn get<'b>(&'b self, buffers: &'b Buffers) -> &'b [u8] {
        match self {
            Self::Client(bytes) => bytes,
            Self::Buffer(BufferBytes { buffer, range }) => {
                buffers.get(*buffer).map_or(&[], |buffer| &buffer.bytes()[range.start as usize..range.end as usize])
            }
        }
    }
}

/// Pixels that are ready to be copied.
struct Upload<'a> {
    bytes: Bytes<'a>,
    rows: Rows,
    layout: TexelLayout,
    format: &'static InternalFormat,
}

impl Gl<'_> {
    /// The `len` bytes at `offset` in the buffer that is bound to `target`, if one is.
    pub(super) fn pixel_buffer(
        &self,
        target: BufferTarget,
        offset: usize,
        len: usize,
        alignment: usize,
    ) -> Result<Option<BufferBytes>> {
        let Some(buffer) = self.bound_buffer(target).map(|id| &self.objects.buffers[id]) else { return Ok(None) };
        let storage = buffer.unmapped()?;
        let aligned = offset.is_multiple_of(alignment);
        require(aligned, invalid_operation("the offset into the pixel buffer is not a multiple of the type's size"))?;
        let range = if len == 0 { Some(0..0) } else { buffer.range(offset, len) };
        let range = range.ok_or(invalid_operation("the pixels reach outside the pixel buffer"))?;
        Ok(Some(BufferBytes { buffer: storage, range }))
    }

    /// `None` for a null pointer.
    pub(super) fn source_bytes<'a>(
        &self,
        source: Source<'a>,
        len: usize,
        alignment: usize,
    ) -> Result<Option<Bytes<'a>>> {
        Ok(match self.pixel_buffer(BufferTarget::PixelUnpack, source.address, len, alignment)? {
            Some(bytes) => Some(Bytes::Buffer(bytes)),
            None if source.address == 0 => None,
            None => Some(Bytes::Client(source.memory.read(source.address, len)?)),
        })
    }

    fn plan_upload<'a>(
        &self,
        target: ImageTarget,
        region: Region,
        format: &'static InternalFormat,
        pixels: PixelType,
        source: Source<'a>,
    ) -> Result<Option<Upload<'a>>> {
        let layout = pixels.layout(format.encoding() == Encoding::Srgb);
        let rows = self.state.pixel_stores.unpack.rows(layout.bytes, region, target.texture.is_layered())?;
        let bytes = self.source_bytes(source, rows.len, pixels.alignment())?;
        Ok(bytes.map(|bytes| Upload { bytes, rows, layout, format }))
    }

    fn upload(&mut self, place: Attachment, region: Region, upload: &Upload) -> Result {
        let stored = upload.format.storage.layout();
        let converter = Converter::new(self.platform, upload.layout, stored);
        let is_float_depth = upload.format.has_depth() && stored.encoding == Encoding::Float;
        self.write_layers(place, region, &mut |layer, texels, pitch, buffers| {
            let pixels = &upload.bytes.get(buffers)[upload.rows.start(layer, 0)..];
            converter.rows((pixels, upload.rows.row_pitch), (texels, pitch), region.width, region.height);
            if !is_float_depth {
                return;
            }
            for row in texels.chunks_mut(pitch).take(region.height as usize) {
                let words = row[..region.width as usize * usize::from(stored.bytes)].as_chunks_mut().0;
                for depth in words.iter_mut().step_by(usize::from(stored.bytes) / 4) {
                    *depth = unit(f32::from_le_bytes(*depth)).to_le_bytes();
                }
            }
        })
    }

    pub fn texture_image(
        &mut self,
        target: ImageTarget,
        extent: Region,
        internal_format: u32,
        pixels: PixelType,
        source: Source,
    ) -> Result {
        self.check_extent(target.texture, extent)?;
        let format = InternalFormat::for_pixels(internal_format, pixels)?;
        let shape = Shape::new(format, is_unsized(internal_format), extent);
        match self.plan_upload(target, extent, format, pixels, source)? {
            Some(upload) => {
                self.define_level(target, extent.level, shape, Some(&mut |gl, place| gl.upload(place, extent, &upload)))
            }
            None => self.define_level(target, extent.level, shape, None),
        }
    }

    pub fn texture_sub_image(
        &mut self,
        target: ImageTarget,
        region: Region,
        pixels: PixelType,
        source: Source,
    ) -> Result {
        let level = self.level_around(target, region)?;
        let Shape { format, unsized_format, .. } = level.shape;
        let same_kind = pixels.format == format.pixel_format && InternalFormat::implied_by(pixels).is_some();
        let suits = format.takes(pixels) || unsized_format && same_kind;
        require(suits, invalid_operation("the format and the type do not go with the texture's internal format"))?;
        match (level.place, self.plan_upload(target, region, format, pixels, source)?) {
            (Some(place), Some(upload)) => self.upload(place, region, &upload),
            _ => Ok(()),
        }
    }
}
