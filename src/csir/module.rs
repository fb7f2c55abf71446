//! A module: one stage of a program, with its tables.

use core::num::NonZeroU32;

use super::{
    Code, ConstantId, Dialect, Error, Function, FunctionId, Global, GlobalId, Inst, InstId, Member, Name, Op, Run,
    Scalar, Space, Stage, StageOptions, Struct, Type, TypeId, Value, ValueKind,
};
use crate::mem::{Index, List, OutOfMemory, Scratch, hash_of};

#[derive(Clone, Copy)]
pub(super) struct TypeEntry {
    pub ty: Type,
    /// Saturates.
    pub words: u32,
    pub is_data: bool,
}

/// The word at which a member starts, in a constant of its struct. Saturates.
#[derive(Clone, Copy)]
pub(super) struct MemberStart(u32);

#[derive(Clone, Copy)]
pub(super) struct ConstantEntry {
    pub ty: TypeId,
    pub words: Run,
}

#[derive(Clone, Copy)]
pub(super) struct GlobalEntry {
    pub global: Global,
    pub pointer: TypeId,
}

/// What a module has one of.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub stage: Stage,
    pub dialect: Dialect,
    pub entry_point: Option<FunctionId>,
    pub options: StageOptions,
}

/// One stage of a program: its types, constants, globals, functions and entry point.
///
/// An id belongs to the module that gave it out. Using it with another is a bug, and may panic.
pub struct Module<'s> {
    pub(super) header: Header,
    pub(super) text: List<'s, u8>,
    pub(super) names: List<'s, Run>,
    pub(super) types: List<'s, TypeEntry>,
    pub(super) members: List<'s, Member>,
    pub(super) member_starts: List<'s, MemberStart>,
    pub(super) constants: List<'s, ConstantEntry>,
    pub(super) words: List<'s, u32>,
    pub(super) globals: List<'s, GlobalEntry>,
    pub(super) functions: List<'s, Function>,
    pub(super) code: Code<'s>,
    pub(super) detached: Code<'s>,
    pub(super) name_index: Index<'s, Name>,
    pub(super) type_index: Index<'s, TypeId>,
    pub(super) constant_index: Index<'s, ConstantId>,
}

impl<'s> Module<'s> {
    /// An empty module, whose tables grow in `scratch`.
    pub fn new(scratch: &'s Scratch<'s>, stage: Stage) -> Self {
        Self {
            header: Header { stage, dialect: Dialect::Csir, entry_point: None, options: StageOptions::default() },
            text: List::new(scratch),
            names: List::new(scratch),
            types: List::new(scratch),
            members: List::new(scratch),
            member_starts: List::new(scratch),
            constants: List::new(scratch),
            words: List::new(scratch),
            globals: List::new(scratch),
            functions: List::new(scratch),
            code: Code::new(scratch),
            detached: Code::new(scratch),
            name_index: Index::new(scratch),
            type_index: Index::new(scratch),
            constant_index: Index::new(scratch),
        }
    }

    /// The block that it lives in.
    pub fn scratch(&self) -> &'s Scratch<'s> {
        self.text.source()
    }

    /// Its stage.
    pub fn stage(&self) -> Stage {
        self.header.stage
    }

    /// The language that it came from.
    pub fn dialect(&self) -> Dialect {
        self.header.dialect
    }

    /// Records the language that it came from.
    pub fn set_dialect(&mut self, dialect: Dialect) {
        self.header.dialect = dialect;
    }

    /// The function that the stage runs.
    pub fn entry_point(&self) -> Option<FunctionId> {
        self.header.entry_point
    }

    /// The options of the entry point.
    pub fn options(&self) -> &StageOptions {
        &self.header.options
    }

    /// Chooses the function that the stage runs.
    pub fn set_entry_point(&mut self, function: FunctionId, options: StageOptions) {
        (self.header.entry_point, self.header.options) = (Some(function), options);
    }
}

