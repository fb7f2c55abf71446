//! Compute shaders on the CPU.
//!
//! A [`Kernel`] is made once from a compute module, and dispatched any number of times on the caller's own memory.
//! Every access is checked and all work is budgeted, so the module need not be trusted.
//!
//! ```
//! use chrisgfx::compute::{Binding, Kernel};
//! use chrisgfx::{Limits, ScratchBlock, csir, platform::Host};
//!
//! const DOUBLING: &str = "(:module :compute
//!   (:struct numbers (values (:array :uint)))
//!   (:global id :input :uvec3 :built-in :global-invocation-id)
//!   (:global data :storage numbers :group 0 :binding 0)
//!   (:function main () :void
//!     (%1 (:load id)) (%2 (:extract %1 0)) (%3 (:access data (:int 0) %2))
//!     (%4 (:load %3)) (%5 (:multiply %4 (:uint 2))) (:store %3 %5) (:return))
//!   (:entry-point main :workgroup-size (64 1 1)))";
//!
//! let limits = Limits::default();
//! let mut block = ScratchBlock::new(Host::shared(), limits.scratch_bytes())?;
//! let scratch = block.lend();
//! let module = csir::text::read(&scratch, DOUBLING.as_bytes(), &limits)?;
//! let kernel = Kernel::new(Host::shared(), &module, &limits)?;
//!
//! let mut numbers = [1, 2, 3];
//! kernel.dispatch([1, 1, 1], &[Binding::buffer(0, 0, &mut numbers)])?;
//! assert_eq!(numbers, [2, 4, 6]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binding;
mod dispatch;
mod image;
mod invocation;
mod plan;
mod translate;

pub use binding::Binding;
use plan::Plan;

use crate::csir::{self, Module, VerifyError};
use crate::platform::Platform;
use crate::{Limits, OutOfMemory};

/// Why a module cannot be made a [`Kernel`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KernelError {
    /// It breaks a rule of the IR.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
    /// It is too large, or needs what the interpreter lacks.
    #[error(transparent)]
    Refused(#[from] csir::Error),
}

/// Why a dispatch did not run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DispatchError {
    /// Memory ran out. Nothing has run.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// A buffer or image of the shader is not bound as it must be. Nothing has run.
    #[error("binding {binding} of group {group} {problem}")]
    Binding {
        /// Its bind group.
        group: u32,
        /// Its number in that group.
        binding: u32,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The work is past one of the [`Limits`]. What has been written so far stays.
    #[error("the dispatch exceeds the {name} limit of {limit}")]
    Limit {
        /// The field of `Limits`.
        name: &'static str,
        /// Its value.
        limit: u32,
    },
}

/// A compute shader that is ready to run. It keeps nothing of its module.
pub struct Kernel {
    platform: &'static dyn Platform,
    plan: Plan,
}

impl Kernel {
    /// Verifies a compute `module`, and prepares it in memory from `platform`.
    pub fn new(platform: &'static dyn Platform, module: &Module, limits: &Limits) -> Result<Self, KernelError> {
        csir::verify(module)?;
        Ok(Self { platform, plan: translate::translate(platform, module, limits)? })
    }

    /// The invocations of one workgroup, along each axis.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.plan.workgroup_size
    }

    /// Runs `workgroups` along each axis, on all of the platform's threads, and returns when they are done.
    ///
    /// Each buffer and image that the shader uses must be among the `bindings`. Others are ignored.
    pub fn dispatch(&self, workgroups: [u32; 3], bindings: &[Binding]) -> Result<(), DispatchError> {
        dispatch::dispatch(self.platform, &self.plan, workgroups, bindings)
    }
}
