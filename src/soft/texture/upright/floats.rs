//! The linear filter of an upright tap, for the reader of any layout.
//!
//! Each row of texels that the cell touches is loaded, decoded and filtered across once. Each line then mixes two.

use super::columns::Columns;
use super::strip::{MOST_ROWS, Strip};
use crate::soft::grid::interleave;
use crate::soft::simd::{F32, I32, Lanes, SharedRow, VECTORS, Words, apart};
use crate::soft::texture::address::TEXEL;
use crate::soft::texture::job::{Job, Note};
use crate::soft::texture::read::fields::{self, Field, FieldLoop, between, note_texel};
use crate::soft::texture::read::load::unzip;

/// `rows` count from the first of the `strip`, and `fractions` tell how far each pixel is past its lower left texel.
#[inline(always)]
pub(super) fn filter<S: Lanes>(job: &Job<S>, columns: &Columns<S>, strip: Strip, rows: I32<S>, fractions: [I32<S>; 2]) {
    let simd = job.simd;
    apart!(simd.confined(load(job, columns, strip, fractions[0].gt(0))));
    let rows_in_strip = strip.rows.min(MOST_ROWS) as usize;
    fields::each_field(job, &Across { job, rows: rows_in_strip, shares: fractions[0].to_float() * (1.0 / TEXEL) });
    apart!(simd.confined(mix_rows(job, rows, fractions[1].to_float() * (1.0 / TEXEL))));
}

/// The words of a strip lie where a tap has those of its corners: the first eight rows in the lower ones.
#[inline(always)]
fn left_corner(row: usize) -> usize {
    row / VECTORS % 2 * 2
}

/// Where a `slot` of one `row` of texels is once it is filtered across.
#[inline(always)]
fn filtered<'a, S: Lanes>(job: &Job<'a, S>, slot: usize, row: usize) -> SharedRow<'a> {
    job.nth_note(Note::Lines, slot % 4 * 2 + row / VECTORS % 2)
}

#[inline(always)]
fn load<S: Lanes>(job: &Job<S>, columns: &Columns<S>, strip: Strip, has_right: I32<S>) {
    let (simd, size, room) = (job.simd, 1_usize << job.texture.texel_shift, &mut Words::default());
    macro_rules! each_row {
        ($reach:literal, |$places:ident, $bytes:ident| $load:expr) => {
            apart!(simd.confined({
                let $places = strip.places::<S, $reach>(columns, size, room);
                for row in 0..strip.rows.min(MOST_ROWS) {
                    let $bytes = strip.row(row, size);
                    let ([left, right], row) = ($load, row as usize);
                    note_texel(job, left_corner(row), row, left, simd.int(-1));
                    note_texel(job, left_corner(row) + 1, row, right, has_right);
                }
            }))
        };
    }
    match size {
        ..=2 => each_row!(4, |places, bytes| {
            let both = places.moved_to(bytes).words();
            [[both], [both.shr_unsigned(8 * size as u32)]]
        }),
        3..=4 => each_row!(8, |places, bytes| {
            let [left, right] = unzip(places.moved_to(bytes).pairs());
            [[left], [right]]
        }),
        5..=8 => each_row!(16, |places, bytes| {
            let [a, b, c, d] = places.moved_to(bytes).four_words();
            [[a, b], [c, d]]
        }),
        _ => each_row!(16, |places, bytes| {
            [places.moved_to(bytes).four_words(), places.moved_to(&bytes[size..]).four_words()]
        }),
    }
}

/// Filters so many `rows` across.
struct Across<'a, S: Lanes> {
    job: &'a Job<'a, S>,
    rows: usize,
    /// Those of the right texels.
    shares: F32<S>,
}

impl<S: Lanes> FieldLoop<S> for Across<'_, S> {
    #[inline(always)]
    fn floats<const N: usize>(&self, Field { word, slot }: Field, decode: impl Fn(I32<S>) -> [F32<S>; N]) {
        let Self { job, rows, shares } = *self;
        for row in 0..rows {
            let left = decode(job.texel_word(left_corner(row), word).get_int(job.simd, row));
            let right = decode(job.texel_word(left_corner(row) + 1, word).get_int(job.simd, row));
            for at in 0..N {
                filtered(job, slot + at, row).set(row, between(left[at], right[at], shares));
            }
        }
    }
}

/// `shares` has that of the upper row, for each line.
#[inline(always)]
fn mix_rows<S: Lanes>(job: &Job<S>, rows: I32<S>, shares: F32<S>) {
    let (simd, results, rows, shares) = (job.simd, job.slots, rows.words().0, shares.words().0);
    let channels = job.texture.descriptor.format.layout().channels;
    let wants = |slot: usize| job.wants(slot) && channels[slot].is_some();
    let wanted = [wants(0), wants(1), wants(2), wants(3)];
    for first in (0..VECTORS).step_by(2) {
        for slot in 0..4 {
            if !wanted[slot] {
                continue;
            }
            let mut lines = [simd.int(0); 2];
            for line in 0..2 {
                let (row, share) = (rows[first + line] as usize, simd.float(f32::from_bits(shares[first + line])));
                let lower = filtered(job, slot, row).get(simd, row);
                let upper = filtered(job, slot, row + 1).get_int(simd, row + 1) & share.gt(0.0);
                lines[line] = between(lower, upper.as_float(), share).as_int();
            }
            let [left, right] = interleave(lines[0], lines[1]);
            results[slot].set_int(first, left);
            results[slot].set_int(first + 1, right);
        }
    }
}
