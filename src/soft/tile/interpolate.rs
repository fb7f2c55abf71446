//! The fragment shader's inputs, for one vector of pixels.
//!
//! A block of one triangle and eight pixels of eight triangles go through the same arithmetic, so a pixel's colour does
//! not depend on which way it came.

use core::ops::Range;

use super::Site;
use crate::csir::{BuiltIn, Interpolation};
use crate::program::Slot;
use crate::soft::geometry::{Corners, ScreenPoint, Triangle};
use crate::soft::grid::SUBPIXELS;
use crate::soft::pipeline::{Pipeline, RowIndex};
use crate::soft::shader::{Row, Signal, VECTORS};
use crate::soft::simd::{F32, I32, Lanes, Words, apart};

/// A number that changes evenly across the screen.
#[derive(Clone, Copy)]
struct Ramp<S: Lanes> {
    start: F32<S>,
    step_x: F32<S>,
    step_y: F32<S>,
}

impl<S: Lanes> Ramp<S> {
    /// The weight of a corner with `inverse_w`, times the area: zero along the opposite edge.
    #[inline(always)]
    fn off_edge(from: (F32<S>, F32<S>), to: (F32<S>, F32<S>), inverse_w: F32<S>) -> Self {
        let (step_x, step_y) = ((from.1 - to.1) * inverse_w, (to.0 - from.0) * inverse_w);
        Self { start: -step_x.mul_add(from.0, step_y * from.1), step_x, step_y }
    }

    #[inline(always)]
    fn at(&self, x: F32<S>, y: F32<S>) -> F32<S> {
        self.step_x.mul_add(x, self.step_y.mul_add(y, self.start))
    }
}

/// The weights of a triangle's corners, with perspective.
#[derive(Clone, Copy)]
pub(super) struct Barycentric<S: Lanes> {
    second: Ramp<S>,
    third: Ramp<S>,
    total: Ramp<S>,
}

impl<S: Lanes> Barycentric<S> {
    #[inline(always)]
    pub fn new(corners: &Corners<S>, origin: [i32; 2]) -> Self {
        let simd = corners.0[0].x.simd();
        apart!(simd.confined({
            let [a, b, c] = &corners.0;
            let (at_a, at_b, at_c) = (in_pixels(a, origin), in_pixels(b, origin), in_pixels(c, origin));
            let first = Ramp::off_edge(at_b, at_c, a.inverse_w);
            let (second, third) = (Ramp::off_edge(at_c, at_a, b.inverse_w), Ramp::off_edge(at_a, at_b, c.inverse_w));
            let total = Ramp {
                start: first.start + second.start + third.start,
                step_x: first.step_x + second.step_x + third.step_x,
                step_y: first.step_y + second.step_y + third.step_y,
            };
            Self { second, third, total }
        }))
    }

    /// The weights of the second and the third corner at pixels of the tile.
    #[inline(always)]
    pub fn at(&self, (x, y): (F32<S>, F32<S>)) -> [F32<S>; 2] {
        let scale = x.simd().float(1.0) / self.total.at(x, y);
        [self.second.at(x, y) * scale, self.third.at(x, y) * scale]
    }
}

#[inline(always)]
fn in_pixels<S: Lanes>(point: &ScreenPoint<S>, origin: [i32; 2]) -> (F32<S>, F32<S>) {
    const SCALE: f32 = 1.0 / SUBPIXELS as f32;
    ((point.x - origin[0] * SUBPIXELS).to_float() * SCALE, (point.y - origin[1] * SUBPIXELS).to_float() * SCALE)
}

/// One smooth varying across one triangle.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gradient {
    row: RowIndex,
    first: f32,
    /// From the first corner to the others.
    rises: [f32; 2],
}

/// Reads one triangle's smooth varyings into `gradients`, and gives its weights in every lane.
#[inline(always)]
pub(super) fn load_triangle<S: Lanes>(
    simd: S,
    site: &Site,
    pipeline: &Pipeline,
    triangle: &Triangle,
    gradients: &mut [Gradient],
) -> Barycentric<S> {
    let words = |corner: usize| {
        let bytes =
            &site.round.vertices[triangle.corners[corner] as usize..][..size_of::<Slot>() + 4 * gradients.len()];
        bytes.as_chunks::<4>().0.split_at(4)
    };
    let [(a, a_values), (b, b_values), (c, c_values)] = [words(0), words(1), words(2)];
    for (at, (gradient, varying)) in gradients.iter_mut().zip(pipeline.varyings.iter()).enumerate() {
        let [first, second, third] = [a_values[at], b_values[at], c_values[at]].map(f32::from_ne_bytes);
        *gradient = Gradient { row: varying.input.row, first, rises: [second - first, third - first] };
    }
    Barycentric::new(&Corners([spread_point(simd, a), spread_point(simd, b), spread_point(simd, c)]), site.origin)
}

#[inline(always)]
fn spread_point<S: Lanes>(simd: S, words: &[[u8; 4]]) -> ScreenPoint<S> {
    let [x, y, depth, inverse_w] = [words[0], words[1], words[2], words[3]].map(i32::from_ne_bytes);
    ScreenPoint::new([simd.int(x), simd.int(y), simd.int(depth), simd.int(inverse_w)])
}

