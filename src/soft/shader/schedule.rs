//! The order of operations, and the form of each.
//!
//! An operation waits for its first user, so that its result can pass through the accumulator. In machine code a slow
//! one does not, so that other work fills the time until its result is there. Look-ups that do not depend on each other
//! follow each other directly, after all their arguments, because the processor cannot foresee what comes after one.

use super::alu::Alu;
use super::forms::{KEEP, Opcode, Place, REPEAT_IF_ANY, SINGLE_STEPS, SKIP_IF_NONE, Step};
use super::graph::{Built, Graph, Id, Kind};
use super::routine::{Call, Routine};
use crate::mem::List;
use crate::soft::simd::encoder::Encoding;

/// Which of a shader's two programs is being made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// What runs once for a draw.
    Prologue,
    /// What runs for each batch.
    Body,
}

/// The nodes of one program.
#[derive(Clone, Copy)]
pub(super) struct Part<'a, 's> {
    pub graph: &'a Graph<'s>,
    pub live: &'a [bool],
    pub phase: Phase,
    /// What to make machine code for.
    pub encoding: Option<Encoding>,
    /// The values that must be in rows at the end.
    pub results: &'a [Id],
}

/// A node, and the instruction that computes it.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub node: Id,
    /// `None` for a node that is not arithmetic or a jump.
    pub opcode: Option<Opcode>,
    /// What must first be brought into the accumulator.
    pub load: Option<Id>,
    /// The operands that are not in the accumulator, in the order of the form.
    pub operands: [Option<(Place, Id)>; 2],
}

/// A schedule as it grows.
struct Order<'a, 's> {
    part: &'a Part<'a, 's>,
    is_placed: List<'s, bool>,
    pending: List<'s, Id>,
    tasks: List<'s, Task>,
    accumulator: Option<Id>,
}

impl Order<'_, '_> {
    fn place_arithmetic(&mut self, id: Id) -> Built<()> {
        if self.part.is_arithmetic(id) { self.place(id) } else { Ok(()) }
    }

    /// Adds `root`, unless it is there, after the arithmetic that it still needs.
    fn place(&mut self, root: Id) -> Built<()> {
        if !core::mem::replace(&mut self.is_placed[root.index()], true) {
            self.pending.push(root)?;
        }
        while let Some(&id) = self.pending.last() {
            let is_missing = |&operand: &Id| !self.is_placed[operand.index()] && self.part.is_arithmetic(operand);
            if let Some(operand) = self.part.graph.operands(id).iter().copied().filter(is_missing).min() {
                self.is_placed[operand.index()] = true;
                self.pending.push(operand)?;
            } else {
                self.pending.pop();
                self.tasks.push(self.part.task(id, &mut self.accumulator))?;
            }
        }
        Ok(())
    }
}

