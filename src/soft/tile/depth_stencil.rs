//! The stencil and depth tests in full, for the blocks that go in order.
//!
//! As much as may be is done while a triangle's blocks are found, by a [`DepthFilter`]. The rest is done to the list of
//! its fragments: *early*, before shading, or *late*, if the shader can discard them or change their depth.

use super::cover::Fragment;
use super::order::{Ranking, wins};
use super::stencil::{self, Quartet, StencilTest};
use crate::backend::{Compare, State};
use crate::soft::depth::{DepthTile, StencilPlane};
use crate::soft::geometry::Triangle;
use crate::soft::grid::Plane;
use crate::soft::simd::{I32, Lanes, VECTORS, WIDTH, Words, apart};

/// Any comparison, as masks.
#[derive(Clone, Copy, Debug)]
pub(super) struct DepthTest {
    /// Whether equal depths pass.
    equal: i32,
    /// Whether nearer ones, and farther ones, fare otherwise.
    nearer: i32,
    farther: i32,
}

impl DepthTest {
    #[inline(always)]
    fn new(compare: Compare) -> Self {
        // A comparison's number has a bit each for less, equal and greater.
        let accepts = |bit: u8| -i32::from(compare as u8 & bit != 0);
        Self { equal: accepts(2), nearer: accepts(1) ^ accepts(2), farther: accepts(4) ^ accepts(2) }
    }

    #[inline(always)]
    pub fn passes<S: Lanes>(&self, new: I32<S>, old: I32<S>) -> I32<S> {
        (new.lt(old) & self.nearer | new.gt(old) & self.farther) ^ self.equal
    }
}

/// Drops fragments as they are found.
pub(super) struct DepthFilter<'a> {
    pub test: DepthTest,
    /// Whether nothing else can stop those that pass, and they leave their depth.
    pub writes: bool,
    pub depths: &'a mut Plane,
}

/// When a material's depths and fates are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Timing {
    Early,
    /// Shading may drop fragments.
    Late,
    /// It also gives their depth.
    LateDepth,
}

/// Whether what passes this test is never beyond what is there.
pub(super) fn only_nears(test: Option<Compare>) -> bool {
    matches!(test, Some(Compare::Less | Compare::LessEqual | Compare::Equal | Compare::Never))
}

pub(super) struct Tests<'a> {
    depth_test: Option<Compare>,
    depth_write: bool,
    /// What a fragment must pass to be worth listing.
    filter: Option<Compare>,
    timing: Timing,
    depths: &'a mut [Plane],
    stencils: &'a mut [StencilPlane],
    /// For front and for back faces.
    faces: Option<&'a [StencilTest; 2]>,
    /// It settles ties if triangles come out of order. The nearest fragment then wins, and there is no stencil.
    ranking: Option<Ranking<'a>>,
}

impl<'a> Tests<'a> {
    /// `None` if `state` has neither test.
    #[inline(always)]
    pub fn new(
        state: &State,
        timing: Timing,
        faces: Option<&'a [StencilTest; 2]>,
        tile: &'a mut DepthTile,
        ranking: Option<Ranking<'a>>,
    ) -> Option<Self> {
        let State { depth_test, depth_write, .. } = *state;
        let filter = match timing {
            _ if faces.is_some_and(|faces| faces.iter().any(StencilTest::needs_hidden_fragments)) => None,
            Timing::Early => depth_test,
            Timing::Late if !depth_write => depth_test,
            // Fragments that wait for shading may yet bring the depth nearer.
            Timing::Late => only_nears(depth_test).then_some(Compare::LessEqual),
            Timing::LateDepth => None,
        };
        let DepthTile { depths, stencils, .. } = tile;
        let tests = Self { depth_test, depth_write, filter, timing, depths, stencils, faces, ranking };
        (depth_test.is_some() || faces.is_some()).then_some(tests)
    }

    /// Whether whatever lies beyond the depths of now can go at once.
    pub fn drops_farther(&self) -> bool {
        only_nears(self.filter)
    }

    /// The depths of the first sample.
    pub fn depths(&self) -> &Plane {
        &self.depths[0]
    }

