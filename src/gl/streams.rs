//! A draw's attributes and indices, from buffers or from the application's memory.

use super::Gl;
use super::client::ClientMemory;
use super::draw::{DrawCall, Vertices};
use super::error::{Error, Result, invalid_operation, require};
use super::vertex_array::Array;
use crate::backend::{Attribute, BufferId, BufferRange, Indices, Stream};
use crate::device::IndexRange;

const TOO_FAR: Error = invalid_operation("an offset or an index reaches further than any buffer");

/// The numbers of the bits that are set.
fn bits(mut mask: u16) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

impl Array {
    fn stream(&self, buffer: BufferId, offset: u32) -> Attribute {
        Attribute::Stream(Stream {
            buffer,
            offset,
            stride: self.stride(),
            format: self.format.stored,
            divisor: self.divisor,
        })
    }

    /// Whether the two are members of one array of structs.
    fn is_interleaved_with(&self, other: &Self) -> bool {
        self.stride() == other.stride()
            && self.divisor == other.divisor
            && self.address.abs_diff(other.address) < self.stride() as usize
    }
}

impl Gl<'_> {
    /// Sets the plan's attributes for a program that reads `locations`, and gives the indices.
    #[inline(never)]
    pub(super) fn plan_vertices(
        &mut self,
        call: &DrawCall,
        locations: u16,
        memory: &dyn ClientMemory,
    ) -> Result<Option<Indices>> {
        let state = &mut *self.state;
        let vertex_array = &state.vertex_arrays[state.vertex_array];
        let inputs = &mut *state.plan.inputs;
        for location in bits(core::mem::replace(&mut inputs.used_attributes, locations) & !locations) {
            inputs.attributes[location] = Attribute::default();
        }
        let mut client_arrays = 0;
        for location in bits(locations) {
            let array = &vertex_array.arrays[location];
            inputs.attributes[location] = match array.buffer {
                Some(id) if array.enabled => {
                    array.stream(self.objects.buffers[id].unmapped()?, array.address.try_into().map_err(|_| TOO_FAR)?)
                }
                _ => {
                    client_arrays |= u16::from(array.enabled) << location;
                    Attribute::Constant(state.constants[location].bits())
                }
            };
        }

        let restart = state.raster.enabled.primitive_restart;
        let index_buffer = vertex_array.indices;
        let has_client_indices = matches!(call.vertices, Vertices::Elements { .. }) && index_buffer.is_none();
        if client_arrays != 0 || has_client_indices {
            self.device.begin_stream()?;
        }
        let indices = match (call.vertices, index_buffer) {
            (Vertices::Arrays { .. }, _) => None,
            (Vertices::Elements { size, address }, Some(id)) => {
                let buffer = self.objects.buffers[id].unmapped()?;
                let len = call.count.saturating_mul(size.bytes());
                let inside = self.objects.buffers[id].range(address, len as usize);
                let offset = inside.ok_or(invalid_operation("the indices reach outside their buffer"))?.start;
                let mut range = BufferRange { buffer, offset, len };
                if !offset.is_multiple_of(size.bytes()) {
                    range = self.temporary_copy(range, len)?;
                }
                Some(Indices { buffer: range.buffer, offset: range.offset, size, restart })
            }
            (Vertices::Elements { size, address }, None) => {
                let len = (call.count as usize).saturating_mul(size.bytes() as usize);
                let (buffer, offset) = self.device.stream(0, memory.read(address, len)?)?;
                Some(Indices { buffer, offset, size, restart })
            }
        };
        if client_arrays != 0 {
            let vertices = match &indices {
                Some(indices) => self.device.index_range(indices, 0, call.count)?,
                None => Some(IndexRange { lowest: call.first(), highest: call.first() + (call.count - 1) }),
            };
            if let Some(vertices) = vertices {
                self.stream_arrays(client_arrays, vertices, call.instances, memory)?;
            }
        }
        Ok(indices)
    }

    /// Copies what a draw reads of the arrays at `locations`, each array of structs once.
    fn stream_arrays(
        &mut self,
        mut locations: u16,
        vertices: IndexRange,
        instances: u32,
        memory: &dyn ClientMemory,
    ) -> Result {
        let arrays = &self.state.vertex_arrays[self.state.vertex_array].arrays;
        while let Some(leader) = bits(locations).next().map(|location| &arrays[location]) {
            let together = bits(locations).filter(|&location| arrays[location].is_interleaved_with(leader));
            let members = together.fold(0, |mask, location| mask | 1 << location);
            locations &= !members;
            let mut start = usize::MAX;
            let mut end = 0;
            for array in bits(members).map(|location| &arrays[location]) {
                start = start.min(array.address);
                end = end.max(array.address.saturating_add(array.format.stored.bytes() as usize));
            }
            require(start != 0, invalid_operation("an enabled array has neither a buffer nor a pointer"))?;
            let used = match leader.divisor {
                0 => vertices,
                divisor => IndexRange { lowest: 0, highest: (instances - 1) / divisor },
            };
            let offset_of = |number: u32| (number as usize).saturating_mul(leader.stride() as usize);
            let skipped = offset_of(used.lowest);
            let len = offset_of(used.highest - used.lowest).saturating_add(end - start);
            let bytes = memory.read(start.checked_add(skipped).ok_or(TOO_FAR)?, len)?;
            let (buffer, offset) = self.device.stream(skipped, bytes)?;
            for location in bits(members) {
                let array = &arrays[location];
                self.state.plan.inputs.attributes[location] =
                    array.stream(buffer, offset + (array.address - start) as u32);
            }
        }
        Ok(())
    }
}
