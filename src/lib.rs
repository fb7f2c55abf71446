//! GLSL and 3D graphics for hobby operating systems.

#![cfg_attr(not(any(test, feature = "std")), no_std)]

mod limits;
mod mem;
pub mod platform;

pub mod csir;
pub mod glsl;
pub mod target;

pub mod compute;
pub mod program;

mod backend;
mod soft;
pub mod virgl;

pub mod gfx3d;

#[cfg(feature = "ffi")]
mod chrisos;
#[cfg(feature = "ffi")]
mod ffi;

pub use limits::Limits;
pub use mem::{OutOfMemory, Scratch, ScratchBlock};
