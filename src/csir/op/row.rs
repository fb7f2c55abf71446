//! One row of the table, and the words in which rows are written.

use super::{Arguments, Count, Effect, Leading, OpKind, Stages, Uniformity};
use crate::csir::{Scalar, Stage, TypeId};

bitflags::bitflags! {
    /// A set of scalar kinds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Kinds: u8 {
        const BOOL = 1 << Scalar::Bool as u8;
        const INT = 1 << Scalar::Int as u8;
        const UINT = 1 << Scalar::Uint as u8;
        const FLOAT = 1 << Scalar::Float as u8;
        const DOUBLE = 1 << Scalar::Double as u8;
        const INTEGERS = Self::INT.bits() | Self::UINT.bits();
        const FLOATS = Self::FLOAT.bits() | Self::DOUBLE.bits();
        const SIGNED = Self::INT.bits() | Self::FLOATS.bits();
        const NUMBERS = Self::INTEGERS.bits() | Self::FLOATS.bits();
    }
}

impl Kinds {
    pub const fn of(scalar: Scalar) -> Self {
        Self::from_bits_retain(1 << scalar as u8)
    }

    pub const fn has(self, scalar: Scalar) -> bool {
        self.contains(Self::of(scalar))
    }
}

/// The typing rule of an operation. `typing` holds each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// Scalars or vectors of one type give that type, component by component.
    Componentwise(Kinds),
    /// Scalars or vectors of one type give booleans of their shape.
    Test(Kinds),
    /// An operand of the first type, if there is an operand, gives the second.
    Fixed(TypeId, TypeId),
    /// A scalar or vector of `:float` gives its type, from the values of neighbouring invocations.
    Derivative,
    /// A vector of booleans gives one.
    Vote,
    /// Linear algebra and geometry, on floats.
    Algebra,
    /// Gives a struct of two results.
    Pair,
    Convert,
    Bitcast,
    Composite,
    Texture,
    Image,
    Atomic,
    Memory,
    Call,
    Control,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    pub kind: OpKind,
    pub arguments: Arguments,
    pub takes: &'static str,
    pub rule: Rule,
    pub effect: Effect,
    pub stages: Stages,
    pub uniformity: Uniformity,
    pub contractible: bool,
}

/// An instruction of every stage, with no effect.
pub(super) const fn row(rule: Rule, operands: u8, takes: &'static str) -> Row {
    Row {
        kind: OpKind::Instruction,
        arguments: Arguments {
            leading: Leading::None,
            operands: Count { min: operands, max: Some(operands) },
            literals: Count { min: 0, max: Some(0) },
        },
        takes,
        rule,
        effect: Effect::None,
        stages: Stages::ALL,
        uniformity: Uniformity::Operands,
        contractible: false,
    }
}

pub(super) const fn control(kind: OpKind, operands: u8, takes: &'static str) -> Row {
    Row { kind, effect: Effect::Control, ..row(Rule::Control, operands, takes) }
}

impl Row {
    pub const fn after(mut self, leading: Leading) -> Self {
        self.arguments.leading = leading;
        self
    }

    pub const fn or_one_more(mut self) -> Self {
        self.arguments.operands.max = Some(self.arguments.operands.min + 1);
        self
    }

    pub const fn or_more(mut self) -> Self {
        self.arguments.operands.max = None;
        self
    }

    pub const fn literals(mut self, min: u8, max: Option<u8>) -> Self {
        self.arguments.literals = Count { min, max };
        self
    }

    pub const fn effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    pub const fn only(self, stage: Stage) -> Self {
        Self { stages: Stages::of(&[stage]), ..self }
    }

    pub const fn varying(self) -> Self {
        Self { uniformity: Uniformity::Varying, ..self }
    }

    pub const fn collective(self, stage: Stage) -> Self {
        Self { uniformity: Uniformity::Collective, ..self.only(stage) }
    }

    pub const fn contractible(self) -> Self {
        Self { contractible: true, ..self }
    }
}
