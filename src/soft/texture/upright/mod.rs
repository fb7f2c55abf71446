//! Taps of a cell that lies upright on its texture, as in any pass over a whole picture.
//!
//! There the first coordinate depends on a pixel's column alone, and the second on its row. So one vector has the
//! addresses of all columns, another those of all rows, and each row of texels is loaded once. The coordinates
//! themselves tell whether that holds, whatever the shader did to get them. Results have the bits of any other tap.
//!
//! A *line* is a vector with one row of the cell, in the order of [`COLUMNS`].

mod filter;
mod lines;

use lines::Lines;

use super::address::{self, FRACTION, Footprint};
use super::job::Job;
use super::read;
use super::unit::Level;
use crate::backend::{Filter, Wrap};
use crate::soft::grid::pair;
use crate::soft::simd::{I32, Lanes, SharedRow, VECTORS, WIDTH, apart};

/// The column in each lane of a line. In this order, two lines become two blocks within each half.
const COLUMNS: [i32; WIDTH] = [0, 1, 4, 5, 2, 3, 6, 7];

/// The left and the right block of two lines.
#[inline(always)]
fn blocks<S: Lanes>(lower: I32<S>, upper: I32<S>) -> [I32<S>; 2] {
    [lower.shuffle::<0b01_00_01_00>(upper), lower.shuffle::<0b11_10_11_10>(upper)]
}

/// A quick test of the first two arguments, which nearly all other batches fail.
#[inline(always)]
pub(super) fn is_likely<S: Lanes>(job: &Job<S>) -> bool {
    let (across, up) = (job.operands.argument(0), job.operands.argument(1));
    across.words(0)[0] == across.words(VECTORS - 2)[2] && up.words(0)[0] == up.words(1)[5] && job.is_whole()
}

/// The first argument of each column and the second of each row, if each pixel has those.
#[inline(always)]
fn separate<S: Lanes>(simd: S, across: SharedRow, up: SharedRow) -> Option<[I32<S>; 2]> {
    let [columns, _] = blocks(across.get_int(simd, 0), across.get_int(simd, 1));
    let of_columns = blocks(columns, columns);
    let mut differences = simd.int(0);
    for row in 0..VECTORS / 2 {
        let first = up.words(2 * row);
        let [of_rows, _] = blocks(simd.int(first[0].cast_signed()), simd.int(first[2].cast_signed()));
        for side in 0..2 {
            let vector = 2 * row + side;
            differences = differences | across.get_int(simd, vector) ^ of_columns[side];
            differences = differences | up.get_int(simd, vector) ^ of_rows;
        }
    }
    let lower_rows = up.get_int(simd, 0).shuffle::<0b10_00_10_00>(up.get_int(simd, 2));
    let upper_rows = up.get_int(simd, 4).shuffle::<0b10_00_10_00>(up.get_int(simd, 6));
    if differences.eq(0).all() { Some([columns, lower_rows.low_halves(upper_rows)]) } else { None }
}

/// Sets the wanted slots to a tap in one `level` of a 2D texture, if it is upright. Tells whether it has.
#[inline(always)]
pub(super) fn sample<S: Lanes>(job: &Job<S>, level: &Level, filter: Filter, texels: &[u8]) -> bool {
    let (simd, operands) = (job.simd, job.operands);
    let Some(coordinates) = apart!(simd.confined(separate(simd, operands.argument(0), operands.argument(1)))) else {
        return false;
    };
    let footprint = if filter == Filter::Linear { Footprint::Four } else { Footprint::One };
    let sizes = simd.int(level.size).unpair();
    let mut numbers = sizes;
    let mut fractions = [simd.int(0); 2];
    let mut outside = simd.int(0);
    for axis in 0..2 {
        let repeats = job.texture.sampler.wrap[axis] == Wrap::Repeat;
        let shift = address::shift(simd, job.lookup.offset[axis], footprint);
        let position = address::position(coordinates[axis].as_float(), (sizes[axis] << 16).to_float(), shift, repeats);
        numbers[axis] = (position >> 16) + (sizes[axis] & position >> 31);
        fractions[axis] = position & if filter == Filter::Linear { FRACTION } else { 0 };
        // What follows the last texel is the first, which no line has.
        outside = outside | numbers[axis] | (sizes[axis] - 1 - numbers[axis] + fractions[axis].gt(0));
    }
    if outside.any() {
        return false;
    }
    if (fractions[0] | fractions[1]).gt(0).any() {
        return apart!(simd.confined(filter::tap(job, level, texels, numbers, fractions)));
    }
    apart!(simd.confined(one_texel(job, level, texels, numbers)))
}

/// The same for texels by their numbers, if all lie inside the `level`.
#[inline(always)]
pub(super) fn fetch<S: Lanes>(job: &Job<S>, level: &Level, texels: &[u8]) -> bool {
    let (simd, operands) = (job.simd, job.operands);
    let Some(mut numbers) = apart!(simd.confined(separate(simd, operands.argument(0), operands.argument(1)))) else {
        return false;
    };
    let lasts = simd.int(level.size - pair(1, 1)).unpair();
    let mut outside = simd.int(0);
    for axis in 0..2 {
        numbers[axis] = numbers[axis] + i32::from(job.lookup.offset[axis]);
        outside = outside | numbers[axis] | (lasts[axis] - numbers[axis]);
    }
    !outside.any() && apart!(simd.confined(one_texel(job, level, texels, numbers)))
}

#[inline(always)]
fn one_texel<S: Lanes>(job: &Job<S>, level: &Level, texels: &[u8], [columns, rows]: [I32<S>; 2]) -> bool {
    let simd = job.simd;
    let Some(lines) = Lines::new(job, level, texels, columns) else { return false };
    let is_loaded = apart!(simd.outlined(lines.note_texels(job, rows)));
    if is_loaded {
        read::decode_one(job, None);
    }
    is_loaded
}
