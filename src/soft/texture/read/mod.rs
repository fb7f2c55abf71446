//! Loads the texels of a tap, decodes them and sums them. A format's layout picks its reader.

#![expect(clippy::needless_range_loop, reason = "only counted loops are sure to be unrolled")]

pub(super) mod bytes;
pub(super) mod fields;
pub(super) mod load;
mod shadow;

use super::address::Footprint;
use super::job::{Job, Note, Offsets};
use crate::backend::{Encoding, TexelLayout};
use crate::csir::Scalar;
use crate::soft::simd::{F32, Lanes, SharedRow, apart};

/// How texels are read. A reader has up to four *slots*, which are the channels unless it says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reader {
    /// Four bytes from 0 to 1, filtered in integers. Each is the slot of its position.
    FourBytes,
    /// The same, with the first three on the sRGB curve.
    Srgb,
    /// One byte from 0 to 1, filtered in integers.
    OneByte,
    /// Sixteen bits of fields from 0 to 1, filtered in integers.
    Short,
    /// Fields of any encoding, filtered in floats.
    Fields,
    /// The same, for texels of four bytes that no spare bytes follow.
    Unpadded,
    /// Depth, compared with a reference.
    Shadow,
}

impl Reader {
    pub fn of(layout: &TexelLayout, compares: bool) -> Self {
        let are_bytes = layout.channels.iter().flatten().all(|channel| channel.bits == 8 && channel.offset % 8 == 0);
        match (layout.encoding, layout.bytes) {
            _ if compares => Self::Shadow,
            (Encoding::Unorm, 1) => Self::OneByte,
            (Encoding::Unorm, 2) => Self::Short,
            (Encoding::Unorm, 4) if are_bytes => Self::FourBytes,
            (Encoding::Srgb, _) => Self::Srgb,
            (Encoding::Unorm | Encoding::Snorm | Encoding::Float, _)
            | (Encoding::SharedExponent | Encoding::Uint | Encoding::Int, _) => Self::Fields,
        }
    }

    pub fn has_four_bytes(self) -> bool {
        matches!(self, Self::FourBytes | Self::Srgb)
    }

    pub fn filters_in_integers(self) -> bool {
        matches!(self, Self::FourBytes | Self::Srgb | Self::OneByte | Self::Short)
    }

    /// If it does, what turns the weighted sum of each slot into a colour.
    pub fn scales(self, layout: &TexelLayout) -> [f32; 4] {
        match self {
            Self::Short => layout.channels.map(|channel| bytes::scale(channel.map_or(1, |it| it.mask().cast_signed()))),
            _ => bytes::scales(self == Self::Srgb),
        }
    }

    /// The slot of a `channel`, if the layout has it.
    pub fn slot(self, layout: &TexelLayout, channel: usize) -> Option<u8> {
        let stored = layout.channels[channel]?;
        Some(if self.has_four_bytes() { stored.offset / 8 } else { channel as u8 })
    }
}

/// Sets the wanted slots to what a tap reads, or with a `mix` replaces that share of them.
#[inline(always)]
pub(super) fn tap<S: Lanes>(
    job: &Job<S>,
    footprint: Footprint,
    texels: &[u8],
    offsets: &mut Offsets,
    mix: Option<SharedRow>,
) {
    let simd = job.simd;
    if footprint == Footprint::One && job.texture.reader == Reader::FourBytes && mix.is_none() {
        return apart!(simd.confined(bytes::nearest_four(job, texels, offsets)));
    }
    if footprint == Footprint::One {
        apart!(simd.confined(load::one(job, texels, offsets)));
        return decode_one(job, mix);
    }
    match job.texture.reader {
        Reader::FourBytes => bytes::four(job, footprint, texels, offsets, mix),
        Reader::Srgb => apart!(simd.outlined_on(job, bytes::srgb(job, footprint, texels, offsets, mix))),
        Reader::OneByte => apart!(simd.outlined_on(job, bytes::one(job, footprint, texels, offsets, mix))),
        Reader::Short => apart!(simd.outlined_on(job, bytes::short(job, footprint, texels, offsets, mix))),
        Reader::Fields | Reader::Unpadded => fields::filter(job, footprint, texels, offsets, mix),
        Reader::Shadow => apart!(simd.outlined_on(job, shadow::read(job, footprint, texels, offsets, mix))),
    }
}

