//! Pictures of what comes before the fragment shader: primitives, indices, instances, attributes and uniforms.

use chrisgfx::gfx3d::*;
use zerocopy::IntoBytes;

use crate::rig::*;

/// A zigzag that suits every primitive.
const PATH: [Colored; 6] = [
    [-0.83, -0.77, 0.0, 1.0, 0.0, 0.0, 1.0],
    [0.71, -0.89, 0.0, 0.0, 1.0, 0.0, 1.0],
    [0.91, 0.03, 0.0, 0.0, 0.0, 1.0, 1.0],
    [0.43, 0.87, 0.0, 1.0, 1.0, 0.0, 1.0],
    [-0.37, 0.79, 0.0, 0.0, 1.0, 1.0, 1.0],
    [-0.93, 0.21, 0.0, 1.0, 0.0, 1.0, 1.0],
];

fn draw_path(rig: &mut Rig, primitives: &[Primitive]) {
    let mesh = rig.mesh(&COLORED, &PATH, Indices::None);
    for (index, &primitive) in primitives.iter().enumerate() {
        rig.cell(index, 2);
        rig.draw(mesh, &Draw { primitive, ..Draw::default() });
    }
}

const FILLED: [Primitive; 3] = [Primitive::Triangles, Primitive::TriangleStrip, Primitive::TriangleFan];

#[test]
fn lists_strips_and_fans() {
    agree(|rig| {
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        draw_path(rig, &FILLED);
    });
}

#[test]
fn flat_values_come_from_the_last_vertex() {
    agree(|rig| {
        rig.shade(&COLORED_VERTEX.replace("out vec4", "flat out vec4"), &format!("flat {COLORED_FRAGMENT}"));
        draw_path(rig, &FILLED);
    });
}

#[test]
fn lines() {
    agree(|rig| {
        rig.shade(&COLORED_VERTEX.replace("out vec4", "flat out vec4"), &format!("flat {COLORED_FRAGMENT}"));
        draw_path(rig, &[Primitive::Lines, Primitive::LineStrip, Primitive::LineLoop]);
    });
}

#[test]
fn points_have_a_size_and_a_coordinate() {
    agree(|rig| {
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        let mesh = rig.mesh(&COLORED, &PATH, Indices::None);
        let points = Draw { primitive: Primitive::Points, ..Draw::default() };
        rig.draw(mesh, &points);
        rig.shade(
            "layout(location = 0) in vec3 position;
            void main() { gl_Position = vec4(position * 0.7, 1); gl_PointSize = float(4 + 4 * gl_VertexID); }",
            "out vec4 color; void main() { color = vec4(gl_PointCoord, 1, 1); }",
        );
        rig.draw(mesh, &points);
    });
}

#[test]
fn indices_and_ranges() {
    agree(|rig| {
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        let far: Vec<Colored> = std::iter::repeat_n(PATH[0], 70_000).chain(PATH).collect();
        let meshes = [
            rig.mesh(&COLORED, &PATH, Indices::U16(&[0, 1, 2, 5, 3, 1, 0, 4, 5])),
            rig.mesh(&COLORED, &far, Indices::U32(&[0, 1, 2, 4, 2, 0, 1, 3, 5].map(|index| 70_000 + index))),
            rig.mesh(&COLORED, &PATH, Indices::None),
        ];
        for (index, mesh) in meshes.into_iter().enumerate() {
            rig.cell(index, 2);
            rig.draw(mesh, &Draw { first: 3, count: Some(3), ..Draw::default() });
        }
    });
}

#[test]
fn instances_with_attributes_of_their_own() {
    agree(|rig| {
        rig.shade(
            "layout(location = 0) in vec2 corner; layout(location = 3) in vec2 place; out vec4 tint;
            void main() {
                tint = vec4(float(gl_InstanceID) / 3.0, float(gl_VertexID) / 6.0, 1, 1);
                gl_Position = vec4(corner * 0.2 + place, 0, 1);
            }",
            COLORED_FRAGMENT,
        );
        let places = [[-0.5_f32, -0.6], [0.5, -0.3], [0.0, 0.6], [-0.7, 0.2]];
        let layout = Layout { stride: 8, elements: &[Element::floats(3, 2, 0)] };
        let (square, places) = (rig.mesh(&CORNERS, &SQUARE, Indices::None), rig.mesh(&layout, &places, Indices::None));
        rig.draw(square, &Draw { instances: 4, instance_mesh: Some(places), ..Draw::default() });
    });
}

#[test]
fn primitives_are_numbered() {
    agree(|rig| {
        rig.shade(
            COLORED_VERTEX,
            "out vec4 color; void main() { color = vec4(float(gl_PrimitiveID) / 3.0, 1, 0, 1); }",
        );
        let mesh = rig.mesh(&COLORED, &PATH, Indices::U16(&[0, 1, 2, 5, 3, 1, 0, 4, 5]));
        rig.draw(mesh, &Draw::default());
    });
}

