//! Proves how often a loop can run.
//!
//! A loop has a bound if every round tests a counter against a constant and steps it by a constant, nothing else in the
//! loop stores to the counter, and it starts from a constant. The bound is then found by running just the counter.

use core::cell::Cell;

use super::budget::Budget;
use super::outline::{Link, Outline, position};
use crate::csir::eval::{self, Operand};
use crate::csir::{Error, GlobalId, Module, Op, Scalar, Shape, TypeId, Value};
use crate::mem::List;

/// The most conditions of one test, joined by `And`, `Or` and `Not`, that are looked at.
const CONDITIONS: usize = 8;

/// The rounds that counters may run in vain, in all. After those, no loop of more than [`SHORT_LOOP`] rounds is proven.
const FUTILE_ROUNDS: u32 = 1 << 16;
const SHORT_LOOP: u32 = 256;

/// The most rounds that a counter runs to prove its loop too long.
const LONGEST_PROOF: u32 = 1 << 20;

/// An `If` that leaves its loop where its condition is `exits_on`.
struct Test {
    at: usize,
    exits_on: bool,
}

/// What is proven of a loop.
#[derive(Clone, Copy)]
pub(super) struct Bound {
    /// The most rounds that reach the end of the body.
    pub rounds: u32,
    /// The `If` that leaves the loop in the round after those.
    pub test: usize,
    /// Whether nothing but the counter decides that `If`.
    pub is_exact: bool,
}

pub(super) struct Induction<'m, 's> {
    module: &'m Module<'s>,
    pub outline: Outline<'s>,
    /// For each `Load` and `Store` of a variable, the last store to it before.
    previous_store: List<'s, Link>,
    /// For each store, the next one to the same variable.
    next_store: List<'s, Link>,
    futile_rounds_left: Cell<u32>,
}

/// A variable that a loop steps.
#[derive(Clone, Copy)]
struct Counter {
    shape: Shape,
    start: u32,
    op: Op,
    step: u32,
    /// Whether the test sees it after the step of its round.
    is_stepped_first: bool,
}

impl<'m, 's> Induction<'m, 's> {
    pub fn of(module: &'m Module<'s>) -> Result<Self, Error> {
        let links = |length| List::filled(module.scratch(), length, Link::NONE);
        let (mut previous_store, mut next_store) = (links(module.inst_count())?, links(module.inst_count())?);
        let mut last_store = links(module.globals().len())?;
        for (at, inst) in module.code.insts.iter().enumerate() {
            let Some(variable) = module.code.operands(inst).first().and_then(|first| first.as_global()) else {
                continue;
            };
            previous_store[at] = last_store[variable.index()];
            if inst.op == Op::Store {
                previous_store[at].get().inspect(|&previous| next_store[previous] = Link::to(at));
                last_store[variable.index()] = Link::to(at);
            }
        }
        Ok(Self {
            module,
            outline: Outline::of(module)?,
            previous_store,
            next_store,
            futile_rounds_left: Cell::new(FUTILE_ROUNDS),
        })
    }

    /// The bound of the loop at `start`, if it has one of at most `most` rounds.
    pub fn bound(&self, start: usize, most: u32, budget: &Budget) -> Result<Option<Bound>, Error> {
        for Test { at, exits_on } in self.tests(start) {
            if let Some(bound) = self.bound_by(start, at, exits_on, most, budget)? {
                return Ok(Some(bound));
            }
        }
        Ok(None)
    }

    /// Whether the loop at `start` is left in one place alone, counting a `Discard` as one.
    pub fn has_one_exit(&self, start: usize, budget: &Budget) -> Result<bool, Error> {
        let body = start + 1..self.outline.closer(start);
        budget.spend(body.len() / 4)?;
        let (mut inner_loops, mut exits) = (0, 0);
        for at in body {
            match self.module.code.op(at) {
                Op::Loop => inner_loops += 1,
                Op::Continuing => inner_loops -= 1,
                Op::ExitLoop if inner_loops == 0 => exits += 1,
                Op::Discard => exits += 1,
                _ => {}
            }
        }
        Ok(exits == 1)
    }

