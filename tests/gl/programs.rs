//! Shader and program objects, uniforms and blocks.

use crate::harness::*;

const COVER: &str = "#version 300 es
    void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";

fn fragment(code: &str) -> String {
    format!("#version 300 es\nprecision highp float; out vec4 c; {code}")
}

fn shader(gl: &Gl, kind: u32, source: &str) -> Shader {
    unsafe {
        let shader = gl.create_shader(kind).unwrap();
        gl.shader_source(shader, source);
        gl.compile_shader(shader);
        assert!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader));
        shader
    }
}

/// A program with both shaders attached, and not linked yet.
fn program(gl: &Gl, vertex: &str, fragment: &str) -> Program {
    unsafe {
        let program = gl.create_program().unwrap();
        gl.attach_shader(program, shader(gl, VERTEX_SHADER, vertex));
        gl.attach_shader(program, shader(gl, FRAGMENT_SHADER, fragment));
        program
    }
}

/// Links `program` and uses it, or gives the log.
fn link(gl: &Gl, program: Program) -> Result<Program, String> {
    unsafe {
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(gl.get_program_info_log(program));
        }
        gl.use_program(Some(program));
        Ok(program)
    }
}

fn drawn(gl: &Gl) -> Color {
    gl.cover();
    gl.expect(NO_ERROR);
    gl.pixel(0, 0)
}

#[test]
fn deleted_objects_live_while_they_are_used() {
    on_both(|gl| {
        let program = link(gl, program(gl, COVER, &fragment("void main() { c = vec4(0, 1, 0, 1); }"))).unwrap();
        let extra = shader(gl, VERTEX_SHADER, COVER);
        unsafe {
            let other = gl.create_program().unwrap();
            gl.attach_shader(other, extra);
            gl.delete_shader(extra);
            gl.delete_shader(extra);
            assert!(gl.is_shader(extra));
            gl.delete_program(other);
            assert!(!gl.is_shader(extra) && !gl.is_program(other));

            gl.delete_program(program);
            assert_eq!(gl.get_program_parameter_i32(program, DELETE_STATUS), 1);
            assert_eq!(drawn(gl), [0, 255, 0, 255]);
            gl.use_program(None);
            assert!(!gl.is_program(program));
        }
    });
}

#[test]
fn a_failed_link_keeps_the_code_in_use_and_a_good_one_resets_its_uniforms() {
    on_both(|gl| {
        let program =
            link(gl, program(gl, COVER, &fragment("uniform float u; void main() { c = vec4(u, 1, 0, 1); }"))).unwrap();
        unsafe {
            gl.uniform_1_f32(gl.get_uniform_location(program, "u").as_ref(), 1.0);
            gl.transform_feedback_varyings(program, &["absent"], INTERLEAVED_ATTRIBS);
            assert!(link(gl, program).unwrap_err().contains("absent"));
            assert_eq!(gl.get_active_uniforms(program), 0);
            assert_eq!(drawn(gl), [255, 255, 0, 255]);
            gl.transform_feedback_varyings(program, &[], INTERLEAVED_ATTRIBS);
        }
        link(gl, program).unwrap();
        assert_eq!(drawn(gl), [0, 255, 0, 255]);
    });
}

#[test]
fn only_what_code_reaches_is_active() {
    on_both(|gl| {
        let source = fragment(
        "struct S { float f[2]; sampler2D t; }; uniform S s[2]; uniform sampler2D maps[3]; uniform samplerCube idle;
        uniform vec4 unused[5000 / 4];
        vec4 never() { return texture(idle, unused[1].xyz); }
        void main() { c = texture(maps[1], vec2(s[1].f[1])) + texture(s[1].t, vec2(0)); if (false) c = never(); }",
    );
        let program = link(gl, program(gl, COVER, &source)).unwrap();
        unsafe {
            let uniforms =
                (0..gl.get_active_uniforms(program)).map(|index| gl.get_active_uniform(program, index).unwrap());
            let listed: Vec<_> = uniforms.map(|uniform| format!("{} {}", uniform.name, uniform.size)).collect();
            assert_eq!(listed, ["s[0].f[0] 2", "s[1].f[0] 2", "s[1].t 1", "maps[0] 3"]);
            let location = |name| gl.get_uniform_location(program, name).map(|location| location.0);
            assert_eq!(location("maps[2]"), Some(location("maps").unwrap() + 2));
            assert_eq!(["maps[3]", "s[1].t[0]", "idle", "s"].map(location), [None; 4]);
        }
        // The idle cube is on unit 0 too, which would be an error if it counted.
        drawn(gl);
    });
}

