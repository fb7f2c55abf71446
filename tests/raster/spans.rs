//! Rectangles that are drawn as spans must give what their shader gives.

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Blend, BlendFactor, Filter, Format, Rect, Sampler, TextureDescriptor, Wrap};
use chrisgfx::platform::Host;
use zerocopy::IntoBytes;

use crate::drawing::{Canvas, link};
use crate::rig::{HEIGHT, Random, Vertex, WIDTH, levels};

/// The texture's coordinates come in place of z and w.
const VERTEX_SHADER: &str = "#version 330
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 color;
out vec2 uv; out vec4 shade; flat out float level;
void main() { gl_Position = vec4(position.xy, 0.0, 1.0) * 2.0; uv = position.zw; shade = color; level = color.g; }";

const COLORS: [&str; 6] = [
    "texture(image, uv)",
    "texture(image, uv) * shade",
    "vec4(shade.rgb, shade.a * texture(image, uv).r)",
    "vec4(texture(image, vec2(uv.x, 1.0 - uv.y)).bgr * level, 1.0)",
    // With 0.25, doubled centres would lie just between two texels.
    "texture(image, uv * 2.0 + 0.2578).gaar * vec4(0.5, 1.0, 0.25, 0.75) * shade",
    "shade * shade.a",
];

const TEXTURE_FORMATS: [Format; 9] = [
    Format::Rgba8,
    Format::Bgra8,
    Format::Bgrx8,
    Format::R8,
    Format::Rg8,
    Format::Srgba8,
    Format::Rgb565,
    Format::Rgba4,
    Format::Rgb5A1,
];

const SIZE: [f32; 2] = [80.0, 48.0];

/// Its texels are mostly on its pixels, and else anywhere and of any size. No centre is just between two texels.
fn rectangle(random: &mut Random) -> [Vertex; 6] {
    let is_aligned = random.pick(&[true, false]);
    let [(xs, us), (ys, vs)] = [(WIDTH, SIZE[0]), (HEIGHT, SIZE[1])].map(|(pixels, texels)| {
        let start = random.between(-8.0, pixels as f32).floor();
        let length = random.pick(&[1.0, 3.0, 8.0, 16.0, 37.0, 90.0]);
        let first = random.between(-4.0, texels).floor().max(random.pick(&[0.0, -4.0]));
        let (offset, step) = match is_aligned {
            true => (0.0, random.pick(&[1.0, 1.0, -1.0])),
            false => (0.03125, random.pick(&[0.0, 0.25, 0.5, 1.0, 1.25, 3.0, -0.75])),
        };
        ([start, start + length], [0.0, length].map(|reach| (first + offset + reach * step) / texels))
    });
    let color = [(); 4].map(|()| random.between(0.0, 1.2).min(random.pick(&[1.0, 1.0, 1.0, 1.0, 2.0])));
    [(0, 0), (1, 0), (0, 1), (0, 1), (1, 0), (1, 1)].map(|(x, y)| {
        let [left, bottom, ..] = Vertex::at(xs[x], ys[y], color).position;
        Vertex { position: [left, bottom, us[x], vs[y]], color }
    })
}

