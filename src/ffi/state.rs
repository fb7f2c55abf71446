//! The C API's global state, each part behind its own lock.

use core::ffi::{c_char, c_int};
use core::fmt;
use core::sync::atomic::{AtomicI32, AtomicU32};

use super::hooks::{self, Hooked};
use crate::chrisos::{Cache, Environment, Guests, ShProgram, ShShader};
use crate::device::Status;
use crate::gfx3d::{BackendKind, Client, Error, Gfx3d, Owner};
use crate::glsl::{Options, Profile};
use crate::mem::Erased;
use crate::platform::{Account, Platform};
use crate::virgl::Gpu;

pub(super) static LIVE: AtomicU32 = AtomicU32::new(0);
pub(super) static ENVIRONMENT: Environment = Environment { platform: &Hooked, ticks: hooks::ticks, live: &LIVE };
pub(super) static OPTIONS: spin::Mutex<Options> = spin::Mutex::new(Options::new(Profile::ChrisOs));
pub(super) static CACHE: spin::Mutex<Cache> = spin::Mutex::new(Cache::new());
pub(super) static GUEST_SHADERS: spin::Mutex<Guests<ShShader, 16>> = spin::Mutex::new(Guests::new(&Hooked));
pub(super) static GUEST_PROGRAMS: spin::Mutex<Guests<ShProgram, 8>> = spin::Mutex::new(Guests::new(&Hooked));
/// Made by the first call that needs it. Owners' calls share it, and only the kernel's set-up needs it alone. Taken
/// before `OPTIONS` where both are.
static GFX: spin::RwLock<Option<Gfx3d>> = spin::RwLock::new(None);
/// What `gfx3d_boot` was last given.
pub(super) static BOOT_MODE: AtomicI32 = AtomicI32::new(0);

/// What `gfx3d_last_error` returns: only the texts that ChrisOS knows.
pub(super) static LAST_ERROR: Message<96> = Message::new();
/// What `chrisgfx_last_error` returns: the cause of any failure.
pub(super) static LAST_CAUSE: Message<256> = Message::new();

pub(super) fn lock<T>(mutex: &'static spin::Mutex<T>) -> spin::MutexGuard<'static, T> {
    crate::platform::lock(&Hooked, mutex)
}

pub(super) fn options() -> Options {
    *lock(&OPTIONS)
}

/// A C string at a fixed address. Its last byte is always NUL, so even a reader that races a writer stays inside.
pub(super) struct Message<const BYTES: usize>(spin::Mutex<[u8; BYTES]>);

impl<const BYTES: usize> Message<BYTES> {
    const fn new() -> Self {
        Self(spin::Mutex::new([0; BYTES]))
    }

    #[cold]
    pub fn set(&'static self, message: &dyn fmt::Display) {
        super::convert::format_text(message, &mut *lock(&self.0));
    }

    pub fn as_ptr(&'static self) -> *const c_char {
        lock(&self.0).as_ptr().cast()
    }
}

/// Keeps the cause of a failure for `chrisgfx_last_error`.
pub(super) fn noted<T>(result: Result<T, impl fmt::Display>) -> Option<T> {
    result.map_err(|error| LAST_CAUSE.set(&error)).ok()
}

/// The failure of a function that was given a null pointer, or a number that means nothing.
pub(super) const BAD_ARGUMENT: Error = Error::Invalid("an argument is null or out of range");

/// ChrisOS's text for a failure of one function, if it has one.
pub(super) type Wording = fn(&Error) -> Option<&'static str>;

pub(super) const SILENT: Wording = |_| None;

/// `gfx3d`, if it exists, once no other call is under way. Those calls do not wait meanwhile.
pub(super) fn exclusive() -> spin::RwLockWriteGuard<'static, Option<Gfx3d>> {
    loop {
        match GFX.try_write() {
            Some(gfx) => return gfx,
            None => Hooked.relax(),
        }
    }
}

#[inline(never)]
fn create_gfx(place: &mut Option<Gfx3d>) -> Result<&mut Gfx3d, Error> {
    match place {
        Some(gfx) => Ok(gfx),
        None => Ok(place.insert(Gfx3d::with_accounts(&Hooked, &options().limits, Account::C_API)?)),
    }
}

