//! Where a texel's channels lie and what they mean, with the scalar reader and writer that faster ones must match.

use half::f16;

use crate::csir::Scalar;

/// Some bits of a texel, which is one little-endian number. They never cross a 32-bit boundary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Channel {
    pub offset: u8,
    pub bits: u8,
}

impl Channel {
    /// Its largest number, all ones.
    pub const fn mask(self) -> u32 {
        u32::MAX >> (32 - self.bits)
    }

    fn read(self, texel: u128) -> u32 {
        (texel >> self.offset) as u32 & self.mask()
    }

    fn write(self, texel: &mut u128, number: u32) {
        *texel &= !(u128::from(self.mask()) << self.offset);
        *texel |= u128::from(number & self.mask()) << self.offset;
    }

    fn sign_extended(self, number: u32) -> i32 {
        (number << (32 - self.bits)).cast_signed() >> (32 - self.bits)
    }
}

/// What the numbers in the channels stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// From 0 to 1.
    Unorm,
    /// From -1 to 1.
    Snorm,
    /// From 0 to 1, on the sRGB curve but for alpha.
    Srgb,
    /// Of 32 or 16 bits, or without a sign of 11 or 10.
    Float,
    /// Mantissas, whose exponent is in [`TexelLayout::EXPONENT`].
    SharedExponent,
    Uint,
    Int,
}

impl Encoding {
    /// What a shader reads and writes.
    pub const fn scalar(self) -> Scalar {
        match self {
            Self::Uint => Scalar::Uint,
            Self::Int => Scalar::Int,
            Self::Unorm | Self::Snorm | Self::Srgb | Self::Float | Self::SharedExponent => Scalar::Float,
        }
    }
}

/// One row of the table of formats, or the pixels in a caller's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TexelLayout {
    /// From 1 to 16.
    pub bytes: u8,
    /// Red or depth, green, blue and alpha.
    pub channels: [Option<Channel>; 4],
    pub encoding: Encoding,
    pub stencil: Option<Channel>,
}

const ALPHA: usize = 3;
/// A mantissa of 1 under an exponent of 0 is two to the minus this.
const SHARED_BIAS: i32 = 24;

impl TexelLayout {
    pub const EXPONENT: Channel = Channel { offset: 27, bits: 5 };

    /// The first channels, from red on, wherever they lie.
    pub const fn packed(encoding: Encoding, bytes: u8, present: &[Channel]) -> Self {
        let mut channels = [None; 4];
        let mut index = 0;
        while index < present.len() {
            channels[index] = Some(present[index]);
            index += 1;
        }
        Self { bytes, channels, encoding, stencil: None }
    }

    /// `count` channels of equal size, from red on, one after another.
    pub const fn array(encoding: Encoding, count: u8, bits: u8) -> Self {
        let mut layout = Self::packed(encoding, count * (bits / 8), &[]);
        let mut index = 0;
        while index < count {
            layout.channels[index as usize] = Some(Channel { offset: index * bits, bits });
            index += 1;
        }
        layout
    }

    /// The bits of red, green, blue and alpha, as a shader reads them from `texel`.
    pub fn decode(&self, texel: &[u8]) -> [u32; 4] {
        let texel = self.load(texel);
        let one = if self.encoding.scalar() == Scalar::Float { 1_f32.to_bits() } else { 1 };
        let mut value = [0, 0, 0, one];
        for (index, channel) in self.present() {
            let number = channel.read(texel);
            let unorm = number as f32 / channel.mask() as f32;
            value[index] = match self.encoding {
                Encoding::Srgb if index != ALPHA => srgb_to_linear(unorm).to_bits(),
                Encoding::Unorm | Encoding::Srgb => unorm.to_bits(),
                Encoding::Snorm => {
                    (channel.sign_extended(number) as f32 / (channel.mask() >> 1) as f32).max(-1.0).to_bits()
                }
                Encoding::Float => widen_float(number, channel.bits),
                Encoding::SharedExponent => {
                    libm::ldexpf(number as f32, Self::EXPONENT.read(texel).cast_signed() - SHARED_BIAS).to_bits()
                }
                Encoding::Uint => number,
                Encoding::Int => channel.sign_extended(number).cast_unsigned(),
            };
        }
        value
    }

