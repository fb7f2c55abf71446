//! Pictures of textures: every kind, format, filter and wrap mode, and changes to them.

use chrisgfx::gfx3d::*;
use zerocopy::IntoBytes;

use crate::outputs::COMPARES;
use crate::probe::Probe;
use crate::rig::*;

const LINEAR: Sampler = Sampler::new(Filter::Linear, None, Wrap::ClampToEdge);

fn shaped(kind: TextureKind, format: Format) -> TextureDescriptor {
    let (height, layers) = match kind {
        TextureKind::D1 => (1, 1),
        TextureKind::D1Array => (1, 3),
        TextureKind::D2 => (3, 1),
        TextureKind::Cube => (5, 6),
        _ => (3, 3),
    };
    TextureDescriptor { kind, layers, ..TextureDescriptor::d2(format, 5, height) }
}

fn fraction(number: u32) -> f32 {
    (noise(number) >> 24) as f32 / 255.0
}

/// Texels of `format` that are in range, and finite.
fn texels(format: Format, count: u32) -> Vec<u8> {
    let word = |number| match format {
        Format::Depth32FloatStencil8 if number % 2 == 1 => noise(number) & 0xff,
        Format::R32Float
        | Format::Rg32Float
        | Format::Rgba32Float
        | Format::Depth32Float
        | Format::Depth32FloatStencil8 => fraction(number).to_bits(),
        Format::R16Float | Format::Rg16Float | Format::Rgba16Float => noise(number) & 0x0fff_0fff | 0x3000_3000,
        // No exponent is all ones.
        Format::Rg11B10Float => noise(number) & !(1 << 10 | 1 << 21 | 1 << 31),
        Format::Rgb9E5 => noise(number) & 0x07ff_ffff | 15 << 27,
        _ => noise(number),
    };
    (0..).flat_map(|number| word(number).to_le_bytes()).take(count as usize * format.bytes()).collect()
}

fn formats() -> impl Iterator<Item = Format> {
    (0..).map_while(Format::from_repr)
}

#[test]
fn every_kind() {
    let kinds = [
        (TextureKind::D1, "sampler1D", "uv.x"),
        (TextureKind::D1Array, "sampler1DArray", "vec2(uv.x, uv.y * 2.0)"),
        (TextureKind::D2, "sampler2D", "uv"),
        (TextureKind::D2, "sampler2DRect", "uv * 4.0"),
        (TextureKind::D2Array, "sampler2DArray", "vec3(uv, uv.x * 2.0)"),
        (TextureKind::D3, "sampler3D", "vec3(uv, uv.x * uv.y)"),
        (TextureKind::Cube, "samplerCube", "vec3(uv * 2.0 - vec2(1.01, 1), 0.45)"),
        (TextureKind::Cube, "samplerCube", "vec3(uv * 2.0 - vec2(1.01, 1), -0.45)"),
    ];
    // At the eight corners of a cube there are three texels to filter, and OpenGL leaves the fourth open.
    agree_but_for(8 * 6, |rig| {
        for (index, (kind, sampler, coordinate)) in kinds.into_iter().enumerate() {
            let texture = rig.texture(shaped(kind, Format::Rgba8), noise);
            rig.shade_square(&format!("uniform {sampler} image;"), &format!("texture(image, {coordinate})"));
            for (offset, sampler) in [Sampler::default(), LINEAR].into_iter().enumerate() {
                rig.bind(0, texture, sampler);
                rig.cell(2 * index + offset, 4);
                rig.draw_square();
            }
        }
    });
}

#[test]
fn every_format() {
    agree(|rig| {
        let float = rig.shade_square("uniform sampler2D image;", "texture(image, uv)");
        let uint = rig.shade_square("uniform usampler2D image;", "vec4(texture(image, uv) % 251u) / 251.0");
        let int = rig.shade_square("uniform isampler2D image;", "vec4(texture(image, uv) >> 2 & 255) / 255.0");
        for (index, format) in formats().enumerate() {
            let descriptor = shaped(TextureKind::D2, format);
            let texture = rig.client().create_texture(&descriptor).unwrap();
            rig.client().write_texture(texture, descriptor.level(0), &texels(format, 15)).unwrap();
            rig.use_program(match format!("{format:?}") {
                name if name.ends_with("Uint") => &uint,
                name if name.ends_with("Int") => &int,
                _ => &float,
            });
            rig.bind(0, texture, LINEAR);
            rig.cell(index, 8);
            rig.draw_square();
        }
    });
}

