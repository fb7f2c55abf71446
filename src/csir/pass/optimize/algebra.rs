//! Algebraic identities.
//!
//! A rule for floats keeps NaNs and infinities: `x * 0` and `x - x` stay. Unless the operation is exact, it may change
//! the sign of a zero.

use super::values::Values;
use crate::csir::{Error, Op, Scalar, TypeId, Value};

const ONE: u32 = 1_f32.to_bits();
const MINUS_ONE: u32 = (-1_f32).to_bits();
const MANTISSA: u32 = (1 << 23) - 1;

/// A whole power up to this is cheaper, and more precise, as multiplications.
const MULTIPLIED_POWER: f32 = 64.0;

/// Something simpler than an operation, of the same type.
enum Simpler {
    Same(Value),
    /// A constant with this word in every component.
    Word(u32),
    Unary(Op, Value),
    Binary(Op, Value, Value),
    /// An operation on a value and such a constant.
    WithWord(Op, Value, u32),
    Select([Value; 3]),
    Power(Value, u32),
}

use Simpler::{Binary, Same, Unary, WithWord, Word};

impl Values<'_, '_> {
    /// The value of a pure operation, as simple as it can be made.
    pub(super) fn simplest(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, Error> {
        if matches!(op, Op::Construct | Op::Splat | Op::Swizzle | Op::Extract) {
            return self.shuffle(op, ty, operands);
        }
        self.narrow(op, ty, operands)?.map_or_else(|| self.simplest_or_same(op, ty, operands), Ok)
    }

    /// Applies the identities alone.
    pub(super) fn simplest_or_same(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, Error> {
        let swapped;
        let operands = match *operands {
            [a, b] if is_commutative(op) && a.as_constant().is_some() => {
                swapped = [b, a];
                &swapped
            }
            _ => operands,
        };
        let kind = self.out.type_of(operands[0]).shape().map(|shape| shape.scalar);
        let simpler = match (operands, kind) {
            _ if operands.iter().all(|operand| operand.as_constant().is_some()) => {
                matches!(op, Op::Dfdx | Op::Dfdy).then_some(Word(0))
            }
            (&[a], _) => self.unary(op, ty, a),
            (&[a, b], Some(Scalar::Float)) => self.on_floats(op, a, b),
            (&[a, b], Some(Scalar::Bool)) => self.on_booleans(op, a, b),
            (&[a, b], Some(kind)) => self.on_integers(op, kind, a, b),
            (&[condition, yes, no], _) if op == Op::Select => self.select(ty, condition, yes, no),
            _ => None,
        };
        match simpler {
            None => self.intern(op, ty, operands),
            Some(Same(value)) => Ok(value),
            Some(Word(word)) => self.repeated(ty, word),
            Some(Unary(op, a)) => self.intern(op, ty, &[a]),
            Some(Binary(op, a, b)) => self.intern(op, ty, &[a, b]),
            Some(WithWord(op, a, word)) => self.repeated(ty, word).and_then(|b| self.intern(op, ty, &[a, b])),
            Some(Simpler::Select(operands)) => self.intern(Op::Select, ty, &operands),
            Some(Simpler::Power(base, exponent)) => (0..exponent.ilog2()).rev().try_fold(base, |power, bit| {
                let square = self.intern(Op::Multiply, ty, &[power, power])?;
                if exponent >> bit & 1 == 0 { Ok(square) } else { self.intern(Op::Multiply, ty, &[square, base]) }
            }),
        }
    }

    fn unary(&self, op: Op, ty: TypeId, a: Value) -> Option<Simpler> {
        use Op::*;
        let (inner, operands) = self.out.code.definition(a)?;
        let first = *operands.first()?;
        let is_whole = |op| matches!(op, Floor | Ceiling | Truncate | Round);
        Some(match (op, inner) {
            (Negate, Negate) | (Not, Not) | (Lognot, Lognot) => Same(first),
            (Abs, Abs) | (Sign, Sign) => Same(a),
            _ if is_whole(op) && is_whole(inner) => Same(a),
            (Abs, Negate) => Unary(Abs, first),
            (Bitcast, Bitcast) if self.out.type_of(first) == ty => Same(first),
            (Bitcast, Bitcast) => Unary(Bitcast, first),
            (Not, _) => {
                let is_ordered = self.out.type_of(first).shape()?.scalar != Scalar::Float;
                Binary(opposite(inner).filter(|_| is_ordered || matches!(inner, Equal | NotEqual))?, first, operands[1])
            }
            _ => return None,
        })
    }

    fn on_floats(&self, op: Op, a: Value, b: Value) -> Option<Simpler> {
        use Op::*;
        let (negated, exact) = (|value| self.operands(Negate, value).map(|[inner]| inner), self.out.exact);
        Some(match (op, self.word(b)) {
            (Multiply | Divide | Power, Some(ONE)) | (Subtract, Some(0)) => Same(a),
            (Multiply | Divide, Some(MINUS_ONE)) => Unary(Negate, a),
            (Min | Max, _) if a == b => Same(a),
            (Add, Some(0)) if !exact => Same(a),
            (Subtract, _) if !exact && self.word(a) == Some(0) => Unary(Negate, b),
            (Subtract, _) => Binary(Add, a, negated(b)?),
            (Add, _) => {
                negated(b).map(|b| Binary(Subtract, a, b)).or_else(|| Some(Binary(Subtract, b, negated(a)?)))?
            }
            // Only a power of two has an exact reciprocal.
            (Divide, Some(word)) if word & MANTISSA == 0 && f32::from_bits(word).recip().is_normal() => {
                WithWord(Multiply, a, f32::from_bits(word).recip().to_bits())
            }
            (Power, Some(word)) => match f32::from_bits(word) {
                0.5 => Unary(Sqrt, a),
                power @ 2.0..=MULTIPLIED_POWER if power == power as u32 as f32 => Simpler::Power(a, power as u32),
                _ => return None,
            },
            (Power, None) if self.word(a) == Some(2_f32.to_bits()) => Unary(Exp2, b),
            _ => return None,
        })
    }

    fn on_integers(&self, op: Op, kind: Scalar, a: Value, b: Value) -> Option<Simpler> {
        use Op::*;
        let is_unsigned = kind == Scalar::Uint;
        Some(match (op, self.word(b)) {
            (Add | Subtract | Logior | Logxor | ShiftLeft | ShiftRight, Some(0)) => Same(a),
            (Multiply | Divide, Some(1)) | (Logand, Some(u32::MAX)) => Same(a),
            (Multiply | Logand, Some(0)) | (Rem, Some(1)) => Word(0),
            (Multiply, Some(u32::MAX)) if !is_unsigned => Unary(Negate, a),
            (Divide, Some(word)) if is_unsigned && word.is_power_of_two() => WithWord(ShiftRight, a, word.ilog2()),
            (Rem, Some(word)) if is_unsigned && word.is_power_of_two() => WithWord(Logand, a, word - 1),
            (Add, Some(word)) => {
                let [inner, earlier] = self.operands(Add, a)?;
                WithWord(Add, inner, word.wrapping_add(self.word(earlier)?))
            }
            (Min | Max | Logand | Logior, _) if a == b => Same(a),
            (Subtract | Logxor | NotEqual | Less | Greater, _) if a == b => Word(0),
            (Equal | LessEqual | GreaterEqual, _) if a == b => Word(1),
            _ => return None,
        })
    }

    fn on_booleans(&self, op: Op, a: Value, b: Value) -> Option<Simpler> {
        use Op::*;
        Some(match (op, self.word(b)) {
            (And | Equal, Some(1)) | (Or | NotEqual, Some(0)) => Same(a),
            (And, Some(0)) | (Or, Some(1)) => Same(b),
            (Equal, Some(0)) | (NotEqual, Some(1)) => Unary(Not, a),
            (And | Or, _) if a == b => Same(a),
            _ => return None,
        })
    }

    fn select(&self, ty: TypeId, condition: Value, yes: Value, no: Value) -> Option<Simpler> {
        let original = [condition, yes, no];
        let (condition, yes, no) = self.operands(Op::Not, condition).map_or((condition, yes, no), |[c]| (c, no, yes));
        // A choice on the same condition, inside an arm, is already made.
        let decided = |arm, side: usize| match self.operands::<3>(Op::Select, arm) {
            Some(inner) if inner[0] == condition => inner[side],
            _ => arm,
        };
        let (yes, no) = (decided(yes, 1), decided(no, 2));
        let is_boolean = ty.shape()?.scalar == Scalar::Bool;
        let truth = |arm, if_same| if arm == condition { Some(if_same) } else { self.word(arm).filter(|_| is_boolean) };
        Some(match (self.word(condition), truth(yes, 1), truth(no, 0)) {
            (Some(0), ..) => Same(no),
            (Some(_), ..) => Same(yes),
            _ if yes == no => Same(yes),
            (_, Some(1), Some(0)) => Same(condition),
            (_, Some(0), Some(1)) => Unary(Op::Not, condition),
            (_, Some(1), _) => Binary(Op::Or, condition, no),
            (_, _, Some(0)) => Binary(Op::And, condition, yes),
            _ if [condition, yes, no] != original => Simpler::Select([condition, yes, no]),
            _ => return None,
        })
    }
}

fn is_commutative(op: Op) -> bool {
    use Op::*;
    matches!(op, Add | Multiply | Equal | NotEqual | And | Or | Logand | Logior | Logxor | Dot)
}

/// The comparison that holds where `comparison` does not, NaNs aside.
fn opposite(comparison: Op) -> Option<Op> {
    use Op::*;
    let pairs = [(Equal, NotEqual), (Less, GreaterEqual), (Greater, LessEqual)];
    pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|&(op, _)| op == comparison).map(|(_, other)| other)
}
