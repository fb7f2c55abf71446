//! How the host stores each format.

use crate::backend::{Channel, Encoding, Format, TexelLayout};

/// One of VirGL's formats, and the texels that its transfers carry.
#[derive(Clone, Copy)]
pub(super) struct HostFormat {
    pub number: u32,
    pub layout: TexelLayout,
}

impl HostFormat {
    /// The one with the same precision.
    pub fn like(format: Format) -> Self {
        let layout = match format {
            Format::Rgb5A1 => {
                let at = |offset, bits| Channel { offset, bits };
                TexelLayout::packed(Encoding::Unorm, 2, &[at(10, 5), at(5, 5), at(0, 5), at(15, 1)])
            }
            _ => format.layout(),
        };
        Self { number: number(format), layout }
    }

    /// A wider one, for a format that not every host can draw into and read back.
    pub fn substitute(format: Format) -> Option<Self> {
        let layout = format.layout();
        let is_narrow = layout.encoding == Encoding::Unorm && layout.bytes == 2 && layout.channels[2].is_some();
        is_narrow.then(|| Self::like(if has_alpha(format) { Format::Rgba8 } else { Format::Rgbx8 }))
    }
}

pub(super) fn has_alpha(format: Format) -> bool {
    format.layout().channels[3].is_some()
}

fn number(format: Format) -> u32 {
    match format {
        Format::Bgra8 => 1,
        Format::Depth32Float => 18,
        Format::Depth24Stencil8 => 20,
        Format::R32Float => 28,
        Format::Rg32Float => 29,
        Format::Rgba32Float => 31,
        Format::R8 => 64,
        Format::Rg8 => 65,
        Format::Rgba8 => 67,
        Format::Rgba16Float => 94,
        Format::R32Uint => 193,
        Format::Rgba32Uint => 196,
        Format::R32Int => 197,
        Format::Rgba32Int => 200,
        Format::Bgrx8 => 2,
        Format::Rgb5A1 => 5,
        Format::Rgb565 => 7,
        Format::Rgb10A2 => 8,
        Format::R8Snorm => 74,
        Format::Rg8Snorm => 75,
        Format::Rgba8Snorm => 77,
        Format::R16Float => 91,
        Format::Rg16Float => 92,
        Format::Srgba8 => 104,
        Format::Rg11B10Float => 124,
        Format::Rgb9E5 => 125,
        Format::Depth32FloatStencil8 => 126,
        Format::Rgbx8 => 134,
        Format::R8Uint => 177,
        Format::Rg8Uint => 178,
        Format::Rgba8Uint => 180,
        Format::R8Int => 181,
        Format::Rg8Int => 182,
        Format::Rgba8Int => 184,
        Format::R16Uint => 185,
        Format::Rg16Uint => 186,
        Format::Rgba16Uint => 188,
        Format::R16Int => 189,
        Format::Rg16Int => 190,
        Format::Rgba16Int => 192,
        Format::Rg32Uint => 194,
        Format::Rg32Int => 198,
        Format::Srgbx8 => 230,
        Format::Rgb10A2Uint => 253,
        Format::Rgba4 => 311,
    }
}
