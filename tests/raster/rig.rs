//! Random vertices, and canvases to draw them on.

use std::sync::LazyLock;

use chrisgfx::Limits;
use chrisgfx::gfx3d::{
    Blend, BlendEquation, BlendFactor, Draw, Element, Indices, Layout, Mesh, Primitive, State, Usage,
};
use chrisgfx::platform::{Host, Platform, Simd};
use zerocopy::{Immutable, IntoBytes};

use crate::drawing::{Canvas, link};

/// Several tiles each way, and neither side a whole number of blocks.
pub const WIDTH: u32 = 139;
pub const HEIGHT: u32 = 71;

pub const VERTEX_SHADER: &str = "#version 330
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
out vec4 shade;
void main() { gl_Position = position; gl_PointSize = color.a * 8.0; shade = color; }";

pub const SHADE: &str = "color = shade;";

#[derive(Clone, Copy, Debug, IntoBytes, Immutable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 4],
    pub color: [f32; 4],
}

impl Vertex {
    const LAYOUT: Layout<'static> =
        Layout { stride: 32, elements: &[Element::floats(0, 4, 0), Element::floats(1, 4, 16)] };

    /// At a place in pixels, from the bottom left corner.
    pub fn at(x: f32, y: f32, color: [f32; 4]) -> Self {
        Self { position: [2.0 * x / WIDTH as f32 - 1.0, 2.0 * y / HEIGHT as f32 - 1.0, 0.0, 1.0], color }
    }
}

/// A linear congruential generator.
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.between(0.0, choices.len() as f32) as usize % choices.len()]
    }

    /// Triangles of all sizes, in perspective, some of them through the near plane. Many share one depth.
    pub fn triangles(&mut self, count: usize) -> Vec<Vertex> {
        let mut vertices = Vec::new();
        for _ in 0..count {
            let (x, y) = (self.between(-1.0, 1.0), self.between(-1.0, 1.0));
            let (size, tilt) = (self.pick(&[0.03, 0.03, 0.1, 0.1, 0.1, 0.3, 1.0]), self.pick(&[0.0, 0.5, 1.2]));
            for _ in 0..3 {
                let (x, y) = (x + self.between(-size, size), y + self.between(-size, size));
                let (z, w) = (self.between(-tilt, tilt), self.between(0.5, 3.0));
                vertices.push(Vertex {
                    position: [x * w, y * w, z * w, w],
                    color: [(); 4].map(|()| self.between(0.0, 1.0)),
                });
            }
        }
        vertices
    }
}

/// Blending that changes nothing, but makes each fragment go in order.
pub fn in_order() -> Blend {
    let mut blend = Blend::sum(BlendFactor::One, BlendFactor::Zero);
    blend.alpha.equation = BlendEquation::Subtract;
    blend
}

/// One thread, at each SIMD level.
pub fn levels() -> impl Iterator<Item = &'static Host> + Clone {
    static HOSTS: LazyLock<[Host; 3]> =
        LazyLock::new(|| [Simd::Portable, Simd::Sse2, Simd::Avx2].map(|simd| Host::new(1, simd)));
    HOSTS.iter()
}

pub fn three_threads() -> &'static Host {
    static HOST: LazyLock<Host> = LazyLock::new(|| Host::new(3, Simd::Avx2));
    &HOST
}

impl Canvas {
    pub fn standard(platform: &'static dyn Platform, limits: &Limits) -> Self {
        Self::on(platform, limits, WIDTH, HEIGHT).unwrap()
    }

    /// Draws from now on with these `statements` as the fragment shader's `main`.
    pub fn shade_with(&mut self, statements: &str) {
        let head = "#version 330\nin vec4 shade; uniform sampler2D image; out vec4 color;";
        self.use_program(&link(VERTEX_SHADER, &format!("{head} void main() {{ {statements} }}"))).unwrap();
    }

    pub fn change(&mut self, change: impl FnOnce(&mut State)) {
        let context = self.context;
        change(self.client().state(context).unwrap());
    }

    pub fn draw_vertices(&mut self, primitive: Primitive, vertices: &[Vertex], indices: Indices) {
        self.draw_as(&Draw { primitive, ..Draw::default() }, vertices, indices);
    }

    pub fn mesh(&mut self, vertices: &[Vertex], indices: Indices) -> Mesh {
        let mesh = self.client().create_mesh(Usage::Static).unwrap();
        self.client().upload_mesh(mesh, &Vertex::LAYOUT, vertices.as_bytes(), indices).unwrap();
        mesh
    }

    pub fn draw_as(&mut self, draw: &Draw, vertices: &[Vertex], indices: Indices) {
        let (context, mesh) = (self.context, self.mesh(vertices, indices));
        self.client().draw_with(context, mesh, draw).unwrap();
    }

    pub fn draw_triangles(&mut self, vertices: &[Vertex]) {
        self.draw_vertices(Primitive::Triangles, vertices, Indices::None);
    }
}

#[track_caller]
pub fn assert_same(actual: &[u32], expected: &[u32], what: &str) {
    if let Some(at) = actual.iter().zip(expected).position(|(actual, expected)| actual != expected) {
        let (x, y) = (at as u32 % WIDTH, at as u32 / WIDTH);
        panic!("{what}: pixel {x} of row {y} is {:#x}, not {:#x}", actual[at], expected[at]);
    }
}
