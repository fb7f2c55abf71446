//! Unary and binary operators.

use super::operand::{Known, Operand};
use super::types::Ty;
use super::{Checked, Checker};
use crate::csir::{Op, Scalar, Shape, TypeId, Value};
use crate::glsl::language::Availability;
use crate::glsl::tree::{BinaryOperator, UnaryOperator};
use crate::mem::List;

/// Where whole arrays are values that can be assigned, compared and returned.
pub(super) const ARRAY_VALUES: Availability = Availability::since(120, 300);

/// Operators that take the same operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Arithmetic,
    Integer,
    Shift,
    Order,
    Equality,
    Logic,
}

impl Family {
    fn of(operator: BinaryOperator) -> (Self, Op) {
        match operator {
            BinaryOperator::Add => (Self::Arithmetic, Op::Add),
            BinaryOperator::Subtract => (Self::Arithmetic, Op::Subtract),
            BinaryOperator::Multiply => (Self::Arithmetic, Op::Multiply),
            BinaryOperator::Divide => (Self::Arithmetic, Op::Divide),
            BinaryOperator::Remainder => (Self::Integer, Op::Rem),
            BinaryOperator::BitAnd => (Self::Integer, Op::Logand),
            BinaryOperator::BitOr => (Self::Integer, Op::Logior),
            BinaryOperator::BitXor => (Self::Integer, Op::Logxor),
            BinaryOperator::ShiftLeft => (Self::Shift, Op::ShiftLeft),
            BinaryOperator::ShiftRight => (Self::Shift, Op::ShiftRight),
            BinaryOperator::Less => (Self::Order, Op::Less),
            BinaryOperator::LessEqual => (Self::Order, Op::LessEqual),
            BinaryOperator::Greater => (Self::Order, Op::Greater),
            BinaryOperator::GreaterEqual => (Self::Order, Op::GreaterEqual),
            BinaryOperator::Equal => (Self::Equality, Op::Equal),
            BinaryOperator::NotEqual => (Self::Equality, Op::NotEqual),
            BinaryOperator::LogicalXor => (Self::Logic, Op::NotEqual),
        }
    }

    fn takes(self) -> &'static str {
        match self {
            Self::Arithmetic => "numbers of one kind, in sizes that fit each other",
            Self::Integer => "integers of one kind and size, or a vector and a scalar",
            Self::Shift => "integers, with one count or a count for each component",
            Self::Order => "two scalar numbers of one kind (lessThan and its kin compare vectors)",
            Self::Equality => "two values of one type, without samplers",
            Self::Logic => "two bools",
        }
    }
}

/// The shape of an operation on the components of `a` and `b`, of which a scalar stands for every component.
fn joint_shape(a: Shape, b: Shape) -> Option<Shape> {
    if a.is_scalar() { Some(b) } else { (a == b || b.is_scalar()).then_some(a) }
}

/// The operation and the result of the product of a matrix and a matrix or a vector, if their sizes fit.
fn linear_product(a: Shape, b: Shape) -> Option<(Op, Shape)> {
    match (a.is_matrix(), b.is_matrix()) {
        (true, true) => (a.columns == b.rows).then_some((Op::MatrixTimesMatrix, Shape { columns: b.columns, ..a })),
        (true, false) => (a.columns == b.rows).then_some((Op::MatrixTimesVector, Shape { columns: 1, ..a })),
        _ => (a.rows == b.rows).then_some((Op::VectorTimesMatrix, Shape { rows: b.columns, ..a })),
    }
}

