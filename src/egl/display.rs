//! A display, and the handles of its contexts and surfaces.

use core::num::NonZeroUsize;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::config::Traits;
use super::window::{System, Window};
use super::{Attributes, Config, Context, Error, Result, Surface, require};
use crate::gl;
use crate::limits::Limits;
use crate::mem::{HeapVec, Shared};
use crate::platform::Platform;

/// What a program holds of a display, a context or a surface. No number comes twice, so a stale one is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Handle(NonZeroUsize);

impl Handle {
    pub fn new() -> Self {
        /// Configs have the numbers below.
        static LAST: AtomicUsize = AtomicUsize::new(1 << 8);
        Self(NonZeroUsize::MIN.saturating_add(LAST.fetch_add(1, Ordering::Relaxed)))
    }
}

/// An initialised display. Dropping it leaves what is current to its thread.
pub(crate) struct Display {
    handle: Handle,
    platform: &'static dyn Platform,
    largest_side: u32,
    most_contexts: usize,
    most_surfaces: usize,
    pub system: System,
    contexts: HeapVec<Shared<Context>>,
    surfaces: HeapVec<Shared<Surface>>,
}

impl Display {
    pub fn new(handle: Handle, platform: &'static dyn Platform, limits: &Limits, system: System) -> Self {
        Self {
            handle,
            platform,
            largest_side: limits.target_width.min(limits.target_height),
            most_contexts: limits.contexts as usize,
            most_surfaces: limits.targets as usize,
            system,
            contexts: HeapVec::new(platform),
            surfaces: HeapVec::new(platform),
        }
    }

    pub fn traits(&self) -> Traits {
        Traits { has_windows: self.system.has_windows(), visual: self.system.visual(), largest_side: self.largest_side }
    }

    pub fn context(&self, handle: Option<Handle>) -> Result<&Shared<Context>> {
        self.contexts.iter().find(|context| Some(context.handle) == handle).ok_or(Error::BadContext)
    }

    pub fn surface(&self, handle: Option<Handle>) -> Result<&Shared<Surface>> {
        self.surfaces.iter().find(|surface| Some(surface.handle) == handle).ok_or(Error::BadSurface)
    }

    pub fn create_context(
        &mut self,
        config: Option<Config>,
        share: Option<Handle>,
        attributes: Attributes,
        new_group: fn() -> Result<gl::Group>,
    ) -> Result<Handle> {
        let debug = Context::asks_for_debug(attributes)?;
        let group = match share {
            Some(_) => self.context(share)?.gl.group().clone(),
            None => new_group()?,
        };
        require(self.contexts.len() < self.most_contexts, Error::BadAlloc)?;
        let context = Context::new(self.platform, self.handle, config, gl::Context::new(&group, debug)?);
        let handle = context.handle;
        self.contexts.push(Shared::new(self.platform, context)?)?;
        Ok(handle)
    }

    /// A context that is current lives until its thread lets go of it.
    pub fn destroy_context(&mut self, handle: Option<Handle>) -> Result {
        let handle = self.context(handle)?.handle;
        self.contexts.retain(|context| context.handle != handle);
        Ok(())
    }

    pub fn create_pbuffer(&mut self, config: Config, attributes: Attributes) -> Result<Handle> {
        self.add(Surface::pbuffer(self.platform, config, self.traits(), attributes)?)
    }

    /// `native` is the program's name for `window`.
    pub fn create_window_surface(
        &mut self,
        config: Config,
        native: usize,
        window: Window,
        attributes: Attributes,
    ) -> Result<Handle> {
        require(config.has_windows(self.traits()), Error::BadMatch)?;
        require(self.surfaces.iter().all(|surface| surface.native != Some(native)), Error::BadAlloc)?;
        self.add(Surface::window(self.platform, config, self.traits(), native, window, attributes)?)
    }

    fn add(&mut self, surface: Surface) -> Result<Handle> {
        require(self.surfaces.len() < self.most_surfaces, Error::BadAlloc)?;
        let handle = surface.handle;
        self.surfaces.push(Shared::new(self.platform, surface)?)?;
        Ok(handle)
    }

    /// A surface that is current lives until its thread lets go of it, but no longer touches its window.
    pub fn destroy_surface(&mut self, handle: Option<Handle>) -> Result {
        let surface = self.surface(handle)?.clone();
        surface.close_window();
        self.surfaces.retain(|other| !other.same(&surface));
        Ok(())
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        for surface in self.surfaces.iter() {
            surface.close_window();
        }
    }
}