#[test]
fn every_kind_and_format_comes_back_as_it_went() {
    let Some(probe) = Probe::new() else { return };
    let mut rig = Rig::virgl(&probe);
    for (kind, format) in
        (0..).map_while(TextureKind::from_repr).flat_map(|kind| formats().map(move |format| (kind, format)))
    {
        if kind == TextureKind::D3 && format!("{format:?}").starts_with("Depth") {
            continue;
        }
        let descriptor = shaped(kind, format).mipmapped();
        let (texture, first) = (rig.client().create_texture(&descriptor).unwrap(), descriptor.level(0));
        let sent = texels(format, first.width * first.height * first.layers);
        rig.client().write_texture(texture, first, &sent).unwrap();
        // A clear of nothing makes the GPU's copy the newer one.
        let (view, (mut client, context)) = (View { texture, level: 0, layer: first.layers - 1 }, rig.parts());
        let as_color = client.create_texture_target(context, &[view], None);
        let Ok(target) = as_color.or_else(|_| client.create_texture_target(context, &[], Some(view))) else {
            assert!(format == Format::Rgb9E5 || format!("{format:?}").ends_with("Snorm"));
            client.destroy_texture(texture).unwrap();
            continue;
        };
        rig.begin(target);
        rig.clear(Clear::default());
        let (mut received, readbacks) = (vec![0; sent.len()], rig.gfx.stats().readbacks);
        rig.client().read_texture(texture, first, &mut received).unwrap();
        assert_eq!(rig.gfx.stats().readbacks, readbacks + 1);
        assert!(received == sent, "{kind:?} {format:?}");
        rig.client().destroy_target(target).unwrap();
        rig.client().destroy_texture(texture).unwrap();
    }
    drop(rig);
    probe.assert_quiet_and_empty();
}

#[test]
fn wrap_modes() {
    agree(|rig| {
        rig.shade_square("uniform sampler2D image;", "texture(image, uv * 3.0 - 1.01)");
        let texture = rig.texture(TextureDescriptor::d2(Format::Bgra8, 4, 3), noise);
        for index in 0..16 {
            let mut sampler = if index % 3 == 0 { Sampler::default() } else { LINEAR };
            sampler.wrap = [index % 4, index / 4, 0].map(|number| Wrap::from_repr(number).unwrap());
            sampler.border = [1.0, 0.5, 0.0, 1.0];
            rig.bind(0, texture, sampler);
            rig.cell(index.into(), 4);
            rig.draw_square();
        }
    });
}

#[test]
fn mipmap_filters_and_bias() {
    agree(|rig| {
        rig.shade_square("uniform sampler2D image; ", "texture(image, uv * 2.0 + 0.003)");
        let texture = rig.texture(TextureDescriptor::d2(Format::Rgba8, 32, 32).mipmapped(), noise);
        let filters = [None, Some(Filter::Nearest), Some(Filter::Linear), Some(Filter::Linear)];
        for index in 0..16 {
            let mut sampler = Sampler::new(Filter::Linear, filters[index / 4], Wrap::Repeat);
            sampler.minify = if index < 12 { Filter::Linear } else { Filter::Nearest };
            sampler.lod_bias = if host_is_gles() { 0.0 } else { [-2.0, 0.0, 1.25, 2.75][index % 4] };
            rig.bind(0, texture, sampler);
            rig.cell(index, 4);
            rig.draw_square();
        }
    });
}

#[test]
fn explicit_levels_offsets_sizes_and_fetches() {
    let lookups = [
        "textureLod(image, uv, 1.5)",
        "textureOffset(image, uv, ivec2(3, -2))",
        "texelFetch(image, ivec2(uv * 4.0), 2)",
        "vec4(textureSize(image, 0), textureSize(image, 2)) / 16.0",
        "textureProj(image, vec3(uv, 1.5))",
        "textureGrad(image, uv, vec2(0.25, 0), vec2(0, 0.25))",
    ];
    agree(|rig| {
        let texture = rig.texture(TextureDescriptor::d2(Format::Rgba8, 16, 16).mipmapped(), noise);
        rig.bind(0, texture, Sampler::new(Filter::Linear, Some(Filter::Linear), Wrap::Repeat));
        for (index, lookup) in lookups.into_iter().enumerate() {
            rig.shade_square("uniform sampler2D image;", lookup);
            rig.cell(index, 4);
            rig.draw_square();
        }
    });
}

