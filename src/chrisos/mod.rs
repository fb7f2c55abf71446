//! ChrisOS's shader objects, on top of `program` and `gfx3d`.
//!
//! Its C API has objects that fail without vanishing, programs that shaders are attached to, dumps, a cache and guests.
//! All that is here, in safe code and without global state, so that `ffi` only has to convert.

mod cache;
mod dump;
mod guests;
mod program;
mod run;
mod shader;

use core::ffi::CStr;
use core::fmt::{self, Write};
use core::sync::atomic::{AtomicU32, Ordering};

pub(crate) use cache::Cache;
pub(crate) use dump::Dump;
pub(crate) use guests::Guests;
pub(crate) use program::ShProgram;
pub(crate) use run::{Pixels, Texels};
pub(crate) use shader::{ShShader, Timed};

use crate::csir::Dialect;
use crate::glsl::{Options, Profile};
use crate::mem::HeapVec;
use crate::platform::Platform;

/// What objects need from whoever keeps the state.
#[derive(Clone, Copy)]
pub(crate) struct Environment {
    pub platform: &'static dyn Platform,
    /// The time-stamp counter.
    pub ticks: fn() -> u64,
    /// How many shaders and programs exist.
    pub live: &'static AtomicU32,
}

/// One in the live count, for as long as it exists.
struct Alive(Environment);

impl Alive {
    fn new(environment: Environment) -> Self {
        environment.live.fetch_add(1, Ordering::Relaxed);
        Self(environment)
    }
}

impl Drop for Alive {
    fn drop(&mut self) {
        self.0.live.fetch_sub(1, Ordering::Relaxed);
    }
}

/// `chosen`, if that is for shaders of this dialect, or else the other profile as it comes.
pub(crate) fn options_for(dialect: Dialect, chosen: &Options) -> Options {
    let profile = if dialect == Dialect::ChrisOs { Profile::ChrisOs } else { Profile::Glsl };
    if profile == chosen.profile { *chosen } else { Options::new(profile) }
}

/// A C string that an object owns.
#[derive(Default)]
struct Text(Option<HeapVec<u8>>);

impl Text {
    /// What `write` writes, or nothing if it fails.
    fn written(platform: &'static dyn Platform, write: impl FnOnce(&mut HeapVec<u8>) -> fmt::Result) -> Self {
        let mut bytes = HeapVec::new(platform);
        Self(write(&mut bytes).and_then(|()| bytes.write_char('\0')).ok().map(|()| bytes))
    }

    fn is_written(&self) -> bool {
        self.0.is_some()
    }

    fn as_c_str(&self) -> &CStr {
        self.0.as_ref().and_then(|bytes| CStr::from_bytes_until_nul(bytes).ok()).unwrap_or_default()
    }
}
