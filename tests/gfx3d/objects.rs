//! Handles, owners, quotas, meshes and statistics.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{
    BackendKind, Clear, Element, Error, Format, Gfx3d, Indices, Kind, Layout, Mode, Owner, TextureDescriptor, Usage,
    Vertex,
};
use chrisgfx::platform::Host;

use crate::drawing::*;

fn gfx_with(change: impl FnOnce(&mut Limits)) -> Gfx3d {
    let mut limits = Limits::CHRISOS;
    change(&mut limits);
    Gfx3d::new(Host::shared(), &limits).unwrap()
}

#[test]
fn each_table_holds_exactly_its_limit() {
    let (mut gfx, program) = (gfx_with(|_| ()), link(PLAIN_VERTEX, TINT_FRAGMENT));
    let mut client = gfx.client(Owner(1));
    let context = client.create_context().unwrap();
    let mut fill = |kind, create: &dyn Fn(&mut chrisgfx::gfx3d::Client) -> Result<u32, Error>| {
        let count = (0..).take_while(|_| create(&mut client).is_ok()).count();
        assert_eq!(create(&mut client), Err(Error::TableFull(kind)));
        count
    };
    assert_eq!(fill(Kind::Context, &|client| client.create_context().map(u32::from)), 7);
    assert_eq!(fill(Kind::Target, &|client| client.create_target(context, 2, 2).map(u32::from)), 8);
    assert_eq!(fill(Kind::Mesh, &|client| client.create_mesh(Usage::Stream).map(u32::from)), 48);
    assert_eq!(fill(Kind::Texture, &|client| client.create_solid_texture(RED).map(u32::from)), 24);
    assert_eq!(fill(Kind::Instance, &|client| client.create_instance(context, &program).map(u32::from)), 16);
    gfx.set_limits(&Limits::GENERAL).unwrap();
    assert!(gfx.client(Owner(1)).create_mesh(Usage::Static).is_ok());
}

#[test]
fn sizes_stop_at_their_limits() {
    let mut gfx = gfx_with(|_| ());
    let mut client = gfx.client(Owner(1));
    let context = client.create_context().unwrap();
    let targets = [(1920, 1), (1, 1080), (1921, 1), (1, 1081), (0, 1)];
    assert_eq!(targets.map(|(w, h)| client.create_target(context, w, h).is_ok()), [true, true, false, false, false]);
    let mut texture = |w, h| client.create_texture(&TextureDescriptor::d2(Format::R8, w, h));
    assert!(texture(1024, 1024).is_ok());
    assert_eq!(texture(1025, 1).unwrap_err().to_string(), "the width of a texture must be from 1 to 1024, not 1025");
}

#[test]
fn an_owner_cannot_touch_another_owners_objects() {
    let mut canvas = Canvas::new(1, 1);
    let (context, target, mesh) = (canvas.context, canvas.target, canvas.cover);
    let texture = canvas.client().create_solid_texture(RED).unwrap();
    let mut stranger = canvas.gfx.client(Owner(5));
    let own = stranger.create_context().unwrap();
    assert_eq!(stranger.destroy_mesh(mesh), Err(Error::BadHandle(Kind::Mesh)));
    assert_eq!(stranger.bind_texture(own, 0, Some(texture)), Err(Error::BadHandle(Kind::Texture)));
    assert_eq!(stranger.begin(own, target), Err(Error::BadHandle(Kind::Target)));
    assert_eq!(stranger.read_target(target, &mut [0]), Err(Error::BadHandle(Kind::Target)));
    assert_eq!(stranger.clear(context, &Clear::default()), Err(Error::BadHandle(Kind::Context)));
    canvas.gfx.drop_owner(Owner(5));
    canvas.gfx.drop_owner(Owner(-1));
    let stats = canvas.gfx.stats();
    assert_eq!((stats.contexts, stats.targets, stats.meshes, stats.textures), (1, 1, 1, 1));
}

#[test]
fn a_new_target_shows_nothing_of_an_earlier_owner() {
    let mut canvas = Canvas::new(70, 70);
    canvas.use_tint([1.0; 4]);
    canvas.fill().unwrap();
    canvas.gfx.drop_owner(Owner::KERNEL);
    let mut client = canvas.gfx.client(Owner(2));
    let context = client.create_context().unwrap();
    let (target, mut pixels) = (client.create_target(context, 70, 70).unwrap(), [1; 4900]);
    client.read_target(target, &mut pixels).unwrap();
    assert_eq!(pixels, [0; 4900]);
}