#[test]
fn shadow_comparisons() {
    let kinds = [
        (TextureKind::D2, "sampler2DShadow", "vec3(uv, 0.5)"),
        (TextureKind::D1, "sampler1DShadow", "vec3(uv.x, 0, uv.y)"),
        (TextureKind::D2Array, "sampler2DArrayShadow", "vec4(uv, 1, 0.5)"),
        (TextureKind::Cube, "samplerCubeShadow", "vec4(uv - 0.5, 1, 0.5)"),
    ];
    agree(|rig| {
        for (row, (kind, sampler, coordinate)) in kinds.into_iter().enumerate() {
            rig.shade_square(&format!("uniform {sampler} image;"), &format!("vec4(texture(image, {coordinate}))"));
            let texture = rig.texture(shaped(kind, Format::Depth32Float), |number| (noise(number) >> 30) as f32 / 4.0);
            for (column, compare) in COMPARES.into_iter().enumerate() {
                let mut sampler = LINEAR;
                sampler.compare = Some(compare);
                rig.bind(0, texture, sampler);
                rig.cell(8 * row + column, 8);
                rig.draw_square();
            }
        }
    });
}

#[test]
fn updates_show_in_later_draws_only() {
    agree(|rig| {
        rig.shade_square("uniform sampler2D image;", "texture(image, uv)");
        let [shown, other] = [0, 1].map(|_| rig.texture(TextureDescriptor::d2(Format::Rgba8, 8, 8), noise));
        let square = rig.mesh(&CORNERS, &SQUARE, Indices::None);
        rig.bind(0, shown, Sampler::default());
        for index in 0..4 {
            let region = Region { level: 0, x: index, y: 2 * index, layer: 0, width: 3, height: 2, layers: 1 };
            rig.client().write_texture(shown, region, [!0_u32; 6].as_bytes()).unwrap();
            rig.client().write_texture(other, region, [0_u32; 6].as_bytes()).unwrap();
            rig.cell(index as usize, 2);
            rig.draw(square, &Draw::default());
        }
    });
}

#[test]
fn mipmaps_of_what_was_drawn_and_then_written() {
    agree(|rig| {
        let texture = rig.client().create_texture(&TextureDescriptor::d2(Format::Rgba8, 64, 64).mipmapped()).unwrap();
        rig.begin_textures(&[texture.into()], None);
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        rig.draw_once(&COLORED, &TRIANGLE);
        let region = Region { level: 0, x: 20, y: 4, layer: 0, width: 16, height: 16, layers: 1 };
        rig.client().write_texture(texture, region, &[255; 1024]).unwrap();
        rig.client().generate_mipmaps(texture).unwrap();

        rig.begin(rig.target);
        rig.shade_square("uniform sampler2D image;", "textureLod(image, uv, 2.0)");
        rig.bind(0, texture, Sampler::new(Filter::Nearest, Some(Filter::Nearest), Wrap::Repeat));
        rig.draw_square();
    });
}

#[test]
fn vertex_textures_and_samplers_with_nothing_to_read() {
    agree(|rig| {
        let program = rig.shade(
            "layout(location = 0) in vec2 corner; uniform sampler2D image; out vec4 tint;
            void main() { tint = textureLod(image, corner, 0.0); gl_Position = vec4(corner, 0, 1); }",
            "in vec4 tint; uniform sampler2D a; uniform samplerCube b; uniform isampler3D c; uniform sampler2DShadow d;
            out vec4 color;
            void main() {
                color = tint + texture(a, tint.xy) + texture(b, tint.xyz);
                color += vec4(texture(c, tint.xyz)) + texture(d, tint.xyz);
            }",
        );
        for (unit, name) in (0..).zip(["image", "a", "b", "c", "d"]) {
            program.set_sampler(name, unit).unwrap();
        }
        let texture = rig.texture(TextureDescriptor::d2(Format::Rgba8, 2, 2), noise);
        rig.bind(0, texture, Sampler::default());
        rig.draw_square();
    });
}

#[test]
fn a_texture_larger_than_the_staging_block() {
    agree(|rig| {
        let texture = rig.texture(TextureDescriptor::d2(Format::Rgba8, 700, 500), noise);
        rig.shade_square("uniform sampler2D image;", "texelFetch(image, ivec2(gl_FragCoord.xy) * ivec2(5, 3) + 60, 0)");
        rig.bind(0, texture, Sampler::default());
        rig.draw_square();
    });
}
