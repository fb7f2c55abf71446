//! Buffer objects and their bindings.

use core::ops::Range;

use super::client::ClientMemory;
use super::consts::*;
use super::enums::enums;
use super::error::{Error, Result, UNKNOWN_PARAMETER, byte_count, invalid_operation, invalid_value, require};
use super::limits::UNIFORM_BUFFER_ALIGNMENT;
use super::mapping::Mapping;
use super::table::Id;
use super::value::Value;
use super::{Gl, Objects};
use crate::backend::{BufferId, BufferRange, Object, Usage};

enums! {
    pub(crate) enum BufferTarget: "the buffer target is unknown" {
        Array = ARRAY_BUFFER, ElementArray = ELEMENT_ARRAY_BUFFER, Uniform = UNIFORM_BUFFER,
        CopyRead = COPY_READ_BUFFER, CopyWrite = COPY_WRITE_BUFFER,
        PixelPack = PIXEL_PACK_BUFFER, PixelUnpack = PIXEL_UNPACK_BUFFER, Feedback = TRANSFORM_FEEDBACK_BUFFER,
    }
    pub(crate) enum IndexedTarget: "the buffer target has no indexed bindings" {
        Uniform = UNIFORM_BUFFER, Feedback = TRANSFORM_FEEDBACK_BUFFER,
    }
    pub(crate) enum BufferUsage: "the usage is unknown" {
        StaticDraw = STATIC_DRAW, DynamicDraw = DYNAMIC_DRAW, StreamDraw = STREAM_DRAW,
        StaticRead = STATIC_READ, DynamicRead = DYNAMIC_READ, StreamRead = STREAM_READ,
        StaticCopy = STATIC_COPY, DynamicCopy = DYNAMIC_COPY, StreamCopy = STREAM_COPY,
    }
}

impl BufferTarget {
    pub(super) const COUNT: usize = Self::Feedback as usize + 1;
}

impl BufferUsage {
    fn frequency(self) -> Usage {
        match self {
            Self::StaticDraw | Self::StaticRead | Self::StaticCopy => Usage::Static,
            Self::DynamicDraw | Self::DynamicRead | Self::DynamicCopy => Usage::Dynamic,
            Self::StreamDraw | Self::StreamRead | Self::StreamCopy => Usage::Stream,
        }
    }
}

pub(crate) struct Buffer {
    pub(super) storage: BufferId,
    pub(super) len: u32,
    usage: BufferUsage,
    pub(super) mapping: Option<Mapping>,
}

impl Buffer {
    /// Its storage, for anything that may not happen while it is mapped.
    #[inline]
    pub(super) fn unmapped(&self) -> Result<BufferId> {
        require(self.mapping.is_none(), invalid_operation("a buffer is mapped")).map(|()| self.storage)
    }

    /// Those bytes, if it has them all.
    pub(super) fn range(&self, offset: usize, len: usize) -> Option<Range<u32>> {
        let end = offset.checked_add(len).filter(|&end| end <= self.len as usize)?;
        Some(offset as u32..end as u32)
    }
}

pub(super) const OUTSIDE_BUFFER: Error = invalid_value("the range reaches outside the buffer");

/// An indexed binding point. Its range is held against the buffer's size only when it is used.
#[derive(Clone, Copy, Default)]
pub(super) struct BufferBinding {
    pub buffer: Option<Id<Buffer>>,
    pub offset: usize,
    /// `None` for the whole buffer.
    pub len: Option<usize>,
}

impl Objects {
    /// The bytes that `binding` has now, if it has a buffer.
    pub(super) fn bound_range(&self, binding: &BufferBinding) -> Result<Option<BufferRange>> {
        let Some(buffer) = binding.buffer.map(|id| &self.buffers[id]) else { return Ok(None) };
        let offset = binding.offset.min(buffer.len as usize);
        let len = binding.len.unwrap_or(usize::MAX).min(buffer.len as usize - offset);
        Ok(Some(BufferRange { buffer: buffer.unmapped()?, offset: offset as u32, len: len as u32 }))
    }
}

const NO_SUCH_BINDING: Error = invalid_value("the target has no binding point with this index");

