//! Takes a heap, a framebuffer and a clock from the firmware, and then the whole machine.

use core::time::Duration;

use chrisgfx::gfx3d::ScreenFormat;
use linked_list_allocator::LockedHeap;
use uefi::Status;
use uefi::boot::{self, AllocateType, MemoryType, PAGE_SIZE};
use uefi::proto::console::gop::{GraphicsOutput, PixelFormat};

use crate::machine::ticks;

const HEAP_BYTES: usize = 128 << 20;
/// Small enough for an emulated processor. A display without this mode keeps the one that it has.
const RESOLUTION: (usize, usize) = (640, 480);

#[global_allocator]
static HEAP: LockedHeap = LockedHeap::empty();

pub struct Boot {
    pub framebuffer: Framebuffer,
    pub ticks_per_microsecond: u64,
}

pub struct Framebuffer {
    pub bytes: &'static mut [u8],
    pub width: u32,
    pub height: u32,
    pub pitch: u32,
    pub format: ScreenFormat,
}

/// Afterwards all memory and all devices are still mapped at their physical addresses, and interrupts are off.
pub fn leave_firmware() -> uefi::Result<Boot> {
    let framebuffer = take_framebuffer()?;
    // Firmware maps pages of this type as executable, which shaders' machine code needs.
    let heap = boot::allocate_pages(AllocateType::AnyPages, MemoryType::LOADER_CODE, HEAP_BYTES / PAGE_SIZE)?;
    let (start, pause) = (ticks(), Duration::from_millis(50));
    boot::stall(pause);
    let ticks_per_microsecond = ((ticks() - start) / pause.as_micros() as u64).max(1);
    // SAFETY: the pages are ours for good, and nothing of the firmware's is used from here on.
    unsafe {
        HEAP.lock().init(heap.as_ptr(), HEAP_BYTES);
        core::mem::forget(boot::exit_boot_services(None));
    }
    x86_64::instructions::interrupts::disable();
    Ok(Boot { framebuffer, ticks_per_microsecond })
}

fn take_framebuffer() -> uefi::Result<Framebuffer> {
    let mut output =
        boot::open_protocol_exclusive::<GraphicsOutput>(boot::get_handle_for_protocol::<GraphicsOutput>()?)?;
    if let Some(mode) = output.modes().find(|mode| mode.info().resolution() == RESOLUTION) {
        output.set_mode(&mode)?;
    }
    let mode = output.current_mode_info();
    let format = match mode.pixel_format() {
        PixelFormat::Bgr => ScreenFormat::Argb8888,
        PixelFormat::Rgb => ScreenFormat::Abgr8888,
        PixelFormat::Bitmask | PixelFormat::BltOnly => return Err(Status::UNSUPPORTED.into()),
    };
    let mut memory = output.frame_buffer();
    // SAFETY: a linear framebuffer stays where it is when the firmware has gone, and nobody else draws on it.
    let bytes = unsafe { core::slice::from_raw_parts_mut(memory.as_mut_ptr(), memory.size()) };
    let (width, height) = mode.resolution();
    Ok(Framebuffer { bytes, width: width as u32, height: height as u32, pitch: 4 * mode.stride() as u32, format })
}
