//! Blending and the colour mask, boiled down to one equation for each channel of one attachment.

use crate::backend::{Blend, BlendEquation, BlendFactor, ColorMask, Encoding, TexelLayout};
use crate::soft::convert::codec::ALPHA;

/// What a factor depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FactorInput {
    Nothing,
    Source,
    SourceAlpha,
    Destination,
    DestinationAlpha,
    /// The least of the source's alpha and one minus the destination's.
    Saturate,
}

/// `constant` less the operand. A constant of 0 stands for the operand itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Factor {
    pub operand: FactorInput,
    pub constant: f32,
}

impl Factor {
    pub const ZERO: Self = Self::constant(0.0);
    pub const ONE: Self = Self::constant(1.0);

    const fn constant(constant: f32) -> Self {
        Self { operand: FactorInput::Nothing, constant }
    }

    #[inline]
    fn new(factor: BlendFactor, channel: usize, constants: &[f32; 4], layout: &TexelLayout) -> Self {
        let has_alpha = layout.channels[ALPHA].is_some();
        let of = |operand| Self { operand, constant: 0.0 };
        let one_minus = |operand| Self { operand, constant: 1.0 };
        match factor {
            BlendFactor::Zero => Self::ZERO,
            BlendFactor::One => Self::ONE,
            BlendFactor::SourceColor => of(FactorInput::Source),
            BlendFactor::OneMinusSourceColor => one_minus(FactorInput::Source),
            BlendFactor::SourceAlpha => of(FactorInput::SourceAlpha),
            BlendFactor::OneMinusSourceAlpha => one_minus(FactorInput::SourceAlpha),
            BlendFactor::DestinationColor => of(FactorInput::Destination),
            BlendFactor::OneMinusDestinationColor => one_minus(FactorInput::Destination),
            BlendFactor::DestinationAlpha if has_alpha => of(FactorInput::DestinationAlpha),
            BlendFactor::DestinationAlpha => Self::ONE,
            BlendFactor::OneMinusDestinationAlpha if has_alpha => one_minus(FactorInput::DestinationAlpha),
            BlendFactor::OneMinusDestinationAlpha => Self::ZERO,
            BlendFactor::ConstantColor => Self::constant(constants[channel]),
            BlendFactor::OneMinusConstantColor => Self::constant(1.0 - constants[channel]),
            BlendFactor::ConstantAlpha => Self::constant(constants[ALPHA]),
            BlendFactor::OneMinusConstantAlpha => Self::constant(1.0 - constants[ALPHA]),
            BlendFactor::SourceAlphaSaturate if channel == ALPHA => Self::ONE,
            BlendFactor::SourceAlphaSaturate if has_alpha || !is_clamped(layout) => of(FactorInput::Saturate),
            BlendFactor::SourceAlphaSaturate => Self::ZERO,
        }
    }
}

/// How one channel's source and destination, each times its factor, make the result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ChannelEquation {
    pub source: Factor,
    pub destination: Factor,
    pub operation: BlendEquation,
}

impl ChannelEquation {
    pub const REPLACE: Self = Self { source: Factor::ONE, destination: Factor::ZERO, operation: BlendEquation::Add };
    pub const KEEP: Self = Self { source: Factor::ZERO, destination: Factor::ONE, operation: BlendEquation::Add };

    /// For red, green, blue and alpha. A channel that `layout` lacks is replaced, which costs least.
    // Inlined into a loop, it gets to branch on the constants of a blend that is absent, which valgrind reports.
    #[inline(never)]
    pub fn for_channels(blend: Option<&Blend>, mask: ColorMask, layout: &TexelLayout) -> [Self; 4] {
        let mut equations = [Self::REPLACE; 4];
        for (channel, equation) in equations.iter_mut().enumerate() {
            if layout.channels[channel].is_none() {
                continue;
            }
            if mask.bits() >> channel & 1 == 0 {
                *equation = Self::KEEP;
            } else if let Some(blend) = blend {
                *equation = Self::new(blend, channel, layout);
            }
        }
        equations
    }

    #[inline]
    fn new(blend: &Blend, channel: usize, layout: &TexelLayout) -> Self {
        let how = if channel == ALPHA { blend.alpha } else { blend.color };
        if matches!(how.equation, BlendEquation::Min | BlendEquation::Max) {
            return Self { source: Factor::ONE, destination: Factor::ONE, operation: how.equation };
        }
        let mut constants = blend.constant;
        if is_clamped(layout) {
            constants = constants.map(|constant| constant.clamp(0.0, 1.0));
        }
        Self {
            source: Factor::new(how.source, channel, &constants, layout),
            destination: Factor::new(how.destination, channel, &constants, layout),
            operation: how.equation,
        }
    }
}

/// Whether what goes into blending is first brought between 0 and 1.
#[inline(always)]
pub(super) fn is_clamped(layout: &TexelLayout) -> bool {
    matches!(layout.encoding, Encoding::Unorm | Encoding::Srgb)
}
