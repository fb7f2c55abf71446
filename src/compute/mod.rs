#![doc = include_str!("../../docs/compute.md")]

mod binding;
mod dispatch;
mod image;
mod invocation;
mod plan;
mod translate;

pub use binding::Binding;
use plan::Plan;

use crate::csir::{self, Module, VerifyError};
use crate::platform::{DefaultFloatMode, Platform};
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
        let _mode = DefaultFloatMode::enter();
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
