//! Constructs and calls, as jumps.

use super::Translator;
use crate::compute::plan::{Label, Slot, Step};
use crate::csir::{Error, FunctionId, InstId, Op, Value};

/// How a function is called.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    label: Label,
    link: u32,
    result: u32,
}

/// Where an exit leads: the value that it gives goes to `result`.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    result: u32,
    start: Label,
    /// The else block, or the continuing block.
    second: Label,
    end: Label,
}

/// An open construct.
#[derive(Clone, Copy)]
pub(super) struct Construct {
    own: Exit,
    innermost_loop: Exit,
}

impl Translator<'_, '_> {
    fn new_label(&mut self) -> Result<Label, Error> {
        self.plan.labels.push(0)?;
        Ok(Label(self.plan.labels.len() as u32 - 1))
    }

    /// Lets `label` stand for the next step.
    fn put(&mut self, Label(label): Label) {
        self.plan.labels[label as usize] = self.plan.steps.len() as u32;
    }

    /// Writes what an invocation starts with.
    pub(super) fn start(&mut self, entry_point: FunctionId) -> Result<(), Error> {
        for function in self.module.functions() {
            let result = self.allocate(self.words(self.module.function(function).result))?;
            let entry = Entry { label: self.new_label()?, link: self.allocate(1)?, result };
            self.entries.push(entry)?;
        }
        self.module.globals().try_for_each(|global| self.initialize(global))?;
        let Entry { label, link, .. } = self.entries[entry_point.index()];
        self.push(Step::Call { function: label, link })?;
        self.push(Step::Stop)
    }

    pub(super) fn function(&mut self, function: FunctionId) -> Result<(), Error> {
        let Entry { label, link, result } = self.entries[function.index()];
        self.put(label);
        for id in self.module.body(function) {
            if self.module.inst(id).op == Op::Return {
                self.give(self.module.operands(id).first(), result)?;
                self.push(Step::Return { link })?;
            } else {
                self.instruction(id)?;
            }
        }
        self.push(Step::Stop)
    }

    pub(super) fn call(&mut self, id: InstId) -> Result<(), Error> {
        let operands = self.module.operands(id);
        let callee = operands[0].as_function().ok_or(Error::Misplaced("a call needs a function"))?;
        for (parameter, &argument) in self.module.body(callee).zip(&operands[1..]) {
            let to = self.target(parameter)?;
            self.copy(argument, to)?;
        }
        let Entry { label, link, result } = self.entries[callee.index()];
        self.push(Step::Call { function: label, link })?;
        let (to, words) = (self.target(id)?, self.words(self.module.inst(id).ty));
        self.push(Step::Copy { from: Slot::Frame(result), to, words })
    }

    /// A `Select` between whole values.
    pub(super) fn choose(&mut self, id: InstId) -> Result<(), Error> {
        let (operands, to, end) = (self.module.operands(id), self.target(id)?, self.new_label()?);
        self.copy(operands[2], to)?;
        self.jump_unless(operands[0], end)?;
        self.copy(operands[1], to)?;
        self.put(end);
        Ok(())
    }

    fn jump_unless(&mut self, condition: Value, label: Label) -> Result<(), Error> {
        let condition = self.slot(condition)?;
        self.push(Step::JumpUnless(condition, label))
    }

    fn give(&mut self, value: Option<&Value>, to: u32) -> Result<(), Error> {
        value.map_or(Ok(()), |&value| self.copy(value, to))
    }

    fn leave(&mut self, exit: Exit, value: Option<&Value>) -> Result<(), Error> {
        self.give(value, exit.result)?;
        self.push(Step::Jump(exit.end))
    }

    /// A construct, a terminator or a marker.
    pub(super) fn control(&mut self, id: InstId) -> Result<(), Error> {
        let (op, operands) = (self.module.inst(id).op, self.module.operands(id));
        match (op, self.open.last().copied()) {
            (Op::If | Op::Loop, around) => {
                let (start, second, end) = (self.new_label()?, self.new_label()?, self.new_label()?);
                let own = Exit { result: self.target(id)?, start, second, end };
                let innermost_loop = around.filter(|_| op == Op::If).map_or(own, |around| around.innermost_loop);
                self.open.push(Construct { own, innermost_loop })?;
                self.put(start);
                operands.iter().try_for_each(|&condition| self.jump_unless(condition, second))?;
            }
            (Op::Else | Op::Continuing, Some(open)) => self.put(open.own.second),
            (Op::End, Some(open)) => {
                self.put(open.own.end);
                self.open.pop();
            }
            (Op::ExitIf, Some(open)) => self.leave(open.own, operands.first())?,
            (Op::ExitLoop, Some(open)) => self.leave(open.innermost_loop, operands.first())?,
            (Op::Continue, Some(open)) => self.push(Step::Jump(open.innermost_loop.second))?,
            (Op::NextIteration, Some(open)) => self.push(Step::Repeat(open.own.start))?,
            (Op::BreakIf, Some(open)) => {
                let again = self.new_label()?;
                self.jump_unless(operands[0], again)?;
                self.leave(open.own, operands.get(1))?;
                self.put(again);
                self.push(Step::Repeat(open.own.start))?;
            }
            (Op::Parameter, _) => {}
            _ => self.push(Step::Stop)?,
        }
        Ok(())
    }
}
