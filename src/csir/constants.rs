//! The constants of a module, each interned once.

use super::{ConstantId, Error, Module, Run, Scalar, TypeId, Value};
use crate::mem::{List, hash_of};

#[derive(Clone, Copy)]
pub(super) struct ConstantEntry {
    pub ty: TypeId,
    pub words: Run,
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
