//! What all devices share: the GPU, the choice of back end, and what happens when the GPU is lost.

use core::sync::atomic::{AtomicU32, Ordering};

use super::Error;
use crate::backend::Image;
use crate::mem::{Boxed, Erased, OutOfMemory, Shared};
use crate::platform::{Platform, lock};
use crate::virgl::{self, Counters, Gpu};

/// Which back end to use, and what to do without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
#[non_exhaustive]
pub enum Mode {
    /// VirGL while there is a GPU that has it, and else software.
    #[default]
    Auto,
    /// The CPU.
    Software,
    /// VirGL, and errors without it.
    Virgl,
    /// Nothing is drawn: calls are checked, and recorded in the [mock log](crate::gfx3d::Gfx3d::mock_log). Clears
    /// still fill.
    Mock,
}

impl Mode {
    pub(crate) fn wants_gpu(self) -> bool {
        matches!(self, Self::Auto | Self::Virgl)
    }
}

/// A back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendKind {
    /// The CPU.
    Software,
    /// The host's GPU.
    Virgl,
    /// VirGL was demanded, and is absent or was lost. Frames fail until the next boot.
    VirglLost,
    /// See [`Mode::Mock`].
    Mock,
}

#[derive(Clone, Copy)]
pub(crate) struct Status {
    /// That of the last boot.
    pub mode: Mode,
    pub kind: BackendKind,
    /// It rises whenever `kind` changes.
    pub epoch: u32,
    /// Whether software has taken over from a lost GPU.
    pub degraded: bool,
    /// How often the GPU was lost.
    pub losses: u32,
    /// Why VirGL last stopped.
    pub reason: &'static str,
}

/// A clone is the same adapter.
#[derive(Clone)]
pub(crate) struct Adapter(Shared<Inner>);

type Attached = Option<Boxed<virgl::Device>>;

struct Inner {
    platform: &'static dyn Platform,
    /// Taken before `status`, whose back end changes only under both.
    gpu: spin::Mutex<Attached>,
    /// Held while waiting for `gpu`, so that whoever has just had that cannot take it straight back.
    turnstile: spin::Mutex<()>,
    status: spin::Mutex<Status>,
    /// A copy of the status's, for a look without a lock.
    epoch: AtomicU32,
}

impl Adapter {
    /// No GPU yet, and the software back end.
    pub fn new(platform: &'static dyn Platform) -> Result<Self, OutOfMemory> {
        let status =
            Status { mode: Mode::Auto, kind: BackendKind::Software, epoch: 0, degraded: false, losses: 0, reason: "" };
        let inner =
            Inner { platform, gpu: None.into(), turnstile: ().into(), status: status.into(), epoch: AtomicU32::new(0) };
        Shared::new(platform, inner).map(Self)
    }

