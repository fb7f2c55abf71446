//! The internal formats: how each is stored, what it can be used for, and which pixels it takes.

use super::consts::*;
use super::error::{Result, invalid_operation, invalid_value};
use super::pixels::PixelType;
use crate::backend::{Encoding, Format, Swizzle, TexelLayout};
use crate::csir::Scalar;

/// The components that a format has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    Red,
    Rg,
    Rgb,
    Rgba,
    Luminance,
    Alpha,
    LuminanceAlpha,
    Depth,
    Stencil,
    DepthStencil,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    Texture,
    /// As a texture or a renderbuffer.
    Attachment,
    Renderbuffer,
    Compressed,
}

/// A sized internal format.
#[derive(Debug)]
pub(super) struct InternalFormat {
    pub name: u32,
    pub base: Base,
    pub storage: Format,
    pub usage: Use,
    /// The `format` and the `type`s of the pixels that it takes. The first type needs the least conversion.
    pub pixel_format: u32,
    pub pixel_types: &'static [u32],
}

macro_rules! formats {
    ($($name:ident $base:ident $storage:ident $usage:ident $pixel_format:ident [$($pixel_type:ident),*];)*) => {
        &[$(InternalFormat {
            name: $name,
            base: Base::$base,
            storage: Format::$storage,
            usage: Use::$usage,
            pixel_format: $pixel_format,
            pixel_types: &[$($pixel_type),*],
        }),*]
    };
}

