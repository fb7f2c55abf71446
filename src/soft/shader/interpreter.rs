//! The interpreter.
//!
//! Half of the vector registers are an accumulator. An instruction may load it from a row, then takes a few steps on
//! it, then may store it in a row, so a chain of operations touches memory only for its other operands. AVX2 holds a
//! whole batch there; narrower sets run each half, or *span*, on its own, and bring them together again for calls.

use super::forms::{CALL, FILL, Form, MOST_STEPS, MOVE, Opcode, Place, REPEAT_IF_ANY, SKIP_IF_NONE};
use super::fuse::RECIPES;
use super::jit::JitProgram;
use super::routine::Call;
use super::run::{Halt, Run};
use crate::mem::{Boxed, HeapVec};
use crate::soft::simd::{Bytecode, Decoder, F32, Lanes, VECTORS, Vectorized, WIDTH, apart};

/// An instruction, but for the rows and the prepared words that it names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Action {
    pub opcode: Opcode,
    /// The position of the instruction that it jumps to, or of its call.
    pub target: u32,
    /// The work of one lane in another round of its loop.
    pub cost: u32,
}

/// Code for the interpreter.
pub(super) struct Program {
    pub bytecode: Bytecode<Action>,
    /// The same, as machine code.
    pub jit: Option<Boxed<JitProgram>>,
    pub calls: HeapVec<Call>,
    pub rows: usize,
    /// The work of one lane, with each loop counted once.
    pub cost: u32,
}

impl Vectorized for &mut Run<'_, '_> {
    type Output = Result<(), Halt>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Result<(), Halt> {
        // These go on from `position`. Any other span waits at its stop.
        let mut spans = self.begin::<S>()?;
        let mut position = 0;
        let mut stops = [Stop::END; 2];
        loop {
            for span in spans {
                stops[span % 2] = interpret(simd, self, span, position)?;
            }
            let [low, high] = if const { S::SPAN == VECTORS } { [stops[0], Stop::END] } else { stops };
            let Stop { call: Some(call), next } = (if high.next < low.next { high } else { low }) else {
                return Ok(());
            };
            spans = usize::from(low.next != next)..1 + usize::from(high.next == next && S::SPAN < VECTORS);
            position = next;
            self.call(simd, call as usize, self.vectors::<S>(&spans))?;
        }
    }
}

/// One `match`, and so one jump table, with `$arms` and then `$action!(number)` for each value of a byte.
macro_rules! switch {
    ($opcode:expr, $action:ident, $arms:tt) => {
        switch!($opcode, $action, $arms, [0] 128 64 32 16 8 4 2 1)
    };
    ($opcode:expr, $action:ident, $arms:tt, [$($number:expr),*] $bit:literal $($bits:literal)*) => {
        switch!($opcode, $action, $arms, [$($number, $number + $bit),*] $($bits)*)
    };
    ($opcode:expr, $action:ident, { $($arms:tt)* }, [$($number:expr),*]) => {
        #[expect(unreachable_patterns, reason = "the first arms take a few of the numbers")]
        match $opcode {
            $($arms)*
            $(Number::<{ $number }>::VALUE => $action!($number),)*
        }
    };
}

/// Makes a pattern of an expression.
struct Number<const N: Opcode>;

impl<const N: Opcode> Number<N> {
    const VALUE: Opcode = N;
}

/// Runs one span of the rows from `position` to the next call, or to the end.
#[inline(always)]
fn interpret<S: Lanes>(simd: S, run: &mut Run, span: usize, mut position: usize) -> Result<Stop, Halt> {
    // Each stretch has a new decoder. One that lived through calls would not stay in registers.
    while let Some(decoder) =
        Decoder::new(simd, &run.program.bytecode, position, run.rows, span, run.resources.prepared)?
        && let Some(stop) = (Interpreter { accumulator: [simd.float(0.0); VECTORS], decoder }).run(&mut run.meter.fuel)
    {
        if stop.call.is_some() {
            return Ok(stop);
        }
        run.refuel()?;
        position = stop.next;
    }
    Ok(Stop::END)
}

/// Where the interpreter has paused: at a call, or without fuel at the start of a loop.
#[derive(Clone, Copy)]
struct Stop {
    call: Option<u32>,
    /// The position of the next instruction.
    next: usize,
}

impl Stop {
    const END: Self = Self { call: None, next: usize::MAX };
}

/// How many of an instruction's rows and words its earlier steps have used.
#[derive(Clone, Copy, Default)]
struct Taken {
    rows: usize,
    words: usize,
}

struct Interpreter<'a, S: Lanes> {
    /// Only the first [`Lanes::SPAN`] exist in the compiled code.
    accumulator: [F32<S>; VECTORS],
    decoder: Decoder<'a, S, Action>,
}

