//! The images of a surface, in the device of one share group.

use super::window::{Pixels, Size, Window};
use super::{Config, Error, Result, require};
use crate::backend::{
    Aspects, Attachment, Blit, ContextId, Corners, Encoding, Filter, Format, Image, ImageId, Object, Rect, Samples,
    TexelLayout, TextureDescriptor,
};
use crate::device::{BackendKind, Device};
use crate::gl;
use crate::platform::Platform;
use crate::soft::convert::Converter;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub size: Size,
    pub format: Format,
    pub config: Config,
    pub is_shown: bool,
}

impl Shape {
    /// A pbuffer may be empty, and an image may not.
    fn descriptor(&self, format: Format) -> TextureDescriptor {
        TextureDescriptor::d2(format, self.size.width.max(1), self.size.height.max(1))
    }

    fn samples(&self) -> Samples {
        if self.config.samples() > 1 { Samples::Four } else { Samples::One }
    }
}

pub(super) struct Storage {
    group: gl::Group,
    shape: Shape,
    color: ImageId,
    depth: Option<ImageId>,
    /// What a window with several samples shows.
    resolved: Option<ImageId>,
}

impl Storage {
    /// Images for `context`, with the pixels of `earlier`, which is of the same shape and in another share group.
    #[inline(never)]
    pub fn new(context: &gl::Context, shape: Shape, earlier: Option<&Self>) -> Result<Self> {
        let group = context.group();
        let create =
            |format, samples| group.with_device(|device| device.create_image(shape.descriptor(format), samples));
        let color = create(shape.format, shape.samples())?;
        let mut storage = Self { group: group.clone(), shape, color, depth: None, resolved: None };
        if shape.config.depth_bits().depth > 0 {
            let depth = *storage.depth.insert(create(Format::Depth24Stencil8, shape.samples())?);
            group.with_device(|device| device.reset_depth(context.id(), depth))?;
        }
        if shape.is_shown && shape.samples() != Samples::One {
            storage.resolved = Some(create(shape.format, Samples::One)?);
        }
        if let Some(earlier) = earlier {
            // Two groups are locked at once only here, and only under the lock of the displays.
            group.with_device(|to| earlier.group.with_device(|from| storage.copy_from(earlier, from, to)))?;
        }
        Ok(storage)
    }

    fn copy_from(&self, earlier: &Self, from: &mut Device, to: &mut Device) -> Result {
        // A GPU gives out no single samples.
        if self.shape.samples() != Samples::One && [from.backend(), to.backend()] != [BackendKind::Software; 2] {
            return Ok(());
        }
        let whole = self.shape.descriptor(self.shape.format).level(0);
        for (source, target) in [(earlier.color, self.color)].into_iter().chain(earlier.depth.zip(self.depth)) {
            match from.read_image(source, &whole) {
                Ok(source) => to.write_image(target, &whole, &mut |target, _| {
                    target.bytes_mut().copy_from_slice(source.bytes());
                })?,
                Err(cause) => log::warn!("a surface starts afresh: {cause}"),
            }
        }
        Ok(())
    }

    pub fn size(&self) -> Size {
        self.shape.size
    }

    pub fn group(&self) -> &gl::Group {
        &self.group
    }

    pub fn images(&self) -> gl::Surface {
        let TextureDescriptor { format, width, height, .. } = self.shape.descriptor(self.shape.format);
        let bits = self.shape.config.depth_bits();
        gl::Surface {
            color: self.color,
            depth: self.depth,
            format,
            width,
            height,
            samples: self.shape.config.samples(),
            depth_bits: bits.depth,
            stencil_bits: bits.stencil,
        }
    }

    /// Draws what waits, and renews the work budget of `context`.
    pub fn end_frame(&self, context: ContextId) -> Result {
        self.group.with_device(|device| {
            let resolved = self.resolved.map_or(Ok(()), |target| device.blit(&self.resolve(context, target)));
            Ok(device.end_frame(context).and(resolved)?)
        })
    }

    fn resolve(&self, context: ContextId, target: ImageId) -> Blit {
        let Size { width, height } = self.shape.size;
        let whole = Corners { start: [0; 2], end: [width, height].map(u32::cast_signed) };
        Blit {
            context,
            source: Attachment { image: self.color, level: 0, layer: 0 },
            from: whole,
            target: Attachment { image: target, level: 0, layer: 0 },
            to: whole,
            scissor: Rect { x: 0, y: 0, width, height },
            filter: Filter::Nearest,
            aspects: Aspects::COLOR,
        }
    }

    #[inline(never)]
    pub fn show(&self, window: &mut Window) -> Result {
        let shown = self.resolved.unwrap_or(self.color);
        let pixels = window.pixels()?;
        self.group.with_device(|device| match pixels {
            Some(pixels) => {
                let platform = device.platform();
                copy_out(
                    platform,
                    device.read_image(shown, &self.shape.descriptor(self.shape.format).level(0))?,
                    pixels,
                );
                Ok::<_, Error>(())
            }
            None => {
                require(self.shape.format.layout().encoding != Encoding::Srgb, Error::BadMatch)?;
                Ok(device.present(shown)?)
            }
        })?;
        window.show();
        Ok(())
    }
}

/// The last row goes on top. If the window has just changed size, the top left corners meet.
fn copy_out(platform: &'static dyn Platform, image: &Image, pixels: Pixels) {
    // A screen takes sRGB bytes as they are.
    let from = TexelLayout { encoding: Encoding::Unorm, ..image.descriptor.format.layout() };
    let is_padding = pixels.format == Format::Bgrx8 && image.descriptor.format == Format::Bgra8;
    let converter = Converter::new(platform, from, if is_padding { from } else { pixels.format.layout() });
    let row_bytes = pixels.size.width as usize * pixels.format.bytes();
    for (row, line) in image.rows(image.descriptor.level(0)).rev().zip(pixels.bytes.chunks_mut(pixels.pitch.max(1))) {
        converter.row(&image.bytes()[row], &mut line[..row_bytes]);
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.group.with_device(|device| {
            for image in [Some(self.color), self.depth, self.resolved].into_iter().flatten() {
                device.destroy(Object::Image(image));
            }
        });
    }
}
