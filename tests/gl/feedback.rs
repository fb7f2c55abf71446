//! Transform feedback.

use crate::harness::*;

#[test]
fn draws_append_while_feedback_runs_and_has_room() {
    on_both(|gl| unsafe {
        let vertex =
            "flat out ivec2 ids; void main() { ids = ivec2(gl_VertexID, gl_InstanceID); gl_Position = vec4(0); }";
        gl.capturing_program(vertex, "void main() {}", &["ids"]);
        let buffer = gl.buffer(TRANSFORM_FEEDBACK_BUFFER, [-1_i32; 14].as_bytes());
        gl.bind_buffer_range(TRANSFORM_FEEDBACK_BUFFER, 0, Some(buffer), 4, 48);
        let query = gl.create_query().unwrap();
        gl.enable(RASTERIZER_DISCARD);
        gl.begin_query(TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
        gl.begin_transform_feedback(LINES);
        gl.draw_arrays_instanced(LINES, 5, 3, 2);
        gl.pause_transform_feedback();
        gl.draw_arrays(POINTS, 0, 1);
        gl.resume_transform_feedback();
        gl.expect(NO_ERROR);
        for (primitive, count, error) in
            [(POINTS, 1, INVALID_OPERATION), (LINES, 4, INVALID_OPERATION), (LINES, 2, NO_ERROR)]
        {
            gl.draw_arrays(primitive, 8, count);
            gl.expect(error);
        }
        gl.end_transform_feedback();
        gl.end_query(TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
        assert_eq!(gl.get_query_parameter_u32(query, QUERY_RESULT), 3);
        assert_eq!(gl.contents(TRANSFORM_FEEDBACK_BUFFER), [-1_i32, 5, 0, 6, 0, 5, 1, 6, 1, 8, 0, 9, 0, -1].as_bytes());
    });
}

#[test]
fn separate_buffers_take_whole_matrices_and_arrays() {
    on_both(|gl| unsafe {
        let vertex = "out mat3 m; flat out int list[5];
            void main() { m = mat3(gl_VertexID + 1); list = int[](1, 2, 3, 4, gl_VertexID); gl_Position = vec4(0); }";
        let program = gl.capturing_program(vertex, "void main() {}", &[]);
        gl.transform_feedback_varyings(program, &["m", "list"], SEPARATE_ATTRIBS);
        gl.link_program(program);
        for (index, bytes) in [(0, 72), (1, 40)] {
            gl.bind_buffer_base(TRANSFORM_FEEDBACK_BUFFER, index, gl.create_buffer().ok());
            gl.buffer_data_size(TRANSFORM_FEEDBACK_BUFFER, bytes, STREAM_READ);
        }
        gl.begin_transform_feedback(POINTS);
        gl.draw_arrays(POINTS, 0, 2);
        gl.end_transform_feedback();
        assert_eq!(gl.contents(TRANSFORM_FEEDBACK_BUFFER), [1_i32, 2, 3, 4, 0, 1, 2, 3, 4, 1].as_bytes());
        let first = gl.get_parameter_indexed_i32(TRANSFORM_FEEDBACK_BUFFER_BINDING, 0).cast_unsigned();
        gl.bind_buffer(TRANSFORM_FEEDBACK_BUFFER, first.try_into().ok().map(glow::NativeBuffer));
        let matrices = [1_f32, 2.0].map(|scale| [scale, 0.0, 0.0, 0.0, scale, 0.0, 0.0, 0.0, scale]);
        assert_eq!(gl.contents(TRANSFORM_FEEDBACK_BUFFER), matrices.as_bytes());
    });
}
