//! Untyped bytes: vertices, indices and uniform blocks.

use core::ops::Range;

use super::Batch;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// How often a mesh will change, which decides how a GPU's copy is updated.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Usage {
    /// Rarely.
    #[default]
    Static,
    /// Now and then.
    Dynamic,
    /// For nearly every draw.
    Stream,
}

/// What a write leaves of the bytes outside its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    /// They stay as they are, and earlier draws may still read the range.
    Kept,
    /// They stay as they are, and no earlier draw that is still under way reads the range.
    KeptUnsynchronized,
    /// No later draw needs them. The length and the usage may have changed too.
    Discarded,
}

pub(crate) struct Buffer {
    pub usage: Usage,
    /// No other contents in its store ever have this number.
    pub revision: u64,
    /// The last batch that reads it, and the part that it reads.
    pub read_by: Batch,
    pub read_range: Range<u32>,
    padded: HeapVec<u8>,
}

impl Buffer {
    /// Spare bytes at the end, so that a wide load can start at any byte.
    pub const PADDING: usize = 32;
    /// Offsets fit in a signed lane.
    pub const MOST_BYTES: u32 = i32::MAX as u32 - Self::PADDING as u32;

    /// `len` zeros.
    pub fn new(platform: &'static dyn Platform, len: u32, usage: Usage) -> Result<Self, OutOfMemory> {
        let padded = HeapVec::zeroed(platform, len as usize + Self::PADDING)?;
        Ok(Self { usage, revision: 0, read_by: Batch::NEVER, read_range: 0..0, padded })
    }

    pub fn len(&self) -> u32 {
        (self.padded.len() - Self::PADDING) as u32
    }

    pub fn capacity(&self) -> u32 {
        (self.padded.capacity() - Self::PADDING) as u32
    }

    /// Changes the length. Bytes that it had before may show again.
    pub fn set_len(&mut self, len: u32) -> Result<(), OutOfMemory> {
        self.padded.resize(len as usize + Self::PADDING, 0)
    }

    /// Aligned to 16 bytes.
    pub fn bytes(&self) -> &[u8] {
        &self.padded[..self.len() as usize]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let len = self.len() as usize;
        &mut self.padded[..len]
    }

    /// The bytes, and then [`Self::PADDING`].
    pub fn padded(&self) -> &[u8] {
        &self.padded
    }
}
