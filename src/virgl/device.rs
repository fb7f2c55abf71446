//! A [`Gpu`], with everything that we hold on it.

use super::renderer::Renderer;
use super::screen::Picture;
use super::{Gpu, GpuError, ResourceId, Session, Tables};
use crate::backend::Error;
use crate::limits::Limits;
use crate::mem::{Boxed, Erased};
use crate::platform::Platform;

/// What has gone to the device, and what it holds now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counters {
    pub submits: u64,
    pub dwords: u64,
    /// Of meshes and images.
    pub uploads: u64,
    pub bytes_up: u64,
    pub readbacks: u64,
    /// The host's memory in our 3D resources.
    pub backing_bytes: u64,
    /// Our DMA memory.
    pub staging_bytes: u64,
    pub live_objects: u32,
    pub peak_objects: u32,
}

impl Counters {
    pub(super) fn count_object(&mut self) {
        self.live_objects += 1;
        self.peak_objects = self.peak_objects.max(self.live_objects);
    }

    pub(super) fn count_upload(&mut self, bytes: u64) {
        self.uploads += 1;
        self.bytes_up += bytes;
    }
}

impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        Self::Lost(error.reason())
    }
}

/// Says what is lacking, in place of a loss, if the device does not do `what`.
pub(super) fn lacking(what: &'static str) -> impl Fn(GpuError) -> Error {
    move |error| if error == GpuError::Unsupported { Error::Unsupported(what) } else { error.into() }
}

/// The part of a device that outlasts its renderer.
pub(super) struct Port {
    pub platform: &'static dyn Platform,
    pub gpu: Erased<dyn Gpu>,
    pub counters: Counters,
    /// What we have on the scanout.
    pub shown: Option<ResourceId>,
}

/// A device that can show frames drawn in software and, once it is started, draw.
pub(crate) struct Device {
    pub(super) port: Port,
    pub(super) picture: Option<Picture>,
    renderer: Option<Boxed<Renderer>>,
}

impl Device {
    pub fn new(platform: &'static dyn Platform, gpu: Erased<dyn Gpu>) -> Self {
        let port = Port { platform, gpu, counters: Counters::default(), shown: None };
        Self { port, picture: None, renderer: None }
    }

    /// Starts VirGL, unless it runs already, and makes sure that the host runs commands.
    pub fn start(&mut self) -> Result<(), Error> {
        if self.renderer.is_some() {
            return Ok(());
        }
        let renderer = self.renderer.insert(Renderer::open(&mut self.port)?);
        let tables = &mut Tables::new(self.port.platform, &Limits::GENERAL);
        let started = Session { port: &mut self.port, renderer, tables }.set_up();
        started.inspect_err(|_| self.stop())
    }

    /// The back end, while VirGL runs. After [`Error::Lost`], only [`stop`](Self::stop) is of use.
    pub fn session<'d>(&'d mut self, tables: &'d mut Tables) -> Option<Session<'d>> {
        Some(Session { port: &mut self.port, renderer: self.renderer.as_mut()?, tables })
    }

    /// Ends VirGL, with all that only the GPU had.
    pub fn stop(&mut self) {
        if let Some(renderer) = self.renderer.take() {
            Renderer::close(renderer, &mut self.port);
        }
    }

    pub fn counters(&self) -> Counters {
        self.port.counters
    }

    /// Counts events from 0 again.
    pub fn reset_counters(&mut self) {
        let Counters { backing_bytes, staging_bytes, live_objects, .. } = self.port.counters;
        self.port.counters =
            Counters { backing_bytes, staging_bytes, live_objects, peak_objects: live_objects, ..Counters::default() };
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.stop();
        if let Some(picture) = self.picture.take() {
            _ = picture.destroy(&mut self.port);
        }
    }
}
