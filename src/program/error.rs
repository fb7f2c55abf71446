//! Why a shader, a program or a uniform was refused.

use core::fmt::{self, Write};

use super::TEXTURE_UNITS;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// Why a shader did not compile or load, or a program did not link. It prints as its [`log`](Self::log).
pub struct Error {
    /// `None` when memory was too short to say more.
    log: Option<HeapVec<u8>>,
}

impl Error {
    pub(crate) fn from_log(log: HeapVec<u8>) -> Self {
        Self { log: Some(log).filter(|log| !log.is_empty()) }
    }

    #[inline(never)]
    pub(crate) fn new(platform: &'static dyn Platform, message: &dyn fmt::Display) -> Self {
        let mut log = HeapVec::new(platform);
        Self { log: writeln!(log, "{message}").ok().map(|()| log) }
    }

    /// The diagnostics, each line with its line break.
    pub fn log(&self) -> &str {
        self.log.as_ref().map_or("out of memory\n", HeapVec::as_str)
    }
}

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Self {
        Self { log: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.log().trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Error {}

/// Why a uniform was not set. Nothing changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum UniformError {
    #[error("program not linked")]
    NotLinked,
    #[error("the program has no such uniform, sampler or block")]
    NotFound,
    #[error("the uniform takes {}, not {given}", capacity(*each, *elements))]
    Count { each: u32, elements: u32, given: usize },
    #[error("the data must be whole words within the block's {bytes} bytes")]
    BlockRange { bytes: u32 },
    #[error("the texture unit must be below {TEXTURE_UNITS}")]
    Unit,
}

fn capacity(each: u32, elements: u32) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        write!(f, "{each} number{}", if each == 1 { "" } else { "s" })?;
        if elements == 1 { Ok(()) } else { write!(f, " for each of up to {elements} elements") }
    })
}
