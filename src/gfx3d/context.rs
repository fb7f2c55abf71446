//! Contexts: their state, their bindings and their frames.

use core::sync::atomic::Ordering;

use super::error::within;
use super::mock::Call;
use super::objects::{Link, ObjectState, Objects};
use super::{BackendKind, Client, Context, Error, Instance, Kind, Rect, State, Target, Texture};
use crate::backend::{self, ContextId, Framebuffer, MAX_ATTRIBUTES, MAX_COLOR_OUTPUTS, Object};
use crate::csir::Scalar;
use crate::device::Device;
use crate::mem::{Boxed, HeapVec};
use crate::platform::DefaultFloatMode;
use crate::program::{Slot, TEXTURE_UNITS};

/// How far a viewport may reach from the corner of its target.
const VIEWPORT_REACH: u32 = 16384;

pub(super) struct ContextState {
    pub id: ContextId,
    pub state: State,
    /// The target of the last `begin`.
    pub target: Option<Link<Target>>,
    /// When the open frame began, by the platform's clock.
    pub frame: Option<u64>,
    /// `None` is the whole target.
    pub viewport: Option<Rect>,
    pub instance: Option<Link<Instance>>,
    /// By unit.
    pub textures: HeapVec<Option<Link<Texture>>>,
    pub last_texture: Option<Link<Texture>>,
    pub constant_attributes: Boxed<[Option<Slot>; MAX_ATTRIBUTES]>,
}

impl ObjectState for ContextState {
    fn release(self, device: &mut Device) {
        device.destroy(Object::Context(self.id));
    }
}

/// What [`Client::clear`] fills, and with what.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clear {
    /// Red, green, blue and alpha, clamped to what the target can hold.
    pub color: Option<[f32; 4]>,
    /// From 0, the nearest, to 1.
    pub depth: Option<f32>,
    /// The stencil value.
    pub stencil: Option<u8>,
}

impl Clear {
    /// Everything: this colour, the farthest depth, and a stencil of 0.
    pub const fn all(color: [f32; 4]) -> Self {
        Self { color: Some(color), depth: Some(1.0), stencil: Some(0) }
    }
}

/// The rows of `rect` as a back end counts them, from the bottom.
pub(super) fn from_bottom(rect: Rect, framebuffer: &Framebuffer) -> Rect {
    Rect { y: framebuffer.height as i32 - rect.y - rect.height as i32, ..rect }
}

/// The part of `scissor` inside the framebuffer, as a back end takes it, or `None` if there is none.
pub(super) fn clip(scissor: Rect, framebuffer: &Framebuffer) -> Option<Rect> {
    let overlap = |start: i32, len: u32, size: u32| {
        let [start, end] = [0, len].map(|step| (i64::from(start) + i64::from(step)).clamp(0, size.into()));
        (start < end).then_some((start as i32, (end - start) as u32))
    };
    let (x, width) = overlap(scissor.x, scissor.width, framebuffer.width)?;
    let (y, height) = overlap(scissor.y, scissor.height, framebuffer.height)?;
    Some(from_bottom(Rect { x, y, width, height }, framebuffer))
}

impl Objects {
    /// What the open frame of `context` draws into.
    pub fn frame_target(&self, context: &ContextState) -> Result<Framebuffer, Error> {
        self.framebuffer(context.frame.and(context.target).ok_or(Error::NoFrame)?)
    }

    /// `color` as a shader would write it to each attachment. An integer format takes the number, truncated.
    #[inline(never)]
    fn clear_colors(&self, framebuffer: &Framebuffer, color: [f32; 4]) -> [Option<Slot>; MAX_COLOR_OUTPUTS] {
        framebuffer.colors.map(|attachment| {
            let scalar = self.device.image(attachment?.image).ok()?.descriptor.format.scalar();
            Some(color.map(|channel| match scalar {
                Scalar::Uint => channel as u32,
                Scalar::Int => (channel as i32).cast_unsigned(),
                _ => channel.to_bits(),
            }))
        })
    }

    #[inline(never)]
    fn bind_target(&mut self, context: &Link<Context>) -> Result<(), Error> {
        self.bound.framebuffer = self.frame_target(self.tables.get(*context)?)?;
        Ok(())
    }

    pub fn turn_to_bound(&mut self, context: &Link<Context>) -> Result<(), Error> {
        self.device.turn_to(self.tables.get(*context)?.id, &self.bound.framebuffer);
        Ok(())
    }

    #[inline(never)]
    fn clear(&mut self, context: Link<Context>, clear: &Clear) -> Result<(), Error> {
        let _mode = DefaultFloatMode::enter();
        let context = self.tables.get(context)?;
        let framebuffer = &self.bound.framebuffer;
        let scissor = context.state.scissor.map(|scissor| clip(scissor, framebuffer));
        if scissor == Some(None) {
            return Ok(());
        }
        let colors = clear.color.map_or([None; _], |color| self.clear_colors(framebuffer, color));
        Ok(self.device.clear(&backend::Clear {
            context: context.id,
            framebuffer,
            colors,
            color_mask: context.state.color_mask,
            depth: clear.depth.map(|depth| if depth > 0.0 { depth.min(1.0) } else { 0.0 }),
            stencil: clear.stencil,
            stencil_mask: u8::MAX,
            scissor: scissor.flatten(),
        })?)
    }
}

