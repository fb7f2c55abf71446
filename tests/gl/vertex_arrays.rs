//! Attributes and indices, from buffers and from the program's own memory.

use std::ffi::c_void;

use crate::harness::*;

// `glow` takes only offsets.
unsafe extern "C" {
    fn glVertexAttribPointer(index: u32, count: i32, ty: u32, normalized: u8, stride: i32, pointer: *const c_void);
    fn glDrawElements(mode: u32, count: i32, ty: u32, indices: *const c_void);
}

/// Attribute 0 is the column of a point in the first row, and attribute 1 its colour.
fn use_points(gl: &Gl) {
    let vertex = "layout(location = 0) in float column; layout(location = 1) in vec4 given; out vec4 tint;
        void main() { tint = given; gl_PointSize = 1.0; gl_Position = vec4(column * 0.5 - 0.75, -0.75, 0, 1); }";
    gl.capturing_program(vertex, "in vec4 tint; out vec4 color; void main() { color = tint; }", &[]);
    unsafe { gl.enable_vertex_attrib_array(0) };
}

fn first_row(gl: &Gl) -> [Color; 4] {
    [0, 1, 2, 3].map(|x| gl.pixel(x, 0))
}

/// Five bytes each, so that nothing is aligned.
const POINTS_OF_BYTES: [[u8; 5]; 4] =
    [[0, 255, 0, 0, 255], [1, 0, 255, 0, 255], [2, 0, 0, 255, 255], [3, 255, 255, 255, 255]];

#[test]
fn client_arrays_are_read_at_the_draw_and_only_where_it_names_them() {
    on_both(|gl| unsafe {
        use_points(gl);
        gl.enable_vertex_attrib_array(1);
        let mut points = POINTS_OF_BYTES;
        // Vertex 1000 is the first that exists.
        let start = points.as_mut_ptr().wrapping_sub(1000).cast::<u8>();
        glVertexAttribPointer(0, 1, UNSIGNED_BYTE, 0, 5, start.cast());
        glVertexAttribPointer(1, 4, UNSIGNED_BYTE, 1, 5, start.wrapping_add(1).cast());
        gl.draw_arrays(POINTS, 1000, 2);
        gl.enable(PRIMITIVE_RESTART_FIXED_INDEX);
        glDrawElements(POINTS, 2, UNSIGNED_SHORT, [0xffff_u16, 1003].as_ptr().cast());
        std::hint::black_box(&mut points).fill([0; 5]);
        assert_eq!(first_row(gl), [PURE_RED, PURE_GREEN, BLANK, WHITE]);
    });
}

#[test]
fn a_vertex_array_keeps_its_arrays_and_indices() {
    on_both(|gl| unsafe {
        let array = gl.create_vertex_array().unwrap();
        gl.bind_vertex_array(Some(array));
        use_points(gl);
        gl.buffer(ARRAY_BUFFER, POINTS_OF_BYTES.as_bytes());
        gl.vertex_attrib_pointer_f32(0, 1, UNSIGNED_BYTE, false, 5, 0);
        gl.buffer(ELEMENT_ARRAY_BUFFER, &[&[9], [0_u32, 2, 3].as_bytes()].concat());
        gl.bind_vertex_array(None);
        assert_eq!(gl.integer(ELEMENT_ARRAY_BUFFER_BINDING), 0);
        gl.vertex_attrib_3_f32(1, 0.0, 0.0, 1.0);
        gl.bind_vertex_array(Some(array));
        gl.draw_elements(POINTS, 2, UNSIGNED_INT, 5);
        assert_eq!(first_row(gl), [BLANK, BLANK, PURE_BLUE, PURE_BLUE]);
    });
}

#[test]
fn a_draw_that_would_read_outside_a_buffer_is_refused() {
    on_both(|gl| unsafe {
        use_points(gl);
        gl.draw_arrays(POINTS, 0, 1);
        gl.expect(INVALID_OPERATION);
        let buffer = gl.buffer(ARRAY_BUFFER, &[0, 1, 2, 3]);
        gl.vertex_attrib_pointer_f32(0, 1, UNSIGNED_BYTE, false, 0, 1);
        gl.draw_arrays(POINTS, 0, 4);
        gl.expect(INVALID_OPERATION);
        gl.buffer(ELEMENT_ARRAY_BUFFER, &[0, 3]);
        for count in [2, 3] {
            gl.draw_elements(POINTS, count, UNSIGNED_BYTE, 0);
            gl.expect(INVALID_OPERATION);
        }
        // Its offset of 1 must not be taken for an address.
        gl.delete_buffer(buffer);
        gl.draw_arrays(POINTS, 0, 1);
        gl.expect(INVALID_OPERATION);
        assert_eq!(first_row(gl), [BLANK; 4]);
    });
}
