//! The context's state objects, surfaces and views, found by what they hold.

use zerocopy::IntoBytes;

use super::protocol::{Command, Object};
use super::{ResourceId, Session};
use crate::backend::{Error, MAX_ATTRIBUTES};
use crate::mem::{HeapVec, OutOfMemory, hash_of};
use crate::platform::Platform;

/// The objects that the host keeps for us, under the handles from 1. One draw uses 73 at most, so the one that was
/// used longest ago, which makes room for the next, is never one of them.
pub(super) const CACHED_OBJECTS: u32 = 256;

/// Words that tell an object from all others of its kind. Those of a surface or a view start with its resource.
type Key = heapless::Vec<u32, { 2 * MAX_ATTRIBUTES }>;

struct Entry {
    hash: u32,
    kind: Object,
    last_use: u64,
    key: Key,
}

pub(super) struct Objects {
    entries: HeapVec<Option<Entry>>,
    uses: u64,
}

impl Objects {
    pub fn new(platform: &'static dyn Platform) -> Result<Self, OutOfMemory> {
        Ok(Self { entries: HeapVec::with_capacity(platform, CACHED_OBJECTS as usize)?, uses: 0 })
    }

    pub fn forget_all(&mut self) {
        self.entries.clear();
    }

    fn find(&mut self, hash: u32, kind: Object, key: &[u32]) -> Option<usize> {
        self.uses += 1;
        self.entries.iter_mut().position(|entry| match entry {
            Some(entry) if entry.hash == hash && entry.kind == kind && entry.key == key => {
                entry.last_use = self.uses;
                true
            }
            _ => false,
        })
    }

    /// A free entry, or else the one that was used longest ago.
    fn spare(&mut self) -> Result<usize, OutOfMemory> {
        if self.entries.len() < CACHED_OBJECTS as usize && self.entries.iter().all(Option::is_some) {
            self.entries.push(None)?;
        }
        let age = |&index: &usize| self.entries[index].as_ref().map(|entry| entry.last_use);
        Ok((0..self.entries.len()).min_by_key(age).unwrap_or(0))
    }
}

fn handle(index: usize) -> u32 {
    index as u32 + 1
}

impl Session<'_> {
    /// The handle of the object that is made of `words`.
    pub(super) fn object(&mut self, kind: Object, words: &[u32]) -> Result<u32, Error> {
        self.object_by_key(kind, words, words)
    }

    /// The same for an object whose words are too many to keep.
    pub(super) fn object_by_key(&mut self, kind: Object, key: &[u32], words: &[u32]) -> Result<u32, Error> {
        let hash = hash_of(key);
        if let Some(index) = self.renderer.objects.find(hash, kind, key) {
            return Ok(handle(index));
        }
        let index = self.renderer.objects.spare()?;
        self.evict(index)?;
        self.emit_with_data(Command::Create(kind), &[handle(index)], words.as_bytes())?;
        self.port.counters.count_object();
        let objects = &mut self.renderer.objects;
        let key = key.iter().copied().take(2 * MAX_ATTRIBUTES).collect();
        objects.entries[index] = Some(Entry { hash, kind, last_use: objects.uses, key });
        Ok(handle(index))
    }

    pub(super) fn bind(&mut self, kind: Object, words: &[u32]) -> Result<(), Error> {
        let handle = self.object(kind, words)?;
        self.set(Command::Bind(kind), &[handle])
    }

    /// Destroys the surfaces and views of `resource`.
    pub(super) fn evict_uses_of(&mut self, resource: ResourceId) -> Result<(), Error> {
        let uses =
            |entry: &Entry| matches!(entry.kind, Object::Surface | Object::SamplerView) && entry.key[0] == resource.0;
        for index in 0..self.renderer.objects.entries.len() {
            if self.renderer.objects.entries[index].as_ref().is_some_and(uses) {
                self.evict(index)?;
            }
        }
        Ok(())
    }

    fn evict(&mut self, index: usize) -> Result<(), Error> {
        let Some(entry) = self.renderer.objects.entries[index].take() else { return Ok(()) };
        // The handle will come back with another meaning.
        self.renderer.sent.forget_handles();
        self.destroy_object(entry.kind, handle(index))
    }

    pub(super) fn destroy_object(&mut self, kind: Object, handle: u32) -> Result<(), Error> {
        self.port.counters.live_objects -= 1;
        self.emit(Command::Destroy(kind), &[handle])
    }
}
