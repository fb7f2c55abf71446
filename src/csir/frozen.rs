//! Copies of a module: one that outlives its scratch block, and one beside it.

use super::module::Header;
use super::{Module, Name};
use crate::mem::{Bundle, List, OutOfMemory, Part, Scratch, hash_of};
use crate::platform::Platform;

/// A read-only copy of a module, in one block of platform memory.
pub(crate) struct Frozen {
    header: Header,
    tables: Bundle,
}

impl Frozen {
    pub fn new(platform: &'static dyn Platform, module: &Module) -> Result<Self, OutOfMemory> {
        let parts = [
            Part::of(&module.text),
            Part::of(&module.names),
            Part::of(&module.types),
            Part::of(&module.members),
            Part::of(&module.member_starts),
            Part::of(&module.constants),
            Part::of(&module.words),
            Part::of(&module.globals),
            Part::of(&module.functions),
            Part::of(&module.code.insts),
            Part::of(&module.code.operands),
        ];
        Ok(Self { header: module.header, tables: Bundle::new(platform, &parts)? })
    }

    /// A copy to read or change, with the same ids.
    pub fn thaw<'s>(&self, scratch: &'s Scratch<'s>) -> Result<Module<'s>, OutOfMemory> {
        let mut module = Module::new(scratch, self.header.stage);
        module.header = self.header;
        self.copy(&mut module.text)?;
        self.copy(&mut module.names)?;
        self.copy(&mut module.types)?;
        self.copy(&mut module.members)?;
        self.copy(&mut module.member_starts)?;
        self.copy(&mut module.constants)?;
        self.copy(&mut module.words)?;
        self.copy(&mut module.globals)?;
        self.copy(&mut module.functions)?;
        self.copy(&mut module.code.insts)?;
        self.copy(&mut module.code.operands)?;
        module.rebuild_indexes().map(|()| module)
    }

    fn copy<T: Copy + 'static>(&self, table: &mut List<T>) -> Result<(), OutOfMemory> {
        table.extend_from_slice(self.tables.get())
    }
}

impl Module<'_> {
    /// A copy in the same scratch block, with the same ids.
    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        let mut copy = Self::new(self.scratch(), self.header.stage);
        copy.header = self.header;
        copy.text.extend_from_slice(&self.text)?;
        copy.names.extend_from_slice(&self.names)?;
        copy.types.extend_from_slice(&self.types)?;
        copy.members.extend_from_slice(&self.members)?;
        copy.member_starts.extend_from_slice(&self.member_starts)?;
        copy.constants.extend_from_slice(&self.constants)?;
        copy.words.extend_from_slice(&self.words)?;
        copy.globals.extend_from_slice(&self.globals)?;
        copy.functions.extend_from_slice(&self.functions)?;
        copy.code.insts.extend_from_slice(&self.code.insts)?;
        copy.code.operands.extend_from_slice(&self.code.operands)?;
        copy.rebuild_indexes().map(|()| copy)
    }

    fn rebuild_indexes(&mut self) -> Result<(), OutOfMemory> {
        for name in (1..=self.names.len() as u16).map(Name) {
            self.name_index.insert(hash_of(self.name(name)), name)?;
        }
        for id in self.types() {
            self.type_index.insert(hash_of(&self.ty(id)), id)?;
        }
        for id in self.constants() {
            self.constant_index.insert(hash_of(&(self.constant_type(id), self.constant_words(id))), id)?;
        }
        Ok(())
    }
}
