//! Buffers.

use core::ops::Range;

use super::versions::{Retired, SMALL_BYTES};
use super::{BackendKind, Device, Error, NO_SUCH_OBJECT};
use crate::backend::{Buffer, BufferId, Object, Rest, Usage};
use crate::mem::OutOfMemory;

/// A buffer keeps its block while that has at most this much, and its own length again, to spare.
const FREE_SLACK: u32 = 4096;

impl Device {
    /// A buffer of no bytes.
    pub fn create_buffer(&mut self) -> Result<BufferId, Error> {
        self.with_room(|device| device.store.buffers.add(Buffer::new(device.platform(), 0, Usage::Static)?))
    }

    /// The bytes of a buffer. The GPU never writes one, so they are always up to date.
    pub fn buffer(&self, id: BufferId) -> &[u8] {
        self.store.buffers.get(id).map_or(&[], Buffer::bytes)
    }

    /// Gives a buffer a new length and new contents: `fill` must write every byte. On failure it keeps the old ones.
    pub fn replace_buffer(
        &mut self,
        id: BufferId,
        len: usize,
        usage: Usage,
        fill: &mut dyn FnMut(&mut [u8]),
    ) -> Result<(), Error> {
        let len = u32::try_from(len).ok().filter(|&len| len <= Buffer::MOST_BYTES).ok_or(OutOfMemory::Platform)?;
        self.reclaim();
        let old = self.store.buffers.get(id).ok_or(NO_SUCH_OBJECT)?;
        let (old_bytes, is_first) = (old.capacity(), old.capacity() == 0);
        if self.is_read(id, 0..u32::MAX) && !self.can_retire(old_bytes as usize) {
            self.draw_waiting();
        }
        let fits = (len..=len.saturating_mul(2).saturating_add(FREE_SLACK)).contains(&old_bytes);
        // A GPU may refuse the new contents, and then the old ones must still be there.
        if fits && self.backend() != BackendKind::Virgl && !self.is_read(id, 0..u32::MAX) {
            let buffer = self.store.buffers.get_mut(id).ok_or(NO_SUCH_OBJECT)?;
            buffer.set_len(len)?;
            buffer.usage = usage;
            fill(buffer.bytes_mut());
            return self.buffer_written(id, 0..len, Rest::Discarded);
        }
        // Spares are larger than they need be, which pays only for what is likely to change again.
        let is_exact = is_first || len as usize > self.most_retired_bytes() / 2;
        let mut new = self.with_room(|device| {
            device.store.buffers.reserve()?;
            if is_exact { Buffer::new(device.platform(), len, usage) } else { device.versions.buffer(len, usage) }
        })?;
        fill(new.bytes_mut());
        let was_read = self.is_read(id, 0..u32::MAX);
        let old = self.store.buffers.rename(id, new)?.ok_or(NO_SUCH_OBJECT)?;
        let written = self.buffer_written(id, 0..len, Rest::Discarded);
        if written.is_err() {
            self.forget(Object::Buffer(id));
            self.store.buffers.revert(id, old);
        } else if was_read {
            self.retire(Retired::Buffer(old), old_bytes as usize);
        } else {
            self.free(Retired::Buffer(old));
        }
        written
    }

    /// Copies `bytes` into a buffer, from `offset` on.
    pub fn write_buffer(&mut self, id: BufferId, offset: u32, bytes: &[u8]) -> Result<(), Error> {
        let range = offset..offset.saturating_add(bytes.len().try_into().unwrap_or(u32::MAX));
        let rest = if bytes.len() == self.buffer(id).len() { Rest::Discarded } else { Rest::Kept };
        self.map_buffer(id, range.clone(), rest)?.copy_from_slice(bytes);
        self.buffer_written(id, range, rest)
    }

    /// Copies `len` bytes between buffers, or within one.
    #[cfg(feature = "gles")]
    pub fn copy_buffer(
        &mut self,
        source: BufferId,
        from: u32,
        target: BufferId,
        to: u32,
        len: u32,
    ) -> Result<(), Error> {
        let source_range = from as usize..from as usize + len as usize;
        let range = to..to.saturating_add(len);
        self.buffer(source).get(source_range.clone()).ok_or(Error::Invalid("the range lies outside the buffer"))?;
        self.map_buffer(target, range.clone(), Rest::Kept)?;
        let mut lent = self.store.buffers.place(target).and_then(Option::take).ok_or(NO_SUCH_OBJECT)?;
        if source == target {
            lent.bytes_mut().copy_within(source_range, to as usize);
        } else {
            lent.bytes_mut()[to as usize..][..len as usize].copy_from_slice(&self.buffer(source)[source_range]);
        }
        *self.store.buffers.place(target).ok_or(NO_SUCH_OBJECT)? = Some(lent);
        self.buffer_written(target, range, Rest::Kept)
    }

    /// Gives `range` of a buffer, to write without harm to earlier draws; [`buffer_written`](Self::buffer_written)
    /// must follow. The bytes stay where they are until the buffer is next mapped, written, replaced or destroyed.
    pub fn map_buffer(&mut self, id: BufferId, range: Range<u32>, rest: Rest) -> Result<&mut [u8], Error> {
        let len = self.store.buffers.get(id).ok_or(NO_SUCH_OBJECT)?.len();
        if range.start > range.end || range.end > len {
            return Err(Error::Invalid("the range lies outside the buffer"));
        }
        // Even an unsynchronized write may not change indices that were checked.
        if self.is_read(id, range.clone()) {
            let pays = rest == Rest::Discarded || len as usize <= SMALL_BYTES;
            if !pays || self.rename_buffer(id, rest).is_none() {
                self.draw_waiting();
            }
        }
        let buffer = self.store.buffers.get_mut(id).ok_or(NO_SUCH_OBJECT)?;
        buffer.revision = self.versions.next_revision();
        Ok(&mut buffer.bytes_mut()[range.start as usize..range.end as usize])
    }

    /// Takes note that `range` of a mapped buffer has changed.
    pub fn buffer_written(&mut self, id: BufferId, range: Range<u32>, rest: Rest) -> Result<(), Error> {
        self.store.buffers.get_mut(id).ok_or(NO_SUCH_OBJECT)?.revision = self.versions.next_revision();
        if self.backend() != BackendKind::Virgl {
            return Ok(());
        }
        self.run(&|backend, store| backend.buffer_written(store, id, range.clone(), rest))
    }

    /// Whether a waiting draw reads any of `range`.
    fn is_read(&self, id: BufferId, range: Range<u32>) -> bool {
        self.store.buffers.get(id).is_some_and(|buffer| {
            Some(buffer.read_by) == self.waiting_batch()
                && buffer.read_range.start < range.end
                && range.start < buffer.read_range.end
        })
    }

    /// Moves a buffer on to a new version, if there is room for one.
    #[inline(never)]
    fn rename_buffer(&mut self, id: BufferId, rest: Rest) -> Option<()> {
        self.reclaim();
        let old = self.store.buffers.get(id)?;
        let (len, usage, bytes) = (old.len(), old.usage, old.capacity() as usize);
        if !self.can_retire(bytes) {
            return None;
        }
        let mut new = self.versions.buffer(len, usage).ok()?;
        if rest != Rest::Discarded {
            new.bytes_mut().copy_from_slice(self.buffer(id));
        }
        let old = self.store.buffers.rename(id, new).ok()??;
        self.retire(Retired::Buffer(old), bytes);
        Some(())
    }
}
