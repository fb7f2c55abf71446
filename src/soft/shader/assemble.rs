//! From a schedule and its rows to instructions, with neighbours fused.

use super::allocate::{Allocation, RESERVED_ROWS};
use super::forms::{self, Control, Form, Place};
use super::graph::{Built, Id, Kind, VariableId};
use super::machine::{Instruction, Program};
use super::routine::{Call, Routine};
use super::schedule::{Part, Task};
use crate::Limits;
use crate::csir::Error;
use crate::mem::{Buffer, List};
use crate::platform::Platform;
use crate::soft::simd::{Operands, RowId};

/// Where a region starts and ends in the code.
#[derive(Clone, Copy, Default)]
struct Labels {
    start: u32,
    cost_before: u32,
    end: u32,
}

struct Assembler<'a, 's> {
    part: &'a Part<'a, 's>,
    allocation: &'a Allocation<'s>,
    /// For each node that is a prepared word, which.
    words: &'a [u16],
    code: List<'s, Instruction>,
    calls: Buffer<Call>,
    labels: List<'s, Labels>,
    /// The instruction that was last the target of a jump. It cannot fuse with those before.
    barrier: usize,
    cost: u32,
}

/// The program of `part`, and the rows of its values.
#[inline(never)]
pub(super) fn assemble<'s>(
    platform: &'static dyn Platform,
    part: &Part<'_, 's>,
    words: &[u16],
    limits: &Limits,
) -> Result<(Program, Allocation<'s>), Error> {
    let tasks = part.schedule()?;
    let allocation = Allocation::new(part, &tasks)?;
    let limit = limits.registers.min(u32::from(RowId::MAX) - RESERVED_ROWS);
    if allocation.count - RESERVED_ROWS > limit {
        return Err(Error::Limit { name: "registers", limit });
    }

    let scratch = part.graph.scratch();
    let labels = List::filled(scratch, part.graph.regions.len(), Labels::default())?;
    let (code, calls) = (List::new(scratch), Buffer::new(platform));
    let mut assembler = Assembler { part, allocation: &allocation, words, code, calls, labels, barrier: 0, cost: 1 };
    for task in tasks.iter() {
        assembler.task(task)?;
    }
    let Assembler { mut code, calls, labels, cost, .. } = assembler;
    for skip in code.iter_mut().filter(|instruction| Form::of(instruction.opcode.into()).is(Control::SkipIfNone)) {
        skip.set_wide(0, labels[skip.wide(0) as usize].end);
    }
    let program =
        Program { instructions: Buffer::copied(platform, &code)?, calls, rows: allocation.count as usize, cost };
    Ok((program, allocation))
}

impl Assembler<'_, '_> {
    /// The row of a value, or none if nothing reads it from one.
    fn row(&self, id: Id) -> RowId {
        self.allocation.value(id).map_or(Instruction::NO_ROW, |row| row as RowId)
    }

    fn element(&self, variable: VariableId, element: u32) -> RowId {
        (self.allocation.variable(variable) + element) as RowId
    }

    /// A row with the value of `id`. A prepared word is spread over the reserved row for operand `position`.
    fn operand_row(&mut self, id: Id, position: usize) -> Built<RowId> {
        if !self.part.is_word(id) {
            return Ok(self.row(id));
        }
        let row = 1 + position as RowId;
        self.transfer(Control::Fill, row, self.words[id.index()]).map(|()| row)
    }

    fn transfer(&mut self, control: Control, target: RowId, source: u16) -> Built<()> {
        self.emit(Instruction { operands: [target, source, 0, 0, 0], ..Instruction::new(Form::Control(control)) })
    }

    fn task(&mut self, task: &Task) -> Built<()> {
        let kind = self.part.graph.kind(task.node);
        let mut instruction =
            Instruction { opcode: task.opcode.unwrap_or_default(), ..Instruction::new(Form::Steps(&[])) };
        for (position, &(place, id)) in task.operands.iter().flatten().enumerate() {
            instruction.operands[position] =
                if place == Place::K { self.words[id.index()] } else { self.operand_row(id, position)? };
        }
        match task.load {
            Some(id) if self.part.is_word(id) => {
                self.emit(Instruction {
                    operands: [self.words[id.index()], 0, 0, 0, 0],
                    ..Instruction::new(Form::SPREAD)
                })?;
            }
            Some(id) => instruction.load = self.row(id),
            None => {}
        }
        match kind {
            Kind::Alu(_) => instruction.store = self.row(task.node),
            Kind::Write(variable, element) => instruction.store = self.element(variable, element),
            Kind::Skip(region) => instruction.set_wide(0, region.index() as u32),
            Kind::Repeat(region) => {
                let Labels { start, cost_before, .. } = self.labels[region.index()];
                instruction.set_wide(0, start);
                instruction.set_wide(1, self.cost - cost_before + 1);
            }
            Kind::Start(region) | Kind::End(region) => {
                self.barrier = self.code.len();
                let (labels, here) = (&mut self.labels[region.index()], self.barrier as u32);
                labels.end = here;
                if kind == Kind::Start(region) {
                    (labels.start, labels.cost_before) = (here, self.cost);
                }
            }
            Kind::Read(variable, element) => {
                let (copy, original) = (self.row(task.node), self.element(variable, element));
                if copy != original && copy != Instruction::NO_ROW {
                    self.transfer(Control::Move, copy, original)?;
                }
            }
            Kind::Call(routine, array) => self.call(task.node, routine, array)?,
            _ => {}
        }
        if task.opcode.is_some() { self.emit(instruction) } else { Ok(()) }
    }

    fn call(&mut self, node: Id, routine: Routine, array: Option<VariableId>) -> Built<()> {
        let graph = self.part.graph;
        let rows_of =
            |array: VariableId| self.element(array, 0)..self.element(array, graph.variables[array.index()].length);
        let mut call =
            Call { routine, arguments: [0; _], results: [Operands::UNWANTED; 4], array: array.map_or(0..0, rows_of) };
        for (position, &argument) in graph.operands(node).iter().enumerate() {
            call.arguments[position] = self.operand_row(argument, position)?;
        }
        for (row, result) in call.results.iter_mut().zip(1..=routine.results()) {
            *row = self.row(Id(node.0 + u32::from(result)));
        }
        let mut instruction = Instruction::new(Form::Control(Control::Call));
        instruction.set_wide(0, self.calls.len() as u32);
        self.calls.push(call)?;
        self.cost = self.cost.saturating_add(routine.cost());
        self.emit(instruction)
    }

    fn emit(&mut self, mut instruction: Instruction) -> Built<()> {
        self.cost = self.cost.saturating_add(1);
        while let Some(both) = self.code[self.barrier..].last().and_then(|before| fuse(before, &instruction)) {
            self.code.pop();
            instruction = both;
        }
        self.code.push(instruction)
    }
}

/// One instruction that does the work of both.
fn fuse(first: &Instruction, second: &Instruction) -> Option<Instruction> {
    let form = Form::of(first.opcode.into());
    if second.load != Instruction::NO_ROW || form.steps().is_empty() {
        return None;
    }
    if Form::of(second.opcode.into()) == Form::KEEP && [Instruction::NO_ROW, second.store].contains(&first.store) {
        return Some(Instruction { store: second.store, ..*first });
    }
    if first.store != Instruction::NO_ROW {
        return None;
    }
    let mut both = Instruction { opcode: forms::fused(first.opcode, second.opcode)?, store: second.store, ..*first };
    both.operands[form.operand_count()..].iter_mut().zip(second.operands).for_each(|(place, operand)| *place = operand);
    Some(both)
}
