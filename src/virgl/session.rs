//! The back end as one device sees it: its own tables, and for the length of a call the renderer that all share.

use core::ops::Range;

use super::budget::AccountId;
use super::buffers::{HostBuffer, Spare};
use super::device::Port;
use super::images::Texture;
use super::loops::Suspect;
use super::programs::Program;
use super::queries::TallyId;
use super::renderer::Renderer;
use crate::backend::{
    Backend, BufferId, Clear, ContextId, Draw, Error, ImageId, Object, ProgramId, QueryId, Region, Rest, Slots, Store,
};
use crate::limits::{Limits, work_allowed};
use crate::mem::HeapVec;
use crate::platform::Platform;

/// What the GPU has of one device's objects. It is worth nothing once VirGL has stopped.
pub(crate) struct Tables {
    /// The device's, so that translating a shader counts against its quota.
    pub(super) platform: &'static dyn Platform,
    /// The budget of each frame.
    pub(super) frame_work: u64,
    /// Of the contexts that have drawn in their frame.
    pub(super) accounts: Slots<ContextId, AccountId>,
    pub(super) programs: Slots<ProgramId, Program>,
    pub(super) buffers: Slots<BufferId, HostBuffer>,
    pub(super) textures: Slots<ImageId, Texture>,
    pub(super) queries: Slots<QueryId, TallyId>,
    /// Attributes that the host cannot read as they are.
    pub(super) converted: Spare,
    pub(super) suspects: HeapVec<Suspect>,
    /// The rows that are done of a draw that has paused.
    pub(super) paused_after: Option<u32>,
}

impl Tables {
    pub fn new(platform: &'static dyn Platform, limits: &Limits) -> Self {
        Self {
            platform,
            frame_work: work_allowed(limits.frame_work),
            accounts: Slots::new(platform),
            programs: Slots::new(platform),
            buffers: Slots::new(platform),
            textures: Slots::new(platform),
            queries: Slots::new(platform),
            converted: None,
            suspects: HeapVec::new(platform),
            paused_after: None,
        }
    }

    /// They hold at once, also for frames that are under way.
    pub fn set_limits(&mut self, limits: &Limits) {
        self.frame_work = work_allowed(limits.frame_work);
    }

    /// Whether the last call has stopped halfway to let others use the GPU. It goes on when it is made again.
    pub fn is_paused(&self) -> bool {
        self.paused_after.is_some()
    }
}

/// The VirGL back end, for the length of a call.
pub(crate) struct Session<'d> {
    pub(super) port: &'d mut Port,
    pub(super) renderer: &'d mut Renderer,
    pub(super) tables: &'d mut Tables,
}

/// What a device promises to be in the store.
pub(super) fn stored<T>(entry: Option<T>) -> Result<T, Error> {
    entry.ok_or(Error::Invalid("an object does not exist"))
}

impl Backend for Session<'_> {
    fn prepare(&mut self, store: &mut Store, object: Object) -> Result<(), Error> {
        match object {
            Object::Context(_) | Object::Query(_) => Ok(()),
            Object::Buffer(buffer) => self.buffer(store, buffer).map(drop),
            Object::Image(image) => self.texture(store, image).map(drop),
            Object::Program(program) => self.program(store, program).map(drop),
        }
    }

    fn clear(&mut self, store: &mut Store, clear: &Clear) -> Result<(), Error> {
        if self.admit_fill(store, clear.context, clear.framebuffer)? { self.encode_clear(store, clear) } else { Ok(()) }
    }

    fn draw(&mut self, store: &mut Store, draw: &Draw) -> Result<(), Error> {
        self.draw_within_budget(store, draw)
    }

    #[cfg(feature = "gles")]
    fn blit(&mut self, store: &mut Store, blit: &crate::backend::Blit) -> Result<(), Error> {
        self.blit_within_budget(store, blit)
    }

    fn finish(&mut self, store: &mut Store) -> Result<(), Error> {
        self.send_canary(true)?;
        self.check_canary()?;
        self.spoil_suspects(store);
        Ok(())
    }

    fn end_frame(&mut self, store: &mut Store, context: ContextId) -> Result<(), Error> {
        self.finish(store)?;
        self.close_account(context);
        Ok(())
    }

    fn fetch(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error> {
        self.read_back(store, image)
    }

    fn fetch_query(&mut self, store: &mut Store, query: QueryId) -> Result<(), Error> {
        self.read_query(store, query)
    }

    /// Work under way needs nothing from the store: a call copies all that it uses.
    fn settle(&mut self, _: &mut Store, _: ImageId) -> Result<(), Error> {
        Ok(())
    }

    fn image_written(&mut self, store: &mut Store, image: ImageId, region: Region) -> Result<(), Error> {
        self.update_texture(store, image, region)
    }

    fn buffer_written(&mut self, store: &mut Store, id: BufferId, range: Range<u32>, rest: Rest) -> Result<(), Error> {
        self.update_buffer(store, id, range, rest)
    }

    fn release(&mut self, store: &mut Store, object: Object) -> Result<(), Error> {
        match object {
            Object::Context(context) => {
                let cleared = self.clear_suspicions(store);
                self.close_account(context);
                cleared?;
                self.release_converted()
            }
            Object::Buffer(buffer) => self.release_buffer(buffer),
            Object::Image(image) => self.release_texture(image),
            Object::Program(program) => self.release_program(program),
            Object::Query(query) => self.release_query(query),
        }
    }
}
