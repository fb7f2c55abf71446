//! Fusion: the fewest instructions that take the same steps. Reaching an instruction costs as much as two steps.

use super::assemble::{Instruction, Name};
use super::forms::{MOST_STEPS, Opcode};
use super::graph::Built;
use super::interpreter::Action;
use super::table::FORMS;
use crate::mem::List;
use crate::platform::Platform;
use crate::soft::simd::{Bytecode, Names};

/// The opcodes that take the steps of a form one by one.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    opcodes: [Opcode; MOST_STEPS],
    length: u8,
}

impl Recipe {
    #[inline(always)]
    pub fn steps(&self) -> &[Opcode] {
        &self.opcodes[..self.length.into()]
    }
}

pub(super) static RECIPES: [Recipe; FORMS.len()] = {
    let mut recipes = [Recipe { opcodes: [0; MOST_STEPS], length: 0 }; FORMS.len()];
    let mut at = 0;
    while at < FORMS.len() * MOST_STEPS {
        let (form, step) = (at / MOST_STEPS, at % MOST_STEPS);
        if step < FORMS[form].steps.len() {
            recipes[form].opcodes[step] = FORMS[form].steps[step].opcode();
            recipes[form].length += 1;
        }
        at += 1;
    }
    recipes
};

/// The best way to do the code from one instruction on.
#[derive(Clone, Copy, Default)]
struct Plan {
    is_target: bool,
    /// The instruction to start with, and how many of the old ones it replaces.
    opcode: Opcode,
    length: u8,
    /// How many instructions it takes to the end.
    remaining: u32,
}

/// Fuses `code`, whose instructions have one step at most.
#[inline(never)]
pub(super) fn fuse(platform: &'static dyn Platform, code: &List<Instruction>) -> Built<Bytecode<Action>> {
    let mut plans = List::filled(code.source(), code.len() + 1, Plan::default())?;
    for jump in code.iter().filter(|instruction| instruction.is_jump()) {
        plans[jump.action.target as usize].is_target = true;
    }

    // How many instructions from here on pass the accumulator along, with no load, store or label between them.
    let mut chain = 0;
    for (at, first) in code.iter().enumerate().rev() {
        let passes_on = first.store == Instruction::NO_ROW
            && !plans[at + 1].is_target
            && code.get(at + 1).is_some_and(|next| next.load == Instruction::NO_ROW);
        chain = if passes_on { chain + 1 } else { 1 };
        let mut best =
            Plan { opcode: first.action.opcode, length: 1, remaining: plans[at + 1].remaining + 1, ..plans[at] };
        for (opcode, recipe) in
            (0..).zip(&RECIPES).filter(|(_, recipe)| chain > 1 && recipe.opcodes[0] == first.action.opcode)
        {
            let length = recipe.steps().len();
            if length <= chain
                && code[at..][..length].iter().map(|instruction| &instruction.action.opcode).eq(recipe.steps())
                && plans[at + length].remaining < best.remaining
            {
                best = Plan { opcode, length: length as u8, remaining: plans[at + length].remaining + 1, ..best };
            }
        }
        plans[at] = best;
    }

    let total = plans[0].remaining;
    let mut fused = Bytecode::with_capacity(platform, total as usize)?;
    let mut at = 0;
    while at < code.len() {
        let parts = &code[at..][..plans[at].length.into()];
        let mut action = Action { opcode: plans[at].opcode, ..parts[0].action };
        if parts[0].is_jump() {
            action.target = total - plans[action.target as usize].remaining;
        }
        fused.push(action, names_of(parts))?;
        at += parts.len();
    }
    Ok(fused)
}

/// All that the `parts` of a fused instruction name, in order.
fn names_of(parts: &[Instruction]) -> Names {
    let mut names = Names { load: parts[0].load, store: parts[parts.len() - 1].store, ..Names::default() };
    let (mut rows, mut words) = (names.rows.iter_mut(), names.words.iter_mut());
    for name in parts.iter().flat_map(|part| part.operands).flatten() {
        match name {
            Name::Row(row) => _ = rows.next().map(|place| *place = row),
            Name::Word(word) => _ = words.next().map(|place| *place = word),
        }
    }
    names
}
