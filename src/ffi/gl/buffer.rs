//! Buffer objects.

use core::ffi::c_void;

use super::pointers::{Caller, answer, input, output, put};
use crate::gl::enums::typed;
use crate::gl::error::byte_count;

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGenBuffers(gl, count: i32, names: *mut u32) {
        Ok(gl.objects.buffers.generate(unsafe { output(names, count) }?)?)
    }
    fn glDeleteBuffers(gl, count: i32, names: *const u32) {
        unsafe { input(names, count) }?.iter().try_for_each(|&name| gl.delete_buffer(name))
    }
    fn glIsBuffer(gl, name: u32) -> u8 = 0 { Ok(gl.objects.buffers.find(name).is_some().into()) }
    fn glBindBuffer(gl, target: u32, name: u32) { gl.bind_buffer(typed(target)?, name) }
    fn glBindBufferBase(gl, target: u32, index: u32, name: u32) { gl.bind_buffer_base(typed(target)?, index, name) }
    fn glBindBufferRange(gl, target: u32, index: u32, name: u32, offset: isize, len: isize) {
        gl.bind_buffer_range(typed(target)?, index, name, offset, len)
    }

    fn glBufferData(gl, target: u32, len: isize, data: *const c_void, usage: u32) {
        let target = typed(target)?;
        let data = if data.is_null() { None } else { Some(unsafe { input(data.cast(), len) }?) };
        gl.buffer_data(target, byte_count(len)?, data, typed(usage)?)
    }
    fn glBufferSubData(gl, target: u32, offset: isize, len: isize, data: *const c_void) {
        let memory = unsafe { Caller::memory() };
        gl.buffer_sub_data(typed(target)?, byte_count(offset)?, byte_count(len)?, data.expose_provenance(), &memory)
    }
    fn glCopyBufferSubData(gl, from: u32, to: u32, from_offset: isize, to_offset: isize, len: isize) {
        gl.copy_buffer(typed(from)?, typed(to)?, byte_count(from_offset)?, byte_count(to_offset)?, byte_count(len)?)
    }

    fn glMapBufferRange | glMapBufferRangeEXT (gl, target: u32, offset: isize, len: isize, access: u32)
        -> *mut c_void = 0
    {
        let address = gl.map_buffer_range(typed(target)?, byte_count(offset)?, byte_count(len)?, access)?;
        Ok(core::ptr::with_exposed_provenance_mut(address))
    }
    fn glMapBufferOES(gl, target: u32, access: u32) -> *mut c_void = 0 {
        gl.map_buffer(typed(target)?, access).map(core::ptr::with_exposed_provenance_mut)
    }
    fn glFlushMappedBufferRange | glFlushMappedBufferRangeEXT (gl, target: u32, offset: isize, len: isize) {
        gl.flush_mapped_range(typed(target)?, byte_count(offset)?, byte_count(len)?)
    }
    fn glUnmapBuffer | glUnmapBufferOES (gl, target: u32) -> u8 = 0 { gl.unmap_buffer(typed(target)?).map(|()| 1) }

    fn glGetBufferParameteriv(gl, target: u32, parameter: u32, value: *mut i32) {
        unsafe { answer(value, &[gl.buffer_parameter(typed(target)?, parameter)?]) }
    }
    fn glGetBufferParameteri64v(gl, target: u32, parameter: u32, value: *mut i64) {
        unsafe { answer(value, &[gl.buffer_parameter(typed(target)?, parameter)?]) }
    }
    fn glGetBufferPointerv | glGetBufferPointervOES (gl, target: u32, parameter: u32, pointer: *mut *mut c_void) {
        let address = gl.buffer_pointer(typed(target)?, parameter)?;
        unsafe { put(pointer, core::ptr::with_exposed_provenance_mut(address)) };
        Ok(())
    }
}
