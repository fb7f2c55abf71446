//! Buffers on the GPU: a resource each, which is written in place.

use core::ops::Range;

use super::caps::require;
use super::protocol::{self, Command, bind};
use super::renderer::{Period, REFUSED, Resource};
use super::session::stored;
use super::upload::Hazard;
use super::{ResourceId, ResourceInfo, Session};
use crate::backend::{Buffer, BufferId, Error, Rest, Store, Usage};
use crate::limits::SLOT_BYTES;

const LARGEST_BUFFER: u32 = 1 << 30;
/// ChrisOS's driver takes no wider resource, and a buffer's width is its bytes.
const SHORT_BYTES: u32 = 8192;
const TOO_LONG: Error =
    Error::Unsupported("a buffer over 8192 bytes (on ChrisOS, exempt buffers in vgpu_enc_create_3d)");

#[derive(Clone, Copy)]
pub(super) struct HostBuffer {
    resource: Resource,
    capacity: u32,
    was_read: bool,
    /// When it last started over. Until the next fence, any part of it may still be read.
    discarded_in: Option<Period>,
}

/// A buffer of the back end's own, which is made, and grows, when it is needed.
pub(super) type Spare = Option<HostBuffer>;

pub(super) fn buffer_info(bind: u32, bytes: u32) -> ResourceInfo {
    ResourceInfo {
        target: protocol::BUFFER_TARGET,
        format: protocol::BUFFER_FORMAT,
        bind,
        width: bytes,
        height: 1,
        depth: 1,
        array_size: 1,
        ..ResourceInfo::default()
    }
}

/// Room to grow never takes a buffer across [`SHORT_BYTES`], which is a power of two.
fn capacity(usage: Usage, len: u32) -> u32 {
    match usage {
        Usage::Static => len.max(1).next_multiple_of(SLOT_BYTES),
        Usage::Dynamic | Usage::Stream => len.max(1024).next_power_of_two(),
    }
}

impl HostBuffer {
    pub fn id(&self) -> ResourceId {
        self.resource.id
    }

    fn suits(&self, len: u32) -> bool {
        len <= self.capacity && self.capacity <= len.saturating_mul(4).max(SHORT_BYTES)
    }
}

impl Session<'_> {
    /// The GPU's copy of a buffer, for a draw to read.
    pub(super) fn buffer(&mut self, store: &Store, id: BufferId) -> Result<ResourceId, Error> {
        if self.tables.buffers.get(id).is_none() {
            self.copy_buffer_to_gpu(id, stored(store.buffers.get(id))?)?;
        }
        let buffer = stored(self.tables.buffers.get_mut(id))?;
        buffer.was_read = true;
        Ok(buffer.id())
    }

    pub(super) fn update_buffer(
        &mut self,
        store: &Store,
        id: BufferId,
        range: Range<u32>,
        rest: Rest,
    ) -> Result<(), Error> {
        let buffer = stored(store.buffers.get(id))?;
        let Some(copy) = self.tables.buffers.get_mut(id).filter(|copy| copy.suits(buffer.len())) else {
            return if buffer.len() == 0 { self.release_buffer(id) } else { self.copy_buffer_to_gpu(id, buffer) };
        };
        let now = Some(self.renderer.period);
        let is_clear = !copy.was_read || rest == Rest::KeptUnsynchronized && copy.discarded_in != now;
        if rest == Rest::Discarded {
            copy.discarded_in = now;
        }
        let (resource, bytes) = (copy.id(), &buffer.bytes()[range.start as usize..range.end as usize]);
        if bytes.is_empty() {
            return Ok(());
        }
        self.port.counters.count_upload(bytes.len() as u64);
        self.write_buffer(resource, range.start, bytes, if is_clear { Hazard::None } else { Hazard::BeingRead })
    }

    /// Any earlier copy stays, unless this succeeds.
    #[inline(never)]
    fn copy_buffer_to_gpu(&mut self, id: BufferId, buffer: &Buffer) -> Result<(), Error> {
        let copy = self.new_buffer(buffer.usage, buffer.len())?;
        let old = self.tables.buffers.remove(id);
        if let Err(error) = self.tables.buffers.insert(id, copy) {
            return self.destroy_buffer(Some(copy)).and(Err(error.into()));
        }
        self.destroy_buffer(old)?;
        self.port.counters.count_upload(buffer.len().into());
        self.write_buffer(copy.id(), 0, buffer.bytes(), Hazard::None)
    }

    fn new_buffer(&mut self, usage: Usage, len: u32) -> Result<HostBuffer, Error> {
        require(len <= LARGEST_BUFFER, "so large a buffer")?;
        let capacity = capacity(usage, len);
        Ok(HostBuffer { resource: self.create_buffer(capacity)?, capacity, was_read: false, discarded_in: None })
    }

    pub(super) fn create_buffer(&mut self, bytes: u32) -> Result<Resource, Error> {
        let created = self.create_resource(&buffer_info(bind::VERTEX_BUFFER, bytes), bytes.into());
        if bytes <= SHORT_BYTES || self.renderer.takes_long_buffers {
            return created;
        }
        self.renderer.takes_long_buffers = created.is_ok();
        match created {
            Err(REFUSED) => {
                log::warn!("{TOO_LONG}");
                Err(TOO_LONG)
            }
            other => other,
        }
    }

    /// `spare` if it has room for `len` bytes, and else a buffer in its place.
    pub(super) fn grown(&mut self, spare: Spare, len: u32) -> Result<HostBuffer, Error> {
        if let Some(buffer) = spare.filter(|buffer| buffer.capacity >= len) {
            return Ok(buffer);
        }
        let buffer = self.new_buffer(Usage::Stream, len)?;
        self.destroy_buffer(spare)?;
        Ok(buffer)
    }

    pub(super) fn release_buffer(&mut self, id: BufferId) -> Result<(), Error> {
        let buffer = self.tables.buffers.remove(id);
        self.destroy_buffer(buffer)
    }

    pub(super) fn destroy_buffer(&mut self, buffer: Option<HostBuffer>) -> Result<(), Error> {
        let Some(buffer) = buffer else { return Ok(()) };
        // The host tells bound buffers apart by their ids, and would take the next one with this id for this one.
        self.set(Command::VertexBuffers, &[])?;
        self.set(Command::IndexBuffer, &[0])?;
        self.unbind_blocks_in(buffer.id())?;
        self.destroy_resource(buffer.resource)
    }
}
