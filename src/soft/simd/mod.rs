//! Vectors of eight lanes, on whatever instructions the processor has.
//!
//! Lane code is written once, generic over [`Lanes`], with the types [`F32`] and [`I32`]. A value of a `Lanes` type is
//! proof that its instructions exist, so all of that code is safe. [`Level::dispatch`] enters it.
//!
//! Only the entry points are compiled for AVX2. Whatever they call must be `#[inline(always)]`, closures too, or be
//! wrapped in [`Lanes::outlined`]: anywhere else each operation would become a call.

#![allow(unsafe_code)]

mod gather;
mod lanes;
mod portable;
mod vector;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod x86;

pub(crate) use gather::transpose;
pub(crate) use lanes::Lanes;
pub(crate) use portable::Portable;
pub(crate) use vector::{F32, I32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::platform::Simd;

/// The lanes of one vector.
pub(crate) const WIDTH: usize = 8;

/// A vector in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, align(32))]
pub(crate) struct Words(pub [u32; WIDTH]);

/// Work that can be compiled for each instruction set.
pub(crate) trait Kernel {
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
}

impl Level {
    /// The best that the processor has, up to `cap`. In a virtual machine this takes microseconds: keep the result.
    pub fn detect(cap: Simd) -> Self {
        match cap {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Simd::Sse2 => Self::Sse2(x86::Sse2),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Simd::Avx2 => x86::Avx2::detect().map_or(Self::Sse2(x86::Sse2), Self::Avx2),
            _ => Self::Portable,
        }
    }

    /// Runs `kernel` on this instruction set.
    #[inline(always)]
    pub fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        #[inline(always)]
        fn enter<S: Lanes, K: Kernel>(simd: S, kernel: K) -> K::Output {
            simd.outlined(
                #[inline(always)]
                || kernel.run(simd),
            )
        }
        match self {
            Self::Portable => enter(Portable, kernel),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Sse2(simd) => enter(simd, kernel),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Self::Avx2(simd) => enter(simd, kernel),
        }
    }

    /// Each level that this processor can run.
    #[cfg(test)]
    pub fn all() -> [Self; 3] {
        [Simd::Portable, Simd::Sse2, Simd::Avx2].map(Self::detect)
    }
}
