//! Blends and masks a batch's colours into the tile.
//!
//! For each run, the state and each attachment's format come down to an [`equation`] for each channel. Formats of
//! plain bytes blend as [`bytes`], and all others as [`floats`].

mod bytes;
mod equation;
mod floats;
#[cfg(test)]
mod tests;

pub(super) use bytes::{BlendLoop, ByteBlend, ByteOrder, Combine};
use equation::ChannelEquation;
use floats::FloatWriter;

use super::color::{ColorTile, PlaneRange};
use super::cover::Fragment;
use super::reserved::Reserved;
use crate::backend::{Blend, ColorMask, MAX_COLOR_OUTPUTS};
use crate::csir::Scalar;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::soft::HAS_ROOM;
use crate::soft::convert::codec::{self, ALPHA, ONES};
use crate::soft::convert::shorts::Shorts;
use crate::soft::grid::Plane;
use crate::soft::simd::{I32, Lanes, Row, RowId, VECTORS, WIDTH, apart};

/// Where each vector of a batch goes.
type Blocks = [Fragment; VECTORS];

/// The shader's row for each channel of each attachment.
type Outputs = [[Option<RowId>; 4]; MAX_COLOR_OUTPUTS];

#[derive(Clone, Copy, Debug)]
enum Writer {
    Bytes(ByteBlend),
    Floats(FloatWriter),
}

/// The way to one attachment.
#[derive(Clone, Copy, Debug)]
struct AttachmentWriter {
    location: usize,
    planes: PlaneRange,
    /// The order in which the writer wants the channels, and what stands for those that the shader lacks.
    order: ByteOrder,
    defaults: [&'static Row; 4],
    /// The shader's rows in that order, or `None` if it leaves the attachment as it is. A missing one is out of range.
    rows: Option<[RowId; 4]>,
    writer: Writer,
    /// How spans blend an attachment of 16 bits.
    widened: Option<(ByteBlend, Shorts)>,
}

/// The only attachment that a run writes, if that can be blended in bytes.
#[derive(Clone, Copy)]
pub(super) struct ByteTarget<'a> {
    pub location: usize,
    pub order: ByteOrder,
    pub blend: &'a ByteBlend,
    pub planes: PlaneRange,
    /// The way to those, unless it has them.
    pub shorts: Option<&'a Shorts>,
}

/// A shaded batch.
#[derive(Clone, Copy)]
pub(super) struct Shaded<'a> {
    pub rows: &'a [Row],
    pub blocks: &'a Blocks,
    /// For each sample, a bit for each lane that is to be written.
    pub coverage: &'a [u64],
}

pub(super) struct Output {
    targets: HeapVec<AttachmentWriter>,
    /// What they were made for.
    state: Option<(Option<Blend>, ColorMask)>,
    buffers: Reserved<floats::BlendRows>,
}

impl Output {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { targets: HeapVec::new(platform), state: None, buffers: Reserved::new(platform) }
    }

    /// Comes before drawing into other attachments.
    pub fn reset(&mut self) -> Result<(), OutOfMemory> {
        self.state = None;
        self.targets.clear();
        self.targets.reserve(MAX_COLOR_OUTPUTS)?;
        self.buffers.reserve()
    }

    #[inline(always)]
    pub fn set_state(&mut self, blend: &Option<Blend>, mask: ColorMask, tile: &ColorTile) {
        // A run that writes no colour never asks, so the state on either side of it can stay.
        if !mask.is_empty() && self.state.as_ref().is_none_or(|state| (&state.0, state.1) != (blend, mask)) {
            self.resolve(blend, mask, tile);
        }
    }

    #[inline(never)]
    fn resolve(&mut self, blend: &Option<Blend>, mask: ColorMask, tile: &ColorTile) {
        self.state = Some((*blend, mask));
        self.targets.clear();
        for location in 0..MAX_COLOR_OUTPUTS {
            let Some((format, planes)) = tile.attachment(location) else { continue };
            let layout = format.layout();
            let equations = ChannelEquation::for_channels(
                blend.as_ref().filter(|_| format.scalar() == Scalar::Float),
                mask,
                &layout,
            );
            let (order, writer) = match ByteOrder::of(&layout) {
                Some(order) => (order, Writer::Bytes(ByteBlend::new(&equations, order))),
                None => (ByteOrder([0, 1, 2, 3]), Writer::Floats(FloatWriter::new(layout, &equations))),
            };
            let shorts = if HAS_ROOM { Shorts::of(&layout) } else { None };
            let widened = shorts.map(|shorts| (ByteBlend::new(&equations, order), shorts));
            let defaults = codec::defaults(&layout);
            let target = AttachmentWriter { location, planes, order, rows: None, defaults, writer, widened };
            self.targets.push(target).expect("there is room for each attachment");
        }
    }

    #[inline(always)]
    pub fn byte_target(&self) -> Option<ByteTarget<'_>> {
        let &[AttachmentWriter { location, planes, order, ref writer, ref widened, .. }] = &*self.targets else {
            return None;
        };
        let (blend, shorts) = match (writer, widened) {
            (Writer::Bytes(blend), _) => (blend, None),
            (_, Some((blend, shorts))) if HAS_ROOM => (blend, Some(shorts)),
            _ => return None,
        };
        Some(ByteTarget { location, order, blend, planes, shorts })
    }

    /// Takes the shader that comes next, after the state.
    #[inline(always)]
    pub fn set_outputs(&mut self, outputs: &Outputs) {
        for target in self.targets.iter_mut() {
            let outputs = &outputs[target.location % MAX_COLOR_OUTPUTS];
            let row = |at: usize| outputs[usize::from(target.order.0[at]) % 4].unwrap_or(RowId::MAX);
            target.rows = Some([row(0), row(1), row(2), row(3)]).filter(|rows| *rows != [RowId::MAX; 4]);
        }
    }

    #[inline(always)]
    pub fn write<S: Lanes>(&mut self, simd: S, shaded: &Shaded, tile: &mut ColorTile) {
        for target in self.targets.iter() {
            let Some(rows) = &target.rows else { continue };
            let row = |at: usize| shaded.rows.get(usize::from(rows[at])).unwrap_or(target.defaults[at]);
            let source = [row(0), row(1), row(2), row(3)];
            match (&target.writer, shaded.coverage) {
                (Writer::Bytes(blend), &[lanes]) if blend.replaces() => {
                    let plane = &mut tile.planes(target.planes, 0)[0];
                    apart!(simd.confined(replace_bytes(simd, source, shaded.blocks, lanes, plane)));
                }
                (Writer::Bytes(blend), _) => apart!(simd.outlined({
                    let packed = &mut self.buffers.words[0];
                    apart!(simd.confined(pack_row(simd, source, packed)));
                    for (sample, &lanes) in shaded.coverage.iter().enumerate() {
                        let plane = &mut tile.planes(target.planes, sample)[0];
                        blend.dispatch(simd, BlendBatch { packed, blocks: shaded.blocks, lanes, plane });
                    }
                })),
                (Writer::Floats(writer), &[lanes]) if writer.replaces() => {
                    let (planes, words) = (tile.planes(target.planes, 0), &mut self.buffers.words);
                    apart!(simd.confined(writer.replace(simd, &source, shaded.blocks, lanes, planes, words)));
                }
                (Writer::Floats(writer), _) => apart!(simd.outlined({
                    let buffers = &mut *self.buffers;
                    writer.prepare(simd, &source, buffers);
                    for (sample, &lanes) in shaded.coverage.iter().enumerate() {
                        writer.write(simd, &source, shaded.blocks, lanes, tile.planes(target.planes, sample), buffers);
                    }
                })),
            }
        }
    }
}

