//! Pictures of what comes after the fragment shader: tests, masks, blending, clears and attachments.

use chrisgfx::gfx3d::*;

use crate::rig::*;

pub const COMPARES: [Compare; 8] = {
    use Compare::*;
    [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always]
};

/// Draws each case in a cell of its own.
fn in_cells<T>(rig: &mut Rig, across: u32, cases: impl IntoIterator<Item = T>, draw: impl Fn(&mut Rig, T)) {
    rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
    for (index, case) in cases.into_iter().enumerate() {
        rig.change_state(|state| *state = State::default());
        rig.cell(index, across);
        draw(rig, case);
    }
}

fn square(color: [f32; 4], depth: f32) -> [Colored; 6] {
    let [r, g, b, a] = color;
    SQUARE.map(|[x, y]| [x, y, depth, r, g, b, a])
}

#[test]
fn depth_functions_and_mask() {
    agree(|rig| {
        let cases = COMPARES.into_iter().flat_map(|compare| [(Some(compare), true), (Some(compare), false)]);
        in_cells(rig, 5, cases.chain([(None, true)]), |rig, case| {
            rig.draw_once(&COLORED, &square([0.4; 4], 0.0));
            rig.change_state(|state| (state.depth_test, state.depth_write) = case);
            rig.draw_once(&COLORED, &[TRIANGLE, CROSSING]);
            rig.draw_once(&COLORED, &square([1.0; 4], 0.0)[..3]);
        });
    });
}

#[test]
fn fragment_depth_discard_coordinate_and_derivatives() {
    agree(|rig| {
        rig.shade(
            SQUARE_VERTEX,
            "in vec2 uv; out vec4 color;
            void main() {
                color = vec4(gl_FragCoord.xy / 128.0, 0.5 + 40.0 * dFdy(uv.y), 0.5 + 40.0 * dFdx(uv.x));
                if (uv.y > 0.8) discard;
                gl_FragDepth = uv.x * 0.9;
            }",
        );
        rig.draw_square();
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        rig.draw_once(&COLORED, &CROSSING);
    });
}

#[test]
fn polygon_offset() {
    agree(|rig| {
        in_cells(rig, 2, [(-1.0, 0.0), (1.0, 0.0), (0.0, -64.0), (0.0, 64.0)], |rig, (factor, units)| {
            rig.draw_once(&COLORED, &TRIANGLE);
            rig.change_state(|state| state.polygon_offset = PolygonOffset { factor, units });
            rig.draw_once(&COLORED, &TRIANGLE.map(|[x, y, z, ..]| [x, y, z, 1.0, 1.0, 1.0, 1.0]));
        });
    });
}

/// Paints the cell by its stencil values, a bit at a time.
fn show_stencil(rig: &mut Rig) {
    for bit in 0..8 {
        let face = StencilFace { compare: Compare::NotEqual, read_mask: 1 << bit, ..StencilFace::default() };
        let mut color = [0.0; 4];
        color[bit % 3] = [0.1, 0.2, 0.4][bit / 3];
        rig.change_state(|state| {
            (state.depth_test, state.stencil) = (None, Some(Stencil { front: face, back: face }));
            state.blend = Some(Blend::sum(BlendFactor::One, BlendFactor::One));
        });
        rig.draw_once(&COLORED, &square(color, 0.0));
    }
}

#[test]
fn stencil_operations_on_both_faces() {
    use StencilOp::*;
    let operations = [Keep, Zero, Replace, Increment, Decrement, IncrementWrap, DecrementWrap, Invert];
    agree(|rig| {
        in_cells(rig, 4, 0..16, |rig, index| {
            let fill = StencilFace { reference: [255, 0, 0x5a][index % 3], pass: Replace, ..StencilFace::default() };
            rig.change_state(|state| state.stencil = Some(Stencil { front: fill, back: fill }));
            rig.draw_once(&COLORED, &square([0.0; 4], 0.0));
            let face = |turn: usize| StencilFace {
                compare: COMPARES[(index + turn) % 8],
                reference: 0x33 + turn as u8,
                read_mask: 0xf3,
                write_mask: if index < 8 { 0xff } else { 0x3c },
                fail: operations[(index + turn) % 8],
                depth_fail: operations[(3 * index + turn + 1) % 8],
                pass: operations[(5 * index + turn + 2) % 8],
            };
            rig.change_state(|state| state.stencil = Some(Stencil { front: face(0), back: face(3) }));
            rig.draw_once(
                &COLORED,
                &[TRIANGLE, CROSSING].map(|corners| corners.map(|[x, y, z, ..]| [x, y, z, 0.0, 0.0, 0.1, 0.0])),
            );
            show_stencil(rig);
        });
    });
}

