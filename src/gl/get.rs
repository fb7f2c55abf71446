//! `glGet*`, `glIsEnabled` and the strings.

use core::ffi::CStr;

use super::Gl;
use super::buffer::{BufferTarget, IndexedTarget};
use super::consts::*;
use super::error::{Result, UNKNOWN_PARAMETER, invalid_enum, invalid_value};
use super::format::FORMATS;
use super::limits;
use super::texture::TextureTarget;
use super::value::{Value, Values, values};
use crate::device::BackendKind;

macro_rules! c_text {
    ($($part:expr),*) => {
        match CStr::from_bytes_with_nul(concat!($($part,)* "\0").as_bytes()) {
            Ok(text) => text,
            Err(_) => panic!("a NUL in a string"),
        }
    };
}

macro_rules! extensions {
    ($($name:ident)*) => {
        const EXTENSION_NAMES: &[&CStr] = &[$(c_text!(stringify!($name))),*];
        /// The last has a space after it too, for programs that search for a name and a space.
        const EXTENSION_STRING: &CStr = c_text!($(stringify!($name), " "),*);
    };
}

extensions! {
    GL_ANGLE_instanced_arrays
    GL_EXT_blend_minmax
    GL_EXT_color_buffer_float
    GL_EXT_color_buffer_half_float
    GL_EXT_compressed_ETC1_RGB8_sub_texture
    GL_EXT_discard_framebuffer
    GL_EXT_draw_buffers
    GL_EXT_float_blend
    GL_EXT_frag_depth
    GL_EXT_instanced_arrays
    GL_EXT_map_buffer_range
    GL_EXT_occlusion_query_boolean
    GL_EXT_read_format_bgra
    GL_EXT_shader_texture_lod
    GL_EXT_texture_format_BGRA8888
    GL_EXT_texture_rg
    GL_EXT_texture_storage
    GL_EXT_unpack_subimage
    GL_KHR_debug
    GL_NV_fbo_color_attachments
    GL_NV_pack_subimage
    GL_OES_compressed_ETC1_RGB8_texture
    GL_OES_depth24
    GL_OES_depth_texture
    GL_OES_depth_texture_cube_map
    GL_OES_element_index_uint
    GL_OES_fbo_render_mipmap
    GL_OES_fragment_precision_high
    GL_OES_mapbuffer
    GL_OES_packed_depth_stencil
    GL_OES_rgb8_rgba8
    GL_OES_standard_derivatives
    GL_OES_surfaceless_context
    GL_OES_texture_3D
    GL_OES_texture_float
    GL_OES_texture_float_linear
    GL_OES_texture_half_float
    GL_OES_texture_half_float_linear
    GL_OES_texture_npot
    GL_OES_vertex_array_object
    GL_OES_vertex_half_float
}

const VERSION_STRING: &CStr = c_text!("OpenGL ES 3.0 chrisgfx ", env!("CARGO_PKG_VERSION"));

pub(crate) fn indexed_string(name: u32, index: u32) -> Result<&'static CStr> {
    if name != EXTENSIONS {
        return Err(invalid_enum("only GL_EXTENSIONS has indexed strings"));
    }
    EXTENSION_NAMES.get(index as usize).copied().ok_or(invalid_value("there are not so many extensions"))
}

