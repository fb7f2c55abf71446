//! The software back end.

mod shader;
mod simd;
mod texture;
