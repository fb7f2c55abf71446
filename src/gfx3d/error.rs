//! Why a call was refused.

use super::Kind;
use crate::mem::OutOfMemory;
use crate::{backend, csir, program};

/// Why a call was refused. Unless the device was lost or a frame overran, nothing changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is explained by its message")]
pub enum Error {
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    #[error("{0} table full")]
    TableFull(Kind),
    #[error("the owner is at its {0} limit")]
    Quota(&'static str),
    #[error("the {0} handle is stale, or is another owner's")]
    BadHandle(Kind),
    #[error("the {0} belongs to another context")]
    OtherContext(Kind),
    #[error("the {what} must be from {least} to {most}, not {given}")]
    OutOfRange { what: &'static str, given: i64, least: u32, most: u32 },
    #[error("the pixels take {needed} bytes, but the buffer has {given}")]
    BufferSize { needed: u64, given: u64 },
    #[error("the attribute at location {location} {fault}")]
    Attribute { location: u8, fault: &'static str },
    #[error("the mesh has {vertices} vertices, so none has the index {index}")]
    Index { index: u32, vertices: u32 },
    #[error("the mesh builder is at its builder_vertices limit")]
    BuilderFull,
    #[error("the vertices make no whole primitive")]
    NoPrimitive,
    #[error("the context is not in a frame")]
    NoFrame,
    #[error("the context uses no program")]
    NoProgram,
    #[error("the mesh is empty")]
    EmptyMesh,
    #[error("the texture on unit {unit} {fault}")]
    Binding { unit: u8, fault: &'static str },
    #[error("{0}")]
    Invalid(&'static str),
    #[error(transparent)]
    Uniform(#[from] program::UniformError),
    #[error(transparent)]
    Shader(csir::Error),
    #[error("the device does not support {0}")]
    Unsupported(&'static str),
    #[error("the frame exceeds the frame_work limit, and the rest of it was dropped")]
    OverBudget,
    #[error("a loop exceeds the loop_rounds limit, so the frame is wrong")]
    LoopRounds,
    #[error("virgl unavailable")]
    Unavailable,
    #[error("virgl lost: {0}")]
    Lost(&'static str),
}

impl From<backend::Error> for Error {
    fn from(error: backend::Error) -> Self {
        match error {
            backend::Error::Memory(error) | backend::Error::Shader(csir::Error::Memory(error)) => Self::Memory(error),
            backend::Error::Shader(error) => Self::Shader(error),
            backend::Error::Unsupported(feature) => Self::Unsupported(feature),
            backend::Error::Invalid(reason) => Self::Invalid(reason),
            backend::Error::FeedbackLoop => Self::Invalid("a texture that the draw samples is being drawn into"),
            backend::Error::LoopRounds => Self::LoopRounds,
            backend::Error::Unavailable => Self::Unavailable,
            backend::Error::OverBudget => Self::OverBudget,
            backend::Error::Lost(reason) => Self::Lost(reason),
        }
    }
}

/// Refuses a number outside `least..=most`.
pub(super) fn within(what: &'static str, given: impl Into<i64>, least: u32, most: u32) -> Result<(), Error> {
    let given = given.into();
    if (least.into()..=most.into()).contains(&given) {
        Ok(())
    } else {
        Err(Error::OutOfRange { what, given, least, most })
    }
}

/// Refuses a buffer of fewer than `needed` bytes.
pub(super) fn holds<T>(buffer: &[T], needed: u64) -> Result<(), Error> {
    let given = size_of_val(buffer) as u64;
    if given >= needed { Ok(()) } else { Err(Error::BufferSize { needed, given }) }
}
