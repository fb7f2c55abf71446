//! `gfx3d` on the software and mock back ends.

#[path = "../support/drawing.rs"]
mod drawing;
mod frames;
mod objects;
mod textures;
