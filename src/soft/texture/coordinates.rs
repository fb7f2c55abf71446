//! From a shader's coordinates to those of taps, which only clamp or repeat.

use super::cube;
use super::detail::{Extent, Plan};
use super::job::{Job, Note};
use crate::backend::{Filter, Wrap};
use crate::csir::Dimension;
use crate::soft::simd::{F32, Lanes, SharedRow};

/// A place in a layer.
#[derive(Clone, Copy)]
pub(super) struct Point<'a> {
    /// Across and up, from 0 to 1.
    pub at: [SharedRow<'a>; 2],
    /// In texels.
    pub offset: [i8; 2],
    /// The number of a layer that exists.
    pub layer: Option<SharedRow<'a>>,
}

impl<'a> Point<'a> {
    /// The first two arguments, as they are.
    #[inline(always)]
    pub fn plain<S: Lanes>(job: &Job<'a, S>) -> Self {
        let [across, up, _] = job.lookup.offset;
        Self { at: [job.operands.argument(0), job.operands.argument(1)], offset: [across, up], layer: None }
    }

    /// Finds the layer of an array and the face of a cube, and gives a row a second coordinate.
    #[inline(always)]
    pub fn locate<S: Lanes>(job: &Job<'a, S>) -> Self {
        let (simd, lookup, mut point) = (job.simd, job.lookup, Self::plain(job));
        let (projected, layers) =
            ([job.note(Note::Projected), job.nth_note(Note::Projected, 1)], job.note(Note::Layer));
        if lookup.dimension == Dimension::Cube {
            let ([x, y], z) = (point.at, job.operands.argument(2));
            for vector in job.vectors() {
                let place = cube::project([x.get(simd, vector), y.get(simd, vector), z.get(simd, vector)]);
                projected[0].set(vector, place.across);
                projected[1].set(vector, place.up);
                layers.set_int(vector, place.face);
            }
            return Self { at: projected, offset: [0; 2], layer: Some(layers) };
        }
        if lookup.dimension == Dimension::D1 {
            projected[1].fill(simd.float(0.5));
            point.at[1] = projected[1];
        }
        if lookup.arrayed {
            let (wanted, last) = (job.operands.argument(lookup.axes()), job.texture.descriptor.layers as f32 - 1.0);
            for vector in job.vectors() {
                layers.set_int(vector, (wanted.get(simd, vector).clamp(0.0, last) + 0.5).truncate_to_int());
            }
            point.layer = Some(layers);
        }
        point
    }

    /// Does away with the offset, mirrors, and lanes that do not filter. With a border, notes the part that is inside.
    #[inline(always)]
    pub fn adjust<S: Lanes>(&mut self, job: &Job<'a, S>, plan: &Plan, extent: &Extent) {
        if job.texture.has_border {
            job.note(Note::Part).fill(job.simd.float(1.0));
        }
        for axis in 0..2 {
            self.at[axis] = adjust_axis(job, plan, extent, axis, self.at[axis]);
        }
        self.offset = [0; 2];
    }
}

/// Whether a tap cannot take a look-up's point as it is.
#[inline(always)]
pub(super) fn need_adjusting<S: Lanes>(job: &Job<S>, plan: &Plan) -> bool {
    job.texture.has_rare_wrap
        || plan.filters_differ
        || job.lookup.dimension == Dimension::Rect
        || (job.lookup.offset[..2] != [0; 2] && job.texture.sampler.wrap[..2].contains(&Wrap::Repeat))
}

#[inline(always)]
fn adjust_axis<'a, S: Lanes>(
    job: &Job<'a, S>,
    plan: &Plan,
    extent: &Extent,
    axis: usize,
    coordinates: SharedRow,
) -> SharedRow<'a> {
    let (simd, adjusted, parts) = (job.simd, job.nth_note(Note::Adjusted, axis), job.note(Note::Part));
    let (wrap, offset) = (job.texture.sampler.wrap[axis], f32::from(job.lookup.offset[axis]));
    for vector in job.vectors() {
        let (at, size) = (coordinates.get(simd, vector), extent.along(job, axis, vector));
        let mut position = if job.lookup.dimension == Dimension::Rect { at } else { at * size } + offset;
        if plan.filters_differ {
            position = position.if_else(job.note(Note::Linear).get_int(simd, vector), position.floor() + 0.5);
        } else if plan.filter == Filter::Nearest {
            position = position.floor() + 0.5;
        }
        let at = position / size;
        match wrap {
            Wrap::Repeat | Wrap::ClampToEdge => adjusted.set(vector, at),
            // Both texels at a mirror are the one at the edge.
            Wrap::MirroredRepeat => adjusted.set(vector, (at * 0.5).round().neg_mul_add(2.0, at).abs()),
            Wrap::ClampToBorder => {
                adjusted.set(vector, at);
                parts.set(vector, parts.get(simd, vector) * part_inside(position, size));
            }
        }
    }
    adjusted
}

/// How much of a linear filter at `position` falls on a row of `size` texels. It is all on the edge, if not all is.
#[inline(always)]
pub(super) fn part_inside<S: Lanes>(position: F32<S>, size: F32<S>) -> F32<S> {
    (position.min(size - position) + 0.5).clamp(0.0, 1.0)
}

/// Notes the layer and the part of the slice on either side of a volume's third coordinate.
#[inline(always)]
pub(super) fn slice<S: Lanes>(job: &Job<S>, plan: &Plan, extent: &Extent, is_adjusted: bool) {
    let (simd, parts) = (job.simd, job.note(Note::Part));
    let mut coordinates = job.operands.argument(2);
    if is_adjusted || job.lookup.offset[2] != 0 {
        coordinates = adjust_axis(job, plan, extent, 2, coordinates);
    }
    let repeats = job.texture.sampler.wrap[2] == Wrap::Repeat;
    if plan.filter == Filter::Nearest {
        for vector in job.vectors() {
            let (at, size) = (coordinates.get(simd, vector), extent.along(job, 2, vector));
            let position = if repeats { at - at.floor() } else { at } * size;
            job.note(Note::Layer).set_int(vector, position.clamp(0.0, size - 1.0).truncate_to_int());
        }
        return;
    }
    for vector in job.vectors() {
        let (at, size) = (coordinates.get(simd, vector), extent.along(job, 2, vector));
        let position = if repeats {
            (at - at.round_to_int().to_float()).clamp(-0.5, 0.5).mul_add(size, -0.5)
        } else {
            at.mul_add(size, -0.5).clamp(0.0, size - 1.0)
        };
        // In steps of 1/256, as along the other axes.
        let (position, size) = ((position * 256.0).round_to_int(), size.truncate_to_int());
        let lower = (position >> 8) + (size & position >> 31);
        let upper = (lower + 1).eq(size).not_and(lower + 1);
        let inside = if job.texture.has_border { parts.get(simd, vector) } else { simd.float(1.0) };
        let upper_part = (position & 0xff).to_float() * (inside * (1.0 / 256.0));
        job.note(Note::Layer).set_int(vector, lower);
        job.nth_note(Note::Layer, 1).set_int(vector, upper);
        parts.set(vector, inside - upper_part);
        job.nth_note(Note::Part, 1).set(vector, upper_part);
    }
}
