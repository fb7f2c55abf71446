//! Errors, strings and `glGet*`.

use core::ffi::c_char;

use super::pointers::answer;
use crate::gl::get::indexed_string;

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGetError(gl) -> u32 = 0 { Ok(gl.state.error.take().map_or(0, |code| code as u32)) }
    fn glGetString(gl, name: u32) -> *const c_char = 0 { Ok(gl.string(name)?.as_ptr()) }
    fn glGetStringi(_gl, name: u32, index: u32) -> *const c_char = 0 { Ok(indexed_string(name, index)?.as_ptr()) }
    fn glIsEnabled(gl, capability: u32) -> u8 = 0 { Ok((*gl.switch(capability)?).into()) }

    fn glGetBooleanv(gl, parameter: u32, values: *mut u8) { unsafe { answer(values, &gl.get(parameter)?) } }
    fn glGetIntegerv(gl, parameter: u32, values: *mut i32) { unsafe { answer(values, &gl.get(parameter)?) } }
    fn glGetInteger64v(gl, parameter: u32, values: *mut i64) { unsafe { answer(values, &gl.get(parameter)?) } }
    fn glGetFloatv(gl, parameter: u32, values: *mut f32) { unsafe { answer(values, &gl.get(parameter)?) } }
    fn glGetIntegeri_v(gl, parameter: u32, index: u32, value: *mut i32) {
        unsafe { answer(value, &[gl.get_indexed(parameter, index)?]) }
    }
    fn glGetInteger64i_v(gl, parameter: u32, index: u32, value: *mut i64) {
        unsafe { answer(value, &[gl.get_indexed(parameter, index)?]) }
    }
}
