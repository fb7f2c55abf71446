//! The numbers of VirGL's command stream.

use core::ops::{Index, IndexMut};

use crate::backend::{Component, Element, Format, Primitive, TextureKind};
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
    UniformBuffer,
    BindShader(Stage),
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
            Self::UniformBuffer => 27,
            Self::BindShader(_) => 31,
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
    pub const SCANOUT: u32 = 1 << 18;
}

/// The resource flag with which a scanout shows OpenGL's last row on top.
pub(super) const Y_0_TOP: u32 = 1;

pub(super) const BUFFER_TARGET: u32 = 0;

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

pub(super) fn format(format: Format) -> u32 {
    match format {
        Format::Bgra8 => 1,
        Format::Depth32Float => 18,
        Format::Depth24Stencil8 => 20,
        Format::R32Float => 28,
        Format::Rg32Float => 29,
        Format::Rgba32Float => 31,
        Format::R8 => 64,
        Format::Rg8 => 65,
        Format::Rgba8 => 67,
        Format::Rgba16Float => 94,
        Format::R32Uint => 193,
        Format::Rgba32Uint => 196,
        Format::R32Int => 197,
        Format::Rgba32Int => 200,
    }
}

/// The formats of one to four components are numbered in a row.
pub(super) fn vertex_format(element: Element) -> u32 {
    let single = match element.component {
        Component::F32 => 28,
        Component::Unorm16 => 48,
        Component::Snorm16 => 56,
        Component::Unorm8 => 64,
        Component::Snorm8 => 74,
        Component::U8 => 177,
        Component::I8 => 181,
        Component::U16 => 185,
        Component::I16 => 189,
        Component::U32 => 193,
        Component::I32 => 197,
    };
    single + u32::from(element.count) - 1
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
