//! Pixels in the application's memory: what one is, and where the rows lie.

use super::consts::*;
use super::error::{Error, Result, UNKNOWN_PARAMETER, invalid_enum, invalid_operation, invalid_value, require, size};
use crate::backend::{Channel, Encoding, Region, TexelLayout};

/// The `format` and `type` of a call, each of them known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PixelType {
    pub(super) format: u32,
    pub(super) ty: u32,
}

/// The bytes of one number of a type.
fn type_bytes(ty: u32) -> Option<u8> {
    match ty {
        BYTE | UNSIGNED_BYTE => Some(1),
        SHORT | UNSIGNED_SHORT | HALF_FLOAT | HALF_FLOAT_OES => Some(2),
        UNSIGNED_SHORT_5_6_5 | UNSIGNED_SHORT_4_4_4_4 | UNSIGNED_SHORT_5_5_5_1 => Some(2),
        UNSIGNED_SHORT_4_4_4_4_REV_EXT | UNSIGNED_SHORT_1_5_5_5_REV_EXT => Some(2),
        INT | UNSIGNED_INT | FLOAT | UNSIGNED_INT_24_8 | FLOAT_32_UNSIGNED_INT_24_8_REV => Some(4),
        UNSIGNED_INT_2_10_10_10_REV | UNSIGNED_INT_10F_11F_11F_REV | UNSIGNED_INT_5_9_9_9_REV => Some(4),
        _ => None,
    }
}

fn components(format: u32) -> Option<u8> {
    match format {
        RED | RED_INTEGER | LUMINANCE | ALPHA | DEPTH_COMPONENT => Some(1),
        RG | RG_INTEGER | LUMINANCE_ALPHA | DEPTH_STENCIL => Some(2),
        RGB | RGB_INTEGER => Some(3),
        RGBA | RGBA_INTEGER | BGRA_EXT => Some(4),
        _ => None,
    }
}

impl PixelType {
    pub fn new(format: u32, ty: u32) -> Result<Self> {
        require(components(format).is_some(), invalid_enum("the pixel format is unknown"))?;
        require(type_bytes(ty).is_some(), invalid_enum("the pixel type is unknown"))?;
        Ok(Self { format, ty })
    }

    pub(super) fn canonical_type(self) -> u32 {
        if self.ty == HALF_FLOAT_OES { HALF_FLOAT } else { self.ty }
    }

    /// What an offset into a pixel buffer must be a multiple of.
    pub(super) fn alignment(self) -> usize {
        type_bytes(self.ty).map_or(1, usize::from)
    }

    /// For a pair that goes with some internal format. Bytes are not converted to or from sRGB, so with `srgb` they
    /// count as being on that curve already.
    pub(super) fn layout(self, srgb: bool) -> TexelLayout {
        use Encoding::{Float, Int, SharedExponent, Snorm, Srgb, Uint, Unorm};
        let at = |offset, bits| Channel { offset, bits };
        let integers = matches!(self.format, RED_INTEGER | RG_INTEGER | RGB_INTEGER | RGBA_INTEGER);
        let unsigned = match (integers, srgb) {
            (true, _) => Uint,
            (false, true) => Srgb,
            (false, false) => Unorm,
        };
        let array =
            |encoding| TexelLayout::array(encoding, components(self.format).unwrap_or(1), 8 * self.alignment() as u8);
        let packed = TexelLayout::packed;
        let mut layout = match self.ty {
            UNSIGNED_SHORT_5_6_5 => packed(unsigned, 2, &[at(11, 5), at(5, 6), at(0, 5)]),
            UNSIGNED_SHORT_4_4_4_4 => packed(unsigned, 2, &[at(12, 4), at(8, 4), at(4, 4), at(0, 4)]),
            UNSIGNED_SHORT_5_5_5_1 => packed(unsigned, 2, &[at(11, 5), at(6, 5), at(1, 5), at(0, 1)]),
            UNSIGNED_SHORT_4_4_4_4_REV_EXT => packed(unsigned, 2, &[at(0, 4), at(4, 4), at(8, 4), at(12, 4)]),
            UNSIGNED_SHORT_1_5_5_5_REV_EXT => packed(unsigned, 2, &[at(0, 5), at(5, 5), at(10, 5), at(15, 1)]),
            UNSIGNED_INT_2_10_10_10_REV => packed(unsigned, 4, &[at(0, 10), at(10, 10), at(20, 10), at(30, 2)]),
            UNSIGNED_INT_10F_11F_11F_REV => packed(Float, 4, &[at(0, 11), at(11, 11), at(22, 10)]),
            UNSIGNED_INT_5_9_9_9_REV => packed(SharedExponent, 4, &[at(0, 9), at(9, 9), at(18, 9)]),
            UNSIGNED_INT_24_8 => TexelLayout { stencil: Some(at(0, 8)), ..packed(Unorm, 4, &[at(8, 24)]) },
            FLOAT_32_UNSIGNED_INT_24_8_REV => {
                TexelLayout { stencil: Some(at(32, 8)), ..packed(Float, 8, &[at(0, 32)]) }
            }
            UNSIGNED_INT if self.format == DEPTH_COMPONENT => packed(Unorm, 4, &[at(8, 24)]),
            HALF_FLOAT | HALF_FLOAT_OES | FLOAT => array(Float),
            BYTE | SHORT | INT => array(if integers { Int } else { Snorm }),
            _ => array(unsigned),
        };
        if self.format == BGRA_EXT {
            layout.channels.swap(0, 2);
        }
        layout
    }
}

