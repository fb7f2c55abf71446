//! Reading pixels from a framebuffer.

use super::Gl;
use super::buffer::BufferTarget;
use super::client::ClientMemory;
use super::consts::*;
use super::error::{Result, invalid_operation, require};
use super::format::InternalFormat;
use super::levels::within;
use super::pixels::PixelType;
use super::raster::intersection;
use super::target::{Plane, only_place};
use super::transfer::BufferBytes;
use crate::backend::{Aspects, Encoding, Image, Object, Rect, Region, Samples, TextureDescriptor};
use crate::device::Converter;

/// `area`, which has no negative corner, in one layer.
pub(super) fn flat_region(area: Rect) -> Region {
    Region { level: 0, x: area.x as u32, y: area.y as u32, layer: 0, width: area.width, height: area.height, layers: 1 }
}

fn preferred(format: &InternalFormat) -> PixelType {
    PixelType { format: format.pixel_format, ty: format.pixel_types.first().copied().unwrap_or(UNSIGNED_BYTE) }
}

/// Section 4.3.2, and `EXT_read_format_bgra`.
fn is_readable(format: &InternalFormat, pixels: PixelType) -> bool {
    let general = match format.encoding() {
        Encoding::Unorm | Encoding::Srgb => matches!(
            (pixels.format, pixels.ty),
            (RGBA, UNSIGNED_BYTE)
                | (BGRA_EXT, UNSIGNED_BYTE | UNSIGNED_SHORT_4_4_4_4_REV_EXT | UNSIGNED_SHORT_1_5_5_5_REV_EXT)
        ),
        Encoding::Float => (pixels.format, pixels.ty) == (RGBA, FLOAT),
        Encoding::Uint => (pixels.format, pixels.ty) == (RGBA_INTEGER, UNSIGNED_INT),
        Encoding::Int => (pixels.format, pixels.ty) == (RGBA_INTEGER, INT),
        Encoding::Snorm | Encoding::SharedExponent => false,
    };
    general || PixelType { ty: pixels.canonical_type(), ..pixels } == preferred(format)
}

impl Gl<'_> {
    /// The colour buffer that is read, for anything but a blit.
    #[inline(never)]
    pub(super) fn read_plane(&self) -> Result<Plane> {
        let framebuffer = &self.state.framebuffers[self.state.read_framebuffer];
        let target = self.objects.target(framebuffer)?;
        let resolvable = target.samples == 0 || framebuffer.is_default();
        require(resolvable, invalid_operation("a multisampled framebuffer object must be resolved by a blit"))?;
        let plane = framebuffer.reads_from.and_then(|index| target.planes[index]);
        plane.ok_or(invalid_operation("the read buffer is GL_NONE, or has nothing attached"))
    }

    /// `GL_IMPLEMENTATION_COLOR_READ_FORMAT` and its type.
    pub(super) fn preferred_pixels(&self) -> Result<PixelType> {
        let framebuffer = &self.state.framebuffers[self.state.read_framebuffer];
        let plane = self.objects.target(framebuffer).ok().and_then(|target| target.planes[framebuffer.reads_from?]);
        Ok(preferred(plane.ok_or(invalid_operation("there is no colour buffer to read"))?.format))
    }

    /// Gives `work` a plane with one sample, which has what `plane` has in `area`.
    pub(super) fn with_resolved(
        &mut self,
        plane: Plane,
        area: Rect,
        work: &mut dyn FnMut(&mut Gl, Plane) -> Result,
    ) -> Result {
        if plane.samples == 0 {
            return work(self, plane);
        }
        let descriptor = TextureDescriptor::d2(plane.format.storage, plane.width, plane.height);
        let image = self.device.create_image(descriptor, Samples::One)?;
        let resolved = Plane { place: only_place(image), samples: 0, ..plane };
        let copied = self.copy_area(plane.place, area, resolved.place, area, Aspects::COLOR);
        let result = copied.and_then(|()| work(self, resolved));
        self.device.destroy(Object::Image(image));
        result
    }

    #[inline(never)]
    pub fn read_pixels(
        &mut self,
        area: Rect,
        pixels: PixelType,
        address: usize,
        memory: &mut dyn ClientMemory,
    ) -> Result {
        let plane = self.read_plane()?;
        require(
            is_readable(plane.format, pixels),
            invalid_operation("the buffer cannot be read in this format and type"),
        )?;
        let layout = pixels.layout(plane.format.encoding() == Encoding::Srgb);
        let rows = self.state.pixel_stores.pack.rows(layout.bytes, flat_region(Rect { x: 0, y: 0, ..area }), false)?;
        let buffer = self.pixel_buffer(BufferTarget::PixelPack, address, rows.len, pixels.alignment())?;
        // Pixels outside the framebuffer are left as they are.
        let Some(inside) = intersection(area, plane.whole()) else { return Ok(()) };
        let converter = Converter::new(self.platform, plane.format.layout(), layout);
        let skipped_bytes = inside.x.abs_diff(area.x) as usize * usize::from(layout.bytes);
        self.with_resolved(plane, inside, &mut |gl, plane| {
            let region = within(plane.place, flat_region(inside));
            let mut copy = |image: &Image, bytes: &mut [u8]| {
                let texels = &image.bytes()[image.corner(&region, 0)..];
                let pixels = &mut bytes[rows.start(0, inside.y.abs_diff(area.y)) + skipped_bytes..];
                converter.rows(
                    (texels, image.pitch(region.level)),
                    (pixels, rows.row_pitch),
                    inside.width,
                    inside.height,
                );
            };
            match &buffer {
                Some(BufferBytes { buffer, range }) => {
                    gl.device.read_image_into(plane.place.image, &region, *buffer, range.clone(), &mut copy)?;
                }
                None => copy(gl.device.read_image(plane.place.image, &region)?, memory.write(address, rows.len)?),
            }
            Ok(())
        })?;
        // A program without a window may never end a frame in any other way.
        if buffer.is_none() { self.finish() } else { Ok(()) }
    }
}
