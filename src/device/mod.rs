//! One owner's storage, and the only way to a back end.
//!
//! A front end keeps names, bindings and the errors of its API. Its [`Device`] keeps buffers, images and programs under
//! ids, checks that no draw reaches outside them, lets them be written while draws wait, counts every byte against a
//! quota, and goes on in software when the GPU is lost.
//!
//! Devices share nothing but their [`Adapter`], so each can be used on a CPU of its own.

mod adapter;
mod buffer;
mod draw;
mod image;
mod index_range;
mod mock;
#[cfg(feature = "gles")]
mod snapshot;
mod stream;
mod versions;

use core::sync::atomic::{AtomicBool, Ordering};

pub(crate) use adapter::Adapter;
#[cfg(feature = "ffi")]
pub(crate) use adapter::Status;
pub use adapter::{BackendKind, Mode};
pub(crate) use index_range::IndexRange;
use index_range::IndexRanges;
use mock::Mock;
use stream::Stream;
use versions::Versions;

pub(crate) use crate::backend::Error;
use crate::backend::{Backend, Batch, ContextId, FrameStatus, Object, ProgramId, QueryId, Store};
use crate::limits::Limits;
use crate::mem::{Boxed, OutOfMemory, Shared};
use crate::platform::{Account, DefaultFloatMode, Platform, Quota};
use crate::program::Executable;
use crate::soft::Soft;
pub(crate) use crate::soft::convert::Converter;
pub(crate) use crate::soft::pacer::Pacer;
use crate::virgl;

/// What the back ends' arithmetic has room for along any side of an image, whatever the limits say.
pub(crate) const LARGEST_SIDE: u32 = 8192;

const NO_SUCH_OBJECT: Error = Error::Invalid("an object does not exist");

type Operation<'a> = &'a dyn Fn(&mut dyn Backend, &mut Store) -> Result<(), Error>;

pub(crate) struct Device {
    adapter: Adapter,
    /// The adapter's epoch and back end when the device last looked.
    epoch: u32,
    kind: BackendKind,
    limits: Limits,
    store: Store,
    /// Made when it is first needed.
    soft: Option<Boxed<Soft>>,
    gpu: virgl::Tables,
    versions: Versions,
    index_ranges: IndexRanges,
    stream: Stream,
    #[cfg(feature = "gles")]
    snapshots: snapshot::Snapshots,
    quota: Quota,
}

impl Device {
    /// A device that may hold `limits.owner_kib`, and draws on whatever back end the adapter has.
    #[cfg(feature = "gles")]
    pub fn new(adapter: &Adapter, limits: &Limits) -> Result<Boxed<Self>, OutOfMemory> {
        Self::on_account(adapter, limits, Account::unique())
    }

    /// A device that shares `limits.owner_kib` with whatever else is on `account`.
    #[inline(never)]
    pub fn on_account(adapter: &Adapter, limits: &Limits, account: Account) -> Result<Boxed<Self>, OutOfMemory> {
        let quota = Quota::new(adapter.platform(), account, limits.owner_bytes()).ok_or(OutOfMemory::Platform)?;
        let platform = quota.platform();
        let status = adapter.status();
        let device = Self {
            adapter: adapter.clone(),
            epoch: status.epoch,
            kind: status.kind,
            limits: *limits,
            store: Store::new(platform),
            soft: None,
            gpu: virgl::Tables::new(platform, limits),
            versions: Versions::new(platform),
            index_ranges: IndexRanges::new(platform),
            stream: Stream::default(),
            #[cfg(feature = "gles")]
            snapshots: snapshot::Snapshots::new(platform),
            quota,
        };
        Boxed::new(adapter.platform(), device)
    }

