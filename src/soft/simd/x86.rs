//! Lanes in SSE2 and AVX2 registers.
//!
//! Every intrinsic here touches registers alone, and is safe once the processor is known to have it. The target
//! promises SSE2, and only [`Avx2::detect`] makes an `Avx2`.

use core::arch::x86_64::*;

use zerocopy::transmute;

use super::intrinsics::{cast, methods};
use super::{I32, Lanes, Words};

/// A vector is two 128-bit registers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sse2;

/// A vector is one 256-bit register. Includes fused multiply-add, half floats, and the bit instructions of the same age.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    /// Proof that the processor has all that, and that its registers are switched on.
    pub fn detect() -> Option<Self> {
        // Asking takes microseconds in a virtual machine.
        static ANSWER: spin::Once<Option<Avx2>> = spin::Once::new();
        *ANSWER.call_once(Self::ask_processor)
    }

    fn ask_processor() -> Option<Self> {
        const FMA_POPCNT_OSXSAVE_AVX: u32 = 1 << 12 | 1 << 23 | 1 << 27 | 1 << 28;
        const F16C: u32 = 1 << 29;
        const BMI1_AVX2_BMI2: u32 = 1 << 3 | 1 << 5 | 1 << 8;
        const LZCNT: u32 = 1 << 5;
        const XMM_YMM_STATE: u64 = 0b110;
        let present = __cpuid(0).eax >= 7
            && __cpuid(1).ecx & FMA_POPCNT_OSXSAVE_AVX == FMA_POPCNT_OSXSAVE_AVX
            && __cpuid(1).ecx & F16C != 0
            && __cpuid_count(7, 0).ebx & BMI1_AVX2_BMI2 == BMI1_AVX2_BMI2
            && __cpuid(0x8000_0001).ecx & LZCNT != 0
            // SAFETY: OSXSAVE says that the instruction exists and is enabled.
            && unsafe { _xgetbv(0) } & XMM_YMM_STATE == XMM_YMM_STATE;
        present.then_some(Self(()))
    }
}

