//! What interpolation needs of each triangle of a run, worked out once for one that shows.
//!
//! A smooth varying is its value at the first corner, its *base*, plus w times a plane equation of how far it is from
//! that. So equal corners give exactly their value, and rounding errs by a share of how far the corners differ.

use zerocopy::{IntoBytes, transmute};

use super::RUN_TRIANGLES;
use super::equation::PlaneEquation;
use super::setup::SetupGroup;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;
use crate::soft::geometry::INVERSE_W_WORD;
use crate::soft::pipeline::Interpolated;
use crate::soft::simd::{Bits, F32, I32, Lanes, WIDTH, Words, apart};

/// The starts, the steps across, the steps up and the bases of eight numbers. Those of a triangle are in the order of
/// their words in a vertex, so the first is 1 / w.
pub(super) type Coefficients = [Words; 4];
pub(super) const COEFFICIENT_BYTES: usize = size_of::<Coefficients>();
pub(super) const BASES: usize = 3;

/// The plane equations that only some shaders need, in their order after a triangle's coefficients. Each is one slot.
#[derive(Clone, Copy)]
pub(super) enum OnScreen {
    Depth,
    InverseW,
    /// How much the second and the third corner count, without perspective.
    SecondWeight,
    ThirdWeight,
}

pub(super) struct Interpolants {
    coefficients: HeapVec<Coefficients>,
    /// What the triangles of this run have at most, and how many coefficients that takes.
    interpolated: Interpolated,
    stride: usize,
}

impl Interpolants {
    /// With more, a run would leave the second-level cache.
    const MOST: usize = (256 << 10) / COEFFICIENT_BYTES;
    /// After the last, so that whole vectors can be read from the middle of it.
    const SPARE: usize = 1;

    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { coefficients: HeapVec::new(platform), interpolated: Interpolated::default(), stride: 0 }
    }

    fn stride_for(interpolated: Interpolated) -> usize {
        usize::from(interpolated.numbers).div_ceil(WIDTH) + usize::from(interpolated.on_screen)
    }

    /// Makes room for runs of so many `triangles`.
    pub fn reserve(&mut self, interpolated: Interpolated, triangles: usize) -> Result<(), OutOfMemory> {
        let wanted = (triangles * Self::stride_for(interpolated)).min(Self::MOST) + Self::SPARE;
        self.coefficients.resize(self.coefficients.len().max(wanted), Coefficients::default())
    }

    /// Starts a run whose triangles have so much `interpolated` at most. Gives how many it may have.
    pub fn begin_run(&mut self, interpolated: Interpolated) -> usize {
        self.interpolated = interpolated;
        self.stride = Self::stride_for(interpolated);
        (self.coefficients.len() - Self::SPARE).checked_div(self.stride).unwrap_or(usize::MAX).min(RUN_TRIANGLES)
    }

    /// Works out those of the triangles in `lanes` of `group`.
    #[inline(always)]
    pub fn add<S: Lanes>(&mut self, simd: S, group: &SetupGroup, lanes: u8, vertices: &[Slot]) {
        if self.stride == 0 {
            return;
        }
        let [inverse_w, second, third] = &apart!(simd.confined(perspective(simd, group)));
        let words = &vertices.as_flattened()[INVERSE_W_WORD..];
        for lane in Bits(lanes.into()).map(|lane| lane % WIDTH) {
            let setup = group.member(simd, lane);
            let triangle = setup.triangle();
            let room = &mut self.coefficients[usize::from(setup.place()) * self.stride..][..self.stride];
            let (second, third) = (spread(simd, second, lane), spread(simd, third, lane));
            let mut first = 0;
            for coefficients in &mut *room {
                // What follows the varyings need not be floats, and the processor may take long over it.
                let wanted = simd.lane_numbers().lt(triangle.interpolated() as i32 - first as i32);
                let mut values = [simd.float(0.0); 3];
                for corner in 0..3 {
                    let start = triangle.corners[corner] as usize / size_of::<u32>() + first;
                    let [vector] = words[start..start + WIDTH].as_chunks::<WIDTH>().0 else { unreachable!() };
                    values[corner] = (simd.load_unaligned(vector) & wanted).as_float();
                }
                let (to_second, to_third) = (values[1] - values[0], values[2] - values[0]);
                *coefficients = [
                    third.start.mul_add(to_third, second.start * to_second).words(),
                    third.step_x.mul_add(to_third, second.step_x * to_second).words(),
                    third.step_y.mul_add(to_third, second.step_y * to_second).words(),
                    values[0].words(),
                ];
                first += WIDTH;
                if first >= triangle.interpolated() {
                    break;
                }
            }
            for term in 0..3 {
                room[0][term].0[0] = inverse_w[term].0[lane];
            }
        }
        if self.interpolated.on_screen {
            let ([_, second, third], depth) = (group.weights(simd), group.depths(simd));
            let equations = [depth.words(), *inverse_w, second.words(), third.words()];
            self.add_on_screen(&equations, &group.places(simd).words(), lanes);
        }
    }

    #[inline(never)]
    fn add_on_screen(&mut self, equations: &[[Words; 3]; 4], places: &Words, lanes: u8) {
        for lane in Bits(lanes.into()).map(|lane| lane % WIDTH) {
            let mut slots = [Slot::default(); 4];
            for (slot, [start, step_x, step_y]) in slots.iter_mut().zip(equations) {
                *slot = [start.0[lane], step_x.0[lane], step_y.0[lane], 0];
            }
            let last = &mut self.coefficients[(places.0[lane] as usize + 1) * self.stride - 1];
            [last[0], last[1]] = transmute!(slots);
        }
    }

    /// Those of the triangle at `place` in the run.
    #[inline(always)]
    pub fn of(&self, place: u16) -> &[Coefficients] {
        &self.coefficients[usize::from(place) * self.stride..][..self.stride]
    }

    /// Where those of the triangles at `places` in the run start, in bytes.
    #[inline(always)]
    pub fn offsets<S: Lanes>(&self, places: I32<S>) -> I32<S> {
        places.dot_16((self.stride * COEFFICIENT_BYTES) as i32)
    }

    /// The bytes in which a triangle's offset leads to the start of its `number`.
    #[inline(always)]
    pub fn bytes_from(&self, number: usize) -> &[u8] {
        &self.coefficients.as_bytes()[number / WIDTH * COEFFICIENT_BYTES + number % WIDTH * size_of::<u32>()..]
    }

    /// One equation of each lane's own triangle, from their `offsets`.
    #[inline(always)]
    pub fn on_screen<S: Lanes>(&self, which: OnScreen, offsets: I32<S>) -> PlaneEquation<S> {
        let bytes = &self.coefficients[self.stride - 1..].as_bytes()[which as usize * size_of::<Slot>()..];
        let [start, step_x, step_y, _] = offsets.gather4(bytes);
        PlaneEquation { start: start.as_float(), step_x: step_x.as_float(), step_y: step_y.as_float() }
    }
}

