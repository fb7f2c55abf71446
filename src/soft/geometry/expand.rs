//! Turns points and lines into parallelograms, eight at a time.
//!
//! The first two corners of each are at its start, and the third at its end, which gives the flat values.

use super::screen::{Corners, DEPTH_WORD, INVERSE_W_WORD, encode};
use crate::program::Slot;
use crate::soft::grid::SUBPIXELS;
use crate::soft::pipeline::Pipeline;
use crate::soft::simd::{Bits, F32, I32, Lanes, WIDTH};

/// The largest size of a point, and width of a line.
const WIDEST: f32 = 255.0;
const HALF_PIXEL: f32 = (SUBPIXELS / 2) as f32;

/// Subpixels.
type Place<S> = [I32<S>; 2];

/// A point is a square.
#[inline(always)]
pub(super) fn point<S: Lanes>([x, y]: Place<S>, size: F32<S>) -> Corners<S> {
    let radius = (size.clamp(1.0, WIDEST) * HALF_PIXEL).round_to_int();
    parallelogram([[x - radius, y - radius], [x + radius, y - radius], [x - radius, y + radius]])
}

/// With one sample, a line is a whole number of pixels thick along its minor axis. It has its first pixel, and not its
/// last.
#[inline(always)]
pub(super) fn aliased_line<S: Lanes>(start: Place<S>, end: Place<S>, width: f32) -> Corners<S> {
    let half = (width.clamp(1.0, WIDEST) + 0.5) as i32 * (SUBPIXELS / 2);
    let (across, up) = (end[0] - start[0], end[1] - start[1]);
    let steep = up.to_float().abs().gt(across.to_float().abs());
    let side = [steep & half, steep.not_and(half)];
    // Left and bottom edges have their pixels. One subpixel makes that the other end's.
    let nudge = [steep.not_and(across.shr_unsigned(31)), steep & up.shr_unsigned(31)];
    band([start[0] + nudge[0], start[1] + nudge[1]], [end[0] + nudge[0], end[1] + nudge[1]], side)
}

/// With several, it is a rectangle.
#[inline(always)]
pub(super) fn multisampled_line<S: Lanes>(start: Place<S>, end: Place<S>, width: f32) -> Corners<S> {
    let (across, up) = ((end[0] - start[0]).to_float(), (end[1] - start[1]).to_float());
    let length = (across * across + up * up).sqrt().max(1.0);
    let scale = length.simd().float(width.clamp(1.0, WIDEST) * HALF_PIXEL) / length;
    band(start, end, [(-up * scale).round_to_int(), (across * scale).round_to_int()])
}

#[inline(always)]
fn band<S: Lanes>(start: Place<S>, end: Place<S>, [x, y]: Place<S>) -> Corners<S> {
    parallelogram([[start[0] - x, start[1] - y], [start[0] + x, start[1] + y], [end[0] - x, end[1] - y]])
}

#[inline(always)]
fn parallelogram<S: Lanes>([a, b, c]: [Place<S>; 3]) -> Corners<S> {
    let d = encode([b[0] + c[0] - a[0], b[1] + c[1] - a[1]]);
    let (a, b, c) = (encode(a), encode(b), encode(c));
    Corners { pixels: [a[0], b[0], c[0], d[0]], fine: [a[1], b[1], c[1], d[1]] }
}

/// The vertices at which eight lines start, or end, or those of eight points.
#[derive(Clone, Copy)]
pub(super) struct Ends<S: Lanes> {
    pub offsets: I32<S>,
    /// Their first slots.
    pub words: [I32<S>; 4],
}

/// Fills `room` with three vertices for each lane. Those of `lanes` get the varyings of their `ends` among `vertices`.
#[inline(always)]
pub(super) fn write<S: Lanes>(
    pipeline: &Pipeline,
    corners: &Corners<S>,
    [start, end]: &[Ends<S>; 2],
    lanes: u8,
    vertices: &[Slot],
    room: &mut [Slot],
) {
    let slots = pipeline.vertex_slots();
    for corner in 0..3 {
        let source = if corner < 2 { &start.words } else { &end.words };
        let first = [corners.pixels[corner], corners.fine[corner], source[DEPTH_WORD], source[INVERSE_W_WORD]];
        I32::store_strided(first, &mut room[corner * slots..], (3 * slots) as u8);
    }
    let shift = size_of::<Slot>().ilog2();
    let (starts, ends) = ((start.offsets >> shift).words(), (end.offsets >> shift).words());
    for slot in 1..slots {
        for lane in Bits(lanes.into()).map(|lane| lane % WIDTH) {
            let (at_start, at_end) = (vertices[starts.0[lane] as usize + slot], vertices[ends.0[lane] as usize + slot]);
            let room = &mut room[3 * lane * slots + slot..][..=2 * slots];
            room[0] = at_start;
            room[slots] = at_start;
            room[2 * slots] = at_end;
        }
    }
}

/// Gives the squares in `room` their `gl_PointCoord`, which runs from the top left corner.
#[inline(always)]
pub(super) fn write_point_coords(pipeline: &Pipeline, room: &mut [Slot]) {
    const AT_CORNERS: [[f32; 3]; 2] = [[0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    let slots = pipeline.vertex_slots();
    for (varying, values) in pipeline.point_coord.into_iter().zip(AT_CORNERS) {
        let Some(varying) = varying else { continue };
        for square in room.chunks_exact_mut(3 * slots) {
            for corner in 0..3 {
                square[corner * slots + 1 + varying / 4][varying % 4] = values[corner].to_bits();
            }
        }
    }
}
