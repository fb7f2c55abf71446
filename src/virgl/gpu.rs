//! What the back end asks of a virtio-gpu device.

#![allow(unsafe_code)]

use core::ptr::NonNull;

use zerocopy::{Immutable, IntoBytes};

/// The most words in one [`Gpu::submit`]. With its header, the request fills 16 KiB.
pub const MAX_SUBMIT_WORDS: usize = (16384 - 32) / 4;

/// Why a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.reason())]
#[non_exhaustive]
pub enum GpuError {
    /// The device, or its driver, does not do this.
    Unsupported,
    /// There is no DMA memory, or no id, left.
    Exhausted,
    /// The device, or its driver, answered with an error.
    Refused,
    /// The answer fits no request.
    Garbled,
    /// No answer came in time. The device may still carry out the request.
    Timeout,
    /// The device has stopped, and says so in its status.
    NeedsReset,
}

impl GpuError {
    pub(crate) const fn reason(self) -> &'static str {
        match self {
            Self::Unsupported => "the device lacks a feature",
            Self::Exhausted => "the device has no memory or ids left",
            Self::Refused => "the device refused a request",
            Self::Garbled => "the device sent a reply that makes no sense",
            Self::Timeout => "the device did not answer in time",
            Self::NeedsReset => "the device needs a reset",
        }
    }
}

/// A rendering context of the device. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContextId(pub u32);

/// A buffer or texture of the device. It is never 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceId(pub u32);

/// The fields of `RESOURCE_CREATE_3D` after the id, with the protocol's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, IntoBytes, Immutable)]
#[repr(C)]
pub struct ResourceInfo {
    /// A buffer, or the shape of a texture.
    pub target: u32,
    /// How its texels are stored.
    pub format: u32,
    /// What it is used for.
    pub bind: u32,
    /// Texels across, or the bytes of a buffer.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Slices of a volume.
    pub depth: u32,
    /// Layers or cube faces.
    pub array_size: u32,
    /// Its smallest mipmap level.
    pub last_level: u32,
    /// Samples per texel, or 0.
    pub samples: u32,
    /// Bit 0 puts row 0 on top.
    pub flags: u32,
}

/// Which way a [`Transfer`] goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the backing into the resource.
    ToHost,
    /// From the resource into the backing.
    FromHost,
}

/// A rectangle in one layer of a resource. Its first texel is at the start of the backing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Transfer {
    /// The first column, or byte of a buffer.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The layer, face or slice.
    pub z: u32,
    /// How many columns, or bytes of a buffer.
    pub width: u32,
    /// How many rows.
    pub height: u32,
    /// The mipmap level.
    pub level: u32,
    /// The bytes from one row of the backing to the next.
    pub stride: u32,
}

/// Memory that both the processor and the device reach. Dropping it leaks it: see [`Gpu::free_dma`].
#[derive(Debug)]
pub struct Dma {
    memory: NonNull<[u8]>,
    id: u64,
}

// SAFETY: the value owns its memory.
unsafe impl Send for Dma {}

impl Dma {
    /// A block that its [`Gpu`] knows by `id`, such as its physical address.
    ///
    /// # Safety
    ///
    /// `memory` is initialised, and valid for reads and writes until [`Gpu::free_dma`] takes the value back. Nothing
    /// else uses it, but for the device while it carries out a request.
    pub const unsafe fn new(memory: NonNull<[u8]>, id: u64) -> Self {
        Self { memory, id }
    }

    pub(super) const fn empty() -> Self {
        Self { memory: NonNull::slice_from_raw_parts(NonNull::dangling(), 0), id: 0 }
    }

    /// Where the processor finds it.
    pub const fn memory(&self) -> NonNull<[u8]> {
        self.memory
    }

    /// The number that it was made with.
    pub const fn id(&self) -> u64 {
        self.id
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: as `new` was promised. The back end keeps off the parts that requests under way use.
        unsafe { self.memory.as_mut() }
    }
}

