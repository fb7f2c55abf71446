//! A walk over the parts of a value, without recursion.

use super::{Module, Scalar, TypeId};
use crate::mem::{List, OutOfMemory};

/// One step of a [`Walk`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Visit {
    /// The parts of this composite follow.
    Enter(TypeId),
    Scalar(Scalar),
    /// That was the last part of this composite.
    Leave(TypeId),
}

/// Visits the scalars of a type of data in the order that a constant holds them, and the composites around them.
pub(crate) struct Walk<'s> {
    whole: Option<TypeId>,
    /// Each composite that has been entered, with its next position.
    entered: List<'s, (TypeId, u32)>,
}

impl<'s> Walk<'s> {
    pub fn new(module: &Module<'s>, ty: TypeId) -> Self {
        Self { whole: Some(ty), entered: List::new(module.scratch()) }
    }

    /// How many composites are open.
    pub fn depth(&self) -> usize {
        self.entered.len()
    }

    pub fn next(&mut self, module: &Module) -> Result<Option<Visit>, OutOfMemory> {
        let part = self.whole.take().or_else(|| {
            let (composite, position) = self.entered.last_mut()?;
            *position += 1;
            module.part_type(*composite, *position - 1)
        });
        let Some(part) = part else { return Ok(self.entered.pop().map(|(composite, _)| Visit::Leave(composite))) };
        match part.shape().filter(|shape| shape.is_scalar()) {
            Some(shape) => Ok(Some(Visit::Scalar(shape.scalar))),
            None => self.entered.push((part, 0)).map(|()| Some(Visit::Enter(part))),
        }
    }
}
