//! A context and a target to draw in, and the comparison of the two back ends.

use std::collections::HashSet;
use std::path::Path;

use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::*;
use chrisgfx::glsl::Options;
use chrisgfx::platform::{Host, Platform};
use chrisgfx::program::{Compiler, Program};
use chrisgfx::virgl::Gpu;
use zerocopy::{Immutable, IntoBytes};

use crate::probe::Probe;

pub const SIZE: u32 = 128;
pub const BACKGROUND: [f32; 4] = [0.1, 0.2, 0.3, 0.6];

/// Passes a corner of the square from -1 to 1 on as `uv`, from 0 to 1.
pub const SQUARE_VERTEX: &str = "layout(location = 0) in vec2 corner; out vec2 uv;
    void main() { uv = corner * 0.5 + 0.5; gl_Position = vec4(corner, 0, 1); }";

pub const COLORED_VERTEX: &str = "layout(location = 0) in vec3 position; layout(location = 1) in vec4 color;
    out vec4 tint; void main() { tint = color; gl_Position = vec4(position, 1); }";
pub const COLORED_FRAGMENT: &str = "in vec4 tint; out vec4 color; void main() { color = tint; }";

/// A position and a colour.
pub type Colored = [f32; 7];
pub const COLORED: Layout = Layout { stride: 28, elements: &[Element::floats(0, 3, 0), Element::floats(1, 4, 12)] };
pub const CORNERS: Layout = Layout { stride: 8, elements: &[Element::floats(0, 2, 0)] };
pub const SQUARE: [[f32; 2]; 6] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

/// Counter-clockwise, with depth and every channel varying, and no corner on a pixel's centre.
pub const TRIANGLE: [Colored; 3] = [
    [-0.91, -0.83, -0.5, 1.0, 0.1, 0.0, 0.9],
    [0.87, -0.61, 0.5, 0.0, 0.9, 0.2, 0.1],
    [-0.13, 0.93, 0.0, 0.2, 0.0, 1.0, 0.5],
];
/// Clockwise, and through [`TRIANGLE`].
pub const CROSSING: [Colored; 3] = [
    [-0.81, 0.71, 0.6, 1.0, 1.0, 0.0, 0.3],
    [0.93, 0.53, -0.6, 0.0, 1.0, 1.0, 0.8],
    [0.11, -0.95, 0.1, 1.0, 0.0, 1.0, 0.6],
];

pub struct Rig {
    pub gfx: Gfx3d,
    pub context: Context,
    pub target: Target,
    compiler: Compiler,
}

impl Rig {
    pub fn new(
        platform: &'static dyn Platform,
        limits: &Limits,
        mode: Mode,
        gpu: Option<&'static mut dyn Gpu>,
    ) -> Self {
        let mut gfx = Gfx3d::new(platform, limits).unwrap();
        if let Some(gpu) = gpu {
            gfx.attach_gpu(gpu).unwrap();
        }
        gfx.boot(mode).unwrap();
        let context = gfx.client(Owner::KERNEL).create_context().unwrap();
        let target = gfx.client(Owner::KERNEL).create_target(context, SIZE, SIZE).unwrap();
        Self { gfx, context, target, compiler: Compiler::new(platform, Options::default()) }
    }

    pub fn software() -> Self {
        Self::new(Host::shared(), &Limits::GENERAL, Mode::Software, None)
    }

    pub fn virgl(probe: &Probe) -> Self {
        Self::new(Host::shared(), &Limits::GENERAL, Mode::Virgl, Some(Box::leak(Box::new(probe.clone()))))
    }

