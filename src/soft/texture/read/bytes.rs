//! The readers that filter in integers.
//!
//! They put a channel of two neighbours in the two 16-bit parts of a lane. One multiply-add then weighs and sums both,
//! and the sum over both rows becomes a float only at the end.

use super::load::Seams;
use super::put;
use crate::soft::grid::pair;
use crate::soft::simd::{I32, Lanes, RowPlaces, SharedRow, apart};
use crate::soft::texture::address::{Footprint, WHOLE};
use crate::soft::texture::job::{Job, Note, Offsets};

const LOW_BYTES: i32 = pair(0xff, 0xff);

/// What [`from_srgb`] makes of 255.
const LINEAR_WHITE: i32 = 29651;

/// From a weighted sum of numbers up to `largest` to a colour.
const fn scale(largest: i32) -> f32 {
    1.0 / largest as f32 / WHOLE as f32
}

/// What a loop over texels of four bytes does.
#[derive(Clone, Copy)]
struct Shape<'a> {
    footprint: Footprint,
    is_srgb: bool,
    slots: usize,
    mix: Option<SharedRow<'a>>,
}

#[inline(always)]
pub(super) fn four<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let simd = job.simd;
    macro_rules! pass {
        ($footprint:expr, $slots:expr, $mix:expr) => {
            apart!(simd.confined({
                let shape = Shape { footprint: $footprint, is_srgb: false, slots: $slots, mix: $mix };
                four_bytes(job, shape, texels, offsets)
            }))
        };
    }
    macro_rules! by_results {
        ($footprint:expr) => {
            match (job.wants(3), mix) {
                (false, None) => pass!($footprint, 3, None),
                (true, None) => pass!($footprint, 4, None),
                (false, Some(mix)) => pass!($footprint, 3, Some(mix)),
                (true, Some(mix)) => pass!($footprint, 4, Some(mix)),
            }
        };
    }
    match footprint {
        Footprint::One => by_results!(Footprint::One),
        Footprint::Four => by_results!(Footprint::Four),
        Footprint::Copied => by_results!(Footprint::Copied),
        Footprint::Split => apart!(simd.outlined(pass!(Footprint::Split, 4, mix))),
    }
}

#[inline(always)]
pub(super) fn srgb<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let simd = job.simd;
    macro_rules! pass {
        ($footprint:expr) => {
            apart!(simd.confined({
                four_bytes(job, Shape { footprint: $footprint, is_srgb: true, slots: 4, mix }, texels, offsets)
            }))
        };
    }
    match footprint {
        Footprint::One => pass!(Footprint::One),
        Footprint::Four | Footprint::Split => pass!(footprint),
        Footprint::Copied => pass!(Footprint::Copied),
    }
}

#[inline(always)]
fn four_bytes<S: Lanes>(job: &Job<S>, shape: Shape, texels: &[u8], offsets: &mut Offsets) {
    let (simd, slots) = (job.simd, job.slots);
    let weights = [job.note(Note::Weights), job.nth_note(Note::Weights, 1)];
    let color_scale = if shape.is_srgb { scale(LINEAR_WHITE) } else { scale(255) };
    macro_rules! put_all {
        ($vector:expr, $sums:expr, $factor:expr) => {
            for slot in 0..4 {
                if slot < shape.slots {
                    let scale = if slot < 3 { color_scale } else { scale(255) } * $factor[slot];
                    put(slots[slot], $vector, $sums[slot].to_float(), scale, shape.mix);
                }
            }
        };
    }
    match shape.footprint {
        Footprint::One => {
            const W: f32 = WHOLE as f32;
            let places = RowPlaces::new(simd, texels, &mut offsets[..1], job.spans());
            for vector in job.vectors() {
                let words = places.get(0, vector).words();
                let alpha = words.shr_unsigned(24);
                if shape.is_srgb {
                    let ([red, blue], green) = (from_srgb(words & LOW_BYTES).unpair(), from_srgb(words >> 8 & 0xff));
                    put_all!(vector, [red, green, blue, alpha], [W; 4]);
                } else {
                    let bytes = [words & 0xff, words & 0xff00, words & 0xff_0000, alpha];
                    put_all!(vector, bytes, [W, W / 256.0, W / 65536.0, W]);
                }
            }
        }
        Footprint::Four | Footprint::Split => {
            let seams = Seams::new(job, shape.footprint, texels);
            let places = RowPlaces::new(simd, texels, offsets, job.spans());
            for vector in job.vectors() {
                let (steps, mut sums) = (seams.steps(simd, vector, 4), [simd.int(0); 4]);
                for row in 0..2 {
                    // From two whole texels to their first halves and their second halves.
                    let [low, high] = seams.pairs(places.get(row, vector), steps);
                    let (low, high) = (low.shuffle_16::<0b11_01_10_00>(), high.shuffle_16::<0b11_01_10_00>());
                    let halves = [low.shuffle::<0b10_00_10_00>(high), low.shuffle::<0b11_01_11_01>(high)];
                    sums = add_row(sums, halves, weights[row].get_int(simd, vector), shape.is_srgb);
                }
                put_all!(vector, sums, [1.0; 4]);
            }
        }
        Footprint::Copied => {
            let places = RowPlaces::new(simd, texels, &mut offsets[..1], job.spans());
            for vector in job.vectors() {
                let [a, b, c, d] = places.get(0, vector).four_words();
                let lower = add_row([simd.int(0); 4], [a, b], weights[0].get_int(simd, vector), shape.is_srgb);
                let sums = add_row(lower, [c, d], weights[1].get_int(simd, vector), shape.is_srgb);
                put_all!(vector, sums, [1.0; 4]);
            }
        }
    }
}

