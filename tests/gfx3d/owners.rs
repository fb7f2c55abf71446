//! What keeps owners apart: lifetimes, shares and quotas.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{
    Clear, Client, Error, Filter, Format, Gfx3d, Indices, Kind, Owner, Sampler, TextureDescriptor, TextureKind, Usage,
    Vertex, View, Wrap,
};
use chrisgfx::platform::Host;
use zerocopy::IntoBytes;

use crate::counting::Counting;
use crate::drawing::*;

const SAMPLING: &str = "uniform sampler2D image; void main() { gl_FragColor = texture2D(image, vec2(0.5)); }";
const KIB: usize = 1024;

/// Takes the first free place of a kind through all its generations but the last.
fn wear_out<H>(client: &mut Client, create: fn(&mut Client) -> H, destroy: fn(&mut Client, H)) {
    for _ in 1..u16::MAX {
        let handle = create(client);
        destroy(client, handle);
    }
}

#[test]
fn nothing_that_referred_to_a_destroyed_texture_reaches_a_later_one() {
    let mut canvas = Canvas::new(1, 1);
    canvas.use_program(&link(PLAIN_VERTEX, SAMPLING)).unwrap();
    let (context, mut client) = (canvas.context, canvas.client());
    let old = client.create_solid_texture(RED).unwrap();
    let target = client.create_texture_target(context, &[old.into()], None).unwrap();
    client.bind_texture(context, 0, Some(old)).and(client.destroy_texture(old)).unwrap();
    let create = |client: &mut Client| client.create_texture(&TextureDescriptor::d2(Format::R8, 1, 1)).unwrap();
    wear_out(&mut client, create, |client, texture| client.destroy_texture(texture).unwrap());
    for owner in [Owner::KERNEL, Owner(2)] {
        assert_ne!(canvas.gfx.client(owner).create_solid_texture(GREEN), Ok(old));
    }
    assert_eq!(canvas.client().destroy_texture(old), Err(Error::BadHandle(Kind::Texture)));
    canvas.fill().unwrap();
    assert_eq!(canvas.pixels(), [0]);
    canvas.client().begin(context, target).unwrap();
    assert!(canvas.fill().unwrap_err().to_string().contains("destroyed"));
}

#[test]
fn layers_and_levels_of_one_texture_are_drawn_together() {
    let fragment = "#version 330
        layout(location = 0) out vec4 first; layout(location = 1) out vec4 second;
        void main() { first = vec4(1, 0, 0, 1); second = vec4(0, 0, 1, 1); }";
    let mut canvas = Canvas::new(1, 1);
    canvas.use_program(&link(PLAIN_VERTEX, fragment)).unwrap();
    let (context, cover, mut client) = (canvas.context, canvas.cover, canvas.client());
    let descriptor =
        TextureDescriptor { kind: TextureKind::D2Array, layers: 3, ..TextureDescriptor::d2(Format::Bgra8, 2, 2) };
    let texture = client.create_texture(&descriptor.mipmapped()).unwrap();
    let views = [2, 0].map(|layer| View { texture, level: 1, layer });
    let target = client.create_texture_target(context, &views, None).unwrap();
    client.begin(context, target).and(client.draw(context, cover)).unwrap();
    let mut texels = [1_u32; 3];
    client.read_texture(texture, descriptor.level(1), texels.as_mut_bytes()).unwrap();
    assert_eq!(texels, [BLUE, 0, RED]);
}

#[test]
fn every_owner_can_have_the_documented_number_of_each_kind() {
    let program = link(PLAIN_VERTEX, TINT_FRAGMENT);
    for limits in [Limits::CHRISOS, Limits::GENERAL] {
        let mut gfx = Gfx3d::new(Host::shared(), &limits).unwrap();
        for owner in [Owner(1), Owner(2), Owner::KERNEL] {
            let mut client = gfx.client(owner);
            let context = client.create_context().unwrap();
            let mut fill = |kind, create: &dyn Fn(&mut Client) -> Option<Error>| {
                let (count, error) = (0..).find_map(|count| Some((count, create(&mut client)?))).unwrap();
                assert_eq!(error, Error::TableFull(kind));
                count
            };
            assert_eq!(fill(Kind::Context, &|client| client.create_context().err()), limits.contexts - 1);
            assert_eq!(fill(Kind::Target, &|client| client.create_target(context, 1, 1).err()), limits.targets);
            assert_eq!(fill(Kind::Mesh, &|client| client.create_mesh(Usage::Static).err()), limits.meshes);
            assert_eq!(fill(Kind::Texture, &|client| client.create_solid_texture(RED).err()), limits.textures);
            assert_eq!(
                fill(Kind::Instance, &|client| client.create_instance(context, &program).err()),
                limits.instances
            );
        }
    }
}

