//! EGL 1.4: displays, configs, surfaces, and the contexts that draw into them.
//!
//! A surface's images live in the share group that last drew into it, and move when another takes it over.
//!
//! Locks are taken in this order: the displays, a context's surfaces, a surface, a share group. A swap draws the frame
//! without the first.

mod config;
pub(crate) mod consts;
mod context;
mod display;
mod storage;
mod surface;
pub(crate) mod window;

pub(crate) use config::Config;
pub(crate) use context::{Context, Surfaces, make_current, release};
pub(crate) use display::{Display, Handle};
pub(crate) use surface::Surface;

use crate::mem::OutOfMemory;
use crate::{device, gl};

/// What `eglGetError` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub(crate) enum Error {
    NotInitialized = 0x3001,
    BadAccess = 0x3002,
    BadAlloc = 0x3003,
    BadAttribute = 0x3004,
    BadConfig = 0x3005,
    BadContext = 0x3006,
    BadDisplay = 0x3008,
    BadMatch = 0x3009,
    BadNativePixmap = 0x300a,
    BadNativeWindow = 0x300b,
    BadParameter = 0x300c,
    BadSurface = 0x300d,
    ContextLost = 0x300e,
}

pub(crate) type Result<T = ()> = core::result::Result<T, Error>;

/// One pair of an attribute list.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Attribute {
    pub name: i32,
    pub value: i32,
}

pub(crate) type Attributes<'a> = &'a [Attribute];

pub(crate) fn require(condition: bool, otherwise: Error) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}

impl From<OutOfMemory> for Error {
    fn from(_: OutOfMemory) -> Self {
        Self::BadAlloc
    }
}

impl From<device::Error> for Error {
    /// EGL has few codes, so the cause goes to the log.
    fn from(error: device::Error) -> Self {
        use device::Error::*;
        log::warn!("EGL: {error}");
        match error {
            Memory(_) | OverBudget | LoopRounds => Self::BadAlloc,
            Shader(_) | Unsupported(_) | Invalid(_) | FeedbackLoop => Self::BadMatch,
            Lost(_) | Unavailable => Self::ContextLost,
        }
    }
}

impl From<gl::error::Error> for Error {
    fn from(error: gl::error::Error) -> Self {
        log::warn!("EGL: {}", error.reason);
        Self::BadAlloc
    }
}
