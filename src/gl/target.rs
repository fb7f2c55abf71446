//! A framebuffer's images as they are now, and whether they go together: section 4.4.4.

use super::attachment::{Attached, DEPTH_POINT, POINTS_OF_FRAMEBUFFER, STENCIL_POINT};
use super::consts::*;
use super::error::{Code, Error};
use super::format::InternalFormat;
use super::framebuffer::{Framebuffer, FramebufferTarget, Images, Surface};
use super::limits::DRAW_BUFFERS;
use super::{Gl, Objects};
use crate::backend::{Attachment, ImageId, Rect};

/// One rectangle of texels.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub place: Attachment,
    pub format: &'static InternalFormat,
    pub width: u32,
    pub height: u32,
    /// As OpenGL counts: 0 for one.
    pub samples: u32,
    /// Whether a framebuffer can be complete with it.
    pub attachable: bool,
}

impl Plane {
    pub fn whole(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }
}

/// The place of an image that has one level and one layer.
pub(super) fn only_place(image: ImageId) -> Attachment {
    Attachment { image, level: 0, layer: 0 }
}

/// A complete framebuffer.
#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    /// The size that all planes have in common.
    pub width: u32,
    pub height: u32,
    pub samples: u32,
    /// By attachment point. Depth and stencil, where both are there, are one plane.
    pub planes: [Option<Plane>; POINTS_OF_FRAMEBUFFER],
}

impl Target {
    pub fn whole(&self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Incomplete {
    status: u32,
    reason: &'static str,
}

impl From<Incomplete> for Error {
    fn from(incomplete: Incomplete) -> Self {
        Self { code: Code::InvalidFramebufferOperation, reason: incomplete.reason }
    }
}

fn check(condition: bool, status: u32, reason: &'static str) -> Result<(), Incomplete> {
    if condition { Ok(()) } else { Err(Incomplete { status, reason }) }
}

impl Surface {
    fn plane(&self, point: usize) -> Option<Plane> {
        let depth_format = match (self.depth_bits, self.stencil_bits) {
            (0, _) => STENCIL_INDEX8,
            (_, 0) => DEPTH_COMPONENT24,
            _ => DEPTH24_STENCIL8,
        };
        let (image, format) = match point {
            0 => (self.color, InternalFormat::stored_as(self.format)?),
            DEPTH_POINT if self.depth_bits > 0 => (self.depth?, InternalFormat::sized(depth_format)?),
            STENCIL_POINT if self.stencil_bits > 0 => (self.depth?, InternalFormat::sized(depth_format)?),
            _ => return None,
        };
        let samples = if self.samples > 1 { self.samples } else { 0 };
        Some(Plane {
            place: only_place(image),
            format,
            width: self.width,
            height: self.height,
            samples,
            attachable: true,
        })
    }
}

impl Objects {
    /// What is at an attachment point, if it has any texels.
    pub(super) fn plane(&self, framebuffer: &Framebuffer, point: usize) -> Option<Plane> {
        match &framebuffer.images {
            Images::Surface(surface) => surface.as_ref()?.plane(point),
            Images::Attached(attachments) => match attachments[point]? {
                Attached::Texture { texture, level, layer } => self.textures[texture].plane(level, layer),
                Attached::Renderbuffer(renderbuffer) => self.renderbuffers[renderbuffer].plane(),
            },
        }
    }

    pub(super) fn target(&self, framebuffer: &Framebuffer) -> Result<Target, Incomplete> {
        let defined = !matches!(framebuffer.images, Images::Surface(None));
        check(defined, FRAMEBUFFER_UNDEFINED, "the context has no surface")?;
        let planes: [_; POINTS_OF_FRAMEBUFFER] = core::array::from_fn(|point| self.plane(framebuffer, point));
        for point in (0..POINTS_OF_FRAMEBUFFER).filter(|&point| framebuffer.attached(point).is_some()) {
            check(planes[point].is_some(), FRAMEBUFFER_INCOMPLETE_ATTACHMENT, "an attachment has no texels")?;
            let suits =
                planes[point].filter(|plane| plane.attachable).is_some_and(|Plane { format, .. }| match point {
                    DEPTH_POINT => format.has_depth(),
                    STENCIL_POINT => format.has_stencil(),
                    _ => format.is_color(),
                });
            check(suits, FRAMEBUFFER_INCOMPLETE_ATTACHMENT, "an attachment's format cannot be drawn into there")?;
        }
        let present = || planes.iter().flatten();
        check(present().next().is_some(), FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT, "nothing is attached")?;
        let samples = present().map(|plane| plane.samples).max().unwrap_or(0);
        let alike = present().all(|plane| plane.samples == samples);
        check(alike, FRAMEBUFFER_INCOMPLETE_MULTISAMPLE, "the attachments have different numbers of samples")?;
        let places = planes.map(|plane| plane.map(|plane| plane.place));
        let shared = places[DEPTH_POINT].zip(places[STENCIL_POINT]).is_none_or(|(depth, stencil)| depth == stencil);
        check(shared, FRAMEBUFFER_UNSUPPORTED, "depth and stencil are not the same image")?;
        let distinct = (1..DRAW_BUFFERS).all(|at| places[at].is_none() || !places[..at].contains(&places[at]));
        check(distinct, FRAMEBUFFER_UNSUPPORTED, "one image is attached as two colours")?;
        let width = present().map(|plane| plane.width).min().unwrap_or(0);
        let height = present().map(|plane| plane.height).min().unwrap_or(0);
        Ok(Target { width, height, samples, planes })
    }
}

impl Gl<'_> {
    pub fn framebuffer_status(&self, target: FramebufferTarget) -> u32 {
        let framebuffer = &self.state.framebuffers[self.bound_framebuffer(target)];
        self.objects.target(framebuffer).map_or_else(|incomplete| incomplete.status, |_| FRAMEBUFFER_COMPLETE)
    }
}
