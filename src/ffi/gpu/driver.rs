//! A GPU that the kernel drives.

use core::ffi::{c_int, c_void};
use core::ptr::{self, NonNull};
use core::time::Duration;

use crate::ffi::convert::status;
use crate::ffi::hooks::Hooked;
use crate::ffi::state::{self, BAD_ARGUMENT, noted, with_gfx};
use crate::virgl::{ContextId, Direction, Dma, Gpu, GpuError, ResourceId, ResourceInfo, Stopwatch, Transfer};

/// As in the header.
const CHRISGFX_GPU_TIMEOUT: c_int = -110;

/// The fields of `RESOURCE_CREATE_3D` after the resource's id.
#[repr(C)]
pub struct ChrisgfxResource {
    pub target: u32,
    pub format: u32,
    pub bind: u32,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub array_size: u32,
    pub last_level: u32,
    pub nr_samples: u32,
    pub flags: u32,
}

/// The fields of a 3D transfer. Its depth is 1, and its offset and layer stride are 0.
#[repr(C)]
pub struct ChrisgfxTransfer {
    pub resource: u32,
    pub x: u32,
    pub y: u32,
    pub z: u32,
    pub width: u32,
    pub height: u32,
    pub level: u32,
    pub stride: u32,
}

/// The control commands of a virtio-gpu device that the kernel drives itself.
///
/// Each callback returns when the device has answered or a deadline has passed, with 0 for success. They are called
/// one at a time, on any CPU, and may not call into chrisgfx. The kernel hands out ids, and all that chrisgfx creates
/// may have one owner. chrisgfx takes one DMA block of 1 MiB, one context (two for a moment), a resource for each mesh
/// and texture, two for each target, and a few for itself.
///
/// A callback that fails may only have been busy, so it is called again: for up to a second, or for a resource until
/// the driver has refused it while taking other requests. That resource then fails only the call that needs it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ChrisgfxGpu {
    /// Copies at most `bytes` bytes of capset 2, or else of capset 1. It fails if there is no VirGL.
    pub read_capset: Option<unsafe extern "C" fn(capset: *mut u8, bytes: usize) -> c_int>,
    /// A block of DMA memory, or NULL. `*dma` takes any number that the kernel knows it by.
    pub allocate_dma: Option<unsafe extern "C" fn(bytes: usize, dma: *mut u64) -> *mut c_void>,
    /// Takes a block back. After a loss, one that the device may still write never comes back.
    pub free_dma: Option<extern "C" fn(dma: u64)>,
    /// `CTX_CREATE`.
    pub create_context: Option<unsafe extern "C" fn(context: *mut u32) -> c_int>,
    /// `CTX_DESTROY`.
    pub destroy_context: Option<extern "C" fn(context: u32) -> c_int>,
    /// `RESOURCE_CREATE_3D`, backed by the first `bytes` bytes of `dma`. All resources share that block, and may be
    /// larger than it. A failure leaves no resource behind.
    pub create_resource: Option<
        unsafe extern "C" fn(info: *const ChrisgfxResource, dma: u64, bytes: usize, resource: *mut u32) -> c_int,
    >,
    /// `RESOURCE_UNREF`. The DMA block stays.
    pub destroy_resource: Option<extern "C" fn(resource: u32) -> c_int>,
    /// `CTX_ATTACH_RESOURCE`.
    pub attach: Option<extern "C" fn(context: u32, resource: u32) -> c_int>,
    /// `CTX_DETACH_RESOURCE`.
    pub detach: Option<extern "C" fn(context: u32, resource: u32) -> c_int>,
    /// `SUBMIT_3D` of at most 4088 words. If `fence` is not 0, it waits until the GPU has done them.
    pub submit: Option<unsafe extern "C" fn(context: u32, words: *const u32, count: u32, fence: c_int) -> c_int>,
    /// `TRANSFER_TO_HOST_3D`, or if `to_host` is 0 `TRANSFER_FROM_HOST_3D`. It waits until the bytes have moved.
    pub transfer:
        Option<unsafe extern "C" fn(context: u32, to_host: c_int, transfer: *const ChrisgfxTransfer) -> c_int>,
    /// `SET_SCANOUT` of scanout 0 to the whole resource, then `RESOURCE_FLUSH`. May be NULL.
    pub show: Option<extern "C" fn(resource: u32, width: u32, height: u32) -> c_int>,
    /// Puts the kernel's own resource back on scanout 0. May be NULL.
    pub show_primary: Option<extern "C" fn() -> c_int>,
    /// The size of scanout 0. May be NULL.
    pub display_size: Option<unsafe extern "C" fn(width: *mut u32, height: *mut u32) -> c_int>,
}

/// How long a driver may stay busy.
const PATIENCE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

/// Calls a callback once, if there is one.
fn call_once<F>(callback: Option<F>, call: impl FnOnce(F) -> c_int) -> Result<(), GpuError> {
    match call(callback.ok_or(GpuError::Unsupported)?) {
        0 => Ok(()),
        CHRISGFX_GPU_TIMEOUT => Err(GpuError::Timeout),
        _ => Err(GpuError::Refused),
    }
}

/// Calls it until it succeeds. A driver such as ChrisOS's gives the same answer when it is busy as when it fails.
fn call<F: Copy>(callback: Option<F>, mut call: impl FnMut(F) -> c_int) -> Result<(), GpuError> {
    persist(&mut || call_once(callback, &mut call))
}

fn persist(request: &mut dyn FnMut() -> Result<(), GpuError>) -> Result<(), GpuError> {
    let mut watch = Stopwatch::start(&Hooked);
    loop {
        let result = request();
        let waited = watch.elapsed();
        if result != Err(GpuError::Refused) || waited > PATIENCE {
            return result;
        }
        while watch.elapsed() <= waited + waited.min(LONGEST_PAUSE) {
            watch.relax();
        }
    }
}

