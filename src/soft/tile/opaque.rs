//! A run in which the nearest fragment wins: depth first, and then each [`visible`](super::visible) pixel is shaded.

use zerocopy::IntoBytes;

use super::cells::{Cell, CellSet, MaxDepths};
use super::cover::{self, Coverage, Visitor};
use super::interpolants::Interpolants;
use super::order::{Order, Ranking, wins};
use super::prefetcher::Prefetcher;
use super::setup::{Setup, SetupGroup};
use super::{CELL_WORK, Depth, RunBuffers, TileRun, visible};
use crate::soft::budget::Meter;
use crate::soft::geometry::Triangle;
use crate::soft::grid::Plane;
use crate::soft::simd::{Bits, F32, I32, Lanes, WIDTH, apart};

/// Tests and writes the depth of one triangle, and its rank.
struct DepthPass<'a, S: Lanes> {
    rank: I32<S>,
    /// If all triangles so far were drawn before it, the mask that tells whether it wins ties.
    wins_ties: Option<I32<S>>,
    depths: &'a mut Plane,
    ranks: &'a mut Plane,
    farthest: &'a mut MaxDepths,
    farthest_in_cell: F32<S>,
    /// It has a sign bit once the triangle has won anywhere.
    won: I32<S>,
}

impl<S: Lanes> Visitor<S> for DepthPass<'_, S> {
    #[inline(always)]
    fn block(&mut self, block: usize, outside: I32<S>, depth: I32<S>) {
        let simd = outside.simd();
        apart!(simd.briefly({
            let (old_depth, old_rank) =
                (simd.load_to_update(&self.depths[block]), simd.load_to_update(&self.ranks[block]));
            let won = outside.not_and(wins(depth, old_depth, self.wins_ties.unwrap_or(self.rank.gt(old_rank))));
            let depth = depth.if_sign_else(won, old_depth);
            self.depths[block] = depth.words();
            self.ranks[block] = self.rank.if_sign_else(won, old_rank).words();
            self.won = self.won.or_halves(won);
            self.farthest_in_cell = self.farthest_in_cell.max(depth.as_float());
        }))
    }

    #[inline(always)]
    fn end_cell(&mut self, cell: Cell) {
        self.farthest.set(cell, self.farthest_in_cell);
        self.farthest_in_cell = self.rank.simd().float(0.0);
    }
}

struct Rasterizer<'a> {
    run: &'a TileRun<'a>,
    group: &'a mut SetupGroup,
    depths: &'a mut Plane,
    farthest: &'a mut MaxDepths,
    ranking: Ranking<'a>,
    interpolants: &'a mut Interpolants,
    /// For each triangle, the cells that it may show in. Empty if all are of one material.
    reaches: &'a mut [CellSet],
}

/// Small triangles go in the order of drawing. Large ones then go from the front, to hide each other cheaply.
#[inline(always)]
pub(super) fn draw<S: Lanes>(simd: S, buffers: &mut RunBuffers, run: &TileRun, depth: &mut Depth, meter: &mut Meter) {
    let (RunBuffers { order, ranks, group, reaches, fragments, stage, .. }, count) = (buffers, run.triangles.len());
    let reaches = &mut reaches[..if run.has_several_materials() { count } else { 0 }];
    reaches.fill(CellSet::NONE);
    let mut ranking = ranks.begin_run(count, run.pass.state.depth_test);
    let mut rasterizer = Rasterizer {
        run,
        group,
        depths: &mut depth.tile.depths[0],
        farthest: &mut depth.farthest,
        ranking: ranking.reborrow(),
        interpolants: &mut stage.interpolants,
        reaches,
    };
    let large = apart!(simd.outlined(rasterizer.rasterize_small(simd, order, &mut stage.prefetcher)));
    if large > 0 {
        // Lines hide nothing.
        if large > 1 && !order.are_lines(0..large, run.triangles) {
            order.front_first(0..large, run.triangles, run.round.vertices);
        }
        let mut range = 0..large;
        while !range.is_empty() {
            let live = order.set_up_next(simd, &mut range, run, rasterizer.group);
            meter.charge(
                CELL_WORK
                    * Bits(live.into()).map(|lane| rasterizer.group.member(simd, lane).cells().count()).sum::<u64>(),
            );
            apart!(simd.outlined(rasterizer.rasterize(simd, live, false)));
        }
    }
    if !run.pass.state.color_mask.is_empty() {
        apart!(simd.outlined(visible::shade(simd, run, &ranking, reaches, fragments, stage, meter)));
    }
}

