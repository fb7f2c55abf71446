//! What a pointer has become.

use crate::csir::pass::defined;
use crate::csir::pass::expand;
use crate::csir::pass::rewrite::Rewriter;
use crate::csir::pass::term::{Sheet, Term};
use crate::csir::{Error, GlobalId, Interpolation, TypeId, Value};

/// A part of a global.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub root: GlobalId,
    /// The type of the part.
    pub ty: TypeId,
    /// The type of what is read to get at it: the vector of a component, or the row-major matrix of a column.
    pub stored: TypeId,
    /// In a variable, the first field of the part.
    pub field: u32,
    /// In a variable, how many such parts there are: the product of the lengths of the arrays around it.
    pub copies: u32,
    /// In a variable, the element of its fields. In a uniform, the byte.
    pub offset: u32,
    /// The elements, or the slots, that variable indexes add to the offset.
    pub moved_by: Option<Value>,
    pub column: Option<Position>,
    pub component: Option<Position>,
    pub row_major: bool,
    pub interpolation: Interpolation,
}

impl Place {
    /// The offset, counted in `unit`s, as an `int`.
    pub fn index(&self, out: &mut Rewriter, unit: u32) -> Result<Value, Error> {
        let fixed = self.offset / unit;
        match self.moved_by {
            None => out.int(fixed.cast_signed()),
            Some(moved_by) if fixed == 0 => Ok(moved_by),
            Some(moved_by) => (Sheet::new(out).term(moved_by) + fixed).finish(),
        }
    }

    /// Moves on by `position` steps of `stride`, which is a multiple of `unit`.
    pub fn advance(&mut self, out: &mut Rewriter, position: Position, stride: u32, unit: u32) -> Result<(), Error> {
        if let Some(fixed) = position.fixed() {
            self.offset = self.offset.saturating_add(fixed.saturating_mul(stride));
            return Ok(());
        }
        let sheet = Sheet::new(out);
        let steps = if stride == unit { sheet.term(position.0) } else { sheet.term(position.0) * (stride / unit) };
        self.moved_by = Some(self.moved_by.map_or(steps, |before| sheet.term(before) + steps).finish()?);
        Ok(())
    }
}

/// The position of a part, which is in range: a literal, or an `int` that the shader computes.
#[derive(Clone, Copy)]
pub(super) struct Position(Value);

impl Position {
    pub fn at(position: u32) -> Self {
        Self(Value::literal(position))
    }

    /// The one of `count` positions that is nearest to `index`.
    pub fn clamped(out: &mut Rewriter, index: Value, count: u32) -> Result<Self, Error> {
        match out.integer_of(index) {
            Some(fixed) => Ok(Self::at(fixed.clamp(0, count.saturating_sub(1).into()) as u32)),
            None => defined::index(Sheet::new(out).term(index), count).finish().map(Self),
        }
    }

    pub fn fixed(self) -> Option<u32> {
        self.0.as_literal()
    }

    /// This component of `vector`.
    pub fn of(self, vector: Term) -> Term {
        match self.fixed() {
            Some(fixed) => vector.at(fixed as u8),
            None => expand::extract_dynamic(vector, vector.other(self.0)),
        }
    }

    /// `vector` with this component replaced.
    pub fn replace<'a>(self, vector: Term<'a>, component: Term<'a>) -> Term<'a> {
        match self.fixed() {
            Some(fixed) => expand::insert(vector, component, fixed as u8),
            None => expand::insert_dynamic(vector, component, vector.other(self.0)),
        }
    }
}
