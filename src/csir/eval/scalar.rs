//! Operations on single components, each held as its bits.
//!
//! A `float` is computed as a `double` and then rounded. For the basic operations that gives the very result of IEEE
//! single precision, since a double has more than twice the digits.

use crate::csir::{Op, Scalar};

pub(super) fn to_real(kind: Scalar, bits: u64) -> f64 {
    match kind {
        Scalar::Bool | Scalar::Uint => (bits as u32).into(),
        Scalar::Int => (bits as i32).into(),
        Scalar::Float => f32::from_bits(bits as u32).into(),
        Scalar::Double => f64::from_bits(bits),
    }
}

pub(super) fn from_real(kind: Scalar, real: f64) -> u64 {
    match kind {
        Scalar::Bool => (real != 0.0).into(),
        Scalar::Int => (real as i32).cast_unsigned().into(),
        Scalar::Uint => (real as u32).into(),
        Scalar::Float => (real as f32).to_bits().into(),
        Scalar::Double => real.to_bits(),
    }
}

/// The number of `kind` that `real` becomes.
pub(super) fn rounded(kind: Scalar, real: f64) -> f64 {
    to_real(kind, from_real(kind, real))
}

pub(super) fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    if from.is_integer() && to.is_integer() { bits } else { from_real(to, to_real(from, bits)) }
}

pub(super) fn converts_exactly(from: Scalar, to: Scalar, real: f64) -> bool {
    match to {
        Scalar::Float | Scalar::Double => rounded(to, real) == real,
        _ => from.is_integer() || rounded(to, real) == libm::trunc(real),
    }
}

/// A component of a componentwise operation or a test.
pub(super) fn compute(op: Op, kind: Scalar, bits: [u64; 3]) -> Option<u64> {
    let reals @ [a, b, _] = bits.map(|bits| to_real(kind, bits));
    let holds = match op {
        Op::Equal => a == b,
        Op::NotEqual => a != b,
        Op::Less => a < b,
        Op::LessEqual => a <= b,
        Op::Greater => a > b,
        Op::GreaterEqual => a >= b,
        Op::IsNan => a.is_nan(),
        Op::IsInf => a.is_infinite(),
        Op::And => a != 0.0 && b != 0.0,
        Op::Or => a != 0.0 || b != 0.0,
        Op::Not => a == 0.0,
        _ if kind.is_float() => return float(op, kind, reals).map(|real| from_real(kind, real)),
        _ => return integer(op, reals.map(|real| real as i64)).map(|wide| (wide as u32).into()),
    };
    Some(holds.into())
}

/// Both kinds of integers fit an `i64`, whose low half is then the wrapped result.
fn integer(op: Op, [a, b, c]: [i64; 3]) -> Option<i64> {
    let word = a as u32;
    let remainder = || a.checked_rem(b).unwrap_or(0);
    Some(match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a.wrapping_mul(b),
        Op::Divide => a.checked_div(b).unwrap_or(0),
        Op::Mod if remainder().signum() == -b.signum() => remainder() + b,
        Op::Mod | Op::Rem => remainder(),
        Op::Negate => -a,
        Op::Abs => a.abs(),
        Op::Sign => a.signum(),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Clamp => a.max(b).min(c),
        Op::Logand => a & b,
        Op::Logior => a | b,
        Op::Logxor => a ^ b,
        Op::Lognot => !a,
        Op::ShiftLeft => a << (b & 31),
        Op::ShiftRight => a >> (b & 31),
        Op::BitCount => word.count_ones().into(),
        Op::BitReverse => word.reverse_bits().into(),
        Op::FindMsb => a.max(!a).checked_ilog2().map_or(-1, i64::from),
        Op::FindLsb if word == 0 => -1,
        Op::FindLsb => word.trailing_zeros().into(),
        _ => return None,
    })
}

fn float(op: Op, kind: Scalar, [a, b, c]: [f64; 3]) -> Option<f64> {
    let step = |real| rounded(kind, real);
    Some(match op {
        Op::Add => a + b,
        Op::Subtract => a - b,
        Op::Multiply => a * b,
        Op::Divide => a / b,
        Op::Mod => a - step(b * libm::floor(step(a / b))),
        Op::Rem => a - step(b * libm::trunc(step(a / b))),
        Op::Negate => -a,
        Op::Abs => a.abs(),
        Op::Sign => f64::from(i8::from(a > 0.0) - i8::from(a < 0.0)),
        Op::Min => a.min(b),
        Op::Max => a.max(b),
        Op::Clamp => a.max(b).min(c),
        Op::Floor => libm::floor(a),
        Op::Ceiling => libm::ceil(a),
        Op::Truncate => libm::trunc(a),
        Op::Round => libm::roundeven(a),
        Op::Sqrt => libm::sqrt(a),
        Op::InverseSqrt => 1.0 / libm::sqrt(a),
        Op::Fma if kind == Scalar::Float => libm::fmaf(a as f32, b as f32, c as f32).into(),
        Op::Fma => libm::fma(a, b, c),
        Op::Mix => a * (1.0 - c) + b * c,
        Op::Smoothstep => {
            let t = ((c - a) / (b - a)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        _ => transcendental(op, a as f32, b as f32)?.into(),
    })
}

fn transcendental(op: Op, a: f32, b: f32) -> Option<f32> {
    Some(match op {
        Op::Exp => libm::expf(a),
        Op::Exp2 => libm::exp2f(a),
        Op::Log => libm::logf(a),
        Op::Log2 => libm::log2f(a),
        Op::Sin => libm::sinf(a),
        Op::Cos => libm::cosf(a),
        Op::Tan => libm::tanf(a),
        Op::Asin => libm::asinf(a),
        Op::Acos => libm::acosf(a),
        Op::Atan => libm::atanf(a),
        Op::Sinh => libm::sinhf(a),
        Op::Cosh => libm::coshf(a),
        Op::Tanh => libm::tanhf(a),
        Op::Asinh => libm::asinhf(a),
        Op::Acosh => libm::acoshf(a),
        Op::Atanh => libm::atanhf(a),
        Op::Power => libm::powf(a, b),
        Op::Atan2 => libm::atan2f(a, b),
        _ => return None,
    })
}

/// A component of each member of a pair. Carries and borrows are those of the bits, whatever their sign.
pub(super) fn compute_pair(op: Op, kind: Scalar, [a, b, _]: [u64; 3]) -> (u64, u32) {
    match op {
        Op::AddCarry => (a + b, ((a + b) >> 32) as u32),
        Op::SubtractBorrow => (a.wrapping_sub(b), (a < b).into()),
        Op::MultiplyExtended => {
            let product = (to_real(kind, a) as i64).wrapping_mul(to_real(kind, b) as i64).cast_unsigned();
            (product, (product >> 32) as u32)
        }
        _ => {
            let (significand, exponent) = libm::frexp(to_real(kind, a));
            (from_real(kind, significand), exponent.cast_unsigned())
        }
    }
}
