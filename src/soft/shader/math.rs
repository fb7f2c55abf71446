//! Transcendental functions, as the machine's operations. The polynomials are minimax fits, good to about the last bit.

use core::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, PI};

use super::alu::Alu::{self, *};
use crate::soft::simd::{F32, Lanes};

/// Adding this rounds a small number to a whole one, and leaves that in the low bits.
const ROUNDER: f32 = 12_582_912.0;

const MANTISSA_BITS: u32 = 23;

/// No function reads a value after it has made this many more.
pub(super) const TEMPORARIES: usize = 16;

/// Lanes that are computed at once, or a row for which code is written.
pub(super) trait Value: core::marker::Copy {
    /// One of the same kind, with `word` in every lane.
    fn word(self, word: u32) -> Self;

    /// Whether a multiply-add rounds only once.
    fn fuses(self) -> bool;

    /// `alu`, with `self` as its first operand.
    fn ternary(self, alu: Alu, b: Self, c: Self) -> Self;

    #[inline(always)]
    fn float(self, value: f32) -> Self {
        self.word(value.to_bits())
    }

    #[inline(always)]
    fn binary(self, alu: Alu, b: Self) -> Self {
        self.ternary(alu, b, b)
    }

    #[inline(always)]
    fn with(self, alu: Alu, b: f32) -> Self {
        self.binary(alu, self.float(b))
    }

    #[inline(always)]
    fn shifted(self, alu: Alu, count: u32) -> Self {
        self.binary(alu, self.word(count))
    }
}

impl<S: Lanes> Value for F32<S> {
    #[inline(always)]
    fn word(self, word: u32) -> Self {
        self.simd().float(f32::from_bits(word))
    }

    #[inline(always)]
    fn fuses(self) -> bool {
        S::FUSES
    }

    #[inline(always)]
    fn ternary(self, alu: Alu, b: Self, c: Self) -> Self {
        alu.evaluate([self, b, c])
    }
}

/// The polynomial with these coefficients, from the highest power down.
#[inline(always)]
fn polynomial<V: Value, const N: usize>(x: V, coefficients: [f32; N]) -> V {
    // Even and odd powers are summed apart, which halves the wait for the result.
    let square = x.binary(Mul, x);
    let mut sums = [x.float(coefficients[0]), x.float(coefficients[1])];
    for at in 2..N {
        sums[at % 2] = sums[at % 2].ternary(MulAdd, square, x.float(coefficients[at]));
    }
    sums[N % 2].ternary(MulAdd, x, sums[1 - N % 2])
}

/// `x - half_turns * π`, with its sign flipped where `flip` is odd.
#[inline(always)]
fn reduce<V: Value>(x: V, half_turns: V, flip: V) -> V {
    let rest = if x.fuses() {
        half_turns.ternary(NegMulAdd, x.float(-8.742_278e-8), half_turns.ternary(NegMulAdd, x.float(PI), x))
    } else {
        // The large products must be exact, so their factors have twelve bits each.
        let (high, most_of_pi) = (half_turns.binary(And, x.word(0xffff_f000)), x.float(3217.0 / 1024.0));
        let rest = half_turns.binary(Sub, high).ternary(NegMulAdd, most_of_pi, high.ternary(NegMulAdd, most_of_pi, x));
        half_turns.ternary(NegMulAdd, x.float(-8.908_91e-6), rest)
    };
    rest.binary(Xor, flip.shifted(ShiftLeft, 31))
}

/// The angle within a quarter turn of 0 that has the sine of `x`.
#[inline(always)]
pub(super) fn reduce_for_sin<V: Value>(x: V) -> V {
    let half_turns = x.ternary(MulAdd, x.float(FRAC_1_PI), x.float(ROUNDER));
    reduce(x, half_turns.with(Sub, ROUNDER), half_turns)
}

/// The angle within a quarter turn of 0 whose sine is the cosine of `x`.
#[inline(always)]
pub(super) fn reduce_for_cos<V: Value>(x: V) -> V {
    let half_turns = x.ternary(MulAdd, x.float(FRAC_1_PI), x.float(0.5)).with(Add, ROUNDER);
    reduce(x, half_turns.with(Sub, ROUNDER).with(Sub, 0.5), half_turns)
}

/// The sine of a reduced angle. Where floats were too far apart to reduce, it is some number from -1 to 1.
#[inline(always)]
pub(super) fn reduced_sin<V: Value>(angle: V) -> V {
    let square = angle.binary(Mul, angle);
    let tail = polynomial(square, [2.600_051_5e-6, -1.980_661_4e-4, 8.333_017e-3, -0.166_666_57]);
    tail.ternary(MulAdd, square.binary(Mul, angle), angle).with(Max, -1.0).with(Min, 1.0)
}

