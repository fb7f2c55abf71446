//! State, draws, and getting frames out.

use chrisgfx::csir::Stage;
use chrisgfx::gfx3d::{
    Camera, Clear, Cull, Draw, Error, Format, Indices, Rect, Screen, ScreenFormat, TextureDescriptor,
};
use chrisgfx::glsl::Profile;
use zerocopy::IntoBytes;

use crate::drawing::*;

#[test]
fn the_viewport_and_the_scissor_count_from_the_top_left() {
    let mut canvas = Canvas::new(2, 2);
    let context = canvas.context;
    canvas.use_tint([1.0, 0.0, 0.0, 1.0]);
    canvas.client().set_viewport(context, Rect { x: 1, y: 0, width: 1, height: 1 }).unwrap();
    canvas.fill().unwrap();
    for scissor in [Rect { x: -5, y: 1, width: 6, height: u32::MAX }, Rect { x: 2, y: 0, width: 9, height: 9 }] {
        canvas.client().state(context).unwrap().scissor = Some(scissor);
        canvas.client().clear(context, &Clear::all([-1.0, 7.0, 0.0, 2.0])).unwrap();
    }
    assert_eq!(canvas.pixels(), [BLACK, RED, GREEN, BLACK]);
}

#[test]
fn depth_and_culling_follow_their_switches() {
    let mut canvas = Canvas::new(1, 1);
    let (context, program) = (canvas.context, canvas.use_tint([1.0, 0.0, 0.0, 1.0]));
    let far = cover(&mut canvas.client(), 0.5).unwrap();
    canvas.fill().unwrap();
    program.set("tint", &[0, 1, 0, 1]).unwrap();
    canvas.draw(far).unwrap();
    assert_eq!(canvas.pixels(), [RED]);
    for (cull, expected) in [(Cull::Front, RED), (Cull::Back, GREEN)] {
        let mut client = canvas.client();
        let state = client.state(context).unwrap();
        (state.depth_test, state.cull) = (None, cull);
        canvas.draw(far).unwrap();
        assert_eq!(canvas.pixels(), [expected]);
    }
}

#[test]
fn a_draw_keeps_what_it_was_given() {
    let mut canvas = Canvas::new(1, 1);
    let (program, mesh) = (canvas.use_tint([0.0, 0.0, 1.0, 1.0]), canvas.cover);
    canvas.fill().unwrap();
    program.set("tint", &[1, 1, 1, 1]).unwrap();
    canvas.client().upload_mesh(mesh, &XYZ, &[0; 36], Indices::None).unwrap();
    canvas.client().destroy_mesh(mesh).unwrap();
    drop(program);
    assert_eq!(canvas.pixels(), [BLUE]);
}

#[test]
fn a_relink_shows_in_the_next_draw_and_a_failed_one_does_not() {
    let mut canvas = Canvas::new(2, 1);
    let (context, program, compiler) = (canvas.context, canvas.use_tint([1.0, 0.0, 0.0, 1.0]), compiler(Profile::Glsl));
    let vertex = compiler.compile(Stage::Vertex, "v", PLAIN_VERTEX).unwrap();
    let fragment = |source: &str| compiler.compile(Stage::Fragment, "f", source).unwrap();
    assert!(
        compiler.relink(&program, &vertex, &fragment("varying vec4 c; void main() { gl_FragColor = c; }")).is_err()
    );
    canvas.fill().unwrap();
    compiler
        .relink(&program, &vertex, &fragment("uniform vec4 tint; void main() { gl_FragColor = tint.grba; }"))
        .unwrap();
    canvas.client().state(context).unwrap().depth_test = None;
    canvas.client().set_viewport(context, Rect { x: 1, y: 0, width: 1, height: 1 }).unwrap();
    canvas.fill().unwrap();
    assert_eq!((canvas.pixels(), program.generation()), (vec![RED, GREEN], 3));
}

#[test]
fn a_refused_draw_names_its_cause() {
    let mut canvas = Canvas::new(1, 1);
    let (context, target, mesh) = (canvas.context, canvas.target, canvas.cover);
    let vertex = "#version 330\nlayout(location = 3) in vec4 extra; void main() { gl_Position = extra; }";
    canvas.use_program(&link(vertex, TINT_FRAGMENT)).unwrap();
    assert_eq!(canvas.fill().unwrap_err().to_string(), "the attribute at location 3 is not in the mesh");
    let mut client = canvas.client();
    client.set_attribute(context, 3, Some([0.0; 4])).unwrap();
    assert_eq!(client.draw(context, mesh), Ok(()));
    let mut refusal = |draw| client.draw_with(context, mesh, &draw).unwrap_err().to_string();
    assert_eq!(
        refusal(Draw { first: 3, count: Some(4), ..Draw::default() }),
        "the length of the draw must be from 0 to 3, not 4"
    );
    assert_eq!(refusal(Draw { first: 4, ..Draw::default() }), "the vertices make no whole primitive");
    let per_instance = Draw { instances: 5, instance_mesh: Some(mesh), ..Draw::default() };
    assert_eq!(refusal(per_instance), "the number of instances must be from 1 to 4, not 5");
    client.destroy_target(target).unwrap();
    assert!(client.draw(context, mesh).is_err());
    assert_eq!((client.end(context), client.end(context)), (Ok(()), Err(Error::NoFrame)));
    assert_eq!(canvas.gfx.stats().draws, 1);
}

