//! Vertices, indices and their layout.

use super::MAX_ATTRIBUTES;
use crate::mem::Buffer;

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

impl Component {
    pub(crate) const fn bytes(self) -> u32 {
        match self {
            Self::Unorm8 | Self::Snorm8 | Self::U8 | Self::I8 => 1,
            Self::Unorm16 | Self::Snorm16 | Self::U16 | Self::I16 => 2,
            Self::F32 | Self::U32 | Self::I32 => 4,
        }
    }

    pub(crate) const fn is_integer(self) -> bool {
        matches!(self, Self::U8 | Self::I8 | Self::U16 | Self::I16 | Self::U32 | Self::I32)
    }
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
}

/// The attributes of interleaved vertices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout<'a> {
    /// The bytes from one vertex to the next.
    pub stride: u32,
    /// Each lies within the stride, and has a location of its own.
    pub elements: &'a [Element],
}

pub(crate) enum IndexBuffer {
    None,
    U16(Buffer<u16>),
    U32(Buffer<u32>),
}

/// The contents of a mesh, checked: elements lie within the stride, and indices name vertices.
pub(crate) struct MeshData {
    pub usage: Usage,
    /// Changes with the contents.
    pub revision: u64,
    pub stride: u32,
    pub elements: heapless::Vec<Element, MAX_ATTRIBUTES>,
    pub vertex_count: u32,
    /// `vertex_count` times `stride` bytes, then [`Self::PADDING`].
    pub vertices: Buffer<u8>,
    pub indices: IndexBuffer,
}

impl MeshData {
    /// Zeros after the last vertex, so that any element can be fetched with one wide load.
    pub const PADDING: usize = 32;
}
