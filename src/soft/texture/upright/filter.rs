//! The linear filter of an upright tap, for the readers that filter in integers.
//!
//! One pass loads and decodes each row of texels that the cell touches, and the next weighs two of those for each line.

use super::blocks;
use super::lines::Lines;
use crate::soft::convert::words::{self, with_size};
use crate::soft::grid::pair;
use crate::soft::simd::{I32, Lanes, SharedRow, VECTORS, Words, apart};
use crate::soft::texture::address;
use crate::soft::texture::job::{Job, Note};
use crate::soft::texture::read::{Reader, bytes};
use crate::soft::texture::unit::Level;

/// Enough for a picture of half the size.
const MOST_ROWS: u32 = 16;

/// From the column and the row of each lower left texel, and how far the pixel is past them. Tells whether it could.
#[inline(always)]
pub(super) fn tap<S: Lanes>(
    job: &Job<S>,
    level: &Level,
    texels: &[u8],
    [columns, rows]: [I32<S>; 2],
    fractions: [I32<S>; 2],
) -> bool {
    let simd = job.simd;
    let [first, .., last] = rows.words().0;
    let (lowest, spanned) = (first.min(last), first.abs_diff(last));
    let rows = rows - lowest.cast_signed();
    // A row without weight may be past the level, and is not loaded.
    let reached = rows - fractions[1].gt(0);
    let count = spanned + 1 + u32::from(reached.gt(spanned.cast_signed()).any());
    let is_ordered = !(rows | (simd.int(spanned.cast_signed()) - rows)).any();
    if !is_ordered || count > MOST_ROWS || !job.texture.reader.filters_in_integers() {
        return false;
    }
    let Some(lines) = Lines::new(job, level, texels, columns).filter(Lines::are_between_ends) else { return false };
    apart!(simd.outlined({
        apart!(simd.confined(load(job, &lines, lowest, count)));
        if fractions[1].gt(0).any() {
            apart!(simd.confined(weigh(job, rows, fractions, true)));
        } else {
            apart!(simd.confined(weigh(job, rows, fractions, false)));
        }
    }));
    true
}

/// It has a vector for each slot, with the left and the right texel's number in each lane.
#[inline(always)]
fn decoded<'a, S: Lanes>(job: &Job<'a, S>, row: u32) -> SharedRow<'a> {
    job.nth_note(Note::Words, (row % MOST_ROWS) as usize)
}

/// Decodes `count` rows from the `lowest` on.
#[inline(always)]
fn load<S: Lanes>(job: &Job<S>, lines: &Lines<S>, lowest: u32, count: u32) {
    let (simd, reader, room) = (job.simd, job.texture.reader, &mut Words::default());
    let fields = if reader == Reader::Short { bytes::fields(job) } else { [(0, 0); 4] };
    with_size!(simd, 1 << job.texture.texel_shift, [1, 2] else 4, |size| {
        macro_rules! each_row {
            (|$bytes:ident| $halves:expr) => {
                for row in 0..count {
                    let $bytes = lines.row(lowest + row, size);
                    let halves: [I32<S>; 2] = $halves;
                    let slots = match size {
                        1 => [halves[0]; 4],
                        2 => bytes::split_short(halves[0], &fields),
                        _ => bytes::split_four(halves, reader == Reader::Srgb),
                    };
                    for slot in 0..if size == 1 { 1 } else { 4 } {
                        decoded(job, row).set_int(slot, slots[slot]);
                    }
                }
            };
        }
        if lines.are_near {
            each_row!(|bytes| {
                let (left, right) = (words::eight(simd, size, bytes)[0], words::eight(simd, size, &bytes[size..])[0]);
                [lines.pick(left.pair_with(right)), lines.pick(left.shr_unsigned(16) | right & pair(0, -1))]
            });
        } else if size == 4 {
            let places = lines.places::<8>(size, room);
            each_row!(|bytes| bytes::halves_of(places.moved_to(bytes).pairs()));
        } else {
            let places = lines.places::<4>(size, room);
            each_row!(|bytes| {
                let both = places.moved_to(bytes).words();
                [if size == 1 { bytes::widen_two(both) } else { both }; 2]
            });
        }
    });
}

/// `rows` count from the first that was loaded. Unless it `mixes_rows`, the upper ones have no weight.
#[inline(always)]
fn weigh<S: Lanes>(job: &Job<S>, rows: I32<S>, [across, up]: [I32<S>; 2], mixes_rows: bool) {
    let (simd, results, scales) = (job.simd, job.slots, job.texture.scales);
    let (rows, up) = (rows.words().0, (up | up << 16).words().0);
    let columns = address::column_weights(across);
    let has_more = job.texture.reader != Reader::OneByte;
    let wanted = [job.wants(0), has_more && job.wants(1), has_more && job.wants(2), has_more && job.wants(3)];
    for first in (0..VECTORS).step_by(2) {
        let mut weights = [[columns; 2]; 2];
        for line in (0..2).filter(|_| mixes_rows) {
            weights[line] = address::row_weights(columns, simd.int(up[first + line].cast_signed()));
        }
        for slot in 0..4 {
            if !wanted[slot] {
                continue;
            }
            let mut sums = [columns; 2];
            for line in 0..2 {
                let row = rows[first + line];
                sums[line] = decoded(job, row).get_int(simd, slot).dot_16(weights[line][0]);
                if mixes_rows {
                    sums[line] = sums[line] + decoded(job, row + 1).get_int(simd, slot).dot_16(weights[line][1]);
                }
            }
            let [left, right] = blocks(sums[0], sums[1]);
            results[slot].set(first, left.to_float() * scales[slot]);
            results[slot].set(first + 1, right.to_float() * scales[slot]);
        }
    }
}
