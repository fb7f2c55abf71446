//! Texels of 16 bits, such as RGB565, on their way to and from a byte for each channel.

use super::bytes::{self, EVEN, Products};
use crate::backend::{Encoding, TexelLayout};
use crate::soft::simd::{I32, Lanes};

/// The bits of fraction that a byte has before it is rounded.
const FRACTION_BITS: u32 = 7;

/// Of each two, the first is for red and blue, and the second for green and alpha: 16 bits for each channel.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::soft) struct Shorts {
    /// The factor that brings a channel to the top, and its bits there.
    lifts: [i32; 2],
    tops: [i32; 2],
    /// From there to a byte.
    scales: [i32; 2],
    /// The factor that puts a number into its channel.
    places: [i32; 2],
    /// A byte for each channel: its largest number, and what stands for it if it is missing.
    largest: i32,
    defaults: i32,
}

impl Shorts {
    /// For channels from 0 to 1, unless they are bytes already.
    pub fn of(layout: &TexelLayout) -> Option<Self> {
        let fit = layout.channels.iter().flatten().all(|channel| channel.bits <= 8);
        if layout.encoding != Encoding::Unorm || layout.bytes != 2 || !fit || bytes::is_linear(layout) {
            return None;
        }
        let mut shorts =
            Self { defaults: if layout.channels[3].is_none() { 0xff << 24 } else { 0 }, ..Self::default() };
        for (index, channel) in layout.channels.into_iter().enumerate() {
            let Some(channel) = channel else { continue };
            let (pair, part, largest) = (index % 2, index / 2 * 16, channel.mask().cast_signed());
            shorts.lifts[pair] |= 1 << (16 - channel.offset - channel.bits) << part;
            shorts.tops[pair] |= largest << (16 - channel.bits) << part;
            shorts.scales[pair] |= (((255 << FRACTION_BITS << channel.bits) + largest / 2) / largest) << part;
            shorts.places[pair] |= 1 << channel.offset << part;
            shorts.largest |= largest << (8 * index);
        }
        Some(shorts)
    }

    /// From the texel in the low half of each lane to red, green, blue and alpha, from the lowest byte.
    #[inline(always)]
    pub fn widen<S: Lanes>(&self, texels: I32<S>) -> I32<S> {
        const HALF: i32 = 0x0001_0001 << (FRACTION_BITS - 1);
        let mut pairs = [texels.shuffle_16::<0b10_10_00_00>(); 2];
        for at in 0..2 {
            let tops = pairs[at].mul_16(self.lifts[at]) & self.tops[at];
            pairs[at] = (tops.mul_high_unsigned_16(self.scales[at]) + HALF).shr_16(FRACTION_BITS);
        }
        pairs[0] | pairs[1] << 8 | self.defaults
    }

    /// The reverse, with anything in the high half.
    #[inline(always)]
    pub fn narrow<S: Lanes>(&self, bytes: I32<S>) -> I32<S> {
        let numbers = Products::new(bytes, bytes.simd().int(self.largest)).rounded();
        (numbers & EVEN).dot_16(self.places[0]) + numbers.shr_16(8).dot_16(self.places[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Format;
    use crate::soft::simd::{Level, Vectorized};

    struct EveryTexel(TexelLayout, Shorts);

    impl Vectorized for EveryTexel {
        type Output = ();

        fn run<S: Lanes>(self, simd: S) {
            let (Self(layout, shorts), wide) = (self, Format::Rgba8.layout());
            for texel in (0..=u16::MAX).step_by(7) {
                let mut nearest = [0; 4];
                wide.encode(layout.decode(&texel.to_le_bytes()), &mut nearest);
                let bytes = shorts.widen(simd.int(i32::from(texel) | 0x1234_0000));
                assert_eq!(bytes.to_array()[5].to_le_bytes(), nearest, "{layout:?} {texel:#x}");
                assert_eq!(shorts.narrow(bytes).to_array()[5] as u16, texel, "{layout:?}");
            }
            for byte in 0..=u8::MAX {
                let texel = shorts.narrow(simd.int(i32::from_le_bytes([byte; 4]))).to_array()[2].cast_unsigned();
                for channel in layout.channels.into_iter().flatten() {
                    let number = texel >> channel.offset & channel.mask();
                    let exact = f32::from(byte) / 255.0 * channel.mask() as f32;
                    // A product has eight bits of fraction, so one that is all but a tie may go either way.
                    assert!((number as f32 - exact).abs() < 0.505, "{layout:?} {byte}");
                }
            }
        }
    }

    #[test]
    fn both_ways_give_the_nearest_value_and_a_texel_comes_back_as_it_was() {
        let layouts: Vec<_> = Format::all().map(Format::layout).filter_map(|it| Some((it, Shorts::of(&it)?))).collect();
        assert_eq!(layouts.len(), 3);
        for (layout, shorts) in layouts {
            Level::all().into_iter().for_each(|level| level.dispatch(EveryTexel(layout, shorts)));
        }
    }
}
