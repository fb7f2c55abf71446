//! Numbers as queries give them and parameters take them, in whichever type the caller chose.

use super::enums::Enum;
use super::error::Result;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value {
    /// Also a boolean or an enum.
    Integer(i64),
    /// Rounded where an integer is asked for.
    Float(f32),
    /// A colour or a depth: as an integer, 1 is the largest that 32 bits hold.
    Normalized(f32),
}

/// The answer to a query.
pub(crate) type Values = heapless::Vec<Value, 12>;

pub(crate) fn values<T: Into<Value>, const N: usize>(items: [T; N]) -> Values {
    Values::from_array(items.map(Into::into))
}

impl Value {
    pub fn of(choice: impl Enum) -> Self {
        choice.to_gl().into()
    }

    pub fn integer(self) -> i64 {
        match self {
            Self::Integer(integer) => integer,
            Self::Float(float) => libm::roundf(float) as i64,
            Self::Normalized(float) => libm::round(f64::from(float.clamp(-1.0, 1.0)) * f64::from(i32::MAX)) as i64,
        }
    }

    pub fn float(self) -> f32 {
        match self {
            Self::Integer(integer) => integer as f32,
            Self::Float(float) | Self::Normalized(float) => float,
        }
    }

    pub fn typed<T: Enum>(self) -> Result<T> {
        T::from_gl(self.integer().try_into().unwrap_or(u32::MAX))
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Value {
            fn from(integer: $integer) -> Self {
                Self::Integer(integer as i64)
            }
        }
    )*};
}

from_integers!(bool, u8, i32, u32, i64, usize);

impl From<f32> for Value {
    fn from(float: f32) -> Self {
        Self::Float(float)
    }
}

/// A type in which a query answers. `u8` is `GLboolean`.
pub(crate) trait Answer {
    fn from_value(value: Value) -> Self;
}

impl Answer for u8 {
    fn from_value(value: Value) -> Self {
        (value.float() != 0.0).into()
    }
}

impl Answer for i32 {
    fn from_value(value: Value) -> Self {
        value.integer().clamp(i32::MIN.into(), i32::MAX.into()) as i32
    }
}

impl Answer for u32 {
    fn from_value(value: Value) -> Self {
        value.integer() as u32
    }
}

impl Answer for i64 {
    fn from_value(value: Value) -> Self {
        value.integer()
    }
}

impl Answer for f32 {
    fn from_value(value: Value) -> Self {
        value.float()
    }
}
