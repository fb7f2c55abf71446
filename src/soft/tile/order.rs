//! The order in which a run's triangles are taken.
//!
//! Where the nearest fragment wins, each pixel keeps the *rank* of the triangle that it shows, beside its depth. Equal
//! depths go to the higher rank, so any order gives the picture of the order of drawing, and the front can go first.

use core::ops::Range;

use super::setup::SetupGroup;
use super::{RUN_TRIANGLES, TileRun};
use crate::backend::Compare;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;
use crate::soft::geometry::{Triangle, depth_of};
use crate::soft::grid::{Plane, TILE_BLOCKS};
use crate::soft::simd::{I32, Lanes, WIDTH, Words, apart};

/// Places in the run, with room for a key above each.
pub(super) struct Order(HeapVec<u32>);

impl Order {
    const PLACE: u32 = RUN_TRIANGLES as u32 - 1;

    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }

    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.0.resize(RUN_TRIANGLES + WIDTH, 0)
    }

    #[inline(always)]
    pub fn as_drawn(&mut self, range: Range<usize>) {
        self.0[range.clone()].iter_mut().zip(range).for_each(|(entry, place)| *entry = place as u32);
    }

    /// Makes `place` the one at `position`.
    #[inline(always)]
    pub fn set(&mut self, position: usize, place: usize) {
        self.0[position] = place as u32;
    }

    /// Whether the first and the last of `range` are lines, as those between them then nearly always are.
    pub fn are_lines(&self, range: Range<usize>, run: &[Triangle]) -> bool {
        run[self.0[range.start] as usize].is_line() && run[self.0[range.end - 1] as usize].is_line()
    }

    /// Sorts `range` by each triangle's mean depth.
    #[inline(never)]
    pub fn front_first(&mut self, range: Range<usize>, run: &[Triangle], vertices: &[Slot]) {
        for entry in &mut self.0[range.clone()] {
            let sum: f32 = run[*entry as usize].corners.iter().map(|&corner| depth_of(vertices, corner)).sum();
            // Perspective crowds depths below 1, so the top bits of the distance from there tell more.
            *entry |= !(3.0 - sum).to_bits() << 1 & !Self::PLACE;
        }
        shell_sort(&mut self.0[range]);
    }

    /// Takes up to eight triangles from the start of `range`, and sets them up. Gives a bit for each that may show.
    #[inline(always)]
    pub fn set_up_next<S: Lanes>(
        &self,
        simd: S,
        range: &mut Range<usize>,
        run: &TileRun,
        group: &mut SetupGroup,
    ) -> u8 {
        self.set_up_next_at(simd, range, run, group, [0; 2])
    }

    /// The same for the points that lie so many subpixels of `shift` from the pixels' centres.
    #[inline(always)]
    pub fn set_up_next_at<S: Lanes>(
        &self,
        simd: S,
        range: &mut Range<usize>,
        run: &TileRun,
        group: &mut SetupGroup,
        shift: [i32; 2],
    ) -> u8 {
        let entries = self.0[range.start..].first_chunk().copied().unwrap_or_default();
        let present = take_group(range);
        let live = apart!(simd.outlined({
            let places = simd.load_int(&Words(entries)) & Self::PLACE.cast_signed();
            let words = run.gather(places);
            let all_small = (words[3] & Triangle::LARGE).gt(0).sign_bits() & present == 0;
            group.set_up(run, places, words, all_small, shift)
        }));
        live & present
    }
}

/// Takes up to eight from the start of `range`, which has some, and gives a bit for each.
#[inline(always)]
pub(super) fn take_group(range: &mut Range<usize>) -> u8 {
    let count = range.len().min(WIDTH);
    range.start += count;
    u8::MAX >> (WIDTH - count)
}

/// The library's sort recurses, as deep as an app's depths make it.
fn shell_sort(entries: &mut [u32]) {
    for gap in [701, 301, 132, 57, 23, 10, 4, 1] {
        for end in gap..entries.len() {
            let (entry, mut at) = (entries[end], end);
            while at >= gap && entries[at - gap] > entry {
                entries[at] = entries[at - gap];
                at -= gap;
            }
            entries[at] = entry;
        }
    }
}

/// A rank for each pixel. Whatever earlier runs and tiles left there wins and loses ties as an earlier triangle should.
pub(super) struct Ranks {
    plane: HeapVec<Words>,
    /// How many triangles those had.
    ranked: i32,
}

impl Ranks {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { plane: HeapVec::new(platform), ranked: 0 }
    }

    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.plane.resize(TILE_BLOCKS, Words::default())
    }

    /// Ranks a run of so many `triangles`.
    #[inline(always)]
    pub fn begin_run(&mut self, triangles: usize, compare: Option<Compare>) -> Ranking<'_> {
        if self.ranked > i32::MAX - 2 * RUN_TRIANGLES as i32 {
            self.plane.fill(Words::default());
            self.ranked = 0;
        }
        let first = self.ranked + 1;
        self.ranked += triangles as i32;
        let (first, flip) = if compare == Some(Compare::LessEqual) { (first, 0) } else { (1 - first, -1) };
        Ranking { plane: &mut self.plane.as_chunks_mut().0[0], first, flip }
    }
}

/// Ranks rise with the order of drawing if a later triangle wins a tie, and else they fall.
pub(super) struct Ranking<'a> {
    pub plane: &'a mut Plane,
    first: i32,
    /// All ones if they fall.
    flip: i32,
}

impl Ranking<'_> {
    /// The rank of the triangle at `place` in the run.
    #[inline(always)]
    pub fn of(&self, place: u16) -> i32 {
        (i32::from(place) ^ self.flip) + self.first
    }

    /// The ranks of the triangles at `places`, which are some.
    #[inline(always)]
    pub fn ranks_of(&self, places: Range<usize>) -> Range<i32> {
        let (first, last) = (self.of(places.start as u16), self.of((places.end - 1) as u16));
        first.min(last)..first.max(last) + 1
    }

    /// The place of the triangle with `rank`.
    #[inline(always)]
    pub fn place(&self, rank: i32) -> u16 {
        ((rank - self.first) ^ self.flip) as u16
    }

    #[inline(always)]
    pub fn later_wins_ties(&self) -> bool {
        self.flip == 0
    }

    pub fn reborrow(&mut self) -> Ranking<'_> {
        Ranking { plane: self.plane, ..*self }
    }

    /// The place of the triangle that each pixel of `block` shows, if that is of this run.
    #[inline(always)]
    pub fn places<S: Lanes>(&self, simd: S, block: u8) -> I32<S> {
        (simd.load_int(&self.plane[usize::from(block)]) - self.first) ^ self.flip
    }
}

/// Where a fragment's `depth` beats the `old` one. It wins ties in the lanes of the mask `ties`.
#[inline(always)]
pub(super) fn wins<S: Lanes>(depth: I32<S>, old: I32<S>, ties: I32<S>) -> I32<S> {
    old.gt(depth + ties)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_end_up_sorted() {
        let mut random = fastrand::Rng::with_seed(1);
        for len in [0, 1, 5, 60, RUN_TRIANGLES] {
            let mut entries: Vec<_> = (0..len).map(|_| random.u32(..1000)).collect();
            let mut expected = entries.clone();
            expected.sort();
            shell_sort(&mut entries);
            assert_eq!(entries, expected);
        }
    }
}
