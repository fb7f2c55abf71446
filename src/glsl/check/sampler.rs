//! Samplers, which CSIR keeps out of arrays and structs.
//!
//! Each sampler of a uniform becomes a global of its own, and each one of a parameter a parameter of its own. Where an
//! index is not constant, the call that takes the sampler is built once for each element that it may be.

use core::fmt::Write;

use super::operand::Operand;
use super::types::{Base, Ty};
use super::variable::VariableId;
use super::{Checked, Checker, Fault};
use crate::csir::{Global, Op, Scalar, Space, TextureType, Type, TypeId, Value};
use crate::mem::{List, OutOfMemory};

/// The samplers of an operand: a run of [`Checker::handles`], or one of several runs.
#[derive(Clone, Copy)]
pub(super) struct Samplers {
    first: u32,
    pub choice: Option<Choice>,
}

/// Which of `count` runs, `stride` handles apart, is meant.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// An `int` below `count`.
    pub selector: Value,
    pub count: u32,
    stride: u32,
}

impl Samplers {
    pub const fn starting_at(first: u32) -> Self {
        Self { first, choice: None }
    }

    pub fn skip(self, samplers: u32) -> Self {
        Self { first: self.first + samplers, ..self }
    }

    pub fn alternatives(self) -> u32 {
        self.choice.map_or(1, |choice| choice.count)
    }

    /// The first handle of one of the alternatives.
    pub fn first_of(self, alternative: u32) -> usize {
        self.first as usize + self.choice.map_or(0, |choice| alternative as usize * choice.stride as usize)
    }
}

impl<'s> Checker<'_, 's, '_> {
    /// The type of the sampler at `position` in `ty`. Appends the way to it, such as `[1].map`, to `path`.
    pub(super) fn locate_sampler(
        &mut self,
        mut ty: Ty,
        mut position: u32,
        path: &mut List<'s, u8>,
    ) -> Checked<TextureType> {
        loop {
            if ty.is_array() {
                let each = self.types.samplers(ty.element()).max(1);
                write!(path, "[{}]", position / each).map_err(|_| OutOfMemory::Scratch)?;
                position %= each;
            }
            let fields = match ty.base {
                Base::Sampler(texture) => return self.spend(path.len()).map(|()| texture),
                Base::Record(record) => self.types.fields(record),
                _ => &[],
            };
            let before = &fields[..fields.partition_point(|field| field.first_sampler <= position)];
            let field = before.last().ok_or(Fault::Reported)?;
            write!(path, ".{}", self.text(field.name)).map_err(|_| OutOfMemory::Scratch)?;
            (ty, position) = (field.ty, position - field.first_sampler);
        }
    }

    /// Makes sure that the variable `id` has handles for `length` elements, and returns them.
    pub(super) fn grow_variable(&mut self, id: VariableId, length: u32) -> Checked<Samplers> {
        let variable = *self.variable_at(id);
        let each = self.types.samplers(variable.ty.element());
        if length > variable.elements {
            let first_handle = self.handles.len() as u32;
            self.copy_handles(variable.first_handle as usize, variable.elements * each)?;
            let mut path = List::new(self.builder.scratch());
            for position in variable.elements * each..length * each {
                path.clear();
                path.extend_from_slice(variable.name.as_bytes())?;
                let texture = self.locate_sampler(variable.ty, position, &mut path)?;
                let name = self.builder.intern_name(path.as_str())?;
                let ty = self.builder.intern_type(Type::Texture(texture))?;
                self.handles.push(self.builder.add_global(Global::new(name, Space::Handle, ty))?.into())?;
            }
            let variable = self.variable_mut(id);
            (variable.first_handle, variable.elements) = (first_handle, length);
        }
        Ok(Samplers::starting_at(self.variable_at(id).first_handle))
    }

    /// Makes the samplers of the variable `id` read the texture units from `first` on, until they are given others.
    pub(super) fn bind_samplers(&mut self, id: VariableId, first: u32) -> Checked<()> {
        let (variable, units) = (*self.variable_at(id), 2 * self.limits.capped().samplers);
        if variable.ty.is_open() {
            refuse!(self, "an array of samplers with a 'binding' needs a size");
        }
        if first.saturating_add(variable.elements) > units {
            refuse!(self, "the 'binding' is out of range: there are {units} texture units");
        }
        for element in 0..variable.elements {
            let handle = self.handles[(variable.first_handle + element) as usize].as_global().ok_or(Fault::Reported)?;
            self.change_global(handle, |global| global.binding = Some(first + element))?;
        }
        Ok(())
    }

    fn copy_handles(&mut self, first: usize, count: u32) -> Checked<()> {
        self.spend(count as usize)?;
        Ok((first..first + count as usize).try_for_each(|handle| self.handles.push(self.handles[handle]))?)
    }

    /// The samplers of `array[index]`. If `array` is a choice already, its alternatives are laid end to end.
    pub(super) fn choose_samplers(&mut self, array: &Operand, index: Value) -> Checked<Samplers> {
        let (length, stride) = (array.ty.count(), self.types.samplers(array.ty.element()));
        if stride == 0 {
            return Ok(array.samplers);
        }
        let index = self.convert_components(index, Scalar::Int)?;
        let bounds = [index, self.builder.int(0)?, self.builder.int(length.cast_signed() - 1)?];
        let mut selector = self.compute(Op::Clamp, TypeId::INT, &bounds)?;
        let mut first = array.samplers.first;
        if let Some(outer) = array.samplers.choice {
            first = self.handles.len() as u32;
            for alternative in 0..outer.count {
                self.copy_handles(array.samplers.first_of(alternative), length * stride)?;
            }
            let length = self.builder.int(length.cast_signed())?;
            let start = self.compute(Op::Multiply, TypeId::INT, &[outer.selector, length])?;
            selector = self.compute(Op::Add, TypeId::INT, &[start, selector])?;
        }
        Ok(Samplers { first, choice: Some(Choice { selector, count: array.samplers.alternatives() * length, stride }) })
    }
}
