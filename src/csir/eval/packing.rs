//! Vectors packed into one word, first component lowest.

use half::f16;

use super::scalar::rounded;
use super::{Operand, Output};
use crate::csir::{Op, Scalar};

#[derive(Clone, Copy)]
enum Encoding {
    Unorm,
    Snorm,
    Half,
}

pub(super) fn compute(op: Op, operand: Operand, out: &mut Output) -> Option<()> {
    let (encoding, width) = match op {
        Op::PackUnorm4x8 | Op::UnpackUnorm4x8 => (Encoding::Unorm, 8),
        Op::PackSnorm4x8 | Op::UnpackSnorm4x8 => (Encoding::Snorm, 8),
        Op::PackUnorm2x16 | Op::UnpackUnorm2x16 => (Encoding::Unorm, 16),
        Op::PackSnorm2x16 | Op::UnpackSnorm2x16 => (Encoding::Snorm, 16),
        Op::PackHalf2x16 | Op::UnpackHalf2x16 => (Encoding::Half, 16),
        _ => return None,
    };
    let mask = (1_u32 << width) - 1;
    let (unsigned_one, signed_one) = (f64::from(mask), f64::from(mask / 2));
    let nearest = |real| libm::roundeven(rounded(Scalar::Float, real)) as i32;
    let encode = |real: f64| match encoding {
        Encoding::Unorm => nearest(real.clamp(0.0, 1.0) * unsigned_one),
        Encoding::Snorm => nearest(real.clamp(-1.0, 1.0) * signed_one),
        Encoding::Half => f16::from_f32(real as f32).to_bits().into(),
    };
    let decode = |field: u32| match encoding {
        Encoding::Unorm => f64::from(field) / unsigned_one,
        Encoding::Snorm => (f64::from((field << (32 - width)).cast_signed() >> (32 - width)) / signed_one).max(-1.0),
        Encoding::Half => f16::from_bits(field as u16).to_f64(),
    };

    let fields = 0..32 / width;
    if operand.shape.is_scalar() {
        fields.for_each(|index| out.real(Scalar::Float, decode(operand.words[0] >> (index * width) & mask)));
    } else {
        let placed = fields.map(|index| (encode(operand.real(index)).cast_unsigned() & mask) << (index * width));
        out.bits(Scalar::Uint, placed.sum::<u32>().into());
    }
    Some(())
}
