//! Precision qualifiers. They change no result, but GLSL ES wants one, or a default, for every number and sampler.

use super::qualifier::Qualifiers;
use super::types::{Base, Ty};
use super::{Checked, Checker, Fault};
use crate::csir::{Dimension, Precision, Scalar, Stage, TextureType};
use crate::glsl::source::Location;

/// The type whose default precision `ty` takes, if it has a precision at all.
fn governing_type(ty: Ty) -> Option<Ty> {
    match ty.base {
        Base::Numeric(shape) if shape.scalar.is_float() => Some(Ty::FLOAT),
        Base::Numeric(shape) if shape.scalar.is_integer() => Some(Ty::INT),
        Base::Sampler(_) => Some(ty.element()),
        _ => None,
    }
}

fn predeclared(governing: Ty, stage: Stage) -> Option<Precision> {
    const SAMPLER_CUBE: TextureType = TextureType { dimension: Dimension::Cube, ..TextureType::SAMPLER_2D };
    match (governing.base, stage) {
        (Base::Sampler(TextureType::SAMPLER_2D | SAMPLER_CUBE), _) => Some(Precision::Low),
        (Base::Numeric(_), Stage::Vertex) => Some(Precision::High),
        (Base::Numeric(shape), _) if shape.scalar == Scalar::Int => Some(Precision::Medium),
        _ => None,
    }
}

impl Checker<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn default_precision(&mut self, precision: Precision) -> Checked<()> {
        let ty = self.pop_specifier().ty;
        if ty.is_error() {
            return Err(Fault::Reported);
        }
        if governing_type(ty) != Some(ty) {
            let shown = self.show(ty);
            refuse!(self, "a default precision is set for float, int or a sampler type, not for {shown}");
        }
        Ok(self.scopes.set_precision(ty, precision)?)
    }

    /// Refuses a precision qualifier on a type that has no precision.
    pub(super) fn check_precision_fits(&mut self, qualifiers: &Qualifiers, ty: Ty) -> Checked<()> {
        if qualifiers.precision().is_some() && governing_type(ty).is_none() && !ty.is_error() {
            let shown = self.show(ty);
            refuse!(self, qualifiers.at, "{shown} takes no precision qualifier: only numbers and samplers do");
        }
        Ok(())
    }

    /// The precision of what is declared at `at`. Outside GLSL ES nothing has one.
    pub(super) fn precision_of(&mut self, qualifiers: &Qualifiers, ty: Ty, at: Location) -> Checked<Option<Precision>> {
        self.check_precision_fits(qualifiers, ty)?;
        let Some(governing) = governing_type(ty).filter(|_| self.log.language.is_es()) else { return Ok(None) };
        self.spend(self.scopes.precisions().len())?;
        let stated = self.scopes.precisions().iter().rev().find(|(ty, _)| *ty == governing).map(|&(_, stated)| stated);
        let precision = qualifiers.precision().or(stated).or(predeclared(governing, self.stage()));
        if precision.is_none() {
            let shown = self.show(governing);
            self.log.error(at, format_args!("{shown} has no default precision here; add 'precision mediump {shown};'"));
            // One error says it for the whole scope.
            self.scopes.set_precision(governing, Precision::Medium)?;
        }
        Ok(precision)
    }
}
