//! The table of formats. Whatever reads or writes texels is derived from a format's row.

use super::texel::{Channel, Encoding, TexelLayout};
use crate::csir::Scalar;

/// How a texel is stored, little-endian. A shader reads missing components as those of (0, 0, 0, 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
#[non_exhaustive]
pub enum Format {
    /// Bytes blue, green, red and alpha: a `0xAARRGGBB` word.
    Bgra8,
    /// Bytes red, green, blue and alpha.
    Rgba8,
    /// One byte.
    R8,
    /// Two bytes.
    Rg8,
    /// One float.
    R32Float,
    /// Two floats.
    Rg32Float,
    /// Four floats.
    Rgba32Float,
    /// Four half floats.
    Rgba16Float,
    /// One `uint`.
    R32Uint,
    /// Four `uint`s.
    Rgba32Uint,
    /// One `int`.
    R32Int,
    /// Four `int`s.
    Rgba32Int,
    /// A depth from 0 to 1, as a float. A shader reads it in red.
    Depth32Float,
    /// A word with depth in its high 24 bits, and stencil in its low 8. A shader reads the depth in red.
    Depth24Stencil8,
    /// Bytes red, green and blue, and one that means nothing.
    Rgbx8,
    /// Bytes blue, green and red, and one that means nothing.
    Bgrx8,
    /// Bytes red, green and blue on the sRGB curve, and a linear alpha.
    Srgba8,
    /// Bytes red, green and blue on the sRGB curve, and one that means nothing.
    Srgbx8,
    /// 16 bits: from the highest, 5 of red, 6 of green and 5 of blue.
    Rgb565,
    /// 16 bits: from the highest, 4 each of red, green, blue and alpha.
    Rgba4,
    /// 16 bits: from the highest, 5 each of red, green and blue, and 1 of alpha.
    Rgb5A1,
    /// A word: from the lowest bit, 10 each of red, green and blue, and 2 of alpha.
    Rgb10A2,
    /// The same bits, read as `uint`s.
    Rgb10A2Uint,
    /// A word: from the lowest bit, unsigned floats of 11, 11 and 10 bits.
    Rg11B10Float,
    /// A word: from the lowest bit, three mantissas of 9 bits and their exponent. It cannot be drawn into.
    Rgb9E5,
    /// One signed byte, from -1 to 1. It cannot be drawn into.
    R8Snorm,
    /// Two signed bytes, from -1 to 1. It cannot be drawn into.
    Rg8Snorm,
    /// Four signed bytes, from -1 to 1. It cannot be drawn into.
    Rgba8Snorm,
    /// One half float.
    R16Float,
    /// Two half floats.
    Rg16Float,
    /// One byte, read as a `uint`.
    R8Uint,
    /// Two bytes, read as `uint`s.
    Rg8Uint,
    /// Four bytes, read as `uint`s.
    Rgba8Uint,
    /// One signed byte, read as an `int`.
    R8Int,
    /// Two signed bytes, read as `int`s.
    Rg8Int,
    /// Four signed bytes, read as `int`s.
    Rgba8Int,
    /// 16 bits, read as a `uint`.
    R16Uint,
    /// Twice 16 bits, read as `uint`s.
    Rg16Uint,
    /// Four times 16 bits, read as `uint`s.
    Rgba16Uint,
    /// 16 signed bits, read as an `int`.
    R16Int,
    /// Twice 16 signed bits, read as `int`s.
    Rg16Int,
    /// Four times 16 signed bits, read as `int`s.
    Rgba16Int,
    /// Two `uint`s.
    Rg32Uint,
    /// Two `int`s.
    Rg32Int,
    /// A depth from 0 to 1 as a float, and then a word with stencil in its low 8 bits.
    Depth32FloatStencil8,
}

/// What a format can be attached as.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Color,
    Depth,
    SampledOnly,
}

#[derive(Clone, Copy)]
struct Row {
    layout: TexelLayout,
    role: Role,
}

