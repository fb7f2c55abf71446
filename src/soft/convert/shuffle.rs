//! A conversion in which each new byte is an old one or a constant, so that half a vector takes one instruction.

use zerocopy::{IntoBytes, transmute};

use super::Converter;
use crate::soft::simd::Lanes;

const HALF: usize = 16;

/// What picks no byte.
const NONE: u8 = 0x80;

#[derive(Clone, Copy, Debug)]
pub(super) struct Shuffle {
    picks: [u8; HALF],
    constant: [u8; HALF],
    /// How many texels fit into half a vector on both sides, and their bytes before and after.
    texels: u8,
    from_bytes: u8,
    to_bytes: u8,
}

impl Shuffle {
    /// For a `converter` whose channels only move, if they are whole bytes.
    pub fn of(converter: &Converter) -> Option<Self> {
        let (from_size, to_size) = (converter.from.bytes, converter.to.bytes);
        let mut sources = [None; HALF];
        for step in converter.moves {
            for (byte, mask) in (0..).zip(step.mask.to_le_bytes()).filter(|&(_, mask)| mask != 0) {
                if mask != u8::MAX || !(step.left | step.right).is_multiple_of(8) {
                    return None;
                }
                let source = 4 * step.from_word + byte + step.right / 8 - step.left / 8;
                sources[usize::from(4 * step.to_word + byte)] = Some(source);
            }
        }
        let texels = HALF as u8 / from_size.max(to_size);
        let (from_bytes, to_bytes) = (texels * from_size, texels * to_size);
        let mut shuffle = Self { picks: [NONE; HALF], constant: [0; HALF], texels, from_bytes, to_bytes };
        for at in 0..to_bytes {
            let (texel, byte) = (at / to_size, usize::from(at % to_size));
            shuffle.picks[usize::from(at)] = sources[byte].map_or(NONE, |source| texel * from_size + source);
            shuffle.constant[usize::from(at)] = converter.constant.as_bytes()[byte];
        }
        Some(shuffle)
    }

    /// Converts all but the last few texels, whose bytes it may overwrite. Gives how many it has done.
    #[inline(always)]
    pub fn run<S: Lanes>(&self, simd: S, from: &[u8], to: &mut [u8]) -> usize {
        let picks = simd.halves(&self.picks, &self.picks);
        let constant = simd.halves(&self.constant, &self.constant);
        let (from_bytes, to_bytes) = (usize::from(self.from_bytes).min(HALF), usize::from(self.to_bytes).min(HALF));
        let mut rounds = 0;
        while let Some(old) = from[2 * rounds * from_bytes..].first_chunk::<{ 2 * HALF }>()
            && let Some(new) = to[2 * rounds * to_bytes..].first_chunk_mut::<{ 2 * HALF }>()
        {
            let old = simd.halves(super::words::chunk(old, 0), super::words::chunk(old, from_bytes));
            let [low, high]: [[u8; HALF]; 2] = transmute!((old.shuffle_8(picks) | constant).words());
            new[..HALF].copy_from_slice(&low);
            new[to_bytes..][..HALF].copy_from_slice(&high);
            rounds += 1;
        }
        2 * rounds * usize::from(self.texels)
    }
}
