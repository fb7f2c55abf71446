//! Linking, reflection and uniforms.

#[path = "../support/drawing.rs"]
mod drawing;

mod sizes;

use chrisgfx::csir::Stage;
use chrisgfx::glsl::Profile;
use chrisgfx::program::{Program, UniformError};
use drawing::*;
use zerocopy::IntoBytes;

fn link_log(version: &str, vertex: &str, fragment: &str) -> String {
    let [vertex, fragment] = [vertex, fragment].map(|source| format!("#version {version}\n{source}"));
    link_with(&compiler(Profile::Glsl), &vertex, &fragment).unwrap_err().log().to_owned()
}

fn color_of(program: &Program) -> u32 {
    let mut canvas = Canvas::new(1, 1);
    canvas.use_program(program).unwrap();
    canvas.fill().unwrap();
    canvas.pixels()[0]
}

#[test]
fn stages_that_disagree_do_not_link() {
    let log = |vertex, fragment| {
        link_log(
            "330",
            &format!("{vertex} void main() {{}}"),
            &format!("{fragment} out vec4 c; void main() {{ c = vec4(v); }}"),
        )
    };
    assert_eq!(log("out vec3 v;", "in float v;"), "type mismatch for varying\nv\n");
    assert_eq!(log("", "in float v;"), "missing varying: the vertex shader has no such output\nv\n");
    assert_eq!(log("flat out float v;", "in float v;"), "interpolation mismatch for varying\nv\n");
    assert_eq!(log("uniform int v;", "uniform float v;"), "uniform type mismatch\nv\n");
    assert_eq!(log("uniform sampler2D v;", "uniform float v;"), "uniform type mismatch\nv\n");
    assert_eq!(log("uniform B { float v, a; };", "uniform B { float v, b; };"), "uniform type mismatch\nB\n");
    assert_eq!(
        log("uniform float v = 1.0;", "uniform float v = 2.0;"),
        "the stages give this uniform different initializers\nv\n"
    );
}

#[test]
fn a_block_has_one_layout_in_both_stages() {
    let links = |vertex, fragment| {
        let source = |layout| format!("#version 330\n{layout} uniform B {{ float v; }}; void main() {{}}");
        link_with(&compiler(Profile::Glsl), &source(vertex), &source(fragment)).map(drop).map_err(|it| it.to_string())
    };
    assert_eq!(links("", "layout(shared)"), Ok(()));
    assert_eq!(links("layout(std140) uniform;", "layout(packed, std140)"), Ok(()));
    assert!(links("", "layout(std140)").unwrap_err().contains("different layouts"));
    assert!(links("layout(packed) uniform;", "").unwrap_err().contains("different layouts"));
}

#[test]
fn a_struct_is_compared_at_every_depth() {
    let stage = |inner, direction| {
        format!("struct I {{ {inner} x; }}; struct O {{ I a, b; }}; {direction} O v; void main() {{}}")
    };
    assert_eq!(link_log("330", &stage("float", "out"), &stage("vec2", "in")), "type mismatch for varying\nv\n");
}

#[test]
fn each_of_many_uniforms_is_found_by_name() {
    let declarations: String = (0..200).map(|n| format!("uniform B{n} {{ float u{n}; }};")).collect();
    let source = format!("#version 330\n{declarations} void main() {{}}");
    let reflection = link(&source, &source).reflection().unwrap();
    assert_eq!((reflection.uniforms().len(), reflection.blocks().len()), (200, 200));
    assert!(reflection.uniforms().all(|it| reflection.uniform_location(it.name) == Some(it.location)));
    assert_eq!(["u200", ""].map(|name| reflection.uniform_location(name)), [None; 2]);
}

#[test]
fn an_incomplete_stage_does_not_link() {
    assert_eq!(link_log("330", "void f() {}", "void main() {}"), "missing main in the vertex shader\n");
    assert_eq!(
        link_log("330", "void main() {}", "void f(); void main() { f(); }"),
        "the fragment shader calls a function that has no body\nf\n"
    );
    assert_eq!(link_log("120", "void main() {}", "void main() {}"), "vertex shader does not write gl_Position\n");
    let precise = link_log("300 es", "uniform highp float u; void main() {}", "uniform lowp float u; void main() {}");
    assert_eq!(precise, "uniform precision mismatch\nu\n");
}