#[test]
fn normalised_and_integer_attributes() {
    use Component::*;
    let kinds = [
        ("vec4", "value * 0.5 + 0.5", &[Unorm8, Snorm8, Unorm16, Snorm16][..]),
        ("uvec4", "vec4(value % 251u) / 251.0", &[U8, U16, U32]),
        ("ivec4", "vec4(value >> 2 & 255) / 255.0", &[I8, I16, I32]),
    ];
    agree(|rig| {
        let mut cells = 0..;
        for (ty, color, components) in kinds {
            let vertex = format!(
                "layout(location = 0) in vec2 corner; layout(location = 1) in {ty} value; out vec4 tint;
                void main() {{ tint = {color}; gl_Position = vec4(corner, 0, 1); }}"
            );
            rig.shade(&vertex, COLORED_FRAGMENT);
            for (&component, count) in
                components.iter().flat_map(|component| (1..=4).map(move |count| (component, count)))
            {
                let cell = cells.next().unwrap();
                let vertex = |(index, [x, y]): (u32, [f32; 2])| {
                    let [a, b, c, d] = [0, 1, 2, 3].map(|word| noise(100 * cell + 4 * index + word));
                    [x.to_bits(), y.to_bits(), a, b, c, d]
                };
                let vertices: Vec<_> = (0..).zip(SQUARE).map(vertex).collect();
                let elements = [Element::floats(0, 2, 0), Element { location: 1, count, component, offset: 8 }];
                rig.cell(cell as usize, 8);
                rig.draw_once(&Layout { stride: 24, elements: &elements }, &vertices);
            }
        }
    });
}

#[test]
fn constant_attributes() {
    agree(|rig| {
        rig.shade(&COLORED_VERTEX.replace("location = 1", "location = 5"), COLORED_FRAGMENT);
        let square = rig.mesh(&CORNERS, &SQUARE, Indices::None);
        for index in 0..16 {
            let (mut client, context) = rig.parts();
            client.set_attribute(context, 5, Some([index as f32 / 15.0, (index % 3) as f32 / 2.0, 0.5, 1.0])).unwrap();
            rig.cell(index, 4);
            rig.draw(square, &Draw::default());
        }
    });
}

#[test]
fn clipping_perspective_and_a_viewport_beyond_the_target() {
    agree(|rig| {
        rig.shade(
            &COLORED_VERTEX.replace("vec4(position, 1)", "vec4(position.xy, position.z * 3.0, 1.0 + position.z)"),
            COLORED_FRAGMENT,
        );
        let (mut client, context) = rig.parts();
        client.set_viewport(context, Rect { x: -20, y: 10, width: 170, height: 140 }).unwrap();
        rig.draw_once(&COLORED, &[TRIANGLE, CROSSING]);
    });
}

#[test]
fn noperspective_values() {
    agree(|rig| {
        let vertex = COLORED_VERTEX.replace("out vec4", "noperspective out vec4");
        let vertex = vertex.replace("vec4(position, 1)", "vec4(position, 1) * (1.5 + 2.0 * position.z)");
        rig.shade(&vertex, &format!("noperspective {COLORED_FRAGMENT}"));
        rig.draw_once(&COLORED, &TRIANGLE);
    });
}

#[test]
fn culling_windings_and_facing() {
    agree(|rig| {
        rig.shade(
            COLORED_VERTEX,
            "in vec4 tint; out vec4 color; void main() { color = gl_FrontFacing ? tint : tint * 0.3; }",
        );
        let windings = [Winding::CounterClockwise, Winding::Clockwise];
        let cases =
            windings.into_iter().flat_map(|winding| [Cull::None, Cull::Front, Cull::Back].map(|cull| (winding, cull)));
        for (index, case) in cases.enumerate() {
            rig.change_state(|state| (state.front_face, state.cull) = case);
            rig.cell(index, 3);
            rig.draw_once(&COLORED, &[TRIANGLE, CROSSING]);
        }
    });
}

#[test]
fn meshes_that_change_between_draws() {
    agree(|rig| {
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        let meshes =
            [Usage::Static, Usage::Dynamic, Usage::Stream].map(|usage| rig.client().create_mesh(usage).unwrap());
        for index in 0..64 {
            // Some go in the batch and some past it, and every buffer fills up several times.
            let mut vertices = vec![TRIANGLE; [1, 900, 2, 700, 60][index % 5]];
            vertices[0].iter_mut().for_each(|vertex| vertex[3] = index as f32 / 64.0);
            rig.client()
                .upload_mesh(meshes[index % 3], &COLORED, vertices.as_bytes(), Indices::U16(&[2, 0, 1]))
                .unwrap();
            rig.cell(index, 8);
            rig.draw(meshes[index % 3], &Draw::default());
        }
    });
}

#[test]
fn more_uniforms_than_a_submit_holds() {
    agree(|rig| {
        let program = rig.shade(
            "layout(location = 0) in vec2 corner; uniform vec4 far[2000]; uniform int pick;
            out vec2 uv; out float green;
            void main() { uv = corner * 0.5 + 0.5; green = far[pick].x; gl_Position = vec4(corner, 0, 1); }",
            "in vec2 uv; in float green; layout(std140) uniform Table { vec4 table[4000]; }; out vec4 color;
            void main() { color = table[int(uv.x * 4.0) * 1333] + vec4(0, green, 0, 0); }",
        );
        program.set("pick", &[1999]).unwrap();
        // Enough to go round the ring of uniform buffers.
        for index in 0..16 {
            let value = |number: u32| (noise(number * 16 + index) % 256) as f32 / 512.0;
            program.set("far[1999]", &[value(0); 4]).unwrap();
            program.set_block("Table", 0, (0..16_000).map(value).collect::<Vec<_>>().as_bytes()).unwrap();
            rig.cell(index as usize, 4);
            rig.draw_square();
        }
    });
}
