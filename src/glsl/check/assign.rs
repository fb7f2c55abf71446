//! Assignments, increments, and what may be their target.

use super::operand::{Known, Operand, Place};
use super::operator::ARRAY_VALUES;
use super::variable::Class;
use super::{Checked, Checker};
use crate::csir::{Op, Shape};
use crate::glsl::language::Availability;
use crate::glsl::tree::BinaryOperator;

impl Checker<'_, '_, '_> {
    /// Where to write `target`, if it may be written. Its variable counts as written from here on.
    pub(super) fn target(&mut self, target: &Operand) -> Checked<Place> {
        self.check_whole(target)?;
        let at = target.at;
        let Some(id) = target.variable else {
            refuse!(self, at, "invalid assignment: the target must be a variable, or a part of one")
        };
        let variable = *self.variable_at(id);
        let name = variable.name;
        match variable.class {
            Class::Const => refuse!(self, at, "cannot assign to const '{name}'"),
            Class::Uniform => refuse!(self, at, "invalid assignment: '{name}' is a uniform, which is read-only"),
            Class::Input => refuse!(self, at, "invalid assignment: '{name}' is an input, which is read-only"),
            Class::Counter => self.log.require(
                at,
                Availability::GLSL,
                format_args!("invalid assignment: changing a loop's counter"),
            )?,
            Class::Output => self.note_output_written(&variable, at)?,
            Class::Plain => {}
        }
        if self.holds_samplers(target.ty) {
            refuse!(self, at, "invalid assignment: '{name}' holds a sampler, which is read-only");
        }
        let Some(place) = target.place.filter(|place| !place.swizzle.is_some_and(|swizzle| swizzle.repeats())) else {
            refuse!(self, at, "invalid assignment: the swizzle names a component twice")
        };
        if place.swizzle.is_some() || place.path.len > 0 {
            self.log.require(
                at,
                Availability::GLSL,
                format_args!("assignment target must be a name: assigning to a part"),
            )?;
        }
        Ok(place)
    }

    pub(super) fn assign(
        &mut self,
        operator: Option<BinaryOperator>,
        to: &Operand,
        from: &Operand,
    ) -> Checked<Operand> {
        let place = self.target(to)?;
        if to.ty.is_array() {
            self.require(ARRAY_VALUES, "assigning a whole array")?;
        }
        let value = match operator {
            None => self.coerce(from, to.ty, &"the assigned value")?,
            Some(operator) => {
                let result = self.binary(operator, to, from)?;
                self.coerce(&result, to.ty, &format_args!("the result of '{}='", <&str>::from(operator)))?
            }
        };
        self.write_place(place, value)?;
        if let Some(id) = to.variable.filter(|_| self.has(Availability::CONSTANT_WHEN_UNROLLED)) {
            let variable = self.variable_mut(id);
            (variable.known, variable.first_value) = (from.known.min(Known::WhenUnrolled), None);
        }
        Ok(self.computed(to.ty, value, Known::AtRunTime))
    }

    /// Adds or subtracts one, and gives the values before and after.
    pub(super) fn step(&mut self, op: Op, operand: &Operand, shape: Shape) -> Checked<[Operand; 2]> {
        let is_counter = operand.variable.is_some_and(|id| self.variable_at(id).class == Class::Counter);
        let place = operand.place.filter(|_| is_counter).map_or_else(|| self.target(operand), Ok)?;
        let (old, one) = (self.read_place(place)?, self.one(Shape { columns: 1, rows: 1, ..shape })?);
        let new = self.by_components(op, shape, &[old, one])?;
        let stored = self.convert(new, operand.ty)?;
        self.write_place(place, stored)?;
        Ok([old, stored].map(|value| self.computed(operand.ty, value, Known::AtRunTime)))
    }
}
