//! The Rust starter's cube, built for a bare-metal target but started as a Linux program, so that it needs no boot.
//! It draws one frame for each word of its command line, and writes the last to standard output as B, G, R, A bytes.

#![no_std]
#![no_main]

extern crate alloc;

#[path = "../../../examples/rust-kernel/src/cube.rs"]
mod cube;

use alloc::alloc::{Layout, alloc, dealloc};
use alloc::{format, vec};
use core::arch::{asm, global_asm};
use core::ptr::NonNull;

use chrisgfx::Limits;
use chrisgfx::gfx3d::{Gfx3d, Owner, Screen, ScreenFormat};
use chrisgfx::platform::{BLOCK_ALIGNMENT, Platform};
use linked_list_allocator::LockedHeap;

/// At both sizes, no edge of the counter's dots meets the centre of a pixel, where rounding would decide.
const WIDTH: u32 = if cfg!(debug_assertions) { 128 } else { 640 };
const HEIGHT: u32 = WIDTH * 3 / 4;
const HEAP_BYTES: usize = 64 << 20;

#[global_allocator]
static HEAP: LockedHeap = LockedHeap::empty();
static mut MEMORY: [u8; HEAP_BYTES] = [0; HEAP_BYTES];

#[cfg(target_arch = "x86_64")]
global_asm!(".global _start", "_start: mov rdi, [rsp]", "call {}", sym main);
#[cfg(target_arch = "aarch64")]
global_asm!(".global _start", "_start: ldr x0, [sp]", "bl {}", sym main);
#[cfg(target_arch = "riscv64")]
global_asm!(".global _start", "_start: ld a0, 0(sp)", "call {}", sym main);

const WRITE: usize = if cfg!(target_arch = "x86_64") { 1 } else { 64 };
const EXIT: usize = if cfg!(target_arch = "x86_64") { 60 } else { 93 };

fn system_call(number: usize, first: usize, bytes: &[u8]) {
    let (start, len) = (bytes.as_ptr(), bytes.len());
    // SAFETY: `write` only reads the bytes, and `exit` nothing.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("syscall", inout("rax") number => _, in("rdi") first, in("rsi") start, in("rdx") len, out("rcx") _, out("r11") _);
        #[cfg(target_arch = "aarch64")]
        asm!("svc 0", in("x8") number, inout("x0") first => _, in("x1") start, in("x2") len);
        #[cfg(target_arch = "riscv64")]
        asm!("ecall", in("a7") number, inout("a0") first => _, in("a1") start, in("a2") len);
    }
}

/// The least that a kernel offers.
struct Memory;

// SAFETY: the global allocator gives exclusive blocks with the alignment that it is asked for.
unsafe impl Platform for Memory {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        // SAFETY: `bytes` is never 0.
        NonNull::new(unsafe { alloc(Layout::from_size_align(bytes, BLOCK_ALIGNMENT).ok()?) })
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        // SAFETY: `allocate` gave the block for this layout.
        unsafe { dealloc(block.as_ptr(), Layout::from_size_align_unchecked(bytes, BLOCK_ALIGNMENT)) }
    }
}

fn draw(frames: usize) -> cube::Result<()> {
    let mut gfx = Gfx3d::new(&Memory, &Limits::GENERAL)?;
    let mut client = gfx.client(Owner::KERNEL);
    let cube = cube::Cube::new(&Memory, &mut client, WIDTH, HEIGHT)?;
    (0..frames).try_for_each(|_| cube.draw(&mut client, 123_456, 0.0))?;
    let mut bytes = vec![0; (4 * WIDTH * HEIGHT) as usize];
    client.present_into(cube.target, Screen { bytes: &mut bytes, pitch: 4 * WIDTH, format: ScreenFormat::Argb8888 })?;
    system_call(WRITE, 1, &bytes);
    Ok(())
}

extern "C" fn main(words: usize) {
    // SAFETY: nothing else uses the memory.
    unsafe { HEAP.lock().init((&raw mut MEMORY).cast(), HEAP_BYTES) };
    draw(words).unwrap();
    system_call(EXIT, 0, &[]);
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    system_call(WRITE, 2, format!("{info}\n").as_bytes());
    loop {
        system_call(EXIT, 1, &[]);
    }
}
