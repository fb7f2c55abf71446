//! Shaded vertices.
//!
//! Each has its place on the [`screen`](super::screen), and then the varyings, in the pipeline's order.

use core::ops::Range;

use zerocopy::IntoBytes;

use super::assemble::{Assembly, corners_of};
use super::{Geometry, Job, NoRoom, fetch};
use crate::backend::Primitive;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;
use crate::soft::budget::Meter;
use crate::soft::pipeline::VaryingSlot;
use crate::soft::shader::{Coverage, LANES, Row, SpareRow, VECTORS, Workspace};
use crate::soft::simd::{F32, I32, Lanes, SharedRows, WIDTH, Words, apart};

/// What fetching or keeping four words of a vertex counts for, in the units of the work budget.
const SLOT_WORK: usize = 8;

/// One thread's part of a round's vertices. A vertex is known by its byte offset in the whole.
pub(in crate::soft) struct Vertices<'a> {
    slots: &'a mut [Slot],
    used: usize,
    /// The offset of the first slot.
    pub(super) base: u32,
}

impl<'a> Vertices<'a> {
    pub fn new(slots: &'a mut [Slot], slots_before: usize) -> Self {
        Self { slots, used: 0, base: (slots_before * size_of::<Slot>()) as u32 }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub(super) fn release_to(&mut self, used: usize) {
        self.used = used;
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.slots.as_bytes()
    }

    /// Takes so many more slots. Gives all earlier ones, and those.
    #[inline(always)]
    pub(super) fn extend(&mut self, count: usize) -> Result<(&[Slot], &mut [Slot]), NoRoom> {
        let start = self.used;
        let (old, new) = self.slots.get_mut(..start + count).ok_or(NoRoom)?.split_at_mut(start);
        self.used += count;
        Ok((old, new))
    }
}

/// What clipping needs of the patch's vertices: x, y, z, w and the point size of each eight.
pub(super) struct ClipSpace(HeapVec<[Words; 5]>);

impl ClipSpace {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }

    pub fn reserve(&mut self, vertices: usize) -> Result<(), OutOfMemory> {
        self.0.resize(vertices.div_ceil(WIDTH).max(self.0.len()), Default::default())
    }

    pub fn position(&self, vertex: u32) -> [f32; 4] {
        core::array::from_fn(|axis| self.read(vertex, axis))
    }

    #[inline(always)]
    pub fn point_sizes<S: Lanes>(&self, vertices: I32<S>) -> F32<S> {
        let places = (vertices >> WIDTH.ilog2()).dot_16(size_of::<[Words; 5]>() as i32);
        (places + ((vertices & (WIDTH as i32 - 1)) << 2) + 4 * size_of::<Words>() as i32)
            .gather(self.0.as_bytes())
            .as_float()
    }

    fn read(&self, vertex: u32, field: usize) -> f32 {
        f32::from_bits(self.0[vertex as usize / WIDTH][field].0[vertex as usize % WIDTH])
    }
}

/// Leaves the outputs of a batch of the patch's `vertices` in the rows.
#[inline(always)]
pub(super) fn run_shader<S: Lanes>(
    simd: S,
    job: &Job,
    assembly: &Assembly,
    vertices: Range<usize>,
    workspace: &mut Workspace,
    meter: &mut Meter,
) {
    let (pipeline, active) = (job.pipeline, u64::MAX >> (LANES - vertices.len()));
    apart!(simd.confined(fetch::fetch(simd, job, assembly, vertices, &mut workspace.rows)));
    pipeline.vertex.run(simd, workspace, &job.resources, Coverage { active, real: active }, meter);
    meter.charge((LANES * SLOT_WORK * (pipeline.attributes.len() + pipeline.vertex_slots())) as u64);
    SharedRows::new(&mut workspace.rows).row(SpareRow::Zeros.id()).fill(simd.float(0.0));
}

/// Gives each vertex from the `first` on the number of its primitive, which it is the only one to use.
#[inline(never)]
fn number_primitives(job: &Job, first: usize, row: &mut Row) {
    let (corners, portion) = (corners_of(job.call.primitive), job.portion);
    for (number, vertex) in row.lanes_mut().iter_mut().zip(first..) {
        *number = portion.walk.number + (vertex / corners) as u32 % portion.primitives;
    }
}

/// Shades the patch's vertices into `room`, which holds whole vectors of them.
#[inline(always)]
pub(super) fn shade<S: Lanes>(simd: S, job: &Job, geometry: &mut Geometry, room: &mut [Slot], meter: &mut Meter) {
    let Geometry { workspace, assembly, clip_space, .. } = geometry;
    let (pipeline, stride) = (job.pipeline, job.pipeline.vertex_slots());
    for first in (0..assembly.vertices()).step_by(LANES) {
        let count = LANES.min(assembly.vertices() - first);
        run_shader(simd, job, assembly, first..first + count, workspace, meter);
        if pipeline.numbers_primitives {
            number_primitives(job, first, &mut workspace.rows[usize::from(SpareRow::PrimitiveNumbers.id())]);
        }
        let (rows, vectors) = (SharedRows::new(&mut workspace.rows), count.div_ceil(WIDTH).min(VECTORS));
        let (room, saved) = (&mut room[first * stride..], &mut clip_space.0[first / WIDTH..][..vectors]);
        apart!(simd.confined(place(simd, job, rows, saved, room)));
        for (number, slot) in pipeline.slots().iter().enumerate() {
            apart!(simd.confined(keep(simd, slot, rows, vectors, &mut room[1 + number..], stride)));
        }
    }
}

/// Writes the first slot of a batch's vertices, and saves what clipping needs of them.
#[inline(always)]
fn place<S: Lanes>(simd: S, job: &Job, rows: SharedRows, saved: &mut [[Words; 5]], room: &mut [Slot]) {
    let (pipeline, viewport, stride) = (job.pipeline, job.call.viewport, job.pipeline.vertex_slots());
    let [x, y, z, w] = pipeline.position;
    let [x, y, z, w] = [rows.row(x), rows.row(y), rows.row(z), rows.row(w)];
    for (vector, (saved, room)) in (0..VECTORS).zip(saved.iter_mut().zip(room.chunks_mut(WIDTH * stride))) {
        let position = [x.get(simd, vector), y.get(simd, vector), z.get(simd, vector), w.get(simd, vector)];
        for axis in 0..4 {
            saved[axis] = position[axis].words();
        }
        I32::store_strided(viewport.place(position), room, stride as u8);
    }
    if job.call.primitive == Primitive::Points {
        let sizes = rows.row(pipeline.point_size);
        saved.iter_mut().enumerate().for_each(|(vector, saved)| saved[4] = Words(sizes.words(vector)));
    }
}

/// Writes one slot of varyings to vertices that are `stride` apart.
#[inline(always)]
fn keep<S: Lanes>(simd: S, slot: &VaryingSlot, rows: SharedRows, vectors: usize, room: &mut [Slot], stride: usize) {
    let [a, b, c, d] = slot;
    let sources = [rows.row(a.source), rows.row(b.source), rows.row(c.source), rows.row(d.source)];
    for (vector, room) in (0..vectors.min(VECTORS)).zip(room.chunks_mut(WIDTH * stride)) {
        let mut values = [simd.int(0); 4];
        for at in 0..4 {
            values[at] = sources[at].get(simd, vector).as_int();
        }
        I32::store_strided(values, room, stride as u8);
    }
}
