//! A run in which the nearest fragment wins: depth first, and then each visible pixel is shaded once.

use core::ops::Range;

use super::batch::{Shading, Workbench};
use super::cover::{self, Bits, Cells, Chart, Farthest, Fragment, Visitor};
use super::order::{Order, Ranking, wins};
use super::setup::{DepthPlane, Group};
use super::{BLOCK_WORK, Depth, RUN_FRAGMENTS, Site, Tools};
use crate::soft::budget::Meter;

use crate::soft::grid::{Plane, TILE_BLOCKS, TILE_PIXELS};
use crate::soft::simd::{F32, I32, Lanes, WIDTH, Words, apart};

/// The lanes of each mask, packed to the front, and how many they are.
static PACKED_LANES: ([Words; 256], [u8; 256]) = {
    let (mut lanes, mut counts, mut at) = ([Words([0; WIDTH]); 256], [0; 256], 0);
    while at < 256 * WIDTH {
        let (mask, lane) = (at / WIDTH, at % WIDTH);
        if mask >> lane & 1 == 1 {
            lanes[mask].0[counts[mask] as usize] = lane as u32;
            counts[mask] += 1;
        }
        at += 1;
    }
    (lanes, counts)
};

/// Tests and writes the depth of one triangle, and notes where it won.
struct Contest<'a, S: Lanes> {
    chart: &'a Chart,
    plane: DepthPlane<S>,
    number: u32,
    rank: I32<S>,
    depths: &'a mut Plane,
    ranks: &'a mut Plane,
    farthest: &'a mut Farthest,
    farthest_in_cell: F32<S>,
    fragments: &'a mut [Fragment; RUN_FRAGMENTS],
    count: usize,
}

impl<S: Lanes> Visitor<S> for Contest<'_, S> {
    #[inline(always)]
    fn block(&mut self, block: u8, outside: I32<S>) {
        let simd = outside.simd();
        apart!(simd.confined({
            let at = usize::from(block);
            let (x, y) = self.chart.pixels(simd, block);
            let (old_depth, old_rank) = (simd.load_to_update(&self.depths[at]), simd.load_to_update(&self.ranks[at]));
            let depth = self.plane.at(x, y);
            let won = (outside >> 31).not_and(wins([depth, self.rank], [old_depth, old_rank]));
            let depth = depth.if_else(won, old_depth);
            (self.depths[at], self.ranks[at]) = (depth.words(), self.rank.if_else(won, old_rank).words());
            self.farthest_in_cell = self.farthest_in_cell.max(depth.as_float());
            self.fragments[self.count % RUN_FRAGMENTS] = Fragment::new(self.number, block, 0);
            self.count += usize::from(won.any());
        }))
    }

    #[inline(always)]
    fn end_cell(&mut self, cell: usize) {
        self.farthest.set(cell, self.farthest_in_cell);
        self.farthest_in_cell = self.rank.simd().float(0.0);
    }
}

struct Run<'a, 'm> {
    site: &'a Site<'a>,

    order: &'a Order,
    group: &'a mut Group,

    depths: &'a mut Plane,
    farthest: &'a mut Farthest,
    ranking: Ranking<'a>,
    /// The first `waiting` won their depth test, and may still show.
    fragments: &'a mut [Fragment; RUN_FRAGMENTS],
    waiting: usize,
    sparse: &'a mut [Fragment; 2 * TILE_PIXELS],
    pixels: &'a mut [u32],
    workbench: &'a mut Workbench,
    meter: &'a mut Meter<'m>,
}

/// Large triangles go first and from the front, to hide the rest cheaply.
#[inline(always)]
pub(super) fn draw<S: Lanes>(simd: S, tools: &mut Tools, site: &Site, depth: &mut Depth, meter: &mut Meter) {
    let (Tools { order, ranks, group, fragments, sparse, pixels, workbench }, count) = (tools, site.triangles.len());
    let large = order.large_first(site.triangles);
    order.front_first(0..large, site.triangles, site.round.vertices);
    let mut run = Run {
        site,
        order,
        group,
        depths: depth.tile.depths,
        farthest: &mut depth.farthest,
        ranking: ranks.begin_run(count, site.pass.state.depth_test),
        fragments: &mut fragments.as_chunks_mut().0[0],
        waiting: 0,
        sparse: &mut sparse.as_chunks_mut().0[0],
        pixels,
        workbench,
        meter,
    };
    apart!(simd.outlined(run.rasterize(simd, 0..large, false)));
    apart!(simd.outlined(run.rasterize(simd, large..count, true)));
    if !site.pass.state.color_mask.is_empty() {
        apart!(simd.outlined(run.shade_visible(simd)));
    }
}

