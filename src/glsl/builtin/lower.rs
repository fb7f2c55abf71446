//! A call of a built-in function, as CSIR.

use super::{Body, Lowered, Overload};
use crate::csir::{Builder, Error, Op, Type, TypeId, Value, eval};

/// A builder for one call. Unlike the builder itself, it folds floats: GLSL counts these calls as constant.
pub(super) struct Emitter<'e, 'm, 's> {
    pub builder: &'e mut Builder<'m, 's>,
    /// The type that the call gives.
    pub result: TypeId,
}

impl Overload {
    /// Builds a call. `arguments` have the types of the parameters, and leave off a [`Parameter::Out`]. A sampler
    /// is a texture, or a pointer to one.
    ///
    /// [`Parameter::Out`]: super::Parameter::Out
    pub fn lower(&self, builder: &mut Builder, arguments: &[Value]) -> Result<Lowered, Error> {
        let mut emitter = Emitter { builder, result: self.result };
        match self.body {
            Body::Recipe(recipe) => recipe.follow(&mut emitter, arguments),
            Body::Lookup(texture, form) => emitter.look_up(texture, form, arguments).map(Lowered::from),
        }
    }
}

impl From<Value> for Lowered {
    fn from(result: Value) -> Self {
        Self { result, written: None }
    }
}

impl Emitter<'_, '_, '_> {
    /// An operation that gives a value of type `ty`.
    pub fn typed(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, Error> {
        match eval::evaluate(self.builder, op, ty, operands)? {
            Some(constant) => Ok(constant),
            None => self.builder.build_typed(op, ty, operands),
        }
    }

    /// An operation that gives a value of the call's own type.
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Result<Value, Error> {
        self.typed(op, self.result, operands)
    }

    /// `value` in every component of the call's type.
    pub fn constant(&mut self, value: f32) -> Result<Value, Error> {
        self.builder.filled(self.result, value.to_bits())
    }

    /// `value` in the type `ty`, which is its own or a vector of it.
    pub fn widen(&mut self, value: Value, ty: TypeId) -> Result<Value, Error> {
        if self.builder.type_of(value) == ty { Ok(value) } else { self.builder.build_typed(Op::Splat, ty, &[value]) }
    }

    pub fn part(&mut self, composite: Value, position: u32) -> Result<Value, Error> {
        self.builder.build(Op::Extract, &[composite, Value::literal(position)])
    }

    pub fn load_if_pointer(&mut self, value: Value) -> Result<Value, Error> {
        match self.builder.ty(self.builder.type_of(value)) {
            Type::Pointer { .. } => self.builder.build(Op::Load, &[value]),
            _ => Ok(value),
        }
    }
}