/// Names.
impl Module<'_> {
    /// The id of `text`.
    pub fn intern_name(&mut self, text: &str) -> Result<Name, Error> {
        if let Some(name) = self.find_name(text) {
            return Ok(name);
        }
        let name = Name(u16::try_from(self.names.len() + 1).map_err(|_| Error::TooMany("names"))?);
        let run = Run::new(self.text.len(), text.len());
        self.text.extend_from_slice(text.as_bytes())?;
        self.names.push(run)?;
        self.name_index.insert(hash_of(text), name)?;
        Ok(name)
    }

    /// The id of `text`, if the module has that name.
    pub fn find_name(&self, text: &str) -> Option<Name> {
        if text.is_empty() {
            return Some(Name::NONE);
        }
        self.name_index.find(hash_of(text), |name| self.name(name) == text)
    }

    /// The text of `name`.
    pub fn name(&self, name: Name) -> &str {
        let run = usize::from(name.0).checked_sub(1).map_or(Run::default(), |index| self.names[index]);
        str::from_utf8(&self.text[run.range()]).unwrap_or_default()
    }
}

/// Types.
impl Module<'_> {
    /// The id of `ty`.
    pub fn intern_type(&mut self, ty: Type) -> Result<TypeId, Error> {
        let words = match ty {
            Type::Void => return Ok(TypeId::VOID),
            Type::Numeric(shape) => return Ok(shape.id()),
            Type::Array { element, length } => self.word_count(element).saturating_mul(length.map_or(0, u32::from)),
            Type::Struct(declared) => self.members[declared.members.range()]
                .iter()
                .fold(0, |words: u32, member| words.saturating_add(self.word_count(member.ty))),
            Type::Pointer { .. } | Type::Texture(_) | Type::Image(_) => 0,
        };
        let hash = hash_of(&ty);
        if let Some(id) = self.type_index.find(hash, |id| self.ty(id) == ty) {
            return Ok(id);
        }
        let id = TypeId::interned(self.types.len()).ok_or(Error::TooMany("types"))?;
        let is_data = match ty {
            Type::Array { element, length } => length.is_some() && self.is_data(element),
            Type::Struct(declared) => {
                words > 0 && self.members[declared.members.range()].iter().all(|member| self.is_data(member.ty))
            }
            _ => false,
        };
        self.types.push(TypeEntry { ty, words, is_data })?;
        self.type_index.insert(hash, id)?;
        Ok(id)
    }

    /// An array of `length` elements. With 0, only the running shader knows how many.
    pub fn array_of(&mut self, element: TypeId, length: u32) -> Result<TypeId, Error> {
        self.intern_type(Type::Array { element, length: NonZeroU32::new(length) })
    }

    /// A pointer into `space`.
    pub fn pointer_to(&mut self, space: Space, pointee: TypeId) -> Result<TypeId, Error> {
        self.intern_type(Type::Pointer { space, pointee })
    }

    /// Declares a new struct.
    pub fn add_struct(&mut self, name: Name, members: &[Member]) -> Result<TypeId, Error> {
        let members = self.pool_members(members)?;
        self.intern_type(Type::Struct(Struct { name, members }))
    }

    fn pool_members(&mut self, members: &[Member]) -> Result<Run, OutOfMemory> {
        let run = Run::new(self.members.len(), members.len());
        self.members.reserve(members.len())?;
        self.member_starts.reserve(members.len())?;
        let mut start = 0;
        for member in members {
            self.member_starts.push(MemberStart(start))?;
            start = start.saturating_add(self.word_count(member.ty));
        }
        self.members.extend_from_slice(members).map(|()| run)
    }

    /// What `id` stands for.
    pub fn ty(&self, id: TypeId) -> Type {
        match id.table_index() {
            Some(index) => self.types[index].ty,
            None => id.shape().map_or(Type::Void, Type::Numeric),
        }
    }

    /// Every type that is not void or numeric, each after those that it contains.
    pub fn types(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.types.len()).filter_map(TypeId::interned)
    }

    /// The members of a struct, or none for another type.
    pub fn members(&self, id: TypeId) -> &[Member] {
        match self.ty(id) {
            Type::Struct(declared) => &self.members[declared.members.range()],
            _ => &[],
        }
    }

    /// What a pointer type points to.
    pub fn pointee(&self, id: TypeId) -> Option<TypeId> {
        if let Type::Pointer { pointee, .. } = self.ty(id) { Some(pointee) } else { None }
    }

    /// How many components, columns, elements or members a composite has. 0 for a scalar or an open array.
    pub fn part_count(&self, id: TypeId) -> u32 {
        match self.ty(id) {
            Type::Numeric(shape) if shape.is_matrix() => shape.columns.into(),
            Type::Numeric(shape) if shape.is_vector() => shape.rows.into(),
            Type::Array { length, .. } => length.map_or(0, u32::from),
            Type::Struct(declared) => declared.members.len,
            _ => 0,
        }
    }

    /// The type of a composite's part, if it has one at `position`.
    pub fn part_type(&self, id: TypeId, position: u32) -> Option<TypeId> {
        match self.ty(id) {
            Type::Array { element, length: None } => Some(element),
            _ if position >= self.part_count(id) => None,
            Type::Array { element, .. } => Some(element),
            Type::Numeric(shape) if shape.is_matrix() => Some(TypeId::vector(shape.scalar, shape.rows)),
            Type::Numeric(shape) => Some(TypeId::scalar(shape.scalar)),
            _ => Some(self.members(id)[position as usize].ty),
        }
    }

    /// The 32-bit words of a value, packed tightly as constants are. Saturates at `u32::MAX`.
    pub fn word_count(&self, id: TypeId) -> u32 {
        match id.table_index() {
            Some(index) => self.types[index].words,
            None => id.shape().map_or(0, |shape| shape.components() * shape.scalar.words()),
        }
    }

    /// The word at which a part starts in a constant, if the composite has one at `position`. Saturates.
    pub fn part_start(&self, id: TypeId, position: u32) -> Option<u32> {
        let part = self.part_type(id, position)?;
        Some(match self.ty(id) {
            Type::Struct(declared) => self.member_starts[declared.members.range()][position as usize].0,
            _ => self.word_count(part).saturating_mul(position),
        })
    }

    /// The word at which the part that `literals` reach starts, in a constant.
    pub(crate) fn word_offset(&self, id: TypeId, literals: &[Value]) -> u32 {
        let reached = literals.iter().try_fold((id, 0_u32), |(ty, start), literal| {
            let position = literal.as_literal()?;
            Some((self.part_type(ty, position)?, start.saturating_add(self.part_start(ty, position)?)))
        });
        reached.map_or(0, |(_, start)| start)
    }

    /// Whether values and variables can have this type: numbers, booleans, and composites of them of a known size.
    pub fn is_data(&self, id: TypeId) -> bool {
        match id.table_index() {
            Some(index) => self.types[index].is_data,
            None => id.shape().is_some_and(|shape| shape.is_well_formed()),
        }
    }

    /// Whether it is a texture or a storage image.
    pub fn is_handle(&self, id: TypeId) -> bool {
        matches!(self.ty(id), Type::Texture(_) | Type::Image(_))
    }
}