#[test]
fn blend_factors_and_equations() {
    agree(|rig| {
        let factor = |number: usize| BlendFactor::from_repr((number % 15) as u8).unwrap();
        in_cells(rig, 8, 0..64, |rig, index| {
            let channel = |number: usize| BlendChannel {
                source: factor(number),
                // OpenGL ES has no saturating factor for the destination.
                destination: factor((number / 15 + number * 3) % 14),
                equation: BlendEquation::from_repr([0, 0, 1, 2, 0, 3, 4][number % 7]).unwrap(),
            };
            let blend = Blend { color: channel(index), alpha: channel(index + 23), constant: [0.9, 0.3, 0.6, 0.2] };
            rig.draw_once(&COLORED, &CROSSING);
            rig.change_state(|state| (state.depth_test, state.blend) = (None, Some(blend)));
            rig.draw_once(&COLORED, &TRIANGLE);
        });
    });
}

#[test]
fn scissor_and_colour_mask() {
    agree(|rig| {
        in_cells(rig, 4, 0..16, |rig, mask| {
            let scissor = Rect { x: 10, y: -5, width: 100, height: 110 };
            rig.change_state(|state| {
                (state.color_mask, state.scissor) = (ColorMask::from_bits_retain(mask), Some(scissor))
            });
            rig.draw_once(&COLORED, &TRIANGLE);
        });
    });
}

#[test]
fn clears_keep_to_the_scissor_and_the_mask() {
    agree(|rig| {
        let clears = [
            (ColorMask::all(), Clear { color: Some([1.0, 0.5, 0.0, 1.0]), ..Clear::default() }),
            (ColorMask::GREEN, Clear::all([1.0; 4])),
            (ColorMask::all(), Clear { depth: Some(0.5), ..Clear::default() }),
            (ColorMask::all(), Clear { stencil: Some(0xc1), ..Clear::default() }),
        ];
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        rig.draw_once(&COLORED, &CROSSING);
        for (step, (mask, clear)) in (0..).zip(clears) {
            let scissor = Rect { x: 5 + 20 * step, y: 3 + 15 * step, width: 50, height: 70 };
            rig.change_state(|state| (state.color_mask, state.scissor) = (mask, Some(scissor)));
            rig.clear(clear);
        }
        rig.change_state(|state| (state.color_mask, state.scissor) = (ColorMask::BLUE, None));
        rig.clear(Clear { color: Some([0.0; 4]), ..Clear::default() });
        rig.change_state(|state| *state = State::default());
        rig.draw_once(&COLORED, &TRIANGLE);
        show_stencil(rig);
    });
}

