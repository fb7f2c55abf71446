//! The reader that compares depths with a reference, and filters the outcomes.

use super::load::Seams;
use super::put;
use crate::backend::{Compare, Encoding};
use crate::soft::simd::{F32, I32, Lanes, RowPlaces, SharedRow, apart};
use crate::soft::texture::address::{Footprint, WHOLE};
use crate::soft::texture::job::{Job, Note, Offsets};

/// Any comparison, as "less" or "equal" between numbers that may be negated, or as the opposite of that.
#[derive(Clone, Copy)]
struct Test<'a> {
    references: SharedRow<'a>,
    /// What they are clamped to.
    bounds: [f32; 2],
    sign: f32,
    is_equality: bool,
    is_opposite: bool,
    /// For depths in fixed point, where they lie in a word, and their largest number.
    fixed_point: Option<(u32, i32)>,
}

impl<'a> Test<'a> {
    #[inline(always)]
    fn new<S: Lanes>(job: &Job<'a, S>) -> Self {
        use Compare::{Always, Equal, Greater, GreaterEqual, LessEqual, Never, NotEqual};
        let (compare, layout) =
            (job.texture.sampler.compare.unwrap_or(LessEqual), job.texture.descriptor.format.layout());
        let depth = layout.channels[0].filter(|_| layout.encoding != Encoding::Float);
        Self {
            references: job.operands.argument(job.lookup.coordinates()),
            bounds: match compare {
                Never | Always => [f32::INFINITY; 2],
                _ if depth.is_some() => [0.0, 1.0],
                _ => [f32::NEG_INFINITY, f32::INFINITY],
            },
            sign: if matches!(compare, Greater | LessEqual) { -1.0 } else { 1.0 },
            is_equality: matches!(compare, Equal | NotEqual),
            is_opposite: matches!(compare, LessEqual | GreaterEqual | NotEqual | Always),
            fixed_point: depth.map(|depth| (u32::from(depth.offset % 32), depth.mask().cast_signed())),
        }
    }

    #[inline(always)]
    fn reference<S: Lanes>(&self, simd: S, vector: usize) -> F32<S> {
        self.references.get(simd, vector).clamp(self.bounds[0], self.bounds[1]) * self.sign
    }

    /// The depth in a word, with the test's sign.
    #[inline(always)]
    fn depth<S: Lanes>(&self, word: I32<S>) -> F32<S> {
        match self.fixed_point {
            Some((offset, largest)) => (word.shr_unsigned(offset) & largest).to_float() * (self.sign / largest as f32),
            None => word.as_float() * self.sign,
        }
    }

    #[inline(always)]
    fn holds<S: Lanes>(&self, reference: F32<S>, depth: F32<S>) -> I32<S> {
        if self.is_equality { reference.eq(depth) } else { reference.lt(depth) }
    }

    /// The result, from minus the weight of the texels for which the test holds, out of `whole`.
    #[inline(always)]
    fn outcome<S: Lanes>(&self, negated: I32<S>, whole: i32) -> F32<S> {
        let (scale, start) = if self.is_opposite { (1.0, 1.0) } else { (-1.0, 0.0) };
        negated.to_float().mul_add(scale / whole as f32, start)
    }
}

/// The result for one `depth`.
#[inline(always)]
pub(super) fn compare<S: Lanes>(job: &Job<S>, depth: F32<S>, vector: usize) -> F32<S> {
    let test = Test::new(job);
    test.outcome(test.holds(test.reference(job.simd, vector), depth * test.sign), 1)
}

/// For a tap of one texel, whose word is noted.
#[inline(always)]
pub(super) fn compare_one<S: Lanes>(job: &Job<S>, mix: Option<SharedRow>) {
    let (simd, test, result) = (job.simd, Test::new(job), job.slots[0]);
    for vector in job.vectors() {
        let holds = test.holds(test.reference(simd, vector), test.depth(job.texel_word(0, 0).get_int(simd, vector)));
        put(result, vector, test.outcome(holds, 1), 1.0, mix);
    }
}

#[inline(always)]
pub(super) fn read<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let (simd, test, bytes) = (job.simd, Test::new(job), job.texture.descriptor.format.bytes() as u32);
    macro_rules! pass {
        ($test:expr, $footprint:expr, $bytes:expr, $mix:expr) => {
            apart!(simd.confined(filter(
                job,
                &$test,
                Seams::new(job, $footprint, texels),
                $bytes,
                texels,
                offsets,
                $mix
            )))
        };
    }
    match (footprint, bytes, test.fixed_point, mix) {
        (Footprint::Four, 4, None, None) if !test.is_equality => {
            pass!(Test { fixed_point: None, is_equality: false, ..test }, Footprint::Four, 4, None);
        }
        (Footprint::Four, 4, Some(fixed_point), None) if !test.is_equality => {
            pass!(Test { fixed_point: Some(fixed_point), is_equality: false, ..test }, Footprint::Four, 4, None);
        }
        _ => pass!(test, footprint, bytes, mix),
    }
}

#[inline(always)]
fn filter<S: Lanes>(
    job: &Job<S>,
    test: &Test,
    seams: Seams,
    bytes: u32,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let (simd, result) = (job.simd, job.slots[0]);
    let weights = [job.note(Note::Weights), job.nth_note(Note::Weights, 1)];
    let places = RowPlaces::new(simd, texels, offsets, job.spans());
    for vector in job.vectors() {
        let reference = test.reference(simd, vector).as_int();
        let references = [reference.zip_low_32(reference).as_float(), reference.zip_high_32(reference).as_float()];
        let steps = seams.steps(simd, vector, bytes).or((bytes != 4).then_some(simd.int(bytes.cast_signed())));
        let mut sum = simd.int(0);
        for row in 0..2 {
            let [low, high] = seams.pairs(places.get(row, vector), steps);
            let holds = test.holds(references[0], test.depth(low)).pack_16(test.holds(references[1], test.depth(high)));
            sum = sum + holds.dot_16(weights[row].get_int(simd, vector));
        }
        put(result, vector, test.outcome(sum, WHOLE), 1.0, mix);
    }
}