/// What is the same in every context.
fn constant(parameter: u32) -> Option<Values> {
    let compressed = FORMATS.iter().filter(|format| format.is_compressed());
    let uniform_components = 4 * limits::UNIFORM_VECTORS;
    let one: Value = match parameter {
        ALIASED_LINE_WIDTH_RANGE => return Some(values([1.0, limits::LINE_WIDTH])),
        ALIASED_POINT_SIZE_RANGE => return Some(values([1.0, limits::POINT_SIZE])),
        MAX_VIEWPORT_DIMS => return Some(values([limits::VIEWPORT_SIZE; 2])),
        COMPRESSED_TEXTURE_FORMATS => return Some(compressed.map(|format| format.name.into()).collect()),
        SHADER_BINARY_FORMATS | PROGRAM_BINARY_FORMATS => return Some(Values::new()),
        NUM_COMPRESSED_TEXTURE_FORMATS => compressed.count().into(),
        NUM_EXTENSIONS => EXTENSION_NAMES.len().into(),
        MAJOR_VERSION => 3.into(),
        MINOR_VERSION | NUM_SHADER_BINARY_FORMATS | NUM_PROGRAM_BINARY_FORMATS | MAX_SERVER_WAIT_TIMEOUT => 0.into(),
        SHADER_COMPILER => true.into(),
        SUBPIXEL_BITS => limits::SUBPIXEL_BITS.into(),
        MAX_ELEMENT_INDEX => i32::MAX.into(),
        MAX_ELEMENTS_INDICES | MAX_ELEMENTS_VERTICES => (1 << 20).into(),
        MAX_TEXTURE_LOD_BIAS => limits::LOD_BIAS.into(),
        MAX_ARRAY_TEXTURE_LAYERS => limits::ARRAY_LAYERS.into(),
        MAX_DRAW_BUFFERS | MAX_COLOR_ATTACHMENTS => limits::DRAW_BUFFERS.into(),
        MAX_SAMPLES => limits::SAMPLES.into(),
        MAX_VERTEX_ATTRIBS => limits::VERTEX_ATTRIBUTES.into(),
        MAX_VERTEX_UNIFORM_VECTORS | MAX_FRAGMENT_UNIFORM_VECTORS => limits::UNIFORM_VECTORS.into(),
        MAX_VERTEX_UNIFORM_COMPONENTS | MAX_FRAGMENT_UNIFORM_COMPONENTS => uniform_components.into(),
        MAX_VERTEX_UNIFORM_BLOCKS | MAX_FRAGMENT_UNIFORM_BLOCKS => limits::STAGE_UNIFORM_BLOCKS.into(),
        MAX_COMBINED_UNIFORM_BLOCKS | MAX_UNIFORM_BUFFER_BINDINGS => limits::UNIFORM_BUFFER_BINDINGS.into(),
        MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS | MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS => {
            (uniform_components + limits::STAGE_UNIFORM_BLOCKS as u32 * limits::UNIFORM_BLOCK_BYTES / 4).into()
        }
        MAX_UNIFORM_BLOCK_SIZE => limits::UNIFORM_BLOCK_BYTES.into(),
        UNIFORM_BUFFER_OFFSET_ALIGNMENT => limits::UNIFORM_BUFFER_ALIGNMENT.into(),
        MAX_VARYING_VECTORS => limits::VARYING_VECTORS.into(),
        MAX_VARYING_COMPONENTS | MAX_VERTEX_OUTPUT_COMPONENTS | MAX_FRAGMENT_INPUT_COMPONENTS => {
            (4 * limits::VARYING_VECTORS).into()
        }
        MAX_TEXTURE_IMAGE_UNITS | MAX_VERTEX_TEXTURE_IMAGE_UNITS => limits::STAGE_TEXTURE_UNITS.into(),
        MAX_COMBINED_TEXTURE_IMAGE_UNITS => limits::TEXTURE_UNITS.into(),
        MIN_PROGRAM_TEXEL_OFFSET => (*limits::TEXEL_OFFSETS.start()).into(),
        MAX_PROGRAM_TEXEL_OFFSET => (*limits::TEXEL_OFFSETS.end()).into(),
        MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS => limits::FEEDBACK_BUFFERS.into(),
        MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS => limits::FEEDBACK_COMPONENTS.into(),
        MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS => limits::FEEDBACK_COMPONENTS.into(),
        _ => return None,
    };
    Some(values([one]))
}

