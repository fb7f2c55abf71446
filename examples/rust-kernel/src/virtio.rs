//! What the virtio-gpu driver asks of a kernel. Without this file, the kernel still draws in software.

use alloc::alloc::{Layout, alloc_zeroed, dealloc};
use alloc::boxed::Box;
use core::ptr::NonNull;

use chrisgfx::platform::Platform;
use chrisgfx::virgl::{Gpu, VirtioGpu};
use virtio_drivers::transport::pci::bus::{ConfigurationAccess, DeviceFunction};
use virtio_drivers::{BufferDirection, Hal, PAGE_SIZE, PhysAddr};
use x86_64::instructions::port::Port;

pub fn find_gpu(platform: &'static dyn Platform) -> Option<&'static mut dyn Gpu> {
    Some(Box::leak(Box::new(VirtioGpu::<IdentityMapped, _>::find(platform, PciPorts).ok()?)))
}

struct IdentityMapped;

fn layout(pages: usize) -> Layout {
    Layout::from_size_align(pages * PAGE_SIZE, PAGE_SIZE).expect("the pages fit in memory")
}

// SAFETY: every address is its own physical address, so each block of the heap is contiguous for a device too.
unsafe impl Hal for IdentityMapped {
    fn dma_alloc(pages: usize, _: BufferDirection) -> (PhysAddr, NonNull<u8>) {
        // SAFETY: nobody asks for no pages.
        let block = unsafe { alloc_zeroed(layout(pages)) };
        // The address 0 tells of a failure.
        (block as PhysAddr, NonNull::new(block).unwrap_or(NonNull::dangling()))
    }

    unsafe fn dma_dealloc(_: PhysAddr, block: NonNull<u8>, pages: usize) -> i32 {
        // SAFETY: `dma_alloc` gave the block for this layout.
        unsafe { dealloc(block.as_ptr(), layout(pages)) };
        0
    }

    unsafe fn mmio_phys_to_virt(address: PhysAddr, _: usize) -> NonNull<u8> {
        NonNull::new(address as *mut u8).expect("the firmware has placed the device")
    }

    unsafe fn share(buffer: NonNull<[u8]>, _: BufferDirection) -> PhysAddr {
        buffer.addr().get() as PhysAddr
    }

    unsafe fn unshare(_: PhysAddr, _: NonNull<[u8]>, _: BufferDirection) {}
}

struct PciPorts;

impl PciPorts {
    /// The port through which this register can now be read and written.
    fn select(at: DeviceFunction, register: u8) -> Port<u32> {
        let address = u32::from_be_bytes([0x80, at.bus, at.device << 3 | at.function, register]);
        // SAFETY: this only chooses a register, and there is one processor.
        unsafe { Port::new(0xcf8).write(address) };
        Port::new(0xcfc)
    }
}

impl ConfigurationAccess for PciPorts {
    fn read_word(&self, at: DeviceFunction, register: u8) -> u32 {
        // SAFETY: reading configuration space changes nothing.
        unsafe { Self::select(at, register).read() }
    }

    fn write_word(&mut self, at: DeviceFunction, register: u8, word: u32) {
        // SAFETY: the driver writes only to its own device.
        unsafe { Self::select(at, register).write(word) }
    }

    unsafe fn unsafe_clone(&self) -> Self {
        Self
    }
}
