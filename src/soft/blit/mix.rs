//! Mixes whole rows, without regard to where their texels begin.

use crate::backend::{Format, TexelLayout};
use crate::soft::convert::bytes;
use crate::soft::simd::{I32, Lanes, Vectorized, Words};

/// What the rows hold while they are mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Parts {
    /// The source's own.
    Bytes,
    Floats,
}

impl Parts {
    pub fn for_source(source: &TexelLayout) -> Self {
        if bytes::is_linear(source) { Self::Bytes } else { Self::Floats }
    }

    pub fn layout(self, source: &TexelLayout) -> TexelLayout {
        match self {
            Self::Bytes => *source,
            Self::Floats => Format::Rgba32Float.layout(),
        }
    }

    /// A word in which each part is `weight`.
    pub fn weight(self, weight: f32) -> u32 {
        match self {
            Self::Bytes => u32::from((weight * 256.0 + 0.5) as u8) * 0x0101_0101,
            Self::Floats => weight.to_bits(),
        }
    }

    #[inline(always)]
    fn mix<S: Lanes>(self, start: I32<S>, end: I32<S>, weights: I32<S>) -> Words {
        match self {
            Self::Bytes => bytes::mix(start, end, weights & 0x00ff_00ff, weights.shr_16(8)).words(),
            Self::Floats => {
                let weights = weights.as_float();
                let rest = start.as_float() * (weights.simd().float(1.0) - weights);
                end.as_float().mul_add(weights, rest).if_else(weights.gt(0.0), start.as_float()).words()
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Weights<'a> {
    Equal(u32),
    Each(&'a [Words]),
}

/// Goes from `start` towards `end`.
pub(super) struct Mix<'a> {
    pub parts: Parts,
    pub start: &'a [Words],
    pub end: &'a [Words],
    pub weights: Weights<'a>,
    pub result: &'a mut [Words],
}

impl Vectorized for Mix<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        for (at, ((result, start), end)) in self.result.iter_mut().zip(self.start).zip(self.end).enumerate() {
            let weights = match self.weights {
                Weights::Equal(weight) => simd.int(weight.cast_signed()),
                Weights::Each(weights) => simd.load_int(&weights[at]),
            };
            *result = self.parts.mix(simd.load_int(start), simd.load_int(end), weights);
        }
    }
}

/// The mean of four rows, each at least as long as the result.
pub(super) struct Mean<'a> {
    pub parts: Parts,
    pub rows: [&'a [u8]; 4],
    pub result: &'a mut [Words],
}

impl Vectorized for Mean<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        for (at, result) in self.result.iter_mut().enumerate() {
            let mut values = [simd.int(0); 4];
            for row in 0..4 {
                values[row] = simd.load_unaligned(&self.rows[row].as_chunks::<{ size_of::<Words>() }>().0[at]);
            }
            let [a, b, c, d] = values;
            *result = match self.parts {
                Parts::Bytes => bytes::mean(values).words(),
                Parts::Floats => (((a.as_float() + b.as_float()) + (c.as_float() + d.as_float())) * 0.25).words(),
            };
        }
    }
}
