//! What goes to the device, what it holds, and what it shows.

use chrisgfx::Limits;
use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::*;
use chrisgfx::glsl::{Options, Profile};
use chrisgfx::platform::Host;
use chrisgfx::program::{Compiler, Program};
use zerocopy::IntoBytes;

use crate::probe::*;
use crate::rig::*;

/// The number and the length of each command since the last call.
fn sent(probe: &Probe) -> Vec<(u32, usize)> {
    let stream = std::mem::take(&mut probe.record().submits).concat();
    commands(&stream).map(|(number, words)| (number, words.len())).collect()
}

/// Sets up a textured square, and gives a frame that draws it `draws` times, each with another matrix.
fn moving_square(rig: &mut Rig, draws: u16) -> impl Fn(&mut Rig) + use<> {
    let program = rig.shade(
        &SQUARE_VERTEX.replace("out vec2 uv;", "out vec2 uv; uniform mat4 model;").replace("= vec4", "= model * vec4"),
        "in vec2 uv; uniform sampler2D image; uniform vec4 tint; out vec4 color;
        void main() { color = texture(image, uv) + tint; }",
    );
    let (texture, mesh) =
        (rig.texture(TextureDescriptor::d2(Format::Rgba8, 4, 4), noise), rig.mesh(&CORNERS, &SQUARE, Indices::None));
    rig.bind(0, texture, Sampler::default());
    move |rig| {
        for step in 0..draws {
            let x = f32::from(step) / f32::from(draws);
            program
                .set("model", &[0.25, 0.0, 0.0, 0.0, 0.0, 0.25, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, x, 0.25, 0.0, 1.0])
                .unwrap();
            rig.draw(mesh, &Draw::default());
        }
    }
}

#[test]
fn a_draw_that_changes_a_matrix_sends_its_constants_and_the_draw() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    let frame = moving_square(&mut rig, 2);
    rig.frame(&frame);
    // The readback asks for the samplers once more.
    rig.begin(rig.target);
    frame(&mut rig);
    let (mut client, context) = rig.parts();
    client.end(context).unwrap();
    sent(&probe);
    rig.gfx.reset_stats();

    rig.begin(rig.target);
    rig.clear(Clear::all(BACKGROUND));
    frame(&mut rig);
    let (mut client, context) = rig.parts();
    client.end(context).unwrap();
    let (matrix, draw, canary) = ((CONSTANTS, 2 + 16), (DRAW, 12), (INLINE_WRITE, 12));
    assert_eq!(sent(&probe), [(CLEAR, 8), matrix, draw, matrix, draw, canary]);
    let stats = rig.gfx.stats();
    assert_eq!((stats.submits, stats.dwords, stats.uploads, stats.bytes_up), (1, 9 + 2 * 32 + 13, 0, 0));
}

#[test]
fn long_frames_roll_over_and_only_the_end_waits() {
    let Some(probe) = Probe::new() else { return };
    let pictures = [Rig::virgl(&probe), Rig::software()].map(|mut rig| {
        let frame = moving_square(&mut rig, 512);
        rig.frame(frame)
    });
    assert_eq!(differences(&pictures[0], &pictures[1]), 0);
    let full = probe.record().submits.iter().filter(|submit| submit.len() > 4050).count();
    assert_eq!((full, probe.record().fences), (4, 1));
    probe.assert_quiet_and_empty();
}

#[test]
fn a_long_shader_goes_in_parts() {
    let Some(probe) = Probe::new() else { return };
    let steps: String = (0..500).map(|step| format!("sum = sum * 0.5 + uv.yxxy * {};", step as f32 / 1000.0)).collect();
    let pictures = [Rig::virgl(&probe), Rig::software()].map(|mut rig| {
        rig.shade_square(&format!("vec4 long_sum() {{ vec4 sum = vec4(0); {steps} return sum; }}"), "long_sum()");
        rig.frame(Rig::draw_square)
    });
    assert_eq!(differences(&pictures[0], &pictures[1]), 0);
    assert!(sent(&probe).iter().filter(|(number, _)| *number == CREATE_SHADER).count() > 3);
    probe.assert_quiet_and_empty();
}

