//! Taps of a cell that lies upright on its texture, as in any pass over a whole picture.
//!
//! There the first coordinate depends on a pixel's column alone, and the second on its row. So one vector has the
//! addresses of all columns, another those of all rows, and each row of texels is loaded once. The coordinates
//! themselves tell whether that holds, whatever the shader did to get them. Results have the bits of any other tap.
//!
//! A *line* is a vector with one row of the cell, in the order that [`interleave`] takes.

mod columns;
mod floats;
mod integers;
mod strip;

use columns::{Columns, with_next_tile};
use strip::Strip;

use super::address::{self, FRACTION, Footprint};
use super::job::{Job, Offsets};
use super::read::bytes::put_four;
use super::read::{self, Reader};
use super::unit::Level;
use crate::backend::{Filter, Wrap};
use crate::csir::Scalar;
use crate::soft::convert::words;
use crate::soft::grid::{interleave, pair};
use crate::soft::simd::{I32, Lanes, Places, SharedRow, VECTORS, WIDTH, Words, apart};

/// A quick test of the first two arguments, which nearly all other batches fail.
#[inline(always)]
pub(super) fn is_likely<S: Lanes>(job: &Job<S>) -> bool {
    let (across, up) = (job.operands.argument(0), job.operands.argument(1));
    across.words(0)[0] == across.words(VECTORS - 2)[2] && up.words(0)[0] == up.words(1)[5] && job.operands.are_whole()
}

/// The first argument of each column and the second of each row, if each pixel has those.
#[inline(always)]
fn separate<S: Lanes>(simd: S, across: SharedRow, up: SharedRow) -> Option<[I32<S>; 2]> {
    let (left, right) = (across.get_int(simd, 0), across.get_int(simd, 1));
    let [columns, above] = interleave(left, right);
    let mut differences = columns ^ above;
    for row in 1..VECTORS / 2 {
        differences = differences | across.get_int(simd, 2 * row) ^ left | across.get_int(simd, 2 * row + 1) ^ right;
    }
    // Four rows each, as the first and as the third column have them.
    let mut fours = [left; 2];
    for half in 0..2 {
        let (lower, upper) = (up.get_int(simd, 4 * half), up.get_int(simd, 4 * half + 2));
        fours[half] = lower.shuffle::<0b10_00_10_00>(upper);
        differences = differences | fours[half] ^ lower.shuffle::<0b11_01_11_01>(upper);
        differences = differences | up.get_int(simd, 4 * half + 1) ^ lower | up.get_int(simd, 4 * half + 3) ^ upper;
    }
    let rows = fours[0].low_halves(fours[1]);
    if (differences | rows ^ fours[0].high_halves(fours[1])).eq(0).all() { Some([columns, rows]) } else { None }
}

/// Sets the wanted slots to a tap in one `level` of a 2D texture, if it is upright. Tells whether it has.
#[inline(always)]
pub(super) fn sample<S: Lanes>(job: &Job<S>, level: &Level, filter: Filter, offsets: &mut Offsets) -> bool {
    let (simd, operands) = (job.simd, job.operands);
    let Some(coordinates) = apart!(simd.confined(separate(simd, operands.argument(0), operands.argument(1)))) else {
        return false;
    };
    let footprint = if filter == Filter::Linear { Footprint::Four } else { Footprint::One };
    let sizes = simd.int(level.size).unpair();
    let mut numbers = sizes;
    let mut fractions = sizes;
    for axis in 0..2 {
        let (size, offset) = (sizes[axis], job.lookup.offset[axis]);
        let repeats = job.texture.sampler.wrap[axis] == Wrap::Repeat;
        let shift = address::shift(simd, offset, footprint);
        let position = address::position(coordinates[axis].as_float(), (size << 16).to_float(), shift, repeats);
        numbers[axis] = position >> 16;
        fractions[axis] = position & if filter == Filter::Linear { FRACTION } else { 0 };
        if repeats {
            numbers[axis] = numbers[axis] + (size & position >> 31);
            // What follows the last texel is the first, which no line has.
            if (numbers[axis] | (size - 1 - numbers[axis] + fractions[axis].gt(0))).any() {
                return false;
            }
        }
    }
    if (fractions[0] | fractions[1]).gt(0).any() {
        return apart!(simd.confined(four_texels(job, level, numbers, fractions)));
    }
    apart!(simd.confined(one_texel(job, level, numbers, offsets)));
    true
}

