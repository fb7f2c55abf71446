//! The interpreter's code without its accumulator, with the rows that are live at each step and the cuts between
//! stretches.

use core::ops::Deref;

use super::functions;
use crate::mem::HeapVec;
use crate::platform::Platform;
use crate::soft::shader::alu::Alu;
use crate::soft::shader::assemble::{Instruction, Name};
use crate::soft::shader::forms::{CALL, FILL, MOVE, Place, REPEAT_IF_ANY, SINGLE_STEPS};
use crate::soft::shader::graph::Built;
use crate::soft::shader::routine::Call;
use crate::soft::simd::RowId;
use crate::soft::simd::encoder::Encoding;

/// The row of what the interpreter stores nowhere.
const ACCUMULATOR: RowId = Instruction::NO_ROW;

/// An analysis needs a pass for each level of nested loops. A program with more is left to the interpreter.
const MOST_PASSES: usize = 16;

/// More could take megabytes of code. Such a program is left to the interpreter.
const MOST_STEPS: usize = 1 << 13;

#[derive(Clone, Copy)]
pub(super) enum Source {
    Row(RowId),
    /// A prepared one.
    Word(u32),
    /// This word, which is not the shader's.
    Constant(u32),
}

impl From<Name> for Source {
    fn from(name: Name) -> Self {
        match name {
            Name::Row(row) => Self::Row(row),
            Name::Word(word) => Self::Word(word),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Computation {
    pub alu: Alu,
    pub target: RowId,
    pub operands: [Option<Source>; 3],
}

impl Computation {
    pub fn copy(target: RowId, source: Source) -> Self {
        Self { alu: Alu::Copy, target, operands: [Some(source), None, None] }
    }

    pub fn rows(&self) -> impl Iterator<Item = RowId> {
        self.operands.iter().filter_map(|operand| if let Some(Source::Row(row)) = operand { Some(*row) } else { None })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub mask: RowId,
    pub target: u32,
    /// With one, it goes back if the mask has any lane. Without, it goes forward if that has none.
    pub round_cost: Option<u32>,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    Compute(Computation),
    Call(u32),
    Jump(Jump),
    End,
}

/// A set of rows, which always has those past the first 128.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct RowSet(u128);

impl RowSet {
    fn bit(row: RowId) -> u128 {
        1_u128.checked_shl(row.into()).unwrap_or(0)
    }

    pub fn has(self, row: RowId) -> bool {
        self.0 & Self::bit(row) == Self::bit(row)
    }

    fn with(self, row: RowId) -> Self {
        Self(self.0 | Self::bit(row))
    }

    fn without(self, row: RowId) -> Self {
        Self(self.0 & !Self::bit(row))
    }

    /// From the rows that are live after a call to those that are before it.
    fn before_call(self, Call { ids, array, .. }: &Call) -> Self {
        let read = ids.arguments().iter().copied().chain(array.clone().take(u128::BITS as usize));
        read.fold(ids.results().iter().copied().fold(self, Self::without), Self::with).without(ACCUMULATOR)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub step: Step,
    /// The rows that may be read from here on before they are written.
    pub live: RowSet,
    pub is_target: bool,
    /// Whether no stretch goes on from the step before.
    pub is_cut: bool,
    /// Whether it is no part of a stretch.
    pub is_for_batch: bool,
}

/// The last is the end.
pub(super) struct Steps {
    entries: HeapVec<Entry>,
    encoding: Encoding,
}

impl Deref for Steps {
    type Target = [Entry];

    fn deref(&self) -> &[Entry] {
        &self.entries
    }
}

impl Steps {
    #[inline(never)]
    pub fn new(
        platform: &'static dyn Platform,
        encoding: Encoding,
        code: &[Instruction],
        calls: &[Call],
        results: &mut dyn Iterator<Item = RowId>,
    ) -> Built<Option<Self>> {
        let mut steps = Self { entries: HeapVec::new(platform), encoding };
        // For each instruction that a jump leads to, its first step.
        let mut starts = HeapVec::filled(platform, code.len() + 1, None)?;
        for jump in code.iter().filter(|instruction| instruction.is_jump()) {
            starts[jump.action.target as usize] = Some(0);
        }
        let mut held = ACCUMULATOR;
        for (at, start) in starts.iter_mut().enumerate() {
            if let Some(start) = start {
                steps.move_to_accumulator(core::mem::replace(&mut held, ACCUMULATOR))?;
                *start = steps.len() as u32;
            }
            code.get(at).map_or(Ok(()), |instruction| steps.add(instruction, calls, &mut held))?;
            if steps.len() > MOST_STEPS {
                return Ok(None);
            }
        }
        steps.push(Step::End)?;
        for at in 0..steps.len() {
            if let Step::Jump(jump) = &mut steps.entries[at].step {
                jump.target = starts[jump.target as usize].unwrap_or_default();
                let target = jump.target as usize;
                steps.entries[target].is_target = true;
            }
        }

        let results = results.fold(RowSet::default(), RowSet::with);
        let mut cuts_so_far = HeapVec::filled(platform, steps.len(), 0)?;
        let settled = (0..MOST_PASSES).any(|_| !(steps.find_live(calls, results) | steps.cut(&mut cuts_so_far)));
        Ok(settled.then_some(steps))
    }

    fn push(&mut self, step: Step) -> Built<()> {
        let is_for_batch = matches!(step, Step::Call(_) | Step::End);
        let is_cut = is_for_batch || self.last().is_some_and(|last| last.is_for_batch);
        self.entries.push(Entry { step, live: RowSet::default(), is_target: false, is_cut, is_for_batch })
    }

    /// Nothing reads most of these copies, which then are idle.
    fn move_to_accumulator(&mut self, held: RowId) -> Built<()> {
        if held == ACCUMULATOR {
            Ok(())
        } else {
            self.push(Step::Compute(Computation::copy(ACCUMULATOR, Source::Row(held))))
        }
    }

    /// `held` is the row that equals the interpreter's accumulator.
    fn add(
        &mut self,
        &Instruction { action, load, store, operands }: &Instruction,
        calls: &[Call],
        held: &mut RowId,
    ) -> Built<()> {
        if load != Instruction::NO_ROW {
            *held = load;
        }
        let operands = operands.map(|name| name.map(Source::from));
        let step = match (action.opcode, SINGLE_STEPS.get(usize::from(action.opcode)), operands) {
            (_, Some(only), _) => {
                let (mut named, mut operands) = (operands.into_iter().flatten(), [None; 3]);
                for (at, place) in only.places.iter().enumerate() {
                    operands[at] = match place {
                        Place::A => Some(Source::Row(*held)),
                        Place::R | Place::K => named.next(),
                        Place::Same => operands[at - 1],
                    };
                }
                *held = store;
                Step::Compute(Computation { alu: only.alu, target: store, operands })
            }
            (FILL | MOVE, _, [Some(Source::Row(target)), Some(source)]) => {
                if target == *held {
                    self.move_to_accumulator(core::mem::replace(held, ACCUMULATOR))?;
                }
                Step::Compute(Computation::copy(target, source))
            }
            (CALL, ..) => {
                *held = ACCUMULATOR;
                let (encoding, mut pushed) = (self.encoding, Ok(()));
                let mut take = |computation| pushed = pushed.and_then(|()| self.push(Step::Compute(computation)));
                if functions::expand(&calls[action.target as usize], encoding, &mut take) {
                    return pushed;
                }
                Step::Call(action.target)
            }
            (opcode, ..) => {
                self.move_to_accumulator(*held)?;
                let round_cost = (opcode == REPEAT_IF_ANY).then_some(action.cost);
                Step::Jump(Jump { mask: *held, target: action.target, round_cost })
            }
        };
        self.push(step)
    }

    /// Whether the step is a copy that nothing reads.
    pub fn is_idle(&self, at: usize) -> bool {
        matches!(self[at].step, Step::Compute(Computation { alu: Alu::Copy, target: ACCUMULATOR, .. }))
            && !self[at + 1].live.has(ACCUMULATOR)
    }

    /// Makes one pass, and tells whether it changed anything.
    fn find_live(&mut self, calls: &[Call], results: RowSet) -> bool {
        let (mut live, mut changed) = (results, false);
        for at in (0..self.len()).rev() {
            live = match &self[at].step {
                Step::Compute(computation) if !self.is_idle(at) => {
                    computation.rows().fold(live.without(computation.target), RowSet::with)
                }
                &Step::Call(first) => {
                    let series = &calls[first as usize..][..=calls[first as usize].series.into()];
                    series.iter().rfold(live, RowSet::before_call)
                }
                Step::Jump(jump) => RowSet(live.0 | self[jump.target as usize].live.0).with(jump.mask),
                Step::Compute(_) | Step::End => live,
            };
            changed |= core::mem::replace(&mut self.entries[at].live, live) != live;
        }
        changed
    }

    /// Takes the jumps that cross a cut out of the stretches, which makes more cuts. Tells whether there were any.
    fn cut(&mut self, cuts_so_far: &mut [u32]) -> bool {
        let (mut count, mut changed) = (0, false);
        for (so_far, entry) in cuts_so_far.iter_mut().zip(self.iter()) {
            count += u32::from(entry.is_cut);
            *so_far = count;
        }
        for at in 0..self.len() {
            let Entry { step: Step::Jump(Jump { target, round_cost, .. }), is_for_batch: false, .. } = self[at] else {
                continue;
            };
            // A jump may lead to either end of its own stretch.
            if cuts_so_far[at] != cuts_so_far[target as usize - usize::from(round_cost.is_none())] {
                (self.entries[at].is_for_batch, changed) = (true, true);
                [at, at + 1, target as usize].into_iter().for_each(|at| self.entries[at].is_cut = true);
            }
        }
        changed
    }
}