/// Constants.
impl Module<'_> {
    /// The constant of type `ty` whose scalars, in order, are `words`.
    pub fn constant(&mut self, ty: TypeId, words: &[u32]) -> Result<Value, Error> {
        if !self.is_data(ty) || words.len() != self.word_count(ty) as usize {
            return Err(Error::ConstantSize);
        }
        let hash = hash_of(&(ty, words));
        let same = |id| self.constant_type(id) == ty && self.constant_words(id) == words;
        if let Some(id) = self.constant_index.find(hash, same) {
            return Ok(id.into());
        }
        let (id, run) = (ConstantId(self.constants.len() as u32), Run::new(self.words.len(), words.len()));
        self.words.extend_from_slice(words)?;
        self.constants.push(ConstantEntry { ty, words: run })?;
        self.constant_index.insert(hash, id)?;
        Ok(id.into())
    }

    /// The constant of type `ty` whose every word is `word`. With 0, the zero of any type.
    pub fn filled(&mut self, ty: TypeId, word: u32) -> Result<Value, Error> {
        let words = List::filled(self.scratch(), self.word_count(ty) as usize, word)?;
        self.constant(ty, &words)
    }

    /// A `bool` constant.
    pub fn bool(&mut self, value: bool) -> Result<Value, Error> {
        self.constant(TypeId::BOOL, &[value.into()])
    }

    /// An `int` constant.
    pub fn int(&mut self, value: i32) -> Result<Value, Error> {
        self.constant(TypeId::INT, &[value.cast_unsigned()])
    }

    /// A `uint` constant.
    pub fn uint(&mut self, value: u32) -> Result<Value, Error> {
        self.constant(TypeId::UINT, &[value])
    }

    /// A `float` constant.
    pub fn float(&mut self, value: f32) -> Result<Value, Error> {
        self.constant(TypeId::FLOAT, &[value.to_bits()])
    }

    /// The type of a constant.
    pub fn constant_type(&self, id: ConstantId) -> TypeId {
        self.constants[id.index()].ty
    }

    /// The scalars of a constant, in order.
    pub fn constant_words(&self, id: ConstantId) -> &[u32] {
        &self.words[self.constants[id.index()].words.range()]
    }

    /// Every constant.
    pub fn constants(&self) -> impl ExactSizeIterator<Item = ConstantId> + use<> {
        (0..self.constants.len() as u32).map(ConstantId)
    }

    /// The scalars of `value`, if it is a constant.
    pub fn words_of(&self, value: Value) -> Option<&[u32]> {
        value.as_constant().map(|id| self.constant_words(id))
    }

    /// The number that `value` is, if it is a constant `int` or `uint`.
    pub fn integer_of(&self, value: Value) -> Option<i64> {
        match (self.type_of(value).shape()?.scalar, self.words_of(value)?) {
            (Scalar::Int, &[word]) => Some(word.cast_signed().into()),
            (Scalar::Uint, &[word]) => Some(word.into()),
            _ => None,
        }
    }
}