impl Checker<'_, '_, '_> {
    pub(super) fn unary(&mut self, operator: UnaryOperator, operand: &Operand) -> Checked<Operand> {
        let (ty, spelling) = (operand.checked_type()?, <&str>::from(operator));
        if operator == UnaryOperator::Not {
            let value = self.coerce(operand, Ty::BOOL, &"the operand of '!'")?;
            let value = self.compute(Op::Not, TypeId::BOOL, &[value])?;
            return Ok(self.computed(Ty::BOOL, value, operand.known));
        }
        let needs_integer = operator == UnaryOperator::Complement;
        let shape = ty.shape().and_then(|shape| {
            let scalar = self.common_scalar(shape.scalar, shape.scalar)?;
            (scalar.is_integer() || scalar.is_float() && !needs_integer).then_some(Shape { scalar, ..shape })
        });
        let Some(shape) = shape else {
            let (shown, takes) = (self.show(ty), if needs_integer { "integers" } else { "numbers" });
            refuse!(self, "type mismatch: '{spelling}' takes {takes}, not {shown}")
        };
        let op = match operator {
            UnaryOperator::Plus | UnaryOperator::Not => None,
            UnaryOperator::Minus => Some(Op::Negate),
            UnaryOperator::Complement => Some(Op::Lognot),
            UnaryOperator::PreIncrement => return self.step(Op::Add, operand, shape).map(|[_, new]| new),
            UnaryOperator::PreDecrement => return self.step(Op::Subtract, operand, shape).map(|[_, new]| new),
            UnaryOperator::PostIncrement => return self.step(Op::Add, operand, shape).map(|[old, _]| old),
            UnaryOperator::PostDecrement => return self.step(Op::Subtract, operand, shape).map(|[old, _]| old),
        };
        let value = self.read(operand)?;
        let value = self.convert_components(value, shape.scalar)?;
        let value = op.map_or(Ok(value), |op| self.by_components(op, shape, &[value]))?;
        Ok(self.computed(shape.into(), value, operand.known))
    }

    pub(super) fn binary(&mut self, operator: BinaryOperator, left: &Operand, right: &Operand) -> Checked<Operand> {
        let (left_type, right_type) = (left.checked_type()?, right.checked_type()?);
        let (family, op) = Family::of(operator);
        let result = match left_type.shape().zip(right_type.shape()) {
            Some((a, b)) => {
                self.check_subset_operator(operator, left, right)?;
                let values = [self.read(left)?, self.read(right)?];
                self.numeric_binary(family, op, [a, b], values)?
            }
            None if family == Family::Equality && left_type == right_type && !self.holds_samplers(left_type) => {
                if left_type.is_array() {
                    self.require(ARRAY_VALUES, "comparing arrays")?;
                }
                let values = [self.read(left)?, self.read(right)?];
                Some((Ty::BOOL, self.compare(op, values)?))
            }
            None => None,
        };
        let Some((ty, value)) = result else {
            let (a, b, spelling) = (self.show(left_type), self.show(right_type), <&str>::from(operator));
            let advice = self.advice_on_floats(operator, [left_type, right_type]);
            refuse!(self, "type mismatch: {a} {spelling} {b}; '{spelling}' takes {}{advice}", family.takes())
        };
        Ok(self.computed(ty, value, left.known.min(right.known)))
    }

    /// The end of a message about `operands` that do not fit `operator`, for the two commonest slips.
    fn advice_on_floats(&self, operator: BinaryOperator, operands: [Ty; 2]) -> &'static str {
        let [Some(a), Some(b)] = operands.map(|ty| ty.shape().map(|shape| shape.scalar)) else { return "" };
        let mixes =
            (a.is_float() && b.is_integer() || a.is_integer() && b.is_float()) && self.common_scalar(a, b).is_none();
        match Family::of(operator).0 {
            Family::Integer if operator == BinaryOperator::Remainder && (a.is_float() || b.is_float()) => {
                "; for floats there is mod(...)"
            }
            Family::Arithmetic | Family::Order | Family::Equality if mixes => "; write 1.0 for 1, or use float(...)",
            _ => "",
        }
    }

    /// The type and value of the result, or `None` if the operands do not fit.
    fn numeric_binary(
        &mut self,
        family: Family,
        op: Op,
        [a, b]: [Shape; 2],
        [x, y]: [Value; 2],
    ) -> Checked<Option<(Ty, Value)>> {
        let scalar = match family {
            Family::Shift => Some(a.scalar).filter(|_| b.scalar.is_integer() && (b.is_scalar() || a.rows == b.rows)),
            _ => self.common_scalar(a.scalar, b.scalar),
        };
        let fits = |scalar: &Scalar| match family {
            Family::Arithmetic => *scalar != Scalar::Bool,
            Family::Integer | Family::Shift => scalar.is_integer(),
            Family::Order => *scalar != Scalar::Bool && a.is_scalar() && b.is_scalar(),
            Family::Equality => (a.columns, a.rows) == (b.columns, b.rows),
            Family::Logic => *scalar == Scalar::Bool && a.is_scalar() && b.is_scalar(),
        };
        let Some(scalar) = scalar.filter(fits) else { return Ok(None) };
        let (a, b) = (Shape { scalar, ..a }, Shape { scalar, ..b });
        let values = [self.convert_components(x, scalar)?, self.convert_components(y, scalar)?];
        let is_linear = op == Op::Multiply && (a.is_matrix() || b.is_matrix()) && !a.is_scalar() && !b.is_scalar();
        Ok(match family {
            Family::Order | Family::Logic => Some((Ty::BOOL, self.compute(op, TypeId::BOOL, &values)?)),
            Family::Equality => Some((Ty::BOOL, self.compare(op, values)?)),
            _ if is_linear => match linear_product(a, b) {
                Some((op, shape)) => Some((shape.into(), self.compute(op, shape.id(), &values)?)),
                None => None,
            },
            _ => match joint_shape(a, b) {
                Some(shape) => Some((shape.into(), self.by_components(op, shape, &values)?)),
                None => None,
            },
        })
    }

    /// `op` of one or two operands, each of `shape` or a scalar. A matrix goes column by column.
    pub(super) fn by_components(&mut self, op: Op, shape: Shape, operands: &[Value]) -> Checked<Value> {
        let column_shape = Shape { columns: 1, ..shape };
        let mut columns = [operands[0]; 4];
        for column in 0..shape.columns {
            let mut parts = [operands[0]; 2];
            for (part, &operand) in parts.iter_mut().zip(operands) {
                let is_matrix = self.builder.type_of(operand).shape().is_some_and(Shape::is_matrix);
                *part =
                    if is_matrix { self.extract(operand, column.into())? } else { self.widen(operand, shape.rows)? };
            }
            let mut result = self.compute(op, column_shape.id(), &parts[..operands.len()])?;
            if op == Op::Divide && shape.scalar.is_float() && self.has(Availability::SUBSET_RULES) {
                result = self.guard_quotient(result, parts[1], column_shape)?;
            }
            columns[usize::from(column)] = result;
        }
        if shape.is_matrix() {
            self.compute(Op::Construct, shape.id(), &columns[..shape.columns.into()])
        } else {
            Ok(columns[0])
        }
    }

    /// `Equal` or `NotEqual` of two values of any one type, as a `bool`.
    fn compare(&mut self, op: Op, pair: [Value; 2]) -> Checked<Value> {
        let (reduce, join) = if op == Op::Equal { (Op::All, Op::And) } else { (Op::Any, Op::Or) };
        let mut verdict = None;
        let mut pending = List::copied(self.builder.scratch(), &[pair])?;
        while let Some([a, b]) = pending.pop() {
            let ty = self.builder.type_of(a);
            let Some(shape) = ty.shape().filter(|shape| !shape.is_matrix()) else {
                for position in (0..self.builder.part_count(ty)).rev() {
                    pending.push([self.extract(a, position)?, self.extract(b, position)?])?;
                }
                continue;
            };
            let mut part = self.compute(op, TypeId::vector(Scalar::Bool, shape.rows), &[a, b])?;
            if shape.is_vector() {
                part = self.compute(reduce, TypeId::BOOL, &[part])?;
            }
            verdict = Some(self.join_conditions(join, verdict, part)?);
        }
        verdict.map_or_else(|| Ok(self.builder.bool(op == Op::Equal)?), Ok)
    }

    pub(super) fn sequence(&mut self, left: &Operand, right: &Operand) -> Checked<Operand> {
        left.checked_type()?;
        let right = self.settle(right)?;
        // Only the oldest versions let a comma into a constant expression.
        let may_be_constant = self.has(Availability::GLSL_110 | Availability::ES_100);
        let known = if may_be_constant { left.known.min(right.known) } else { Known::AtRunTime };
        Ok(Operand { known, place: None, variable: None, ..right })
    }
}
