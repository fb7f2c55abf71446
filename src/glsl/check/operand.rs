//! What an expression leaves on the stack, and how it is read and written.

use super::sampler::Samplers;
use super::types::{Base, Ty};
use super::variable::VariableId;
use super::{Checked, Checker, Fault, tolerate};
use crate::csir::{Op, Run, Shape, TypeId, Value};
use crate::glsl::language::Availability;
use crate::glsl::source::Location;
use crate::mem::List;

/// How early the value of an expression is known. That of an operation is the least of its operands'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Known {
    AtRunTime,
    /// It depends on no input or uniform, so the subset takes it where a constant is due.
    WhenUnrolled,
    /// It is a constant expression.
    Now,
}

impl Known {
    /// How early the result of an operation on `operands` is known, if never earlier than `ceiling`.
    pub fn least(ceiling: Self, operands: &[Operand]) -> Self {
        operands.iter().map(|operand| operand.known).fold(ceiling, Self::min)
    }
}

/// The result of an expression. A variable is not loaded until it is clear which part of it is read, if any.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub ty: Ty,
    pub at: Location,
    pub known: Known,
    /// Its data, once computed or loaded.
    pub value: Option<Value>,
    /// Where its data is.
    pub place: Option<Place>,
    pub samplers: Samplers,
    /// The variable that it is, or is a part of.
    pub variable: Option<VariableId>,
}

impl Operand {
    pub const ERROR: Self = Self::empty(Ty::ERROR, Location::START);

    pub const fn empty(ty: Ty, at: Location) -> Self {
        let samplers = Samplers::starting_at(0);
        Self { ty, at, known: Known::AtRunTime, value: None, place: None, samplers, variable: None }
    }

    /// Its type, unless it broke a rule.
    pub fn checked_type(&self) -> Checked<Ty> {
        if self.ty.is_error() { Err(Fault::Reported) } else { Ok(self.ty) }
    }

    /// Its value, if it is a constant expression.
    pub fn constant(&self) -> Option<Value> {
        self.value.filter(|value| self.known == Known::Now && value.as_constant().is_some())
    }
}

/// A part of a variable.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The pointer to the variable.
    pub root: Value,
    /// The indexes that lead to the part, in [`Checker::paths`].
    pub path: Run,
    /// Where only some components of the vector there are meant.
    pub swizzle: Option<Swizzle>,
}

impl Place {
    pub fn whole(root: Value) -> Self {
        Self { root, path: Run::default(), swizzle: None }
    }
}

/// One to four components of a vector.
#[derive(Clone, Copy)]
pub(super) struct Swizzle {
    pub vector: Shape,
    lanes: [u8; 4],
    count: u8,
}

impl Swizzle {
    /// Takes the first four `lanes` at most.
    pub fn new(vector: Shape, lanes: impl Iterator<Item = u8>) -> Self {
        let mut swizzle = Self { vector, lanes: [0; 4], count: 0 };
        for (slot, lane) in swizzle.lanes.iter_mut().zip(lanes) {
            (*slot, swizzle.count) = (lane, swizzle.count + 1);
        }
        swizzle
    }

    pub fn lanes(&self) -> &[u8] {
        &self.lanes[..self.count.into()]
    }

    /// This swizzle, applied to the result of `first`.
    pub fn after(self, first: Self) -> Self {
        Self::new(first.vector, self.lanes().iter().map(|&lane| first.lanes[usize::from(lane)]))
    }

    pub fn repeats(&self) -> bool {
        self.lanes().iter().enumerate().any(|(position, lane)| self.lanes[..position].contains(lane))
    }
}