#[test]
fn only_varyings_that_are_read_count_against_the_limit() {
    let vertex = "#version 330\nout vec4 a[32], b; void main() {}";
    let fragment =
        |value| format!("#version 330\nin vec4 a[32], b, absent; out vec4 c; void main() {{ c = {value}; }}");
    assert!(link_with(&compiler(Profile::Glsl), vertex, &fragment("a[31]")).is_ok());
    let error = link_with(&compiler(Profile::Glsl), vertex, &fragment("a[31] + b")).unwrap_err();
    assert_eq!(error.to_string(), "vertex shader: the shader exceeds the varyings limit of 32");
}

#[test]
fn reflection_lists_everything_in_the_order_of_declaration() {
    let vertex = "#version 330
        in mat2 turn; layout(location = 1) in vec3 position; out vec2 uv;
        uniform mat3 normals; uniform float shared_by_both; uniform sampler2D heights;
        void main() { uv = turn * position.xy; }";
    let fragment = "#version 330
        struct Light { vec3 color; float ranges[2]; };
        uniform float shared_by_both; uniform Light lights[2]; uniform sampler2D maps[2];
        layout(std140) uniform Fog { float near; vec3 tint; } fog;
        in vec2 uv; out vec4 c; void main() { c = uv.xyxy; }";
    let reflection = link(vertex, fragment).reflection().unwrap();
    let uniforms: Vec<_> =
        reflection.uniforms().map(|it| (it.name, it.elements, it.vertex_offset, it.fragment_offset)).collect();
    assert_eq!(
        uniforms,
        [
            ("normals", 1, Some(0), None),
            ("shared_by_both", 1, Some(48), Some(0)),
            ("lights[0].color", 1, None, Some(16)),
            ("lights[0].ranges", 2, None, Some(32)),
            ("lights[1].color", 1, None, Some(64)),
            ("lights[1].ranges", 2, None, Some(80)),
            ("Fog.near", 1, None, Some(112)),
            ("Fog.tint", 1, None, Some(128)),
        ]
    );
    assert!(reflection.attributes().map(|it| (it.name, it.location)).eq([("turn", 2), ("position", 1)]));
    assert!(reflection.samplers().map(|it| (it.name, it.unit)).eq([("maps[0]", 0), ("maps[1]", 1), ("heights", 2)]));
    assert!(reflection.blocks().map(|it| (it.name, it.bytes)).eq([("Fog", 32)]));
    assert!(reflection.varyings().map(|it| (it.name, it.location)).eq([("uv", 0)]));
    let found = ["lights[1].ranges[1]", "lights[1].ranges[2]", "maps[0]"]
        .map(|name| reflection.uniform_location(name).is_some());
    assert_eq!(found, [true, false, false]);
}

#[test]
fn values_are_converted_and_land_in_their_elements() {
    let program = link(
        PLAIN_VERTEX,
        "#version 330
        uniform int counts[3]; uniform bool on; uniform mat2x3 m; uniform float preset = 1.0;
        out vec4 c; void main() { c = vec4(counts[2] - counts[0], on, m[1][2], preset); }",
    );
    program.set("counts[1]", &[7.0, 1.9]).unwrap();
    program.set("on", &[-0.5]).unwrap();
    program.set("m", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.2]).unwrap();
    assert_eq!(program.set("counts[2]", &[0, 0]), Err(UniformError::Count { each: 1, elements: 1, given: 2 }));
    assert_eq!(program.set("m", &[0; 4]), Err(UniformError::Count { each: 6, elements: 1, given: 4 }));
    assert_eq!(program.set("on", &[0, 0]).unwrap_err().to_string(), "the uniform takes 1 number, not 2");
    assert_eq!(program.set("absent", &[0]), Err(UniformError::NotFound));
    assert_eq!(color_of(&program), 0xffff_ff33);
}

#[test]
fn a_block_takes_std140_bytes_and_named_members_alike() {
    let program = link(
        PLAIN_VERTEX,
        "#version 330
        layout(std140) uniform Block { float red; layout(row_major) mat2 m; };
        out vec4 c; void main() { c = vec4(red, m[0][1], m[1][0], 1.0); }",
    );
    program.set("m", &[0.0, 0.2, 0.4, 0.0]).unwrap();
    assert_eq!(color_of(&program), 0xff00_3366);
    program.set_block("Block", 0, [1_f32, 0.0, 0.0, 0.0, 0.0, 1.0].as_bytes()).unwrap();
    assert_eq!(program.set_block("Block", 48, &[0; 4]), Err(UniformError::BlockRange { bytes: 48 }));
    assert_eq!(color_of(&program), 0xffff_33ff);
}

