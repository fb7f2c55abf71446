//! GLSL and 3D graphics for hobby operating systems: no global allocator, 8 KiB of stack, and safe on untrusted shaders.
//!
//! # A tour
//!
//! To draw, a kernel needs three modules:
//!
//! 1. [`platform`] is what it provides. Memory is enough; a clock, wider SIMD and other CPUs are welcome.
//! 2. [`program`] compiles GLSL into shaders, links them, and holds their uniforms.
//! 3. [`gfx3d`] keeps each app's meshes, textures and targets behind checked handles, and draws frames.
//!
//! ```
//! use chrisgfx::csir::Stage;
//! use chrisgfx::gfx3d::{Clear, Element, Gfx3d, Indices, Layout, Owner, Usage};
//! use chrisgfx::{Limits, glsl::Options, platform::Host, program::Compiler};
//!
//! let compiler = Compiler::new(Host::shared(), Options::default());
//! let vertex = compiler.compile(Stage::Vertex, "flat.vert", "attribute vec4 p; void main() { gl_Position = p; }")?;
//! let fragment = compiler.compile(Stage::Fragment, "flat.frag", "uniform vec4 c; void main() { gl_FragColor = c; }")?;
//! let program = compiler.link(&vertex, &fragment)?;
//!
//! let mut gfx = Gfx3d::new(Host::shared(), &Limits::GENERAL)?;
//! let mut app = gfx.client(Owner(1));
//! let context = app.create_context()?;
//! let (target, instance) = (app.create_target(context, 2, 1)?, app.create_instance(context, &program)?);
//! let mesh = app.create_mesh(Usage::Static)?;
//! let corners = [0.0, -3.0, 0.0, 3.0, -3.0, 0.0].map(f32::to_le_bytes);
//! let layout = Layout { stride: 8, elements: &[Element::floats(0, 2, 0)] };
//! app.upload_mesh(mesh, &layout, corners.as_flattened(), Indices::None)?;
//!
//! app.begin(context, target)?;
//! app.clear(context, &Clear::all([0.0, 0.0, 1.0, 1.0]))?;
//! app.use_program(context, instance)?;
//! program.set("c", &[1.0, 0.0, 0.0, 1.0])?;
//! app.draw(context, mesh)?;
//! app.end(context)?;
//!
//! let mut pixels = [0; 2];
//! app.read_target(target, &mut pixels)?;
//! assert_eq!(pixels, [0xffff_0000, 0xff00_00ff]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! That draws on the CPU. In a virtual machine, [`virgl`] has the driver that lets the host's GPU do it instead.
//! [`Limits`] says how much a shader, a frame and an app may ask for.
//!
//! Below those lies the compiler, which is useful on its own, and works in a [`Scratch`] block that the caller lends:
//!
//! - [`glsl`] turns source into a module, with diagnostics;
//! - [`csir`] is the intermediate representation, with a builder, a verifier and a text form;
//! - [`target`] turns a module into SPIR-V, TGSI, a saved shader, or code of your own;
//! - [`compute`] runs compute modules on the CPU.
//!
//! # Features
//!
//! A kernel turns the default features off.
//!
//! | Feature | Adds |
//! |---|---|
//! | `std` | `platform::Host`, for ordinary programs |
//! | `virglrenderer` | `virgl::HostRenderer`, which loads the host's virglrenderer |
//! | `cli` (default) | The `chrisgfx` command |
//! | `ffi` | The C symbols and, without `std`, a panic handler: for the libraries that C links |
//! | `gles` | With `ffi`, the C functions of OpenGL ES 3.0 and EGL, which Rust reaches through `glow` |

#![cfg_attr(not(any(test, feature = "std")), no_std)]
// The layers below OpenGL can do more than `gfx3d` asks of them. The full build finds what nothing uses.
#![cfg_attr(not(all(feature = "gles", feature = "ffi")), allow(dead_code))]
// The kernel archive is built for size, but for the lane code.
#![cfg_attr(optimized_for_size, feature(optimize_attribute))]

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

mod device;
pub mod gfx3d;

#[cfg(all(feature = "gles", feature = "ffi"))]
mod gl;

#[cfg(all(feature = "gles", feature = "ffi"))]
mod egl;

#[cfg(feature = "ffi")]
mod chrisos;
#[cfg(feature = "ffi")]
mod ffi;

pub use limits::Limits;
pub use mem::{OutOfMemory, Scratch, ScratchBlock};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
