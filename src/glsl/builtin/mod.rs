//! The built-in functions: one catalogue, and their lowering to CSIR.

use super::language::{Availability, Language};
use crate::csir::{Stage, TextureType, TypeId, Value};

/// What a built-in function takes in one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameter {
    In(TypeId),
    /// The argument must be a constant expression.
    Constant(TypeId),
    /// The argument must be assignable. It is the last one, and receives [`Lowered::written`].
    Out(TypeId),
    Sampler(TextureType),
}

/// One signature of a built-in function.
#[derive(Clone, Debug)]
pub(crate) struct Overload {
    pub result: TypeId,
    pub parameters: heapless::Vec<Parameter, 5>,
    /// Whether a call with constant arguments is a constant expression.
    pub is_constant: bool,
}

/// What a call gives.
pub(crate) struct Lowered {
    pub result: Value,
    /// The value for the [`Parameter::Out`], which the caller stores.
    pub written: Option<Value>,
}

/// The signatures of `name` that a shader may call.
pub(crate) fn overloads(_name: &str, _language: Language, _stage: Stage) -> impl Iterator<Item = Overload> + use<> {
    core::iter::empty()
}

/// Where a shader of `stage` has a function called `name`. Empty if nowhere.
pub(crate) fn availability(_name: &str, _stage: Stage) -> Availability {
    Availability::empty()
}

/// The name of every built-in function of any language.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    core::iter::empty()
}
