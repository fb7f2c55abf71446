//! Buffer objects: writing, copying and mapping, also while draws wait.

use crate::harness::*;

/// Draws attribute 0, from the bound buffer, as the colour of one column.
fn draw_column(gl: &Gl, column: i32) {
    unsafe {
        gl.viewport(column, 0, 1, SIDE);
        gl.vertex_attrib_pointer_f32(0, 4, UNSIGNED_BYTE, true, 0, 0);
        gl.vertex_attrib_divisor(0, 1);
        gl.enable_vertex_attrib_array(0);
        gl.cover();
    }
}

#[test]
fn each_draw_reads_what_the_buffer_held_at_its_time() {
    on_both(|gl| unsafe {
        let vertex = "layout(location = 0) in vec4 given; flat out vec4 tint;
            void main() { tint = given; gl_Position = vec4(ivec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1); }";
        gl.capturing_program(vertex, "flat in vec4 tint; out vec4 color; void main() { color = tint; }", &[]);
        gl.buffer(ARRAY_BUFFER, [PURE_RED, BLACK].as_bytes());
        draw_column(gl, 0);
        gl.buffer_sub_data_u8_slice(ARRAY_BUFFER, 0, &PURE_GREEN);
        draw_column(gl, 1);
        gl.buffer_data_u8_slice(ARRAY_BUFFER, &PURE_BLUE, STREAM_DRAW);
        draw_column(gl, 2);
        let mapped = gl.map_buffer_range(ARRAY_BUFFER, 0, 4, MAP_WRITE_BIT | MAP_FLUSH_EXPLICIT_BIT);
        mapped.cast::<Color>().write(WHITE);
        draw_column(gl, 3);
        gl.expect(INVALID_OPERATION);
        gl.flush_mapped_buffer_range(ARRAY_BUFFER, 0, 4);
        gl.unmap_buffer(ARRAY_BUFFER);
        draw_column(gl, 3);
        assert_eq!([0, 1, 2, 3].map(|x| gl.pixel(x, 0)), QUARTERS);
    });
}

#[test]
fn new_storage_is_zeros() {
    on_both(|gl| unsafe {
        gl.buffer(ARRAY_BUFFER, &[7; 64]);
        gl.buffer_data_size(ARRAY_BUFFER, 48, STATIC_DRAW);
        assert_eq!(gl.contents(ARRAY_BUFFER), [0; 48]);
    });
}

#[test]
fn copies_go_between_buffers_and_within_one() {
    on_both(|gl| unsafe {
        gl.buffer(COPY_READ_BUFFER, &[1, 2, 3, 4]);
        gl.buffer(COPY_WRITE_BUFFER, &[0; 6]);
        gl.copy_buffer_sub_data(COPY_READ_BUFFER, COPY_WRITE_BUFFER, 1, 0, 3);
        gl.copy_buffer_sub_data(COPY_WRITE_BUFFER, COPY_WRITE_BUFFER, 0, 4, 2);
        gl.copy_buffer_sub_data(COPY_WRITE_BUFFER, COPY_WRITE_BUFFER, 0, 1, 2);
        gl.expect(INVALID_VALUE);
        assert_eq!(gl.contents(COPY_WRITE_BUFFER), [2, 3, 4, 0, 2, 3]);
    });
}
