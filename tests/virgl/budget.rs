//! Endless loops, and the work budget of a frame.

use chrisgfx::Limits;
use chrisgfx::gfx3d::*;

use crate::inputs;
use crate::probe::{DRAW, Probe, commands};
use crate::rig::*;

const ENDLESS: &str =
    "uniform float step; vec4 spin() { vec4 c = vec4(uv, 0, 1); while (c.a < 2.0) c = sin(c) * step; return c; }";

fn tight(probe: &Probe) -> Rig {
    let (mut rig, mut limits) = (Rig::virgl(probe), Limits::GENERAL);
    limits.frame_work = 1;
    rig.gfx.set_limits(&limits).unwrap();
    rig.begin(rig.target);
    rig
}

fn draws_sent(probe: &Probe) -> usize {
    let record = probe.record();
    record.submits.iter().flat_map(|stream| commands(stream)).filter(|&(command, _)| command == DRAW).count()
}

fn end(rig: &mut Rig) -> Result<(), Error> {
    let (mut client, context) = rig.parts();
    client.end(context)
}

/// Draws a few pixels with `fragment`, ends the frame, and reads them.
fn run_loops(rig: &mut Rig, vertex: &str, fragment: &str) -> (Result<(), Error>, Result<u32, Error>) {
    let (target, mut pixels) = (rig.target, vec![0; (SIZE * SIZE) as usize]);
    rig.begin(target);
    rig.clear(Clear::all([0.0; 4]));
    rig.shade(vertex, fragment);
    rig.cell(0, SIZE / 4);
    rig.draw_square();
    (end(rig), rig.client().read_target(target, &mut pixels).map(|()| pixels[0]))
}

/// `tests/stack` runs the same in software, which takes too long unoptimised.
#[test]
fn endless_loops_end_and_fail_their_frame() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    for source in inputs::endless() {
        let results = run_loops(&mut rig, SQUARE_VERTEX, source.trim_start_matches("#version 330"));
        assert_eq!(results, (Err(Error::LoopRounds), Err(Error::LoopRounds)), "{source}");
    }
    drop(rig);
    probe.assert_quiet_and_empty();
}

#[test]
fn a_loop_runs_to_its_end_or_the_frame_fails() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    let count = |rounds: u32| {
        format!("uniform int n = {rounds}; bool counts() {{ int i = 0; while (i < n) i++; return i == n; }}")
    };
    let white = "out vec4 color; void main() { color = vec4(1); }";
    for (rounds, fails) in [(60_000, false), (70_000, true), (9, false)] {
        let expected = if fails { (Err(Error::LoopRounds), Err(Error::LoopRounds)) } else { (Ok(()), Ok(!0)) };
        let discarding = white.replace("color = ", "if (!counts()) discard; color = ");
        assert_eq!(run_loops(&mut rig, SQUARE_VERTEX, &(count(rounds) + &discarding)), expected, "{rounds}");
        let vertex = count(rounds) + &SQUARE_VERTEX.replace("0, 1)", "0, counts())");
        assert_eq!(run_loops(&mut rig, &vertex, white), expected, "{rounds}");
    }
    // What a fragment does after its discard does not count.
    let late = count(70_000) + "out vec4 color; void main() { if (n > 0) discard; color = vec4(counts()); }";
    assert_eq!(run_loops(&mut rig, SQUARE_VERTEX, &late), (Ok(()), Ok(0)));
    assert_eq!(probe.messages(), "");
}

