//! The processor's floating-point mode.

use core::marker::PhantomData;

/// While this lives, this CPU rounds to nearest, keeps denormals and traps on nothing, as all Rust code assumes.
///
/// A system call arrives with whatever mode the app chose. Dropping this gives that back, with its sticky flags.
#[must_use]
pub(crate) struct DefaultFloatMode {
    callers: register::Bits,
    /// It belongs to one CPU.
    not_send: PhantomData<*const ()>,
}

impl DefaultFloatMode {
    #[inline(always)]
    pub fn enter() -> Self {
        let callers = register::read();
        if callers & !register::FLAGS != register::DEFAULT {
            register::write(register::DEFAULT);
        }
        Self { callers, not_send: PhantomData }
    }
}

impl Drop for DefaultFloatMode {
    #[inline(always)]
    fn drop(&mut self) {
        // Writing stalls the processor, and is seldom needed.
        if register::read() != self.callers {
            register::write(self.callers);
        }
    }
}

/// `MXCSR`.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod register {
    pub type Bits = u32;

    pub const DEFAULT: Bits = 0x1f80;
    pub const FLAGS: Bits = 0x3f;

    #[inline(always)]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: the target has SSE, and this writes only `bits`.
        unsafe { core::arch::asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub fn write(bits: Bits) {
        // SAFETY: the bits are the default, or those that the caller arrived with and now returns to.
        unsafe { core::arch::asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

/// `FPCR`.
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod register {
    pub type Bits = u64;

    pub const DEFAULT: Bits = 0;
    pub const FLAGS: Bits = 0;

    #[inline(always)]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: the target has the register, and reading it changes nothing.
        unsafe { core::arch::asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub fn write(bits: Bits) {
        // SAFETY: the bits are the default, or those that the caller arrived with and now returns to.
        unsafe { core::arch::asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// `fcsr`.
#[cfg(all(target_arch = "riscv64", target_feature = "f"))]
mod register {
    pub type Bits = usize;

    pub const DEFAULT: Bits = 0;
    pub const FLAGS: Bits = 0x1f;

    #[inline(always)]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: the target has the register, and reading it changes nothing.
        unsafe { core::arch::asm!("frcsr {}", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline(always)]
    pub fn write(bits: Bits) {
        // SAFETY: the bits are the default, or those that the caller arrived with and now returns to.
        unsafe { core::arch::asm!("fscsr {}", in(reg) bits, options(nostack)) };
    }
}

/// Floats in software have no mode.
#[cfg(not(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "riscv64", target_feature = "f"),
)))]
mod register {
    pub type Bits = u32;

    pub const DEFAULT: Bits = 0;
    pub const FLAGS: Bits = 0;

    pub fn read() -> Bits {
        DEFAULT
    }

    pub fn write(_: Bits) {}
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn the_callers_mode_is_set_aside_and_given_back() {
        const UPWARDS_FLUSHING_AND_TRAPPING: u32 = 0xc040;
        let before = register::read();
        register::write(UPWARDS_FLUSHING_AND_TRAPPING);
        let mode = DefaultFloatMode::enter();
        let inside = register::read();
        drop(mode);
        let after = register::read();
        register::write(before);
        assert_eq!([inside, after], [register::DEFAULT, UPWARDS_FLUSHING_AND_TRAPPING]);
    }
}
