//! From a schedule and its rows to instructions.

use super::allocate::{Allocation, RESERVED_ROWS};
use super::forms::{CALL, FILL, KEEP, MOVE, Opcode, Place, REPEAT_IF_ANY, SINGLE_STEPS, SKIP_IF_NONE, SPREAD};
use super::fuse::fuse;
use super::graph::{Built, Id, Kind, RegionId, VariableId};
use super::interpreter::{Action, Program};
use super::routine::{Call, Routine};
use super::schedule::{Part, Task};
use crate::Limits;
use crate::csir::Error;
use crate::mem::{HeapVec, List};
use crate::platform::Platform;
use crate::soft::simd::{OperandIds, Operands, RowId};
use crate::soft::texture::Lookup;

/// An operand.
#[derive(Clone, Copy, Debug)]
pub(super) enum Name {
    Row(RowId),
    /// A prepared one.
    Word(u32),
}

/// An instruction of one step at most.
#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub action: Action,
    /// The row that the accumulator takes first, or [`Self::NO_ROW`].
    pub load: RowId,
    /// The row that takes the accumulator afterwards, or [`Self::NO_ROW`].
    pub store: RowId,
    /// As the form says.
    pub operands: [Option<Name>; 2],
}

impl Instruction {
    pub const NO_ROW: RowId = Operands::UNWANTED;

    fn new(opcode: Opcode, operands: [Option<Name>; 2]) -> Self {
        Self { action: Action { opcode, target: 0, cost: 0 }, load: Self::NO_ROW, store: Self::NO_ROW, operands }
    }

    pub fn is_jump(&self) -> bool {
        matches!(self.action.opcode, SKIP_IF_NONE | REPEAT_IF_ANY)
    }
}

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
    words: &'a [u32],
    code: &'a mut List<'s, Instruction>,
    calls: HeapVec<Call>,
    labels: List<'s, Labels>,
    /// The instruction that was last the target of a jump. It cannot merge with those before.
    barrier: usize,
    cost: u32,
}

/// The program of `part`, and the rows of its values. Its instructions are left in `code`.
#[inline(never)]
pub(super) fn assemble<'s>(
    platform: &'static dyn Platform,
    part: &Part<'_, 's>,
    words: &[u32],
    limits: &Limits,
    code: &mut List<'s, Instruction>,
) -> Result<(Program, Allocation<'s>), Error> {
    let tasks = part.schedule()?;
    let allocation = Allocation::new(part, &tasks)?;
    let limit = limits.registers.min(u32::from(RowId::MAX) - RESERVED_ROWS);
    if allocation.count - RESERVED_ROWS > limit {
        return Err(Error::Limit { name: "registers", limit });
    }

    let labels = List::filled(part.graph.scratch(), part.graph.regions.len(), Labels::default())?;
    let calls = HeapVec::new(platform);
    code.clear();
    let mut assembler = Assembler { part, allocation: &allocation, words, code, calls, labels, barrier: 0, cost: 1 };
    for task in tasks.iter() {
        assembler.task(task)?;
    }
    let Assembler { calls, labels, cost, .. } = assembler;
    for skip in code.iter_mut().filter(|instruction| instruction.action.opcode == SKIP_IF_NONE) {
        skip.action.target = labels[skip.action.target as usize].end;
    }
    let program = Program { bytecode: fuse(platform, code)?, jit: None, calls, rows: allocation.count as usize, cost };
    Ok((program, allocation))
}

impl Assembler<'_, '_> {
    /// The row of a value, or 0 if nothing reads it from one.
    fn row(&self, id: Id) -> RowId {
        self.allocation.value(id).map_or(Operands::UNWANTED, |row| row as RowId)
    }

    fn word(&self, id: Id) -> Name {
        Name::Word(self.words[id.index()])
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
        self.fill(row, id).map(|()| row)
    }

    fn fill(&mut self, target: RowId, word: Id) -> Built<()> {
        self.emit(Instruction::new(FILL, [Name::Row(target), self.word(word)].map(Some)))
    }

    fn copy(&mut self, target: RowId, source: RowId) -> Built<()> {
        if target == source || target == Operands::UNWANTED {
            return Ok(());
        }
        self.emit(Instruction::new(MOVE, [target, source].map(Name::Row).map(Some)))
    }

