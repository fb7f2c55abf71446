//! Names, each kept once.

use crate::mem::{Index, List, OutOfMemory, Scratch, hash_of};

/// A spelling. Two symbols of a shader are equal exactly when their texts are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

impl Symbol {
    /// Its position among all symbols, for side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The spellings of one shader.
pub(crate) struct Symbols<'s> {
    /// Every text, back to back. All of it is ASCII.
    bytes: List<'s, u8>,
    ends: List<'s, u32>,
    index: Index<'s, Symbol>,
}

impl<'s> Symbols<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        Self { bytes: List::new(scratch), ends: List::new(scratch), index: Index::new(scratch) }
    }

    /// One more than the largest [`Symbol::index`].
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn all(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.ends.len() as u32).map(Symbol)
    }

    pub fn intern(&mut self, text: &[u8]) -> Result<Symbol, OutOfMemory> {
        let hash = hash_of(text);
        if let Some(known) = self.index.find(hash, |symbol| self.bytes(symbol) == text) {
            return Ok(known);
        }
        let symbol = Symbol(self.ends.len() as u32);
        self.ends.reserve(1)?;
        self.bytes.extend_from_slice(text)?;
        self.ends.push(self.bytes.len() as u32)?;
        self.index.insert(hash, symbol)?;
        Ok(symbol)
    }

    /// The symbol of `text`, if the shader has that word anywhere.
    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.index.find(hash_of(text.as_bytes()), |symbol| self.bytes(symbol) == text.as_bytes())
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        str::from_utf8(self.bytes(symbol)).unwrap_or_default()
    }

    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        let start = symbol.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.bytes[start as usize..self.ends[symbol.index()] as usize]
    }
}
