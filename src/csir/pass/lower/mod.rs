//! Splits matrices, structs and arrays into their *leaves*, the scalars and vectors that they hold, and expands every
//! operation into primitive ones.
//!
//! An aggregate value becomes a run of leaves, and a pointer a [`Place`]. Neither has an instruction of its own any
//! more, so the rewriter maps each to a literal: its position in the list of its kind.

mod census;
mod interface;
mod memory;
mod place;

use core::ops::Range;

use census::{Census, is_leaf};
use memory::Memory;
use place::{Place, Position};

use super::budget::Budget;
use super::expand::{self, matrix};
use super::outline::is_control;
use super::rewrite::{Rewriter, take_code};
use super::term::Sheet;
use crate::csir::{ConstantId, Error, Module, Op, Scalar, TypeId, Value};
use crate::mem::List;

#[inline(never)]
pub(super) fn lower(module: &mut Module, budget: &Budget, live_outputs: u32) -> Result<(), Error> {
    let (census, scratch) = (Census::of(module)?, module.scratch());
    let mut memory = Memory::new(module, &census, budget)?;
    let old = take_code(module);
    let out = Rewriter::new(module, &old, budget)?;
    let (leaves, places) = (List::new(scratch), List::new(scratch));
    let mut lowering = Lowering { out, census: &census, memory: &mut memory, leaves, places };
    interface::read_inputs(&mut lowering.out, lowering.memory)?;
    while let Some(at) = lowering.out.advance()? {
        if old.op(at) == Op::Return {
            interface::write_outputs(&mut lowering.out, lowering.memory, live_outputs)?;
        }
        lowering.step(at)?;
    }
    Ok(())
}

struct Lowering<'a, 'c, 's> {
    out: Rewriter<'a, 's>,
    census: &'c Census<'s>,
    memory: &'a mut Memory<'c, 's>,
    leaves: List<'s, Value>,
    places: List<'s, Place>,
}

