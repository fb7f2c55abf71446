//! Operations on the bits of numbers.

use crate::csir::Op;
use crate::csir::Scalar::{Float, Int, Uint};
use crate::csir::pass::term::Term;

const MAGNITUDE: u32 = 0x7fff_ffff;
const INFINITY: u32 = f32::INFINITY.to_bits();
const MANTISSA_BITS: u32 = 23;

const HALF_SIGN: u32 = 0x8000;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_NAN: u32 = 0x7e00;
const HALF_SMALLEST_NORMAL: u32 = 0x0400;
/// The mantissa bits that a half lacks.
const HALF_LOST_BITS: u32 = 13;
/// The difference between the biases of the exponents, in a float's place.
const HALF_REBIAS: u32 = (127 - 15) << MANTISSA_BITS;
/// How many of the smallest half make 1.
const HALF_STEPS: f32 = (1 << 24) as f32;

/// Each width of a field, with the mask of the even fields.
const FIELDS: [(u32, u32); 5] = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

#[inline(never)]
pub(super) fn expand(op: Op, x: Term) -> Option<Term> {
    Some(match op {
        // By bits, because a host's compiler may assume that `x != x` never holds.
        Op::IsNan => (x.bitcast(Uint) & MAGNITUDE).greater(INFINITY),
        Op::IsInf => (x.bitcast(Uint) & MAGNITUDE).equals(INFINITY),
        Op::BitCount => count(x.bitcast(Uint)).bitcast(x.kind()),
        Op::BitReverse => reverse(x.bitcast(Uint)).bitcast(x.kind()),
        Op::FindMsb if x.kind() == Int => highest((x ^ x >> 31).bitcast(Uint)).bitcast(Int),
        Op::FindMsb => highest(x),
        Op::FindLsb => highest((x & (x.like(0) - x)).bitcast(Uint)).bitcast(x.kind()),
        Op::PackUnorm4x8 | Op::PackUnorm2x16 => pack(to_normalized(x, false)),
        Op::PackSnorm4x8 | Op::PackSnorm2x16 => pack(to_normalized(x, true)),
        Op::PackHalf2x16 => pack(to_half(x)),
        Op::UnpackUnorm4x8 => from_normalized(unpack(x, 4)),
        Op::UnpackUnorm2x16 => from_normalized(unpack(x, 2)),
        Op::UnpackSnorm4x8 => from_normalized(unpack(x.bitcast(Int), 4)).max(-1.0),
        Op::UnpackSnorm2x16 => from_normalized(unpack(x.bitcast(Int), 2)).max(-1.0),
        Op::UnpackHalf2x16 => from_half(unpack(x, 2)),
        _ => return None,
    })
}

/// The two members of the struct that `op` gives.
#[inline(never)]
pub(in crate::csir::pass) fn pair<'a>(op: Op, a: Term<'a>, b: Term<'a>) -> [Term<'a>; 2] {
    let (x, y) = (a.bitcast(Uint), b.bitcast(Uint));
    let as_number = |holds: Term<'a>| holds.select(a.like(1), a.like(0));
    match op {
        Op::AddCarry => [a + b, as_number((x + y).less(x))],
        Op::SubtractBorrow => [a - b, as_number(x.less(y))],
        Op::MultiplyExtended if a.kind() == Int => {
            [a * b, high_product(x, y).bitcast(Int) - (a >> 31 & b) - (b >> 31 & a)]
        }
        Op::MultiplyExtended => [a * b, high_product(x, y)],
        _ => {
            let exponent = (x & INFINITY) >> MANTISSA_BITS;
            let is_zero = exponent.equals(0);
            let significand = (x & !INFINITY | 0.5_f32.to_bits()).bitcast(Float);
            [is_zero.select(a, significand), is_zero.select(x.like(0), exponent - 126).bitcast(Int)]
        }
    }
}

fn high_product<'a>(x: Term<'a>, y: Term<'a>) -> Term<'a> {
    let ((x_high, x_low), (y_high, y_low)) = ((x >> 16, x & 0xffff), (y >> 16, y & 0xffff));
    let first = x_high * y_low + ((x_low * y_low) >> 16);
    let second = x_low * y_high + (first & 0xffff);
    x_high * y_high + (first >> 16) + (second >> 16)
}

fn count(x: Term) -> Term {
    FIELDS.iter().fold(x, |sums, &(width, even)| (sums & even) + (sums >> width & even))
}

fn reverse(x: Term) -> Term {
    FIELDS.iter().fold(x, |bits, &(width, even)| (bits & even) << width | bits >> width & even)
}

/// The position of the highest bit that is set, or -1.
fn highest(x: Term) -> Term {
    count(FIELDS.iter().fold(x, |bits, &(width, _)| bits | bits >> width)) - 1
}

/// The bits of each field, when the components of `vector` share one word.
fn field_width(vector: Term) -> u32 {
    32 / u32::from(vector.rows())
}

fn field_starts<'a>(scalar: Term<'a>, fields: u8) -> Term<'a> {
    Term::gather(fields, &|field| scalar.like(u32::from(field) * 32 / u32::from(fields)))
}

fn pack(fields: Term) -> Term {
    let masked = fields & u32::MAX >> (32 - field_width(fields));
    (masked << field_starts(fields.at(0), fields.rows())).reduce(Op::Logior)
}

/// The fields of `word`, which keep their signs if it is an `int`.
fn unpack(word: Term, fields: u8) -> Term {
    let spare = 32 - 32 / u32::from(fields);
    word << (word.like(spare) - field_starts(word, fields)) >> spare
}

/// The integer that stands for 1.0 in the fields of `vector`.
fn unit(vector: Term, signed: bool) -> f32 {
    (u32::MAX >> (32 - field_width(vector)) >> u32::from(signed)) as f32
}

fn to_normalized(x: Term, signed: bool) -> Term {
    let clamped = x.max(if signed { -1.0 } else { 0.0 }).min(1.0);
    (clamped * unit(x, signed)).apply(Op::Round).convert(Int).bitcast(Uint)
}

fn from_normalized(fields: Term) -> Term {
    fields.convert(Float) / unit(fields, fields.kind() == Int)
}

fn to_half(x: Term) -> Term {
    let bits = x.bitcast(Uint);
    let magnitude = bits & MAGNITUDE;
    let to_even = (magnitude >> HALF_LOST_BITS & 1) + ((1 << (HALF_LOST_BITS - 1)) - 1);
    let normal = ((magnitude - HALF_REBIAS + to_even) >> HALF_LOST_BITS).min(HALF_INFINITY);
    let subnormal = (x.abs() * HALF_STEPS).apply(Op::Round).convert(Uint);
    let number = magnitude.less(HALF_REBIAS + (HALF_SMALLEST_NORMAL << HALF_LOST_BITS)).select(subnormal, normal);
    magnitude.greater(INFINITY).select(bits.like(HALF_NAN), number) | bits >> 16 & HALF_SIGN
}

fn from_half(half: Term) -> Term {
    let magnitude = half & (HALF_SIGN - 1);
    let widened = magnitude << HALF_LOST_BITS;
    let large = magnitude.less(HALF_INFINITY).select(widened + HALF_REBIAS, widened | INFINITY);
    let subnormal = (magnitude.convert(Float) / HALF_STEPS).bitcast(Uint);
    (magnitude.less(HALF_SMALLEST_NORMAL).select(subnormal, large) | (half & HALF_SIGN) << 16).bitcast(Float)
}
