//! Sequences of OpenGL ES calls in two contexts that share, with any numbers but honest pointers.
//!
//! `calls.txt` gives each function with the kinds of its arguments. Floats are left out: every call gets four.

#![allow(unsafe_code)]

mod arguments;
#[path = "../../../support/egl.rs"]
mod egl;

use std::ffi::CString;

use arguments::{Arguments, SOURCES};
use egl::{Backend, EGL};
use glow::HasContext;

use super::SMALL_LIMITS;
use super::input::Input;

const SIDE: i32 = 24;
const MOST_WORDS: usize = 11;

/// On x86-64 and AArch64 Linux, integers and floats go in separate registers, and spare arguments do no harm.
type Function =
    unsafe extern "C" fn(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, i64, f32, f32, f32, f32) -> *mut u8;

pub fn run(input: &[u8]) -> bool {
    for &(name, most) in SMALL_LIMITS {
        let name = CString::new(name).unwrap();
        // SAFETY: it is a C string.
        assert_eq!(unsafe { egl::chrisgfx_egl_set_limit(name.as_ptr(), most) }, 0);
    }
    let mut input = Input::new(input);
    let config = egl::config(input.pick(&[0, 0, 4]));
    let surfaces = [SIDE, 5].map(|side| egl::pbuffer(config, side, side));
    let first = egl::context_on(Backend::Software, config, None).unwrap();
    let contexts = [first, egl::context_on(Backend::Software, config, Some(first)).unwrap()];
    egl::make_current(surfaces[0], first).unwrap();
    let gl = egl::functions();
    // SAFETY: a context is current.
    unsafe { set_up(&gl) };

    let calls: Vec<_> = include_str!("calls.txt").lines().collect();
    let mut arguments = Arguments::new(input, &gl);
    let mut drew = false;
    while !arguments.input.is_empty() {
        let input = &mut arguments.input;
        match input.byte() {
            // Either may find the quota or the work budget spent.
            255 => _ = egl::make_current(input.pick(&surfaces), input.pick(&contexts)),
            254 => _ = EGL.swap_buffers(egl::display(), input.pick(&surfaces)),
            number => drew |= call(calls[usize::from(number) % calls.len()], &mut arguments, &gl),
        }
    }
    EGL.release_thread().and(EGL.terminate(egl::display())).unwrap();
    drew
}

/// Gives whether it was a draw that passed.
fn call(line: &str, arguments: &mut Arguments, gl: &glow::Context) -> bool {
    let mut kinds = line.split(' ');
    let name = kinds.next().unwrap();
    let [a, b, c, d, e, f, g, h, i, j, k] =
        [(); MOST_WORDS].map(|()| kinds.next().map_or(0, |kind| arguments.word(kind)));
    let [x, y, z, w] = arguments.floats();
    // SAFETY: see `Function`. The pointers reach as far as any count beside them says, and a mapping as far as asked.
    unsafe {
        let function: Function = std::mem::transmute(EGL.get_proc_address(&format!("gl{name}")).unwrap());
        let result = function(a, b, c, d, e, f, g, h, i, j, k, x, y, z, w);
        if name == "MapBufferRange" && !result.is_null() {
            result.write_bytes(arguments.input.byte(), c as usize);
        }
        gl.get_error() == glow::NO_ERROR && name.starts_with("Draw")
    }
}

/// Gives the small names objects that work, so that few calls are needed to reach a draw.
unsafe fn set_up(gl: &glow::Context) {
    // SAFETY: a context is current, and all pointers are slices.
    unsafe {
        for stages in SOURCES.chunks(2) {
            let program = gl.create_program().unwrap();
            for (stage, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(stages) {
                let shader = gl.create_shader(stage).unwrap();
                gl.shader_source(shader, source.to_str().unwrap());
                gl.compile_shader(shader);
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            assert!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
            gl.use_program(Some(program));
        }
        let floats: Vec<_> = (0..256_u16).flat_map(|at| (f32::from(at * at % 17) / 8.0 - 1.0).to_le_bytes()).collect();
        for target in [glow::UNIFORM_BUFFER, glow::TRANSFORM_FEEDBACK_BUFFER] {
            gl.bind_buffer_base(target, 0, gl.create_buffer().ok());
            gl.buffer_data_u8_slice(target, &floats, glow::DYNAMIC_DRAW);
        }
        gl.bind_buffer(glow::ARRAY_BUFFER, gl.create_buffer().ok());
        gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, &floats, glow::STATIC_DRAW);
        gl.vertex_attrib_pointer_f32(0, 3, glow::FLOAT, false, 0, 0);
        gl.enable_vertex_attrib_array(0);
        for target in [glow::TEXTURE_CUBE_MAP, glow::TEXTURE_2D] {
            gl.bind_texture(target, gl.create_texture().ok());
            gl.tex_storage_2d(target, 3, glow::RGBA8, 8, 8);
        }
        for _ in 0..2 {
            gl.create_vertex_array().and(gl.create_query()).and(gl.create_sampler()).unwrap();
            gl.create_transform_feedback().unwrap();
        }
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
}
