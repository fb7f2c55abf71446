//! The GLSL front end: GLSL 1.10 to 3.30, GLSL ES 1.00 and 3.00, and the ChrisOS subset, to CSIR.
//!
//! Text becomes lexemes in `preprocess`, tokens in `token`, a flat tree in `parse` and CSIR in `check`. No phase
//! recurses, and each frees its tables before the next begins.

mod builtin;
mod check;
mod diagnostic;
mod dump;
mod include;
mod keyword;
mod language;
mod layout;
mod literal;
mod log;
mod parse;
mod preprocess;
mod profile;
mod punctuation;
mod sampler;
mod source;
mod spelling;
mod symbol;
mod token;
mod tree;

use core::fmt;

pub use builtin::write_catalogue;
pub use diagnostic::{Diagnostic, Severity};
pub use include::{Includes, Sources};
use log::{Log, Stop};
pub use profile::Profile;
use source::Location;
pub use source::Source;
use symbol::Symbols;
use tree::Tree;

use crate::csir::{GlobalId, Module, Name, Stage};
use crate::mem::List;
use crate::{Limits, Scratch};

/// How to compile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The language.
    pub profile: Profile,
    /// How much a shader may ask for.
    pub limits: Limits,
    /// The version of a source without a `#version` line, such as 100 for GLSL ES 1.00. `None` means the
    /// profile's oldest.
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
pub(crate) struct Compiled<'s> {
    /// A function that is called but has no body, which is an error only when linking.
    pub undefined_function: Option<Name>,
    /// Each uniform block, in the order of declaration.
    pub block_layouts: List<'s, (GlobalId, BlockLayout)>,
}

/// The layout that a uniform block names. We lay all of them out as `std140`, but two stages must name the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BlockLayout {
    #[default]
    Shared,
    Packed,
    Std140,
}

/// Compiles `source` into the empty `module`, which gives the stage and the scratch memory.
pub fn compile(
    module: &mut Module,
    source: Source,
    options: &Options,
    report: &mut dyn FnMut(&Diagnostic),
) -> Result<(), Refused> {
    compile_observed(module, source.into(), options, report, &mut |_| ()).map(drop)
}

/// [`compile`], calling `finished` after each phase.
pub(crate) fn compile_observed<'s>(
    module: &mut Module<'s>,
    sources: Sources,
    options: &Options,
    report: &mut dyn FnMut(&Diagnostic),
    finished: &mut dyn FnMut(Phase),
) -> Result<Compiled<'s>, Refused> {
    let mut log = open_log(module.stage(), sources, options, report)?;
    let tree = read(module.scratch(), &options.limits, &mut log, finished)?;
    module.set_dialect(log.language.dialect());
    let compiled = check::check(module, &tree, &options.limits, &mut log);
    finished(Phase::Check);
    log.verdict().and(compiled)
}

/// Writes the syntax tree of `source`: `ast COUNT`, then a line for each node, after those of its children.
pub fn write_ast<'s, 'a>(
    scratch: &'s Scratch<'s>,
    stage: Stage,
    source: impl Into<Sources<'a>>,
    options: &Options,
    report: &mut dyn FnMut(&Diagnostic),
    out: &mut dyn fmt::Write,
) -> Result<(), Refused> {
    let mut log = open_log(stage, source.into(), options, report)?;
    let tree = read(scratch, &options.limits, &mut log, &mut |_| ())?;
    write!(out, "{tree}").map_err(|_| log.error(Location::START, format_args!("the syntax tree could not be written")))
}

/// The log of one compile, unless it can be refused without reading the source.
fn open_log<'a>(
    stage: Stage,
    sources: Sources<'a>,
    options: &Options,
    report: &'a mut dyn FnMut(&Diagnostic),
) -> Result<Log<'a>, Refused> {
    let (source, limits) = (sources.whole, &options.limits);
    let mut log = Log::new(sources, options.profile, limits.errors, report);
    if !matches!(stage, Stage::Vertex | Stage::Fragment) {
        let message = format_args!("geometry, tessellation, and compute shaders are not supported");
        return Err(log.error(Location::START, message));
    }
    if source.text.len() > limits.source_bytes as usize {
        return Err(log.past_limit(Location::START, "source_bytes", limits.source_bytes));
    }
    if let Some(oldest) = log.versions.versions().next() {
        let number = options.default_version.unwrap_or(oldest.number);
        let Some(version) = log.versions.version_numbered(number.into()) else {
            let expected = log.versions.directives();
            let message = format_args!("the default version {number} is not supported: expected {expected}");
            return Err(log.error(Location::START, message));
        };
        log.set_version(version);
    }
    Ok(log)
}

/// Preprocesses and parses the source of `log`.
#[inline(never)]
fn read<'s>(
    scratch: &'s Scratch<'s>,
    limits: &Limits,
    log: &mut Log,
    finished: &mut dyn FnMut(Phase),
) -> Result<Tree<'s>, Refused> {
    let mut tree = Tree { nodes: List::new(scratch), symbols: Symbols::new(scratch), invariant_all: None };
    let tokens = preprocess::preprocess(log.source().text, &mut tree, limits, log)
        .and_then(|lexemes| token::classify(&lexemes, &tree.symbols, limits, log));
    finished(Phase::Lex);
    let parsed = tokens.and_then(|tokens| parse::parse(&tokens, &mut tree, limits, log));
    finished(Phase::Parse);
    match parsed {
        Ok(()) => Ok(tree),
        Err(Stop::Reported) => Err(Refused),
        Err(Stop::Memory(error)) => Err(log.failure(Location::START, &error)),
    }
}
