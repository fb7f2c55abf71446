//! The reader for any layout. One pass loads the texels' words, and then one for each channel decodes and mixes them.

use super::load::{Seams, unzip};
use super::{Reader, put_any};
use crate::backend::{Channel, Encoding, TexelLayout};
use crate::soft::grid::pair;
use crate::soft::simd::{F32, I32, Lanes, RowPlaces, SharedRow, apart};
use crate::soft::texture::address::{Footprint, WHOLE};
use crate::soft::texture::job::{Job, Note, Offsets};

/// One word of a texel, and the first of the slots that are taken from it at once.
#[derive(Clone, Copy)]
pub(in crate::soft::texture) struct Field {
    pub word: usize,
    pub slot: usize,
}

/// A loop over the words of a field, which is compiled for each encoding. `decode` gives the values in one.
pub(in crate::soft::texture) trait FieldLoop<S: Lanes> {
    fn floats<const N: usize>(&self, field: Field, decode: impl Fn(I32<S>) -> [F32<S>; N]);

    /// They are never filtered.
    #[inline(always)]
    fn integers(&self, _field: Field, _decode: impl Fn(I32<S>) -> [F32<S>; 1]) {}
}

/// Goes a `share` of the way from `start` to `end`. Without a share, `end` must be finite.
#[inline(always)]
pub(in crate::soft::texture) fn between<S: Lanes>(start: F32<S>, end: F32<S>, share: F32<S>) -> F32<S> {
    end.mul_add(share, start * (share.simd().float(1.0) - share))
}

#[inline(always)]
pub(super) fn filter<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let simd = job.simd;
    apart!(simd.outlined_on(job, {
        load_four(job, 1 << job.texture.texel_shift, Seams::new(job, footprint, texels), texels, offsets)
    }));
    apart!(simd.outlined_on(job, decode(job, true, mix)));
}

/// From the noted words of one texel, or of four if it `filters`, to the wanted slots.
#[inline(always)]
pub(super) fn decode<S: Lanes>(job: &Job<S>, filters: bool, mix: Option<SharedRow>) {
    each_field(job, &Tap { job, filters, mix });
}

/// Has `work` take each field that has a wanted slot.
#[inline(always)]
pub(in crate::soft::texture) fn each_field<S: Lanes>(job: &Job<S>, work: &impl FieldLoop<S>) {
    let layout = job.texture.descriptor.format.layout();
    let has_halves = layout.encoding == Encoding::Float && layout.channels[0].is_some_and(|red| red.bits == 16);
    for slot in 0..4 {
        let is_wanted =
            if has_halves { slot % 2 == 0 && (job.wants(slot) || job.wants(slot + 1)) } else { job.wants(slot) };
        if let Some(channel) = layout.channels[slot].filter(|_| is_wanted) {
            one_field(job.simd, work, layout.encoding, channel, slot);
        }
    }
}

#[inline(always)]
fn one_field<S: Lanes>(simd: S, work: &impl FieldLoop<S>, encoding: Encoding, channel: Channel, slot: usize) {
    let field = Field { word: usize::from(channel.offset / 32), slot };
    let (offset, bits, mask) = (u32::from(channel.offset % 32), u32::from(channel.bits), channel.mask().cast_signed());
    macro_rules! each {
        ($method:ident, |$word:ident| $values:expr) => {
            apart!(simd.confined(work.$method(
                field,
                #[inline(always)]
                |$word: I32<S>| $values
            )))
        };
    }
    match (encoding, bits) {
        (Encoding::Uint, _) => each!(integers, |word| [(word.shr_unsigned(offset) & mask).as_float()]),
        (Encoding::Int, _) => each!(integers, |word| [(word << (32 - offset - bits) >> (32 - bits)).as_float()]),
        (Encoding::Float, 32) => each!(floats, |word| [word.as_float()]),
        (Encoding::Float, 16) => each!(floats, |word| word.unpack_halves()),
        (Encoding::Float, _) => each!(floats, |word| [(word.shr_unsigned(offset) & mask).decode_small_float(bits - 5)]),
        (Encoding::Unorm | Encoding::Srgb, _) => {
            let scale = 1.0 / mask as f32;
            each!(floats, |word| [(word.shr_unsigned(offset) & mask).to_float() * scale]);
        }
        (Encoding::Snorm, _) => {
            let scale = 1.0 / (mask >> 1) as f32;
            each!(floats, |word| [((word << (32 - offset - bits) >> (32 - bits)).to_float() * scale).max(-1.0)]);
        }
        (Encoding::SharedExponent, _) => each!(floats, |word| {
            let exponent = word.shr_unsigned(TexelLayout::EXPONENT.offset.into()) + (127 - 24);
            [(word.shr_unsigned(offset) & mask).to_float() * (exponent << 23).as_float()]
        }),
    }
}

