//! A run whose fragments must meet the target one after another: blended, stencilled, masked or discarded.

use zerocopy::IntoBytes;

use super::batch::Shading;
use super::cover::{self, Bits, Cells, Farthest, Fragment, Visitor, pixels_of};
use super::depth_stencil::Tests;
use super::{BLOCK_WORK, Depth, Painter, Site};
use crate::backend::Compare;
use crate::soft::budget::Meter;
use crate::soft::grid::TILE_BLOCKS;
use crate::soft::simd::{I32, Lanes, WIDTH};

/// Lists the blocks of one triangle.
struct Listing<'a> {
    number: u32,
    /// Twice as many as are needed, since each block is written before it is known to count.
    fragments: &'a mut [Fragment; 2 * TILE_BLOCKS],
    count: usize,
}

impl<S: Lanes> Visitor<S> for Listing<'_> {
    #[inline(always)]
    fn block(&mut self, block: u8, outside: I32<S>) {
        let lanes = !outside.sign_bits();
        self.fragments[self.count % (2 * TILE_BLOCKS)] = Fragment::new(self.number, block, lanes);
        self.count += usize::from(lanes != 0);
    }
}

/// Draws the first `count` of the painter's triangles.
#[inline(always)]
pub(super) fn draw<S: Lanes>(
    simd: S,
    painter: &mut Painter,
    site: &Site,
    count: usize,
    mut depth: Option<&mut Depth>,
    meter: &mut Meter,
) {
    let (state, patches) = (&site.pass.state, &site.round.scene.frame.patches);
    if let Some(depth) = &mut depth {
        if state.stencil.is_some() {
            depth.tile.fill_stencil();
        }
        if state.depth_write && !only_nears(state.depth_test) {
            depth.farthest = Farthest::UNKNOWN;
        }
    }
    let mut first = 0;
    while first < count {
        let material = patches[painter.triangles[first].patch()].material;
        let same = painter.triangles[first..count]
            .iter()
            .take_while(|triangle| patches[triangle.patch()].material == material);
        let range = first..first + same.count();
        first = range.end;
        simd.outlined(
            #[inline(always)]
            || draw_material(simd, painter, site, material, range, depth.as_deref_mut(), meter),
        );
    }
}

/// Whether what passes this test is never beyond what is there.
fn only_nears(test: Option<Compare>) -> bool {
    matches!(test, Some(Compare::Less | Compare::LessEqual | Compare::Equal | Compare::Never))
}

#[inline(always)]
fn draw_material<S: Lanes>(
    simd: S,
    painter: &mut Painter,
    site: &Site,
    material: u32,
    range: core::ops::Range<usize>,
    depth: Option<&mut Depth>,
    meter: &mut Meter,
) {
    let Painter { triangles, fragments, groups, scissor, shading, gradients, workspace, canvas, .. } = painter;
    let (state, group, scissor) = (&site.pass.state, &mut groups[0], &scissor[0]);
    let Some(fragments) = fragments.first_chunk_mut() else { return };
    let (tests, farthest) = depth.map(|depth| (Tests::new(state, &mut depth.tile), &depth.farthest)).unzip();
    let Some(mut shading) =
        Shading::new(site, material, &mut shading[0], gradients, workspace, canvas, tests.flatten(), meter)
    else {
        return;
    };
    let late = shading.pipeline.tests_late();
    // What is behind the depth of now can be dropped at once, if that only comes nearer and failing has no effect.
    let may_reject = only_nears(state.depth_test) && state.stencil.is_none() && shading.pipeline.depth.is_none();
    for first in range.clone().step_by(WIDTH) {
        let (numbers, count) = (simd.ints([0, 1, 2, 3, 4, 5, 6, 7]) + first as i32, WIDTH.min(range.end - first));
        let live = group.set_up(site, triangles.as_bytes(), numbers, false) & u8::MAX >> (WIDTH - count);
        for lane in Bits(live.into()) {
            let (lane, triangle) = (lane % WIDTH, &triangles[first + lane]);
            let (plane, mut listing) =
                (group.depth(simd, lane), Listing { number: (first + lane) as u32, fragments, count: 0 });
            let blocks = if triangle.is_large() {
                let hidden = farthest.filter(|_| may_reject).map(|farthest| (&plane, farthest));
                Cells::of(simd, group, lane, site.bounds, hidden).visit(simd, group, lane, scissor, &mut listing)
            } else {
                cover::small(simd, group, lane, scissor, &mut listing)
            };
            let mut count = listing.count;
            shading.meter.charge(2 * BLOCK_WORK * blocks as u64);
            if let Some(tests) =
                shading.tests.as_mut().filter(|_| !late || may_reject && state.depth_test != Some(Compare::Equal))
            {
                for at in 0..core::mem::take(&mut count) {
                    let (fragment, (x, y)) = (fragments[at], pixels_of(simd, fragments[at].block()));
                    let lanes = if late {
                        fragment.lanes() & tests.passes_depth(fragment.block(), plane.at(x, y)).sign_bits()
                    } else {
                        tests.apply(fragment.block(), fragment.lanes(), plane.at(x, y), triangle.is_back())
                    };
                    fragments[count] = fragment.with_lanes(lanes);
                    count += usize::from(lanes != 0);
                }
            }
            if late || !state.color_mask.is_empty() {
                shading.add_blocks(simd, triangles, &fragments[..count], late.then_some(&plane));
            }
        }
        if shading.meter.is_spent() {
            break;
        }
    }
    shading.finish(simd);
}
