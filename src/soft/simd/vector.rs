//! Eight floats and eight integers, with the operators of one.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::{Lanes, Words};

/// Eight floats. A comparison gives a mask.
#[derive(Clone, Copy)]
pub(crate) struct F32<S: Lanes>(pub(super) S::Raw, pub(super) S);

/// Eight integers that wrap, a mask, or 256 bits of smaller parts. `>>` keeps the sign.
#[derive(Clone, Copy)]
pub(crate) struct I32<S: Lanes>(pub(super) S::Raw, pub(super) S);

/// A vector, or a number that stands for it in every lane.
pub(crate) trait Operand<S: Lanes, Vector>: Copy {
    fn raw(self, simd: S) -> S::Raw;
}

macro_rules! operands {
    ($($vector:ident, $number:ty, $splat:ident;)*) => {$(
        impl<S: Lanes> Operand<S, $vector<S>> for $vector<S> {
            #[inline(always)]
            fn raw(self, _: S) -> S::Raw {
                self.0
            }
        }

        impl<S: Lanes> Operand<S, $vector<S>> for $number {
            #[inline(always)]
            fn raw(self, simd: S) -> S::Raw {
                simd.$splat(self).0
            }
        }

        impl<S: Lanes> $vector<S> {
            #[inline(always)]
            pub fn simd(self) -> S {
                self.1
            }

            #[inline(always)]
            pub fn words(self) -> Words {
                self.1.words(self.0)
            }

            #[cfg(test)]
            pub fn to_array(self) -> [$number; 8] {
                zerocopy::transmute!(self.words())
            }

            /// In each half, two lanes of `self` and two of `other`, each chosen by two bits, from the lowest.
            #[inline(always)]
            pub fn shuffle<const PICKS: i32>(self, other: Self) -> Self {
                Self(self.1.shuffle::<PICKS>(self.0, other.0), self.1)
            }

            /// `self` in the lanes of `mask`, and `other` in the rest.
            #[inline(always)]
            pub fn if_else(self, mask: I32<S>, other: impl Operand<S, Self>) -> Self {
                Self(self.1.select(mask.0, self.0, other.raw(self.1)), self.1)
            }

            /// Each lane within `low..=high`. NaN becomes `low`.
            #[inline(always)]
            pub fn clamp(self, low: impl Operand<S, Self>, high: impl Operand<S, Self>) -> Self {
                self.max(low).min(high)
            }
        }
    )*};
}

operands! {
    F32, f32, float;
    I32, i32, int;
}

macro_rules! operators {
    ($vector:ident: $($operator:ident::$method:ident = $operation:ident;)*) => {$(
        impl<S: Lanes, T: Operand<S, Self>> $operator<T> for $vector<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(self.1.$operation(self.0, other.raw(self.1)), self.1)
            }
        }
    )*};
}

operators!(F32: Add::add = add_float; Sub::sub = sub_float; Mul::mul = mul_float; Div::div = div_float;);
operators!(I32: Add::add = add; Sub::sub = sub; Mul::mul = mul;);
operators!(I32: BitAnd::bitand = and; BitOr::bitor = or; BitXor::bitxor = xor;);

/// Defines methods that are one operation of [`Lanes`], which documents them.
macro_rules! methods {
    ($($method:ident($($operand:ident),*) -> $result:ident = $operation:ident;)*) => {$(
        #[inline(always)]
        pub fn $method(self, $($operand: impl Operand<S, Self>),*) -> $result<S> {
            $result(self.1.$operation(self.0, $($operand.raw(self.1)),*), self.1)
        }
    )*};
}

impl<S: Lanes> F32<S> {
    methods! {
        min(other) -> F32 = min_float;
        max(other) -> F32 = max_float;
        sqrt() -> F32 = sqrt;
        floor() -> F32 = floor;
        round() -> F32 = round;
        round_small() -> F32 = round_small;
        mul_add(factor, term) -> F32 = mul_add;
        mul_sub(factor, term) -> F32 = mul_sub;
        neg_mul_add(factor, term) -> F32 = neg_mul_add;
        lt(other) -> I32 = less_float;
        le(other) -> I32 = less_equal_float;
        eq(other) -> I32 = equal_float;
        truncate_to_int() -> I32 = truncate_to_int;
        round_to_int() -> I32 = round_to_int;
    }

    #[inline(always)]
    pub fn gt(self, other: impl Operand<S, Self>) -> I32<S> {
        Self(other.raw(self.1), self.1).lt(self)
    }

    #[inline(always)]
    pub fn ge(self, other: impl Operand<S, Self>) -> I32<S> {
        Self(other.raw(self.1), self.1).le(self)
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        (self.as_int() & i32::MAX).as_float()
    }

    /// The step to the right, in each row of each quad.
    #[inline(always)]
    pub fn dfdx(self) -> Self {
        self.shuffle::<0b11_11_01_01>(self) - self.shuffle::<0b10_10_00_00>(self)
    }

    /// The step to the next row, in each column of each quad.
    #[inline(always)]
    pub fn dfdy(self) -> Self {
        self.shuffle::<0b11_10_11_10>(self) - self.shuffle::<0b01_00_01_00>(self)
    }

    /// The same bits.
    #[inline(always)]
    pub fn as_int(self) -> I32<S> {
        I32(self.0, self.1)
    }
}

