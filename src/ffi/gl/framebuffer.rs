//! Framebuffers and renderbuffers, and reading from them.

use core::ffi::c_void;

use super::pointers::{Caller, answer, input, output};
use crate::gl::enums::typed;
use crate::gl::error::size;
use crate::gl::pixels::PixelType;
use crate::gl::raster::rect;
use crate::gl::renderbuffer::{RenderbufferTarget, sample_counts};

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGenRenderbuffers(gl, count: i32, names: *mut u32) {
        Ok(gl.objects.renderbuffers.generate(unsafe { output(names, count) }?)?)
    }
    fn glDeleteRenderbuffers(gl, count: i32, names: *const u32) {
        unsafe { input(names, count) }?.iter().for_each(|&name| gl.delete_renderbuffer(name));
        Ok(())
    }
    fn glIsRenderbuffer(gl, name: u32) -> u8 = 0 { Ok(gl.objects.renderbuffers.find(name).is_some().into()) }
    fn glBindRenderbuffer(gl, target: u32, name: u32) {
        typed::<RenderbufferTarget>(target)?;
        gl.bind_renderbuffer(name)
    }
    fn glRenderbufferStorage(gl, target: u32, format: u32, width: i32, height: i32) {
        typed::<RenderbufferTarget>(target)?;
        gl.renderbuffer_storage(0, format, size(width)?, size(height)?)
    }
    fn glRenderbufferStorageMultisample(gl, target: u32, samples: i32, format: u32, width: i32, height: i32) {
        typed::<RenderbufferTarget>(target)?;
        gl.renderbuffer_storage(size(samples)?, format, size(width)?, size(height)?)
    }
    fn glGetRenderbufferParameteriv(gl, target: u32, parameter: u32, value: *mut i32) {
        typed::<RenderbufferTarget>(target)?;
        unsafe { answer(value, &[gl.renderbuffer_parameter(parameter)?]) }
    }
    fn glGetInternalformativ(_gl, target: u32, format: u32, parameter: u32, room: i32, values: *mut i32) {
        typed::<RenderbufferTarget>(target)?;
        let mut counts = sample_counts(format, parameter)?;
        counts.truncate(size(room)? as usize);
        unsafe { answer(values, &counts) }
    }

    fn glGenFramebuffers(gl, count: i32, names: *mut u32) {
        Ok(gl.state.framebuffers.generate(unsafe { output(names, count) }?)?)
    }
    fn glDeleteFramebuffers(gl, count: i32, names: *const u32) {
        unsafe { input(names, count) }?.iter().for_each(|&name| gl.delete_framebuffer(name));
        Ok(())
    }
    fn glIsFramebuffer(gl, name: u32) -> u8 = 0 { Ok(gl.state.framebuffers.find(name).is_some().into()) }
    fn glBindFramebuffer(gl, target: u32, name: u32) { gl.bind_framebuffer(typed(target)?, name) }
    fn glCheckFramebufferStatus(gl, target: u32) -> u32 = 0 { Ok(gl.framebuffer_status(typed(target)?)) }
    fn glFramebufferRenderbuffer(gl, target: u32, point: u32, renderbuffer_target: u32, name: u32) {
        typed::<RenderbufferTarget>(renderbuffer_target)?;
        gl.attach_renderbuffer(typed(target)?, point, name)
    }
    fn glFramebufferTexture2D(gl, target: u32, point: u32, image: u32, name: u32, level: i32) {
        gl.attach_texture(typed(target)?, point, image, name, level)
    }
    fn glFramebufferTextureLayer(gl, target: u32, point: u32, name: u32, level: i32, layer: i32) {
        gl.attach_layer(typed(target)?, point, name, level, layer)
    }
    fn glFramebufferTexture3DOES(gl, target: u32, point: u32, image: u32, name: u32, level: i32, layer: i32) {
        gl.attach_slice(typed(target)?, point, image, name, level, layer)
    }
    fn glGetFramebufferAttachmentParameteriv(gl, target: u32, point: u32, parameter: u32, value: *mut i32) {
        unsafe { answer(value, &[gl.attachment_parameter(typed(target)?, point, parameter)?]) }
    }
    fn glDrawBuffers | glDrawBuffersEXT (gl, count: i32, buffers: *const u32) {
        gl.set_draw_buffers(unsafe { input(buffers, count) }?)
    }
    fn glReadBuffer(gl, buffer: u32) { gl.set_read_buffer(buffer) }
    fn glInvalidateFramebuffer | glDiscardFramebufferEXT (gl, target: u32, count: i32, points: *const u32) {
        gl.invalidate(typed(target)?, unsafe { input(points, count) }?)
    }
    fn glInvalidateSubFramebuffer(
        gl, target: u32, count: i32, points: *const u32, x: i32, y: i32, width: i32, height: i32,
    ) {
        rect(x, y, width, height)?;
        gl.invalidate(typed(target)?, unsafe { input(points, count) }?)
    }

    fn glBlitFramebuffer(
        gl, from_x0: i32, from_y0: i32, from_x1: i32, from_y1: i32, to_x0: i32, to_y0: i32, to_x1: i32, to_y1: i32,
        mask: u32, filter: u32,
    ) {
        let from = [from_x0, from_y0, from_x1, from_y1];
        gl.drawn().blit(from, [to_x0, to_y0, to_x1, to_y1], mask, typed(filter)?)
    }
    fn glReadPixels(gl, x: i32, y: i32, width: i32, height: i32, format: u32, ty: u32, pixels: *mut c_void) {
        let area = rect(x, y, width, height)?;
        let ty = PixelType::new(format, ty)?;
        gl.drawn().read_pixels(area, ty, pixels.expose_provenance(), &mut unsafe { Caller::memory() })
    }
}