    fn task(&mut self, task: &Task) -> Built<()> {
        match (task.opcode, self.part.graph.kind(task.node)) {
            (Some(opcode), kind) => self.instruction(task, opcode, kind)?,
            (_, kind @ (Kind::Start(region) | Kind::End(region))) => {
                self.barrier = self.code.len();
                let (labels, here) = (&mut self.labels[region.index()], self.barrier as u32);
                labels.end = here;
                if kind == Kind::Start(region) {
                    (labels.start, labels.cost_before) = (here, self.cost);
                }
            }
            (_, Kind::Read(variable, element)) => self.copy(self.row(task.node), self.element(variable, element))?,
            (_, Kind::Write(variable, element)) => {
                let (target, value) = (self.element(variable, element), self.part.graph.operands(task.node)[0]);
                if self.part.is_word(value) { self.fill(target, value) } else { self.copy(target, self.row(value)) }?;
            }
            (_, Kind::Call(routine, array)) => self.call(task.node, routine, array)?,
            _ => {}
        }
        Ok(())
    }

    fn instruction(&mut self, task: &Task, opcode: Opcode, kind: Kind) -> Built<()> {
        let mut instruction = Instruction::new(opcode, [None; 2]);
        for (position, &(place, id)) in task.operands.iter().flatten().enumerate() {
            instruction.operands[position] =
                Some(if place == Place::K { self.word(id) } else { Name::Row(self.operand_row(id, position)?) });
        }
        match task.load {
            Some(id) if self.part.is_word(id) => self.emit(Instruction::new(SPREAD, [Some(self.word(id)), None]))?,
            Some(id) => instruction.load = self.row(id),
            None => {}
        }
        match kind {
            Kind::Write(variable, element) => instruction.store = self.element(variable, element),
            Kind::Skip(region) => instruction.action.target = region.index() as u32,
            Kind::Repeat(region) => return self.repeat(region, instruction),
            _ => instruction.store = self.row(task.node),
        }
        self.emit(instruction)
    }

    /// Ends a loop. If it starts with a short test, a copy of that takes the place of the test for any lanes.
    fn repeat(&mut self, region: RegionId, mut jump: Instruction) -> Built<()> {
        const SHORT: usize = 8;
        let Labels { start, cost_before, .. } = self.labels[region.index()];
        let (mut target, cost) = (start as usize, self.cost - cost_before + 1);
        if let Some(length) = self.code[target..].iter().take(SHORT).position(Instruction::is_jump)
            && let test = self.code[target + length]
            && (test.action.opcode, test.action.target) == (SKIP_IF_NONE, region.index() as u32)
        {
            for at in target..target + length {
                self.emit(self.code[at])?;
            }
            (jump.load, target) = (test.load, target + length + 1);
        }
        self.emit(Instruction { action: Action { target: target as u32, cost, ..jump.action }, ..jump })
    }

    fn call(&mut self, node: Id, mut routine: Routine, array: Option<VariableId>) -> Built<()> {
        let graph = self.part.graph;
        let rows_of =
            |array: VariableId| self.element(array, 0)..self.element(array, graph.variables[array.index()].length);
        let array = array.map_or(0..0, rows_of);
        let mut arguments = [0; _];
        for (position, &argument) in graph.operands(node).iter().enumerate() {
            arguments[position] = self.operand_row(argument, position)?;
        }
        let mut results = [Operands::UNWANTED; 4];
        for (row, result) in results.iter_mut().zip(1..=routine.results()) {
            *row = self.row(Id(node.0 + u32::from(result)));
        }
        if let Routine::Texture(lookup) = &mut routine
            && let Some(Call { routine: Routine::Texture(before), .. }) = self.calls.last()
        {
            lookup.follows = before.sampler == lookup.sampler;
        }
        let mut instruction = Instruction::new(CALL, [None; 2]);
        instruction.action.target = self.calls.len() as u32;
        self.calls.push(Call { routine, ids: OperandIds::new(arguments, results), array, series: 0 })?;
        self.cost = self.cost.saturating_add(routine.cost());
        if let (Routine::Texture(Lookup { follows: true, .. }), Some(before)) =
            (routine, self.code[self.barrier..].last())
            && before.action.opcode == CALL
            && let first = &mut self.calls[before.action.target as usize]
            && usize::from(first.series) + 1 < Call::LONGEST_SERIES
        {
            first.series += 1;
            return Ok(());
        }
        self.emit(instruction)
    }

    /// Adds `instruction`, or as much of it as the one before does not do.
    fn emit(&mut self, mut instruction: Instruction) -> Built<()> {
        let computes = |before: &&mut Instruction| usize::from(before.action.opcode) < SINGLE_STEPS.len();
        if let Some(before) = self.code[self.barrier..].last_mut().filter(computes) {
            if instruction.load == before.store {
                instruction.load = Instruction::NO_ROW;
            }
            if (instruction.action.opcode, instruction.load) == (KEEP, Instruction::NO_ROW)
                && [Instruction::NO_ROW, instruction.store].contains(&before.store)
            {
                before.store = instruction.store;
                return Ok(());
            }
        }
        self.cost = self.cost.saturating_add(1);
        self.code.push(instruction)
    }
}
