//! Texels of any format, one for each lane.

use crate::backend::Format;
use crate::soft::simd::{F32, I32, Lanes};

/// Red, green, blue and alpha. Integers are held as their bits.
pub(super) type Color<S> = [F32<S>; 4];

/// The four bytes of each word, from 0 to 1.
#[inline(always)]
pub(super) fn unpack<S: Lanes>(words: I32<S>) -> Color<S> {
    const SCALE: f32 = 1.0 / 255.0;
    [
        (words & 0xff).to_float() * SCALE,
        (words & 0xff00).to_float() * (SCALE / 256.0),
        (words & 0xff_0000).to_float() * (SCALE / 65536.0),
        words.shr_unsigned(24).to_float() * SCALE,
    ]
}

/// The texels at these byte offsets.
#[inline(always)]
pub(super) fn read<S: Lanes>(format: Format, texels: &[u8], offsets: I32<S>) -> Color<S> {
    let simd = offsets.simd();
    let (zero, one) = (simd.float(0.0), simd.float(1.0));
    match format {
        Format::Rgba32Float | Format::Rgba32Uint | Format::Rgba32Int => {
            let [red, green, blue, alpha] = offsets.gather4(texels);
            return [red.into(), green.into(), blue.into(), alpha.into()];
        }
        Format::Rg32Float | Format::Rgba16Float => {
            let [low, high] = offsets.gather2(texels);
            return match format {
                Format::Rg32Float => [low.into(), high.into(), zero, one],
                _ => [widen(low << 16), widen(low), widen(high << 16), widen(high)],
            };
        }
        _ => {}
    }
    let words = offsets.gather(texels);
    let [first, second, third, fourth] = unpack(words);
    match format {
        Format::Bgra8 => [third, second, first, fourth],
        Format::Rgba8 => [first, second, third, fourth],
        Format::R8 => [first, zero, zero, one],
        Format::Rg8 => [first, second, zero, one],
        Format::R32Uint | Format::R32Int => [words.into(), zero, zero, simd.int(1).into()],
        Format::Depth24Stencil8 => [words.shr_unsigned(8).to_float() / 16_777_215.0, zero, zero, one],
        _ => [words.into(), zero, zero, one],
    }
}

/// The half float in the top of each word.
#[inline(always)]
fn widen<S: Lanes>(words: I32<S>) -> F32<S> {
    /// Makes up for the different biases of the exponents.
    const TWO_TO_THE_112: f32 = f32::from_bits((127 + 112) << 23);
    let magnitude = (words & 0x7fff_0000).shr_unsigned(3).as_float() * TWO_TO_THE_112;
    let not_finite = magnitude.ge(65536.0) & f32::INFINITY.to_bits().cast_signed();
    (magnitude.as_int() | not_finite | (words & i32::MIN)).as_float()
}
