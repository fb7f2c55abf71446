//! Any call, on any input, fits in 8 KiB of stack, and ends.
//!
//! Only a release build is held to that size: `cargo test --release --test stack -- --include-ignored`.

mod compute;
mod corpus;
#[path = "../support/drawing.rs"]
mod drawing;
#[path = "../worst/inputs.rs"]
mod inputs;
mod paint;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;

use chrisgfx::csir::{Dimension, Scalar, Stage, TextureType, text};
use chrisgfx::gfx3d::{
    Blend, Clear, Compare, Draw, Error, Filter, Format, Indices, Mode, Owner, Primitive, Sampler, Stencil,
    TextureDescriptor, TextureKind, Usage, Wrap,
};
use chrisgfx::glsl::{self, Options, Profile, Source};
use chrisgfx::platform::{Host, Simd};
use chrisgfx::program::{self, Program, Shader};
use chrisgfx::virgl::HostRenderer;
use chrisgfx::{Limits, ScratchBlock, target};
use drawing::*;

const BUDGET: usize = 8 << 10;

/// Each SIMD level, as machine code where it has any, and then interpreted.
fn hosts() -> [&'static Host; 5] {
    let host = |simd| Host::new(1, simd);
    [
        host(Simd::Portable),
        host(Simd::Sse2),
        host(Simd::Avx2),
        host(Simd::Sse2).interpreting(),
        host(Simd::Avx2).interpreting(),
    ]
    .map(|host| &*Box::leak(Box::new(host)))
}

/// A small texture that a sampler of this type can read.
fn texture_for(ty: TextureType) -> TextureDescriptor {
    let format = match ty.texel {
        _ if ty.shadow => Format::Depth32Float,
        Scalar::Uint => Format::Rgba32Uint,
        Scalar::Int => Format::Rgba32Int,
        _ => Format::Rgba8,
    };
    let (kind, height, layers) = match (ty.dimension, ty.arrayed) {
        (Dimension::D1, false) => (TextureKind::D1, 1, 1),
        (Dimension::D1, true) => (TextureKind::D1Array, 1, 2),
        (Dimension::D3, _) => (TextureKind::D3, 4, 4),
        (Dimension::Cube, _) => (TextureKind::Cube, 4, 6),
        (_, true) => (TextureKind::D2Array, 4, 2),
        (_, false) => (TextureKind::D2, 4, 1),
    };
    TextureDescriptor { kind, layers, ..TextureDescriptor::d2(format, 4, height) }.mipmapped()
}

/// The deepest that each call has gone, and on what.
struct Depths {
    deepest: BTreeMap<&'static str, (usize, String)>,
    input: String,
    block: ScratchBlock,
}

impl Depths {
    fn new() -> Self {
        let block = ScratchBlock::new(Host::shared(), Limits::GENERAL.scratch_bytes()).unwrap();
        Self { deepest: BTreeMap::new(), input: String::new(), block }
    }

    fn of<T>(&mut self, call: &'static str, work: impl FnOnce() -> T) -> T {
        let (result, bytes) = paint::measure(work);
        Self::note(&mut self.deepest, &self.input, call, bytes);
        result
    }

    fn note(deepest: &mut BTreeMap<&'static str, (usize, String)>, input: &str, call: &'static str, bytes: usize) {
        if deepest.get(call).is_none_or(|(before, _)| bytes > *before) {
            deepest.insert(call, (bytes, input.to_owned()));
        }
    }

    /// Compiles a source, and takes it through every text form and file format.
    fn compile(&mut self, profile: Profile, stage: Stage, source: &[u8]) -> Result<Shader, program::Error> {
        let compiler = compiler(profile);
        let shader = self.of("compile", || compiler.compile(stage, "s", source))?;
        let (scratch, limits) = (self.block.lend(), Limits::GENERAL);
        let mut measure =
            |call, work: &mut dyn FnMut()| Self::note(&mut self.deepest, &self.input, call, paint::measure(work).1);
        let (module, mut out) = (shader.module(&scratch).unwrap(), String::new());
        measure("write CSIR", &mut || out = module.display().to_string());
        measure("read CSIR", &mut || drop(text::read(&scratch, out.as_bytes(), &limits)));
        let (source, options) = (Source { name: "s", text: source }, Options::new(profile));
        measure("write the tree", &mut || {
            _ = glsl::write_ast(&scratch, stage, source, &options, &mut |_| (), &mut out)
        });
        for name in ["tgsi", "spirv", "csi", "csi1"] {
            let mut code = Vec::new();
            measure(name, &mut || {
                _ = target::find(name).unwrap().compile(&module, &limits, &mut |bytes| code.extend(bytes))
            });
            measure("load", &mut || drop(compiler.load(&code)));
        }
        Ok(shader)
    }

