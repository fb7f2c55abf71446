//! A run whose fragments are shaded as they come: blended, stencilled, masked, discarded or multisampled.

use core::ops::Range;

use super::batch::Shading;
use super::cells::{CellSet, MaxDepths};
use super::cover::Coverage;
use super::depth_stencil::{Tests, Timing, only_nears};
use super::interpolate::Provenance;
use super::listing::{self, Fragments};
use super::multisample::SampleSearch;
use super::order::{Order, take_group};
use super::setup::SetupGroup;
use super::span::{SpanBuffers, Spans};
use super::stencil::StencilTest;
use super::{CELL_WORK, Depth, RunBuffers, TileRun};
use crate::soft::budget::Meter;
use crate::soft::pass::Route;
use crate::soft::simd::{Bits, Lanes, apart};

/// Measuring the farthest depths costs as much as listing so many fragments.
const WORTH_MEASURING: usize = 64;

#[inline(always)]
pub(super) fn draw<S: Lanes>(
    simd: S,
    buffers: &mut RunBuffers,
    run: &TileRun,
    mut depth: Option<&mut Depth>,
    meter: &mut Meter,
) {
    let RunBuffers { order, ranks, group, live_at_start, fragments, stage, faces, samples, spans, .. } = buffers;
    let state = &run.pass.state;
    let fragments = &mut fragments.as_chunks_mut().0[0];
    *faces = None;
    if let Some(depth) = &mut depth {
        if let Some(stencil) = &state.stencil {
            apart!(simd.outlined({
                depth.tile.fill_stencil();
                *faces = Some([StencilTest::new(&stencil.front), StencilTest::new(&stencil.back)]);
            }));
        }
        if state.depth_write && !only_nears(state.depth_test) {
            depth.farthest = MaxDepths::UNKNOWN;
        }
    }
    let mut ranking = (run.pass.route == Route::Cutout).then(|| ranks.begin_run(run.triangles.len(), state.depth_test));
    for (material, range) in run.materials() {
        let live_at_start = live_at_start.take();
        order.as_drawn(range.clone());
        if ranking.is_some() {
            order.front_first(range.clone(), run.triangles, run.round.vertices);
        }
        let Some(mut shading) = Shading::new(run, material, stage, None, meter) else { return };
        let mut max_depths = None;
        if let Some(Depth { tile, farthest }) = &mut depth {
            let ranking = ranking.as_mut().map(|ranking| ranking.reborrow());
            shading.tests = Tests::new(state, timing(&shading), faces.as_ref(), tile, ranking);
            max_depths = shading.tests.as_ref().is_some_and(Tests::drops_farther).then_some(farthest);
        }
        if !run.pass.samples.are_several() {
            let mut search = Search { order, group, live_at_start, max_depths, fragments, span_buffers: spans };
            apart!(simd.outlined(search.feed(simd, range, &mut shading)));
        } else {
            let mut search = SampleSearch { order, group, fragments, buffers: samples };
            apart!(simd.outlined(search.feed(simd, range, &mut shading)));
        }
        shading.finish(simd);
    }
}

fn timing(shading: &Shading) -> Timing {
    if shading.pipeline.depth.is_some() {
        Timing::LateDepth
    } else if shading.tests_late {
        Timing::Late
    } else {
        Timing::Early
    }
}

/// Finds the fragments of a target with one sample.
struct Search<'a> {
    order: &'a Order,
    group: &'a mut SetupGroup,
    live_at_start: Option<u8>,
    /// Only if whatever lies beyond them can go at once.
    max_depths: Option<&'a mut MaxDepths>,
    fragments: &'a mut Fragments,
    span_buffers: &'a mut SpanBuffers,
}

impl Search<'_> {
    /// Gives `shading` the fragments of the triangles at `range` of the order.
    #[inline(always)]
    fn feed<S: Lanes>(&mut self, simd: S, mut range: Range<usize>, shading: &mut Shading) {
        let run = shading.run;
        let late = shading.tests_late;
        let shades = late || !run.pass.state.color_mask.is_empty();
        let is_untested = shades && shading.tests.is_none();
        let spans = if is_untested && shading.pipeline.pattern.is_some() { Spans::new(shading) } else { None };
        while !range.is_empty() && !shading.meter.is_spent() {
            let mut listed = 0;
            let mut reached = CellSet::NONE;
            shading.prefetcher.load_vertices(run.round);
            let live = match self.live_at_start.take() {
                Some(live) => live & take_group(&mut range),
                None => self.order.set_up_next(simd, &mut range, run, self.group),
            };
            if shades {
                apart!(simd.outlined(shading.interpolants.add(simd, self.group, live, run.round.vertices)));
            }
            for lane in Bits(live.into()) {
                let triangle = self.group.member(simd, lane);
                if let Some(spans) = spans.as_ref().filter(|_| triangle.triangle().is_rectangle())
                    && spans.draw(triangle, shading, self.span_buffers)
                {
                    continue;
                }
                shading.meter.charge(CELL_WORK * triangle.cells().count());
                let mut coverage = listing::cells(run, triangle, self.max_depths.as_deref());
                // Where nothing is tested, a cell that is filled is a batch as it is.
                if let Some(Coverage { filled, .. }) = &mut coverage
                    && is_untested
                    && filled.count() > 1
                {
                    listed += 1;
                    shading.finish(simd);
                    for cell in core::mem::take(filled).cells() {
                        shading.shade_cell(simd, cell, Provenance::OfCell(triangle.place(), cell));
                    }
                }
                let count = listing::list(run, triangle, 0, shading.tests.as_mut(), coverage, self.fragments);
                listed += count;
                reached = reached | triangle.cells();
                if shades {
                    apart!(simd.confined(shading.add(simd, self.fragments, count, late.then_some(&triangle.depth()))));
                }
            }
            if listed > 0 && !late {
                run.note_passed_sample();
            }
            if let (Some(max_depths), Some(tests)) = (&mut self.max_depths, &shading.tests)
                && run.pass.state.depth_write
                && listed > WORTH_MEASURING
                && !range.is_empty()
            {
                apart!(simd.confined(max_depths.measure(simd, reached, tests.depths())));
            }
        }
    }
}
