//! Generated programs must give the same results on every path, and on Mesa's own compiler.
//!
//! `SEEDS=0..20000` chooses the programs. Mesa and VirGL need llvmpipe here: softpipe gets about one in twenty wrong.

#![cfg(feature = "virglrenderer")]

#[path = "../support/drawing.rs"]
mod drawing;
mod generate;
#[path = "../support/mod.rs"]
mod support;

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};

use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{Draw, Format, Indices, Layout, Mode, Primitive, Texture, TextureDescriptor};
use chrisgfx::glsl::Profile;
use chrisgfx::platform::{Host, Simd};
use chrisgfx::program::{Compiler, Program, Shader};
use chrisgfx::virgl::HostRenderer;
use chrisgfx::{Limits, ScratchBlock, target};
use drawing::{Canvas, compiler};
use zerocopy::IntoBytes;

const PIXELS: u32 = 16;
const OUTPUT: TextureDescriptor = TextureDescriptor::d2(Format::Rgba32Uint, 4, 4);
/// For a sum of a few dozen floats between -1 and 1.
const TOLERANCE: f32 = 1e-3;

/// The integers of each pixel, then the bits of its floats.
type Results = [[u32; 4 * PIXELS as usize]; 2];

struct Case {
    sources: [String; 2],
    /// One triangle, or a point for each pixel.
    vertices: u32,
    ints: [i32; 16],
    floats: [f32; 16],
}

impl Case {
    /// One program in four runs in the vertex stage.
    fn new(seed: u64) -> Self {
        let (program, mut random) = (generate::program(seed), fastrand::Rng::with_seed(!seed));
        let outputs = "layout(location = 0) out uvec4 integers;\nlayout(location = 1) out uvec4 bits;\n";
        let show = "integers = exact; bits = floatBitsToUint(near);";
        let (sources, vertices) = if seed % 4 == 3 {
            let place = "gl_Position = vec4(vec2(gl_VertexID % 4, gl_VertexID / 4) / 2.0 - 0.75, 0, 1);";
            let vertex = format!(
                "{program}flat out uvec4 exact; flat out vec4 near;\nvoid main() {{ run(gl_VertexID, exact, near); {place} }}"
            );
            ([vertex, format!("{outputs}flat in uvec4 exact; flat in vec4 near;\nvoid main() {{ {show} }}")], PIXELS)
        } else {
            let vertex =
                "void main() { gl_Position = vec4(vec2(gl_VertexID % 2, gl_VertexID / 2) * 4.0 - 1.0, 0, 1); }";
            let run = "uvec4 exact; vec4 near; run(int(gl_FragCoord.x) + 4 * int(gl_FragCoord.y), exact, near);";
            ([vertex.to_owned(), format!("{program}{outputs}void main() {{ {run} {show} }}")], 3)
        };
        let ints = std::array::from_fn(|_| random.i32(..) >> random.u32(..32));
        let floats = std::array::from_fn(|_| 2.0 * random.f32() - 1.0);
        Self { sources: sources.map(|source| format!("#version 330\n{source}")), vertices, ints, floats }
    }
}

struct Renderer(Canvas, [Texture; 2]);

impl Renderer {
    fn new(simd: Simd, gpu: Option<HostRenderer>) -> Self {
        let mut canvas = Canvas::on(Box::leak(Box::new(Host::new(1, simd))), &Limits::GENERAL, 1, 1).unwrap();
        if let Some(gpu) = gpu {
            canvas.gfx.attach_gpu(Box::leak(Box::new(gpu))).and_then(|()| canvas.gfx.boot(Mode::Virgl)).unwrap();
        }
        let (context, mesh, mut client) = (canvas.context, canvas.cover, canvas.client());
        let outputs = [(); 2].map(|()| client.create_texture(&OUTPUT).unwrap());
        client.upload_mesh(mesh, &Layout { stride: 1, elements: &[] }, &[0; PIXELS as usize], Indices::None).unwrap();
        canvas.target = client.create_texture_target(context, &outputs.map(Into::into), None).unwrap();
        Self(canvas, outputs)
    }

    fn run(&mut self, case: &Case, program: &Program) -> Result<Results, chrisgfx::gfx3d::Error> {
        let Self(canvas, outputs) = self;
        let (context, target, mesh, mut client) = (canvas.context, canvas.target, canvas.cover, canvas.client());
        program.set("ints", &case.ints).and(program.set("floats", &case.floats))?;
        let instance = client.create_instance(context, program)?;
        let primitive = if case.vertices == 3 { Primitive::Triangles } else { Primitive::Points };
        client.begin(context, target).and(client.use_program(context, instance))?;
        client.draw_with(context, mesh, &Draw { primitive, count: Some(case.vertices), ..Draw::default() })?;
        let mut results: Results = [[0; _]; _];
        for (&texture, result) in outputs.iter().zip(&mut results) {
            client.read_texture(texture, OUTPUT.level(0), result.as_mut_bytes())?;
        }
        client.end(context).and(client.destroy_instance(instance)).map(|()| results)
    }
}

