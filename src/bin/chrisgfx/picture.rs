//! Pictures in files.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use exif::{In, Tag};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::files;

/// A width and a height in pixels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    fn within(self, largest: u32) -> Result<Self> {
        let side = self.width.max(self.height);
        ensure!(side <= largest, "it is {side} pixels across, which is past the texture_size limit of {largest}");
        Ok(self)
    }
}

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
        let size = text
            .split_once(['x', 'X'])
            .and_then(|(width, height)| Some(Self { width: side(width)?, height: side(height)? }));
        size.ok_or("a size is written like 640x480")
    }
}

/// Red, green, blue and alpha bytes, top row first.
pub struct Picture {
    pub size: Size,
    pub rgba: Vec<u8>,
}

impl Picture {
    /// Reads a PNG or a JPEG file, whatever its name, of at most `largest` pixels across.
    pub fn read(path: &Path, largest: u32) -> Result<Self> {
        let bytes = files::read(path)?;
        let picture = match bytes[..] {
            [0xff, 0xd8, ..] => Self::from_jpeg(&bytes, largest),
            [0x89, b'P', b'N', b'G', ..] => Self::from_png(&bytes, largest),
            _ => bail!("{} is neither a PNG nor a JPEG file", path.display()),
        };
        picture.with_context(|| format!("cannot decode {}", path.display()))
    }

    fn from_png(file: &[u8], largest: u32) -> Result<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::normalize_to_color8() | png::Transformations::ALPHA);
        let mut reader = decoder.read_info()?;
        let size = Size { width: reader.info().width, height: reader.info().height }.within(largest)?;
        let mut rgba = vec![0; reader.output_buffer_size().context("the picture is too large")?];
        if reader.next_frame(&mut rgba)?.color_type == png::ColorType::GrayscaleAlpha {
            rgba = rgba.as_chunks().0.iter().flat_map(|&[gray, alpha]| [gray, gray, gray, alpha]).collect();
        }
        Ok(Self { size, rgba })
    }

    fn from_jpeg(file: &[u8], largest: u32) -> Result<Self> {
        // Strictly, or a file that was cut short would silently end in grey.
        let options = DecoderOptions::default().set_strict_mode(true).jpeg_set_out_colorspace(ColorSpace::RGB);
        let mut decoder = JpegDecoder::new_with_options(Cursor::new(file), options);
        decoder.decode_headers()?;
        let info = decoder.info().context("the file has no frame")?;
        let size = Size { width: info.width.into(), height: info.height.into() }.within(largest)?;
        let rgba =
            decoder.decode()?.as_chunks().0.iter().flat_map(|&[red, green, blue]| [red, green, blue, 255]).collect();
        let exif = decoder.exif().and_then(|block| exif::Reader::new().read_raw(block.clone()).ok());
        let orientation = exif.and_then(|exif| exif.get_field(Tag::Orientation, In::PRIMARY)?.value.get_uint(0));
        Ok(Self { size, rgba }.upright(orientation.unwrap_or(1)))
    }

    /// Turns a photograph as its Exif orientation says, like any viewer.
    fn upright(self, orientation: u32) -> Self {
        let (width, height) = (self.size.width, self.size.height);
        let is_transposed = matches!(orientation, 5..=8);
        let size = if is_transposed { Size { width: height, height: width } } else { self.size };
        let pixel = |x: u32, y: u32| {
            let (column, row) = if is_transposed { (y, x) } else { (x, y) };
            let column = if matches!(orientation, 2 | 3 | 7 | 8) { width - 1 - column } else { column };
            let row = if matches!(orientation, 3 | 4 | 6 | 7) { height - 1 - row } else { row };
            self.rgba.as_chunks::<4>().0[row as usize * width as usize + column as usize]
        };
        let rgba = (0..size.height).flat_map(|y| (0..size.width).flat_map(move |x| pixel(x, y))).collect();
        Self { size, rgba }
    }

    /// What a screen would show: alpha is dropped.
    fn rgb(&self) -> Vec<u8> {
        self.rgba.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
    }
}

/// A file to write a picture to, in the format of its extension.
#[derive(Clone)]
pub enum Output {
    Png(PathBuf),
    Ppm(PathBuf),
}

impl FromStr for Output {
    type Err = anyhow::Error;

    fn from_str(path: &str) -> Result<Self> {
        match Path::new(path).extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "png" || extension == "apng" => Ok(Self::Png(path.into())),
            Some(extension) if extension == "ppm" => Ok(Self::Ppm(path.into())),
            _ => bail!("the name must end in .png or .ppm"),
        }
    }
}

impl Output {
    pub fn path(&self) -> &Path {
        let (Self::Png(path) | Self::Ppm(path)) = self;
        path
    }

    pub fn write(&self, picture: &Picture) -> Result<()> {
        let Size { width, height } = picture.size;
        let mut file = Vec::new();
        match self {
            Self::Ppm(_) => file = [format!("P6\n{width} {height}\n255\n").as_bytes(), &picture.rgb()].concat(),
            Self::Png(_) => png_encoder(&mut file, picture.size).write_header()?.write_image_data(&picture.rgb())?,
        }
        files::write(self.path(), &file)
    }

    /// Writes an animated PNG, or nothing if any frame fails.
    pub fn write_animation(
        &self,
        size: Size,
        per_second: u16,
        frames: impl ExactSizeIterator<Item = Result<Picture>>,
    ) -> Result<()> {
        let mut file = Vec::new();
        let mut encoder = png_encoder(&mut file, size);
        encoder.set_animated(frames.len().try_into()?, 0)?;
        encoder.set_frame_delay(1, per_second)?;
        let mut writer = encoder.write_header()?;
        for frame in frames {
            writer.write_image_data(&frame?.rgb())?;
        }
        writer.finish()?;
        files::write(self.path(), &file)
    }
}

fn png_encoder(file: &mut Vec<u8>, size: Size) -> png::Encoder<'static, &mut Vec<u8>> {
    let mut encoder = png::Encoder::new(file, size.width, size.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder
}
