//! Moves each value out of the loops that do not change it.

use crate::csir::pass::budget::Budget;
use crate::csir::pass::outline::{is_control, is_pinned, is_variable, position};
use crate::csir::pass::rewrite::rewrite;
use crate::csir::{Error, Module, Op};
use crate::mem::List;

/// Gives whether anything has changed.
#[inline(never)]
pub(super) fn hoist(module: &mut Module, budget: &Budget) -> Result<bool, Error> {
    let (code, scratch) = (&module.code, module.scratch());
    // How many loops will be around each instruction, and whether that is fewer than now.
    let mut depths = List::filled(scratch, code.insts.len(), 0_u32)?;
    let mut is_moved = List::filled(scratch, code.insts.len(), false)?;
    // Each loop, with an instruction that goes before it.
    let mut moves = List::new(scratch);
    let mut loops = List::new(scratch);
    for at in 0..code.insts.len() {
        let op = code.op(at);
        let is_fixed = is_control(op)
            || is_pinned(op)
            || matches!(op, Op::Store | Op::Discard)
            || code.accessed_by(Op::Load, at).is_some_and(|root| is_variable(module, root));
        let deepest_operand =
            code.operands_at(at).iter().filter_map(|&value| position(value)).map(|at| depths[at]).max();
        depths[at] = if is_fixed { loops.len() as u32 } else { deepest_operand.unwrap_or(0) };
        if let Some(&outermost_left) = loops.get(depths[at] as usize) {
            is_moved[at] = true;
            moves.push((outermost_left, at as u32))?;
        }
        match op {
            Op::Loop => loops.push(at as u32)?,
            Op::Continuing => drop(loops.pop()),
            _ => {}
        }
    }
    if moves.is_empty() {
        return Ok(false);
    }
    moves.sort_unstable();
    let mut moves = moves.iter().peekable();
    rewrite(module, budget, &mut |out, at| {
        while let Some(&(_, moved)) = moves.next_if(|&&(before, _)| before as usize == at) {
            out.copy(moved as usize)?;
        }
        if is_moved[at] { Ok(()) } else { out.copy(at) }
    })?;
    Ok(true)
}