    /// What a front end should allocate from, so that it counts too.
    pub fn platform(&self) -> &'static dyn Platform {
        self.quota.platform()
    }

    /// Whether the last allocation that failed was refused by the quota, and not by the kernel.
    pub fn exceeded_quota(&self) -> bool {
        self.quota.was_exceeded()
    }

    /// Whether any allocation has failed since this was last asked. A compiler's log alone does not tell.
    #[cfg(all(feature = "gles", feature = "ffi"))]
    pub fn take_refusal(&self) -> bool {
        self.quota.take_refusal()
    }

    /// What exists stays, even beyond them.
    pub fn set_limits(&mut self, limits: &Limits) {
        // The software back end reads them, and the platform's threads and SIMD level, when it is made.
        self.leave_software();
        self.limits = *limits;
        self.quota.set_limit(limits.owner_bytes());
        self.gpu.set_limits(limits);
    }

    /// The back end that draws now.
    pub fn backend(&mut self) -> BackendKind {
        if self.adapter.epoch() != self.epoch {
            self.follow_adapter();
        }
        self.kind
    }

    /// A context has a work budget, and frames that succeed or fail.
    pub fn create_context(&mut self) -> Result<ContextId, Error> {
        Ok(self.store.contexts.add(FrameStatus::default())?)
    }

    /// Translates `executable` for the back end.
    pub fn create_program(&mut self, executable: &Shared<Executable>) -> Result<ProgramId, Error> {
        self.reclaim();
        let program = self.store.programs.add(executable.clone())?;
        self.prepare(Object::Program(program)).inspect_err(|_| self.release(Object::Program(program)))?;
        Ok(program)
    }

    /// A query that no sample has passed yet.
    pub fn create_query(&mut self) -> Result<QueryId, Error> {
        self.reclaim();
        Ok(self.store.queries.add(AtomicBool::new(false))?)
    }

    /// Whether a sample of any draw with this query has passed. It waits for them.
    pub fn query_result(&mut self, query: QueryId) -> Result<bool, Error> {
        self.run(&|backend, store| backend.fetch_query(store, query))?;
        Ok(self.store.queries.get(query).ok_or(NO_SUCH_OBJECT)?.load(Ordering::Relaxed))
    }

    /// Hands a new object to the back end, so that a refusal shows now and not in a frame.
    pub fn prepare(&mut self, object: Object) -> Result<(), Error> {
        self.run_unless_lost(&|backend, store| backend.prepare(store, object))
    }

    /// Does all work so far, and waits for it.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.run(&|backend, store| backend.finish(store))?;
        self.reclaim();
        Ok(())
    }

    /// Waits for the work of `context`, and renews its budget. Fails if any of that work was dropped or is lost.
    pub fn end_frame(&mut self, context: ContextId) -> Result<(), Error> {
        let ended = self.run(&|backend, store| backend.end_frame(store, context));
        #[cfg(feature = "gles")]
        self.destroy_all_snapshots();
        self.reclaim();
        self.versions.trim();
        let frame = core::mem::take(self.store.contexts.get_mut(context).ok_or(NO_SUCH_OBJECT)?);
        let result = ended.and(frame.failure.map_or(Ok(()), Err));
        if result.is_err() {
            self.note_losses_reported();
        }
        result
    }

    /// Drops the draws that wait in software, for an owner that is about to destroy everything.
    pub fn abandon_waiting(&mut self) {
        self.soft = None;
        self.reclaim();
    }

    /// Runs `operation` on the back end. If that loses a GPU which was not demanded, it runs again in software.
    #[inline]
    fn run(&mut self, operation: Operation) -> Result<(), Error> {
        let _mode = DefaultFloatMode::enter();
        loop {
            match self.backend() {
                BackendKind::Software => {
                    let (soft, store) = self.software()?;
                    return operation(soft, store);
                }
                BackendKind::Mock => {
                    let (soft, store) = self.software()?;
                    return operation(&mut Mock(soft), store);
                }
                BackendKind::VirglLost => return Err(Error::Unavailable),
                BackendKind::Virgl => {
                    if let Some(result) = self.run_on_gpu(&|session, store| operation(session, store)) {
                        return result;
                    }
                }
            }
        }
    }

    #[inline(never)]
    fn software(&mut self) -> Result<(&mut Soft, &mut Store), OutOfMemory> {
        let soft = match &mut self.soft {
            Some(soft) => soft,
            none => none.insert(Soft::new(self.quota.platform(), &self.limits)?),
        };
        Ok((soft, &mut self.store))
    }

    /// `None` if another back end has to try.
    #[inline(never)]
    fn run_on_gpu(
        &mut self,
        operation: &dyn Fn(&mut virgl::Session, &mut Store) -> Result<(), Error>,
    ) -> Option<Result<(), Error>> {
        let result = self.adapter.with_session(self.epoch, &mut self.gpu, |it| operation(it, &mut self.store))?;
        let fell_back = matches!(result, Err(Error::Lost(_))) && self.backend() == BackendKind::Software;
        (!fell_back).then_some(result)
    }

    /// As [`run`](Self::run), for upkeep that a lost GPU has no need of.
    fn run_unless_lost(&mut self, operation: Operation) -> Result<(), Error> {
        if self.backend() == BackendKind::VirglLost { Ok(()) } else { self.run(operation) }
    }

    /// The draws that wait in software, if any do.
    fn waiting_batch(&self) -> Option<Batch> {
        // Beside a GPU, software only captures vertices, and does that at once.
        self.soft.as_ref().filter(|_| self.kind != BackendKind::Virgl).map(|soft| soft.batch())
    }

    #[cold]
    fn follow_adapter(&mut self) {
        let status = self.adapter.status();
        if self.kind == BackendKind::Virgl {
            self.gpu = virgl::Tables::new(self.platform(), &self.limits);
            self.note_gpu_lost(Error::Lost(status.reason));
        } else if status.kind == BackendKind::Virgl {
            self.leave_software();
        }
        self.epoch = status.epoch;
        self.kind = status.kind;
    }

    /// Brings all that was drawn in software into the store, and frees the back end.
    fn leave_software(&mut self) {
        let _mode = DefaultFloatMode::enter();
        if let Some(soft) = &mut self.soft {
            soft.flush(&mut self.store);
            for image in self.store.images.ids() {
                soft.export_depth(&mut self.store, image);
            }
        }
        self.soft = None;
        self.reclaim();
    }

    /// Brings all that the GPU has drawn into the store, before VirGL is stopped. What cannot be fetched counts as lost.
    pub fn save_from_gpu(&mut self) {
        if self.backend() != BackendKind::Virgl {
            return;
        }
        for object in self.store.ids() {
            let saved = match object {
                Object::Image(image) if self.store.contains(object) => self.fetch(image),
                Object::Query(query) if self.store.contains(object) => self.query_result(query).map(drop),
                _ => Ok(()),
            };
            if let Err(error) = saved {
                log::warn!("something that the GPU drew is lost: {error}");
            }
        }
        for context in self.store.contexts.ids() {
            let ended = self.run(&|backend, store| backend.end_frame(store, context));
            if let Some(frame) = self.store.contexts.get_mut(context) {
                frame.on_gpu = false;
                frame.failure = frame.failure.or(ended.err());
            }
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.abandon_waiting();
        if self.backend() == BackendKind::Virgl {
            self.store.ids().for_each(|object| self.release(object));
        }
    }
}
