//! Filling textures from the read framebuffer.

use super::Gl;
use super::consts::*;
use super::error::{Result, invalid_enum, invalid_operation, require};
use super::format::{Base, InternalFormat, is_unsized};
use super::levels::{Level, Shape, within};
use super::pixels::PixelType;
use super::raster::intersection;
use super::read::flat_region;
use super::target::Plane;
use super::texture::ImageTarget;
use crate::backend::{Aspects, Encoding, Image, Rect, Region};
use crate::device::Converter;
use crate::mem::HeapVec;
use crate::platform::Platform;

/// Which of the framebuffer's red, green, blue and alpha each channel of a texture takes: table 3.16.
fn taken_channels(format: &InternalFormat) -> &'static [usize] {
    match format.base {
        Base::Red | Base::Luminance => &[0],
        Base::Rg => &[0, 1],
        Base::Rgb => &[0, 1, 2],
        Base::Rgba => &[0, 1, 2, 3],
        Base::Alpha => &[3],
        Base::LuminanceAlpha => &[0, 3],
        Base::Depth | Base::Stencil | Base::DepthStencil => &[],
    }
}

fn check_compatible(source: &InternalFormat, texture: &InternalFormat) -> Result {
    require(texture.is_color() && !texture.is_compressed(), invalid_operation("this format cannot be copied into"))?;
    let present = taken_channels(texture).iter().all(|&channel| source.color_bits()[channel] > 0);
    require(present, invalid_operation("the read buffer lacks a component that the texture has"))?;
    let alike = source.encoding() == texture.encoding();
    require(alike, invalid_operation("the read buffer and the texture hold different kinds of number"))
}

/// The format of a texture that is defined as `name` by a copy from `source`.
fn copied_format(name: u32, source: &InternalFormat) -> Result<&'static InternalFormat> {
    let format = if is_unsized(name) {
        let ty = if source.encoding() == Encoding::Float { HALF_FLOAT } else { UNSIGNED_BYTE };
        let format = InternalFormat::implied_by(PixelType { format: name, ty }).filter(|_| source.name != RGB10_A2);
        format.ok_or(invalid_operation("no sized format follows from this one and the read buffer's"))?
    } else {
        let format = InternalFormat::sized(name).filter(|format| !format.is_compressed());
        let format = format.ok_or(invalid_enum("the internal format is unknown"))?;
        let mut sizes = taken_channels(format).iter().zip(format.color_bits());
        let alike = sizes.all(|(&channel, bits)| source.color_bits()[channel] == bits);
        require(alike, invalid_operation("the read buffer's components have other sizes"))?;
        format
    };
    check_compatible(source, format).map(|()| format)
}

impl Gl<'_> {
    #[inline(never)]
    pub fn copy_image(&mut self, target: ImageTarget, extent: Region, format: u32, corner: [i32; 2]) -> Result {
        self.check_extent(target.texture, extent)?;
        let source = self.read_plane()?;
        let shape = Shape::new(copied_format(format, source.format)?, is_unsized(format), extent);
        let fill = &mut |gl: &mut Gl, place| gl.copy_into(Level { shape, place: Some(place) }, extent, source, corner);
        self.define_level(target, extent.level, shape, Some(fill))
    }

    #[inline(never)]
    pub fn copy_sub_image(&mut self, target: ImageTarget, region: Region, corner: [i32; 2]) -> Result {
        let source = self.read_plane()?;
        let level = self.level_around(target, region)?;
        check_compatible(source.format, level.shape.format)?;
        self.copy_into(level, region, source, corner)
    }

    /// Texels whose pixels lie outside the source stay as they are.
    fn copy_into(&mut self, level: Level, region: Region, source: Plane, [x, y]: [i32; 2]) -> Result {
        let inside = intersection(Rect { x, y, width: region.width, height: region.height }, source.whole());
        let (Some(from), Some(target)) = (inside, level.plane(region.layer)) else { return Ok(()) };
        let to = Rect { x: region.x as i32 + (from.x - x), y: region.y as i32 + (from.y - y), ..from };
        self.with_resolved(source, from, &mut |gl, source| {
            if target.format.is_renderable() && source.place != target.place {
                gl.copy_area(source.place, from, target.place, to, Aspects::COLOR)
            } else {
                gl.copy_through_memory(source, from, target, to)
            }
        })
    }

    #[inline(never)]
    fn copy_through_memory(&mut self, source: Plane, from: Rect, target: Plane, to: Rect) -> Result {
        let pitch = from.width as usize * target.format.storage.bytes();
        let region = within(source.place, flat_region(from));
        let mut texels = HeapVec::filled(self.platform, pitch * from.height as usize, 0)?;
        let image = self.device.read_image(source.place.image, &region)?;
        convert(self.platform, image, &region, [source.format, target.format], &mut texels);
        self.write_layers(target.place, flat_region(to), &mut |_, places, step, _| {
            for (row, place) in texels.chunks_exact(pitch).zip(places.chunks_mut(step)) {
                place[..pitch].copy_from_slice(row);
            }
        })
    }
}

/// Out of line, since a converter is too large to lie under the frames of a draw.
#[inline(never)]
fn convert(
    platform: &dyn Platform,
    image: &Image,
    region: &Region,
    [from, to]: [&InternalFormat; 2],
    texels: &mut [u8],
) {
    let mut layout = from.layout();
    let taken = taken_channels(to);
    layout.channels = core::array::from_fn(|index| layout.channels[*taken.get(index)?]);
    let source = (&image.bytes()[image.corner(region, 0)..], image.pitch(region.level));
    let target = (texels, region.width as usize * to.storage.bytes());
    Converter::new(platform, layout, to.storage.layout()).rows(source, target, region.width, region.height);
}
