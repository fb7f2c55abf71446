//! What a link may be asked beyond its two shaders.

use crate::mem::HeapVec;

/// The choices of a link. The default is that of `gfx3d`.
#[derive(Clone, Copy, Default)]
pub(crate) struct LinkOptions<'a> {
    pub interface: Interface,
    /// Locations for the attributes whose source gives none.
    pub attribute_bindings: &'a [AttributeBinding],
    /// The vertex outputs that transform feedback records, such as `color` or `weights[2]`.
    pub captured: &'a [HeapVec<u8>],
    pub capture_mode: CaptureMode,
}

/// Whose rules the attributes, uniforms and blocks of a program follow.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Interface {
    /// All that is declared is listed and placed, and blocks lie in their stage's slots.
    #[default]
    Declared,
    /// OpenGL's: only what code can reach is listed and placed, and blocks are read from bound buffers.
    Active,
}

pub(crate) struct AttributeBinding {
    pub name: HeapVec<u8>,
    pub location: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CaptureMode {
    /// All outputs go into one buffer.
    #[default]
    Interleaved,
    /// Each has a buffer of its own.
    Separate,
}
