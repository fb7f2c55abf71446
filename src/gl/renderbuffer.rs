//! Renderbuffer objects.

use super::Gl;
use super::attachment::Attached;
use super::consts::*;
use super::enums::enums;
use super::error::{Result, UNKNOWN_PARAMETER, invalid_enum, invalid_operation, invalid_value, require};
use super::format::InternalFormat;
use super::limits;
use super::table::Id;
use super::target::{Plane, only_place};
use super::texture::TextureTarget;
use super::value::{Value, Values, values};
use crate::backend::{ImageId, Object, Samples, TextureDescriptor};

enums! {
    pub(crate) enum RenderbufferTarget: "the target is not GL_RENDERBUFFER" { Renderbuffer = RENDERBUFFER }
}

#[derive(Default)]
pub(crate) struct Renderbuffer {
    format: Option<&'static InternalFormat>,
    width: u32,
    height: u32,
    /// As OpenGL counts: 0 for one.
    samples: u32,
    /// Unless a side is 0.
    image: Option<ImageId>,
}

impl Renderbuffer {
    pub(super) fn plane(&self) -> Option<Plane> {
        let Self { format, width, height, samples, image } = *self;
        Some(Plane { place: only_place(image?), format: format?, width, height, samples, attachable: true })
    }
}

fn renderable(name: u32) -> Result<&'static InternalFormat> {
    let format = InternalFormat::sized(if name == BGRA_EXT { BGRA8_EXT } else { name });
    format.filter(|format| format.is_renderable()).ok_or(invalid_enum("the internal format cannot be drawn into"))
}

fn most_samples(format: &InternalFormat) -> u32 {
    if format.is_integer() { 0 } else { limits::SAMPLES }
}

/// `glGetInternalformativ`.
pub(crate) fn sample_counts(format: u32, parameter: u32) -> Result<Values> {
    let format = match format {
        RGB => RGB8,
        RGBA => RGBA8,
        sized => sized,
    };
    let samples = most_samples(renderable(format)?);
    match parameter {
        NUM_SAMPLE_COUNTS => Ok(values([samples > 0])),
        SAMPLES if samples > 0 => Ok(values([samples])),
        SAMPLES => Ok(Values::new()),
        _ => Err(UNKNOWN_PARAMETER),
    }
}

impl Gl<'_> {
    pub fn bind_renderbuffer(&mut self, name: u32) -> Result {
        let renderbuffers = &mut self.objects.renderbuffers;
        let id = match renderbuffers.find(name) {
            None if name != 0 => Some(renderbuffers.insert_default(name)?),
            found => found,
        };
        id.inspect(|&id| renderbuffers.retain(id));
        if let Some(before) = core::mem::replace(&mut self.state.renderbuffer, id) {
            self.release_renderbuffer(before);
        }
        Ok(())
    }

    pub fn delete_renderbuffer(&mut self, name: u32) {
        let Some(id) = self.objects.renderbuffers.unname(name) else { return };
        self.detach(&|attached| attached == Attached::Renderbuffer(id));
        if self.state.renderbuffer.take_if(|bound| *bound == id).is_some() {
            self.release_renderbuffer(id);
        }
        self.release_renderbuffer(id);
    }

    pub(super) fn release_renderbuffer(&mut self, id: Id<Renderbuffer>) {
        if let Some(image) = self.objects.renderbuffers.release(id).and_then(|renderbuffer| renderbuffer.image) {
            self.device.destroy(Object::Image(image));
        }
    }

    fn renderbuffer(&self) -> Result<Id<Renderbuffer>> {
        self.state.renderbuffer.ok_or(invalid_operation("no renderbuffer is bound"))
    }

    pub fn renderbuffer_storage(&mut self, samples: u32, format: u32, width: u32, height: u32) -> Result {
        let format = renderable(format)?;
        let fits = width.max(height) <= self.largest(TextureTarget::D2);
        require(fits, invalid_value("a side exceeds GL_MAX_RENDERBUFFER_SIZE"))?;
        require(samples <= most_samples(format), invalid_operation("the format cannot have so many samples"))?;
        let id = self.renderbuffer()?;
        let (samples, stored) = if samples > 0 { (limits::SAMPLES, Samples::Four) } else { (0, Samples::One) };
        let mut image = None;
        if width > 0 && height > 0 {
            image = Some(self.device.create_image(TextureDescriptor::d2(format.storage, width, height), stored)?);
        }
        let renderbuffer = Renderbuffer { format: Some(format), width, height, samples, image };
        if let Some(before) = core::mem::replace(&mut self.objects.renderbuffers[id], renderbuffer).image {
            self.device.destroy(Object::Image(before));
        }
        self.objects.storage_revision += 1;
        Ok(())
    }

    pub fn renderbuffer_parameter(&self, parameter: u32) -> Result<Value> {
        let renderbuffer = self.renderbuffer().map(|id| &self.objects.renderbuffers[id]);
        let format = renderbuffer.map(|renderbuffer| renderbuffer.format);
        let color = format.map(|format| format.map_or([0; 4], InternalFormat::color_bits));
        Ok(match parameter {
            RENDERBUFFER_WIDTH => renderbuffer?.width.into(),
            RENDERBUFFER_HEIGHT => renderbuffer?.height.into(),
            RENDERBUFFER_SAMPLES => renderbuffer?.samples.into(),
            RENDERBUFFER_INTERNAL_FORMAT => format?.map_or(RGBA4, |format| format.name).into(),
            RENDERBUFFER_RED_SIZE => color?[0].into(),
            RENDERBUFFER_GREEN_SIZE => color?[1].into(),
            RENDERBUFFER_BLUE_SIZE => color?[2].into(),
            RENDERBUFFER_ALPHA_SIZE => color?[3].into(),
            RENDERBUFFER_DEPTH_SIZE => format?.map_or(0, InternalFormat::depth_bits).into(),
            RENDERBUFFER_STENCIL_SIZE => format?.map_or(0, InternalFormat::stencil_bits).into(),
            _ => return Err(UNKNOWN_PARAMETER),
        })
    }
}
