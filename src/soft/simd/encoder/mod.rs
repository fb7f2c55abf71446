//! x86-64 code that is made at run time, and is safe whatever it is made of.
//!
//! A [`Writer`] knows only the vector [`Operation`]s, on registers, rows, prepared words and its table of constants, and
//! jumps to its own labels. It gives no code that has an illegal form, or a jump back that is not paid for. It notes the
//! last row and the last word that it has named, and [`Code`] runs only over so many. No constant of a shader becomes
//! part of an instruction, and the code uses no stack.

mod operation;
mod writer;

use core::ops::Range;

pub(crate) use operation::{Fused, Operation, Term};
pub(crate) use writer::{Constant, Label, Operand, Register, Writer};

use super::{Lanes, Level, Row, RowId, TooSmall, VECTORS, Words};
use crate::mem::{HeapVec, InstalledCode};

/// How many registers of each row the code works on at once. Fewer would wait for each other's results.
pub(crate) const PARTS: usize = 4;

/// An instruction set that the processor has, and that code can be written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Encoding {
    avx2: bool,
}

impl Encoding {
    pub fn of(level: Level) -> Option<Self> {
        match level {
            Level::Portable => None,
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            Level::Neon(_) => None,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Sse2(_) | Level::Avx2(_) => Some(Self { avx2: matches!(level, Level::Avx2(_)) }),
        }
    }

    pub fn is_avx2(self) -> bool {
        self.avx2
    }

    fn register_bytes(self) -> usize {
        if self.avx2 { 32 } else { 16 }
    }
}

/// A place at which [`Code`] can be entered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Function(u32);

/// A function, and the groups that it still has to work on.
#[derive(Clone, Debug)]
pub(crate) struct Continuation {
    function: Function,
    groups: Range<usize>,
}

/// Functions that work on one *group* of lanes after another: [`PARTS`] registers of each row.
pub(crate) struct Code {
    installed: InstalledCode,
    encoding: Encoding,
    /// Where each [`Function`] starts.
    entries: HeapVec<u32>,
    constants: HeapVec<Words>,
    last_row: RowId,
    last_word: u32,
}

impl Code {
    /// A function that pauses gives the count of its groups in so many bits, and an entry above them.
    const GROUP_BITS: u32 = 8;

    /// The vectors of a group, if the code is for the registers of `S`.
    #[inline(always)]
    pub const fn group<S: Lanes>() -> usize {
        PARTS * S::SPAN / VECTORS
    }

    /// Whether it uses the registers of `S`, which are all that the kernel saves.
    #[inline(always)]
    pub fn suits<S: Lanes>(&self, _: S) -> bool {
        S::IN_REGISTERS && self.encoding.register_bytes() * PARTS == Self::group::<S>() * size_of::<Words>()
    }

    /// The start of `function`, for each group that has any of `vectors`.
    #[inline(always)]
    pub fn start<S: Lanes>(function: Function, vectors: Range<usize>) -> Continuation {
        Continuation { function, groups: vectors.start / Self::group::<S>()..vectors.end.div_ceil(Self::group::<S>()) }
    }

    /// Each repeated round of a loop takes its cost off `allowance`. Once that is negative, this gives where to go on.
    #[inline(always)]
    pub fn run<S: Lanes>(
        &self,
        simd: S,
        Continuation { function, groups }: Continuation,
        rows: &mut [Row],
        words: &[u32],
        allowance: &mut i64,
    ) -> Result<Option<Continuation>, TooSmall> {
        let has_room = usize::from(self.last_row) < rows.len()
            && (self.last_word as usize) < words.len()
            && groups.end <= VECTORS / Self::group::<S>()
            && self.suits(simd);
        let &entry = self.entries.get(function.0 as usize).filter(|_| has_room).ok_or(TooSmall)?;
        if groups.is_empty() {
            return Ok(None);
        }
        let rows = rows.as_mut_ptr().cast::<Words>().wrapping_add(groups.start * Self::group::<S>());
        let entry = self.installed.start().wrapping_add(entry as usize);

        #[repr(C)]
        struct Returned {
            allowance: i64,
            pause: u32,
        }
        #[cfg(target_arch = "x86_64")]
        type Entry = extern "sysv64" fn(*mut Words, *const u32, i64, *const Words, u32) -> Returned;
        // No other processor has an encoding, and so none has code.
        #[cfg(not(target_arch = "x86_64"))]
        type Entry = extern "C" fn(*mut Words, *const u32, i64, *const Words, u32) -> Returned;
        // SAFETY: the writer made a function of this type there, from instructions that the processor has. It touches
        // only those groups of each row up to the last, reads only words up to the last, and keeps the saved registers.
        let entry = unsafe { core::mem::transmute::<*const u8, Entry>(entry) };
        let returned = entry(rows, words.as_ptr(), *allowance, self.constants.as_ptr(), groups.len() as u32);
        *allowance = returned.allowance;
        let (entry, left) = (returned.pause >> Self::GROUP_BITS, returned.pause as usize % (1 << Self::GROUP_BITS));
        Ok((left > 0).then_some(Continuation { function: Function(entry), groups: groups.end - left..groups.end }))
    }
}
