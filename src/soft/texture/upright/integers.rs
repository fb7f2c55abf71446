//! The linear filter of an upright tap, for the readers that filter in integers.
//!
//! One pass loads and decodes each row of texels that the cell touches, and the next weighs two of those for each line.

use super::columns::Columns;
use super::strip::{MOST_ROWS, Strip};
use crate::soft::convert::words::{self, with_size};
use crate::soft::grid::{interleave, pair};
use crate::soft::simd::{I32, Lanes, SharedRow, VECTORS, WIDTH, Words, apart};
use crate::soft::texture::address;
use crate::soft::texture::job::{Job, Note};
use crate::soft::texture::read::{Reader, bytes};

/// `rows` count from the first of the `strip`, and `fractions` tell how far each pixel is past its lower left texel.
#[inline(always)]
pub(super) fn filter<S: Lanes>(job: &Job<S>, columns: &Columns<S>, strip: Strip, rows: I32<S>, fractions: [I32<S>; 2]) {
    let simd = job.simd;
    apart!(simd.confined(load(job, columns, strip)));
    if fractions[1].gt(0).any() {
        apart!(simd.confined(weigh(job, rows, fractions, true)));
    } else {
        apart!(simd.confined(weigh(job, rows, fractions, false)));
    }
}

/// It has a vector for each slot, with the left and the right texel's number in each lane.
#[inline(always)]
fn decoded<'a, S: Lanes>(job: &Job<'a, S>, row: u32) -> SharedRow<'a> {
    job.nth_note(Note::Words, (row % MOST_ROWS) as usize)
}

#[inline(always)]
fn load<S: Lanes>(job: &Job<S>, columns: &Columns<S>, strip: Strip) {
    let (simd, reader, room) = (job.simd, job.texture.reader, &mut Words::default());
    let fields = if reader == Reader::Short { bytes::fields(job) } else { [(0, 0); 4] };
    with_size!(simd, 1 << job.texture.texel_shift, [1, 2] else 4, |size| {
        macro_rules! each_row {
            (|$bytes:ident| $halves:expr) => {
                for row in 0..strip.rows.min(MOST_ROWS) {
                    let $bytes = strip.row(row, size);
                    let halves: [I32<S>; 2] = $halves;
                    let slots = match size {
                        1 => [halves[0]; 4],
                        2 => bytes::split_short(halves[0], &fields),
                        _ => bytes::split_four(halves, reader == Reader::Srgb),
                    };
                    let count = if size == 1 { 1 } else { slots.len() };
                    for slot in 0..count {
                        decoded(job, row).set_int(slot, slots[slot]);
                    }
                }
            };
        }
        if columns.are_near() {
            each_row!(|bytes| {
                let bytes = &bytes[..(WIDTH + 1) * size];
                let (left, right) = (words::eight(simd, size, bytes)[0], words::eight(simd, size, &bytes[size..])[0]);
                [columns.pick(left.pair_with(right)), columns.pick(left.shr_unsigned(16) | right & pair(0, -1))]
            });
        } else if size == 4 {
            let places = strip.places::<S, 8>(columns, size, room);
            each_row!(|bytes| bytes::halves_of(places.moved_to(bytes).pairs()));
        } else {
            let places = strip.places::<S, 4>(columns, size, room);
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
            let [left, right] = interleave(sums[0], sums[1]);
            results[slot].set(first, left.to_float() * scales[slot]);
            results[slot].set(first + 1, right.to_float() * scales[slot]);
        }
    }
}