    pub fn client(&mut self) -> Client<'_> {
        self.gfx.client(Owner::KERNEL)
    }

    /// The client, with the context that most of its calls take.
    pub fn parts(&mut self) -> (Client<'_>, Context) {
        (self.gfx.client(Owner::KERNEL), self.context)
    }

    pub fn link(&self, vertex: &str, fragment: &str) -> Program {
        let compile = |stage, text| self.compiler.compile(stage, "test", format!("#version 330\n{text}")).unwrap();
        self.compiler.link(&compile(Stage::Vertex, vertex), &compile(Stage::Fragment, fragment)).unwrap()
    }

    pub fn use_program(&mut self, program: &Program) -> Instance {
        let (mut client, context) = self.parts();
        let instance = client.create_instance(context, program).unwrap();
        client.use_program(context, instance).unwrap();
        instance
    }

    /// Links GLSL 3.30, and draws with it from now on.
    pub fn shade(&mut self, vertex: &str, fragment: &str) -> Program {
        let program = self.link(vertex, fragment);
        self.use_program(&program);
        program
    }

    /// The same for a square whose colour is `expression`.
    pub fn shade_square(&mut self, declarations: &str, expression: &str) -> Program {
        self.shade(
            SQUARE_VERTEX,
            &format!("in vec2 uv; out vec4 color; {declarations} void main() {{ color = {expression}; }}"),
        )
    }

    pub fn mesh<V: IntoBytes + Immutable>(&mut self, layout: &Layout, vertices: &[V], indices: Indices) -> Mesh {
        let mesh = self.client().create_mesh(Usage::Static).unwrap();
        self.client().upload_mesh(mesh, layout, vertices.as_bytes(), indices).unwrap();
        mesh
    }

    pub fn draw(&mut self, mesh: Mesh, draw: &Draw) {
        let (mut client, context) = self.parts();
        client.draw_with(context, mesh, draw).unwrap();
    }

    /// Draws triangles from a mesh that lives only that long.
    pub fn draw_once<V: IntoBytes + Immutable>(&mut self, layout: &Layout, vertices: &[V]) {
        let mesh = self.mesh(layout, vertices, Indices::None);
        self.draw(mesh, &Draw::default());
        self.client().destroy_mesh(mesh).unwrap();
    }

    pub fn draw_square(&mut self) {
        self.draw_once(&CORNERS, &SQUARE);
    }

    /// A texture whose levels, from the first, are filled with `texel` of each texel's number.
    pub fn texture<T: IntoBytes + Immutable>(
        &mut self,
        descriptor: TextureDescriptor,
        texel: impl Fn(u32) -> T,
    ) -> Texture {
        let texture = self.client().create_texture(&descriptor).unwrap();
        let mut numbers = 0..;
        for region in (0..descriptor.levels).map(|level| descriptor.level(level)) {
            let count = (region.width * region.height * region.layers) as usize;
            let texels: Vec<T> = numbers.by_ref().take(count).map(&texel).collect();
            self.client().write_texture(texture, region, texels.as_bytes()).unwrap();
        }
        texture
    }

    pub fn bind(&mut self, unit: u32, texture: Texture, sampler: Sampler) {
        let (mut client, context) = self.parts();
        *client.sampler(texture).unwrap() = sampler;
        client.bind_texture(context, unit, Some(texture)).unwrap();
    }

    pub fn change_state(&mut self, change: impl FnOnce(&mut State)) {
        let (mut client, context) = self.parts();
        change(client.state(context).unwrap());
    }

    /// Confines draws to one of `across` by `across` cells of the target.
    pub fn cell(&mut self, index: usize, across: u32) {
        let (side, index) = (SIZE / across, index as u32);
        let (x, y) = ((index % across * side) as i32, (index / across * side) as i32);
        let (mut client, context) = self.parts();
        client.set_viewport(context, Rect { x, y, width: side, height: side }).unwrap();
    }

    pub fn begin(&mut self, target: Target) {
        let (mut client, context) = self.parts();
        client.begin(context, target).unwrap();
    }

    pub fn clear(&mut self, clear: Clear) {
        let (mut client, context) = self.parts();
        client.clear(context, &clear).unwrap();
    }

    /// Goes on in a target of these textures.
    pub fn begin_textures(&mut self, colors: &[View], depth: Option<View>) {
        let (mut client, context) = self.parts();
        let target = client.create_texture_target(context, colors, depth).unwrap();
        self.begin(target);
    }

    /// The picture of one frame, which starts cleared.
    pub fn frame(&mut self, draw: impl FnOnce(&mut Self)) -> Vec<u32> {
        self.begin(self.target);
        self.clear(Clear::all(BACKGROUND));
        draw(self);
        let (target, mut pixels) = (self.target, vec![0; (SIZE * SIZE) as usize]);
        let (mut client, context) = self.parts();
        client.end(context).unwrap();
        client.read_target(target, &mut pixels).unwrap();
        pixels
    }
}

/// Whether the host has OpenGL ES, which refuses a few things.
pub fn host_is_gles() -> bool {
    std::env::var_os("CHRISGFX_VIRGL_HOST").is_some_and(|host| host == "gles")
}

/// Well-mixed bits of a number.
pub fn noise(number: u32) -> u32 {
    let mixed = (number + 1).wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

/// The pixels in which a channel differs by more than rounding and the host's 8-bit filter weights explain.
pub fn differences(left: &[u32], right: &[u32]) -> usize {
    let differ = |(left, right): &(&u32, &u32)| {
        left.to_le_bytes().iter().zip(right.to_le_bytes()).any(|(a, b)| a.abs_diff(b) > 3)
    };
    left.iter().zip(right).filter(differ).count()
}

/// Draws a frame on both back ends, which must give one picture.
#[track_caller]
pub fn agree(draw: impl Fn(&mut Rig)) {
    // An edge, or the border between two texels, may pass through the very centre of a pixel.
    agree_but_for(8, draw);
}

/// The same, but for `pixels` pixels. The pictures are left side by side in `target/tmp`, under the test's name.
#[track_caller]
pub fn agree_but_for(pixels: usize, draw: impl Fn(&mut Rig)) {
    let Some(probe) = Probe::new() else { return };
    let (virgl, software) = (Rig::virgl(&probe).frame(&draw), Rig::software().frame(&draw));
    let name = std::thread::current().name().unwrap().replace("::", "-");
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("png");
    save_side_by_side(&path, &software, &virgl);
    probe.assert_quiet_and_empty();
    assert!(virgl.iter().collect::<HashSet<_>>().len() > 1, "nothing was drawn");
    let different = differences(&software, &virgl);
    assert!(different <= pixels, "{different} pixels differ: {} has software on the left", path.display());
}

fn save_side_by_side(path: &Path, left: &[u32], right: &[u32]) {
    let rows = left.chunks(SIZE as usize).zip(right.chunks(SIZE as usize));
    let pixels = rows.flat_map(|(left, right)| left.iter().chain(right));
    let bytes: Vec<u8> = pixels.flat_map(|pixel| [16, 8, 0].map(|shift| (pixel >> shift) as u8)).collect();
    let mut encoder = png::Encoder::new(std::fs::File::create(path).unwrap(), 2 * SIZE, SIZE);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&bytes).unwrap();
}
