//! From texels in memory to a vector for each of their words, and back. Only their size matters.

use zerocopy::{IntoBytes, transmute};

use super::codec::TexelWords;
use crate::soft::simd::{I32, LANES, Lanes, VECTORS, WIDTH, Words, apart, transpose};

pub(in crate::soft) const MOST_TEXEL_BYTES: usize = 16;

/// The texels in half a vector.
const HALF: usize = WIDTH / 2;

/// Runs `$work` with `$name` as a constant for the usual sizes of texels, each in a loop of its own. After `else`
/// comes the only other size, if there is but one.
macro_rules! with_size {
    ($simd:ident, $size:expr, [$($usual:literal),*] else $last:literal, |$name:ident| $work:expr) => {
        match $size {
            $($usual => apart!($simd.confined({
                let $name: usize = $usual;
                $work
            })),)*
            _ => apart!($simd.confined({
                let $name: usize = $last;
                $work
            })),
        }
    };
    ($simd:ident, $size:expr, [$($usual:literal),*], |$name:ident| $work:expr) => {
        match $size {
            $($usual => apart!($simd.confined({
                let $name: usize = $usual;
                $work
            })),)*
            $name => apart!($simd.outlined($work)),
        }
    };
}
pub(in crate::soft) use with_size;

#[inline(always)]
pub(super) fn chunk<const N: usize>(bytes: &[u8], start: usize) -> &[u8; N] {
    &bytes[start..start + N].as_chunks().0[0]
}

/// The words of the first eight texels of `size` bytes.
#[inline(always)]
pub(in crate::soft) fn eight<S: Lanes>(simd: S, size: usize, bytes: &[u8]) -> [I32<S>; 4] {
    let (bytes, zero) = (&bytes[..WIDTH * size], simd.int(0));
    let (first, second) = bytes.split_at(HALF * size);
    macro_rules! part {
        ($number:literal) => {
            simd.halves(chunk(first, 16 * $number), chunk(second, 16 * $number))
        };
    }
    match size {
        1 => [simd.widen_8(chunk(bytes, 0)), zero, zero, zero],
        2 => [simd.widen_16(chunk(bytes, 0)), zero, zero, zero],
        4 => [part!(0), zero, zero, zero],
        8 => [part!(0).shuffle::<0b10_00_10_00>(part!(1)), part!(0).shuffle::<0b11_01_11_01>(part!(1)), zero, zero],
        16 => transpose([part!(0), part!(1), part!(2), part!(3)]),
        _ => {
            let mut all = [zero; 4];
            for word in 0..size.div_ceil(4).min(4) {
                let mut lanes = Words::default();
                for lane in 0..WIDTH {
                    // The last word may reach past the four texels, so it is read from further back.
                    let start = lane % HALF * size + 4 * word;
                    let within = start.min(HALF * size - 4);
                    let bytes = chunk(if lane < HALF { first } else { second }, within);
                    lanes.0[lane] = u32::from_le_bytes(*bytes) >> (8 * (start - within));
                }
                all[word] = simd.load_int(&lanes);
            }
            all
        }
    }
}

/// The reverse of [`eight`].
#[inline(always)]
pub(in crate::soft) fn store<S: Lanes>(size: usize, words: [I32<S>; 4], bytes: &mut [u8]) {
    let ([a, b, ..], bytes) = (words, &mut bytes[..WIDTH * size]);
    let mut parts = words;
    match size {
        1 => {
            let shorts = (a & 0xff).pack_16(a).swap_middle();
            parts[0] = shorts.pack_8(shorts);
        }
        2 => parts[0] = (a << 16 >> 16).pack_16(a).swap_middle(),
        4 => {}
        8 => {
            let (low, high) = (a.zip_low_32(b), a.zip_high_32(b));
            parts = [low.low_halves(high), low.high_halves(high), a, a];
        }
        _ => {
            let texels = transpose(words);
            for lane in 0..HALF {
                let [left, right]: [[u8; 16]; 2] = transmute!(texels[lane].words());
                bytes[lane * size..][..size].copy_from_slice(&left[..size]);
                bytes[(HALF + lane) * size..][..size].copy_from_slice(&right[..size]);
            }
            return;
        }
    }
    let len = bytes.len().min(size_of::<Words>());
    for part in 0..size.div_ceil(4) {
        bytes[part * len..][..len].copy_from_slice(&parts[part].words().as_bytes()[..len]);
    }
}

/// Room for a vector of texels of any size.
type Padded = [Words; MOST_TEXEL_BYTES / 4];

#[inline(always)]
fn set_vector<S: Lanes>(size: usize, words: &mut TexelWords, vector: usize, values: [I32<S>; 4]) {
    for word in 0..size.div_ceil(4).min(4) {
        words[word].0[vector % VECTORS] = values[word].words();
    }
}

/// Loads a batch of texels of `size` bytes, or as many as `texels` has.
#[inline(always)]
pub(in crate::soft) fn load_batch<S: Lanes>(simd: S, size: usize, texels: &[u8], words: &mut TexelWords) {
    apart!(simd.outlined(with_size!(simd, size, [1, 2, 3, 4, 8, 16], |size| {
        let mut vectors = texels[..texels.len().min(LANES * size)].chunks_exact(WIDTH * size);
        let mut vector = 0;
        for texels in vectors.by_ref() {
            set_vector(size, words, vector, eight(simd, size, texels));
            vector += 1;
        }
        if !vectors.remainder().is_empty() {
            let mut padded = Padded::default();
            padded.as_mut_bytes()[..vectors.remainder().len()].copy_from_slice(vectors.remainder());
            set_vector(size, words, vector, eight(simd, size, padded.as_bytes()));
        }
    })));
}

/// Stores a batch of texels of `size` bytes, or as many as `texels` has room for.
#[inline(always)]
pub(in crate::soft) fn store_batch<S: Lanes>(simd: S, size: usize, words: &TexelWords, texels: &mut [u8]) {
    apart!(simd.outlined(with_size!(simd, size, [1, 2, 3, 4, 8, 16], |size| {
        let mut rest = &mut *texels;
        for vector in 0..VECTORS {
            let mut values = [simd.int(0); 4];
            for word in 0..size.div_ceil(4).min(4) {
                values[word] = simd.load_int(&words[word].0[vector]);
            }
            if let Some(eight) = rest.split_off_mut(..WIDTH * size) {
                store(size, values, eight);
                continue;
            }
            let mut padded = Padded::default();
            store(size, values, padded.as_mut_bytes());
            return rest.copy_from_slice(&padded.as_bytes()[..rest.len()]);
        }
    })));
}
