//! Vectors of eight lanes, on whatever instructions the processor has.
//!
//! Lane code is written once, generic over [`Lanes`], with the types [`F32`] and [`I32`]. A value of a `Lanes` type is
//! proof that its instructions exist, so all of that code is safe. [`Level::dispatch`] enters it.
//!
//! Only the entry points are compiled for AVX2. Whatever they call must be `#[inline(always)]`, closures too, or be
//! wrapped in [`Lanes::outlined`]: anywhere else each operation would become a call.
//!
//! The kernel archive is built for size. There no loop is vectorised, only plain counted ones are unrolled, `map` on an
//! array may stay a call, and `zip` with one goes through the stack, so hot code spells those out.

#![allow(unsafe_code)]

mod bytecode;
pub(crate) mod encoder;
mod gather;
#[cfg(any(
    all(target_arch = "aarch64", target_feature = "neon"),
    all(target_arch = "x86_64", target_feature = "sse2")
))]
mod intrinsics;
mod lanes;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
mod operands;
mod portable;
mod prefetch;
mod rows;
mod small_float;
mod vector;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

pub(crate) use bytecode::{Bytecode, Decoder, MOST_ROWS, MOST_WORDS, Names};
pub(crate) use gather::{BatchPlaces, Places, RowPlaces, transpose};
pub(crate) use lanes::Lanes;
pub(crate) use operands::{OperandIds, Operands, VectorRange};
pub(crate) use portable::Portable;
pub(crate) use prefetch::{CACHE_LINE, prefetch};
pub(crate) use rows::{LANES, Row, RowId, SharedArray, SharedRow, SharedRows, VECTORS};
pub(crate) use vector::{F32, I32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::platform::Simd;

/// [`Lanes::outlined`], [`Lanes::confined`] or [`Lanes::briefly`] of an expression.
/// [`Lanes::outlined_on`] and [`Lanes::confined_on`] take the name of their argument first, and all else by value.
macro_rules! apart {
    ($simd:ident.$method:ident($argument:ident, $work:expr)) => {
        $simd.$method(
            $argument,
            #[inline(always)]
            move |$argument| $work,
        )
    };
    ($simd:ident.$method:ident($work:expr)) => {
        $simd.$method(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use apart;

/// The lanes of one vector.
pub(crate) const WIDTH: usize = 8;

/// A vector in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, align(32))]
pub(crate) struct Words(pub [u32; WIDTH]);

/// Code was given fewer rows or words than it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooSmall;

/// The numbers of the bits that are set, from the lowest.
pub(crate) struct Bits(pub u32);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = core::num::NonZero::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lowest as usize)
    }
}

/// Work that can be compiled for each instruction set.
pub(crate) trait Vectorized {
    type Output;

    /// Must be `#[inline(always)]`.
    fn run<S: Lanes>(self, simd: S) -> Self::Output;
}

/// An instruction set that may be used.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Level {
    Portable,
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Sse2(x86::Sse2),
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2(x86::Avx2),
    #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
    Neon(neon::Neon),
}

impl Level {
    /// The best that the processor has, up to `cap`.
    pub fn detect(cap: Simd) -> Self {
        match cap {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Simd::Sse2 | Simd::Neon => Self::Sse2(x86::Sse2),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Simd::Avx2 => x86::Avx2::detect().map_or(Self::Sse2(x86::Sse2), Self::Avx2),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Simd::Sse2 | Simd::Avx2 | Simd::Neon => Self::Neon(neon::Neon),
            _ => Self::Portable,
        }
    }

    /// Runs `task` on this instruction set.
    #[inline(always)]
    pub fn dispatch<K: Vectorized>(self, task: K) -> K::Output {
        match self {
            // A kernel that is built with SSE2 or NEON has it in all its code, and is spared another copy of ours.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2", not(any(test, feature = "std"))))]
            Self::Portable => x86::Sse2.enter(task),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", not(any(test, feature = "std"))))]
            Self::Portable => neon::Neon.enter(task),
            #[cfg(any(
                test,
                feature = "std",
                not(any(
                    all(target_arch = "x86_64", target_feature = "sse2"),
                    all(target_arch = "aarch64", target_feature = "neon")
                ))
            ))]
            Self::Portable => Portable.enter(task),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Sse2(simd) => simd.enter(task),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx2(simd) => simd.enter(task),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Self::Neon(simd) => simd.enter(task),
        }
    }

    /// Each level that this processor can run.
    #[cfg(test)]
    pub fn all() -> [Self; 3] {
        [Simd::Portable, Simd::Sse2, Simd::Avx2].map(Self::detect)
    }
}

