//! What each name means, scope by scope.

use super::signature::SignatureId;
use super::types::{Base, Ty};
use super::variable::VariableId;
use super::{Checked, Checker, Fault};
use crate::csir::{Precision, Space};
use crate::glsl::Refused;
use crate::glsl::language::Availability;
use crate::glsl::source::Location;
use crate::glsl::symbol::Symbol;
use crate::mem::{List, OutOfMemory, Scratch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Variable(VariableId),
    Type(Base),
    Function,
    /// The name of interface blocks: a bit for each [`Space`] that has one.
    Block(u8),
}

impl Meaning {
    pub fn block(space: Space) -> Self {
        Self::Block(1 << space as u8)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Variable(_) => "a variable",
            Self::Type(_) => "a struct",
            Self::Function => "a function",
            Self::Block(_) => "an interface block",
        }
    }
}

#[derive(Clone, Copy)]
struct Binding {
    meaning: Meaning,
    depth: u32,
}

/// What is known about one spelling.
#[derive(Clone, Copy, Default)]
struct Entry {
    innermost: Option<Binding>,
    newest_overload: Option<SignatureId>,
    /// Whether an error has explained why it may be unknown.
    is_excused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Nested,
    /// Its names end with it, but clash with those of the scope around it, as in the body of a loop.
    Joined,
    /// Its variables are seen beyond the CSIR block that declares them, as in a `switch`.
    Spanning,
    /// Both: the condition of a loop.
    JoinedSpanning,
}

#[derive(Clone, Copy)]
struct Scope {
    kind: ScopeKind,
    depth: u32,
    first_hidden: u32,
    first_precision: u32,
}

/// The innermost meaning of every name, and a log that restores the outer ones.
pub(super) struct Scopes<'s> {
    entries: List<'s, Entry>,
    hidden: List<'s, (Symbol, Option<Binding>)>,
    precisions: List<'s, (Ty, Precision)>,
    /// Empty at global scope.
    open: List<'s, Scope>,
}

impl<'s> Scopes<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        let (entries, hidden) = (List::new(scratch), List::new(scratch));
        Self { entries, hidden, precisions: List::new(scratch), open: List::new(scratch) }
    }

    pub fn make_room_for(&mut self, symbols: usize) -> Result<(), OutOfMemory> {
        self.entries.resize(symbols, Entry::default())
    }

    pub fn open(&mut self, kind: ScopeKind) -> Result<(), OutOfMemory> {
        let depth = self.depth() + u32::from(matches!(kind, ScopeKind::Nested | ScopeKind::Spanning));
        let (first_hidden, first_precision) = (self.hidden.len() as u32, self.precisions.len() as u32);
        self.open.push(Scope { kind, depth, first_hidden, first_precision })
    }

    pub fn close(&mut self) {
        let Some(scope) = self.open.pop() else { return };
        for &(name, binding) in self.hidden[scope.first_hidden as usize..].iter().rev() {
            self.entries[name.index()].innermost = binding;
        }
        self.hidden.truncate(scope.first_hidden as usize);
        self.precisions.truncate(scope.first_precision as usize);
    }

    fn depth(&self) -> u32 {
        self.open.last().map_or(0, |scope| scope.depth)
    }

    pub fn is_global(&self) -> bool {
        self.open.is_empty()
    }

    pub fn spans_blocks(&self) -> bool {
        self.open.last().is_some_and(|scope| matches!(scope.kind, ScopeKind::Spanning | ScopeKind::JoinedSpanning))
    }

    pub fn find(&self, name: Symbol) -> Option<Meaning> {
        self.entries[name.index()].innermost.map(|binding| binding.meaning)
    }

    /// What `name` means, if the current scope declares it.
    pub fn find_here(&self, name: Symbol) -> Option<Meaning> {
        let binding = self.entries[name.index()].innermost?;
        (binding.depth == self.depth()).then_some(binding.meaning)
    }

    pub fn bind(&mut self, name: Symbol, meaning: Meaning) -> Result<(), OutOfMemory> {
        let binding = Binding { meaning, depth: self.depth() };
        let outer = self.entries[name.index()].innermost.replace(binding);
        if self.is_global() { Ok(()) } else { self.hidden.push((name, outer)) }
    }

    /// Gives a meaning for the rest of the shader to a name that has none.
    pub fn bind_globally(&mut self, name: Symbol, meaning: Meaning) {
        self.entries[name.index()].innermost = Some(Binding { meaning, depth: 0 });
    }

    /// Notes that an error explains why `name` is unknown, and tells whether an earlier one did.
    pub fn excuse(&mut self, name: Symbol) -> bool {
        core::mem::replace(&mut self.entries[name.index()].is_excused, true)
    }

    pub fn newest_overload(&self, name: Symbol) -> Option<SignatureId> {
        self.entries[name.index()].newest_overload
    }

    pub fn set_newest_overload(&mut self, name: Symbol, signature: SignatureId) {
        self.entries[name.index()].newest_overload = Some(signature);
    }

    /// The default precisions that the open scopes state, the innermost last.
    pub fn precisions(&self) -> &[(Ty, Precision)] {
        &self.precisions
    }

    pub fn set_precision(&mut self, ty: Ty, precision: Precision) -> Result<(), OutOfMemory> {
        let first_here = self.open.last().map_or(0, |scope| scope.first_precision as usize);
        match self.precisions[first_here..].iter_mut().find(|(stated_for, _)| *stated_for == ty) {
            Some((_, earlier)) => *earlier = precision,
            None => self.precisions.push((ty, precision))?,
        }
        Ok(())
    }
}

