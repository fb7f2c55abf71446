//! Random calls of several owners, against a model in which each is alone and a picture is one colour.

use zerocopy::IntoBytes;

use super::*;
use crate::csir::Stage;
use crate::glsl::Options;
use crate::platform::Host;
use crate::program::{Compiler, Program};

const VERTEX: &str = "attribute vec2 corner; attribute vec4 tint; varying vec4 color;
void main() { color = tint; gl_Position = vec4(corner, 0, 1); }";
const FRAGMENT: &str = "uniform sampler2D image; varying vec4 color;
void main() { gl_FragColor = abs(color - texture2D(image, vec2(0.5))); }";
const LAYOUT: Layout = Layout {
    stride: 12,
    elements: &[Element::floats(0, 2, 0), Element { location: 1, count: 4, component: Component::Unorm8, offset: 8 }],
};
const TEXTURE: TextureDescriptor = TextureDescriptor::d2(Format::Bgra8, 2, 2);
const EACH_KIND: u32 = 3;

/// An object of the model. Its place in its list is never used again.
struct Object<H, T> {
    handle: H,
    is_alive: bool,
    state: T,
}

struct Objects<H, T>(Vec<Object<H, T>>);

impl<H, T> Default for Objects<H, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<H: Copy, T> Objects<H, T> {
    fn alive(&mut self, at: usize) -> Option<&mut T> {
        Some(&mut self.0[at]).filter(|object| object.is_alive).map(|object| &mut object.state)
    }

    fn live(&self) -> u32 {
        self.0.iter().filter(|object| object.is_alive).count() as u32
    }

    /// Mostly one that is alive.
    fn pick(&self, random: &mut fastrand::Rng) -> Option<(usize, H)> {
        let takes_any = random.u8(..8) == 0;
        let places: Vec<_> = (0..self.0.len()).filter(|&at| takes_any || self.0[at].is_alive).collect();
        random.choice(places).map(|at| (at, self.0[at].handle))
    }

    fn add(&mut self, made: Result<H, Error>, is_valid: bool, state: T) {
        assert_eq!(made.is_ok(), is_valid && self.live() < EACH_KIND, "{:?}", made.map(drop));
        self.0.extend(made.map(|handle| Object { handle, is_alive: true, state }));
    }

    fn destroy(&mut self, at: usize, result: Result<(), Error>) {
        assert_eq!(result.is_ok(), core::mem::take(&mut self.0[at].is_alive));
    }

    fn destroy_where(&mut self, is_doomed: impl Fn(&T) -> bool) {
        self.0.iter_mut().for_each(|object| object.is_alive &= !is_doomed(&object.state));
    }
}

#[derive(Clone, Copy, Default)]
struct ContextModel {
    frame: Option<usize>,
    instance: Option<usize>,
    texture: Option<usize>,
}

#[derive(Clone, Copy)]
struct TargetModel {
    context: usize,
    texture: Option<usize>,
    color: u32,
}

/// Each number is a place in one of these lists, or a colour.
#[derive(Default)]
struct Model {
    contexts: Objects<Context, ContextModel>,
    targets: Objects<Target, TargetModel>,
    instances: Objects<Instance, usize>,
    meshes: Objects<Mesh, Option<u32>>,
    textures: Objects<Texture, u32>,
    draws: u32,
}

impl Model {
    fn pixels(&mut self, target: usize) -> Option<&mut u32> {
        let target = self.targets.alive(target)?;
        target.texture.map_or(Some(&mut target.color), |texture| self.textures.alive(texture))
    }

    /// `None` if the draw is to be refused.
    fn draw(&mut self, context: usize, mesh: usize) -> Option<()> {
        let context = *self.contexts.alive(context)?;
        self.instances.alive(context.instance?)?;
        let tint = (*self.meshes.alive(mesh)?)?;
        if context.texture.is_some() && self.targets.alive(context.frame?)?.texture == context.texture {
            return None;
        }
        let texel = context.texture.and_then(|texture| self.textures.alive(texture).copied()).unwrap_or(0);
        *self.pixels(context.frame?)? = tint ^ texel;
        self.draws += 1;
        Some(())
    }

