//! EGL's C functions, which Khronos's headers declare, and those that `chrisgfx_egl.h` documents.

/// Defines C functions, and `FUNCTIONS`, which lists them.
///
/// In `fn eglName(argument: Type) -> Type { body }`, the body gives a `Result`. Its error is kept for `eglGetError`,
/// and the function then returns the default of its type, which is `EGL_FALSE` or null.
macro_rules! entry_points {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $returned:ty $body:block)*) => {
        $(export! {
            fn $name($($argument: $type),*) -> $returned {
                let result: $crate::egl::Result<$returned> = (|| $body)();
                $crate::ffi::egl::thread::set_error(result.as_ref().err().copied());
                result.unwrap_or_default()
            }
        })*

        pub(super) const FUNCTIONS: &[$crate::ffi::egl::Function] =
            &[$($crate::ffi::egl::Function { name: stringify!($name), address: $name::call as *const () }),*];
    };
}

mod context;
mod display;
#[cfg(all(feature = "std", target_os = "linux"))]
mod loader;
#[cfg(feature = "std")]
mod process;
mod settings;
mod surface;
pub(super) mod thread;

use core::ffi::c_char;

use super::convert;
use crate::egl::consts::{NONE, SUCCESS};
use crate::egl::{Attribute, Attributes, Error, Result};

/// An `EGLBoolean`.
#[derive(Default)]
#[repr(transparent)]
pub struct Boolean(u32);

const DONE: Result<Boolean> = Ok(Boolean(1));

pub(super) struct Function {
    name: &'static str,
    address: *const (),
}

fn functions() -> impl Iterator<Item = &'static Function> {
    const GET_ERROR: &[Function] = &[Function { name: "eglGetError", address: eglGetError::call as *const () }];
    [GET_ERROR, FUNCTIONS, display::FUNCTIONS, context::FUNCTIONS, surface::FUNCTIONS].into_iter().flatten()
}

/// # Safety
///
/// `list` is null, or pairs of numbers and then `EGL_NONE`, which outlive `'a`.
unsafe fn attributes<'a>(list: *const i32) -> Result<Attributes<'a>> {
    if list.is_null() {
        return Ok(&[]);
    }
    // SAFETY: as promised above.
    unsafe {
        let pairs = (0..).take_while(|pair| list.add(2 * pair).read_unaligned() != NONE).count();
        convert::list(list.cast::<Attribute>(), pairs).ok_or(Error::BadParameter)
    }
}

fn answer(place: Option<&mut i32>, value: i32) -> Result<Boolean> {
    *place.ok_or(Error::BadParameter)? = value;
    DONE
}

export! {
    fn eglGetError() -> i32 {
        thread::take_error().map_or(SUCCESS, core::num::NonZeroI32::get)
    }
}

entry_points! {
    fn eglGetProcAddress(name: *const c_char) -> *const () {
        // SAFETY: the caller's promise.
        let name = unsafe { convert::bytes(name) }.unwrap_or_default();
        let ours = functions().find(|function| function.name.as_bytes() == name).map(|function| function.address);
        Ok(ours.or_else(|| super::gl::proc_address(name)).unwrap_or_default())
    }
}
