use std::cell::Cell;
use std::ptr;

use chrisgfx::gfx3d::ScreenFormat;
use glow::HasContext;
use khronos_egl::{self as names, Error, Surface};

use crate::egl::{Backend, EGL, config, context_on, display, functions, make_current};
use crate::{RED, clear, draw_half};

const UNTOUCHED: u8 = 0x55;

#[derive(Clone, Copy)]
#[repr(C)]
struct ChrisgfxWindow {
    pixels: *mut u8,
    width: u32,
    height: u32,
    pitch: u32,
    format: u32,
}

/// A window of 4 × 4 pixels in rows of 32 bytes, with a current context.
struct Window {
    memory: Box<Cell<[[u8; 32]; 8]>>,
    native: Box<Cell<ChrisgfxWindow>>,
    surface: Surface,
    gl: glow::Context,
}

impl Window {
    fn new(backend: Backend, samples: i32, format: ScreenFormat, attributes: &[i32]) -> Self {
        let memory = Box::new(Cell::new([[UNTOUCHED; 32]; 8]));
        let pixels = memory.as_ptr().cast();
        let native =
            Box::new(Cell::new(ChrisgfxWindow { pixels, width: 4, height: 4, pitch: 32, format: format as u32 }));
        let attributes = [attributes, &[names::NONE]].concat();
        let surface =
            unsafe { EGL.create_window_surface(display(), config(samples), native.as_ptr().cast(), Some(&attributes)) };
        let surface = surface.unwrap();
        make_current(surface, context_on(backend, config(samples), None).unwrap()).unwrap();
        Self { memory, native, surface, gl: functions() }
    }

    fn swap(&self) -> [[u8; 32]; 8] {
        EGL.swap_buffers(display(), self.surface).unwrap();
        self.memory.get()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        EGL.release_thread().and(EGL.destroy_surface(display(), self.surface)).unwrap();
    }
}

#[test]
fn a_frame_is_shown_upright_in_each_format() {
    let formats: [(_, &[u8], &[u8]); 3] = [
        (ScreenFormat::Argb8888, &[0, 0, 255, 255], &[255, 0, 0, 255]),
        (ScreenFormat::Abgr8888, &[255, 0, 0, 255], &[0, 0, 255, 255]),
        (ScreenFormat::Rgb565, &[0, 0xf8], &[0x1f, 0]),
    ];
    for backend in [Backend::Software, Backend::Virgl] {
        for (format, red, blue) in formats {
            let window = Window::new(backend, 0, format, &[]);
            clear(&window.gl, RED);
            draw_half(&window.gl, "vec4(0, 0, 1, 1)");
            let (rows, bytes) = (window.swap(), red.len());
            assert_eq!((&rows[0][3 * bytes..4 * bytes], &rows[3][..bytes]), (red, blue), "{backend:?} {format:?}");
            assert!(rows[0][4 * bytes..].iter().chain(&rows[4]).all(|&byte| byte == UNTOUCHED));
        }
    }
}

#[test]
fn samples_are_resolved() {
    for backend in [Backend::Software, Backend::Virgl] {
        let window = Window::new(backend, 4, ScreenFormat::Abgr8888, &[]);
        clear(&window.gl, RED);
        draw_half(&window.gl, "vec4(0, 0, 0, 1)");
        assert!(window.swap()[0][0].abs_diff(128) <= 1, "{backend:?}");
    }
}

#[test]
fn an_srgb_surface_shows_encoded_bytes() {
    const GL_COLORSPACE: i32 = 0x309d;
    const SRGB: i32 = 0x3089;
    let window = Window::new(Backend::Software, 0, ScreenFormat::Argb8888, &[GL_COLORSPACE, SRGB]);
    draw_half(&window.gl, "vec4(0.5, 0, 0, 1)");
    assert_eq!(window.swap()[3][..4], [0, 0, 188, 255]);
}

#[test]
fn a_surface_follows_its_window_at_the_swap() {
    let window = Window::new(Backend::Software, 0, ScreenFormat::Abgr8888, &[]);
    for (width, height) in [(8, 6), (2, 1)] {
        window.native.set(ChrisgfxWindow { width, height, ..window.native.get() });
        window.swap();
        assert_eq!(EGL.query_surface(display(), window.surface, names::HEIGHT), Ok(height as i32));
        window.memory.set([[UNTOUCHED; 32]; 8]);
        clear(&window.gl, RED);
        let red = window.swap().as_flattened().chunks(4).filter(|pixel| *pixel == RED).count();
        assert_eq!(red as u32, width * height);
    }
    assert_eq!(unsafe { window.gl.get_error() }, glow::NO_ERROR);
}

#[test]
fn a_window_that_makes_no_sense_is_refused() {
    let window = Window::new(Backend::Software, 0, ScreenFormat::Argb8888, &[]);
    let good = window.native.get();
    let create =
        |native: *mut ChrisgfxWindow| unsafe { EGL.create_window_surface(display(), config(0), native.cast(), None) };
    assert_eq!(create(ptr::null_mut()), Err(Error::BadNativeWindow));
    assert_eq!(create(window.native.as_ptr()), Err(Error::BadAlloc));
    for bad in [
        ChrisgfxWindow { pitch: 15, ..good },
        ChrisgfxWindow { format: 9, ..good },
        ChrisgfxWindow { height: 0, ..good },
    ] {
        window.native.set(bad);
        assert_eq!(EGL.swap_buffers(display(), window.surface), Err(Error::BadNativeWindow));
    }
    window.native.set(ChrisgfxWindow { pixels: ptr::null_mut(), ..good });
    assert_eq!(EGL.swap_buffers(display(), window.surface), Err(Error::BadMatch), "there is no scanout");
}