/// Tables 3.2, 3.13, 3.14 and 3.19 of the specification, and the rows that our extensions add.
pub(super) static FORMATS: &[InternalFormat] = formats! {
    RGBA8               Rgba   Rgba8         Attachment  RGBA          [UNSIGNED_BYTE];
    RGB8                Rgb    Rgbx8         Attachment  RGB           [UNSIGNED_BYTE];
    RG8                 Rg     Rg8           Attachment  RG            [UNSIGNED_BYTE];
    R8                  Red    R8            Attachment  RED           [UNSIGNED_BYTE];
    BGRA8_EXT           Rgba   Bgra8         Attachment  BGRA_EXT      [UNSIGNED_BYTE];
    RGB8                Rgb    Bgrx8         Attachment  RGB           [UNSIGNED_BYTE];
    SRGB8_ALPHA8        Rgba   Srgba8        Attachment  RGBA          [UNSIGNED_BYTE];
    SRGB8               Rgb    Srgbx8        Texture     RGB           [UNSIGNED_BYTE];
    RGB565              Rgb    Rgb565        Attachment  RGB           [UNSIGNED_SHORT_5_6_5, UNSIGNED_BYTE];
    RGBA4               Rgba   Rgba4         Attachment  RGBA          [UNSIGNED_SHORT_4_4_4_4, UNSIGNED_BYTE];
    RGB5_A1             Rgba   Rgb5A1        Attachment  RGBA
        [UNSIGNED_SHORT_5_5_5_1, UNSIGNED_BYTE, UNSIGNED_INT_2_10_10_10_REV];
    RGB10_A2            Rgba   Rgb10A2       Attachment  RGBA          [UNSIGNED_INT_2_10_10_10_REV];
    RGBA8_SNORM         Rgba   Rgba8Snorm    Texture     RGBA          [BYTE];
    RGB8_SNORM          Rgb    Rgba8Snorm    Texture     RGB           [BYTE];
    RG8_SNORM           Rg     Rg8Snorm      Texture     RG            [BYTE];
    R8_SNORM            Red    R8Snorm       Texture     RED           [BYTE];

    RGBA16F             Rgba   Rgba16Float   Attachment  RGBA          [HALF_FLOAT, HALF_FLOAT_OES, FLOAT];
    RGB16F              Rgb    Rgba16Float   Attachment  RGB           [HALF_FLOAT, HALF_FLOAT_OES, FLOAT];
    RG16F               Rg     Rg16Float     Attachment  RG            [HALF_FLOAT, HALF_FLOAT_OES, FLOAT];
    R16F                Red    R16Float      Attachment  RED           [HALF_FLOAT, HALF_FLOAT_OES, FLOAT];
    RGBA32F             Rgba   Rgba32Float   Attachment  RGBA          [FLOAT];
    RGB32F              Rgb    Rgba32Float   Texture     RGB           [FLOAT];
    RG32F               Rg     Rg32Float     Attachment  RG            [FLOAT];
    R32F                Red    R32Float      Attachment  RED           [FLOAT];
    R11F_G11F_B10F      Rgb    Rg11B10Float  Attachment  RGB
        [UNSIGNED_INT_10F_11F_11F_REV, HALF_FLOAT, FLOAT];
    RGB9_E5             Rgb    Rgb9E5        Texture     RGB           [UNSIGNED_INT_5_9_9_9_REV, HALF_FLOAT, FLOAT];

    RGBA8UI             Rgba   Rgba8Uint     Attachment  RGBA_INTEGER  [UNSIGNED_BYTE];
    RGB8UI              Rgb    Rgba8Uint     Texture     RGB_INTEGER   [UNSIGNED_BYTE];
    RG8UI               Rg     Rg8Uint       Attachment  RG_INTEGER    [UNSIGNED_BYTE];
    R8UI                Red    R8Uint        Attachment  RED_INTEGER   [UNSIGNED_BYTE];
    RGBA8I              Rgba   Rgba8Int      Attachment  RGBA_INTEGER  [BYTE];
    RGB8I               Rgb    Rgba8Int      Texture     RGB_INTEGER   [BYTE];
    RG8I                Rg     Rg8Int        Attachment  RG_INTEGER    [BYTE];
    R8I                 Red    R8Int         Attachment  RED_INTEGER   [BYTE];
    RGBA16UI            Rgba   Rgba16Uint    Attachment  RGBA_INTEGER  [UNSIGNED_SHORT];
    RGB16UI             Rgb    Rgba16Uint    Texture     RGB_INTEGER   [UNSIGNED_SHORT];
    RG16UI              Rg     Rg16Uint      Attachment  RG_INTEGER    [UNSIGNED_SHORT];
    R16UI               Red    R16Uint       Attachment  RED_INTEGER   [UNSIGNED_SHORT];
    RGBA16I             Rgba   Rgba16Int     Attachment  RGBA_INTEGER  [SHORT];
    RGB16I              Rgb    Rgba16Int     Texture     RGB_INTEGER   [SHORT];
    RG16I               Rg     Rg16Int       Attachment  RG_INTEGER    [SHORT];
    R16I                Red    R16Int        Attachment  RED_INTEGER   [SHORT];
    RGBA32UI            Rgba   Rgba32Uint    Attachment  RGBA_INTEGER  [UNSIGNED_INT];
    RGB32UI             Rgb    Rgba32Uint    Texture     RGB_INTEGER   [UNSIGNED_INT];
    RG32UI              Rg     Rg32Uint      Attachment  RG_INTEGER    [UNSIGNED_INT];
    R32UI               Red    R32Uint       Attachment  RED_INTEGER   [UNSIGNED_INT];
    RGBA32I             Rgba   Rgba32Int     Attachment  RGBA_INTEGER  [INT];
    RGB32I              Rgb    Rgba32Int     Texture     RGB_INTEGER   [INT];
    RG32I               Rg     Rg32Int       Attachment  RG_INTEGER    [INT];
    R32I                Red    R32Int        Attachment  RED_INTEGER   [INT];
    RGB10_A2UI          Rgba   Rgb10A2Uint   Attachment  RGBA_INTEGER  [UNSIGNED_INT_2_10_10_10_REV];

    LUMINANCE8_EXT          Luminance       R8         Texture  LUMINANCE        [UNSIGNED_BYTE];
    LUMINANCE16F_EXT        Luminance       R16Float   Texture  LUMINANCE        [HALF_FLOAT, HALF_FLOAT_OES];
    LUMINANCE32F_EXT        Luminance       R32Float   Texture  LUMINANCE        [FLOAT];
    ALPHA8_EXT              Alpha           R8         Texture  ALPHA            [UNSIGNED_BYTE];
    ALPHA16F_EXT            Alpha           R16Float   Texture  ALPHA            [HALF_FLOAT, HALF_FLOAT_OES];
    ALPHA32F_EXT            Alpha           R32Float   Texture  ALPHA            [FLOAT];
    LUMINANCE8_ALPHA8_EXT   LuminanceAlpha  Rg8        Texture  LUMINANCE_ALPHA  [UNSIGNED_BYTE];
    LUMINANCE_ALPHA16F_EXT  LuminanceAlpha  Rg16Float  Texture  LUMINANCE_ALPHA  [HALF_FLOAT, HALF_FLOAT_OES];
    LUMINANCE_ALPHA32F_EXT  LuminanceAlpha  Rg32Float  Texture  LUMINANCE_ALPHA  [FLOAT];

    DEPTH_COMPONENT24   Depth         Depth24Stencil8       Attachment    DEPTH_COMPONENT  [UNSIGNED_INT];
    DEPTH_COMPONENT16   Depth         Depth24Stencil8       Attachment    DEPTH_COMPONENT
        [UNSIGNED_SHORT, UNSIGNED_INT];
    DEPTH_COMPONENT32F  Depth         Depth32Float          Attachment    DEPTH_COMPONENT  [FLOAT];
    DEPTH24_STENCIL8    DepthStencil  Depth24Stencil8       Attachment    DEPTH_STENCIL    [UNSIGNED_INT_24_8];
    DEPTH32F_STENCIL8   DepthStencil  Depth32FloatStencil8  Attachment    DEPTH_STENCIL
        [FLOAT_32_UNSIGNED_INT_24_8_REV];
    STENCIL_INDEX8      Stencil       Depth24Stencil8       Renderbuffer  NONE             [];

    COMPRESSED_RGB8_ETC2                       Rgb   Rgbx8      Compressed  NONE  [];
    COMPRESSED_SRGB8_ETC2                      Rgb   Srgbx8     Compressed  NONE  [];
    COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2   Rgba  Rgba8      Compressed  NONE  [];
    COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2  Rgba  Srgba8     Compressed  NONE  [];
    COMPRESSED_RGBA8_ETC2_EAC                  Rgba  Rgba8      Compressed  NONE  [];
    COMPRESSED_SRGB8_ALPHA8_ETC2_EAC           Rgba  Srgba8     Compressed  NONE  [];
    COMPRESSED_R11_EAC                         Red   R32Float   Compressed  NONE  [];
    COMPRESSED_SIGNED_R11_EAC                  Red   R32Float   Compressed  NONE  [];
    COMPRESSED_RG11_EAC                        Rg    Rg32Float  Compressed  NONE  [];
    COMPRESSED_SIGNED_RG11_EAC                 Rg    Rg32Float  Compressed  NONE  [];
    ETC1_RGB8_OES                              Rgb   Rgbx8      Compressed  NONE  [];
};

