//! A small picture to draw into, through the public API.

#![allow(dead_code, reason = "each test program uses its own part")]

use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{Clear, Client, Context, Element, Error, Gfx3d, Indices, Layout, Mesh, Owner, Target, Usage};
use chrisgfx::glsl::{Options, Profile};
use chrisgfx::platform::{Host, Platform};
use chrisgfx::program::{self, Compiler, Program};
use zerocopy::IntoBytes;

pub const BLACK: u32 = 0xff00_0000;
pub const RED: u32 = 0xffff_0000;
pub const GREEN: u32 = 0xff00_ff00;
pub const BLUE: u32 = 0xff00_00ff;

pub const XYZ: Layout = Layout { stride: 12, elements: &[Element::floats(0, 3, 0)] };

pub const PLAIN_VERTEX: &str = "#version 330
layout(location = 0) in vec3 position;
void main() { gl_Position = vec4(position, 1.0); }";

pub const TINT_FRAGMENT: &str = "#version 330
uniform vec4 tint;
out vec4 color;
void main() { color = tint; }";

pub fn link_with(compiler: &Compiler, vertex: &str, fragment: &str) -> Result<Program, program::Error> {
    let vertex = compiler.compile(Stage::Vertex, "test.vert", vertex)?;
    compiler.link(&vertex, &compiler.compile(Stage::Fragment, "test.frag", fragment)?)
}

pub fn compiler(profile: Profile) -> Compiler {
    Compiler::new(Host::shared(), Options::new(profile))
}

pub fn link(vertex: &str, fragment: &str) -> Program {
    link_with(&compiler(Profile::Glsl), vertex, fragment).unwrap()
}

/// Two counter-clockwise triangles over all of clip space, at depth `z`.
pub fn cover(client: &mut Client, z: f32) -> Result<Mesh, Error> {
    let corners = [[-1.0, -1.0, z], [1.0, -1.0, z], [1.0, 1.0, z], [-1.0, 1.0, z]];
    let mesh = client.create_mesh(Usage::Static)?;
    client.upload_mesh(mesh, &XYZ, corners.as_bytes(), Indices::U16(&[0, 1, 2, 0, 2, 3])).map(|()| mesh)
}

/// A context in a frame, whose target is cleared to black.
pub struct Canvas {
    pub gfx: Gfx3d,
    pub context: Context,
    pub target: Target,
    pub cover: Mesh,
}

impl Canvas {
    pub fn new(width: u32, height: u32) -> Self {
        Self::on(Host::shared(), &Limits::GENERAL, width, height).unwrap()
    }

    pub fn on(platform: &'static dyn Platform, limits: &Limits, width: u32, height: u32) -> Result<Self, Error> {
        let mut gfx = Gfx3d::new(platform, limits)?;
        let mut client = gfx.client(Owner::KERNEL);
        let context = client.create_context()?;
        let (target, cover) = (client.create_target(context, width, height)?, cover(&mut client, 0.0)?);
        client.begin(context, target)?;
        client.clear(context, &Clear::all([0.0, 0.0, 0.0, 1.0]))?;
        Ok(Self { gfx, context, target, cover })
    }

    pub fn client(&mut self) -> Client<'_> {
        self.gfx.client(Owner::KERNEL)
    }

    pub fn use_program(&mut self, program: &Program) -> Result<(), Error> {
        let context = self.context;
        let instance = self.client().create_instance(context, program)?;
        self.client().use_program(context, instance)
    }

    /// Starts drawing in one colour, which the result can change.
    pub fn use_tint(&mut self, tint: [f32; 4]) -> Program {
        let program = link(PLAIN_VERTEX, TINT_FRAGMENT);
        program.set("tint", &tint).unwrap();
        self.use_program(&program).unwrap();
        program
    }

    pub fn draw(&mut self, mesh: Mesh) -> Result<(), Error> {
        let context = self.context;
        self.client().draw(context, mesh)
    }

    pub fn fill(&mut self) -> Result<(), Error> {
        self.draw(self.cover)
    }

    pub fn pixels(&mut self) -> Vec<u32> {
        let target = self.target;
        let (width, height) = self.client().target_size(target).unwrap();
        let mut pixels = vec![0; (width * height) as usize];
        self.client().read_target(target, &mut pixels).unwrap();
        pixels
    }
}