#[test]
fn row_major_reaches_into_structs() {
    let program = link(
        PLAIN_VERTEX,
        "#version 330
        struct Inner { mat2x4 m; float after; };
        struct Outer { Inner pair[2]; };
        layout(std140) uniform Block { Inner by_columns; layout(row_major) Outer by_rows; float last; };
        uniform int one = 1;
        out vec4 c;
        void main() {
            Inner copy = by_rows.pair[one];
            c = vec4(by_columns.m[1][2] + copy.m[1][2], copy.after, last, 1.0);
        }",
    );
    // Two columns and a slot for `after`; twice four rows and such a slot; and `last`.
    assert!(program.reflection().unwrap().blocks().map(|block| block.bytes).eq([48 + 2 * 80 + 16]));
    let mut slots = [[0_f32; 4]; 14];
    slots[1][2] = 0.2;
    slots[8 + 2][1] = 0.4;
    slots[12][0] = 0.4;
    slots[13][0] = 0.2;
    program.set_block("Block", 0, slots.as_bytes()).unwrap();
    assert_eq!(color_of(&program), 0xff99_6633);
    program.set("by_rows.pair[1].m", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.8, 0.0]).unwrap();
    assert_eq!(color_of(&program), 0xffff_6633);

    let stage = |order| format!("struct S {{ mat2 m; }}; layout({order}) uniform B {{ S s; }}; void main() {{}}");
    assert_eq!(link_log("330", &stage("row_major"), &stage("column_major")), "uniform type mismatch\nB\n");
}

#[test]
fn a_binding_is_the_first_unit_of_a_sampler() {
    let stage = |samplers| {
        format!("#version 330\n#extension GL_ARB_shading_language_420pack : require\n{samplers} void main() {{}}")
    };
    let vertex = stage("layout(binding = 20) uniform sampler2D heights, alias;");
    let program = link(&vertex, &stage("layout(binding = 5) uniform sampler2D maps[2]; uniform sampler2D heights;"));
    let reflection = program.reflection().unwrap();
    let units: Vec<_> = reflection.samplers().map(|it| (it.name, it.unit)).collect();
    assert_eq!(units, [("maps[0]", 5), ("maps[1]", 6), ("heights", 20), ("alias", 20)]);
    let clash = link_with(&compiler(Profile::Glsl), &vertex, &stage("layout(binding = 1) uniform sampler2D alias;"));
    assert!(clash.unwrap_err().log().contains("different bindings"));
}

#[test]
fn a_profile_of_opengl_es_takes_only_its_versions() {
    let log = |profile, version| {
        let compiled = compiler(profile).compile(Stage::Vertex, "v", format!("{version}\nvoid main() {{}}"));
        compiled.map(|shader| shader.dialect()).map_err(|error| error.to_string())
    };
    assert_eq!(log(Profile::Gles3, ""), Ok(chrisgfx::csir::Dialect::GlslEs(100)));
    assert!(log(Profile::Gles3, "#version 300 es").is_ok());
    assert!(log(Profile::Gles3, "#version 330").unwrap_err().contains("expected 100 or 300 es"));
    assert!(log(Profile::Gles2, "#version 300 es").unwrap_err().contains("expected 100\n"));
}

#[test]
fn values_survive_a_relink_by_name_or_for_chrisos_by_slot() {
    for (profile, expected) in [(Profile::Glsl, RED), (Profile::ChrisOs, GREEN)] {
        let compiler = compiler(profile);
        let source = |order| format!("#version 330\n{order} out vec4 c; void main() {{ c = vec4(a, b, 0.0, 1.0); }}");
        let program = link_with(&compiler, PLAIN_VERTEX, &source("uniform float a; uniform float b;")).unwrap();
        program.set("a", &[1]).unwrap();
        let vertex = compiler.compile(Stage::Vertex, "v", PLAIN_VERTEX).unwrap();
        let swapped = compiler.compile(Stage::Fragment, "f", source("uniform float b; uniform float a;")).unwrap();
        compiler.relink(&program, &vertex, &swapped).unwrap();
        assert_eq!(color_of(&program), expected);
    }
}
