//! OpenGL ES, as a Rust program uses it. Each test states its pixels, and runs in software and on VirGL.

#![cfg(all(feature = "ffi", feature = "gles"))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "every function of OpenGL is unsafe")]

#[path = "../support/egl.rs"]
mod egl;

mod blit;
mod buffers;
mod clear;
mod errors;
mod feedback;
mod formats;
mod framebuffers;
mod harness;
mod levels;
mod lifetime;
mod multisampling;
mod occlusion;
mod pixels;
mod primitives;
mod programs;
mod state;
mod textures;
mod uniform_blocks;
mod vertex_arrays;