impl<S: Lanes> I32<S> {
    methods! {
        min(other) -> I32 = min;
        max(other) -> I32 = max;
        confine(last) -> I32 = confine;
        eq(other) -> I32 = equal;
        gt(other) -> I32 = greater;
        not_and(other) -> I32 = not_and;
        to_float() -> F32 = to_float;
        add_8(other) -> I32 = add_8;
        add_saturating_8(other) -> I32 = add_saturating_8;
        sub_saturating_8(other) -> I32 = sub_saturating_8;
        min_unsigned_8(other) -> I32 = min_unsigned_8;
        max_unsigned_8(other) -> I32 = max_unsigned_8;
        equal_8(other) -> I32 = equal_8;
        zip_low_8(other) -> I32 = zip_low_8;
        zip_high_8(other) -> I32 = zip_high_8;
        add_16(other) -> I32 = add_16;
        add_saturating_16(other) -> I32 = add_saturating_16;
        sub_saturating_16(other) -> I32 = sub_saturating_16;
        mul_16(other) -> I32 = mul_16;
        zip_low_16(other) -> I32 = zip_low_16;
        zip_high_16(other) -> I32 = zip_high_16;
        sub_16(other) -> I32 = sub_16;
        spread_top_byte() -> I32 = spread_top_byte;
        min_16(other) -> I32 = min_16;
        max_16(other) -> I32 = max_16;
        eq_16(other) -> I32 = equal_16;
        greater_16(other) -> I32 = greater_16;
        mul_high_unsigned_16(other) -> I32 = mul_high_unsigned_16;
        dot_16(other) -> I32 = dot_16;
        pack_16(other) -> I32 = pack_16;
        pack_8(other) -> I32 = pack_8;
        transpose_8() -> I32 = transpose_8;
        zip_low_32(other) -> I32 = zip_low_32;
        zip_high_32(other) -> I32 = zip_high_32;
        low_halves(other) -> I32 = low_halves;
        high_halves(other) -> I32 = high_halves;
        swap_middle() -> I32 = swap_middle;
        permute(picks) -> I32 = permute;
        shuffle_8(picks) -> I32 = shuffle_8;
    }

    #[inline(always)]
    pub fn lt(self, other: impl Operand<S, Self>) -> Self {
        Self(other.raw(self.1), self.1).gt(self)
    }

    #[inline(always)]
    pub fn shr_unsigned(self, count: u32) -> Self {
        Self(self.1.shift_right(self.0, count), self.1)
    }

    /// `self` in the lanes whose sign is set in `signs`, and `other` in the rest.
    #[inline(always)]
    pub fn if_sign_else(self, signs: Self, other: Self) -> Self {
        Self(self.1.select(self.1.selector(signs.0), self.0, other.0), self.1)
    }

    /// The low 16 bits of each lane, with those of `high` above them.
    #[inline(always)]
    pub fn pair_with(self, high: Self) -> Self {
        self & 0xffff | high << 16
    }

    /// The low and the high signed 16-bit part of each lane.
    #[inline(always)]
    pub fn unpair(self) -> [Self; 2] {
        [self << 16 >> 16, self >> 16]
    }

    /// Shifts each 16-bit part.
    #[inline(always)]
    pub fn shl_16(self, count: u32) -> Self {
        Self(self.1.shift_left_16(self.0, count), self.1)
    }

    /// Shifts each unsigned 16-bit part.
    #[inline(always)]
    pub fn shr_16(self, count: u32) -> Self {
        Self(self.1.shift_right_16(self.0, count), self.1)
    }

    /// Rearranges each four 16-bit parts: two bits choose each, from the lowest.
    #[inline(always)]
    pub fn shuffle_16<const PICKS: i32>(self) -> Self {
        Self(self.1.shuffle_16::<PICKS>(self.0), self.1)
    }

    /// The top bit of each lane.
    #[inline(always)]
    pub fn sign_bits(self) -> u8 {
        self.1.sign_bits(self.0)
    }

    /// The top bit of each byte.
    #[inline(always)]
    pub fn sign_bits_8(self) -> u32 {
        self.1.sign_bits_8(self.0)
    }

    /// Whether a mask has any lane.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.sign_bits() != 0
    }

    /// Gathers the bits of `other` for [`any`](Self::any), in as few registers as can be.
    #[inline(always)]
    pub fn or_halves(self, other: Self) -> Self {
        self | if S::IS_WIDE { other } else { other.low_halves(other) | other.high_halves(other) }
    }

    /// Whether a mask has every lane.
    #[inline(always)]
    pub fn all(self) -> bool {
        self.sign_bits() == u8::MAX
    }

    /// The same bits.
    #[inline(always)]
    pub fn as_float(self) -> F32<S> {
        F32(self.0, self.1)
    }
}

impl<S: Lanes> Neg for F32<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        (self.as_int() ^ i32::MIN).as_float()
    }
}

impl<S: Lanes> Not for I32<S> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ -1
    }
}

impl<S: Lanes> Shl<u32> for I32<S> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, count: u32) -> Self {
        Self(self.1.shift_left(self.0, count), self.1)
    }
}

impl<S: Lanes> Shr<u32> for I32<S> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, count: u32) -> Self {
        Self(self.1.shift_right_signed(self.0, count), self.1)
    }
}

/// The same bits.
impl<S: Lanes> From<I32<S>> for F32<S> {
    #[inline(always)]
    fn from(bits: I32<S>) -> Self {
        bits.as_float()
    }
}
