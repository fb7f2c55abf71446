//! A program: its current link, and its uniforms.

use super::reflection::UniformEntry;
use super::uniforms::Uniforms;
use super::{Reflection, STAGES, UniformError, UniformLocation, WORD_BYTES};
use crate::csir::TypeId;
use crate::limits::MAX_SAMPLERS;
use crate::mem::{OutOfMemory, Shared};
use crate::platform::{self, Platform};

/// Enough for every sampler of both stages to have its own.
pub(crate) const TEXTURE_UNITS: usize = STAGES.len() * MAX_SAMPLERS;

/// A vertex and a fragment shader that were linked, with the values of their uniforms.
///
/// A clone is the same program: what is set or linked through one shows in all.
#[derive(Clone)]
pub struct Program(Shared<Guarded>);

struct Guarded {
    platform: &'static dyn Platform,
    state: spin::Mutex<ProgramState>,
}

pub(crate) struct ProgramState {
    generation: u32,
    pub reflection: Option<Reflection>,
    pub uniforms: Uniforms,
    /// The unit of each sampler.
    pub units: [u8; TEXTURE_UNITS],
}

impl ProgramState {
    /// Goes over to a new link, or without memory stays as it is.
    pub(super) fn install(&mut self, new: Reflection) -> Result<(), OutOfMemory> {
        self.uniforms.relay(self.reflection.as_ref(), &new)?;
        let chosen = self.units;
        for (unit, sampler) in self.units.iter_mut().zip(new.samplers()) {
            let mut before = self.reflection.iter().flat_map(Reflection::samplers).zip(chosen);
            let moved = before.find(|(old, unit)| old.name == sampler.name && old.unit != u32::from(*unit));
            *unit = moved.map_or(sampler.unit as u8, |(_, unit)| unit);
        }
        self.reflection = Some(new);
        self.generation = self.generation.checked_add(1).unwrap_or(1);
        Ok(())
    }

    pub(super) fn linked(&self) -> Result<&Reflection, UniformError> {
        self.reflection.as_ref().ok_or(UniformError::NotLinked)
    }

    pub(super) fn uniform(&self, location: UniformLocation) -> Result<UniformEntry, UniformError> {
        let entry = self.linked()?.uniform_entries().get(usize::from(location.index)).copied();
        entry.filter(|entry| u32::from(location.element) < entry.elements).ok_or(UniformError::NotFound)
    }

    fn set<T: Copy + Into<f64>>(&mut self, location: UniformLocation, values: &[T]) -> Result<(), UniformError> {
        let entry = self.uniform(location)?;
        let (each, elements, given) =
            (entry.shape.components(), entry.elements - u32::from(location.element), values.len());
        if !(1..=(each * elements) as usize).contains(&given) || !(given as u32).is_multiple_of(each) {
            return Err(UniformError::Count { each, elements, given });
        }
        self.uniforms.set(&entry, u32::from(location.element) * each, values);
        Ok(())
    }
}

impl Program {
    /// A program that is not linked yet, for [`Compiler::relink`](super::Compiler::relink).
    pub fn new(platform: &'static dyn Platform) -> Result<Self, OutOfMemory> {
        let state = ProgramState { generation: 1, reflection: None, uniforms: Uniforms::new(platform)?, units: [0; _] };
        Shared::new(platform, Guarded { platform, state: spin::Mutex::new(state) }).map(Self)
    }

    pub(crate) fn lock(&self) -> spin::MutexGuard<'_, ProgramState> {
        platform::lock(self.0.platform, &self.0.state)
    }

    /// 1 at first, and one more after each link that succeeds.
    pub fn generation(&self) -> u32 {
        self.lock().generation
    }

    /// Its interface, once it is linked.
    pub fn reflection(&self) -> Option<Reflection> {
        self.lock().reflection.clone()
    }

    /// Sets the uniform of this name. See [`set_at`](Self::set_at).
    pub fn set<T: Copy + Into<f64>>(&self, name: &str, values: &[T]) -> Result<(), UniformError> {
        let mut state = self.lock();
        let location = state.linked()?.uniform_location(name).ok_or(UniformError::NotFound)?;
        state.set(location, values)
    }

    /// Sets a uniform, or elements of an array from `location` on, in every stage that declares it.
    ///
    /// Matrices go column by column, with no padding. The numbers are converted to the uniform's type.
    pub fn set_at<T: Copy + Into<f64>>(&self, location: UniformLocation, values: &[T]) -> Result<(), UniformError> {
        self.lock().set(location, values)
    }

    /// Makes the sampler of this name read a texture unit.
    pub fn set_sampler(&self, name: &str, unit: u32) -> Result<(), UniformError> {
        let mut state = self.lock();
        let index =
            state.linked()?.samplers().position(|sampler| sampler.name == name).ok_or(UniformError::NotFound)?;
        state.units[index] =
            u8::try_from(unit).ok().filter(|&unit| usize::from(unit) < TEXTURE_UNITS).ok_or(UniformError::Unit)?;
        Ok(())
    }

    /// Copies `data`, in std140 layout, into the uniform block of this name, from byte `offset` on.
    pub fn set_block(&self, name: &str, offset: u32, data: &[u8]) -> Result<(), UniformError> {
        let mut state = self.lock();
        let reflection = state.linked()?;
        let block = reflection.block_entries().iter().find(|block| reflection.is_named(block.name, name));
        let block = *block.ok_or(UniformError::NotFound)?;
        let (words, odd_bytes) = data.as_chunks();
        if !odd_bytes.is_empty()
            || !offset.is_multiple_of(WORD_BYTES)
            || u64::from(offset) + data.len() as u64 > block.bytes.into()
        {
            return Err(UniformError::BlockRange { bytes: block.bytes });
        }
        state.uniforms.write(block.words, offset / WORD_BYTES, words, u32::from_le_bytes);
        Ok(())
    }

    /// Sets a uniform, if the program has one of this name and type.
    pub(crate) fn set_if_declared(&self, name: &str, ty: TypeId, values: &[f32]) {
        let mut state = self.lock();
        let location = state.linked().ok().and_then(|reflection| reflection.uniform_location(name));
        if let Some(location) = location.filter(|&at| state.uniform(at).is_ok_and(|entry| entry.shape.id() == ty)) {
            state.set(location, values).ok();
        }
    }
}

impl core::fmt::Debug for Program {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Program").field("generation", &self.generation()).finish_non_exhaustive()
    }
}
