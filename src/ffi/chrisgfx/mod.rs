//! The `chrisgfx_*` functions: all that the Rust API can do beyond ChrisOS's.

mod compute;
mod draw;
pub(super) mod setup;
mod shader;
mod texture;

use super::state::BAD_ARGUMENT;
use crate::gfx3d::Error;

/// The variant of an enum that a `CHRISGFX_` constant stands for.
fn choice<T>(number: u32, from_repr: fn(u8) -> Option<T>) -> Result<T, Error> {
    number.try_into().ok().and_then(from_repr).ok_or(BAD_ARGUMENT)
}

/// The same where `CHRISGFX_OFF` may stand in its place.
fn optional_choice<T>(number: u32, from_repr: fn(u8) -> Option<T>) -> Result<Option<T>, Error> {
    (number != OFF).then(|| choice(number, from_repr)).transpose()
}

const OFF: u32 = u32::MAX;
