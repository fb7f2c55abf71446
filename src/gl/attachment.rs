//! Attaching textures and renderbuffers to framebuffer objects.

use core::ops::Range;

use super::Gl;
use super::consts::*;
use super::error::{Result, UNKNOWN_PARAMETER, invalid_enum, invalid_operation, invalid_value, require, size};
use super::framebuffer::{Framebuffer, FramebufferTarget, Images};
use super::limits::DRAW_BUFFERS;
use super::renderbuffer::Renderbuffer;
use super::table::Id;
use super::texture::{ImageTarget, Texture, TextureTarget};
use super::value::Value;
use crate::backend::Encoding;

pub(super) const DEPTH_POINT: usize = DRAW_BUFFERS;
pub(super) const STENCIL_POINT: usize = DEPTH_POINT + 1;
pub(super) const POINTS_OF_FRAMEBUFFER: usize = STENCIL_POINT + 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attached {
    /// The layer of a cube map is its face.
    Texture {
        texture: Id<Texture>,
        level: u32,
        layer: u32,
    },
    Renderbuffer(Id<Renderbuffer>),
}

/// The number of `GL_COLOR_ATTACHMENTi`.
pub(super) fn color_index(name: u32) -> Result<usize> {
    match name.wrapping_sub(COLOR_ATTACHMENT0) as usize {
        index @ 0..DRAW_BUFFERS => Ok(index),
        DRAW_BUFFERS..32 => Err(invalid_operation("the attachment is not below GL_MAX_COLOR_ATTACHMENTS")),
        _ => Err(invalid_enum("the attachment is unknown")),
    }
}

/// The attachment points that a name stands for.
pub(super) fn points(name: u32) -> Result<Range<usize>> {
    match name {
        DEPTH_ATTACHMENT => Ok(DEPTH_POINT..STENCIL_POINT),
        STENCIL_ATTACHMENT => Ok(STENCIL_POINT..POINTS_OF_FRAMEBUFFER),
        DEPTH_STENCIL_ATTACHMENT => Ok(DEPTH_POINT..POINTS_OF_FRAMEBUFFER),
        _ => color_index(name).map(|index| index..index + 1),
    }
}

