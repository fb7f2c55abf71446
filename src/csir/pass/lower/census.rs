//! How many leaves each type has.

use crate::csir::{Error, Module, Scalar, Shape, Type, TypeId, Value};
use crate::mem::List;

pub(super) const DOUBLES: Error = Error::Unsupported("drawing with doubles");

/// Whether `ty` is a scalar or a vector.
pub(super) fn is_leaf(ty: TypeId) -> bool {
    ty.shape().is_some_and(|shape| !shape.is_matrix())
}

/// The shape of a leaf that the hardened form can hold.
pub(super) fn leaf_shape(ty: TypeId) -> Result<Shape, Error> {
    ty.shape().filter(|shape| shape.scalar != Scalar::Double).ok_or(DOUBLES)
}

/// Both numbers saturate.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub leaves: u32,
    /// The leaves, if the elements of an array or the columns of a matrix count once.
    pub fields: u32,
}

impl Count {
    fn times(self, count: u32) -> Self {
        Self { leaves: self.leaves.saturating_mul(count), ..self }
    }

    fn plus(self, other: Self) -> Self {
        Self { leaves: self.leaves.saturating_add(other.leaves), fields: self.fields.saturating_add(other.fields) }
    }
}

pub(super) struct Census<'s> {
    types: List<'s, Count>,
    /// What lies before each member of a struct.
    members: List<'s, Count>,
}

impl<'s> Census<'s> {
    pub fn of(module: &Module<'s>) -> Result<Self, Error> {
        let members = List::filled(module.scratch(), module.members.len(), Count::default())?;
        let mut census = Self { types: List::with_capacity(module.scratch(), module.types.len())?, members };
        for ty in module.types() {
            let mut count = Count::default();
            match module.ty(ty) {
                Type::Array { element, .. } => count = census.of_type(element).times(module.part_count(ty)),
                Type::Struct(declared) => {
                    for member in declared.members.range() {
                        census.members[member] = count;
                        count = count.plus(census.of_type(module.members[member].ty));
                    }
                }
                _ => {}
            }
            census.types.push(count)?;
        }
        Ok(census)
    }

    pub fn of_type(&self, ty: TypeId) -> Count {
        match ty.shape() {
            Some(shape) => Count { leaves: shape.columns.into(), fields: 1 },
            None => ty.table_index().and_then(|index| self.types.get(index)).copied().unwrap_or_default(),
        }
    }

    /// What lies before a part of an aggregate.
    pub fn before(&self, module: &Module, ty: TypeId, position: u32) -> Count {
        match (module.ty(ty), module.part_type(ty, position)) {
            (Type::Struct(declared), _) => self.members[declared.members.range()][position as usize],
            (_, part) => {
                Count { fields: 0, ..part.map_or(Count::default(), |part| self.of_type(part).times(position)) }
            }
        }
    }

    /// The leaves before the part that a `path` of literals reaches, and the last literal if it goes on into a leaf.
    pub fn locate(&self, module: &Module, mut ty: TypeId, path: &[Value]) -> (usize, Option<Value>) {
        let mut before = 0;
        for &literal in path {
            if is_leaf(ty) {
                return (before, Some(literal));
            }
            let position = literal.as_literal().unwrap_or(0);
            before += self.before(module, ty, position).leaves as usize;
            ty = module.part_type(ty, position).unwrap_or(ty);
        }
        (before, None)
    }
}
