//! The software back end.

mod shader;
mod simd;
mod texture;

pub(crate) use shader::{Invocation, LentTexture, Signal};