/// Draws a square of its own into each cell, from one mesh and one texture that are written anew each time.
fn stream(rig: &mut Rig, usage: Usage, squares: usize, side: u32) -> Vec<u32> {
    rig.shade_square("uniform sampler2D image;", "texture(image, uv)");
    let descriptor = TextureDescriptor::d2(Format::Rgba8, side, side);
    let (mesh, texture) = (rig.client().create_mesh(usage).unwrap(), rig.texture(descriptor, noise));
    rig.bind(0, texture, Sampler::default());
    rig.frame(|rig| {
        for cell in 0..16 {
            let mut vertices = vec![[[0.0; 2]; 6]; squares];
            vertices[squares - 1] = SQUARE.map(|corner| corner.map(|x| x * (cell + 1) as f32 / 16.0));
            let texels = vec![noise(cell as u32); (side * side) as usize];
            rig.client().upload_mesh(mesh, &CORNERS, vertices.as_bytes(), Indices::None).unwrap();
            rig.client().write_texture(texture, descriptor.level(0), texels.as_bytes()).unwrap();
            rig.cell(cell, 4);
            rig.draw(mesh, &Draw::default());
        }
    })
}

#[test]
fn a_frame_that_streams_waits_only_at_its_end() {
    // The largest sends four times what the staging block holds.
    for (usage, squares, side) in [(Usage::Static, 1, 2), (Usage::Dynamic, 100, 32), (Usage::Stream, 2700, 181)] {
        let Some(probe) = Probe::new() else { return };
        let mut rig = Rig::virgl(&probe);
        let (resources, _) = probe.record().counts();
        let transfers = probe.record().transfers;
        let pixels = stream(&mut rig, usage, squares, side);
        assert_eq!(differences(&pixels, &stream(&mut Rig::software(), usage, squares, side)), 0);
        assert_eq!(probe.record().counts(), (resources + 2, 1), "new resources, and fences");
        assert_eq!(probe.record().transfers - transfers, 5, "four canaries, and the readback");
        assert_eq!(probe.messages(), "");
    }
}

#[test]
fn a_host_without_copies_waits_and_draws_the_same() {
    let Some(probe) = Probe::new() else { return };
    let capability_bits = 392;
    probe.record().capset_edits = vec![(capability_bits, 0)];
    let pictures = [Rig::virgl(&probe), Rig::software()].map(|mut rig| stream(&mut rig, Usage::Stream, 500, 100));
    assert_eq!(differences(&pictures[0], &pictures[1]), 0);
    assert_eq!(probe.record().fences, 16);
}

#[test]
fn owners_with_equal_ids_draw_their_own_frames_in_turns() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    let program = rig.link(
        SQUARE_VERTEX,
        "in vec2 uv; uniform sampler2D image; out vec4 color; void main() { color = texture(image, uv); }",
    );
    let scenes = [(Owner(1), 0xff00_00ff, -1.0), (Owner(2), 0xffff_0000, 0.0)].map(|(owner, color, left)| {
        let mut client = rig.gfx.client(owner);
        let context = client.create_context().unwrap();
        let (target, mesh) = (client.create_target(context, 2, 1).unwrap(), client.create_mesh(Usage::Static).unwrap());
        let (instance, texture) =
            (client.create_instance(context, &program).unwrap(), client.create_solid_texture(color).unwrap());
        let half = SQUARE.map(|[x, y]| [left + (x + 1.0) / 2.0, y]);
        client.upload_mesh(mesh, &CORNERS, half.as_bytes(), Indices::None).unwrap();
        client.use_program(context, instance).unwrap();
        client.bind_texture(context, 0, Some(texture)).unwrap();
        client.begin(context, target).unwrap();
        (owner, context, target, mesh)
    });
    for (owner, context, _, mesh) in scenes {
        rig.gfx.client(owner).draw(context, mesh).unwrap();
    }
    let pictures = scenes.map(|(owner, _, target, _)| {
        let mut pixels = [0; 2];
        rig.gfx.client(owner).read_target(target, &mut pixels).unwrap();
        rig.gfx.drop_owner(owner);
        pixels
    });
    assert_eq!(pictures, [[0xff00_00ff, 0], [0, 0xffff_0000]]);
    drop(rig);
    probe.assert_quiet_and_empty();
}

#[test]
fn objects_and_their_ids_are_reused() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    let program = rig.shade_square("uniform sampler2D image;", "texture(image, uv)");
    let mut round = |color: u32| {
        let (instance, texture) = (rig.use_program(&program), rig.client().create_solid_texture(color).unwrap());
        rig.bind(0, texture, Sampler::default());
        assert_eq!(rig.frame(Rig::draw_square)[0], color);
        rig.client().destroy_texture(texture).unwrap();
        rig.client().destroy_instance(instance).unwrap();
        let stats = rig.gfx.stats();
        (stats.gpu_objects, stats.peak_gpu_objects, stats.gpu_bytes, probe.record().live_resources())
    };
    let first = round(0xff00_0001);
    (2..10).for_each(|color| assert_eq!(round(0xff00_0000 | color), first));
    assert_eq!(probe.messages(), "");
}

