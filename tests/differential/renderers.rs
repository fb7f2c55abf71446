//! What runs a case.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use chrisgfx::Limits;
use chrisgfx::gfx3d::{
    Draw, Error, Filter, Format, Indices, Layout, Mode, Primitive, Sampler, Texture, TextureDescriptor, TextureKind,
    Wrap,
};
use chrisgfx::platform::Host;
use chrisgfx::program::Program;
use zerocopy::IntoBytes;

use crate::case::{Case, PIXELS, Results, UNDRAWN, texel_byte};
use crate::drawing::Canvas;
use crate::probe::Probe;
use crate::support;

const OUTPUT: TextureDescriptor = TextureDescriptor::d2(Format::Rgba32Uint, 4, 4);

/// One of our back ends, with a target for the results.
pub struct Renderer {
    canvas: Canvas,
    outputs: [Texture; 2],
    picture: Texture,
    layers: Texture,
}

impl Renderer {
    pub fn new(host: Host, gpu: Option<Probe>) -> Self {
        let mut canvas = Canvas::on(Box::leak(Box::new(host)), &Limits::GENERAL, 1, 1).unwrap();
        if let Some(gpu) = gpu {
            canvas.gfx.attach_gpu(Box::leak(Box::new(gpu))).and_then(|()| canvas.gfx.boot(Mode::Virgl)).unwrap();
        }
        let (context, mesh, mut client) = (canvas.context, canvas.cover, canvas.client());
        let outputs = [(); 2].map(|()| client.create_texture(&OUTPUT).unwrap());
        client.upload_mesh(mesh, &Layout { stride: 1, elements: &[] }, &[0; PIXELS as usize], Indices::None).unwrap();

        let descriptor = TextureDescriptor::d2(Format::Rgba8, 4, 4).mipmapped();
        let (picture, mut bytes) = (client.create_texture(&descriptor).unwrap(), (0..).map(texel_byte));
        for region in (0..descriptor.levels).map(|level| descriptor.level(level)) {
            let texels: Vec<_> = bytes.by_ref().take((4 * region.width * region.height) as usize).collect();
            client.write_texture(picture, region, &texels).unwrap();
        }
        *client.sampler(picture).unwrap() = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat);

        let descriptor = TextureDescriptor {
            kind: TextureKind::D2Array,
            layers: 3,
            ..TextureDescriptor::d2(Format::Rgba32Float, 4, 4)
        };
        let layers = client.create_texture(&descriptor).unwrap();
        let texels: Vec<_> = (0..4 * 4 * 4 * 3).map(|n| f32::from(texel_byte(n)) / 255.0).collect();
        client.write_texture(layers, descriptor.level(0), texels.as_bytes()).unwrap();
        *client.sampler(layers).unwrap() = Sampler::new(Filter::Linear, None, Wrap::MirroredRepeat);

        canvas.target = client.create_texture_target(context, &outputs.map(Into::into), None).unwrap();
        Self { canvas, outputs, picture, layers }
    }

    pub fn run(&mut self, case: &Case, program: &Program) -> Result<Results, String> {
        self.draw(case, program).map_err(|error| error.to_string())
    }

    fn draw(&mut self, case: &Case, program: &Program) -> Result<Results, Error> {
        let Self { canvas, outputs, picture, layers } = self;
        let (context, target, mesh, mut client) = (canvas.context, canvas.target, canvas.cover, canvas.client());
        program.set("ints", &case.ints).and(program.set("floats", &case.floats))?;
        let instance = client.create_instance(context, program)?;
        let primitive = if case.vertices == 3 { Primitive::Triangles } else { Primitive::Points };
        for &output in outputs.iter() {
            client.write_texture(output, OUTPUT.level(0), [UNDRAWN; 4 * PIXELS as usize].as_bytes())?;
        }
        for sampler in program.reflection().unwrap().samplers() {
            client.bind_texture(
                context,
                sampler.unit,
                Some(if sampler.name == "picture" { *picture } else { *layers }),
            )?;
        }
        client.begin(context, target).and(client.use_program(context, instance))?;
        client.draw_with(context, mesh, &Draw { primitive, count: Some(case.vertices), ..Draw::default() })?;
        let mut results: Results = [[0; _]; _];
        for (&texture, result) in outputs.iter().zip(&mut results) {
            client.read_texture(texture, OUTPUT.level(0), result.as_mut_bytes())?;
        }
        assert!(!results[1].contains(&UNDRAWN), "{}: a pixel was not drawn", case.save());
        client.end(context).and(client.destroy_instance(instance)).map(|()| results)
    }
}

/// `mesa.c`, running.
pub struct Mesa(Child);

impl Mesa {
    pub fn start() -> Self {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let program = folder.path().join("mesa");
        let mut cc = Command::new("cc");
        cc.arg(support::in_repository("tests/differential/mesa.c")).args(["-lEGL", "-lGL", "-o"]).arg(&program);
        assert!(cc.status().unwrap().success());
        Self(Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    /// Starts afresh if the case ends the process.
    pub fn run(&mut self, case: &Case) -> Result<Results, String> {
        let [vertex, fragment] = &case.sources;
        let sizes = [vertex.len() as u32, fragment.len() as u32, case.vertices];
        let job =
            [sizes.as_bytes(), case.ints.as_bytes(), case.floats.as_bytes(), vertex.as_bytes(), fragment.as_bytes()];
        self.0.stdin.as_mut().unwrap().write_all(&job.concat()).unwrap();
        let mut results: Results = [[0; _]; _];
        match self.0.stdout.as_mut().unwrap().read_exact(results.as_mut_bytes()) {
            Ok(()) => Ok(results),
            Err(_) => Err(std::mem::replace(self, Self::start()).0.wait().unwrap().to_string()),
        }
    }
}
