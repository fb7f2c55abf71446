//! The sampler types: their keywords, and where each exists.

use super::language::Availability as A;
use crate::csir::{Dimension, Scalar, TextureType};

#[derive(Clone, Copy)]
pub(super) struct Sampler {
    pub keyword: &'static str,
    pub ty: TextureType,
    pub availability: A,
}

macro_rules! samplers {
    ($($shape:literal $ty:expr, $floats:expr, $integers:expr $(, $shadows:expr)?;)*) => {
        &[$(
            Sampler { keyword: concat!("sampler", $shape), ty: $ty, availability: $floats },
            Sampler { keyword: concat!("isampler", $shape), ty: TextureType { texel: Scalar::Int, ..$ty }, availability: $integers },
            Sampler { keyword: concat!("usampler", $shape), ty: TextureType { texel: Scalar::Uint, ..$ty }, availability: $integers },
            $(Sampler { keyword: concat!("sampler", $shape, "Shadow"), ty: TextureType { shadow: true, ..$ty }, availability: $shadows },)?
        )*]
    };
}

pub(super) static SAMPLERS: &[Sampler] = {
    const fn flat(dimension: Dimension) -> TextureType {
        TextureType { dimension, ..TextureType::SAMPLER_2D }
    }
    const fn layered(dimension: Dimension) -> TextureType {
        TextureType { arrayed: true, ..flat(dimension) }
    }
    const fn multisampled(ty: TextureType) -> TextureType {
        TextureType { multisampled: true, ..ty }
    }
    const V130: A = A::since(130, 300);
    const ARRAYS_1D: A = A::desktop(130).union(A::EXT_TEXTURE_ARRAY);
    const ARRAYS_2D: A = V130.union(A::EXT_TEXTURE_ARRAY);
    const RECTANGLES: A = A::desktop(140).union(A::ARB_TEXTURE_RECTANGLE);

    // Each shape, and where it has floats, integers and comparisons.
    samplers! {
        "1D" flat(Dimension::D1), A::DESKTOP, A::desktop(130), A::DESKTOP;
        "2D" flat(Dimension::D2), A::EVERYWHERE, V130, A::since(110, 300);
        "3D" flat(Dimension::D3), A::since(110, 300).union(A::OES_TEXTURE_3D), V130;
        "Cube" flat(Dimension::Cube), A::GLSL, V130, V130;
        "2DRect" flat(Dimension::Rect), RECTANGLES, A::desktop(140), RECTANGLES;
        "1DArray" layered(Dimension::D1), ARRAYS_1D, A::desktop(130), ARRAYS_1D;
        "2DArray" layered(Dimension::D2), ARRAYS_2D, V130, ARRAYS_2D;
        "Buffer" flat(Dimension::Buffer), A::desktop(140), A::desktop(140);
        "2DMS" multisampled(flat(Dimension::D2)), A::desktop(150), A::desktop(150);
        "2DMSArray" multisampled(layered(Dimension::D2)), A::desktop(150), A::desktop(150);
    }
};

impl Sampler {
    pub fn named(word: &str) -> Option<&'static Self> {
        word.contains("sampler").then(|| SAMPLERS.iter().find(|sampler| sampler.keyword == word))?
    }
}
