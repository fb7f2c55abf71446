//! Uniform blocks in buffers.

use crate::harness::*;

#[test]
fn a_block_reads_its_range_and_zeros_past_the_buffer() {
    on_both(|gl| unsafe {
        let block = "layout(std140) uniform Palette { vec4 colors[100]; };";
        assert_eq!(gl.shade(block, "colors[0]"), BLANK);
        gl.expect(INVALID_OPERATION);
        let mut colors = [floats(BLACK); 18];
        colors[17] = floats(PURE_GREEN);
        let buffer = gl.buffer(UNIFORM_BUFFER, colors.as_bytes());
        gl.bind_buffer_range(UNIFORM_BUFFER, 0, Some(buffer), 256, 32);
        assert_eq!(gl.shade(block, "colors[1] + colors[99]"), PURE_GREEN);
        assert_eq!(gl.shade("layout(std140) uniform Two { vec4 a, b; };", "b"), PURE_GREEN);
        gl.buffer_sub_data_u8_slice(UNIFORM_BUFFER, 272, floats(PURE_RED).as_bytes());
        gl.viewport(0, 0, 1, 1);
        gl.cover();
        assert_eq!(gl.corners(), [PURE_RED, PURE_GREEN, PURE_GREEN, PURE_GREEN]);
    });
}