    /// Whether the loop at `start`, which has one exit, is sure to end its body more than `rounds` times.
    pub fn outlasts(&self, start: usize, rounds: u32, budget: &Budget) -> Result<bool, Error> {
        let Some(Test { at, exits_on }) = self.tests(start).next() else { return Ok(false) };
        let code = &self.module.code;
        let (comparison, exits_on) = match code.definition(code.operands_at(at)[0]) {
            Some((Op::Not, &[inner])) => (code.definition(inner), !exits_on),
            other => (other, exits_on),
        };
        let Some((comparison, &[a, b])) = comparison else { return Ok(false) };
        let Some(outcomes) = self.outcomes(start, comparison, [a, b]) else { return Ok(false) };
        if rounds > LONGEST_PROOF || !budget.is_ample() {
            return Ok(false);
        }
        let passed = outcomes.take(rounds as usize + 1).take_while(|&outcome| outcome == Some(!exits_on)).count();
        budget.spend(passed).map(|()| passed > rounds as usize)
    }

    /// The tests that every round of the loop at `start` makes, unless an earlier one has left it.
    fn tests(&self, start: usize) -> impl Iterator<Item = Test> {
        let (code, outline) = (&self.module.code, &self.outline);
        let next = |&at: &usize| Some(if matches!(code.op(at), Op::If | Op::Loop) { outline.end(at) } else { at } + 1);
        let end = outline.closer(start);
        let statements = core::iter::successors(Some(start + 1), next).take_while(move |&at| at < end);
        statements.filter(|&at| code.op(at) == Op::If).filter_map(|at| {
            let exits = [outline.closer(at), outline.end(at)].map(|marker| code.op(marker - 1) == Op::ExitLoop);
            (exits[0] != exits[1]).then_some(Test { at, exits_on: exits[0] })
        })
    }