/// Runs `work` beside the calls of other CPUs.
pub(super) fn with_gfx<T>(work: impl FnOnce(&Gfx3d) -> Result<T, Error>) -> Result<T, Error> {
    loop {
        match GFX.try_read().as_deref() {
            Some(Some(gfx)) => return work(gfx),
            Some(None) => {}
            None => {
                Hooked.relax();
                continue;
            }
        }
        match GFX.try_write() {
            Some(mut place) => _ = create_gfx(&mut place)?,
            None => Hooked.relax(),
        }
    }
}

/// Runs `work` alone.
pub(super) fn set_up<T>(work: impl FnOnce(&mut Gfx3d) -> Result<T, Error>) -> Result<T, Error> {
    work(create_gfx(&mut exclusive())?)
}

/// Runs `work`, which cannot fail, beside the calls of other CPUs.
pub(super) fn visit<T>(work: impl FnOnce(&Gfx3d) -> T) -> Option<T> {
    noted(with_gfx(|gfx| Ok(work(gfx))))
}

/// Offers `gpu` to the next boot, and frees the one before.
pub(super) fn install(gpu: Result<Erased<dyn Gpu>, Error>) -> c_int {
    super::convert::status(noted(gpu.and_then(|gpu| set_up(|gfx| gfx.attach_erased_gpu(gpu)))))
}

pub(super) fn erased<G: Gpu + 'static>(gpu: G) -> Result<Erased<dyn Gpu>, Error> {
    Ok(Erased::<dyn Gpu>::new(&Hooked, gpu, |gpu| gpu)?)
}

/// Keeps the texts of a failure.
pub(super) fn worded<T>(wording: Wording, result: Result<T, Error>) -> Option<T> {
    if let Some(text) = result.as_ref().err().and_then(wording) {
        LAST_ERROR.set(&text);
    }
    noted(result)
}

/// Keeps the cause of a failure for `chrisgfx_owner_error` too.
#[cold]
pub(super) fn blame(owner: c_int, error: Error) {
    LAST_CAUSE.set(&error);
    visit(|gfx| gfx.note_failure(Owner(owner), error));
}

/// Runs `work`, and has `gfx3d_last_error` say so if the GPU is lost meanwhile.
#[inline]
pub(super) fn watching_gpu<T>(gfx: &Gfx3d, work: impl FnOnce(BackendKind) -> T) -> T {
    let adapter = gfx.adapter();
    let Status { kind, epoch, losses, .. } = adapter.status();
    let result = work(kind);
    if adapter.epoch() != epoch && adapter.status().losses != losses {
        LAST_ERROR.set(&"virgl lost");
    }
    result
}

type Work<'w> = &'w mut dyn FnMut(&mut Client) -> Result<u32, Error>;

fn run(owner: c_int, wording: Wording, work: Work) -> Option<u32> {
    let shared = with_gfx(|gfx| {
        watching_gpu(gfx, |backend| match backend {
            BackendKind::Mock => Ok(None),
            _ => gfx.with_client(Owner(owner), &mut *work).map(Some),
        })
    });
    // The mock keeps one log, so its calls take turns.
    let result = shared.transpose().unwrap_or_else(|| set_up(|gfx| work(&mut gfx.client(Owner(owner)))));
    worded(wording, result.inspect_err(|&error| blame(owner, error)))
}

/// A call of `owner` that gives 0 or -1.
pub(super) fn call(owner: c_int, wording: Wording, mut work: impl FnMut(&mut Client) -> Result<(), Error>) -> c_int {
    super::convert::status(run(owner, wording, &mut |client| work(client).map(|()| 0)).map(drop))
}

/// A call of `owner` that gives a handle or 0.
pub(super) fn create<H: Into<u32>>(
    owner: c_int,
    wording: Wording,
    mut work: impl FnMut(&mut Client) -> Result<H, Error>,
) -> u32 {
    run(owner, wording, &mut |client| work(client).map(Into::into)).unwrap_or(0)
}
