//! Varyings and depth of triangles of any shape and reach, against a reference in doubles.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Clear, Format, Texture, TextureDescriptor, View};
use chrisgfx::platform::Host;
use zerocopy::IntoBytes;

use crate::drawing::Canvas;
use crate::rig::{Random, SHADE, Vertex, in_order, levels};

/// Powers of two, so that a vertex can be put exactly on a subpixel.
const SIZE: [u32; 2] = [128, 64];
/// No float times 1 / w times w is sure to give it back.
const CONSTANT: f32 = 0.7;

struct FloatCanvas {
    canvas: Canvas,
    color: Texture,
    depth: Texture,
}

impl FloatCanvas {
    fn new(host: &'static Host) -> Self {
        let mut canvas = Canvas::standard(host, &Limits::GENERAL);
        let (context, mut client) = (canvas.context, canvas.client());
        let [color, depth] = [Format::Rgba32Float, Format::Depth32Float]
            .map(|format| client.create_texture(&TextureDescriptor::d2(format, SIZE[0], SIZE[1])).unwrap());
        let target = client.create_texture_target(context, &[View::from(color)], Some(View::from(depth))).unwrap();
        client.begin(context, target).unwrap();
        canvas.shade_with(SHADE);
        Self { canvas, color, depth }
    }

    /// The place, the varyings and the depth of each pixel that `triangle` covers.
    fn draw(&mut self, triangle: &[Vertex; 3]) -> Vec<([f64; 2], [f32; 4], f32)> {
        let context = self.canvas.context;
        self.canvas.client().clear(context, &Clear::all([0.0; 4])).unwrap();
        self.canvas.draw_triangles(triangle);
        let (region, pixels) = (TextureDescriptor::d2(Format::R8, SIZE[0], SIZE[1]).level(0), SIZE[0] * SIZE[1]);
        let (mut colors, mut depths) = (vec![[0_f32; 4]; pixels as usize], vec![0_f32; pixels as usize]);
        self.canvas.client().read_texture(self.color, region, colors.as_mut_bytes()).unwrap();
        self.canvas.client().read_texture(self.depth, region, depths.as_mut_bytes()).unwrap();
        let place = |at: u32| [f64::from(at % SIZE[0]) + 0.5, f64::from(at / SIZE[0]) + 0.5];
        let all = (0..).zip(colors).zip(depths).map(|((at, color), depth)| (place(at), color, depth));
        all.filter(|(_, color, _)| color[3] != 0.0).collect()
    }
}

/// The first two varyings and the depth at a `place` in pixels.
fn reference(triangle: &[Vertex; 3], place: [f64; 2]) -> [f64; 3] {
    let [x, y] = [0, 1].map(|axis| 2.0 * place[axis] / f64::from(SIZE[axis]) - 1.0);
    let positions = triangle.map(|vertex| vertex.position.map(f64::from));
    let seen = positions.map(|[cx, cy, _, w]| [cx - x * w, cy - y * w]);
    let weights = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| seen[a][0] * seen[b][1] - seen[a][1] * seen[b][0]);
    let sum = |value: &dyn Fn(usize) -> f64| (0..3).map(|corner| weights[corner] * value(corner)).sum::<f64>();
    let varying = |number: usize| sum(&|corner| triangle[corner].color[number].into()) / sum(&|_| 1.0);
    [varying(0), varying(1), sum(&|corner| positions[corner][2]) / sum(&|corner| positions[corner][3]) * 0.5 + 0.5]
}

/// At `x` and `y` in clip space, `w` before an eye whose near plane is at 1/128.
fn vertex(random: &mut Random, x: f32, y: f32, w: f32) -> Vertex {
    let color = [random.between(0.0, 1.0), random.between(0.0, 1.0), CONSTANT, 3.0];
    Vertex { position: [x, y, w * (1023.0 / 1024.0) - 1.0 / 64.0, w], color }
}

/// Each value must be within `errors` of what the reference has within `snap` pixels.
fn check(seed: u64, snap: f64, errors: [f64; 3], mut triangle: impl FnMut(&mut Random) -> [Vertex; 3]) {
    let (mut random, mut checked) = (Random(seed), 0);
    for host in levels() {
        let mut canvas = FloatCanvas::new(host);
        for round in 0..24 {
            let blend = (round % 2 == 1).then(in_order);
            canvas.canvas.change(|state| state.blend = blend);
            let mut triangle = triangle(&mut random);
            triangle.rotate_left(round % 3);
            for ([x, y], color, depth) in canvas.draw(&triangle) {
                assert_eq!(color[2..], [CONSTANT, 3.0], "{host:?}, {triangle:?} at {x}, {y}");
                let around = [(-snap, -snap), (-snap, snap), (snap, -snap), (snap, snap)]
                    .map(|(across, up)| reference(&triangle, [x + across, y + up]));
                for (at, found) in [color[0], color[1], depth].map(f64::from).into_iter().enumerate() {
                    let fits = around.iter().any(|it| found >= it[at] - errors[at])
                        && around.iter().any(|it| found <= it[at] + errors[at]);
                    assert!(fits, "{host:?}, {triangle:?} at {x}, {y}: value {at} is {found}, not {}", around[0][at]);
                }
                checked += 1;
            }
        }
    }
    assert!(checked > 5000, "{checked}");
}

/// On a subpixel within `reach` pixels of `centre`, with a w of two to one of the `powers`.
fn snapped(random: &mut Random, centre: [f32; 2], reach: f32, powers: &[i32]) -> Vertex {
    let w = 2_f32.powi(random.pick(powers));
    let [x, y] = [0, 1].map(|axis| {
        let pixels = ((centre[axis] + random.between(-reach, reach)) * 256.0).round() / 256.0;
        (2.0 * pixels / SIZE[axis] as f32 - 1.0) * w
    });
    vertex(random, x, y, w)
}

#[test]
fn triangles_of_any_size_are_nearly_exact() {
    check(60, 0.0, [2e-5, 2e-5, 2e-6], |random| {
        let (centre, reach) = (SIZE.map(|size| random.between(0.0, size as f32)), random.pick(&[9.0, 40.0, 7000.0]));
        [(); 3].map(|()| snapped(random, centre, reach, &[0, 1, 2]))
    });
}

#[test]
fn so_are_the_far_ends_of_slivers_that_start_beside_the_eye() {
    check(61, 0.0, [2e-5, 2e-5, 2e-7], |random| {
        let (centre, reach) = (SIZE.map(|size| random.between(0.0, size as f32)), random.pick(&[2.0, 10.0]));
        let near = snapped(random, centre, 7000.0, &[-6, -3]);
        [near, snapped(random, centre, reach, &[7]), snapped(random, centre, reach, &[7, 8])]
    });
}

#[test]
fn walls_that_pass_the_eye_are_only_off_by_the_snapping_of_their_corners() {
    check(62, 1.0 / 256.0, [2e-5, 2e-5, 4e-7], |random| {
        let (length, second) = (random.pick(&[20.0, 100.0, 500.0]), random.pick(&[-3.0, 20.0, 100.0]));
        let slant = [(); 2].map(|()| random.between(-0.7, 0.7));
        [-3.0, second, length].map(|w| {
            let [x, y] = slant.map(|slant| slant * w + random.between(-4.0, 4.0));
            vertex(random, x, y, w)
        })
    });
}
