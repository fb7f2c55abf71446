//! How texels are stored.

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
}

impl Format {
    /// The size of one texel.
    pub const fn bytes(self) -> usize {
        match self {
            Self::R8 => 1,
            Self::Rg8 => 2,
            Self::Rg32Float | Self::Rgba16Float => 8,
            Self::Rgba32Float | Self::Rgba32Uint | Self::Rgba32Int => 16,
            _ => 4,
        }
    }

    pub(crate) const fn is_depth(self) -> bool {
        matches!(self, Self::Depth32Float | Self::Depth24Stencil8)
    }

    /// What a shader reads and writes.
    pub(crate) const fn scalar(self) -> Scalar {
        match self {
            Self::R32Uint | Self::Rgba32Uint => Scalar::Uint,
            Self::R32Int | Self::Rgba32Int => Scalar::Int,
            _ => Scalar::Float,
        }
    }

    /// The bits of red, green, blue and alpha, as a shader reads them from `texel`.
    pub(crate) fn decode(self, texel: &[u8]) -> [u32; 4] {
        let unorm = |byte: u8| (f32::from(byte) / 255.0).to_bits();
        let words = texel.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let mut value = [0, 0, 0, if self.scalar() == Scalar::Float { 1_f32.to_bits() } else { 1 }];
        match self {
            Self::Bgra8 | Self::Rgba8 | Self::R8 | Self::Rg8 => put(&mut value, texel.iter().copied().map(unorm)),
            Self::Rgba16Float => {
                let halves = texel.as_chunks().0.iter().map(|&half| half::f16::from_le_bytes(half));
                put(&mut value, halves.map(|half| half.to_f32().to_bits()));
            }
            Self::Depth24Stencil8 => put(&mut value, words.map(|word| ((word >> 8) as f32 / DEPTH24_MAX).to_bits())),
            _ => put(&mut value, words),
        }
        if self == Self::Bgra8 {
            value.swap(0, 2);
        }
        value
    }

    /// Stores the bits of red, green, blue and alpha in `texel`, clamped and rounded. Stencil is kept.
    pub(crate) fn encode(self, mut value: [u32; 4], texel: &mut [u8]) {
        let scaled = |bits: u32, max: f32| libm::rintf(f32::from_bits(bits).clamp(0.0, 1.0) * max) as u32;
        if self == Self::Bgra8 {
            value.swap(0, 2);
        }
        match self {
            Self::Bgra8 | Self::Rgba8 | Self::R8 | Self::Rg8 => put(texel, value.map(|bits| scaled(bits, 255.0) as u8)),
            Self::Rgba16Float => {
                put(texel.as_chunks_mut().0, value.map(|bits| half::f16::from_f32(f32::from_bits(bits)).to_le_bytes()));
            }
            Self::Depth24Stencil8 => put(&mut texel[1..], scaled(value[0], DEPTH24_MAX).to_le_bytes()),
            _ => put(texel.as_chunks_mut().0, value.map(u32::to_le_bytes)),
        }
    }
}

const DEPTH24_MAX: f32 = 16_777_215.0;

fn put<T>(places: &mut [T], values: impl IntoIterator<Item = T>) {
    places.iter_mut().zip(values).for_each(|(place, value)| *place = value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_clamped_rounded_and_ordered() {
        let mut texel = [0; 4];
        Format::Bgra8.encode([2.0, 0.5, -1.0, f32::NAN].map(f32::to_bits), &mut texel);
        assert_eq!(u32::from_le_bytes(texel), 0x00ff_8000);
        assert_eq!(Format::Bgra8.decode(&[0, 0, 255, 51]).map(f32::from_bits), [1.0, 0.0, 0.0, 0.2]);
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
}