    /// Stores the bits of red, green, blue and alpha in `place`, clamped and rounded. Other bits, such as stencil, stay.
    pub fn encode(&self, value: [u32; 4], place: &mut [u8]) {
        let mut texel = self.load(place);
        let mut exponent = 0;
        if self.encoding == Encoding::SharedExponent {
            exponent = shared_exponent(value);
            Self::EXPONENT.write(&mut texel, exponent.cast_unsigned());
        }
        for (index, channel) in self.present() {
            let float = f32::from_bits(value[index]);
            let unorm = |float: f32| libm::rintf(float.clamp(0.0, 1.0) * channel.mask() as f32) as u32;
            let largest = (channel.mask() >> 1).cast_signed();
            let number = match self.encoding {
                Encoding::Srgb if index != ALPHA => unorm(linear_to_srgb(float)),
                Encoding::Unorm | Encoding::Srgb => unorm(float),
                Encoding::Snorm => (libm::rintf(float.clamp(-1.0, 1.0) * largest as f32) as i32).cast_unsigned(),
                Encoding::Float => narrow_float(float, channel.bits),
                Encoding::SharedExponent => mantissa(float, exponent).min(channel.mask()),
                Encoding::Uint => value[index].min(channel.mask()),
                Encoding::Int => value[index].cast_signed().clamp(-largest - 1, largest).cast_unsigned(),
            };
            channel.write(&mut texel, number);
        }
        let bytes = usize::from(self.bytes);
        place[..bytes].copy_from_slice(&texel.to_le_bytes()[..bytes]);
    }

    fn present(&self) -> impl Iterator<Item = (usize, Channel)> {
        self.channels.iter().enumerate().filter_map(|(index, channel)| Some((index, (*channel)?)))
    }

    fn load(&self, texel: &[u8]) -> u128 {
        let len = usize::from(self.bytes);
        let mut bytes = [0; 16];
        bytes[..len].copy_from_slice(&texel[..len]);
        u128::from_le_bytes(bytes)
    }
}

fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4) }
}

fn linear_to_srgb(value: f32) -> f32 {
    if value < 0.003_130_8 { value * 12.92 } else { 1.055 * libm::powf(value, 1.0 / 2.4) - 0.055 }
}

/// The unsigned floats are half floats without their sign and their lowest bits.
fn widen_float(number: u32, bits: u8) -> u32 {
    match bits {
        32 => number,
        _ => f16::from_bits((number << 15_u8.saturating_sub(bits)) as u16).to_f32().to_bits(),
    }
}

fn narrow_float(value: f32, bits: u8) -> u32 {
    let half = |value: f32| u32::from(f16::from_f32(value).to_bits());
    let dropped = 15_u8.saturating_sub(bits);
    let infinity = half(f32::INFINITY) >> dropped;
    match bits {
        32 => value.to_bits(),
        16 => half(value),
        _ if value.is_nan() => infinity | 1,
        _ if value == f32::INFINITY => infinity,
        _ if value <= 0.0 => 0,
        _ => {
            // Left to the half, it would be rounded twice.
            let exponent = libm::ilogbf(value).max(f16::MIN_EXP - 1);
            let step = libm::ldexpf(f16::EPSILON.to_f32(), exponent + i32::from(dropped));
            (half(libm::roundevenf(value / step) * step) >> dropped).min(infinity - 1)
        }
    }
}

fn mantissa(value: f32, exponent: i32) -> u32 {
    (libm::ldexpf(value, SHARED_BIAS - exponent) + 0.5) as u32
}

/// The least exponent under which the largest channel fits into nine bits.
fn shared_exponent(value: [u32; 4]) -> i32 {
    let largest = value[..ALPHA].iter().fold(0.0, |largest, &bits| f32::from_bits(bits).max(largest));
    (0..31).find(|&exponent| mantissa(largest, exponent) < 1 << 9).unwrap_or(31)
}
