//! The text form: a module as an s-expression.
//!
//! [`Module::display`] writes it, and [`read`] reads it. The [manual](super#the-text-form) has the syntax.

mod lexer;
mod read;
mod type_names;
mod write;

use core::fmt;

pub(super) use write::Writer;

use super::{Error, Module};
use crate::{Limits, Scratch};

/// Reads a module, and folds its instructions as the builder does. It does not [`verify`](super::verify) it.
///
/// The [origin](super::Inst::origin) of each instruction is the byte of `text` at which it starts.
pub fn read<'s>(scratch: &'s Scratch<'s>, text: &[u8], limits: &Limits) -> Result<Module<'s>, ReadError> {
    read::module(scratch, text, limits)
}

impl Module<'_> {
    /// Its text form. Writing that needs some scratch memory, and fails without it.
    pub fn display(&self) -> impl fmt::Display {
        fmt::from_fn(|f| Writer::new(self).map_err(|_| fmt::Error)?.module(f))
    }
}

/// What is wrong with a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// Something else must stand here.
    #[error("expected {0}")]
    Expected(&'static str),
    /// A label refers to nothing.
    #[error("no {0} has this label here")]
    Undefined(&'static str),
    /// A label is defined twice.
    #[error("another {0} has this label already")]
    Redefined(&'static str),
    /// The text is well formed, but cannot be built.
    #[error(transparent)]
    Build(#[from] Error),
}

/// Why a text could not be read, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReadError {
    /// The line, from 1.
    pub line: u32,
    /// The column in bytes, from 1.
    pub column: u32,
    /// What is wrong there.
    pub problem: Problem,
    function: heapless::String<23, u8>,
    found: heapless::String<62, u8>,
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: ", self.line, self.column)?;
        if !self.function.is_empty() {
            write!(f, "in the function {}, ", self.function)?;
        }
        match self.found.as_str() {
            "" => write!(f, "at the end of the text: {}", self.problem),
            found => write!(f, "at `{found}`: {}", self.problem),
        }
    }
}

impl core::error::Error for ReadError {}