#[test]
fn full_chrisos_tables_fit_its_driver() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::new(Host::shared(), &Limits::CHRISOS, Mode::Virgl, Some(Box::leak(Box::new(probe.clone()))));
    let program = rig.link(
        SQUARE_VERTEX,
        "in vec2 uv; uniform sampler2D image; out vec4 color; void main() { color = texture(image, uv); }",
    );
    let meshes: Vec<_> = (0..48).map(|_| rig.mesh(&CORNERS, &SQUARE, Indices::U16(&[0, 1, 2, 3, 4, 5]))).collect();
    let textures: Vec<_> = (0..24).map(|number| rig.client().create_solid_texture(noise(number)).unwrap()).collect();
    let first = (rig.context, rig.target);
    for index in 0..8 {
        (rig.context, rig.target) = if index == 0 {
            first
        } else {
            let context = rig.client().create_context().unwrap();
            (context, rig.client().create_target(context, SIZE, SIZE).unwrap())
        };
        rig.use_program(&program);
        let pixels = rig.frame(|rig| {
            for (cell, &mesh) in meshes.iter().enumerate() {
                rig.cell(cell, 8);
                rig.draw(mesh, &Draw::default());
                rig.bind(0, textures[cell % 24], Sampler::default());
            }
        });
        assert_eq!((pixels[0], pixels[16]), (0, noise(0)));
        let target = rig.target;
        rig.client().present(target).unwrap();
    }
    assert_eq!((probe.record().live_resources(), rig.gfx.stats().uploads), (2 * 8 + 48 + 24 + 4, 48 + 24));
    drop(rig);
    probe.assert_quiet_and_empty();
}

fn chrisos_fragment_coord() -> Program {
    let compiler = Compiler::new(Host::shared(), Options::new(Profile::ChrisOs));
    let compile = |stage, text| compiler.compile(stage, "", text).unwrap();
    let vertex = "in vec2 corner; void main() { gl_Position = vec4(corner, 0.0, 1.0); }";
    let fragment = "out vec4 color; void main() { color = vec4(gl_FragCoord.xy / 128.0, 0.0, 1.0); }";
    compiler.link(&compile(Stage::Vertex, vertex), &compile(Stage::Fragment, fragment)).unwrap()
}

#[test]
fn chrisos_counts_fragments_from_the_top() {
    agree(|rig| {
        rig.use_program(&chrisos_fragment_coord());
        rig.draw_square();
    });
}

#[test]
fn what_an_opengl_es_host_would_ignore_is_refused() {
    let Some(probe) = Probe::new() else { return };
    let (capability_bits, host_is_gles) = (392, 1 << 19);
    probe.record().capset_edits = vec![(capability_bits, host_is_gles)];
    let (mut rig, mut biased) = (Rig::virgl(&probe), Sampler::default());
    biased.lod_bias = 1.0;
    let (texture, square) = (rig.client().create_solid_texture(0).unwrap(), rig.mesh(&CORNERS, &SQUARE, Indices::None));
    rig.shade_square("uniform sampler2D image;", "texture(image, gl_FragCoord.xy)");
    rig.bind(0, texture, biased);
    rig.begin(rig.target);
    let (mut client, context) = rig.parts();
    assert_eq!(client.draw(context, square), Err(Error::Unsupported("a bias in a sampler")));
}

/// Has the probe say that it is ANGLE, with six draw buffers.
fn pretend_angle(probe: &Probe) {
    let (render_targets, capability_bits, renderer_name) = (280, 392, 696);
    let (host_is_gles, copy_transfer) = (1 << 19, 1 << 26);
    probe.record().capset_edits = vec![
        (render_targets, 6),
        (capability_bits, host_is_gles | copy_transfer),
        (renderer_name, u32::from_le_bytes(*b"ANGL")),
        (renderer_name + 4, b'E'.into()),
    ];
}

