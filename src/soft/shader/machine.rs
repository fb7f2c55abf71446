//! The interpreter.
//!
//! Half of the vector registers are an accumulator. An instruction may load it from a row, then works on it, then may
//! store it in a row, so a chain of operations touches memory only for its other operands. AVX2 holds a whole batch
//! there; narrower sets run the program once for each half.

use super::Resources;
use super::alu::apply;
use super::forms::{Control, FORMS, Form, Opcode, Place};
use super::routine::Call;
use crate::mem::Buffer;
use crate::soft::simd::{F32, Kernel, Lanes, Row, RowId, VECTORS, WIDTH};

#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(super) struct Instruction {
    pub opcode: Opcode,
    /// The row that the accumulator takes first, or [`Self::NO_ROW`].
    pub load: RowId,
    /// The row that takes the accumulator afterwards, or [`Self::NO_ROW`].
    pub store: RowId,
    /// Rows and prepared words, as the form says. A jump has its target and its cost, and a call its number.
    pub operands: [u16; 5],
}

impl Instruction {
    pub const NO_ROW: RowId = 0;

    pub fn new(form: Form) -> Self {
        Self { opcode: form.opcode(), load: Self::NO_ROW, store: Self::NO_ROW, operands: [0; 5] }
    }

    /// The first or second pair of operands, as one number.
    #[inline(always)]
    pub fn wide(&self, pair: usize) -> u32 {
        u32::from(self.operands[2 * pair]) | u32::from(self.operands[2 * pair + 1]) << 16
    }

    pub fn set_wide(&mut self, pair: usize, value: u32) {
        self.operands[2 * pair..][..2].copy_from_slice(&[value as u16, (value >> 16) as u16]);
    }
}

/// Code for the machine.
pub(super) struct Program {
    pub instructions: Buffer<Instruction>,
    pub calls: Buffer<Call>,
    pub rows: usize,
    /// The work of one lane, with each loop counted once.
    pub cost: u32,
}

/// One run of a program, which gives the work that it did.
pub(super) struct Run<'a> {
    pub program: &'a Program,
    pub rows: &'a mut [Row],
    pub resources: &'a Resources<'a>,
    /// The shader's constant arrays.
    pub tables: &'a [u32],
    pub active: u64,
    pub budget: u64,
}

impl Kernel for Run<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) -> u64 {
        let lanes = (S::SPAN * WIDTH) as u64;
        let mut work = 0;
        for first in (0..VECTORS / S::SPAN).map(|part| part * S::SPAN) {
            if self.active >> (first * WIDTH) << (64 - lanes) != 0 {
                work += lanes * u64::from(self.program.cost);
                work += lanes * interpret(simd, &mut self, first, work);
            }
        }
        work
    }
}

/// Runs the vectors from `first` that fit the accumulator. Gives the work of one lane in repeated rounds.
#[inline(always)]
fn interpret<S: Lanes>(simd: S, run: &mut Run, first: usize, spent: u64) -> u64 {
    let mut machine = Machine {
        simd,
        accumulator: [simd.float(0.0); VECTORS],
        rows: run.rows,
        first: first & (VECTORS - S::SPAN),
        prepared: run.resources.prepared,
    };
    let code = &*run.program.instructions;
    let allowed = run.budget.saturating_sub(spent) / (S::SPAN * WIDTH) as u64;
    let mut repeated = 0;
    let mut next = code.iter();
    while let Some(instruction) = next.next() {
        if instruction.load != Instruction::NO_ROW {
            machine.load(instruction.load);
        }

        macro_rules! execute {
            ($opcode:expr) => {
                if const { Form::of($opcode).is(Control::SkipIfNone) } {
                    if !machine.any() {
                        next = code[instruction.wide(0) as usize..].iter();
                    }
                    continue;
                } else if const { Form::of($opcode).is(Control::RepeatIfAny) } {
                    if machine.any() {
                        next = code[instruction.wide(0) as usize..].iter();
                        repeated += u64::from(instruction.wide(1));
                        if repeated > allowed {
                            break;
                        }
                    }
                    continue;
                } else if const { Form::of($opcode).is(Control::Call) } {
                    let call = &run.program.calls[instruction.wide(0) as usize];
                    let vectors = machine.active_vectors(run.active);
                    call.run(simd, machine.rows, vectors, run.resources, run.tables);
                    machine.accumulator = [simd.float(0.0); VECTORS];
                    continue;
                } else if const { Form::of($opcode).is(Control::End) } {
                    break;
                } else {
                    machine.execute::<{ $opcode }>(instruction)
                }
            };
        }
        // Finds the opcode bit by bit. A jump table is quicker for a short loop, but AMD's predictor of indirect jumps
        // gives up at about a hundred instructions, and then each takes three times as long.
        macro_rules! search {
            ($first:expr;) => { execute!($first) };
            ($first:expr; $bit:literal $($rest:literal)*) => {
                if instruction.opcode & $bit == 0 { search!($first; $($rest)*) } else { search!($first + $bit; $($rest)*) }
            };
        }
        const { assert!(FORMS.len() <= 128) };
        if instruction.opcode < 16 {
            search!(0; 8 4 2 1)
        } else if instruction.opcode < 32 {
            search!(16; 8 4 2 1)
        } else if instruction.opcode < 64 {
            search!(32; 16 8 4 2 1)
        } else {
            search!(64; 32 16 8 4 2 1)
        }

        if instruction.store != Instruction::NO_ROW {
            machine.store(instruction.store);
        }
    }
    repeated
}

