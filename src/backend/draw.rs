//! One clear, draw or blit, as plain data.

use core::ops::Range;

use super::{
    Attribute, BufferId, ColorMask, ContextId, Filter, ImageId, Indices, MAX_ATTRIBUTES, MAX_COLOR_OUTPUTS, Primitive,
    ProgramId, QueryId, Rect, Sampler, State,
};
use crate::program::{PerStage, Slot};

/// One rectangle of an image, to draw into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attachment {
    pub image: ImageId,
    pub level: u32,
    /// The layer, cube face or slice.
    pub layer: u32,
}

/// Distinct attachments with equally many samples, each at least `width` by `height`. They may be parts of one image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Framebuffer {
    pub width: u32,
    pub height: u32,
    /// By the location of the fragment output.
    pub colors: [Option<Attachment>; MAX_COLOR_OUTPUTS],
    /// In a depth format, with or without stencil.
    pub depth: Option<Attachment>,
}

impl Framebuffer {
    /// The colours, and then the depth.
    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        // Every draw goes through this often, and a chain under `flatten` is not inlined.
        self.colors.iter().filter_map(Option::as_ref).chain(&self.depth)
    }

    pub fn whole(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }
}

pub(crate) struct Clear<'a> {
    pub context: ContextId,
    pub framebuffer: &'a Framebuffer,
    /// For each colour attachment, the bits that a shader would write.
    pub colors: [Option<Slot>; MAX_COLOR_OUTPUTS],
    pub color_mask: ColorMask,
    /// From 0 to 1.
    pub depth: Option<f32>,
    pub stencil: Option<u8>,
    /// The bits of the stencil that change.
    pub stencil_mask: u8,
    /// Inside the framebuffer, and not empty. `None` is all of it.
    pub scissor: Option<Rect>,
}

/// What a look-up gives in one of its components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Swizzle {
    Red,
    Green,
    Blue,
    Alpha,
    Zero,
    One,
}

impl Swizzle {
    pub const IDENTITY: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];
}

/// A texture with one sample, whose kind and format suit the sampler that reads it. None of these levels is attached
/// to the framebuffer, though others of the image may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Binding {
    pub image: ImageId,
    /// The level that the shader knows as 0.
    pub first_level: u8,
    pub last_level: u8,
    pub swizzle: [Swizzle; 4],
    /// `compare` is set exactly for a shadow sampler, and filters are nearest for an integer format.
    pub sampler: Sampler,
}

impl Binding {
    pub fn levels(&self) -> Range<u32> {
        self.first_level.into()..u32::from(self.last_level) + 1
    }
}

/// Some bytes of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BufferRange {
    pub buffer: BufferId,
    /// A multiple of 4, and for a uniform block of [`Self::BLOCK_ALIGNMENT`].
    pub offset: u32,
    pub len: u32,
}

impl BufferRange {
    /// The most that a host's OpenGL may ask.
    pub const BLOCK_ALIGNMENT: u32 = 256;

    pub fn range(&self) -> Range<usize> {
        self.offset as usize..self.offset as usize + self.len as usize
    }
}

/// The state of rasterisation that only OpenGL ES can change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Raster {
    /// The depths of the near and of the far plane, each from 0 to 1.
    pub depth_range: [f32; 2],
    pub line_width: f32,
    /// A bit for each sample that may be covered. Like the next, it has no effect on attachments with one sample.
    pub sample_mask: u8,
    pub alpha_to_coverage: bool,
}

impl Raster {
    pub const DEFAULT: Self =
        Self { depth_range: [0.0, 1.0], line_width: 1.0, sample_mask: u8::MAX, alpha_to_coverage: false };
}

pub(crate) struct Draw<'a> {
    pub context: ContextId,
    pub framebuffer: &'a Framebuffer,
    pub program: ProgramId,
    /// Exactly the slots of each stage. They may change as soon as the call returns.
    pub uniforms: PerStage<&'a [Slot]>,
    /// Equal numbers in one program mean equal uniforms.
    pub uniform_revisions: PerStage<u64>,
    /// By the program's block index. Each block that the code reads has a range that is long enough.
    pub blocks: &'a [Option<BufferRange>],
    /// By each stage's sampler number. A sampler without a texture reads zeros.
    pub textures: PerStage<&'a [Option<Binding>]>,
    /// Its scissor is inside the framebuffer and not empty.
    pub state: &'a State,
    pub raster: &'a Raster,
    /// It may reach outside the framebuffer, by 16384 at most.
    pub viewport: Rect,
    pub primitive: Primitive,
    /// By location. Every stream has all the vertices, or instances, that the draw names.
    pub attributes: &'a [Attribute; MAX_ATTRIBUTES],
    pub indices: Option<Indices>,
    /// The first index, or without indices the first vertex. No vertex has a number above `i32::MAX`.
    pub first: u32,
    /// Whole primitives only, and at least one, unless indices may restart.
    pub count: u32,
    /// At least 1.
    pub instances: u32,
    /// What takes note if a sample passes all tests.
    pub query: Option<QueryId>,
}

impl<'a> Draw<'a> {
    /// The textures of both stages.
    pub fn bindings(&self) -> impl Iterator<Item = &'a Binding> + use<'a> {
        self.textures.vertex.iter().chain(self.textures.fragment).filter_map(Option::as_ref)
    }
}

bitflags::bitflags! {
    /// What a blit copies.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Aspects: u8 {
        const COLOR = 1;
        const DEPTH = 2;
        const STENCIL = 4;
    }
}

/// Two corners of a rectangle, each as x and y. It is mirrored where `end` is less than `start`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Corners {
    pub start: [i32; 2],
    pub end: [i32; 2],
}

/// A copy that may scale, mirror, convert or resolve, as `glBlitFramebuffer` does.
pub(crate) struct Blit {
    pub context: ContextId,
    /// With several samples, `from` equals `to`.
    pub source: Attachment,
    /// Not empty. Pixels whose centre falls outside the source's level are left alone.
    pub from: Corners,
    /// Another attachment, with one sample, whose format has the same scalar. For depth and stencil, the same format.
    pub target: Attachment,
    /// Not empty.
    pub to: Corners,
    /// The only pixels that may change: inside the target's level, and not empty.
    pub scissor: Rect,
    /// Nearest, but for float and normalised colours.
    pub filter: Filter,
    pub aspects: Aspects,
}
