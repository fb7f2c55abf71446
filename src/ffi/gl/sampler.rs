//! Sampler objects.

use super::pointers::{answer, array, input, output};

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGenSamplers(gl, count: i32, names: *mut u32) { gl.generate_samplers(unsafe { output(names, count) }?) }
    fn glDeleteSamplers(gl, count: i32, names: *const u32) {
        unsafe { input(names, count) }?.iter().for_each(|&name| gl.delete_sampler(name));
        Ok(())
    }
    fn glIsSampler(gl, name: u32) -> u8 = 0 { Ok(gl.objects.samplers.find(name).is_some().into()) }
    fn glBindSampler(gl, unit: u32, name: u32) { gl.bind_sampler(unit, name) }

    fn glSamplerParameteri(gl, name: u32, parameter: u32, value: i32) { gl.sampler(name)?.set(parameter, value.into()) }
    fn glSamplerParameterf(gl, name: u32, parameter: u32, value: f32) { gl.sampler(name)?.set(parameter, value.into()) }
    fn glSamplerParameteriv(gl, name: u32, parameter: u32, value: *const i32) {
        gl.sampler(name)?.set(parameter, unsafe { array::<_, 1>(value) }?[0].into())
    }
    fn glSamplerParameterfv(gl, name: u32, parameter: u32, value: *const f32) {
        gl.sampler(name)?.set(parameter, unsafe { array::<_, 1>(value) }?[0].into())
    }
    fn glGetSamplerParameteriv(gl, name: u32, parameter: u32, value: *mut i32) {
        unsafe { answer(value, &[gl.sampler(name)?.get(parameter)?]) }
    }
    fn glGetSamplerParameterfv(gl, name: u32, parameter: u32, value: *mut f32) {
        unsafe { answer(value, &[gl.sampler(name)?.get(parameter)?]) }
    }
}
