//! A run in which the nearest fragment wins: depth first, and then each visible pixel is shaded once.
//!
//! Beside its depth, each pixel keeps the *rank* of the triangle that it shows. Equal depths go to the higher rank, so
//! triangles can be taken in any order: large ones first and from the front, which lets them hide the rest cheaply.

use zerocopy::IntoBytes;

use super::batch::Shading;
use super::cover::{self, Bits, Cells, Farthest, Fragment, Visitor, pixels_of};
use super::setup::DepthPlane;
use super::{BLOCK_WORK, Depth, Painter, RUN_FRAGMENTS, RUN_TRIANGLES, SORTED_GROUPS, Site};
use crate::backend::Compare;
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::soft::budget::Meter;
use crate::soft::grid::{Plane, TILE_BLOCKS};
use crate::soft::simd::{I32, Lanes, WIDTH, Words};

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

pub(super) struct Visibility {
    /// One plane. Whatever earlier runs left there loses and wins ties as an earlier triangle should.
    ranks: Buffer<Words>,
    /// How many triangles those runs had.
    ranked: i32,
    /// The numbers of the run's large triangles, and then of its small ones.
    order: [Buffer<u32>; 2],
}

impl Visibility {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { ranks: Buffer::new(platform), ranked: 0, order: [Buffer::new(platform), Buffer::new(platform)] }
    }

    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.ranks.resize(TILE_BLOCKS, Words::default())?;
        self.order.iter_mut().try_for_each(|numbers| numbers.resize(RUN_TRIANGLES + WIDTH, 0))
    }

    fn begin_run(&mut self, triangles: usize, compare: Option<Compare>) -> Ranking {
        if self.ranked > i32::MAX - RUN_TRIANGLES as i32 {
            self.ranks.fill(Words::default());
            self.ranked = 0;
        }
        let first = self.ranked + 1;
        self.ranked += triangles as i32;
        Ranking { first, sign: if compare == Some(Compare::LessEqual) { 1 } else { -1 } }
    }
}

/// Ranks rise with the order of drawing if a later triangle wins a tie, and else they fall.
#[derive(Clone, Copy)]
struct Ranking {
    first: i32,
    sign: i32,
}

impl Ranking {
    #[inline(always)]
    fn of(self, triangle: usize) -> i32 {
        (self.first + triangle as i32) * self.sign
    }
}

/// Tests and writes the depth of one triangle, and notes where it won.
struct Contest<'a, S: Lanes> {
    plane: DepthPlane<S>,
    number: u32,
    rank: I32<S>,
    depths: &'a mut Plane,
    ranks: &'a mut Plane,
    farthest: &'a mut Farthest,
    farthest_in_cell: I32<S>,
    fragments: &'a mut [Fragment; RUN_FRAGMENTS],
    count: usize,
}

impl<S: Lanes> Visitor<S> for Contest<'_, S> {
    #[inline(always)]
    fn block(&mut self, block: u8, outside: I32<S>) {
        let (simd, at) = (outside.simd(), usize::from(block));
        let (x, y) = pixels_of(simd, block);
        let (depth, old_depth, old_rank) =
            (self.plane.at(x, y), simd.load_to_update(&self.depths[at]), simd.load_to_update(&self.ranks[at]));
        let won = (outside >> 31).not_and(old_depth.gt(depth + self.rank.gt(old_rank)));
        let depth = depth.if_else(won, old_depth);
        (self.depths[at], self.ranks[at]) = (depth.words(), self.rank.if_else(won, old_rank).words());
        self.farthest_in_cell = self.farthest_in_cell.as_float().max(depth.as_float()).as_int();
        self.fragments[self.count % RUN_FRAGMENTS] = Fragment::new(self.number, block, 0);
        self.count += usize::from(won.any());
    }

    #[inline(always)]
    fn end_cell(&mut self, cell: usize) {
        self.farthest.set(cell, self.farthest_in_cell);
        self.farthest_in_cell = self.rank.simd().int(0);
    }
}

