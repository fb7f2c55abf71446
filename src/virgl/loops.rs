//! Learning of loops that were cut short.
//!
//! A shader that may cut one short sets a word of the utility buffer, which is read with each canary. Until then, all
//! that such a shader has drawn into, and all that was drawn from that, is under suspicion. The word is for one context
//! at a time.

use zerocopy::IntoBytes;

use super::Session;
use super::programs::Program;
use super::protocol::{Command, Stage};
use super::renderer::utility;
use super::session::stored;
use crate::backend::{Attachment, ContextId, Draw, Error, Framebuffer, ImageId, Store};

/// With this many, we wait for the verdict.
const MOST_SUSPECTS: usize = 64;

/// A part of an image that is wrong if a loop of `culprit` was cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Suspect {
    culprit: ContextId,
    /// `None` once the image has gone. The frame fails all the same.
    part: Option<Attachment>,
}

impl Session<'_> {
    /// Comes before each draw.
    #[inline(never)]
    pub(super) fn watch_loops(&mut self, store: &mut Store, draw: &Draw, program: &Program) -> Result<(), Error> {
        if !self.tables.suspects.is_empty() {
            let inputs = draw.bindings().map(|binding| binding.image).chain(draw.framebuffer.depth.map(|it| it.image));
            inputs.into_iter().try_for_each(|image| self.pass_suspicion_on(store, image, draw.framebuffer))?;
        }
        if !program.reports_overruns {
            return Ok(());
        }
        let account = Some(self.account_id(draw.context)?);
        if self.tables.suspects.len() >= MOST_SUSPECTS || self.renderer.suspect.is_some_and(|it| Some(it) != account) {
            self.checkpoint()?;
            self.spoil_suspects(store);
        }
        self.suspect(draw.context, draw.framebuffer)?;
        self.renderer.suspect = account;
        for stage in Stage::BOTH {
            let [first_slot, offset] = [0; 2];
            let words = [stage as u32, first_slot, offset, utility::OVERRUN + 4, self.renderer.utility.0];
            self.set(Command::ShaderBuffers(stage), &words)?;
        }
        Ok(())
    }

    /// Takes note that `framebuffer` is drawn from `image`.
    pub(super) fn pass_suspicion_on(
        &mut self,
        store: &mut Store,
        image: ImageId,
        framebuffer: &Framebuffer,
    ) -> Result<(), Error> {
        if self.tables.suspects.len() >= MOST_SUSPECTS {
            self.clear_suspicions(store)?;
        }
        for index in 0..self.tables.suspects.len() {
            let Suspect { culprit, part } = self.tables.suspects[index];
            if part.is_some_and(|part| part.image == image) {
                self.suspect(culprit, framebuffer)?;
            }
        }
        Ok(())
    }

    fn suspect(&mut self, culprit: ContextId, framebuffer: &Framebuffer) -> Result<(), Error> {
        for part in framebuffer.attachments().copied().map(Some).chain([None]) {
            if !self.tables.suspects.contains(&Suspect { culprit, part }) {
                self.tables.suspects.push(Suspect { culprit, part })?;
            }
        }
        Ok(())
    }

    pub(super) fn forget_suspects_in(&mut self, image: ImageId) {
        self.tables.suspects.retain(|suspect| suspect.part.is_none_or(|part| part.image != image));
    }

    /// Takes the overrun word, as it was read after all draws so far.
    pub(super) fn note_overrun(&mut self, word: u32) -> Result<(), Error> {
        let Some(suspect) = self.renderer.suspect.take().filter(|_| word != 0) else { return Ok(()) };
        stored(self.renderer.accounts.get_mut(suspect))?.has_overrun = true;
        self.write_inline(self.renderer.utility, utility::OVERRUN, 0_u32.as_bytes())
    }

    /// Waits for the verdict on this device's suspects, if it has any.
    pub(super) fn clear_suspicions(&mut self, store: &mut Store) -> Result<(), Error> {
        if !self.tables.suspects.is_empty() {
            self.checkpoint()?;
            self.spoil_suspects(store);
        }
        Ok(())
    }

    /// Comes straight after a look at the canary.
    pub(super) fn spoil_suspects(&mut self, store: &mut Store) {
        let accounts = &mut self.renderer.accounts;
        for &Suspect { culprit, part } in self.tables.suspects.iter() {
            if self.tables.accounts.get(culprit).and_then(|&id| accounts.get(id)).is_some_and(|it| it.has_overrun) {
                store.spoil(
                    culprit,
                    &Framebuffer { width: 0, height: 0, colors: [None; _], depth: part },
                    Error::LoopRounds,
                );
            }
        }
        while let Some(Suspect { culprit, .. }) = self.tables.suspects.pop() {
            if let Some(account) = self.tables.accounts.get(culprit).and_then(|&id| accounts.get_mut(id)) {
                account.has_overrun = false;
            }
        }
    }
}
