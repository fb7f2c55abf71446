//! Compiling, linking, reflection and uniform values.
//!
//! A [`Compiler`] makes a [`Shader`] from GLSL, CSIR or a saved file, and links two of them into a [`Program`], which
//! holds its uniforms and describes itself through a [`Reflection`]. All three can be dropped in any order.

mod compiler;
mod conventions;
mod error;
mod executable;
mod link;
mod linked;
mod options;
mod reflection;
mod shader;
mod uniforms;

pub use compiler::Compiler;
pub use error::{Error, UniformError};
pub(crate) use executable::WORD_BYTES;
pub(crate) use executable::{Capture, CapturedOutput, Executable, OutputSource, PerStage, STAGES, Slot, StageCode};
pub use linked::Program;
pub(crate) use linked::TEXTURE_UNITS;
pub(crate) use options::{AttributeBinding, CaptureMode, Interface, LinkOptions};
pub(crate) use reflection::split_subscript;
pub use reflection::{Attribute, Block, Reflection, SamplerUniform, Uniform, UniformLocation, Varying};
pub use shader::Shader;
#[cfg(all(feature = "gles", feature = "ffi"))]
pub(crate) use {reflection::UniformEntry, uniforms::Uniforms};