/// The internal formats that leave the sizes to the type of the pixels.
pub(super) fn is_unsized(name: u32) -> bool {
    matches!(
        name,
        RGBA | RGB | RG | RED | BGRA_EXT | LUMINANCE | ALPHA | LUMINANCE_ALPHA | DEPTH_COMPONENT | DEPTH_STENCIL
    )
}

impl InternalFormat {
    pub fn sized(name: u32) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }

    /// The first that is stored so.
    pub fn stored_as(storage: Format) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.storage == storage)
    }

    /// What an unsized format becomes for these pixels: table 3.12.
    pub fn implied_by(pixels: PixelType) -> Option<&'static Self> {
        let plain = |format: &Self| format.pixel_types.first() == Some(&pixels.canonical_type());
        let allowed = !matches!(pixels.ty, BYTE | UNSIGNED_INT_10F_11F_11F_REV | UNSIGNED_INT_5_9_9_9_REV);
        let format = FORMATS.iter().find(|format| format.pixel_format == pixels.format && plain(format))?;
        let only_sized = matches!(format.name, RGB10_A2 | DEPTH_COMPONENT32F | DEPTH32F_STENCIL8);
        (allowed && !only_sized).then_some(format)
    }

    /// The format of a texture that is defined as `name`, from such pixels.
    pub fn for_pixels(name: u32, pixels: PixelType) -> Result<&'static Self> {
        let format = if is_unsized(name) {
            Self::implied_by(pixels).filter(|_| name == pixels.format)
        } else {
            let format = Self::sized(name).filter(|format| matches!(format.usage, Use::Texture | Use::Attachment));
            Some(format.ok_or(invalid_value("the internal format is unknown"))?).filter(|format| format.takes(pixels))
        };
        format.ok_or(invalid_operation("the internal format, the format and the type do not go together"))
    }

    pub fn takes(&self, pixels: PixelType) -> bool {
        self.pixel_format == pixels.format && self.pixel_types.contains(&pixels.ty)
    }

    pub fn is_renderable(&self) -> bool {
        matches!(self.usage, Use::Attachment | Use::Renderbuffer)
    }

    pub fn is_compressed(&self) -> bool {
        self.usage == Use::Compressed
    }

    pub fn has_depth(&self) -> bool {
        matches!(self.base, Base::Depth | Base::DepthStencil)
    }

    pub fn has_stencil(&self) -> bool {
        matches!(self.base, Base::Stencil | Base::DepthStencil)
    }

    pub fn is_color(&self) -> bool {
        !self.storage.is_depth()
    }

    pub fn is_integer(&self) -> bool {
        self.storage.scalar() != Scalar::Float
    }

    pub fn encoding(&self) -> Encoding {
        self.storage.layout().encoding
    }

    /// Whether it has no alpha, and is stored with one. That holds anything, so whoever reads it must take it as 1.
    pub fn has_spare_alpha(&self) -> bool {
        self.base == Base::Rgb && self.storage.layout().channels[3].is_some()
    }

    /// Its storage, without the channels that it does not use.
    pub fn layout(&self) -> TexelLayout {
        let mut layout = self.storage.layout();
        if self.base == Base::Rgb {
            layout.channels[3] = None;
        }
        layout
    }

    /// Whether both have the same colours, in whichever order.
    pub fn matches(&self, other: &Self) -> bool {
        self.color_bits() == other.color_bits() && self.encoding() == other.encoding()
    }

    /// The sizes of red, green, blue and alpha.
    pub fn color_bits(&self) -> [u8; 4] {
        self.layout().channels.map(|channel| channel.filter(|_| self.is_color()).map_or(0, |channel| channel.bits))
    }

    pub fn depth_bits(&self) -> u8 {
        self.layout().channels[0].filter(|_| self.has_depth()).map_or(0, |channel| channel.bits)
    }

    pub fn stencil_bits(&self) -> u8 {
        if self.has_stencil() { 8 } else { 0 }
    }

    /// Where a shader's red, green, blue and alpha come from.
    pub fn swizzle(&self) -> [Swizzle; 4] {
        use Swizzle::{Alpha, Blue, Green, One, Red, Zero};
        match self.base {
            Base::Rgb if self.has_spare_alpha() => [Red, Green, Blue, One],
            Base::Luminance => [Red, Red, Red, One],
            Base::Alpha => [Zero, Zero, Zero, Red],
            Base::LuminanceAlpha => [Red, Red, Red, Green],
            Base::Red | Base::Rg | Base::Rgb | Base::Rgba | Base::Depth | Base::Stencil | Base::DepthStencil => {
                [Red, Green, Blue, Alpha]
            }
        }
    }
}
