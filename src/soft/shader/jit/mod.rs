//! A program as machine code, where the platform allows that.
//!
//! The interpreter's instructions become [`steps`] from rows to rows, and so do the [`functions`]. Other calls cut
//! those into *stretches*, and each stretch becomes a function: [`registers`] decides what need not touch its row, and
//! [`recipes`] has the instructions. A function runs for one group of lanes at a time, with its own branches and
//! loops. Only calls, and the jumps around them, wait for the whole batch.

mod functions;
mod recipes;
mod registers;
mod steps;

use registers::Registers;
use steps::{Jump, Step, Steps};

use super::assemble::Instruction;
use super::graph::Built;
use super::routine::Call;
use super::run::{Halt, Run};
use crate::mem::{Boxed, HeapVec};
use crate::platform::Platform;
use crate::soft::simd::encoder::{Code, Continuation, Encoding, Function, Label, Writer};
use crate::soft::simd::{Lanes, Row, RowId, VectorRange, apart};

#[derive(Clone, Copy)]
#[repr(u8)]
enum Piece {
    Stretch(Function),
    Call(usize),
    Jump(Jump),
}

pub(super) struct JitProgram {
    code: Code,
    pieces: HeapVec<Piece>,
}

impl JitProgram {
    /// For `code` that leaves its `results` in these rows. `None` if it is left to the interpreter.
    #[inline(never)]
    pub fn new(
        platform: &'static dyn Platform,
        encoding: Encoding,
        code: &[Instruction],
        calls: &[Call],
        results: &mut dyn Iterator<Item = RowId>,
    ) -> Built<Option<Boxed<Self>>> {
        if code.is_empty() {
            return Ok(None);
        }
        let Some(steps) = Steps::new(platform, encoding, code, calls, results)? else { return Ok(None) };
        let mut writer = Writer::new(platform, encoding, 2 * steps.len())?;
        let pieces = write(platform, &steps, &mut writer)?;
        writer.finish()?.map(|code| Boxed::new(platform, Self { code, pieces })).transpose()
    }

    #[inline(always)]
    pub fn suits<S: Lanes>(&self, simd: S) -> bool {
        self.code.suits(simd)
    }

    #[inline(always)]
    pub fn run<S: Lanes>(&self, simd: S, run: &mut Run) -> Result<(), Halt> {
        let spans = run.begin::<S>()?;
        if spans.is_empty() {
            return Ok(());
        }
        let vectors = run.vectors::<S>(&spans);
        let mut pieces = self.pieces.iter();
        while let Some(piece) = pieces.next() {
            match piece {
                &Piece::Stretch(function) => {
                    if let Some(rest) = self.enter(simd, run, Code::start::<S>(function, vectors.get(simd)))? {
                        self.resume(simd, run, rest)?;
                    }
                }
                &Piece::Call(call) => run.call(simd, call, vectors)?,
                Piece::Jump(jump) => {
                    if jump.is_taken(simd, run, vectors)? {
                        pieces = self.pieces[jump.target as usize..].iter();
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives where to go on, if the fuel ran out.
    #[inline(always)]
    fn enter<S: Lanes>(&self, simd: S, run: &mut Run, from: Continuation) -> Result<Option<Continuation>, Halt> {
        Ok(self.code.run(simd, from, run.rows, run.resources.prepared, &mut run.meter.fuel)?)
    }

    #[cold]
    #[inline(never)]
    fn resume<S: Lanes>(&self, simd: S, run: &mut Run, from: Continuation) -> Result<(), Halt> {
        let mut next = Some(from);
        while let Some(from) = next {
            run.refuel()?;
            next = self.enter(simd, run, from)?;
        }
        Ok(())
    }
}

impl Jump {
    /// For the whole batch. It pays for the round that it starts.
    #[inline(never)]
    fn is_taken<S: Lanes>(&self, simd: S, run: &mut Run, vectors: VectorRange) -> Result<bool, Halt> {
        let row = &run.rows[usize::from(self.mask)];
        if apart!(simd.outlined_on(row, has_any_lane(simd, row, vectors))) != self.round_cost.is_some() {
            return Ok(false);
        }
        run.burn(self.round_cost.unwrap_or(0), vectors.get(simd).len())?;
        Ok(true)
    }
}

#[inline(always)]
fn has_any_lane<S: Lanes>(simd: S, mask: &Row, vectors: VectorRange) -> bool {
    let mut lanes = simd.int(0);
    for words in &mask.0[vectors.get(simd)] {
        lanes = lanes | simd.load_int(words);
    }
    lanes.any()
}

/// Where a jump forward to a step arrives. It may be the end of a function.
fn arrival(step: usize) -> Label {
    Label(2 * step)
}

/// Where a jump back to a step arrives. It may be the start of a function.
fn departure(step: usize) -> Label {
    Label(2 * step + 1)
}

#[inline(never)]
fn write(platform: &'static dyn Platform, steps: &Steps, writer: &mut Writer) -> Built<HeapVec<Piece>> {
    let (mut pieces, mut pieces_before) = (HeapVec::new(platform), HeapVec::with_capacity(platform, steps.len())?);
    let (mut registers, mut in_function) = (Registers::default(), false);
    for (at, entry) in steps.iter().enumerate() {
        if entry.is_target || entry.is_cut {
            registers.save(writer, entry.live);
            registers = Registers::default();
        }
        writer.set(arrival(at));
        if entry.is_cut && core::mem::take(&mut in_function) {
            writer.end_function();
        }
        pieces_before.push(pieces.len() as u32)?;
        let is_compiled = !entry.is_for_batch && !steps.is_idle(at);
        if (is_compiled || entry.is_target && !entry.is_for_batch) && !core::mem::replace(&mut in_function, true) {
            pieces.push(Piece::Stretch(writer.begin_function()))?;
        }
        writer.set(departure(at));
        match entry.step {
            Step::Call(call) => pieces.push(Piece::Call(call as usize))?,
            Step::Jump(jump) if entry.is_for_batch => pieces.push(Piece::Jump(jump))?,
            Step::Jump(Jump { mask, target, round_cost }) => {
                registers.save(writer, steps[target as usize].live);
                let lanes = recipes::union(writer, registers.home_of(mask));
                writer.jump_if_none(lanes, arrival(if round_cost.is_some() { at + 1 } else { target as usize }));
                round_cost.inspect(|&cost| writer.repeat(departure(target as usize), cost));
            }
            Step::Compute(computation) if is_compiled => registers.compute(writer, computation, &steps[at + 1..]),
            Step::Compute(_) | Step::End => {}
        }
    }
    for piece in pieces.iter_mut() {
        if let Piece::Jump(jump) = piece {
            jump.target = pieces_before[jump.target as usize];
        }
    }
    Ok(pieces)
}
