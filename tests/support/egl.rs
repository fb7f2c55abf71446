//! An OpenGL ES context as a Rust program gets one: through `khronos-egl` and `glow`.

#![allow(unsafe_code, dead_code, reason = "each test program uses its own part")]

use std::ffi::{c_char, c_int};
use std::sync::{Mutex, PoisonError};

use chrisgfx::gfx3d::Mode;
pub use khronos_egl::API as EGL;
use khronos_egl::{self as egl, Config, Context, Display, Surface};

unsafe extern "C" {
    safe fn chrisgfx_egl_set_backend(mode: c_int) -> c_int;
    pub fn chrisgfx_egl_set_limit(name: *const c_char, value: u32) -> c_int;
}

pub const ES3: [i32; 3] = [egl::CONTEXT_CLIENT_VERSION, 3, egl::NONE];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    Software,
    Virgl,
}

/// The display whose windows are the caller's memory, initialised.
pub fn display() -> Display {
    // SAFETY: this is `CHRISGFX_FRAMEBUFFER_DISPLAY`.
    let display = unsafe { EGL.get_display(std::ptr::without_provenance_mut(1)) }.unwrap();
    EGL.initialize(display).unwrap();
    display
}

/// RGBA8 with depth and stencil. `samples` is 0 or 4.
pub fn config(samples: i32) -> Config {
    let wishes = [egl::ALPHA_SIZE, 8, egl::DEPTH_SIZE, 24, egl::STENCIL_SIZE, 8, egl::SAMPLES, samples, egl::NONE];
    EGL.choose_first_config(display(), &wishes).unwrap().unwrap()
}

pub fn context_on(backend: Backend, config: Config, share: Option<Context>) -> Result<Context, egl::Error> {
    static CHOOSING: Mutex<()> = Mutex::new(());
    let _choosing = CHOOSING.lock().unwrap_or_else(PoisonError::into_inner);
    let mode = if backend == Backend::Virgl { Mode::Virgl } else { Mode::Software };
    assert_eq!(chrisgfx_egl_set_backend(mode as c_int), 0);
    EGL.create_context(display(), config, share, &ES3)
}

pub fn pbuffer(config: Config, width: i32, height: i32) -> Surface {
    EGL.create_pbuffer_surface(display(), config, &[egl::WIDTH, width, egl::HEIGHT, height, egl::NONE]).unwrap()
}

pub fn make_current(surface: Surface, context: Context) -> Result<(), egl::Error> {
    EGL.make_current(display(), Some(surface), Some(surface), Some(context))
}

/// OpenGL's functions. A context has to be current.
pub fn functions() -> glow::Context {
    let address = |name: &str| EGL.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const _);
    // SAFETY: these are the functions of those names.
    unsafe { glow::Context::from_loader_function(address) }
}

/// A context that is current on a pbuffer, until it is dropped.
pub struct Pbuffer {
    pub gl: glow::Context,
    pub context: Context,
    pub surface: Surface,
}

impl Pbuffer {
    pub fn on(backend: Backend, width: i32, height: i32) -> Self {
        Self::with_config(backend, config(0), width, height)
    }

    pub fn with_config(backend: Backend, config: Config, width: i32, height: i32) -> Self {
        let context = context_on(backend, config, None).unwrap();
        let surface = pbuffer(config, width, height);
        make_current(surface, context).unwrap();
        Self { gl: functions(), context, surface }
    }
}

impl Drop for Pbuffer {
    fn drop(&mut self) {
        EGL.release_thread().unwrap();
        EGL.destroy_surface(display(), self.surface).unwrap();
        EGL.destroy_context(display(), self.context).unwrap();
    }
}
