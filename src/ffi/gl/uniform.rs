//! The values of uniforms.

use super::pointers::{answer, input};
use crate::csir::{Scalar, Shape};
use crate::gl::Gl;
use crate::gl::error::{Result, size};
use crate::gl::program::UniformCall;

/// A type in which uniforms are given.
trait Number: Copy + Into<f64> {
    const SCALAR: Scalar;
}

impl Number for f32 {
    const SCALAR: Scalar = Scalar::Float;
}

impl Number for i32 {
    const SCALAR: Scalar = Scalar::Int;
}

impl Number for u32 {
    const SCALAR: Scalar = Scalar::Uint;
}

fn vector_call<T: Number>(location: i32, rows: u8) -> UniformCall {
    UniformCall { location, shape: Shape { scalar: T::SCALAR, columns: 1, rows }, transpose: false }
}

fn matrix_call(location: i32, columns: u8, rows: u8, transpose: u8) -> UniformCall {
    UniformCall { location, shape: Shape { scalar: Scalar::Float, columns, rows }, transpose: transpose != 0 }
}

fn set_one<T: Number>(gl: &mut Gl, location: i32, vector: &[T]) -> Result {
    gl.set_uniform(vector_call::<T>(location, vector.len() as u8), vector)
}

/// # Safety
///
/// `numbers` is null, or points to `count` elements of the call's shape.
unsafe fn set_many<T: Number>(gl: &mut Gl, call: UniformCall, count: i32, numbers: *const T) -> Result {
    let length = u64::from(size(count)?) * u64::from(call.shape.components());
    // Location -1 is ignored, whatever the pointer is.
    let length = if call.location == -1 { 0 } else { length };
    // SAFETY: as promised above.
    gl.set_uniform(call, unsafe { input(numbers, length) }?)
}

/// Defines the functions that take arrays: of vectors with so many rows, and of matrices with so many columns and rows.
macro_rules! with_array_setters {
    (vectors { $($vector:ident: $type:ty, $length:literal;)* } matrices { $($matrix:ident: $columns:literal, $rows:literal;)* }
        $($others:tt)*) => {
        entry_points! {
            $(fn $vector(gl, location: i32, count: i32, numbers: *const $type) {
                // SAFETY: the caller gives `count` vectors.
                unsafe { set_many(gl, vector_call::<$type>(location, $length), count, numbers) }
            })*
            $(fn $matrix(gl, location: i32, count: i32, transpose: u8, numbers: *const f32) {
                // SAFETY: the caller gives `count` matrices.
                unsafe { set_many(gl, matrix_call(location, $columns, $rows, transpose), count, numbers) }
            })*
            $($others)*
        }
    };
}

with_array_setters! {
    vectors {
        glUniform1fv: f32, 1; glUniform2fv: f32, 2; glUniform3fv: f32, 3; glUniform4fv: f32, 4;
        glUniform1iv: i32, 1; glUniform2iv: i32, 2; glUniform3iv: i32, 3; glUniform4iv: i32, 4;
        glUniform1uiv: u32, 1; glUniform2uiv: u32, 2; glUniform3uiv: u32, 3; glUniform4uiv: u32, 4;
    }
    matrices {
        glUniformMatrix2fv: 2, 2; glUniformMatrix2x3fv: 2, 3; glUniformMatrix2x4fv: 2, 4;
        glUniformMatrix3x2fv: 3, 2; glUniformMatrix3fv: 3, 3; glUniformMatrix3x4fv: 3, 4;
        glUniformMatrix4x2fv: 4, 2; glUniformMatrix4x3fv: 4, 3; glUniformMatrix4fv: 4, 4;
    }

    fn glUniform1f(gl, location: i32, x: f32) { set_one(gl, location, &[x]) }
    fn glUniform2f(gl, location: i32, x: f32, y: f32) { set_one(gl, location, &[x, y]) }
    fn glUniform3f(gl, location: i32, x: f32, y: f32, z: f32) { set_one(gl, location, &[x, y, z]) }
    fn glUniform4f(gl, location: i32, x: f32, y: f32, z: f32, w: f32) { set_one(gl, location, &[x, y, z, w]) }
    fn glUniform1i(gl, location: i32, x: i32) { set_one(gl, location, &[x]) }
    fn glUniform2i(gl, location: i32, x: i32, y: i32) { set_one(gl, location, &[x, y]) }
    fn glUniform3i(gl, location: i32, x: i32, y: i32, z: i32) { set_one(gl, location, &[x, y, z]) }
    fn glUniform4i(gl, location: i32, x: i32, y: i32, z: i32, w: i32) { set_one(gl, location, &[x, y, z, w]) }
    fn glUniform1ui(gl, location: i32, x: u32) { set_one(gl, location, &[x]) }
    fn glUniform2ui(gl, location: i32, x: u32, y: u32) { set_one(gl, location, &[x, y]) }
    fn glUniform3ui(gl, location: i32, x: u32, y: u32, z: u32) { set_one(gl, location, &[x, y, z]) }
    fn glUniform4ui(gl, location: i32, x: u32, y: u32, z: u32, w: u32) { set_one(gl, location, &[x, y, z, w]) }

    fn glGetUniformfv(gl, program: u32, location: i32, values: *mut f32) {
        // SAFETY: the caller gives room for the uniform.
        unsafe { answer(values, &gl.uniform_value(program, location)?) }
    }

    fn glGetUniformiv(gl, program: u32, location: i32, values: *mut i32) {
        // SAFETY: the caller gives room for the uniform.
        unsafe { answer(values, &gl.uniform_value(program, location)?) }
    }

    fn glGetUniformuiv(gl, program: u32, location: i32, values: *mut u32) {
        // SAFETY: the caller gives room for the uniform.
        unsafe { answer(values, &gl.uniform_value(program, location)?) }
    }

    fn glUniformBlockBinding(gl, program: u32, index: u32, binding: u32) {
        gl.bind_uniform_block(program, index, binding)
    }
}