/// The mask of one vector's `lanes`.
#[inline(always)]
fn lanes_of<S: Lanes>(simd: S, lanes: u64, vector: usize) -> I32<S> {
    simd.mask((lanes >> (WIDTH * vector)) as u8)
}

#[inline(always)]
fn pack<S: Lanes>(simd: S, source: [&Row; 4], vector: usize) -> I32<S> {
    apart!(simd.briefly({
        let mut channels = [simd.float(0.0); 4];
        for at in 0..4 {
            channels[at] = simd.load_float(&source[at].0[vector]);
        }
        simd.pack_bytes(channels)
    }))
}

#[inline(always)]
fn pack_row<S: Lanes>(simd: S, source: [&Row; 4], packed: &mut Row) {
    for vector in 0..VECTORS {
        packed.0[vector] = pack(simd, source, vector).words();
    }
}

#[inline(always)]
fn replace_bytes<S: Lanes>(simd: S, source: [&Row; 4], blocks: &Blocks, lanes: u64, plane: &mut Plane) {
    if lanes == u64::MAX {
        // Most shaders leave alpha at 1, which then is worked out once.
        if HAS_ROOM && core::ptr::eq(source[ALPHA], &ONES) {
            return replace_whole(simd, [source[0], source[1], source[2], &ONES], blocks, plane);
        }
        return replace_whole(simd, source, blocks, plane);
    }
    for vector in 0..vectors_with(lanes) {
        let block = &mut plane[usize::from(blocks[vector].block)];
        *block = pack(simd, source, vector).if_else(lanes_of(simd, lanes, vector), simd.load_to_update(block)).words();
    }
}

#[inline(always)]
fn replace_whole<S: Lanes>(simd: S, source: [&Row; 4], blocks: &Blocks, plane: &mut Plane) {
    for vector in 0..VECTORS {
        plane[usize::from(blocks[vector].block)] = pack(simd, source, vector).words();
    }
}

/// How many vectors it takes to have all of `lanes`.
#[inline(always)]
fn vectors_with(lanes: u64) -> usize {
    VECTORS - lanes.leading_zeros() as usize / WIDTH
}

struct BlendBatch<'a> {
    packed: &'a Row,
    blocks: &'a Blocks,
    lanes: u64,
    plane: &'a mut Plane,
}

impl BlendLoop for BlendBatch<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S, formula: impl Combine) {
        if self.lanes == u64::MAX {
            for (fragment, source) in self.blocks.iter().zip(&self.packed.0) {
                let block = &mut self.plane[usize::from(fragment.block)];
                *block = formula.combine(simd.load_int(source), simd.load_int(block)).words();
            }
            return;
        }
        for vector in 0..vectors_with(self.lanes) {
            let block = &mut self.plane[usize::from(self.blocks[vector].block)];
            let old = simd.load_to_update(block);
            let new = formula.combine(simd.load_int(&self.packed.0[vector]), old);
            *block = new.if_else(lanes_of(simd, self.lanes, vector), old).words();
        }
    }
}
