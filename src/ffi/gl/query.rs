//! Queries and fences.

use core::ffi::c_void;

use super::pointers::{answer, input, output, put};
use crate::gl::enums::typed;
use crate::gl::error::size;

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glGenQueries | glGenQueriesEXT (gl, count: i32, names: *mut u32) {
        Ok(gl.state.queries.table.generate(unsafe { output(names, count) }?)?)
    }
    fn glDeleteQueries | glDeleteQueriesEXT (gl, count: i32, names: *const u32) {
        unsafe { input(names, count) }?.iter().for_each(|&name| gl.delete_query(name));
        Ok(())
    }
    fn glIsQuery | glIsQueryEXT (gl, name: u32) -> u8 = 0 { Ok(gl.state.queries.table.find(name).is_some().into()) }
    fn glBeginQuery | glBeginQueryEXT (gl, target: u32, name: u32) { gl.begin_query(typed(target)?, name) }
    fn glEndQuery | glEndQueryEXT (gl, target: u32) { gl.end_query(typed(target)?) }
    fn glGetQueryiv | glGetQueryivEXT (gl, target: u32, parameter: u32, value: *mut i32) {
        unsafe { answer(value, &[gl.state.queries.target_parameter(typed(target)?, parameter)?]) }
    }
    fn glGetQueryObjectuiv | glGetQueryObjectuivEXT (gl, name: u32, parameter: u32, value: *mut u32) {
        unsafe { answer(value, &[gl.query_parameter(name, parameter)?]) }
    }

    fn glFenceSync(gl, condition: u32, flags: u32) -> *mut c_void = 0 {
        gl.fence_sync(condition, flags).map(core::ptr::without_provenance_mut)
    }
    fn glIsSync(gl, sync: *mut c_void) -> u8 = 0 { Ok(gl.objects.syncs.find(sync.addr()).is_ok().into()) }
    fn glDeleteSync(gl, sync: *mut c_void) { gl.delete_sync(sync.addr()) }
    // A refusal is GL_WAIT_FAILED.
    fn glClientWaitSync(gl, sync: *mut c_void, flags: u32, timeout: u64) -> u32 = 0x911d {
        gl.client_wait_sync(sync.addr(), flags, timeout)
    }
    fn glWaitSync(gl, sync: *mut c_void, flags: u32, timeout: u64) { gl.wait_sync(sync.addr(), flags, timeout) }
    fn glGetSynciv(gl, sync: *mut c_void, parameter: u32, room: i32, length: *mut i32, values: *mut i32) {
        let count = size(room)?.min(1);
        let value = gl.sync_parameter(sync.addr(), parameter)?;
        unsafe { answer(values, &[value][..count as usize]).map(|()| put(length, count as i32)) }
    }
}
