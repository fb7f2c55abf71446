//! The objects that back ends draw with.

use core::sync::atomic::AtomicBool;

use super::{
    Arena, Attachment, Buffer, BufferId, BufferVersion, ContextId, Error, Framebuffer, Id, Image, ImageId,
    ImageVersion, ProgramId, QueryId,
};
use crate::mem::{OutOfMemory, Shared};
use crate::platform::Platform;
use crate::program::Executable;

/// Anything that a back end may keep state for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Object {
    Context(ContextId),
    Buffer(BufferId),
    Image(ImageId),
    Program(ProgramId),
    Query(QueryId),
}

/// Numbers the draws that the software back end has put off together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Batch(u64);

impl Batch {
    pub const NEVER: Self = Self(0);
    pub const FIRST: Self = Self(1);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Values whose id `I` stays, while it may move on to a new version `V`. Draws that wait keep to the old one.
pub(crate) struct Versioned<I, V, T> {
    current: Arena<I, V>,
    /// `None` while it is lent.
    versions: Arena<V, Option<T>>,
}

pub(crate) type Buffers = Versioned<BufferId, BufferVersion, Buffer>;
pub(crate) type Images = Versioned<ImageId, ImageVersion, Image>;

impl<I: Id, V: Id, T> Versioned<I, V, T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { current: Arena::new(platform), versions: Arena::new(platform) }
    }

    pub fn current(&self, id: I) -> Option<V> {
        self.current.get(id).copied()
    }

    pub fn version(&self, version: V) -> Option<&T> {
        self.versions.get(version)?.as_ref()
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.version(self.current(id)?)
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        self.place(id)?.as_mut()
    }

    /// Where the current version lies, to lend it out and to put it back.
    pub fn place(&mut self, id: I) -> Option<&mut Option<T>> {
        self.versions.get_mut(self.current(id)?)
    }

    /// Makes sure that the next [`add`](Self::add) or [`rename`](Self::rename) succeeds.
    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.current.reserve()?;
        self.versions.reserve()
    }

    pub fn add(&mut self, value: T) -> Result<I, OutOfMemory> {
        self.reserve()?;
        self.current.add(self.versions.add(Some(value))?)
    }

    /// Makes `value` the current version, and gives the one before, which stays until it is freed.
    pub fn rename(&mut self, id: I, value: T) -> Result<Option<V>, OutOfMemory> {
        let Some(current) = self.current.get_mut(id) else { return Ok(None) };
        Ok(Some(core::mem::replace(current, self.versions.add(Some(value))?)))
    }

    /// Undoes the [`rename`](Self::rename) that gave `old`.
    pub fn revert(&mut self, id: I, old: V) {
        if let Some(current) = self.current.get_mut(id) {
            self.versions.remove(core::mem::replace(current, old));
        }
    }

    /// Removes a version that is not current.
    pub fn free(&mut self, version: V) -> Option<T> {
        self.versions.remove(version)?
    }

    pub fn remove(&mut self, id: I) -> Option<T> {
        self.versions.remove(self.current.remove(id)?)?
    }

    /// Every id that may be in use.
    pub fn ids(&self) -> impl Iterator<Item = I> + use<I, V, T> {
        self.current.ids()
    }
}

/// What is known of the open frame of a context.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameStatus {
    /// Whether it has had any work.
    pub is_open: bool,
    /// Whether some of it has gone to the GPU.
    pub on_gpu: bool,
    /// Why some of it was never drawn.
    pub failure: Option<Error>,
}

/// The CPU's copy of everything that one device has. Every id that a back end is given is filled.
pub(crate) struct Store {
    pub contexts: Arena<ContextId, FrameStatus>,
    pub buffers: Buffers,
    pub images: Images,
    pub programs: Arena<ProgramId, Shared<Executable>>,
    /// Whether a sample has passed.
    pub queries: Arena<QueryId, AtomicBool>,
}

impl Store {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            contexts: Arena::new(platform),
            buffers: Versioned::new(platform),
            images: Versioned::new(platform),
            programs: Arena::new(platform),
            queries: Arena::new(platform),
        }
    }

    /// Takes note that `framebuffer` misses some of what `context` drew. Its frame fails, and so does reading them.
    pub fn spoil(&mut self, context: ContextId, framebuffer: &Framebuffer, cause: Error) {
        if let Some(frame) = self.contexts.get_mut(context) {
            frame.failure.get_or_insert(cause);
        }
        for &Attachment { image, level, layer } in framebuffer.attachments() {
            if let Some(image) = self.images.get_mut(image) {
                image.condition.spoil(level, layer, cause);
            }
        }
    }

    pub fn contains(&self, object: Object) -> bool {
        match object {
            Object::Context(id) => self.contexts.get(id).is_some(),
            Object::Buffer(id) => self.buffers.get(id).is_some(),
            Object::Image(id) => self.images.get(id).is_some(),
            Object::Program(id) => self.programs.get(id).is_some(),
            Object::Query(id) => self.queries.get(id).is_some(),
        }
    }

    pub fn remove(&mut self, object: Object) {
        match object {
            Object::Context(id) => _ = self.contexts.remove(id),
            Object::Buffer(id) => _ = self.buffers.remove(id),
            Object::Image(id) => _ = self.images.remove(id),
            Object::Program(id) => _ = self.programs.remove(id),
            Object::Query(id) => _ = self.queries.remove(id),
        }
    }

    /// Every id that may be filled, contexts last.
    pub fn ids(&self) -> impl Iterator<Item = Object> + use<> {
        (self.images.ids().map(Object::Image))
            .chain(self.buffers.ids().map(Object::Buffer))
            .chain(self.programs.ids().map(Object::Program))
            .chain(self.queries.ids().map(Object::Query))
            .chain(self.contexts.ids().map(Object::Context))
    }
}