struct Mesa(Child);

impl Mesa {
    fn start(mut cc: Command) -> Self {
        // Debug and release runs share the folder, and may overlap.
        let program = format!("{}/mesa-{}", env!("CARGO_TARGET_TMPDIR"), cfg!(debug_assertions));
        cc.arg(support::in_repository("tests/differential/mesa.c")).args(["-o", &program, "-lEGL", "-lGL"]);
        assert!(cc.status().unwrap().success());
        Self(Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    fn run(&mut self, case: &Case) -> Results {
        let [vertex, fragment] = &case.sources;
        let sizes = [vertex.len() as u32, fragment.len() as u32, case.vertices];
        let job =
            [sizes.as_bytes(), case.ints.as_bytes(), case.floats.as_bytes(), vertex.as_bytes(), fragment.as_bytes()];
        self.0.stdin.as_mut().unwrap().write_all(&job.concat()).unwrap();
        let mut results: Results = [[0; _]; _];
        self.0
            .stdout
            .as_mut()
            .unwrap()
            .read_exact(results.as_mut_bytes())
            .unwrap_or_else(|_| panic!("{vertex}\n{fragment}"));
        results
    }
}

fn agree([integers, floats]: &Results, [other_integers, other_floats]: &Results) -> bool {
    let near = |(&a, &b)| (f32::from_bits(a) - f32::from_bits(b)).abs() <= TOLERANCE;
    integers == other_integers && floats.iter().zip(other_floats).all(near)
}

fn saved_and_loaded(compiler: &Compiler, shader: &Shader) -> Shader {
    let (mut block, mut file) =
        (ScratchBlock::new(Host::shared(), Limits::GENERAL.scratch_bytes()).unwrap(), Vec::new());
    let scratch = block.lend();
    target::find("csi")
        .unwrap()
        .compile(&shader.module(&scratch).unwrap(), &Limits::GENERAL, &mut |bytes| file.extend(bytes))
        .unwrap();
    compiler.load(&file).unwrap()
}

#[test]
fn every_path_agrees() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..8".into());
    let [first, end] = <[&str; 2]>::from(seeds.split_once("..").unwrap()).map(|bound| bound.parse::<u64>().unwrap());
    let Ok(gpu) = HostRenderer::new() else { return support::skip("virglrenderer") };
    let Some(cc) = support::tool("cc").filter(|_| std::path::Path::new("/usr/include/EGL/egl.h").exists()) else {
        return support::skip("a C compiler with EGL's headers");
    };
    let (messages, mut virgl, mut mesa) = (gpu.messages(), Renderer::new(Simd::Avx2, Some(gpu)), Mesa::start(cc));
    let [mut portable, mut sse2, mut avx2] =
        [Simd::Portable, Simd::Sse2, Simd::Avx2].map(|simd| Renderer::new(simd, None));
    let (compiler, mut differences) = (compiler(Profile::Glsl), Vec::new());
    for seed in first..end {
        let case = Case::new(seed);
        let [vertex, fragment] = [(Stage::Vertex, 0), (Stage::Fragment, 1)].map(|(stage, at)| {
            compiler
                .compile(stage, "generated", &case.sources[at])
                .unwrap_or_else(|error| panic!("seed {seed}: {error}"))
        });
        let link = |compiler: Compiler, vertex, fragment| {
            compiler.link(vertex, fragment).unwrap_or_else(|error| panic!("seed {seed}: {error}"))
        };
        let (optimized, unoptimized) =
            (link(compiler, &vertex, &fragment), link(compiler.unoptimized(), &vertex, &fragment));
        let loaded = [&vertex, &fragment].map(|shader| saved_and_loaded(&compiler, shader));
        let expected = avx2.run(&case, &unoptimized).unwrap();
        let others = [
            ("AVX2", avx2.run(&case, &optimized)),
            ("SSE2", sse2.run(&case, &optimized)),
            ("portable", portable.run(&case, &optimized)),
            ("CSI", avx2.run(&case, &link(compiler, &loaded[0], &loaded[1]))),
            ("VirGL", virgl.run(&case, &optimized)),
            ("Mesa", Ok(mesa.run(&case))),
        ];
        let differing: Vec<_> =
            others.iter().filter(|(_, it)| !it.is_ok_and(|it| agree(&expected, &it))).map(|(name, _)| name).collect();
        let complaints = messages.take();
        if !differing.is_empty() || !complaints.is_empty() {
            let path = format!("{}/seed-{seed}.glsl", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, case.sources.join("\n")).unwrap();
            differences.push(format!("{path}: {differing:?} against unoptimised. {complaints}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
