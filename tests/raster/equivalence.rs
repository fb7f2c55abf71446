//! Ways of drawing that must give the very same picture.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{
    Blend, Clear, ColorMask, Compare, Filter, Format, Indices, Primitive, Rect, Sampler, TextureDescriptor, Wrap,
};
use chrisgfx::platform::Host;

use crate::drawing::Canvas;
use crate::rig::{HEIGHT, Random, SHADE, Vertex, WIDTH, assert_same, in_order, levels, three_threads};

/// Opaque, blended and discarding draws of each kind of primitive, in turn.
fn medley(host: &'static Host, frame_kib: u32) -> Vec<u32> {
    let (mut limits, mut random) = (Limits::GENERAL, Random(7));
    limits.frame_kib = frame_kib;
    let mut canvas = Canvas::standard(host, &limits);
    for (shader, blend) in
        [(SHADE, None), ("if (shade.a < 0.5) discard; color = shade;", None), (SHADE, Some(Blend::ALPHA))]
    {
        canvas.shade_with(shader);
        canvas.change(|state| state.blend = blend);
        for primitive in [Primitive::Lines, Primitive::Points, Primitive::Triangles] {
            canvas.draw_vertices(primitive, &random.triangles(120), Indices::None);
        }
        (0..10).for_each(|_| canvas.draw_triangles(&random.triangles(3)));
    }
    canvas.pixels()
}

#[test]
fn neither_threads_nor_frame_memory_change_the_picture() {
    let expected = medley(Host::shared(), Limits::GENERAL.frame_kib);
    for (host, frame_kib) in [(three_threads(), Limits::GENERAL.frame_kib), (three_threads(), 192), (Host::shared(), 0)]
    {
        assert_same(&medley(host, frame_kib), &expected, &format!("{host:?} with {frame_kib} KiB"));
    }
}

/// Draws with a texture, with its next contents, and with another texture that takes its place.
fn filtered(host: &'static Host, wrap: Wrap, texture_copies_kib: u32) -> Vec<u32> {
    let (mut limits, mut random) = (Limits::GENERAL, Random(15));
    limits.texture_copies_kib = texture_copies_kib;
    let mut canvas = Canvas::standard(host, &limits);
    canvas.shade_with("color = texture(image, shade.xy * 3.0 - 1.0);");
    let context = canvas.context;
    for (width, height) in [(32, 16), (13, 7), (1, 1)] {
        let descriptor = TextureDescriptor::d2(Format::Rgba8, width, height).mipmapped();
        let texture = canvas.client().create_texture(&descriptor).unwrap();
        *canvas.client().sampler(texture).unwrap() = Sampler::new(Filter::Linear, Some(Filter::Linear), wrap);
        canvas.client().bind_texture(context, 0, Some(texture)).unwrap();
        for _ in 0..2 {
            let texels: Vec<_> = (0..4 * width * height).map(|_| random.between(0.0, 256.0) as u8).collect();
            canvas.client().write_texture(texture, descriptor.level(0), &texels).unwrap();
            canvas.client().generate_mipmaps(texture).unwrap();
            canvas.draw_triangles(&random.triangles(25));
        }
        canvas.client().destroy_texture(texture).unwrap();
    }
    canvas.pixels()
}

#[test]
fn copies_of_textures_do_not_change_the_picture() {
    for (host, wrap) in levels().flat_map(|host| [(host, Wrap::Repeat), (host, Wrap::ClampToEdge)]) {
        assert_same(&filtered(host, wrap, 64), &filtered(host, wrap, 0), &format!("{host:?} with {wrap:?}"));
    }
}

/// Blending that changes nothing makes each fragment go in order.
#[test]
fn settling_visibility_first_equals_drawing_in_order() {
    let shaders =
        [SHADE, "color = shade + fwidth(shade) + gl_FragCoord.z;", "if (shade.a < 0.5) discard; color = shade;"];
    for ((host, shader), seed) in levels().zip(shaders).zip(8..) {
        let [deferred, ordered] = [None, Some(in_order())].map(|blend| {
            let (mut canvas, mut random) = (Canvas::standard(host, &Limits::GENERAL), Random(seed));
            for (compare, shader) in [(Compare::Less, SHADE), (Compare::Less, shader), (Compare::LessEqual, shader)] {
                canvas.shade_with(shader);
                canvas.change(|state| (state.depth_test, state.blend) = (Some(compare), blend));
                canvas.draw_triangles(&random.triangles(90));
            }
            canvas.pixels()
        });
        assert_same(&deferred, &ordered, shader);
    }
}