    fn link(&mut self, vertex: &Shader, fragment: &Shader) -> Result<Program, program::Error> {
        self.of("link", || compiler(Profile::Glsl).link(vertex, fragment))
    }

    /// Draws by each route: with a depth test alone, which is the opaque route or for a shader that discards the cut-out
    /// one, and then in order, as triangles, lines and points.
    fn draw(&mut self, canvas: &mut Canvas, program: &Program) -> Result<(), Error> {
        let (context, target, cover) = (canvas.context, canvas.target, canvas.cover);
        let mut client = canvas.client();
        let mut textures = Vec::new();
        for sampler in program.reflection().unwrap().samplers() {
            let texture = client.create_texture(&texture_for(sampler.ty))?;
            *client.sampler(texture)? = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat);
            program.set_sampler(sampler.name, textures.len() as u32)?;
            client.bind_texture(context, textures.len() as u32, Some(texture))?;
            textures.push(texture);
        }
        let instance = self.of("create an instance", || client.create_instance(context, program))?;
        client.begin(context, target).and(client.use_program(context, instance))?;
        let drawn = self.of("draw", || {
            client.clear(context, &Clear::all([0.0; 4]))?;
            for primitive in [Primitive::Triangles, Primitive::TriangleFan, Primitive::Lines, Primitive::Points] {
                let in_order = primitive != Primitive::Triangles;
                let state = client.state(context)?;
                state.depth_test = Some(if in_order { Compare::Always } else { Compare::Less });
                state.blend = in_order.then_some(Blend::ALPHA);
                state.stencil = in_order.then(Stencil::default);
                client.draw_with(context, cover, &Draw { primitive, ..Draw::default() })?;
            }
            Ok(())
        });
        let ended = self.of("end a frame", || client.end(context));
        textures.into_iter().try_for_each(|texture| client.destroy_texture(texture))?;
        self.of("destroy", || client.destroy_instance(instance)).and(drawn).and(ended)
    }

    fn canvas(&mut self, platform: &'static Host) -> Canvas {
        let mut canvas = self.of("set up", || Canvas::on(platform, &Limits::GENERAL, 8, 8)).unwrap();
        let context = canvas.context;
        (0..16).for_each(|location| canvas.client().set_attribute(context, location, Some([0.5; 4])).unwrap());
        canvas
    }

    /// The library runs on a thread of its own, so only our side of each request counts.
    fn virgl_canvas(&mut self) -> Option<Canvas> {
        let gpu = HostRenderer::new().inspect_err(|_| support::skip("virglrenderer")).ok()?;
        let mut canvas = self.canvas(hosts()[1]);
        canvas.gfx.attach_gpu(Box::leak(Box::new(gpu))).unwrap();
        self.of("boot VirGL", || canvas.gfx.boot(Mode::Virgl)).unwrap();
        Some(canvas)
    }

    fn check(self) {
        let table: String =
            self.deepest.iter().map(|(call, (bytes, input))| format!("{bytes:6} {call}: {input}\n")).collect();
        print!("{table}");
        assert!(cfg!(debug_assertions) || self.deepest.values().all(|(bytes, _)| *bytes <= BUDGET), "{table}");
    }
}

