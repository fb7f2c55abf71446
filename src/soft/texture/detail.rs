//! The level of detail, which is the logarithm of a pixel's size in texels, and the levels and the filter that it picks.

use zerocopy::IntoBytes;

use super::job::{Job, Note};
use super::unit::Level;
use super::{Detail, cube};
use crate::backend::{Filter, Sampler};
use crate::csir::Dimension;
use crate::soft::simd::{F32, I32, Lanes, SharedRow, apart, transpose};

/// How a coordinate changes from a pixel to the next, across and up.
pub(super) type Gradient<S> = [F32<S>; 2];

/// What the lanes of a look-up have in common.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Linear if it is so for any lane.
    pub filter: Filter,
    /// Whether only the lanes of [`Note::Linear`] filter linearly.
    pub filters_differ: bool,
    /// Whether any lane lies between two levels, as [`Note::NextShare`] says.
    pub blends: bool,
    pub levels: Levels,
}

/// Which level each lane reads first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Levels {
    Shared(u32),
    /// In [`Note::Level`], with the quads of four vectors in the first of them.
    ByQuad,
    /// In [`Note::Level`].
    ByLane,
}

impl Plan {
    #[inline(always)]
    pub fn new<S: Lanes>(job: &Job<S>, detail: Detail) -> Self {
        let (simd, lookup) = (job.simd, job.lookup);
        if !job.texture.depends_on_detail {
            let filter = job.texture.sampler.magnify;
            return Self { filter, filters_differ: false, blends: false, levels: Levels::Shared(0) };
        }
        match (detail, lookup.dimension) {
            (Detail::Implicit, Dimension::D2) if lookup.in_quads => {
                apart!(simd.confined_on(job, by_quad(job, Dimension::D2)))
            }
            (Detail::Implicit, dimension) if lookup.in_quads => apart!(simd.outlined_on(job, by_quad(job, dimension))),
            _ => apart!(simd.outlined_on(job, by_lane(job, detail))),
        }
    }
}

/// What the lanes seen so far need.
struct Survey<'a, S: Lanes> {
    sampler: &'a Sampler,
    last_level: f32,
    /// Masks.
    any_minifies: I32<S>,
    all_minify: I32<S>,
    any_share: I32<S>,
    /// The bits that any level has, and that all have.
    any_level: I32<S>,
    all_levels: I32<S>,
}

/// What a level of detail means for each lane.
struct Choice<S: Lanes> {
    level: I32<S>,
    next_share: F32<S>,
    linear: I32<S>,
}

impl<'a, S: Lanes> Survey<'a, S> {
    #[inline(always)]
    fn new(job: &Job<'a, S>) -> Self {
        let (none, all) = (job.simd.int(0), job.simd.int(-1));
        Self {
            sampler: &job.texture.sampler,
            last_level: job.texture.last_level() as f32,
            any_minifies: none,
            all_minify: all,
            any_share: none,
            any_level: none,
            all_levels: all,
        }
    }

    #[inline(always)]
    fn add(&mut self, detail: F32<S>) -> Choice<S> {
        let Sampler { magnify, mipmap, lod_bias, min_lod, max_lod, .. } = *self.sampler;
        let detail = (detail + lod_bias).clamp(min_lod, max_lod);
        let (minifies, detail) = (detail.gt(0.0), detail.clamp(0.0, self.last_level));
        let blends = mipmap == Some(Filter::Linear);
        let level = (detail + if blends { 0.0 } else { 0.499_99 }).truncate_to_int();
        let next_share = ((detail - level.to_float()).as_int() & -i32::from(blends)).as_float();
        self.any_minifies = self.any_minifies | minifies;
        self.all_minify = self.all_minify & minifies;
        self.any_share = self.any_share | next_share.as_int();
        self.any_level = self.any_level | level;
        self.all_levels = self.all_levels & level;
        Choice { level, next_share, linear: minifies ^ -i32::from(magnify == Filter::Linear) }
    }

    #[inline(always)]
    fn plan(self, levels: Levels) -> Plan {
        let Sampler { minify, magnify, .. } = *self.sampler;
        let first = self.any_level.words().0[0];
        let shared = (self.any_level.eq(first.cast_signed()) & self.all_levels.eq(self.any_level)).all();
        let filters_differ = minify != magnify && self.any_minifies.any() && !self.all_minify.all();
        let filter = if self.any_minifies.any() { minify } else { magnify };
        Plan {
            filter: if filters_differ { Filter::Linear } else { filter },
            filters_differ,
            blends: self.any_share.gt(0).any(),
            levels: if shared { Levels::Shared(first) } else { levels },
        }
    }
}

