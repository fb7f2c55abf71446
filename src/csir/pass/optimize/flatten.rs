//! Turns a small `If` into straight code: both blocks run, and each store selects between the new value and the old.

use crate::csir::pass::budget::Budget;
use crate::csir::pass::outline::{is_control, is_pinned};
use crate::csir::pass::rewrite::rewrite;
use crate::csir::pass::term::Sheet;
use crate::csir::{Code, Error, Module, Op, Value};
use crate::mem::List;

/// The most that both blocks may cost together, in cheap operations on one scalar.
const FLAT_COST: u32 = 24;

/// Gives whether anything has changed.
#[inline(never)]
pub(super) fn flatten(module: &mut Module, budget: &Budget) -> Result<bool, Error> {
    let code = &module.code;
    let mut small = List::new(module.scratch());
    // The latest `If` and its cost so far, while it may still be small.
    let mut candidate = None;
    for at in 0..code.insts.len() {
        candidate = match (code.op(at), candidate) {
            (Op::If, _) => Some((at, 0)),
            (Op::End, Some((start, _))) => small.push(start).map(|()| None)?,
            (_, Some((start, spent))) => {
                cost(module, code, at).map(|cost| (start, spent + cost)).filter(|&(_, spent)| spent <= FLAT_COST)
            }
            _ => None,
        };
    }
    if small.is_empty() {
        return Ok(false);
    }
    // The condition of the `If` that is being flattened, and whether its then block is in hand.
    let mut branch: Option<(Value, bool)> = None;
    rewrite(module, budget, &mut |out, at| {
        match (out.old.op(at), branch) {
            (Op::If, _) if small.binary_search(&at).is_ok() => branch = Some((out.operand(at, 0), true)),
            (Op::ExitIf, Some(_)) => {}
            (Op::Else, Some((condition, _))) => branch = Some((condition, false)),
            (Op::End, Some(_)) => branch = None,
            (Op::Store, Some((condition, is_then))) => {
                let (variable, new) = (out.operand(at, 0), out.operand(at, 1));
                let old = out.load(variable)?;
                let (sheet, [yes, no]) = (Sheet::new(out), if is_then { [new, old] } else { [old, new] });
                let value = sheet.term(condition).select(sheet.term(yes), sheet.term(no)).finish()?;
                out.store(variable, value)?;
            }
            _ => out.copy(at)?,
        }
        Ok(())
    })?;
    Ok(true)
}

/// What it costs to run an instruction whether or not its block is chosen, if that can be done.
fn cost(module: &Module, code: &Code, at: usize) -> Option<u32> {
    use Op::*;
    let (inst, operands) = (code.insts[at], code.operands_at(at));
    let width = |ty| module.word_count(ty);
    Some(match inst.op {
        ExitIf | Else | Access | Construct | Splat | Extract | Swizzle | Bitcast => 0,
        Store => operands[0].as_global().map(|_| width(module.type_of(operands[1])))?,
        Load => match code.definition(operands[0]) {
            Some((_, &[_, index])) if index.as_constant().is_none() => 4 * width(inst.ty),
            _ => 0,
        },
        Dot => width(module.type_of(operands[0])),
        Divide | Rem | Sqrt | InverseSqrt => 4 * width(inst.ty),
        Exp2 | Log2 | Sin | Cos => 10 * width(inst.ty),
        Power => 20 * width(inst.ty),
        op if op == Discard || is_control(op) || is_pinned(op) => return None,
        _ => width(inst.ty),
    })
}