/// Exact for whole numbers. Gives 0 for NaN, and where the result is denormal some number that small.
#[inline(always)]
pub(super) fn exp2<V: Value>(x: V) -> V {
    const SERIES: [f32; 6] = [1.326_470_8e-3, 9.671_514e-3, 5.550_734e-2, 0.240_222_42, LN_2 - 2e-7, 1.0];
    let x = x.with(Max, -127.0).with(Min, 128.0);
    let whole = x.with(Add, ROUNDER);
    let fraction = x.binary(Sub, whole.with(Sub, ROUNDER));
    // One sum, since machine code has only three values in registers.
    let mut power = x.float(SERIES[0]);
    for at in 1..SERIES.len() {
        power = power.ternary(MulAdd, fraction, x.float(SERIES[at]));
    }
    power.binary(IntAdd, whole.shifted(ShiftLeft, MANTISSA_BITS))
}

/// The logarithm of a number that is positive and finite. Exact for powers of two.
#[inline(always)]
fn ordinary_log2<V: Value>(x: V) -> V {
    const SERIES: [f32; 8] = [
        -0.149_722_26,
        0.235_705_25,
        -0.248_324_47,
        0.286_869_5,
        -0.360_263_38,
        0.480_931_13,
        -0.721_352_5,
        1.442_694_9,
    ];
    let exponent = x.with(IntSub, FRAC_1_SQRT_2).shifted(ShiftRightSigned, MANTISSA_BITS);
    let near_zero = x.binary(IntSub, exponent.shifted(ShiftLeft, MANTISSA_BITS)).with(Sub, 1.0);
    polynomial(near_zero, SERIES).ternary(MulAdd, near_zero, exponent.binary(ToFloat, exponent))
}

#[inline(always)]
pub(super) fn log2<V: Value>(x: V) -> V {
    let ordinary = ordinary_log2(x);
    let positive = x.with(Less, f32::INFINITY).ternary(Select, ordinary, x);
    let not_positive = x.with(Equal, 0.0).ternary(Select, x.float(f32::NEG_INFINITY), x.float(f32::NAN));
    x.float(0.0).binary(Less, x).ternary(Select, positive, not_positive)
}

/// Minus infinity for a base that is not positive, so that its power is 0.
#[inline(always)]
pub(super) fn log2_of_power<V: Value>(base: V, exponent: V) -> V {
    let ordinary = ordinary_log2(base).binary(Mul, exponent);
    base.float(0.0).binary(Less, base).ternary(Select, ordinary, base.float(f32::NEG_INFINITY))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::soft::simd::{Level, Vectorized};

    /// Gives the sine, the cosine, both exponentials and the logarithm of a number.
    struct All(f32);

    impl Vectorized for All {
        type Output = [f32; 5];

        fn run<S: Lanes>(self, simd: S) -> [f32; 5] {
            let x = simd.float(self.0);
            let [sin, cos] = [reduce_for_sin(x), reduce_for_cos(x)].map(reduced_sin);
            [sin, cos, exp2(x), exp2(log2_of_power(x, simd.float(2.2))), log2(x)].map(|result| result.to_array()[5])
        }
    }

    #[test]
    fn results_are_within_the_precision_of_glsl() {
        for level in Level::all() {
            for x in (-500..500).map(|step| (step as f32 * 0.0231).sinh()) {
                let [sin, cos, exp2, power, log2] = level.dispatch(All(x)).map(f64::from);
                let x = f64::from(x);
                let reduction = 2e-7 + x.abs() * 1e-10;
                assert!((sin - x.sin()).abs() < reduction && (cos - x.cos()).abs() < reduction, "{level:?} {x}");
                assert!(x.abs() > 126.0 || (exp2 / x.exp2() - 1.0).abs() < 3e-7, "{level:?} {x}");
                assert!(x <= 0.0 || (log2 - x.log2()).abs() < 2e-7 * x.log2().abs().max(1.0), "{level:?} {x}");
                assert!(x <= 0.0 || (power / x.powf(2.2) - 1.0).abs() < 4e-6, "{level:?} {x}");
            }
        }
    }

    #[test]
    fn large_angles_keep_their_sines_at_every_level() {
        for level in Level::all() {
            for x in (0..2000).map(|step| 1.0035_f32.powi(step) * if step % 2 == 0 { 1001.0 } else { -999.0 }) {
                let [sin, cos, ..] = level.dispatch(All(x)).map(f64::from);
                let (exact_sin, exact_cos) = f64::from(x).sin_cos();
                assert!((sin - exact_sin).abs() < 1e-5 && (cos - exact_cos).abs() < 1e-5, "{level:?} {x}");
            }
        }
    }

    #[test]
    fn plain_and_extreme_arguments_give_plain_results() {
        for level in Level::all() {
            assert_eq!(level.dispatch(All(0.0)), [0.0, 1.0, 1.0, 0.0, f32::NEG_INFINITY]);
            assert_eq!(level.dispatch(All(1.0))[2..], [2.0, 1.0, 0.0]);
            assert_eq!(level.dispatch(All(-1e30))[2], 0.0);
            assert!((level.dispatch(All(127.75))[2] / 127.75_f32.exp2() - 1.0).abs() < 1e-6);
            let [sin, cos, exp2, _, log2] = level.dispatch(All(2_f32.powi(100)));
            assert!(sin.abs() <= 1.0 && cos.abs() <= 1.0);
            assert_eq!([exp2, log2], [f32::INFINITY, 100.0]);
        }
    }
}
