//! Which parts of an image lack something that was drawn into them.

use super::{Error, Region, TextureDescriptor};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

bitflags::bitflags! {
    /// What one layer of one level lacks in the store.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Lacks: u8 {
        /// Draws that the GPU has, and that a fetch would bring.
        const FETCH = 1;
        /// Colour or depth that was never drawn, or is lost.
        const TEXELS = 2;
        /// The same of stencil.
        const STENCIL = 4;
        const WORK = Self::TEXELS.bits() | Self::STENCIL.bits();
    }
}

pub(crate) struct Condition {
    /// Level after level, with room for the layers of level 0 in each.
    parts: HeapVec<Lacks>,
    layers: u32,
    /// How many parts lack work.
    spoiled: u32,
    /// Why the last of them does.
    cause: Error,
    /// Whether a call has failed for that since.
    is_reported: bool,
}

impl Condition {
    pub fn new(platform: &'static dyn Platform, descriptor: &TextureDescriptor) -> Result<Self, OutOfMemory> {
        let parts = HeapVec::filled(platform, (descriptor.levels * descriptor.layers) as usize, Lacks::empty())?;
        Ok(Self { parts, layers: descriptor.layers, spoiled: 0, cause: Error::OverBudget, is_reported: false })
    }

    pub fn get(&self, level: u32, layer: u32) -> Lacks {
        self.parts[(level * self.layers + layer) as usize]
    }

    pub fn set(&mut self, level: u32, layer: u32, lacks: Lacks, lacking: bool) {
        let part = &mut self.parts[(level * self.layers + layer) as usize];
        self.spoiled -= u32::from(part.intersects(Lacks::WORK));
        part.set(lacks, lacking);
        self.spoiled += u32::from(part.intersects(Lacks::WORK));
    }

    pub fn spoil(&mut self, level: u32, layer: u32, cause: Error) {
        self.set(level, layer, Lacks::WORK, true);
        self.cause = cause;
        self.is_reported = false;
    }

    pub fn note_reported(&mut self) {
        self.is_reported = true;
    }

    /// Whoever draws into a part after hearing of its loss is drawing it anew, perhaps without a clear.
    pub fn note_drawn(&mut self, level: u32, layer: u32, on_gpu: bool) {
        if self.is_reported && !self.is_sound() {
            self.set(level, layer, Lacks::WORK, false);
        }
        if on_gpu {
            self.set(level, layer, Lacks::FETCH, true);
        }
    }

    /// Takes note that the store has all that the GPU has.
    pub fn fetched(&mut self) {
        self.parts.iter_mut().for_each(|part| part.remove(Lacks::FETCH));
    }

    pub fn is_sound(&self) -> bool {
        self.spoiled == 0
    }

    /// Fails, with the cause, if a part lacks this work.
    pub fn check_part(&self, level: u32, layer: u32, work: Lacks) -> Result<(), Error> {
        if self.is_sound() || !self.get(level, layer).intersects(work) { Ok(()) } else { Err(self.cause) }
    }

    /// The same for each layer of `region`.
    pub fn check(&self, region: &Region, work: Lacks) -> Result<(), Error> {
        (region.layer..region.layer + region.layers).try_for_each(|layer| self.check_part(region.level, layer, work))
    }
}