fn checked(id: u32) -> Result<u32, GpuError> {
    if id == 0 { Err(GpuError::Garbled) } else { Ok(id) }
}

struct Driver {
    callbacks: ChrisgfxGpu,
    /// The newest context.
    context: ContextId,
}

impl Gpu for Driver {
    fn read_capset(&mut self, capset: &mut [u8]) -> Result<(), GpuError> {
        // SAFETY: that many bytes may be written.
        let read = call_once(self.callbacks.read_capset, |read| unsafe { read(capset.as_mut_ptr(), capset.len()) });
        read.or(Err(GpuError::Unsupported))
    }

    fn allocate_dma(&mut self, bytes: usize) -> Result<Dma, GpuError> {
        let (allocate, mut id) = (self.callbacks.allocate_dma.ok_or(GpuError::Unsupported)?, 0);
        // SAFETY: the caller's promise: the block has that size, and is ours until `free_dma`.
        unsafe {
            let start = NonNull::new(allocate(bytes, &mut id).cast::<u8>()).ok_or(GpuError::Exhausted)?;
            start.write_bytes(0, bytes);
            Ok(Dma::new(NonNull::slice_from_raw_parts(start, bytes), id))
        }
    }

    unsafe fn free_dma(&mut self, dma: Dma) {
        self.callbacks.free_dma.inspect(|free| free(dma.id()));
    }

    fn create_context(&mut self) -> Result<ContextId, GpuError> {
        let mut id = 0;
        // SAFETY: the id may be written.
        call(self.callbacks.create_context, |create| unsafe { create(&mut id) })?;
        self.context = ContextId(checked(id)?);
        Ok(self.context)
    }

    fn destroy_context(&mut self, context: ContextId) -> Result<(), GpuError> {
        call(self.callbacks.destroy_context, |destroy| destroy(context.0))
    }

    fn create_resource(&mut self, info: &ResourceInfo, backing: &Dma) -> Result<ResourceId, GpuError> {
        const NO_OPERATION: u32 = 0;
        const { assert!(size_of::<ResourceInfo>() == size_of::<ChrisgfxResource>()) };
        let (info, dma, bytes) = (ptr::from_ref(info).cast(), backing.id(), backing.memory().len());
        // A refusal may be meant, and must then be quick. It is believed once it follows on requests that were taken.
        for tries in [1, 2, 4] {
            if tries > 1 {
                self.submit(self.context, &[NO_OPERATION], false)?;
            }
            for _ in 0..tries {
                let mut id = 0;
                // SAFETY: both structs are the protocol's ten words, and the id may be written.
                match call_once(self.callbacks.create_resource, |create| unsafe { create(info, dma, bytes, &mut id) }) {
                    Err(GpuError::Refused) => {}
                    result => return result.and(checked(id)).map(ResourceId),
                }
            }
        }
        Err(GpuError::Refused)
    }

    fn destroy_resource(&mut self, resource: ResourceId) -> Result<(), GpuError> {
        call(self.callbacks.destroy_resource, |destroy| destroy(resource.0))
    }

    fn attach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        call(self.callbacks.attach, |attach| attach(context.0, resource.0))
    }

    fn detach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        call(self.callbacks.detach, |detach| detach(context.0, resource.0))
    }

    fn submit(&mut self, context: ContextId, commands: &[u32], fence: bool) -> Result<(), GpuError> {
        // SAFETY: that many words may be read.
        call(self.callbacks.submit, |submit| unsafe {
            submit(context.0, commands.as_ptr(), commands.len() as u32, fence.into())
        })
    }

    fn transfer(
        &mut self,
        context: ContextId,
        resource: ResourceId,
        direction: Direction,
        transfer: &Transfer,
    ) -> Result<(), GpuError> {
        let Transfer { x, y, z, width, height, level, stride } = *transfer;
        let fields = ChrisgfxTransfer { resource: resource.0, x, y, z, width, height, level, stride };
        // SAFETY: the fields may be read.
        call(self.callbacks.transfer, |transfer| unsafe {
            transfer(context.0, (direction == Direction::ToHost).into(), &fields)
        })
    }

    fn show(&mut self, resource: ResourceId, width: u32, height: u32) -> Result<(), GpuError> {
        call(self.callbacks.show, |show| show(resource.0, width, height))
    }

    fn show_primary(&mut self) -> Result<(), GpuError> {
        call(self.callbacks.show_primary, |show| show())
    }

    fn display_size(&mut self) -> Result<(u32, u32), GpuError> {
        let (mut width, mut height) = (0, 0);
        // SAFETY: both may be written.
        call(self.callbacks.display_size, |ask| unsafe { ask(&mut width, &mut height) })?;
        Ok((width, height))
    }
}

/// Copies the callbacks, and offers their GPU to the next `gfx3d_boot`. Any earlier GPU is given up, with the pixels
/// of its targets kept. NULL does only that.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_attach_gpu(gpu: Option<&ChrisgfxGpu>) -> c_int {
    state::install(state::erased(Driver { callbacks: gpu.copied().unwrap_or_default(), context: ContextId(0) }))
}

/// Gives the size of the attached GPU's first display, which a target for `gfx3d_present_scanout` should have.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_display_size(w: Option<&mut c_int>, h: Option<&mut c_int>) -> c_int {
    status(noted(with_gfx(|gfx| {
        let (w, h) = w.zip(h).ok_or(BAD_ARGUMENT)?;
        let (width, height) = gfx.display_size()?;
        *w = width.try_into().unwrap_or(c_int::MAX);
        *h = height.try_into().unwrap_or(c_int::MAX);
        Ok(())
    })))
}
