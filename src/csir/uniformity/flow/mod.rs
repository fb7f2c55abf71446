//! Building the graph: one walk over each function, callees first.
//!
//! What a callee needs is needed of every call, so its parameters get edges to the arguments of all of them. What it
//! gives differs from call to call, so each call copies a summary of which parameters its results depend on.

mod control;

use core::ops::Range;

use control::Scope;

use super::graph::Node;
use super::sources::Sources;
use super::variables::Variables;
use super::{Failures, Need, Requirement, Severity, Step};
use crate::csir::{CallOrder, FunctionId, InstId, Module, Op, OpKind, Space, Type, TypeId, Uniformity, Value};
use crate::mem::{List, OutOfMemory};

/// How many variables, for each instruction of a function, its snapshots may copy. Past that its variables are
/// followed coarsely, which may report more failures but never fewer, and keeps the analysis linear.
const COPIES_PER_INSTRUCTION: usize = 64;

/// What a result of a function depends on.
#[derive(Clone, Copy)]
enum Cause {
    Source(Node),
    Argument(u16),
    Contents(u16),
}

/// What is kept of an instruction.
#[derive(Clone, Copy, Default)]
struct Traced {
    value: Node,
    /// The slot of a variable, or of a parameter that points to one.
    slot: Option<u32>,
}

/// What is kept of a function, and likewise of each parameter that points to a variable.
struct Port {
    /// The control flow, or the contents, on entry.
    entry: Node,
    /// The causes of the function's value, or of the contents on return.
    causes: Range<u32>,
}

struct Tracer<'a, 'm, 's> {
    module: &'m Module<'s>,
    found: &'a mut Failures<'m, 's>,
    severity: &'a dyn Fn(InstId) -> Severity,
    sources: Sources<'m, 's>,
    traced: List<'s, Traced>,
    /// For each function, its own port and then one for each parameter.
    ports: List<'s, Port>,
    first_ports: List<'s, u32>,
    causes: List<'s, Cause>,
    variables: Variables<'s>,
    scopes: List<'s, Scope<'s>>,
    control: Node,
}

#[inline(never)]
pub(super) fn trace(found: &mut Failures, severity: &dyn Fn(InstId) -> Severity) -> Result<(), OutOfMemory> {
    let (module, scratch) = (found.module, found.module.scratch());
    found.called_by.resize(module.functions().len(), None)?;
    let mut tracer = Tracer {
        module,
        found,
        severity,
        sources: Sources::new(module)?,
        traced: List::filled(scratch, module.inst_count(), Traced::default())?,
        ports: List::new(scratch),
        first_ports: List::filled(scratch, module.functions().len(), 0)?,
        causes: List::new(scratch),
        variables: Variables::new(scratch, false),
        scopes: List::new(scratch),
        control: None,
    };
    CallOrder::new(module)?.reachable().iter().try_for_each(|&function| tracer.function(function))
}