struct Machine<'a, S: Lanes> {
    simd: S,
    /// Only the first [`Lanes::SPAN`] exist in the compiled code.
    accumulator: [F32<S>; VECTORS],
    rows: &'a mut [Row],
    /// The vector of each row at which the accumulator starts.
    first: usize,
    prepared: &'a [u32],
}

impl<S: Lanes> Machine<'_, S> {
    #[inline(always)]
    fn vector(&self, row: RowId, at: usize) -> F32<S> {
        self.simd.load_float(&self.rows[usize::from(row)].0[self.first + at])
    }

    #[inline(always)]
    fn word(&self, index: u16) -> F32<S> {
        self.simd.float(f32::from_bits(self.prepared[usize::from(index)]))
    }

    #[inline(always)]
    fn load(&mut self, row: RowId) {
        for at in 0..S::SPAN {
            self.accumulator[at] = self.vector(row, at);
        }
    }

    #[inline(always)]
    fn store(&mut self, row: RowId) {
        for at in 0..S::SPAN {
            self.rows[usize::from(row)].0[self.first + at] = self.accumulator[at].words();
        }
    }

    #[inline(always)]
    fn any(&self) -> bool {
        let mut lanes = self.accumulator[0].as_int();
        for at in 1..S::SPAN {
            lanes = lanes | self.accumulator[at].as_int();
        }
        lanes.any()
    }

    /// Those of this run's vectors that are not past the last active lane.
    #[inline(always)]
    fn active_vectors(&self, active: u64) -> core::ops::Range<usize> {
        self.first..(self.first + S::SPAN).min(VECTORS - active.leading_zeros() as usize / WIDTH)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute<const OPCODE: usize>(&mut self, instruction: &Instruction) {
        if const { Form::of(OPCODE).is(Control::Fill) || Form::of(OPCODE).is(Control::Move) } {
            let [target, source, ..] = instruction.operands;
            for at in 0..S::SPAN {
                let value = if const { Form::of(OPCODE).is(Control::Fill) } {
                    self.word(source)
                } else {
                    self.vector(source, at)
                };
                self.rows[usize::from(target)].0[self.first + at] = value.words();
            }
        }
        if const { !Form::of(OPCODE).steps().is_empty() } {
            self.step::<OPCODE, 0>(instruction);
        }
        if const { Form::of(OPCODE).steps().len() > 1 } {
            self.step::<OPCODE, 1>(instruction);
        }
        if const { Form::of(OPCODE).steps().len() > 2 } {
            self.step::<OPCODE, 2>(instruction);
        }
    }

    #[inline(always)]
    fn step<const OPCODE: usize, const STEP: usize>(&mut self, instruction: &Instruction) {
        for at in 0..S::SPAN {
            macro_rules! operand {
                ($position:literal, $before:expr) => {{
                    let name = instruction.operands[const { Form::of(OPCODE).operand(STEP, $position).1 % 5 }];
                    if const { matches!(Form::of(OPCODE).operand(STEP, $position).0, Place::R) } {
                        self.vector(name, at)
                    } else if const { matches!(Form::of(OPCODE).operand(STEP, $position).0, Place::K) } {
                        self.word(name)
                    } else if const { matches!(Form::of(OPCODE).operand(STEP, $position).0, Place::Same) } {
                        $before
                    } else {
                        self.accumulator[at]
                    }
                }};
            }
            let a = operand!(0, self.accumulator[at]);
            let b = operand!(1, a);
            let c = operand!(2, b);
            self.accumulator[at] = apply::<S, OPCODE, STEP>([a, b, c]);
        }
    }
}
