//! From the words of a batch of texels to what a shader reads, and back, for any [`TexelLayout`].
//!
//! The layout is looked at once for each channel, and the loops over the lanes have no branches.

use crate::backend::{Channel, Encoding, TexelLayout};
use crate::csir::Scalar;
use crate::soft::simd::{F32, I32, Lanes, Row, VECTORS, WIDTH, Words, apart};

/// Red, green, blue and alpha of a batch, as a shader has them.
pub(in crate::soft) type Colors = [Row; 4];

/// Each 32 bits of a batch of texels. A texel of less than a word may have anything above it.
pub(in crate::soft) type TexelWords = [Row; 4];

pub(in crate::soft) const ALPHA: usize = 3;

pub(in crate::soft) static ZEROS: Row = Row([Words([0; WIDTH]); VECTORS]);
pub(in crate::soft) static ONES: Row = Row([Words([1_f32.to_bits(); WIDTH]); VECTORS]);
static INTEGER_ONES: Row = Row([Words([1; WIDTH]); VECTORS]);

/// The most bits of a whole number that a float holds.
const FLOAT_BITS: u8 = 24;
const EXPONENT_BITS: u8 = 5;
/// Where a float's exponent lies, and what it is for 1.
const EXPONENT_SHIFT: u32 = 23;
const EXPONENT_BIAS: i32 = 127;
/// A shared exponent of 0 makes a mantissa count two to the minus this.
const SHARED_BIAS: i32 = 24;

/// What stands for channels that are missing.
#[inline(always)]
pub(in crate::soft) fn defaults(layout: &TexelLayout) -> [&'static Row; 4] {
    [&ZEROS, &ZEROS, &ZEROS, if layout.encoding.scalar() == Scalar::Float { &ONES } else { &INTEGER_ONES }]
}

/// How many words a texel takes.
#[inline(always)]
pub(in crate::soft) fn word_count(layout: &TexelLayout) -> usize {
    usize::from(layout.bytes).div_ceil(4).min(4)
}

/// Whether its words are its channels, in order, and need neither decoding nor encoding.
pub(in crate::soft) fn is_plain_words(layout: &TexelLayout) -> bool {
    let is_exact = matches!(layout.encoding, Encoding::Float | Encoding::Uint | Encoding::Int);
    is_exact && *layout == TexelLayout::array(layout.encoding, layout.bytes / 4, 32)
}

/// The word that holds `channel`.
#[inline(always)]
pub(in crate::soft) fn word_of(channel: Channel) -> usize {
    usize::from(channel.offset) / 32 % 4
}

/// Where `channel` starts in its word.
#[inline(always)]
pub(in crate::soft) fn shift_of(channel: Channel) -> u32 {
    u32::from(channel.offset) % 32
}

/// The bits of each word that lie in `channels`.
pub(in crate::soft) fn bits_of(channels: impl IntoIterator<Item = Option<Channel>>) -> [u32; 4] {
    let mut bits = [0; 4];
    for channel in channels.into_iter().flatten() {
        bits[word_of(channel)] |= channel.mask() << shift_of(channel);
    }
    bits
}

/// Sets each vector of `$to` to an expression of the same vector of `$from`.
macro_rules! map_row {
    ($simd:ident, $to:expr, $from:expr, |$value:ident| $result:expr) => {
        apart!($simd.confined(for vector in 0..VECTORS {
            let $value = $simd.load_int(&$from.0[vector]);
            $to.0[vector] = $result.words();
        }))
    };
}

/// Gives what [`TexelLayout::decode`] does, but for rounding.
#[inline(always)]
pub(in crate::soft) fn decode<S: Lanes>(simd: S, layout: &TexelLayout, words: &TexelWords, colors: &mut Colors) {
    apart!(simd.outlined({
        let mut index = 0;
        while index < 4 {
            match (layout.channels[index], layout.channels.get(index + 1)) {
                (Some(low), Some(&Some(high))) if are_halves_of_a_word(layout, low, high) => {
                    for vector in 0..VECTORS {
                        let [low, high] = simd.load_int(&words[word_of(low)].0[vector]).unpack_halves();
                        colors[index].0[vector] = low.words();
                        colors[index + 1].0[vector] = high.words();
                    }
                    index += 1;
                }
                (Some(channel), _) => {
                    decode_channel(simd, encoding_of(layout, index), channel, words, &mut colors[index])
                }
                (None, _) => colors[index] = *defaults(layout)[index],
            }
            index += 1;
        }
    }));
}

#[inline(always)]
fn are_halves_of_a_word(layout: &TexelLayout, low: Channel, high: Channel) -> bool {
    layout.encoding == Encoding::Float
        && low.bits == 16
        && shift_of(low) == 0
        && high == Channel { offset: low.offset + 16, bits: 16 }
}