/// What `glPixelStorei` sets, for one direction.
#[derive(Clone, Copy)]
pub(super) struct PixelStore {
    alignment: u32,
    row_length: u32,
    image_height: u32,
    skip_pixels: u32,
    skip_rows: u32,
    skip_images: u32,
}

/// Where the rows of a box of pixels lie, from the address that the call gave.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    first: usize,
    pub row_pitch: usize,
    image_pitch: usize,
    /// The end of the last row.
    pub len: usize,
}

const TOO_FAR: Error = invalid_operation("the pixels would reach past the end of memory");

impl PixelStore {
    const DEFAULT: Self =
        Self { alignment: 4, row_length: 0, image_height: 0, skip_pixels: 0, skip_rows: 0, skip_images: 0 };

    /// Only calls in three dimensions, for which `layered` is set, heed the parameters of images.
    pub fn rows(&self, texel_bytes: u8, region: Region, layered: bool) -> Result<Rows> {
        let chosen_or = |chosen: u32, size: u32| u128::from(if chosen > 0 { chosen } else { size });
        let texel = u128::from(texel_bytes);
        let row_bytes = u128::from(region.width) * texel;
        let row_pitch = (chosen_or(self.row_length, region.width) * texel).next_multiple_of(self.alignment.into());
        let image_pitch = if layered { row_pitch * chosen_or(self.image_height, region.height) } else { 0 };
        let first = u128::from(self.skip_images) * image_pitch
            + u128::from(self.skip_rows) * row_pitch
            + u128::from(self.skip_pixels) * texel;
        let len = if region.width == 0 || region.height == 0 || region.layers == 0 {
            0
        } else {
            first + u128::from(region.layers - 1) * image_pitch + u128::from(region.height - 1) * row_pitch + row_bytes
        };
        let len = isize::try_from(len).map_err(|_| TOO_FAR)?.cast_unsigned();
        // A pitch that is too large for these is never stepped over.
        let [first, row_pitch, image_pitch] = [first, row_pitch, image_pitch].map(|bytes| bytes as usize);
        Ok(Rows { first, row_pitch, image_pitch, len })
    }
}

impl Rows {
    /// The first byte of one row of one image, both inside the box.
    pub fn start(&self, image: u32, row: u32) -> usize {
        self.first + image as usize * self.image_pitch + row as usize * self.row_pitch
    }
}

pub(crate) struct PixelStores {
    pub(super) pack: PixelStore,
    pub(super) unpack: PixelStore,
}

impl PixelStores {
    pub(super) const DEFAULT: Self = Self { pack: PixelStore::DEFAULT, unpack: PixelStore::DEFAULT };

    pub(super) fn parameter(&mut self, parameter: u32) -> Option<&mut u32> {
        Some(match parameter {
            PACK_ALIGNMENT => &mut self.pack.alignment,
            PACK_ROW_LENGTH => &mut self.pack.row_length,
            PACK_SKIP_PIXELS => &mut self.pack.skip_pixels,
            PACK_SKIP_ROWS => &mut self.pack.skip_rows,
            UNPACK_ALIGNMENT => &mut self.unpack.alignment,
            UNPACK_ROW_LENGTH => &mut self.unpack.row_length,
            UNPACK_IMAGE_HEIGHT => &mut self.unpack.image_height,
            UNPACK_SKIP_PIXELS => &mut self.unpack.skip_pixels,
            UNPACK_SKIP_ROWS => &mut self.unpack.skip_rows,
            UNPACK_SKIP_IMAGES => &mut self.unpack.skip_images,
            _ => return None,
        })
    }

    pub fn set(&mut self, parameter: u32, value: i32) -> Result {
        let place = self.parameter(parameter).ok_or(UNKNOWN_PARAMETER)?;
        if matches!(parameter, PACK_ALIGNMENT | UNPACK_ALIGNMENT) {
            require(matches!(value, 1 | 2 | 4 | 8), invalid_value("the alignment is not 1, 2, 4 or 8"))?;
        }
        *place = size(value)?;
        Ok(())
    }
}
