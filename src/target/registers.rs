//! An allocator of numbered registers, which go back to it after their last use.

use crate::csir::{Error, Module};
use crate::mem::List;

pub(super) struct Registers<'s> {
    /// For each instruction, a chain of the registers that are free after it.
    expiring: List<'s, Option<u16>>,
    /// For each register, the next in its chain.
    next: List<'s, Option<u16>>,
    free: Option<u16>,
}

impl<'s> Registers<'s> {
    /// No target's operands hold a larger number than a signed 16-bit field does.
    const MOST: usize = 1 << 15;

    pub fn new(module: &Module<'s>) -> Result<Self, Error> {
        let expiring = List::filled(module.scratch(), module.inst_count(), None)?;
        Ok(Self { expiring, next: List::new(module.scratch()), free: None })
    }

    /// How many have ever been given out.
    pub fn count(&self) -> usize {
        self.next.len()
    }

    /// The first of `count` new registers, which are never freed.
    pub fn reserve(&mut self, count: usize) -> Result<u16, Error> {
        let first = self.count();
        if count > Self::MOST - first {
            return Err(Error::TooMany("registers"));
        }
        self.next.resize(first + count, None)?;
        Ok(first as u16)
    }

    /// A register that is free now, and is taken until the instruction `last_use` ends.
    pub fn take(&mut self, last_use: usize) -> Result<u16, Error> {
        let Some(register) = self.free else { return self.take_unused(last_use) };
        self.free = self.next[usize::from(register)];
        Ok(self.hold(register, last_use))
    }

    /// The same, and no earlier instruction writes it either.
    pub fn take_unused(&mut self, last_use: usize) -> Result<u16, Error> {
        self.reserve(1).map(|register| self.hold(register, last_use))
    }

    /// If `register` is taken until the instruction `from` ends, makes that `to`.
    pub fn prolong(&mut self, register: u16, from: usize, to: usize) {
        let mut chain = self.expiring[from].take();
        while let Some(held) = chain {
            chain = self.next[usize::from(held)];
            self.hold(held, if held == register { to } else { from });
        }
    }

    /// Frees the registers whose last use is the instruction `finished`.
    pub fn release(&mut self, finished: usize) {
        while let Some(register) = self.expiring[finished] {
            let link = &mut self.next[usize::from(register)];
            self.expiring[finished] = core::mem::replace(link, self.free.replace(register));
        }
    }

    fn hold(&mut self, register: u16, last_use: usize) -> u16 {
        self.next[usize::from(register)] = self.expiring[last_use].replace(register);
        register
    }
}