/// Gives what [`TexelLayout::encode`] makes of zeros, but for rounding.
#[inline(always)]
pub(in crate::soft) fn encode<S: Lanes>(simd: S, layout: &TexelLayout, colors: &[&Row; 4], words: &mut TexelWords) {
    apart!(simd.outlined({
        if is_halves(layout) {
            return apart!(simd.confined(encode_halves(simd, layout, colors, words)));
        }
        if layout.encoding == Encoding::SharedExponent {
            return apart!(simd.outlined(encode_shared_exponent(simd, layout, colors, &mut words[0])));
        }
        for (word, row) in words.iter_mut().enumerate().take(word_count(layout)) {
            let mut bits = [simd.int(0); VECTORS];
            for index in 0..4 {
                if let Some(channel) = layout.channels[index].filter(|&channel| word_of(channel) == word) {
                    encode_channel(simd, encoding_of(layout, index), channel, colors[index], &mut bits);
                }
            }
            for vector in 0..VECTORS {
                row.0[vector] = bits[vector].words();
            }
        }
    }));
}

#[inline(always)]
fn encoding_of(layout: &TexelLayout, index: usize) -> Encoding {
    if layout.encoding == Encoding::Srgb && index == ALPHA { Encoding::Unorm } else { layout.encoding }
}

#[inline(always)]
fn is_halves(layout: &TexelLayout) -> bool {
    layout.encoding == Encoding::Float && layout.channels.iter().flatten().all(|channel| channel.bits == 16)
}

#[inline(always)]
fn decode_channel<S: Lanes>(simd: S, encoding: Encoding, channel: Channel, words: &TexelWords, color: &mut Row) {
    let from = &words[word_of(channel)];
    let shift = shift_of(channel);
    let mask = channel.mask().cast_signed();
    let unused = 32 - u32::from(channel.bits);
    let above = unused - shift;
    match (encoding, channel.bits) {
        (Encoding::Uint, _) | (Encoding::Float, 32) => {
            map_row!(simd, color, from, |word| word.shr_unsigned(shift) & mask)
        }
        (Encoding::Int, _) => map_row!(simd, color, from, |word| word << above >> unused),
        (Encoding::Unorm, FLOAT_BITS..) => {
            const LARGEST: f32 = ((1 << FLOAT_BITS) - 1) as f32;
            // Only a true division brings each of so many steps back when it is stored again.
            map_row!(simd, color, from, |word| (word << above).shr_unsigned(8).to_float() / LARGEST);
        }
        (Encoding::Unorm, _) => {
            let step = 1.0 / mask as f32;
            map_row!(simd, color, from, |word| (word.shr_unsigned(shift) & mask).to_float() * step);
        }
        (Encoding::Srgb, _) => {
            let step = 1.0 / mask as f32;
            map_row!(simd, color, from, |word| srgb_to_linear((word.shr_unsigned(shift) & mask).to_float() * step));
        }
        (Encoding::Snorm, _) => {
            let step = 1.0 / (channel.mask() >> 1) as f32;
            map_row!(simd, color, from, |word| ((word << above >> unused).to_float() * step).max(-1.0));
        }
        (Encoding::Float, 16) if shift == 0 => map_row!(simd, color, from, |word| word.unpack_halves()[0]),
        (Encoding::Float, 16) => map_row!(simd, color, from, |word| word.unpack_halves()[1]),
        (Encoding::Float, bits) => {
            let mantissa_bits = u32::from(bits - EXPONENT_BITS);
            map_row!(simd, color, from, |word| (word.shr_unsigned(shift) & mask).decode_small_float(mantissa_bits));
        }
        (Encoding::SharedExponent, _) => map_row!(simd, color, from, |word| {
            let exponent = word.shr_unsigned(shift_of(TexelLayout::EXPONENT));
            (word.shr_unsigned(shift) & mask).to_float() * power_of_two(exponent - SHARED_BIAS)
        }),
    }
}

