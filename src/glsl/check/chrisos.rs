//! The rules that only the `chrisos` profile has.
//!
//! ChrisOS's compiler expands every call and unrolls every loop. So it checks only what `main` reaches, sees every
//! global from every function, and takes only loops that it can count. We count them too, but keep them as loops.

use super::interface::Port;
use super::operand::{Known, Operand};
use super::scope::Meaning;
use super::types::{Base, Ty};
use super::variable::{Class, Home, Variable, VariableId};
use super::{Checked, Checker, Fault, within};
use crate::csir::{Op, Scalar, Shape, TypeId, Value};
use crate::glsl::language::Availability;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::{BinaryOperator, Node, NodeKind, UnaryOperator};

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

/// A loop whose condition is being read once for each round, with a constant in place of the counter.
#[derive(Clone, Copy)]
pub(super) struct Trial {
    counter: VariableId,
    /// Where the counter is at run time.
    home: Home,
    value: i32,
    step: i32,
    rounds: u32,
    /// The index of the condition's first node.
    condition: usize,
}

impl Trial {
    /// Takes the condition of one round, and has it read again: for the next round, or at last for the real loop.
    pub fn go_on(self, checker: &mut Checker, condition: Checked<Value>) -> Checked<()> {
        let counter = checker.variable_mut(self.counter);
        (counter.home, counter.known) = (self.home, Known::WhenUnrolled);
        let limit = checker.limits.loop_rounds;
        match checker.truth_of(condition?) {
            None => return checker.outside_subset("a loop whose rounds cannot be counted"),
            Some(true) if self.rounds == limit => {
                let hint = checker.log.hint(Availability::GLSL);
                refuse!(checker, "loop bound exceeds the unroll limit: the loop_rounds limit is {limit}{hint}")
            }
            Some(true) => {
                let next = Self { value: self.value.wrapping_add(self.step), rounds: self.rounds + 1, ..self };
                checker.trial = Some(next.begin(checker)?);
            }
            Some(false) => {}
        }
        checker.cursor = self.condition;
        Ok(())
    }

    fn begin(self, checker: &mut Checker) -> Checked<Self> {
        let value = checker.builder.int(self.value)?;
        let counter = checker.variable_mut(self.counter);
        (counter.home, counter.known) = (Home::Value(value), Known::Now);
        Ok(self)
    }
}

/// The parts of a `for` after its initializer.
struct Header<'t> {
    condition: &'t [Node],
    step: &'t [Node],
}

impl<'t> Header<'t> {
    /// `nodes` start after the `LoopHead`. Also gives how many of them were read.
    fn find(nodes: &'t [Node]) -> Option<(Self, usize)> {
        let until = |nodes: &'t [Node], end| nodes.split(move |node| node.kind == end).next();
        let mut depth = 1;
        let step = nodes.iter().position(|node| {
            depth += i32::from(node.kind == NodeKind::LoopHead) - i32::from(node.kind == NodeKind::LoopStep);
            depth == 0
        })?;
        let condition = until(nodes, NodeKind::LoopBody)?;
        Some((Self { condition, step: until(&nodes[step + 1..], NodeKind::LoopEnd)? }, step))
    }

    /// The name that the step counts, and by how much.
    fn counts(&self) -> Option<(Symbol, i32)> {
        let [Node { kind: NodeKind::Name(name), .. }, Node { kind: NodeKind::Unary(operator), .. }, _] = *self.step
        else {
            return None;
        };
        match operator {
            UnaryOperator::PreIncrement | UnaryOperator::PostIncrement => Some((name, 1)),
            UnaryOperator::PreDecrement | UnaryOperator::PostDecrement => Some((name, -1)),
            _ => None,
        }
    }
}

impl Checker<'_, '_, '_> {
    fn outside_subset<T>(&mut self, what: &str) -> Checked<T> {
        Err(self.log.unavailable(self.at, Availability::GLSL, format_args!("{what}")).into())
    }

    /// Checks the body of `main`, and of each function that a checked body calls.
    pub(super) fn check_called_bodies(&mut self) -> Checked<()> {
        let (mut main, mut followed) = (self.main(), 0..);
        while let Some(id) = main.take().or_else(|| Some(self.functions.calls.get(followed.next()?)?.callee)) {
            if let (Some(body), None) = (self.functions[id].body, self.functions[id].calls) {
                self.begin_body(id)?;
                self.cursor = body.range().start;
                self.walk(body.range().end)?;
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
    pub(super) fn check_is_readable(&mut self, operand: &Operand) -> Checked<()> {
        let Some(variable) = operand.variable.map(|id| self.variable_at(id)) else { return Ok(()) };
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

    pub(super) fn check_return_is_last(&mut self) -> Checked<()> {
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
        let Some((a, b)) = left.ty.shape().zip(right.ty.shape()) else { return Ok(()) };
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

    /// Checks the shape of the `for` whose initializer has just been read. If that was a constant, starts to count.
    pub(super) fn begin_trial(&mut self) -> Checked<Option<Trial>> {
        let (header, length) = Header::find(&self.tree.nodes[self.cursor..]).ok_or(Fault::Reported)?;
        self.spend(length)?;
        let Some((name, step)) = header.counts() else {
            return self.outside_subset("a loop without a step of '++' or '--'");
        };
        let counter = match self.scopes.find_here(name) {
            Some(Meaning::Variable(id)) if self.variable_at(id).ty.is_error() => return Err(Fault::Reported),
            Some(Meaning::Variable(id)) if self.variable_at(id).ty == Ty::INT => id,
            _ => return self.outside_subset("a loop that does not declare an int to count with"),
        };
        self.variable_mut(counter).class = Class::Counter;
        let Variable { home, known, first_value, .. } = *self.variable_at(counter);
        if known == Known::AtRunTime || first_value.is_none() {
            return self.outside_subset("a loop that does not start at a constant");
        }
        let is_foreign =
            |node: &Node| matches!(node.kind, NodeKind::Name(other) | NodeKind::CallStart(other) if other != name);
        if header.condition.is_empty() || header.condition.iter().any(is_foreign) {
            return self.outside_subset("a loop whose bound is not a literal");
        }
        let Some(start) = first_value.and_then(|value| self.builder.integer_of(value)) else { return Ok(None) };
        Trial { counter, home, value: start as i32, step, rounds: 0, condition: self.cursor }.begin(self).map(Some)
    }
}
