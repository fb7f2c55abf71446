//! Shaded vertices, and their places on the screen.

use zerocopy::IntoBytes;

use super::{Geometry, Job, NoRoom, fetch};
use crate::backend::{Framebuffer, Rect};
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;
use crate::soft::budget::Meter;
use crate::soft::grid::SUBPIXELS;
use crate::soft::pipeline::{RowIndex, ZEROS};
use crate::soft::shader::{LANES, VECTORS};
use crate::soft::simd::{F32, I32, Lanes, WIDTH, Words, apart, transpose};

/// How many subpixels from the target's centre a triangle may reach unclipped. With the margins of clipping and of
/// large points, no two corners are 2²² subpixels apart, so that edge functions fit in 32 bits.
pub(super) const GUARD_BAND: f32 = (7680 * SUBPIXELS) as f32;

/// A bit for each side of the view volume that a vertex is beyond.
pub(super) const OUTSIDE: i32 = 0b11_1111;
/// The vertex has no usable place on the screen.
pub(super) const NEEDS_CLIPPING: i32 = 1 << 6;
/// Those flags lie below x.
const FLAG_BITS: u32 = 8;

/// From normalised device coordinates to subpixels.
#[derive(Clone, Copy, Debug)]
pub(in crate::soft) struct Viewport {
    pub(super) scale: [f32; 2],
    pub(super) offset: [f32; 2],
    /// The middle of the guard band.
    pub(super) centre: [f32; 2],
}

impl Viewport {
    pub fn new(rect: Rect, framebuffer: &Framebuffer) -> Self {
        const HALF: f32 = (SUBPIXELS / 2) as f32;
        let scale = [rect.width as f32 * HALF, rect.height as f32 * HALF];
        let offset = [(2.0 * rect.x as f32 - 1.0) * HALF + scale[0], (2.0 * rect.y as f32 - 1.0) * HALF + scale[1]];
        Self { scale, offset, centre: [framebuffer.width as f32 * HALF, framebuffer.height as f32 * HALF] }
    }

    /// The first slot of a vertex at `position` in clip space. Every level rounds it alike.
    #[inline(always)]
    pub(super) fn project<S: Lanes>(&self, [x, y, z, w]: [F32<S>; 4]) -> [I32<S>; 4] {
        let inverse_w = w.simd().float(1.0) / w;
        let screen_x = x * inverse_w * self.scale[0] + self.offset[0];
        let screen_y = y * inverse_w * self.scale[1] + self.offset[1];
        // A true division, so that z = w gives exactly 1.
        let depth = z / w * 0.5 + 0.5;
        let sides = (x.lt(-w) & 1) | (x.gt(w) & 2) | (y.lt(-w) & 4) | (y.gt(w) & 8) | (z.lt(-w) & 16) | (z.gt(w) & 32);
        let in_band =
            (screen_x - self.centre[0]).abs().le(GUARD_BAND) & (screen_y - self.centre[1]).abs().le(GUARD_BAND);
        let usable = in_band & z.abs().le(w) & w.lt(f32::INFINITY);
        let flags = sides | usable.not_and(NEEDS_CLIPPING);
        [screen_x.round_to_int() << FLAG_BITS | flags, screen_y.round_to_int(), depth.as_int(), inverse_w.as_int()]
    }
}

/// The first slot of eight vertices.
#[derive(Clone, Copy)]
pub(in crate::soft) struct ScreenPoint<S: Lanes> {
    /// In subpixels.
    pub x: I32<S>,
    pub y: I32<S>,
    pub depth: F32<S>,
    pub inverse_w: F32<S>,
    /// Only the low bits count.
    pub(super) flags: I32<S>,
}

impl<S: Lanes> ScreenPoint<S> {
    #[inline(always)]
    pub fn new([x, y, depth, inverse_w]: [I32<S>; 4]) -> Self {
        Self { x: x >> FLAG_BITS, y, depth: depth.as_float(), inverse_w: inverse_w.as_float(), flags: x }
    }
}

/// The depth of the vertex at `offset`.
pub(in crate::soft) fn depth_of(vertices: &[u8], offset: u32) -> f32 {
    vertices[offset as usize + 8..].first_chunk().copied().map_or(0.0, f32::from_ne_bytes)
}

/// Moves a vertex, by subpixels.
pub(super) fn nudge(slot: &mut Slot, [x, y]: [i32; 2]) {
    (slot[0], slot[1]) = (slot[0].wrapping_add_signed(x << FLAG_BITS), slot[1].wrapping_add_signed(y));
}

