//! Lanes as plain arrays: the definition of every operation.

use core::array::from_fn;

use zerocopy::transmute;

use super::{F32, I32, Lanes, VECTORS, Words};

/// No vector instructions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

type Raw = [u32; 8];

/// Defines operations by what they do to one lane, seen as a `$lane`.
macro_rules! each_lane {
    ($lane:ty, $count:literal: $($name:ident($($operand:ident),*) = $result:expr;)*) => {$(
        #[inline]
        fn $name(self, $($operand: Raw),*) -> Raw {
            $(let $operand: [$lane; $count] = transmute!($operand);)*
            let lanes: [_; $count] = from_fn(|lane| {
                $(let $operand = $operand[lane];)*
                $result
            });
            transmute!(lanes)
        }
    )*};
}

/// The same for each 16-bit part, widened from a `$part`. Lanes stay whole words, which compilers handle best.
macro_rules! each_part {
    ($part:ty: $($name:ident($($operand:ident),*) = $result:expr;)*) => {$(
        #[inline]
        fn $name(self, $($operand: Raw),*) -> Raw {
            let part = |$($operand: i32),*| -> i32 { $result };
            from_fn(|lane| {
                let low = part($(i32::from($operand[lane] as $part)),*);
                let high = part($(i32::from(($operand[lane] >> 16) as $part)),*);
                (low & 0xffff | high << 16).cast_unsigned()
            })
        }
    )*};
}

/// Defines operations that alternate the parts of two vectors, from part `$first` of each half on.
macro_rules! zips {
    ($($name:ident: [$part:ty; $count:literal] from $first:literal;)*) => {$(
        #[inline]
        fn $name(self, a: Raw, b: Raw) -> Raw {
            let both: [[[$part; $count]; 2]; 2] = transmute!([a, b]);
            let halves: [[$part; $count]; 2] = from_fn(|half| from_fn(|at| both[at % 2][half][$first + at / 2]));
            transmute!(halves)
        }
    )*};
}

#[inline]
fn mask(holds: bool) -> i32 {
    -i32::from(holds)
}

#[inline]
fn to_int(value: f32) -> i32 {
    let fitting = if value.abs() < 2_147_483_648.0 { value } else { i32::MIN as f32 };
    // SAFETY: it is finite, and in range. A cast that saturates takes several branches.
    unsafe { fitting.to_int_unchecked() }
}

/// `core` has no square root, and `libm`'s takes sixty instructions. Its feature that mends that would also run AVX
/// instructions in kernels that do not save their registers.
#[inline]
fn sqrt(value: f32) -> f32 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    libm::sqrtf(value)
}

/// Adding this leaves no room for a fraction.
const WHOLE: f32 = 8_388_608.0;

/// What to add to `value` and to take away again, to round it.
#[inline]
fn rounder(value: f32) -> f32 {
    if value.abs() < WHOLE { WHOLE.copysign(value) } else { 0.0 }
}

#[inline]
fn round(value: f32) -> f32 {
    (value + rounder(value) - rounder(value)).copysign(value)
}

impl Lanes for Portable {
    type Raw = Raw;

    const SPAN: usize = VECTORS;
    const IN_REGISTERS: bool = false;

    #[inline(never)]
    fn outlined_on<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R {
        work(argument)
    }

    #[inline]
    fn splat(self, word: u32) -> Raw {
        [word; 8]
    }

    #[inline]
    fn load(self, words: &Words) -> Raw {
        words.0
    }

    #[inline]
    fn load_to_update(self, words: &Words) -> I32<Self> {
        self.load_int(words)
    }

    #[inline]
    fn load_halves(self, low: &[u8; 16], high: &[u8; 16]) -> Raw {
        transmute!([*low, *high])
    }

    #[inline]
    fn load_quarters(self, quarters: [&[u8; 8]; 4]) -> Raw {
        transmute!(quarters.map(|quarter| *quarter))
    }

    #[inline]
    fn words(self, a: Raw) -> Words {
        Words(a)
    }

    #[inline]
    fn sign_bits(self, a: Raw) -> u8 {
        a.iter().rfold(0, |bits, lane| bits << 1 | (lane >> 31) as u8)
    }

    #[inline]
    fn sign_bits_8(self, a: Raw) -> u32 {
        let bytes: [u8; 32] = transmute!(a);
        bytes.iter().rfold(0, |bits, byte| bits << 1 | u32::from(byte >> 7))
    }

    #[inline]
    fn shuffle<const PICKS: i32>(self, a: Raw, b: Raw) -> Raw {
        from_fn(|lane| [a, b][lane / 2 % 2][(lane & 4) + (PICKS as usize >> (lane % 4 * 2) & 3)])
    }

    #[inline]
    fn shuffle_16<const PICKS: i32>(self, a: Raw) -> Raw {
        let part = |lane: usize, at: usize| {
            let pick = PICKS as usize >> (4 * (lane % 2) + 2 * at) & 3;
            a[(lane & !1) + pick / 2] >> (16 * (pick % 2)) & 0xffff
        };
        from_fn(|lane| part(lane, 0) | part(lane, 1) << 16)
    }

    #[inline]
    fn shift_left(self, a: Raw, count: u32) -> Raw {
        a.map(|lane| lane.unbounded_shl(count))
    }

    #[inline]
    fn shift_right(self, a: Raw, count: u32) -> Raw {
        a.map(|lane| lane.unbounded_shr(count))
    }