#[test]
#[cfg_attr(debug_assertions, ignore = "for release builds")]
fn the_worst_input_at_each_limit() {
    let mut depths = Depths::new();
    let mut canvases = hosts().map(|host| depths.canvas(host));
    let vertex = depths.compile(Profile::Glsl, Stage::Vertex, PLAIN_VERTEX.as_bytes()).unwrap();
    for family in inputs::FAMILIES {
        depths.input = family.name.to_owned();
        let mut build = |profile, size| {
            let fragment = depths.compile(profile, Stage::Fragment, (family.source)(size).as_bytes())?;
            depths.link(&vertex, &fragment)
        };
        let refusal = build(Profile::Glsl, family.excessive).expect_err(family.name).to_string();
        assert!(refusal.contains("limit"), "{}: {refusal:.300}", family.name);
        drop(build(Profile::ChrisOs, family.usual));
        let program = build(Profile::Glsl, family.largest)
            .unwrap_or_else(|error| panic!("{}: {:.300}", family.name, error.log()));
        canvases.iter_mut().for_each(|canvas| depths.draw(canvas, &program).expect(family.name));
    }
    for source in inputs::endless() {
        depths.input = "an endless loop".to_owned();
        let fragment = depths.compile(Profile::Glsl, Stage::Fragment, source.as_bytes()).unwrap();
        let program = depths.link(&vertex, &fragment).unwrap();
        assert_eq!(depths.draw(&mut canvases[2], &program), Err(Error::LoopRounds));
        // The first draw after a relink also translates the new code.
        canvases[2].use_program(&program).unwrap();
        compiler(Profile::Glsl).relink(&program, &vertex, &fragment).unwrap();
        let (context, target) = (canvases[2].context, canvases[2].target);
        canvases[2].client().begin(context, target).unwrap();
        depths.of("draw after a relink", || canvases[2].fill()).unwrap();
        assert_eq!(canvases[2].client().end(context), Err(Error::LoopRounds));
    }
    depths.check();
}

/// The deepest frames of a draw can come on top of those of the call that has to finish it.
#[test]
#[cfg_attr(debug_assertions, ignore = "for release builds")]
fn other_calls_draw_what_was_put_off() {
    let mut depths = Depths::new();
    // Look-ups with gradients, and those of several taps, go deepest.
    let shader = |body| {
        format!(
            "#version 130
            uniform sampler2D image, bytes;
            uniform sampler3D volume;
            void main() {{
                vec3 at = sin(gl_FragCoord.xyx);
                gl_FragColor = texture(image, at.xy) + textureGrad(bytes, at.xy, at.xy / 8.0, at.yx / 8.0)
                    + textureGrad(volume, at, at / 8.0, at.yxz / 8.0);
                {body}
            }}"
        )
    };
    let routes =
        [(shader(""), None), (shader("if (gl_FragColor.r > 0.5) discard;"), None), (shader(""), Some(Blend::ALPHA))];
    for (fragment, blend) in routes {
        let mut canvases: Vec<_> = hosts().map(|host| (format!("{host:?}"), depths.canvas(host))).into();
        canvases.extend(depths.virgl_canvas().map(|canvas| ("VirGL".to_owned(), canvas)));
        for (name, mut canvas) in canvases {
            depths.input = name;
            let program = link(PLAIN_VERTEX, &fragment);
            program.set_sampler("volume", 1).and(program.set_sampler("bytes", 2)).unwrap();
            canvas.use_program(&program).unwrap();
            let (context, target, cover, mut client) = (canvas.context, canvas.target, canvas.cover, canvas.client());
            let descriptor = TextureDescriptor::d2(Format::Rgba16Float, 100, 100).mipmapped();
            let volume = TextureDescriptor { kind: TextureKind::D3, layers: 4, ..descriptor };
            let bytes = TextureDescriptor::d2(Format::Rgba8, 4, 4).mipmapped();
            let [texture, ..] = [(0, descriptor), (1, volume), (2, bytes)].map(|(unit, descriptor)| {
                let texture = client.create_texture(&descriptor).unwrap();
                *client.sampler(texture).unwrap() = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat);
                client.bind_texture(context, unit, Some(texture)).unwrap();
                texture
            });
            let state = client.state(context).unwrap();
            state.depth_test = Some(Compare::LessEqual);
            state.blend = blend;
            let other = client.create_target(context, 4, 4).unwrap();
            let mut after_a_draw = |call, work: &mut dyn FnMut(&mut chrisgfx::gfx3d::Client) -> Result<(), Error>| {
                client.begin(context, target).and(client.draw(context, cover)).unwrap();
                depths.of(call, || work(&mut client)).unwrap();
            };
            after_a_draw("create a target", &mut |client| client.create_target(context, 4, 4).map(drop));
            after_a_draw("resize a target", &mut |client| client.resize_target(other, 8, 8));
            after_a_draw("draw elsewhere", &mut |client| client.begin(context, other).and(client.draw(context, cover)));
            after_a_draw("write a texture", &mut |client| client.write_texture(texture, descriptor.level(6), &[0; 8]));
            after_a_draw("generate mipmaps", &mut |client| client.generate_mipmaps(texture));
            after_a_draw("clear elsewhere", &mut |client| {
                client.begin(context, other).and(client.clear(context, &Clear::all([0.0; 4])))
            });
            after_a_draw("read a target", &mut |client| client.read_target(target, &mut [0; 64]));
            // More than all versions that may wait.
            let (mesh, vertices) = (client.create_mesh(Usage::Stream).unwrap(), vec![0; 13 << 20]);
            client.upload_mesh(mesh, &XYZ, &vertices, Indices::U16(&[0, 1, 2])).unwrap();
            client.draw(context, mesh).and(client.draw(context, cover)).unwrap();
            depths.of("upload a mesh", || client.upload_mesh(mesh, &XYZ, &vertices[..36], Indices::None)).unwrap();

            let foreign = canvas.gfx.client(Owner(1)).create_solid_texture(RED).unwrap();
            canvas.gfx.client(Owner(-1)).bind_texture(context, 0, Some(foreign)).unwrap();
            depths
                .of("draw across owners", || canvas.gfx.with_client(Owner(-1), |it| it.draw(context, cover)))
                .unwrap();
            canvas.fill().unwrap();
            depths.of("change the limits", || canvas.gfx.set_limits(&Limits::GENERAL)).unwrap();
            canvas.fill().unwrap();
            depths.of("change the back end", || canvas.gfx.boot(Mode::Software)).unwrap();
            canvas.fill().unwrap();
            depths.of("drop an owner", || canvas.gfx.drop_owner(Owner::KERNEL));
        }
    }
    depths.check();
}

