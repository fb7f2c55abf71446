//! A module that outlives its scratch block.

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
        for name in (1..=module.names.len() as u16).map(Name) {
            module.name_index.insert(hash_of(module.name(name)), name)?;
        }
        for id in module.types() {
            module.type_index.insert(hash_of(&module.ty(id)), id)?;
        }
        for id in module.constants() {
            module.constant_index.insert(hash_of(&(module.constant_type(id), module.constant_words(id))), id)?;
        }
        Ok(module)
    }

    fn copy<T: Copy + 'static>(&self, table: &mut List<T>) -> Result<(), OutOfMemory> {
        table.extend_from_slice(self.tables.get())
    }
}