    #[inline]
    fn shift_right_signed(self, a: Raw, count: u32) -> Raw {
        a.map(|lane| lane.cast_signed().unbounded_shr(count).cast_unsigned())
    }

    #[inline]
    fn shift_left_16(self, a: Raw, count: u32) -> Raw {
        self.and(self.shift_left(a, count), self.splat(u32::from(u16::MAX.unbounded_shl(count)) * 0x1_0001))
    }

    #[inline]
    fn shift_right_16(self, a: Raw, count: u32) -> Raw {
        self.and(self.shift_right(a, count), self.splat(u32::from(u16::MAX.unbounded_shr(count)) * 0x1_0001))
    }

    #[inline]
    fn spread_top_byte(self, a: Raw) -> Raw {
        a.map(|lane| (lane >> 24) * 0x0101_0101)
    }

    #[inline(always)]
    fn pack_bytes(self, channels: [F32<Self>; 4]) -> I32<Self> {
        let mut bytes = self.int(0);
        for at in 0..4 {
            let byte = (channels[at].clamp(0.0, 1.0) * 255.0 + WHOLE).as_int() & 0xff;
            bytes = bytes | byte << (8 * at as u32);
        }
        bytes
    }

    each_lane! { f32, 8:
        add_float(a, b) = a + b;
        sub_float(a, b) = a - b;
        mul_float(a, b) = a * b;
        div_float(a, b) = a / b;
        min_float(a, b) = if a < b { a } else { b };
        max_float(a, b) = if a > b { a } else { b };
        sqrt(a) = sqrt(a);
        floor(a) = round(a) - if round(a) > a { 1.0 } else { 0.0 };
        round(a) = round(a);
        less_float(a, b) = mask(a < b);
        less_equal_float(a, b) = mask(a <= b);
        equal_float(a, b) = mask(a == b);
        truncate_to_int(a) = to_int(a);
        round_to_int(a) = to_int(a + rounder(a) - rounder(a));
    }

    each_lane! { i32, 8:
        to_float(a) = a as f32;
        add(a, b) = a.wrapping_add(b);
        sub(a, b) = a.wrapping_sub(b);
        mul(a, b) = a.wrapping_mul(b);
        and(a, b) = a & b;
        or(a, b) = a | b;
        xor(a, b) = a ^ b;
        not_and(a, b) = !a & b;
        equal(a, b) = mask(a == b);
        greater(a, b) = mask(a > b);
        dot_16(a, b) = ((a << 16 >> 16) * (b << 16 >> 16)).wrapping_add((a >> 16) * (b >> 16));
    }

    each_lane! { u8, 32:
        add_8(a, b) = a.wrapping_add(b);
        add_saturating_8(a, b) = a.saturating_add(b);
        sub_saturating_8(a, b) = a.saturating_sub(b);
        min_unsigned_8(a, b) = a.min(b);
        max_unsigned_8(a, b) = a.max(b);
        equal_8(a, b) = -i8::from(a == b);
    }

    each_part! { u16:
        add_16(a, b) = a + b;
        add_saturating_16(a, b) = (a + b).min(0xffff);
        sub_saturating_16(a, b) = (a - b).max(0);
        mul_16(a, b) = a.wrapping_mul(b);
        sub_16(a, b) = a - b;
        mul_high_unsigned_16(a, b) = a.wrapping_mul(b) >> 16;
    }

    each_part! { i16:
        min_16(a, b) = a.min(b);
        max_16(a, b) = a.max(b);
        equal_16(a, b) = mask(a == b);
        greater_16(a, b) = mask(a > b);
    }

    #[inline]
    fn pack_16(self, a: Raw, b: Raw) -> Raw {
        let lanes: [i32; 16] = transmute!([self.low_halves(a, b), self.high_halves(a, b)]);
        let parts: [i16; 16] = from_fn(|at| lanes[at].clamp(i16::MIN.into(), i16::MAX.into()) as i16);
        transmute!(parts)
    }

    #[inline]
    fn pack_8(self, a: Raw, b: Raw) -> Raw {
        let parts: [i16; 32] = transmute!([self.low_halves(a, b), self.high_halves(a, b)]);
        let bytes: [u8; 32] = from_fn(|at| parts[at].clamp(0, 255) as u8);
        transmute!(bytes)
    }

    each_lane! { [[u8; 4]; 4], 2:
        transpose_8(a) = from_fn::<[u8; 4], 4, _>(|lane| a.map(|bytes| bytes[lane]));
    }

    zips! {
        zip_low_8: [u8; 16] from 0;
        zip_high_8: [u8; 16] from 8;
        zip_low_16: [u16; 8] from 0;
        zip_high_16: [u16; 8] from 4;
        zip_low_32: [u32; 4] from 0;
        zip_high_32: [u32; 4] from 2;
    }

    #[inline]
    fn low_halves(self, a: Raw, b: Raw) -> Raw {
        from_fn(|lane| [a, b][lane / 4][lane % 4])
    }

    #[inline]
    fn high_halves(self, a: Raw, b: Raw) -> Raw {
        from_fn(|lane| [a, b][lane / 4][4 + lane % 4])
    }

    #[inline]
    fn swap_middle(self, a: Raw) -> Raw {
        [0, 1, 4, 5, 2, 3, 6, 7].map(|lane| a[lane])
    }
}
