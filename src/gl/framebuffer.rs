//! Framebuffer objects, the default framebuffer, and which of their buffers are drawn to and read.

use super::Gl;
use super::attachment::{Attached, DEPTH_POINT, POINTS_OF_FRAMEBUFFER, STENCIL_POINT, color_index, points};
use super::consts::*;
use super::enums::enums;
use super::error::{Error, Result, UNKNOWN_PARAMETER, invalid_enum, invalid_operation, invalid_value, require};
use super::limits::DRAW_BUFFERS;
use super::table::Id;
use super::value::Value;
use crate::backend::{Format, ImageId, Rect};

enums! {
    pub(crate) enum FramebufferTarget: "the framebuffer target is unknown" {
        Both = FRAMEBUFFER, Draw = DRAW_FRAMEBUFFER, Read = READ_FRAMEBUFFER,
    }
}

/// The images of a window or a pbuffer. EGL keeps them in the share group's device while they are set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Surface {
    pub color: ImageId,
    /// In `Depth24Stencil8`.
    pub depth: Option<ImageId>,
    pub format: Format,
    pub width: u32,
    pub height: u32,
    /// 1 or 4.
    pub samples: u32,
    /// With 0, the depth in the image is not used.
    pub depth_bits: u32,
    pub stencil_bits: u32,
}

pub(super) enum Images {
    /// The colours, then depth and stencil. Each holds a reference.
    Attached([Option<Attached>; POINTS_OF_FRAMEBUFFER]),
    Surface(Option<Surface>),
}

pub(crate) struct Framebuffer {
    pub(super) images: Images,
    /// Whether each output goes to the attachment of its number. It can go to no other.
    pub(super) draws_to: [bool; DRAW_BUFFERS],
    pub(super) reads_from: Option<usize>,
}

impl Default for Framebuffer {
    fn default() -> Self {
        Self { images: Images::Attached([None; _]), ..Self::for_surfaces() }
    }
}

impl Framebuffer {
    pub(super) fn for_surfaces() -> Self {
        Self { images: Images::Surface(None), draws_to: core::array::from_fn(|index| index == 0), reads_from: Some(0) }
    }

    pub(super) fn is_default(&self) -> bool {
        matches!(self.images, Images::Surface(_))
    }

    /// What `GL_DRAW_BUFFERi` and `GL_READ_BUFFER` call a colour buffer.
    fn buffer_name(&self, index: Option<usize>) -> u32 {
        match (index, &self.images) {
            (None, _) | (_, Images::Surface(None)) => NONE,
            (Some(_), Images::Surface(Some(_))) => BACK,
            (Some(index), Images::Attached(_)) => COLOR_ATTACHMENT0 + index as u32,
        }
    }

    /// The reverse of that.
    fn buffer_index(&self, name: u32) -> Result<Option<usize>> {
        const FOREIGN: Error = invalid_operation("the framebuffer has no buffer of this name");
        match name {
            NONE => Ok(None),
            BACK => require(self.is_default(), FOREIGN).map(|()| Some(0)),
            _ => {
                let index = color_index(name)?;
                require(!self.is_default(), FOREIGN).map(|()| Some(index))
            }
        }
    }
}

