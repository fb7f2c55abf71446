//! Getting a frame out: into memory, or onto the screen.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::error::{holds, within};
use super::objects::{Link, Objects};
use super::{Client, Error, Format, Rect, Region, Target};
use crate::backend::{Attachment, Encoding, Framebuffer, TexelLayout};
use crate::device::{Converter, Pacer};
use crate::platform::DefaultFloatMode;

/// How a caller's framebuffer stores a pixel, little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
#[non_exhaustive]
pub enum ScreenFormat {
    /// `0xAARRGGBB`, as most boot loaders set up.
    Argb8888,
    /// `0xAABBGGRR`.
    Abgr8888,
    /// 16 bits, with red in the highest 5.
    Rgb565,
}

/// A caller's framebuffer, or a window in one.
#[derive(Debug)]
pub struct Screen<'a> {
    /// From its top left pixel on.
    pub bytes: &'a mut [u8],
    /// The bytes from one row to the next. Those beyond the last pixel of a row are left alone.
    pub pitch: u32,
    /// How a pixel is stored.
    pub format: ScreenFormat,
}

impl ScreenFormat {
    const fn format(self) -> Format {
        match self {
            Self::Argb8888 => Format::Bgra8,
            Self::Abgr8888 => Format::Rgba8,
            Self::Rgb565 => Format::Rgb565,
        }
    }

    pub(crate) const fn bytes(self) -> u32 {
        self.format().bytes() as u32
    }
}

/// One axis of a rectangle on a screen.
struct Axis {
    /// The pixels of the screen that it covers.
    visible: Range<usize>,
    start: i64,
    len: u64,
    source_len: u64,
}

impl Axis {
    fn new(start: i32, len: u32, screen_len: u32, source_len: u32) -> Self {
        let on_screen = |step: u32| (i64::from(start) + i64::from(step)).clamp(0, screen_len.into()) as usize;
        Self {
            visible: on_screen(0)..on_screen(len),
            start: start.into(),
            len: len.into(),
            source_len: source_len.into(),
        }
    }

    /// The pixel of the source under the centre of a visible one.
    fn source(&self, at: usize) -> usize {
        ((2 * (at as i64 - self.start) as u64 + 1) * self.source_len / (2 * self.len)) as usize
    }

    /// Fills the visible pixels, `to`, from a row whose texels have `texel` bytes.
    #[inline(never)]
    fn scale_row(&self, converter: &Converter, from: &[u8], texel: usize, to: &mut [u8]) {
        let mut gathered = [0; 512];
        let (run, pixel) = (gathered.len() / texel, to.len() / self.visible.len());
        for (start, pixels) in self.visible.clone().step_by(run).zip(to.chunks_mut(run * pixel)) {
            for (x, place) in (start..self.visible.end).zip(gathered.chunks_exact_mut(texel)) {
                place.copy_from_slice(&from[self.source(x) * texel..][..texel]);
            }
            converter.row(&gathered, pixels);
        }
    }
}

impl Objects {
    fn copy_to_screen(
        &mut self,
        target: Link<Target>,
        screen: &mut Screen,
        size: [u32; 2],
        rect: Rect,
    ) -> Result<(), Error> {
        let Framebuffer { width, height, colors: [color, ..], .. } = self.framebuffer(target)?;
        let Attachment { image, level, layer } = color.ok_or(Error::Invalid("the target has no colour"))?;
        let format = self.device.image(image)?.descriptor.format;
        if format.scalar().is_integer() {
            return Err(Error::Invalid("a texture of integers is no picture: read it as a texture"));
        }
        let _mode = DefaultFloatMode::enter();
        // A screen shows sRGB bytes as they are.
        let layout = format.layout();
        let encoding = if layout.encoding == Encoding::Srgb { Encoding::Unorm } else { layout.encoding };
        let platform = self.device.platform();
        let converter = Converter::new(platform, TexelLayout { encoding, ..layout }, screen.format.format().layout());
        let mut pacer = Pacer::new(platform);
        let image = self.device.read_image(image, &Region { level, x: 0, y: 0, layer, width, height, layers: 1 })?;
        let texels = &image.bytes()[image.layer_range(level, layer)];
        let (columns, rows) =
            (Axis::new(rect.x, rect.width, size[0], width), Axis::new(rect.y, rect.height, size[1], height));
        if columns.visible.is_empty() {
            return Ok(());
        }
        let (texel, pixel) = (format.bytes(), screen.format.bytes() as usize);
        for y in rows.visible.clone() {
            let from = &texels[(height as usize - 1 - rows.source(y)) * width as usize * texel..];
            let to = &mut screen.bytes[y * screen.pitch as usize..]
                [columns.visible.start * pixel..columns.visible.end * pixel];
            pacer.count_row(columns.visible.len());
            if rect.width == width {
                converter.row(&from[columns.source(columns.visible.start) * texel..], to);
            } else {
                columns.scale_row(&converter, from, texel, to);
            }
        }
        Ok(())
    }
}

/// Showing and reading frames.
impl Client<'_> {
    /// Copies a target's first colour to `pixels` as `0xAARRGGBB`, top row first, with every draw so far.
    pub fn read_target(&mut self, target: Target, pixels: &mut [u32]) -> Result<(), Error> {
        let (width, height) = self.target_size(target)?;
        let format = ScreenFormat::Argb8888;
        self.present_into(target, Screen { bytes: pixels.as_mut_bytes(), pitch: format.bytes() * width, format })?;
        pixels[..(width * height) as usize].iter_mut().for_each(|pixel| *pixel = u32::from_le(*pixel));
        Ok(())
    }

    /// Copies a target's first colour to the caller's own framebuffer, with every draw so far.
    pub fn present_into(&mut self, target: Target, screen: Screen) -> Result<(), Error> {
        let (width, height) = self.target_size(target)?;
        self.present_into_rect(target, screen, [width, height], Rect { x: 0, y: 0, width, height })
    }

    /// The same into `rect` of a framebuffer whose width and height are `size`. What falls outside the framebuffer is
    /// left out. If `rect` has another size than the target, each pixel takes the nearest one.
    pub fn present_into_rect(
        &mut self,
        target: Target,
        mut screen: Screen,
        size: [u32; 2],
        rect: Rect,
    ) -> Result<(), Error> {
        let target = self.find(target)?;
        let [width, height] = size;
        within("width of the screen", width, 1, u32::MAX / 4)?;
        within("height of the screen", height, 1, u32::MAX)?;
        let row_bytes = width * screen.format.bytes();
        within("pitch", screen.pitch, row_bytes, u32::MAX)?;
        holds(screen.bytes, u64::from(screen.pitch) * u64::from(height - 1) + u64::from(row_bytes))?;
        self.draw_waiting(target.home())?;
        self.on_target(target, &mut |objects| objects.copy_to_screen(target, &mut screen, size, rect))
    }

    /// Shows a target that has its own pixels on the GPU's first display, whichever back end drew it.
    pub fn present(&mut self, target: Target) -> Result<(), Error> {
        let link = self.find(target)?;
        self.draw_waiting(link.home())?;
        self.at(link.home(), |objects| {
            let pixels = objects.tables.get(link)?.own_pixels;
            Ok(objects
                .device
                .present(pixels.ok_or(Error::Invalid("a target made of textures cannot be shown"))?.color)?)
        })
    }
}