#[cfg(test)]
mod tests {
    use zerocopy::IntoBytes;

    use super::*;

    /// Gives the result of each operation that must be the same at all levels.
    struct Everything([f32; 8], [f32; 8]);

    impl Vectorized for Everything {
        type Output = Vec<(&'static str, Words)>;

        fn run<S: Lanes>(self, simd: S) -> Self::Output {
            macro_rules! named {
                ($($result:expr),*) => { vec![$((stringify!($result), $result.words())),*] };
            }
            let (x, y) = (simd.floats(self.0), simd.floats(self.1));
            let (a, b, bytes) = (x.as_int(), y.as_int(), [self.0, self.1]);
            let (places, bytes) = (a & 31, bytes.as_bytes());
            named! {
                x + y, x - y, x * y, x / (y.abs() + 1.0), x.min(y), x.max(y), x.abs().sqrt(), x.floor() + 0.0,
                x.round() + 0.0, x.lt(y), x.le(y), x.eq(y), x.truncate_to_int(), x.round_to_int(), a.to_float(),
                x.dfdx(), x.dfdy(), a + b, a - b, a * b, a & b, a | b, a ^ b, a.not_and(b), a.eq(b), a.gt(b), a << 3,
                a >> 5, a.shr_unsigned(7), a.min(b), a.max(b), a.greater_16(b), a.eq_16(b), a.if_else(x.lt(y), b),
                simd.mask(a.sign_bits()), a.sub_16(b), a.min_16(b), a.max_16(b), a.if_sign_else(b, b + 1),
                a.mul_high_unsigned_16(b), a.dot_16(b), a.shr_16(3),
                (a >> 15).pack_16(b), a.pack_8(b >> 23), a.transpose_8(), a.zip_low_32(b), a.zip_high_32(b),
                a.low_halves(b), a.high_halves(b), a.swap_middle(), a.permute(b), a.shuffle_8(b), a.shuffle::<0b01_11_00_10>(b),
                a.add_8(b), a.add_saturating_8(b), a.sub_saturating_8(b), a.min_unsigned_8(b), a.max_unsigned_8(b),
                a.equal_8(b), a.zip_low_8(b), a.zip_high_8(b), a.add_16(b), a.add_saturating_16(b), a.mul_16(b),
                a.sub_saturating_16(b), a.zip_low_16(b), a.zip_high_16(b), a.shl_16(3), a.spread_top_byte(),
                simd.pack_bytes([x, y, x * 0.1, y * 0.003]),
                simd.int(a.sign_bits_8().cast_signed()), simd.widen_8(bytes.first_chunk().unwrap()),
                simd.widen_16(bytes.first_chunk().unwrap()),
                a.shuffle_16::<0b01_11_00_10>(), places.gather(bytes), places.gather2(bytes)[1],
                places.gather4(bytes)[2], I32::load_strided(simd, bytes, 3, 5).unwrap()[1]
            }
        }
    }

    #[test]
    fn all_levels_agree() {
        let numbers = [0.0, 0.5, -0.5, 1.5, -2.5, 0.3, -7.9, 255.1, 8_388_607.5, -8_388_609.0, 3e9, -1e15, 1e-9];
        for seed in 0..numbers.len().pow(2) {
            let pick =
                |start: usize, step: usize| core::array::from_fn(|at| numbers[(start + at * step) % numbers.len()]);
            let [portable, rest @ ..] =
                Level::all().map(|level| level.dispatch(Everything(pick(seed, 1), pick(seed / 13, 5))));
            for (expected, actual) in rest.iter().flat_map(|results| portable.iter().zip(results)) {
                assert_eq!(expected, actual);
            }
        }
    }

    #[test]
    fn a_gather_stays_inside_its_bytes() {
        let offsets = Portable.ints([0, 1, 4, 5, 8, -1, i32::MAX, i32::MIN]);
        let words = offsets.gather(&[1, 2, 3, 4, 5, 6, 7, 8]).to_array();
        assert_eq!(words[..3], [0x0403_0201, 0x0504_0302, 0x0807_0605]);
        assert!(words.iter().all(|word| (0..5).any(|offset| *word == 0x0403_0201 + offset * 0x0101_0101)));
        assert_eq!(offsets.gather(&[1, 2, 3]).to_array(), [0; 8]);
    }
}
