//! Constructs and their exits.

use super::Tracer;
use crate::csir::uniformity::Step;
use crate::csir::uniformity::graph::Node;
use crate::csir::uniformity::variables::Snapshot;
use crate::csir::{InstId, Op, Value};
use crate::mem::OutOfMemory;

/// A construct, or the function's body, that the walk is inside.
pub(super) struct Scope<'s> {
    construct: Option<InstId>,
    before: Node,
    /// The control flow at the start of an `If`'s blocks, or of each round of a `Loop`.
    inside: Node,
    after_first_block: Node,
    pub value: Node,
    start: Snapshot<'s>,
    continuing: Snapshot<'s>,
    pub exit: Snapshot<'s>,
    innermost_loop: Option<usize>,
    /// Whether some invocations may leave for the end or the next round of a loop around it.
    jumps: bool,
    returns: bool,
}

impl Tracer<'_, '_, '_> {
    pub(super) fn enter(&mut self, construct: Option<InstId>, inside: Node) -> Result<(), OutOfMemory> {
        let is_loop = construct.is_some_and(|id| self.module.inst(id).op == Op::Loop);
        let around = self.scopes.last().and_then(|scope| scope.innermost_loop);
        let [mut start, continuing, exit] = [(); 3].map(|()| self.variables.unreached());
        self.variables.flow_to(&mut self.found.graph, &mut start)?;
        self.scopes.push(Scope {
            construct,
            before: core::mem::replace(&mut self.control, inside),
            inside,
            after_first_block: None,
            value: None,
            start,
            continuing,
            exit,
            innermost_loop: if is_loop { Some(self.scopes.len()) } else { around },
            jumps: false,
            returns: false,
        })
    }

    pub(super) fn control_flow(&mut self, id: InstId) -> Result<(), OutOfMemory> {
        let (op, operands) = (self.module.inst(id).op, self.module.operands(id));
        let Some(innermost) = self.scopes.len().checked_sub(1) else { return Ok(()) };
        let innermost_loop = self.scopes[innermost].innermost_loop.unwrap_or(innermost);
        self.scopes[innermost].jumps |= matches!(op, Op::ExitLoop | Op::Continue);
        self.scopes[innermost].returns |= op == Op::Return;
        match op {
            Op::If => self.branch(id).and_then(|inside| self.enter(Some(id), inside)),
            Op::Loop => {
                let round = self.found.graph.open(None)?;
                self.found.graph.depend(round, self.control)?;
                self.variables.enter_loop(&mut self.found.graph)?;
                self.enter(Some(id), round)
            }
            Op::Else => {
                let scope = &mut self.scopes[innermost];
                scope.after_first_block = core::mem::replace(&mut self.control, scope.inside);
                self.variables.resume(&scope.start);
                Ok(())
            }
            Op::Continuing => {
                self.variables.resume(&self.scopes[innermost].continuing);
                Ok(())
            }
            Op::End => self.leave(),
            Op::ExitIf => self.exit(innermost, operands),
            Op::ExitLoop => self.exit(innermost_loop, operands),
            Op::Return => self.exit(0, operands),
            Op::Continue => self.variables.flow_to(&mut self.found.graph, &mut self.scopes[innermost_loop].continuing),
            Op::BreakIf => {
                self.control = self.branch(id)?;
                self.exit(innermost, &operands[1..]).and_then(|()| self.repeat(innermost))
            }
            Op::NextIteration => self.repeat(innermost),
            _ => Ok(()),
        }
    }

    fn branch(&mut self, id: InstId) -> Result<Node, OutOfMemory> {
        let condition = self.node(self.module.operands(id)[0]);
        let decision = self.found.graph.derived(Some(Step::Branch(id)), [condition])?;
        self.found.graph.join(decision, self.control)
    }

    fn exit(&mut self, scope: usize, value: &[Value]) -> Result<(), OutOfMemory> {
        let given = value.first().map(|&value| self.node(value));
        let (graph, scope) = (&mut self.found.graph, &mut self.scopes[scope]);
        if let Some(given) = given {
            scope.value = graph.derived(None, [scope.value, given, self.control])?;
        }
        self.variables.flow_to(graph, &mut scope.exit)
    }

    fn repeat(&mut self, scope: usize) -> Result<(), OutOfMemory> {
        let (graph, scope) = (&mut self.found.graph, &self.scopes[scope]);
        // A loop that never continues, as a `switch` makes, has no later round.
        if scope.continuing.is_reached() {
            graph.depend(scope.inside, self.control)?;
            self.variables.repeat(graph, &scope.start)?;
        }
        Ok(())
    }

    /// Invocations come together again after a construct, unless some may have gone elsewhere.
    fn leave(&mut self) -> Result<(), OutOfMemory> {
        let (Some(scope), Some(around)) = (self.scopes.pop(), self.scopes.last_mut()) else { return Ok(()) };
        let Some(id) = scope.construct else { return Ok(()) };
        let jumps = scope.jumps && self.module.inst(id).op == Op::If;
        around.jumps |= jumps;
        around.returns |= scope.returns;
        let graph = &mut self.found.graph;
        self.control =
            if jumps || scope.returns { graph.join(scope.after_first_block, self.control)? } else { scope.before };
        self.traced[id.index()].value = graph.derived(Some(Step::Value(id)), [scope.value])?;
        self.variables.resume(&scope.exit);
        Ok(())
    }
}
