//! A small surface, and the few programs and objects that most tests need.

pub use glow::*;
pub use zerocopy::IntoBytes;

use crate::egl::{Backend, Pbuffer};

pub type Gl = glow::Context;
pub type Color = [u8; 4];

/// Pixels along each side of the surface.
pub const SIDE: i32 = 4;
pub const BLANK: Color = [0; 4];
pub const BLACK: Color = [0, 0, 0, 255];
pub const WHITE: Color = [255; 4];
pub const PURE_RED: Color = [255, 0, 0, 255];
pub const PURE_GREEN: Color = [0, 255, 0, 255];
pub const PURE_BLUE: Color = [0, 0, 255, 255];
/// The texels of a 2 × 2 texture.
pub const QUARTERS: [Color; 4] = [PURE_RED, PURE_GREEN, PURE_BLUE, WHITE];

/// Runs `test` on each back end. It must leave no error behind.
pub fn on_both(test: impl Fn(&Gl)) {
    for backend in [Backend::Software, Backend::Virgl] {
        println!("on {backend:?}");
        let pbuffer = Pbuffer::on(backend, SIDE, SIDE);
        test(&pbuffer.gl);
        pbuffer.gl.expect(NO_ERROR);
    }
}

/// Covers the viewport with one triangle, and gives `uv` from 0 to 1.
const COVER: &str = "out vec2 uv;
    void main() { uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0; gl_Position = vec4(uv * 2.0 - 1.0, 0, 1); }";

pub fn floats(color: Color) -> [f32; 4] {
    color.map(|channel| f32::from(channel) / 255.0)
}

#[track_caller]
pub fn assert_near(found: Color, expected: Color) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} is not {expected:?}");
}

pub trait Shortcuts: HasContext + Sized {
    #[track_caller]
    fn expect(&self, error: u32) {
        assert_eq!(unsafe { self.get_error() }, error);
    }

    fn integer(&self, parameter: u32) -> i32 {
        unsafe { self.get_parameter_i32(parameter) }
    }

    /// Links and uses a program in GLSL ES 3.00, which captures these outputs side by side.
    fn capturing_program(&self, vertex: &str, fragment: &str, captured: &[&str]) -> Self::Program {
        unsafe {
            let program = self.create_program().unwrap();
            for (kind, text) in [(VERTEX_SHADER, vertex), (FRAGMENT_SHADER, fragment)] {
                let shader = self.create_shader(kind).unwrap();
                self.shader_source(shader, &format!("#version 300 es\nprecision highp float;\n{text}"));
                self.compile_shader(shader);
                assert!(self.get_shader_compile_status(shader), "{}", self.get_shader_info_log(shader));
                self.attach_shader(program, shader);
                self.delete_shader(shader);
            }
            self.transform_feedback_varyings(program, captured, INTERLEAVED_ATTRIBS);
            self.link_program(program);
            assert!(self.get_program_link_status(program), "{}", self.get_program_info_log(program));
            self.use_program(Some(program));
            program
        }
    }

    fn covering_program(&self, fragment: &str) -> Self::Program {
        self.capturing_program(COVER, &format!("in vec2 uv; {fragment}"), &[])
    }

    fn cover(&self) {
        unsafe { self.draw_arrays(TRIANGLES, 0, 3) }
    }

    /// Covers the viewport with the colour that `expression` gives, and returns the first pixel.
    fn shade(&self, declarations: &str, expression: &str) -> Color {
        self.covering_program(&format!("{declarations} out vec4 color; void main() {{ color = {expression}; }}"));
        self.cover();
        self.pixel(0, 0)
    }

    /// Stretches the 2D texture of unit 0 over the viewport, and returns its corners.
    fn show_texture(&self) -> [Color; 4] {
        self.shade("uniform sampler2D image;", "texture(image, uv)");
        self.corners()
    }

    fn pixel(&self, x: i32, y: i32) -> Color {
        let mut pixel = [1; 4];
        unsafe { self.read_pixels(x, y, 1, 1, RGBA, UNSIGNED_BYTE, PixelPackData::Slice(Some(&mut pixel))) };
        pixel
    }

    /// The lower two, and then the upper two.
    fn corners(&self) -> [Color; 4] {
        [[0, 0], [1, 0], [0, 1], [1, 1]].map(|[x, y]| self.pixel(x * (SIDE - 1), y * (SIDE - 1)))
    }

    fn fill(&self, color: Color) {
        unsafe { self.clear_buffer_f32_slice(COLOR, 0, &floats(color)) }
    }

    /// A new buffer, bound to `target`.
    fn buffer(&self, target: u32, bytes: &[u8]) -> Self::Buffer {
        unsafe {
            let buffer = self.create_buffer().unwrap();
            self.bind_buffer(target, Some(buffer));
            self.buffer_data_u8_slice(target, bytes, DYNAMIC_DRAW);
            buffer
        }
    }

    fn contents(&self, target: u32) -> Vec<u8> {
        unsafe {
            let len = self.get_buffer_parameter_i32(target, BUFFER_SIZE);
            let address = self.map_buffer_range(target, 0, len, MAP_READ_BIT);
            let bytes = std::slice::from_raw_parts(address, len as usize).to_vec();
            self.unmap_buffer(target);
            bytes
        }
    }

    /// A new texture, bound to `target`, whose filters are `GL_NEAREST`.
    fn texture(&self, target: u32) -> Self::Texture {
        unsafe {
            let texture = self.create_texture().unwrap();
            self.bind_texture(target, Some(texture));
            self.tex_parameter_i32(target, TEXTURE_MIN_FILTER, NEAREST as i32);
            self.tex_parameter_i32(target, TEXTURE_MAG_FILTER, NEAREST as i32);
            texture
        }
    }

    /// Defines a square level in `GL_RGBA`.
    fn square(&self, target: u32, level: i32, texels: &[Color]) {
        let side = texels.len().isqrt() as i32;
        let data = PixelUnpackData::Slice(Some(texels.as_bytes()));
        unsafe { self.tex_image_2d(target, level, RGBA as i32, side, side, 0, RGBA, UNSIGNED_BYTE, data) }
    }

    /// A new framebuffer, bound for drawing and reading.
    fn framebuffer(&self) -> Self::Framebuffer {
        unsafe {
            let framebuffer = self.create_framebuffer().unwrap();
            self.bind_framebuffer(FRAMEBUFFER, Some(framebuffer));
            framebuffer
        }
    }

    /// Attaches a new renderbuffer as large as the surface.
    fn attach(&self, point: u32, format: u32, samples: i32) -> Self::Renderbuffer {
        unsafe {
            let renderbuffer = self.create_renderbuffer().unwrap();
            self.bind_renderbuffer(RENDERBUFFER, Some(renderbuffer));
            self.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, SIDE, SIDE);
            self.framebuffer_renderbuffer(FRAMEBUFFER, point, RENDERBUFFER, Some(renderbuffer));
            renderbuffer
        }
    }
}

impl Shortcuts for Gl {}