/// Defines the operations that are one intrinsic in SSE2, on each half, and one in AVX2.
macro_rules! common {
    ($define:ident) => {
        $define! {
            add_float(a, b) = _mm_add_ps, _mm256_add_ps;
            sub_float(a, b) = _mm_sub_ps, _mm256_sub_ps;
            mul_float(a, b) = _mm_mul_ps, _mm256_mul_ps;
            div_float(a, b) = _mm_div_ps, _mm256_div_ps;
            min_float(a, b) = _mm_min_ps, _mm256_min_ps;
            max_float(a, b) = _mm_max_ps, _mm256_max_ps;
            sqrt(a) = _mm_sqrt_ps, _mm256_sqrt_ps;
            floor(a) = floor_half, _mm256_floor_ps;
            round(a) = round_half, _mm256_round_ps::<{ _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC }>;
            less_float(a, b) = _mm_cmplt_ps, _mm256_cmp_ps::<_CMP_LT_OQ>;
            less_equal_float(a, b) = _mm_cmple_ps, _mm256_cmp_ps::<_CMP_LE_OQ>;
            equal_float(a, b) = _mm_cmpeq_ps, _mm256_cmp_ps::<_CMP_EQ_OQ>;
            truncate_to_int(a) = _mm_cvttps_epi32, _mm256_cvttps_epi32;
            round_to_int(a) = _mm_cvtps_epi32, _mm256_cvtps_epi32;
            to_float(a) = _mm_cvtepi32_ps, _mm256_cvtepi32_ps;
            add(a, b) = _mm_add_epi32, _mm256_add_epi32;
            sub(a, b) = _mm_sub_epi32, _mm256_sub_epi32;
            mul(a, b) = mul_half, _mm256_mullo_epi32;
            and(a, b) = _mm_and_si128, _mm256_and_si256;
            or(a, b) = _mm_or_si128, _mm256_or_si256;
            xor(a, b) = _mm_xor_si128, _mm256_xor_si256;
            not_and(a, b) = _mm_andnot_si128, _mm256_andnot_si256;
            equal(a, b) = _mm_cmpeq_epi32, _mm256_cmpeq_epi32;
            greater(a, b) = _mm_cmpgt_epi32, _mm256_cmpgt_epi32;
            add_8(a, b) = _mm_add_epi8, _mm256_add_epi8;
            add_saturating_8(a, b) = _mm_adds_epu8, _mm256_adds_epu8;
            sub_saturating_8(a, b) = _mm_subs_epu8, _mm256_subs_epu8;
            min_unsigned_8(a, b) = _mm_min_epu8, _mm256_min_epu8;
            max_unsigned_8(a, b) = _mm_max_epu8, _mm256_max_epu8;
            equal_8(a, b) = _mm_cmpeq_epi8, _mm256_cmpeq_epi8;
            zip_low_8(a, b) = _mm_unpacklo_epi8, _mm256_unpacklo_epi8;
            zip_high_8(a, b) = _mm_unpackhi_epi8, _mm256_unpackhi_epi8;
            add_16(a, b) = _mm_add_epi16, _mm256_add_epi16;
            add_saturating_16(a, b) = _mm_adds_epu16, _mm256_adds_epu16;
            sub_saturating_16(a, b) = _mm_subs_epu16, _mm256_subs_epu16;
            mul_16(a, b) = _mm_mullo_epi16, _mm256_mullo_epi16;
            zip_low_16(a, b) = _mm_unpacklo_epi16, _mm256_unpacklo_epi16;
            zip_high_16(a, b) = _mm_unpackhi_epi16, _mm256_unpackhi_epi16;
            sub_16(a, b) = _mm_sub_epi16, _mm256_sub_epi16;
            min_16(a, b) = _mm_min_epi16, _mm256_min_epi16;
            max_16(a, b) = _mm_max_epi16, _mm256_max_epi16;
            equal_16(a, b) = _mm_cmpeq_epi16, _mm256_cmpeq_epi16;
            greater_16(a, b) = _mm_cmpgt_epi16, _mm256_cmpgt_epi16;
            mul_high_unsigned_16(a, b) = mul_high_half, mul_high_whole;
            dot_16(a, b) = _mm_madd_epi16, _mm256_madd_epi16;
            pack_16(a, b) = _mm_packs_epi32, _mm256_packs_epi32;
            pack_8(a, b) = _mm_packus_epi16, _mm256_packus_epi16;
            transpose_8(a) = transpose_half, transpose_whole;
            zip_low_32(a, b) = _mm_unpacklo_epi32, _mm256_unpacklo_epi32;
            zip_high_32(a, b) = _mm_unpackhi_epi32, _mm256_unpackhi_epi32;
        }
        $define! { by count:
            shift_left = _mm_sll_epi32, _mm256_sll_epi32;
            shift_right = _mm_srl_epi32, _mm256_srl_epi32;
            shift_right_signed = _mm_sra_epi32, _mm256_sra_epi32;
            shift_left_16 = _mm_sll_epi16, _mm256_sll_epi16;
            shift_right_16 = _mm_srl_epi16, _mm256_srl_epi16;
        }

        #[inline(always)]
        fn load(self, words: &Words) -> Self::Raw {
            transmute!(*words)
        }

        #[inline(always)]
        fn words(self, a: Self::Raw) -> Words {
            transmute!(a)
        }
    };
}

macro_rules! sse2 {
    (by count: $($name:ident = $narrow:ident, $wide:ident;)*) => {
        methods! {$(
            fn $name(a: Halves, count: u32) -> Halves {
                let count = _mm_cvtsi32_si128(count.cast_signed());
                [cast!($narrow(cast!(a[0]), count)), cast!($narrow(cast!(a[1]), count))]
            }
        )*}
    };
    ($($name:ident($($operand:ident),*) = $narrow:expr, $wide:expr;)*) => {
        methods! {$(
            fn $name($($operand: Halves),*) -> Halves {
                [cast!($narrow($(cast!($operand[0])),*)), cast!($narrow($(cast!($operand[1])),*))]
            }
        )*}
    };
}

