//! The verifier: whether a module keeps the rules of the IR.

mod code;
mod declarations;
mod error;
mod globals;
mod sharing;
#[cfg(test)]
mod tests;
mod violation;

pub use error::VerifyError;
use error::{Detail, Fault, Place};
pub use violation::Violation;

use super::{CallOrder, Dialect, Module};

/// Checks every rule of the IR, in time and scratch memory that grow linearly with the module.
///
/// A module of another [`Dialect`] than `Csir` may leave to the linker what GLSL does: locations, bindings, the bodies
/// of functions that nothing reaches, and the entry point.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    check(module).map_err(|fault| VerifyError::new(module, fault))
}

/// Checks that no two globals of a verified module share a location or a binding, whatever its dialect.
pub(crate) fn verify_numbers(module: &Module) -> Result<(), VerifyError> {
    sharing::check(module, true).map_err(|fault| VerifyError::new(module, fault))
}

#[inline(never)]
fn check(module: &Module) -> Result<(), Fault> {
    declarations::check_structs(module)?;
    globals::check(module)?;
    sharing::check(module, is_strict(module))?;
    let order = CallOrder::new(module)?;
    declarations::check_functions(module, &order)?;
    code::check(module, &order)?;
    declarations::check_entry_point(module)
}

/// Whether `module` must be whole, with nothing left to a linker.
fn is_strict(module: &Module) -> bool {
    module.dialect() == Dialect::Csir
}

fn ensure(holds: bool, violation: Violation) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(violation) }
}
