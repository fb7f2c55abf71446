//! The readers that filter in integers.
//!
//! They put a channel of two neighbours in the two 16-bit parts of a lane. One multiply-add then weighs and sums both,
//! and the sum over both rows becomes a float only at the end.

use super::load::{Seams, unzip};
use super::put;
use crate::soft::convert::bytes::{LINEAR_WHITE, from_srgb};
use crate::soft::grid::pair;
use crate::soft::simd::{I32, Lanes, RowPlaces, SharedRow, apart};
use crate::soft::texture::address::{Footprint, WHOLE};
use crate::soft::texture::job::{Job, Note, Offsets};

const LOW_BYTES: i32 = pair(0xff, 0xff);

/// From a weighted sum of numbers up to `largest` to a colour.
pub(super) const fn scale(largest: i32) -> f32 {
    1.0 / largest as f32 / WHOLE as f32
}

/// That for each of four bytes.
#[inline(always)]
pub(super) const fn scales(is_srgb: bool) -> [f32; 4] {
    let color = if is_srgb { scale(LINEAR_WHITE) } else { scale(255) };
    [color, color, color, scale(255)]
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
        Footprint::One | Footprint::Four => by_results!(Footprint::Four),
        Footprint::Copied => by_results!(Footprint::Copied),
        Footprint::Split => {
            let shape = Shape { footprint: Footprint::Split, is_srgb: false, slots: 4, mix };
            apart!(simd.outlined_on(job, four_bytes(job, shape, texels, offsets)));
        }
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
        Footprint::One | Footprint::Four | Footprint::Split => pass!(footprint),
        Footprint::Copied => pass!(Footprint::Copied),
    }
}

#[inline(always)]
fn four_bytes<S: Lanes>(job: &Job<S>, shape: Shape, texels: &[u8], offsets: &mut Offsets) {
    let (simd, slots) = (job.simd, job.slots);
    let weights = [job.note(Note::Weights), job.nth_note(Note::Weights, 1)];
    macro_rules! put_all {
        ($vector:expr, $sums:expr) => {
            for slot in 0..4 {
                if slot < shape.slots {
                    put(slots[slot], $vector, $sums[slot].to_float(), scales(shape.is_srgb)[slot], shape.mix);
                }
            }
        };
    }
    match shape.footprint {
        Footprint::One | Footprint::Four | Footprint::Split => {
            let seams = Seams::new(job, shape.footprint, texels);
            let places = RowPlaces::new(simd, texels, offsets, job.spans());
            for vector in job.vectors() {
                let (steps, mut sums) = (seams.steps(simd, vector, 4), [simd.int(0); 4]);
                for row in 0..2 {
                    let halves = halves_of(seams.pairs(places.get(row, vector), steps));
                    sums = add_row(sums, halves, weights[row].get_int(simd, vector), shape.is_srgb);
                }
                put_all!(vector, sums);
            }
        }
        Footprint::Copied => {
            let places = RowPlaces::new(simd, texels, &mut offsets[..1], job.spans());
            for vector in job.vectors() {
                let [a, b, c, d] = places.get(0, vector).four_words();
                let lower = add_row([simd.int(0); 4], [a, b], weights[0].get_int(simd, vector), shape.is_srgb);
                let sums = add_row(lower, [c, d], weights[1].get_int(simd, vector), shape.is_srgb);
                put_all!(vector, sums);
            }
        }
    }
}

/// For a tap of one texel of four bytes, whose word is noted.
#[inline(always)]
pub(super) fn decode_four<S: Lanes>(job: &Job<S>, is_srgb: bool, mix: Option<SharedRow>) {
    let (simd, slots, wants_last) = (job.simd, job.slots, job.wants(3));
    for vector in job.vectors() {
        put_four(&slots, wants_last, vector, job.texel_word(0, 0).get_int(simd, vector), is_srgb, mix);
    }
}

/// The same for the texel at the first offset, straight from the `texels`.
#[inline(always)]
pub(super) fn nearest_four<S: Lanes>(job: &Job<S>, texels: &[u8], offsets: &mut Offsets) {
    let (simd, slots, wants_last) = (job.simd, job.slots, job.wants(3));
    let places = RowPlaces::new(simd, texels, &mut offsets[..1], job.spans());
    for vector in job.vectors() {
        put_four(&slots, wants_last, vector, places.get(0, vector).words(), false, None);
    }
}

