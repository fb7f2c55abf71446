//! Each thread's current context and last error.

use core::ffi::c_void;
use core::mem::ManuallyDrop;
use core::num::NonZeroI32;
use core::ptr;
use core::sync::atomic::{AtomicI32, AtomicPtr, Ordering};

use crate::egl::{Context, Error};
use crate::gl;
use crate::mem::Shared;

/// As in `chrisgfx_egl.h`, which also documents the hook.
#[repr(C)]
pub struct ChrisgfxThread {
    context: AtomicPtr<c_void>,
    error: AtomicI32,
}

impl ChrisgfxThread {
    const fn new() -> Self {
        Self { context: AtomicPtr::new(ptr::null_mut()), error: AtomicI32::new(0) }
    }
}

/// Null, or the hook.
static HOOK: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_egl_set_thread_hook(hook: Option<extern "C" fn() -> *mut ChrisgfxThread>) {
    HOOK.store(hook.map_or(ptr::null_mut(), |hook| hook as *mut ()), Ordering::Relaxed);
}

#[cfg(feature = "std")]
#[inline]
fn without_hook() -> *const ChrisgfxThread {
    std::thread_local!(static RECORD: ChrisgfxThread = const { ChrisgfxThread::new() });
    RECORD.with(ptr::from_ref)
}

#[cfg(not(feature = "std"))]
fn without_hook() -> *const ChrisgfxThread {
    static RECORD: ChrisgfxThread = ChrisgfxThread::new();
    &RECORD
}

/// It outlives the call from C that asks for it.
#[inline]
fn record<'call>() -> &'call ChrisgfxThread {
    // SAFETY: the address is null or the hook's, which gives the record of this thread.
    unsafe {
        let hook: Option<extern "C" fn() -> *const ChrisgfxThread> = core::mem::transmute(HOOK.load(Ordering::Relaxed));
        &*hook.map_or_else(without_hook, |hook| hook())
    }
}

pub(super) fn set_error(error: Option<Error>) {
    record().error.store(error.map_or(0, |error| error as i32), Ordering::Relaxed);
}

pub(super) fn take_error() -> Option<NonZeroI32> {
    NonZeroI32::new(record().error.swap(0, Ordering::Relaxed))
}

/// The context of the calling thread, until its next call of EGL.
#[inline]
pub(in crate::ffi) fn gl_context<'call>() -> Option<&'call gl::Context> {
    // SAFETY: the record owns a clone, which only this thread lets go of.
    unsafe { record().context.load(Ordering::Relaxed).cast::<Context>().as_ref() }.map(|context| &context.gl)
}

pub(super) fn context() -> Option<Shared<Context>> {
    // SAFETY: it came from `into_raw` below, and stays the record's.
    Option::clone(&ManuallyDrop::new(unsafe { Shared::from_raw(record().context.load(Ordering::Relaxed).cast()) }))
}

pub(super) fn replace_context(context: Option<Shared<Context>>) -> Option<Shared<Context>> {
    let previous = record().context.swap(context.map_or(ptr::null_mut(), Shared::into_raw).cast(), Ordering::Relaxed);
    // SAFETY: it came from `into_raw` above, and the record has let go of it.
    unsafe { Shared::from_raw(previous.cast()) }
}
