//! `gfx3d` on the software and mock back ends.

#[path = "../support/counting.rs"]
mod counting;
#[path = "../support/drawing.rs"]
mod drawing;
mod frames;
mod lost_work;
mod objects;
mod owners;
mod textures;
mod versions;