    /// Makes one call, if there are objects for it.
    fn call(&mut self, client: &mut Client, program: &Program, random: &mut fastrand::Rng) -> Option<()> {
        // With channels of 0 or 255, the shader's difference is an exclusive or.
        let color = u32::from_le_bytes([(); 4].map(|()| if random.bool() { 255 } else { 0 }));
        match random.u8(..40) {
            0 => {
                let made = client.create_context();
                made.iter().for_each(|&context| client.state(context).unwrap().depth_test = None);
                self.contexts.add(made, true, ContextModel::default());
            }
            1 => self.meshes.add(client.create_mesh(Usage::Stream), true, None),
            2 | 3 => self.textures.add(client.create_texture(&TEXTURE), true, 0),
            4 => {
                let (at, mesh) = self.meshes.pick(random)?;
                self.meshes.destroy(at, client.destroy_mesh(mesh));
            }
            5 | 6 => {
                let (at, texture) = self.textures.pick(random)?;
                self.textures.destroy(at, client.destroy_texture(texture));
            }
            7 => {
                let (at, target) = self.targets.pick(random)?;
                self.targets.destroy(at, client.destroy_target(target));
            }
            8..12 => {
                let (at, mesh) = self.meshes.pick(random)?;
                let [blue, green, red, alpha] = color.to_le_bytes();
                let tint = u32::from_le_bytes([red, green, blue, alpha]);
                let vertices =
                    [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0_f32]].map(|[x, y]| [x.to_bits(), y.to_bits(), tint]);
                let result = client.upload_mesh(mesh, &LAYOUT, vertices.as_bytes(), Indices::U16(&[0, 1, 2]));
                assert_eq!(result.ok(), self.meshes.alive(at).map(|tint| *tint = Some(color)));
            }
            12..15 => {
                let (at, texture) = self.textures.pick(random)?;
                let result = client.write_texture(texture, TEXTURE.level(0), [color; 4].as_bytes());
                assert_eq!(result.ok(), self.textures.alive(at).map(|texels| *texels = color));
            }
            15 => {
                let ((at, texture), mut texels) = (self.textures.pick(random)?, [1_u32; 4]);
                let result = client.read_texture(texture, TEXTURE.level(0), texels.as_mut_bytes());
                assert_eq!(result.ok().map(|()| texels), self.textures.alive(at).map(|color| [*color; 4]));
            }
            16 | 17 => {
                let ((at, target), mut pixels) = (self.targets.pick(random)?, [1; 4]);
                let result = client.read_target(target, &mut pixels);
                assert_eq!(result.ok().map(|()| pixels), self.pixels(at).map(|color| [*color; 4]));
            }
            _ => self.call_in_context(client, program, random)?,
        }
        Some(())
    }

    fn call_in_context(&mut self, client: &mut Client, program: &Program, random: &mut fastrand::Rng) -> Option<()> {
        let (at, context) = self.contexts.pick(random)?;
        let is_alive = self.contexts.alive(at).is_some();
        match random.u8(..60) {
            0 => {
                self.contexts.destroy(at, client.destroy_context(context));
                self.targets.destroy_where(|target| target.context == at);
                self.instances.destroy_where(|&context| context == at);
            }
            1..3 => {
                let target = TargetModel { context: at, texture: None, color: 0 };
                self.targets.add(client.create_target(context, 2, 2), is_alive, target);
            }
            3..6 => {
                let (place, texture) = self.textures.pick(random)?;
                let made = client.create_texture_target(context, &[texture.into()], None);
                let is_valid = is_alive && self.textures.alive(place).is_some();
                self.targets.add(made, is_valid, TargetModel { context: at, texture: Some(place), color: 0 });
            }
            6 | 7 => self.instances.add(client.create_instance(context, program), is_alive, at),
            8 => {
                let (place, instance) = self.instances.pick(random)?;
                self.instances.destroy(place, client.destroy_instance(instance));
            }
            9..18 => {
                let (place, instance) = self.instances.pick(random)?;
                let state = self.contexts.alive(at).filter(|_| self.instances.alive(place).is_some_and(|it| *it == at));
                assert_eq!(client.use_program(context, instance).ok(), state.map(|it| it.instance = Some(place)));
            }
            18..30 => {
                let (place, target) = self.targets.pick(random)?;
                let is_own = self.targets.alive(place).is_some_and(|target| target.context == at);
                let state = self.contexts.alive(at).filter(|_| is_own);
                assert_eq!(client.begin(context, target).ok(), state.map(|it| it.frame = Some(place)));
            }
            30..35 => {
                let (place, texture) = self.textures.pick(random)?;
                let state = self.contexts.alive(at).filter(|_| self.textures.alive(place).is_some());
                assert_eq!(
                    client.bind_texture(context, 0, Some(texture)).ok(),
                    state.map(|it| it.texture = Some(place))
                );
            }
            35 => assert_eq!(
                client.end(context).is_ok(),
                self.contexts.alive(at).and_then(|it| it.frame.take()).is_some()
            ),
            _ => {
                let (place, mesh) = self.meshes.pick(random)?;
                assert_eq!(client.draw(context, mesh).ok(), self.draw(at, place));
            }
        }
        Some(())
    }

    /// Tries to harm this owner's objects.
    fn is_proof_against(&self, stranger: &mut Client, random: &mut fastrand::Rng) -> bool {
        let results = [
            self.contexts.pick(random).map(|(_, it)| stranger.destroy_context(it)),
            self.targets.pick(random).map(|(_, it)| stranger.read_target(it, &mut [0; 4])),
            self.instances.pick(random).map(|(_, it)| stranger.destroy_instance(it)),
            self.meshes.pick(random).map(|(_, it)| stranger.destroy_mesh(it)),
            self.textures.pick(random).map(|(_, it)| stranger.write_texture(it, TEXTURE.level(0), &[1; 16])),
        ];
        results.into_iter().flatten().all(|result| matches!(result, Err(Error::BadHandle(_))))
    }
}