macro_rules! avx2 {
    (by count: $($name:ident = $narrow:ident, $wide:ident;)*) => {
        methods! {$(
            fn $name(a: __m256, count: u32) -> __m256 { cast!($wide(cast!(a), _mm_cvtsi32_si128(count.cast_signed()))) }
        )*}
    };
    ($($name:ident($($operand:ident),*) = $narrow:expr, $wide:expr;)*) => {
        methods! {$(
            fn $name($($operand: __m256),*) -> __m256 { cast!($wide($(cast!($operand)),*)) }
        )*}
    };
}

type Halves = [__m128; 2];

/// Adding 2^23 leaves no room for a fraction, and larger numbers have none.
#[inline]
#[target_feature(enable = "sse2")]
fn round_half(a: __m128) -> __m128 {
    let (whole, sign) = (_mm_set1_ps(8_388_608.0), _mm_set1_ps(-0.0));
    let bias = _mm_and_ps(_mm_cmplt_ps(_mm_andnot_ps(sign, a), whole), _mm_or_ps(_mm_and_ps(sign, a), whole));
    _mm_sub_ps(_mm_add_ps(a, bias), bias)
}

/// The bounds at the end serve the numbers that no integer can hold, which are whole already.
#[inline]
#[target_feature(enable = "sse2")]
fn floor_half(a: __m128) -> __m128 {
    let (truncated, one) = (_mm_cvtepi32_ps(_mm_cvttps_epi32(a)), _mm_set1_ps(1.0));
    let floor = _mm_sub_ps(truncated, _mm_and_ps(_mm_cmplt_ps(a, truncated), one));
    _mm_min_ps(_mm_max_ps(floor, _mm_sub_ps(a, one)), a)
}

#[inline]
#[target_feature(enable = "sse2")]
fn mul_half(a: __m128i, b: __m128i) -> __m128i {
    let even = _mm_mul_epu32(a, b);
    let odd = _mm_mul_epu32(_mm_srli_epi64::<32>(a), _mm_srli_epi64::<32>(b));
    _mm_unpacklo_epi32(_mm_shuffle_epi32::<0b10_00>(even), _mm_shuffle_epi32::<0b10_00>(odd))
}

/// The intrinsic is written as a wide product, which LLVM takes apart where one factor is the same all through a loop.
#[inline]
#[target_feature(enable = "sse2")]
fn mul_high_half(mut a: __m128i, b: __m128i) -> __m128i {
    // SAFETY: it touches these registers alone.
    unsafe {
        core::arch::asm!("pmulhuw {}, {}", inout(xmm_reg) a, in(xmm_reg) b, options(pure, nomem, nostack, preserves_flags))
    };
    a
}

#[inline]
#[target_feature(enable = "avx2")]
fn mul_high_whole(a: __m256i, b: __m256i) -> __m256i {
    let product;
    // SAFETY: it touches these registers alone.
    unsafe {
        core::arch::asm!(
            "vpmulhuw {}, {}, {}",
            lateout(ymm_reg) product,
            in(ymm_reg) a,
            in(ymm_reg) b,
            options(pure, nomem, nostack, preserves_flags)
        );
    }
    product
}

#[inline]
#[target_feature(enable = "sse2")]
fn join(low: &[u8; 8], high: &[u8; 8]) -> __m128 {
    _mm_castpd_ps(_mm_set_pd(f64::from_le_bytes(*high), f64::from_le_bytes(*low)))
}

#[inline]
#[target_feature(enable = "sse2")]
fn transpose_half(mut a: __m128i) -> __m128i {
    for _ in 0..2 {
        let mut upper = _mm_shuffle_epi32::<0b11_10_11_10>(a);
        // SAFETY: it is no instruction at all. It has the purpose of `opaque`.
        unsafe { core::arch::asm!("/* {} */", inout(xmm_reg) upper, options(pure, nomem, nostack, preserves_flags)) };
        a = _mm_unpacklo_epi8(a, upper);
    }
    a
}

#[inline]
#[target_feature(enable = "avx2")]
fn transpose_whole(a: __m256i) -> __m256i {
    const PICKS: [u8; 16] = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
    _mm256_shuffle_epi8(a, opaque(transmute!([PICKS; 2])))
}