#[test]
fn the_camera_sees_what_is_in_front_of_it() {
    let vertex = "in vec3 position; uniform mat4 model; uniform mat4 view; uniform mat4 projection;
        void main() { gl_Position = projection * view * model * vec4(position, 1.0); }";
    let program =
        link_with(&compiler(Profile::ChrisOs), vertex, "out vec4 c; void main() { c = vec4(1.0, 0.0, 0.0, 1.0); }");
    let mut canvas = Canvas::new(2, 2);
    let context = canvas.context;
    canvas.use_program(&program.unwrap()).unwrap();
    let up_and_right = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [1.5, 1.5, 0.0, 1.0]];
    canvas.client().set_model(context, &up_and_right).unwrap();
    canvas.client().set_camera(context, &Camera { position: [0.0, 0.0, 5.0], ..Camera::default() }).unwrap();
    canvas.fill().unwrap();
    assert_eq!(canvas.pixels(), [BLACK, RED, BLACK, BLACK]);
}

#[test]
fn the_fragment_coordinate_counts_as_the_profile_does() {
    let fragment = "#version 330\nout vec4 c; void main() { c = vec4(1.5 - gl_FragCoord.y, 0.0, 0.0, 1.0); }";
    for (profile, expected) in [(Profile::Glsl, [BLACK, RED]), (Profile::ChrisOs, [RED, BLACK])] {
        let mut canvas = Canvas::new(1, 2);
        canvas.use_program(&link_with(&compiler(profile), PLAIN_VERTEX, fragment).unwrap()).unwrap();
        canvas.fill().unwrap();
        assert_eq!(canvas.pixels(), expected);
    }
}

#[test]
fn a_resized_target_keeps_its_handle() {
    let mut canvas = Canvas::new(1, 1);
    let target = canvas.target;
    canvas.use_tint([0.0, 1.0, 0.0, 1.0]);
    canvas.fill().unwrap();
    canvas.client().resize_target(target, 1, 1).unwrap();
    assert!(canvas.client().resize_target(target, 0, 1).is_err());
    assert_eq!(canvas.pixels(), [GREEN]);
    canvas.client().resize_target(target, 67, 3).unwrap();
    assert_eq!(canvas.pixels(), [0; 201]);
    canvas.fill().unwrap();
    assert_eq!(canvas.pixels(), [GREEN; 201]);
    assert_eq!(canvas.client().read_target(target, &mut [0; 200]), Err(Error::BufferSize { needed: 804, given: 800 }));
}

#[test]
fn a_frame_goes_into_a_framebuffer_with_its_pitch() {
    let mut canvas = Canvas::new(1, 2);
    let (context, target) = (canvas.context, canvas.target);
    canvas.use_tint([1.0, 0.5, 0.0, 1.0]);
    canvas.client().set_viewport(context, Rect { x: 0, y: 0, width: 1, height: 1 }).unwrap();
    canvas.fill().unwrap();
    let mut shown = |format, len| {
        let mut bytes = vec![9; len];
        canvas.client().present_into(target, Screen { bytes: &mut bytes, pitch: 5, format }).map(|()| bytes)
    };
    assert_eq!(shown(ScreenFormat::Argb8888, 9).unwrap(), [0, 128, 255, 255, 9, 0, 0, 0, 255]);
    assert_eq!(shown(ScreenFormat::Rgb565, 8).unwrap(), [0x00, 0xfc, 9, 9, 9, 0, 0, 9]);
    assert!(shown(ScreenFormat::Argb8888, 8).is_err());
}

#[test]
fn discarded_fragments_do_not_keep_a_loop_going() {
    let mut limits = chrisgfx::Limits::GENERAL;
    limits.frame_work = 1;
    for repetition in ["while (red < 1.0) red += step;", "for (int i = 0; i < 4; i += int(4.0 * step)) red += 0.25;"] {
        let fragment = format!(
            "void main() {{
                float red = 0.0, step = gl_FragCoord.x > 1.0 ? 0.0 : 0.25;
                if (step == 0.0) discard;
                {repetition}
                gl_FragColor = vec4(red, 0.0, 0.0, 1.0);
            }}"
        );
        let mut canvas = Canvas::on(chrisgfx::platform::Host::shared(), &limits, 16, 1).unwrap();
        canvas.use_program(&link(PLAIN_VERTEX, &fragment)).and_then(|()| canvas.fill()).unwrap();
        assert_eq!(canvas.pixels()[..3], [RED, BLACK, BLACK]);
    }
}

#[test]
fn a_frame_is_scaled_into_a_rectangle_and_cut_at_the_edges() {
    let mut canvas = Canvas::new(1, 1);
    let (context, mut client) = (canvas.context, canvas.client());
    let descriptor = TextureDescriptor::d2(Format::Bgra8, 2, 2);
    let texture = client.create_texture(&descriptor).unwrap();
    client.write_texture(texture, descriptor.level(0), [3, 4, 1, 2_u32].as_bytes()).unwrap();
    let target = client.create_texture_target(context, &[texture.into()], None).unwrap();
    let mut shown = |x, y, width, height| {
        let mut pixels = [[9_u32; 4]; 3];
        let screen = Screen { bytes: pixels.as_mut_bytes(), pitch: 16, format: ScreenFormat::Argb8888 };
        client.present_into_rect(target, screen, [3, 3], Rect { x, y, width, height }).map(|()| pixels).unwrap()
    };
    assert_eq!(shown(-1, 2, 2, 2), [[9; 4], [9; 4], [2, 9, 9, 9]]);
    assert_eq!(shown(-1, 0, 4, 4), [[1, 2, 2, 9], [1, 2, 2, 9], [3, 4, 4, 9]]);
    assert_eq!([shown(3, 0, 2, 2), shown(0, 0, 0, 2), shown(i32::MAX, i32::MIN, u32::MAX, 5)], [[[9; 4]; 3]; 3]);
}
