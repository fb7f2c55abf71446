//! ChrisOS's `sh_*` and `gfx3d_*` functions, with their signatures, layouts and return values.

mod backend;
mod frame;
mod guest;
pub(super) mod objects;
mod reflection;
pub(super) mod shader;
mod soft;