    #[inline(always)]
    pub fn filter(&mut self, sample: usize) -> Option<DepthFilter<'_>> {
        let test = DepthTest::new(self.filter?);
        let writes = self.depth_write && self.timing == Timing::Early && self.faces.is_none();
        Some(DepthFilter { test, writes, depths: &mut self.depths[sample] })
    }

    /// Whether [`apply_early`](Self::apply_early) has anything to do.
    #[inline(always)]
    pub fn has_early_stencil(&self) -> bool {
        self.timing == Timing::Early && self.faces.is_some()
    }

    /// Tests the filtered `fragments` of one triangle, updates stencil and depth, and leaves each the lanes that pass.
    #[inline(always)]
    pub fn apply_early<S: Lanes>(
        &mut self,
        simd: S,
        sample: usize,
        fragments: &mut [Fragment],
        is_back: bool,
        depth_in: impl Fn(u8) -> I32<S>,
    ) {
        let Some(faces) = self.faces else { return };
        let face = faces[usize::from(is_back)];
        if self.depth_test.is_none() || (self.filter.is_some() && !self.depth_write) {
            let stencils = &mut self.stencils[sample];
            return apart!(simd.outlined(stencil_alone(simd, &face, stencils, fragments)));
        }
        apart!(simd.outlined(self.stencil_and_depth(
            simd,
            sample,
            &face,
            fragments,
            #[inline(always)]
            |_, block| depth_in(block)
        )));
    }

    /// The same for `lanes` of the fragments of a batch, of any `triangles`, which have these `depths`. Gives those that
    /// pass.
    #[inline(always)]
    pub fn apply_late<S: Lanes>(
        &mut self,
        simd: S,
        sample: usize,
        fragments: &[Fragment],
        lanes: u64,
        triangles: &[Triangle],
        depths: &[Words; VECTORS],
    ) -> u64 {
        let Some(faces) = self.faces else {
            return apart!(simd.confined(self.depth_alone(simd, sample, fragments, lanes, depths)));
        };
        let mut tested = [Fragment::default(); VECTORS];
        for ((tested, fragment), lanes) in tested.iter_mut().zip(fragments).zip(lanes.to_le_bytes()) {
            *tested = Fragment { lanes, ..*fragment };
        }
        let mut first = 0;
        for fragments in tested[..fragments.len()].chunk_by_mut(|a, b| a.triangle == b.triangle) {
            let face = &faces[usize::from(triangles[usize::from(fragments[0].triangle)].is_back())];
            apart!(simd.outlined(self.stencil_and_depth(
                simd,
                sample,
                face,
                fragments,
                #[inline(always)]
                |at, _| simd.load_int(&depths[(first + at) % VECTORS])
            )));
            first += fragments.len();
        }
        tested.iter().rfold(0, |lanes, fragment| lanes << WIDTH | u64::from(fragment.lanes))
    }

    #[inline(always)]
    fn depth_alone<S: Lanes>(
        &mut self,
        simd: S,
        sample: usize,
        fragments: &[Fragment],
        lanes: u64,
        new: &[Words; VECTORS],
    ) -> u64 {
        let test = DepthTest::new(self.depth_test.unwrap_or(Compare::Always));
        let writes = self.depth_write;
        let depths = &mut self.depths[sample];
        let mut ranking = self.ranking.as_mut().map(Ranking::reborrow);
        let mut all_passed = 0;
        for (vector, (fragment, new)) in fragments.iter().zip(new).enumerate() {
            let block = usize::from(fragment.block);
            let new = simd.load_int(new);
            let old = simd.load_to_update(&depths[block]);
            let mut passed = simd.mask((lanes >> (WIDTH * vector)) as u8);
            if let Some(ranking) = &mut ranking {
                let rank = simd.int(ranking.of(fragment.triangle));
                let old_rank = simd.load_to_update(&ranking.plane[block]);
                passed = passed & wins(new, old, rank.gt(old_rank));
                ranking.plane[block] = rank.if_else(passed, old_rank).words();
            } else {
                passed = passed & test.passes(new, old);
            }
            if writes {
                depths[block] = new.if_else(passed, old).words();
            }
            all_passed |= u64::from(passed.sign_bits()) << (WIDTH * vector);
        }
        all_passed
    }

    /// For fragments of one triangle. `depth_of` gives the depth of each, by its position and its block.
    #[inline(always)]
    fn stencil_and_depth<S: Lanes>(
        &mut self,
        simd: S,
        sample: usize,
        face: &StencilTest,
        fragments: &mut [Fragment],
        depth_of: impl Fn(usize, u8) -> I32<S>,
    ) {
        let test = DepthTest::new(self.depth_test.unwrap_or(Compare::Always));
        let depths = &mut self.depths[sample];
        let stencils = &mut self.stencils[sample];
        for (number, fragments) in fragments.chunks_mut(stencil::BLOCKS).enumerate() {
            let first = number * stencil::BLOCKS;
            let mut quartet = quartet_of(fragments);
            for at in 0..stencil::BLOCKS {
                let block = quartet.blocks[at];
                let old = simd.load_int(&depths[usize::from(block)]);
                quartet.near[at] &= test.passes(depth_of(first + at, block), old).sign_bits();
            }
            let passed = apart!(simd.confined(face.apply(simd, stencils, quartet)));
            for (at, (fragment, lanes)) in fragments.iter_mut().zip(passed).enumerate() {
                fragment.lanes = lanes;
                if self.depth_write {
                    let old = &mut depths[usize::from(fragment.block)];
                    *old = depth_of(first + at, fragment.block)
                        .if_else(simd.mask(lanes), simd.load_to_update(old))
                        .words();
                }
            }
        }
    }
}

/// Up to four fragments, all as if they passed the depth test.
#[inline(always)]
fn quartet_of(fragments: &[Fragment]) -> Quartet {
    let mut quartet = Quartet::default();
    for at in 0..stencil::BLOCKS {
        if let Some(fragment) = fragments.get(at) {
            quartet.blocks[at] = fragment.block;
            quartet.covered[at] = fragment.lanes;
        }
    }
    Quartet { near: quartet.covered, ..quartet }
}

#[inline(always)]
fn stencil_alone<S: Lanes>(simd: S, face: &StencilTest, stencils: &mut StencilPlane, fragments: &mut [Fragment]) {
    let (quartets, rest) = fragments.as_chunks_mut::<{ stencil::BLOCKS }>();
    for fragments in quartets {
        let passed = apart!(simd.confined(face.apply(simd, stencils, quartet_of(fragments))));
        for at in 0..stencil::BLOCKS {
            fragments[at].lanes = passed[at];
        }
    }
    if !rest.is_empty() {
        let passed = apart!(simd.confined(face.apply(simd, stencils, quartet_of(rest))));
        for (fragment, lanes) in rest.iter_mut().zip(passed) {
            fragment.lanes = lanes;
        }
    }
}
