//! Floats with five bits of exponent: half floats, and the unsigned ones of 11 and 10 bits.
//!
//! No step has a subnormal operand, which some processors take long over.

use super::{F32, I32, Lanes};

const MANTISSA_BITS: u32 = 23;
const HALF_MANTISSA_BITS: u32 = 10;
const EXPONENT: i32 = 0xff << MANTISSA_BITS;
const SMALLEST_NORMAL: f32 = 1.0 / (1 << 14) as f32;
/// What stands in the place of infinity, if the exponent is taken at its word.
const OVERFLOW: f32 = 65536.0;

impl<S: Lanes> I32<S> {
    /// The half floats in the low and in the high 16 bits of each lane.
    #[inline(always)]
    pub fn unpack_halves(self) -> [F32<S>; 2] {
        let [low, high] = self.1.unpack_halves(self.0);
        [F32(low, self.1), F32(high, self.1)]
    }

    /// The unsigned float that each lane holds, with no bits above it.
    #[inline(always)]
    pub fn decode_small_float(self, mantissa_bits: u32) -> F32<S> {
        const REBIAS: i32 = (127 - 15) << MANTISSA_BITS;
        let as_normal = ((self << (MANTISSA_BITS - mantissa_bits)) + REBIAS).as_float();
        // A subnormal number lacks the leading one, and only then is this the smaller.
        let as_subnormal = as_normal + as_normal - SMALLEST_NORMAL;
        (as_normal.min(as_subnormal).as_int() | as_normal.ge(OVERFLOW) & EXPONENT).as_float()
    }

    /// The half float in the low 16 bits of each lane.
    #[inline(always)]
    pub(super) fn decode_half(self) -> F32<S> {
        ((self & 0x7fff).decode_small_float(HALF_MANTISSA_BITS).as_int() | (self & 0x8000) << 16).as_float()
    }
}

impl<S: Lanes> F32<S> {
    /// The nearest half floats, in the low 16 bits of each lane, and those of `high` above them.
    #[inline(always)]
    pub fn pack_halves(self, high: Self) -> I32<S> {
        I32(self.1.pack_halves(self.0, high.0), self.1)
    }

    /// The nearest unsigned float. A negative number becomes 0, and a finite one stays finite.
    #[inline(always)]
    pub fn encode_small_float(self, mantissa_bits: u32) -> I32<S> {
        let simd = self.1;
        let largest = OVERFLOW - (1 << (15 - mantissa_bits)) as f32;
        // NaN passes through both bounds.
        let finite = simd.float(largest).min(simd.float(0.0).max(self));
        self.if_else(self.eq(f32::INFINITY), finite).encode_magnitude(mantissa_bits)
    }

    #[inline(always)]
    pub(super) fn encode_half(self) -> I32<S> {
        self.encode_magnitude(HALF_MANTISSA_BITS) | self.as_int().shr_unsigned(16) & 0x8000
    }

    #[inline(always)]
    fn encode_magnitude(self, mantissa_bits: u32) -> I32<S> {
        let dropped = MANTISSA_BITS - mantissa_bits;
        let size = self.abs().min(OVERFLOW);
        let power = size.max(SMALLEST_NORMAL).as_int() & EXPONENT;
        // Adding this power of two rounds away the bits that are dropped.
        let shifter = power + (dropped << MANTISSA_BITS).cast_signed();
        let steps = (size + shifter.as_float()).as_int() - shifter;
        let exponent = (power - SMALLEST_NORMAL.to_bits().cast_signed()).shr_unsigned(dropped);
        (steps + exponent) | self.eq(self).not_and(1 << (mantissa_bits - 1))
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::super::{Level, Vectorized};
    use super::*;

    struct EveryHalf;

    impl Vectorized for EveryHalf {
        type Output = ();

        fn run<S: Lanes>(self, simd: S) {
            for bits in 0..=u16::MAX {
                let expected = f16::from_bits(bits).to_f32();
                let [low, high] = simd.int(i32::from(bits) | i32::from(bits ^ 0x8000) << 16).unpack_halves();
                if expected.is_nan() {
                    assert!(low.to_array()[0].is_nan());
                    assert!(f16::from_bits(low.pack_halves(high).to_array()[0] as u16).is_nan());
                    continue;
                }
                assert_eq!(low.to_array()[0].to_bits(), expected.to_bits());
                assert_eq!(high.to_array()[7].to_bits(), (-expected).to_bits());
                // The half itself, and numbers on either side of the tie above it.
                let near = [0, 1, 0xfff, 0x1000, 0x1001, 0x1fff, 0x2f_0000, 0x40_0000].map(|step| {
                    if expected.is_finite() { f32::from_bits(expected.to_bits() + step) } else { expected }
                });
                let packed = simd.float(1.0).pack_halves(simd.floats(near)).to_array();
                assert_eq!(packed, near.map(|value| 0x3c00 | i32::from(f16::from_f32(value).to_bits()) << 16));
            }
        }
    }

    #[test]
    fn half_floats_are_exact_at_every_level() {
        Level::all().into_iter().for_each(|level| level.dispatch(EveryHalf));
    }
}
