//! Guards that cost nothing in version 1, whose reciprocal and inverse root give 0 where they have no value.

use crate::csir::{InstId, Module, Op, Value};

/// A `Select` between 0 and a value that is 0 in a file wherever the guard would choose 0.
#[derive(Clone, Copy)]
pub(super) struct IdleGuard {
    pub condition: InstId,
    pub value: Value,
}

impl IdleGuard {
    pub fn of(module: &Module, id: InstId) -> Option<Self> {
        let parts = |value: Value| value.as_inst().map(|id| (module.inst(id).op, module.operands(id)));
        let is_zero = |value| module.words_of(value).is_some_and(|words| words.iter().all(|&word| word == 0));
        let (Op::Select, &[condition, chosen, otherwise]) = parts(id.into())? else { return None };
        let (test, &[tested, bound]) = parts(condition)? else { return None };
        let (value, guarded_op, fallback) = match test {
            Op::Equal => (otherwise, Op::Divide, chosen),
            Op::NotEqual => (chosen, Op::Divide, otherwise),
            Op::Greater => (chosen, Op::InverseSqrt, otherwise),
            _ => return None,
        };
        let is_guarded =
            parts(value).is_some_and(|(op, operands)| op == guarded_op && operands.last() == Some(&tested));
        (is_guarded && is_zero(bound) && is_zero(fallback)).then_some(Self { condition: condition.as_inst()?, value })
    }
}