impl<S: Lanes> Interpreter<'_, S> {
    /// Goes on to the next call, or until repeated rounds have used up the `fuel`.
    #[inline(always)]
    fn run(mut self, fuel: &mut i64) -> Option<Stop> {
        let simd = self.accumulator[0].simd();
        loop {
            // Each instruction's store comes first in the next round, which saves a jump.
            self.decoder.store(&self.accumulator);
            let action = self.decoder.advance()?;
            self.decoder.load(&mut self.accumulator);
            if const { !S::IN_REGISTERS } {
                apart!(simd.outlined(self.execute_by_steps(action.opcode)));
            }
            macro_rules! execute {
                ($opcode:expr) => {
                    if const { S::IN_REGISTERS && !Form::of($opcode).steps.is_empty() } {
                        self.execute::<{ $opcode }>(Taken::default())
                    }
                };
            }
            switch!(action.opcode, execute, {
                SKIP_IF_NONE => if !self.any() {
                    self.decoder.jump(action.target as usize);
                },
                REPEAT_IF_ANY => if self.any() {
                    self.decoder.jump(action.target as usize);
                    *fuel -= i64::from(action.cost) * (S::SPAN * WIDTH) as i64;
                    if *fuel < 0 {
                        return Some(Stop { call: None, next: action.target as usize });
                    }
                },
                CALL => return Some(Stop { call: Some(action.target), next: self.decoder.next_position() }),
                FILL => self.transfer(Place::K, 0),
                MOVE => self.transfer(Place::R, 1),
            });
        }
    }

    /// Gives the instruction's first row its operand with `number` in `place`.
    #[inline(always)]
    fn transfer(&mut self, place: Place, number: usize) {
        let mut values = self.accumulator;
        for (at, value) in values.iter_mut().enumerate().take(S::SPAN) {
            *value = self.operand((place, number), Taken::default(), at, *value);
        }
        self.decoder.set_row(0, &values);
    }

    #[inline(always)]
    fn any(&self) -> bool {
        let mut lanes = self.accumulator[0].as_int();
        for at in 1..S::SPAN {
            lanes = lanes | self.accumulator[at].as_int();
        }
        lanes.any()
    }

    #[inline(always)]
    fn operand(&self, (place, number): (Place, usize), taken: Taken, at: usize, before: F32<S>) -> F32<S> {
        match place {
            Place::A => self.accumulator[at],
            Place::R => self.decoder.row(taken.rows + number, at),
            Place::K => self.decoder.word(taken.words + number),
            Place::Same => before,
        }
    }

    /// Vector `at` of each operand of a step.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn operands(&self, places: [(Place, usize); 3], taken: Taken, at: usize) -> [F32<S>; 3] {
        let a = self.operand(places[0], taken, at, self.accumulator[at]);
        let b = self.operand(places[1], taken, at, a);
        [a, b, self.operand(places[2], taken, at, b)]
    }

    /// Takes the steps of `OPCODE`, in code of its own.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn execute<const OPCODE: usize>(&mut self, taken: Taken) {
        macro_rules! steps {
            ($($step:literal)*) => {$(
                if const { $step < Form::of(OPCODE).steps.len() } {
                    for at in 0..S::SPAN {
                        let operands = self.operands(const { Form::of(OPCODE).places($step) }, taken, at);
                        self.accumulator[at] = const { Form::of(OPCODE).alu($step) }.evaluate(operands);
                        if const { !S::IN_REGISTERS } {
                            // Or the compiler would vectorise across vectors, and not along them.
                            core::hint::black_box(());
                        }
                    }
                }
            )*};
        }
        const { assert!(Form::of(OPCODE).steps.len() <= MOST_STEPS && MOST_STEPS == 5) };
        steps!(0 1 2 3 4);
    }

    /// Takes the steps of any instruction one by one. Without registers to keep values in, fused code would gain little.
    #[inline(always)]
    fn execute_by_steps(&mut self, opcode: Opcode) {
        let simd = self.accumulator[0].simd();
        let Some(recipe) = RECIPES.get(usize::from(opcode)) else { return };
        let mut taken = Taken::default();
        for &step in recipe.steps() {
            macro_rules! execute {
                ($opcode:expr) => {
                    if const { Form::of($opcode).steps.len() == 1 } {
                        apart!(simd.outlined(self.execute::<{ $opcode }>(taken)));
                        taken.rows += const { Form::of($opcode).count(Place::R) };
                        taken.words += const { Form::of($opcode).count(Place::K) };
                    }
                };
            }
            switch!(step, execute, { CALL => {} });
        }
    }
}
