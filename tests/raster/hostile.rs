//! Numbers that no sane program would draw with.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Filter, Format, Indices, Primitive, Rect, Sampler, TextureDescriptor, Wrap};
use chrisgfx::platform::Host;

use crate::drawing::{BLACK, Canvas};
use crate::rig::{Random, SHADE, Vertex, WIDTH, assert_same, levels};

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
const EXTREME: [f32; 9] = [0.0, -0.0, 1e-45, -1e-38, 1e-20, 1e9, -1e20, f32::MAX, f32::MIN];

#[test]
fn triangles_that_are_not_finite_or_have_no_area_draw_nothing() {
    for (host, seed) in levels().zip(20..) {
        let mut random = Random(seed);
        let (sound, mut broken) = (random.triangles(40), random.triangles(40));
        for (number, triangle) in broken.chunks_mut(3).enumerate() {
            match number % 5 {
                4 => triangle[0] = triangle[1],
                axis => triangle[number % 3].position[axis] = random.pick(&NOT_FINITE),
            }
        }
        let mixed =
            sound.chunks(3).zip(broken.chunks(3)).flat_map(|(sound, broken)| [sound, broken].concat()).collect();
        let [actual, expected] = [mixed, sound].map(|vertices| {
            let mut canvas = Canvas::standard(host, &Limits::GENERAL);
            canvas.shade_with(SHADE);
            canvas.draw_triangles(&vertices);
            canvas.pixels()
        });
        assert_same(&actual, &expected, &format!("{host:?}"));
    }
}

fn bind_mipmapped_texture(canvas: &mut Canvas, wrap: Wrap) {
    let (context, mut client) = (canvas.context, canvas.client());
    let texture = client.create_texture(&TextureDescriptor::d2(Format::Rgba8, 16, 5).mipmapped()).unwrap();
    *client.sampler(texture).unwrap() = Sampler::new(Filter::Linear, Some(Filter::Linear), wrap);
    client.bind_texture(context, 0, Some(texture)).unwrap();
}

fn spoil(random: &mut Random, vertex: &mut Vertex) {
    for number in vertex.position.iter_mut().chain(&mut vertex.color) {
        let choices = [*number, *number, *number, *number * 1e4, random.pick(&EXTREME)];
        *number = if random.between(0.0, 1.0) < 0.02 { random.pick(&NOT_FINITE) } else { random.pick(&choices) };
    }
}

#[test]
fn any_positions_sizes_and_texture_coordinates_stay_inside_the_scissor() {
    let (scissor, mut random) = (Rect { x: 55, y: 30, width: 17, height: 13 }, Random(30));
    for (host, wrap) in levels().zip([Wrap::MirroredRepeat, Wrap::ClampToEdge, Wrap::Repeat]) {
        let mut canvas = Canvas::standard(host, &Limits::GENERAL);
        bind_mipmapped_texture(&mut canvas, wrap);
        canvas.shade_with("color = texture(image, shade.xy) + 0.5;");
        canvas.change(|state| state.scissor = Some(scissor));
        for primitive in [Primitive::Points, Primitive::LineStrip, Primitive::TriangleStrip] {
            let mut vertices = random.triangles(200);
            vertices.iter_mut().for_each(|vertex| spoil(&mut random, vertex));
            canvas.draw_vertices(primitive, &vertices, Indices::None);
        }
        let drawn: Vec<u32> =
            canvas.pixels().into_iter().zip(0..).filter(|&(pixel, _)| pixel != BLACK).map(|(_, at)| at).collect();
        assert!(!drawn.is_empty());
        assert!(drawn.iter().all(|at| (55..72).contains(&(at % WIDTH)) && (30..43).contains(&(at / WIDTH))));
    }
}

#[test]
fn a_viewport_far_larger_than_the_target_is_filled() {
    let mut canvas = Canvas::standard(Host::shared(), &Limits::GENERAL);
    let context = canvas.context;
    canvas.client().set_viewport(context, Rect { x: -12_000, y: -300, width: 16_000, height: 16_000 }).unwrap();
    canvas.use_tint([1.0; 4]);
    canvas.fill().unwrap();
    assert!(canvas.pixels().iter().all(|&pixel| pixel == u32::MAX));
}