#[test]
fn a_loop_that_is_cut_short_spoils_what_is_drawn_from_it_and_no_other_frame() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    let (culprit, first) = (rig.context, rig.target);
    let texture = rig.client().create_texture(&TextureDescriptor::d2(Format::Rgba8, 2, 2)).unwrap();
    rig.begin_textures(&[texture.into()], None);
    rig.shade_square(ENDLESS, "spin()");
    rig.draw_square();

    rig.context = rig.client().create_context().unwrap();
    let (mut client, other) = rig.parts();
    rig.target = client.create_target(other, SIZE, SIZE).unwrap();
    let short =
        "uniform int n = 3; out vec4 color; void main() { color = vec4(0); for (int i = 0; i < n; i++) color++; }";
    assert_eq!(run_loops(&mut rig, SQUARE_VERTEX, short), (Ok(()), Ok(!0)));

    rig.context = culprit;
    rig.begin(first);
    rig.shade_square("uniform sampler2D image;", "texture(image, uv)");
    rig.bind(0, texture, Sampler::default());
    rig.draw_square();
    assert_eq!(rig.client().read_target(first, &mut vec![0; (SIZE * SIZE) as usize]), Err(Error::LoopRounds));
    assert_eq!(end(&mut rig), Err(Error::LoopRounds));
}

#[test]
fn an_endless_shader_fails_its_frame_and_no_other() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = tight(&probe);
    rig.shade_square(ENDLESS, "spin()");
    (0..50).for_each(|_| rig.draw_square());
    assert_eq!(draws_sent(&probe), 1, "more than the first row was drawn");

    let (greedy, target) = (rig.context, rig.target);
    rig.context = rig.client().create_context().unwrap();
    let (mut client, modest) = rig.parts();
    rig.target = client.create_target(modest, SIZE, SIZE).unwrap();
    let white_square = |rig: &mut Rig| {
        rig.shade_square("", "vec4(1.0)");
        rig.draw_square();
    };
    assert!(rig.frame(white_square).iter().all(|&pixel| pixel == !0));

    (rig.context, rig.target) = (greedy, target);
    assert_eq!(end(&mut rig), Err(Error::OverBudget));
    assert!(rig.frame(white_square).iter().all(|&pixel| pixel == !0));
    assert_eq!(rig.gfx.backend(), BackendKind::Virgl);
}

#[test]
fn reading_an_unfinished_picture_fails() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = tight(&probe);
    rig.shade_square(ENDLESS, "spin()");
    rig.draw_square();
    let (target, mut pixels) = (rig.target, vec![0; (SIZE * SIZE) as usize]);
    // Some rows were dropped, and the loops of the others were cut short.
    let result = rig.client().read_target(target, &mut pixels);
    assert!(matches!(result, Err(Error::OverBudget | Error::LoopRounds)), "{result:?}");
}

#[test]
fn billions_of_instances_never_reach_the_host() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    rig.begin(rig.target);
    rig.shade_square("", "vec4(1.0)");
    let mesh = rig.mesh(&CORNERS, &SQUARE, Indices::None);
    rig.draw(mesh, &Draw { instances: 2_000_000_000, ..Draw::default() });
    assert_eq!((end(&mut rig), draws_sent(&probe)), (Err(Error::OverBudget), 0));
}

#[test]
fn a_draw_that_only_could_be_long_is_whole_after_its_bands() {
    let draw = |rig: &mut Rig| {
        let rounds =
            "uniform int n = 3; vec2 turn(vec2 at) { for (int i = 0; i < n; i++) at = sin(at.yx * 2.0); return at; }";
        rig.shade_square(rounds, "vec4(turn(uv), 0.0, 0.25)");
        rig.change_state(|state| state.blend = Some(Blend::ALPHA));
        rig.draw_square();
        rig.change_state(|state| state.scissor = Some(Rect { x: 3, y: 9, width: 120, height: 110 }));
        rig.draw_square();
    };
    agree(draw);
    let Some(probe) = Probe::new() else { return };
    Rig::virgl(&probe).frame(draw);
    assert!(draws_sent(&probe) > 2);
}

#[test]
fn loops_that_the_host_would_compile_for_hours_are_refused() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    let loops = inputs::FAMILIES.iter().find(|family| family.name == "nested loops").unwrap();
    let [usual, largest] = [loops.usual, loops.largest]
        .map(|depth| rig.link(SQUARE_VERTEX, (loops.source)(depth).trim_start_matches("#version 330")));
    let (mut client, context) = rig.parts();
    assert_eq!(client.create_instance(context, &largest), Err(Error::Unsupported("loops nested so deeply")));
    client.create_instance(context, &usual).unwrap();
}
