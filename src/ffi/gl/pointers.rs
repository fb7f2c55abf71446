//! The pointers of OpenGL's functions, as slices.

use core::ffi::c_char;

use crate::ffi::convert;
use crate::gl::client::ClientMemory;
use crate::gl::error::{Error, Result, invalid_operation, invalid_value, size};
use crate::gl::value::{Answer, Value};

const BAD_POINTER: Error = invalid_value("a pointer is null or misaligned, or a count is negative");

/// # Safety
///
/// `items` is null, or points to `count` items that outlive `'a`.
pub(super) unsafe fn input<'a, T>(items: *const T, count: impl TryInto<usize>) -> Result<&'a [T]> {
    // SAFETY: as promised above.
    unsafe { convert::list(items, count) }.ok_or(BAD_POINTER)
}

/// # Safety
///
/// `items` is null, or points to `N` items.
pub(super) unsafe fn array<T: Copy, const N: usize>(items: *const T) -> Result<[T; N]> {
    // SAFETY: as promised above.
    unsafe { convert::slice(items, N) }.and_then(<[T]>::first_chunk).copied().ok_or(BAD_POINTER)
}

/// # Safety
///
/// `items` is null, or points to `count` items that nothing else uses during `'a`.
pub(super) unsafe fn output<'a, T>(items: *mut T, count: impl TryInto<usize>) -> Result<&'a mut [T]> {
    match count.try_into().map_err(|_| BAD_POINTER)? {
        0 => Ok(&mut []),
        // SAFETY: as promised above.
        count => unsafe { convert::slice_mut(items, count) }.ok_or(BAD_POINTER),
    }
}

/// # Safety
///
/// `text` is null, or a C string that outlives `'a`.
pub(super) unsafe fn text<'a>(text: *const c_char) -> Result<&'a [u8]> {
    // SAFETY: as promised above.
    unsafe { convert::bytes(text) }.ok_or(BAD_POINTER)
}

/// Stores `value`, unless the caller gave a null pointer.
///
/// # Safety
///
/// `place` is null, or may be written.
pub(super) unsafe fn put<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: as promised above.
        unsafe { place.write_unaligned(value) }
    }
}

/// Stores the answer to a query, in the caller's type.
///
/// # Safety
///
/// `places` is null, or has room for all `values`.
pub(super) unsafe fn answer<T: Answer>(places: *mut T, values: &[Value]) -> Result {
    // SAFETY: as promised above.
    for (place, &value) in unsafe { output(places, values.len()) }?.iter_mut().zip(values) {
        *place = T::from_value(value);
    }
    Ok(())
}

/// Copies as much of `text` as fits before a NUL, and stores that length.
///
/// # Safety
///
/// `to` is null, or has `room` bytes. `length` is null, or may be written.
pub(super) unsafe fn put_text(text: &[u8], room: i32, length: *mut i32, to: *mut c_char) -> Result {
    // SAFETY: as promised above.
    unsafe {
        let to = convert::slice_mut(to, size(room)?);
        put(length, to.and_then(|to| convert::copy_text(text, to)).unwrap_or(0));
    }
    Ok(())
}

/// The memory of the program that calls.
pub(super) struct Caller(());

const NO_MEMORY: Error = invalid_operation("no buffer is bound, and the pointer is null");

impl Caller {
    /// # Safety
    ///
    /// The addresses that the call was given, and those of the client arrays that it draws from, are null or reach
    /// as far as OpenGL says that they must.
    pub unsafe fn memory() -> Self {
        Self(())
    }
}

impl ClientMemory for Caller {
    fn read(&self, address: usize, len: usize) -> Result<&[u8]> {
        // SAFETY: promised to `memory`.
        unsafe { convert::list(core::ptr::with_exposed_provenance(address), len) }.ok_or(NO_MEMORY)
    }

    fn write(&mut self, address: usize, len: usize) -> Result<&mut [u8]> {
        // SAFETY: promised to `memory`.
        unsafe { output(core::ptr::with_exposed_provenance_mut(address), len) }.map_err(|_| NO_MEMORY)
    }
}
