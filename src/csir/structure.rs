//! What follows from flat code: how constructs nest, where pointers lead, and who calls whom.

use super::{FunctionId, InstId, Module, Op, OpKind, Value};
use crate::mem::{List, OutOfMemory};

/// Questions about one instruction. Each takes time in proportion to the code around it.
impl Module<'_> {
    /// The function whose body holds an instruction.
    pub fn function_of(&self, id: InstId) -> Option<FunctionId> {
        self.functions().find(|&function| self.function(function).body.range().contains(&id.index()))
    }

    /// The `If` or `Loop` that a terminator leaves or goes on with. `Return` and `Unreachable` have none.
    pub fn terminator_target(&self, terminator: InstId) -> Option<InstId> {
        let wanted = match self.inst(terminator).op {
            Op::ExitIf => Op::If,
            Op::ExitLoop | Op::Continue | Op::NextIteration | Op::BreakIf => Op::Loop,
            _ => return None,
        };
        let mut closed = 0;
        (self.function(self.function_of(terminator)?).body.start..terminator.0).rev().map(InstId).find(|&id| {
            let op = self.inst(id).op;
            let encloses = closed == 0;
            closed += usize::from(op == Op::End);
            closed -= usize::from(op.kind() == OpKind::Construct && !encloses);
            encloses && op == wanted
        })
    }

    /// Whether any exit leaves an `If` or a `Loop`, so that the code after it may run.
    pub fn completes(&self, construct: InstId) -> bool {
        let is_loop = self.inst(construct).op == Op::Loop;
        // The depth of nesting, and that at which the outermost loop inside began.
        let (mut depth, mut inner_loop) = (0_usize, None);
        for inst in self.code.insts.iter().skip(construct.index() + 1) {
            match inst.op {
                Op::ExitIf if !is_loop && depth == 0 => return true,
                Op::ExitLoop | Op::BreakIf if is_loop && inner_loop.is_none() => return true,
                Op::If => depth += 1,
                Op::Loop => (depth, inner_loop) = (depth + 1, inner_loop.or(Some(depth))),
                Op::End if depth == 0 => break,
                Op::End => (depth, inner_loop) = (depth - 1, inner_loop.filter(|&began| began + 1 < depth)),
                _ => {}
            }
        }
        false
    }

    /// Whether a function has any statement.
    pub(crate) fn has_body(&self, function: FunctionId) -> bool {
        self.body(function).len() > self.parameters(function).len()
    }
}

/// [`Module::pointer_root`] of every pointer at once, and the same for each texture or image that was loaded.
pub(crate) struct Roots<'s>(List<'s, Value>);

impl<'s> Roots<'s> {
    pub fn new(module: &Module<'s>) -> Result<Self, OutOfMemory> {
        let mut roots = Self(List::with_capacity(module.scratch(), module.inst_count())?);
        for id in (0..module.inst_count() as u32).map(InstId) {
            let inst = module.inst(id);
            let derived = inst.op == Op::Access || inst.op == Op::Load && module.is_handle(inst.ty);
            let source = module.operands(id).first().filter(|_| derived);
            roots.0.push(source.map_or(id.into(), |&source| roots.of(source)))?;
        }
        Ok(roots)
    }

    pub fn of(&self, value: Value) -> Value {
        value.as_inst().and_then(|id| self.0.get(id.index())).map_or(value, |&root| root)
    }
}

/// The functions of a module, each after those that it calls.
pub(crate) struct CallOrder<'s> {
    functions: List<'s, FunctionId>,
    reachable: usize,
    /// A call by which a function reaches itself, and where it stands. The order then means nothing.
    pub recursion: Option<(FunctionId, InstId)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    Running,
    Done,
}

impl<'s> CallOrder<'s> {
    pub fn new(module: &Module<'s>) -> Result<Self, OutOfMemory> {
        let (scratch, count) = (module.scratch(), module.functions().len());
        let mut order = Self { functions: List::with_capacity(scratch, count)?, reachable: 0, recursion: None };
        let (mut marks, mut running) = (List::filled(scratch, count, Mark::Unseen)?, List::new(scratch));
        for root in module.entry_point().into_iter().chain(module.functions()) {
            if marks[root.index()] != Mark::Unseen {
                continue;
            }
            running.push((root, module.body(root)))?;
            while let Some((function, rest)) = running.last_mut() {
                marks[function.index()] = Mark::Running;
                match rest.find_map(|id| Some((id, module.operands(id).first()?.as_function()?))) {
                    Some((call, callee)) => match marks[callee.index()] {
                        Mark::Unseen => running.push((callee, module.body(callee)))?,
                        Mark::Running => order.recursion = Some((*function, call)),
                        Mark::Done => {}
                    },
                    None => {
                        marks[function.index()] = Mark::Done;
                        order.functions.push(*function)?;
                        running.pop();
                    }
                }
            }
            if Some(root) == module.entry_point() {
                order.reachable = order.functions.len();
            }
        }
        Ok(order)
    }

    /// Every function. Those that the entry point reaches come first.
    pub fn all(&self) -> &[FunctionId] {
        &self.functions
    }

    /// The functions that the entry point reaches, and last itself.
    pub fn reachable(&self) -> &[FunctionId] {
        &self.functions[..self.reachable]
    }
}
