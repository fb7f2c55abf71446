//! The graph of what depends on what.

use core::iter::successors;
use core::num::NonZeroU32;

use super::Step;
use crate::mem::{List, OutOfMemory, Scratch};

/// A node, or `None` for what is uniform whatever happens.
pub(super) type Node = Option<NodeId>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct NodeId(NonZeroU32);

impl NodeId {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy)]
struct Vertex {
    /// What a path says of it, if anything.
    step: Option<Step>,
    /// The first edge of its list, counted from 1. `solve` turns the lists round.
    edges: u32,
    /// The last search that reached it.
    seen: u32,
    /// Its next node on the way to a source. A source is its own.
    toward_source: Node,
}

#[derive(Clone, Copy)]
struct Edge {
    from: NodeId,
    to: NodeId,
    next: u32,
}

pub(super) struct Graph<'s> {
    vertices: List<'s, Vertex>,
    edges: List<'s, Edge>,
    searches: u32,
}

/// The position that an item just pushed on `list` has, counted from 1.
fn newest<T>(list: &[T]) -> Option<NonZeroU32> {
    NonZeroU32::new(list.len() as u32)
}

impl<'s> Graph<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        Self { vertices: List::new(scratch), edges: List::new(scratch), searches: 0 }
    }

    /// A node that more edges can be added to.
    pub fn open(&mut self, step: Option<Step>) -> Result<Node, OutOfMemory> {
        self.vertices.push(Vertex { step, edges: 0, seen: 0, toward_source: None })?;
        Ok(newest(&self.vertices).map(NodeId))
    }

    /// A node that differs between invocations.
    pub fn source(&mut self, step: Step) -> Result<Node, OutOfMemory> {
        let node = self.open(Some(step))?;
        self.vertices.last_mut().into_iter().for_each(|vertex| vertex.toward_source = node);
        Ok(node)
    }

    /// A node that depends on `others` and nothing more. If they are all uniform, it needs no room.
    pub fn derived(&mut self, step: Option<Step>, others: impl IntoIterator<Item = Node>) -> Result<Node, OutOfMemory> {
        let mut node = None;
        for other in others.into_iter().filter(Option::is_some) {
            if node.is_none() {
                node = self.open(step)?;
            }
            self.depend(node, other)?;
        }
        Ok(node)
    }

    /// A node that is uniform if both are.
    pub fn join(&mut self, a: Node, b: Node) -> Result<Node, OutOfMemory> {
        if a == b || a.is_none() || b.is_none() { Ok(a.or(b)) } else { self.derived(None, [a, b]) }
    }

    pub fn depend(&mut self, node: Node, on: Node) -> Result<(), OutOfMemory> {
        if let Some((from, to)) = node.zip(on).filter(|(from, to)| from != to) {
            let first = &mut self.vertices[from.index()].edges;
            self.edges.push(Edge { from, to, next: *first })?;
            *first = self.edges.len() as u32;
        }
        Ok(())
    }

    fn edges_of(edges: &[Edge], first: u32) -> impl Iterator<Item = &Edge> {
        let at = |position: u32| edges.get((position as usize).wrapping_sub(1));
        successors(at(first), move |edge| at(edge.next))
    }

    /// Marks all that `start` depends on, for [`was_reached`](Self::was_reached), and gives the nearest source.
    pub fn search(&mut self, start: Node) -> Result<Node, OutOfMemory> {
        self.searches += 1;
        let (mut queue, mut done, mut source) = (List::new(self.edges.source()), 0, None);
        queue.extend(start)?;
        while let Some(&node) = queue.get(done) {
            done += 1;
            let vertex = &mut self.vertices[node.index()];
            if core::mem::replace(&mut vertex.seen, self.searches) != self.searches {
                source = source.or(vertex.toward_source);
                queue.extend(Self::edges_of(&self.edges, vertex.edges).map(|edge| edge.to))?;
            }
        }
        Ok(source)
    }

    pub fn was_reached(&self, node: Node) -> bool {
        node.is_some_and(|node| self.vertices[node.index()].seen == self.searches)
    }

    /// Finds each node's shortest way to a source, by one search from all sources against the edges.
    pub fn solve(&mut self) -> Result<(), OutOfMemory> {
        self.vertices.iter_mut().for_each(|vertex| vertex.edges = 0);
        for (position, edge) in (1..).zip(self.edges.iter_mut()) {
            edge.next = core::mem::replace(&mut self.vertices[edge.to.index()].edges, position);
        }
        let (mut queue, mut done) = (List::new(self.edges.source()), 0);
        queue.extend(self.vertices.iter().filter_map(|vertex| vertex.toward_source))?;
        while let Some(&node) = queue.get(done) {
            done += 1;
            for edge in Self::edges_of(&self.edges, self.vertices[node.index()].edges) {
                let dependent = &mut self.vertices[edge.from.index()];
                if dependent.toward_source.is_none() {
                    dependent.toward_source = Some(node);
                    queue.push(edge.from)?;
                }
            }
        }
        Ok(())
    }

    pub fn may_vary(&self, node: Node) -> bool {
        node.is_some_and(|node| self.vertices[node.index()].toward_source.is_some())
    }

    pub fn path(&self, start: Node) -> impl Iterator<Item = Step> + Clone + use<'_, 's> {
        let next = |&node: &NodeId| self.vertices[node.index()].toward_source.filter(|&next| next != node);
        successors(start, next).filter_map(|node| self.vertices[node.index()].step)
    }
}
