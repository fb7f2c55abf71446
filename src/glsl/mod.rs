//! The GLSL front end: GLSL 1.10 to 3.30, GLSL ES 1.00 and 3.00, and the ChrisOS subset, to CSIR.

mod builtin;
mod diagnostic;
mod language;
mod log;
mod source;
mod symbol;
mod tree;

use core::fmt;

pub use diagnostic::{Diagnostic, Severity};
pub use source::Source;

use crate::csir::{Module, Name, Stage};
use crate::{Limits, Scratch};

/// Which language the front end takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// GLSL and GLSL ES, in the version that the source names.
    #[default]
    Glsl,
    /// The subset of ChrisOS's own compiler, with its laxities and conventions.
    ChrisOs,
}

impl Profile {
    /// The limits that go with it.
    pub const fn limits(self) -> Limits {
        match self {
            Self::Glsl => Limits::GENERAL,
            Self::ChrisOs => Limits::CHRISOS,
        }
    }
}

/// How to compile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The language.
    pub profile: Profile,
    /// How much a shader may ask for.
    pub limits: Limits,
    /// The version of a source without a `#version` line, such as 100 for GLSL ES 1.00. `None` means 110.
    pub default_version: Option<u16>,
}

impl Options {
    /// The options of `profile`, with its own limits.
    pub const fn new(profile: Profile) -> Self {
        Self { profile, limits: profile.limits(), default_version: None }
    }
}

/// The shader did not compile. At least one [`Diagnostic`] has said why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the shader has errors")]
#[non_exhaustive]
pub struct Refused;

/// A part of the work, for callers that time it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Lex,
    Parse,
    Check,
}

/// What a compile found beside the module.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Compiled {
    /// A function that is called but has no body, which is an error only when linking.
    pub undefined_function: Option<Name>,
}

/// Compiles `source` into the empty `module`, which gives the stage and the scratch memory.
pub fn compile(
    module: &mut Module,
    source: Source,
    options: &Options,
    report: &mut dyn FnMut(&Diagnostic),
) -> Result<(), Refused> {
    compile_observed(module, source, options, report, &mut |_| ()).map(drop)
}

/// [`compile`], calling `finished` after each phase.
pub(crate) fn compile_observed(
    _module: &mut Module,
    _source: Source,
    _options: &Options,
    _report: &mut dyn FnMut(&Diagnostic),
    _finished: &mut dyn FnMut(Phase),
) -> Result<Compiled, Refused> {
    Err(Refused)
}

/// Writes the syntax tree of `source`: `ast COUNT`, then a line for each node, after those of its children.
pub fn write_ast<'s>(
    _scratch: &'s Scratch<'s>,
    _stage: Stage,
    _source: Source,
    _options: &Options,
    _report: &mut dyn FnMut(&Diagnostic),
    _out: &mut dyn fmt::Write,
) -> Result<(), Refused> {
    Err(Refused)
}

/// Writes every built-in function, every extension and the `limits`, as JSON.
pub fn write_catalogue(_out: &mut dyn fmt::Write, _limits: &Limits) -> fmt::Result {
    Err(fmt::Error)
}
