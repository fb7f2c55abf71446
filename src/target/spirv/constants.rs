//! Constants.

use spirv::{Op, Word};

use super::{Id, Writer};
use crate::csir::{ConstantId, Error, Scalar, Shape, TypeId, Visit, Walk};
use crate::mem::List;

impl Writer<'_, '_> {
    pub(super) fn constant(&mut self, id: ConstantId) -> Result<Id, Error> {
        if self.constants[id.index()] == 0 {
            self.constants[id.index()] =
                self.constant_of(self.module.constant_type(id), self.module.constant_words(id))?;
        }
        Ok(self.constants[id.index()])
    }

    pub(super) fn uint(&mut self, value: u32) -> Result<Id, Error> {
        self.scalar_constant(Scalar::Uint, &[value])
    }

    /// A scalar or a vector of 32-bit components that are all `word`.
    pub(super) fn filled(&mut self, shape: Shape, word: Word) -> Result<Id, Error> {
        self.constant_of(shape.id(), &[word; 4][..shape.rows.into()])
    }

    pub(super) fn zero(&mut self, ty: TypeId) -> Result<Id, Error> {
        let ty = self.ty(ty)?;
        self.out.intern(Op::ConstantNull, Some(ty), &[])
    }

    fn scalar_constant(&mut self, scalar: Scalar, words: &[Word]) -> Result<Id, Error> {
        let ty = Some(self.scalar(scalar)?);
        match (scalar, words) {
            (Scalar::Bool, [0]) => self.out.intern(Op::ConstantFalse, ty, &[]),
            (Scalar::Bool, _) => self.out.intern(Op::ConstantTrue, ty, &[]),
            _ => self.out.intern(Op::Constant, ty, words),
        }
    }

    fn constant_of(&mut self, ty: TypeId, mut words: &[Word]) -> Result<Id, Error> {
        if ty.shape().is_none() && words.iter().all(|&word| word == 0) {
            return self.zero(ty);
        }
        let (mut walk, mut parts) = (Walk::new(self.module, ty), List::new(self.module.scratch()));
        while let Some(visit) = walk.next(self.module)? {
            let id = match visit {
                Visit::Enter(_) => continue,
                Visit::Scalar(kind) => {
                    self.scalar_constant(kind, words.split_off(..kind.words() as usize).ok_or(Error::ConstantSize)?)?
                }
                Visit::Leave(composite) => {
                    let (ty, start) = (self.ty(composite)?, parts.len() - self.module.part_count(composite) as usize);
                    let id = self.out.intern(Op::ConstantComposite, Some(ty), &parts[start..])?;
                    parts.truncate(start);
                    id
                }
            };
            parts.push(id)?;
        }
        parts.pop().ok_or(Error::ConstantSize)
    }
}