/// Globals, functions and their code.
impl Module<'_> {
    /// Declares a global.
    pub fn add_global(&mut self, global: Global) -> Result<GlobalId, Error> {
        let pointer = self.pointer_to(global.space, global.ty)?;
        self.globals.push(GlobalEntry { global, pointer })?;
        Ok(GlobalId(self.globals.len() as u32 - 1))
    }

    /// Changes the declaration of a global.
    pub fn replace_global(&mut self, id: GlobalId, global: Global) -> Result<(), Error> {
        self.globals[id.index()] = GlobalEntry { global, pointer: self.pointer_to(global.space, global.ty)? };
        Ok(())
    }

    /// The declaration of a global.
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.index()].global
    }

    /// Every global, in the order of declaration.
    pub fn globals(&self) -> impl ExactSizeIterator<Item = GlobalId> + Clone + use<> {
        (0..self.globals.len() as u32).map(GlobalId)
    }

    /// Declares a function, which can be called before a [`Builder`](super::Builder) gives it a body.
    pub fn add_function(&mut self, name: Name, parameters: &[Member], result: TypeId) -> Result<FunctionId, Error> {
        let parameters = self.pool_members(parameters)?;
        self.functions.push(Function { name, result, parameters, body: Run::default() })?;
        Ok(FunctionId(self.functions.len() as u32 - 1))
    }

    /// The declaration of a function.
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.index()]
    }

    /// Every function, in the order of declaration.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = FunctionId> + Clone + use<> {
        (0..self.functions.len() as u32).map(FunctionId)
    }

    /// The names and types of a function's parameters.
    pub fn parameters(&self, id: FunctionId) -> &[Member] {
        &self.members[self.function(id).parameters.range()]
    }

    /// The instructions of a function, in order, starting with its parameters.
    pub fn body(&self, id: FunctionId) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + Clone + use<> {
        let Run { start, len } = self.function(id).body;
        (start..start + len).map(InstId)
    }

    /// One more than the largest index of an instruction.
    pub fn inst_count(&self) -> usize {
        self.code.insts.len()
    }

    /// An instruction.
    pub fn inst(&self, id: InstId) -> &Inst {
        match id.0.checked_sub(InstId::FIRST_DETACHED) {
            None => &self.code.insts[id.index()],
            Some(index) => &self.detached.insts[index as usize],
        }
    }

    pub(super) fn inst_mut(&mut self, id: InstId) -> &mut Inst {
        match id.0.checked_sub(InstId::FIRST_DETACHED) {
            None => &mut self.code.insts[id.index()],
            Some(index) => &mut self.detached.insts[index as usize],
        }
    }

    /// The operands of an instruction: its callee, its values, then its literals.
    pub fn operands(&self, id: InstId) -> &[Value] {
        if id.is_detached() { &self.detached } else { &self.code }.operands(self.inst(id))
    }

    /// The type of `value`: a pointer for a global, and void for a callee or a literal.
    pub fn type_of(&self, value: Value) -> TypeId {
        match value.kind() {
            ValueKind::Inst(id) => self.inst(id).ty,
            ValueKind::Constant(id) => self.constant_type(id),
            ValueKind::Global(id) => self.globals[id.index()].pointer,
            ValueKind::Function(_) | ValueKind::Literal(_) => TypeId::VOID,
        }
    }

    /// The global, variable or parameter that `pointer` points into.
    pub fn pointer_root(&self, mut pointer: Value) -> Value {
        while let Some(id) = pointer.as_inst().filter(|&id| self.inst(id).op == Op::Access) {
            pointer = self.operands(id)[0];
        }
        pointer
    }
}