impl Tracer<'_, '_, '_> {
    fn function(&mut self, function: FunctionId) -> Result<(), OutOfMemory> {
        let (module, body) = (self.module, self.module.body(function));
        let count = |counted: fn(Op) -> bool| body.clone().filter(|&id| counted(module.inst(id).op)).count();
        let copies = count(|op| matches!(op, Op::Var | Op::Parameter)).saturating_mul(count(Op::is_terminator));
        self.variables = Variables::new(module.scratch(), copies / COPIES_PER_INSTRUCTION > body.len());

        let is_called = Some(function) != module.entry_point();
        self.control = if is_called { self.found.graph.open(None)? } else { None };
        self.first_ports[function.index()] = self.ports.len() as u32;
        self.ports.push(Port { entry: self.control, causes: 0..0 })?;
        let parameters = module.parameters(function).len();
        body.clone().take(parameters).try_for_each(|id| self.parameter(id))?;

        self.enter(None, self.control)?;
        body.skip(parameters).try_for_each(|id| self.instruction(id))?;
        let Some(scope) = self.scopes.pop() else { return Ok(()) };
        self.variables.resume(&scope.exit);
        self.summarize(function, scope.value)
    }

    fn parameter(&mut self, id: InstId) -> Result<(), OutOfMemory> {
        let graph = &mut self.found.graph;
        let (mut entry, mut slot) = (None, None);
        if matches!(self.module.ty(self.module.inst(id).ty), Type::Pointer { space: Space::Function, .. }) {
            entry = graph.open(None)?;
            slot = Some(self.variables.declare(graph, entry)?);
        }
        self.traced[id.index()] = Traced { value: graph.open(None)?, slot };
        self.ports.push(Port { entry, causes: 0..0 })
    }

    fn summarize(&mut self, function: FunctionId, value: Node) -> Result<(), OutOfMemory> {
        let first_port = self.first_ports[function.index()] as usize;
        let parameters = self.module.body(function).take(self.module.parameters(function).len());
        let contents =
            parameters.clone().map(|id| self.traced[id.index()].slot.and_then(|slot| self.variables.get(slot)));
        for (port, result) in (first_port..).zip([value].into_iter().chain(contents)).filter(|(_, node)| node.is_some())
        {
            let (graph, start) = (&mut self.found.graph, self.causes.len() as u32);
            self.causes.push(Cause::Source(graph.search(result)?))?;
            for (position, id) in (0..=u16::MAX).zip(parameters.clone()) {
                let entry = self.ports[first_port + 1 + usize::from(position)].entry;
                self.causes
                    .extend(graph.was_reached(self.traced[id.index()].value).then_some(Cause::Argument(position)))?;
                self.causes.extend(graph.was_reached(entry).then_some(Cause::Contents(position)))?;
            }
            self.ports[port].causes = start..self.causes.len() as u32;
        }
        Ok(())
    }

    fn node(&self, value: Value) -> Node {
        value.as_inst().and_then(|id| self.traced[id.index()].value)
    }

    fn slot(&self, pointer: Value) -> Option<u32> {
        self.sources.roots.of(pointer).as_inst().and_then(|id| self.traced[id.index()].slot)
    }

    fn contents(&self, pointer: Value) -> Node {
        self.slot(pointer).and_then(|slot| self.variables.get(slot))
    }

    /// A node that depends on `others` and on the operands of an instruction.
    fn derived(&mut self, step: Step, id: InstId, others: [Node; 2]) -> Result<Node, OutOfMemory> {
        let operands = self.module.operands(id).iter().filter_map(|operand| operand.as_inst());
        self.found.graph.derived(Some(step), operands.map(|id| self.traced[id.index()].value).chain(others))
    }

    fn require(&mut self, operation: InstId, need: Need, node: Node) -> Result<(), OutOfMemory> {
        match (self.severity)(operation) {
            Severity::Off => Ok(()),
            severity => self.found.failed.push(Requirement { operation, need, severity, node }),
        }
    }

    fn instruction(&mut self, id: InstId) -> Result<(), OutOfMemory> {
        let (inst, operands) = (self.module.inst(id), self.module.operands(id));
        if inst.op.uniformity() == Uniformity::Collective {
            self.require(id, Need::ControlFlow, self.control)?;
        }
        match inst.op {
            op if op.kind() != OpKind::Instruction => self.control_flow(id)?,
            Op::Var => self.traced[id.index()].slot = Some(self.variables.declare(&mut self.found.graph, None)?),
            Op::Store => self.store(id, operands[0], operands[1])?,
            Op::Call => self.call(id, operands)?,
            _ if inst.ty == TypeId::VOID => {}
            _ if self.sources.varies(id) => self.traced[id.index()].value = self.found.graph.source(Step::Value(id))?,
            op => {
                let loaded = if op == Op::Load { self.contents(operands[0]) } else { None };
                self.traced[id.index()].value = self.derived(Step::Value(id), id, [loaded, None])?;
            }
        }
        Ok(())
    }

    fn store(&mut self, id: InstId, pointer: Value, value: Value) -> Result<(), OutOfMemory> {
        if self.sources.is_patch_store(id) {
            self.require(id, Need::ControlFlow, self.control)?;
            let (value, place) = (self.node(value), self.node(pointer));
            let stored = self.found.graph.join(value, place)?;
            self.require(id, Need::Stored, stored)?;
        }
        let Some(slot) = self.slot(pointer) else { return Ok(()) };
        let kept = if self.sources.roots.of(pointer) == pointer { None } else { self.variables.get(slot) };
        let contents = self.derived(Step::Stored(id), id, [kept, self.control])?;
        self.variables.set(&mut self.found.graph, slot, contents)
    }

    fn call(&mut self, call: InstId, operands: &[Value]) -> Result<(), OutOfMemory> {
        let (Some(callee), arguments) = (operands[0].as_function(), &operands[1..]) else { return Ok(()) };
        let first_port = self.first_ports[callee.index()] as usize;
        self.found.called_by[callee.index()] = Some(call);
        self.cross(self.ports[first_port].entry, Step::Call(call), self.control)?;
        self.traced[call.index()].value = self.result(Step::Value(call), first_port, arguments)?;

        // The results depend on the contents before the call, so none is stored until all are known.
        let mut results = List::new(self.module.scratch());
        for ((position, &argument), parameter) in (0..=u16::MAX).zip(arguments).zip(self.module.body(callee)) {
            let port = first_port + 1 + usize::from(position);
            self.cross(self.node(parameter.into()), Step::Argument(call, position), self.node(argument))?;
            if let Some(slot) = self.slot(argument) {
                self.cross(self.ports[port].entry, Step::Contents(call, position), self.variables.get(slot))?;
                results.push((slot, self.result(Step::Stored(call), port, arguments)?))?;
            }
        }
        // Two arguments may point to one variable, which then depends on both.
        results.iter().try_for_each(|&(slot, _)| self.variables.set(&mut self.found.graph, slot, None))?;
        results.iter().try_for_each(|&(slot, contents)| {
            let both = self.found.graph.join(self.variables.get(slot), contents)?;
            self.variables.set(&mut self.found.graph, slot, both)
        })
    }

    fn cross(&mut self, in_callee: Node, step: Step, in_caller: Node) -> Result<(), OutOfMemory> {
        let crossing = self.found.graph.derived(Some(step), [in_caller])?;
        self.found.graph.depend(in_callee, crossing)
    }

    /// What a callee's `port` gives for these arguments.
    fn result(&mut self, step: Step, port: usize, arguments: &[Value]) -> Result<Node, OutOfMemory> {
        let result = self.found.graph.open(Some(step))?;
        for cause in self.ports[port].causes.clone() {
            let node = match self.causes[cause as usize] {
                Cause::Source(source) => source,
                Cause::Argument(position) => self.node(arguments[usize::from(position)]),
                Cause::Contents(position) => self.contents(arguments[usize::from(position)]),
            };
            self.found.graph.depend(result, node)?;
        }
        self.found.graph.depend(result, self.control).map(|()| result)
    }
}
