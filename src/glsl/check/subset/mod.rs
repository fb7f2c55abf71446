//! The rules that only the `chrisos` profile has.
//!
//! ChrisOS's compiler expands every call and unrolls every loop. So it checks only what `main` reaches, sees every
//! global from every function, and takes only loops that it can count. `rounds` counts them too.

mod rounds;

use super::interface::Port;
use super::operand::{Known, Operand};
use super::types::{Base, Ty};
use super::variable::Class;
use super::{Checked, Checker, within};
use crate::csir::{Op, Scalar, Shape, TypeId, Value};
use crate::glsl::language::Availability;
use crate::glsl::tree::{BinaryOperator, Node, NodeKind};

/// How much of the interface is taken.
#[derive(Default)]
pub(super) struct Slots {
    uniforms: u32,
    samplers: u32,
    attributes: Locations,
    varyings: Locations,
}

#[derive(Clone, Copy, Default)]
struct Locations {
    count: u32,
    /// A bit for each location that a layout names.
    named: u64,
}

impl Checker<'_, '_, '_> {
    fn is_subset(&self) -> bool {
        self.has(Availability::SUBSET_RULES)
    }

    pub(super) fn outside_subset<T>(&mut self, what: &str) -> Checked<T> {
        Err(self.log.unavailable(self.at, Availability::GLSL, format_args!("{what}")).into())
    }

    /// Checks the body of `main`, and of each function that a checked body calls.
    pub(super) fn check_called_bodies(&mut self) -> Checked<()> {
        let (mut main, mut followed) = (self.main(), 0..);
        while let Some(id) = main.take().or_else(|| Some(self.functions.calls.get(followed.next()?)?.callee)) {
            if let (Some(body), None) = (self.functions[id].body, self.functions[id].calls) {
                self.begin_body(id)?;
                self.cursor = body.range().start;
                self.walk_counting_loops(body.range().end)?;
            }
        }
        Ok(())
    }

    pub(super) fn check_subset_is_complete(&mut self) -> Checked<()> {
        if self.main().is_none() {
            refuse!(self, "missing main");
        }
        self.log.verdict()?;
        if self.is_vertex() && !self.interface.writes_position {
            refuse!(self, "vertex shader does not write gl_Position");
        }
        if !self.is_vertex() && self.interface.color_outputs == 0 {
            refuse!(self, "fragment shader has no output: declare one, as in 'out vec4 color;'");
        }
        Ok(())
    }

    /// Counts a uniform (without a `port`), an input or an output, and gives the location that it keeps.
    pub(super) fn claim_slots(&mut self, port: Option<Port>, ty: Ty, location: Option<u32>) -> Checked<Option<u32>> {
        let (size, limits, slots) =
            (ty.shape().map_or(1, |shape| shape.columns.into()), self.limits, &mut self.interface.slots);
        let take = |count: &mut u32, name, limit| {
            *count += size;
            within(*count as usize, name, limit)
        };
        let (locations, name, limit) = match port {
            None if matches!(ty.base, Base::Sampler(_)) => {
                return take(&mut slots.samplers, "samplers", limits.samplers).map(|()| None);
            }
            None => return take(&mut slots.uniforms, "uniform_slots", limits.uniform_slots).map(|()| None),
            Some(Port::Color) if ty != Ty::VEC4 => return self.outside_subset("a fragment output that is no vec4"),
            Some(Port::Color) if self.interface.color_outputs > 1 => {
                return self.outside_subset("a second fragment output");
            }
            Some(Port::Color) => return Ok(None),
            Some(Port::Attribute) => (&mut slots.attributes, "attributes", limits.attributes),
            Some(_) => (&mut slots.varyings, "varyings", limits.varyings),
        };
        take(&mut locations.count, name, limit)?;
        let Some(first) = location else { return Ok(None) };
        within(first.saturating_add(size) as usize, name, limit)?;
        let wanted = ((1_u64 << size) - 1).unbounded_shl(first);
        if locations.named & wanted != 0 {
            refuse!(self, "location conflict: location {first} is taken");
        }
        locations.named |= wanted;
        Ok(location)
    }

    /// Refuses to read a global that has nothing but its initializer's value.
    pub(super) fn check_subset_read(&mut self, operand: &Operand) -> Checked<()> {
        let Some(id) = operand.variable.filter(|_| self.is_subset()) else { return Ok(()) };
        let variable = self.variable_at(id);
        if variable.is_global && variable.first_value.is_some() && matches!(variable.class, Class::Plain | Class::Const)
        {
            self.log.require(
                operand.at,
                Availability::GLSL,
                format_args!("reading a global that has an initializer"),
            )?;
        }
        Ok(())
    }

    pub(super) fn check_subset_return(&mut self) -> Checked<()> {
        if !self.is_subset() {
            return Ok(());
        }
        match self.tree.nodes[self.cursor..].iter().find(|node| node.kind != NodeKind::BlockEnd) {
            Some(Node { kind: NodeKind::BodyEnd, .. }) => Ok(()),
            _ => self.outside_subset("a 'return' before the end of its function"),
        }
    }

    pub(super) fn check_subset_operator(
        &mut self,
        operator: BinaryOperator,
        left: &Operand,
        right: &Operand,
    ) -> Checked<()> {
        let Some((a, b)) = left.ty.shape().zip(right.ty.shape()).filter(|_| self.is_subset()) else { return Ok(()) };
        let is_zero = |value| self.builder.words_of(value).is_some_and(|words| matches!(words, [0]));
        match operator {
            BinaryOperator::Divide | BinaryOperator::Remainder if right.constant().is_some_and(is_zero) => {
                refuse!(self, "division by zero")
            }
            BinaryOperator::Remainder if left.known.min(right.known) == Known::AtRunTime => {
                self.outside_subset("'%' of values that are not constant")
            }
            BinaryOperator::Equal | BinaryOperator::NotEqual if !a.is_scalar() || !b.is_scalar() => {
                self.outside_subset("comparing vectors or matrices")
            }
            BinaryOperator::Multiply if a.is_matrix() && b.is_scalar() || a.is_scalar() && b.is_matrix() => {
                self.outside_subset("the product of a matrix and a scalar")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_subset_constructor(&mut self, shape: Shape, arguments: &[Operand]) -> Checked<()> {
        let is_column =
            |argument: &Operand| argument.ty.shape().is_some_and(|it| it.is_vector() && it.rows == shape.rows);
        match arguments {
            _ if !self.is_subset() => Ok(()),
            [only] if only.ty.scalar().is_some() && shape.is_matrix() && only.known != Known::AtRunTime => Ok(()),
            _ if shape.is_matrix() && !arguments.iter().all(is_column) => {
                self.outside_subset("a matrix made of anything but its columns or one constant")
            }
            [only] if only.ty.scalar().is_some() && shape.is_vector() && shape.scalar == Scalar::Int => {
                self.outside_subset("an integer vector made of one scalar")
            }
            _ => Ok(()),
        }
    }

    /// Makes `quotient` 0 where `divisor` is, as ChrisOS's reciprocal does.
    pub(super) fn guard_quotient(&mut self, quotient: Value, divisor: Value, shape: Shape) -> Checked<Value> {
        let zero = self.zero(shape.id())?;
        let is_zero = self.compute(Op::Equal, TypeId::vector(Scalar::Bool, shape.rows), &[divisor, zero])?;
        if self.builder.words_of(is_zero).is_some_and(|lanes| lanes.iter().all(|&lane| lane == 0)) {
            return Ok(quotient);
        }
        self.compute(Op::Select, shape.id(), &[is_zero, zero, quotient])
    }
}
