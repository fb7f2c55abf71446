//! Shader objects.

use core::ffi::{c_char, c_void};

use super::pointers::{answer, input, output, put, put_text, text};
use crate::gl::enums::typed;
use crate::gl::error::{invalid_enum, size};
use crate::gl::program::precision_format;

entry_points! {
    fn glCreateShader(gl, kind: u32) -> u32 = 0 { gl.create_shader(typed(kind)?) }

    fn glDeleteShader(gl, shader: u32) { gl.delete_shader(shader) }

    fn glIsShader(gl, shader: u32) -> u8 = 0 { Ok(gl.is_shader(shader).into()) }

    fn glShaderSource(gl, shader: u32, count: i32, strings: *const *const c_char, lengths: *const i32) {
        // SAFETY: the caller gives `count` strings, and as many lengths or none.
        let (strings, lengths) = unsafe { (input(strings, count)?, input(lengths, if lengths.is_null() { 0 } else { count })?) };
        let pieces = strings.iter().enumerate().map(|(index, &string)| match lengths.get(index) {
            // SAFETY: the string has that many bytes.
            Some(&length @ 0..) => unsafe { input(string.cast(), length) },
            // SAFETY: a string without a length ends in a NUL.
            _ => unsafe { text(string) },
        });
        gl.set_shader_source(shader, pieces)
    }

    fn glCompileShader(gl, shader: u32) { gl.compile_shader(shader) }

    // The compiler keeps nothing between calls.
    fn glReleaseShaderCompiler(_gl) { Ok(()) }

    fn glShaderBinary(_gl, count: i32, _shaders: *const u32, _format: u32, _binary: *const c_void, length: i32) {
        size(count)?;
        size(length)?;
        Err(invalid_enum("there are no shader binary formats"))
    }

    fn glGetShaderiv(gl, shader: u32, parameter: u32, value: *mut i32) {
        // SAFETY: the caller gives room for the answer.
        unsafe { answer(value, &[gl.shader_parameter(shader, parameter)?]) }
    }

    fn glGetShaderInfoLog(gl, shader: u32, room: i32, length: *mut i32, log: *mut c_char) {
        // SAFETY: the caller gives `room` bytes.
        unsafe { put_text(gl.shader_log(shader)?.as_bytes(), room, length, log) }
    }

    fn glGetShaderSource(gl, shader: u32, room: i32, length: *mut i32, source: *mut c_char) {
        // SAFETY: the caller gives `room` bytes.
        unsafe { put_text(gl.shader_source(shader)?, room, length, source) }
    }

    fn glGetShaderPrecisionFormat(_gl, kind: u32, numbers: u32, range: *mut i32, precision: *mut i32) {
        let format = precision_format(typed(kind)?, numbers)?;
        // SAFETY: the caller gives room for two numbers, and for one.
        unsafe {
            output(range, 2)?.copy_from_slice(&format.range);
            put(precision, format.precision);
        }
        Ok(())
    }
}
