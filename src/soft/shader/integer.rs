//! What vector instructions cannot do with two integers, made of what they can.
//!
//! Lanes that are not active hold anything. Nothing here traps on that.

use crate::soft::simd::{F32, I32, Lanes, Operands, apart};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Integer {
    Divide,
    DivideSigned,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
}

impl Integer {
    #[inline(always)]
    pub fn run<S: Lanes>(self, simd: S, operands: Operands) {
        let (firsts, seconds, results) = (operands.argument(0), operands.argument(1), operands.result(0));
        macro_rules! each {
            (|$a:ident, $b:ident| $result:expr) => {
                apart!(simd.confined(for vector in operands.vectors(simd) {
                    let ($a, $b) = (firsts.get_int(simd, vector), seconds.get_int(simd, vector));
                    results.set_int(vector, $result);
                }))
            };
        }
        macro_rules! shifts {
            (|$a:ident, $count:ident| $shifted:expr) => {
                match operands.lanes_agree(simd, 1) {
                    Some($count) => each!(|$a, _counts| $shifted),
                    None => each!(|value, counts| {
                        let mut $a = value;
                        for bit in 0..5 {
                            let $count = 1 << bit;
                            $a = ($shifted).if_sign_else(counts << (31 - bit), $a);
                        }
                        $a
                    }),
                }
            };
        }
        match self {
            Self::Divide | Self::DivideSigned => each!(|a, b| divide(a, b, self == Self::DivideSigned)),
            Self::ShiftLeft => shifts!(|a, count| a << (count % 32)),
            Self::ShiftRight => shifts!(|a, count| a.shr_unsigned(count % 32)),
            Self::ShiftRightSigned => shifts!(|a, count| a >> (count % 32)),
        }
    }
}

#[inline(always)]
fn divide<S: Lanes>(a: I32<S>, b: I32<S>, is_signed: bool) -> I32<S> {
    let (a_sign, b_sign) = (a >> 31 & -i32::from(is_signed), b >> 31 & -i32::from(is_signed));
    let (a_size, b_size) = ((a ^ a_sign) - a_sign, (b ^ b_sign) - b_sign);
    // Below 2^23, rounding cannot carry a quotient up to the next whole number.
    if (a_size | b_size).shr_unsigned(23).eq(0).all() {
        return (a.to_float() / b.to_float()).truncate_to_int();
    }
    let sign = a_sign ^ b_sign;
    (divide_unsigned(a_size, b_size) ^ sign) - sign
}

/// Two estimates that are never too large, the second of what the first leaves over, are at most one short.
#[inline(always)]
fn divide_unsigned<S: Lanes>(a: I32<S>, b: I32<S>) -> I32<S> {
    const UNDER_ONE: f32 = 1.0 - 4.0 * f32::EPSILON;
    let reciprocal = a.simd().float(UNDER_ONE) / unsigned_to_float(b);
    let first = (a.shr_unsigned(1).to_float() * reciprocal).truncate_to_int() << 1;
    let rest = a - first * b;
    let second = (unsigned_to_float(rest) * reciprocal).truncate_to_int();
    let is_enough = ((rest - second * b) ^ i32::MIN).lt(b ^ i32::MIN);
    first + second + is_enough + 1
}

#[inline(always)]
fn unsigned_to_float<S: Lanes>(a: I32<S>) -> F32<S> {
    a.shr_unsigned(16).to_float().mul_add(65536.0, (a & 0xffff).to_float())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::soft::simd::{Level, Row, SharedRows, VectorRange, Vectorized};

    struct Apply(Integer, [[u32; 8]; 2]);

    impl Vectorized for Apply {
        type Output = [u32; 8];

        fn run<S: Lanes>(self, simd: S) -> [u32; 8] {
            let mut rows = [Row::default(); 4];
            rows[1].0[0].0 = self.1[0];
            rows[2].0[0].0 = self.1[1];
            let ids = crate::soft::simd::OperandIds::new([1, 2, 0, 0, 0, 0, 0, 0, 0, 0], [3, 0, 0, 0]);
            self.0.run(simd, Operands::new(SharedRows::new(&mut rows), &ids, VectorRange::new(0..1)));
            rows[3].0[0].0
        }
    }

    #[test]
    fn results_are_exact_for_numbers_of_any_size() {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..3000 {
            let (a_shift, b_shift) = (random.u32(..32), random.u32(..32));
            let divisors = [(); 8].map(|()| (random.u32(..) >> b_shift).max(1));
            // Multiples and their neighbours are where an estimate goes wrong.
            let dividends = divisors.map(|b| ((random.u32(..) >> a_shift) / b * b).wrapping_sub(random.u32(..2)));
            let negated = |words: [u32; 8], when: bool| words.map(|word| if when { word.wrapping_neg() } else { word });
            let (a, b) = (negated(dividends, round % 3 == 0), negated(divisors, round % 5 == 0));
            type Reference = fn(u32, u32) -> u32;
            let expectations: [(Integer, Reference); 5] = [
                (Integer::Divide, |a, b| a / b),
                (Integer::DivideSigned, |a, b| a.cast_signed().wrapping_div(b.cast_signed()).cast_unsigned()),
                (Integer::ShiftLeft, u32::wrapping_shl),
                (Integer::ShiftRight, u32::wrapping_shr),
                (Integer::ShiftRightSigned, |a, b| a.cast_signed().wrapping_shr(b).cast_unsigned()),
            ];
            for (operation, expected) in expectations {
                for level in Level::all() {
                    let expected: [u32; 8] = core::array::from_fn(|lane| expected(a[lane], b[lane]));
                    assert_eq!(level.dispatch(Apply(operation, [a, b])), expected, "{operation:?} {a:?} {b:?}");
                }
            }
        }
    }
}
