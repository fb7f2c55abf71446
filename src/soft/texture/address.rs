//! Where the texels of a tap lie, and how much each counts.
//!
//! A position has 16 bits of fraction. A linear filter rounds it to 8, as GPUs do, so a pixel that lies on a texel
//! gets just that texel.

use super::coordinates::Point;
use super::copies::ENTRY_BYTES;
use super::detail::Extent;
use super::job::{Job, Note, Offsets};
use super::unit::Level;
use crate::backend::Wrap;
use crate::soft::grid::pair;
use crate::soft::simd::{F32, I32, Lanes, apart, prefetch};

/// The sum of a tap's weights.
pub(super) const WHOLE: i32 = 1 << 14;

/// A texel's side, in the fixed point of positions.
pub(super) const TEXEL: f32 = 65536.0;

/// The bits of a position that weigh texels.
pub(super) const FRACTION: i32 = 0xff00;

/// What a tap reads in each lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Footprint {
    /// The texel at the first offset.
    One,
    /// The texel at each offset, and the one after it.
    Four,
    /// The same, but [`Note::Seam`] may say that the one after it lies elsewhere.
    Split,
    /// Two entries of a copy, at the first offset.
    Copied,
}

/// Notes the offsets and the weights of a tap. Gives the least that it must read.
#[inline(always)]
pub(super) fn note<S: Lanes>(
    job: &Job<S>,
    point: &Point,
    extent: &Extent,
    footprint: Footprint,
    offsets: &mut Offsets,
) -> Footprint {
    const CLAMPS: [bool; 2] = [false; 2];
    const REPEATS: [bool; 2] = [true; 2];
    let (simd, wrap) = (job.simd, &job.texture.sampler.wrap);
    let repeats = [wrap[0] == Wrap::Repeat, wrap[1] == Wrap::Repeat];
    macro_rules! pass {
        ($footprint:expr, $repeats:expr, $level:expr) => {
            apart!(simd.confined(pass(job, point, $footprint, $repeats, $level, offsets)))
        };
    }
    macro_rules! by_footprint {
        ($repeats:expr, $level:expr) => {
            match footprint {
                Footprint::One => pass!(Footprint::One, $repeats, $level),
                Footprint::Four | Footprint::Split => pass!(Footprint::Four, $repeats, $level),
                Footprint::Copied => pass!(Footprint::Copied, $repeats, $level),
            }
        };
    }
    match (extent.shared, repeats) {
        (Some(level), CLAMPS) => return by_footprint!(CLAMPS, Some(level)),
        (Some(level), REPEATS) => return by_footprint!(REPEATS, Some(level)),
        (None, CLAMPS) => return by_footprint!(CLAMPS, None),
        (None, REPEATS) => return by_footprint!(REPEATS, None),
        _ => {}
    }
    let (shared, point) = (extent.shared, *point);
    apart!(simd.outlined_on(job, {
        if let Some(level) = shared {
            job.note(Note::Size).fill(simd.int(level.size).as_float());
            job.note(Note::Start).fill(simd.int(level.start.cast_signed()).as_float());
        }
        pass(job, &point, footprint, repeats, None, offsets)
    }))
}

