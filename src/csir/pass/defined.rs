//! The results that the IR leaves undefined, as [`eval`](crate::csir::eval) defines them.

use super::term::Term;
use crate::csir::{Op, Scalar};

/// An integer `Divide`, `Rem` or `Mod`. A divisor of 0 gives 0, and `i32::MIN / -1` wraps.
pub(super) fn division<'a>(op: Op, dividend: Term<'a>, divisor: Term<'a>) -> Term<'a> {
    let by_zero = divisor.equals(0);
    let traps = match divisor.kind() {
        Scalar::Int => by_zero | dividend.equals(i32::MIN.cast_unsigned()) & divisor.equals(u32::MAX),
        _ => by_zero,
    };
    let safe = traps.select(divisor.like(1), divisor);
    if op == Op::Divide {
        return by_zero.select(dividend.like(0), dividend / safe);
    }
    let remainder = dividend % safe;
    if op == Op::Rem || divisor.kind() == Scalar::Uint {
        return remainder;
    }
    let signs_differ = (remainder ^ safe).less(0) & remainder.with(Op::NotEqual, 0);
    signs_differ.select(remainder + safe, remainder)
}

/// A shift, which counts modulo 32.
pub(super) fn shift<'a>(op: Op, value: Term<'a>, count: Term<'a>) -> Term<'a> {
    value.with(op, count & 31)
}

/// The `int` nearest to `index` that is one of `count` positions.
pub(super) fn index(index: Term, count: u32) -> Term {
    let last = count.saturating_sub(1).min(i32::MAX.cast_unsigned());
    if index.kind() == Scalar::Int { index.max(0).min(last) } else { index.min(last).bitcast(Scalar::Int) }
}
