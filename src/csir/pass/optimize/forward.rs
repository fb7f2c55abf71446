//! What each variable is known to hold, while code is written from top to bottom.

use crate::csir::{Error, GlobalId, Module, Value};
use crate::mem::List;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    /// Nothing has been stored yet.
    Zero,
    Known(Value),
    Unknown,
}

/// A point in the history of the variables.
#[derive(Clone, Copy)]
pub(super) struct Moment(u32);

pub(super) struct Contents<'s> {
    now: List<'s, Content>,
    /// Each change, with what the variable held before.
    history: List<'s, (GlobalId, Content)>,
}

impl<'s> Contents<'s> {
    pub fn new(module: &Module<'s>) -> Result<Self, Error> {
        let now = List::filled(module.scratch(), module.globals().len(), Content::Zero)?;
        Ok(Self { now, history: List::new(module.scratch()) })
    }

    pub fn get(&self, variable: GlobalId) -> Content {
        self.now[variable.index()]
    }

    pub fn set(&mut self, variable: GlobalId, content: Content) -> Result<(), Error> {
        let before = core::mem::replace(&mut self.now[variable.index()], content);
        if before != content {
            self.history.push((variable, before))?;
        }
        Ok(())
    }

    pub fn moment(&self) -> Moment {
        Moment(self.history.len() as u32)
    }

    /// Goes back to the start of a block that has ended. If the code after its construct can be reached from its end,
    /// what it changed is remembered for [`merge`](Self::merge).
    pub fn rewind(&mut self, Moment(start): Moment, falls_through: bool) {
        for &(variable, before) in self.history[start as usize..].iter().rev() {
            self.now[variable.index()] = before;
        }
        if !falls_through {
            self.history.truncate(start as usize);
        }
    }

    /// Forgets the variables that the blocks of a construct have changed, and gives the number of changes.
    pub fn merge(&mut self, Moment(start): Moment) -> usize {
        let (changes, mut kept) = (start as usize..self.history.len(), start as usize);
        for change in changes.clone() {
            let variable = self.history[change].0;
            let before = core::mem::replace(&mut self.now[variable.index()], Content::Unknown);
            if before != Content::Unknown {
                self.history[kept] = (variable, before);
                kept += 1;
            }
        }
        self.history.truncate(kept);
        changes.len()
    }
}
