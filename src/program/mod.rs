//! Compiling, linking, reflection and uniform values.

mod executable;

pub(crate) use executable::{Executable, PerStage, Slot, StageCode};