#[test]
fn a_context_takes_its_targets_and_instances_along() {
    let mut canvas = Canvas::new(3, 5);
    canvas.use_tint([1.0; 4]);
    canvas.fill().unwrap();
    let stats = canvas.gfx.stats();
    assert_eq!(
        (stats.draws, stats.triangles, stats.mesh_bytes, stats.target_bytes, stats.instances),
        (1, 2, 48, 60, 1)
    );
    let context = canvas.context;
    canvas.client().destroy_context(context).unwrap();
    canvas.gfx.reset_stats();
    let stats = canvas.gfx.stats();
    assert_eq!((stats.draws, stats.mesh_bytes, stats.target_bytes, stats.instances, stats.meshes), (0, 48, 0, 0, 1));
}

#[test]
fn a_bad_upload_names_its_fault_and_keeps_the_mesh() {
    let mut canvas = Canvas::new(1, 1);
    let mesh = canvas.cover;
    let mut refusal = |stride, elements: &[Element], indices| {
        canvas.client().upload_mesh(mesh, &Layout { stride, elements }, &[0; 36], indices).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(12, &[Element::floats(2, 3, 4)], Indices::None),
        "the attribute at location 2 reaches past the stride"
    );
    assert_eq!(
        refusal(12, &[Element::floats(0, 1, 0); 2], Indices::None),
        "the attribute at location 0 is given twice"
    );
    assert_eq!(refusal(0, &[], Indices::None), "the stride must be from 1 to 2048, not 0");
    assert_eq!(refusal(12, XYZ.elements, Indices::U32(&[0, 1, 3])), "the mesh has 3 vertices, so none has the index 3");
    canvas.use_tint([0.0, 1.0, 0.0, 1.0]);
    canvas.fill().unwrap();
    assert_eq!(canvas.pixels(), [GREEN]);
}

#[test]
fn the_builder_starts_afresh_after_each_finish() {
    let mut canvas = Canvas::new(2, 1);
    canvas.use_tint([1.0, 0.0, 0.0, 1.0]);
    let mesh = canvas.cover;
    for side in [-1.0, 1.0] {
        for position in [[0.0, -9.0, 0.0], [0.0, 9.0, 0.0], [side * 2.0, 0.0, 0.0]] {
            assert_eq!(canvas.client().finish_mesh(mesh), Err(Error::NoPrimitive));
            canvas.client().add_vertex(mesh, Vertex { position, ..Vertex::default() }).unwrap();
        }
        canvas.client().finish_mesh(mesh).unwrap();
    }
    canvas.fill().unwrap();
    assert_eq!(canvas.pixels(), [BLACK, RED]);
    assert_eq!(canvas.gfx.stats().mesh_bytes, 120);
}

#[test]
fn the_builder_stops_at_its_limit() {
    let mut gfx = gfx_with(|_| ());
    let mut client = gfx.client(Owner(1));
    let mesh = client.create_mesh(Usage::Static).unwrap();
    assert_eq!((0..).take_while(|_| client.add_vertex(mesh, Vertex::default()).is_ok()).count(), 8192);
}

#[test]
fn the_mock_records_calls_and_draws_nothing() {
    let mut canvas = Canvas::new(1, 1);
    let (context, target) = (canvas.context, canvas.target);
    canvas.gfx.boot(Mode::Mock).unwrap();
    canvas.client().begin(context, target).unwrap();
    canvas.client().clear(context, &Clear::all([0.0, 0.0, 1.0, 1.0])).unwrap();
    assert_eq!(canvas.fill(), Err(Error::NoProgram));
    canvas.use_tint([1.0; 4]);
    canvas.client().bind_texture(context, 0, None).unwrap();
    canvas.fill().unwrap();
    canvas.client().end(context).unwrap();
    assert_eq!(canvas.gfx.mock_log(), "begin\nclear\nuse\ntex\ndraw\nend\n");
    assert_eq!(canvas.pixels(), [BLUE]);
    (0..300).for_each(|_| canvas.client().begin(context, target).unwrap());
    assert_eq!(canvas.gfx.mock_log().len(), 1023);
}

#[test]
fn demanding_an_absent_gpu_fails_frames_until_the_next_boot() {
    let mut canvas = Canvas::new(1, 1);
    let (context, target) = (canvas.context, canvas.target);
    canvas.use_tint([1.0, 0.0, 0.0, 1.0]);
    canvas.fill().unwrap();
    assert_eq!(canvas.gfx.boot(Mode::Virgl), Err(Error::Unavailable));
    assert_eq!(canvas.gfx.backend(), BackendKind::VirglLost);
    assert!(canvas.client().create_context().is_ok());
    assert_eq!(canvas.client().begin(context, target), Err(Error::Unavailable));
    canvas.gfx.boot(Mode::Auto).unwrap();
    assert_eq!((canvas.gfx.backend(), canvas.pixels()), (BackendKind::Software, vec![RED]));
}