#[inline(always)]
fn encode_channel<S: Lanes>(simd: S, encoding: Encoding, channel: Channel, color: &Row, bits: &mut [I32<S>; VECTORS]) {
    let shift = shift_of(channel);
    let mask = channel.mask().cast_signed();
    let largest_signed = (channel.mask() >> 1).cast_signed();
    macro_rules! insert {
        (|$value:ident| $number:expr) => {
            apart!(simd.confined(for vector in 0..VECTORS {
                let $value = simd.load_float(&color.0[vector]);
                bits[vector] = bits[vector] | $number << shift;
            }))
        };
    }
    match (encoding, channel.bits) {
        (Encoding::Uint | Encoding::Int | Encoding::Float, 32) => insert!(|value| value.as_int()),
        (Encoding::Uint, _) => insert!(|value| value.as_int().if_else((value.as_int() & !mask).eq(0), mask)),
        (Encoding::Int, _) => insert!(|value| value.as_int().clamp(-largest_signed - 1, largest_signed) & mask),
        (Encoding::Unorm, 32) => insert!(|value| {
            let high = (value.clamp(0.0, 1.0) * ((1 << FLOAT_BITS) - 1) as f32).round_to_int();
            high << 8 | high >> 16
        }),
        (Encoding::Unorm, _) => insert!(|value| (value.clamp(0.0, 1.0) * mask as f32).round_to_int()),
        (Encoding::Srgb, _) => insert!(|value| (linear_to_srgb(value.clamp(0.0, 1.0)) * mask as f32).round_to_int()),
        (Encoding::Snorm, _) => {
            insert!(|value| (value.clamp(-1.0, 1.0) * largest_signed as f32).round_to_int() & value.eq(value) & mask);
        }
        (Encoding::Float | Encoding::SharedExponent, _) => {
            insert!(|value| value.encode_small_float(u32::from(channel.bits - EXPONENT_BITS)));
        }
    }
}

#[inline(always)]
fn encode_halves<S: Lanes>(simd: S, layout: &TexelLayout, colors: &[&Row; 4], words: &mut TexelWords) {
    let mut halves = [&ZEROS; 8];
    for index in 0..4 {
        if let Some(channel) = layout.channels[index] {
            halves[usize::from(channel.offset) / 16 % 8] = colors[index];
        }
    }
    for word in 0..word_count(layout) {
        let low = halves[2 * word];
        let high = halves[2 * word + 1];
        for vector in 0..VECTORS {
            words[word].0[vector] =
                simd.load_float(&low.0[vector]).pack_halves(simd.load_float(&high.0[vector])).words();
        }
    }
}

#[inline(always)]
fn encode_shared_exponent<S: Lanes>(simd: S, layout: &TexelLayout, colors: &[&Row; 4], words: &mut Row) {
    const LARGEST: f32 = 511.0 * 128.0;
    /// Half of the last of nine bits, in a float's mantissa.
    const ROUNDING: i32 = 1 << (EXPONENT_SHIFT - 9);
    for vector in 0..VECTORS {
        let mut values = [simd.float(0.0); 3];
        for index in 0..3 {
            values[index] = simd.load_float(&colors[index].0[vector]).clamp(0.0, LARGEST);
        }
        let largest = values[0].max(values[1]).max(values[2]).as_int() + ROUNDING;
        let exponent = ((largest >> EXPONENT_SHIFT) + (SHARED_BIAS - 8 - EXPONENT_BIAS)).max(0);
        let scale = power_of_two(simd.int(SHARED_BIAS) - exponent);
        let mut word = exponent << shift_of(TexelLayout::EXPONENT);
        for index in 0..3 {
            if let Some(channel) = layout.channels[index] {
                word = word | (values[index] * scale + 0.5).truncate_to_int() << shift_of(channel);
            }
        }
        words.0[vector] = word.words();
    }
}

#[inline(always)]
fn power_of_two<S: Lanes>(exponent: I32<S>) -> F32<S> {
    ((exponent + EXPONENT_BIAS) << EXPONENT_SHIFT).as_float()
}

/// The coefficients start with the constant one. Even and odd powers go side by side, for a shorter chain.
#[inline(always)]
fn polynomial<S: Lanes>(x: F32<S>, [a, b, c, d, e, f, g]: [f32; 7]) -> F32<S> {
    let square = x * x;
    let even = square.mul_add(g, e).mul_add(square, c).mul_add(square, a);
    square.mul_add(f, d).mul_add(square, b).mul_add(x, even)
}

/// For values from 0 to 1. It is off by less than a part in 8,000.
#[inline(always)]
fn srgb_to_linear<S: Lanes>(value: F32<S>) -> F32<S> {
    const CURVE: [f32; 7] =
        [0.000_858_158, 0.035_035_866, 0.491_441_4, 0.805_713_5, -0.617_809_4, 0.401_075_16, -0.116_314_44];
    (value * (1.0 / 12.92)).if_else(value.le(0.04045), polynomial(value, CURVE).min(1.0))
}

/// For values from 0 to 1. It is off by less than a twentieth of a byte's step.
#[inline(always)]
fn linear_to_srgb<S: Lanes>(value: F32<S>) -> F32<S> {
    /// The curve, from the square root of its argument.
    const CURVE: [f32; 7] =
        [-0.042_138_423, 1.572_601_2, -1.874_71, 3.798_414_5, -4.808_758, 3.240_014_3, -0.885_423_66];
    (value * 12.92).if_else(value.lt(0.003_130_8), polynomial(value.sqrt(), CURVE))
}