impl Gl<'_> {
    pub fn string(&mut self, name: u32) -> Result<&'static CStr> {
        Ok(match name {
            VENDOR => c"chrisgfx",
            RENDERER if self.device.backend() == BackendKind::Virgl => c"chrisgfx (VirGL)",
            RENDERER => c"chrisgfx (software)",
            VERSION => VERSION_STRING,
            SHADING_LANGUAGE_VERSION => c"OpenGL ES GLSL ES 3.00",
            EXTENSIONS => EXTENSION_STRING,
            _ => return Err(invalid_enum("the string's name is unknown")),
        })
    }

    /// What `glEnable` and `glDisable` set.
    pub fn switch(&mut self, capability: u32) -> Result<&mut bool> {
        self.state.plan.raster_changed();
        let switch = self.state.raster.switch(capability).or_else(|| self.state.debug.switch(capability));
        switch.ok_or(invalid_enum("the capability is unknown"))
    }

    pub fn get(&mut self, parameter: u32) -> Result<Values> {
        if let Some(values) = self.state.raster.get(parameter).or_else(|| constant(parameter)) {
            return Ok(values);
        }
        if let Some(value) = self.state.pixel_stores.parameter(parameter) {
            return Ok(values([*value]));
        }
        if let Some(value) = self.state.debug.get(parameter) {
            return Ok(values([value]));
        }
        if let Ok(enabled) = self.switch(parameter) {
            return Ok(values([*enabled]));
        }
        match self.binding(parameter) {
            Some(name) => Ok(values([name])),
            None => Ok(values([self.framebuffer_value(parameter)?])),
        }
    }

    fn binding(&self, parameter: u32) -> Option<u32> {
        let state = &self.state;
        let objects = &self.objects;
        let buffer = |target| objects.buffers.name_of(self.bound_buffer(target));
        let texture = |target| objects.textures.name(self.bound_texture(target));
        Some(match parameter {
            ARRAY_BUFFER_BINDING => buffer(BufferTarget::Array),
            ELEMENT_ARRAY_BUFFER_BINDING => buffer(BufferTarget::ElementArray),
            COPY_READ_BUFFER_BINDING => buffer(BufferTarget::CopyRead),
            COPY_WRITE_BUFFER_BINDING => buffer(BufferTarget::CopyWrite),
            PIXEL_PACK_BUFFER_BINDING => buffer(BufferTarget::PixelPack),
            PIXEL_UNPACK_BUFFER_BINDING => buffer(BufferTarget::PixelUnpack),
            TRANSFORM_FEEDBACK_BUFFER_BINDING => buffer(BufferTarget::Feedback),
            UNIFORM_BUFFER_BINDING => buffer(BufferTarget::Uniform),
            TEXTURE_BINDING_2D => texture(TextureTarget::D2),
            TEXTURE_BINDING_3D => texture(TextureTarget::D3),
            TEXTURE_BINDING_2D_ARRAY => texture(TextureTarget::D2Array),
            TEXTURE_BINDING_CUBE_MAP => texture(TextureTarget::Cube),
            ACTIVE_TEXTURE => TEXTURE0 + state.active_unit as u32,
            SAMPLER_BINDING => objects.samplers.name_of(state.units[state.active_unit].sampler),
            CURRENT_PROGRAM => state.program.map_or(0, |program| objects.programs.name(program)),
            VERTEX_ARRAY_BINDING => state.vertex_arrays.name(state.vertex_array),
            RENDERBUFFER_BINDING => objects.renderbuffers.name_of(state.renderbuffer),
            DRAW_FRAMEBUFFER_BINDING => state.framebuffers.name(state.draw_framebuffer),
            READ_FRAMEBUFFER_BINDING => state.framebuffers.name(state.read_framebuffer),
            TRANSFORM_FEEDBACK_BINDING => state.feedbacks.name(state.feedback),
            TRANSFORM_FEEDBACK_ACTIVE => self.feedback_is_active().into(),
            TRANSFORM_FEEDBACK_PAUSED => (self.feedback_is_active() && !self.feedback_is_running()).into(),
            MAX_TEXTURE_SIZE | MAX_CUBE_MAP_TEXTURE_SIZE | MAX_RENDERBUFFER_SIZE => self.largest(TextureTarget::D2),
            MAX_3D_TEXTURE_SIZE => self.largest(TextureTarget::D3),
            _ => return None,
        })
    }

    pub fn get_indexed(&mut self, parameter: u32, index: u32) -> Result<Value> {
        let target = match parameter {
            UNIFORM_BUFFER_BINDING | UNIFORM_BUFFER_START | UNIFORM_BUFFER_SIZE => IndexedTarget::Uniform,
            TRANSFORM_FEEDBACK_BUFFER_BINDING | TRANSFORM_FEEDBACK_BUFFER_START | TRANSFORM_FEEDBACK_BUFFER_SIZE => {
                IndexedTarget::Feedback
            }
            _ => return Err(UNKNOWN_PARAMETER),
        };
        let range = *self.indexed_buffer(target, index)?;
        Ok(match parameter {
            UNIFORM_BUFFER_START | TRANSFORM_FEEDBACK_BUFFER_START => range.offset.into(),
            UNIFORM_BUFFER_SIZE | TRANSFORM_FEEDBACK_BUFFER_SIZE => range.len.unwrap_or(0).into(),
            _ => self.objects.buffers.name_of(range.buffer).into(),
        })
    }
}