#[test]
#[cfg_attr(debug_assertions, ignore = "for release builds")]
fn the_whole_corpus() {
    let Some(corpus) = support::shared("conformance") else { return };
    let mut depths = Depths::new();
    let [mut programs, mut drawn, mut refused] = [0; 3];
    let mut virgl = depths.virgl_canvas();
    let mut canvases = hosts().map(|host| depths.canvas(host));
    let [plain, tint] = [(Stage::Vertex, PLAIN_VERTEX), (Stage::Fragment, TINT_FRAGMENT)]
        .map(|(stage, source)| depths.compile(Profile::Glsl, stage, source.as_bytes()).unwrap());
    for file in walkdir::WalkDir::new(&corpus).into_iter().map(Result::unwrap).filter(|file| file.file_type().is_file())
    {
        depths.input = file.path().strip_prefix(&corpus).unwrap().display().to_string();
        for [vertex, fragment] in corpus::programs(file.path()) {
            let vertex = depths.compile(Profile::Glsl, Stage::Vertex, vertex.as_bytes());
            let fragment = depths.compile(Profile::Glsl, Stage::Fragment, fragment.as_bytes());
            if let Ok(program) = depths.link(vertex.as_ref().unwrap_or(&plain), fragment.as_ref().unwrap_or(&tint)) {
                // The host compiles far more slowly than we do.
                let virgl = virgl.as_mut().filter(|_| programs % 40 == 0);
                for canvas in canvases.iter_mut().chain(virgl) {
                    match depths.draw(canvas, &program) {
                        Ok(()) => drawn += 1,
                        // Our mesh has floats alone, no texture suits some samplers, and uniforms of 0 make some loops endless.
                        Err(Error::Attribute { .. } | Error::Binding { .. } | Error::LoopRounds) => refused += 1,
                        Err(error) => panic!("{}: {error}", depths.input),
                    }
                }
                programs += 1;
            }
        }
    }
    assert!(programs > 1000 && refused < drawn / 20, "{drawn} drawn, {refused} refused");
    depths.check();
}
