//! What an instruction set provides.

use zerocopy::{Immutable, IntoBytes};

use super::{F32, I32, VECTORS, Vectorized, WIDTH, Words, apart};

/// The mask for each byte.
static MASKS: [Words; 256] = {
    let (mut masks, mut at) = ([Words([0; WIDTH]); 256], 0);
    while at < 256 * WIDTH {
        masks[at / WIDTH].0[at % WIDTH] = ((at / WIDTH) >> (at % WIDTH) & 1) as u32 * u32::MAX;
        at += 1;
    }
    masks
};

/// Declares operations that take vectors and give one.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident($($operand:ident),*);)*) => {
        $($(#[$doc])* fn $name(self, $($operand: Self::Raw),*) -> Self::Raw;)*
    };
}

/// An instruction set. Lane code makes vectors with the first few methods; [`F32`] and [`I32`] wrap the rest.
///
/// A *half* is four lanes, and a *mask* has all bits of a lane set, or none.
pub(crate) trait Lanes: Copy + Send + Sync + 'static {
    /// 256 bits, of any meaning.
    type Raw: Copy;

    /// How many vectors fill half of the registers: those of a row, or half of them.
    const SPAN: usize = 4;

    /// Whether vectors are known to live in registers, so that much unrolled code pays.
    const IN_REGISTERS: bool = true;

    /// Whether a row fits into half of the registers.
    const IS_WIDE: bool = Self::IN_REGISTERS && Self::SPAN == VECTORS;

    /// Whether [`mul_add`](Self::mul_add) and its kin round only once.
    const FUSES: bool = false;

    /// Whether [`permute`](Self::permute) and [`shuffle_8`](Self::shuffle_8) are one instruction each.
    const PERMUTES: bool = false;

    /// `value` in every lane.
    #[inline(always)]
    fn float(self, value: f32) -> F32<Self> {
        self.int(value.to_bits().cast_signed()).as_float()
    }

    /// `value` in every lane.
    #[inline(always)]
    fn int(self, value: i32) -> I32<Self> {
        I32(self.splat(value.cast_unsigned()), self)
    }

    #[cfg(test)]
    fn floats(self, lanes: [f32; 8]) -> F32<Self> {
        self.load_float(&Words(zerocopy::transmute!(lanes)))
    }

    #[inline(always)]
    fn ints(self, lanes: [i32; 8]) -> I32<Self> {
        self.load_int(&Words(zerocopy::transmute!(lanes)))
    }

    #[inline(always)]
    fn lane_numbers(self) -> I32<Self> {
        self.ints([0, 1, 2, 3, 4, 5, 6, 7])
    }

    #[inline(always)]
    fn load_float(self, words: &Words) -> F32<Self> {
        F32(self.load(words), self)
    }

    #[inline(always)]
    fn load_int(self, words: &Words) -> I32<Self> {
        I32(self.load(words), self)
    }

    #[inline(always)]
    fn halves(self, low: &[u8; 16], high: &[u8; 16]) -> I32<Self> {
        I32(self.load_halves(low, high), self)
    }

    #[inline(always)]
    fn quarters(self, quarters: [&[u8; 8]; 4]) -> I32<Self> {
        I32(self.load_quarters(quarters), self)
    }

    /// A lane for each byte.
    #[inline(always)]
    fn widen_8(self, bytes: &[u8; 8]) -> I32<Self> {
        let shorts = self.quarters([bytes, &[0; 8], bytes, &[0; 8]]).zip_low_8(self.int(0));
        shorts.zip_low_16(0).low_halves(shorts.zip_high_16(0))
    }

    /// A lane for each two bytes.
    #[inline(always)]
    fn widen_16(self, bytes: &[u8; 16]) -> I32<Self> {
        let shorts = self.halves(bytes, bytes);
        shorts.zip_low_16(0).low_halves(shorts.zip_high_16(0))
    }

    /// Eight words, wherever they lie.
    #[inline(always)]
    fn load_unaligned<T: IntoBytes + Immutable, const N: usize>(self, items: &[T; N]) -> I32<Self> {
        const { assert!(size_of::<[T; N]>() == size_of::<Words>()) };
        // SAFETY: `Raw` is 32 bytes of plain data, and so are the items.
        I32(unsafe { items.as_ptr().cast::<Self::Raw>().read_unaligned() }, self)
    }

    /// A load that cannot merge with a later select and store. They would become `vmaskmovps`, which AMD runs slowly.
    #[inline(always)]
    fn load_to_update(self, words: &Words) -> I32<Self> {
        // SAFETY: `Raw` is 32 bytes of plain data, aligned no more strictly than `Words`.
        I32(unsafe { core::ptr::from_ref(words).cast::<Self::Raw>().read_volatile() }, self)
    }

    /// Words whose halves are equal. Where a vector is two registers, those can then be one.
    #[inline(always)]
    fn load_twice(self, words: &Words) -> F32<Self> {
        let both = self.load_int(words);
        if Self::IS_WIDE { both } else { both.low_halves(both) }.as_float()
    }

    /// The mask of the lanes whose bit is set.
    #[inline(always)]
    fn mask(self, bits: u8) -> I32<Self> {
        self.load_int(&MASKS[usize::from(bits)])
    }

    /// Runs `task` in a function of its own, which all its callers share.
    #[inline(always)]
    fn enter<K: Vectorized>(self, task: K) -> K::Output {
        apart!(self.outlined_on(task, task.run(self)))
    }

    /// Runs `work`, an `#[inline(always)]` closure, in a function of its own that has these instructions.
    #[inline(always)]
    fn outlined<R>(self, work: impl FnOnce() -> R) -> R {
        self.outlined_on(
            (),
            #[inline(always)]
            move |()| work(),
        )
    }

    /// The same with an `argument`. The compiler knows that nothing else changes what that refers to, whereas it reads
    /// what a closure refers to again after each store.
    fn outlined_on<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R;

    /// Runs `work` in place. Where vectors live on the stack, as in any debug build, it is outlined to share that.
    #[inline(always)]
    fn confined<R>(self, work: impl FnOnce() -> R) -> R {
        if const { Self::IN_REGISTERS && !cfg!(debug_assertions) } { work() } else { self.outlined(work) }
    }

    /// Runs `work` in place only with wide registers. Narrow ones spill, and that must not lie under deeper frames.
    #[inline(always)]
    fn confined_on<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R {
        if const { Self::IS_WIDE && !cfg!(debug_assertions) } {
            work(argument)
        } else {
            self.outlined_on(argument, work)
        }
    }

    /// Runs a little `work` in place, since a call would take as long. Only a debug build has to outline it.
    #[inline(always)]
    fn briefly<R>(self, work: impl FnOnce() -> R) -> R {
        if cfg!(debug_assertions) { self.outlined(work) } else { work() }
    }

    fn splat(self, word: u32) -> Self::Raw;
    fn load(self, words: &Words) -> Self::Raw;
    fn load_halves(self, low: &[u8; 16], high: &[u8; 16]) -> Self::Raw;
    fn load_quarters(self, quarters: [&[u8; 8]; 4]) -> Self::Raw;
    fn words(self, a: Self::Raw) -> Words;
    /// The top bit of each lane.
    fn sign_bits(self, a: Self::Raw) -> u8;
    /// The top bit of each byte.
    fn sign_bits_8(self, a: Self::Raw) -> u32;
    /// In each half, two lanes of `a` and then two of `b`, each chosen by two bits of `PICKS`, from the lowest.
    fn shuffle<const PICKS: i32>(self, a: Self::Raw, b: Self::Raw) -> Self::Raw;
    /// Rearranges each four 16-bit parts, likewise.
    fn shuffle_16<const PICKS: i32>(self, a: Self::Raw) -> Self::Raw;

    fn shift_left(self, a: Self::Raw, count: u32) -> Self::Raw;
    fn shift_right(self, a: Self::Raw, count: u32) -> Self::Raw;
    fn shift_right_signed(self, a: Self::Raw, count: u32) -> Self::Raw;
    fn shift_left_16(self, a: Self::Raw, count: u32) -> Self::Raw;
    fn shift_right_16(self, a: Self::Raw, count: u32) -> Self::Raw;

    operations! {
        add_float(a, b);
        sub_float(a, b);
        mul_float(a, b);
        div_float(a, b);
        /// `b` if either is NaN.
        min_float(a, b);
        /// `b` if either is NaN.
        max_float(a, b);
        sqrt(a);
        floor(a);
        /// Halves go to even.
        round(a);
        less_float(a, b);
        less_equal_float(a, b);
        equal_float(a, b);
        /// `i32::MIN` for what does not fit.
        truncate_to_int(a);
        /// `i32::MIN` for what does not fit.
        round_to_int(a);
        to_float(a);

        add(a, b);
        sub(a, b);
        mul(a, b);
        and(a, b);
        or(a, b);
        xor(a, b);
        /// `!a & b`.
        not_and(a, b);
        equal(a, b);
        greater(a, b);

        add_8(a, b);
        /// Of unsigned bytes.
        add_saturating_8(a, b);
        /// Of unsigned bytes.
        sub_saturating_8(a, b);
        min_unsigned_8(a, b);
        max_unsigned_8(a, b);
        equal_8(a, b);
        zip_low_8(a, b);
        zip_high_8(a, b);

        add_16(a, b);
        /// Of unsigned parts.
        add_saturating_16(a, b);
        /// Of unsigned parts.
        sub_saturating_16(a, b);
        mul_16(a, b);
        zip_low_16(a, b);
        zip_high_16(a, b);
        sub_16(a, b);
        min_16(a, b);
        max_16(a, b);
        equal_16(a, b);
        greater_16(a, b);
        mul_high_unsigned_16(a, b);
        /// In each lane, the sum of the products of its two signed 16-bit parts.
        dot_16(a, b);
        /// In each half, the lanes of `a` and then of `b`, saturated to `i16`.
        pack_16(a, b);
        /// In each half, the `i16`s of `a` and then of `b`, saturated to `u8`.
        pack_8(a, b);
        /// In each half, byte `n` of lane `m` becomes byte `m` of lane `n`.
        transpose_8(a);
        zip_low_32(a, b);
        zip_high_32(a, b);
        /// The first half of each.
        low_halves(a, b);
        high_halves(a, b);
        /// Swaps lanes 2 and 3 with lanes 4 and 5.
        swap_middle(a);
    }

    /// As [`round`](Self::round), but any number for what no integer can hold.
    #[inline(always)]
    fn round_small(self, a: Self::Raw) -> Self::Raw {
        self.to_float(self.round_to_int(a))
    }

    /// `a * b + c`, rounded once or twice.
    #[inline(always)]
    fn mul_add(self, a: Self::Raw, b: Self::Raw, c: Self::Raw) -> Self::Raw {
        self.add_float(self.mul_float(a, b), c)
    }

    /// `a * b - c`, rounded once or twice.
    #[inline(always)]
    fn mul_sub(self, a: Self::Raw, b: Self::Raw, c: Self::Raw) -> Self::Raw {
        self.sub_float(self.mul_float(a, b), c)
    }

    /// `c - a * b`, rounded once or twice.
    #[inline(always)]
    fn neg_mul_add(self, a: Self::Raw, b: Self::Raw, c: Self::Raw) -> Self::Raw {
        self.sub_float(c, self.mul_float(a, b))
    }

    /// The half floats in the low and in the high 16 bits of each lane.
    #[inline(always)]
    fn unpack_halves(self, a: Self::Raw) -> [Self::Raw; 2] {
        [I32(a, self).decode_half().0, I32(a, self).shr_unsigned(16).decode_half().0]
    }

    /// The reverse, rounded to even.
    #[inline(always)]
    fn pack_halves(self, low: Self::Raw, high: Self::Raw) -> Self::Raw {
        (F32(low, self).encode_half() | F32(high, self).encode_half() << 16).0
    }

    /// In each lane, a byte for each of four numbers from 0 to 1. What is negative or NaN becomes 0.
    #[inline(always)]
    fn pack_bytes(self, channels: [F32<Self>; 4]) -> I32<Self> {
        let mut bytes = [self.int(0); 4];
        for at in 0..4 {
            bytes[at] = (self.float(1.0).min(channels[at]) * 255.0).round_to_int();
        }
        bytes[0].pack_16(bytes[1]).pack_8(bytes[2].pack_16(bytes[3])).transpose_8()
    }

    /// In each lane, the one of `a` that the low three bits of `picks` name.
    #[inline(always)]
    fn permute(self, a: Self::Raw, picks: Self::Raw) -> Self::Raw {
        let (a, mut lanes) = (self.words(a), self.words(picks));
        for lane in 0..WIDTH {
            lanes.0[lane] = a.0[lanes.0[lane] as usize % WIDTH];
        }
        self.load(&lanes)
    }

    /// In each byte, the one of its half of `a` that the low four bits of `picks` name, or 0 if their top bit is set.
    #[inline(always)]
    fn shuffle_8(self, a: Self::Raw, picks: Self::Raw) -> Self::Raw {
        let (a, mut bytes) = (self.words(a), self.words(picks));
        for (at, byte) in bytes.as_mut_bytes().iter_mut().enumerate() {
            *byte = if *byte < 0x80 { a.as_bytes()[at & 16 | usize::from(*byte & 15)] } else { 0 };
        }
        self.load(&bytes)
    }

    /// The highest byte of each lane, in all four of its bytes.
    #[inline(always)]
    fn spread_top_byte(self, a: Self::Raw) -> Self::Raw {
        let odd = self.shuffle_16::<0b11_11_01_01>(self.shift_right_16(a, 8));
        self.or(odd, self.shift_left_16(odd, 8))
    }

    #[inline(always)]
    fn select(self, mask: Self::Raw, yes: Self::Raw, no: Self::Raw) -> Self::Raw {
        self.or(self.and(mask, yes), self.not_and(mask, no))
    }

    /// What `select` takes for the lanes whose sign is set. It may be no proper mask.
    #[inline(always)]
    fn selector(self, signs: Self::Raw) -> Self::Raw {
        self.shift_right_signed(signs, 31)
    }

    #[inline(always)]
    fn min(self, a: Self::Raw, b: Self::Raw) -> Self::Raw {
        self.select(self.greater(a, b), b, a)
    }

    #[inline(always)]
    fn max(self, a: Self::Raw, b: Self::Raw) -> Self::Raw {
        self.select(self.greater(a, b), a, b)
    }

    /// `a` where it is from 0 to `last`, which is not negative, and some number in that range elsewhere.
    #[inline(always)]
    fn confine(self, a: Self::Raw, last: Self::Raw) -> Self::Raw {
        let a = self.and(a, self.splat(i32::MAX.cast_unsigned()));
        self.not_and(self.greater(a, last), a)
    }
}
