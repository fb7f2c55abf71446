//! Leaks, allocations in a steady frame, and allocations that fail.

#[path = "../support/counting.rs"]
mod counting;
#[path = "../support/drawing.rs"]
mod drawing;

use std::fmt::Display;

use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{
    Blend, Clear, Context, Filter, Format, Gfx3d, Indices, Instance, Mesh, Mode, Owner, Sampler, Target,
    TextureDescriptor, Usage, Vertex, Wrap,
};
use chrisgfx::glsl::Options;
use chrisgfx::program::{Compiler, Program};
use counting::Counting;
use drawing::*;
use zerocopy::IntoBytes;

const VERTEX: &str = "#version 330
#define TWICE(x) (2.0 * (x))
layout(location = 0) in vec3 position;
uniform float shift = 0.0;
out vec2 uv;
void main() { uv = TWICE(position.xy); gl_Position = vec4(position + shift, 1.0); }";

const FRAGMENT: &str = "#version 330
struct Light { vec3 color; };
uniform Light lights[2];
uniform sampler2D image;
uniform int rounds = 2;
in vec2 uv;
out vec4 color;
vec3 lit(vec3 base) { for (int i = 0; i < rounds; i++) base += lights[i].color; return base; }
void main() { color = vec4(lit(texture(image, uv).rgb), 0.5); }";

/// Runs a step, and once more if it ran out of memory: a failure must have left nothing half done.
fn step<T, E: Display>(mut work: impl FnMut() -> Result<T, E>) -> T {
    work().unwrap_or_else(|error| {
        assert!(error.to_string().contains("out of memory"), "{error}");
        work().unwrap_or_else(|error| panic!("the second try failed too: {error}"))
    })
}

struct Game {
    gfx: Gfx3d,
    program: Program,
    context: Context,
    instance: Instance,
    target: Target,
    meshes: [Mesh; 2],
}

impl Game {
    const SIZE: u32 = 72;

    fn start(platform: &'static Counting) -> Self {
        let compiler = Compiler::new(platform, Options::default());
        let vertex = step(|| compiler.compile(Stage::Vertex, "v", VERTEX));
        let fragment = step(|| compiler.compile(Stage::Fragment, "f", FRAGMENT));
        let program = step(|| compiler.link(&vertex, &fragment));
        program.set("lights[1].color", &[0.0, 0.25, 0.0]).unwrap();

        let mut gfx = step(|| Gfx3d::new(platform, &Limits::CHRISOS));
        step(|| gfx.boot(Mode::Auto));
        let mut client = gfx.client(Owner(1));
        let context = step(|| client.create_context());
        let target = step(|| client.create_target(context, 8, 8));
        step(|| client.resize_target(target, Self::SIZE, Self::SIZE));
        let instance = step(|| client.create_instance(context, &program));
        step(|| compiler.relink(&program, &vertex, &fragment));

        let descriptor = TextureDescriptor::d2(Format::Rgba8, 4, 4).mipmapped();
        let texture = step(|| client.create_texture(&descriptor));
        step(|| {
            client.write_texture(texture, descriptor.level(0), &std::array::from_fn::<u8, 64, _>(|at| 3 * at as u8))
        });
        step(|| client.generate_mipmaps(texture));
        *client.sampler(texture).unwrap() = Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat);
        client.bind_texture(context, 0, Some(texture)).unwrap();

        let meshes = [Usage::Static, Usage::Stream].map(|usage| step(|| client.create_mesh(usage)));
        for position in [[-1.0, -1.0, 0.5], [3.0, -1.0, 0.5], [-1.0, 0.8, 0.5]] {
            step(|| client.add_vertex(meshes[0], Vertex { position, ..Vertex::default() }));
        }
        step(|| client.finish_mesh(meshes[0]));
        Self { gfx, program, context, instance, target, meshes }
    }

    /// An opaque draw, then a blended one of vertices that are new in each frame.
    fn frame(&mut self, pixels: &mut [u32]) {
        let (mut client, context) = (self.gfx.client(Owner(1)), self.context);
        step(|| client.begin(context, self.target));
        step(|| client.clear(context, &Clear::all([0.0, 0.0, 1.0, 1.0])));
        step(|| client.use_program(context, self.instance));
        let corners = [[-0.5_f32, -0.5, 0.0], [0.5, -0.5, 0.0], [0.0, 0.5, -3.0]];
        step(|| client.upload_mesh(self.meshes[1], &XYZ, corners.as_bytes(), Indices::U16(&[0, 1, 2])));
        for (mesh, blend, shift) in [(self.meshes[0], None, 0.0), (self.meshes[1], Some(Blend::ALPHA), 0.1)] {
            client.state(context).unwrap().blend = blend;
            self.program.set("shift", &[shift]).unwrap();
            step(|| client.draw(context, mesh));
        }
        step(|| client.read_target(self.target, pixels));
        client.end(context).unwrap();
    }

    fn picture(&mut self) -> Vec<u32> {
        let mut pixels = vec![0; (Self::SIZE * Self::SIZE) as usize];
        self.frame(&mut pixels);
        pixels
    }
}

