//! Lanes in NEON registers.
//!
//! Every intrinsic here touches registers alone, and the target promises that they exist.

use core::arch::aarch64::*;

use zerocopy::transmute;

use super::intrinsics::{cast, methods};
use super::{Lanes, VECTORS, Words};

/// A vector is two 128-bit registers, of which there are 32.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon;

type Halves = [uint32x4_t; 2];

/// Defines operations by what they do to each half, seen as a `$register`.
macro_rules! each_half {
    ($register:ty: $($name:ident($($operand:ident),*) = $result:expr;)*) => {
        methods! {$(
            fn $name($($operand: Halves),*) -> Halves {
                [
                    { $(let $operand: $register = cast!($operand[0]);)* cast!($result) },
                    { $(let $operand: $register = cast!($operand[1]);)* cast!($result) },
                ]
            }
        )*}
    };
}

/// Defines shifts by the signed count that `$counts` makes of a count.
macro_rules! shifts {
    ($($name:ident($count:ident) = $shift:ident($counts:expr);)*) => {
        methods! {$(
            fn $name(a: Halves, $count: u32) -> Halves {
                let $count = $count.min(32) as i8;
                [cast!($shift(cast!(a[0]), $counts)), cast!($shift(cast!(a[1]), $counts))]
            }
        )*}
    };
}

/// `whole`, or `i32::MIN` where `a` does not fit. NEON itself gives the nearest integer there.
#[inline]
#[target_feature(enable = "neon")]
fn if_it_fits(a: float32x4_t, whole: int32x4_t) -> int32x4_t {
    vbslq_s32(vcaltq_f32(a, vdupq_n_f32(2_147_483_648.0)), whole, vdupq_n_s32(i32::MIN))
}

/// The bytes that make up the 16-bit parts which two bits each of `picks` choose, in each four parts.
const fn byte_picks(picks: i32) -> [u8; 16] {
    let (mut bytes, mut at) = ([0; 16], 0);
    while at < bytes.len() {
        bytes[at] = (at & 9) as u8 + 2 * (picks >> (at & 6) & 3) as u8;
        at += 1;
    }
    bytes
}

impl Lanes for Neon {
    type Raw = Halves;

    const SPAN: usize = VECTORS;
    const FUSES: bool = true;

    #[inline(never)]
    #[cfg_attr(optimized_for_size, optimize(speed))]
    fn outlined_on<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R {
        work(argument)
    }

    each_half! { float32x4_t:
        add_float(a, b) = vaddq_f32(a, b);
        sub_float(a, b) = vsubq_f32(a, b);
        mul_float(a, b) = vmulq_f32(a, b);
        div_float(a, b) = vdivq_f32(a, b);
        min_float(a, b) = vbslq_f32(vcltq_f32(a, b), a, b);
        max_float(a, b) = vbslq_f32(vcgtq_f32(a, b), a, b);
        mul_add(a, b, c) = vfmaq_f32(c, a, b);
        mul_sub(a, b, c) = vfmaq_f32(vnegq_f32(c), a, b);
        neg_mul_add(a, b, c) = vfmsq_f32(c, a, b);
        sqrt(a) = vsqrtq_f32(a);
        floor(a) = vrndmq_f32(a);
        round(a) = vrndnq_f32(a);
        less_float(a, b) = vcltq_f32(a, b);
        less_equal_float(a, b) = vcleq_f32(a, b);
        equal_float(a, b) = vceqq_f32(a, b);
        truncate_to_int(a) = if_it_fits(a, vcvtq_s32_f32(a));
        round_to_int(a) = if_it_fits(a, vcvtnq_s32_f32(a));
        pack_halves(low, high) = {
            let both = vreinterpretq_u16_f16(vcombine_f16(vcvt_f16_f32(low), vcvt_f16_f32(high)));
            vzip1q_u16(both, vextq_u16::<4>(both, both))
        };
    }

    each_half! { int32x4_t:
        to_float(a) = vcvtq_f32_s32(a);
        add(a, b) = vaddq_s32(a, b);
        sub(a, b) = vsubq_s32(a, b);
        mul(a, b) = vmulq_s32(a, b);
        min(a, b) = vminq_s32(a, b);
        max(a, b) = vmaxq_s32(a, b);
        equal(a, b) = vceqq_s32(a, b);
        greater(a, b) = vcgtq_s32(a, b);
        pack_16(a, b) = vqmovn_high_s32(vqmovn_s32(a), b);
    }

    each_half! { uint32x4_t:
        and(a, b) = vandq_u32(a, b);
        or(a, b) = vorrq_u32(a, b);
        xor(a, b) = veorq_u32(a, b);
        not_and(a, b) = vbicq_u32(b, a);
        select(mask, yes, no) = vbslq_u32(mask, yes, no);
        confine(a, last) = vminq_u32(a, last);
        zip_low_32(a, b) = vzip1q_u32(a, b);
        zip_high_32(a, b) = vzip2q_u32(a, b);
    }

    each_half! { uint16x8_t:
        add_16(a, b) = vaddq_u16(a, b);
        sub_16(a, b) = vsubq_u16(a, b);
        mul_16(a, b) = vmulq_u16(a, b);
        add_saturating_16(a, b) = vqaddq_u16(a, b);
        sub_saturating_16(a, b) = vqsubq_u16(a, b);
        equal_16(a, b) = vceqq_u16(a, b);
        zip_low_16(a, b) = vzip1q_u16(a, b);
        zip_high_16(a, b) = vzip2q_u16(a, b);
        mul_high_unsigned_16(a, b) =
            vuzp2q_u16(cast!(vmull_u16(vget_low_u16(a), vget_low_u16(b))), cast!(vmull_high_u16(a, b)));
    }

