//! A run whose fragments are shaded as they come: blended, stencilled, masked or discarded.

use core::ops::Range;

use super::batch::Shading;
use super::cover::{self, Bits, Cells, Chart, Farthest, Fragment, Visitor};
use super::depth_stencil::Tests;
use super::order::Order;
use super::setup::{DepthPlane, Group};
use super::{BLOCK_WORK, Depth, Site, Tools};
use crate::backend::Compare;
use crate::soft::budget::Meter;
use crate::soft::grid::{Plane, TILE_BLOCKS};
use crate::soft::pass::Route;
use crate::soft::simd::{I32, Lanes, WIDTH, apart};

/// Twice as many as a triangle can have, since each is written before it is known to count.
type Fragments = [Fragment; 2 * TILE_BLOCKS];

/// Lists the blocks of one triangle.
struct Listing<'a, S: Lanes> {
    number: u32,
    chart: &'a Chart,
    plane: DepthPlane<S>,
    /// What lies beyond these is left out.
    depths: Option<&'a Plane>,
    fragments: &'a mut Fragments,
    count: usize,
}

impl<S: Lanes> Visitor<S> for Listing<'_, S> {
    #[inline(always)]
    fn block(&mut self, block: u8, mut outside: I32<S>) {
        if let Some(depths) = self.depths {
            let (simd, (x, y)) = (outside.simd(), self.chart.pixels(outside.simd(), block));
            outside = outside | self.plane.at(x, y).gt(simd.load_int(&depths[usize::from(block)]));
        }
        let lanes = !outside.sign_bits();
        self.fragments[self.count % (2 * TILE_BLOCKS)] = Fragment::new(self.number, block, lanes);
        self.count += usize::from(lanes != 0);
    }
}

#[inline(always)]
pub(super) fn draw<S: Lanes>(
    simd: S,
    tools: &mut Tools,
    site: &Site,
    mut depth: Option<&mut Depth>,
    meter: &mut Meter,
) {
    let Tools { order, ranks, group, fragments, workbench, .. } = tools;
    let (state, triangles, group) = (&site.pass.state, site.triangles, &mut **group);
    if let Some(depth) = &mut depth {
        if state.stencil.is_some() {
            depth.tile.fill_stencil();
        }
        if state.depth_write && !only_nears(state.depth_test) {
            depth.farthest = Farthest::UNKNOWN;
        }
    }
    let mut ranking = (site.pass.route == Route::Cutout).then(|| ranks.begin_run(triangles.len(), state.depth_test));
    let mut range = 0..0;
    for same in triangles.chunk_by(|a, b| a.number() == b.number()) {
        range = range.end..range.end + same.len();
        order.as_drawn(range.clone());
        if ranking.is_some() {
            order.front_first(range.clone(), triangles, site.round.vertices);
        }
        let ranking = ranking.as_mut().map(|ranking| ranking.reborrow());
        let (tests, farthest) =
            depth.as_mut().map(|depth| (Tests::new(state, &mut depth.tile, ranking), &mut depth.farthest)).unzip();

        let Some(mut shading) = Shading::new(site, same[0].number(), workbench, tests.flatten(), meter) else {
            return;
        };
        let mut search = Search { order, group, farthest, fragments: &mut fragments.as_chunks_mut().0[0] };
        apart!(simd.outlined(search.feed(simd, range.clone(), &mut shading)));
        shading.finish(simd);
    }
}

/// Whether what passes this test is never beyond what is there.
fn only_nears(test: Option<Compare>) -> bool {
    matches!(test, Some(Compare::Less | Compare::LessEqual | Compare::Equal | Compare::Never))
}

/// Finds the fragments of triangles.
struct Search<'a> {
    order: &'a Order,
    group: &'a mut Group,

    farthest: Option<&'a mut Farthest>,
    fragments: &'a mut Fragments,
}

impl Search<'_> {
    /// Gives `shading` the fragments of the triangles at `range` of the order.
    #[inline(always)]
    fn feed<S: Lanes>(&mut self, simd: S, mut range: Range<usize>, shading: &mut Shading) {
        let (site, triangles, late) = (shading.site, shading.site.triangles, shading.pipeline.tests_late());
        let state = &site.pass.state;
        // What lies beyond the depth of now can go at once, if that only comes nearer and failing has no effect.
        let may_reject = only_nears(state.depth_test) && state.stencil.is_none() && shading.pipeline.depth.is_none();
        let mut farthest = self.farthest.take().filter(|_| may_reject);
        while !range.is_empty() && !shading.meter.is_spent() {
            let mut tested = 0;
            for lane in Bits(self.order.set_up_next(simd, &mut range, site, self.group, false).into()) {
                let (group, lane, fragments) = (&*self.group, lane % WIDTH, &mut *self.fragments);
                let hiders = shading.tests.as_ref().map(Tests::depths).zip(farthest.as_deref());
                let (blocks, mut count) = apart!(simd.outlined(list(simd, site, group, lane, hiders, fragments)));
                let (plane, triangle) = (group.depth(simd, lane), &triangles[group.numbers.0[lane] as usize]);
                if let Some(tests) = shading.tests.as_mut().filter(|_| !late) {
                    apart!(simd.confined(for at in 0..core::mem::take(&mut count) {
                        let (fragment, (x, y)) = (fragments[at], site.chart.pixels(simd, fragments[at].block()));
                        fragments[count] = fragment.with_lanes(tests.apply(fragment, triangle, plane.at(x, y)));
                        count += usize::from(fragments[count].lanes() != 0);
                    }));
                }
                if late || !state.color_mask.is_empty() {
                    shading.add_blocks(simd, &fragments[..count], late.then_some(&plane));
                }
                tested += blocks;
            }
            shading.meter.charge(2 * BLOCK_WORK * tested as u64);
            // Measuring costs as much as testing a few dozen blocks.
            if let (Some(farthest), Some(tests)) = (&mut farthest, &shading.tests)
                && state.depth_write
                && tested > TILE_BLOCKS / 2
                && !range.is_empty()
            {
                apart!(simd.confined(farthest.measure(simd, tests.depths())));
            }
        }
    }
}

/// Lists the fragments of one triangle, but for those that lie beyond `hiders`. Gives how many blocks it tried, and how
/// many it listed.
#[inline(always)]
fn list<S: Lanes>(
    simd: S,
    site: &Site,
    group: &Group,
    lane: usize,
    hiders: Option<(&Plane, &Farthest)>,
    fragments: &mut Fragments,
) -> (usize, usize) {
    let (plane, number, chart) = (group.depth(simd, lane), group.numbers.0[lane], site.chart);
    let mut listing = Listing { number, chart, plane, depths: hiders.map(|(depths, _)| depths), fragments, count: 0 };
    let blocks = if site.triangles[number as usize].is_large() {
        let cells = apart!(simd.confined(Cells::of(
            simd,
            group,
            lane,
            site.bounds,
            hiders.map(|(_, farthest)| (&plane, farthest))
        )));
        cells.visit(simd, group, lane, chart, &mut listing)
    } else {
        cover::small(simd, group, lane, chart, &mut listing)
    };
    (blocks, listing.count)
}
