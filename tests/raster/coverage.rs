//! Which pixels a primitive gets: no cracks, and none twice.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Blend, BlendFactor, Draw, Indices, Primitive, Rect};
use chrisgfx::platform::Host;

use crate::drawing::{BLACK, Canvas};
use crate::rig::{HEIGHT, Random, Vertex, WIDTH, assert_same, levels};

const ANY: [f32; 4] = [0.0; 4];

/// How often `draw` hits each pixel, top row first.
fn hits(host: &'static Host, draw: impl FnOnce(&mut Canvas)) -> Vec<u32> {
    let mut canvas = Canvas::standard(host, &Limits::GENERAL);
    canvas.shade_with("color = vec4(0.0, 0.0, 1.0 / 255.0, 0.0);");
    canvas
        .change(|state| (state.depth_test, state.blend) = (None, Some(Blend::sum(BlendFactor::One, BlendFactor::One))));
    draw(&mut canvas);
    canvas.pixels().iter().map(|pixel| pixel - BLACK).collect()
}

/// The picture that `count` gives for each column and row from the bottom.
fn expected(count: impl Fn(u32, u32) -> bool) -> Vec<u32> {
    (0..WIDTH * HEIGHT).map(|at| count(at % WIDTH, HEIGHT - 1 - at / WIDTH).into()).collect()
}

/// A jittered grid of `side` by `side` cells that reaches past the target, with corners on multiples of `snap` pixels.
fn sheet(random: &mut Random, side: u32, snap: f32) -> (Vec<Vertex>, Vec<u32>) {
    let mut vertices = Vec::new();
    for at in 0..(side + 1).pow(2) {
        let mut place = |cell: u32, size: u32| {
            let fraction = (cell as f32 + random.between(-0.15, 0.15)) / side as f32;
            ((fraction * 1.4 - 0.2) * size as f32 / snap).round() * snap
        };
        let (x, y, w) = (place(at % (side + 1), WIDTH), place(at / (side + 1), HEIGHT), random.pick(&[0.25, 1.0, 8.0]));
        vertices.push(Vertex { position: Vertex::at(x, y, ANY).position.map(|coordinate| coordinate * w), color: ANY });
    }
    let corners = (0..side * side).map(|cell| cell + cell / side);
    // One triangle of each cell winds the other way.
    (vertices, corners.flat_map(|corner| [0, 1, side + 2, 0, side + 1, side + 2].map(|step| corner + step)).collect())
}

#[test]
fn a_mesh_covers_each_pixel_once() {
    for (host, seed) in levels().zip(1..) {
        for (side, snap) in [(2, 0.001), (5, 0.5), (24, 0.5), (70, 0.001)] {
            let (vertices, indices) = sheet(&mut Random(seed), side, snap);
            let actual =
                hits(host, |canvas| canvas.draw_vertices(Primitive::Triangles, &vertices, Indices::U32(&indices)));
            assert_same(&actual, &expected(|_, _| true), &format!("{host:?}, {side} cells"));
        }
    }
}

#[test]
fn a_fan_that_reaches_past_the_guard_band_covers_each_pixel_once() {
    let mut random = Random(4);
    for (host, reach) in levels().cycle().zip([10.0, 100.0, 150.0, 1e3, 1e4, 1e6]) {
        let centre = Vertex::at(random.between(0.0, 139.0), random.between(0.0, 71.0), ANY);
        let rim = (0..=23).map(|step| (step % 23) as f32 / 23.0 * std::f32::consts::TAU);
        let rim =
            rim.map(|angle| Vertex { position: [reach * angle.cos(), reach * angle.sin(), 0.0, 1.0], color: ANY });
        let vertices: Vec<_> = [centre].into_iter().chain(rim).collect();
        let actual = hits(host, |canvas| canvas.draw_vertices(Primitive::TriangleFan, &vertices, Indices::None));
        assert_same(&actual, &expected(|_, _| true), &format!("{host:?}, reach {reach}"));
    }
}

#[test]
fn a_box_around_the_eye_covers_each_pixel_once() {
    const STRIP: [u16; 14] = [3, 2, 6, 7, 4, 2, 0, 3, 1, 6, 5, 4, 1, 0];
    const CORNERS: [[i8; 3]; 8] =
        [[1, 1, -1], [-1, 1, -1], [1, 1, 1], [-1, 1, 1], [1, -1, -1], [-1, -1, -1], [-1, -1, 1], [1, -1, 1]];
    let mut random = Random(5);
    for host in levels().cycle().take(9) {
        let ((sin, cos), (tilt_sin, tilt_cos)) =
            (random.between(0.0, 6.3).sin_cos(), random.between(0.0, 6.3).sin_cos());
        let vertices = CORNERS.map(|corner| corner.map(f32::from)).map(|[x, y, z]| {
            let (x, z) = (x * cos + z * sin, z * cos - x * sin);
            let (y, z) = (y * tilt_cos + z * tilt_sin, z * tilt_cos - y * tilt_sin);
            Vertex { position: [x * 0.5, y * 0.5, z - 0.02, z], color: ANY }
        });
        let actual =
            hits(host, |canvas| canvas.draw_vertices(Primitive::TriangleStrip, &vertices, Indices::U16(&STRIP)));
        assert_same(&actual, &expected(|_, _| true), &format!("{host:?}"));
    }
}

