//! The rules of linking and drawing that depend on a shader's language. All of ChrisOS's are here.

use super::reflection::Reflection;
#[cfg(feature = "ffi")]
use super::{Program, UniformError, UniformLocation};
use crate::csir::Dialect;

/// What a language asks of a link.
#[derive(Clone, Copy)]
pub(super) struct Conventions {
    /// A mesh must have every declared attribute, whole. OpenGL minds only those that are read.
    pub needs_whole_attributes: bool,
    /// Every vertex output gets a slot, since the stage may be run on its own, and every fragment input must have one.
    pub keeps_every_varying: bool,
    /// The vertex stage counts its texture units from 0, as the fragment stage does, instead of following that.
    pub counts_units_by_stage: bool,
    /// The fragment coordinate's y counts down from the last row.
    pub fragment_coord_from_top: bool,
    /// Uniforms are known by their slots, not their names, and a sampler without a texture reads the last one bound.
    pub has_plain_bindings: bool,
}

impl Conventions {
    const OPENGL: Self = Self {
        needs_whole_attributes: false,
        keeps_every_varying: false,
        counts_units_by_stage: false,
        fragment_coord_from_top: false,
        has_plain_bindings: false,
    };

    const CHRISOS: Self = Self {
        needs_whole_attributes: true,
        keeps_every_varying: true,
        counts_units_by_stage: true,
        fragment_coord_from_top: true,
        has_plain_bindings: true,
    };

    pub fn of(dialect: Dialect) -> Self {
        match dialect {
            Dialect::ChrisOs => Self::CHRISOS,
            Dialect::Csir => Self { counts_units_by_stage: true, ..Self::OPENGL },
            Dialect::Glsl(_) | Dialect::GlslEs(_) => Self::OPENGL,
        }
    }
}

impl Reflection {
    /// Whether a relink keeps the value of each slot, whatever is there now.
    pub(super) fn keeps_uniforms_by_slot(&self) -> bool {
        self.0.has_plain_bindings
    }

    /// Whether a sampler whose unit is empty reads the texture that was bound last.
    pub(crate) fn samples_last_texture(&self) -> bool {
        self.0.has_plain_bindings
    }
}

/// ChrisOS's setters, for which no count is wrong.
#[cfg(feature = "ffi")]
impl Program {
    /// Sets as many components as there are `values`, from component `first` on, and ignores the rest.
    pub(crate) fn set_components(
        &self,
        location: UniformLocation,
        first: usize,
        values: &[f32],
    ) -> Result<(), UniformError> {
        let mut state = self.lock();
        let entry = state.uniform(location)?;
        let start = u32::from(location.element) * entry.shape.components();
        state.uniforms.set(&entry, start.saturating_add(first.try_into().unwrap_or(u32::MAX)), values);
        Ok(())
    }

    /// As `set_components`, but in a ChrisOS program anything short of a whole matrix fills the first slot.
    pub(crate) fn set_leniently(&self, location: UniformLocation, values: &[f32]) -> Result<(), UniformError> {
        let mut state = self.lock();
        let entry = state.uniform(location)?;
        if state.linked()?.keeps_uniforms_by_slot()
            && !(entry.shape.is_matrix() && values.len() >= entry.shape.components() as usize)
        {
            state.uniforms.write(entry.words, 0, &values[..values.len().min(4)], f32::to_bits);
        } else {
            state.uniforms.set(&entry, u32::from(location.element) * entry.shape.components(), values);
        }
        Ok(())
    }
}
