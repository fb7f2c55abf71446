//! Drops what no output and no `Discard` depends on: values, stores, branches and whole loops.

use crate::csir::pass::budget::Budget;
use crate::csir::pass::liveness::Liveness;
use crate::csir::pass::outline::{Link, Outline, is_variable, position};
use crate::csir::pass::rewrite::rewrite;
use crate::csir::{Error, Module, Op, OpKind};
use crate::mem::List;

#[inline(never)]
pub(super) fn sweep(module: &mut Module, budget: &Budget) -> Result<(), Error> {
    let outline = Outline::of(module)?;
    let mut needed = mark(module, &outline, &List::filled(module.scratch(), module.inst_count(), true)?)?;
    let count = |needed: &[bool]| needed.iter().filter(|&&needed| needed).count();
    let before = count(&needed);
    Liveness::solve(module, &mut needed)?;
    if count(&needed) < before {
        needed = mark(module, &outline, &needed)?;
    }
    rewrite(module, budget, &mut |out, at| {
        match out.old.op(at).kind() {
            OpKind::Construct if !needed[at] => out.jump(outline.end(at) + 1),
            OpKind::Instruction if !needed[at] => {}
            _ => out.copy(at)?,
        }
        Ok(())
    })
}

/// Which instructions are needed, if no store but those `allowed` counts.
fn mark<'s>(module: &Module<'s>, outline: &Outline, allowed: &[bool]) -> Result<List<'s, bool>, Error> {
    let (code, scratch) = (&module.code, module.scratch());
    // Chains: from each variable through its stores, and from each loop through its exits.
    let mut stores = List::filled(scratch, module.globals().len(), Link::NONE)?;
    let mut chained = List::filled(scratch, code.insts.len(), Link::NONE)?;
    let (mut pending, mut loops) = (List::new(scratch), List::new(scratch));
    for (at, &allowed) in allowed.iter().enumerate() {
        match (code.op(at), code.accessed_by(Op::Store, at)) {
            (_, Some(_)) if !allowed => {}
            (_, Some(root)) if is_variable(module, root) => {
                chained[at] = core::mem::replace(&mut stores[root.index()], Link::to(at));
            }
            (Op::Store | Op::Discard, _) => pending.push(at as u32)?,
            (Op::Loop, _) => loops.push(at)?,
            (Op::Continuing, _) => drop(loops.pop()),
            (Op::ExitLoop, _) if let Some(&left) = loops.last() => {
                chained[at] = core::mem::replace(&mut chained[left], Link::to(at));
            }
            _ => {}
        }
    }
    let mut needed = List::filled(scratch, code.insts.len(), false)?;
    pending.iter().for_each(|&root| needed[root as usize] = true);
    while let Some(at) = pending.pop().map(|at| at as usize) {
        let loaded = code.accessed_by(Op::Load, at).and_then(|root| stores[root.index()].get());
        let operands = code.operands_at(at).iter().filter_map(|&operand| position(operand));
        for next in operands.chain([outline.opener(at), chained[at].get(), loaded].into_iter().flatten()) {
            if !core::mem::replace(&mut needed[next], true) {
                pending.push(next as u32)?;
            }
        }
    }
    Ok(needed)
}
