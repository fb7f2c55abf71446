//! Between directions and the faces of a cube.

use super::coordinates::{Point, part_inside};
use super::detail::{Extent, Gradient};
use super::job::{Job, Note};
use crate::soft::simd::{F32, I32, Lanes};

type Vector<S> = [F32<S>; 3];

/// One face for each lane.
#[derive(Clone, Copy)]
struct Face<S: Lanes> {
    along_y: I32<S>,
    along_z: I32<S>,
    /// The sign bit of the axis that it faces.
    sign: I32<S>,
}

impl<S: Lanes> Face<S> {
    #[inline(always)]
    fn towards([x, y, z]: Vector<S>) -> Self {
        let along_z = z.abs().ge(x.abs().max(y.abs()));
        let along_y = along_z.not_and(y.abs().ge(x.abs()));
        Self { along_y, along_z, sign: z.if_else(along_z, y.if_else(along_y, x)).as_int() & i32::MIN }
    }

    #[inline(always)]
    fn numbered(number: I32<S>) -> Self {
        Self { along_y: (number & 2).eq(2), along_z: (number & 4).eq(4), sign: number << 31 }
    }

    #[inline(always)]
    fn number(self) -> I32<S> {
        (self.along_z & 4) | (self.along_y & 2) | self.sign.shr_unsigned(31)
    }

    #[inline(always)]
    fn signed(self, value: F32<S>) -> F32<S> {
        (value.as_int() ^ self.sign).as_float()
    }

    /// A vector in the face's own axes: across, up and outwards.
    #[inline(always)]
    fn local(self, [x, y, z]: Vector<S>) -> Vector<S> {
        let Self { along_y, along_z, .. } = self;
        [
            x.if_else(along_y, self.signed(x.if_else(along_z, -z))),
            self.signed(z).if_else(along_y, -y),
            self.signed(z.if_else(along_z, y.if_else(along_y, x))),
        ]
    }

    /// The direction of a place on the face, from -1 to 1.
    #[inline(always)]
    fn direction(self, across: F32<S>, up: F32<S>) -> Vector<S> {
        let (Self { along_y, along_z, .. }, outwards) = (self, self.signed(up.simd().float(1.0)));
        [
            across.if_else(along_y, self.signed(across).if_else(along_z, outwards)),
            outwards.if_else(along_y, -up),
            outwards.if_else(along_z, self.signed(up.if_else(along_y, -across))),
        ]
    }
}

/// A place on a cube.
pub(super) struct Place<S: Lanes> {
    /// From 0 to 1, as the next.
    pub across: F32<S>,
    pub up: F32<S>,
    pub face: I32<S>,
}

/// The place that a direction points at.
#[inline(always)]
pub(super) fn project<S: Lanes>(direction: Vector<S>) -> Place<S> {
    let face = Face::towards(direction);
    let [across, up, outwards] = face.local(direction);
    let scale = outwards.simd().float(0.5) / outwards;
    Place { across: across.mul_add(scale, 0.5), up: up.mul_add(scale, 0.5), face: face.number() }
}

/// Turns the gradients of a direction into those of its place on a face.
#[inline(always)]
pub(super) fn project_gradients<S: Lanes>(direction: Vector<S>, gradients: &mut [Gradient<S>; 3]) {
    let (face, simd) = (Face::towards(direction), direction[0].simd());
    let place = face.local(direction);
    let scale = simd.float(1.0) / place[2];
    let [x, y, z] = *gradients;
    let changes = [face.local([x[0], y[0], z[0]]), face.local([x[1], y[1], z[1]])];
    for axis in 0..2 {
        for step in 0..2 {
            gradients[axis][step] =
                (place[axis] * scale).neg_mul_add(changes[step][2], changes[step][axis]) * (scale * 0.5);
        }
    }
}

/// Whether a linear filter at `point` reaches over the edge of its face, in any lane.
#[inline(always)]
pub(super) fn crosses_edges<S: Lanes>(job: &Job<S>, point: &Point, extent: &Extent) -> bool {
    let (simd, [across, up]) = (job.simd, point.at);
    let mut crosses = simd.int(0);
    for vector in job.vectors() {
        let size = extent.along(job, 0, vector);
        let from_centre = (across.get(simd, vector) - 0.5).abs().max((up.get(simd, vector) - 0.5).abs());
        crosses = crosses | from_centre.mul_add(size, 0.5).gt(size * 0.5);
    }
    crosses.any()
}

/// Notes three taps: on the face of `point`, on the nearest one to its side, and on the nearest one above or below.
///
/// What a filter would read past an edge is what a clamped tap reads on the face there. Past a corner it is the mean
/// of the three texels that meet, and each of the taps then reads just one of them.
#[inline(always)]
pub(super) fn note_neighbours<S: Lanes>(job: &Job<S>, point: &Point, extent: &Extent) {
    const PAST_THE_EDGE: f32 = 1.000_001;
    let simd = job.simd;
    for vector in job.vectors() {
        let (across, up) = (point.at[0].get(simd, vector), point.at[1].get(simd, vector));
        let size = extent.along(job, 0, vector);
        let inside = [part_inside(across * size, size), part_inside(up * size, size)];
        let outside = [simd.float(1.0) - inside[0], simd.float(1.0) - inside[1]];
        let corner = outside[0] * outside[1] * (1.0 / 3.0);
        job.note(Note::Part).set(vector, inside[0].mul_add(inside[1], corner));
        job.nth_note(Note::Part, 1).set(vector, outside[0].mul_add(inside[1], corner));
        job.nth_note(Note::Part, 2).set(vector, outside[1].mul_add(inside[0], corner));
    }
    for axis in 0..2 {
        for vector in job.vectors() {
            let face = Face::numbered(job.note(Note::Layer).get_int(simd, vector));
            let along = point.at[1 - axis].get(simd, vector).mul_add(2.0, -1.0).clamp(-1.0, 1.0);
            let sign = (point.at[axis].get(simd, vector) - 0.5).as_int() & i32::MIN;
            let edge = (simd.float(PAST_THE_EDGE).as_int() | sign).as_float();
            let (across, up) = if axis == 0 { (edge, along) } else { (along, edge) };
            let place = project(face.direction(across, up));
            job.nth_note(Note::Neighbours, 2 * axis).set(vector, place.across);
            job.nth_note(Note::Neighbours, 2 * axis + 1).set(vector, place.up);
            job.nth_note(Note::Layer, 1 + axis).set_int(vector, place.face);
        }
    }
}
