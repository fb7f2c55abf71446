//! Transcendental functions, from `exp2`, `log2`, `sin` and `cos`.

use core::f32::consts::{FRAC_PI_2, LN_2, LOG2_E, PI};

use crate::csir::Op;
use crate::csir::pass::term::Term;

/// `atan(x) / x` in powers of `x²`, highest first, within 2e-8 on 0 to 1 (Abramowitz and Stegun, 4.4.49).
const ARCTANGENT: [f32; 9] = [
    0.002_866_225_7,
    -0.016_165_737,
    0.042_909_615,
    -0.075_289_64,
    0.106_562_64,
    -0.142_089,
    0.199_935_51,
    -0.333_331_45,
    1.0,
];

/// Past this, `tanh` rounds to 1, and its exponential would soon overflow.
const TANH_SATURATES: f32 = 10.0;

/// Below this, two terms of their series are better for the odd hyperbolic functions than formulas that cancel.
const NEAR_ZERO: f32 = 1.0 / 32.0;

#[inline(never)]
pub(super) fn expand<'a>(op: Op, x: Term<'a>, second: Term<'a>) -> Option<Term<'a>> {
    Some(match op {
        Op::Exp => exp(x),
        Op::Log => log(x),
        Op::Tan => x.apply(Op::Sin) / x.apply(Op::Cos),
        Op::Atan => with_sign_of(x, angle(x.abs(), x.like(1.0))),
        Op::Atan2 => with_sign_of(x, mirrored_by(second, angle(x.abs(), second.abs()))),
        Op::Asin => with_sign_of(x, angle(x.abs(), other_leg(x))),
        Op::Acos => mirrored_by(x, angle(other_leg(x), x.abs())),
        Op::Sinh => odd(x, 1.0 / 6.0, half_exp(x) - half_exp(-x)),
        Op::Cosh => half_exp(x) + half_exp(-x),
        Op::Tanh => {
            let square = exp(x.max(-TANH_SATURATES).min(TANH_SATURATES) * 2.0);
            odd(x, -1.0 / 3.0, (square - 1.0) / (square + 1.0))
        }
        Op::Asinh => odd(x, -1.0 / 6.0, with_sign_of(x, log(x.abs() + (x * x + 1.0).sqrt()))),
        Op::Acosh => log(x + ((x - 1.0) * (x + 1.0)).sqrt()),
        Op::Atanh => odd(x, 1.0 / 3.0, log((x + 1.0) / (1.0 - x)) * 0.5),
        _ => return None,
    })
}

fn exp(x: Term) -> Term {
    (x * LOG2_E).apply(Op::Exp2)
}

fn half_exp(x: Term) -> Term {
    (x * LOG2_E - 1.0).apply(Op::Exp2)
}

fn log(x: Term) -> Term {
    x.apply(Op::Log2) * LN_2
}

/// `formula`, or near zero the series `x + cubic * x³`.
fn odd<'a>(x: Term<'a>, cubic: f32, formula: Term<'a>) -> Term<'a> {
    x.abs().less(NEAR_ZERO).select(x * (x * x * cubic + 1.0), formula)
}

/// The other leg of a right triangle with a hypotenuse of 1. A leg that rounding has made too long leaves 0.
fn other_leg(leg: Term) -> Term {
    ((1.0 - leg) * (leg + 1.0)).max(0.0).sqrt()
}

/// The angle of a point in the first quadrant. That of the origin is 0.
fn angle<'a>(y: Term<'a>, x: Term<'a>) -> Term<'a> {
    let slope = y.min(x) / y.max(x).max(f32::MIN_POSITIVE);
    let square = slope * slope;
    let series = ARCTANGENT[1..].iter().fold(square.like(ARCTANGENT[0]), |sum, &factor| sum * square + factor);
    let from_nearer_axis = series * slope;
    y.greater(x).select(FRAC_PI_2 - from_nearer_axis, from_nearer_axis)
}

fn mirrored_by<'a>(x: Term<'a>, angle: Term<'a>) -> Term<'a> {
    x.less(0.0).select(PI - angle, angle)
}

fn with_sign_of<'a>(signed: Term<'a>, magnitude: Term<'a>) -> Term<'a> {
    signed.less(0.0).select(-magnitude, magnitude)
}
