//! The typing rules, which the builder and the verifier share.

mod data;
mod numbers;
mod textures;

use core::cell::Cell;
use core::fmt;

use super::op::{Kinds, Rule};
use super::{Leading, Module, Op, Shape, Space, TypeId, Value};

/// Operands that do not fit an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Misfit {
    /// The operation. [`Op::takes`] says what fits it.
    pub op: Op,
    /// The position of an operand and the type that would fit there, where the other operands decide it.
    pub wanted: Option<(u16, TypeId)>,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} takes {}", self.op, self.op.takes())?;
        match self.wanted.and_then(|(position, ty)| Some((position, ty.shape()?))) {
            Some((position, shape)) => write!(f, "; :{shape} would fit as operand {}", u32::from(position) + 1),
            None => Ok(()),
        }
    }
}

impl core::error::Error for Misfit {}

/// The type of a value. A pointer is spelled out, since the module may not have its type yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Inferred {
    Id(TypeId),
    Pointer(Space, TypeId),
}

/// The type of what `op` gives. `given` is the type that leads its operands, or that of a construct, or else void.
pub(super) fn infer(module: &Module, op: Op, given: TypeId, operands: &[Value]) -> Result<Inferred, Misfit> {
    let arguments = op.arguments();
    let skipped = usize::from(arguments.leading == Leading::Callee);
    let rest = operands.get(skipped..).unwrap_or_default();
    let (values, literals) = rest.split_at(rest.iter().take_while(|value| value.as_literal().is_none()).count());
    let well_counted = arguments.operands.admits(values.len())
        && arguments.literals.admits(literals.len())
        && literals.iter().all(|literal| literal.as_literal().is_some());

    let typing = Typing { module, op, given, values, literals, wanted: Cell::new(None) };
    let inferred = require(well_counted).and_then(|()| typing.apply(operands.first().copied()));
    inferred.ok_or(Misfit { op, wanted: typing.wanted.get() })
}

/// One use of an operation, whose operands are right in number. A rule gives `None` for those that do not fit.
struct Typing<'a, 's> {
    module: &'a Module<'s>,
    op: Op,
    given: TypeId,
    values: &'a [Value],
    literals: &'a [Value],
    wanted: Cell<Option<(u16, TypeId)>>,
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// The shape of `ty`, if it is a scalar or a vector of `kinds`.
fn column(ty: TypeId, kinds: Kinds) -> Option<Shape> {
    ty.shape().filter(|shape| shape.columns == 1 && kinds.has(shape.scalar))
}

impl Typing<'_, '_> {
    fn apply(&self, callee: Option<Value>) -> Option<Inferred> {
        let id = match self.op.rule() {
            Rule::Componentwise(kinds) => self.alike(kinds)?.id(),
            Rule::Test(kinds) => self.alike(kinds)?.booleans(),
            Rule::Derivative => self.alike(Kinds::FLOAT)?.id(),
            Rule::Fixed(_, result) if self.values.is_empty() => result,
            Rule::Fixed(operand, result) => require(self.ty(0) == operand).map(|()| result)?,
            Rule::Vote => self.vector(0, Kinds::BOOL)?.scalar_id(),
            Rule::Algebra => self.algebra()?,
            Rule::Pair => self.pair()?,
            Rule::Convert | Rule::Bitcast => self.conversion()?,
            Rule::Composite => self.composite()?,
            Rule::Texture => self.texture()?,
            Rule::Image => self.image()?,
            Rule::Atomic => self.atomic()?,
            Rule::Memory => return self.memory(),
            Rule::Call => self.call(callee?)?,
            Rule::Control => self.control()?,
        };
        Some(Inferred::Id(id))
    }

    /// The type of an operand, or void past the last.
    fn ty(&self, position: usize) -> TypeId {
        self.values.get(position).map_or(TypeId::VOID, |&value| self.module.type_of(value))
    }

    fn expect(&self, position: usize, ty: TypeId) -> Option<()> {
        let fits = self.ty(position) == ty;
        if !fits {
            self.wanted.set(u16::try_from(position).ok().map(|position| (position, ty)));
        }
        require(fits)
    }

    /// Expects `ty` of every operand from `position` on.
    fn expect_rest(&self, position: usize, ty: TypeId) -> Option<()> {
        (position..self.values.len()).try_for_each(|position| self.expect(position, ty))
    }

    /// Expects an `int` or a `uint`.
    fn expect_index(&self, position: usize) -> Option<()> {
        if self.ty(position) == TypeId::UINT { Some(()) } else { self.expect(position, TypeId::INT) }
    }

    fn vector(&self, position: usize, kinds: Kinds) -> Option<Shape> {
        column(self.ty(position), kinds).filter(|shape| shape.is_vector())
    }

    /// The one shape of all operands, a scalar or a vector of `kinds`.
    fn alike(&self, kinds: Kinds) -> Option<Shape> {
        let shape = column(self.ty(0), kinds)?;
        self.expect_rest(1, shape.id()).map(|()| shape)
    }

    fn call(&self, callee: Value) -> Option<TypeId> {
        let callee = callee.as_function()?;
        let parameters = self.module.parameters(callee);
        parameters.iter().enumerate().try_for_each(|(position, parameter)| self.expect(position, parameter.ty))?;
        require(parameters.len() == self.values.len()).map(|()| self.module.function(callee).result)
    }

    /// Whether an exit suits what it leaves depends on where it stands, which is the verifier's to check.
    fn control(&self) -> Option<TypeId> {
        let conditions = usize::from(matches!(self.op, Op::If | Op::BreakIf));
        (0..conditions).try_for_each(|position| self.expect(position, TypeId::BOOL))?;
        require((conditions..self.values.len()).all(|position| self.module.is_data(self.ty(position))))?;
        match self.op {
            Op::If | Op::Loop => require(self.given == TypeId::VOID || self.module.is_data(self.given)),
            _ => require(self.op.is_terminator() && self.given == TypeId::VOID),
        }
        .map(|()| self.given)
    }
}
