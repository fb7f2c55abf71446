//! Contexts, and the calling thread.

use super::display::Displays;
use super::{Boolean, DONE, answer, attributes, settings, thread};
use crate::egl::consts::*;
use crate::egl::{self, Config, Error, Handle, Result, Surfaces, require};

fn release_thread(_locked: &mut Displays) -> Result<Boolean> {
    if let Some(context) = thread::replace_context(None) {
        egl::release(&context);
    }
    DONE
}

fn wait_for_client() -> Result<Boolean> {
    thread::context().map_or(Ok(()), |context| context.finish())?;
    DONE
}

entry_points! {
    fn eglBindAPI(api: i32) -> Boolean {
        require(api == OPENGL_ES_API, Error::BadParameter)?;
        DONE
    }

    fn eglQueryAPI() -> i32 {
        Ok(OPENGL_ES_API)
    }

    fn eglCreateContext(
        display: Option<Handle>,
        config: usize,
        share: Option<Handle>,
        list: *const i32,
    ) -> Option<Handle> {
        let mut displays = Displays::lock();
        let display = displays.get(display)?;
        let config = (config != 0).then(|| Config::from_id(config)).transpose()?;
        // SAFETY: the caller's promise.
        display.create_context(config, share, unsafe { attributes(list) }?, settings::new_group).map(Some)
    }

    fn eglDestroyContext(display: Option<Handle>, context: Option<Handle>) -> Boolean {
        Displays::lock().get(display)?.destroy_context(context)?;
        DONE
    }

    fn eglQueryContext(
        display: Option<Handle>,
        context: Option<Handle>,
        name: i32,
        value: Option<&mut i32>,
    ) -> Boolean {
        answer(value, Displays::lock().get(display)?.context(context)?.query(name)?)
    }

    fn eglMakeCurrent(
        display: Option<Handle>,
        draw: Option<Handle>,
        read: Option<Handle>,
        context: Option<Handle>,
    ) -> Boolean {
        let mut displays = Displays::lock();
        let found = displays.get(display);
        if [draw, read, context] == [None; 3] && !matches!(found, Err(Error::BadDisplay)) {
            return release_thread(&mut displays);
        }
        let display = found?;
        require(context.is_some() && draw.is_some() == read.is_some(), Error::BadMatch)?;
        let context = display.context(context)?;
        let surfaces = match draw {
            Some(_) => Some(Surfaces { draw: display.surface(draw)?.clone(), read: display.surface(read)?.clone() }),
            None => None,
        };
        egl::make_current(thread::context().as_deref(), context, surfaces)?;
        thread::replace_context(Some(context.clone()));
        DONE
    }

    fn eglReleaseThread() -> Boolean {
        release_thread(&mut Displays::lock())
    }

    fn eglGetCurrentContext() -> Option<Handle> {
        Ok(thread::context().map(|context| context.handle))
    }

    fn eglGetCurrentDisplay() -> Option<Handle> {
        Ok(thread::context().map(|context| context.display))
    }

    fn eglGetCurrentSurface(which: i32) -> Option<Handle> {
        require(matches!(which, DRAW | READ), Error::BadParameter)?;
        let surfaces = thread::context().and_then(|context| context.surfaces());
        Ok(surfaces.map(|Surfaces { draw, read }| if which == DRAW { draw.handle } else { read.handle }))
    }

    fn eglWaitClient() -> Boolean {
        wait_for_client()
    }

    fn eglWaitGL() -> Boolean {
        wait_for_client()
    }

    // Nothing but OpenGL ES draws into a surface.
    fn eglWaitNative(engine: i32) -> Boolean {
        require(engine == CORE_NATIVE_ENGINE, Error::BadParameter)?;
        DONE
    }

    // Every config clamps the interval to 0.
    fn eglSwapInterval(display: Option<Handle>, _interval: i32) -> Boolean {
        Displays::lock().get(display)?;
        let context = thread::context().filter(|context| Some(context.display) == display).ok_or(Error::BadContext)?;
        context.surfaces().ok_or(Error::BadSurface)?;
        DONE
    }
}
