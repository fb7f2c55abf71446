//! The C symbols. `chrisgfx.h` is generated from them, so their doc comments are written for C.
//!
//! `chrisos` has ChrisOS's `sh_*` and `gfx3d_*`, `chrisgfx` the `chrisgfx_*` functions, and `gpu` those that reach a
//! device. They only convert: the objects that they work on are the statics of `state`.
//!
//! # Safety
//!
//! Every function has one contract, which the `SAFETY` comments call the caller's promise: a pointer is null, or is
//! aligned and points to what its documentation says, for as long as the call lasts.

#![allow(unsafe_code)]

/// Exports a function of Khronos's, whose body is also at `name::call`.
///
/// That is the address to hand out. The dynamic loader may bind the exported name to another library of the process,
/// as when SDL has loaded `libGL`.
#[cfg(feature = "gles")]
macro_rules! export {
    (fn $name:ident($($argument:ident: $type:ty),*) $(-> $returned:ty)? $body:block) => {
        #[allow(non_camel_case_types)]
        enum $name {}

        impl $name {
            #[inline(never)]
            #[allow(unused_mut, clippy::too_many_arguments, clippy::redundant_closure_call)]
            unsafe extern "C" fn call($($argument: $type),*) $(-> $returned)? $body
        }

        #[unsafe(no_mangle)]
        #[allow(non_snake_case, clippy::too_many_arguments)]
        pub unsafe extern "C" fn $name($($argument: $type),*) $(-> $returned)? {
            // SAFETY: the caller's promise.
            unsafe { $name::call($($argument),*) }
        }
    };
}

mod chrisgfx;
mod chrisos;
mod convert;
#[cfg(feature = "gles")]
mod egl;
#[cfg(feature = "gles")]
mod gl;
mod gpu;
mod hooks;
mod state;
