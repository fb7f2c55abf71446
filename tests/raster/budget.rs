//! The work budget of a frame.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Draw, Indices};
use chrisgfx::platform::Host;

use crate::counting::Counting;
use crate::drawing::{Canvas, GREEN};
use crate::rig::{Random, SHADE, Vertex, three_threads};

const ENDLESS: &str = "color = shade; while (color.a < 2.0) color.r += color.g;";

fn tight(host: &'static Host) -> Canvas {
    let mut limits = Limits::GENERAL;
    limits.frame_work = 3;
    Canvas::standard(host, &limits)
}

#[track_caller]
fn assert_over_budget(result: Result<(), chrisgfx::gfx3d::Error>) {
    assert!(result.unwrap_err().to_string().contains("frame_work"));
}

#[test]
fn an_endless_shader_fails_its_frame_and_no_other() {
    for host in [Host::shared(), three_threads()] {
        let mut canvas = tight(host);
        let (greedy, target) = (canvas.context, canvas.target);
        canvas.shade_with(ENDLESS);
        canvas.draw_triangles(&Random(40).triangles(50));

        let mut client = canvas.client();
        let modest = client.create_context().unwrap();
        let small = client.create_target(modest, 8, 8).unwrap();
        client.begin(modest, small).unwrap();
        (canvas.context, canvas.target) = (modest, small);
        canvas.use_tint([0.0, 1.0, 0.0, 1.0]);
        canvas.fill().unwrap();
        assert_eq!(canvas.pixels(), [GREEN; 64]);
        canvas.client().end(modest).unwrap();

        assert_over_budget(canvas.client().end(greedy));
        canvas.client().begin(greedy, target).unwrap();
        canvas.context = greedy;
        canvas.shade_with(SHADE);
        canvas.draw_triangles(&Random(41).triangles(5));
        canvas.client().end(greedy).unwrap();
    }
}

#[test]
fn reading_an_unfinished_picture_fails() {
    let mut canvas = tight(Host::shared());
    canvas.shade_with(ENDLESS);
    canvas.draw_triangles(&Random(42).triangles(50));
    let (target, mut pixels) = (canvas.target, vec![0; (crate::rig::WIDTH * crate::rig::HEIGHT) as usize]);
    assert_over_budget(canvas.client().read_target(target, &mut pixels));
}

#[test]
fn billions_of_instances_that_show_nothing_still_end() {
    let (mut canvas, mut draw) = (tight(Host::shared()), Draw::default());
    draw.instances = 2_000_000_000;
    canvas.shade_with(SHADE);
    canvas.draw_as(&draw, &[Random(43).triangles(1)[0]; 3], Indices::None);
    let context = canvas.context;
    assert_over_budget(canvas.client().end(context));
}

#[test]
fn the_kernel_gets_its_turn_inside_one_long_shader() {
    let (platform, mut limits) = (Counting::new(1), Limits::GENERAL);
    limits.frame_work = 20;
    let mut canvas = Canvas::standard(platform, &limits);
    canvas.shade_with(&ENDLESS.replace("color.r += color.g;", "color.rg = sin(color.gr) * cos(color.rg);"));
    canvas.draw_triangles(&[(0.0, 0.0), (1.6, 0.0), (0.0, 1.6)].map(|(x, y)| Vertex::at(x, y, [0.5; 4])));
    platform.start_racing_clock();
    let context = canvas.context;
    assert_over_budget(canvas.client().end(context));
    assert!(platform.relaxations() >= 4, "{}", platform.relaxations());
}