    pub fn platform(&self) -> &'static dyn Platform {
        self.0.platform
    }

    pub fn status(&self) -> Status {
        *lock(self.0.platform, &self.0.status)
    }

    pub fn epoch(&self) -> u32 {
        self.0.epoch.load(Ordering::Acquire)
    }

    fn gpu(&self) -> spin::MutexGuard<'_, Attached> {
        let _next_in_line = lock(self.0.platform, &self.0.turnstile);
        lock(self.0.platform, &self.0.gpu)
    }

    fn change(&self, change: impl FnOnce(&mut Status)) {
        let mut status = lock(self.0.platform, &self.0.status);
        let before = status.kind;
        change(&mut status);
        status.epoch = status.epoch.wrapping_add((status.kind != before).into());
        self.0.epoch.store(status.epoch, Ordering::Release);
    }

    /// Offers a GPU to the next [`boot`](Self::boot), in place of any other, which stops as by a boot in software.
    pub fn attach(&self, gpu: Erased<dyn Gpu>) -> Result<(), Error> {
        let gpu = Boxed::new(self.0.platform, virgl::Device::new(self.0.platform, gpu))?;
        if self.status().kind == BackendKind::Virgl {
            self.boot(Mode::Software)?;
        }
        *self.gpu() = Some(gpu);
        Ok(())
    }

    /// Chooses the back end of all devices. If that stops VirGL, they lose what they have not saved from the GPU.
    pub fn boot(&self, mode: Mode) -> Result<(), Error> {
        let mut gpu = self.gpu();
        let mut runs = false;
        match &mut *gpu {
            Some(gpu) if mode.wants_gpu() => {
                runs = gpu.start().inspect_err(|reason| log::info!("no VirGL: {reason}")).is_ok();
            }
            Some(gpu) => gpu.stop(),
            None => {}
        }
        let kind = match mode {
            _ if runs => BackendKind::Virgl,
            Mode::Virgl => BackendKind::VirglLost,
            Mode::Mock => BackendKind::Mock,
            Mode::Auto | Mode::Software => BackendKind::Software,
        };
        self.change(|status| {
            if status.kind == BackendKind::Virgl {
                status.reason = "the kernel chose another back end";
            }
            status.mode = mode;
            status.kind = kind;
        });
        if kind == BackendKind::VirglLost { Err(Error::Unavailable) } else { Ok(()) }
    }

    /// Gives the GPU up, as a failed request does.
    pub fn mark_lost(&self) {
        self.lose(&mut self.gpu(), "the kernel gave it up");
    }

    #[cold]
    fn lose(&self, gpu: &mut Attached, reason: &'static str) {
        if let Some(gpu) = gpu {
            gpu.stop();
        }
        let is_demanded = self.status().mode == Mode::Virgl;
        if is_demanded {
            log::error!("virgl lost: {reason}");
        } else {
            log::warn!("virgl lost: {reason}; going on in software");
        }
        self.change(|status| {
            status.losses = status.losses.wrapping_add(1);
            status.reason = reason;
            status.degraded |= !is_demanded;
            status.kind = if is_demanded { BackendKind::VirglLost } else { BackendKind::Software };
        });
    }

    /// Runs `work` on VirGL, with the `tables` of one device. `None` if the back end has changed since `epoch`.
    /// Where it pauses, others get their turn before it runs again.
    #[inline]
    pub(super) fn with_session(
        &self,
        epoch: u32,
        tables: &mut virgl::Tables,
        mut work: impl FnMut(&mut virgl::Session) -> Result<(), Error>,
    ) -> Option<Result<(), Error>> {
        loop {
            let mut gpu = self.gpu();
            if self.epoch() != epoch {
                return None;
            }
            let result = match gpu.as_mut().and_then(|gpu| gpu.session(tables)) {
                Some(mut session) => work(&mut session),
                None => Err(Error::Lost("it was stopped")),
            };
            if let Err(Error::Lost(reason)) = result {
                self.lose(&mut gpu, reason);
            }
            if !tables.is_paused() {
                return Some(result);
            }
        }
    }

    /// Shows an image that was drawn in software.
    pub(super) fn present_pixels(&self, image: &Image) -> Result<(), Error> {
        self.gpu().as_mut().ok_or(Error::Invalid("there is no GPU to show a frame on"))?.present_pixels(image)
    }

    /// Shows what the display had before the first frame.
    pub fn present_primary(&self) -> Result<(), Error> {
        let mut gpu = self.gpu();
        let result = gpu.as_mut().ok_or(Error::Invalid("there is no GPU"))?.show_primary();
        if let (Err(Error::Lost(reason)), BackendKind::Virgl) = (result, self.status().kind) {
            self.lose(&mut gpu, reason);
        }
        result
    }

    pub fn display_size(&self) -> Result<(u32, u32), Error> {
        self.gpu().as_mut().ok_or(Error::Invalid("there is no GPU"))?.display_size()
    }

    pub fn counters(&self) -> Counters {
        self.gpu().as_ref().map(|gpu| gpu.counters()).unwrap_or_default()
    }

    /// Counts events from 0 again, and forgets that software has taken over.
    pub fn reset_counters(&self) {
        if let Some(gpu) = &mut *self.gpu() {
            gpu.reset_counters();
        }
        self.change(|status| status.degraded = false);
    }
}
