//! Functions and structured control flow.
//!
//! The value of a construct passes through a variable, which its exits store. A loop becomes
//!
//! ```text
//! header: OpLoopMerge merge, back;  body;  back: continuing;  OpBranch header;  merge:
//! ```
//!
//! SPIR-V lets nothing leave the function from the `back` part. A continuing block that may is moved in front of it,
//! and the body is wrapped in a `switch` of one case, whose end `Continue` may branch to.

use spirv::{FunctionControl, LoopControl, Op as Spv, SelectionControl};

use super::{Id, Writer};
use crate::csir::{Error, FunctionId, InstId, Op, OpKind, TypeId, Value};
use crate::mem::List;

#[derive(Clone, Copy)]
struct Construct {
    id: InstId,
    /// The variable for its value.
    result: Option<Id>,
    /// The label of its else or continuing block.
    second: Id,
    merge: Id,
    header: Id,
    /// Where `NextIteration` goes: the header, or a block that does nothing but go there.
    repeat: Id,
    innermost_loop: Option<usize>,
}

impl<'s> Writer<'_, 's> {
    pub(super) fn function(&mut self, function: FunctionId) -> Result<(), Error> {
        self.head(function)?;
        let leaving = self.loops_left_from_continuing(function)?;
        let mut open = List::new(self.module.scratch());
        for (id, &leaves) in self.module.body(function).zip(leaving.iter()).skip(self.module.parameters(function).len())
        {
            match self.module.inst(id).op.kind() {
                OpKind::Instruction => self.instruction(id)?,
                OpKind::Construct => open.push(self.begin(id, &open, leaves)?)?,
                OpKind::Terminator => self.terminator(id, &open)?,
                OpKind::Marker if self.module.inst(id).op == Op::End => {
                    open.pop().map_or(Ok(()), |last| self.end(last))?
                }
                OpKind::Marker => open.last().map_or(Ok(()), |last| self.label(last.second))?,
            }
        }
        self.out.end_function()
    }

    fn head(&mut self, function: FunctionId) -> Result<(), Error> {
        let (module, id) = (self.module, self.out.fresh());
        let mut types = List::new(module.scratch());
        types.push(self.ty(module.function(function).result)?)?;
        for parameter in module.parameters(function) {
            types.push(self.ty(parameter.ty)?)?;
        }
        let signature = self.out.intern(Spv::TypeFunction, None, &types)?;
        self.out.functions.put(Spv::Function, &[&[types[0], id, FunctionControl::NONE.bits(), signature]])?;
        self.out.name(id, None, module.name(module.function(function).name))?;
        self.functions[function.index()] = id;

        for (parameter, &ty) in module.body(function).zip(&types[1..]) {
            let value = self.out.fresh();
            self.out.functions.put(Spv::FunctionParameter, &[&[ty, value]])?;
            self.define(parameter, value)?;
        }
        let first_block = self.out.fresh();
        self.out.functions.put(Spv::Label, &[&[first_block]])
    }

    /// For each instruction of `function`, whether it is a loop whose continuing block may leave the function.
    fn loops_left_from_continuing(&self, function: FunctionId) -> Result<List<'s, bool>, Error> {
        let (scratch, body) = (self.module.scratch(), self.module.body(function));
        let (mut leaving, mut open) = (List::filled(scratch, body.len(), false)?, List::new(scratch));
        // Each open construct has its position, and that of its continuing block once that has begun.
        let mut last_way_out = 0;
        for (position, id) in body.enumerate() {
            match self.module.inst(id).op {
                Op::If | Op::Loop => open.push((position, usize::MAX))?,
                Op::Continuing => open.last_mut().into_iter().for_each(|(_, continuing)| *continuing = position),
                Op::Return | Op::Unreachable => last_way_out = position,
                Op::End => open.pop().into_iter().for_each(|(start, second)| leaving[start] = last_way_out > second),
                _ => {}
            }
        }
        Ok(leaving)
    }

    pub(super) fn label(&mut self, label: Id) -> Result<(), Error> {
        self.out.command(Spv::Label, &[label])
    }

    /// Ends the block in a choice of two, and begins the first.
    pub(super) fn branch(&mut self, condition: Id, [first, second, merge]: [Id; 3]) -> Result<(), Error> {
        self.out.command(Spv::SelectionMerge, &[merge, SelectionControl::NONE.bits()])?;
        self.out.command(Spv::BranchConditional, &[condition, first, second])?;
        self.label(first)
    }

    fn fall_into(&mut self, label: Id) -> Result<(), Error> {
        self.out.command(Spv::Branch, &[label]).and_then(|()| self.label(label))
    }

    fn begin(&mut self, id: InstId, open: &[Construct], leaves_from_continuing: bool) -> Result<Construct, Error> {
        let inst = self.module.inst(id);
        let result =
            (inst.ty != TypeId::VOID).then(|| self.ty(inst.ty).and_then(|ty| self.out.variable(ty))).transpose()?;
        let [first, second, merge] = [(); 3].map(|()| self.out.fresh());
        let innermost_loop = open.last().and_then(|around| around.innermost_loop);
        let construct = Construct { id, result, second, merge, header: first, repeat: first, innermost_loop };
        if let [condition] = *self.module.operands(id) {
            let condition = self.value(condition)?;
            return self.branch(condition, [first, second, merge]).map(|()| construct);
        }

        let (body, back) = (self.out.fresh(), if leaves_from_continuing { self.out.fresh() } else { second });
        self.fall_into(first)?;
        self.out.command(Spv::LoopMerge, &[merge, back, LoopControl::NONE.bits()])?;
        self.fall_into(body)?;
        if leaves_from_continuing {
            let (selector, only_case) = (self.uint(0)?, self.out.fresh());
            self.out.command(Spv::SelectionMerge, &[second, SelectionControl::NONE.bits()])?;
            self.out.command(Spv::Switch, &[selector, only_case])?;
            self.label(only_case)?;
        }
        let repeat = if leaves_from_continuing { back } else { first };
        Ok(Construct { repeat, innermost_loop: Some(open.len()), ..construct })
    }

    fn end(&mut self, construct: Construct) -> Result<(), Error> {
        if construct.repeat != construct.header {
            self.label(construct.repeat)?;
            self.out.command(Spv::Branch, &[construct.header])?;
        }
        self.label(construct.merge)?;
        let Some(variable) = construct.result else { return Ok(()) };
        let ty = self.ty(self.module.inst(construct.id).ty)?;
        self.out.compute(Spv::Load, ty, &[variable]).and_then(|value| self.define(construct.id, value))
    }

    fn terminator(&mut self, id: InstId, open: &[Construct]) -> Result<(), Error> {
        let (op, operands) = (self.module.inst(id).op, self.module.operands(id));
        let target =
            if op == Op::ExitIf { open.last() } else { open.last().and_then(|last| open.get(last.innermost_loop?)) };
        match (op, target, operands) {
            (Op::Return, _, []) => self.out.command(Spv::Return, &[]),
            (Op::Return, _, &[value]) => {
                self.value(value).and_then(|value| self.out.command(Spv::ReturnValue, &[value]))
            }
            (Op::Continue, Some(target), _) => self.out.command(Spv::Branch, &[target.second]),
            (Op::NextIteration, Some(target), _) => self.out.command(Spv::Branch, &[target.repeat]),
            (Op::ExitIf | Op::ExitLoop, Some(target), value) => {
                self.give(target, value)?;
                self.out.command(Spv::Branch, &[target.merge])
            }
            (Op::BreakIf, Some(target), [condition, value @ ..]) => {
                self.give(target, value)?;
                let condition = self.value(*condition)?;
                self.out.command(Spv::BranchConditional, &[condition, target.merge, target.repeat])
            }
            _ => self.out.command(Spv::Unreachable, &[]),
        }
    }

    fn give(&mut self, construct: &Construct, value: &[Value]) -> Result<(), Error> {
        let (Some(variable), &[value]) = (construct.result, value) else { return Ok(()) };
        self.value(value).and_then(|value| self.out.command(Spv::Store, &[variable, value]))
    }
}
