//! Finds the fragments of a multisampled target: each sample is covered and tested on its own, and a pixel that any of
//! them keeps is shaded once.

use core::ops::Range;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::CELL_WORK;
use super::batch::Shading;
use super::cells::CellSet;
use super::cover::{Coverage, Fragment};
use super::interpolate::Provenance;
use super::listing::{self, Fragments};
use super::order::Order;
use super::setup::SetupGroup;
use crate::soft::grid::{MOST_SAMPLES, SAMPLE_OFFSETS, TILE_BLOCKS};
use crate::soft::simd::{Bits, Lanes, apart};

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct SampleBuffers {
    /// Eight triangles, set up for each sample.
    groups: [SetupGroup; MOST_SAMPLES],
    /// For each block, the lanes that each sample has kept. All are 0 between triangles.
    lanes: [[u8; MOST_SAMPLES]; TILE_BLOCKS],
    /// The blocks that have any, and room to write one more.
    blocks: [u8; 2 * TILE_BLOCKS],
}

pub(super) struct SampleSearch<'a> {
    pub order: &'a Order,
    /// For the centres of the pixels.
    pub group: &'a mut SetupGroup,
    pub fragments: &'a mut Fragments,
    pub buffers: &'a mut SampleBuffers,
}

impl SampleSearch<'_> {
    /// Gives `shading` the fragments of the triangles at `range` of the order.
    #[inline(always)]
    pub fn feed<S: Lanes>(&mut self, simd: S, mut range: Range<usize>, shading: &mut Shading) {
        let run = shading.run;
        let shades = shading.tests_late || !run.pass.state.color_mask.is_empty();
        while !range.is_empty() && !shading.meter.is_spent() {
            let mut live = [0; MOST_SAMPLES];
            for (sample, group) in self.buffers.groups.iter_mut().enumerate() {
                let lanes = self.order.set_up_next_at(simd, &mut range.clone(), run, group, SAMPLE_OFFSETS[sample]);
                live[sample] = if run.pass.sample_mask >> sample & 1 == 1 { lanes } else { 0 };
            }
            self.order.set_up_next(simd, &mut range, run, self.group);
            let any = live[0] | live[1] | live[2] | live[3];
            if shades {
                apart!(simd.outlined(shading.interpolants.add(simd, self.group, any, run.round.vertices)));
            }
            for lane in Bits(any.into()) {
                let count = apart!(simd.confined(self.merge_samples(simd, lane, live, shading)));
                if count > 0 && !shading.tests_late {
                    run.note_passed_sample();
                }
                let triangle = self.group.member(simd, lane).place();
                let SampleBuffers { groups, lanes, blocks } = self.buffers;
                for &block in &blocks[..count] {
                    let samples @ [a, b, c, d] = core::mem::take(&mut lanes[usize::from(block)]);
                    if shades {
                        shading.add_samples(
                            simd,
                            Fragment { block, lanes: a | b | c | d, triangle },
                            samples,
                            #[inline(always)]
                            |sample| groups[sample].member(simd, lane).depth(),
                        );
                    }
                }
            }
        }
    }

    /// Fills the buffers for the triangle in `lane`, and gives the count of its blocks.
    #[inline(always)]
    fn merge_samples<S: Lanes>(
        &mut self,
        simd: S,
        lane: usize,
        live: [u8; MOST_SAMPLES],
        shading: &mut Shading,
    ) -> usize {
        let SampleBuffers { groups, lanes, blocks } = self.buffers;
        let mut count = 0;
        let mut coverages = [None; MOST_SAMPLES];
        let samples = (0..MOST_SAMPLES).filter(|&sample| live[sample] >> lane & 1 == 1);
        for sample in samples.clone() {
            let triangle = groups[sample].member(simd, lane);
            shading.meter.charge(CELL_WORK * triangle.cells().count());
            coverages[sample] = listing::cells(shading.run, triangle, None);
        }
        if shading.tests.is_none() && !shading.tests_late && !shading.run.pass.state.color_mask.is_empty() {
            shade_filled(simd, groups[0].member(simd, lane).place(), &mut coverages, shading);
        }
        for sample in samples {
            let (triangle, coverage) = (groups[sample].member(simd, lane), coverages[sample]);
            let listed = listing::list(shading.run, triangle, sample, shading.tests.as_mut(), coverage, self.fragments);
            for fragment in &self.fragments[..listed] {
                let samples = &mut lanes[usize::from(fragment.block)];
                let before = u32::from_le_bytes(*samples);
                blocks[count % blocks.len()] = fragment.block;
                count += usize::from(before == 0);
                *samples = (before | u32::from(fragment.lanes) << (8 * sample)).to_le_bytes();
            }
        }
        count
    }
}

/// Where nothing is tested, a cell that the triangle at `place` fills in all its samples is a batch as it is. Shades
/// those, and takes them out of its `coverages`.
#[inline(always)]
fn shade_filled<S: Lanes>(
    simd: S,
    place: u16,
    coverages: &mut [Option<Coverage>; MOST_SAMPLES],
    shading: &mut Shading,
) {
    let filled = coverages.iter().fold(!CellSet::NONE, |all, it| all & it.map_or(CellSet::NONE, |it| it.filled));
    if filled == CellSet::NONE {
        return;
    }
    shading.finish(simd);
    shading.run.note_passed_sample();
    shading.batch.sample_lanes = [[u8::MAX; _]; _];
    for cell in filled.cells() {
        shading.shade_cell(simd, cell, Provenance::OfCell(place, cell));
    }
    for coverage in coverages.iter_mut().flatten() {
        coverage.filled = coverage.filled & !filled;
    }
}
