//! The linear filter of an upright tap, for the readers that filter in integers.
//!
//! One pass loads and decodes each row of texels that the cell touches, and the next weighs two of those for each line.

use super::columns::{Columns, with_next_tile};
use crate::soft::convert::words::{self, with_size};
use crate::soft::grid::{interleave, pair};
use crate::soft::simd::{I32, Lanes, Places, SharedRow, VECTORS, WIDTH, Words, apart};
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
    let (simd, columns) = (job.simd, Columns::new(columns));
    let [first, .., last] = rows.words().0;
    let (lowest, spanned) = (first.min(last), first.abs_diff(last));
    let (rows, rightmost) = (rows - lowest.cast_signed(), columns.steps.words().0[WIDTH - 1]);
    let out_of_order = rows
        | (simd.int(spanned.cast_signed()) - rows)
        | columns.steps
        | (simd.int(rightmost.cast_signed()) - columns.steps);
    if out_of_order.any() || spanned + 2 > MOST_ROWS || !job.texture.reader.filters_in_integers() {
        return false;
    }
    let mixes_rows = fractions[1].gt(0).any();
    let height = (level.size >> 16).cast_unsigned();
    let count = (spanned + 1 + u32::from(mixes_rows)).min(height - lowest);
    let start = columns.row_starts(job, level, simd.int(lowest.cast_signed())).words().0[0];
    let (shift, reach) = (job.texture.texel_shift, rightmost as usize);
    let pitch = (level.size as usize & 0xffff) << shift;
    let len = (count as usize - 1) * pitch + ((reach + WIDTH + 1) << shift);
    let Some(bytes) = texels.get(start as usize..start as usize + len) else { return false };
    let strip = Strip { bytes, pitch, rows: count, reach };
    apart!(simd.confined(load(job, &columns, strip)));
    if mixes_rows {
        apart!(simd.confined(weigh(job, rows, fractions, true)));
    } else {
        apart!(simd.confined(weigh(job, rows, fractions, false)));
    }
    true
}

/// The texels that a cell touches.
#[derive(Clone, Copy)]
struct Strip<'a> {
    /// From its first, to more than a vector of texels past its last.
    bytes: &'a [u8],
    pitch: usize,
    rows: u32,
    /// How many texels the last column is from the first.
    reach: usize,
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
                    let $bytes = with_next_tile(&strip.bytes[row as usize * strip.pitch..], size);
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
            let places = Places::<S, 8>::new(&strip.bytes[..strip.reach * size + 8], columns.steps << 2, room).held();
            each_row!(|bytes| bytes::halves_of(places.moved_to(bytes).pairs()));
        } else {
            let places = Places::<S, 4>::new(&strip.bytes[..strip.reach * size + 4], columns.steps << size.ilog2(), room).held();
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
