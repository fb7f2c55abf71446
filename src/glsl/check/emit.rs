//! Building instructions. Unlike the builder, this folds floats too, as constant expressions need.

use super::{Checked, Checker};
use crate::csir::{Global, Name, Op, Scalar, Shape, Space, TypeId, Value, eval};
use crate::glsl::symbol::Symbol;
use crate::mem::hash_of;

/// What building or folding an operation costs, beside reading a node.
const STEPS_PER_OPERATION: usize = 8;

impl Checker<'_, '_, '_> {
    /// The pure operation `op`, whose result has the type `ty`. Of constants it gives a constant.
    pub(super) fn compute(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Checked<Value> {
        self.spend(STEPS_PER_OPERATION + operands.len())?;
        if operands.iter().all(|operand| operand.as_constant().is_some() || operand.as_literal().is_some()) {
            self.spend(self.builder.word_count(ty) as usize)?;
            if let Some(constant) = eval::evaluate(&mut self.builder, op, ty, operands)? {
                return Ok(constant);
            }
        }
        Ok(self.builder.build_typed(op, ty, operands)?)
    }

    /// An instruction that is there for its effect.
    pub(super) fn perform(&mut self, op: Op, operands: &[Value]) -> Checked<()> {
        self.builder.build(op, operands)?;
        Ok(())
    }

    pub(super) fn load(&mut self, pointer: Value) -> Checked<Value> {
        Ok(self.builder.build(Op::Load, &[pointer])?)
    }

    pub(super) fn end_construct(&mut self) -> Checked<()> {
        self.builder.end()?;
        Ok(())
    }

    /// The component, column, element or member of `whole` at `position`, which it has.
    pub(super) fn extract(&mut self, whole: Value, position: u32) -> Checked<Value> {
        let ty = self.builder.type_of(whole);
        if whole.as_constant().is_some() {
            // Finding a member's words means adding up those before it.
            self.spend(self.builder.members(ty).len())?;
        }
        let part = self.builder.part_type(ty, position).unwrap_or(TypeId::VOID);
        self.compute(Op::Extract, part, &[whole, Value::literal(position)])
    }

    /// The chosen components of a vector, or of a scalar, as a vector or a scalar.
    pub(super) fn pick(&mut self, vector: Value, shape: Shape, lanes: &[u8]) -> Checked<Value> {
        let picked = TypeId::vector(shape.scalar, lanes.len() as u8);
        match *lanes {
            _ if lanes.iter().copied().eq(0..shape.rows) => Ok(vector),
            _ if shape.is_scalar() => self.compute(Op::Splat, picked, &[vector]),
            [lane] => self.extract(vector, lane.into()),
            _ => {
                let mut operands = [vector; 5];
                operands[1..].iter_mut().zip(lanes).for_each(|(operand, &lane)| *operand = Value::literal(lane.into()));
                self.compute(Op::Swizzle, picked, &operands[..=lanes.len()])
            }
        }
    }

    /// `value` as `rows` components: a scalar is copied, and a vector has them already.
    pub(super) fn widen(&mut self, value: Value, rows: u8) -> Checked<Value> {
        match self.builder.type_of(value).shape() {
            Some(shape) if shape.rows != rows => self.compute(Op::Splat, TypeId::vector(shape.scalar, rows), &[value]),
            _ => Ok(value),
        }
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Checked<Value> {
        self.spend(self.builder.word_count(ty) as usize)?;
        Ok(self.builder.filled(ty, 0)?)
    }

    pub(super) fn one(&mut self, shape: Shape) -> Checked<Value> {
        Ok(self.builder.filled(shape.id(), if shape.scalar == Scalar::Float { 1_f32.to_bits() } else { 1 })?)
    }

    /// Whether `condition` is known to hold, or known not to.
    pub(super) fn truth_of(&self, condition: Value) -> Option<bool> {
        self.builder.words_of(condition).map(|words| words != [0])
    }

    /// `And` or `Or` of the conditions so far, if there are any, and the `next`.
    pub(super) fn join_conditions(&mut self, op: Op, so_far: Option<Value>, next: Value) -> Checked<Value> {
        so_far.map_or(Ok(next), |so_far| self.compute(op, TypeId::BOOL, &[so_far, next]))
    }

    /// A new variable of the current function.
    pub(super) fn temporary(&mut self, ty: TypeId, initial: Option<Value>) -> Checked<Value> {
        let pointer = self.builder.build_typed(Op::Var, ty, &[])?;
        if let Some(initial) = initial {
            self.perform(Op::Store, &[pointer, initial])?;
        }
        Ok(pointer)
    }

    /// A pointer to a copy of `value`, for indexing at run time. Each constant has one, which is never written.
    pub(super) fn spill(&mut self, value: Value) -> Checked<Value> {
        let ty = self.builder.type_of(value);
        let Some(constant) = value.as_constant() else { return self.temporary(ty, Some(value)) };
        let (hash, initializer) = (hash_of(&constant), Some(constant));
        if let Some(table) = self.tables.find(hash, |table| self.builder.global(table).initializer == initializer) {
            return Ok(table.into());
        }
        let table = self.builder.add_global(Global { initializer, ..Global::new(Name::NONE, Space::Private, ty) })?;
        self.tables.insert(hash, table)?;
        Ok(table.into())
    }

    pub(super) fn intern(&mut self, name: Option<Symbol>) -> Checked<Name> {
        let text = name.map_or("", |name| self.text(name));
        Ok(self.builder.intern_name(text)?)
    }
}
