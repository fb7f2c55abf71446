//! Uniform blocks that lie in buffers. A shader reads them there.

use crate::backend::{BufferVersion, Buffers};

/// Where a block starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BoundBlock {
    pub buffer: BufferVersion,
    pub offset: u32,
}

/// The blocks of one draw.
#[derive(Clone, Copy)]
pub(crate) struct Blocks<'a> {
    /// By the program's block index.
    pub bound: &'a [Option<BoundBlock>],
    pub buffers: Option<&'a Buffers>,
}

impl<'a> Blocks<'a> {
    #[cfg(any(test, feature = "ffi"))]
    pub const NONE: Self = Self { bound: &[], buffers: None };

    /// The bytes from a block's start to the end of its buffer. One that is not bound has none, and reads as zeros.
    pub(super) fn bytes(&self, block: u8) -> &'a [u8] {
        let found = || {
            let BoundBlock { buffer, offset } = (*self.bound.get(usize::from(block))?)?;
            self.buffers?.version(buffer)?.padded().get(offset as usize..)
        };
        found().unwrap_or_default()
    }
}
