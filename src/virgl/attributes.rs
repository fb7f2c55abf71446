//! Where the host finds the attributes and the indices of a draw.

use zerocopy::IntoBytes;

use super::caps::require;
use super::protocol::{self, Command, Object};
use super::renderer::utility;
use super::session::stored;
use super::upload::Hazard;
use super::{ResourceId, Session, Transfer};
use crate::backend::{Attribute, Draw, Error, MAX_ATTRIBUTES, Reading, Storage, Store, Stream, VertexFormat};
use crate::limits::SLOT_BYTES;
use crate::program::Slot;

/// Four words, which every host passes to the shader as they are.
const RAW: VertexFormat = VertexFormat::floats(4);

/// Where one attribute comes from.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub buffer: ResourceId,
    pub offset: u32,
    pub stride: u32,
    pub format: VertexFormat,
    pub divisor: u32,
}

/// A little-endian number of up to four bytes.
fn unsigned(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// What a shader reads of an attribute in fixed point, or of integers.
fn widened(format: VertexFormat, bytes: &[u8]) -> Slot {
    let size = (format.bytes() / u32::from(format.count)) as usize;
    let spare_bits = 32 - 8 * size;
    let mut value = [0, 0, 0, if format.reading == Reading::Integer { 1 } else { 1_f32.to_bits() }];
    for (word, number) in value.iter_mut().zip(bytes[..format.bytes() as usize].chunks_exact(size).map(unsigned)) {
        *word = match format.storage {
            Storage::Fixed => (number.cast_signed() as f32 / 65536.0).to_bits(),
            Storage::I8 | Storage::I16 => ((number << spare_bits).cast_signed() >> spare_bits).cast_unsigned(),
            _ => number,
        };
    }
    value
}

/// One more than the highest vertex that `draw` names.
fn vertices_named(store: &Store, draw: &Draw) -> Result<u32, Error> {
    let Some(indices) = draw.indices else { return Ok(draw.first + draw.count) };
    let size = indices.size.bytes() as usize;
    let bytes = &stored(store.buffers.get(indices.buffer))?.bytes()[indices.offset as usize..];
    let used = bytes.chunks_exact(size).skip(draw.first as usize).take(draw.count as usize).map(unsigned);
    let named = used.filter(|&index| !indices.restart || index != indices.size.restart_index());
    Ok(named.max().unwrap_or(0) + 1)
}

/// How many values of `stream` a draw of so many `vertices` reaches.
fn values_read(stream: &Stream, vertices: u32, draw: &Draw) -> u32 {
    match (stream.stride, stream.divisor) {
        (0, _) => 1,
        (_, 0) => vertices,
        (_, divisor) => draw.instances.div_ceil(divisor),
    }
}

impl Session<'_> {
    /// Whether the processor has to widen such an attribute. The host has no fixed point, and it declares every input
    /// as floats, which ANGLE does not let integers feed.
    fn must_convert(&self, format: VertexFormat) -> bool {
        format.storage == Storage::Fixed || format.reading == Reading::Integer && self.renderer.caps.is_angle
    }

    /// Binds the attributes that are `read`, and the indices.
    #[inline(never)]
    pub(super) fn set_attributes(&mut self, store: &Store, draw: &Draw, read: u16) -> Result<(), Error> {
        // The host draws nothing without an attribute, and takes no gaps.
        let count = read.checked_ilog2().unwrap_or(0) as usize + 1;
        let unread = Source { buffer: self.renderer.utility, offset: 0, stride: 0, format: RAW, divisor: 0 };
        let mut sources = [unread; MAX_ATTRIBUTES];
        let mut converted = 0_u16;
        for location in (0..count).filter(|location| read >> location & 1 == 1) {
            match &draw.attributes[location] {
                Attribute::Constant(value) => sources[location].offset = self.constant_attribute(location, value)?,
                Attribute::Stream(stream) if self.must_convert(stream.format) => converted |= 1 << location,
                &Attribute::Stream(Stream { buffer, offset, stride, format, divisor }) => {
                    require(stride <= self.renderer.caps.vertex_stride, "so long a vertex stride")?;
                    sources[location] = Source { buffer: self.buffer(store, buffer)?, offset, stride, format, divisor };
                }
            }
        }
        if converted != 0 {
            self.convert_attributes(store, draw, converted, &mut sources)?;
        }
        if let Some(indices) = draw.indices {
            // The draw command's own start counts for nothing with indices.
            let size = indices.size.bytes();
            let buffer = self.buffer(store, indices.buffer)?;
            self.set(Command::IndexBuffer, &[buffer.0, size, indices.offset + draw.first * size])?;
        }
        self.set_sources(&sources[..count])
    }

    /// Each attribute gets a binding of its own, since the host sets a divisor on the binding with its number.
    #[inline(never)]
    pub(super) fn set_sources(&mut self, sources: &[Source]) -> Result<(), Error> {
        let mut key = [[0; 2]; MAX_ATTRIBUTES];
        let mut elements = [[0; 4]; MAX_ATTRIBUTES];
        let mut buffers = [[0; 3]; MAX_ATTRIBUTES];
        for (index, source) in sources.iter().enumerate() {
            let format = protocol::vertex_format(source.format);
            key[index] = [format, source.divisor];
            elements[index] = [0, source.divisor, index as u32, format];
            buffers[index] = [source.stride, source.offset, source.buffer.0];
        }
        let count = sources.len();
        let handle =
            self.object_by_key(Object::VertexElements, key[..count].as_flattened(), elements[..count].as_flattened())?;
        self.set(Command::Bind(Object::VertexElements), &[handle])?;
        self.set(Command::VertexBuffers, buffers[..count].as_flattened())
    }

    /// Where `value` lies in the utility buffer.
    fn constant_attribute(&mut self, location: usize, value: &Slot) -> Result<u32, Error> {
        let offset = utility::CONSTANT_ATTRIBUTES + location as u32 * SLOT_BYTES;
        if core::mem::replace(&mut self.renderer.constant_attributes[location], *value) != *value {
            self.write_buffer(self.renderer.utility, offset, value.as_bytes(), Hazard::BeingRead)?;
        }
        Ok(offset)
    }

    /// Widens the attributes at `locations` into the device's spare buffer, one after another.
    #[cold]
    fn convert_attributes(
        &mut self,
        store: &Store,
        draw: &Draw,
        locations: u16,
        sources: &mut [Source; MAX_ATTRIBUTES],
    ) -> Result<(), Error> {
        let vertices = vertices_named(store, draw)?;
        let streams = draw.attributes.iter().enumerate().filter_map(|(location, attribute)| match attribute {
            Attribute::Stream(stream) if locations >> location & 1 == 1 => Some((location, stream)),
            _ => None,
        });
        let values =
            streams.clone().map(|(_, stream)| values_read(stream, vertices, draw)).fold(0, u32::saturating_add);
        let spare = self.grown(self.tables.converted, values.saturating_mul(SLOT_BYTES))?;
        self.tables.converted = Some(spare);
        let mut offset = 0;
        for (location, stream) in streams {
            let bytes = &stored(store.buffers.get(stream.buffer))?.bytes()[stream.offset as usize..];
            let len = values_read(stream, vertices, draw) * SLOT_BYTES;
            // Every route has room for whole slots.
            self.upload(spare.id(), &Transfer::of_buffer(offset, len), 1, Hazard::BeingRead, &mut |piece, slots| {
                let first = ((piece.x - offset) / SLOT_BYTES) as usize;
                for (slot, number) in slots.chunks_exact_mut(SLOT_BYTES as usize).zip(first..) {
                    slot.copy_from_slice(widened(stream.format, &bytes[number * stream.stride as usize..]).as_bytes());
                }
            })?;
            let stride = if stream.stride == 0 { 0 } else { SLOT_BYTES };
            sources[location] = Source { buffer: spare.id(), offset, stride, format: RAW, divisor: stream.divisor };
            offset += len;
        }
        Ok(())
    }

    pub(super) fn release_converted(&mut self) -> Result<(), Error> {
        let spare = self.tables.converted.take();
        self.destroy_buffer(spare)
    }
}