#[test]
fn angle_gets_integers_as_floats_and_one_blend_state() {
    let Some(probe) = Probe::new() else { return };
    pretend_angle(&probe);
    let pictures = [Rig::virgl(&probe), Rig::software()].map(|mut rig| {
        let vertex =
            "layout(location = 0) in ivec4 corner; void main() { gl_Position = vec4(corner.xy, 0, corner.w * 4); }";
        let layout =
            Layout { stride: 2, elements: &[Element { location: 0, component: Component::I8, count: 2, offset: 0 }] };
        rig.frame(|rig| {
            rig.change_state(|state| state.depth_test = Some(Compare::Less));
            rig.shade(vertex, "void main() {}");
            rig.draw_once(&layout, &[[-2_i8, -2], [2, -2], [0, 2]]);
            rig.shade(vertex, "out vec4 color; void main() { color = vec4(1); }");
            rig.draw_once(&layout, &[[-4_i8, -4], [4, -4], [0, 4]]);
        })
    });
    assert_eq!(differences(&pictures[0], &pictures[1]), 0);
    assert_eq!(pictures[0].iter().filter(|&&pixel| pixel == !0).count() as u32, SIZE * SIZE * 3 / 8);
    let stream = probe.record().submits.concat();
    let (create_blend, create_elements, four_floats) = (1 | 1 << 8, 1 | 5 << 8, 31);
    for (command, words) in commands(&stream) {
        assert!(command != create_blend || words[1] == 0, "independent blending");
        assert!(command != create_elements || words[4] == four_floats);
    }
}

#[test]
fn what_angle_would_get_wrong_is_refused() {
    let Some(probe) = Probe::new() else { return };
    pretend_angle(&probe);
    let mut rig = Rig::virgl(&probe);
    let texture = rig.client().create_texture(&TextureDescriptor::d2(Format::Depth32Float, 2, 2)).unwrap();
    let square = rig.mesh(&CORNERS, &SQUARE, Indices::None);
    rig.shade_square("uniform sampler2D image;", "texture(image, uv)");
    rig.begin(rig.target);
    let mut bordered = Sampler::new(Filter::Nearest, None, Wrap::ClampToBorder);
    bordered.border = [1.0; 4];
    let linear = Sampler::new(Filter::Linear, None, Wrap::Repeat);
    for (sampler, lack) in
        [(bordered, "a border with a colour"), (linear, "linear filtering of depth without a comparison")]
    {
        rig.bind(0, texture, sampler);
        let (mut client, context) = rig.parts();
        assert_eq!(client.draw(context, square), Err(Error::Unsupported(lack)));
    }
}

#[test]
fn the_scanout_shows_a_frame_upright_until_the_primary_is_back() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
    rig.change_state(|state| state.scissor = Some(Rect { x: 0, y: 0, width: 100, height: 100 }));
    let (pixels, target) = (rig.frame(|rig| rig.draw_once(&COLORED, &TRIANGLE)), rig.target);
    rig.client().present(target).unwrap();
    assert!(probe.record().screen.as_ref() == Some(&pixels));
    assert!(rig.frame(|rig| rig.draw_once(&COLORED, &TRIANGLE)) == pixels, "showing a frame disturbed the state");
    rig.client().destroy_target(target).unwrap();
    assert!(probe.record().screen.is_some());
    rig.gfx.present_primary().unwrap();
    assert!(probe.record().screen.is_none());
    assert_eq!(probe.messages(), "");
}

#[test]
fn what_the_host_lacks_is_refused_by_name() {
    let Some(probe) = Probe::new() else { return };
    let (size_2d, block_bytes) = (484, 1372);
    probe.record().capset_edits = vec![(size_2d, 256), (block_bytes, 16384)];
    let mut rig = Rig::virgl(&probe);
    let program = rig.link(
        SQUARE_VERTEX,
        "in vec2 uv; uniform vec4 many[2000]; out vec4 color; void main() { color = many[int(uv.x)]; }",
    );
    let (mut client, context) = rig.parts();
    assert_eq!(client.create_target(context, 257, 1), Err(Error::Unsupported("an image of this size")));
    assert_eq!(client.create_instance(context, &program), Err(Error::Unsupported("so many uniforms")));
    assert_eq!(rig.gfx.backend(), BackendKind::Virgl);
    drop(rig);
    probe.assert_quiet_and_empty();
}

#[test]
fn a_shader_that_the_host_refuses_harms_nobody_else() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    let (frame, doomed) = (moving_square(&mut rig, 3), rig.link(COLORED_VERTEX, COLORED_FRAGMENT));
    let before = rig.frame(&frame);
    let interrupted = rig.frame(|rig| {
        frame(rig);
        probe.record().refuses_shaders = true;
        let (mut client, context) = rig.parts();
        assert_eq!(client.create_instance(context, &doomed), Err(Error::Unsupported("this shader")));
        probe.record().refuses_shaders = false;
    });
    assert_ne!(probe.messages(), "");
    assert!(interrupted == before && rig.frame(&frame) == before);
    drop(rig);
    probe.assert_quiet_and_empty();
}
