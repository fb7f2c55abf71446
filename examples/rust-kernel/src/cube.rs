//! What is drawn: a lit, textured cube, and the number of the frame. Nothing here knows of the machine.

use alloc::boxed::Box;
use alloc::vec::Vec;

use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{
    Clear, Client, Context, Cull, Draw, Filter, Format, Instance, Mesh, Sampler, Target, Texture, TextureDescriptor,
    Usage, Vertex, Wrap,
};
use chrisgfx::glsl::Options;
use chrisgfx::platform::Platform;
use chrisgfx::program::{Compiler, Program};

pub type Result<T> = core::result::Result<T, Box<dyn core::error::Error>>;

/// The two triangles of a face, counter-clockwise.
const FACE: [[f32; 2]; 6] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

pub struct Cube {
    pub target: Target,
    context: Context,
    mesh: Mesh,
    cube: (Program, Instance),
    counter: (Program, Instance),
}

impl Cube {
    pub fn new(platform: &'static dyn Platform, client: &mut Client, width: u32, height: u32) -> Result<Self> {
        let context = client.create_context()?;
        let compiler = Compiler::new(platform, Options::default());
        let mut build = |vertex: &str, fragment: &str| -> Result<_> {
            let vertex = compiler.compile(Stage::Vertex, "vertex shader", vertex)?;
            let fragment = compiler.compile(Stage::Fragment, "fragment shader", fragment)?;
            let program = compiler.link(&vertex, &fragment)?;
            program.set("aspect", &[width as f32 / height as f32])?;
            let instance = client.create_instance(context, &program)?;
            Ok((program, instance))
        };
        let cube = build(include_str!("../shaders/cube.vert"), include_str!("../shaders/cube.frag"))?;
        let counter = build(include_str!("../shaders/counter.vert"), include_str!("../shaders/counter.frag"))?;
        let checker = create_checker(client)?;
        client.bind_texture(context, 0, Some(checker))?;
        let target = client.create_target(context, width, height)?;
        Ok(Self { target, context, mesh: create_mesh(client)?, cube, counter })
    }

    pub fn draw(&self, client: &mut Client, frame: u32, seconds: f32) -> Result<()> {
        let context = self.context;
        client.begin(context, self.target)?;
        client.clear(context, &Clear::all([0.05, 0.07, 0.15, 1.0]))?;
        client.state(context)?.cull = Cull::Back;

        let (program, instance) = &self.cube;
        program.set("time", &[seconds])?;
        client.use_program(context, *instance)?;
        client.draw(context, self.mesh)?;

        let (program, instance) = &self.counter;
        program.set("frame", &[frame])?;
        client.use_program(context, *instance)?;
        client.draw_with(context, self.mesh, &Draw { count: Some(FACE.len() as u32), ..Draw::default() })?;
        Ok(client.end(context)?)
    }
}

fn create_mesh(client: &mut Client) -> Result<Mesh> {
    let mesh = client.create_mesh(Usage::Static)?;
    for axis in 0..3 {
        for side in [1.0, -1.0] {
            for uv @ [u, v] in FACE {
                let mut position = [side, side * (2.0 * u - 1.0), 2.0 * v - 1.0];
                let mut normal = [side, 0.0, 0.0];
                position.rotate_right(axis);
                normal.rotate_right(axis);
                client.add_vertex(mesh, Vertex { position, normal, uv })?;
            }
        }
    }
    client.finish_mesh(mesh)?;
    Ok(mesh)
}

fn create_checker(client: &mut Client) -> Result<Texture> {
    const SIDE: u32 = 128;
    const SQUARE: u32 = 32;
    const COLORS: [[u8; 4]; 2] = [[235, 120, 40, 255], [245, 235, 215, 255]];
    let texel = |at: u32| COLORS[(at % SIDE / SQUARE + at / SIDE / SQUARE) as usize % 2];
    let texels: Vec<u8> = (0..SIDE * SIDE).flat_map(texel).collect();
    let descriptor = TextureDescriptor::d2(Format::Rgba8, SIDE, SIDE).mipmapped();
    let texture = client.create_texture(&descriptor)?;
    client.write_texture(texture, descriptor.level(0), &texels)?;
    client.generate_mipmaps(texture)?;
    *client.sampler(texture)? = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::ClampToEdge);
    Ok(texture)
}
