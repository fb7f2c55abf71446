//! The values of uniforms, and the bindings of uniform blocks.

use super::Object;
use super::linked::{ActiveUniform, Linked, Storage};
use super::linking::NOT_LINKED;
use crate::csir::{Scalar, Shape, TypeId};
use crate::gl::error::{Error, Result, invalid_operation, invalid_value, require};
use crate::gl::table::Id;
use crate::gl::value::Value;
use crate::gl::{Gl, limits};

/// What the name and the arguments of a `glUniform` function say of its numbers.
#[derive(Clone, Copy)]
pub(crate) struct UniformCall {
    pub location: i32,
    pub shape: Shape,
    /// Whether its matrices come row by row.
    pub transpose: bool,
}

const WRONG_TYPE: Error = invalid_operation("the uniform has another type or size than this function sets");
pub(super) const NO_BLOCK: Error = invalid_value("the program has no uniform block of this index");

impl Linked {
    /// The uniform at `location`, and which of its elements is there.
    #[inline]
    fn locate(&self, location: i32) -> Result<(ActiveUniform, u32)> {
        let index = usize::try_from(location).ok().and_then(|location| self.tables.locations.get(location));
        let uniform =
            self.tables.uniforms[*index.ok_or(invalid_operation("the program has no such location"))? as usize];
        Ok((uniform, location.cast_unsigned() - uniform.location.unwrap_or(0)))
    }

    fn set_units<T: Copy + Into<f64>>(&mut self, first: usize, units: &[T]) -> Result {
        let is_unit = |&unit: &T| (0.0..limits::TEXTURE_UNITS as f64).contains(&unit.into());
        require(units.iter().all(is_unit), invalid_value("there is no such texture unit"))?;
        let mut has_changed = false;
        for (place, &unit) in self.tables.units[first..].iter_mut().zip(units) {
            let unit = unit.into() as u8;
            has_changed |= core::mem::replace(place, unit) != unit;
        }
        if has_changed {
            self.tables.follow_units();
        }
        Ok(())
    }
}

impl Gl<'_> {
    /// `numbers` are whole elements. Those past the end of an array are ignored.
    pub fn set_uniform<T: Copy + Into<f64>>(&mut self, call: UniformCall, numbers: &[T]) -> Result {
        let id = self.state.program.ok_or(invalid_operation("no program is in use"))?;
        let linked = self.objects.programs.table[id].program_mut()?.linked.as_mut().ok_or(NOT_LINKED)?;
        if call.location == -1 {
            return Ok(());
        }
        let (uniform, element) = linked.locate(call.location)?;
        let each = call.shape.components();
        require(uniform.is_array || numbers.len() <= each as usize, invalid_operation("the uniform is no array"))?;
        let numbers = &numbers[..numbers.len().min(((uniform.elements - element) * each) as usize)];
        let entry = match uniform.storage {
            Storage::Numbers(index) => &linked.reflection.uniform_entries()[index as usize],
            Storage::Samplers(first) => {
                require(call.shape.id() == TypeId::INT, WRONG_TYPE)?;
                return linked.set_units((first + element) as usize, numbers);
            }
        };
        let as_booleans = Shape { scalar: Scalar::Bool, ..call.shape };
        require(entry.shape == call.shape || entry.shape == as_booleans, WRONG_TYPE)?;
        if !call.transpose {
            linked.values.set(entry, element * each, numbers);
            return Ok(());
        }
        let (columns, rows) = (usize::from(call.shape.columns), usize::from(call.shape.rows));
        for (element, by_rows) in (element..).zip(numbers.chunks_exact(each as usize)) {
            let by_columns = (0..columns * rows).map(|at| by_rows[at % rows * columns + at / rows]);
            linked.values.set(entry, element * each, &by_columns.collect::<heapless::Vec<T, 16>>());
        }
        Ok(())
    }

    pub fn uniform_value(&self, program: u32, location: i32) -> Result<heapless::Vec<Value, 16>> {
        let linked = self.objects.programs.program(program)?.current().ok_or(NOT_LINKED)?;
        let (uniform, element) = linked.locate(location)?;
        let entry = match uniform.storage {
            Storage::Numbers(index) => &linked.reflection.uniform_entries()[index as usize],
            Storage::Samplers(first) => {
                return Ok(heapless::Vec::from_array([linked.tables.units[(first + element) as usize].into()]));
            }
        };
        let each = entry.shape.components();
        let words = (element * each..(element + 1) * each).map(|component| linked.values.word(entry, component));
        let value = |word: u32| match entry.shape.scalar {
            Scalar::Bool | Scalar::Uint => Value::from(word),
            Scalar::Int => word.cast_signed().into(),
            Scalar::Float | Scalar::Double => f32::from_bits(word).into(),
        };
        Ok(words.map(value).collect())
    }

    /// Gives `gl_DepthRange` its value, if the program reads it.
    #[inline]
    pub fn set_depth_range_uniform(&mut self, id: Id<Object>, near: f32, far: f32) {
        if let Ok(program) = self.objects.programs.table[id].program_mut()
            && let Some(linked) = &mut program.linked
            && let Some(first) = linked.tables.depth_range
        {
            for (entry, value) in
                linked.reflection.uniform_entries()[first.into()..].iter().zip([near, far, far - near])
            {
                linked.values.set(entry, 0, &[value]);
            }
        }
    }

    pub fn bind_uniform_block(&mut self, program: u32, index: u32, binding: u32) -> Result {
        let program = self.objects.programs.program_mut(program)?;
        let linked = program.linked.as_mut().filter(|_| program.is_linked);
        let block = linked.and_then(|linked| linked.tables.blocks.get_mut(index as usize)).ok_or(NO_BLOCK)?;
        let exists = (binding as usize) < limits::UNIFORM_BUFFER_BINDINGS;
        require(exists, invalid_value("there is no such uniform buffer binding"))?;
        block.binding = binding;
        Ok(())
    }
}
