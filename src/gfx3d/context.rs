//! Contexts: their state, their bindings and their frames.

use super::error::within;
use super::mock::Call;
use super::table::Entry;
use super::{Client, Context, Error, Instance, Kind, Rect, State, Target, Texture};
use crate::backend::{self, Framebuffer, MAX_ATTRIBUTES, Object};
use crate::program::{Slot, TEXTURE_UNITS};

/// How far a viewport may reach from the corner of its target.
const VIEWPORT_REACH: u32 = 16384;

pub(super) struct ContextState {
    pub state: State,
    /// The target of the last `begin`.
    pub target: Option<Target>,
    /// When the open frame began, by the platform's clock.
    pub frame: Option<u64>,
    /// `None` is the whole target.
    pub viewport: Option<Rect>,
    pub instance: Option<Instance>,
    pub textures: [Option<Texture>; TEXTURE_UNITS],
    pub last_texture: Option<Texture>,
    pub constant_attributes: [Option<Slot>; MAX_ATTRIBUTES],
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

/// Contexts and frames.
impl Client<'_> {
    /// A context with the default [`State`], and nothing bound.
    pub fn create_context(&mut self) -> Result<Context, Error> {
        let context = self.gfx.contexts.vacancy(self.gfx.limits.contexts)?;
        self.gfx.admit(self.owner, 1, 0)?;
        self.gfx.device.store.contexts.insert(context.id(), ())?;
        self.gfx.device.prepare_or_release(context.id(), Object::Context(context.id()))?;
        let value = ContextState {
            state: State::default(),
            target: None,
            frame: None,
            viewport: None,
            instance: None,
            textures: [None; _],
            last_texture: None,
            constant_attributes: [None; _],
        };
        self.gfx.contexts.fill(context, Entry { owner: self.owner, bytes: 0, value });
        Ok(context)
    }

    /// Destroys a context with its targets and instances. Meshes and textures stay.
    pub fn destroy_context(&mut self, context: Context) -> Result<(), Error> {
        self.gfx.contexts.remove(self.owner, context)?;
        self.destroy_all(|gfx| gfx.targets.find(|entry| entry.value.context == context), Self::destroy_target);
        self.destroy_all(|gfx| gfx.instances.find(|entry| entry.value.context == context), Self::destroy_instance);
        self.gfx.device.release(Object::Context(context.id()));
        Ok(())
    }

    pub(super) fn context(&mut self, context: Context) -> Result<&mut ContextState, Error> {
        Ok(&mut self.gfx.contexts.get_mut(self.owner, context)?.value)
    }

    /// The pipeline state, to read or to change. Each draw takes it as it is then.
    pub fn state(&mut self, context: Context) -> Result<&mut State, Error> {
        Ok(&mut self.context(context)?.state)
    }

    /// Maps clip space to `viewport`, until the next `begin`.
    pub fn set_viewport(&mut self, context: Context, viewport: Rect) -> Result<(), Error> {
        within("width of a viewport", viewport.width, 1, VIEWPORT_REACH)?;
        within("height of a viewport", viewport.height, 1, VIEWPORT_REACH)?;
        for (start, len) in [(viewport.x, viewport.width), (viewport.y, viewport.height)] {
            let reach = i64::from(start).abs().max(i64::from(start) + i64::from(len));
            within("reach of a viewport", reach, 0, VIEWPORT_REACH)?;
        }
        self.context(context)?.viewport = Some(viewport);
        Ok(())
    }

    /// Puts a texture on one of 32 units, or takes it off.
    pub fn bind_texture(&mut self, context: Context, unit: u32, texture: Option<Texture>) -> Result<(), Error> {
        within("texture unit", unit, 0, TEXTURE_UNITS as u32 - 1)?;
        texture.map(|texture| self.gfx.textures.get(self.owner, texture)).transpose()?;
        let context = self.context(context)?;
        (context.textures[unit as usize], context.last_texture) = (texture, texture);
        self.gfx.record(Call::Tex);
        Ok(())
    }

    /// Gives the float attribute at `location` a value for meshes that lack it, or takes that value away.
    pub fn set_attribute(&mut self, context: Context, location: u32, value: Option<[f32; 4]>) -> Result<(), Error> {
        within("location of an attribute", location, 0, MAX_ATTRIBUTES as u32 - 1)?;
        self.context(context)?.constant_attributes[location as usize] = value.map(|value| value.map(f32::to_bits));
        Ok(())
    }

    /// Starts a frame in `target`, or turns the open frame to it. Only the viewport is reset.
    pub fn begin(&mut self, context: Context, target: Target) -> Result<(), Error> {
        self.context(context)?;
        if self.gfx.targets.get(self.owner, target)?.value.context != context {
            return Err(Error::OtherContext(Kind::Target));
        }
        self.gfx.device.check_available()?;
        let now = self.gfx.platform.nanoseconds().unwrap_or(0);
        let context = self.context(context)?;
        (context.target, context.frame, context.viewport) = (Some(target), context.frame.or(Some(now)), None);
        self.gfx.record(Call::Begin);
        Ok(())
    }

    /// Fills the frame's target, within the scissor and the colour mask.
    pub fn clear(&mut self, context: Context, clear: &Clear) -> Result<(), Error> {
        let current = &self.gfx.contexts.get(self.owner, context)?.value;
        let framebuffer = &self.gfx.frame_target(current)?;
        let scissor = current.state.scissor.map(|scissor| clip(scissor, framebuffer));
        if scissor != Some(None) {
            let clear = backend::Clear {
                context: context.id(),
                framebuffer,
                color: clear.color,
                color_mask: current.state.color_mask,
                depth: clear.depth.map(|depth| if depth > 0.0 { depth.min(1.0) } else { 0.0 }),
                stencil: clear.stencil,
                scissor: scissor.flatten(),
            };
            self.gfx.device.run(&|backend, store| backend.clear(store, &clear))?;
        }
        self.gfx.record(Call::Clear);
        Ok(())
    }

    /// Ends the frame, and waits until it is drawn.
    pub fn end(&mut self, context: Context) -> Result<(), Error> {
        let began = self.context(context)?.frame.take().ok_or(Error::NoFrame)?;
        self.gfx.device.run(&|backend, store| backend.finish(store, context.id()))?;
        self.gfx.counts.frame_nanoseconds = self.gfx.platform.nanoseconds().unwrap_or(0).saturating_sub(began);
        self.gfx.record(Call::End);
        Ok(())
    }
}
