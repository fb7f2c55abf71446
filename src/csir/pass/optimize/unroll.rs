//! Unrolls innermost loops whose rounds are known.

use core::ops::Range;

use crate::csir::pass::budget::Budget;
use crate::csir::pass::induction::Induction;
use crate::csir::pass::rewrite::{Rewriter, rewrite};
use crate::csir::{Error, Module, Op};
use crate::mem::List;

/// Which loops are unrolled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::csir::pass) enum Unrolling {
    /// Those that stay small.
    Small,
    /// As many as the limit on instructions allows.
    All,
}

const SMALL_ROUNDS: u32 = 16;
const SMALL_LENGTH: usize = 512;

/// The instructions that unrolling may bring a shader to, for each KiB of scratch memory.
const LENGTH_PER_KIB: usize = 3;

/// A loop whose body is `head`, the exit, and `tail`.
struct Plan {
    head: Range<usize>,
    tail: Range<usize>,
    rounds: u32,
    end: usize,
}

/// Gives whether anything has changed.
#[inline(never)]
pub(super) fn unroll(module: &mut Module, budget: &Budget, unrolling: Unrolling) -> Result<bool, Error> {
    let plans = plan(module, budget, unrolling)?;
    if plans.is_empty() {
        return Ok(false);
    }
    let copy = |out: &mut Rewriter, part: &Range<usize>| {
        out.budget.spend(part.len())?;
        part.clone().try_for_each(|at| out.copy(at))
    };
    rewrite(module, budget, &mut |out, at| {
        let Ok(found) = plans.binary_search_by_key(&(at + 1), |plan| plan.head.start) else { return out.copy(at) };
        let Plan { head, tail, rounds, end } = &plans[found];
        (0..*rounds).try_for_each(|_| copy(out, head).and_then(|()| copy(out, tail)))?;
        out.jump(end + 1);
        copy(out, head)
    })?;
    Ok(true)
}

#[inline(never)]
fn plan<'s>(module: &Module<'s>, budget: &Budget, unrolling: Unrolling) -> Result<List<'s, Plan>, Error> {
    let (code, limits, induction) = (&module.code, budget.limits, Induction::of(module)?);
    let longest = limits.instructions as usize;
    let (most_rounds, most_each, most_in_all) = match unrolling {
        Unrolling::Small => {
            (SMALL_ROUNDS, SMALL_LENGTH, (limits.scratch_kib as usize * LENGTH_PER_KIB).min(longest / 8))
        }
        Unrolling::All => (limits.instructions, longest, longest),
    };
    let mut room = most_in_all.saturating_sub(code.insts.len());
    let mut plans = List::new(module.scratch());
    // The latest loop, until another starts or ends, and how many exits it has.
    let mut innermost = None;
    for at in 0..code.insts.len() {
        match (code.op(at), &mut innermost) {
            (Op::Loop, _) => innermost = Some((at, 0)),
            (Op::ExitLoop, Some((_, exits))) => *exits += 1,
            (Op::Continuing, _) => {
                let Some((start, 1)) = innermost.take() else { continue };
                let (last, end) = (at - 1, induction.outline.end(start));
                if code.op(last) == Op::ExitLoop {
                    plans.push(Plan { head: start + 1..last, tail: last..last, rounds: 0, end })?;
                    continue;
                }
                let most = (room.min(most_each) / (at - start)).min(most_rounds.min(limits.loop_rounds) as usize);
                let Some(bound) = induction.bound(start, most as u32, budget)? else { continue };
                let after_test = induction.outline.end(bound.test) + 1;
                let only_exits = after_test - bound.test == [Op::If, Op::ExitIf, Op::Else, Op::ExitLoop, Op::End].len();
                if bound.is_exact && only_exits {
                    room -= bound.rounds as usize * (at - start);
                    plans.push(Plan {
                        head: start + 1..bound.test,
                        tail: after_test..last,
                        rounds: bound.rounds,
                        end,
                    })?;
                }
            }
            _ => {}
        }
    }
    Ok(plans)
}
