//! Shades what an opaque run has left visible, a material at a time.
//!
//! The ranks tell each pixel's triangle. A cell that one material fills is a batch as it is. The blocks of the other
//! cells share batches.

use core::ops::Range;

use super::TileRun;
use super::batch::{FragmentStage, Shading};
use super::cells::CellSet;
use super::cover::Fragment;
use super::interpolate::Provenance;
use super::order::Ranking;
use crate::soft::budget::Meter;
use crate::soft::grid::TILE_BLOCKS;
use crate::soft::simd::{I32, Lanes, VECTORS, apart};

/// More than can wait at a time, since each is written before it is known to count.
pub(super) const MOST_FRAGMENTS: usize = 2 * TILE_BLOCKS;

/// `reaches` has the cells that each triangle may show in, or is empty.
#[inline(always)]
pub(super) fn shade<S: Lanes>(
    simd: S,
    run: &TileRun,
    ranking: &Ranking,
    reaches: &[CellSet],
    fragments: &mut [Fragment],
    stage: &mut FragmentStage,
    meter: &mut Meter,
) {
    let fragments = &mut fragments.as_chunks_mut::<MOST_FRAGMENTS>().0[0];
    for (material, places) in run.materials() {
        let union = |reaches: &[CellSet]| reaches.iter().fold(CellSet::NONE, |all, &cells| all | cells);
        let cells = reaches.get(places.clone()).map_or(!CellSet::NONE, union);
        if cells != CellSet::NONE
            && let Some(shading) = &mut Shading::new(run, material, stage, None, meter)
        {
            let count = apart!(simd.confined(search(simd, ranking, places, cells, fragments, shading)));
            if shading.needs_quads {
                apart!(simd.confined(shade_quads(simd, ranking, fragments, count, shading)));
            } else {
                apart!(simd.confined(shade_pixels(simd, ranking, &fragments[..count], shading)));
            }
        }
    }
}

/// Looks through `cells` for the triangles at `places` in the run. Shades those that they fill, lists their
/// blocks in the others, and gives the count of those.
#[inline(always)]
fn search<S: Lanes>(
    simd: S,
    ranking: &Ranking,
    places: Range<usize>,
    cells: CellSet,
    fragments: &mut [Fragment; MOST_FRAGMENTS],
    shading: &mut Shading,
) -> usize {
    let (ranks, wanted, mut count) = (&*ranking.plane, ranking.ranks_of(places.clone()), 0);
    for cell in cells.cells() {
        let first = ranks[usize::from(cell.block(0))].0[0].cast_signed();
        let mut same = simd.int(-1);
        for vector in 0..VECTORS {
            same = same & simd.load_int(&ranks[usize::from(cell.block(vector))]).eq(first);
        }
        if same.all() {
            if wanted.contains(&first) {
                shading.shade_cell(simd, cell, Provenance::OfCell(ranking.place(first), cell));
            }
            continue;
        }
        let (mut shown, mut whole) = ([same; VECTORS], simd.int(-1));
        for (vector, shown) in shown.iter_mut().enumerate() {
            *shown = within(simd.load_int(&ranks[usize::from(cell.block(vector))]), &wanted);
            whole = whole & *shown;
        }
        if whole.all() && !shading.needs_quads {
            for (vector, places) in shading.batch.places.iter_mut().enumerate() {
                *places = ranking.places(simd, cell.block(vector)).words();
            }
            shading.shade_cell(simd, cell, Provenance::Each);
            continue;
        }
        for (vector, shown) in shown.iter().enumerate() {
            let lanes = shown.sign_bits();
            fragments[count % MOST_FRAGMENTS] = Fragment { block: cell.block(vector), lanes, triangle: 0 };
            count += usize::from(lanes != 0);
        }
    }
    count
}

#[inline(always)]
fn within<S: Lanes>(values: I32<S>, range: &Range<i32>) -> I32<S> {
    // The start moves to the least number, so that one comparison tests both ends.
    let shift = i32::MIN.wrapping_sub(range.start);
    (values + shift).lt(range.end.wrapping_add(shift))
}

/// The last of each quad's `places`.
#[inline(always)]
fn last_in_quads<S: Lanes>(places: I32<S>) -> I32<S> {
    let pairs = places.max_16(places.shuffle::<0b10_11_00_01>(places));
    pairs.max_16(pairs.shuffle::<0b01_00_11_10>(pairs))
}

/// A place for each lane: its own if it has one, or else a neighbour's, so that the shader gets ordinary inputs there.
/// Lanes without one hold -1.
#[inline(always)]
fn filled_in<S: Lanes>(places: I32<S>, last_in_quads: I32<S>) -> I32<S> {
    let last = last_in_quads.low_halves(last_in_quads).max_16(last_in_quads.high_halves(last_in_quads));
    last.if_sign_else(places, places)
}

#[inline(always)]
fn shade_pixels<S: Lanes>(simd: S, ranking: &Ranking, fragments: &[Fragment], shading: &mut Shading) {
    for fragments in fragments.chunks(VECTORS) {
        let batch = &mut *shading.batch;
        for (vector, &fragment) in fragments.iter().enumerate().take(VECTORS) {
            let places = ranking.places(simd, fragment.block) | !simd.mask(fragment.lanes);
            batch.fragments[vector] = fragment;
            batch.places[vector] = filled_in(places, last_in_quads(places)).words();
        }
        batch.vectors = fragments.len();
        shading.shade(simd, Provenance::Each);
    }
}

/// Takes one triangle of each quad at a time. What remains of a block joins the `count` fragments that wait.
#[inline(always)]
fn shade_quads<S: Lanes>(
    simd: S,
    ranking: &Ranking,
    fragments: &mut [Fragment; MOST_FRAGMENTS],
    mut count: usize,
    shading: &mut Shading,
) {
    let mut next = 0;
    while next < count {
        let (batch, mut vector) = (&mut *shading.batch, 0);
        while vector < VECTORS && next < count {
            let fragment = fragments[next % MOST_FRAGMENTS];
            let places = ranking.places(simd, fragment.block) | !simd.mask(fragment.lanes);
            let chosen = last_in_quads(places);
            let lanes = fragment.lanes & places.eq(chosen).sign_bits();
            batch.fragments[vector] = Fragment { lanes, ..fragment };
            batch.places[vector] = filled_in(chosen, chosen).words();
            fragments[count % MOST_FRAGMENTS] = Fragment { lanes: fragment.lanes & !lanes, ..fragment };
            count += usize::from(lanes != fragment.lanes);
            next += 1;
            vector += 1;
        }
        batch.vectors = vector;
        shading.shade(simd, Provenance::Quads);
    }
}