/// Adding a uniform 0 hides the pattern.
fn draw_rectangles(canvas: &mut Canvas, seed: u64, addition: &str) {
    let mut random = Random(seed);
    let context = canvas.context;
    let color = COLORS[seed as usize % COLORS.len()];
    let head =
        "#version 330\nin vec2 uv; in vec4 shade; flat in float level; uniform sampler2D image; uniform float zero;";
    let fragment = format!("{head} out vec4 color; void main() {{ color = {color} {addition}; }}");
    canvas.use_program(&link(VERTEX_SHADER, &fragment)).unwrap();

    let format = random.pick(&TEXTURE_FORMATS);
    let descriptor = TextureDescriptor::d2(format, SIZE[0] as u32, SIZE[1] as u32).mipmapped();
    let texture = canvas.client().create_texture(&descriptor).unwrap();
    let bytes = (SIZE[0] * SIZE[1]) as usize * format.bytes();
    let texels: Vec<_> = (0..bytes).map(|_| random.between(0.0, 256.0) as u8).collect();
    canvas.client().write_texture(texture, descriptor.level(0), &texels).unwrap();
    canvas.client().generate_mipmaps(texture).unwrap();
    let filter = random.pick(&[Filter::Nearest, Filter::Linear, Filter::Linear]);
    let mipmap =
        random.pick(&[None, None, Some(Filter::Nearest), Some(Filter::Linear)]).filter(|_| filter == Filter::Linear);
    let wrap = random.pick(&[Wrap::ClampToEdge, Wrap::Repeat, Wrap::MirroredRepeat, Wrap::ClampToBorder]);
    *canvas.client().sampler(texture).unwrap() = Sampler::new(filter, mipmap, wrap);
    canvas.client().bind_texture(context, 0, Some(texture)).unwrap();

    let unusual = Blend::sum(BlendFactor::OneMinusSourceColor, BlendFactor::Zero);
    canvas.change(|state| {
        state.depth_test = None;
        state.blend = random.pick(&[None, None, Some(Blend::ALPHA), Some(unusual)]);
        state.scissor = random.pick(&[None, Some(Rect { x: 5, y: 3, width: 121, height: 62 })]);
    });
    canvas.draw_triangles(&(0..25).flat_map(|_| rectangle(&mut random)).collect::<Vec<_>>());
}

fn picture(host: &'static Host, seed: u64, addition: &str) -> Vec<[u8; 4]> {
    let mut canvas = Canvas::standard(host, &Limits::GENERAL);
    draw_rectangles(&mut canvas, seed, addition);
    canvas.pixels().into_iter().map(u32::to_le_bytes).collect()
}

/// The numbers in the three channels of each pixel.
fn picture_in_rgb565(host: &'static Host, seed: u64, addition: &str) -> Vec<[u8; 3]> {
    let mut canvas = Canvas::standard(host, &Limits::GENERAL);
    let context = canvas.context;
    let descriptor = TextureDescriptor::d2(Format::Rgb565, WIDTH, HEIGHT);
    let texture = canvas.client().create_texture(&descriptor).unwrap();
    let target = canvas.client().create_texture_target(context, &[texture.into()], None).unwrap();
    canvas.client().begin(context, target).unwrap();
    draw_rectangles(&mut canvas, seed, addition);
    let mut texels = vec![0_u16; (WIDTH * HEIGHT) as usize];
    canvas.client().read_texture(texture, descriptor.level(0), texels.as_mut_bytes()).unwrap();
    texels.into_iter().map(|texel| [texel >> 11, texel >> 5 & 63, texel & 31].map(|number| number as u8)).collect()
}

/// Holds spans to within `tolerance` of the shader in so many `pictures`, and gives how many differ at all.
fn compare<const N: usize>(
    picture: fn(&'static Host, u64, &str) -> Vec<[u8; N]>,
    pictures: usize,
    tolerance: u8,
) -> usize {
    let mut inexact = 0;
    for (seed, host) in (0..).zip(levels().cycle().flat_map(|host| [host; COLORS.len()])).take(pictures) {
        let [spans, shaded] = ["", "+ zero"].map(|addition| picture(host, seed, addition));
        for (at, (span, shaded)) in spans.iter().zip(&shaded).enumerate() {
            let is_near = span.iter().zip(shaded).all(|(a, &b)| a.abs_diff(b) <= tolerance);
            assert!(is_near, "{seed}: pixel {at} is {span:?}, not {shaded:?}");
        }
        inexact += usize::from(spans != shaded);
    }
    inexact
}

#[test]
fn spans_give_what_the_shader_gives() {
    let inexact = compare(picture, 108, 3);
    assert!(inexact > 20, "spans round otherwise, so these were no spans");
}

#[test]
fn spans_give_what_the_shader_gives_in_a_target_of_16_bits() {
    // A step for the rounding, and rarely another where layers are blended.
    let inexact = compare(picture_in_rgb565, 36, 2);
    assert!(inexact > 10, "spans round otherwise, so these were no spans");
}
