//! The limits that do not depend on [`Limits`](crate::Limits).

pub(crate) const VERTEX_ATTRIBUTES: usize = crate::limits::MAX_ATTRIBUTES;
/// Samplers of one stage.
pub(crate) const STAGE_TEXTURE_UNITS: usize = crate::limits::MAX_SAMPLERS;
pub(crate) const TEXTURE_UNITS: usize = 2 * STAGE_TEXTURE_UNITS;
/// Draw buffers, and colour attachments.
pub(crate) const DRAW_BUFFERS: usize = crate::limits::MAX_COLOR_OUTPUTS;
pub(crate) const SAMPLES: u32 = 4;

/// Four-component uniforms of one stage, outside blocks.
pub(crate) const UNIFORM_VECTORS: u32 = 1024;
pub(crate) const VARYING_VECTORS: u32 = 16;
pub(crate) const STAGE_UNIFORM_BLOCKS: usize = crate::limits::MAX_STAGE_BLOCKS;
pub(crate) const UNIFORM_BUFFER_BINDINGS: usize = crate::limits::MAX_UNIFORM_BLOCKS;
pub(crate) const UNIFORM_BLOCK_BYTES: u32 = crate::limits::MAX_BLOCK_BYTES;
pub(crate) const UNIFORM_BUFFER_ALIGNMENT: usize = crate::backend::BufferRange::BLOCK_ALIGNMENT as usize;
pub(crate) const TEXEL_OFFSETS: core::ops::RangeInclusive<i32> = -8..=7;

pub(crate) const FEEDBACK_BUFFERS: usize = crate::limits::MAX_CAPTURE_BUFFERS;
pub(crate) const FEEDBACK_COMPONENTS: u32 = crate::limits::MAX_CAPTURE_COMPONENTS;

/// Texels along a side of a 3D texture.
pub(crate) const VOLUME_SIZE: u32 = 512;
pub(crate) const ARRAY_LAYERS: u32 = 256;
pub(crate) const VIEWPORT_SIZE: u32 = 8192;
pub(crate) const LOD_BIAS: f32 = 16.0;
pub(crate) const LINE_WIDTH: f32 = 255.0;
pub(crate) const POINT_SIZE: f32 = 255.0;
pub(crate) const SUBPIXEL_BITS: u32 = 4;