/// Gives one `vector` of the `slots` the bytes of `words`.
#[inline(always)]
pub(in crate::soft::texture) fn put_four<S: Lanes>(
    slots: &[SharedRow; 4],
    wants_last: bool,
    vector: usize,
    words: I32<S>,
    is_srgb: bool,
    mix: Option<SharedRow>,
) {
    let (mut numbers, mut units) = ([words & 0xff, words & 0xff00, words & 0xff_0000], [1.0, 256.0, 65536.0]);
    if is_srgb {
        [numbers[0], numbers[2]] = from_srgb(words & LOW_BYTES).unpair();
        numbers[1] = from_srgb(words >> 8 & 0xff);
        units = [1.0; 3];
    }
    for slot in 0..3 {
        put(slots[slot], vector, numbers[slot].to_float(), scales(is_srgb)[slot] * (WHOLE as f32 / units[slot]), mix);
    }
    if wants_last {
        put(slots[3], vector, words.shr_unsigned(24).to_float(), 1.0 / 255.0, mix);
    }
}

/// The same for a texel of one byte.
#[inline(always)]
pub(super) fn decode_one<S: Lanes>(job: &Job<S>, mix: Option<SharedRow>) {
    let (simd, result) = (job.simd, job.slots[0]);
    for vector in job.vectors() {
        put(result, vector, (job.texel_word(0, 0).get_int(simd, vector) & 0xff).to_float(), 1.0 / 255.0, mix);
    }
}

/// From pairs of whole texels to the first two bytes of both, and their second two.
#[inline(always)]
pub(in crate::soft::texture) fn halves_of<S: Lanes>([low, high]: [I32<S>; 2]) -> [I32<S>; 2] {
    unzip([low.shuffle_16::<0b11_01_10_00>(), high.shuffle_16::<0b11_01_10_00>()])
}

/// From those to the pair of numbers in each slot.
#[inline(always)]
pub(in crate::soft::texture) fn split_four<S: Lanes>([first, second]: [I32<S>; 2], is_srgb: bool) -> [I32<S>; 4] {
    let [a, b, c, d] = [first & LOW_BYTES, first.shr_16(8), second & LOW_BYTES, second.shr_16(8)];
    if is_srgb { [from_srgb(a), from_srgb(b), from_srgb(c), d] } else { [a, b, c, d] }
}

/// The two low bytes of each lane, as a pair.
#[inline(always)]
pub(in crate::soft::texture) fn widen_two<S: Lanes>(words: I32<S>) -> I32<S> {
    let both = words & 0xffff;
    (both | both << 8) & LOW_BYTES
}

/// Where each channel of a texel of sixteen bits starts, and its mask as a pair.
pub(in crate::soft::texture) type Fields = [(u32, i32); 4];

#[inline(always)]
pub(in crate::soft::texture) fn fields<S: Lanes>(job: &Job<S>) -> Fields {
    let (channels, mut fields) = (job.texture.descriptor.format.layout().channels, [(0, 0); 4]);
    for slot in 0..4 {
        if let Some(channel) = channels[slot] {
            fields[slot] = (channel.offset.into(), pair(channel.mask().cast_signed(), channel.mask().cast_signed()));
        }
    }
    fields
}

/// From pairs of such texels to the pair of numbers in each slot.
#[inline(always)]
pub(in crate::soft::texture) fn split_short<S: Lanes>(texels: I32<S>, fields: &Fields) -> [I32<S>; 4] {
    let mut slots = [texels; 4];
    for slot in 0..4 {
        let (offset, mask) = fields[slot];
        slots[slot] = texels.shr_16(offset) & mask;
    }
    slots
}

/// Adds a pair of texels to the sum of each slot, from their [`halves_of`].
#[inline(always)]
fn add_row<S: Lanes>(mut sums: [I32<S>; 4], halves: [I32<S>; 2], weights: I32<S>, is_srgb: bool) -> [I32<S>; 4] {
    let numbers = split_four(halves, is_srgb);
    for slot in 0..4 {
        sums[slot] = sums[slot] + numbers[slot].dot_16(weights);
    }
    sums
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
            let both = widen_two(seams.narrow(places.get(row, vector), steps, 1));
            sum = sum + both.dot_16(weights[row].get_int(simd, vector));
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
    for (slot, (offset, mask)) in fields(job).into_iter().enumerate().filter(|&(slot, _)| job.wants(slot)) {
        let (result, scale) = (job.slots[slot], job.texture.scales[slot]);
        for vector in job.vectors() {
            let mut sum = simd.int(0);
            for row in 0..2 {
                let numbers = pairs[row].get_int(simd, vector).shr_16(offset) & mask;
                sum = sum + numbers.dot_16(weights[row].get_int(simd, vector));
            }
            put(result, vector, sum.to_float(), scale, mix);
        }
    }
}
