//! Drawing on the host's GPU: VirGL over virtio-gpu.
//!
//! The back end encodes Gallium commands, and hands them to a [`Gpu`]. There are three:
//!
//! - [`VirtioGpu`] drives the device itself.
//! - A kernel that already drives it implements the trait, or fills in the C API's callbacks.
//! - `HostRenderer`, with the feature `virglrenderer`, calls the library that QEMU would call.
//!
//! Whatever is drawn, the back end takes one context, one block of DMA memory, a resource for each image and buffer,
//! and a few resources for itself.

mod attributes;
mod batch;
mod blit;
mod budget;
mod buffers;
mod caps;
mod clear;
mod device;
mod draw;
mod formats;
mod framebuffer;
mod gpu;
#[cfg(feature = "virglrenderer")]
mod host;
mod images;
mod loops;
mod objects;
mod programs;
mod protocol;
mod queries;
mod renderer;
mod samplers;
mod screen;
mod session;
mod state;
mod stopwatch;
mod upload;
mod virtio;

pub(crate) use device::{Counters, Device};
pub use gpu::{ContextId, Direction, Dma, Gpu, GpuError, MAX_SUBMIT_WORDS, ResourceId, ResourceInfo, Transfer};
#[cfg(feature = "virglrenderer")]
pub use host::{HostError, HostRenderer, Messages};
pub(crate) use session::{Session, Tables};
pub(crate) use stopwatch::Stopwatch;
pub use virtio::VirtioGpu;
