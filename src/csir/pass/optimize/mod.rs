//! The optimiser, which works on lowered code.
//!
//! Guards are plain arithmetic by now, and no rule draws conclusions from the branch that it is in. So any operation
//! is safe wherever its operands are known, and may be moved or run when it was not asked for.

mod algebra;
mod flatten;
mod forward;
mod hoist;
mod scatter;
mod shuffle;
mod simplify;
mod sweep;
mod unroll;
mod values;

pub(super) use unroll::Unrolling;

use super::budget::Budget;
use crate::csir::{Error, Module, Op};

/// Each round works on the innermost loops and branches, so this is how deep the optimiser gets.
const ROUNDS: usize = 8;

pub(super) fn optimize(module: &mut Module, budget: &Budget, unrolling: Unrolling) -> Result<(), Error> {
    let has = |module: &Module, op| module.code.insts.iter().any(|inst| inst.op == op);
    scatter::scatter(module, budget)?;
    tidy(module, budget)?;
    for _ in 0..ROUNDS {
        if !budget.is_ample() {
            return Ok(());
        }
        let mut changed = scatter::scatter(module, budget)?;
        changed |= has(module, Op::Loop) && unroll::unroll(module, budget, unrolling)?;
        changed |= has(module, Op::If) && flatten::flatten(module, budget)?;
        if !changed {
            break;
        }
        tidy(module, budget)?;
    }
    if budget.is_ample() && has(module, Op::Continue) && hoist::hoist(module, budget)? {
        tidy(module, budget)?;
    }
    Ok(())
}

fn tidy(module: &mut Module, budget: &Budget) -> Result<(), Error> {
    simplify::simplify(module, budget)?;
    sweep::sweep(module, budget)
}
