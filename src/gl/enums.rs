//! OpenGL's numbers, as types.

use super::consts::*;
use super::error::Result;
use crate::backend::{BlendEquation, BlendFactor, Compare, Filter, Primitive, StencilOp, Winding};

/// A type whose values OpenGL numbers.
pub(crate) trait Enum: Copy {
    /// Any other number is `GL_INVALID_ENUM`.
    fn from_gl(number: u32) -> Result<Self>;

    fn to_gl(self) -> u32;
}

#[inline]
pub(crate) fn typed<T: Enum>(number: u32) -> Result<T> {
    T::from_gl(number)
}

/// Numbers the variants of an enum. The sentence is the error for any other number.
macro_rules! numbered {
    ($($name:ty: $sentence:literal { $($variant:ident = $number:expr),* $(,)? })*) => {$(
        impl $crate::gl::enums::Enum for $name {
            fn from_gl(number: u32) -> $crate::gl::error::Result<Self> {
                $(if number == $number {
                    return Ok(Self::$variant);
                })*
                Err($crate::gl::error::invalid_enum($sentence))
            }

            fn to_gl(self) -> u32 {
                match self {
                    $(Self::$variant => $number,)*
                }
            }
        }
    )*};
}

/// Declares enums, and numbers their variants.
macro_rules! enums {
    ($($(#[$doc:meta])* $visibility:vis enum $name:ident: $sentence:literal {
        $($variant:ident = $number:expr),* $(,)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name { $($variant),* }

        $crate::gl::enums::numbered!($name: $sentence { $($variant = $number),* });
    )*};
}

pub(crate) use {enums, numbered};

numbered! {
    Primitive: "the primitive mode is unknown" {
        Points = POINTS, Lines = LINES, LineLoop = LINE_LOOP, LineStrip = LINE_STRIP,
        Triangles = TRIANGLES, TriangleStrip = TRIANGLE_STRIP, TriangleFan = TRIANGLE_FAN,
    }
    Compare: "the comparison function is unknown" {
        Never = NEVER, Less = LESS, Equal = EQUAL, LessEqual = LEQUAL,
        Greater = GREATER, NotEqual = NOTEQUAL, GreaterEqual = GEQUAL, Always = ALWAYS,
    }
    Winding: "the winding is neither GL_CW nor GL_CCW" { CounterClockwise = CCW, Clockwise = CW }
    StencilOp: "the stencil operation is unknown" {
        Keep = KEEP, Zero = ZERO, Replace = REPLACE, Increment = INCR, Decrement = DECR,
        IncrementWrap = INCR_WRAP, DecrementWrap = DECR_WRAP, Invert = INVERT,
    }
    BlendEquation: "the blend equation is unknown" {
        Add = FUNC_ADD, Subtract = FUNC_SUBTRACT, ReverseSubtract = FUNC_REVERSE_SUBTRACT, Min = MIN, Max = MAX,
    }
    BlendFactor: "the blend factor is unknown" {
        Zero = ZERO, One = ONE,
        SourceColor = SRC_COLOR, OneMinusSourceColor = ONE_MINUS_SRC_COLOR,
        SourceAlpha = SRC_ALPHA, OneMinusSourceAlpha = ONE_MINUS_SRC_ALPHA,
        DestinationColor = DST_COLOR, OneMinusDestinationColor = ONE_MINUS_DST_COLOR,
        DestinationAlpha = DST_ALPHA, OneMinusDestinationAlpha = ONE_MINUS_DST_ALPHA,
        ConstantColor = CONSTANT_COLOR, OneMinusConstantColor = ONE_MINUS_CONSTANT_COLOR,
        ConstantAlpha = CONSTANT_ALPHA, OneMinusConstantAlpha = ONE_MINUS_CONSTANT_ALPHA,
        SourceAlphaSaturate = SRC_ALPHA_SATURATE,
    }
    Filter: "the filter is neither GL_NEAREST nor GL_LINEAR" { Nearest = NEAREST, Linear = LINEAR }
}
