//! What each context has for itself.

use super::Gl;
use super::buffer::{Buffer, BufferBinding, BufferTarget};
use super::debug::Debug;
use super::error::{Code, Result};
use super::feedback::Feedback;
use super::framebuffer::Framebuffer;
use super::limits::{TEXTURE_UNITS, UNIFORM_BUFFER_BINDINGS, VERTEX_ATTRIBUTES};
use super::pixels::PixelStores;
use super::plan::Plan;
use super::program;
use super::query::Queries;
use super::raster::Raster;
use super::renderbuffer::Renderbuffer;
use super::sampling::Sampling;
use super::table::{Id, Table};
use super::texture::{Texture, TextureTarget};
use super::vertex_array::{Constant, VertexArray};
use crate::backend::ContextId;
use crate::mem::{Boxed, HeapVec};
use crate::platform::Platform;

#[derive(Clone, Copy, Default)]
pub(crate) struct Unit {
    /// By target. `None` stands for the default texture.
    pub(super) textures: [Option<Id<Texture>>; TextureTarget::COUNT],
    pub sampler: Option<Id<Sampling>>,
}

/// Every id of a shared object in here holds a reference. The context's own objects are unbound before they go.
pub(crate) struct State {
    pub id: ContextId,
    /// The first since `glGetError`.
    pub error: Option<Code>,
    pub(super) raster: Raster,
    pub(super) plan: Plan,
    pub queries: Queries,
    pub debug: Debug,
    pub pixel_stores: PixelStores,
    pub program: Option<Id<program::Object>>,

    /// By target. That of indices is unused: the vertex array has it.
    pub(super) buffers: [Option<Id<Buffer>>; BufferTarget::COUNT],
    pub(super) uniform_buffers: HeapVec<BufferBinding>,
    pub vertex_arrays: Table<VertexArray>,
    pub(super) vertex_array: Id<VertexArray>,
    pub(super) default_vertex_array: Id<VertexArray>,
    /// The values of attributes whose arrays are disabled.
    pub(super) constants: HeapVec<Constant>,
    pub feedbacks: Table<Feedback>,
    pub(super) feedback: Id<Feedback>,
    pub(super) default_feedback: Id<Feedback>,

    pub units: HeapVec<Unit>,
    pub(super) active_unit: usize,
    /// By target.
    pub(super) default_textures: [Id<Texture>; TextureTarget::COUNT],

    pub(super) renderbuffer: Option<Id<Renderbuffer>>,
    pub framebuffers: Table<Framebuffer>,
    pub(super) draw_framebuffer: Id<Framebuffer>,
    pub(super) read_framebuffer: Id<Framebuffer>,
    /// Framebuffer 0 is two, since EGL may draw to one surface and read from another.
    pub(super) draw_surface: Id<Framebuffer>,
    pub(super) read_surface: Id<Framebuffer>,
    pub(super) has_had_surface: bool,
}

impl State {
    /// It takes over a reference to each default texture.
    #[inline(never)]
    pub(super) fn new(
        platform: &'static dyn Platform,
        id: ContextId,
        default_textures: [Id<Texture>; TextureTarget::COUNT],
        debug: bool,
    ) -> Result<Boxed<Self>> {
        let mut vertex_arrays = Table::new(platform);
        let mut feedbacks = Table::new(platform);
        let mut framebuffers = Table::new(platform);
        let vertex_array = vertex_arrays.insert_default(0)?;
        let feedback = feedbacks.insert_default(0)?;
        let draw_surface = framebuffers.insert(0, Framebuffer::for_surfaces())?;
        let read_surface = framebuffers.insert(0, Framebuffer::for_surfaces())?;
        let state = Self {
            id,
            error: None,
            raster: Raster::new(),
            plan: Plan::new(platform)?,
            queries: Queries::new(platform),
            debug: Debug::new(platform, debug),
            pixel_stores: PixelStores::DEFAULT,
            program: None,
            buffers: [None; _],
            uniform_buffers: HeapVec::filled(platform, UNIFORM_BUFFER_BINDINGS, BufferBinding::default())?,
            vertex_arrays,
            vertex_array,
            default_vertex_array: vertex_array,
            constants: HeapVec::filled(platform, VERTEX_ATTRIBUTES, Constant::Floats([0.0, 0.0, 0.0, 1.0]))?,
            feedbacks,
            feedback,
            default_feedback: feedback,
            units: HeapVec::filled(platform, TEXTURE_UNITS, Unit::default())?,
            active_unit: 0,
            default_textures,
            renderbuffer: None,
            framebuffers,
            draw_framebuffer: draw_surface,
            read_framebuffer: read_surface,
            draw_surface,
            read_surface,
            has_had_surface: false,
        };
        Ok(Boxed::new(platform, state)?)
    }

    #[inline]
    pub(super) fn texture_at(&self, unit: usize, target: TextureTarget) -> Id<Texture> {
        self.units[unit].textures[target as usize].unwrap_or(self.default_textures[target as usize])
    }
}

impl Gl<'_> {
    /// The fixed-function state, to be changed.
    #[inline]
    pub fn raster(&mut self) -> &mut Raster {
        self.state.plan.raster_changed();
        &mut self.state.raster
    }

    /// Lets go of everything that the context holds in its share group. Nothing may use the context afterwards.
    pub(super) fn release_context(&mut self) {
        self.release_queries();
        while let Some(framebuffer) = self.state.framebuffers.pop() {
            self.release_attachments(&framebuffer);
        }
        while let Some(vertex_array) = self.state.vertex_arrays.pop() {
            vertex_array.buffers().for_each(|buffer| self.release_buffer(buffer));
        }
        while let Some(feedback) = self.state.feedbacks.pop() {
            self.release_feedback(&feedback);
        }
        while let Some(binding) = self.state.uniform_buffers.pop() {
            self.release_buffer(binding.buffer);
        }
        while let Some(unit) = self.state.units.pop() {
            unit.textures.into_iter().flatten().for_each(|texture| self.release_texture(texture));
            if let Some(sampler) = unit.sampler {
                self.objects.samplers.release(sampler);
            }
        }
        self.state.buffers.into_iter().for_each(|buffer| self.release_buffer(buffer));
        self.state.default_textures.into_iter().for_each(|texture| self.release_texture(texture));
        if let Some(renderbuffer) = self.state.renderbuffer {
            self.release_renderbuffer(renderbuffer);
        }
        if let Some(program) = self.state.program {
            self.release_program(program);
        }
    }
}
