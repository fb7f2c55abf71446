//! The contents of a function's variables, followed along its control flow.

use super::graph::{Graph, Node};
use crate::mem::{List, OutOfMemory, Scratch};

/// The contents of the variables in scope at some other point, once control has reached it.
pub(super) struct Snapshot<'s> {
    contents: Option<List<'s, Node>>,
    variables: usize,
}

impl Snapshot<'_> {
    pub fn is_reached(&self) -> bool {
        self.contents.is_some()
    }
}

/// The node for the contents of each variable in scope, oldest first.
pub(super) struct Variables<'s> {
    contents: List<'s, Node>,
    /// Whether each variable keeps one node for all that it ever holds, so that snapshots have nothing to copy.
    is_coarse: bool,
}

impl<'s> Variables<'s> {
    pub fn new(scratch: &'s Scratch<'s>, is_coarse: bool) -> Self {
        Self { contents: List::new(scratch), is_coarse }
    }

    /// Brings a variable into scope, and gives its slot.
    pub fn declare(&mut self, graph: &mut Graph, contents: Node) -> Result<u32, OutOfMemory> {
        let slot = self.contents.len() as u32;
        self.contents.push(if self.is_coarse { graph.open(None)? } else { None })?;
        self.set(graph, slot, contents).map(|()| slot)
    }

    pub fn get(&self, slot: u32) -> Node {
        self.contents[slot as usize]
    }

    pub fn set(&mut self, graph: &mut Graph, slot: u32, contents: Node) -> Result<(), OutOfMemory> {
        if self.is_coarse {
            return graph.depend(self.get(slot), contents);
        }
        self.contents[slot as usize] = contents;
        Ok(())
    }

    /// A point that nothing has reached yet, with the variables now in scope.
    pub fn unreached(&self) -> Snapshot<'s> {
        Snapshot { contents: None, variables: if self.is_coarse { 0 } else { self.contents.len() } }
    }

    /// Lets control pass from here to `point`.
    pub fn flow_to(&self, graph: &mut Graph, point: &mut Snapshot<'s>) -> Result<(), OutOfMemory> {
        let here = &self.contents[..point.variables];
        match &mut point.contents {
            None => point.contents = Some(List::copied(self.contents.source(), here)?),
            Some(there) => {
                for (there, &here) in there.iter_mut().zip(here) {
                    *there = graph.join(*there, here)?;
                }
            }
        }
        Ok(())
    }

    /// Goes on from `point`.
    pub fn resume(&mut self, point: &Snapshot) {
        if !self.is_coarse {
            self.contents.truncate(point.variables);
        }
        if let Some(contents) = &point.contents {
            self.contents[..contents.len()].copy_from_slice(contents);
        }
    }

    /// Gives each variable a node to which a later round of a loop can add what it leaves there.
    pub fn enter_loop(&mut self, graph: &mut Graph) -> Result<(), OutOfMemory> {
        let count = self.unreached().variables;
        for contents in &mut self.contents[..count] {
            let before = core::mem::replace(contents, graph.open(None)?);
            graph.depend(*contents, before)?;
        }
        Ok(())
    }

    /// Lets control pass back to the start of a loop.
    pub fn repeat(&self, graph: &mut Graph, start: &Snapshot) -> Result<(), OutOfMemory> {
        let start = start.contents.as_deref().unwrap_or_default();
        start.iter().zip(self.contents.iter()).try_for_each(|(&start, &here)| graph.depend(start, here))
    }
}
