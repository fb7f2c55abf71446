//! The reader for any layout. One pass loads the texels' words, and then one for each channel decodes and sums them.

use super::load::{Seams, unzip};
use super::{Reader, put_any};
use crate::backend::{Channel, Encoding, TexelLayout};
use crate::soft::simd::{F32, I32, Lanes, RowPlaces, SharedRow, apart};
use crate::soft::texture::address::{Footprint, WHOLE};
use crate::soft::texture::job::{Job, Note, Offsets};

#[inline(always)]
pub(super) fn filter<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let (simd, seams) = (job.simd, Seams::new(job, footprint, texels));
    apart!(simd.outlined_on(job, load_four(job, 1 << job.texture.texel_shift, seams, texels, offsets)));
    decode(job, true, mix);
}

/// From the noted words of one texel, or of four if it `filters`, to the wanted slots.
#[inline(always)]
pub(super) fn decode<S: Lanes>(job: &Job<S>, filters: bool, mix: Option<SharedRow>) {
    let layout = job.texture.descriptor.format.layout();
    let has_halves = layout.encoding == Encoding::Float && layout.channels[0].is_some_and(|red| red.bits == 16);
    for slot in 0..4 {
        let is_wanted =
            if has_halves { slot % 2 == 0 && (job.wants(slot) || job.wants(slot + 1)) } else { job.wants(slot) };
        if let Some(channel) = layout.channels[slot].filter(|_| is_wanted) {
            let pass = Pass { job, word: usize::from(channel.offset / 32), slot, filters, mix };
            pass.decode(layout.encoding, channel);
        }
    }
}

/// Also notes the weights as floats.
#[inline(always)]
fn load_four<S: Lanes>(job: &Job<S>, bytes: u32, seams: Seams, texels: &[u8], offsets: &mut Offsets) {
    let simd = job.simd;
    macro_rules! each {
        (|$places:ident, $steps:ident| $load:expr) => {
            apart!(simd.confined({
                let places = RowPlaces::new(simd, texels, offsets, job.spans());
                for row in 0..2 {
                    for vector in job.vectors() {
                        let ($places, $steps) = (places.get(row, vector), seams.steps(simd, vector, bytes));
                        let weights = job.nth_note(Note::Weights, row).get_int(simd, vector);
                        let [left, right] = $load;
                        note_texel(job, 2 * row, vector, left, weights & 0xffff);
                        note_texel(job, 2 * row + 1, vector, right, weights.shr_unsigned(16));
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

/// A texel without weight becomes zeros, since an infinite one would make the sum NaN.
#[inline(always)]
fn note_texel<S: Lanes, const N: usize>(
    job: &Job<S>,
    corner: usize,
    vector: usize,
    texel: [I32<S>; N],
    weight: I32<S>,
) {
    job.nth_note(Note::FloatWeights, corner).set(vector, weight.to_float() * (1.0 / WHOLE as f32));
    for word in 0..N {
        job.texel_word(corner, word).set_int(vector, texel[word] & weight.gt(0));
    }
}

/// From one word of the texels to the slots that it holds.
struct Pass<'a, S> {
    job: &'a Job<'a, S>,
    word: usize,
    /// The first of them.
    slot: usize,
    filters: bool,
    mix: Option<SharedRow<'a>>,
}

impl<S: Lanes> Pass<'_, S> {
    #[inline(always)]
    fn decode(&self, encoding: Encoding, channel: Channel) {
        let simd = self.job.simd;
        let (offset, bits, mask) =
            (u32::from(channel.offset % 32), u32::from(channel.bits), channel.mask().cast_signed());
        macro_rules! each {
            ($method:ident, |$word:ident| $values:expr) => {
                apart!(simd.confined(self.$method(
                    #[inline(always)]
                    |$word: I32<S>| $values
                )))
            };
        }
        match (encoding, bits) {
            (Encoding::Uint, _) => each!(copy, |word| [(word.shr_unsigned(offset) & mask).as_float()]),
            (Encoding::Int, _) => each!(copy, |word| [(word << (32 - offset - bits) >> (32 - bits)).as_float()]),
            (Encoding::Float, 32) => each!(sum, |word| [word.as_float()]),
            (Encoding::Float, 16) => each!(sum, |word| word.unpack_halves()),
            (Encoding::Float, _) => {
                each!(sum, |word| [(word.shr_unsigned(offset) & mask).decode_small_float(bits - 5)])
            }
            (Encoding::Unorm | Encoding::Srgb, _) => {
                let scale = 1.0 / mask as f32;
                each!(sum, |word| [(word.shr_unsigned(offset) & mask).to_float() * scale]);
            }
            (Encoding::Snorm, _) => {
                let scale = 1.0 / (mask >> 1) as f32;
                each!(sum, |word| [((word << (32 - offset - bits) >> (32 - bits)).to_float() * scale).max(-1.0)]);
            }
            (Encoding::SharedExponent, _) => each!(sum, |word| {
                let exponent = word.shr_unsigned(TexelLayout::EXPONENT.offset.into()) + (127 - 24);
                [(word.shr_unsigned(offset) & mask).to_float() * (exponent << 23).as_float()]
            }),
        }
    }

    /// For a tap of one texel.
    #[inline(always)]
    fn copy<const N: usize>(&self, decode: impl Fn(I32<S>) -> [F32<S>; N]) {
        let (job, words, mix) = (self.job, self.job.texel_word(0, self.word), self.mix);
        let results = [job.slots[self.slot % 4], job.slots[(self.slot + 1) % 4]];
        for vector in job.vectors() {
            let values = decode(words.get_int(job.simd, vector));
            for at in 0..N {
                put_any(results[at], vector, values[at], mix);
            }
        }
    }

    #[inline(always)]
    fn sum<const N: usize>(&self, decode: impl Fn(I32<S>) -> [F32<S>; N]) {
        if !self.filters {
            return self.copy(decode);
        }
        let (job, simd, word, mix) = (self.job, self.job.simd, self.word, self.mix);
        let results = [job.slots[self.slot % 4], job.slots[(self.slot + 1) % 4]];
        for vector in job.vectors() {
            let mut sums = [simd.float(0.0); N];
            for corner in 0..4 {
                let values = decode(job.texel_word(corner, word).get_int(simd, vector));
                let weight = job.nth_note(Note::FloatWeights, corner).get(simd, vector);
                for at in 0..N {
                    sums[at] = if corner == 0 { values[at] * weight } else { values[at].mul_add(weight, sums[at]) };
                }
            }
            for at in 0..N {
                put_any(results[at], vector, sums[at], mix);
            }
        }
    }
}
