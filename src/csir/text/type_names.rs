//! The keywords of numeric types, textures and images.

use core::fmt;

use crate::csir::{Dimension, Scalar, Shape, TextureType};

/// A rectangle comes before the dimension that its name starts with.
const DIMENSIONS: [(Dimension, &str); 6] = [
    (Dimension::Rect, "2d-rect"),
    (Dimension::D1, "1d"),
    (Dimension::D2, "2d"),
    (Dimension::D3, "3d"),
    (Dimension::Cube, "-cube"),
    (Dimension::Buffer, "-buffer"),
];
const SUFFIXES: [&str; 3] = ["-ms", "-array", "-shadow"];

/// Splits a keyword such as `ivec3` around its `stem`: into a kind of scalar, and the rest.
fn around<'k>(keyword: &'k str, stem: &str) -> Option<(Scalar, &'k str)> {
    let mut kinds = (0..).map_while(Scalar::from_repr);
    kinds.find_map(|kind| Some((kind, keyword.strip_prefix(kind.prefix())?.strip_prefix(stem)?)))
}

pub(super) fn parse_shape(keyword: &str) -> Option<Shape> {
    let size = |digit: u8| matches!(digit, b'2'..=b'4').then(|| digit - b'0');
    let after = |stem| around(keyword, stem).map(|(scalar, rest)| (scalar, rest.as_bytes()));
    let (scalar, columns, rows) = match (after("vec"), after("mat")) {
        (Some((scalar, &[rows])), _) => (scalar, 1, size(rows)?),
        (_, Some((scalar, &[side]))) => (scalar, size(side)?, size(side)?),
        (_, Some((scalar, &[columns, b'x', rows]))) => (scalar, size(columns)?, size(rows)?),
        _ => (keyword.parse().ok()?, 1, 1),
    };
    Some(Shape { scalar, columns, rows })
}

/// Parses a keyword such as `usampler2d-ms-array`, whose `stem` is `sampler` or `image`.
pub(super) fn parse_handle(keyword: &str, stem: &str) -> Option<TextureType> {
    let (texel, rest) = around(keyword, stem)?;
    let (dimension, mut rest) = DIMENSIONS.iter().find_map(|&(found, name)| Some((found, rest.strip_prefix(name)?)))?;
    let [multisampled, arrayed, shadow] = SUFFIXES.map(|suffix| rest.strip_prefix(suffix).map(|r| rest = r).is_some());
    rest.is_empty().then_some(TextureType { dimension, arrayed, multisampled, shadow, texel })
}

/// Writes what follows the stem of a texture's or an image's keyword.
pub(super) fn write_handle_shape(f: &mut dyn fmt::Write, handle: TextureType) -> fmt::Result {
    let dimension = DIMENSIONS.iter().map(|&(dimension, name)| (name, dimension == handle.dimension));
    let suffixes = SUFFIXES.into_iter().zip([handle.multisampled, handle.arrayed, handle.shadow]);
    dimension.chain(suffixes).filter(|&(_, applies)| applies).try_for_each(|(word, _)| f.write_str(word))
}

/// The number of a label that is `%` and digits, and so names nothing.
pub(super) fn anonymous(label: &str) -> Option<u32> {
    label.strip_prefix('%').filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?.parse().ok()
}