impl Gl<'_> {
    pub fn attach_renderbuffer(&mut self, target: FramebufferTarget, point: u32, name: u32) -> Result {
        let renderbuffer = self.objects.renderbuffers.find(name);
        require(renderbuffer.is_some() || name == 0, invalid_operation("no renderbuffer has this name"))?;
        self.attach(target, point, renderbuffer.map(Attached::Renderbuffer))
    }

    pub fn attach_texture(
        &mut self,
        target: FramebufferTarget,
        point: u32,
        image: u32,
        name: u32,
        level: i32,
    ) -> Result {
        if name == 0 {
            return self.attach(target, point, None);
        }
        let image = ImageTarget::flat(image)?;
        let attached = self.texture_attachment(name, &[image.texture], level, image.face)?;
        self.attach(target, point, Some(attached))
    }

    pub fn attach_layer(&mut self, target: FramebufferTarget, point: u32, name: u32, level: i32, layer: i32) -> Result {
        if name == 0 {
            return self.attach(target, point, None);
        }
        let attached =
            self.texture_attachment(name, &[TextureTarget::D3, TextureTarget::D2Array], level, size(layer)?)?;
        self.attach(target, point, Some(attached))
    }

    /// The same, as `OES_texture_3D` has it.
    pub fn attach_slice(
        &mut self,
        target: FramebufferTarget,
        point: u32,
        image: u32,
        name: u32,
        level: i32,
        layer: i32,
    ) -> Result {
        require(image == TEXTURE_3D || name == 0, invalid_enum("the texture target is not GL_TEXTURE_3D"))?;
        self.attach_layer(target, point, name, level, layer)
    }

    fn texture_attachment(&self, name: u32, kinds: &[TextureTarget], level: i32, layer: u32) -> Result<Attached> {
        let texture = self.objects.textures.find(name).ok_or(invalid_operation("no texture has this name"))?;
        let kind = self.objects.textures[texture].target;
        require(kinds.contains(&kind), invalid_operation("the texture is of another kind"))?;
        let level = size(level)?;
        self.check_level(kind, level)?;
        require(layer < self.most_layers(kind), invalid_value("no texture can have this layer"))?;
        Ok(Attached::Texture { texture, level, layer })
    }

    fn attach(&mut self, target: FramebufferTarget, point: u32, attached: Option<Attached>) -> Result {
        let points = points(point)?;
        let id = self.bound_framebuffer(target);
        let changeable = !self.state.framebuffers[id].is_default();
        require(changeable, invalid_operation("nothing can be attached to the default framebuffer"))?;
        for point in points {
            match attached {
                Some(Attached::Texture { texture, .. }) => self.objects.textures.retain(texture),
                Some(Attached::Renderbuffer(renderbuffer)) => self.objects.renderbuffers.retain(renderbuffer),
                None => {}
            }
            self.replace_attachment(id, point, attached);
        }
        Ok(())
    }

    /// It takes over a reference to `attached`.
    fn replace_attachment(&mut self, id: Id<Framebuffer>, point: usize, attached: Option<Attached>) {
        if let Images::Attached(attachments) = &mut self.state.framebuffers[id].images {
            let before = core::mem::replace(&mut attachments[point], attached);
            self.state.plan.framebuffer_changed();
            self.release_attachment(before);
        }
    }

    /// Takes an object that is being deleted out of the bound framebuffers. Others keep it.
    pub(super) fn detach(&mut self, is_deleted: &dyn Fn(Attached) -> bool) {
        for id in [self.state.draw_framebuffer, self.state.read_framebuffer] {
            for point in 0..POINTS_OF_FRAMEBUFFER {
                if self.state.framebuffers[id].attached(point).is_some_and(is_deleted) {
                    self.replace_attachment(id, point, None);
                }
            }
        }
    }

    fn release_attachment(&mut self, attached: Option<Attached>) {
        match attached {
            Some(Attached::Texture { texture, .. }) => self.release_texture(texture),
            Some(Attached::Renderbuffer(renderbuffer)) => self.release_renderbuffer(renderbuffer),
            None => {}
        }
    }

    pub(super) fn release_attachments(&mut self, framebuffer: &Framebuffer) {
        (0..POINTS_OF_FRAMEBUFFER).for_each(|point| self.release_attachment(framebuffer.attached(point)));
    }

    pub fn attachment_parameter(&self, target: FramebufferTarget, name: u32, parameter: u32) -> Result<Value> {
        let framebuffer = &self.state.framebuffers[self.bound_framebuffer(target)];
        let point = framebuffer.queried_point(name)?;
        let attached = framebuffer.attached(point);
        let format = self.objects.plane(framebuffer, point).map(|plane| plane.format);
        let kind = match attached {
            Some(Attached::Texture { .. }) => TEXTURE,
            Some(Attached::Renderbuffer(_)) => RENDERBUFFER,
            None if format.is_some() => FRAMEBUFFER_DEFAULT,
            None => NONE,
        };
        let color = format.map_or([0; 4], |format| format.color_bits());
        let encoding = format.map(|format| format.encoding());
        let number = match (parameter, attached) {
            (FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, _) => return Ok(kind.into()),
            (FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, None) if kind == NONE => return Ok(0.into()),
            (FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Some(Attached::Renderbuffer(id))) => {
                self.objects.renderbuffers.name(id)
            }
            (FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, Some(Attached::Texture { texture, .. })) => {
                self.objects.textures.name(texture)
            }
            (FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL, Some(Attached::Texture { level, .. })) => level,
            (FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE, Some(Attached::Texture { texture, layer, .. })) => {
                let cube = self.objects.textures[texture].target == TextureTarget::Cube;
                if cube { TEXTURE_CUBE_MAP_POSITIVE_X + layer } else { NONE }
            }
            (FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER, Some(Attached::Texture { texture, layer, .. })) => {
                if self.objects.textures[texture].target == TextureTarget::Cube { 0 } else { layer }
            }
            (
                FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL
                | FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE
                | FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER,
                _,
            ) if kind == NONE => 0,
            (FRAMEBUFFER_ATTACHMENT_RED_SIZE, _) => color[0].into(),
            (FRAMEBUFFER_ATTACHMENT_GREEN_SIZE, _) => color[1].into(),
            (FRAMEBUFFER_ATTACHMENT_BLUE_SIZE, _) => color[2].into(),
            (FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE, _) => color[3].into(),
            (FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE, _) => format.map_or(0, |format| format.depth_bits()).into(),
            (FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE, _) => format.map_or(0, |format| format.stencil_bits()).into(),
            (FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, _) if encoding == Some(Encoding::Srgb) => SRGB,
            (FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, _) => LINEAR,
            (FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, _) if name == DEPTH_STENCIL_ATTACHMENT => {
                return Err(invalid_operation("depth and stencil have no type in common"));
            }
            (FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, _) if point == STENCIL_POINT => UNSIGNED_INT,
            (FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE, _) => encoding.map_or(NONE, component_type),
            _ => return Err(UNKNOWN_PARAMETER),
        };
        require(kind != NONE, invalid_operation("nothing is attached there"))?;
        Ok(number.into())
    }
}

fn component_type(encoding: Encoding) -> u32 {
    match encoding {
        Encoding::Unorm | Encoding::Srgb => UNSIGNED_NORMALIZED,
        Encoding::Snorm => SIGNED_NORMALIZED,
        Encoding::Float | Encoding::SharedExponent => FLOAT,
        Encoding::Uint => UNSIGNED_INT,
        Encoding::Int => INT,
    }
}

impl Framebuffer {
    pub(super) fn attached(&self, point: usize) -> Option<Attached> {
        match &self.images {
            Images::Attached(attachments) => attachments[point],
            Images::Surface(_) => None,
        }
    }

    fn queried_point(&self, name: u32) -> Result<usize> {
        let foreign = invalid_operation("the framebuffer has no attachment of this name");
        let point = match name {
            BACK => 0,
            DEPTH => DEPTH_POINT,
            STENCIL => STENCIL_POINT,
            _ => {
                let points = points(name)?;
                require(!self.is_default(), foreign)?;
                let same = self.attached(points.start) == self.attached(points.end - 1);
                require(same, invalid_operation("the depth and the stencil attachment differ"))?;
                return Ok(points.start);
            }
        };
        require(self.is_default(), foreign).map(|()| point)
    }
}
