//! A filtered look-up, as a blend of taps.
//!
//! The first tap sets the results. Each later one replaces a share of them: its weight, over that of all taps so far.

use super::address::{self, Footprint};
use super::coordinates::{self, Point};
use super::detail::{Extent, Levels, Plan};
use super::job::{Job, Note, Offsets};
use super::unit::Level;
use super::{Detail, Lookup, cube, read, upright};
use crate::backend::{Filter, Wrap};
use crate::csir::Dimension;
use crate::soft::HAS_ROOM;
use crate::soft::simd::{Lanes, SharedRow, apart};

/// What taps read: the image or its copy.
struct Source<'a> {
    footprint: Footprint,
    levels: &'a [Level],
    bytes: &'a [u8],
    offsets: &'a mut Offsets,
}

impl<'a> Source<'a> {
    #[inline(always)]
    fn new<S: Lanes>(job: &Job<'a, S>, filter: Filter, offsets: &'a mut Offsets) -> Self {
        let &Job { texture, texels, .. } = job;
        let footprint = if filter == Filter::Linear { Footprint::Four } else { Footprint::One };
        match texels.copy.filter(|_| filter == Filter::Linear) {
            None => Self { footprint, levels: &texture.levels, bytes: texels.bytes, offsets },
            Some(copy) => {
                let levels = copy.levels_from(texture.first_level);
                Self { footprint: Footprint::Copied, levels, bytes: copy.bytes(), offsets }
            }
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tap_in_place<S: Lanes>(&mut self, job: &Job<S>, point: &Point, extent: &Extent, mix: Option<SharedRow>) {
        let footprint = address::note(job, point, extent, self.footprint, self.offsets);
        if job.texture.is_large && !job.lookup.follows && footprint != Footprint::Copied {
            address::prefetch_ahead(job, self.bytes, self.offsets);
        }
        read::tap(job, footprint, self.bytes, self.offsets, mix);
    }

    /// In a function of its own, or the compiler would prepare every kind of tap ahead of its caller's loop.
    #[inline(always)]
    fn tap<S: Lanes>(&mut self, job: &Job<S>, point: &Point, extent: &Extent, mix: Option<SharedRow>) {
        let (simd, source) = (job.simd, self);
        apart!(simd.outlined_on(job, source.tap_in_place(job, point, extent, mix)));
    }
}

/// Whether a look-up is one tap in the first level of a 2D texture, whatever its arguments are.
#[inline(always)]
pub(super) fn is_one_tap<S: Lanes>(job: &Job<S>) -> bool {
    let Lookup { dimension, arrayed, offset, .. } = job.lookup;
    HAS_ROOM
        && *dimension == Dimension::D2
        && !arrayed
        && job.texture.takes_one_tap
        && (offset[..2] == [0; 2] || job.texture.sampler.wrap[..2] == [Wrap::ClampToEdge; 2])
}

/// Takes such a look-up, which needs no [`Plan`].
#[inline(always)]
pub(super) fn one_tap<S: Lanes>(job: &Job<S>, offsets: &mut Offsets) {
    let (simd, filter) = (job.simd, job.texture.sampler.magnify);
    if !(upright::is_likely(job) && try_upright(job, &job.texture.levels[0], filter, offsets)) {
        macro_rules! tap {
            ($filter:expr) => {
                apart!(simd.outlined_on(job, {
                    let mut source = Source::new(job, $filter, offsets);
                    let extent = Extent::new(job, Levels::Shared(0), 0, source.levels);
                    source.tap_in_place(job, &Point::plain(job), &extent, None)
                }))
            };
        }
        match filter {
            Filter::Nearest => tap!(Filter::Nearest),
            Filter::Linear => tap!(Filter::Linear),
        }
    }
    job.complete();
}

/// Gives about how many taps it took.
#[inline(always)]
pub(super) fn sample<S: Lanes>(job: &Job<S>, detail: Detail, offsets: &mut Offsets) -> u32 {
    let &Job { simd, lookup, .. } = job;
    let plan = Plan::new(job, detail);
    let mut taps = 1 + u32::from(plan.blends);
    let is_flat = lookup.dimension == Dimension::D2 && !lookup.arrayed && !coordinates::need_adjusting(job, &plan);
    if HAS_ROOM && is_flat && upright_tap(job, &plan, offsets) {
        taps = 1;
    } else if is_flat && lookup.offset == [0; 3] {
        // The usual look-up has code of its own, without the tests for all that it lacks.
        let mut source = Source::new(job, plan.filter, offsets);
        if HAS_ROOM {
            let source = &mut source;
            apart!(simd.confined_on(job, {
                let extent = Extent::new(job, plan.levels, 0, source.levels);
                source.tap_in_place(job, &Point { offset: [0; 2], ..Point::plain(job) }, &extent, None)
            }));
        } else {
            source.tap(job, &Point::plain(job), &Extent::new(job, plan.levels, 0, source.levels), None);
        }
        if plan.blends {
            let (extent, mix) = (Extent::new(job, plan.levels, 1, source.levels), job.note(Note::NextShare));
            let (point, mut source) = (Point::plain(job), Source { ..source });
            source.tap(job, &point, &extent, Some(mix));
        }
    } else {
        taps = apart!(simd.outlined_on(job, any_taps(job, &plan, Source::new(job, plan.filter, offsets))));
    }
    job.complete();
    taps
}

/// Takes the only tap of a 2D texture, if it is [`upright`]. Tells whether it has.
#[inline(always)]
fn upright_tap<S: Lanes>(job: &Job<S>, plan: &Plan, offsets: &mut Offsets) -> bool {
    let Levels::Shared(number) = plan.levels else { return false };
    let level = Level::of(&job.texture.levels, number as usize);
    upright::is_likely(job) && !plan.blends && try_upright(job, level, plan.filter, offsets)
}

#[inline(always)]
fn try_upright<S: Lanes>(job: &Job<S>, level: &Level, filter: Filter, offsets: &mut Offsets) -> bool {
    let simd = job.simd;
    apart!(simd.outlined_on(job, upright::sample(job, level, filter, offsets)))
}

/// Takes the taps of any look-up, and gives about how many they were.
#[inline(always)]
fn any_taps<S: Lanes>(job: &Job<S>, plan: &Plan, mut source: Source) -> u32 {
    let simd = job.simd;
    let point = apart!(simd.confined(Point::locate(job)));
    let (adjusts, mut taps) = (coordinates::need_adjusting(job, plan), 0);
    for step in 0..1 + u32::from(plan.blends) {
        let extent = &Extent::new(job, plan.levels, step, source.levels);
        taps += compound(job, plan, extent, point, adjusts, &mut source);
    }
    if job.texture.has_border {
        apart!(simd.outlined_on(job, read::border(job)));
    }
    taps
}

/// Takes the taps of one level, where they may be several, or the `point` needs work. Gives about how many they were.
#[inline(always)]
fn compound<'a, S: Lanes>(
    job: &Job<'a, S>,
    plan: &Plan,
    extent: &Extent,
    mut point: Point<'a>,
    adjusts: bool,
    source: &mut Source,
) -> u32 {
    let (simd, dimension, filters) = (job.simd, job.lookup.dimension, plan.filter == Filter::Linear);
    if adjusts {
        apart!(simd.confined(point.adjust(job, plan, extent)));
    }
    let mut count = 1;
    if dimension == Dimension::D3 {
        apart!(simd.outlined_on(job, coordinates::slice(job, plan, extent, adjusts)));
        count += usize::from(filters);
    } else if dimension == Dimension::Cube && filters && apart!(simd.confined(cube::crosses_edges(job, &point, extent)))
    {
        apart!(simd.outlined_on(job, cube::note_neighbours(job, &point, extent)));
        count = 3;
    }
    for number in 0..count {
        let (is_first, mut mix) = (extent.step == 0 && number == 0, job.note(Note::NextShare));
        if count > 1 || job.texture.has_border {
            mix = job.note(Note::Mix);
            if !apart!(simd.outlined_on(job, weigh(job, plan, extent.step, number))) && !is_first {
                continue;
            }
        }
        if matches!(dimension, Dimension::D3 | Dimension::Cube) {
            point.layer = Some(job.nth_note(Note::Layer, number));
        }
        if dimension == Dimension::Cube && number > 0 {
            point.at = [job.nth_note(Note::Neighbours, 2 * number - 2), job.nth_note(Note::Neighbours, 2 * number - 1)];
        }
        source.tap(job, &point, extent, if is_first { None } else { Some(mix) });
    }
    count as u32 + u32::from(adjusts)
}

/// Notes the mix of the tap with `number`, in the level a `step` after the first. Tells whether it has any weight.
#[inline(always)]
fn weigh<S: Lanes>(job: &Job<S>, plan: &Plan, step: u32, number: usize) -> bool {
    let (simd, totals) = (job.simd, job.note(Note::Total));
    let mut counts = simd.int(0);
    for vector in job.vectors() {
        let next_share = if plan.blends { job.note(Note::NextShare).get(simd, vector) } else { simd.float(0.0) };
        let first_share = simd.float(1.0) - next_share;
        let before = match (step, number) {
            (0, 0) => simd.float(0.0),
            (_, 0) if !job.texture.has_border => first_share,
            _ => totals.get(simd, vector),
        };
        let weight =
            job.nth_note(Note::Part, number).get(simd, vector) * if step == 0 { first_share } else { next_share };
        totals.set(vector, before + weight);
        job.note(Note::Mix).set(vector, weight / (before + weight).max(f32::MIN_POSITIVE));
        counts = counts | weight.gt(0.0);
    }
    counts.any()
}
