//! The label of each struct, global, function and value.
//!
//! The first to have a name in its scope is labelled by it. The others are numbered.

use core::fmt::{self, Write};
use core::num::NonZeroU32;

use crate::csir::{Module, Name, Type, TypeId};
use crate::mem::{List, OutOfMemory};

/// The number of a label, or `None` where the name is the label.
pub(super) type Number = Option<NonZeroU32>;

pub(super) struct Labels<'s> {
    pub types: List<'s, Number>,
    pub globals: List<'s, Number>,
    pub functions: List<'s, Number>,
    pub insts: List<'s, Number>,
}

/// Hands out labels, one scope after another.
struct Claims<'s> {
    /// For each name, the last scope in which it became a label.
    claimed_in: List<'s, u32>,
    scope: u32,
    numbered: u32,
}

impl Claims<'_> {
    fn next_scope(&mut self, numbered: u32) {
        (self.scope, self.numbered) = (self.scope + 1, numbered);
    }

    fn reserve(&mut self, name: Name) -> bool {
        core::mem::replace(&mut self.claimed_in[usize::from(name.0)], self.scope) != self.scope
    }

    fn claim(&mut self, name: Name) -> Number {
        if name != Name::NONE && self.reserve(name) {
            return None;
        }
        self.numbered += 1;
        NonZeroU32::new(self.numbered)
    }
}

impl<'s> Labels<'s> {
    pub fn new(module: &Module<'s>) -> Result<Self, OutOfMemory> {
        let scratch = module.scratch();
        let mut claims =
            Claims { claimed_in: List::filled(scratch, module.names.len() + 1, 0)?, scope: 1, numbered: 0 };
        let [mut types, mut globals, mut functions] = [(); 3].map(|()| List::new(scratch));
        types.extend(module.types().map(|ty| match module.ty(ty) {
            Type::Struct(declared) => claims.claim(declared.name),
            _ => None,
        }))?;
        claims.next_scope(0);
        functions.extend(module.functions().map(|function| claims.claim(module.function(function).name)))?;
        claims.next_scope(0);
        globals.extend(module.globals().map(|global| claims.claim(module.global(global).name)))?;

        let numbered_globals = claims.numbered;
        let mut insts = List::filled(scratch, module.inst_count(), None)?;
        for body in module.functions().map(|function| module.body(function)) {
            claims.next_scope(numbered_globals);
            for global in body.clone().flat_map(|id| module.operands(id)).filter_map(|operand| operand.as_global()) {
                claims.reserve(module.global(global).name);
            }
            for id in body.filter(|&id| module.inst(id).ty != TypeId::VOID) {
                insts[id.index()] = claims.claim(module.inst(id).name);
            }
        }
        Ok(Self { types, globals, functions, insts })
    }
}

/// A name with its label.
#[derive(Clone, Copy)]
pub(in crate::csir) struct Label<'m> {
    pub(super) name: &'m str,
    pub(super) number: Number,
}

impl Label<'_> {
    /// Writes the option that gives a name where the label cannot.
    pub(super) fn write_name_option(self, f: &mut dyn Write) -> fmt::Result {
        if self.number.is_none() || self.name.is_empty() {
            return Ok(());
        }
        f.write_str(" :name ")?;
        write_quoted(f, self.name, '"')
    }
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let starts = |letter: char| letter.is_ascii_lowercase() || letter == '_';
        let continues = |letter: char| starts(letter) || letter.is_ascii_digit() || "-.[]".contains(letter);
        match self.number {
            Some(number) => write!(f, "%{number}"),
            None if self.name.starts_with(starts) && self.name.chars().all(continues) => f.write_str(self.name),
            None => write_quoted(f, self.name, '|'),
        }
    }
}

fn write_quoted(f: &mut dyn Write, name: &str, quote: char) -> fmt::Result {
    f.write_char(quote)?;
    name.chars().try_for_each(|letter| match letter {
        _ if letter == quote || letter == '\\' => write!(f, "\\{letter}"),
        _ if letter.is_ascii_control() => write!(f, "\\x{:02x}", u32::from(letter)),
        _ => f.write_char(letter),
    })?;
    f.write_char(quote)
}
