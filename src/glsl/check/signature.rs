//! The table of declared functions.

use super::Checked;
use super::types::Ty;
use crate::csir::{FunctionId, Precision, Run};
use crate::glsl::source::Location;
use crate::glsl::symbol::Symbol;
use crate::mem::{List, Scratch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SignatureId(u32);

impl SignatureId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    In,
    ConstIn,
    Out,
    InOut,
}

impl Direction {
    pub fn reads(self) -> bool {
        self != Self::Out
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Out | Self::InOut)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub name: Option<Symbol>,
    pub at: Location,
    pub ty: Ty,
    pub direction: Direction,
    pub precision: Option<Precision>,
}

/// One overload of a function.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub name: Symbol,
    pub at: Location,
    pub result: Ty,
    pub precision: Option<Precision>,
    pub parameters: Run,
    pub older_overload: Option<SignatureId>,
    /// Made when it is first called or defined.
    pub lowered: Option<FunctionId>,
    /// The nodes of its body, once it is defined.
    pub body: Option<Run>,
    /// Its entries in [`Functions::calls`], once its body is built.
    pub calls: Option<Run>,
    pub has_return: bool,
}

#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub callee: SignatureId,
    pub at: Location,
    /// Whether it never runs, so that its callee needs no body.
    pub is_skipped: bool,
}

pub(super) struct Functions<'s> {
    signatures: List<'s, Signature>,
    pub parameters: List<'s, Parameter>,
    pub calls: List<'s, CallSite>,
    /// The functions that compute the first values of globals, in order.
    pub initializers: List<'s, SignatureId>,
    /// The function whose parameters are being read.
    pub header: Option<Signature>,
    /// The function whose body is being built.
    pub current: Option<SignatureId>,
}

impl<'s> Functions<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        let (signatures, parameters) = (List::new(scratch), List::new(scratch));
        Self {
            signatures,
            parameters,
            calls: List::new(scratch),
            initializers: List::new(scratch),
            header: None,
            current: None,
        }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = SignatureId> + use<> {
        (0..self.signatures.len() as u32).map(SignatureId)
    }

    pub fn parameters(&self, signature: &Signature) -> &[Parameter] {
        &self.parameters[signature.parameters.range()]
    }

    /// `newest`, and the overloads of its name that were declared before it.
    pub fn overloads(&self, newest: Option<SignatureId>) -> impl Iterator<Item = SignatureId> + Clone {
        core::iter::successors(newest, |&id| self[id].older_overload)
    }

    /// Whether a type in `signature` broke a rule.
    pub fn is_broken(&self, signature: &Signature) -> bool {
        signature.result.is_error() || self.parameters(signature).iter().any(|parameter| parameter.ty.is_error())
    }

    pub fn add(&mut self, signature: Signature) -> Checked<SignatureId> {
        self.signatures.push(signature)?;
        Ok(SignatureId(self.signatures.len() as u32 - 1))
    }
}

impl core::ops::Index<SignatureId> for Functions<'_> {
    type Output = Signature;

    fn index(&self, id: SignatureId) -> &Signature {
        &self.signatures[id.index()]
    }
}

impl core::ops::IndexMut<SignatureId> for Functions<'_> {
    fn index_mut(&mut self, id: SignatureId) -> &mut Signature {
        &mut self.signatures[id.index()]
    }
}
