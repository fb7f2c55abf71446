//! The loops of the `chrisos` profile, whose rounds must be countable, and few.
//!
//! ChrisOS unrolls them. We keep them as loops, and count by reading the header again with constants in place of its
//! variables, which builds no code.

use core::ops::Range;

use crate::csir::Value;
use crate::glsl::check::operand::Known;
use crate::glsl::check::scope::Meaning;
use crate::glsl::check::types::Ty;
use crate::glsl::check::variable::{Class, Variable, VariableId};
use crate::glsl::check::{Checked, Checker, Fault, tolerate};
use crate::glsl::language::Availability;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::{Node, NodeKind, UnaryOperator};
use crate::mem::List;

/// A counter, with one of the values that it takes.
#[derive(Clone, Copy)]
struct Round {
    counter: VariableId,
    value: i32,
}

/// A `for` that the subset takes, unless it has too many rounds.
struct Header {
    counter: VariableId,
    step: i32,
    /// The nodes of the counter's initializer.
    initializer: Range<usize>,
    /// The nodes of the condition.
    condition: Range<usize>,
}

/// What a loop starts at.
enum Start {
    Constant(Value),
    /// An expression of variables that have their constant first values, and perhaps of the counter of an outer loop.
    Computed(Option<VariableId>),
    /// Anything else, which only a compiler that expands calls and follows assignments could tell.
    Unknown,
}