/// Keeps LLVM from taking a shuffle apart, or merging it with others, for which it finds twice the instructions.
#[inline]
#[target_feature(enable = "avx2")]
fn opaque(mut a: __m256i) -> __m256i {
    // SAFETY: it is no instruction at all.
    unsafe { core::arch::asm!("/* {} */", inout(ymm_reg) a, options(pure, nomem, nostack, preserves_flags)) };
    a
}

/// The bytes that make up the 16-bit parts which two bits each of `picks` choose, in each four parts.
const fn byte_picks(picks: i32) -> [u8; 32] {
    let (mut bytes, mut at) = ([0; 32], 0);
    while at < bytes.len() {
        bytes[at] = (at & 9) as u8 + 2 * (picks >> (at & 6) & 3) as u8;
        at += 1;
    }
    bytes
}

impl Lanes for Sse2 {
    type Raw = Halves;

    #[inline(never)]
    #[cfg_attr(optimized_for_size, optimize(speed))]
    fn outlined_on<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R {
        work(argument)
    }

    common!(sse2);

    methods! {
        fn splat(word: u32) -> Halves { [_mm_set1_ps(f32::from_bits(word)); 2] }
        fn load_halves(low: &[u8; 16], high: &[u8; 16]) -> Halves { [cast!(*low), cast!(*high)] }
        fn load_quarters(quarters: [&[u8; 8]; 4]) -> Halves {
            [join(quarters[0], quarters[1]), join(quarters[2], quarters[3])]
        }
        fn sign_bits(a: Halves) -> u8 { (_mm_movemask_ps(a[0]) | _mm_movemask_ps(a[1]) << 4) as u8 }
        fn sign_bits_8(a: Halves) -> u32 {
            (_mm_movemask_epi8(cast!(a[0])) | _mm_movemask_epi8(cast!(a[1])) << 16).cast_unsigned()
        }
        fn low_halves(a: Halves, b: Halves) -> Halves { [a[0], b[0]] }
        fn high_halves(a: Halves, b: Halves) -> Halves { [a[1], b[1]] }
        fn swap_middle(a: Halves) -> Halves { [_mm_movelh_ps(a[0], a[1]), _mm_movehl_ps(a[1], a[0])] }
        fn shuffle_16<const PICKS>(a: Halves) -> Halves {
            let low = [_mm_shufflelo_epi16::<PICKS>(cast!(a[0])), _mm_shufflelo_epi16::<PICKS>(cast!(a[1]))];
            cast!([_mm_shufflehi_epi16::<PICKS>(low[0]), _mm_shufflehi_epi16::<PICKS>(low[1])])
        }
        fn shuffle<const PICKS>(a: Halves, b: Halves) -> Halves {
            [_mm_shuffle_ps::<PICKS>(a[0], b[0]), _mm_shuffle_ps::<PICKS>(a[1], b[1])]
        }
    }
}

impl Lanes for Avx2 {
    type Raw = __m256;

    const SPAN: usize = 8;
    const FUSES: bool = true;
    const PERMUTES: bool = true;

    #[inline(always)]
    fn outlined_on<A, R>(self, argument: A, work: impl FnOnce(A) -> R) -> R {
        #[inline]
        #[target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,lzcnt,popcnt")]
        #[cfg_attr(optimized_for_size, optimize(speed))]
        fn with_avx2<A, R>(argument: A, work: impl FnOnce(A) -> R) -> R {
            work(argument)
        }
        // Code without AVX2 cannot inline code with it, so this keeps the two frames apart for certain.
        #[inline(never)]
        fn apart<A, R>(_proof: Avx2, argument: A, work: impl FnOnce(A) -> R) -> R {
            // SAFETY: an `Avx2` exists.
            unsafe { with_avx2(argument, work) }
        }
        apart(self, argument, work)
    }

    common!(avx2);

    #[inline(always)]
    fn round_small(self, a: __m256) -> __m256 {
        self.round(a)
    }