    /// The bound that the `If` at `test` sets, which leaves the loop where its condition is `exits_on`.
    fn bound_by(
        &self,
        start: usize,
        test: usize,
        exits_on: bool,
        most: u32,
        budget: &Budget,
    ) -> Result<Option<Bound>, Error> {
        let code = &self.module.code;
        let mut conditions = heapless::Vec::<_, CONDITIONS>::from_array([(code.operands_at(test)[0], exits_on, true)]);
        let mut next = 0;
        while let Some(&(condition, exits_on, is_exact)) = conditions.get(next) {
            next += 1;
            match (code.definition(condition), exits_on) {
                (Some((Op::Not, &[inner])), _) => _ = conditions.push((inner, !exits_on, is_exact)),
                (Some((Op::And, &[a, b])), false) | (Some((Op::Or, &[a, b])), true) => {
                    _ = conditions.extend_from_slice(&[(a, exits_on, false), (b, exits_on, false)]);
                }
                (Some((comparison, &[a, b])), _) if budget.is_ample() => {
                    if let Some(outcomes) = self.outcomes(start, comparison, [a, b])
                        && let Some(rounds) = self.rounds_until(outcomes, exits_on, most, budget)?
                    {
                        return Ok(Some(Bound { rounds, test, is_exact }));
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// The rounds before the first of `outcomes` that is `wanted`.
    fn rounds_until(
        &self,
        outcomes: impl Iterator<Item = Option<bool>>,
        wanted: bool,
        most: u32,
        budget: &Budget,
    ) -> Result<Option<u32>, Error> {
        let (most, mut tried) = (most.min(self.futile_rounds_left.get().max(SHORT_LOOP)), 0);
        let rounds = outcomes.take(most as usize + 1).inspect(|_| tried += 1).position(|it| it == Some(wanted));
        if rounds.is_none() {
            self.futile_rounds_left.update(|left| left.saturating_sub(tried));
        }
        budget.spend(tried as usize).map(|()| rounds.map(|rounds| rounds as u32))
    }

    /// What a comparison gives in each round of the loop at `start`, if it is of a counter with a constant.
    fn outcomes(&self, start: usize, comparison: Op, [a, b]: [Value; 2]) -> Option<impl Iterator<Item = Option<bool>>> {
        let counter_first = b.as_constant().is_some();
        let (tested, limit) = if counter_first { (a, b) } else { (b, a) };
        let (counter, limit) = (self.counter(start, tested)?, self.word(limit)?);
        Some(counter.values(comparison, limit).map(move |value| {
            let pair = if counter_first { [value, limit] } else { [limit, value] };
            counter.apply(comparison, TypeId::BOOL, pair).map(|word| word != 0)
        }))
    }

    fn word(&self, constant: Value) -> Option<u32> {
        self.module.words_of(constant).filter(|words| words.len() == 1).map(|words| words[0])
    }

    /// The position of `value` and its variable, if it is loaded from one inside the loop at `start`.
    fn load(&self, start: usize, value: Value) -> Option<(usize, GlobalId)> {
        let (Op::Load, &[pointer]) = self.module.code.definition(value)? else { return None };
        position(value).filter(|&at| at > start).zip(pointer.as_global())
    }

    /// The counter of the loop at `start` that `tested` is, before or after its step.
    fn counter(&self, start: usize, tested: Value) -> Option<Counter> {
        let code = &self.module.code;
        let is_load = self.load(start, tested).is_some();
        let loaded = if is_load { tested } else { *code.definition(tested)?.1.first()? };
        let (seen_at, variable) = self.load(start, loaded)?;
        let previous = self.previous_store[seen_at].get()?;
        let (first, step) = match previous < start {
            true => (previous, self.next_store[previous].get()?),
            false => (self.previous_store[previous].get()?, previous),
        };
        let is_sole_step = self.outline.opener(step) == Some(start)
            && self.next_store[step].get().is_none_or(|next| next > self.outline.end(start));
        let stepped = code.operands_at(step)[1];
        let (op, &[before, by]) = code.definition(stepped)? else { return None };
        let steps_itself = self.load(start, before).is_some_and(|(_, source)| source == variable);
        let starts_once = first < start && self.outline.opener(first) == self.outline.opener(start);
        (is_sole_step && steps_itself && starts_once && (is_load || tested == stepped)).then_some(Counter {
            shape: self.module.type_of(tested).shape().filter(|_| op.is_componentwise())?,
            start: self.word(code.operands_at(first)[1])?,
            op,
            step: self.word(by)?,
            is_stepped_first: !is_load || seen_at > step,
        })
    }
}

impl Counter {
    fn apply(&self, op: Op, result: TypeId, words: [u32; 2]) -> Option<u32> {
        let operands = [&words[..1], &words[1..]].map(|words| Operand { shape: self.shape, words });
        let mut value = [0];
        eval::apply(op, result, &operands, &mut value).map(|()| value[0])
    }

    /// What the test sees in each round, for as long as any machine would agree.
    fn values(self, comparison: Op, limit: u32) -> impl Iterator<Item = u32> {
        let next = move |&value: &u32| {
            let is_sure = self.shape.scalar != Scalar::Float || self.steps_surely(comparison, value, limit);
            self.apply(self.op, self.shape.id(), [value, self.step]).filter(|_| is_sure)
        };
        core::iter::successors(Some(self.start), next).skip(self.is_stepped_first.into())
    }

    /// Whether a float gets nearer to the end of the loop however a machine rounds it or flushes it to zero.
    fn steps_surely(&self, comparison: Op, value: u32, limit: u32) -> bool {
        const LEAST_RELATIVE_STEP: f32 = 1.0 / (1 << 20) as f32;
        let [value, step, limit] = [value, self.step, limit].map(|word| f32::from_bits(word).abs());
        matches!(self.op, Op::Add | Op::Subtract)
            && !matches!(comparison, Op::Equal | Op::NotEqual)
            && step.is_finite()
            && step >= value.max(limit).max(f32::EPSILON) * LEAST_RELATIVE_STEP
    }
}
