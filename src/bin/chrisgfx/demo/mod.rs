//! `chrisgfx demo`: a gold knot at sunset, with a shadow map, a cube map, a mirror and bloom.
//!
//! The shaders make all the geometry from flat grids, so the test kernel draws the same scene with as little code.

use anyhow::Result;
use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{
    Blend, Clear, Client, Compare, Context, Draw, Element, Filter, Format, Indices, Layout, Mesh, Sampler, Target,
    Texture, TextureDescriptor, TextureKind, Usage, View, Wrap,
};
use chrisgfx::program::Program;
use zerocopy::IntoBytes;

use crate::input::Language;
use crate::picture::{Output, Size};
use crate::renderer::Hardware;

const LARGEST_SKY: u32 = 1024;
const BALLS: u32 = 9;

macro_rules! source {
    ($file:literal) => {
        ($file, concat!(include_str!("common.glsl"), include_str!($file)))
    };
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  chrisgfx demo --size 1920x1080 --time 2.5 --threads 4 -o knot.png")]
pub struct Args {
    /// The picture to write: .png or .ppm
    #[arg(short, long, default_value = "demo.png")]
    output: Output,
    /// The size of the picture
    #[arg(long, value_name = "WxH", default_value = "1280x720")]
    size: Size,
    /// The moment to show, in seconds
    #[arg(long, default_value_t = 0.0)]
    time: f32,
    #[command(flatten)]
    hardware: Hardware,
}

/// As `shape.vert` numbers them.
#[derive(Clone, Copy)]
enum Shape {
    Knot,
    Balls,
    Floor,
}

/// As `shape.vert` numbers them.
#[derive(Clone, Copy)]
enum Viewpoint {
    Eye,
    Mirror,
    Sun,
}

struct Demo<'a> {
    client: Client<'a>,
    context: Context,
    args: &'a Args,
    /// A grid for each shape.
    grids: [Mesh; 3],
    cover: Mesh,
}

pub fn run(args: &Args) -> Result<()> {
    let mut renderer = args.hardware.open(args.size, &Limits::GENERAL)?;
    let (context, screen) = (renderer.context, renderer.target);
    let mut client = renderer.client();
    let grids = [grid(&mut client, 600, 32)?, grid(&mut client, 64, 32)?, grid(&mut client, 16, 16)?];
    let cover = grid(&mut client, 1, 1)?;
    let mut demo = Demo { client, context, args, grids, cover };
    let (environment, shadows) = (demo.draw_environment()?, demo.draw_shadows()?);
    let scene = demo.draw_scene(environment, shadows)?;
    demo.draw_post(scene, screen)?;
    args.output.write(&renderer.picture()?)?;
    anstream::eprintln!("wrote {}", args.output.path().display());
    Ok(())
}

/// Triangles over the unit square.
fn grid(client: &mut Client, columns: u16, rows: u16) -> Result<Mesh> {
    let points = (0..=rows)
        .flat_map(|y| (0..=columns).map(move |x| [f32::from(x) / f32::from(columns), f32::from(y) / f32::from(rows)]));
    let (points, pitch): (Vec<_>, _) = (points.collect(), columns + 1);
    let corners = (0..rows).flat_map(|y| (0..columns).map(move |x| y * pitch + x));
    let indices: Vec<_> =
        corners.flat_map(|corner| [0, 1, pitch + 1, 0, pitch + 1, pitch].map(|step| corner + step)).collect();
    let mesh = client.create_mesh(Usage::Static)?;
    let layout = Layout { stride: 8, elements: &[Element::floats(0, 2, 0)] };
    client.upload_mesh(mesh, &layout, points.as_bytes(), Indices::U16(&indices))?;
    Ok(mesh)
}