const fn row(format: Format) -> Row {
    use Encoding::{Float, Int, SharedExponent, Snorm, Srgb, Uint, Unorm};
    const fn color(layout: TexelLayout) -> Row {
        Row { layout, role: Role::Color }
    }
    const fn sampled(layout: TexelLayout) -> Row {
        Row { layout, role: Role::SampledOnly }
    }
    const fn depth(layout: TexelLayout, stencil: Option<Channel>) -> Row {
        Row { layout: TexelLayout { stencil, ..layout }, role: Role::Depth }
    }
    const fn at(offset: u8, bits: u8) -> Channel {
        Channel { offset, bits }
    }
    match format {
        Format::Bgra8 => color(TexelLayout::packed(Unorm, 4, &[at(16, 8), at(8, 8), at(0, 8), at(24, 8)])),
        Format::Bgrx8 => color(TexelLayout::packed(Unorm, 4, &[at(16, 8), at(8, 8), at(0, 8)])),
        Format::Rgbx8 => color(TexelLayout::packed(Unorm, 4, &[at(0, 8), at(8, 8), at(16, 8)])),
        Format::Srgbx8 => color(TexelLayout::packed(Srgb, 4, &[at(0, 8), at(8, 8), at(16, 8)])),
        Format::Srgba8 => color(TexelLayout::array(Srgb, 4, 8)),
        Format::R8 => color(TexelLayout::array(Unorm, 1, 8)),
        Format::Rg8 => color(TexelLayout::array(Unorm, 2, 8)),
        Format::Rgba8 => color(TexelLayout::array(Unorm, 4, 8)),
        Format::Rgb565 => color(TexelLayout::packed(Unorm, 2, &[at(11, 5), at(5, 6), at(0, 5)])),
        Format::Rgba4 => color(TexelLayout::packed(Unorm, 2, &[at(12, 4), at(8, 4), at(4, 4), at(0, 4)])),
        Format::Rgb5A1 => color(TexelLayout::packed(Unorm, 2, &[at(11, 5), at(6, 5), at(1, 5), at(0, 1)])),
        Format::Rgb10A2 => color(TexelLayout::packed(Unorm, 4, &[at(0, 10), at(10, 10), at(20, 10), at(30, 2)])),
        Format::Rgb10A2Uint => color(TexelLayout::packed(Uint, 4, &[at(0, 10), at(10, 10), at(20, 10), at(30, 2)])),
        Format::Rg11B10Float => color(TexelLayout::packed(Float, 4, &[at(0, 11), at(11, 11), at(22, 10)])),
        Format::Rgb9E5 => sampled(TexelLayout::packed(SharedExponent, 4, &[at(0, 9), at(9, 9), at(18, 9)])),
        Format::R8Snorm => sampled(TexelLayout::array(Snorm, 1, 8)),
        Format::Rg8Snorm => sampled(TexelLayout::array(Snorm, 2, 8)),
        Format::Rgba8Snorm => sampled(TexelLayout::array(Snorm, 4, 8)),
        Format::R16Float => color(TexelLayout::array(Float, 1, 16)),
        Format::Rg16Float => color(TexelLayout::array(Float, 2, 16)),
        Format::Rgba16Float => color(TexelLayout::array(Float, 4, 16)),
        Format::R32Float => color(TexelLayout::array(Float, 1, 32)),
        Format::Rg32Float => color(TexelLayout::array(Float, 2, 32)),
        Format::Rgba32Float => color(TexelLayout::array(Float, 4, 32)),
        Format::R8Uint => color(TexelLayout::array(Uint, 1, 8)),
        Format::Rg8Uint => color(TexelLayout::array(Uint, 2, 8)),
        Format::Rgba8Uint => color(TexelLayout::array(Uint, 4, 8)),
        Format::R8Int => color(TexelLayout::array(Int, 1, 8)),
        Format::Rg8Int => color(TexelLayout::array(Int, 2, 8)),
        Format::Rgba8Int => color(TexelLayout::array(Int, 4, 8)),
        Format::R16Uint => color(TexelLayout::array(Uint, 1, 16)),
        Format::Rg16Uint => color(TexelLayout::array(Uint, 2, 16)),
        Format::Rgba16Uint => color(TexelLayout::array(Uint, 4, 16)),
        Format::R16Int => color(TexelLayout::array(Int, 1, 16)),
        Format::Rg16Int => color(TexelLayout::array(Int, 2, 16)),
        Format::Rgba16Int => color(TexelLayout::array(Int, 4, 16)),
        Format::R32Uint => color(TexelLayout::array(Uint, 1, 32)),
        Format::Rg32Uint => color(TexelLayout::array(Uint, 2, 32)),
        Format::Rgba32Uint => color(TexelLayout::array(Uint, 4, 32)),
        Format::R32Int => color(TexelLayout::array(Int, 1, 32)),
        Format::Rg32Int => color(TexelLayout::array(Int, 2, 32)),
        Format::Rgba32Int => color(TexelLayout::array(Int, 4, 32)),
        Format::Depth32Float => depth(TexelLayout::array(Float, 1, 32), None),
        Format::Depth24Stencil8 => depth(TexelLayout::packed(Unorm, 4, &[at(8, 24)]), Some(at(0, 8))),
        Format::Depth32FloatStencil8 => depth(TexelLayout::packed(Float, 8, &[at(0, 32)]), Some(at(32, 8))),
    }
}