/// A quad has one level of detail, from its first pixel, so the quads of four vectors go together.
#[inline(always)]
fn by_quad<S: Lanes>(job: &Job<S>, dimension: Dimension) -> Plan {
    let (simd, vectors, mut survey) = (job.simd, job.vectors(), Survey::new(job));
    let mut first = vectors.start & 4;
    while first < vectors.end {
        let mut at = [simd.float(0.0); 3];
        let mut gradients = [[simd.float(0.0); 2]; 3];
        for axis in 0..3 {
            if axis < axes(dimension) {
                let [own, right, above] = quad_corners(simd, job.operands.argument(axis), first);
                at[axis] = own;
                gradients[axis] = [right - own, above - own];
            }
        }
        let detail = from_gradients(job, dimension, at, gradients);
        let counts = simd.ints([0, 1, 2, 3, 0, 1, 2, 3]).lt((vectors.end - first) as i32);
        let choice = survey.add(detail.if_else(counts, detail.shuffle::<0>(detail)));
        job.note(Note::Level).set_int(first, choice.level);
        spread_quads(choice.next_share.as_int(), job.note(Note::NextShare), first);
        if survey.sampler.minify != survey.sampler.magnify {
            spread_quads(choice.linear, job.note(Note::Linear), first);
        }
        first += 4;
    }
    survey.plan(Levels::ByQuad)
}

#[inline(always)]
fn axes(dimension: Dimension) -> usize {
    match dimension {
        Dimension::D1 => 1,
        Dimension::D3 | Dimension::Cube => 3,
        _ => 2,
    }
}

/// The first three pixels of each quad in four vectors, from the `first` on: of their low halves, and then the rest.
#[inline(always)]
fn quad_corners<S: Lanes>(simd: S, row: SharedRow, first: usize) -> [F32<S>; 3] {
    let [own, right, above, _] = transpose([
        row.get_int(simd, first),
        row.get_int(simd, first + 1),
        row.get_int(simd, first + 2),
        row.get_int(simd, first + 3),
    ]);
    [own.as_float(), right.as_float(), above.as_float()]
}

/// Gives the lanes of four vectors, from the `first` on, the value of their quad.
#[inline(always)]
fn spread_quads<S: Lanes>(quads: I32<S>, row: SharedRow, first: usize) {
    row.set_int(first, quads.shuffle::<0>(quads));
    row.set_int(first + 1, quads.shuffle::<0x55>(quads));
    row.set_int(first + 2, quads.shuffle::<0xaa>(quads));
    row.set_int(first + 3, quads.shuffle::<0xff>(quads));
}

#[inline(always)]
fn by_lane<S: Lanes>(job: &Job<S>, kind: Detail) -> Plan {
    let (simd, lookup, mut survey) = (job.simd, job.lookup, Survey::new(job));
    let argument = job.operands.argument(lookup.detail_argument());
    if kind == Detail::Level && job.operands.lanes_agree(simd, lookup.detail_argument()).is_some() {
        job.note(Note::NextShare).fill(survey.add(argument.get(simd, job.vectors().start)).next_share);
        return survey.plan(Levels::ByLane);
    }
    for vector in job.vectors() {
        let detail = match kind {
            Detail::Gradients => apart!(simd.confined(of_lanes(job, kind, vector))),
            Detail::Bias if lookup.in_quads => {
                apart!(simd.confined(of_lanes(job, kind, vector))) + argument.get(simd, vector)
            }
            Detail::Level | Detail::Bias => argument.get(simd, vector),
            Detail::Implicit => simd.float(0.0),
        };
        let choice = survey.add(detail);
        job.note(Note::Level).set_int(vector, choice.level);
        job.note(Note::NextShare).set(vector, choice.next_share);
        job.note(Note::Linear).set_int(vector, choice.linear);
    }
    survey.plan(Levels::ByLane)
}

/// The level of detail that the gradients of one `vector` give.
#[inline(always)]
fn of_lanes<S: Lanes>(job: &Job<S>, kind: Detail, vector: usize) -> F32<S> {
    let &Job { simd, lookup, operands, .. } = job;
    let mut at = [simd.float(0.0); 3];
    let mut gradients = [[simd.float(0.0); 2]; 3];
    for axis in 0..3 {
        if axis < lookup.axes() {
            let own = operands.argument(axis).get(simd, vector);
            if kind == Detail::Gradients {
                let across = lookup.detail_argument() + axis;
                let up = across + lookup.axes();
                at[axis] = own;
                gradients[axis] =
                    [operands.argument(across).get(simd, vector), operands.argument(up).get(simd, vector)];
            } else {
                at[axis] = own.shuffle::<0>(own);
                gradients[axis] = [own.shuffle::<0x55>(own) - at[axis], own.shuffle::<0xaa>(own) - at[axis]];
            }
        }
    }
    from_gradients(job, lookup.dimension, at, gradients)
}

