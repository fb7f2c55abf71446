//! Clears, and the state that limits them.

use crate::harness::*;

#[test]
fn a_clear_heeds_the_scissor_the_mask_and_discarding() {
    on_both(|gl| unsafe {
        gl.fill(BLACK);
        gl.enable(SCISSOR_TEST);
        gl.scissor(2, -5, i32::MAX, 7);
        gl.color_mask(false, true, false, false);
        gl.fill(WHITE);
        gl.scissor(0, 0, SIDE, SIDE);
        gl.enable(RASTERIZER_DISCARD);
        gl.fill(WHITE);
        assert_eq!(gl.corners(), [BLACK, PURE_GREEN, BLACK, BLACK]);
    });
}

#[test]
fn integer_buffers_are_cleared_one_by_one() {
    on_both(|gl| unsafe {
        gl.framebuffer();
        gl.attach(COLOR_ATTACHMENT0, RGBA8, 0);
        gl.attach(COLOR_ATTACHMENT1, RGBA32I, 0);
        gl.draw_buffers(&[COLOR_ATTACHMENT0, COLOR_ATTACHMENT1]);
        let value = [i32::MIN, -1, 16_777_217, i32::MAX];
        gl.clear_buffer_i32_slice(COLOR, 1, &value);
        gl.fill(PURE_RED);
        assert_eq!(gl.pixel(0, 0), PURE_RED);
        let mut pixel = [0_i32; 4];
        gl.read_buffer(COLOR_ATTACHMENT1);
        gl.read_pixels(0, 0, 1, 1, RGBA_INTEGER, INT, PixelPackData::Slice(Some(pixel.as_mut_bytes())));
        assert_eq!(pixel, value);
    });
}

#[test]
fn a_stencil_clear_changes_only_the_bits_of_the_mask() {
    on_both(|gl| unsafe {
        gl.clear_buffer_depth_stencil(DEPTH_STENCIL, 0, 1.0, 0xf0);
        gl.stencil_mask(0x3c);
        gl.clear_buffer_i32_slice(STENCIL, 0, &[0x0f]);
        gl.enable(STENCIL_TEST);
        gl.stencil_func(EQUAL, 0xcc, 0xff);
        assert_eq!(gl.shade("", "vec4(1)"), WHITE);
    });
}