impl Gl<'_> {
    #[inline]
    pub(super) fn bound_buffer(&self, target: BufferTarget) -> Option<Id<Buffer>> {
        match target {
            BufferTarget::ElementArray => self.state.vertex_arrays[self.state.vertex_array].indices,
            _ => self.state.buffers[target as usize],
        }
    }

    pub(super) fn buffer(&self, target: BufferTarget) -> Result<Id<Buffer>> {
        self.bound_buffer(target).ok_or(invalid_operation("no buffer is bound to the target"))
    }

    /// The buffer of this name, which is made if there is none.
    fn named_buffer(&mut self, name: u32) -> Result<Option<Id<Buffer>>> {
        match self.objects.buffers.find(name) {
            None if name != 0 => {
                let storage = self.device.create_buffer()?;
                let buffer = Buffer { storage, len: 0, usage: BufferUsage::StaticDraw, mapping: None };
                let inserted = self.objects.buffers.insert(name, buffer);
                Ok(Some(inserted.inspect_err(|_| self.device.destroy(Object::Buffer(storage)))?))
            }
            found => Ok(found),
        }
    }

    pub fn bind_buffer(&mut self, target: BufferTarget, name: u32) -> Result {
        let buffer = self.named_buffer(name)?;
        let place = match target {
            BufferTarget::ElementArray => &mut self.state.vertex_arrays[self.state.vertex_array].indices,
            _ => &mut self.state.buffers[target as usize],
        };
        let before = core::mem::replace(place, buffer);
        self.exchange_buffer_references(before, buffer);
        Ok(())
    }

    pub(super) fn indexed_buffer(&mut self, target: IndexedTarget, index: u32) -> Result<&mut BufferBinding> {
        let bindings: &mut [_] = match target {
            IndexedTarget::Uniform => &mut self.state.uniform_buffers,
            IndexedTarget::Feedback => &mut self.state.feedbacks[self.state.feedback].buffers,
        };
        bindings.get_mut(index as usize).ok_or(NO_SUCH_BINDING)
    }

    pub fn bind_buffer_base(&mut self, target: IndexedTarget, index: u32, name: u32) -> Result {
        self.bind_indexed(target, index, name, 0, None)
    }

    pub fn bind_buffer_range(
        &mut self,
        target: IndexedTarget,
        index: u32,
        name: u32,
        offset: isize,
        len: isize,
    ) -> Result {
        if name == 0 {
            return self.bind_buffer_base(target, index, name);
        }
        let offset = byte_count(offset)?;
        let len = byte_count(len)?;
        require(len > 0, invalid_value("the range is empty"))?;
        let aligned = match target {
            IndexedTarget::Uniform => offset.is_multiple_of(UNIFORM_BUFFER_ALIGNMENT),
            IndexedTarget::Feedback => offset.is_multiple_of(4) && len.is_multiple_of(4),
        };
        require(aligned, invalid_value("the range is not aligned as the target needs it"))?;
        self.bind_indexed(target, index, name, offset, Some(len))
    }

    fn bind_indexed(
        &mut self,
        target: IndexedTarget,
        index: u32,
        name: u32,
        offset: usize,
        len: Option<usize>,
    ) -> Result {
        let before = self.indexed_buffer(target, index)?.buffer;
        let general = match target {
            IndexedTarget::Uniform => BufferTarget::Uniform,
            IndexedTarget::Feedback => BufferTarget::Feedback,
        };
        let in_use = target == IndexedTarget::Feedback && self.feedback_is_active();
        require(!in_use, invalid_operation("transform feedback is active"))?;
        self.bind_buffer(general, name)?;
        let buffer = self.bound_buffer(general);
        *self.indexed_buffer(target, index)? = BufferBinding { buffer, offset, len };
        self.exchange_buffer_references(before, buffer);
        Ok(())
    }

    /// For a binding that held `before`, and now holds `after`.
    #[inline]
    pub(super) fn exchange_buffer_references(&mut self, before: Option<Id<Buffer>>, after: Option<Id<Buffer>>) {
        if before != after {
            after.inspect(|&id| self.objects.buffers.retain(id));
            self.release_buffer(before);
        }
    }

    pub(super) fn release_buffer(&mut self, id: Option<Id<Buffer>>) {
        if let Some(buffer) = id.and_then(|id| self.objects.buffers.release(id)) {
            self.device.destroy(Object::Buffer(buffer.storage));
        }
    }

    /// Other contexts, and objects that are not bound, keep the buffer.
    pub fn delete_buffer(&mut self, name: u32) -> Result {
        let Some(id) = self.objects.buffers.unname(name) else { return Ok(()) };
        let unmapped = self.end_mapping(id);
        let state = &mut *self.state;
        let mut references = 1 + state.vertex_arrays[state.vertex_array].unbind(id);
        references += state.buffers.iter_mut().filter_map(|bound| bound.take_if(|bound| *bound == id)).count();
        for binding in state.uniform_buffers.iter_mut().chain(&mut state.feedbacks[state.feedback].buffers) {
            if binding.buffer == Some(id) {
                *binding = BufferBinding::default();
                references += 1;
            }
        }
        (0..references).for_each(|_| self.release_buffer(Some(id)));
        unmapped
    }

    pub fn buffer_data(&mut self, target: BufferTarget, len: usize, data: Option<&[u8]>, usage: BufferUsage) -> Result {
        let id = self.buffer(target)?;
        self.end_mapping(id)?;
        let buffer = &mut self.objects.buffers[id];
        self.device.replace_buffer(buffer.storage, len, usage.frequency(), &mut |bytes| match data {
            Some(data) => bytes.copy_from_slice(data),
            None => bytes.fill(0),
        })?;
        buffer.len = len as u32;
        buffer.usage = usage;
        Ok(())
    }

    pub fn buffer_sub_data(
        &mut self,
        target: BufferTarget,
        offset: usize,
        len: usize,
        address: usize,
        memory: &dyn ClientMemory,
    ) -> Result {
        let buffer = &self.objects.buffers[self.buffer(target)?];
        let storage = buffer.unmapped()?;
        let range = buffer.range(offset, len).ok_or(OUTSIDE_BUFFER)?;
        if len > 0 && address != 0 {
            self.device.write_buffer(storage, range.start, memory.read(address, len)?)?;
        }
        Ok(())
    }

    pub fn copy_buffer(
        &mut self,
        from: BufferTarget,
        to: BufferTarget,
        read_at: usize,
        write_at: usize,
        len: usize,
    ) -> Result {
        let source = &self.objects.buffers[self.buffer(from)?];
        let target = &self.objects.buffers[self.buffer(to)?];
        source.unmapped().and(target.unmapped())?;
        let read = source.range(read_at, len).ok_or(OUTSIDE_BUFFER)?;
        let written = target.range(write_at, len).ok_or(OUTSIDE_BUFFER)?;
        let apart = source.storage != target.storage || read_at.abs_diff(write_at) >= len;
        require(apart, invalid_value("the two ranges overlap"))?;
        if len > 0 {
            self.device.copy_buffer(source.storage, read.start, target.storage, written.start, len as u32)?;
        }
        Ok(())
    }

    pub fn buffer_parameter(&self, target: BufferTarget, parameter: u32) -> Result<Value> {
        let buffer = self.buffer(target).map(|id| &self.objects.buffers[id]);
        let mapping = || buffer.map(|buffer| buffer.mapping.as_ref());
        Ok(match parameter {
            BUFFER_SIZE => buffer?.len.into(),
            BUFFER_USAGE => Value::of(buffer?.usage),
            BUFFER_MAPPED => mapping()?.is_some().into(),
            BUFFER_ACCESS_OES => buffer.map(|_| WRITE_ONLY_OES)?.into(),
            BUFFER_ACCESS_FLAGS => mapping()?.map_or(0, |mapping| mapping.access).into(),
            BUFFER_MAP_OFFSET => mapping()?.map_or(0, |mapping| mapping.range.start).into(),
            BUFFER_MAP_LENGTH => mapping()?.map_or(0, |mapping| mapping.range.len()).into(),
            _ => return Err(UNKNOWN_PARAMETER),
        })
    }
}