#[test]
fn four_outputs_of_mixed_formats() {
    agree(|rig| {
        let formats = [Format::Rgba8, Format::Rgba16Float, Format::R32Uint, Format::Rgba32Int];
        let textures =
            formats.map(|format| rig.client().create_texture(&TextureDescriptor::d2(format, 64, 64)).unwrap());
        rig.begin_textures(&textures.map(View::from), None);
        rig.clear(Clear { color: Some([40.0, 0.5, 90.0, 1.0]), ..Clear::default() });
        rig.shade(
            COLORED_VERTEX,
            "in vec4 tint; layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;
            layout(location = 2) out uint c; layout(location = 3) out ivec4 d;
            void main() { a = tint; b = tint * 100.0 - 20.0; c = uint(tint.g * 255.0); d = ivec4(tint * -255.0); }",
        );
        rig.draw_once(&COLORED, &TRIANGLE);
        // This one leaves three attachments alone.
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        rig.draw_once(&COLORED, &CROSSING);

        rig.begin(rig.target);
        let program = rig.shade_square(
            "uniform sampler2D a, b; uniform usampler2D c; uniform isampler2D d; vec2 at = fract(uv * 2.0);",
            "uv.y < 0.5 ? (uv.x < 0.5 ? texture(a, at) : texture(b, at) / 80.0)
                : (uv.x < 0.5 ? vec4(texture(c, at)) : abs(vec4(texture(d, at)))) / 255.0",
        );
        for ((unit, name), texture) in (0..).zip(["a", "b", "c", "d"]).zip(textures) {
            program.set_sampler(name, unit).unwrap();
            rig.bind(unit, texture, Sampler::default());
        }
        rig.draw_square();
    });
}

#[test]
fn drawing_into_levels_layers_and_faces() {
    let kinds = [
        (TextureKind::Cube, "samplerCube", "vec3(uv * 2.0 - 1.0, 1.01)", 4),
        (TextureKind::D2Array, "sampler2DArray", "vec3(uv, 5)", 5),
        (TextureKind::D3, "sampler3D", "vec3(uv, 0.9)", 2),
    ];
    agree(|rig| {
        for (index, (kind, sampler, coordinate, layer)) in kinds.into_iter().enumerate() {
            let descriptor =
                TextureDescriptor { kind, layers: 6, levels: 2, ..TextureDescriptor::d2(Format::Rgba8, 64, 64) };
            let texture = rig.texture(descriptor, noise);
            rig.begin_textures(&[View { texture, level: 1, layer }], None);
            rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
            rig.draw_once(&COLORED, &TRIANGLE);

            rig.begin(rig.target);
            rig.shade_square(&format!("uniform {sampler} image;"), &format!("textureLod(image, {coordinate}, 1.0)"));
            rig.bind(0, texture, Sampler::new(Filter::Nearest, Some(Filter::Nearest), Wrap::ClampToEdge));
            rig.cell(index, 2);
            rig.draw_square();
        }
    });
}

#[test]
fn a_shadow_map() {
    agree(|rig| {
        for (index, format) in [Format::Depth32Float, Format::Depth24Stencil8].into_iter().enumerate() {
            let map = rig.client().create_texture(&TextureDescriptor::d2(format, 32, 32)).unwrap();
            rig.begin_textures(&[], Some(map.into()));
            rig.clear(Clear::all([0.0; 4]));
            rig.shade(COLORED_VERTEX, "void main() {}");
            rig.draw_once(&COLORED, &[TRIANGLE, CROSSING]);

            rig.begin(rig.target);
            rig.bind(0, map, Sampler::new(Filter::Linear, None, Wrap::ClampToEdge));
            rig.shade_square("uniform sampler2DShadow map;", "vec4(texture(map, vec3(uv, 0.45)))");
            rig.cell(2 * index, 2);
            rig.draw_square();
            rig.shade_square("uniform sampler2D map;", "texture(map, uv)");
            rig.cell(2 * index + 1, 2);
            rig.draw_square();
        }
    });
}

#[test]
fn more_states_than_the_host_keeps_objects_for() {
    agree(|rig| {
        rig.shade_square("uniform sampler2D image;", "texture(image, uv + 2.0)");
        let (texture, square) =
            (rig.client().create_solid_texture(0).unwrap(), rig.mesh(&CORNERS, &SQUARE, Indices::None));
        for index in 0..1024 {
            let mut sampler = Sampler::new(Filter::Nearest, None, Wrap::ClampToBorder);
            sampler.border = noise(index % 300).to_le_bytes().map(|byte| f32::from(byte) / 255.0);
            rig.bind(0, texture, sampler);
            rig.cell(index as usize, 32);
            rig.draw(square, &Draw::default());
        }
    });
}
