//! Blits and multisampling.

use crate::egl::{Backend, Pbuffer};
use crate::harness::*;

/// Copies to the surface, and reads from there.
fn blit_to_surface(gl: &Gl, [x0, y0, x1, y1]: [i32; 4], mask: u32) {
    unsafe {
        gl.bind_framebuffer(DRAW_FRAMEBUFFER, None);
        gl.blit_framebuffer(x0, y0, x1, y1, 0, 0, SIDE, SIDE, mask, NEAREST);
        gl.bind_framebuffer(READ_FRAMEBUFFER, None);
    }
}

#[test]
fn a_blit_scales_and_mirrors() {
    on_both(|gl| unsafe {
        let texture = gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &QUARTERS);
        gl.framebuffer();
        gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
        blit_to_surface(gl, [2, 0, 0, 2], COLOR_BUFFER_BIT);
        assert_eq!(gl.corners(), [PURE_GREEN, PURE_RED, WHITE, PURE_BLUE]);
    });
}

#[test]
fn a_blit_copies_depth_and_stencil() {
    on_both(|gl| unsafe {
        gl.framebuffer();
        gl.attach(DEPTH_STENCIL_ATTACHMENT, DEPTH24_STENCIL8, 0);
        gl.clear_buffer_depth_stencil(DEPTH_STENCIL, 0, 0.3, 5);
        blit_to_surface(gl, [0, 0, SIDE, SIDE], DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT);
        gl.enable(STENCIL_TEST);
        gl.stencil_func(EQUAL, 5, 0xff);
        gl.enable(DEPTH_TEST);
        gl.depth_range_f32(0.4, 0.4);
        assert_eq!(gl.shade("", "vec4(1)"), BLANK);
        gl.depth_range_f32(0.2, 0.2);
        assert_eq!(gl.shade("", "vec4(1)"), WHITE);
    });
}

#[test]
fn a_depth_that_was_blitted_equals_the_one_that_is_drawn_again() {
    on_both(|gl| blit_depths_exactly(gl, DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT));
    // Without the stencil, llvmpipe itself can change the last bit.
    blit_depths_exactly(&Pbuffer::on(Backend::Software, SIDE, SIDE).gl, DEPTH_BUFFER_BIT);
}

fn blit_depths_exactly(gl: &Gl, mask: u32) {
    unsafe {
        gl.enable(DEPTH_TEST);
        for depth in [0.001, 0.3, 0.5, 0.77, 1.0] {
            gl.depth_range_f32(depth, depth);
            gl.framebuffer();
            gl.attach(COLOR_ATTACHMENT0, RGBA8, 0);
            gl.attach(DEPTH_STENCIL_ATTACHMENT, DEPTH24_STENCIL8, 0);
            gl.depth_func(ALWAYS);
            gl.shade("", "vec4(1)");
            blit_to_surface(gl, [0, 0, SIDE, SIDE], mask);
            gl.fill(BLANK);
            gl.depth_func(EQUAL);
            assert_eq!(gl.shade("", "vec4(1)"), WHITE, "at {depth}");
        }
    }
}

#[test]
fn a_resolve_averages_the_samples() {
    on_both(|gl| unsafe {
        gl.framebuffer();
        gl.attach(COLOR_ATTACHMENT0, RGBA8, 2);
        assert_eq!(gl.integer(SAMPLES), 4);
        gl.fill(BLACK);
        gl.enable(SAMPLE_COVERAGE);
        gl.sample_coverage(0.25, true);
        gl.shade("", "vec4(1)");
        gl.expect(INVALID_OPERATION);
        blit_to_surface(gl, [0, 0, SIDE, SIDE], COLOR_BUFFER_BIT);
        assert_near(gl.pixel(1, 1), [191, 191, 191, 255]);
    });
}