/// Also notes the shares of the right texels and of the upper ones.
#[inline(always)]
fn load_four<S: Lanes>(job: &Job<S>, bytes: u32, seams: Seams, texels: &[u8], offsets: &mut Offsets) {
    let simd = job.simd;
    macro_rules! each {
        (|$places:ident, $steps:ident| $load:expr) => {
            apart!(simd.confined({
                let places = RowPlaces::new(simd, texels, offsets, job.spans());
                for vector in job.vectors() {
                    let ($steps, [has_right, has_upper]) = (seams.steps(simd, vector, bytes), note_shares(job, vector));
                    for row in 0..2 {
                        let has_row = if row == 0 { simd.int(-1) } else { has_upper };
                        let $places = places.get(row, vector);
                        let [left, right] = $load;
                        note_texel(job, 2 * row, vector, left, has_row);
                        note_texel(job, 2 * row + 1, vector, right, has_row & has_right);
                    }
                }
            }))
        };
    }
    match bytes {
        ..=2 => each!(|places, steps| {
            let both = seams.narrow(places, steps, bytes);
            [[both], [both.shr_unsigned(8 * bytes)]]
        }),
        _ if job.texture.reader == Reader::Unpadded => each!(|places, steps| {
            [[places.words()], [(places.offsets() + steps.unwrap_or(simd.int(4))).gather(texels)]]
        }),
        3..=4 => each!(|places, steps| {
            let [left, right] = unzip(seams.pairs(places, steps));
            [[left], [right]]
        }),
        5..=8 => each!(|places, steps| {
            let [a, b, c, d] = places.four_words();
            [[a, b], if let Some(steps) = steps { (places.offsets() + steps).gather2(texels) } else { [c, d] }]
        }),
        _ => each!(|places, steps| {
            [places.four_words(), (places.offsets() + steps.unwrap_or(simd.int(16))).gather4(texels)]
        }),
    }
}

/// Takes the two shares, in 256ths, out of the four weights of a `vector`. Gives the masks of the lanes that have any.
#[inline(always)]
fn note_shares<S: Lanes>(job: &Job<S>, vector: usize) -> [I32<S>; 2] {
    const STEP: i32 = WHOLE / 256;
    let lower = job.note(Note::Weights).get_int(job.simd, vector);
    let upper = job.nth_note(Note::Weights, 1).get_int(job.simd, vector);
    // The upper weights were rounded down.
    let shares = [(lower + upper) >> 16, (upper.dot_16(pair(1, 1)) + STEP / 2) & -STEP];
    for axis in 0..2 {
        job.nth_note(Note::Shares, axis).set(vector, shares[axis].to_float() * (1.0 / WHOLE as f32));
    }
    [shares[0].gt(0), shares[1].gt(0)]
}

/// A texel becomes zeros where it has no weight, since an infinite one would make the sum NaN.
#[inline(always)]
pub(in crate::soft::texture) fn note_texel<S: Lanes, const N: usize>(
    job: &Job<S>,
    corner: usize,
    vector: usize,
    texel: [I32<S>; N],
    has_weight: I32<S>,
) {
    for word in 0..N {
        job.texel_word(corner, word).set_int(vector, texel[word] & has_weight);
    }
}

/// From the noted words of a tap to its slots.
struct Tap<'a, S> {
    job: &'a Job<'a, S>,
    filters: bool,
    mix: Option<SharedRow<'a>>,
}

impl<S: Lanes> Tap<'_, S> {
    /// For a tap of one texel.
    #[inline(always)]
    fn copy<const N: usize>(&self, Field { word, slot }: Field, decode: impl Fn(I32<S>) -> [F32<S>; N]) {
        let (job, words, mix) = (self.job, self.job.texel_word(0, word), self.mix);
        let results = [job.slots[slot % 4], job.slots[(slot + 1) % 4]];
        for vector in job.vectors() {
            let values = decode(words.get_int(job.simd, vector));
            for at in 0..N {
                put_any(results[at], vector, values[at], mix);
            }
        }
    }
}

impl<S: Lanes> FieldLoop<S> for Tap<'_, S> {
    #[inline(always)]
    fn integers(&self, field: Field, decode: impl Fn(I32<S>) -> [F32<S>; 1]) {
        self.copy(field, decode);
    }

    #[inline(always)]
    fn floats<const N: usize>(&self, field @ Field { word, slot }: Field, decode: impl Fn(I32<S>) -> [F32<S>; N]) {
        if !self.filters {
            return self.copy(field, decode);
        }
        let (job, simd, mix) = (self.job, self.job.simd, self.mix);
        let results = [job.slots[slot % 4], job.slots[(slot + 1) % 4]];
        for vector in job.vectors() {
            let (across, up) =
                (job.note(Note::Shares).get(simd, vector), job.nth_note(Note::Shares, 1).get(simd, vector));
            let mut rows = [[across; N]; 2];
            for row in 0..2 {
                let left = decode(job.texel_word(2 * row, word).get_int(simd, vector));
                let right = decode(job.texel_word(2 * row + 1, word).get_int(simd, vector));
                for at in 0..N {
                    rows[row][at] = between(left[at], right[at], across);
                }
            }
            for at in 0..N {
                put_any(results[at], vector, between(rows[0][at], rows[1][at], up), mix);
            }
        }
    }
}
