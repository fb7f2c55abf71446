//! The numbers of VirGL's command stream.

use core::ops::{Index, IndexMut};

use crate::backend::{Primitive, Storage, TextureKind, VertexFormat};
use crate::program::PerStage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Command {
    Create(Object),
    Bind(Object),
    Destroy(Object),
    Viewport,
    Framebuffer,
    VertexBuffers,
    Clear,
    Draw,
    InlineWrite,
    SamplerViews(Stage),
    IndexBuffer,
    Constants,
    StencilReference,
    BlendColor,
    Scissor,
    Blit,
    SamplerStates(Stage),
    BeginQuery,
    EndQuery,
    QueryResult,
    SampleMask,
    /// With the index of the buffer.
    UniformBuffer(Stage, u8),
    BindShader(Stage),
    ShaderBuffers(Stage),
    MemoryBarrier,
    EmptyFramebuffer,
    CopyTransfer,
    LinkShaders,
}

impl Command {
    /// The word before the command's `words` words.
    pub fn header(self, words: usize) -> u32 {
        let number = match self {
            Self::Create(object) => 1 | (object as u32) << 8,
            Self::Bind(object) => 2 | (object as u32) << 8,
            Self::Destroy(object) => 3 | (object as u32) << 8,
            Self::Viewport => 4,
            Self::Framebuffer => 5,
            Self::VertexBuffers => 6,
            Self::Clear => 7,
            Self::Draw => 8,
            Self::InlineWrite => 9,
            Self::SamplerViews(_) => 10,
            Self::IndexBuffer => 11,
            Self::Constants => 12,
            Self::StencilReference => 13,
            Self::BlendColor => 14,
            Self::Scissor => 15,
            Self::Blit => 16,
            Self::SamplerStates(_) => 18,
            Self::BeginQuery => 19,
            Self::EndQuery => 20,
            Self::QueryResult => 21,
            Self::SampleMask => 24,
            Self::UniformBuffer(..) => 27,
            Self::BindShader(_) => 31,
            Self::ShaderBuffers(_) => 34,
            Self::MemoryBarrier => 36,
            Self::EmptyFramebuffer => 38,
            Self::CopyTransfer => 45,
            Self::LinkShaders => 52,
        };
        number | (words as u32) << 16
    }
}

/// What a context can hold under a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Object {
    Blend = 1,
    Rasterizer,
    DepthStencil,
    Shader,
    VertexElements,
    SamplerView,
    SamplerState,
    Surface,
    Query,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Vertex,
    Fragment,
}

impl Stage {
    pub const BOTH: [Self; 2] = [Self::Vertex, Self::Fragment];
}

impl<T> Index<Stage> for PerStage<T> {
    type Output = T;

    fn index(&self, stage: Stage) -> &T {
        match stage {
            Stage::Vertex => &self.vertex,
            Stage::Fragment => &self.fragment,
        }
    }
}

impl<T> IndexMut<Stage> for PerStage<T> {
    fn index_mut(&mut self, stage: Stage) -> &mut T {
        match stage {
            Stage::Vertex => &mut self.vertex,
            Stage::Fragment => &mut self.fragment,
        }
    }
}

/// What a resource is used for.
pub(super) mod bind {
    pub const DEPTH_STENCIL: u32 = 1;
    pub const RENDER_TARGET: u32 = 1 << 1;
    pub const SAMPLER_VIEW: u32 = 1 << 3;
    /// A buffer takes exactly one flag, and then serves for indices and uniforms as well.
    pub const VERTEX_BUFFER: u32 = 1 << 4;
    /// A buffer in the guest's memory, for the results of queries.
    pub const CUSTOM: u32 = 1 << 17;
    pub const SCANOUT: u32 = 1 << 18;
}

pub(super) const BUFFER_TARGET: u32 = 0;
/// Single bytes.
pub(super) const BUFFER_FORMAT: u32 = 64;

pub(super) fn target(kind: TextureKind) -> u32 {
    match kind {
        TextureKind::D1 => 1,
        TextureKind::D2 => 2,
        TextureKind::D3 => 3,
        TextureKind::Cube => 4,
        TextureKind::D1Array => 6,
        TextureKind::D2Array => 7,
    }
}

/// The formats of one to four components are numbered in a row.
pub(super) fn vertex_format(format: VertexFormat) -> u32 {
    // Scaled, normalised and integer.
    let singles = match format.storage {
        Storage::U8 => [69, 64, 177],
        Storage::I8 => [82, 74, 181],
        Storage::U16 => [52, 48, 185],
        Storage::I16 => [60, 56, 189],
        Storage::U32 => [36, 32, 193],
        Storage::I32 => [44, 40, 197],
        Storage::F16 => [91; 3],
        Storage::F32 => [28; 3],
        Storage::Fixed => [87; 3],
        Storage::U10 => return [123, 8, 253][format.reading as usize],
        Storage::I10 => return [172, 173, 172][format.reading as usize],
    };
    singles[format.reading as usize] + u32::from(format.count) - 1
}

pub(super) fn primitive(primitive: Primitive) -> u32 {
    match primitive {
        Primitive::Points => 0,
        Primitive::Lines => 1,
        Primitive::LineLoop => 2,
        Primitive::LineStrip => 3,
        Primitive::Triangles => 4,
        Primitive::TriangleStrip => 5,
        Primitive::TriangleFan => 6,
    }
}

/// Builds a word from fields, each given as its value and its lowest bit.
pub(super) fn pack<const N: usize>(fields: [(u32, u32); N]) -> u32 {
    fields.iter().fold(0, |word, (value, shift)| word | value << shift)
}
