//! The allocator of temporary registers.

use super::Text;
use super::operand::{File, Register};
use crate::csir::{Error, Module};
use crate::mem::List;

/// An operand's index is a signed 16-bit field.
const MOST_REGISTERS: usize = 1 << 15;
/// An array's id is a 10-bit field, and 0 means no array.
const MOST_ARRAYS: usize = 1023;

/// Arrays take the first registers, for good. The others each hold one value at a time.
pub(super) struct Temporaries<'s> {
    /// Where each array ends.
    array_ends: List<'s, u16>,
    /// For each instruction, a chain of the registers that are free after it.
    expiring: List<'s, Option<u16>>,
    /// For each register, the next in its chain.
    next: List<'s, Option<u16>>,
    free: Option<u16>,
    /// Whether the code uses the address register.
    pub is_indexed: bool,
}

impl<'s> Temporaries<'s> {
    pub fn new(module: &Module<'s>) -> Result<Self, Error> {
        let scratch = module.scratch();
        let expiring = List::filled(scratch, module.inst_count(), None)?;
        Ok(Self { array_ends: List::new(scratch), expiring, next: List::new(scratch), free: None, is_indexed: false })
    }

    /// The first of `length` registers that can be indexed. All arrays are asked for before any other register.
    pub fn array(&mut self, length: u32) -> Result<Register, Error> {
        if self.array_ends.len() == MOST_ARRAYS {
            return Err(Error::TooMany("arrays for TGSI"));
        }
        let first = self.extend(length as usize)?;
        self.array_ends.push(self.next.len() as u16)?;
        Ok(File::Temporary.at(first))
    }

    /// A register that is free now, and is taken until the instruction `last_use` ends.
    pub fn take(&mut self, last_use: usize) -> Result<Register, Error> {
        let Some(index) = self.free else { return self.take_unused(last_use) };
        self.free = self.next[usize::from(index)];
        Ok(self.hold(index, last_use))
    }

    /// The same, and no earlier instruction writes it either.
    pub fn take_unused(&mut self, last_use: usize) -> Result<Register, Error> {
        self.extend(1).map(|index| self.hold(index, last_use))
    }

    /// Frees the registers whose last use is the instruction `finished`.
    pub fn release(&mut self, finished: usize) {
        while let Some(index) = self.expiring[finished] {
            self.expiring[finished] = core::mem::replace(&mut self.next[usize::from(index)], self.free.replace(index));
        }
    }

    fn hold(&mut self, index: u16, last_use: usize) -> Register {
        self.next[usize::from(index)] = self.expiring[last_use].replace(index);
        File::Temporary.at(index)
    }

    fn extend(&mut self, count: usize) -> Result<u16, Error> {
        let first = self.next.len();
        if count > MOST_REGISTERS - first {
            return Err(Error::TooMany("registers for TGSI"));
        }
        self.next.resize(first + count, None)?;
        Ok(first as u16)
    }

    pub fn declare(&self, text: &mut Text) -> Result<(), Error> {
        let mut first = 0;
        for (id, &end) in (1..).zip(self.array_ends.iter()) {
            writeln!(text, "DCL TEMP[{first}..{}], ARRAY({id})", end - 1)?;
            first = end;
        }
        if usize::from(first) < self.next.len() {
            writeln!(text, "DCL TEMP[{first}..{}]", self.next.len() - 1)?;
        }
        if self.is_indexed {
            writeln!(text, "DCL ADDR[0]")?;
        }
        Ok(())
    }
}
