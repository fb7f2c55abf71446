//! Writes each pure value once: constants are folded, and an operation that is already there is used again.

use crate::csir::pass::outline::position;
use crate::csir::pass::rewrite::Rewriter;
use crate::csir::{Error, InstId, Op, TypeId, Value, eval};
use crate::mem::{Index, List, hash_of};

pub(super) struct Values<'a, 's> {
    pub out: Rewriter<'a, 's>,
    /// The latest instruction of each distinct operation, and the way to find it.
    latest: List<'s, InstId>,
    index: Index<'s, u32>,
    /// Those of them that stand in the open blocks, in order.
    visible: List<'s, InstId>,
}

impl<'a, 's> Values<'a, 's> {
    pub fn new(out: Rewriter<'a, 's>) -> Self {
        let scratch = out.scratch();
        Self { out, latest: List::new(scratch), index: Index::new(scratch), visible: List::new(scratch) }
    }

    /// Forgets the values of a block that has ended, which began at `start` of the new code.
    pub fn leave_block(&mut self, start: usize) {
        self.visible.truncate(self.visible.partition_point(|id| id.index() < start));
    }

    /// The value of a pure operation.
    pub fn intern(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, Error> {
        if let Some(constant) = eval::evaluate(&mut self.out, op, ty, operands)? {
            return Ok(constant);
        }
        let key = (op, ty, self.out.is_exact(op, ty), operands);
        let hash = hash_of(&key);
        let entry = self.index.find(hash, |entry| {
            let id = self.latest[entry as usize];
            let inst = self.out.inst(id);
            (inst.op, inst.ty, inst.exact, self.out.operands(id)) == key
        });
        let latest = entry.map(|entry| self.latest[entry as usize]);
        if let Some(id) = latest.filter(|id| self.visible.binary_search(id).is_ok()) {
            return Ok(id.into());
        }
        let id = InstId(self.out.inst_count() as u32);
        self.out.emit(op, ty, operands)?;
        self.visible.push(id)?;
        match entry {
            Some(entry) => self.latest[entry as usize] = id,
            None => {
                self.index.insert(hash, self.latest.len() as u32)?;
                self.latest.push(id)?;
            }
        }
        Ok(id.into())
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
