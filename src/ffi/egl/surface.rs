//! Surfaces. No config has pixmaps, or binds to a texture.

use core::ffi::{c_ulong, c_void};

use super::display::{Displays, wide_attributes};
use super::{Boolean, DONE, attributes, thread};
use crate::egl::consts::*;
use crate::egl::window::System;
use crate::egl::{Attributes, Config, Error, Handle, Result};

/// How a program names its window.
enum Native {
    Itself(usize),
    /// The platform extensions give the address of an X11 window's id.
    OfPlatform(*mut c_void),
}

/// # Safety
///
/// `native` is null, or names a window of that display which outlives the surface.
unsafe fn window_surface(display: Option<Handle>, config: usize, native: Native, list: Attributes) -> Result<Handle> {
    let mut displays = Displays::lock();
    let display = displays.get(display)?;
    let config = Config::from_id(config)?;
    let native = match native {
        Native::Itself(native) => native,
        Native::OfPlatform(address) if matches!(display.system, System::Framebuffer | System::Surfaceless) => {
            address.expose_provenance()
        }
        // SAFETY: as promised above.
        Native::OfPlatform(address) => unsafe { address.cast::<c_ulong>().as_ref() }.map_or(0, |&id| id as usize),
    };
    // SAFETY: as promised above.
    let window = unsafe { display.system.open(native) }?;
    display.create_window_surface(config, native, window, list)
}

fn pixmap_surface(display: Option<Handle>, config: usize) -> Result<Option<Handle>> {
    Displays::lock().get(display)?;
    Config::from_id(config).and(Err(Error::BadMatch))
}

fn texture_image(display: Option<Handle>, surface: Option<Handle>, buffer: i32) -> Result<Boolean> {
    Displays::lock().get(display)?.surface(surface)?;
    Err(if buffer == BACK_BUFFER { Error::BadMatch } else { Error::BadParameter })
}

entry_points! {
    fn eglCreatePbufferSurface(display: Option<Handle>, config: usize, list: *const i32) -> Option<Handle> {
        // SAFETY: the caller's promise.
        Displays::lock().get(display)?.create_pbuffer(Config::from_id(config)?, unsafe { attributes(list) }?).map(Some)
    }

    fn eglCreateWindowSurface(
        display: Option<Handle>,
        config: usize,
        native: usize,
        list: *const i32,
    ) -> Option<Handle> {
        // SAFETY: the caller's promise.
        unsafe { window_surface(display, config, Native::Itself(native), attributes(list)?) }.map(Some)
    }

    fn eglCreatePlatformWindowSurfaceEXT(
        display: Option<Handle>,
        config: usize,
        native: *mut c_void,
        list: *const i32,
    ) -> Option<Handle> {
        // SAFETY: the caller's promise.
        unsafe { window_surface(display, config, Native::OfPlatform(native), attributes(list)?) }.map(Some)
    }

    // Of EGL 1.5, as `eglGetPlatformDisplay` is.
    fn eglCreatePlatformWindowSurface(
        display: Option<Handle>,
        config: usize,
        native: *mut c_void,
        list: *const isize,
    ) -> Option<Handle> {
        // SAFETY: the caller's promise.
        unsafe { window_surface(display, config, Native::OfPlatform(native), &wide_attributes(list)?) }.map(Some)
    }

    fn eglCreatePixmapSurface(
        display: Option<Handle>,
        config: usize,
        _pixmap: usize,
        _list: *const i32,
    ) -> Option<Handle> {
        pixmap_surface(display, config)
    }

    fn eglCreatePlatformPixmapSurfaceEXT(
        display: Option<Handle>,
        config: usize,
        _pixmap: *mut c_void,
        _list: *const i32,
    ) -> Option<Handle> {
        pixmap_surface(display, config)
    }

    // The only kind of buffer is OpenVG's.
    fn eglCreatePbufferFromClientBuffer(
        display: Option<Handle>,
        _kind: u32,
        _buffer: *mut c_void,
        config: usize,
        _list: *const i32,
    ) -> Option<Handle> {
        Displays::lock().get(display)?;
        Config::from_id(config).and(Err(Error::BadParameter))
    }

    fn eglDestroySurface(display: Option<Handle>, surface: Option<Handle>) -> Boolean {
        Displays::lock().get(display)?.destroy_surface(surface)?;
        DONE
    }

    fn eglQuerySurface(
        display: Option<Handle>,
        surface: Option<Handle>,
        name: i32,
        place: Option<&mut i32>,
    ) -> Boolean {
        let value = Displays::lock().get(display)?.surface(surface)?.query(name)?;
        let place = place.ok_or(Error::BadParameter)?;
        *place = value.unwrap_or(*place);
        DONE
    }

    fn eglSurfaceAttrib(display: Option<Handle>, surface: Option<Handle>, name: i32, value: i32) -> Boolean {
        Displays::lock().get(display)?.surface(surface)?.set(name, value)?;
        DONE
    }

    fn eglSwapBuffers(display: Option<Handle>, surface: Option<Handle>) -> Boolean {
        let surface = Displays::lock().get(display)?.surface(surface)?.clone();
        thread::context().ok_or(Error::BadSurface)?.swap(&surface)?;
        DONE
    }

    fn eglCopyBuffers(display: Option<Handle>, surface: Option<Handle>, _pixmap: usize) -> Boolean {
        Displays::lock().get(display)?.surface(surface)?;
        Err(Error::BadNativePixmap)
    }

    fn eglBindTexImage(display: Option<Handle>, surface: Option<Handle>, buffer: i32) -> Boolean {
        texture_image(display, surface, buffer)
    }

    fn eglReleaseTexImage(display: Option<Handle>, surface: Option<Handle>, buffer: i32) -> Boolean {
        texture_image(display, surface, buffer)
    }
}
