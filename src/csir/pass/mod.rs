//! Passes: lowering, hardening and optimisation.

mod hardened;

pub(crate) use hardened::{Hardened, HardenedModule};
