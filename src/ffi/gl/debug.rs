//! `KHR_debug`.

use core::ffi::{c_char, c_void};

use super::pointers::{input, output, put, put_text};
use crate::ffi::convert;
use crate::gl::consts::DONT_CARE;
use crate::gl::debug::{Callback, Debug, Header, Notice, Pattern, label};
use crate::gl::enums::{Enum, typed};
use crate::gl::error::{Result, size};

/// # Safety
///
/// `text` is null, or has `length` bytes that outlive `'a`, or with a negative length is a C string.
unsafe fn text<'a>(text: *const c_char, length: i32) -> Result<&'a [u8]> {
    // SAFETY: as promised above.
    unsafe {
        if length < 0 || text.is_null() {
            Ok(convert::bytes(text).unwrap_or_default())
        } else {
            input(text.cast(), length)
        }
    }
}

/// # Safety
///
/// As for [`put_text`].
unsafe fn put_label(label: &[u8], room: i32, length: *mut i32, to: *mut c_char) -> Result {
    // SAFETY: as promised above.
    unsafe {
        put_text(label, room, length, to)?;
        if to.is_null() {
            put(length, label.len() as i32);
        }
    }
    Ok(())
}

fn optional<T: Enum>(number: u32) -> Result<Option<T>> {
    (number != DONT_CARE).then(|| typed(number)).transpose()
}

/// Runs `call` under the context's lock, which is free again when this returns.
fn with_debug<T>(call: impl FnOnce(&mut Debug) -> Result<T>) -> Option<T> {
    let mut locked = crate::ffi::egl::thread::gl_context()?.lock();
    let result = call(&mut locked.gl().state.debug);
    result.map_err(|error| locked.refuse(error)).ok()
}

fn announce<'a>(call: impl FnOnce(&mut Debug) -> Result<Option<Notice<'a>>>) {
    if let Some(notice) = with_debug(call).flatten() {
        notice.deliver();
    }
}

unsafe extern "C" fn insert_message(source: u32, kind: u32, id: u32, severity: u32, length: i32, chars: *const c_char) {
    announce(|debug| {
        let header = Header { source: typed(source)?, kind: typed(kind)?, id, severity: typed(severity)? };
        // SAFETY: the caller's promise.
        debug.insert(header, unsafe { text(chars, length) }?)
    });
}

unsafe extern "C" fn push_group(source: u32, id: u32, length: i32, chars: *const c_char) {
    // SAFETY: the caller's promise.
    announce(|debug| debug.push_group(typed(source)?, id, unsafe { text(chars, length) }?));
}

extern "C" fn pop_group() {
    if let Some(message) = with_debug(Debug::pop_group) {
        announce(|debug| debug.insert(message.header, &message.text));
    }
}

/// The functions that call the application back, and so cannot hold the lock to their end.
pub(super) mod announcing {
    use crate::ffi::gl::{EntryPoint, find};

    pub fn entry_point(name: &[u8]) -> Option<*const ()> {
        const TABLE: &[EntryPoint] = &[
            EntryPoint { names: "glDebugMessageInsertKHR glDebugMessageInsert", function: super::insert_message as _ },
            EntryPoint { names: "glPushDebugGroupKHR glPushDebugGroup", function: super::push_group as _ },
            EntryPoint { names: "glPopDebugGroupKHR glPopDebugGroup", function: super::pop_group as _ },
        ];
        find(TABLE, name)
    }
}

// SAFETY, throughout: the caller's promise.
entry_points! {
    fn glDebugMessageControlKHR | glDebugMessageControl (
        gl, source: u32, kind: u32, severity: u32, count: i32, ids: *const u32, enabled: u8,
    ) {
        let pattern = Pattern { source: optional(source)?, kind: optional(kind)?, severity: optional(severity)? };
        gl.state.debug.control(pattern, unsafe { input(ids, count) }?, enabled != 0)
    }
    fn glDebugMessageCallbackKHR | glDebugMessageCallback (gl, callback: Option<Callback>, user: *const c_void) {
        gl.state.debug.set_callback(callback, user.expose_provenance());
        Ok(())
    }
    fn glGetPointervKHR | glGetPointerv (gl, parameter: u32, pointer: *mut *mut c_void) {
        unsafe { put(pointer, core::ptr::with_exposed_provenance_mut(gl.state.debug.pointer(parameter)?)) };
        Ok(())
    }
    fn glGetDebugMessageLogKHR | glGetDebugMessageLog (
        gl, count: u32, room: i32, sources: *mut u32, kinds: *mut u32, ids: *mut u32, severities: *mut u32,
        lengths: *mut i32, texts: *mut c_char,
    ) -> u32 = 0 {
        let mut texts = if texts.is_null() { None } else { Some(unsafe { output(texts, size(room)?) }?) };
        for index in 0..count {
            let room = texts.as_ref().map_or(usize::MAX, |texts| texts.len());
            let Some(message) = gl.state.debug.take_logged(room) else { return Ok(index) };
            let Header { source, kind, id, severity } = message.header;
            let length = message.text.len() + 1;
            let numbers = [source.to_gl(), kind.to_gl(), id, severity.to_gl(), length as u32];
            for (list, number) in [sources, kinds, ids, severities, lengths.cast()].into_iter().zip(numbers) {
                if !list.is_null() {
                    unsafe { put(list.add(index as usize), number) };
                }
            }
            if let Some(place) = texts.as_mut().and_then(|texts| texts.split_off_mut(..length)) {
                convert::copy_text(&message.text, place);
            }
        }
        Ok(count)
    }

    fn glObjectLabelKHR | glObjectLabel (gl, kind: u32, name: u32, length: i32, chars: *const c_char) {
        label::set(gl.label(kind, name)?, unsafe { text(chars, length) }?)
    }
    fn glObjectPtrLabelKHR | glObjectPtrLabel (gl, sync: *const c_void, length: i32, chars: *const c_char) {
        label::set(gl.sync_label(sync.addr())?, unsafe { text(chars, length) }?)
    }
    fn glGetObjectLabelKHR | glGetObjectLabel (gl, kind: u32, name: u32, room: i32, length: *mut i32, to: *mut c_char) {
        unsafe { put_label(gl.label(kind, name)?, room, length, to) }
    }
    fn glGetObjectPtrLabelKHR | glGetObjectPtrLabel (
        gl, sync: *const c_void, room: i32, length: *mut i32, to: *mut c_char,
    ) {
        unsafe { put_label(gl.sync_label(sync.addr())?, room, length, to) }
    }
}
