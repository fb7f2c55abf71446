//! A kernel that UEFI firmware starts, and that spins a cube with chrisgfx.

#![no_std]
#![no_main]

extern crate alloc;

/// Writes a line to the first serial port.
macro_rules! log {
    ($($arguments:tt)*) => { crate::machine::write_line(format_args!($($arguments)*)) };
}

mod boot;
mod cube;
mod machine;
mod virtio;

use alloc::boxed::Box;

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Gfx3d, Mode, Owner, Screen};
use chrisgfx::platform::Platform;

use crate::boot::Boot;
use crate::cube::{Cube, Result};
use crate::machine::Machine;

#[uefi::entry]
fn main() -> uefi::Status {
    let boot = boot::leave_firmware().expect("the firmware gives memory and a framebuffer");
    let Err(error) = spin(boot);
    panic!("{error}")
}

fn spin(boot: Boot) -> Result<core::convert::Infallible> {
    let Boot { framebuffer, ticks_per_microsecond } = boot;
    let machine: &Machine = Box::leak(Box::new(Machine::start(ticks_per_microsecond)));
    let mut gfx = Gfx3d::new(machine, &Limits::GENERAL)?;
    let gpu = virtio::find_gpu(machine);
    let has_gpu = gpu.is_some();
    if let Some(gpu) = gpu {
        gfx.attach_gpu(gpu)?;
        gfx.boot(Mode::Auto)?;
    }
    log!("{}x{}, {:?}, {:?}", framebuffer.width, framebuffer.height, machine.simd(), gfx.backend());

    let mut client = gfx.client(Owner::KERNEL);
    let cube = Cube::new(machine, &mut client, framebuffer.width, framebuffer.height)?;
    let mut frame = 0;
    loop {
        frame += 1;
        cube.draw(&mut client, frame, machine.microseconds() as f32 / 1e6)?;
        if has_gpu {
            client.present(cube.target)?;
        } else {
            let screen = Screen { bytes: framebuffer.bytes, pitch: framebuffer.pitch, format: framebuffer.format };
            client.present_into(cube.target, screen)?;
        }
        if frame == 20 {
            log!("frame {frame}");
        }
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    log!("{}", info.message());
    log!("panic");
    loop {
        x86_64::instructions::hlt();
    }
}
