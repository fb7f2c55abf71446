//! The platform of a C program: memory from linked symbols, and the rest from optional hooks.

use core::ffi::c_void;
use core::fmt;
use core::ptr::NonNull;

use super::chrisgfx::setup::ChrisgfxHooks;
use crate::platform::{Platform, Simd};

#[cfg(feature = "std")]
use host as base;
#[cfg(not(feature = "std"))]
use kernel as base;

const CHRISGFX_SIMD_PORTABLE: u32 = 1;
const CHRISGFX_SIMD_SSE2: u32 = 2;
const CHRISGFX_SIMD_AVX2: u32 = 3;

static HOOKS: spin::Mutex<ChrisgfxHooks> = spin::Mutex::new(ChrisgfxHooks::NONE);

/// The hooks for code. New ones take over only once all copies have gone back to where they came from.
struct Installer {
    install: Option<extern "C" fn(*const c_void, usize) -> *mut c_void>,
    remove: Option<extern "C" fn(*mut c_void, usize)>,
    copies: usize,
}

static INSTALLER: spin::Mutex<Installer> = spin::Mutex::new(Installer { install: None, remove: None, copies: 0 });

/// The platform, and the logger.
pub(super) struct Hooked;

pub(super) fn get() -> ChrisgfxHooks {
    *HOOKS.lock()
}

pub(super) fn set(hooks: ChrisgfxHooks) {
    *HOOKS.lock() = hooks;
    if log::set_logger(&Hooked).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

/// The time-stamp counter, where the architecture has one.
pub(super) fn ticks() -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it touches no memory.
    return unsafe { core::arch::x86_64::_rdtsc() };
    #[cfg(not(target_arch = "x86_64"))]
    Hooked.nanoseconds().unwrap_or(0)
}

// SAFETY: both bases give exclusive blocks aligned to 16 bytes, and the header asks `parallel` to wait for its jobs
// and `install_code` for a copy that any CPU may run.
unsafe impl Platform for Hooked {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        base::platform().allocate(bytes)
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        // SAFETY: the block came from there.
        unsafe { base::platform().release(block, bytes) }
    }

    fn nanoseconds(&self) -> Option<u64> {
        get().nanoseconds.map(|clock| clock()).or_else(|| base::platform().nanoseconds())
    }

    fn simd(&self) -> Simd {
        match get().simd {
            CHRISGFX_SIMD_PORTABLE => Simd::Portable,
            CHRISGFX_SIMD_SSE2 => Simd::Sse2,
            CHRISGFX_SIMD_AVX2 => Simd::Avx2,
            _ => base::platform().simd(),
        }
    }

    fn threads(&self) -> usize {
        let hooks = get();
        hooks.parallel.map_or(1, |_| hooks.threads.max(1) as usize)
    }

    fn parallel(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        unsafe extern "C" fn run(job: *mut c_void, index: u32) {
            // SAFETY: this is the address of `job` below, which waits for the hook to return.
            let job = unsafe { *job.cast::<&(dyn Fn(usize) + Sync)>() };
            job(index as usize);
        }
        match get().parallel {
            Some(parallel) => parallel(count as u32, Some(run), (&raw const job).cast_mut().cast()),
            None => (0..count).for_each(job),
        }
    }

    fn relax(&self) {
        get().relax.map_or_else(|| base::platform().relax(), |relax| relax());
    }

    fn runs_code(&self) -> bool {
        get().install_code.is_some() || base::platform().runs_code()
    }

    fn install_code(&self, code: &[u8]) -> Option<NonNull<u8>> {
        let mut installer = crate::platform::lock(self, &INSTALLER);
        if installer.copies == 0 {
            let hooks = get();
            (installer.install, installer.remove) = (hooks.install_code, hooks.remove_code);
        }
        let copy = match installer.install {
            Some(install) => NonNull::new(install(code.as_ptr().cast(), code.len()).cast()),
            None => base::platform().install_code(code),
        };
        copy.inspect(|_| installer.copies += 1)
    }

    unsafe fn remove_code(&self, copy: NonNull<u8>, bytes: usize) {
        let mut installer = crate::platform::lock(self, &INSTALLER);
        installer.copies -= 1;
        match installer.install {
            Some(_) => _ = installer.remove.map(|remove| remove(copy.as_ptr().cast(), bytes)),
            // SAFETY: the copy came from there.
            None => unsafe { base::platform().remove_code(copy, bytes) },
        }
    }
}

/// Hands `message` to `hook` as a C string, cut to a line's worth.
#[inline(never)]
fn say(hook: Option<extern "C" fn(*const core::ffi::c_char)>, message: fmt::Arguments) {
    let mut line = [0; 160];
    super::convert::format_text(&message, &mut line);
    hook.inspect(|hook| hook(line.as_ptr().cast()));
}

impl log::Log for Hooked {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        say(get().log, *record.args());
    }

    fn flush(&self) {}
}

#[cfg(feature = "std")]
mod host {
    pub fn platform() -> &'static crate::platform::Host {
        crate::platform::Host::shared()
    }
}

#[cfg(not(feature = "std"))]
mod kernel {
    use core::ffi::c_void;
    use core::ptr::NonNull;

    use crate::platform::Platform;

    unsafe extern "C" {
        safe fn kmalloc(bytes: u64) -> *mut c_void;
        fn kfree(block: *mut c_void);
    }

    pub struct Kernel;

    pub fn platform() -> Kernel {
        Kernel
    }

    // SAFETY: the porting guide asks `kmalloc` for exclusive blocks that are aligned to 16 bytes.
    unsafe impl Platform for Kernel {
        fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
            NonNull::new(kmalloc(bytes as u64).cast())
        }

        unsafe fn release(&self, block: NonNull<u8>, _: usize) {
            // SAFETY: the block came from `kmalloc`.
            unsafe { kfree(block.as_ptr().cast()) }
        }
    }

    #[panic_handler]
    fn panic(info: &core::panic::PanicInfo) -> ! {
        let hooks = super::get();
        super::say(hooks.panic.or(hooks.log), format_args!("chrisgfx {info}"));
        loop {
            super::Hooked.relax();
        }
    }
}
