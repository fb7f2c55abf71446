//! A run in which the nearest fragment wins: depth first, and then each visible pixel is shaded once.

use core::ops::Range;

use super::batch::{Shading, Workbench};
use super::cover::{self, Bits, Cells, Farthest, Fragment, Scissor, Visitor, pixels_of};
use super::order::{Order, Ranking, wins};
use super::setup::{DepthPlane, Group};
use super::{BLOCK_WORK, Depth, Painter, RUN_FRAGMENTS, Site};
use crate::soft::budget::Meter;
use crate::soft::geometry::Triangle;
use crate::soft::grid::{Plane, TILE_BLOCKS};
use crate::soft::simd::{F32, I32, Lanes, WIDTH, Words};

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
        let (simd, at) = (outside.simd(), usize::from(block));
        let (x, y) = pixels_of(simd, block);
        let (old_depth, old_rank) = (simd.load_to_update(&self.depths[at]), simd.load_to_update(&self.ranks[at]));
        let depth = self.plane.at(x, y);
        let won = (outside >> 31).not_and(wins([depth, self.rank], [old_depth, old_rank]));
        let depth = depth.if_else(won, old_depth);
        (self.depths[at], self.ranks[at]) = (depth.words(), self.rank.if_else(won, old_rank).words());
        self.farthest_in_cell = self.farthest_in_cell.max(depth.as_float());
        self.fragments[self.count % RUN_FRAGMENTS] = Fragment::new(self.number, block, 0);
        self.count += usize::from(won.any());
    }

    #[inline(always)]
    fn end_cell(&mut self, cell: usize) {
        self.farthest.set(cell, self.farthest_in_cell);
        self.farthest_in_cell = self.rank.simd().float(0.0);
    }
}

struct Run<'a, 'm> {
    site: &'a Site<'a>,
    triangles: &'a [Triangle],
    order: &'a Order,
    group: &'a mut Group,
    scissor: &'a Scissor,
    depths: &'a mut Plane,
    farthest: &'a mut Farthest,
    ranking: Ranking<'a>,
    /// The first `waiting` won their depth test, and may still show.
    fragments: &'a mut [Fragment; RUN_FRAGMENTS],
    waiting: usize,
    pixels: &'a mut [u32],
    workbench: &'a mut Workbench,
    meter: &'a mut Meter<'m>,
}

/// Draws the first `count` of the painter's triangles: large ones first and from the front, to hide the rest cheaply.
#[inline(always)]
pub(super) fn draw<S: Lanes>(
    simd: S,
    painter: &mut Painter,
    site: &Site,
    count: usize,
    depth: &mut Depth,
    meter: &mut Meter,
) {
    let Painter { triangles, order, ranks, fragments, pixels, search, workbench, .. } = painter;
    let (triangles, (group, scissor)) = (&triangles[..count], &mut search[0]);
    let large = order.large_first(triangles);
    order.front_first(0..large, triangles, site.round.vertices);
    let mut run = Run {
        site,
        triangles,
        order,
        group,
        scissor,
        depths: depth.tile.depths,
        farthest: &mut depth.farthest,
        ranking: ranks.begin_run(count, site.pass.state.depth_test),
        fragments: &mut fragments.as_chunks_mut().0[0],
        waiting: 0,
        pixels,
        workbench,
        meter,
    };
    simd.outlined(
        #[inline(always)]
        || run.rasterize(simd, 0..large, false),
    );
    simd.outlined(
        #[inline(always)]
        || run.rasterize(simd, large..count, true),
    );
    if !site.pass.state.color_mask.is_empty() {
        simd.outlined(
            #[inline(always)]
            || run.shade_visible(simd),
        );
    }
}

impl Run<'_, '_> {
    #[inline(always)]
    fn rasterize<S: Lanes>(&mut self, simd: S, mut range: Range<usize>, small: bool) {
        let mut blocks = 0;
        while !range.is_empty() {
            if self.waiting + WIDTH * TILE_BLOCKS >= RUN_FRAGMENTS {
                self.drop_hidden(simd);
            }
            let live = self.order.set_up_next(simd, &mut range, self.site, self.triangles, self.group, small);

            for lane in Bits(live.into()) {
                blocks += self.rasterize_one(simd, lane % WIDTH, small);
            }
        }
        self.meter.charge(BLOCK_WORK * blocks as u64);
    }

    /// Gives how many blocks it tested.
    #[inline(always)]
    fn rasterize_one<S: Lanes>(&mut self, simd: S, lane: usize, small: bool) -> usize {
        let (group, number) = (&*self.group, self.group.numbers.0[lane]);
        let mut contest = Contest {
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
            cover::small(simd, group, lane, self.scissor, &mut contest)
        } else {
            let cells = Cells::of(simd, group, lane, self.site.bounds, Some((&contest.plane, contest.farthest)));
            cells.visit(simd, group, lane, self.scissor, &mut contest)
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
        let (triangles, patches) = (self.triangles, &self.site.round.scene.frame.patches[..]);
        let (fragments, mut next) = (&mut self.fragments[..self.waiting], 0);
        while let Some(first) = fragments.get(next) {
            let mut patch = triangles[first.triangle()].patch();
            let material = patches[patch].material;
            let Some(mut shading) = Shading::new(self.site, triangles, material, self.workbench, None, self.meter)
            else {
                return;
            };
            let (dense_from, mut dense, mut loose) = (shading.dense_from(), 0, 0);
            while let Some(&fragment) = fragments.get(next) {
                if triangles[fragment.triangle()].patch() != patch {
                    patch = triangles[fragment.triangle()].patch();
                    if patches[patch].material != material {
                        break;
                    }
                }
                let lanes = self.ranking.shown(simd, fragment.block(), fragment.triangle());
                let count = PACKED_LANES.1[usize::from(lanes)];
                let packed = simd.load_int(&PACKED_LANES.0[usize::from(lanes)]) | fragment.first_pixel();
                self.pixels[loose..loose + WIDTH].copy_from_slice(&packed.words().0);
                fragments[dense] = fragment.with_lanes(lanes);
                dense += usize::from(count >= dense_from);
                loose += usize::from(count * u8::from(count < dense_from));
                next += 1;
            }
            shading.add_blocks(simd, &fragments[..dense], None);
            shading.add_pixels(simd, self.pixels, loose);
            shading.finish(simd);
        }
    }
}
