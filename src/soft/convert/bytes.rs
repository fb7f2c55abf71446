//! Arithmetic on bytes that stand for 0 to 1.

use crate::backend::{Channel, Encoding, TexelLayout};
use crate::soft::grid::pair;
use crate::soft::simd::{I32, Lanes};

pub(super) const EVEN: i32 = 0x00ff_00ff;

/// Whether each channel is such a byte.
pub(in crate::soft) fn is_linear(layout: &TexelLayout) -> bool {
    let is_byte = |channel: &Channel| channel.bits == 8 && channel.offset.is_multiple_of(8);
    layout.encoding == Encoding::Unorm
        && matches!(layout.bytes, 1 | 2 | 4)
        && layout.channels.iter().flatten().all(is_byte)
}

/// What [`from_srgb`] makes of 255.
pub(in crate::soft) const LINEAR_WHITE: i32 = 29651;

/// Takes the byte in each 16-bit part off the sRGB curve: its straight start, and a fit to the rest, which is good to
/// a seventh of the step between bytes.
#[inline(always)]
pub(in crate::soft) fn from_srgb<S: Lanes>(bytes: I32<S>) -> I32<S> {
    const fn both(value: i32) -> i32 {
        pair(value, value)
    }
    let past_the_line = bytes.sub_saturating_16(both(11)) << 8;
    let mut bend = bytes.simd().int(both(14867)).sub_16(past_the_line.mul_high_unsigned_16(both(3281)));
    bend = bend.mul_high_unsigned_16(past_the_line) + both(18858);
    bend = bend.mul_high_unsigned_16(past_the_line) + both(64);
    bend.mul_high_unsigned_16(past_the_line) + bytes.mul_16(both(9))
}

/// Takes the first three bytes of each lane off the sRGB curve.
#[inline(always)]
pub(in crate::soft) fn linear_bytes<S: Lanes>(words: I32<S>) -> I32<S> {
    const SCALE: i32 = (255 << 16) / LINEAR_WHITE + 1;
    const HALF: i32 = LINEAR_WHITE / 255 / 2;
    let even = (from_srgb(words & EVEN) + pair(HALF, HALF)).mul_high_unsigned_16(pair(SCALE, SCALE));
    let second = (from_srgb(words.shr_16(8)) + HALF).mul_high_unsigned_16(SCALE);
    even | second << 8 | words & 0xff << 24
}

/// The rounded mean of four.
#[inline(always)]
pub(in crate::soft) fn mean<S: Lanes>([a, b, c, d]: [I32<S>; 4]) -> I32<S> {
    const HALF: i32 = 0x0002_0002;
    let even = (a & EVEN) + (b & EVEN) + (c & EVEN) + (d & EVEN) + HALF;
    let odd = a.shr_16(8) + b.shr_16(8) + c.shr_16(8) + d.shr_16(8) + HALF;
    even.shr_16(2) | odd.shr_16(2).shl_16(8)
}

/// Goes from `start` towards `end`, by so many 256ths: 16 bits of `even` and of `odd` for each such byte.
#[inline(always)]
pub(in crate::soft) fn mix<S: Lanes>(start: I32<S>, end: I32<S>, even: I32<S>, odd: I32<S>) -> I32<S> {
    const HALF: i32 = 0x0080_0080;
    // The products wrap, and the sums come out right.
    let even = (end & EVEN).sub_16(start & EVEN).mul_16(even).add_16(start.shl_16(8) | HALF);
    let odd = end.shr_16(8).sub_16(start.shr_16(8)).mul_16(odd).add_16(start & !EVEN | HALF);
    even.shr_16(8) | odd & !EVEN
}

/// The products of 32 pairs of bytes, with eight more bits each.
#[derive(Clone, Copy)]
pub(in crate::soft) struct Products<S: Lanes> {
    low: I32<S>,
    high: I32<S>,
}

impl<S: Lanes> Products<S> {
    #[inline(always)]
    pub fn new(values: I32<S>, factors: I32<S>) -> Self {
        // A byte twice over is the same share of 65,535 as it is of 255.
        if const { !S::IN_REGISTERS } {
            // There, moving bytes between lanes costs far more than masking the even and the odd ones.
            let (even, odd) = (factors & EVEN, factors & !EVEN);
            return Self {
                low: values.shl_16(8).mul_high_unsigned_16(even | even << 8),
                high: (values & !EVEN).mul_high_unsigned_16(odd | odd.shr_unsigned(8)),
            };
        }
        let zero = values.simd().int(0);
        Self {
            low: zero.zip_low_8(values).mul_high_unsigned_16(factors.zip_low_8(factors)),
            high: zero.zip_high_8(values).mul_high_unsigned_16(factors.zip_high_8(factors)),
        }
    }

    /// It stops at 1.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { low: self.low.add_saturating_16(other.low), high: self.high.add_saturating_16(other.high) }
    }

    #[inline(always)]
    pub fn rounded(self) -> I32<S> {
        /// A half, and the one that multiplying cuts off.
        const HALF: i32 = 0x0081_0081;
        let (low, high) = (self.low.add_saturating_16(HALF).shr_16(8), self.high.add_saturating_16(HALF));
        if const { S::IN_REGISTERS } { low.pack_8(high.shr_16(8)) } else { low | high & !EVEN }
    }
}