impl Lowering<'_, '_, '_> {
    fn step(&mut self, at: usize) -> Result<(), Error> {
        let (inst, operands) = (self.out.old.insts[at], self.out.old.operands_at(at));
        let types = || operands.iter().map(|&operand| self.out.old_type(operand)).chain([inst.ty]);
        if types().any(|ty| ty.shape().is_some_and(|shape| shape.scalar == Scalar::Double)) {
            return Err(census::DOUBLES);
        }
        let has_aggregate = types().any(|ty| !is_leaf(ty) && self.out.is_data(ty));
        let value = match inst.op {
            op if is_control(op) => return self.out.copy(at),
            // Nothing in the hardened form is shared with another invocation.
            Op::MemoryBarrier | Op::MemoryBarrierBuffer | Op::MemoryBarrierImage => return Ok(()),
            Op::Store => return self.store(operands[0], operands[1]),
            Op::Load => self.load(operands[0], inst.ty)?,
            Op::Access => self.access(operands[0], &operands[1..])?,
            op if has_aggregate => self.aggregate(op, inst.ty, operands)?,
            op => {
                let operands = self.out.operands_of(at);
                expand::operation(&mut self.out, op, inst.ty, &operands)?
            }
        };
        self.out.set(at, value);
        Ok(())
    }

    fn place(&self, pointer: Value) -> Result<Place, Error> {
        match pointer.as_global() {
            Some(global) => self.memory.place_of(&self.out, global),
            None => Ok(self.places[listed_at(self.out.get(pointer))]),
        }
    }

    #[inline(never)]
    fn access(&mut self, base: Value, indexes: &[Value]) -> Result<Value, Error> {
        let mut place = self.place(base)?;
        for &index in indexes {
            let (index, count) = (self.out.get(index), self.out.part_count(place.ty));
            let position = Position::clamped(&mut self.out, index, count)?;
            place = self.memory.part(&mut self.out, place, position)?;
        }
        self.places.push(place)?;
        Ok(Value::literal(self.places.len() as u32 - 1))
    }

    #[inline(never)]
    fn load(&mut self, pointer: Value, ty: TypeId) -> Result<Value, Error> {
        if self.out.is_handle(ty) {
            return self.out.load(pointer);
        }
        let (place, start) = (self.place(pointer)?, self.leaves.len());
        self.memory.for_each_leaf(&mut self.out, place, &mut |out, memory, leaf| {
            Ok(self.leaves.push(memory.load(out, leaf)?)?)
        })?;
        Ok(self.value_from(start, ty))
    }

    #[inline(never)]
    fn store(&mut self, pointer: Value, value: Value) -> Result<(), Error> {
        let (place, kept) = (self.place(pointer)?, self.leaves.len());
        if self.memory.is_table(&self.out, place.root) {
            return Ok(());
        }
        let mut next = self.leaves_of(value)?.start;
        self.memory.for_each_leaf(&mut self.out, place, &mut |out, memory, leaf| {
            next += 1;
            memory.store(out, leaf, self.leaves[next - 1])
        })?;
        self.leaves.truncate(kept);
        Ok(())
    }

    /// What stands for the value of type `ty` whose leaves are the last ones, from `start` on.
    fn value_from(&mut self, start: usize, ty: TypeId) -> Value {
        let leaf = if is_leaf(ty) { self.leaves.pop() } else { None };
        leaf.unwrap_or(Value::literal(start as u32))
    }

    /// Where the leaves of an old operand are listed.
    fn leaves_of(&mut self, old: Value) -> Result<Range<usize>, Error> {
        let (ty, value, mut start) = (self.out.old_type(old), self.out.get(old), self.leaves.len());
        match value.as_constant() {
            _ if is_leaf(ty) => self.leaves.push(value)?,
            Some(constant) => self.split_constant(constant)?,
            None => start = listed_at(value),
        }
        Ok(start..start + self.census.of_type(ty).leaves as usize)
    }

    fn split_constant(&mut self, constant: ConstantId) -> Result<(), Error> {
        let mut pending = List::filled(self.out.scratch(), 1, self.out.constant_type(constant))?;
        let mut start = 0;
        while let Some(ty) = pending.pop() {
            self.out.budget.spend(1)?;
            if is_leaf(ty) {
                let (mut words, count) = ([0; 4], census::leaf_shape(ty)?.rows.into());
                words[..count].copy_from_slice(&self.out.constant_words(constant)[start..][..count]);
                start += count;
                self.leaves.push(self.out.constant(ty, &words[..count])?)?;
            } else {
                pending.extend((0..self.out.part_count(ty)).rev().filter_map(|part| self.out.part_type(ty, part)))?;
            }
        }
        Ok(())
    }

    /// Appends a copy of some leaves.
    fn repeat(&mut self, leaves: Range<usize>) -> Result<(), Error> {
        self.out.budget.spend(leaves.len())?;
        leaves.into_iter().try_for_each(|leaf| Ok(self.leaves.push(self.leaves[leaf])?))
    }

    /// An operation that takes or gives an aggregate.
    #[inline(never)]
    fn aggregate(&mut self, op: Op, ty: TypeId, operands: &[Value]) -> Result<Value, Error> {
        let mut parts = List::with_capacity(self.out.scratch(), operands.len())?;
        for &operand in operands.iter().take_while(|operand| operand.as_literal().is_none()) {
            parts.push(self.leaves_of(operand)?)?;
        }
        let (first, last, start) = (parts[0].clone(), parts[parts.len() - 1].clone(), self.leaves.len());
        let (path, whole) = (&operands[parts.len()..], self.out.old_type(operands[0]));
        let (before, component) = self.census.locate(&self.out, whole, path);
        match (op, component) {
            (Op::Construct, _) => parts.iter().try_for_each(|part| self.repeat(part.clone()))?,
            (Op::Extract, None) if is_leaf(ty) => return Ok(self.leaves[first.start + before]),
            (Op::Extract, None) => return Ok(Value::literal((first.start + before) as u32)),
            (Op::Extract, Some(component)) => {
                return self.out.emit(op, ty, &[self.leaves[first.start + before], component]);
            }
            (Op::Insert, None) => {
                self.repeat(first)?;
                self.leaves.copy_within(last, start + before);
            }
            (Op::Insert, Some(component)) => {
                self.repeat(first)?;
                let operands @ [vector, ..] = [self.leaves[start + before], self.leaves[last.start], component];
                let ty = self.out.type_of(vector);
                self.leaves[start + before] = expand::operation(&mut self.out, op, ty, &operands)?;
            }
            (Op::Select, _) => {
                for (yes, no) in parts[1].clone().zip(last) {
                    let operands @ [_, yes, _] = [first.start, yes, no].map(|leaf| self.leaves[leaf]);
                    let ty = self.out.type_of(yes);
                    self.leaves.push(expand::operation(&mut self.out, op, ty, &operands)?)?;
                }
            }
            _ => self.compute(op, first, last)?,
        }
        Ok(self.value_from(start, ty))
    }

    /// Appends the leaves that linear algebra, or an operation with two results, gives.
    #[inline(never)]
    fn compute(&mut self, op: Op, first: Range<usize>, last: Range<usize>) -> Result<(), Error> {
        let sheet = Sheet::new(&mut self.out);
        let [a, b] = [first, last].map(|leaves| {
            self.leaves[leaves].iter().take(4).map(|&leaf| sheet.term(leaf)).collect::<matrix::Columns>()
        });
        let results = match op {
            Op::AddCarry | Op::SubtractBorrow | Op::MultiplyExtended | Op::Frexp => {
                matrix::Columns::from_array(expand::pair(op, a[0], b[0]))
            }
            _ => matrix::expand(op, &a, &b).ok_or(Error::Unsupported(op.name()))?,
        };
        results.iter().try_for_each(|result| Ok(self.leaves.push(result.finish()?)?))
    }
}

fn listed_at(stand_in: Value) -> usize {
    stand_in.as_literal().unwrap_or(0) as usize
}