/// The same for texels by their numbers, if all lie inside the `level`.
#[inline(always)]
pub(super) fn fetch<S: Lanes>(job: &Job<S>, level: &Level, offsets: &mut Offsets) -> bool {
    let (simd, operands) = (job.simd, job.operands);
    let Some(mut numbers) = apart!(simd.confined(separate(simd, operands.argument(0), operands.argument(1)))) else {
        return false;
    };
    let lasts = simd.int(level.size - pair(1, 1)).unpair();
    for axis in 0..2 {
        numbers[axis] = numbers[axis] + i32::from(job.lookup.offset[axis]);
        if (numbers[axis] | (lasts[axis] - numbers[axis])).any() {
            return false;
        }
    }
    apart!(simd.confined(one_texel(job, level, numbers, offsets)));
    true
}

/// From the column and the row of each lower left texel, and how far the pixel is past them. Tells whether it could.
#[inline(always)]
fn four_texels<S: Lanes>(job: &Job<S>, level: &Level, [columns, rows]: [I32<S>; 2], fractions: [I32<S>; 2]) -> bool {
    let (simd, columns) = (job.simd, Columns::new(columns));
    let Some(strip) = Strip::new(job, level, &columns, rows, fractions[1].gt(0).any()) else { return false };
    let rows = rows - strip.lowest.cast_signed();
    if job.texture.reader.filters_in_integers() {
        integers::filter(job, &columns, strip, rows, fractions);
    } else if job.texture.reader == Reader::Fields && job.texture.descriptor.format.scalar() == Scalar::Float {
        apart!(simd.outlined_on(job, floats::filter(job, &columns, strip, rows, fractions)));
    } else {
        return false;
    }
    true
}

/// Each pixel reads the texel in its column's column and its row's row.
#[inline(always)]
fn one_texel<S: Lanes>(job: &Job<S>, level: &Level, [columns, rows]: [I32<S>; 2], offsets: &mut Offsets) {
    let (simd, texels, columns) = (job.simd, job.texels.bytes, Columns::new(columns));
    let starts = columns.row_starts(job, level, rows);
    let room = &mut Words::default();
    macro_rules! each_line {
        ($size:literal) => {
            each_line!($size, |word, vector, words| job.texel_word(0, word).set_int(vector, words))
        };
        ($size:literal, |$word:ident, $vector:ident, $words:ident| $take:expr) => {
            apart!(simd.confined({
                let places = Places::<S, { WIDTH * $size }>::new(texels, starts, room);
                for first in (0..VECTORS).step_by(2) {
                    let lower = words::eight(simd, $size, with_next_tile(places.at(first), $size));
                    let upper = words::eight(simd, $size, with_next_tile(places.at(first + 1), $size));
                    for $word in 0..usize::div_ceil($size, 4) {
                        let blocks = interleave(columns.pick(lower[$word]), columns.pick(upper[$word]));
                        for side in 0..2 {
                            let ($vector, $words) = (first + side, blocks[side]);
                            $take;
                        }
                    }
                }
            }))
        };
    }
    // Eight texels of these sizes fit into an image's spare bytes.
    let are_near = columns.are_near() && job.texture.reader != Reader::Unpadded;
    match job.texture.texel_shift {
        0 if are_near => each_line!(1),
        1 if are_near => each_line!(2),
        2 if are_near && job.texture.reader == Reader::FourBytes => {
            let (slots, wants_last) = (job.slots, job.wants(3));
            return each_line!(4, |_word, vector, words| put_four(&slots, wants_last, vector, words, false, None));
        }
        2 if are_near => each_line!(4),
        3 if are_near => each_line!(8),
        shift => {
            let (starts, across) = (starts.words().0, columns.steps << shift);
            for first in (0..VECTORS).step_by(2) {
                let lower = across + starts[first].cast_signed();
                let [left, right] = interleave(lower, across + starts[first + 1].cast_signed());
                offsets[0].0[first] = left.words();
                offsets[0].0[first + 1] = right.words();
            }
            apart!(simd.outlined_on(job, read::load::one(job, texels, offsets)));
        }
    }
    read::decode_one(job, None);
}