/// The smooth varyings of one triangle.
#[derive(Clone, Copy)]
pub(super) struct Varyings<'a>(pub &'a [Coefficients]);

impl Varyings<'_> {
    #[inline(always)]
    fn terms(self, number: usize) -> [u32; 4] {
        let ([a, b, c, d], lane) = (&self.0[number / WIDTH], number % WIDTH);
        [a.0[lane], b.0[lane], c.0[lane], d.0[lane]]
    }

    /// The value of a `varying`, if all corners have the same.
    #[inline(always)]
    pub fn constant(self, varying: usize) -> Option<f32> {
        let [start, step_x, step_y, base] = self.terms(1 + varying);
        ((start | step_x | step_y) << 1 == 0).then_some(f32::from_bits(base))
    }

    /// The start and the two steps of a `varying` of a rectangle.
    #[inline(always)]
    pub fn affine(self, varying: usize) -> [f32; 3] {
        let [start, step_x, step_y, base]: [f32; 4] = transmute!(self.terms(1 + varying));
        let w = 1.0 / f32::from_bits(self.terms(0)[0]);
        [base + start * w, step_x * w, step_y * w]
    }
}

/// One `lane` of an equation, in every lane.
#[inline(always)]
pub(super) fn spread<S: Lanes>(simd: S, terms: &[Words], lane: usize) -> PlaneEquation<S> {
    PlaneEquation {
        start: spread_word(simd, &terms[0], lane),
        step_x: spread_word(simd, &terms[1], lane),
        step_y: spread_word(simd, &terms[2], lane),
    }
}

#[inline(always)]
pub(super) fn spread_word<S: Lanes>(simd: S, words: &Words, lane: usize) -> F32<S> {
    simd.float(f32::from_bits(words.0[lane % WIDTH]))
}

/// The equations of 1 / w, and of how much of that the second and the third corner give.
#[inline(always)]
fn perspective<S: Lanes>(simd: S, group: &SetupGroup) -> [[Words; 3]; 3] {
    let weights = group.weights(simd);
    let inverse_ws @ [a, b, c] = group.inverse_ws(simd);
    // From the farthest corner all terms are positive, so none cancels where 1 / w is small.
    let inverse_w = PlaneEquation::through(&weights, inverse_ws, a.min(b).min(c));
    [inverse_w.words(), weights[1].times(b).words(), weights[2].times(c).words()]
}