impl Checker<'_, '_, '_> {
    pub(super) fn pop(&mut self) -> Operand {
        self.operands.pop().unwrap_or(Operand::ERROR)
    }

    /// Replaces the top `N` operands by what `combine` makes of them.
    #[inline(never)]
    pub(super) fn expression<const N: usize>(
        &mut self,
        combine: impl FnOnce(&mut Self, &[Operand; N]) -> Checked<Operand>,
    ) -> Checked<()> {
        let mut operands = [Operand::ERROR; N];
        operands.iter_mut().rev().for_each(|operand| *operand = self.pop());
        let result = combine(self, &operands);
        self.push_result(result)
    }

    pub(super) fn push_result(&mut self, result: Checked<Operand>) -> Checked<()> {
        Ok(self.operands.push(tolerate(result)?.unwrap_or(Operand::ERROR))?)
    }

    /// How early a variable or the result of a call can be known.
    pub(super) fn known_at_best(&self) -> Known {
        if self.has(Availability::CONSTANT_WHEN_UNROLLED) { Known::WhenUnrolled } else { Known::AtRunTime }
    }

    /// The result of the current node.
    pub(super) fn computed(&self, ty: Ty, value: Value, known: Known) -> Operand {
        Operand { value: Some(value), known, ..Operand::empty(ty, self.at) }
    }

    #[inline(never)]
    pub(super) fn literal(&mut self, ty: TypeId, word: u32) -> Checked<()> {
        let value = self.builder.constant(ty, &[word])?;
        Ok(self.operands.push(self.computed(ty.into(), value, Known::Now))?)
    }

    /// Loads an operand now, before later ones can change it. It keeps its place, as an `out` argument needs.
    pub(super) fn settle(&mut self, operand: &Operand) -> Checked<Operand> {
        let value = if operand.place.is_some() { Some(self.read(operand)?) } else { operand.value };
        Ok(Operand { value, ..*operand })
    }

    /// The data of `operand`.
    pub(super) fn read(&mut self, operand: &Operand) -> Checked<Value> {
        self.check_whole(operand)?;
        self.check_subset_read(operand)?;
        match (operand.value, operand.place) {
            (Some(value), _) => Ok(value),
            (None, Some(place)) => self.read_place(place),
            (None, None) if operand.ty.base == Base::Void => refuse!(self, operand.at, "a void call has no value"),
            (None, None) => refuse!(self, operand.at, "a sampler can only be passed to a function"),
        }
    }

    /// Refuses what can only be used by its parts.
    pub(super) fn check_whole(&mut self, operand: &Operand) -> Checked<()> {
        if operand.checked_type()?.is_open() {
            refuse!(self, operand.at, "an array without a size can only be indexed by constants; declare its size");
        }
        if self.types.is_block(operand.ty) {
            refuse!(self, operand.at, "an interface block has no value; name one of its members");
        }
        Ok(())
    }

    pub(super) fn read_place(&mut self, place: Place) -> Checked<Value> {
        let pointer = self.pointer(place)?;
        let value = self.load(pointer)?;
        place.swizzle.map_or(Ok(value), |swizzle| self.pick(value, swizzle.vector, swizzle.lanes()))
    }

    pub(super) fn write_place(&mut self, place: Place, value: Value) -> Checked<()> {
        let pointer = self.pointer(place)?;
        let Some(swizzle) = place.swizzle else { return self.perform(Op::Store, &[pointer, value]) };
        let mut vector = self.load(pointer)?;
        for (position, &lane) in (0..).zip(swizzle.lanes()) {
            let component = if swizzle.count == 1 { value } else { self.extract(value, position)? };
            vector =
                self.compute(Op::Insert, swizzle.vector.id(), &[vector, component, Value::literal(lane.into())])?;
        }
        self.perform(Op::Store, &[pointer, vector])
    }

    /// One `Access` takes the whole path, so that no instruction has the type of an array that may still grow.
    fn pointer(&mut self, place: Place) -> Checked<Value> {
        if place.path.len == 0 {
            return Ok(place.root);
        }
        let mut operands = List::with_capacity(self.builder.scratch(), place.path.len as usize + 1)?;
        operands.push(place.root)?;
        operands.extend_from_slice(&self.paths[place.path.range()])?;
        Ok(self.builder.build(Op::Access, &operands)?)
    }

    /// The part of `place` at `index`.
    pub(super) fn descend(&mut self, place: Place, index: Value) -> Checked<Place> {
        let mut path = place.path;
        if path.range().end != self.paths.len() {
            path.start = self.paths.len() as u32;
            self.spend(path.len as usize)?;
            for step in place.path.range() {
                self.paths.push(self.paths[step])?;
            }
        }
        self.paths.push(index)?;
        path.len += 1;
        Ok(Place { root: place.root, path, swizzle: None })
    }
}