/// More triangles than one run takes, all at one depth, so that only their order decides.
#[test]
fn a_crowded_tile_shows_the_triangle_that_its_test_prefers() {
    let mut random = Random(14);
    let mut corner = || Vertex::at(random.between(2.0, 14.0), random.between(2.0, 14.0), [random.between(0.0, 1.0); 4]);
    let vertices: Vec<_> = (0..3 * 2500).map(|_| corner()).collect();
    let reversed: Vec<_> = vertices.chunks(3).rev().flatten().copied().collect();
    let [first_wins, last_wins, painted] =
        [(Compare::Less, &reversed), (Compare::LessEqual, &vertices), (Compare::Always, &vertices)].map(
            |(test, list)| {
                let mut canvas = Canvas::standard(Host::shared(), &Limits::GENERAL);
                canvas.shade_with(SHADE);
                canvas.change(|state| state.depth_test = Some(test));
                canvas.draw_triangles(list);
                canvas.pixels()
            },
        );
    assert_same(&first_wins, &painted, "with the first of equals");
    assert_same(&last_wins, &painted, "with the last of equals");
}

#[test]
fn a_second_pass_meets_exactly_the_depth_of_the_first() {
    let triangles = Random(11).triangles(150);
    let [once, twice] = [false, true].map(|depth_first| {
        let mut canvas = Canvas::standard(Host::shared(), &Limits::GENERAL);
        canvas.shade_with(SHADE);
        canvas.change(|state| state.depth_test = Some(Compare::LessEqual));
        if depth_first {
            canvas.change(|state| state.color_mask = ColorMask::empty());
            canvas.draw_triangles(&triangles);
            canvas.change(|state| (state.color_mask, state.depth_test) = (ColorMask::all(), Some(Compare::Equal)));
        }
        canvas.draw_triangles(&triangles);
        canvas.pixels()
    });
    assert_same(&twice, &once, "after a depth pass");
}

#[test]
fn scattered_indices_draw_what_they_name() {
    let (mut random, vertices) = (Random(12), Random(13).triangles(1000));
    let numbers: Vec<u32> = (0..1000).step_by(7).collect();
    let indices: Vec<u32> =
        (0..200).flat_map(|_| [random.pick(&numbers) * 3; 3].into_iter().zip(0..).map(|(a, b)| a + b)).collect();
    let listed: Vec<_> = indices.iter().map(|&index| vertices[index as usize]).collect();
    let [indexed, plain] =
        [(&vertices, Indices::U32(&indices)), (&listed, Indices::None)].map(|(vertices, indices)| {
            let mut canvas = Canvas::standard(Host::shared(), &Limits::GENERAL);
            canvas.shade_with(SHADE);
            canvas.draw_vertices(Primitive::Triangles, vertices, indices);
            canvas.pixels()
        });
    assert_same(&indexed, &plain, "by index");
}

/// Draws and clears of all kinds into two targets in turn. With `flushes`, each is done before the next.
fn with_clears(host: &'static Host, flushes: bool) -> Vec<u32> {
    let (mut canvas, mut random) = (Canvas::standard(host, &Limits::GENERAL), Random(16));
    let context = canvas.context;
    let targets = [canvas.target, canvas.client().create_target(context, WIDTH, HEIGHT).unwrap()];
    canvas.shade_with(SHADE);
    let mut pictures = Vec::new();
    for step in 1..=90 {
        match random.between(0.0, 7.0) as u32 {
            0 | 1 => {
                canvas.target = random.pick(&targets);
                let target = canvas.target;
                canvas.client().begin(context, target).unwrap();
            }
            2 | 3 => canvas.draw_triangles(&random.triangles(6)),
            _ => {
                let [x, y] = [(); 2].map(|()| random.between(0.0, 20.0) as i32);
                let scissor = random.pick(&[None, None, Some(Rect { x, y, width: 115, height: 50 })]);
                let color_mask = random.pick(&[ColorMask::all(), ColorMask::all(), ColorMask::GREEN]);
                canvas.change(|state| (state.scissor, state.color_mask) = (scissor, color_mask));
                let mut clear = Clear::all([(); 4].map(|()| random.between(0.0, 1.0)));
                clear.color = random.pick(&[clear.color, clear.color, None]);
                clear.depth = random.pick(&[None, Some(0.5), Some(1.0)]);
                canvas.client().clear(context, &clear).unwrap();
                canvas.change(|state| (state.scissor, state.color_mask) = (None, ColorMask::all()));
            }
        }
        if flushes {
            canvas.pixels();
        }
        if step % 10 == 0 {
            let drawn_last = canvas.target;
            for target in targets {
                canvas.target = target;
                pictures.extend(canvas.pixels());
            }
            canvas.target = drawn_last;
        }
    }
    pictures
}

#[test]
fn clears_that_wait_keep_their_place_among_the_draws() {
    assert_same(&with_clears(three_threads(), false), &with_clears(Host::shared(), true), "clears");
}