/// The logarithm of the longer of a step across and a step up, in texels.
#[inline(always)]
fn from_gradients<S: Lanes>(
    job: &Job<S>,
    dimension: Dimension,
    at: [F32<S>; 3],
    mut gradients: [Gradient<S>; 3],
) -> F32<S> {
    let descriptor = &job.texture.descriptor;
    let mut sizes = [descriptor.width as f32, descriptor.height as f32, descriptor.layers as f32];
    match dimension {
        Dimension::Cube => cube::project_gradients(at, &mut gradients),
        Dimension::Rect => sizes = [1.0; 3],
        _ => {}
    }
    let mut squares = [job.simd.float(0.0); 2];
    for axis in 0..3 {
        if axis < 2 || dimension == Dimension::D3 {
            let (across, up) = (gradients[axis][0] * sizes[axis], gradients[axis][1] * sizes[axis]);
            squares = [across.mul_add(across, squares[0]), up.mul_add(up, squares[1])];
        }
    }
    // A float's bits are its logarithm, with straight lines between powers of two. A parabola bends those to within
    // 0.004 of a level.
    const MANTISSA: f32 = 8_388_608.0;
    let bits = squares[0].max(squares[1]).as_int();
    let fraction = (bits & 0x7f_ffff).to_float();
    let bend = fraction.mul_add(-0.1733 / MANTISSA / MANTISSA, 0.1733 / MANTISSA);
    fraction.mul_add(bend, bits.to_float().mul_add(0.5 / MANTISSA, -63.5))
}

/// The level that the taps at hand read.
#[derive(Clone, Copy)]
pub(super) struct Extent<'a> {
    levels: Levels,
    /// How many levels it comes after each lane's first.
    pub step: u32,
    /// Without one, [`Note::Size`] and [`Note::Start`] have each lane's.
    pub shared: Option<&'a Level>,
}

impl<'a> Extent<'a> {
    #[inline(always)]
    pub fn new<S: Lanes>(job: &Job<S>, levels: Levels, step: u32, table: &'a [Level]) -> Self {
        let simd = job.simd;
        if let Levels::Shared(first) = levels {
            return Self { levels, step, shared: Some(Level::of(table, (first + step) as usize)) };
        }
        let (sizes, starts) = (job.note(Note::Size), job.note(Note::Start));
        apart!(simd.confined({
            let mut vector = job.vectors().start;
            while vector < job.vectors().end {
                let numbers = job.note(Note::Level).get_int(simd, vector) + step.cast_signed();
                let [size, start] = (numbers << size_of::<Level>().ilog2()).gather2(table.as_bytes());
                if levels == Levels::ByQuad {
                    spread_quads(size, sizes, vector);
                    spread_quads(start, starts, vector);
                    vector += 4;
                } else {
                    sizes.set_int(vector, size);
                    starts.set_int(vector, start);
                    vector += 1;
                }
            }
        }));
        Self { levels, step, shared: None }
    }

    /// The width and the height, as a pair.
    #[inline(always)]
    pub fn size<S: Lanes>(&self, job: &Job<S>, vector: usize) -> I32<S> {
        match self.shared {
            Some(level) => job.simd.int(level.size),
            None => job.note(Note::Size).get_int(job.simd, vector),
        }
    }

    #[inline(always)]
    pub fn start<S: Lanes>(&self, job: &Job<S>, vector: usize) -> I32<S> {
        match self.shared {
            Some(level) => job.simd.int(level.start.cast_signed()),
            None => job.note(Note::Start).get_int(job.simd, vector),
        }
    }

    /// The width, the height or a volume's slices.
    #[inline(always)]
    pub fn along<S: Lanes>(&self, job: &Job<S>, axis: usize, vector: usize) -> F32<S> {
        let simd = job.simd;
        if axis < 2 {
            return (self.size(job, vector).shr_unsigned(16 * axis as u32) & 0xffff).to_float();
        }
        let first = match self.levels {
            Levels::Shared(first) => simd.int(first.cast_signed()),
            Levels::ByLane => job.note(Note::Level).get_int(simd, vector),
            Levels::ByQuad => {
                let quads = job.note(Note::Level).words(vector & 4);
                let (low, high) = (quads[vector % 4].cast_signed(), quads[4 + vector % 4].cast_signed());
                simd.int(low).low_halves(simd.int(high))
            }
        };
        let halvings = ((simd.int(127 - self.step.cast_signed()) - first) << 23).as_float();
        (halvings * job.texture.descriptor.layers as f32).truncate_to_int().to_float().max(1.0)
    }
}
