//! Lists the fragments of one triangle that pass the tests which come before shading.

use zerocopy::transmute;

use super::TileRun;
use super::cells::MaxDepths;
use super::cover::{self, Coverage, Fragment, Visitor};
use super::depth_stencil::{DepthFilter, Tests};
use super::setup::Setup;
use super::visible::MOST_FRAGMENTS;
use crate::soft::grid::TILE_BLOCKS;
use crate::soft::simd::{I32, Lanes, apart};

pub(super) type Fragments = [Fragment; MOST_FRAGMENTS];

/// Whatever drops fragments as they are found.
trait Sieve {
    /// The lanes of `block` that stay.
    fn lanes<S: Lanes>(&mut self, block: usize, outside: I32<S>, depth: I32<S>) -> u8;
}

struct KeepAll;

impl Sieve for KeepAll {
    #[inline(always)]
    fn lanes<S: Lanes>(&mut self, _: usize, outside: I32<S>, _: I32<S>) -> u8 {
        !outside.sign_bits()
    }
}

impl Sieve for DepthFilter<'_> {
    #[inline(always)]
    fn lanes<S: Lanes>(&mut self, block: usize, outside: I32<S>, depth: I32<S>) -> u8 {
        let simd = depth.simd();
        apart!(simd.confined({
            let place = &mut self.depths[block % TILE_BLOCKS];
            let old = simd.load_to_update(place);
            let passed = outside.not_and(self.test.passes(depth, old));
            if self.writes {
                *place = depth.if_sign_else(passed, old).words();
            }
            passed.sign_bits()
        }))
    }
}

struct Listing<'a, T> {
    /// The word of a fragment of the triangle, without a block or lanes.
    triangle: u32,
    sieve: T,
    fragments: &'a mut Fragments,
    count: usize,
}

impl<S: Lanes, T: Sieve> Visitor<S> for Listing<'_, T> {
    #[inline(always)]
    fn block(&mut self, block: usize, outside: I32<S>, depth: I32<S>) {
        let lanes = self.sieve.lanes(block, outside, depth);
        // One store costs less than one for each field.
        let place = u32::from_ne_bytes([block as u8, lanes, 0, 0]);
        self.fragments[self.count % MOST_FRAGMENTS] = transmute!(self.triangle | place);
        self.count += usize::from(lanes != 0);
    }
}

/// The cells of a large `triangle`, but for those where it lies beyond `max_depths`.
#[inline(always)]
pub(super) fn cells<S: Lanes>(run: &TileRun, triangle: Setup<S>, max_depths: Option<&MaxDepths>) -> Option<Coverage> {
    let simd = triangle.simd;
    if triangle.triangle().is_large() {
        Some(apart!(simd.outlined(Coverage::of(triangle, run.coords, max_depths))))
    } else {
        None
    }
}

/// Fills the start of `fragments` with those of one `sample` of `triangle`, and gives their count. `coverage` has its
/// [`cells`].
#[inline(always)]
pub(super) fn list<S: Lanes>(
    run: &TileRun,
    triangle: Setup<S>,
    sample: usize,
    mut tests: Option<&mut Tests>,
    coverage: Option<Coverage>,
    fragments: &mut Fragments,
) -> usize {
    let simd = triangle.simd;
    let filter = tests.as_mut().and_then(|tests| tests.filter(sample));
    let count = match filter {
        Some(filter) => apart!(simd.outlined(cover(run, triangle, filter, coverage, fragments))),
        None => apart!(simd.outlined(cover(run, triangle, KeepAll, coverage, fragments))),
    };
    let Some(tests) = tests.filter(|tests| tests.has_early_stencil() && count > 0) else { return count };
    tests.apply_early(
        simd,
        sample,
        &mut fragments[..count],
        triangle.triangle().is_back(),
        #[inline(always)]
        |block| triangle.depth().in_block(run.coords, block).as_int(),
    );
    if !run.pass.wants_fragments() {
        return 0;
    }
    let mut kept = 0;
    for at in 0..count {
        let fragment = fragments[at % MOST_FRAGMENTS];
        fragments[kept % MOST_FRAGMENTS] = fragment;
        kept += usize::from(fragment.lanes != 0);
    }
    kept
}

#[inline(always)]
fn cover<S: Lanes>(
    run: &TileRun,
    triangle: Setup<S>,
    sieve: impl Sieve,
    coverage: Option<Coverage>,
    fragments: &mut Fragments,
) -> usize {
    let word = transmute!(Fragment { block: 0, lanes: 0, triangle: triangle.place() });
    let mut listing = Listing { triangle: word, sieve, fragments, count: 0 };
    match coverage {
        Some(coverage) => coverage.visit(triangle, run.coords, &mut listing),
        None => cover::small(triangle, run.coords, &mut listing),
    }
    listing.count
}
