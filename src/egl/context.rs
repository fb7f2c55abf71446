//! Contexts, and what it means that one is current.

use core::sync::atomic::{AtomicBool, Ordering};

use super::consts::*;
use super::{Attributes, Config, Error, Handle, Result, Surface, require};
use crate::gl;
use crate::mem::Shared;
use crate::platform::{Platform, lock};

/// What a current context draws into, and what it reads.
#[derive(Clone)]
pub(crate) struct Surfaces {
    pub draw: Shared<Surface>,
    pub read: Shared<Surface>,
}

impl Surfaces {
    fn distinct(&self) -> impl Iterator<Item = &Shared<Surface>> {
        [&self.draw].into_iter().chain(Some(&self.read).filter(|read| !read.same(&self.draw)))
    }
}

pub(crate) struct Context {
    pub handle: Handle,
    pub display: Handle,
    pub gl: gl::Context,
    platform: &'static dyn Platform,
    /// Without one, any surface will do.
    config: Option<Config>,
    /// Changed only under the lock of the displays, as a surface's flag is.
    is_current: AtomicBool,
    surfaces: spin::Mutex<Option<Surfaces>>,
}

impl Context {
    pub(super) fn new(
        platform: &'static dyn Platform,
        display: Handle,
        config: Option<Config>,
        gl: gl::Context,
    ) -> Self {
        let surfaces = spin::Mutex::new(None);
        Self { handle: Handle::new(), display, gl, platform, config, is_current: AtomicBool::new(false), surfaces }
    }

    /// Checks the attributes of a new context. Each is OpenGL ES 3.0, which also serves those who ask for 2.0.
    pub(super) fn asks_for_debug(attributes: Attributes) -> Result<bool> {
        let mut major = 1;
        let mut minor = 0;
        let mut debug = false;
        for attribute in attributes {
            match (attribute.name, attribute.value) {
                (CONTEXT_MAJOR_VERSION, value) => major = value,
                (CONTEXT_MINOR_VERSION, value) => minor = value,
                (CONTEXT_FLAGS_KHR, 0) | (CONTEXT_OPENGL_DEBUG, FALSE) => {}
                (CONTEXT_FLAGS_KHR, CONTEXT_OPENGL_DEBUG_BIT_KHR) | (CONTEXT_OPENGL_DEBUG, TRUE) => debug = true,
                _ => return Err(Error::BadAttribute),
            }
        }
        require(matches!(major, 2 | 3) && minor == 0, Error::BadMatch)?;
        Ok(debug)
    }

    pub fn surfaces(&self) -> Option<Surfaces> {
        lock(self.platform, &self.surfaces).clone()
    }

    pub fn query(&self, name: i32) -> Result<i32> {
        match name {
            CONFIG_ID => Ok(self.config.map_or(0, |config| config.id().into())),
            CONTEXT_CLIENT_TYPE => Ok(OPENGL_ES_API),
            CONTEXT_MAJOR_VERSION => Ok(3),
            RENDER_BUFFER => Ok(self.surfaces().map_or(NONE, |_| BACK_BUFFER)),
            _ => Err(Error::BadAttribute),
        }
    }

    pub fn finish(&self) -> Result {
        Ok(self.gl.group().with_device(|device| device.end_frame(self.gl.id()))?)
    }

    /// Ends the frame and shows it, and then follows the window's size.
    pub fn swap(&self, surface: &Shared<Surface>) -> Result {
        let surfaces = self.surfaces().filter(|surfaces| surfaces.draw.same(surface)).ok_or(Error::BadSurface)?;
        let shown = surface.show(&self.gl);
        if let Some(resized) = surface.storage_for(&self.gl)? {
            let old = surface.replace_storage(resized);
            self.attach(Some(&surfaces));
            drop(old);
        }
        shown
    }

    fn attach(&self, surfaces: Option<&Surfaces>) {
        let draw = surfaces.and_then(|surfaces| surfaces.draw.images());
        let read = surfaces.and_then(|surfaces| surfaces.read.images());
        self.gl.set_surfaces(draw, read);
    }

    fn mark(&self, surfaces: Option<&Surfaces>, is_current: bool) {
        self.is_current.store(is_current, Ordering::Relaxed);
        for surface in surfaces.into_iter().flat_map(Surfaces::distinct) {
            surface.is_current.store(is_current, Ordering::Relaxed);
        }
    }
}

/// Takes `context` from the thread to which it is current. The caller has locked the displays.
pub(crate) fn release(context: &Context) {
    let surfaces = lock(context.platform, &context.surfaces).take();
    context.attach(None);
    context.mark(surfaces.as_ref(), false);
}

/// Puts `context` in the place of the thread's `previous` one, or changes nothing. The caller has locked the displays.
pub(crate) fn make_current(previous: Option<&Context>, context: &Context, surfaces: Option<Surfaces>) -> Result {
    let stays = previous.is_some_and(|previous| previous.handle == context.handle);
    require(stays || !context.is_current.load(Ordering::Relaxed), Error::BadAccess)?;
    let held = previous.and_then(Context::surfaces);
    let wanted = || surfaces.iter().flat_map(Surfaces::distinct);
    for surface in wanted() {
        let is_held = held.iter().flat_map(Surfaces::distinct).any(|held| held.same(surface));
        require(is_held || !surface.is_current.load(Ordering::Relaxed), Error::BadAccess)?;
        require(context.config.is_none_or(|config| config == surface.config), Error::BadMatch)?;
    }
    let mut storages = [None, None];
    for (storage, surface) in storages.iter_mut().zip(wanted()) {
        surface.measure_window()?;
        *storage = surface.storage_for(&context.gl)?;
    }

    previous.inspect(|previous| release(previous));
    for (storage, surface) in storages.into_iter().zip(wanted()) {
        drop(storage.and_then(|storage| surface.replace_storage(storage)));
    }
    context.attach(surfaces.as_ref());
    context.mark(surfaces.as_ref(), true);
    *lock(context.platform, &context.surfaces) = surfaces;
    Ok(())
}