/// The control commands of virtio-gpu.
///
/// Each call returns when the device has answered, or with [`GpuError::Timeout`] at a deadline. The device carries out
/// requests in order. An `Ok` need not mean that one worked, since QEMU says so of nearly all: the back end checks.
///
/// A resource that is [refused](GpuError::Refused) fails only the call that needs it. A driver that is busy waits.
pub trait Gpu: Send {
    /// Copies as much as fits of VirGL's capset 2, or else 1, to the start of `capset`.
    /// A device without VirGL gives [`GpuError::Unsupported`].
    fn read_capset(&mut self, capset: &mut [u8]) -> Result<(), GpuError>;

    /// A block of at least `bytes` bytes.
    fn allocate_dma(&mut self, bytes: usize) -> Result<Dma, GpuError>;

    /// Takes a block back.
    ///
    /// # Safety
    ///
    /// The block came from this device, and every resource that it backed has been destroyed.
    unsafe fn free_dma(&mut self, dma: Dma);

    /// `CTX_CREATE`, with a free id.
    fn create_context(&mut self) -> Result<ContextId, GpuError>;

    /// `CTX_DESTROY`.
    fn destroy_context(&mut self, context: ContextId) -> Result<(), GpuError>;

    /// `RESOURCE_CREATE_3D`, with a free id, and `RESOURCE_ATTACH_BACKING` with the whole block. Many resources share
    /// one block, which may be smaller than they are. A failure leaves no resource behind.
    fn create_resource(&mut self, info: &ResourceInfo, backing: &Dma) -> Result<ResourceId, GpuError>;

    /// `RESOURCE_UNREF`. The backing stays allocated.
    fn destroy_resource(&mut self, resource: ResourceId) -> Result<(), GpuError>;

    /// `CTX_ATTACH_RESOURCE`.
    fn attach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError>;

    /// `CTX_DETACH_RESOURCE`.
    fn detach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError>;

    /// `SUBMIT_3D`, of at most [`MAX_SUBMIT_WORDS`]. With `fence`, it waits until the GPU has done all work so far.
    fn submit(&mut self, context: ContextId, commands: &[u32], fence: bool) -> Result<(), GpuError>;

    /// `TRANSFER_TO_HOST_3D` or `TRANSFER_FROM_HOST_3D`, with a depth of 1, and an offset and a layer stride of 0.
    /// It returns when the texels have moved, which only a fence makes sure of.
    fn transfer(
        &mut self,
        context: ContextId,
        resource: ResourceId,
        direction: Direction,
        transfer: &Transfer,
    ) -> Result<(), GpuError>;

    /// `SET_SCANOUT` of scanout 0 to a whole resource, then `RESOURCE_FLUSH`.
    fn show(&mut self, _resource: ResourceId, _width: u32, _height: u32) -> Result<(), GpuError> {
        Err(GpuError::Unsupported)
    }

    /// Gives scanout 0 back to what it showed before the first [`show`](Self::show).
    fn show_primary(&mut self) -> Result<(), GpuError> {
        Err(GpuError::Unsupported)
    }

    /// `GET_DISPLAY_INFO`: the width and the height that scanout 0 prefers.
    fn display_size(&mut self) -> Result<(u32, u32), GpuError> {
        Err(GpuError::Unsupported)
    }

    /// `RESOURCE_CREATE_2D` in `B8G8R8X8`, with a free id, and `RESOURCE_ATTACH_BACKING`: for frames drawn in software.
    fn create_picture(&mut self, _width: u32, _height: u32, _backing: &Dma) -> Result<ResourceId, GpuError> {
        Err(GpuError::Unsupported)
    }

    /// `TRANSFER_TO_HOST_2D` of a whole picture, with a fence.
    fn update_picture(&mut self, _picture: ResourceId, _width: u32, _height: u32) -> Result<(), GpuError> {
        Err(GpuError::Unsupported)
    }
}