#[test]
fn a_steady_frame_allocates_nothing_and_nothing_leaks() {
    for threads in [1, 2] {
        let platform = Counting::new(threads);
        let mut game = Game::start(platform);
        // Textures that stay as they are get their copies in the second frame.
        let first = game.picture();
        assert!(game.picture() == first);
        let requests = platform.requests();
        assert!(first.iter().any(|&pixel| pixel != BLUE));
        assert!((0..3).all(|_| game.picture() == first));
        assert_eq!(platform.requests(), requests);
        drop(game);
        assert_eq!(platform.live_bytes(), 0);
    }
}

#[test]
fn owners_that_come_and_go_leave_nothing_behind() {
    let platform = Counting::new(1);
    let mut canvas = Canvas::on(platform, &Limits::CHRISOS, 4, 4).unwrap();
    let program = link(PLAIN_VERTEX, TINT_FRAGMENT);
    let live_bytes = [(); 20].map(|()| {
        let mut client = canvas.gfx.client(Owner(7));
        let context = client.create_context().unwrap();
        let (target, mesh) = (client.create_target(context, 9, 9).unwrap(), cover(&mut client, 0.0).unwrap());
        let (instance, texture) =
            (client.create_instance(context, &program).unwrap(), client.create_solid_texture(RED).unwrap());
        client.begin(context, target).and(client.use_program(context, instance)).unwrap();
        client.bind_texture(context, 0, Some(texture)).and(client.draw(context, mesh)).unwrap();
        canvas.gfx.drop_owner(Owner(7));
        platform.live_bytes()
    });
    assert_eq!(live_bytes, [live_bytes[0]; 20]);
}

#[test]
fn copies_of_textures_keep_within_their_limit_and_give_their_room_back() {
    const KIB: usize = 1024;
    let descriptor = TextureDescriptor::d2(Format::Rgba8, 64, 64);
    let program =
        link(PLAIN_VERTEX, "uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(0)); }");
    let [without, with] = [0, 80].map(|texture_copies_kib| {
        let (platform, mut limits) = (Counting::new(1), Limits::GENERAL);
        limits.texture_copies_kib = texture_copies_kib;
        let mut canvas = Canvas::on(platform, &limits, 4, 4).unwrap();
        canvas.use_program(&program).unwrap();
        let (context, mut textures) = (canvas.context, Vec::new());
        [(); 2].map(|()| {
            textures.drain(..).for_each(|texture| canvas.client().destroy_texture(texture).unwrap());
            for _ in 0..3 {
                let mut client = canvas.client();
                let texture = client.create_texture(&descriptor).unwrap();
                *client.sampler(texture).unwrap() = Sampler::new(Filter::Linear, None, Wrap::Repeat);
                client.bind_texture(context, 0, Some(texture)).and(canvas.fill()).unwrap();
                textures.push(texture);
            }
            let target = canvas.target;
            canvas.client().end(context).and(canvas.client().begin(context, target)).unwrap();
            for &texture in &textures {
                canvas.client().bind_texture(context, 0, Some(texture)).and(canvas.fill()).unwrap();
            }
            canvas.pixels();
            platform.live_bytes()
        })
    });
    // Each copy is a little over twice its texture, so two fit.
    assert_eq!([0, 1].map(|round| (with[round] - without[round]) / (32 * KIB)), [2, 2]);
}

#[test]
fn each_allocation_of_a_full_run_may_fail() {
    let platform = Counting::new(1);
    let expected = Game::start(platform).picture();
    for granted in 0..platform.requests() {
        platform.fail_after(granted);
        assert!(Game::start(platform).picture() == expected, "another picture after allocation {granted} failed");
        assert!(platform.has_failed());
        assert_eq!(platform.live_bytes(), 0, "a leak after allocation {granted} failed");
    }
}
