//! Makes every loop end: those that are not known to end soon share one counter of rounds.

use super::budget::Budget;
use super::induction::Induction;
use super::rewrite::{Rewriter, rewrite};
use super::term::Sheet;
use crate::csir::{BuiltIn, Error, Global, Module, Name, Op, Scalar, Space, TypeId, Value};
use crate::mem::List;

/// Lets the counted loops of an invocation run `rounds` times together. After that each runs its body once, and the
/// shader `reports` that in an output. A loop that is sure to get there is refused.
///
/// Gives about the most instructions that an invocation can then run.
#[inline(never)]
pub(super) fn count_rounds(module: &mut Module, budget: &Budget, rounds: u32, reports: bool) -> Result<u64, Error> {
    if !module.code.insts.iter().any(|inst| inst.op == Op::Continue) {
        return Ok(module.inst_count() as u64);
    }
    let Survey { counted, most_steps } = survey(module, budget, rounds)?;
    if counted.is_empty() {
        return Ok(most_steps);
    }
    let counter = module.add_global(Global::new(Name::NONE, Space::Private, TypeId::INT))?.into();
    // What the counter held at the first `Discard`, or 0. Nothing that a fragment does after that is seen.
    let mut at_discard = None;
    rewrite(module, budget, &mut |out, at| {
        if at == 0 {
            // The round that empties the counter is one too many.
            let start = out.int(rounds.cast_signed() + 1)?;
            out.store(counter, start)?;
        }
        match out.old.op(at) {
            Op::Continue if counted.binary_search(&at).is_ok() => count_round(out, counter, None)?,
            Op::Discard if reports => {
                let noted = at_discard.map_or_else(|| out.new_variable(TypeId::INT), Ok)?;
                at_discard = Some(noted);
                let left = greater_of(out, counter, noted)?;
                out.store(noted, left)?;
            }
            Op::Return if reports => report(out, counter, at_discard)?,
            _ => {}
        }
        out.copy(at)
    })?;
    Ok(most_steps)
}

fn greater_of(out: &mut Rewriter, first: Value, second: Value) -> Result<Value, Error> {
    let (first, second) = (out.load(first)?, out.load(second)?);
    let sheet = Sheet::new(out);
    sheet.term(first).max(sheet.term(second)).finish()
}

fn report(out: &mut Rewriter, counter: Value, at_discard: Option<Value>) -> Result<(), Error> {
    let left = match at_discard {
        Some(noted) => greater_of(out, counter, noted)?,
        None => out.load(counter)?,
    };
    let sheet = Sheet::new(out);
    let is_spent = sheet.term(left).less(1);
    let flag = is_spent.select(is_spent.constant(Scalar::Uint, 1), is_spent.constant(Scalar::Uint, 0)).finish()?;
    let output = Global::new(Name::NONE, Space::Output, TypeId::UINT);
    let output = out.add_global(Global { built_in: Some(BuiltIn::LoopOverrun), ..output })?;
    out.store(output.into(), flag)
}

/// Takes a round from `counter`, and leaves the loop, which gives `value`, if none is left.
pub(super) fn count_round(out: &mut Rewriter, counter: Value, value: Option<Value>) -> Result<(), Error> {
    let before = out.load(counter)?;
    let sheet = Sheet::new(out);
    let left = sheet.term(before) - 1;
    let (left, is_spent) = (left.finish()?, left.less(1).finish()?);
    out.store(counter, left)?;
    out.exit_loop_if(is_spent, value)
}

struct Survey<'s> {
    /// The `Continue` of each loop that needs the counter, in order.
    counted: List<'s, usize>,
    most_steps: u64,
}

/// How often the body of a loop can start.
#[derive(Clone, Copy)]
struct Starts {
    /// Without taking a round from the counter.
    free: u32,
    /// Whether it, or a loop around it, goes on by the counter too.
    is_counted: bool,
    /// In every invocation, at least.
    sure: u32,
}

/// Chooses the loops that share a counter of `rounds`. The others run at most as many rounds in all.
fn survey<'s>(module: &Module<'s>, budget: &Budget, rounds: u32) -> Result<Survey<'s>, Error> {
    let induction = Induction::of(module)?;
    let (mut counted, mut open) = (List::new(module.scratch()), List::new(module.scratch()));
    let (mut allowance, mut free_steps, mut longest_counted) = (rounds, 0, 0);
    for (at, inst) in module.code.insts.iter().enumerate() {
        let here = open.last().copied().unwrap_or(Starts { free: 1, is_counted: false, sure: 1 });
        free_steps += u64::from(here.free);
        match inst.op {
            Op::Loop => {
                let (end, mut starts) = (induction.outline.closer(at), here);
                starts.sure = 0;
                let is_sure = here.sure > 0
                    && induction.outline.opener(at).is_none_or(|around| module.code.op(around) == Op::Loop)
                    && induction.has_one_exit(at, budget)?;
                if module.code.op(end - 1) == Op::Continue && !here.is_counted {
                    if let Some(bound) = induction.bound(at, allowance / here.free, budget)? {
                        allowance -= here.free * bound.rounds;
                        starts.free = here.free.saturating_mul(bound.rounds + 1);
                        if is_sure && bound.is_exact {
                            starts.sure = here.sure.saturating_mul(bound.rounds);
                        }
                    } else if is_sure && induction.outlasts(at, rounds / here.sure, budget)? {
                        return Err(Error::Limit { name: "loop_rounds", limit: rounds });
                    } else {
                        starts.is_counted = true;
                        longest_counted = longest_counted.max(end - at);
                    }
                }
                open.push(starts)?;
            }
            Op::Continue if here.is_counted => counted.push(at)?,
            Op::Continuing => drop(open.pop()),
            _ => {}
        }
    }
    Ok(Survey { counted, most_steps: free_steps + u64::from(rounds) * longest_counted as u64 })
}
