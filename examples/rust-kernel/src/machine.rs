//! What chrisgfx asks of a kernel. Only `allocate` and `release` are required.

use alloc::alloc::{Layout, alloc, dealloc};
use core::arch::x86_64::{__cpuid, _rdtsc};
use core::fmt::{self, Write};
use core::ptr::NonNull;

use chrisgfx::platform::{BLOCK_ALIGNMENT, Platform, Simd};
use uefi::boot::PAGE_SIZE;
use x86_64::instructions::port::Port;
use x86_64::registers::control::{Cr0, Cr0Flags, Cr4, Cr4Flags};
use x86_64::registers::xcontrol::{XCr0, XCr0Flags};

pub struct Machine {
    simd: Simd,
    started_at: u64,
    ticks_per_microsecond: u64,
}

pub fn ticks() -> u64 {
    // SAFETY: every x86-64 processor has the instruction.
    unsafe { _rdtsc() }
}

/// Turns on the widest registers that the processor has. A kernel that switches tasks must also save them.
fn enable_simd() -> Simd {
    const XSAVE_AND_AVX: u32 = 1 << 26 | 1 << 28;
    // SAFETY: this only allows more instructions. UEFI has turned SSE on already, but other boot loaders do not.
    unsafe {
        Cr0::update(|flags| flags.remove(Cr0Flags::EMULATE_COPROCESSOR | Cr0Flags::TASK_SWITCHED));
        Cr4::update(|flags| flags.insert(Cr4Flags::OSFXSR | Cr4Flags::OSXMMEXCPT_ENABLE));
        if __cpuid(1).ecx & XSAVE_AND_AVX != XSAVE_AND_AVX {
            return Simd::Sse2;
        }
        Cr4::update(|flags| flags.insert(Cr4Flags::OSXSAVE));
        XCr0::write(XCr0Flags::X87 | XCr0Flags::SSE | XCr0Flags::AVX);
    }
    // This is a ceiling: chrisgfx itself asks whether there is AVX2 as well as AVX.
    Simd::Avx2
}

impl Machine {
    pub fn start(ticks_per_microsecond: u64) -> Self {
        Self { simd: enable_simd(), started_at: ticks(), ticks_per_microsecond }
    }

    pub fn microseconds(&self) -> u64 {
        (ticks() - self.started_at) / self.ticks_per_microsecond
    }
}

/// Code gets whole pages, since a write beside it would make a processor, or QEMU, throw it out of its caches.
fn code_layout(bytes: usize) -> Option<Layout> {
    Some(Layout::from_size_align(bytes, PAGE_SIZE).ok()?.pad_to_align())
}

// SAFETY: the global allocator gives exclusive blocks with the alignment that it is asked for, and they are executable.
unsafe impl Platform for Machine {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        // SAFETY: `bytes` is never 0.
        NonNull::new(unsafe { alloc(Layout::from_size_align(bytes, BLOCK_ALIGNMENT).ok()?) })
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        // SAFETY: `allocate` gave the block for this layout.
        unsafe { dealloc(block.as_ptr(), Layout::from_size_align_unchecked(bytes, BLOCK_ALIGNMENT)) }
    }

    fn nanoseconds(&self) -> Option<u64> {
        Some(1000 * self.microseconds())
    }

    fn simd(&self) -> Simd {
        self.simd
    }

    fn runs_code(&self) -> bool {
        true
    }

    fn install_code(&self, code: &[u8]) -> Option<NonNull<u8>> {
        // SAFETY: code is never empty, and the new block is at least as long.
        unsafe {
            let copy = NonNull::new(alloc(code_layout(code.len())?))?;
            copy.as_ptr().copy_from_nonoverlapping(code.as_ptr(), code.len());
            Some(copy)
        }
    }

    unsafe fn remove_code(&self, copy: NonNull<u8>, bytes: usize) {
        // SAFETY: `install_code` gave the block for this layout.
        unsafe { dealloc(copy.as_ptr(), code_layout(bytes).unwrap_unchecked()) }
    }
}

struct Serial;

impl Write for Serial {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const COM1: u16 = 0x3f8;
        // SAFETY: writing to the port touches no memory.
        let send = |byte: u8| unsafe { Port::new(COM1).write(byte) };
        for byte in text.bytes() {
            send(byte);
            if byte == b'\n' {
                "kernel: ".bytes().for_each(send);
            }
        }
        Ok(())
    }
}

pub fn write_line(text: fmt::Arguments) {
    // The firmware may have left a line unfinished.
    write!(Serial, "\n{text}\n").ok();
}
