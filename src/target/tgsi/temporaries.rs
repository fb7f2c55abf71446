//! The temporary registers of a shader, and their declarations.

use super::Text;
use super::operand::{File, Register};
use crate::csir::{Error, Module};
use crate::mem::List;
use crate::target::registers::Registers;

/// An array's id is a 10-bit field, and 0 means no array.
const MOST_ARRAYS: usize = 1023;

/// Arrays take the first registers, for good. The others each hold one value at a time.
pub(super) struct Temporaries<'s> {
    pub registers: Registers<'s>,
    /// Where each array ends.
    array_ends: List<'s, u16>,
    /// Whether the code uses the address register.
    pub is_indexed: bool,
}

impl<'s> Temporaries<'s> {
    pub fn new(module: &Module<'s>) -> Result<Self, Error> {
        Ok(Self { registers: Registers::new(module)?, array_ends: List::new(module.scratch()), is_indexed: false })
    }

    /// The first of `length` registers that can be indexed. All arrays are asked for before any other register.
    pub fn array(&mut self, length: u32) -> Result<Register, Error> {
        if self.array_ends.len() == MOST_ARRAYS {
            return Err(Error::TooMany("arrays for TGSI"));
        }
        let first = self.registers.reserve(length as usize)?;
        self.array_ends.push(self.registers.count() as u16)?;
        Ok(File::Temporary.at(first))
    }

    pub fn declare(&self, text: &mut Text) -> Result<(), Error> {
        let mut first = 0;
        for (id, &end) in (1..).zip(self.array_ends.iter()) {
            writeln!(text, "DCL TEMP[{first}..{}], ARRAY({id})", end - 1)?;
            first = end;
        }
        if usize::from(first) < self.registers.count() {
            writeln!(text, "DCL TEMP[{first}..{}]", self.registers.count() - 1)?;
        }
        if self.is_indexed {
            writeln!(text, "DCL ADDR[0]")?;
        }
        Ok(())
    }
}
