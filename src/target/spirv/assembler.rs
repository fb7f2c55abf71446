//! The words of a SPIR-V module, section by section. Nothing here knows CSIR.

use spirv::{AddressingModel, Capability, Decoration, GlslStd450Op, MemoryModel, Op, StorageClass, Word};

use crate::csir::Error;
use crate::mem::{Index, List, Scratch, hash_of};

/// The id of a result. No result has 0.
pub(super) type Id = Word;

pub(super) const VERSION_1_0: Word = 1 << 16;

pub(super) struct Section<'s>(List<'s, Word>);

impl Section<'_> {
    /// Appends an instruction whose operands are `parts`, one after another.
    pub fn put(&mut self, op: Op, parts: &[&[Word]]) -> Result<(), Error> {
        self.put_with_text(op, parts, None, &[])
    }

    /// Appends an instruction with a string among its operands. The string ends at any NUL.
    pub fn put_with_text(
        &mut self,
        op: Op,
        before: &[&[Word]],
        text: Option<&str>,
        after: &[Word],
    ) -> Result<(), Error> {
        let start = self.0.len();
        self.0.push(op as Word)?;
        before.iter().try_for_each(|part| self.0.extend_from_slice(part))?;
        if let Some(text) = text.and_then(|text| text.split('\0').next()) {
            let (whole, rest) = text.as_bytes().as_chunks();
            let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | Word::from(byte));
            self.0.extend(whole.iter().copied().map(Word::from_le_bytes).chain([last]))?;
        }
        self.0.extend_from_slice(after)?;
        let words = u16::try_from(self.0.len() - start).map_err(|_| Error::TooMany("words in a SPIR-V instruction"))?;
        self.0[start] |= Word::from(words) << 16;
        Ok(())
    }

    fn take_over(&mut self, other: &mut Self) -> Result<(), Error> {
        self.0.extend_from_slice(&other.0)?;
        other.0.clear();
        Ok(())
    }
}

pub(super) struct Assembler<'s> {
    last_id: Id,
    capabilities: List<'s, Capability>,
    standard_library: Option<Id>,
    pub entry_point: Section<'s>,
    names: Section<'s>,
    annotations: Section<'s>,
    pub declarations: Section<'s>,
    /// The finished functions, and the current one as far as its variables.
    pub functions: Section<'s>,
    /// The rest of the current function.
    pub code: Section<'s>,
    /// Where each declaration that must not be repeated starts.
    interned: Index<'s, u32>,
}

/// The extension that a capability needs.
fn extension(capability: Capability) -> Option<&'static str> {
    match capability {
        Capability::DemoteToHelperInvocation => Some("SPV_EXT_demote_to_helper_invocation"),
        Capability::RoundingModeRTE | Capability::SignedZeroInfNanPreserve => Some("SPV_KHR_float_controls"),
        _ => None,
    }
}