impl Checker<'_, '_, '_> {
    pub(super) fn close_scope(&mut self) -> Checked<()> {
        self.scopes.close();
        Ok(())
    }

    /// Gives `name` a meaning in the current scope, unless it has one there.
    pub(super) fn declare(&mut self, name: Symbol, at: Location, meaning: Meaning) -> Checked<()> {
        // GLSL 1.10 alone keeps functions and variables apart.
        let apart = self.has(Availability::GLSL_110);
        let meaning = match (self.scopes.find_here(name), meaning) {
            (None, _) => meaning,
            (Some(Meaning::Function), Meaning::Function) => return Ok(()),
            (Some(Meaning::Variable(_)), Meaning::Function) if apart => return self.check_not_reserved(name, at),
            (Some(Meaning::Function), Meaning::Variable(_)) if apart => meaning,
            (Some(Meaning::Block(old)), Meaning::Block(new)) if old & new == 0 => Meaning::Block(old | new),
            (Some(old), _) => {
                let name = self.text(name);
                refuse!(self, at, "duplicate symbol '{name}': this scope already has {} of that name", old.noun())
            }
        };
        self.scopes.bind(name, meaning)?;
        self.check_not_reserved(name, at)
    }

    /// Reports, by `explain`, that `name` has no meaning, unless that has been said.
    pub(super) fn unknown(&mut self, name: Symbol, explain: fn(&mut Self, Symbol) -> Refused) -> Fault {
        if self.scopes.excuse(name) { Fault::Reported } else { explain(self, name).into() }
    }

    pub(super) fn check_not_reserved(&mut self, name: Symbol, at: Location) -> Checked<()> {
        let name = self.text(name);
        let is_free = self.has(Availability::FREE_GL_NAMES);
        if is_free && matches!(name, "gl_Position" | "gl_FragCoord") && self.scopes.is_global() {
            refuse!(self, at, "duplicate symbol '{name}': it is built in");
        }
        if !is_free && name.starts_with("gl_") {
            refuse!(self, at, "'{name}' is reserved, as is every name that starts with 'gl_'");
        }
        Ok(())
    }

    /// The names in sight whose meaning is `wanted`.
    pub(super) fn names_in_sight(&self, wanted: fn(Meaning) -> bool) -> impl Iterator<Item = Symbol> {
        self.tree.symbols.all().filter(move |&name| self.scopes.find(name).is_some_and(wanted))
    }
}