/// The weights of the second and the third corner, for each vector of a batch.
pub(super) type Weights = [[Words; 2]; VECTORS];

/// The smooth varyings of `N` blocks of one triangle, from the vector `first` on.
#[inline(always)]
pub(super) fn smooth_blocks<S: Lanes, const N: usize>(
    simd: S,
    gradients: &[Gradient],
    weights: &Weights,
    rows: &mut [Row],
    first: usize,
) {
    apart!(simd.confined({
        let first = first.min(VECTORS - N);
        for &Gradient { row, first: value, rises } in gradients {
            let row = &mut rows[row as usize].0;
            for vector in first..first + N {
                let [b, c] = &weights[vector];
                row[vector] = simd.load_float(c).mul_add(rises[1], simd.load_float(b).mul_add(rises[0], value)).words();
            }
        }
    }))
}

/// The smooth varyings of vectors of single pixels, whose triangles' words are `triangles`.
#[inline(always)]
pub(super) fn smooth_pixels<S: Lanes>(
    simd: S,
    site: &Site,
    pipeline: &Pipeline,
    (triangles, weights): (&[[Words; 4]; VECTORS], &Weights),
    rows: &mut [Row],
    vectors: Range<usize>,
) {
    for (slot, varyings) in pipeline.varyings[..pipeline.smooth].chunks(4).enumerate() {
        let bytes = &site.round.vertices[(1 + slot) * size_of::<Slot>()..];
        for vector in vectors.start..vectors.end.min(VECTORS) {
            let ([a, b, c, _], [second, third]) = (&triangles[vector], &weights[vector]);
            let (a, b, c, weights) = (
                simd.load_int(a),
                simd.load_int(b),
                simd.load_int(c),
                [simd.load_float(second), simd.load_float(third)],
            );
            let (a, b, c) = (a.gather4(bytes), b.gather4(bytes), c.gather4(bytes));
            for at in 0..4 {
                if let Some(varying) = varyings.get(at) {
                    rows[varying.input.row as usize].0[vector] = mix([a[at], b[at], c[at]], weights).words();
                }
            }
        }
    }
}

/// Eight pixels, each with its own triangle.
#[derive(Clone, Copy)]
pub(super) struct Pixels<S: Lanes> {
    /// Each word of their [`Triangle`]s.
    pub triangles: [I32<S>; 4],
    pub x: F32<S>,
    pub y: F32<S>,
}

impl<S: Lanes> Pixels<S> {
    /// Flat and linear varyings, and the built-in inputs.
    #[inline(always)]
    pub fn others(&self, site: &Site, pipeline: &Pipeline, rows: &mut [Row], vector: usize) {
        let ([a, b, c, tags], simd) = (self.triangles, self.x.simd());
        let mut on_screen = None;
        let varyings =
            pipeline.varyings.iter().enumerate().skip(pipeline.smooth).map(|(at, varying)| (varying.input, 4 + at));
        // The depth and 1 / w of a vertex are words 2 and 3, as they are components of the fragment coordinate.
        for (port, word) in varyings.chain(pipeline.built_ins.iter().map(|&port| (port, port.component.into()))) {
            let bytes = &site.round.vertices[4 * word..];
            rows[port.row as usize].0[vector] = match (port.signal, port.component) {
                (Signal::BuiltIn(BuiltIn::FrontFacing), _) => (tags & Triangle::BACK).eq(0).words(),
                (Signal::BuiltIn(BuiltIn::FragmentCoord), 0) => (self.x + (site.origin[0] as f32 + 0.5)).words(),
                (Signal::BuiltIn(BuiltIn::FragmentCoord), 1) => {
                    let (y, height) =
                        (self.y + (site.origin[1] as f32 + 0.5), site.round.scene.framebuffer.height as f32);
                    if pipeline.fragment_coord_from_top { simd.float(height) - y } else { y }.words()
                }
                (Signal::Location(_), _) if port.interpolation == Interpolation::Flat => c.gather(bytes).words(),
                _ => {
                    let weights = match on_screen {
                        Some(weights) => weights,
                        None => *on_screen.insert(apart!(simd.outlined(self.weights_on_screen(site)))),
                    };
                    apart!(simd.confined(mix([a.gather(bytes), b.gather(bytes), c.gather(bytes)], weights).words()))
                }
            };
        }
    }

    #[inline(always)]
    fn weights_on_screen(&self, site: &Site) -> [F32<S>; 2] {
        let [a, b, c, _] = self.triangles;
        let mut corners = Corners::gather([a, b, c], site.round.vertices);
        for corner in &mut corners.0 {
            corner.inverse_w = self.x.simd().float(1.0);
        }
        Barycentric::new(&corners, site.origin).at((self.x, self.y))
    }
}

/// Equal values give exactly that value.
#[inline(always)]
fn mix<S: Lanes>([a, b, c]: [I32<S>; 3], weights: [F32<S>; 2]) -> F32<S> {
    let (a, b, c) = (a.as_float(), b.as_float(), c.as_float());
    weights[1].mul_add(c - a, weights[0].mul_add(b - a, a))
}
