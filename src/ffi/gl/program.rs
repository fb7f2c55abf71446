//! Program objects, and what they say about their interface.

use core::ffi::{c_char, c_void};

use super::pointers::{answer, input, output, put, put_text, text};
use crate::gl::consts::{INVALID_INDEX, UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES};
use crate::gl::enums::typed;
use crate::gl::error::{Result, invalid_operation, size};
use crate::gl::program::Variable;

/// Where the caller wants a variable described. Any pointer may be null.
struct Description {
    room: i32,
    length: *mut i32,
    elements: *mut i32,
    ty: *mut u32,
    name: *mut c_char,
}

impl Description {
    /// # Safety
    ///
    /// `name` has `room` bytes, and the other pointers may be written.
    unsafe fn fill(self, variable: Variable) -> Result {
        // SAFETY: as promised above.
        unsafe {
            put_text(variable.name.as_bytes(), self.room, self.length, self.name)?;
            put(self.elements, variable.elements.cast_signed());
            put(self.ty, variable.ty);
        }
        Ok(())
    }
}

fn or_minus_one(location: Option<u32>) -> i32 {
    location.map_or(-1, u32::cast_signed)
}

entry_points! {
    fn glCreateProgram(gl) -> u32 = 0 { gl.create_program() }

    fn glDeleteProgram(gl, program: u32) { gl.delete_program(program) }

    fn glIsProgram(gl, program: u32) -> u8 = 0 { Ok(gl.is_program(program).into()) }

    fn glAttachShader(gl, program: u32, shader: u32) { gl.attach_shader(program, shader) }

    fn glDetachShader(gl, program: u32, shader: u32) { gl.detach_shader(program, shader) }

    fn glBindAttribLocation(gl, program: u32, location: u32, name: *const c_char) {
        // SAFETY: the caller gives a C string.
        gl.bind_attribute_location(program, location, unsafe { text(name) }?)
    }

    fn glTransformFeedbackVaryings(gl, program: u32, count: i32, names: *const *const c_char, mode: u32) {
        // SAFETY: the caller gives `count` C strings.
        let names = unsafe { input(names, count)?.iter().map(|&name| text(name)) };
        gl.set_captured_varyings(program, names, typed(mode)?)
    }

    fn glProgramParameteri(gl, program: u32, parameter: u32, value: i32) {
        gl.set_program_parameter(program, parameter, value)
    }

    fn glLinkProgram(gl, program: u32) { gl.link_program(program) }

    fn glValidateProgram(gl, program: u32) { gl.validate_program(program) }

    fn glUseProgram(gl, program: u32) { gl.use_program(program) }

    fn glProgramBinary(gl, program: u32, _format: u32, _binary: *const c_void, _length: i32) {
        gl.load_program_binary(program)
    }

    fn glGetProgramBinary(gl, program: u32, room: i32, length: *mut i32, _format: *mut u32, _binary: *mut c_void) {
        gl.objects.programs.find_program(program)?;
        size(room)?;
        // SAFETY: the caller gives room for a length, or null.
        unsafe { put(length, 0) };
        Err(invalid_operation("there are no program binary formats"))
    }

    fn glGetProgramiv(gl, program: u32, parameter: u32, value: *mut i32) {
        // SAFETY: the caller gives room for the answer.
        unsafe { answer(value, &[gl.program_parameter(program, parameter)?]) }
    }

    fn glGetProgramInfoLog(gl, program: u32, room: i32, length: *mut i32, log: *mut c_char) {
        // SAFETY: the caller gives `room` bytes.
        unsafe { put_text(gl.program_log(program)?.as_bytes(), room, length, log) }
    }

    fn glGetAttachedShaders(gl, program: u32, room: i32, count: *mut i32, shaders: *mut u32) {
        let mut attached = gl.attached_shaders(program)?;
        attached.truncate(size(room)? as usize);
        // SAFETY: the caller gives room for `room` names, and for a count or none.
        unsafe {
            output(shaders, attached.len())?.copy_from_slice(&attached);
            put(count, attached.len() as i32);
        }
        Ok(())
    }

    fn glGetActiveAttrib(
        gl, program: u32, index: u32, room: i32, length: *mut i32, elements: *mut i32, ty: *mut u32, name: *mut c_char,
    ) {
        // SAFETY: the caller gives `room` bytes, and room for the numbers.
        unsafe { Description { room, length, elements, ty, name }.fill(gl.active_attribute(program, index)?) }
    }

    fn glGetActiveUniform(
        gl, program: u32, index: u32, room: i32, length: *mut i32, elements: *mut i32, ty: *mut u32, name: *mut c_char,
    ) {
        // SAFETY: the caller gives `room` bytes, and room for the numbers.
        unsafe { Description { room, length, elements, ty, name }.fill(gl.active_uniform(program, index)?) }
    }

    fn glGetTransformFeedbackVarying(
        gl, program: u32, index: u32, room: i32, length: *mut i32, elements: *mut i32, ty: *mut u32, name: *mut c_char,
    ) {
        // SAFETY: the caller gives `room` bytes, and room for the numbers.
        unsafe { Description { room, length, elements, ty, name }.fill(gl.captured_varying(program, index)?) }
    }

    fn glGetAttribLocation(gl, program: u32, name: *const c_char) -> i32 = -1 {
        // SAFETY: the caller gives a C string.
        gl.attribute_location(program, unsafe { text(name) }?).map(or_minus_one)
    }

    fn glGetFragDataLocation(gl, program: u32, name: *const c_char) -> i32 = -1 {
        // SAFETY: the caller gives a C string.
        gl.color_location(program, unsafe { text(name) }?).map(or_minus_one)
    }

    fn glGetUniformLocation(gl, program: u32, name: *const c_char) -> i32 = -1 {
        // SAFETY: the caller gives a C string.
        gl.uniform_location(program, unsafe { text(name) }?).map(or_minus_one)
    }

    fn glGetUniformIndices(gl, program: u32, count: i32, names: *const *const c_char, indices: *mut u32) {
        gl.objects.programs.find_program(program)?;
        // SAFETY: the caller gives `count` C strings, and room for as many indices.
        unsafe {
            for (&name, index) in input(names, count)?.iter().zip(output(indices, count)?) {
                *index = gl.uniform_index(program, text(name)?)?.unwrap_or(INVALID_INDEX);
            }
        }
        Ok(())
    }

    fn glGetActiveUniformsiv(gl, program: u32, count: i32, indices: *const u32, parameter: u32, values: *mut i32) {
        // SAFETY: the caller gives `count` indices, and room for as many answers.
        unsafe { gl.uniform_parameters(program, input(indices, count)?, parameter, output(values, count)?) }
    }

    fn glGetUniformBlockIndex(gl, program: u32, name: *const c_char) -> u32 = 0xFFFF_FFFF {
        // SAFETY: the caller gives a C string.
        Ok(gl.block_index(program, unsafe { text(name) }?)?.unwrap_or(INVALID_INDEX))
    }

    fn glGetActiveUniformBlockName(gl, program: u32, index: u32, room: i32, length: *mut i32, name: *mut c_char) {
        // SAFETY: the caller gives `room` bytes.
        unsafe { put_text(gl.block_name(program, index)?.as_bytes(), room, length, name) }
    }

    fn glGetActiveUniformBlockiv(gl, program: u32, index: u32, parameter: u32, values: *mut i32) {
        if parameter != UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES {
            // SAFETY: the caller gives room for the answer.
            return unsafe { answer(values, &[gl.block_parameter(program, index, parameter)?]) };
        }
        let members = gl.block_members(program, index)?;
        // SAFETY: the caller gives room for an index of each member.
        for (place, member) in unsafe { output(values, members.clone().count()) }?.iter_mut().zip(members) {
            *place = member.cast_signed();
        }
        Ok(())
    }
}