/// Where a vertex is, in subpixels.
pub(super) fn place_of(slot: &Slot) -> [i32; 2] {
    [slot[0].cast_signed() >> FLAG_BITS, slot[1].cast_signed()]
}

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

    /// So many slots, and their offset in this part.
    #[inline(always)]
    pub(super) fn allocate(&mut self, count: usize) -> Result<(u32, &mut [Slot]), NoRoom> {
        let start = self.used;
        let slots = self.slots.get_mut(start..start + count).ok_or(NoRoom)?;
        self.used += count;
        Ok(((start * size_of::<Slot>()) as u32, slots))
    }

    pub(super) fn mark(&self) -> usize {
        self.used
    }

    pub(super) fn release_to(&mut self, mark: usize) {
        self.used = mark;
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.slots.as_bytes()
    }

    /// The words from `offset` in this part on.
    pub(super) fn slots_at(&mut self, offset: u32) -> &mut [Slot] {
        &mut self.slots[offset as usize / size_of::<Slot>()..]
    }
}

/// What clipping needs of the patch's vertices: x, y, z, w and the point size of each eight.
pub(super) struct ClipSpace(Buffer<[Words; 5]>);

impl ClipSpace {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(Buffer::new(platform))
    }

    pub fn reserve(&mut self, vertices: usize) -> Result<(), OutOfMemory> {
        self.0.resize(vertices.div_ceil(WIDTH), Default::default())
    }

    pub fn position(&self, vertex: u32) -> [f32; 4] {
        core::array::from_fn(|axis| self.read(vertex, axis))
    }

    pub fn point_size(&self, vertex: u32) -> f32 {
        self.read(vertex, 4)
    }

    fn read(&self, vertex: u32, field: usize) -> f32 {
        f32::from_bits(self.0[vertex as usize / WIDTH][field].0[vertex as usize % WIDTH])
    }
}

/// Shades the patch's vertices into `room`, which holds whole vectors of them.
#[inline(always)]
pub(super) fn shade<S: Lanes>(simd: S, job: &Job, geometry: &mut Geometry, room: &mut [Slot], meter: &mut Meter) {
    let Geometry { workspace, assembly, clip_space } = geometry;
    let (pipeline, stride) = (job.pipeline, job.pipeline.vertex_slots());
    let resources = job.scene.frame.resources(job.call.arguments, &job.scene.store.images);
    for first in (0..assembly.vertices()).step_by(LANES) {
        let count = LANES.min(assembly.vertices() - first);
        apart!(simd.confined(fetch::fetch(simd, job, assembly, first..first + count, &mut workspace.rows)));
        let outcome =
            pipeline.vertex.run(simd.level(), workspace, &resources, u64::MAX >> (LANES - count), meter.left());
        meter.charge(outcome.work + (LANES * 8 * stride) as u64);
        let rows = &*workspace.rows;
        let row = |row: Option<RowIndex>| row.map_or(&ZEROS, |row| &rows[row as usize]);
        let (room, vectors) = (&mut room[first * stride..], count.div_ceil(WIDTH).min(VECTORS));
        let ([x, y, z, w], sizes, viewport) = (pipeline.position.map(row), row(pipeline.point_size), job.call.viewport);
        apart!(simd.confined(for (vector, saved) in (0..vectors).zip(&mut clip_space.0[first / WIDTH..]) {
            *saved = [x.0[vector], y.0[vector], z.0[vector], w.0[vector], sizes.0[vector]];
            let position = [
                simd.load_float(&saved[0]),
                simd.load_float(&saved[1]),
                simd.load_float(&saved[2]),
                simd.load_float(&saved[3]),
            ];
            scatter(viewport.project(position), &mut room[vector * WIDTH * stride..], stride);
        }));
        apart!(simd.confined(for (slot, varyings) in pipeline.varyings.chunks(4).enumerate() {
            let [a, b, c, d] = [0, 1, 2, 3].map(|at| row(varyings.get(at).and_then(|varying| varying.source)));
            for vector in 0..vectors {
                let values = [
                    simd.load_int(&a.0[vector]),
                    simd.load_int(&b.0[vector]),
                    simd.load_int(&c.0[vector]),
                    simd.load_int(&d.0[vector]),
                ];
                scatter(values, &mut room[vector * WIDTH * stride + 1 + slot..], stride);
            }
        }));
    }
}

/// Writes a slot for each lane, `stride` apart.
#[inline(always)]
fn scatter<S: Lanes>(values: [I32<S>; 4], slots: &mut [Slot], stride: usize) {
    let [a, b, c, d] = transpose(values);
    let pairs: [[Slot; 2]; 4] = zerocopy::transmute!([a.words(), b.words(), c.words(), d.words()]);
    let stride = usize::from(stride as u8);
    let slots = &mut slots[..=(WIDTH - 1) * stride];
    for lane in 0..WIDTH {
        slots[lane * stride] = pairs[lane % 4][lane / 4];
    }
}