#[test]
fn a_quota_binds_one_owner_and_frees_with_its_objects() {
    let mut limits = Limits::GENERAL;
    limits.owner_objects = 3;
    limits.owner_kib = 1024;
    let mut gfx = Gfx3d::new(Host::shared(), &limits).unwrap();
    let of_kib = |kib| TextureDescriptor::d2(Format::R8, 1024, kib);
    let mut greedy = gfx.client(Owner(1));
    let large = greedy.create_texture(&of_kib(1000)).unwrap();
    assert_eq!(greedy.create_texture(&of_kib(24)), Err(Error::Quota("owner_kib")));
    let mesh = greedy.create_mesh(Usage::Static).unwrap();
    assert_eq!(greedy.upload_mesh(mesh, &XYZ, &[0; 24 * KIB], Indices::None), Err(Error::Quota("owner_kib")));
    let refusal = (0..1000).find_map(|_| greedy.add_vertex(mesh, Vertex::default()).err());
    assert_eq!(refusal, Some(Error::Quota("owner_kib")));
    let context = greedy.create_context().unwrap();
    assert_eq!(greedy.create_context(), Err(Error::Quota("owner_objects")));
    assert!(gfx.client(Owner(2)).create_texture(&of_kib(1000)).is_ok());
    let mut greedy = gfx.client(Owner(1));
    greedy.destroy_texture(large).unwrap();
    let target = greedy.create_target(context, 128, 64).unwrap();
    assert_eq!(greedy.resize_target(target, 512, 512), Err(Error::Quota("owner_kib")));
    assert_eq!(greedy.target_size(target), Ok((128, 64)));
}

/// Each way in which the library keeps more than the owner gave it.
#[test]
fn whatever_is_kept_for_an_owner_stays_within_its_quota() {
    type Greed = fn(&mut Canvas) -> Result<(), Error>;
    let depth_tiles: Greed = |canvas| {
        let (context, mut client) = (canvas.context, canvas.client());
        let depth = client.create_texture(&TextureDescriptor::d2(Format::Depth24Stencil8, 4096, 1))?;
        let target = client.create_texture_target(context, &[], Some(depth.into()))?;
        client.begin(context, target).and(client.clear(context, &Clear::all([0.0; 4])))?;
        canvas.fill().and(canvas.client().end(context)).and(canvas.client().destroy_target(target))
    };
    let texture_copies: Greed = |canvas| {
        let (context, mut client) = (canvas.context, canvas.client());
        let texture = client.create_texture(&TextureDescriptor::d2(Format::Rgba8, 64, 64))?;
        *client.sampler(texture)? = Sampler::new(Filter::Linear, None, Wrap::Repeat);
        client.bind_texture(context, 0, Some(texture)).and(canvas.fill())
    };
    let code: Greed = |canvas| canvas.use_program(&link(PLAIN_VERTEX, SAMPLING)).and(canvas.fill());
    for greed in [depth_tiles, texture_copies, code] {
        let (platform, mut limits) = (Counting::new(2), Limits::GENERAL);
        limits.owner_kib = 2048;
        let mut canvas = Canvas::on(platform, &limits, 8, 8).unwrap();
        canvas.use_program(&link(PLAIN_VERTEX, SAMPLING)).and(canvas.fill()).unwrap();
        assert_eq!((0..).find_map(|_| greed(&mut canvas).err()), Some(Error::Quota("owner_kib")));
        assert!(platform.live_bytes() < (2048 + 16) * KIB, "{}", platform.live_bytes());
    }
}

#[test]
fn one_triangle_takes_less_than_a_mebibyte() {
    let platform = Counting::new(1);
    let mut canvas = Canvas::on(platform, &Limits::GENERAL, 64, 64).unwrap();
    canvas.use_tint([1.0, 0.0, 0.0, 1.0]);
    canvas.fill().unwrap();
    assert_eq!(canvas.pixels(), [RED; 64 * 64]);
    assert!(platform.live_bytes() < 1024 * KIB, "{}", platform.live_bytes());
}

#[test]
fn a_negative_owner_mixes_the_objects_of_all() {
    let mut canvas = Canvas::new(1, 1);
    canvas.use_program(&link(PLAIN_VERTEX, SAMPLING)).unwrap();
    let (context, own_target) = (canvas.context, canvas.target);
    let source = canvas.gfx.client(Owner(1)).create_solid_texture(GREEN).unwrap();
    let copy = canvas.gfx.client(Owner(2)).create_solid_texture(RED).unwrap();
    let mesh = cover(&mut canvas.gfx.client(Owner(3)), 0.0).unwrap();
    canvas.gfx.with_client(Owner(-1), |client| {
        let target = client.create_texture_target(context, &[copy.into()], None).unwrap();
        client.begin(context, target).and(client.bind_texture(context, 0, Some(source))).unwrap();
        client.draw(context, mesh).unwrap();
        let mut pixel = [0];
        client.read_target(target, &mut pixel).unwrap();
        assert_eq!(pixel, [GREEN]);
    });
    let (region, mut texel) = (TextureDescriptor::d2(Format::Bgra8, 1, 1).level(0), 0_u32);
    canvas.gfx.client(Owner(2)).read_texture(copy, region, texel.as_mut_bytes()).unwrap();
    assert_eq!(texel, GREEN);

    // The owner of the context reaches neither texture.
    assert!(canvas.fill().is_err());
    canvas.client().begin(context, own_target).and(canvas.fill()).unwrap();
    assert_eq!(canvas.pixels(), [0]);
    canvas.gfx.drop_owner(Owner(-1));
    assert_eq!(canvas.gfx.stats().targets, 1);
}
