//! The rules about who calls whom: no recursion, even in code that never runs, and a limit on depth.

use super::signature::{CallSite, SignatureId};
use super::{Checked, Checker};
use crate::mem::List;

/// What the calls of a function lead to.
#[derive(Clone, Copy, Default)]
pub(super) struct Reach {
    /// The longest chain of calls.
    pub depth: u32,
    /// A function among them that has no body.
    pub undefined: Option<SignatureId>,
}

impl Reach {
    pub fn merge(self, other: Self) -> Self {
        Self { depth: self.depth.max(other.depth), undefined: self.undefined.or(other.undefined) }
    }
}

#[derive(Clone, Copy)]
enum Visit {
    Never,
    /// It is on the path of the search.
    Open,
    Done(Reach),
}

impl Checker<'_, '_, '_> {
    /// Searches the whole graph, depth first, and gives what `roots` reach together.
    pub(super) fn check_call_graph(&mut self, roots: &[SignatureId]) -> Checked<Reach> {
        let mut visits = List::filled(self.builder.scratch(), self.functions.all().len(), Visit::Never)?;
        // Each function on the path, with its calls that are yet to follow and what the others have reached.
        let mut path = List::new(self.builder.scratch());
        for start in self.functions.all() {
            let mut next = Some(start);
            loop {
                if let Some(id) = next.take().filter(|id| matches!(visits[id.index()], Visit::Never)) {
                    let calls = self.functions[id].calls;
                    let undefined = calls.is_none().then_some(id);
                    visits[id.index()] = Visit::Open;
                    path.push((id, calls.unwrap_or_default().range(), Reach { depth: 0, undefined }))?;
                }
                let Some((id, calls, reach)) = path.last_mut() else { break };
                let Some(&CallSite { callee, at, is_skipped }) = self.functions.calls[calls.clone()].first() else {
                    visits[id.index()] = Visit::Done(*reach);
                    path.pop();
                    continue;
                };
                match visits[callee.index()] {
                    Visit::Never => next = Some(callee),
                    Visit::Open => {
                        let name = self.text(self.functions[callee].name);
                        refuse!(self, at, "recursion is not supported: this call leads back to '{name}'")
                    }
                    Visit::Done(below) => {
                        let undefined = below.undefined.filter(|_| !is_skipped);
                        *reach = reach.merge(Reach { depth: below.depth + 1, undefined });
                        calls.start += 1;
                    }
                }
            }
        }
        Ok(roots.iter().fold(Reach::default(), |all, root| match visits[root.index()] {
            Visit::Done(reach) => all.merge(reach),
            _ => all,
        }))
    }
}