/// The same for a tap of one texel, whose words are noted.
#[inline(always)]
pub(super) fn decode_one<S: Lanes>(job: &Job<S>, mix: Option<SharedRow>) {
    let simd = job.simd;
    match job.texture.reader {
        Reader::OneByte if mix.is_none() => apart!(simd.confined(bytes::decode_one(job, None))),
        _ => decode_any(job, mix),
    }
}

#[inline(always)]
fn decode_any<S: Lanes>(job: &Job<S>, mix: Option<SharedRow>) {
    let simd = job.simd;
    apart!(simd.outlined_on(
        job,
        match job.texture.reader {
            Reader::FourBytes => apart!(simd.confined(bytes::decode_four(job, false, mix))),
            Reader::Srgb => apart!(simd.confined(bytes::decode_four(job, true, mix))),
            Reader::OneByte => apart!(simd.confined(bytes::decode_one(job, mix))),
            Reader::Short | Reader::Fields | Reader::Unpadded => fields::decode(job, false, mix),
            Reader::Shadow => apart!(simd.confined(shadow::compare_one(job, mix))),
        }
    ));
}

/// Gives the border the weight that the taps have left.
#[inline(always)]
pub(super) fn border<S: Lanes>(job: &Job<S>) {
    let (simd, texture, mix) = (job.simd, job.texture, job.note(Note::Mix));
    for vector in job.vectors() {
        mix.set(vector, simd.float(1.0) - job.note(Note::Total).get(simd, vector));
    }
    let layout = texture.descriptor.format.layout();
    for (channel, bits) in border_bits(&layout, texture.sampler.border).into_iter().enumerate() {
        let Some(slot) = texture.reader.slot(&layout, channel).map(usize::from) else { continue };
        for vector in job.vectors() {
            let mut value = simd.float(f32::from_bits(bits));
            if texture.reader == Reader::Shadow {
                value = shadow::compare(job, value, vector);
            }
            put_any(job.slots[slot % 4], vector, value, Some(mix));
        }
    }
}

/// The border's colour, as if it were a texel.
#[inline(never)]
fn border_bits(layout: &TexelLayout, border: [f32; 4]) -> [u32; 4] {
    let bits = border.map(|component| match layout.encoding.scalar() {
        Scalar::Float => component.to_bits(),
        Scalar::Int => (component as i32).cast_unsigned(),
        _ => component as u32,
    });
    let texel = &mut [0; 16];
    layout.encode(bits, texel);
    layout.decode(texel)
}

/// Puts a finite `value` times `scale` in a row, or mixes that into it.
#[inline(always)]
fn put<S: Lanes>(row: SharedRow, vector: usize, value: F32<S>, scale: f32, mix: Option<SharedRow>) {
    let simd = value.simd();
    let Some(mix) = mix else { return row.set(vector, value * scale) };
    let before = row.get(simd, vector);
    row.set(vector, value.mul_sub(scale, before).mul_add(mix.get(simd, vector), before));
}

/// The same for any bits, as they are. What has no weight does not count, even if it is infinite or an integer.
#[inline(always)]
fn put_any<S: Lanes>(row: SharedRow, vector: usize, value: F32<S>, mix: Option<SharedRow>) {
    let simd = value.simd();
    let Some(mix) = mix else { return row.set(vector, value) };
    let (before, share) = (row.get(simd, vector), mix.get(simd, vector));
    let both = value.mul_add(share, before * (simd.float(1.0) - share));
    row.set(vector, value.if_else(share.ge(1.0), both.if_else(share.gt(0.0), before)));
}