impl Demo<'_> {
    fn use_program(&mut self, vertex: (&str, &str), fragment: (&str, &str)) -> Result<Program> {
        let compiler = Language::default().compiler();
        let vertex = compiler.compile(Stage::Vertex, vertex.0, vertex.1)?;
        let program = compiler.link(&vertex, &compiler.compile(Stage::Fragment, fragment.0, fragment.1)?)?;
        program.set("time", &[self.args.time])?;
        program.set("aspect", &[self.args.size.width as f32 / self.args.size.height as f32])?;
        let instance = self.client.create_instance(self.context, &program)?;
        self.client.use_program(self.context, instance)?;
        Ok(program)
    }

    fn texture(&mut self, descriptor: TextureDescriptor) -> Result<Texture> {
        let texture = self.client.create_texture(&descriptor)?;
        *self.client.sampler(texture)? = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::ClampToEdge);
        Ok(texture)
    }

    fn begin(&mut self, colors: &[View], depth: Option<View>) -> Result<()> {
        let target = self.client.create_texture_target(self.context, colors, depth)?;
        self.client.begin(self.context, target)?;
        Ok(self.client.clear(self.context, &Clear::all([0.0; 4]))?)
    }

    fn draw_cover(&mut self) -> Result<()> {
        self.client.state(self.context)?.depth_test = None;
        Ok(self.client.draw(self.context, self.cover)?)
    }

    fn draw_shapes(&mut self, program: &Program, viewpoint: Viewpoint, shapes: &[Shape]) -> Result<()> {
        self.client.state(self.context)?.depth_test = Some(Compare::Less);
        program.set("view", &[viewpoint as i32])?;
        for &shape in shapes {
            program.set("shape", &[shape as i32])?;
            let instances = if let Shape::Balls = shape { BALLS } else { 1 };
            self.client.draw_with(self.context, self.grids[shape as usize], &Draw { instances, ..Draw::default() })?;
        }
        Ok(())
    }

    /// The side of a face of the sky. The shadow map has twice that.
    fn detail(&self) -> u32 {
        self.args.size.height.clamp(2, LARGEST_SKY).next_power_of_two()
    }

    fn draw_environment(&mut self) -> Result<Texture> {
        let face = TextureDescriptor::d2(Format::Rgba16Float, self.detail(), self.detail());
        let texture = self.texture(TextureDescriptor { kind: TextureKind::Cube, layers: 6, levels: 2, ..face })?;
        let program = self.use_program(source!("cover.vert"), source!("sky.frag"))?;
        for layer in 0..6 {
            self.begin(&[View { texture, level: 0, layer }], None)?;
            program.set("face", &[layer])?;
            self.draw_cover()?;
            self.client.end(self.context)?;
        }
        self.client.generate_mipmaps(texture)?;
        Ok(texture)
    }

    fn draw_shadows(&mut self) -> Result<Texture> {
        let side = 2 * self.detail();
        let texture = self.texture(TextureDescriptor::d2(Format::Depth32Float, side, side))?;
        let program = self.use_program(source!("shape.vert"), source!("depth.frag"))?;
        self.begin(&[], Some(texture.into()))?;
        self.draw_shapes(&program, Viewpoint::Sun, &[Shape::Knot, Shape::Balls])?;
        self.client.end(self.context)?;
        Ok(texture)
    }

    /// In floats, and at twice the size where that is allowed, to smooth the edges.
    fn draw_scene(&mut self, environment: Texture, shadows: Texture) -> Result<Texture> {
        let Size { width, height } = self.args.size;
        let scale = if 2 * width.max(height) <= Limits::GENERAL.texture_size { 2 } else { 1 };
        let color =
            self.texture(TextureDescriptor::d2(Format::Rgba16Float, scale * width, scale * height).mipmapped())?;
        let depth = self.texture(TextureDescriptor::d2(Format::Depth32Float, scale * width, scale * height))?;
        self.client.bind_texture(self.context, 0, Some(environment))?;
        self.client.bind_texture(self.context, 1, Some(shadows))?;

        self.begin(&[color.into()], Some(depth.into()))?;
        self.use_program(source!("cover.vert"), source!("backdrop.frag"))?;
        self.draw_cover()?;
        let program = self.use_program(source!("shape.vert"), source!("surface.frag"))?;
        self.draw_shapes(&program, Viewpoint::Mirror, &[Shape::Knot, Shape::Balls])?;
        self.client.state(self.context)?.blend = Some(Blend::ALPHA);
        self.draw_shapes(&program, Viewpoint::Eye, &[Shape::Floor])?;
        self.client.state(self.context)?.blend = None;
        self.draw_shapes(&program, Viewpoint::Eye, &[Shape::Knot, Shape::Balls])?;
        self.client.end(self.context)?;
        self.client.generate_mipmaps(color)?;
        Ok(color)
    }

    fn draw_post(&mut self, scene: Texture, screen: Target) -> Result<()> {
        self.client.bind_texture(self.context, 0, Some(scene))?;
        self.use_program(source!("cover.vert"), source!("post.frag"))?;
        self.client.begin(self.context, screen)?;
        self.draw_cover()?;
        Ok(self.client.end(self.context)?)
    }
}
