//! ETC2 and EAC textures, which are decoded on upload: appendix C.1 of OpenGL ES 3.0. ETC1 is a subset of ETC2.

mod color;
mod eac;

use super::consts::*;
use crate::backend::Format;

/// Texels along a side of a block.
const SIDE: usize = 4;

/// One value for each texel of a block, column after column, as the formats number them.
type Texels<T> = [T; SIDE * SIDE];

/// The 64 bits of a block.
#[derive(Clone, Copy)]
struct Block(u64);

impl Block {
    fn new(bytes: [u8; 8]) -> Self {
        Self(u64::from_be_bytes(bytes))
    }

    /// The bits from `high` down to `low`.
    fn bits(self, high: usize, low: usize) -> i32 {
        (self.0 >> low) as i32 & ((2 << (high - low)) - 1)
    }

    fn bit(self, at: usize) -> i32 {
        self.bits(at, at)
    }
}

/// A compressed format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Codec {
    blocks: Blocks,
    format: Format,
}

/// How the blocks are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Blocks {
    Rgb,
    Punchthrough,
    Rgba,
    R11,
    SignedR11,
    Rg11,
    SignedRg11,
}

impl Codec {
    pub fn from_gl(number: u32) -> Option<Self> {
        let (blocks, format) = match number {
            COMPRESSED_RGB8_ETC2 | ETC1_RGB8_OES => (Blocks::Rgb, Format::Rgba8),
            COMPRESSED_SRGB8_ETC2 => (Blocks::Rgb, Format::Srgba8),
            COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2 => (Blocks::Punchthrough, Format::Rgba8),
            COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2 => (Blocks::Punchthrough, Format::Srgba8),
            COMPRESSED_RGBA8_ETC2_EAC => (Blocks::Rgba, Format::Rgba8),
            COMPRESSED_SRGB8_ALPHA8_ETC2_EAC => (Blocks::Rgba, Format::Srgba8),
            COMPRESSED_R11_EAC => (Blocks::R11, Format::R32Float),
            COMPRESSED_SIGNED_R11_EAC => (Blocks::SignedR11, Format::R32Float),
            COMPRESSED_RG11_EAC => (Blocks::Rg11, Format::Rg32Float),
            COMPRESSED_SIGNED_RG11_EAC => (Blocks::SignedRg11, Format::Rg32Float),
            _ => return None,
        };
        Some(Self { blocks, format })
    }

    /// The size of 4 × 4 encoded texels.
    pub fn block_bytes(self) -> usize {
        match self.blocks {
            Blocks::Rgb | Blocks::Punchthrough | Blocks::R11 | Blocks::SignedR11 => 8,
            Blocks::Rgba | Blocks::Rg11 | Blocks::SignedRg11 => 16,
        }
    }

    /// What it decodes to.
    pub fn format(self) -> Format {
        self.format
    }

    /// Writes the 4 × 4 texels of `block` in tight rows.
    pub fn decode(self, block: &[u8], texels: &mut [u8; 128]) {
        let [first, second] = [0, 1].map(|half| Block::new(block.as_chunks().0.get(half).copied().unwrap_or_default()));
        match self.blocks {
            Blocks::Rgb => in_rows(color::opaque(first), texels),
            Blocks::Punchthrough => in_rows(color::punchthrough(first), texels),
            Blocks::Rgba => in_rows(with_alpha(color::opaque(second), eac::alpha(first)), texels),
            Blocks::R11 => in_rows(eac::unsigned(first), texels),
            Blocks::SignedR11 => in_rows(eac::signed(first), texels),
            Blocks::Rg11 => in_rows(interleaved([first, second].map(eac::unsigned)), texels),
            Blocks::SignedRg11 => in_rows(interleaved([first, second].map(eac::signed)), texels),
        }
    }
}

fn with_alpha(mut colors: Texels<[u8; 4]>, alphas: Texels<u8>) -> Texels<[u8; 4]> {
    for (color, alpha) in colors.iter_mut().zip(alphas) {
        color[3] = alpha;
    }
    colors
}

fn interleaved([red, green]: [Texels<[u8; 4]>; 2]) -> Texels<[u8; 8]> {
    core::array::from_fn(|at| zerocopy::transmute!([red[at], green[at]]))
}

fn in_rows<const BYTES: usize>(columns: Texels<[u8; BYTES]>, rows: &mut [u8; 128]) {
    for (at, texel) in rows.as_chunks_mut().0.iter_mut().take(SIDE * SIDE).enumerate() {
        *texel = columns[at % SIDE * SIDE + at / SIDE];
    }
}
