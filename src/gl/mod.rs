//! OpenGL ES 3.0, as a front end over [`Device`].
//!
//! This layer keeps names, bindings and OpenGL's errors. Storage, hazards, bounds and quotas are the device's.
//! Every context is of version 3.0, which runs programs for 2.0 unchanged.
//!
//! Each call is a method of [`Gl`], in the file of the object that it is about. It checks first and changes nothing
//! until all checks have passed. Section and table numbers are those of the specification, version 3.0.6.

mod attachment;
mod bindings;
mod blit;
mod buffer;
pub(crate) mod clear;
pub(crate) mod client;
mod compressed;
pub(crate) mod consts;
mod context;
mod copy;
pub(crate) mod debug;
pub(crate) mod draw;
pub(crate) mod enums;
pub(crate) mod error;
mod etc2;
mod feedback;
mod format;
mod framebuffer;
pub(crate) mod get;
mod levels;
pub(crate) mod limits;
mod mapping;
mod names;
pub(crate) mod pixels;
mod plan;
pub(crate) mod program;
pub(crate) mod query;
pub(crate) mod raster;
mod read;
pub(crate) mod renderbuffer;
mod sampler;
pub(crate) mod sampling;
mod state;
mod storage;
mod streams;
mod sync;
pub(crate) mod table;
mod target;
pub(crate) mod texture;
pub(crate) mod transfer;
pub(crate) mod value;
pub(crate) mod vertex_array;
mod view;

pub(crate) use context::{Context, Group, Locked, Objects};
pub(crate) use framebuffer::Surface;
pub(crate) use state::State;

use crate::device::Device;
use crate::platform::Platform;

/// A context and its share group, for the length of one call.
pub(crate) struct Gl<'a> {
    pub state: &'a mut State,
    pub objects: &'a mut Objects,
    pub device: &'a mut Device,
    /// The device's, which counts against the group's quota.
    pub platform: &'static dyn Platform,
}