    each_half! { int16x8_t:
        min_16(a, b) = vminq_s16(a, b);
        max_16(a, b) = vmaxq_s16(a, b);
        greater_16(a, b) = vcgtq_s16(a, b);
        dot_16(a, b) = vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
        pack_8(a, b) = vqmovun_high_s16(vqmovun_s16(a), b);
    }

    each_half! { uint8x16_t:
        add_8(a, b) = vaddq_u8(a, b);
        add_saturating_8(a, b) = vqaddq_u8(a, b);
        sub_saturating_8(a, b) = vqsubq_u8(a, b);
        min_unsigned_8(a, b) = vminq_u8(a, b);
        max_unsigned_8(a, b) = vmaxq_u8(a, b);
        equal_8(a, b) = vceqq_u8(a, b);
        zip_low_8(a, b) = vzip1q_u8(a, b);
        zip_high_8(a, b) = vzip2q_u8(a, b);
        transpose_8(a) = vqtbl1q_u8(a, cast!([0_u8, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15]));
        spread_top_byte(a) = vqtbl1q_u8(a, cast!([[3_u8; 4], [7; 4], [11; 4], [15; 4]]));
    }

    shifts! {
        shift_left(count) = vshlq_u32(vdupq_n_s32(count.into()));
        shift_right(count) = vshlq_u32(vdupq_n_s32((-count).into()));
        shift_right_signed(count) = vshlq_s32(vdupq_n_s32((-count).into()));
        shift_left_16(count) = vshlq_u16(vdupq_n_s16(count.into()));
        shift_right_16(count) = vshlq_u16(vdupq_n_s16((-count).into()));
    }

    methods! {
        fn splat(word: u32) -> Halves { [vdupq_n_u32(word); 2] }
        fn load(words: &Words) -> Halves { transmute!(*words) }
        fn words(a: Halves) -> Words { transmute!(a) }
        fn load_halves(low: &[u8; 16], high: &[u8; 16]) -> Halves { [cast!(*low), cast!(*high)] }
        fn load_quarters(quarters: [&[u8; 8]; 4]) -> Halves {
            [vcombine_u32(cast!(*quarters[0]), cast!(*quarters[1])), vcombine_u32(cast!(*quarters[2]), cast!(*quarters[3]))]
        }
        fn sign_bits(a: Halves) -> u8 {
            let signs = vcltzq_s16(vuzp2q_s16(cast!(a[0]), cast!(a[1])));
            vaddvq_u16(vandq_u16(signs, cast!([1_u16, 2, 4, 8, 16, 32, 64, 128]))) as u8
        }
        fn sign_bits_8(a: Halves) -> u32 {
            let bits = cast!([[1_u8, 2, 4, 8, 16, 32, 64, 128]; 2]);
            let pairs = vpaddq_u8(vandq_u8(vcltzq_s8(cast!(a[0])), bits), vandq_u8(vcltzq_s8(cast!(a[1])), bits));
            let fours = vpaddq_u8(pairs, pairs);
            vgetq_lane_u32::<0>(cast!(vpaddq_u8(fours, fours)))
        }
        fn unpack_halves(a: Halves) -> [Halves; 2] {
            let lows = vreinterpretq_f16_u16(vuzp1q_u16(cast!(a[0]), cast!(a[1])));
            let highs = vreinterpretq_f16_u16(vuzp2q_u16(cast!(a[0]), cast!(a[1])));
            cast!([
                [vcvt_f32_f16(vget_low_f16(lows)), vcvt_f32_f16(vget_high_f16(lows))],
                [vcvt_f32_f16(vget_low_f16(highs)), vcvt_f32_f16(vget_high_f16(highs))],
            ])
        }
        fn low_halves(a: Halves, b: Halves) -> Halves { [a[0], b[0]] }
        fn high_halves(a: Halves, b: Halves) -> Halves { [a[1], b[1]] }
        fn swap_middle(a: Halves) -> Halves {
            cast!([vzip1q_u64(cast!(a[0]), cast!(a[1])), vzip2q_u64(cast!(a[0]), cast!(a[1]))])
        }
        fn shuffle<const PICKS>(a: Halves, b: Halves) -> Halves {
            // Single lanes, in which the compiler finds the best permutation.
            let (a, b): ([[u32; 4]; 2], [[u32; 4]; 2]) = (cast!(a), cast!(b));
            let [first, second, third, fourth] = const { [PICKS & 3, PICKS >> 2 & 3, PICKS >> 4 & 3, PICKS >> 6 & 3] };
            let pick = |a: [u32; 4], b: [u32; 4]| {
                let lanes = vsetq_lane_u32::<1>(a[second as usize], vdupq_n_u32(a[first as usize]));
                vsetq_lane_u32::<3>(b[fourth as usize], vsetq_lane_u32::<2>(b[third as usize], lanes))
            };
            [pick(a[0], b[0]), pick(a[1], b[1])]
        }
        fn shuffle_16<const PICKS>(a: Halves) -> Halves {
            let picks = cast!(const { byte_picks(PICKS) });
            cast!([vqtbl1q_u8(cast!(a[0]), picks), vqtbl1q_u8(cast!(a[1]), picks)])
        }
    }
}
