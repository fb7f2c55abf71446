//! Refusals: OpenGL's code, and a sentence for the debug output.

use super::consts::*;
use crate::device;
use crate::mem::OutOfMemory;

/// What `glGetError` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Code {
    InvalidEnum = INVALID_ENUM,
    InvalidValue = INVALID_VALUE,
    InvalidOperation = INVALID_OPERATION,
    StackOverflow = STACK_OVERFLOW,
    StackUnderflow = STACK_UNDERFLOW,
    OutOfMemory = OUT_OF_MEMORY,
    InvalidFramebufferOperation = INVALID_FRAMEBUFFER_OPERATION,
}

/// Why a call did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Error {
    pub code: Code,
    pub reason: &'static str,
}

pub(crate) type Result<T = ()> = core::result::Result<T, Error>;

pub(crate) const fn invalid_enum(reason: &'static str) -> Error {
    Error { code: Code::InvalidEnum, reason }
}

pub(crate) const fn invalid_value(reason: &'static str) -> Error {
    Error { code: Code::InvalidValue, reason }
}

pub(crate) const fn invalid_operation(reason: &'static str) -> Error {
    Error { code: Code::InvalidOperation, reason }
}

pub(crate) const fn out_of_memory(reason: &'static str) -> Error {
    Error { code: Code::OutOfMemory, reason }
}

pub(crate) const UNKNOWN_PARAMETER: Error = invalid_enum("the parameter name is unknown");

#[inline]
pub(crate) fn require(condition: bool, otherwise: Error) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

/// A `GLsizei`, or any other number that may not be negative.
#[inline]
pub(crate) fn size(number: i32) -> Result<u32> {
    u32::try_from(number).map_err(|_| NEGATIVE)
}

/// A `GLsizeiptr` or `GLintptr`.
#[inline]
pub(crate) fn byte_count(number: isize) -> Result<usize> {
    usize::try_from(number).map_err(|_| NEGATIVE)
}

const NEGATIVE: Error = invalid_value("a size, count, level or offset is negative");

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Self {
        out_of_memory("memory, or the quota of it, ran out")
    }
}

impl From<device::Error> for Error {
    fn from(error: device::Error) -> Self {
        use device::Error as Device;
        match error {
            Device::Memory(error) => error.into(),
            Device::Shader(_) => invalid_operation("the back end cannot translate the program"),
            Device::Invalid(reason) => invalid_operation(reason),
            Device::FeedbackLoop => invalid_operation("a level that the draw samples is also attached"),
            // OpenGL has one code for whatever an implementation could not do.
            Device::Unsupported(reason) | Device::Lost(reason) => out_of_memory(reason),
            Device::OverBudget => out_of_memory("the frame exceeds the frame_work limit"),
            Device::LoopRounds => out_of_memory("a loop exceeds the loop_rounds limit"),
            Device::Unavailable => out_of_memory("the GPU is absent, or was lost"),
        }
    }
}
