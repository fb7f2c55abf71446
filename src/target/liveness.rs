//! Which instructions become part of their users' operands, and how long each value is needed.

use crate::csir::{Error, FunctionId, GlobalId, InstId, Module, Op, Scalar, Value, ValueKind};
use crate::mem::List;

/// Whether a target computes a product inside the sum that uses it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Products {
    Fused,
    Separate,
}

#[derive(Clone, Copy, Default)]
struct Life {
    /// The last instruction that needs the value. For the `End` of a loop, the `Loop` instead.
    until: u32,
    /// Saturates.
    uses: u8,
    /// Whether it is a product that its one user computes.
    fused: bool,
}

pub(super) struct Liveness<'s> {
    values: List<'s, Life>,
    used_globals: List<'s, bool>,
}

impl<'s> Liveness<'s> {
    #[inline(never)]
    pub fn new(module: &Module<'s>, function: FunctionId, products: Products) -> Result<Self, Error> {
        let mut liveness = Self {
            values: List::filled(module.scratch(), module.inst_count(), Life::default())?,
            used_globals: List::filled(module.scratch(), module.globals().len(), false)?,
        };
        liveness.count_uses(module, function)?;
        liveness.find_last_uses(module, function, products)?;
        Ok(liveness)
    }

    /// The last instruction during which the value of `id` must keep its register.
    pub fn last_use(&self, id: InstId) -> usize {
        id.index().max(self.values[id.index()].until as usize)
    }

    pub fn is_used_once(&self, id: InstId) -> bool {
        self.values[id.index()].uses == 1
    }

    pub fn is_fused(&self, id: InstId) -> bool {
        self.values[id.index()].fused
    }

    pub fn is_used(&self, global: GlobalId) -> bool {
        self.used_globals[global.index()]
    }

    fn count_uses(&mut self, module: &Module, function: FunctionId) -> Result<(), Error> {
        let mut constructs = List::new(module.scratch());
        for id in module.body(function) {
            match module.inst(id).op {
                Op::If | Op::Loop => constructs.push(id)?,
                Op::End => {
                    let closed_loop = constructs.pop().filter(|&start| module.inst(start).op == Op::Loop);
                    self.values[id.index()].until = closed_loop.unwrap_or(id).0;
                }
                _ => {}
            }
            for operand in module.operands(id) {
                match operand.kind() {
                    ValueKind::Inst(used) => {
                        let life = &mut self.values[used.index()];
                        life.uses = life.uses.saturating_add(1);
                    }
                    ValueKind::Global(global) => self.used_globals[global.index()] = true,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Goes backwards, so that an instruction that is folded into its users already knows the last of them.
    fn find_last_uses(&mut self, module: &Module, function: FunctionId, products: Products) -> Result<(), Error> {
        let mut loops = List::<(u32, u32)>::new(module.scratch());
        for id in module.body(function).rev() {
            let life = self.values[id.index()];
            match module.inst(id).op {
                Op::End if life.until != id.0 => loops.push((life.until, id.0))?,
                Op::Loop => drop(loops.pop()),
                Op::Add | Op::Subtract if products == Products::Fused => self.fuse_a_product(module, id),
                _ => {}
            }
            let read_at = if life.fused || is_view(module.inst(id).op) { life.until.max(id.0) } else { id.0 };
            for used in module.operands(id).iter().copied().filter_map(Value::as_inst) {
                // Every round of a loop needs what was defined before it.
                let entered_since = loops.get(loops.partition_point(|&(start, _)| start < used.0));
                let until = &mut self.values[used.index()].until;
                *until = read_at.max(*until).max(entered_since.map_or(0, |&(_, end)| end));
            }
        }
        Ok(())
    }

    fn fuse_a_product(&mut self, module: &Module, sum: InstId) {
        let may_contract = |id| {
            let inst = module.inst(id);
            !inst.exact && inst.ty.shape().is_some_and(|shape| shape.scalar == Scalar::Float)
        };
        let mut terms = module.operands(sum).iter().rev().copied().filter_map(Value::as_inst);
        let is_lone_product = |id: InstId| module.inst(id).op == Op::Multiply && self.is_used_once(id);
        if may_contract(sum)
            && let Some(product) = terms.find(|&term| is_lone_product(term) && may_contract(term))
        {
            self.values[product.index()].fused = true;
        }
    }
}

/// Whether the users of such an instruction may read the registers of its operands.
fn is_view(op: Op) -> bool {
    matches!(op, Op::Swizzle | Op::Extract | Op::Splat | Op::Bitcast | Op::Negate | Op::Access)
}
