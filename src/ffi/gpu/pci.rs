//! A GPU that we find on the PCI bus and drive ourselves.

use core::ffi::{c_int, c_void};
use core::ptr::NonNull;

use virtio_drivers::transport::pci::bus::{ConfigurationAccess, DeviceFunction};
use virtio_drivers::{BufferDirection, Hal, PAGE_SIZE, PhysAddr};

use super::driver::chrisgfx_attach_gpu;
use crate::ffi::hooks::Hooked;
use crate::ffi::state;
use crate::ffi::state::{BAD_ARGUMENT, lock, noted};
use crate::gfx3d::Error;
use crate::mem::Erased;
use crate::virgl::{Gpu, GpuError, VirtioGpu};

/// What chrisgfx needs in order to drive virtio-gpu itself. No member may be NULL, or call into chrisgfx.
///
/// An address in configuration space is `bus << 16 | device << 11 | function << 8 | offset`, as for port 0xcf8.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ChrisgfxPci {
    /// Reads a word of configuration space, which is all ones where there is no device.
    pub read_config: Option<extern "C" fn(address: u32) -> u32>,
    /// Writes one.
    pub write_config: Option<extern "C" fn(address: u32, value: u32)>,
    /// Maps the device's registers, uncached and for good. It cannot fail.
    pub map_registers: Option<extern "C" fn(physical: u64, bytes: usize) -> NonNull<c_void>>,
    /// That many physically contiguous pages of 4 KiB, or NULL. They need not be zeroed.
    pub allocate_pages: Option<extern "C" fn(count: usize) -> *mut c_void>,
    /// Takes them back. Pages that a failed device may still write never come back.
    pub free_pages: Option<unsafe extern "C" fn(pages: *mut c_void, count: usize)>,
    /// The address at which the device finds a byte of such pages.
    pub physical_address: Option<extern "C" fn(byte: *const c_void) -> u64>,
}

/// The same, known to be complete.
#[derive(Clone, Copy)]
struct Kernel {
    read_config: extern "C" fn(u32) -> u32,
    write_config: extern "C" fn(u32, u32),
    map_registers: extern "C" fn(u64, usize) -> NonNull<c_void>,
    allocate_pages: extern "C" fn(usize) -> *mut c_void,
    free_pages: unsafe extern "C" fn(*mut c_void, usize),
    physical_address: extern "C" fn(*const c_void) -> u64,
}

/// `Hal` has no `self` to keep them in. They are set before a driver exists, and changed only while none does.
static KERNEL: spin::Mutex<Option<Kernel>> = spin::Mutex::new(None);
/// Held from the end of one driver to the start of the next.
static ATTACHING: spin::Mutex<()> = spin::Mutex::new(());

impl Kernel {
    fn new(pci: &ChrisgfxPci) -> Option<Self> {
        Some(Self {
            read_config: pci.read_config?,
            write_config: pci.write_config?,
            map_registers: pci.map_registers?,
            allocate_pages: pci.allocate_pages?,
            free_pages: pci.free_pages?,
            physical_address: pci.physical_address?,
        })
    }

    fn current() -> Self {
        lock(&KERNEL).expect("the callbacks are set before their driver is made")
    }
}

fn config_address(at: DeviceFunction, offset: u8) -> u32 {
    u32::from_be_bytes([0, at.bus, at.device << 3 | at.function, offset])
}

impl ConfigurationAccess for Kernel {
    fn read_word(&self, at: DeviceFunction, offset: u8) -> u32 {
        (self.read_config)(config_address(at, offset))
    }

    fn write_word(&mut self, at: DeviceFunction, offset: u8, value: u32) {
        (self.write_config)(config_address(at, offset), value);
    }

    unsafe fn unsafe_clone(&self) -> Self {
        *self
    }
}

// SAFETY: the callbacks promise exclusive, contiguous pages and valid mappings. The driver shares only such pages.
unsafe impl Hal for Kernel {
    fn dma_alloc(pages: usize, _: BufferDirection) -> (PhysAddr, NonNull<u8>) {
        let kernel = Self::current();
        let Some(start) = NonNull::new((kernel.allocate_pages)(pages)) else { return (0, NonNull::dangling()) };
        // SAFETY: the pages are ours.
        unsafe { start.cast::<u8>().write_bytes(0, pages * PAGE_SIZE) };
        ((kernel.physical_address)(start.as_ptr()), start.cast())
    }

    unsafe fn dma_dealloc(_: PhysAddr, start: NonNull<u8>, pages: usize) -> i32 {
        // SAFETY: they came from `allocate_pages`.
        unsafe { (Self::current().free_pages)(start.as_ptr().cast(), pages) };
        0
    }

    unsafe fn mmio_phys_to_virt(physical: PhysAddr, bytes: usize) -> NonNull<u8> {
        (Self::current().map_registers)(physical, bytes).cast()
    }

    unsafe fn share(buffer: NonNull<[u8]>, _: BufferDirection) -> PhysAddr {
        (Self::current().physical_address)(buffer.as_ptr().cast())
    }

    unsafe fn unshare(_: PhysAddr, _: NonNull<[u8]>, _: BufferDirection) {}
}

/// Finds the first virtio-gpu device, resets it, and offers it to the next `gfx3d_boot`. Any earlier GPU is given up
/// first. It polls, so no interrupt is needed. Even without VirGL, `gfx3d_present_scanout` shows frames on it.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_attach_pci_gpu(pci: Option<&ChrisgfxPci>) -> c_int {
    let Some(kernel) = noted(pci.and_then(Kernel::new).ok_or(BAD_ARGUMENT)) else { return -1 };
    let _attaching = lock(&ATTACHING);
    // The earlier GPU may be this very device, which it resets as it goes.
    if chrisgfx_attach_gpu(None) != 0 {
        return -1;
    }
    *lock(&KERNEL) = Some(kernel);
    state::install(find(kernel))
}

/// Out of line, since attaching may draw what waits, and the driver is too large to lie under that.
#[inline(never)]
fn find(kernel: Kernel) -> Result<Erased<dyn Gpu>, Error> {
    let found = VirtioGpu::<Kernel, _>::find(&Hooked, kernel).map_err(|error| match error {
        GpuError::Unsupported => Error::Invalid("there is no usable virtio-gpu device"),
        _ => Error::Invalid(error.reason()),
    });
    state::erased(found?)
}
