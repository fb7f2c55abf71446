//! Conversions: those that constructors ask for, and those that happen unasked.

use core::fmt;

use super::operand::Operand;
use super::types::Ty;
use super::{Checked, Checker, Fault};
use crate::csir::{Op, Scalar, Shape, Value};
use crate::glsl::language::Availability;
use crate::glsl::tree::BasicType;

/// Whether `to` is `from` with floats in place of integers.
fn widens(from: Shape, to: Shape) -> bool {
    from.scalar.is_integer() && to == Shape { scalar: Scalar::Float, ..from }
}

impl Checker<'_, '_, '_> {
    /// A scalar or a vector, with components of the kind `to`.
    pub(super) fn convert_components(&mut self, value: Value, to: Scalar) -> Checked<Value> {
        let Some(from) = self.builder.type_of(value).shape().filter(|from| from.scalar != to) else { return Ok(value) };
        let result = Shape { scalar: to, ..from };
        match (from.scalar, to) {
            (Scalar::Bool, _) => {
                let operands = [value, self.one(result)?, self.zero(result.id())?];
                self.compute(Op::Select, result.id(), &operands)
            }
            (_, Scalar::Bool) => {
                let zero = self.zero(from.id())?;
                self.compute(Op::NotEqual, result.id(), &[value, zero])
            }
            _ if from.scalar.is_integer() && to.is_integer() => self.compute(Op::Bitcast, result.id(), &[value]),
            _ => self.compute(Op::Convert, result.id(), &[value]),
        }
    }

    /// Whether a value of the type `from` may stand where a `to` is due.
    pub(super) fn converts(&self, from: Ty, to: Ty) -> bool {
        from == to
            || from.shape().zip(to.shape()).is_some_and(|(from, to)| {
                let lax = self.has(Availability::SCALARS_CONVERT) && from.is_scalar() && to.is_scalar();
                lax || widens(from, to) && self.has(Availability::IMPLICIT_FLOATS)
            })
    }

    /// `value` as a `to`, which it [`converts`](Self::converts) to.
    pub(super) fn convert(&mut self, value: Value, to: Ty) -> Checked<Value> {
        to.shape().map_or(Ok(value), |shape| self.convert_components(value, shape.scalar))
    }

    /// The value of `operand` as a `to`. `role` names it in an error.
    pub(super) fn coerce(&mut self, operand: &Operand, to: Ty, role: &dyn fmt::Display) -> Checked<Value> {
        if to.is_error() {
            return Err(Fault::Reported);
        }
        self.check_whole(operand)?;
        if !self.converts(operand.ty, to) {
            let (expected, found, hint) = (self.show(to), self.show(operand.ty), self.conversion_hint(operand.ty, to));
            refuse!(self, operand.at, "type mismatch: {role} must be {expected}, not {found}{hint}");
        }
        let value = self.read(operand)?;
        self.convert(value, to)
    }

    /// The end of a message that says how to make a `to` of a `from`.
    pub(super) fn conversion_hint(&self, from: Ty, to: Ty) -> impl fmt::Display + use<> {
        let shapes = from.shape().zip(to.shape());
        fmt::from_fn(move |f| match shapes {
            Some((from, to)) if from.is_scalar() || from.components() >= to.components() => {
                write!(f, "; convert it with {}(...)", BasicType::Plain(to.id()))
            }
            _ => Ok(()),
        })
    }

    /// The kind of component that the operands of a binary operator are brought to, if there is one.
    pub(super) fn common_scalar(&self, a: Scalar, b: Scalar) -> Option<Scalar> {
        let has_float = a == Scalar::Float || b == Scalar::Float;
        if self.has(Availability::SCALARS_CONVERT) {
            return Some(if has_float { Scalar::Float } else { Scalar::Int });
        }
        let widens = has_float && (a.is_integer() || b.is_integer()) && self.has(Availability::IMPLICIT_FLOATS);
        if a == b { Some(a) } else { widens.then_some(Scalar::Float) }
    }

    /// The value of a condition. One that broke a rule is false, so that the code around it keeps its shape.
    pub(super) fn condition(&mut self, operand: &Operand, role: &str) -> Checked<Value> {
        match self.coerce(operand, Ty::BOOL, &role) {
            Err(Fault::Reported) => Ok(self.builder.bool(false)?),
            condition => condition,
        }
    }
}