impl Rasterizer<'_> {
    /// Lists the large triangles in `order`, and gives their count.
    #[inline(always)]
    fn rasterize_small<S: Lanes>(&mut self, simd: S, order: &mut Order, prefetcher: &mut Prefetcher) -> usize {
        const STRIDE: usize = size_of::<Triangle>();
        let (run, mut listed) = (self.run, 0);
        for first in (0..run.triangles.len()).step_by(WIDTH) {
            prefetcher.load_vertices(run.round);
            let places = simd.lane_numbers() + first as i32;
            let words = match I32::load_strided(simd, run.triangles.as_bytes(), first * STRIDE, STRIDE as u16) {
                Some(words) => words,
                None => run.gather(places),
            };
            let present = places.lt(run.triangles.len() as i32).sign_bits();
            let small = (words[3] & Triangle::LARGE).eq(0).sign_bits();
            for lane in Bits((present & !small).into()) {
                order.set(listed, first + lane);
                listed += 1;
            }
            if present & small != 0 {
                let live = apart!(simd.confined(self.group.set_up(run, places, words, true, [0; 2])));
                apart!(simd.confined(self.rasterize(simd, live & present & small, true)));
            }
        }
        listed
    }

    /// Takes the `live` triangles of the group.
    #[inline(always)]
    fn rasterize<S: Lanes>(&mut self, simd: S, live: u8, small: bool) {
        let Self { run, group, depths, farthest, ranking, interpolants, reaches } = self;
        let (run, group, mut ranking, mut winners) = (*run, &**group, ranking.reborrow(), 0);
        for lane in Bits(live.into()) {
            let triangle = group.member(simd, lane);
            let won = apart!(simd.confined(depth_pass(run, triangle, small, depths, farthest, &mut ranking)));
            winners |= u32::from(won) << lane;
        }
        if winners != 0 && !run.pass.state.color_mask.is_empty() {
            apart!(simd.outlined(interpolants.add(simd, group, winners as u8, run.round.vertices)));
            for triangle in Bits(if reaches.is_empty() { 0 } else { winners }).map(|lane| group.member(simd, lane)) {
                reaches[usize::from(triangle.place())] = triangle.cells();
            }
        }
    }
}

/// Tells whether `triangle` won anywhere.
#[inline(always)]
fn depth_pass<S: Lanes>(
    run: &TileRun,
    triangle: Setup<S>,
    small: bool,
    depths: &mut Plane,
    farthest: &mut MaxDepths,
    ranking: &mut Ranking,
) -> bool {
    let (simd, coords) = (triangle.simd, run.coords);
    let (rank, won, farthest_in_cell) = (simd.int(ranking.of(triangle.place())), simd.int(0), simd.float(0.0));
    let wins_ties = small.then_some(simd.int(-i32::from(ranking.later_wins_ties())));
    let mut depth_pass = DepthPass { rank, wins_ties, depths, ranks: ranking.plane, farthest, farthest_in_cell, won };
    if small {
        cover::small(triangle, coords, &mut depth_pass);
    } else {
        let coverage = apart!(simd.confined(Coverage::of(triangle, coords, Some(depth_pass.farthest))));
        coverage.visit(triangle, coords, &mut depth_pass);
    }
    depth_pass.won.any()
}