#[test]
fn uniforms_take_only_their_own_types_and_counts() {
    on_both(|gl| {
        let source = fragment(
            "uniform mat2x3 m[2]; uniform bool b; uniform sampler2D t;
        void main() { c = vec4(m[1][0][2], m[1][1][0], b, 1) + 0.0 * texture(t, vec2(0)); }",
        );
        let program = link(gl, program(gl, COVER, &source)).unwrap();
        unsafe {
            let [m, b, t] = ["m[1]", "b", "t"].map(|name| gl.get_uniform_location(program, name));
            // The second matrix is past the end of the array.
            gl.uniform_matrix_2x3_f32_slice(m.as_ref(), true, &[[0.0, 0.4, 0.0, 0.0, 0.2, 0.0], [1.0; 6]].concat());
            gl.uniform_1_f32(b.as_ref(), -0.5);
            assert_eq!(drawn(gl), [51, 102, 255, 255]);
            let mut columns = [0.0; 6];
            gl.get_uniform_f32(program, &m.unwrap(), &mut columns);
            assert_eq!(columns, [0.0, 0.0, 0.2, 0.4, 0.0, 0.0]);

            let refusals: [(&dyn Fn(), u32); 5] = [
                (&|| gl.uniform_matrix_3x2_f32_slice(m.as_ref(), false, &[0.0; 6]), INVALID_OPERATION),
                (&|| gl.uniform_1_i32_slice(b.as_ref(), &[0, 0]), INVALID_OPERATION),
                (&|| gl.uniform_2_i32(b.as_ref(), 0, 0), INVALID_OPERATION),
                (&|| gl.uniform_1_f32(t.as_ref(), 0.0), INVALID_OPERATION),
                (&|| gl.uniform_1_i32(t.as_ref(), 32), INVALID_VALUE),
            ];
            for (call, error) in refusals {
                call();
                gl.expect(error);
            }
        }
        assert_eq!(drawn(gl), [51, 102, 255, 255]);
    });
}

#[test]
fn attributes_alias_only_in_version_100() {
    on_both(|gl| {
        let linked = |version: &str, input: &str| {
            let vertex = format!(
                "{version}\n{input} vec4 a, b, idle; {input} mat2 m; void main() {{ gl_Position = a + b + vec4(m); }}"
            );
            let program = program(gl, &vertex, &format!("{version}\nvoid main() {{}}"));
            for (location, name) in [(1, "a"), (1, "b"), (3, "idle")] {
                unsafe { gl.bind_attrib_location(program, location, name) };
            }
            link(gl, program)
                .map(|program| ["a", "b", "idle", "m"].map(|name| unsafe { gl.get_attrib_location(program, name) }))
        };
        assert_eq!(linked("#version 100", "attribute"), Ok([Some(1), Some(1), None, Some(2)]));
        assert!(linked("#version 300 es", "in").unwrap_err().contains("location conflict"));
    });
}

#[test]
fn each_block_of_an_array_reads_its_own_buffer_within_its_bounds() {
    on_both(|gl| {
        let source = fragment(
            "layout(std140) uniform B { float first; layout(row_major) mat2 m; float list[2]; } b[2];
        uniform Idle { vec4 idle; }; uniform int index;
        void main() { c = vec4(b[0].first, b[1].m[1][0], b[1].list[index], 1); }",
        );
        let program = link(gl, program(gl, COVER, &source)).unwrap();
        unsafe {
            for (element, binding, words) in [("B[0]", 7, [(0, 0.2), (5, 1.0)]), ("B[1]", 2, [(5, 0.4), (16, 0.6)])] {
                let index = gl.get_uniform_block_index(program, element).unwrap();
                let size = gl.get_active_uniform_block_parameter_i32(program, index, UNIFORM_BLOCK_DATA_SIZE);
                assert_eq!(size, 80);
                let mut data = [0_f32; 20];
                words.into_iter().for_each(|(word, value)| data[word] = value);
                gl.uniform_block_binding(program, index, binding);
                gl.bind_buffer_base(UNIFORM_BUFFER, binding, gl.create_buffer().ok());
                gl.buffer_data_u8_slice(UNIFORM_BUFFER, data.as_bytes(), STATIC_DRAW);
            }
            gl.uniform_1_i32(gl.get_uniform_location(program, "index").as_ref(), 1000);
            let indices: Vec<_> =
                gl.get_uniform_indices(program, &["B.m", "B.list[0]", "index"]).into_iter().flatten().collect();
            let parameter = |parameter| gl.get_active_uniforms_parameter(program, &indices, parameter);
            assert_eq!(parameter(UNIFORM_OFFSET), [16, 48, -1]);
            assert_eq!(parameter(UNIFORM_ARRAY_STRIDE), [0, 16, -1]);
            assert_eq!(parameter(UNIFORM_MATRIX_STRIDE), [16, 0, -1]);
            assert_eq!(parameter(UNIFORM_IS_ROW_MAJOR), [1, 0, 0]);
        }
        assert_eq!(drawn(gl), [51, 102, 153, 255]);
    });
}

#[test]
fn captured_varyings_survive_pruning_and_packing() {
    on_both(|gl| {
        let vertex = "#version 300 es
        out float many[20]; flat out ivec2 pair;
        void main() {
            for (int i = 0; i < 20; i++) many[i] = float(i);
            pair = ivec2(-1, 7);
            gl_Position = vec4(0, 0, 0, 2);
        }";
        let program = program(gl, vertex, &fragment("void main() {}"));
        unsafe {
            gl.transform_feedback_varyings(program, &["many", "many[3]"], INTERLEAVED_ATTRIBS);
            assert!(link(gl, program).unwrap_err().contains("twice"));
            gl.transform_feedback_varyings(program, &["pair", "many[17]", "gl_Position"], INTERLEAVED_ATTRIBS);
            link(gl, program).unwrap();
            gl.bind_buffer_base(TRANSFORM_FEEDBACK_BUFFER, 0, gl.create_buffer().ok());
            gl.buffer_data_size(TRANSFORM_FEEDBACK_BUFFER, 28, STREAM_READ);
            gl.begin_transform_feedback(POINTS);
            gl.draw_arrays(POINTS, 0, 1);
            gl.end_transform_feedback();
        }
        assert_eq!(
            gl.contents(TRANSFORM_FEEDBACK_BUFFER),
            [u32::MAX, 7, 17_f32.to_bits(), 0, 0, 0, 2_f32.to_bits()].as_bytes()
        );
    });
}