struct Run<'a, 'd, 'm> {
    painter: &'a mut Painter,
    site: &'a Site<'a>,
    depth: &'a mut Depth<'d>,
    meter: &'a mut Meter<'m>,
    ranking: Ranking,
    /// How many fragments wait.
    waiting: usize,
}

/// Draws the first `count` of the painter's triangles.
#[inline(always)]
pub(super) fn draw<S: Lanes>(
    simd: S,
    painter: &mut Painter,
    site: &Site,
    count: usize,
    depth: &mut Depth,
    meter: &mut Meter,
) {
    let ranking = painter.visibility.begin_run(count, site.pass.state.depth_test);
    let ([large_ones, small_ones], mut large) = (&mut painter.visibility.order, 0);
    for (number, triangle) in painter.triangles[..count].iter().enumerate() {
        (large_ones[large], small_ones[number - large]) = (number as u32, number as u32);
        large += usize::from(triangle.is_large());
    }
    let mut run = Run { painter, site, depth, meter, ranking, waiting: 0 };
    let (mut large, mut small) = (0..large, 0..count - large);
    while !(large.is_empty() && small.is_empty() || run.meter.is_spent()) {
        if large.is_empty() {
            simd.outlined(
                #[inline(always)]
                || run.rasterize_small(simd, &mut small),
            );
        } else {
            simd.outlined(
                #[inline(always)]
                || run.rasterize_large(simd, &mut large),
            );
        }
        if large.is_empty() && small.is_empty() || !run.has_room() {
            simd.outlined(
                #[inline(always)]
                || run.shade_visible(simd),
            );
        }
    }
}

