//! What a program says about itself. One whose last link failed has nothing active.

use super::linked::{ActiveUniform, Linked, Storage};
use super::linking::NOT_LINKED;
use super::shader::buffer_size;
use super::types;
use super::uniform::NO_BLOCK;
use crate::gl::Gl;
use crate::gl::consts::*;
use crate::gl::error::{Error, Result, UNKNOWN_PARAMETER, invalid_value, require};
use crate::gl::value::Value;
use crate::program::{UniformEntry, WORD_BYTES, split_subscript};

/// An active attribute or uniform, or a captured varying.
pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub ty: u32,
    pub elements: u32,
}

const NO_VARIABLE: Error = invalid_value("the program has no active variable of this index");

/// The size of a buffer for the longest of `names`, or 0 if there are none.
fn longest<'n>(names: impl Iterator<Item = &'n str>) -> Value {
    names.map(|name| name.len() + 1).max().unwrap_or(0).into()
}

/// A name that an application asks for, without its last subscript.
fn parse(name: &[u8]) -> Option<(&str, Option<u32>)> {
    split_subscript(str::from_utf8(name).ok().filter(|name| !name.starts_with("gl_"))?)
}

impl Linked {
    fn entry(&self, uniform: &ActiveUniform) -> Option<&UniformEntry> {
        match uniform.storage {
            Storage::Numbers(index) => self.reflection.uniform_entries().get(index as usize),
            Storage::Samplers(_) => None,
        }
    }

    fn describe(&self, uniform: &ActiveUniform) -> Variable<'_> {
        let ty = match uniform.storage {
            Storage::Numbers(index) => types::of_shape(self.reflection.uniform_entries()[index as usize].shape),
            Storage::Samplers(first) => types::of_sampler(self.reflection.sampler_entries()[first as usize].ty),
        };
        Variable { name: self.tables.name(uniform), ty, elements: uniform.elements }
    }

    fn uniform_parameter(&self, uniform: &ActiveUniform, parameter: u32) -> Result<i32> {
        let variable = self.describe(uniform);
        let in_block = self.entry(uniform).and_then(|entry| Some((entry, entry.member?)));
        let number = match (parameter, in_block) {
            (UNIFORM_TYPE, _) => variable.ty,
            (UNIFORM_SIZE, _) => variable.elements,
            (UNIFORM_NAME_LENGTH, _) => variable.name.len() as u32 + 1,
            (UNIFORM_BLOCK_INDEX, Some((_, member))) => member.block.into(),
            (UNIFORM_OFFSET, Some((_, member))) => member.offset,
            (UNIFORM_ARRAY_STRIDE, Some((entry, _))) => WORD_BYTES * entry.strides[0],
            (UNIFORM_MATRIX_STRIDE, Some((entry, _))) if entry.shape.is_matrix() => {
                WORD_BYTES * entry.strides[1].max(entry.strides[2])
            }
            (UNIFORM_MATRIX_STRIDE, Some(_)) => 0,
            (UNIFORM_BLOCK_INDEX | UNIFORM_OFFSET | UNIFORM_ARRAY_STRIDE | UNIFORM_MATRIX_STRIDE, None) => {
                return Ok(-1);
            }
            (UNIFORM_IS_ROW_MAJOR, _) => in_block.is_some_and(|(entry, _)| entry.strides[2] > 1).into(),
            _ => return Err(UNKNOWN_PARAMETER),
        };
        Ok(number.cast_signed())
    }

    fn count(&self, parameter: u32) -> Option<Value> {
        let (reflection, tables) = (&self.reflection, &self.tables);
        Some(match parameter {
            ACTIVE_ATTRIBUTES => reflection.attributes().len().into(),
            ACTIVE_ATTRIBUTE_MAX_LENGTH => longest(reflection.attributes().map(|attribute| attribute.name)),
            ACTIVE_UNIFORMS => tables.uniforms.len().into(),
            ACTIVE_UNIFORM_MAX_LENGTH => longest(tables.uniforms.iter().map(|uniform| tables.name(uniform))),
            ACTIVE_UNIFORM_BLOCKS => reflection.blocks().len().into(),
            ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH => longest(reflection.blocks().map(|block| block.name)),
            TRANSFORM_FEEDBACK_VARYINGS => reflection.captured_entries().len().into(),
            TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH => {
                longest(reflection.captured_entries().iter().map(|entry| reflection.name(entry.name)))
            }
            _ => return None,
        })
    }
}

