//! The shape of instructions. The selector, the fuser and the interpreter all read the one table of them.

use super::alu::Alu;
use super::table::FORMS;
use crate::soft::simd::{MOST_ROWS, MOST_WORDS};

/// Where an operation finds an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    /// The accumulator.
    A,
    /// The instruction's next row.
    R,
    /// The instruction's next prepared word.
    K,
    /// The same as the operand before.
    Same,
}

/// One operation, whose result goes to the accumulator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub alu: Alu,
    pub places: &'static [Place],
}

/// The steps of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Form {
    pub steps: &'static [Step],
}

pub(super) const MOST_STEPS: usize = 5;

/// A position in [`FORMS`], or one of the five below, which have no steps.
pub(super) type Opcode = u8;

/// Jumps if the accumulator is a mask with no lane.
pub(super) const SKIP_IF_NONE: Opcode = 255;
/// Jumps if the accumulator has any lane.
pub(super) const REPEAT_IF_ANY: Opcode = 254;
/// Runs a call, and loses the accumulator.
pub(super) const CALL: Opcode = 253;
/// Fills a row with a prepared word.
pub(super) const FILL: Opcode = 252;
/// Fills a row from another.
pub(super) const MOVE: Opcode = 251;

/// Leaves the accumulator as it is, for the sake of the load and the store.
pub(super) const KEEP: Opcode = Step { alu: Alu::Copy, places: &[Place::A] }.opcode();
/// Puts a prepared word in every lane of the accumulator.
pub(super) const SPREAD: Opcode = Step { alu: Alu::Copy, places: &[Place::K] }.opcode();

/// The step of each opcode that has only one. They come first, and spare a program the whole of [`FORMS`].
pub(super) static SINGLE_STEPS: [Step; SINGLES] = {
    let (mut steps, mut opcode) = ([FORMS[0].steps[0]; SINGLES], 0);
    while opcode < SINGLES {
        steps[opcode] = FORMS[opcode].steps[0];
        opcode += 1;
    }
    steps
};

const SINGLES: usize = {
    let mut count = 0;
    while FORMS[count].steps.len() == 1 {
        count += 1;
    }
    count
};

impl Step {
    /// The opcode that takes this step alone. It is evaluated when compiling, and fails if the table has none.
    pub const fn opcode(self) -> Opcode {
        let mut opcode = 0;
        while !matches!(FORMS[opcode].steps, [only] if only.code() == self.code()) {
            opcode += 1;
        }
        opcode as Opcode
    }

    /// A number that no other step has.
    const fn code(self) -> usize {
        let (mut code, mut position) = (self.alu as usize, 0);
        while position < 3 {
            code = code * 4 + if position < self.places.len() { self.places[position] as usize } else { 0 };
            position += 1;
        }
        code
    }
}

impl Form {
    pub const fn of(opcode: usize) -> Self {
        const { assert!(FORMS.len() <= MOVE as usize) };
        if opcode < FORMS.len() { FORMS[opcode] } else { Self { steps: &[] } }
    }

    /// How many operands of its first step are in `place`.
    pub const fn count(self, place: Place) -> usize {
        let [(a, _), (b, _), (c, _)] = self.places(0);
        (a as u8 == place as u8) as usize + (b as u8 == place as u8) as usize + (c as u8 == place as u8) as usize
    }

    /// The operation of a step, if it has so many.
    pub const fn alu(self, step: usize) -> Alu {
        if step < self.steps.len() { self.steps[step].alu } else { Alu::Copy }
    }

    /// Where each operand of a step is, and which of the instruction's rows or words that is.
    pub const fn places(self, step: usize) -> [(Place, usize); 3] {
        let mut found = [(Place::A, 0); 3];
        let (mut number, mut counts) = (0, [0; 4]);
        while number <= step && number < self.steps.len() {
            let (places, mut position) = (self.steps[number].places, 0);
            found = [(Place::A, 0); 3];
            while position < places.len() {
                found[position] = (places[position], counts[places[position] as usize]);
                counts[places[position] as usize] += 1;
                position += 1;
            }
            number += 1;
        }
        assert!(counts[Place::R as usize] <= MOST_ROWS && counts[Place::K as usize] <= MOST_WORDS);
        found
    }
}
