//! CSIR's operations on one component, in terms of the interpreter's.

use super::alu::Alu::{self, *};
use super::graph::{Built, Graph, Id};
use super::integer::Integer;
use super::routine::Routine;
use super::simplify::SIGN;
use crate::csir::{Error, Op, Scalar};

const TWO_TO_THE_31: f32 = 2_147_483_648.0;

impl Graph<'_> {
    /// `op` of operands that are `kind`. One with a single operand ignores `b`.
    pub fn componentwise(&mut self, op: Op, kind: Scalar, a: Id, b: Id) -> Result<Id, Error> {
        let pick = |float, integer| if kind == Scalar::Float { float } else { integer };
        Ok(match (op, kind) {
            (Op::Add, _) => self.binary(pick(Add, IntAdd), a, b),
            (Op::Subtract, _) => self.binary(pick(Sub, IntSub), a, b),
            (Op::Multiply, _) => self.binary(pick(Mul, IntMul), a, b),
            (Op::Divide, Scalar::Float) => self.binary(Div, a, b),
            (Op::Divide, _) => self.quotient(kind, a, b),
            (Op::Rem, _) => self.remainder(kind, a, b),
            (Op::Negate, Scalar::Float) => self.negate(a),
            (Op::Negate, _) => self.constant(0).and_then(|zero| self.binary(IntSub, zero, a)),
            (Op::Abs, _) => self.magnitude(kind, a),
            (Op::Sign, _) => self.sign(kind, a),
            (Op::Min, _) => self.extreme(pick(Min, IntMin), kind, a, b),
            (Op::Max, _) => self.extreme(pick(Max, IntMax), kind, a, b),
            (Op::Floor, _) => self.unary(Floor, a),
            (Op::Ceiling, _) => self.ceiling(a),
            (Op::Truncate, _) => self.truncate(a),
            (Op::Round, _) => self.unary(Round, a),
            (Op::Sqrt, _) => self.unary(Sqrt, a),
            (Op::InverseSqrt, _) => self.unary(InverseSqrt, a),
            (Op::Exp2, _) => self.call(Routine::Exp2, None, &[a]),
            (Op::Log2, _) => self.call(Routine::Log2, None, &[a]),
            (Op::Sin, _) => self.call(Routine::Sin, None, &[a]),
            (Op::Cos, _) => self.call(Routine::Cos, None, &[a]),
            (Op::Power, _) => self.power(a, b),
            (Op::Dfdx, _) => self.unary(Dfdx, a),
            (Op::Dfdy, _) => self.unary(Dfdy, a),
            (Op::Equal, _) => self.binary(pick(Equal, IntEqual), a, b),
            (Op::NotEqual, _) => self.binary(pick(Equal, IntEqual), a, b).and_then(|equal| self.not(equal)),
            (Op::Less, _) => self.less(kind, a, b),
            (Op::Greater, _) => self.less(kind, b, a),
            (Op::LessEqual, _) => self.less_equal(kind, a, b),
            (Op::GreaterEqual, _) => self.less_equal(kind, b, a),
            (Op::And | Op::Logand, _) => self.binary(And, a, b),
            (Op::Or | Op::Logior, _) => self.binary(Or, a, b),
            (Op::Logxor, _) => self.binary(Xor, a, b),
            (Op::Not | Op::Lognot, _) => self.not(a),
            (Op::ShiftLeft, _) => self.shift(ShiftLeft, Integer::ShiftLeft, a, b),
            (Op::ShiftRight, Scalar::Int) => self.shift(ShiftRightSigned, Integer::ShiftRightSigned, a, b),
            (Op::ShiftRight, _) => self.shift(ShiftRight, Integer::ShiftRight, a, b),
            _ => return Err(Error::Unsupported("an operation outside the hardened form")),
        }?)
    }

    pub fn convert(&mut self, from: Scalar, to: Scalar, a: Id) -> Built {
        match (from, to) {
            _ if from == to => Ok(a),
            (Scalar::Bool, Scalar::Float) => self.with(And, a, 1_f32.to_bits()),
            (Scalar::Bool, _) => self.with(And, a, 1),
            (_, Scalar::Bool) => {
                let is_zero = self.with(if from == Scalar::Float { Equal } else { IntEqual }, a, 0)?;
                self.not(is_zero)
            }
            (Scalar::Float, Scalar::Int) => self.unary(ToInt, a),
            (Scalar::Int, Scalar::Float) => self.unary(ToFloat, a),
            (Scalar::Float, _) => self.float_to_unsigned(a),
            (_, Scalar::Float) => self.unsigned_to_float(a),
            _ => Ok(a),
        }
    }

    /// What is too large for `ToInt` becomes the top bit alone, and the rest is added to that.
    fn float_to_unsigned(&mut self, a: Id) -> Built {
        let small = self.unary(ToInt, a)?;
        let excess = self.with(Add, a, (-TWO_TO_THE_31).to_bits())?;
        let excess = self.with(Max, excess, 0)?;
        let excess = self.unary(ToInt, excess)?;
        self.binary(Or, small, excess)
    }

    fn unsigned_to_float(&mut self, a: Id) -> Built {
        let (high, low) = (self.with(ShiftRight, a, 16)?, self.with(And, a, 0xffff)?);
        let parts = [self.unary(ToFloat, high)?, self.float(65536.0)?, self.unary(ToFloat, low)?];
        self.alu(MulAdd, &parts)
    }

    /// `a` as the `int` that orders as it does.
    fn ordered(&mut self, kind: Scalar, a: Id) -> Built {
        if kind == Scalar::Uint { self.with(Xor, a, SIGN) } else { Ok(a) }
    }

    fn less(&mut self, kind: Scalar, a: Id, b: Id) -> Built {
        let (a, b) = (self.ordered(kind, a)?, self.ordered(kind, b)?);
        self.binary(if kind == Scalar::Float { Less } else { IntLess }, a, b)
    }

    fn less_equal(&mut self, kind: Scalar, a: Id, b: Id) -> Built {
        if kind == Scalar::Float {
            return self.binary(LessEqual, a, b);
        }
        let greater = self.less(kind, b, a)?;
        self.not(greater)
    }

    fn extreme(&mut self, alu: Alu, kind: Scalar, a: Id, b: Id) -> Built {
        let (a, b) = (self.ordered(kind, a)?, self.ordered(kind, b)?);
        let extreme = self.binary(alu, a, b)?;
        self.ordered(kind, extreme)
    }

    fn magnitude(&mut self, kind: Scalar, a: Id) -> Built {
        match kind {
            Scalar::Float => self.with(And, a, !SIGN),
            Scalar::Int => {
                let zero = self.constant(0)?;
                let negated = self.binary(IntSub, zero, a)?;
                self.binary(IntMax, a, negated)
            }
            _ => Ok(a),
        }
    }

    fn sign(&mut self, kind: Scalar, a: Id) -> Built {
        let zero = self.constant(0)?;
        let (negative, positive) = (self.less(kind, a, zero)?, self.less(kind, zero, a)?);
        let sign = self.binary(IntSub, negative, positive)?;
        if kind == Scalar::Float { self.unary(ToFloat, sign) } else { Ok(sign) }
    }

    fn ceiling(&mut self, a: Id) -> Built {
        let a = self.true_quotient(a)?.unwrap_or(a);
        let negated = self.negate(a)?;
        let floor = self.unary(Floor, negated)?;
        self.negate(floor)
    }

    fn truncate(&mut self, a: Id) -> Built {
        let a = self.true_quotient(a)?.unwrap_or(a);
        let (magnitude, sign) = (self.with(And, a, !SIGN)?, self.with(And, a, SIGN)?);
        let floor = self.unary(Floor, magnitude)?;
        self.binary(Or, floor, sign)
    }

    /// A small whole exponent is a few products, which also suit a negative base.
    fn power(&mut self, base: Id, exponent: Id) -> Built {
        let constant = self.word(exponent).map(f32::from_bits);
        let Some(whole) = constant.map(|real| real as u8).filter(|&whole| whole > 0 && constant == Some(whole.into()))
        else {
            return self.call(Routine::Power, None, &[base, exponent]);
        };
        (0..whole.ilog2()).rev().try_fold(base, |power, bit| {
            let square = self.binary(Mul, power, power)?;
            if whole >> bit & 1 == 1 { self.binary(Mul, square, base) } else { Ok(square) }
        })
    }

    fn shift(&mut self, by_constant: Alu, by_lane: Integer, a: Id, count: Id) -> Built {
        match self.word(count) {
            Some(count) => self.with(by_constant, a, count & 31),
            None => self.call(Routine::Integer(by_lane), None, &[a, count]),
        }
    }

    fn quotient(&mut self, kind: Scalar, a: Id, b: Id) -> Built {
        let shift = self.word(b).filter(|&word| word.is_power_of_two() && word != SIGN).map(u32::ilog2);
        match (kind, shift) {
            (Scalar::Int, Some(shift)) => {
                let negative = self.with(ShiftRightSigned, a, 31)?;
                let towards_zero = self.with(And, negative, (1 << shift) - 1)?;
                let biased = self.binary(IntAdd, a, towards_zero)?;
                self.with(ShiftRightSigned, biased, shift)
            }
            (_, Some(shift)) => self.with(ShiftRight, a, shift),
            (Scalar::Int, None) => self.call(Routine::Integer(Integer::DivideSigned), None, &[a, b]),
            (_, None) => self.call(Routine::Integer(Integer::Divide), None, &[a, b]),
        }
    }

    fn remainder(&mut self, kind: Scalar, a: Id, b: Id) -> Built {
        let quotient = self.quotient(kind, a, b)?;
        let whole = self.binary(IntMul, quotient, b)?;
        self.binary(IntSub, a, whole)
    }
}
