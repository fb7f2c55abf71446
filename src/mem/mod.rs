//! Memory without a global allocator.
//!
//! - Work that ends with the call goes in a [`List`], inside the [`Scratch`] block that the caller lent.
//! - What outlives the call goes in a [`HeapVec`], a [`Boxed`] or a [`Bundle`], from the platform.
//! - Machine code goes in an [`InstalledCode`], where the platform allows that.
//! - An [`Index`] finds the entries of a list by hash.
//!
//! Everything is freed on drop, and running out is an ordinary error.

#![allow(unsafe_code)]

mod boxed;
mod bundle;
mod code;
mod erased;
mod index;
mod scratch;
mod source;
mod vector;

pub(crate) use boxed::{Boxed, Shared};
pub(crate) use bundle::{Bundle, Part};
pub(crate) use code::InstalledCode;
pub(crate) use erased::Erased;
pub(crate) use index::{Index, hash_of};
pub(crate) use scratch::with_scratch;
pub use scratch::{Scratch, ScratchBlock};
pub(crate) use vector::Vector;

use crate::platform::Platform;

/// A growable array in a scratch block.
pub(crate) type List<'s, T> = Vector<T, &'s Scratch<'s>>;

/// A growable array in platform memory.
pub(crate) type HeapVec<T> = Vector<T, &'static dyn Platform>;

/// Memory ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OutOfMemory {
    /// The scratch block is full: see [`Limits::scratch_bytes`](crate::Limits::scratch_bytes).
    #[error("the shader needs more than the scratch memory limit")]
    Scratch,
    /// The platform refused an allocation.
    #[error("out of memory")]
    Platform,
    /// A hash table has no room for so many alike, which only a shader that was made for that has.
    #[error("too many of the shader's names or values have the same hash")]
    Collisions,
}
