//! Draws and clears, and waiting for them.

use core::ffi::c_void;

use super::pointers::{Caller, array};
use crate::gl::Gl;
use crate::gl::clear::ClearTarget;
use crate::gl::draw::{DrawCall, Vertices};
use crate::gl::enums::typed;
use crate::gl::error::{Result, invalid_enum, invalid_value, require, size};

/// # Safety
///
/// As for [`Caller::memory`].
unsafe fn draw(gl: &mut Gl, primitive: u32, vertices: Vertices, count: i32, instances: i32) -> Result {
    let call = DrawCall { primitive: typed(primitive)?, vertices, count: size(count)?, instances: size(instances)? };
    // SAFETY: as promised above.
    gl.draw(&call, &unsafe { Caller::memory() })
}

fn arrays(first: i32) -> Result<Vertices> {
    Ok(Vertices::Arrays { first: size(first)? })
}

fn elements(ty: u32, indices: *const c_void) -> Result<Vertices> {
    Ok(Vertices::Elements { size: typed(ty)?, address: indices.expose_provenance() })
}

const WRONG_TYPE: Result = Err(invalid_enum("that buffer is not cleared with values of this type"));

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glDrawArrays(gl, primitive: u32, first: i32, count: i32) {
        unsafe { draw(gl, primitive, arrays(first)?, count, 1) }
    }
    fn glDrawArraysInstanced | glDrawArraysInstancedEXT | glDrawArraysInstancedANGLE (
        gl, primitive: u32, first: i32, count: i32, instances: i32,
    ) {
        unsafe { draw(gl, primitive, arrays(first)?, count, instances) }
    }
    fn glDrawElements(gl, primitive: u32, count: i32, ty: u32, indices: *const c_void) {
        unsafe { draw(gl, primitive, elements(ty, indices)?, count, 1) }
    }
    fn glDrawElementsInstanced | glDrawElementsInstancedEXT | glDrawElementsInstancedANGLE (
        gl, primitive: u32, count: i32, ty: u32, indices: *const c_void, instances: i32,
    ) {
        unsafe { draw(gl, primitive, elements(ty, indices)?, count, instances) }
    }
    fn glDrawRangeElements(gl, primitive: u32, start: u32, end: u32, count: i32, ty: u32, indices: *const c_void) {
        require(start <= end, invalid_value("the range of indices ends before it starts"))?;
        unsafe { draw(gl, primitive, elements(ty, indices)?, count, 1) }
    }

    fn glClear(gl, mask: u32) { gl.clear(mask) }
    fn glClearBufferfv(gl, buffer: u32, index: i32, values: *const f32) {
        match typed(buffer)? {
            ClearTarget::Color => gl.clear_floats(index, unsafe { array(values) }?),
            ClearTarget::Depth => gl.clear_depth_stencil(index, Some(unsafe { array::<_, 1>(values) }?[0]), None),
            ClearTarget::Stencil | ClearTarget::DepthStencil => WRONG_TYPE,
        }
    }
    fn glClearBufferiv(gl, buffer: u32, index: i32, values: *const i32) {
        match typed(buffer)? {
            ClearTarget::Color => gl.clear_integers(index, unsafe { array(values.cast()) }?),
            ClearTarget::Stencil => gl.clear_depth_stencil(index, None, Some(unsafe { array::<_, 1>(values) }?[0])),
            ClearTarget::Depth | ClearTarget::DepthStencil => WRONG_TYPE,
        }
    }
    fn glClearBufferuiv(gl, buffer: u32, index: i32, values: *const u32) {
        match typed(buffer)? {
            ClearTarget::Color => gl.clear_integers(index, unsafe { array(values) }?),
            ClearTarget::Depth | ClearTarget::Stencil | ClearTarget::DepthStencil => WRONG_TYPE,
        }
    }
    fn glClearBufferfi(gl, buffer: u32, index: i32, depth: f32, stencil: i32) {
        match typed(buffer)? {
            ClearTarget::DepthStencil => gl.clear_depth_stencil(index, Some(depth), Some(stencil)),
            ClearTarget::Color | ClearTarget::Depth | ClearTarget::Stencil => WRONG_TYPE,
        }
    }

    fn glFlush(gl) { gl.flush() }
    fn glFinish(gl) { gl.finish() }
}
