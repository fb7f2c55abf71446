use crate::harness::*;

/// Whether any sample of a cover with this `main` passes.
fn passes(gl: &Gl, main: &str) -> bool {
    unsafe {
        gl.covering_program(&format!("out vec4 color; void main() {{ {main} }}"));
        let query = gl.create_query().unwrap();
        gl.begin_query(ANY_SAMPLES_PASSED, query);
        gl.cover();
        gl.end_query(ANY_SAMPLES_PASSED);
        gl.get_query_parameter_u32(query, QUERY_RESULT) == 1
    }
}

#[test]
fn a_query_sees_what_every_test_leaves() {
    on_both(|gl| unsafe {
        for (samples, writes) in [(0, true), (0, false), (4, true), (4, false)] {
            gl.framebuffer();
            gl.attach(COLOR_ATTACHMENT0, RGBA8, samples);
            gl.attach(DEPTH_STENCIL_ATTACHMENT, DEPTH24_STENCIL8, samples);
            gl.clear_buffer_depth_stencil(DEPTH_STENCIL, 0, 0.25, 3);
            gl.color_mask(writes, writes, writes, writes);
            assert!(passes(gl, "color = vec4(1);"));
            assert!(passes(gl, "if (uv.x < 0.75) discard; color = vec4(1);"));
            assert!(!passes(gl, "if (uv.x < 2.0) discard; color = vec4(1);"));

            gl.enable(STENCIL_TEST);
            gl.stencil_func(EQUAL, 3, 0xff);
            assert!(passes(gl, "color = vec4(1);"));
            gl.stencil_func(EQUAL, 4, 0xff);
            assert!(!passes(gl, "color = vec4(1);"));
            gl.disable(STENCIL_TEST);

            gl.enable(DEPTH_TEST);
            assert!(!passes(gl, "color = vec4(1);"));
            assert!(passes(gl, "gl_FragDepth = 0.2; color = vec4(1);"));
            gl.disable(DEPTH_TEST);
        }
    });
}
