//! The layout of a mesh's vertices.

use crate::backend::{Reading, Storage, VertexFormat};

/// How one component of an attribute is stored, little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
#[non_exhaustive]
pub enum Component {
    /// A float.
    F32,
    /// A byte, read as a float from 0 to 1.
    Unorm8,
    /// A signed byte, read as a float from -1 to 1.
    Snorm8,
    /// 16 bits, read as a float from 0 to 1.
    Unorm16,
    /// 16 signed bits, read as a float from -1 to 1.
    Snorm16,
    /// A byte, for an integer input.
    U8,
    /// A signed byte, for an integer input.
    I8,
    /// 16 bits, for an integer input.
    U16,
    /// 16 signed bits, for an integer input.
    I16,
    /// 32 bits, for an integer input.
    U32,
    /// 32 signed bits, for an integer input.
    I32,
}

/// One attribute of a vertex. A shader reads missing components as those of (0, 0, 0, 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// The input that it feeds.
    pub location: u8,
    /// How many components it has, from 1 to 4.
    pub count: u8,
    /// How each is stored.
    pub component: Component,
    /// Where it starts in the vertex, in bytes.
    pub offset: u32,
}

impl Element {
    /// `count` floats at `offset`.
    pub const fn floats(location: u8, count: u8, offset: u32) -> Self {
        Self { location, count, component: Component::F32, offset }
    }

    pub(super) const fn format(&self) -> VertexFormat {
        let (storage, reading) = match self.component {
            Component::F32 => (Storage::F32, Reading::Scaled),
            Component::Unorm8 => (Storage::U8, Reading::Normalized),
            Component::Snorm8 => (Storage::I8, Reading::Normalized),
            Component::Unorm16 => (Storage::U16, Reading::Normalized),
            Component::Snorm16 => (Storage::I16, Reading::Normalized),
            Component::U8 => (Storage::U8, Reading::Integer),
            Component::I8 => (Storage::I8, Reading::Integer),
            Component::U16 => (Storage::U16, Reading::Integer),
            Component::I16 => (Storage::I16, Reading::Integer),
            Component::U32 => (Storage::U32, Reading::Integer),
            Component::I32 => (Storage::I32, Reading::Integer),
        };
        VertexFormat { storage, reading, count: self.count }
    }
}

/// The attributes of interleaved vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout<'a> {
    /// The bytes from one vertex to the next.
    pub stride: u32,
    /// Each lies within the stride, and has a location of its own.
    pub elements: &'a [Element],
}