/// Contexts and frames.
impl Client<'_> {
    /// A context with the default [`State`], and nothing bound.
    pub fn create_context(&mut self) -> Result<Context, Error> {
        self.create(self.owner, |objects| {
            let platform = objects.device.platform();
            Ok(ContextState {
                state: State::default(),
                target: None,
                frame: None,
                viewport: None,
                instance: None,
                textures: HeapVec::filled(platform, TEXTURE_UNITS, None)?,
                last_texture: None,
                constant_attributes: Boxed::with_default(platform)?,
                id: objects.device.create_context()?,
            })
        })
    }

    /// Destroys a context with its targets and instances. Meshes and textures stay.
    pub fn destroy_context(&mut self, context: Context) -> Result<(), Error> {
        let (gfx, link) = (self.gfx, self.find(context)?);
        self.at(link.home(), |objects| {
            objects.remove_where::<Target>(gfx, |target| target.context == link);
            objects.remove_where::<Instance>(gfx, |instance| instance.context == link);
            Ok(())
        })?;
        self.destroy(context)
    }

    /// The pipeline state, to read or to change. Each draw takes it as it is then.
    pub fn state(&mut self, context: Context) -> Result<&mut State, Error> {
        Ok(&mut self.get_mut(context)?.state)
    }

    /// Maps clip space to `viewport`, until the next `begin`.
    pub fn set_viewport(&mut self, context: Context, viewport: Rect) -> Result<(), Error> {
        within("width of a viewport", viewport.width, 1, VIEWPORT_REACH)?;
        within("height of a viewport", viewport.height, 1, VIEWPORT_REACH)?;
        for (start, len) in [(viewport.x, viewport.width), (viewport.y, viewport.height)] {
            let reach = i64::from(start).abs().max(i64::from(start) + i64::from(len));
            within("reach of a viewport", reach, 0, VIEWPORT_REACH)?;
        }
        self.get_mut(context)?.viewport = Some(viewport);
        Ok(())
    }

    /// Puts a texture on one of 32 units, or takes it off.
    pub fn bind_texture(&mut self, context: Context, unit: u32, texture: Option<Texture>) -> Result<(), Error> {
        within("texture unit", unit, 0, TEXTURE_UNITS as u32 - 1)?;
        let texture = texture.map(|texture| self.find(texture)).transpose()?;
        let context = self.get_mut(context)?;
        context.textures[unit as usize] = texture;
        context.last_texture = texture;
        self.record(Call::Tex);
        Ok(())
    }

    /// Gives the float attribute at `location` a value for meshes that lack it, or takes that value away.
    pub fn set_attribute(&mut self, context: Context, location: u32, value: Option<[f32; 4]>) -> Result<(), Error> {
        within("location of an attribute", location, 0, MAX_ATTRIBUTES as u32 - 1)?;
        self.get_mut(context)?.constant_attributes[location as usize] = value.map(|value| value.map(f32::to_bits));
        Ok(())
    }

    /// Starts a frame in `target`, or turns the open frame to it. Only the viewport is reset.
    pub fn begin(&mut self, context: Context, target: Target) -> Result<(), Error> {
        let (link, target) = (self.find(context)?, self.find(target)?);
        let platform = self.gfx.adapter.platform();
        self.at(link.home(), |objects| {
            if target.home() != link.home() || objects.tables.get(target)?.context != link {
                return Err(Error::OtherContext(Kind::Target));
            }
            if objects.device.backend() == BackendKind::VirglLost {
                return Err(Error::Unavailable);
            }
            let context = objects.tables.get_mut(link)?;
            context.target = Some(target);
            context.viewport = None;
            context.frame.get_or_insert_with(|| platform.nanoseconds().unwrap_or(0));
            Ok(())
        })?;
        self.record(Call::Begin);
        Ok(())
    }

    /// Fills the frame's target, within the scissor and the colour mask.
    pub fn clear(&mut self, context: Context, clear: &Clear) -> Result<(), Error> {
        let context = self.find(context)?;
        self.in_frame(context, &[], &mut |objects| {
            objects.bind_target(&context)?;
            objects.turn_to_bound(&context)?;
            objects.clear(context, clear)
        })?;
        self.record(Call::Clear);
        Ok(())
    }

    /// Ends the frame, and waits until it is drawn. Fails if any of it was dropped, or was lost with the GPU.
    pub fn end(&mut self, context: Context) -> Result<(), Error> {
        let link = self.find(context)?;
        let began = self.at(link.home(), |objects| {
            let context = objects.tables.get_mut(link)?;
            let began = context.frame.take().ok_or(Error::NoFrame)?;
            objects.device.end_frame(context.id)?;
            Ok(began)
        })?;
        let now = self.gfx.adapter.platform().nanoseconds().unwrap_or(0);
        self.gfx.counts.frame_nanoseconds.store(now.saturating_sub(began), Ordering::Relaxed);
        self.record(Call::End);
        Ok(())
    }
}