impl Run<'_, '_, '_> {
    /// Whether the fragments of a group of small triangles, or of one large one, would fit.
    #[inline(always)]
    fn has_room(&self) -> bool {
        self.waiting + WIDTH * TILE_BLOCKS <= RUN_FRAGMENTS
    }

    /// Sets up the first eight of the triangles `range` of a list, and gives a bit for each that may show.
    #[inline(always)]
    fn set_up<S: Lanes>(&mut self, simd: S, group: usize, range: &mut core::ops::Range<usize>, small: bool) -> u8 {
        let Painter { visibility, triangles, groups, .. } = &mut *self.painter;
        let (numbers, count) =
            (visibility.order[usize::from(small)][range.start..].first_chunk(), range.len().min(WIDTH));
        let numbers = simd.load_int(&Words(numbers.copied().unwrap_or_default()));
        range.start += count;
        groups[group].set_up(self.site, triangles.as_bytes(), numbers, small) & u8::MAX >> (WIDTH - count)
    }

    #[inline(always)]
    fn rasterize_small<S: Lanes>(&mut self, simd: S, range: &mut core::ops::Range<usize>) {
        let mut blocks = 0;
        while range.start < range.end && self.has_room() {
            for lane in Bits(self.set_up(simd, 0, range, true).into()) {
                blocks += self.rasterize(simd, 0, lane % WIDTH, true);
            }
        }
        self.meter.charge(BLOCK_WORK * blocks as u64);
    }

    #[inline(always)]
    fn rasterize_large<S: Lanes>(&mut self, simd: S, range: &mut core::ops::Range<usize>) {
        const PLACES: u32 = (SORTED_GROUPS * WIDTH) as u32;
        // A key is the triangle's nearest depth, with its group and lane for the last bits.
        let (mut keys, mut count) = ([0; PLACES as usize], 0);
        for group in 0..range.len().div_ceil(WIDTH).min(SORTED_GROUPS) {
            for lane in Bits(self.set_up(simd, group, range, false).into()) {
                let key = self.painter.groups[group].nearest.0[lane] / PLACES * PLACES + (group * WIDTH + lane) as u32;
                let mut place = count;
                while place > 0 && keys[place - 1] > key {
                    keys[place] = keys[place - 1];
                    place -= 1;
                }
                (keys[place], count) = (key, count + 1);
            }
        }
        for place in keys[..count].iter().map(|key| (key % PLACES) as usize) {
            if self.waiting + TILE_BLOCKS > RUN_FRAGMENTS {
                self.drop_hidden(simd);
            }
            let blocks = self.rasterize(simd, place / WIDTH, place % WIDTH, false);
            self.meter.charge(BLOCK_WORK * blocks as u64);
        }
    }

    /// Gives how many blocks it tested.
    #[inline(always)]
    fn rasterize<S: Lanes>(&mut self, simd: S, group: usize, lane: usize, small: bool) -> usize {
        let Painter { visibility, fragments, groups, scissor, .. } = &mut *self.painter;
        let (Some(ranks), Some(fragments)) = (visibility.ranks.first_chunk_mut(), fragments.first_chunk_mut()) else {
            return 0;
        };
        let (group, Depth { tile, farthest }) = (&groups[group], &mut *self.depth);
        let (plane, number) = (group.depth(simd, lane), group.numbers.0[lane]);
        let cells =
            if small { None } else { Some(Cells::of(simd, group, lane, self.site.bounds, Some((&plane, farthest)))) };
        let rank = simd.int(self.ranking.of(number as usize));
        let (depths, farthest_in_cell, count) = (&mut *tile.depths, simd.int(0), self.waiting);
        let mut contest = Contest { plane, number, rank, depths, ranks, farthest, farthest_in_cell, fragments, count };
        let blocks = match cells {
            Some(cells) => cells.visit(simd, group, lane, &scissor[0], &mut contest),
            None => cover::small(simd, group, lane, &scissor[0], &mut contest),
        };
        self.waiting = contest.count;
        blocks
    }

    /// Forgets the fragments that no longer show. At most one for each pixel stays.
    #[inline(always)]
    fn drop_hidden<S: Lanes>(&mut self, simd: S) {
        let Painter { visibility, fragments, .. } = &mut *self.painter;
        for at in 0..core::mem::take(&mut self.waiting) {
            let fragment = fragments[at];
            let ranks = simd.load_int(&visibility.ranks[usize::from(fragment.block())]);
            fragments[self.waiting] = fragment;
            self.waiting += usize::from(ranks.eq(self.ranking.of(fragment.triangle())).any());
        }
    }

    /// Shades what shows of the waiting fragments, a material at a time. Well-filled blocks go as they are, and the
    /// pixels of the others are packed together.
    #[inline(always)]
    fn shade_visible<S: Lanes>(&mut self, simd: S) {
        let waiting = core::mem::take(&mut self.waiting);
        let Painter { visibility, triangles, fragments, pixels, shading, gradients, workspace, canvas, .. } =
            &mut *self.painter;
        let Some(ranks) = visibility.ranks.first_chunk::<TILE_BLOCKS>() else { return };
        let (fragments, patches) = (&mut fragments[..waiting], &self.site.round.scene.frame.patches);
        let mut next = 0;
        while next < waiting && !self.site.pass.state.color_mask.is_empty() {
            let mut patch = triangles[fragments[next].triangle()].patch();
            let material = patches[patch].material;
            let Some(mut shading) =
                Shading::new(self.site, material, &mut shading[0], gradients, workspace, canvas, None, self.meter)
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
                let lanes = simd
                    .load_int(&ranks[usize::from(fragment.block())])
                    .eq(self.ranking.of(fragment.triangle()))
                    .sign_bits();
                let count = PACKED_LANES.1[usize::from(lanes)];
                let packed = simd.load_int(&PACKED_LANES.0[usize::from(lanes)]) | fragment.first_pixel();
                pixels[loose..loose + WIDTH].copy_from_slice(&packed.words().0);
                fragments[dense] = fragment.with_lanes(lanes);
                dense += usize::from(count >= dense_from);
                loose += usize::from(count * u8::from(count < dense_from));
                next += 1;
            }
            shading.add_blocks(simd, triangles, &fragments[..dense], None);
            shading.add_pixels(simd, triangles, pixels, loose);
            shading.finish(simd);
        }
    }
}
