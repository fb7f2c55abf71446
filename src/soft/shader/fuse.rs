//! Fusion: the fewest instructions that take the same steps. Reaching an instruction costs as much as two steps.

use super::forms::{MOST_STEPS, Opcode, REPEAT_IF_ANY, SKIP_IF_NONE};
use super::graph::Built;
use super::machine::Instruction;
use super::table::FORMS;
use crate::mem::{Buffer, List};
use crate::platform::Platform;

/// For each form, the opcodes that take its steps one by one.
static RECIPES: [[Opcode; MOST_STEPS]; FORMS.len()] = {
    let mut recipes = [[0; MOST_STEPS]; FORMS.len()];
    let mut at = 0;
    while at < FORMS.len() * MOST_STEPS {
        let (form, step) = (at / MOST_STEPS, at % MOST_STEPS);
        if step < FORMS[form].steps.len() {
            recipes[form][step] = FORMS[form].steps[step].opcode();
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

fn target(instruction: &mut Instruction) -> Option<&mut u32> {
    matches!(instruction.opcode, SKIP_IF_NONE | REPEAT_IF_ANY).then_some(&mut instruction.operands[0])
}

/// Fuses `code`, whose instructions have one step at most.
#[inline(never)]
pub(super) fn fuse(platform: &'static dyn Platform, code: &List<Instruction>) -> Built<Buffer<Instruction>> {
    let mut plans = List::filled(code.source(), code.len() + 1, Plan::default())?;
    for mut instruction in code.iter().copied() {
        if let Some(&mut target) = target(&mut instruction) {
            plans[target as usize].is_target = true;
        }
    }

    // How many instructions from here on pass the accumulator along, with no load, store or label between them.
    let mut chain = 0;
    for (at, first) in code.iter().enumerate().rev() {
        let passes_on = first.store == Instruction::NO_ROW
            && !plans[at + 1].is_target
            && code.get(at + 1).is_some_and(|next| next.load == Instruction::NO_ROW);
        chain = if passes_on { chain + 1 } else { 1 };
        let mut best = Plan { opcode: first.opcode, length: 1, remaining: plans[at + 1].remaining + 1, ..plans[at] };
        for (opcode, recipe) in (0..).zip(&RECIPES).filter(|(_, recipe)| chain > 1 && recipe[0] == first.opcode) {
            let length = FORMS[usize::from(opcode)].steps.len();
            if length <= chain
                && code[at..][..length].iter().map(|instruction| &instruction.opcode).eq(&recipe[..length])
                && plans[at + length].remaining < best.remaining
            {
                best = Plan { opcode, length: length as u8, remaining: plans[at + length].remaining + 1, ..best };
            }
        }
        plans[at] = best;
    }

    let total = plans[0].remaining;
    let mut fused = Buffer::with_capacity(platform, total as usize)?;
    let mut at = 0;
    while at < code.len() {
        let parts = &code[at..][..plans[at].length.into()];
        let mut instruction = Instruction { opcode: plans[at].opcode, store: parts[parts.len() - 1].store, ..parts[0] };
        let operands = parts.iter().flat_map(|part| &part.operands[..part.form().operand_count()]);
        instruction.operands.iter_mut().zip(operands).for_each(|(place, &operand)| *place = operand);
        if let Some(target) = target(&mut instruction) {
            *target = total - plans[*target as usize].remaining;
        }
        fused.push(instruction)?;
        at += parts.len();
    }
    Ok(fused)
}
