//! Between directions and the faces of a cube.

use super::detail::Gradient;
use super::general::Point;
use crate::soft::simd::{F32, I32, Lanes};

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
    fn towards([x, y, z]: Point<S>) -> Self {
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
    fn local(self, [x, y, z]: Point<S>) -> Point<S> {
        let Self { along_y, along_z, .. } = self;
        [
            x.if_else(along_y, self.signed(x.if_else(along_z, -z))),
            self.signed(z).if_else(along_y, -y),
            self.signed(z.if_else(along_z, y.if_else(along_y, x))),
        ]
    }

    /// The direction of a place on the face, from -1 to 1.
    #[inline(always)]
    fn direction(self, across: F32<S>, up: F32<S>) -> Point<S> {
        let (Self { along_y, along_z, .. }, outwards) = (self, self.signed(up.simd().float(1.0)));
        [
            across.if_else(along_y, self.signed(across).if_else(along_z, outwards)),
            outwards.if_else(along_y, -up),
            outwards.if_else(along_z, self.signed(up.if_else(along_y, -across))),
        ]
    }
}

/// The place that a direction points at, from 0 to 1 across and up a face, and that face's number.
#[inline(always)]
pub(super) fn project<S: Lanes>(direction: Point<S>) -> Point<S> {
    let face = Face::towards(direction);
    let [across, up, outwards] = face.local(direction);
    [(across / outwards).mul_add(0.5, 0.5), (up / outwards).mul_add(0.5, 0.5), face.number().to_float()]
}

/// Turns the gradients of a direction into those of its place on a face.
#[inline(always)]
pub(super) fn project_gradients<S: Lanes>(direction: Point<S>, gradients: &mut [Gradient<S>; 3]) {
    let (face, simd) = (Face::towards(direction), direction[0].simd());
    let place = face.local(direction);
    let scale = simd.float(1.0) / place[2];
    let [x, y, z] = *gradients;
    let changes = [face.local([x[0], y[0], z[0]]), face.local([x[1], y[1], z[1]])];
    for (axis, gradient) in gradients.iter_mut().enumerate().take(2) {
        for (step, change) in gradient.iter_mut().zip(changes) {
            *step = (place[axis] * scale).neg_mul_add(change[2], change[axis]) * scale * 0.5;
        }
    }
    gradients[2] = [simd.float(0.0); 2];
}

/// Moves the texels of `lanes` that lie just off their face to the face next to it.
#[inline(always)]
pub(super) fn across_edges<S: Lanes>(texel @ [x, y, number]: Point<S>, size: F32<S>, lanes: I32<S>) -> Point<S> {
    let outside = (x.min(y).lt(0.0) | x.max(y).ge(size)) & lanes;
    if !outside.any() {
        return texel;
    }
    let face = Face::numbered(number.truncate_to_int());
    let [u, v, next] = project(face.direction((x + x + 1.0) / size - 1.0, (y + y + 1.0) / size - 1.0));
    [(u * size).if_else(outside, x), (v * size).if_else(outside, y), next.if_else(outside, number)]
}