    methods! {
        fn splat(word: u32) -> __m256 { _mm256_set1_ps(f32::from_bits(word)) }
        fn load_halves(low: &[u8; 16], high: &[u8; 16]) -> __m256 { _mm256_set_m128(cast!(*high), cast!(*low)) }
        fn load_quarters(quarters: [&[u8; 8]; 4]) -> __m256 {
            _mm256_set_m128(join(quarters[2], quarters[3]), join(quarters[0], quarters[1]))
        }
        fn sign_bits(a: __m256) -> u8 { _mm256_movemask_ps(a) as u8 }
        fn sign_bits_8(a: __m256) -> u32 { _mm256_movemask_epi8(cast!(a)).cast_unsigned() }
        fn spread_top_byte(a: __m256) -> __m256 {
            const PICKS: [[u8; 4]; 4] = [[3; 4], [7; 4], [11; 4], [15; 4]];
            cast!(_mm256_shuffle_epi8(cast!(a), cast!([PICKS; 2])))
        }
        fn unpack_halves(a: __m256) -> [__m256; 2] {
            const PICKS: [u8; 16] = [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15];
            let sorted = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_shuffle_epi8(cast!(a), cast!([PICKS; 2])));
            [_mm256_cvtph_ps(_mm256_castsi256_si128(sorted)), _mm256_cvtph_ps(_mm256_extracti128_si256::<1>(sorted))]
        }
        fn pack_halves(low: __m256, high: __m256) -> __m256 {
            let low = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(low);
            let high = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(high);
            cast!(_mm256_set_m128i(_mm_unpackhi_epi16(low, high), _mm_unpacklo_epi16(low, high)))
        }
        fn low_halves(a: __m256, b: __m256) -> __m256 { _mm256_permute2f128_ps::<0x20>(a, b) }
        fn high_halves(a: __m256, b: __m256) -> __m256 { _mm256_permute2f128_ps::<0x31>(a, b) }
        fn swap_middle(a: __m256) -> __m256 { cast!(_mm256_permute4x64_pd::<0b11_01_10_00>(cast!(a))) }
        fn permute(a: __m256, picks: __m256) -> __m256 { _mm256_permutevar8x32_ps(a, cast!(picks)) }
        fn shuffle_8(a: __m256, picks: __m256) -> __m256 { cast!(_mm256_shuffle_epi8(cast!(a), cast!(picks))) }
        fn widen_8(bytes: &[u8; 8]) -> I32<Self> {
            I32(cast!(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(*bytes)))), Self(()))
        }
        fn widen_16(bytes: &[u8; 16]) -> I32<Self> { I32(cast!(_mm256_cvtepu16_epi32(cast!(*bytes))), Self(())) }
        fn shuffle<const PICKS>(a: __m256, b: __m256) -> __m256 { _mm256_shuffle_ps::<PICKS>(a, b) }
        fn shuffle_16<const PICKS>(a: __m256) -> __m256 {
            cast!(_mm256_shuffle_epi8(cast!(a), opaque(cast!(const { byte_picks(PICKS) }))))
        }
        fn mul_add(a: __m256, b: __m256, c: __m256) -> __m256 { _mm256_fmadd_ps(a, b, c) }
        fn mul_sub(a: __m256, b: __m256, c: __m256) -> __m256 { _mm256_fmsub_ps(a, b, c) }
        fn neg_mul_add(a: __m256, b: __m256, c: __m256) -> __m256 { _mm256_fnmadd_ps(a, b, c) }
        fn select(mask: __m256, yes: __m256, no: __m256) -> __m256 { _mm256_blendv_ps(no, yes, mask) }
        fn selector(signs: __m256) -> __m256 { signs }
        fn min(a: __m256, b: __m256) -> __m256 { cast!(_mm256_min_epi32(cast!(a), cast!(b))) }
        fn max(a: __m256, b: __m256) -> __m256 { cast!(_mm256_max_epi32(cast!(a), cast!(b))) }
        fn confine(a: __m256, last: __m256) -> __m256 { cast!(_mm256_min_epu32(cast!(a), cast!(last))) }
    }
}