impl Run<'_, '_> {
    #[inline(always)]
    fn rasterize<S: Lanes>(&mut self, simd: S, mut range: Range<usize>, small: bool) {
        let mut blocks = 0;
        while !range.is_empty() {
            if self.waiting + WIDTH * TILE_BLOCKS >= RUN_FRAGMENTS {
                apart!(simd.confined(self.drop_hidden(simd)));
            }
            let live = self.order.set_up_next(simd, &mut range, self.site, self.group, small);

            for lane in Bits(live.into()) {
                blocks += apart!(simd.confined(self.rasterize_one(simd, lane % WIDTH, small)));
            }
        }
        self.meter.charge(BLOCK_WORK * blocks as u64);
    }

    /// Gives how many blocks it tested.
    #[inline(always)]
    fn rasterize_one<S: Lanes>(&mut self, simd: S, lane: usize, small: bool) -> usize {
        let (group, number) = (&*self.group, self.group.numbers.0[lane]);
        let mut contest = Contest {
            chart: self.site.chart,
            plane: group.depth(simd, lane),
            number,
            rank: simd.int(self.ranking.of(number as usize)),
            depths: self.depths,
            ranks: self.ranking.plane,
            farthest: self.farthest,
            farthest_in_cell: simd.float(0.0),
            fragments: self.fragments,
            count: self.waiting,
        };
        let blocks = if small {
            cover::small(simd, group, lane, contest.chart, &mut contest)
        } else {
            let cells = apart!(simd.confined(Cells::of(
                simd,
                group,
                lane,
                self.site.bounds,
                Some((&contest.plane, contest.farthest))
            )));
            cells.visit(simd, group, lane, contest.chart, &mut contest)
        };
        self.waiting = contest.count;
        blocks
    }

    /// Forgets the fragments that no longer show. At most one for each pixel stays.
    #[inline(always)]
    fn drop_hidden<S: Lanes>(&mut self, simd: S) {
        for at in 0..core::mem::take(&mut self.waiting) {
            let fragment = self.fragments[at];
            self.fragments[self.waiting] = fragment;
            self.waiting += usize::from(self.ranking.shown(simd, fragment.block(), fragment.triangle()) != 0);
        }
    }

    /// Shades what shows of the waiting fragments, a material at a time. Well-filled blocks go as they are, and the
    /// pixels of the others are packed together.
    #[inline(always)]
    fn shade_visible<S: Lanes>(&mut self, simd: S) {
        let (triangles, ranking) = (self.site.triangles, self.ranking.reborrow());
        let (mut waiting, pixels) = (&mut self.fragments[..self.waiting], &mut *self.pixels);
        while let Some(first) = waiting.first() {
            let material = triangles[first.triangle()].number();
            let same = if triangles[0].number() == triangles[triangles.len() - 1].number() {
                waiting.len()
            } else {
                waiting.iter().take_while(|fragment| triangles[fragment.triangle()].number() == material).count()
            };
            let (fragments, rest) = waiting.split_at_mut(same);
            let Some(mut shading) = Shading::new(self.site, material, self.workbench, None, self.meter) else { return };
            let (dense_from, mut dense, mut sparse, mut loose) = (shading.dense_from(), 0, 0, 0);
            apart!(simd.confined(for at in 0..fragments.len() {
                let lanes = ranking.shown(simd, fragments[at].block(), fragments[at].triangle());
                let (fragment, count) = (fragments[at].with_lanes(lanes), PACKED_LANES.1[usize::from(lanes)]);
                (fragments[dense], self.sparse[sparse % (2 * TILE_PIXELS)]) = (fragment, fragment);
                dense += usize::from(count >= dense_from);
                sparse += usize::from(count.wrapping_sub(1) < dense_from - 1);
            }));
            apart!(simd.confined(for fragment in &self.sparse[..sparse] {
                let lanes = usize::from(fragment.lanes());
                pixels[loose..loose + WIDTH]
                    .copy_from_slice(&fragment.pixels(simd.load_int(&PACKED_LANES.0[lanes])).words().0);
                loose += usize::from(PACKED_LANES.1[lanes]);
            }));
            shading.add_blocks(simd, &fragments[..dense], None);
            shading.add_pixels(simd, pixels, loose);
            shading.finish(simd);
            waiting = rest;
        }
    }
}