/// Without a `shared` level, the notes have each lane's.
#[inline(always)]
fn pass<S: Lanes>(
    job: &Job<S>,
    point: &Point,
    footprint: Footprint,
    repeats: [bool; 2],
    shared: Option<&Level>,
    offsets: &mut Offsets,
) -> Footprint {
    let (simd, Point { at: [across, up], offset, layer }) = (job.simd, *point);
    let (shift_across, shift_up) = (shift(simd, offset[0], footprint), shift(simd, offset[1], footprint));
    let is_copy = footprint == Footprint::Copied;
    let texel_shift = if is_copy { ENTRY_BYTES.ilog2() } else { job.texture.texel_shift };
    let (sizes, starts, seams) = (job.note(Note::Size), job.note(Note::Start), job.note(Note::Seam));
    let weights = [job.note(Note::Weights), job.nth_note(Note::Weights, 1)];
    let (mut fractions, mut on_seams) = (simd.int(0), simd.int(0));
    for vector in job.vectors() {
        let (size, start) = match shared {
            Some(level) => (simd.int(level.size), simd.int(level.start.cast_signed())),
            None => (sizes.get_int(simd, vector), starts.get_int(simd, vector)),
        };
        let x = position(across.get(simd, vector), (size << 16).to_float(), shift_across, repeats[0]);
        let y = position(up.get(simd, vector), (size & pair(0, -1)).to_float(), shift_up, repeats[1]);
        let mut texel = x.shr_unsigned(16) | y & pair(0, -1);
        if repeats != [false; 2] {
            texel = texel.add_16(size & simd.int(0).greater_16(texel));
        }
        // A copy goes column by column, and has one more row.
        let rows = size.shr_unsigned(16) + i32::from(is_copy);
        let mut number = texel.dot_16(if is_copy { rows | pair(0, 1) } else { size << 16 | 1 });
        if let Some(layer) = layer {
            number = number + layer.get_int(simd, vector) * size.dot_16(rows);
        }
        offsets[0].0[vector] = ((number << texel_shift) + start).words();
        if footprint == Footprint::One {
            continue;
        }

        let (x, y) = (x & FRACTION, y & FRACTION);
        let [lower_weights, upper_weights] = row_weights(column_weights(x), y.shuffle_16::<0b10_10_00_00>());
        weights[0].set_int(vector, lower_weights);
        weights[1].set_int(vector, upper_weights);
        if is_copy {
            continue;
        }

        // A clamped position gives no weight to what lies past the edge, so only repetition needs care.
        fractions = fractions | x | y;
        number = number + (size & 0xffff);
        if repeats != [false; 2] {
            let sizes_if_last = size & texel.greater_16(size.sub_16(pair(2, 2)));
            number = number - sizes_if_last.dot_16(size << 16);
            seams.set_int(vector, sizes_if_last & 0xffff);
            on_seams = on_seams | sizes_if_last & 0xffff;
        }
        offsets[1].0[vector] = ((number << texel_shift) + start).words();
    }
    match footprint {
        Footprint::Four if !fractions.gt(0).any() => Footprint::One,
        Footprint::Four if on_seams.gt(0).any() => Footprint::Split,
        _ => footprint,
    }
}

/// The weights of the left and the right texel, as a pair, from the `fraction` of a position.
#[inline(always)]
pub(super) fn column_weights<S: Lanes>(fraction: I32<S>) -> I32<S> {
    let right = fraction.shr_unsigned(2);
    (right.simd().int(WHOLE) - right) | (right << 16)
}

/// Shares those out to the lower and the upper row. Both parts of each lane of `fractions` have the same.
#[inline(always)]
pub(super) fn row_weights<S: Lanes>(columns: I32<S>, fractions: I32<S>) -> [I32<S>; 2] {
    let upper = columns.mul_high_unsigned_16(fractions);
    [columns.sub_16(upper), upper]
}

/// Starts loading the texels for the pixels a little to the right, which are mostly shaded next. A batch reads eight
/// rows at once, which is more than the processor follows by itself.
#[inline(always)]
pub(super) fn prefetch_ahead<S: Lanes>(job: &Job<S>, texels: &[u8], offsets: &Offsets) {
    const BLOCKS_AHEAD: u32 = 6;
    // In a whole cell, blocks come two to a row.
    for span in job.spans() {
        let blocks = &offsets[0].0[span * S::SPAN..][..S::SPAN];
        let ahead = blocks[1].0[0].wrapping_sub(blocks[0].0[0]).wrapping_mul(BLOCKS_AHEAD);
        for row in 0..S::SPAN {
            let offset = blocks[row & !1].0[2 * (row % 2)].wrapping_add(ahead);
            prefetch(texels.as_ptr().addr().wrapping_add(offset as usize));
        }
    }
}

/// What to move a position by, for an `offset` in texels.
#[inline(always)]
pub(super) fn shift<S: Lanes>(simd: S, offset: i8, footprint: Footprint) -> F32<S> {
    // To the texel whose centre is before it, and half of the least step on, which rounds the fraction.
    let centre = if footprint == Footprint::One { 0 } else { 0x8000 - 0x80 };
    simd.int((i32::from(offset) << 16) - centre).to_float()
}

/// Where a coordinate lies in a level of `size`, after a move by `shift`, all in fixed point. If it `repeats`, that is
/// up to half of the size below 0.
#[inline(always)]
pub(super) fn position<S: Lanes>(at: F32<S>, size: F32<S>, shift: F32<S>, repeats: bool) -> I32<S> {
    if repeats {
        (at - at.round_small()).mul_add(size, shift).round_to_int()
    } else {
        at.mul_add(size, shift).clamp(0.0, size - TEXEL).round_to_int()
    }
}