impl Checker<'_, '_, '_> {
    /// [`walk`](Self::walk), with a pause between the header and the body of each loop.
    pub(super) fn walk_counting_loops(&mut self, end: usize) -> Checked<()> {
        let mut rounds = List::new(self.builder.scratch());
        while let Some(start) = self.find_node(self.cursor..end, NodeKind::LoopStart) {
            let body = self.find_node(start..end, NodeKind::LoopBody).ok_or(Fault::Reported)?;
            self.walk(start)?;
            let errors = self.log.errors();
            self.walk(body)?;
            if self.log.errors() == errors {
                tolerate(self.count_loop(start..body, &mut rounds))?;
            }
            self.cursor = body;
        }
        self.walk(end)
    }

    fn find_node(&self, mut among: Range<usize>, kind: NodeKind) -> Option<usize> {
        among.find(|&position| self.tree.nodes[position].kind == kind)
    }

    /// Adds the rounds of the loop whose header is `nodes`, for each value that it starts at.
    #[inline(never)]
    fn count_loop(&mut self, nodes: Range<usize>, rounds: &mut List<Round>) -> Checked<()> {
        let header = self.header(nodes)?;
        let earlier_rounds = rounds.len();
        match self.start_of(&header) {
            Start::Constant(start) => self.count_from(start, &header, rounds),
            Start::Computed(None) => {
                let start = self.fold(header.initializer.clone(), None, Ty::INT)?;
                self.count_from(start, &header, rounds)
            }
            Start::Computed(Some(outer)) => {
                for position in 0..earlier_rounds {
                    if rounds[position].counter == outer {
                        let start = self.fold(header.initializer.clone(), Some(rounds[position]), Ty::INT)?;
                        self.count_from(start, &header, rounds)?;
                    }
                }
                self.spend(earlier_rounds)
            }
            Start::Unknown => Ok(()),
        }
    }

    fn header(&mut self, nodes: Range<usize>) -> Checked<Header> {
        self.at = self.tree.nodes[nodes.start].at;
        let Some((name, step)) = self.step_after(nodes.end)? else {
            return self.outside_subset("a loop without a step of '++' or '--'");
        };
        let counter = match self.scopes.find_here(name) {
            Some(Meaning::Variable(id)) if self.variable_at(id).ty == Ty::INT => id,
            _ => return self.outside_subset("a loop that does not declare an int to count with"),
        };
        self.variable_mut(counter).class = Class::Counter;
        let Variable { known, first_value, .. } = *self.variable_at(counter);
        if known == Known::AtRunTime || first_value.is_none() {
            return self.outside_subset("a loop that does not start at a constant");
        }
        let find = |kind| self.find_node(nodes.clone(), kind).ok_or(Fault::Reported);
        let initializer = find(NodeKind::Declarator(name))? + 1..find(NodeKind::InitializedVariable)?;
        let condition = find(NodeKind::LoopHead)? + 1..find(NodeKind::LoopCondition).unwrap_or(0);
        let is_foreign =
            |node: &Node| matches!(node.kind, NodeKind::Name(other) | NodeKind::CallStart(other) if other != name);
        if condition.is_empty() || self.tree.nodes[condition.clone()].iter().any(is_foreign) {
            return self.outside_subset("a loop whose bound is not a literal");
        }
        Ok(Header { counter, step, initializer, condition })
    }

    /// The name that is counted behind the `LoopBody` at `body`, and by how much.
    fn step_after(&mut self, body: usize) -> Checked<Option<(Symbol, i32)>> {
        let (nodes, mut depth) = (&self.tree.nodes[body..], 0);
        let length = nodes.iter().position(|node| {
            depth += i32::from(node.kind == NodeKind::LoopBody) - i32::from(node.kind == NodeKind::LoopStep);
            depth == 0
        });
        let length = length.ok_or(Fault::Reported)?;
        self.spend(length)?;
        let step = core::array::from_fn(|position| nodes.get(length + 1 + position).map(|node| node.kind));
        let [Some(NodeKind::Name(name)), Some(NodeKind::Unary(operator)), _, Some(NodeKind::LoopEnd)] = step else {
            return Ok(None);
        };
        Ok(match operator {
            UnaryOperator::PreIncrement | UnaryOperator::PostIncrement => Some((name, 1)),
            UnaryOperator::PreDecrement | UnaryOperator::PostDecrement => Some((name, -1)),
            _ => None,
        })
    }

    fn start_of(&self, header: &Header) -> Start {
        if let Some(start) = self.constant_of(header.counter) {
            return Start::Constant(start);
        }
        let mut outer = None;
        for node in &self.tree.nodes[header.initializer.clone()] {
            let is_known = match node.kind {
                NodeKind::Name(name) => match self.scopes.find(name) {
                    Some(Meaning::Variable(id)) if self.variable_at(id).class == Class::Counter => {
                        *outer.get_or_insert(id) == id
                    }
                    Some(Meaning::Variable(id)) => self.constant_of(id).is_some(),
                    _ => false,
                },
                NodeKind::CallStart(_) => false,
                _ => true,
            };
            if !is_known {
                return Start::Unknown;
            }
        }
        Start::Computed(outer)
    }

    fn constant_of(&self, variable: VariableId) -> Option<Value> {
        self.variable_at(variable).first_value.filter(|value| value.as_constant().is_some())
    }

    fn count_from(&mut self, start: Value, header: &Header, rounds: &mut List<Round>) -> Checked<()> {
        let Some(start) = self.builder.integer_of(start) else { return Ok(()) };
        let (mut round, limit) = (Round { counter: header.counter, value: start as i32 }, self.limits.loop_rounds);
        for _ in 0..=limit {
            let goes_on = self.fold(header.condition.clone(), Some(round), Ty::BOOL)?;
            match self.truth_of(goes_on) {
                Some(true) => rounds.push(round)?,
                Some(false) => return Ok(()),
                None => return self.outside_subset("a loop whose rounds cannot be counted"),
            }
            round.value = round.value.wrapping_add(header.step);
        }
        let hint = self.log.hint(Availability::GLSL);
        refuse!(self, "loop bound exceeds the unroll limit: the loop_rounds limit is {limit}{hint}")
    }

    /// The expression `nodes` as a `ty`, with the counter of `round` at that value and other variables at their first.
    fn fold(&mut self, nodes: Range<usize>, round: Option<Round>, ty: Ty) -> Checked<Value> {
        for position in nodes.clone() {
            let NodeKind::Name(name) = self.tree.nodes[position].kind else {
                self.cursor = position;
                self.walk(position + 1)?;
                continue;
            };
            let id = self.find_variable(name)?;
            let value = match round.filter(|round| round.counter == id) {
                Some(round) => self.builder.int(round.value)?,
                None => self.constant_of(id).ok_or(Fault::Reported)?,
            };
            self.operands.push(self.computed(self.variable_at(id).ty, value, Known::Now))?;
        }
        self.at = self.tree.nodes[nodes.end].at;
        let result = self.pop();
        self.coerce(&result, ty, &"a loop's header")
    }
}