impl Gl<'_> {
    fn current_link(&self, program: u32) -> Result<Option<&Linked>> {
        Ok(self.objects.programs.program(program)?.current())
    }

    pub fn program_parameter(&self, name: u32, parameter: u32) -> Result<Value> {
        let programs = &self.objects.programs;
        let object = &programs.table[programs.find(name)?];
        let program = object.program()?;
        Ok(match parameter {
            DELETE_STATUS => object.is_deleted.into(),
            LINK_STATUS => program.is_linked.into(),
            VALIDATE_STATUS => program.is_valid.into(),
            INFO_LOG_LENGTH => buffer_size(program.log().as_bytes()),
            ATTACHED_SHADERS => program.attached().count().into(),
            TRANSFORM_FEEDBACK_BUFFER_MODE => Value::of(program.capture_mode),
            PROGRAM_BINARY_RETRIEVABLE_HINT => program.wants_binary.into(),
            PROGRAM_BINARY_LENGTH => 0.into(),
            ACTIVE_ATTRIBUTES
            | ACTIVE_ATTRIBUTE_MAX_LENGTH
            | ACTIVE_UNIFORMS
            | ACTIVE_UNIFORM_MAX_LENGTH
            | ACTIVE_UNIFORM_BLOCKS
            | ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH
            | TRANSFORM_FEEDBACK_VARYINGS
            | TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH => {
                program.current().and_then(|linked| linked.count(parameter)).unwrap_or(0.into())
            }
            _ => return Err(UNKNOWN_PARAMETER),
        })
    }

    pub fn program_log(&self, program: u32) -> Result<&str> {
        Ok(self.objects.programs.program(program)?.log())
    }

    pub fn attached_shaders(&self, program: u32) -> Result<heapless::Vec<u32, 2>> {
        let programs = &self.objects.programs;
        Ok(programs.program(program)?.attached().map(|id| programs.name(id)).collect())
    }

    pub fn active_attribute(&self, program: u32, index: u32) -> Result<Variable<'_>> {
        let attribute =
            self.current_link(program)?.and_then(|linked| linked.reflection.attributes().nth(index as usize));
        let attribute = attribute.ok_or(NO_VARIABLE)?;
        Ok(Variable { name: attribute.name, ty: types::of_shape(attribute.shape), elements: 1 })
    }

    pub fn active_uniform(&self, program: u32, index: u32) -> Result<Variable<'_>> {
        let linked = self.current_link(program)?.ok_or(NO_VARIABLE)?;
        Ok(linked.describe(linked.tables.uniforms.get(index as usize).ok_or(NO_VARIABLE)?))
    }

    pub fn captured_varying(&self, program: u32, index: u32) -> Result<Variable<'_>> {
        let reflection = &self.current_link(program)?.ok_or(NO_VARIABLE)?.reflection;
        let entry = reflection.captured_entries().get(index as usize).ok_or(NO_VARIABLE)?;
        Ok(Variable { name: reflection.name(entry.name), ty: types::of_shape(entry.shape), elements: entry.elements })
    }

    pub fn attribute_location(&self, program: u32, name: &[u8]) -> Result<Option<u32>> {
        let mut attributes = self.current_link(program)?.ok_or(NOT_LINKED)?.reflection.attributes();
        Ok(attributes.find(|attribute| attribute.name.as_bytes() == name).map(|attribute| attribute.location))
    }

    pub fn color_location(&self, program: u32, name: &[u8]) -> Result<Option<u32>> {
        let reflection = &self.current_link(program)?.ok_or(NOT_LINKED)?.reflection;
        Ok(parse(name).and_then(|(name, subscript)| {
            let color = reflection.color_entries().iter().find(|color| reflection.name(color.name) == name)?;
            let exists = subscript.is_none_or(|element| color.elements.is_some_and(|length| element < length));
            exists.then(|| color.location + subscript.unwrap_or(0))
        }))
    }

    pub fn uniform_location(&self, program: u32, name: &[u8]) -> Result<Option<u32>> {
        let linked = self.current_link(program)?.ok_or(NOT_LINKED)?;
        Ok(parse(name).and_then(|(name, subscript)| {
            let uniform = linked.tables.uniforms[linked.find_uniform(name)?];
            let exists = subscript.is_none_or(|element| uniform.is_array && element < uniform.elements);
            uniform.location.filter(|_| exists).map(|first| first + subscript.unwrap_or(0))
        }))
    }

    pub fn uniform_index(&self, program: u32, name: &[u8]) -> Result<Option<u32>> {
        Ok(self.current_link(program)?.and_then(|linked| {
            let (name, subscript) = split_subscript(str::from_utf8(name).ok()?)?;
            let index = linked.find_uniform(name)?;
            subscript
                .is_none_or(|element| element == 0 && linked.tables.uniforms[index].is_array)
                .then_some(index as u32)
        }))
    }

    /// Fills `answers`, one for each of `indices`, unless any is wrong.
    pub fn uniform_parameters(&self, program: u32, indices: &[u32], parameter: u32, answers: &mut [i32]) -> Result {
        let linked = self.current_link(program)?;
        require((UNIFORM_TYPE..=UNIFORM_IS_ROW_MAJOR).contains(&parameter), UNKNOWN_PARAMETER)?;
        let count = linked.map_or(0, |linked| linked.tables.uniforms.len());
        require(indices.iter().all(|&index| (index as usize) < count), NO_VARIABLE)?;
        let Some(linked) = linked else { return Ok(()) };
        for (&index, answer) in indices.iter().zip(answers) {
            *answer = linked.uniform_parameter(&linked.tables.uniforms[index as usize], parameter)?;
        }
        Ok(())
    }

    pub fn block_index(&self, program: u32, name: &[u8]) -> Result<Option<u32>> {
        let is_it = |listed: &str| listed.as_bytes() == name || listed.as_bytes().strip_suffix(b"[0]") == Some(name);
        let index =
            self.current_link(program)?.and_then(|linked| linked.reflection.blocks().position(|it| is_it(it.name)));
        Ok(index.map(|index| index as u32))
    }

    pub fn block_name(&self, program: u32, index: u32) -> Result<&str> {
        let block = self.current_link(program)?.and_then(|linked| linked.reflection.blocks().nth(index as usize));
        Ok(block.ok_or(NO_BLOCK)?.name)
    }

    /// The indices of a block's uniforms.
    pub fn block_members(&self, program: u32, index: u32) -> Result<impl Iterator<Item = u32> + Clone> {
        let reflection = &self.current_link(program)?.ok_or(NO_BLOCK)?.reflection;
        let first = index - u32::from(reflection.block_entries().get(index as usize).ok_or(NO_BLOCK)?.element);
        let is_member = move |entry: &UniformEntry| entry.member.is_some_and(|member| u32::from(member.block) == first);
        Ok((0..).zip(reflection.uniform_entries()).filter(move |(_, entry)| is_member(entry)).map(|(index, _)| index))
    }

    pub fn block_parameter(&self, program: u32, index: u32, parameter: u32) -> Result<Value> {
        let linked = self.current_link(program)?.ok_or(NO_BLOCK)?;
        let block = linked.reflection.block_entries().get(index as usize).ok_or(NO_BLOCK)?;
        Ok(match parameter {
            UNIFORM_BLOCK_BINDING => linked.tables.blocks[index as usize].binding.into(),
            UNIFORM_BLOCK_DATA_SIZE => block.bytes.into(),
            UNIFORM_BLOCK_NAME_LENGTH => (block.name.len + 1).into(),
            UNIFORM_BLOCK_ACTIVE_UNIFORMS => self.block_members(program, index)?.count().into(),
            UNIFORM_BLOCK_REFERENCED_BY_VERTEX_SHADER => block.is_active.vertex.into(),
            UNIFORM_BLOCK_REFERENCED_BY_FRAGMENT_SHADER => block.is_active.fragment.into(),
            _ => return Err(UNKNOWN_PARAMETER),
        })
    }
}
