use super::*;
use crate::backend::Format;
use crate::csir::Scalar;

/// Every format, and layouts that only callers' pixels have.
fn layouts() -> Vec<TexelLayout> {
    let others = [
        TexelLayout::array(Encoding::Unorm, 3, 8),
        TexelLayout::array(Encoding::Srgb, 3, 8),
        TexelLayout::array(Encoding::Snorm, 3, 8),
        TexelLayout::array(Encoding::Float, 3, 16),
        TexelLayout::array(Encoding::Float, 3, 32),
        TexelLayout::array(Encoding::Int, 3, 16),
        TexelLayout::array(Encoding::Uint, 3, 32),
        TexelLayout::array(Encoding::Unorm, 1, 16),
        TexelLayout::array(Encoding::Unorm, 1, 32),
    ];
    Format::all().map(Format::layout).chain(others).collect()
}

/// Random bits, or for floats mostly numbers that other layouts can tell apart.
fn random_texel(random: &mut fastrand::Rng, layout: &TexelLayout) -> Vec<u8> {
    let mut texel: Vec<_> = (0..layout.bytes).map(|_| random.u8(..)).collect();
    if layout.encoding == Encoding::Float && random.u8(..4) > 0 {
        layout.encode([(); 4].map(|()| (random.f32() * 1.5 - 0.25).to_bits()), &mut texel);
    }
    texel
}

/// The number in each channel.
fn numbers(layout: &TexelLayout, texel: &[u8]) -> [u32; 4] {
    TexelLayout { encoding: Encoding::Uint, ..*layout }.decode(texel)
}

fn assert_close(from: &TexelLayout, to: &TexelLayout, old: &[u8], new: &[u8]) {
    let mut expected = vec![0; to.bytes.into()];
    to.encode(from.decode(old), &mut expected);
    let context = || format!("{from:?} {old:?} to {to:?}: {new:?}, not {expected:?}");
    if to.encoding.scalar() != Scalar::Float {
        return assert_eq!(to.decode(new), to.decode(&expected), "{}", context());
    }
    for index in 0..4 {
        let [actual, wanted] = [new, &expected].map(|texel| f32::from_bits(to.decode(texel)[index]));
        let steps = numbers(to, new)[index].abs_diff(numbers(to, &expected)[index]);
        let tolerance = if from.encoding == Encoding::Srgb { 2e-4 } else { 2e-7 };
        let is_close = steps <= 1 || (actual - wanted).abs() <= tolerance * wanted.abs().max(0.5);
        let is_rescaled = to.encoding == Encoding::SharedExponent && (actual - wanted).abs() < wanted / 200.0;
        assert!(is_close || is_rescaled || (actual.is_nan() && wanted.is_nan()), "{}", context());
    }
}

#[test]
fn every_pair_of_layouts_converts_as_the_reference_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for from in layouts() {
        for to in layouts().into_iter().filter(|to| to.encoding.scalar() == from.encoding.scalar()) {
            let texels = random.usize(1..80);
            let old: Vec<_> = (0..texels).flat_map(|_| random_texel(&mut random, &from)).collect();
            for level in Level::all() {
                let mut new = vec![7; (texels + 1) * usize::from(to.bytes)];
                Converter::at_level(level, from, to).row(&old, &mut new);
                for (old, new) in old.chunks(from.bytes.into()).zip(new.chunks(to.bytes.into())) {
                    assert_close(&from, &to, old, new);
                }
                assert!(new[texels * usize::from(to.bytes)..].iter().all(|&byte| byte == 7));
            }
        }
    }
}

#[test]
fn every_step_survives_floats_and_the_last_is_exactly_one() {
    let floats = Format::Rgba32Float.layout();
    for layout in layouts().into_iter().filter(|it| matches!(it.encoding, Encoding::Unorm | Encoding::Srgb)) {
        let size = usize::from(layout.bytes);
        let old: Vec<_> = (0..=u8::MAX).flat_map(|byte| vec![byte; size]).collect();
        for level in Level::all() {
            let mut values = vec![0; 256 * 16];
            let mut new = vec![0; old.len()];
            Converter::at_level(level, layout, floats).row(&old, &mut values);
            Converter::at_level(level, floats, layout).row(&values, &mut new);
            assert_eq!(floats.decode(&values[255 * 16..])[0], 1_f32.to_bits(), "{layout:?} {level:?}");
            for (old, new) in old.chunks(size).zip(new.chunks(size)) {
                assert_eq!(numbers(&layout, old), numbers(&layout, new), "{layout:?} {level:?}");
            }
        }
    }
}

#[test]
fn stencil_is_carried_over_and_padding_is_ones() {
    for level in Level::all() {
        let convert = |from: TexelLayout, to: Format, old: &[u8]| {
            let mut new = vec![0; to.bytes()];
            Converter::at_level(level, from, to.layout()).row(old, &mut new);
            new
        };
        let wide = convert(Format::Depth24Stencil8.layout(), Format::Depth32FloatStencil8, &[9, 255, 255, 255]);
        assert_eq!(wide[..5], [0, 0, 0x80, 0x3f, 9]);
        assert_eq!(convert(Format::Depth32Float.layout(), Format::Depth24Stencil8, &wide[..4]), [0, 255, 255, 255]);
        assert_eq!(convert(TexelLayout::array(Encoding::Unorm, 3, 8), Format::Bgrx8, &[1, 2, 3]), [3, 2, 1, 255]);
    }
}