#[test]
fn centres_on_the_left_and_bottom_edges_are_inside() {
    for (right, top) in [(13, 9), (120, 66)] {
        let corners = [(10, 5), (right, 5), (10, top), (right, top)]
            .map(|(x, y)| Vertex::at(x as f32 + 0.5, y as f32 + 0.5, ANY));
        let actual =
            hits(Host::shared(), |canvas| canvas.draw_vertices(Primitive::TriangleStrip, &corners, Indices::None));
        assert_same(&actual, &expected(|x, y| (10..right).contains(&x) && (5..top).contains(&y)), "a rectangle");
    }
}

#[test]
fn the_scissor_cuts_small_and_large_triangles() {
    for side in [2, 40] {
        let (vertices, indices) = sheet(&mut Random(6), side, 0.001);
        let actual = hits(Host::shared(), |canvas| {
            canvas.change(|state| state.scissor = Some(Rect { x: 7, y: 3, width: 94, height: 57 }));
            canvas.draw_vertices(Primitive::Triangles, &vertices, Indices::U32(&indices));
        });
        assert_same(&actual, &expected(|x, y| (7..101).contains(&x) && (11..68).contains(&y)), "a scissored sheet");
    }
}

#[test]
fn a_loop_of_lines_has_each_corner_once() {
    let corners = [(3, 4), (100, 4), (100, 50), (3, 50)].map(|(x, y)| Vertex::at(x as f32 + 0.5, y as f32 + 0.5, ANY));
    let actual = hits(Host::shared(), |canvas| canvas.draw_vertices(Primitive::LineLoop, &corners, Indices::None));
    let within =
        |x, y, margin: u32| (3 + margin..=100 - margin).contains(&x) && (4 + margin..=50 - margin).contains(&y);
    assert_same(&actual, &expected(|x, y| within(x, y, 0) && !within(x, y, 1)), "an outline");
}

#[test]
fn a_point_is_a_square_of_its_size() {
    let point = [Vertex::at(64.0, 32.0, [0.0, 0.0, 0.0, 0.75])];
    let actual = hits(Host::shared(), |canvas| canvas.draw_vertices(Primitive::Points, &point, Indices::None));
    assert_same(&actual, &expected(|x, y| (61..67).contains(&x) && (29..35).contains(&y)), "a point of 6 pixels");
}

#[test]
fn each_instance_is_drawn_once() {
    let (corners, mut draw) =
        ([(0.0, 0.0), (1.6, 0.0), (0.0, 1.6)].map(|(x, y)| Vertex::at(x, y, ANY)), Draw::default());
    draw.instances = 200;
    let actual = hits(Host::shared(), |canvas| canvas.draw_as(&draw, &corners, Indices::None));
    assert_eq!((actual[(WIDTH * (HEIGHT - 1)) as usize], actual.iter().sum()), (200, 200));
}

#[test]
fn a_long_line_has_one_pixel_in_each_column_of_each_tile_that_it_crosses() {
    const SIDE: u32 = 400;
    let mut random = Random(7);
    let mut canvas = Canvas::on(Host::shared(), &Limits::GENERAL, SIDE, SIDE).unwrap();
    canvas.shade_with("color = vec4(0.0, 0.0, 1.0 / 255.0, 0.0);");
    canvas.change(|state| state.depth_test = None);
    canvas.change(|state| state.blend = Some(Blend::sum(BlendFactor::One, BlendFactor::One)));
    let ends = (0..40).map(|at| [[-1.1, 1.1][(at + at / 2) % 2], random.between(-0.9, 0.9), 0.0, 1.0]);
    let vertices: Vec<_> = ends.map(|position| Vertex { position, color: ANY }).collect();
    canvas.draw_vertices(Primitive::Lines, &vertices, Indices::None);
    let pixels = canvas.pixels();
    for column in 0..SIDE as usize {
        assert_eq!(pixels[column..].iter().step_by(SIDE as usize).map(|pixel| pixel - BLACK).sum::<u32>(), 20);
    }
}