/// Adds a pair of texels to the sum of each channel, from the `first` two bytes of both and from their `second` two.
#[inline(always)]
fn add_row<S: Lanes>(sums: [I32<S>; 4], [first, second]: [I32<S>; 2], weights: I32<S>, is_srgb: bool) -> [I32<S>; 4] {
    let mut color = [first & LOW_BYTES, first.shr_16(8), second & LOW_BYTES];
    if is_srgb {
        color = [from_srgb(color[0]), from_srgb(color[1]), from_srgb(color[2])];
    }
    [
        sums[0] + color[0].dot_16(weights),
        sums[1] + color[1].dot_16(weights),
        sums[2] + color[2].dot_16(weights),
        sums[3] + second.shr_16(8).dot_16(weights),
    ]
}

/// Takes the byte in each 16-bit part off the sRGB curve: its straight start, and a fit to the rest, which is good to
/// a seventh of the step between bytes.
#[inline(always)]
fn from_srgb<S: Lanes>(bytes: I32<S>) -> I32<S> {
    const fn both(value: i32) -> i32 {
        pair(value, value)
    }
    let past_the_line = bytes.sub_saturating_16(both(11)) << 8;
    let mut bend = bytes.simd().int(both(14867)).sub_16(past_the_line.mul_high_unsigned_16(both(3281)));
    bend = bend.mul_high_unsigned_16(past_the_line) + both(18858);
    bend = bend.mul_high_unsigned_16(past_the_line) + both(64);
    bend.mul_high_unsigned_16(past_the_line) + bytes.mul_16(both(9))
}

#[inline(always)]
pub(super) fn one<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let simd = job.simd;
    match (footprint, mix) {
        (Footprint::One, _) => apart!(simd.confined({
            let (result, places) = (job.slots[0], RowPlaces::new(simd, texels, &mut offsets[..1], job.spans()));
            for vector in job.vectors() {
                put(result, vector, (places.get(0, vector).words() & 0xff).to_float(), 1.0 / 255.0, mix);
            }
        })),
        (Footprint::Four, None) => apart!(simd.confined(one_byte(job, Footprint::Four, texels, offsets, None))),
        _ => apart!(simd.confined(one_byte(job, footprint, texels, offsets, mix))),
    }
}

#[inline(always)]
fn one_byte<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let (simd, result, seams) = (job.simd, job.slots[0], Seams::new(job, footprint, texels));
    let weights = [job.note(Note::Weights), job.nth_note(Note::Weights, 1)];
    let places = RowPlaces::new(simd, texels, offsets, job.spans());
    for vector in job.vectors() {
        let (steps, mut sum) = (seams.steps(simd, vector, 1), simd.int(0));
        for row in 0..2 {
            let both = seams.narrow(places.get(row, vector), steps, 1) & 0xffff;
            sum = sum + ((both | both << 8) & LOW_BYTES).dot_16(weights[row].get_int(simd, vector));
        }
        put(result, vector, sum.to_float(), scale(255), mix);
    }
}

/// Filters texels of sixteen bits.
#[inline(always)]
pub(super) fn short<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let (simd, seams) = (job.simd, Seams::new(job, footprint, texels));
    let pairs = [job.note(Note::Words), job.nth_note(Note::Words, 1)];
    let weights = [job.note(Note::Weights), job.nth_note(Note::Weights, 1)];
    let places = RowPlaces::new(simd, texels, offsets, job.spans());
    for vector in job.vectors() {
        let steps = seams.steps(simd, vector, 2);
        for (row, pairs) in pairs.iter().enumerate() {
            pairs.set_int(vector, seams.narrow(places.get(row, vector), steps, 2));
        }
    }
    for (slot, channel) in job.texture.descriptor.format.layout().channels.into_iter().enumerate() {
        let Some(channel) = channel.filter(|_| job.wants(slot)) else { continue };
        let (result, largest) = (job.slots[slot], channel.mask().cast_signed());
        for vector in job.vectors() {
            let mut sum = simd.int(0);
            for row in 0..2 {
                let numbers = pairs[row].get_int(simd, vector).shr_16(channel.offset.into()) & pair(largest, largest);
                sum = sum + numbers.dot_16(weights[row].get_int(simd, vector));
            }
            put(result, vector, sum.to_float(), scale(largest), mix);
        }
    }
}