impl<'s> Part<'_, 's> {
    /// Whether `id` is a prepared word, and not a row.
    pub fn is_word(&self, id: Id) -> bool {
        match self.phase {
            Phase::Prologue => self.graph.kind(id).is_leaf(),
            Phase::Body => self.graph.node(id).uniform,
        }
    }

    pub fn contains(&self, id: Id) -> bool {
        self.live[id.index()] && !self.is_word(id) && self.graph.node(id).uniform == (self.phase == Phase::Prologue)
    }

    #[inline(never)]
    pub fn schedule(&self) -> Built<List<'s, Task>> {
        let graph = self.graph;
        let waits = self.waiting()?;
        let anchors = self.anchors()?;
        let mut order = Order {
            part: self,
            is_placed: graph.table(false)?,
            pending: List::new(graph.scratch()),
            tasks: List::new(graph.scratch()),
            accumulator: None,
        };
        for root in graph.ids().filter(|&id| self.contains(id) && !waits[id.index()]) {
            if self.is_look_up(root) && !order.is_placed[root.index()] {
                let mut arguments = self.series(root, &anchors).flat_map(|look_up| graph.operands(look_up));
                arguments.try_for_each(|&argument| order.place_arithmetic(argument))?;
                self.series(root, &anchors).try_for_each(|look_up| order.place(look_up))?;
            }
            order.place(root)?;
        }
        Ok(order.tasks)
    }

    fn is_look_up(&self, id: Id) -> bool {
        self.contains(id) && matches!(self.graph.kind(id), Kind::Call(Routine::Texture(_), _))
    }

    fn is_arithmetic(&self, id: Id) -> bool {
        self.contains(id) && matches!(self.graph.kind(id), Kind::Alu(_))
    }

    /// For each node, the last that it depends on and that cannot be computed earlier, if there is one.
    fn anchors(&self) -> Built<List<'s, Option<Id>>> {
        let graph = self.graph;
        let mut anchors = graph.table(None)?;
        for id in graph.ids().filter(|&id| self.contains(id)) {
            anchors[id.index()] = match graph.kind(id) {
                Kind::Input(_) | Kind::Active => None,
                Kind::Alu(_) => graph.operands(id).iter().filter_map(|operand| anchors[operand.index()]).max(),
                _ => Some(id),
            };
        }
        Ok(anchors)
    }

    /// The `first` look-up, and those after it whose arguments can be computed before it.
    fn series(&self, first: Id, anchors: &[Option<Id>]) -> impl Iterator<Item = Id> {
        let graph = self.graph;
        (first.0..graph.nodes.len() as u32)
            .map(Id)
            .take_while(move |&id| graph.node(id).block == graph.node(first).block)
            .filter(|&id| self.is_look_up(id))
            .take_while(move |&id| graph.operands(id).iter().all(|operand| anchors[operand.index()] < Some(first)))
            .take(Call::LONGEST_SERIES)
    }

    /// Which nodes are put off until their first user.
    fn waiting(&self) -> Built<List<'s, bool>> {
        let graph = self.graph;
        let mut next_write = List::filled(graph.scratch(), graph.variables.len(), Id(u32::MAX))?;
        let mut overwritten = graph.table(Id(u32::MAX))?;
        for id in graph.ids().rev().filter(|&id| self.contains(id)) {
            match graph.kind(id) {
                Kind::Read(variable, _) => overwritten[id.index()] = next_write[variable.index()],
                kind if let Some(variable) = kind.written() => next_write[variable.index()] = id,
                _ => {}
            }
        }

        // For each node, where the first of its users will be computed.
        let (mut needed_at, mut waits) = (graph.table(None::<Id>)?, graph.table(false)?);
        for id in graph.ids().rev().filter(|&id| self.contains(id)) {
            let mut place = id;
            if let (Kind::Alu(alu), Some(later)) = (graph.kind(id), needed_at[id.index()])
                && !(self.encoding.is_some() && alu.is_slow())
                && (self.phase == Phase::Prologue || graph.node(later).block == graph.node(id).block)
                && graph.operands(id).iter().all(|operand| later <= overwritten[operand.index()])
            {
                (waits[id.index()], place) = (true, later);
            }
            for operand in graph.operands(id) {
                needed_at[operand.index()] = Some(needed_at[operand.index()].map_or(place, |other| other.min(place)));
            }
        }
        Ok(waits)
    }

    /// Chooses the instruction for `node`, and notes what it leaves in the accumulator.
    fn task(&self, node: Id, accumulator: &mut Option<Id>) -> Task {
        let (operands, held) = (self.graph.operands(node), *accumulator);
        let plain = Task { node, opcode: None, load: None, operands: [None; 2] };
        let mut on_operand = |opcode| {
            *accumulator = Some(operands[0]);
            Task { opcode: Some(opcode), load: accumulator.filter(|_| *accumulator != held), ..plain }
        };
        match self.graph.kind(node) {
            Kind::Write(..) if held == Some(operands[0]) => on_operand(KEEP),
            Kind::Skip(_) => on_operand(SKIP_IF_NONE),
            Kind::Repeat(_) => on_operand(REPEAT_IF_ANY),
            Kind::Alu(alu) => {
                *accumulator = Some(node);
                self.cheapest(alu, plain, held)
            }
            Kind::Call(..) | Kind::Start(_) | Kind::End(_) => {
                *accumulator = None;
                plain
            }
            _ => plain,
        }
    }

    fn cheapest(&self, alu: Alu, plain: Task, held: Option<Id>) -> Task {
        let operands = self.graph.operands(plain.node);
        let straight = [0, 1, 2].map(|at| operands[at.min(operands.len() - 1)]);
        let orders = [straight, [straight[1], straight[0], straight[2]]];
        let mut best = (u32::MAX, plain);
        for (opcode, &Step { alu: own, places }) in (0..).zip(&SINGLE_STEPS) {
            for order in orders.iter().take(usize::from(own == alu) << usize::from(alu.commutes())) {
                if let Some(fit) = self.fit(Task { opcode: Some(opcode), ..plain }, places, order, held)
                    && fit.0 < best.0
                {
                    best = fit;
                }
            }
        }
        best.1
    }

    /// The cost of `task` with `operands` in `places`, in loads and stores of a row, if they can go there.
    fn fit(&self, mut task: Task, places: &[Place], operands: &[Id; 3], held: Option<Id>) -> Option<(u32, Task)> {
        let (mut cost, mut named) = (0, task.operands.iter_mut());
        for (at, (&place, &id)) in places.iter().zip(operands).enumerate() {
            cost += match (place, self.is_word(id)) {
                (Place::Same, _) if operands[at - 1] == id => 0,
                (Place::Same, _) | (Place::K, false) => return None,
                (Place::A, _) if held == Some(id) => 0,
                (Place::K, true) => 0,
                (Place::A | Place::R, false) => 1 + 2 * u32::from(held == Some(id)),
                (Place::A, true) => 3,
                (Place::R, true) => 6,
            };
            match place {
                Place::A => task.load = Some(id).filter(|&id| held != Some(id)),
                Place::R | Place::K => *named.next()? = Some((place, id)),
                Place::Same => {}
            }
        }
        Some((cost, task))
    }
}
