//! Objects outlive their names while they are in use, in this context or another.

use crate::egl::{self, Backend, EGL};
use crate::harness::*;

#[test]
fn a_deleted_texture_stays_in_a_framebuffer_that_is_not_bound() {
    on_both(|gl| unsafe {
        let texture = gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &[PURE_RED]);
        let [idle, _bound] = [(); 2].map(|()| {
            let framebuffer = gl.framebuffer();
            gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
            framebuffer
        });
        gl.delete_texture(texture);
        assert!(!gl.is_texture(texture));
        assert_eq!(gl.integer(TEXTURE_BINDING_2D), 0);
        assert_eq!(gl.check_framebuffer_status(FRAMEBUFFER), FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);
        gl.bind_texture(TEXTURE_2D, Some(texture));
        gl.square(TEXTURE_2D, 0, &[PURE_BLUE]);
        gl.bind_framebuffer(FRAMEBUFFER, Some(idle));
        assert_eq!(gl.pixel(0, 0), PURE_RED);
    });
}

#[test]
fn a_context_sees_what_another_of_its_group_does_to_a_texture() {
    for backend in [Backend::Software, Backend::Virgl] {
        let first = egl::Pbuffer::on(backend, SIDE, SIDE);
        let gl = &first.gl;
        let texture = gl.texture(TEXTURE_2D);
        gl.square(TEXTURE_2D, 0, &[BLACK]);
        assert_eq!(gl.show_texture(), [BLACK; 4]);

        let second = egl::context_on(backend, egl::config(0), Some(first.context)).unwrap();
        egl::make_current(first.surface, second).unwrap();
        unsafe {
            gl.bind_texture(TEXTURE_2D, Some(texture));
            gl.square(TEXTURE_2D, 0, &QUARTERS);
            gl.delete_texture(texture);
        }
        egl::make_current(first.surface, first.context).unwrap();
        EGL.destroy_context(egl::display(), second).unwrap();
        assert_eq!(gl.show_texture(), QUARTERS);
    }
}
