//! One draw: whatever differs from the last, and the command itself.

use zerocopy::IntoBytes;

use super::caps::require;
use super::framebuffer::Targets;
use super::programs::Program;
use super::protocol::{self, Command, Object, Stage, pack};
use super::session::stored;
use super::upload::Hazard;
use super::{ResourceId, Session, state};
use crate::backend::{Draw, Error, Indices, Primitive, Raster, Rect, State, Store};
use crate::limits::{MAX_UNIFORM_BLOCKS, SLOT_BYTES};
use crate::program::Slot;
use crate::target::tgsi::{FIRST_BLOCK_BUFFER, SLOTS_BUFFER};

/// The vertices or indices of one draw command.
pub(super) struct Span {
    pub primitive: Primitive,
    pub indices: Option<Indices>,
    /// The first vertex, where there are no indices.
    pub first: u32,
    pub count: u32,
    pub instances: u32,
}

impl Session<'_> {
    /// Makes all that `draw` needs on the GPU. That disturbs what is bound, and may replace the context.
    #[inline(never)]
    pub(super) fn prepare_draw(&mut self, store: &Store, draw: &Draw) -> Result<Program, Error> {
        let program = self.program(store, draw.program)?;
        self.prepare_textures(store, draw, &program)?;
        for stage in Stage::BOTH.into_iter().filter(|&stage| program.has_uniform_buffer[stage]) {
            let spare = self.renderer.uniform_buffers[stage];
            self.renderer.uniform_buffers[stage] = Some(self.grown(spare, size_of_val(draw.uniforms[stage]) as u32)?);
        }
        Ok(program)
    }

    /// Draws the part of a prepared draw that lies in `band`.
    pub(super) fn encode_draw(
        &mut self,
        store: &Store,
        draw: &Draw,
        program: &Program,
        band: Rect,
    ) -> Result<(), Error> {
        self.set_attributes(store, draw, program.attributes)?;
        let targets = self.set_framebuffer(store, draw.framebuffer, program.colors)?;
        let scissor = (targets.is_larger || band != draw.framebuffer.whole()).then_some(band);
        self.set_state(&State { scissor, ..*draw.state }, draw.raster, targets, program.sizes_points)?;
        self.set(Command::Viewport, &state::viewport(draw.viewport, draw.raster.depth_range))?;
        self.bind_shaders(program.shaders)?;
        for stage in Stage::BOTH {
            self.set_uniforms(draw, program, stage)?;
            self.set_blocks(store, draw, stage)?;
        }
        self.set_textures(store, draw, program)?;
        self.count_samples_for(draw.query)?;
        let Draw { primitive, indices, first, count, instances, .. } = *draw;
        self.emit_draw(&Span { primitive, indices, first, count, instances })
    }

    pub(super) fn emit_draw(&mut self, span: &Span) -> Result<(), Error> {
        let start = if span.indices.is_some() { 0 } else { span.first };
        let restart_index = span.indices.filter(|indices| indices.restart).map(|indices| indices.size.restart_index());
        let [bias, first_instance, min_index, stream_output] = [0; 4];
        self.renderer.drawing = true;
        #[rustfmt::skip]
        let words = [
            start, span.count, protocol::primitive(span.primitive), span.indices.is_some().into(), span.instances,
            bias, first_instance, restart_index.is_some().into(), restart_index.unwrap_or(0),
            min_index, u32::MAX, stream_output,
        ];
        self.emit(Command::Draw, &words)
    }

    #[inline(never)]
    pub(super) fn set_state(
        &mut self,
        state: &State,
        raster: &Raster,
        targets: Targets,
        shader_sizes_points: bool,
    ) -> Result<(), Error> {
        let blend = state::blend(state, raster, targets);
        let has_eight = self.renderer.caps.blends_independently;
        require(has_eight || !state::is_independent(&blend), "blending into targets with and without alpha at once")?;
        self.bind(Object::Blend, &blend)?;
        self.bind(Object::DepthStencil, &state::depth_stencil(state))?;
        self.bind(Object::Rasterizer, &state::rasterizer(state, raster, targets, shader_sizes_points))?;
        if targets.is_multisampled {
            self.set(Command::SampleMask, &[raster.sample_mask.into()])?;
        }
        if let Some(blend) = state.blend {
            self.set(Command::BlendColor, &blend.constant.map(f32::to_bits))?;
        }
        if let Some(stencil) = state.stencil {
            let references = pack([(stencil.front.reference.into(), 0), (stencil.back.reference.into(), 8)]);
            self.set(Command::StencilReference, &[references])?;
        }
        state.scissor.map_or(Ok(()), |scissor| self.set(Command::Scissor, &state::scissor(scissor)))
    }

    fn set_uniforms(&mut self, draw: &Draw, program: &Program, stage: Stage) -> Result<(), Error> {
        let slots = draw.uniforms[stage];
        let revision = Some((program.shaders, draw.uniform_revisions[stage]));
        if stage == Stage::Fragment && program.needs_rows {
            return self.set_constants(stage, slots, &[[(draw.framebuffer.height as f32).to_bits(); 4]]);
        }
        if slots.is_empty() {
            return Ok(());
        }
        let is_stale = self.renderer.uniforms[stage] != revision;
        match self.renderer.uniform_buffers[stage].filter(|_| program.has_uniform_buffer[stage]) {
            Some(buffer) => {
                if is_stale {
                    self.write_buffer(buffer.id(), 0, slots.as_bytes(), Hazard::BeingRead)?;
                }
                self.bind_block(stage, SLOTS_BUFFER, buffer.id(), 0, size_of_val(slots) as u32)?;
            }
            None if is_stale => self.set_constants(stage, slots, &[])?,
            None => {}
        }
        self.renderer.uniforms[stage] = revision;
        Ok(())
    }

    pub(super) fn set_constants(&mut self, stage: Stage, slots: &[Slot], more: &[Slot]) -> Result<(), Error> {
        self.renderer.uniforms[stage] = None;
        let room =
            self.emit_with_room(Command::Constants, &[stage as u32, 0], size_of_val(slots) + size_of_val(more))?;
        let (first, second) = room.split_at_mut(size_of_val(slots));
        first.copy_from_slice(slots.as_bytes());
        second.copy_from_slice(more.as_bytes());
        Ok(())
    }

    fn set_blocks(&mut self, store: &Store, draw: &Draw, stage: Stage) -> Result<(), Error> {
        let executable = stored(store.programs.get(draw.program))?;
        for (index, range) in draw.blocks.iter().enumerate() {
            let Some(range) = range.filter(|_| executable.stages[stage].blocks >> index & 1 == 1) else { continue };
            let buffer = self.buffer(store, range.buffer)?;
            let len = executable.block_bytes[index].next_multiple_of(SLOT_BYTES);
            self.bind_block(stage, FIRST_BLOCK_BUFFER + index as u8, buffer, range.offset, len)?;
        }
        Ok(())
    }

    fn bind_block(&mut self, stage: Stage, index: u8, buffer: ResourceId, offset: u32, len: u32) -> Result<(), Error> {
        self.set(Command::UniformBuffer(stage, index), &[stage as u32, index.into(), offset, len, buffer.0])
    }

    /// The host holds no reference to a bound block, and would use it after it has gone.
    pub(super) fn unbind_blocks_in(&mut self, buffer: ResourceId) -> Result<(), Error> {
        for stage in Stage::BOTH {
            for index in SLOTS_BUFFER..FIRST_BLOCK_BUFFER + MAX_UNIFORM_BLOCKS as u8 {
                if self
                    .renderer
                    .sent
                    .last(Command::UniformBuffer(stage, index))
                    .is_some_and(|it| it.ends_with(&[buffer.0]))
                {
                    self.bind_block(stage, index, ResourceId(0), 0, 0)?;
                }
            }
        }
        Ok(())
    }
}
