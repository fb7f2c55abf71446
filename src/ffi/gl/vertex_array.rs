//! Vertex arrays, and the attributes' current values.

use core::ffi::c_void;

use super::pointers::{answer, array, input, output, put};
use crate::backend::Reading;
use crate::gl::error::size;
use crate::gl::vertex_array::{ArrayFormat, Constant};

/// Missing components are those of (0, 0, 0, 1).
fn floats<const N: usize>(given: [f32; N]) -> Constant {
    let mut all = [0.0, 0.0, 0.0, 1.0];
    all[..N].copy_from_slice(&given);
    Constant::Floats(all)
}

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGenVertexArrays | glGenVertexArraysOES (gl, count: i32, names: *mut u32) {
        Ok(gl.state.vertex_arrays.generate(unsafe { output(names, count) }?)?)
    }
    fn glDeleteVertexArrays | glDeleteVertexArraysOES (gl, count: i32, names: *const u32) {
        unsafe { input(names, count) }?.iter().for_each(|&name| gl.delete_vertex_array(name));
        Ok(())
    }
    fn glIsVertexArray | glIsVertexArrayOES (gl, name: u32) -> u8 = 0 {
        Ok(gl.state.vertex_arrays.find(name).is_some().into())
    }
    fn glBindVertexArray | glBindVertexArrayOES (gl, name: u32) { gl.bind_vertex_array(name) }

    fn glEnableVertexAttribArray(gl, index: u32) { gl.enable_array(index, true) }
    fn glDisableVertexAttribArray(gl, index: u32) { gl.enable_array(index, false) }
    fn glVertexAttribDivisor | glVertexAttribDivisorEXT | glVertexAttribDivisorANGLE (gl, index: u32, divisor: u32) {
        gl.set_divisor(index, divisor)
    }
    fn glVertexAttribPointer(gl, index: u32, count: i32, ty: u32, normalized: u8, stride: i32, pointer: *const c_void) {
        let reading = if normalized != 0 { Reading::Normalized } else { Reading::Scaled };
        let format = ArrayFormat::new(ty, count, reading)?;
        gl.set_array(index, format, size(stride)?, pointer.expose_provenance())
    }
    fn glVertexAttribIPointer(gl, index: u32, count: i32, ty: u32, stride: i32, pointer: *const c_void) {
        let format = ArrayFormat::new(ty, count, Reading::Integer)?;
        gl.set_array(index, format, size(stride)?, pointer.expose_provenance())
    }

    fn glVertexAttrib1f(gl, index: u32, x: f32) { gl.set_constant(index, floats([x])) }
    fn glVertexAttrib2f(gl, index: u32, x: f32, y: f32) { gl.set_constant(index, floats([x, y])) }
    fn glVertexAttrib3f(gl, index: u32, x: f32, y: f32, z: f32) { gl.set_constant(index, floats([x, y, z])) }
    fn glVertexAttrib4f(gl, index: u32, x: f32, y: f32, z: f32, w: f32) {
        gl.set_constant(index, floats([x, y, z, w]))
    }
    fn glVertexAttrib1fv(gl, index: u32, v: *const f32) { gl.set_constant(index, floats::<1>(unsafe { array(v) }?)) }
    fn glVertexAttrib2fv(gl, index: u32, v: *const f32) { gl.set_constant(index, floats::<2>(unsafe { array(v) }?)) }
    fn glVertexAttrib3fv(gl, index: u32, v: *const f32) { gl.set_constant(index, floats::<3>(unsafe { array(v) }?)) }
    fn glVertexAttrib4fv(gl, index: u32, v: *const f32) { gl.set_constant(index, floats::<4>(unsafe { array(v) }?)) }
    fn glVertexAttribI4i(gl, index: u32, x: i32, y: i32, z: i32, w: i32) {
        gl.set_constant(index, Constant::Ints([x, y, z, w]))
    }
    fn glVertexAttribI4ui(gl, index: u32, x: u32, y: u32, z: u32, w: u32) {
        gl.set_constant(index, Constant::Uints([x, y, z, w]))
    }
    fn glVertexAttribI4iv(gl, index: u32, v: *const i32) {
        gl.set_constant(index, Constant::Ints(unsafe { array(v) }?))
    }
    fn glVertexAttribI4uiv(gl, index: u32, v: *const u32) {
        gl.set_constant(index, Constant::Uints(unsafe { array(v) }?))
    }

    fn glGetVertexAttribfv(gl, index: u32, parameter: u32, values: *mut f32) {
        unsafe { answer(values, &gl.attribute_parameter(index, parameter)?) }
    }
    fn glGetVertexAttribiv(gl, index: u32, parameter: u32, values: *mut i32) {
        unsafe { answer(values, &gl.attribute_parameter(index, parameter)?) }
    }
    fn glGetVertexAttribIiv(gl, index: u32, parameter: u32, values: *mut i32) {
        unsafe { answer(values, &gl.attribute_parameter(index, parameter)?) }
    }
    fn glGetVertexAttribIuiv(gl, index: u32, parameter: u32, values: *mut u32) {
        unsafe { answer(values, &gl.attribute_parameter(index, parameter)?) }
    }
    fn glGetVertexAttribPointerv(gl, index: u32, parameter: u32, pointer: *mut *mut c_void) {
        let address = gl.attribute_pointer(index, parameter)?;
        unsafe { put(pointer, core::ptr::with_exposed_provenance_mut(address)) };
        Ok(())
    }
}
