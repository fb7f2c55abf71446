//! Where a draw finds its attributes and its indices.

use super::BufferId;
use crate::program::Slot;

/// How the components of an attribute are stored, little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
    /// Signed, with 16 bits after the point.
    Fixed,
    /// All four in one word: from the lowest bit, 10, 10, 10 and 2 bits.
    U10,
    /// The same, each with a sign.
    I10,
}

/// What a shader gets for stored integers. Floats and fixed-point numbers are always `Scaled`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// The same number, as a float.
    Scaled,
    /// A float from 0, or -1, to 1.
    Normalized,
    /// The integer itself.
    Integer,
}

/// A shader reads missing components as those of (0, 0, 0, 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VertexFormat {
    pub storage: Storage,
    pub reading: Reading,
    /// From 1 to 4, and 4 where they share a word.
    pub count: u8,
}

impl VertexFormat {
    pub const fn floats(count: u8) -> Self {
        Self { storage: Storage::F32, reading: Reading::Scaled, count }
    }

    pub const fn bytes(self) -> u32 {
        match self.storage {
            Storage::U8 | Storage::I8 => self.count as u32,
            Storage::U16 | Storage::I16 | Storage::F16 => 2 * self.count as u32,
            Storage::U32 | Storage::I32 | Storage::F32 | Storage::Fixed => 4 * self.count as u32,
            Storage::U10 | Storage::I10 => 4,
        }
    }
}

/// An attribute in a buffer, at any alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stream {
    pub buffer: BufferId,
    pub offset: u32,
    pub stride: u32,
    pub format: VertexFormat,
    /// How many instances share a value, or 0 if each vertex has its own.
    pub divisor: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attribute {
    /// The bits that every vertex reads.
    Constant(Slot),
    Stream(Stream),
}

impl Default for Attribute {
    fn default() -> Self {
        Self::Constant([0; 4])
    }
}

/// The bytes of one index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IndexSize {
    U8 = 1,
    U16 = 2,
    U32 = 4,
}

impl IndexSize {
    pub const fn bytes(self) -> u32 {
        self as u32
    }

    /// The largest index, which may stand for a restart.
    pub const fn restart_index(self) -> u32 {
        u32::MAX >> (32 - 8 * self.bytes())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Indices {
    pub buffer: BufferId,
    /// A multiple of the size.
    pub offset: u32,
    pub size: IndexSize,
    /// Whether [`IndexSize::restart_index`] ends a primitive, and names no vertex.
    pub restart: bool,
}