impl<'s> Assembler<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        let section = || Section(List::new(scratch));
        Self {
            last_id: 0,
            capabilities: List::new(scratch),
            standard_library: None,
            entry_point: section(),
            names: section(),
            annotations: section(),
            declarations: section(),
            functions: section(),
            code: section(),
            interned: Index::new(scratch),
        }
    }

    pub fn fresh(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    pub fn need(&mut self, capability: Capability) -> Result<(), Error> {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability)?;
        }
        Ok(())
    }

    /// Names `target`, or one of its members.
    pub fn name(&mut self, target: Id, member: Option<u32>, name: &str) -> Result<(), Error> {
        if name.is_empty() {
            return Ok(());
        }
        let op = if member.is_some() { Op::MemberName } else { Op::Name };
        self.names.put_with_text(op, &[&[target], member.as_slice()], Some(name), &[])
    }

    /// Decorates `target`, or one of its members.
    pub fn decorate(
        &mut self,
        target: Id,
        member: Option<u32>,
        decoration: Decoration,
        value: Option<Word>,
    ) -> Result<(), Error> {
        let op = if member.is_some() { Op::MemberDecorate } else { Op::Decorate };
        self.annotations.put(op, &[&[target], member.as_slice(), &[decoration as Word], value.as_slice()])
    }

    /// Declares a new type, or a constant or variable of type `ty`.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[Word]) -> Result<Id, Error> {
        let id = self.fresh();
        self.declarations.put(op, &[ty.as_slice(), &[id], operands]).map(|()| id)
    }

    /// As [`declare`](Self::declare), unless there is such a declaration already.
    pub fn intern(&mut self, op: Op, ty: Option<Id>, operands: &[Word]) -> Result<Id, Error> {
        let (words, hash) = (&self.declarations.0, hash_of(&(op as Word, ty, operands)));
        let id_at = 1 + ty.as_slice().len();
        let head = ((id_at + 1 + operands.len()) as Word) << 16 | op as Word;
        let is_same = |start: u32| {
            let found = &words[start as usize..];
            found[0] == head && found[1..id_at] == *ty.as_slice() && found[id_at + 1..].starts_with(operands)
        };
        if let Some(start) = self.interned.find(hash, is_same) {
            return Ok(words[start as usize + id_at]);
        }
        let start = words.len() as u32;
        let id = self.declare(op, ty, operands)?;
        Ok(self.interned.insert(hash, start).map(|()| id)?)
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Result<Id, Error> {
        self.intern(Op::TypePointer, None, &[class as Word, pointee])
    }

    /// Adds a variable to the current function.
    pub fn variable(&mut self, ty: Id) -> Result<Id, Error> {
        let (pointer, id) = (self.pointer(StorageClass::Function, ty)?, self.fresh());
        self.functions.put(Op::Variable, &[&[pointer, id, StorageClass::Function as Word]]).map(|()| id)
    }

    /// Adds an instruction that has no result.
    pub fn command(&mut self, op: Op, operands: &[Word]) -> Result<(), Error> {
        self.code.put(op, &[operands])
    }

    /// Adds an instruction whose result is of type `ty`.
    pub fn compute(&mut self, op: Op, ty: Id, operands: &[Word]) -> Result<Id, Error> {
        let id = self.fresh();
        self.code.put(op, &[&[ty, id], operands]).map(|()| id)
    }

    /// Adds an instruction of the standard library.
    pub fn compute_standard(&mut self, op: GlslStd450Op, ty: Id, operands: &[Word]) -> Result<Id, Error> {
        let library = self.standard_library.unwrap_or_else(|| self.fresh());
        self.standard_library = Some(library);
        let id = self.fresh();
        self.code.put(Op::ExtInst, &[&[ty, id, library, op as Word], operands]).map(|()| id)
    }

    pub fn end_function(&mut self) -> Result<(), Error> {
        self.command(Op::FunctionEnd, &[])?;
        self.functions.take_over(&mut self.code)
    }

    /// Gives the whole module to `out`, in little-endian words.
    pub fn finish(&self, out: &mut dyn FnMut(&[u8])) -> Result<(), Error> {
        let header = [spirv::MAGIC_NUMBER, VERSION_1_0, 0, self.last_id + 1, 0];
        let mut head = Section(List::copied(self.capabilities.source(), &header)?);
        for &capability in [Capability::Shader].iter().chain(self.capabilities()) {
            head.put(Op::Capability, &[&[capability as Word]])?;
        }
        let extensions = self.capabilities.iter().filter_map(|&capability| extension(capability));
        for (position, name) in extensions.clone().enumerate() {
            if !extensions.clone().take(position).any(|earlier| earlier == name) {
                head.put_with_text(Op::Extension, &[], Some(name), &[])?;
            }
        }
        if let Some(library) = self.standard_library {
            head.put_with_text(Op::ExtInstImport, &[&[library]], Some("GLSL.std.450"), &[])?;
        }
        head.put(Op::MemoryModel, &[&[AddressingModel::Logical as Word, MemoryModel::GLSL450 as Word]])?;

        let sections = [&head, &self.entry_point, &self.names, &self.annotations, &self.declarations, &self.functions];
        sections.iter().flat_map(|section| section.0.iter()).for_each(|word| out(&word.to_le_bytes()));
        Ok(())
    }
}
