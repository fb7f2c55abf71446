//! How the functions that are not texture look-ups become operations.

use core::f32::consts::PI;

use super::Lowered;
use super::lower::Emitter;
use crate::csir::{Error, Op, Scalar, TypeId, Value};

#[derive(Clone, Copy, Debug)]
pub(super) enum Recipe {
    /// One operation, on the arguments as they are.
    Plain(Op),
    /// One operation, after each scalar argument has been copied into a vector.
    Widened(Op),
    /// One operation, or zero for a constant.
    Derivative(Op),
    /// Zero, as later versions of GLSL define it and as drivers give it.
    Noise,
    Modf,
    Custom(fn(&mut Emitter, &[Value]) -> Result<Value, Error>),
}

impl Recipe {
    pub fn follow(self, emit: &mut Emitter, arguments: &[Value]) -> Result<Lowered, Error> {
        let result = match self {
            Self::Derivative(_) if arguments[0].as_constant().is_some() => emit.constant(0.0),
            Self::Plain(op) | Self::Derivative(op) => emit.op(op, arguments),
            Self::Widened(op) => {
                let widen = |&argument| emit.widen(argument, emit.result);
                let operands: heapless::Vec<_, 3> = arguments.iter().map(widen).collect::<Result<_, _>>()?;
                emit.op(op, &operands)
            }
            Self::Noise => emit.constant(0.0),
            Self::Modf => {
                let whole = emit.op(Op::Truncate, arguments)?;
                return Ok(Lowered { result: emit.op(Op::Subtract, &[arguments[0], whole])?, written: Some(whole) });
            }
            Self::Custom(function) => function(emit, arguments),
        };
        result.map(Lowered::from)
    }
}

pub(super) fn radians(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    let factor = emit.constant(PI / 180.0)?;
    emit.op(Op::Multiply, &[arguments[0], factor])
}

pub(super) fn degrees(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    let factor = emit.constant(1.0_f32.to_degrees())?;
    emit.op(Op::Multiply, &[arguments[0], factor])
}

pub(super) fn fract(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    let floor = emit.op(Op::Floor, arguments)?;
    emit.op(Op::Subtract, &[arguments[0], floor])
}

/// `mix` by booleans, where the value that is not chosen has no effect, even if it is infinite.
pub(super) fn choose(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    emit.op(Op::Select, &[arguments[2], arguments[1], arguments[0]])
}

pub(super) fn step(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    let booleans = TypeId::vector(Scalar::Bool, emit.result.shape().map_or(1, |shape| shape.rows));
    let edge = emit.widen(arguments[0], emit.result)?;
    let is_below = emit.typed(Op::Less, booleans, &[arguments[1], edge])?;
    let (zero, one) = (emit.constant(0.0)?, emit.constant(1.0)?);
    emit.op(Op::Select, &[is_below, zero, one])
}

pub(super) fn multiply_components(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    let count = emit.builder.part_count(emit.result);
    let product = |column| {
        let (left, right) = (emit.part(arguments[0], column)?, emit.part(arguments[1], column)?);
        emit.typed(Op::Multiply, emit.builder.type_of(left), &[left, right])
    };
    let columns: heapless::Vec<_, 4> = (0..count).map(product).collect::<Result<_, _>>()?;
    emit.op(Op::Construct, &columns)
}

/// ChrisOS's `pow`, which is zero unless the base is positive.
pub(super) fn guarded_power(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    let power = emit.op(Op::Power, arguments)?;
    zero_unless_positive(emit, arguments[0], power)
}

/// ChrisOS's `normalize`, which leaves a zero vector as it is.
pub(super) fn guarded_normalize(emit: &mut Emitter, arguments: &[Value]) -> Result<Value, Error> {
    let square = emit.typed(Op::Dot, TypeId::FLOAT, &[arguments[0], arguments[0]])?;
    let factor = emit.typed(Op::InverseSqrt, TypeId::FLOAT, &[square])?;
    let factor = zero_unless_positive(emit, square, factor)?;
    emit.op(Op::VectorTimesScalar, &[arguments[0], factor])
}

fn zero_unless_positive(emit: &mut Emitter, tested: Value, value: Value) -> Result<Value, Error> {
    let zero = emit.builder.float(0.0)?;
    let is_positive = emit.typed(Op::Greater, TypeId::BOOL, &[tested, zero])?;
    emit.typed(Op::Select, TypeId::FLOAT, &[is_positive, value, zero])
}
