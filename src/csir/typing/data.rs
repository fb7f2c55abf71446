//! The rules of composites and memory.

use super::{Inferred, Typing, column, require};
use crate::csir::op::Kinds;
use crate::csir::{Op, Space, Type, TypeId};

impl Typing<'_, '_> {
    pub(super) fn composite(&self) -> Option<TypeId> {
        let whole = self.ty(0);
        match self.op {
            Op::Select => {
                let chosen = self.ty(1);
                require(self.module.is_data(chosen))?;
                self.expect(2, chosen)?;
                if column(chosen, Kinds::all()).is_none_or(|shape| shape.booleans() != whole) {
                    self.expect(0, TypeId::BOOL)?;
                }
                Some(chosen)
            }
            Op::Construct => self.construct().and(Some(self.given)),
            Op::Splat => {
                let shape = self.given.shape().filter(|shape| shape.is_vector())?;
                self.expect(0, shape.scalar_id()).and(Some(self.given))
            }
            Op::Extract => self.part(),
            Op::Insert => self.expect(1, self.part()?).and(Some(whole)),
            Op::Swizzle => {
                let shape = self.vector(0, Kinds::all())?;
                require(self.literals.iter().all(|literal| literal.as_literal() < Some(shape.rows.into())))?;
                Some(TypeId::vector(shape.scalar, self.literals.len() as u8))
            }
            Op::ExtractDynamic => {
                let shape = self.vector(0, Kinds::all())?;
                self.expect_index(1).and(Some(shape.scalar_id()))
            }
            _ => {
                self.expect(1, self.vector(0, Kinds::all())?.scalar_id())?;
                self.expect_index(2).and(Some(whole))
            }
        }
    }

    /// The type that the literals reach in the first operand.
    fn part(&self) -> Option<TypeId> {
        require(self.module.is_data(self.ty(0)))?;
        self.literals.iter().try_fold(self.ty(0), |ty, literal| self.module.part_type(ty, literal.as_literal()?))
    }

    fn construct(&self) -> Option<()> {
        require(self.module.is_data(self.given))?;
        let count = self.module.part_count(self.given) as usize;
        let mut positions = 0..self.values.len();
        if let Some(vector) = self.given.shape().filter(|shape| shape.is_vector()) {
            let components = positions.try_fold(0, |sum, position| {
                let part = column(self.ty(position), Kinds::all()).filter(|part| part.scalar == vector.scalar)?;
                Some(sum + usize::from(part.rows))
            });
            return require(components? == count);
        }
        require(self.values.len() == count)?;
        positions.try_for_each(|position| self.expect(position, self.module.part_type(self.given, position as u32)?))
    }

    /// Where the first operand points, and to what.
    fn pointer(&self) -> Option<(Space, TypeId)> {
        if let Type::Pointer { space, pointee } = self.module.ty(self.ty(0)) { Some((space, pointee)) } else { None }
    }

    pub(super) fn atomic(&self) -> Option<TypeId> {
        let (Space::Storage | Space::Workgroup, held @ (TypeId::INT | TypeId::UINT)) = self.pointer()? else {
            return None;
        };
        self.expect_rest(1, held).and(Some(held))
    }

    pub(super) fn memory(&self) -> Option<Inferred> {
        if self.op == Op::Var {
            return self.module.is_data(self.given).then_some(Inferred::Pointer(Space::Function, self.given));
        }
        let (space, pointee) = self.pointer()?;
        let id = match self.op {
            Op::Access => return Some(Inferred::Pointer(space, self.accessed(pointee)?)),
            Op::Load => (self.module.is_data(pointee) || self.module.is_handle(pointee)).then_some(pointee),
            Op::Store => require(self.module.is_data(pointee)).and(self.expect(1, pointee)).and(Some(TypeId::VOID)),
            Op::ArrayLength => {
                let last = self.module.ty(self.module.members(pointee).last()?.ty);
                (space == Space::Storage && matches!(last, Type::Array { length: None, .. })).then_some(TypeId::UINT)
            }
            _ => {
                require(space == Space::Input).and(column(pointee, Kinds::FLOAT))?;
                let place = if self.op == Op::InterpolateAtSample { TypeId::INT } else { TypeId::VEC2 };
                self.expect_rest(1, place).and(Some(pointee))
            }
        };
        id.map(Inferred::Id)
    }

    /// The type that the indexes reach in `whole`.
    fn accessed(&self, whole: TypeId) -> Option<TypeId> {
        (1..self.values.len()).try_fold(whole, |ty, position| {
            self.expect_index(position)?;
            let member = match self.module.ty(ty) {
                Type::Struct(_) => self.module.integer_of(self.values[position])?.try_into().ok()?,
                _ => 0,
            };
            self.module.part_type(ty, member)
        })
    }
}
