//! The VirGL back end, on the host's own virglrenderer. Any message from the renderer fails a test.

#![cfg(feature = "cli")]

#[path = "../support/counting.rs"]
mod counting;
mod faults;
mod geometry;
mod outputs;
mod probe;
mod rig;
mod scenes;
mod shaders;
#[path = "../support/mod.rs"]
mod support;
mod textures;
mod traffic;
mod virtio;
