//! EGL, and the objects of OpenGL ES that draw nothing, from a Rust program on `khronos-egl` and `glow`.

#![cfg(all(feature = "ffi", feature = "gles"))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "all of `glow` is unsafe")]

mod configs;
mod contexts;
mod debug;
#[path = "../support/egl.rs"]
mod egl;
mod objects;
mod windows;

use glow::HasContext;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

fn clear(gl: &glow::Context, color: [u8; 4]) {
    let [red, green, blue, alpha] = color.map(|channel| f32::from(channel) / 255.0);
    unsafe {
        gl.clear_color(red, green, blue, alpha);
        gl.clear(glow::COLOR_BUFFER_BIT);
    }
}

fn pixel(gl: &glow::Context, x: i32, y: i32) -> [u8; 4] {
    let mut pixel = [0; 4];
    unsafe {
        gl.read_pixels(x, y, 1, 1, glow::RGBA, glow::UNSIGNED_BYTE, glow::PixelPackData::Slice(Some(&mut pixel)));
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
    pixel
}

/// Draws over the lower left half of the viewport, with `color` of the place `at`, which runs from 0 to 1.
fn draw_half(gl: &glow::Context, color: &str) {
    let vertex = "out vec2 at; void main() { at = vec2(gl_VertexID % 2, gl_VertexID / 2); \
                  gl_Position = vec4(at * 2.0 - 1.0, 0, 1); }";
    let fragment = format!("uniform sampler2D image; in vec2 at; out vec4 color; void main() {{ color = {color}; }}");
    unsafe {
        let program = gl.create_program().unwrap();
        for (stage, source) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, &fragment)] {
            let shader = gl.create_shader(stage).unwrap();
            gl.shader_source(shader, &format!("#version 300 es\nprecision highp float;\n{source}"));
            gl.compile_shader(shader);
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.use_program(Some(program));
        gl.draw_arrays(glow::TRIANGLES, 0, 3);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
}
