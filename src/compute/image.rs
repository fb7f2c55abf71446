//! The texels of storage images. Outside an image, loads give zeros and stores are dropped.

use super::Binding;
use crate::csir::eval::{self, Operand};
use crate::csir::{Dimension, ImageFormat, ImageType, Op, Scalar, Shape, TypeId};

const CUBE_FACES: u32 = 6;

/// How many components a format stores, and in how many bits each.
fn components(format: ImageFormat) -> (usize, usize) {
    use ImageFormat::*;
    match format {
        Rgba32f | Rgba32i | Rgba32ui => (4, 32),
        Rgba16f | Rgba16i | Rgba16ui => (4, 16),
        Rgba8 | Rgba8Snorm | Rgba8i | Rgba8ui => (4, 8),
        R32f | R32i | R32ui => (1, 32),
    }
}

pub(super) fn texel_words(format: ImageFormat) -> usize {
    let (count, bits) = components(format);
    count * bits / 32
}

/// The operations that pack the floats of one word of a format, and that unpack them.
fn packing(format: ImageFormat) -> Option<(Op, Op)> {
    match format {
        ImageFormat::Rgba8 => Some((Op::PackUnorm4x8, Op::UnpackUnorm4x8)),
        ImageFormat::Rgba8Snorm => Some((Op::PackSnorm4x8, Op::UnpackSnorm4x8)),
        ImageFormat::Rgba16f => Some((Op::PackHalf2x16, Op::UnpackHalf2x16)),
        _ => None,
    }
}

fn operand(scalar: Scalar, words: &[u32]) -> [Operand<'_>; 1] {
    [Operand { shape: Shape { scalar, columns: 1, rows: words.len() as u8 }, words }]
}

/// The first word of the texel at the coordinates `at`, if there is one.
fn locate(image: &Binding, format: ImageFormat, at: &[u32]) -> Option<usize> {
    let texel = image.size?.iter().enumerate().try_rfold(0_usize, |outer, (axis, &side)| {
        let coordinate = at.get(axis).copied().unwrap_or(0);
        (coordinate < side).then(|| outer.checked_mul(side as usize)?.checked_add(coordinate as usize))?
    })?;
    texel.checked_mul(texel_words(format))
}

pub(super) fn load(image: &Binding, format: ImageFormat, at: &[u32]) -> [u32; 4] {
    let Some(start) = locate(image, format, at) else { return [0; 4] };
    let ((count, bits), kind) = (components(format), format.texel());
    let mut texel = [0, 0, 0, if kind == Scalar::Float { 1_f32.to_bits() } else { 1 }];
    for (at, fields) in (start..).zip(texel[..count].chunks_mut(32 / bits)) {
        let word = image.words.read(at);
        if let Some((_, unpack)) = packing(format) {
            eval::apply(unpack, TypeId::vector(kind, fields.len() as u8), &operand(Scalar::Uint, &[word]), fields);
            continue;
        }
        for (index, field) in fields.iter_mut().enumerate() {
            let (spare, top) = (32 - bits, word << (32 - bits - index * bits));
            *field = if kind == Scalar::Int { (top.cast_signed() >> spare).cast_unsigned() } else { top >> spare };
        }
    }
    texel
}

pub(super) fn store(image: &Binding, format: ImageFormat, at: &[u32], texel: &[u32]) {
    let Some(start) = locate(image, format, at) else { return };
    let (count, bits) = components(format);
    for (at, fields) in (start..).zip(texel[..count].chunks(32 / bits)) {
        let low_bits =
            fields.iter().enumerate().map(|(index, field)| (field & u32::MAX >> (32 - bits)) << (index * bits));
        let mut word = [low_bits.sum()];
        if let Some((pack, _)) = packing(format) {
            eval::apply(pack, TypeId::UINT, &operand(Scalar::Float, fields), &mut word);
        }
        image.words.write(at, word[0]);
    }
}

/// The size that a shader is told, which counts cubes and not their faces.
pub(super) fn size(image: &Binding, ty: ImageType) -> [u32; 3] {
    let [width, height, layers] = image.size.unwrap_or_default();
    [width, height, if ty.dimension == Dimension::Cube { layers / CUBE_FACES } else { layers }]
}
