//! Vertex array objects, and the values of attributes without an array.

use super::Gl;
use super::buffer::{Buffer, BufferTarget};
use super::consts::*;
use super::enums::{numbered, typed};
use super::error::{Result, UNKNOWN_PARAMETER, invalid_enum, invalid_operation, invalid_value, require};
use super::limits::VERTEX_ATTRIBUTES;
use super::table::Id;
use super::value::{Value, Values, values};
use crate::backend::{Reading, Storage, VertexFormat};
use crate::program::Slot;

numbered! {
    Storage: "the attribute's type is unknown" {
        F32 = FLOAT, U8 = UNSIGNED_BYTE, I8 = BYTE, U16 = UNSIGNED_SHORT, I16 = SHORT, U32 = UNSIGNED_INT, I32 = INT,
        F16 = HALF_FLOAT, Fixed = FIXED, U10 = UNSIGNED_INT_2_10_10_10_REV, I10 = INT_2_10_10_10_REV,
    }
}

/// The format of an array, as it was given.
#[derive(Clone, Copy)]
pub(crate) struct ArrayFormat {
    /// As back ends take it.
    pub(super) stored: VertexFormat,
    reading: Reading,
}

impl ArrayFormat {
    pub fn new(ty: u32, count: i32, reading: Reading) -> Result<Self> {
        let storage = typed(if ty == HALF_FLOAT_OES { HALF_FLOAT } else { ty })?;
        let fractional = matches!(storage, Storage::F16 | Storage::F32 | Storage::Fixed);
        let packed = matches!(storage, Storage::U10 | Storage::I10);
        let readable = reading != Reading::Integer || !(fractional || packed);
        require(readable, invalid_enum("an integer attribute cannot have this type"))?;
        require((1..=4).contains(&count), invalid_value("an attribute has 1 to 4 components"))?;
        require(!packed || count == 4, invalid_operation("a packed attribute has 4 components"))?;
        let stored =
            VertexFormat { storage, reading: if fractional { Reading::Scaled } else { reading }, count: count as u8 };
        Ok(Self { stored, reading })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Array {
    /// Without one, `address` is in the application's memory.
    pub buffer: Option<Id<Buffer>>,
    pub address: usize,
    /// 0 for values that lie side by side.
    given_stride: u32,
    pub format: ArrayFormat,
    pub divisor: u32,
    pub enabled: bool,
}

impl Array {
    pub fn stride(&self) -> u32 {
        if self.given_stride > 0 { self.given_stride } else { self.format.stored.bytes() }
    }
}

pub(crate) struct VertexArray {
    pub(super) arrays: [Array; VERTEX_ATTRIBUTES],
    pub(super) indices: Option<Id<Buffer>>,
}

impl Default for VertexArray {
    fn default() -> Self {
        let format = ArrayFormat { stored: VertexFormat::floats(4), reading: Reading::Scaled };
        let array = Array { buffer: None, address: 0, given_stride: 0, format, divisor: 0, enabled: false };
        Self { arrays: [array; _], indices: None }
    }
}

impl VertexArray {
    pub(super) fn buffers(&self) -> impl Iterator<Item = Option<Id<Buffer>>> {
        self.arrays.iter().map(|array| array.buffer).chain([self.indices])
    }

    /// Forgets `buffer`, and says how many references to it that leaves the caller with.
    pub(super) fn unbind(&mut self, buffer: Id<Buffer>) -> usize {
        let mut references = usize::from(self.indices.take_if(|bound| *bound == buffer).is_some());
        for array in self.arrays.iter_mut().filter(|array| array.buffer == Some(buffer)) {
            array.buffer = None;
            // The offset must not turn into an address.
            array.address = 0;
            references += 1;
        }
        references
    }
}

/// What `glVertexAttrib*` sets.
#[derive(Clone, Copy)]
pub(crate) enum Constant {
    Floats([f32; 4]),
    Ints([i32; 4]),
    Uints([u32; 4]),
}

impl Constant {
    pub(super) fn bits(self) -> Slot {
        match self {
            Self::Floats(floats) => floats.map(f32::to_bits),
            Self::Ints(ints) => ints.map(i32::cast_unsigned),
            Self::Uints(uints) => uints,
        }
    }
}

fn attribute(index: u32) -> Result<usize> {
    require((index as usize) < VERTEX_ATTRIBUTES, invalid_value("the index is not below GL_MAX_VERTEX_ATTRIBS"))?;
    Ok(index as usize)
}

impl Gl<'_> {
    pub fn bind_vertex_array(&mut self, name: u32) -> Result {
        let arrays = &mut self.state.vertex_arrays;
        self.state.vertex_array = match arrays.find(name) {
            Some(id) => id,
            None if name == 0 => self.state.default_vertex_array,
            None if arrays.is_generated(name) => arrays.insert_default(name)?,
            None => return Err(invalid_operation("the name is not from glGenVertexArrays")),
        };
        Ok(())
    }

    pub fn delete_vertex_array(&mut self, name: u32) {
        let Some(id) = self.state.vertex_arrays.unname(name) else { return };
        if self.state.vertex_array == id {
            self.state.vertex_array = self.state.default_vertex_array;
        }
        if let Some(vertex_array) = self.state.vertex_arrays.release(id) {
            vertex_array.buffers().for_each(|buffer| self.release_buffer(buffer));
        }
    }

    fn array(&mut self, index: u32) -> Result<&mut Array> {
        Ok(&mut self.state.vertex_arrays[self.state.vertex_array].arrays[attribute(index)?])
    }

    pub fn enable_array(&mut self, index: u32, enabled: bool) -> Result {
        self.array(index)?.enabled = enabled;
        Ok(())
    }

    pub fn set_divisor(&mut self, index: u32, divisor: u32) -> Result {
        self.array(index)?.divisor = divisor;
        Ok(())
    }

    pub fn set_array(&mut self, index: u32, format: ArrayFormat, stride: u32, address: usize) -> Result {
        let buffer = self.bound_buffer(BufferTarget::Array);
        let allowed = buffer.is_some() || address == 0 || self.state.vertex_array == self.state.default_vertex_array;
        let array = self.array(index)?;
        require(allowed, invalid_operation("a vertex array object cannot have arrays outside buffers"))?;
        let before = array.buffer;
        *array = Array { buffer, address, given_stride: stride, format, ..*array };
        self.exchange_buffer_references(before, buffer);
        Ok(())
    }

    pub fn set_constant(&mut self, index: u32, value: Constant) -> Result {
        self.state.constants[attribute(index)?] = value;
        Ok(())
    }

    pub fn attribute_parameter(&mut self, index: u32, parameter: u32) -> Result<Values> {
        let array = *self.array(index)?;
        let value: Value = match parameter {
            VERTEX_ATTRIB_ARRAY_ENABLED => array.enabled.into(),
            VERTEX_ATTRIB_ARRAY_SIZE => array.format.stored.count.into(),
            VERTEX_ATTRIB_ARRAY_STRIDE => array.given_stride.into(),
            VERTEX_ATTRIB_ARRAY_TYPE => Value::of(array.format.stored.storage),
            VERTEX_ATTRIB_ARRAY_NORMALIZED => (array.format.reading == Reading::Normalized).into(),
            VERTEX_ATTRIB_ARRAY_INTEGER => (array.format.reading == Reading::Integer).into(),
            VERTEX_ATTRIB_ARRAY_DIVISOR => array.divisor.into(),
            VERTEX_ATTRIB_ARRAY_BUFFER_BINDING => self.objects.buffers.name_of(array.buffer).into(),
            CURRENT_VERTEX_ATTRIB => {
                return Ok(match self.state.constants[index as usize] {
                    Constant::Floats(floats) => values(floats),
                    Constant::Ints(ints) => values(ints),
                    Constant::Uints(uints) => values(uints),
                });
            }
            _ => return Err(UNKNOWN_PARAMETER),
        };
        Ok(values([value]))
    }

    pub fn attribute_pointer(&mut self, index: u32, parameter: u32) -> Result<usize> {
        require(parameter == VERTEX_ATTRIB_ARRAY_POINTER, UNKNOWN_PARAMETER)?;
        Ok(self.array(index)?.address)
    }
}
