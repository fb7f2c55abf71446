//! Writes each pure value once: constants are folded, and an operation that is already there is used again.

use crate::csir::pass::outline::{Link, position};
use crate::csir::pass::rewrite::Rewriter;
use crate::csir::{Error, InstId, Op, TypeId, Value, eval};
use crate::mem::{List, hash_of};

/// How many places of the table an operation may take. Where all are taken, it pushes another out.
const PLACES: usize = 8;

pub(super) struct Values<'a, 's> {
    pub out: Rewriter<'a, 's>,
    /// The pure instructions, by hash. It never grows, since this walk is where a link needs the most memory.
    table: List<'s, Link>,
    /// Those that stand in the open blocks, in order.
    visible: List<'s, u32>,
}

impl<'a, 's> Values<'a, 's> {
    pub fn new(out: Rewriter<'a, 's>) -> Result<Self, Error> {
        let table = List::filled(out.scratch(), out.old.insts.len() * 3 / 2 + PLACES, Link::NONE)?;
        Ok(Self { table, visible: List::new(out.scratch()), out })
    }

    /// Forgets the values of a block that has ended, which began at `start` of the new code.
    pub fn leave_block(&mut self, start: u32) {
        self.visible.truncate(self.visible.partition_point(|&at| at < start));
    }

    /// The value of a pure operation.
    pub fn intern(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, Error> {
        if let Some(constant) = eval::evaluate(&mut self.out, op, ty, operands)? {
            return Ok(constant);
        }
        let (code, key) = (&self.out.code, (op, ty, self.out.is_exact(op, ty), operands));
        let is_same = |at: usize| (code.op(at), code.insts[at].ty, code.insts[at].exact, code.operands_at(at)) == key;
        let first = hash_of(&key) as usize % (self.table.len() - PLACES + 1);
        let place = (first..first + PLACES).find(|&place| self.table[place].get().is_none_or(is_same));
        let known = place.and_then(|place| self.table[place].get()).map(|at| at as u32);
        if let Some(at) = known.filter(|at| self.visible.binary_search(at).is_ok()) {
            return Ok(InstId(at).into());
        }
        self.table[place.unwrap_or(first)] = Link::to(code.insts.len());
        self.visible.push(code.insts.len() as u32)?;
        self.out.emit(op, ty, operands)
    }

    /// The operands of `value`, if `op` gives it and takes `N`.
    pub fn operands<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        position(value)
            .filter(|&at| self.out.code.op(at) == op)
            .and_then(|at| self.out.code.operands_at(at).try_into().ok())
    }

    /// The word in every component of `value`, if it is such a constant.
    pub fn word(&self, value: Value) -> Option<u32> {
        let (&first, rest) = self.out.words_of(value)?.split_first()?;
        rest.iter().all(|&word| word == first).then_some(first)
    }

    /// The constant with `word` in every component.
    pub fn repeated(&mut self, ty: TypeId, word: u32) -> Result<Value, Error> {
        let count = self.out.word_count(ty) as usize;
        self.out.constant(ty, &[word; 4][..count])
    }
}