#[test]
fn each_owner_gets_the_results_that_it_would_get_alone() {
    let compiler = Compiler::new(Host::shared(), Options::default());
    let vertex = compiler.compile(Stage::Vertex, "v", VERTEX).unwrap();
    let program = compiler.link(&vertex, &compiler.compile(Stage::Fragment, "f", FRAGMENT).unwrap()).unwrap();
    let mut limits = Limits::GENERAL;
    [limits.contexts, limits.targets, limits.instances, limits.meshes, limits.textures] = [EACH_KIND; _];
    let mut draws = 0;
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let accounts = Account::unique();
        let mut gfx = Gfx3d::with_accounts(Host::shared(), &limits, accounts).unwrap();
        gfx.inner.directory().first_generation = u16::MAX - 2;
        let mut models: [Model; 3] = Default::default();
        for _ in 0..25_000 {
            let number = random.usize(..models.len());
            let (owner, model) = (Owner(number as i32), &mut models[number]);
            match random.u16(..1000) {
                0 => {
                    gfx.drop_owner(owner);
                    draws += core::mem::take(model).draws;
                }
                1 => gfx.set_limits(&limits).unwrap(),
                2..50 => assert!(model.is_proof_against(&mut gfx.client(Owner((owner.0 + 1) % 3)), &mut random)),
                50..500 => _ = model.call(&mut gfx.client(owner), &program, &mut random),
                _ => _ = gfx.with_client(owner, |client| model.call(client, &program, &mut random)),
            }
        }
        assert_eq!(gfx.stats().textures, models.iter().map(|model| model.textures.live()).sum::<u32>());
        draws += models.iter().map(|model| model.draws).sum::<u32>();
        for owner in 0..3 {
            gfx.drop_owner(Owner(owner));
            // One more byte is within this limit only if the owner holds none.
            let quota = crate::platform::Quota::new(Host::shared(), accounts.member(owner), 17).unwrap();
            assert!(crate::mem::HeapVec::filled(quota.platform(), 1, 0_u8).is_ok(), "owner {owner} leaks");
        }
        let stats = gfx.stats();
        assert_eq!([stats.mesh_bytes, stats.texture_bytes, stats.target_bytes], [0; 3]);
    }
    assert!(draws > 1000, "only {draws} draws were taken");
}