impl Gl<'_> {
    pub(super) fn set_surfaces(&mut self, draw: Option<Surface>, read: Option<Surface>) {
        let state = &mut *self.state;
        state.framebuffers[state.draw_surface].images = Images::Surface(draw);
        state.framebuffers[state.read_surface].images = Images::Surface(read);
        state.plan.framebuffer_changed();
        if let Some(surface) = draw.filter(|_| !state.has_had_surface) {
            let whole = Rect { x: 0, y: 0, width: surface.width, height: surface.height };
            state.raster.set_viewport(whole);
            state.raster.set_scissor(whole);
            state.has_had_surface = true;
        }
    }

    pub(super) fn bound_framebuffer(&self, target: FramebufferTarget) -> Id<Framebuffer> {
        match target {
            FramebufferTarget::Both | FramebufferTarget::Draw => self.state.draw_framebuffer,
            FramebufferTarget::Read => self.state.read_framebuffer,
        }
    }

    pub fn bind_framebuffer(&mut self, target: FramebufferTarget, name: u32) -> Result {
        let state = &mut *self.state;
        let named = match state.framebuffers.find(name) {
            None if name != 0 => Some(state.framebuffers.insert_default(name)?),
            found => found,
        };
        if target != FramebufferTarget::Read {
            state.draw_framebuffer = named.unwrap_or(state.draw_surface);
            state.plan.framebuffer_changed();
        }
        if target != FramebufferTarget::Draw {
            state.read_framebuffer = named.unwrap_or(state.read_surface);
        }
        Ok(())
    }

    pub fn delete_framebuffer(&mut self, name: u32) {
        let state = &mut *self.state;
        let Some(id) = state.framebuffers.unname(name) else { return };
        if state.draw_framebuffer == id {
            state.draw_framebuffer = state.draw_surface;
            state.plan.framebuffer_changed();
        }
        if state.read_framebuffer == id {
            state.read_framebuffer = state.read_surface;
        }
        if let Some(framebuffer) = state.framebuffers.release(id) {
            self.release_attachments(&framebuffer);
        }
    }

    pub fn set_draw_buffers(&mut self, names: &[u32]) -> Result {
        require(names.len() <= DRAW_BUFFERS, invalid_value("there are more buffers than GL_MAX_DRAW_BUFFERS"))?;
        let framebuffer = &mut self.state.framebuffers[self.state.draw_framebuffer];
        let known = |&name| matches!(name, NONE | BACK) || (COLOR_ATTACHMENT0..COLOR_ATTACHMENT0 + 32).contains(&name);
        require(names.iter().all(known), invalid_enum("a draw buffer is unknown"))?;
        let counted = names.len() == 1 || !framebuffer.is_default();
        require(counted, invalid_operation("the default framebuffer takes exactly one draw buffer"))?;
        let mut draws_to = [false; _];
        for (output, &name) in names.iter().enumerate() {
            let index = framebuffer.buffer_index(name)?;
            let in_order = index.is_none_or(|index| index == output);
            require(in_order, invalid_operation("draw buffer i is neither GL_NONE nor GL_COLOR_ATTACHMENTi"))?;
            draws_to[output] = index.is_some();
        }
        framebuffer.draws_to = draws_to;
        self.state.plan.framebuffer_changed();
        Ok(())
    }

    pub fn set_read_buffer(&mut self, name: u32) -> Result {
        let framebuffer = &mut self.state.framebuffers[self.state.read_framebuffer];
        framebuffer.reads_from = framebuffer.buffer_index(name)?;
        Ok(())
    }

    /// Invalidating is a hint, and the contents stay: only the names are checked.
    pub fn invalidate(&self, target: FramebufferTarget, names: &[u32]) -> Result {
        if self.state.framebuffers[self.bound_framebuffer(target)].is_default() {
            let known = names.iter().all(|&name| matches!(name, COLOR | DEPTH | STENCIL));
            require(known, invalid_enum("the default framebuffer has GL_COLOR, GL_DEPTH and GL_STENCIL"))
        } else {
            names.iter().try_for_each(|&name| points(name).map(drop))
        }
    }

    /// What `glGet*` says of the framebuffers.
    pub(super) fn framebuffer_value(&self, parameter: u32) -> Result<Value> {
        let draw = &self.state.framebuffers[self.state.draw_framebuffer];
        let read = &self.state.framebuffers[self.state.read_framebuffer];
        let output = parameter.wrapping_sub(DRAW_BUFFER0) as usize;
        if let Some(&drawn) = draw.draws_to.get(output) {
            return Ok(draw.buffer_name(drawn.then_some(output)).into());
        }
        let format = |point| self.objects.plane(draw, point).map(|plane| plane.format);
        let color = || (0..DRAW_BUFFERS).find_map(format).map_or([0; 4], |format| format.color_bits());
        let samples = || self.objects.target(draw).map_or(0, |target| target.samples);
        Ok(match parameter {
            READ_BUFFER => read.buffer_name(read.reads_from).into(),
            RED_BITS => color()[0].into(),
            GREEN_BITS => color()[1].into(),
            BLUE_BITS => color()[2].into(),
            ALPHA_BITS => color()[3].into(),
            DEPTH_BITS => format(DEPTH_POINT).map_or(0, |format| format.depth_bits()).into(),
            STENCIL_BITS => format(STENCIL_POINT).map_or(0, |format| format.stencil_bits()).into(),
            SAMPLES => samples().into(),
            SAMPLE_BUFFERS => (samples() > 0).into(),
            IMPLEMENTATION_COLOR_READ_FORMAT => self.preferred_pixels()?.format.into(),
            IMPLEMENTATION_COLOR_READ_TYPE => self.preferred_pixels()?.ty.into(),
            _ => return Err(UNKNOWN_PARAMETER),
        })
    }
}
