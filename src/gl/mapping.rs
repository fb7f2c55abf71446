//! Mapping buffers. The application gets the device's own bytes.

use core::ops::Range;

use super::Gl;
use super::buffer::{Buffer, BufferTarget, OUTSIDE_BUFFER};
use super::consts::*;
use super::error::{Result, UNKNOWN_PARAMETER, invalid_enum, invalid_operation, invalid_value, require};
use super::table::Id;
use crate::backend::Rest;

pub(super) struct Mapping {
    address: usize,
    pub range: Range<u32>,
    pub access: u32,
    /// From the first to the last byte that the application may have changed.
    written: Option<Range<u32>>,
    rest: Rest,
}

const ONLY_FOR_WRITING: u32 = MAP_INVALIDATE_RANGE_BIT | MAP_INVALIDATE_BUFFER_BIT | MAP_UNSYNCHRONIZED_BIT;
const ACCESS_BITS: u32 = MAP_READ_BIT | MAP_WRITE_BIT | MAP_FLUSH_EXPLICIT_BIT | ONLY_FOR_WRITING;

impl Gl<'_> {
    /// Gives the address of the range.
    pub fn map_buffer_range(&mut self, target: BufferTarget, offset: usize, len: usize, access: u32) -> Result<usize> {
        let id = self.buffer(target)?;
        let buffer = &mut self.objects.buffers[id];
        let range = buffer.range(offset, len).ok_or(OUTSIDE_BUFFER)?;
        require(access & !ACCESS_BITS == 0, invalid_value("the access has unknown bits"))?;
        require(len > 0, invalid_operation("the range is empty"))?;
        let storage = buffer.unmapped()?;
        let has = |bits: u32| access & bits != 0;
        require(has(MAP_READ_BIT | MAP_WRITE_BIT), invalid_operation("the access is neither to read nor to write"))?;
        let readable = !has(MAP_READ_BIT) || !has(ONLY_FOR_WRITING);
        require(readable, invalid_operation("what is invalidated or unsynchronized cannot be read"))?;
        let flushable = has(MAP_WRITE_BIT) || !has(MAP_FLUSH_EXPLICIT_BIT);
        require(flushable, invalid_operation("only what is written can be flushed"))?;

        let rest = if has(MAP_INVALIDATE_BUFFER_BIT) || has(MAP_INVALIDATE_RANGE_BIT) && len == buffer.len as usize {
            Rest::Discarded
        } else if has(MAP_UNSYNCHRONIZED_BIT) {
            Rest::KeptUnsynchronized
        } else {
            Rest::Kept
        };
        let address = if has(MAP_WRITE_BIT) {
            self.device.map_buffer(storage, range.clone(), rest)?.as_mut_ptr().expose_provenance()
        } else {
            self.device.buffer(storage)[offset..].as_ptr().expose_provenance()
        };
        let written = (!has(MAP_FLUSH_EXPLICIT_BIT)).then(|| range.clone());
        buffer.mapping = Some(Mapping { address, range, access, written, rest });
        Ok(address)
    }

    /// The whole of it, as `OES_mapbuffer` has it.
    pub fn map_buffer(&mut self, target: BufferTarget, access: u32) -> Result<usize> {
        require(access == WRITE_ONLY_OES, invalid_enum("the access is not GL_WRITE_ONLY_OES"))?;
        let len = self.objects.buffers[self.buffer(target)?].len;
        self.map_buffer_range(target, 0, len as usize, MAP_WRITE_BIT)
    }

    pub fn flush_mapped_range(&mut self, target: BufferTarget, offset: usize, len: usize) -> Result {
        let id = self.buffer(target)?;
        let mapping = self.objects.buffers[id].mapping.as_mut().filter(|it| it.access & MAP_FLUSH_EXPLICIT_BIT != 0);
        let mapping = mapping.ok_or(invalid_operation("the buffer is not mapped with GL_MAP_FLUSH_EXPLICIT_BIT"))?;
        let inside = offset.saturating_add(len) <= mapping.range.len();
        require(inside, invalid_value("the range reaches outside the mapping"))?;
        let start = mapping.range.start + offset as u32;
        let end = start + len as u32;
        let before = mapping.written.take().unwrap_or(start..end);
        mapping.written = Some(before.start.min(start)..before.end.max(end));
        Ok(())
    }

    pub fn unmap_buffer(&mut self, target: BufferTarget) -> Result {
        let id = self.buffer(target)?;
        require(self.objects.buffers[id].mapping.is_some(), invalid_operation("the buffer is not mapped"))?;
        self.end_mapping(id)
    }

    pub(super) fn end_mapping(&mut self, id: Id<Buffer>) -> Result {
        let buffer = &mut self.objects.buffers[id];
        if let Some(mapping) = buffer.mapping.take().filter(|mapping| mapping.access & MAP_WRITE_BIT != 0) {
            self.device.buffer_written(buffer.storage, mapping.written.unwrap_or_default(), mapping.rest)?;
        }
        Ok(())
    }

    pub fn buffer_pointer(&self, target: BufferTarget, parameter: u32) -> Result<usize> {
        require(parameter == BUFFER_MAP_POINTER, UNKNOWN_PARAMETER)?;
        Ok(self.objects.buffers[self.buffer(target)?].mapping.as_ref().map_or(0, |mapping| mapping.address))
    }
}
