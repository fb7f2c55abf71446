//! The choice of back end.

use super::{BackendKind, Error, Gfx3d, Mode};
use crate::mem::Erased;
use crate::virgl::Gpu;

/// The back end.
impl Gfx3d {
    /// Offers a GPU to the next [`boot`](Self::boot), in place of any other. Even without VirGL it can show frames.
    pub fn attach_gpu(&mut self, gpu: &'static mut dyn Gpu) -> Result<(), Error> {
        self.attach_erased_gpu(gpu.into())
    }

    pub(crate) fn attach_erased_gpu(&mut self, gpu: Erased<dyn Gpu>) -> Result<(), Error> {
        self.all_objects().for_each(|objects| objects.device.save_from_gpu());
        Ok(self.inner.adapter.attach(gpu)?)
    }

    /// Chooses the back end, at any time: every object stays, with its pixels. Only [`Mode::Virgl`] can fail.
    pub fn boot(&mut self, mode: Mode) -> Result<(), Error> {
        if !mode.wants_gpu() {
            self.all_objects().for_each(|objects| objects.device.save_from_gpu());
        }
        Ok(self.inner.adapter.boot(mode)?)
    }

    /// The mode of the last boot.
    pub fn mode(&self) -> Mode {
        self.inner.adapter.status().mode
    }

    /// The back end that draws now.
    pub fn backend(&self) -> BackendKind {
        self.inner.adapter.status().kind
    }

    /// Gives the GPU up, as a failed request does. Unless VirGL was demanded, software goes on with every handle and
    /// with all that the CPU had. Open frames fail, and so does reading what only the GPU had, until it is drawn again.
    pub fn mark_lost(&self) {
        self.inner.adapter.mark_lost();
    }

    /// Shows what the display had before the first [`present`](super::Client::present).
    pub fn present_primary(&self) -> Result<(), Error> {
        Ok(self.inner.adapter.present_primary()?)
    }

    /// The width and the height of the GPU's first display, which a target for it should have.
    pub fn display_size(&self) -> Result<(u32, u32), Error> {
        Ok(self.inner.adapter.display_size()?)
    }
}