/// By the number of the format.
const TABLE: [Row; Format::COUNT] = {
    let mut table = [row(Format::Bgra8); _];
    let mut number = 0;
    while let Some(format) = Format::from_repr(number) {
        table[number as usize] = row(format);
        number += 1;
    }
    table
};

impl Format {
    pub(crate) const COUNT: usize = Self::Depth32FloatStencil8 as usize + 1;

    /// Every format, in the order of their numbers.
    #[cfg(test)]
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..).map_while(Self::from_repr)
    }

    pub(crate) const fn layout(self) -> TexelLayout {
        TABLE[self as usize].layout
    }

    /// The size of one texel.
    pub const fn bytes(self) -> usize {
        self.layout().bytes as usize
    }

    pub(crate) const fn is_depth(self) -> bool {
        matches!(TABLE[self as usize].role, Role::Depth)
    }

    pub(crate) const fn has_stencil(self) -> bool {
        self.layout().stencil.is_some()
    }

    /// Whether it can be an attachment, of colour or of depth.
    pub(crate) const fn is_renderable(self) -> bool {
        !matches!(TABLE[self as usize].role, Role::SampledOnly)
    }

    /// What a shader reads and writes.
    pub(crate) const fn scalar(self) -> Scalar {
        self.layout().encoding.scalar()
    }

    /// See [`TexelLayout::decode`].
    #[cfg(test)]
    pub(crate) fn decode(self, texel: &[u8]) -> [u32; 4] {
        self.layout().decode(texel)
    }

    /// See [`TexelLayout::encode`].
    pub(crate) fn encode(self, value: [u32; 4], texel: &mut [u8]) {
        self.layout().encode(value, texel);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(format: Format, color: [f32; 4]) -> u32 {
        let mut texel = [0; 4];
        format.encode(color.map(f32::to_bits), &mut texel[..format.bytes()]);
        u32::from_le_bytes(texel)
    }

    #[test]
    fn colours_are_clamped_rounded_and_ordered() {
        assert_eq!(word(Format::Bgra8, [2.0, 0.5, -1.0, f32::NAN]), 0x00ff_8000);
        assert_eq!(word(Format::Rgb565, [1.0, 0.0, 0.5, 1.0]), 0xf810);
        assert_eq!(word(Format::Rg8Snorm, [-2.0, 0.5, 0.0, 0.0]), 0x4081);
        assert_eq!(word(Format::Srgba8, [0.5, 0.002, 1.0, 0.5]), 0x80ff_07bc);
        assert_eq!(Format::Bgra8.decode(&[0, 0, 255, 51]).map(f32::from_bits), [1.0, 0.0, 0.0, 0.2]);
    }

    #[test]
    fn small_floats_have_the_bits_of_the_specification() {
        assert_eq!(word(Format::Rg11B10Float, [1.0, -3.0, 1e9, 0.0]), 0x3c0 | 0x3df << 22);
        assert_eq!(word(Format::Rg11B10Float, [1.2577, 1.2579, 0.0, 0.0]), 0x3d0 | 0x3d1 << 11);
        assert_eq!(word(Format::Rg11B10Float, [f32::INFINITY, 0.0, 0.0, 0.0]), 0x7c0);
        assert_eq!(word(Format::Rgb9E5, [1.0, 0.5, 0.0, 0.0]), 256 | 128 << 9 | 16 << 27);
        assert_eq!(word(Format::Rgb9E5, [1e9, f32::NAN, -1.0, 0.0]), 511 | 31 << 27);
    }

    #[test]
    fn missing_components_read_as_opaque_black() {
        assert_eq!(Format::R8.decode(&[255]).map(f32::from_bits), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!(Format::R32Uint.decode(&[7, 0, 0, 0]), [7, 0, 0, 1]);
    }

    #[test]
    fn depth_keeps_its_stencil() {
        let mut texel = [9, 0, 0, 0];
        Format::Depth24Stencil8.encode([1_f32.to_bits(); 4], &mut texel);
        assert_eq!(texel, [9, 255, 255, 255]);
    }

    #[test]
    fn whatever_a_texel_holds_can_be_stored_again() {
        let mut random = fastrand::Rng::with_seed(1);
        for format in Format::all() {
            for _ in 0..200 {
                let texel: Vec<_> = (0..format.bytes()).map(|_| random.u8(..)).collect();
                let value = format.decode(&texel);
                if format.scalar() == Scalar::Float && value.iter().any(|&bits| f32::from_bits(bits).is_nan()) {
                    continue;
                }
                let mut again = vec![0; format.bytes()];
                format.encode(value, &mut again);
                assert_eq!(format.decode(&again), value, "{format:?} {texel:?}");
            }
        }
    }
}
