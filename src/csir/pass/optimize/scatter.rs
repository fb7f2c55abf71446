//! Gives each element of an array that has only constant indexes a variable of its own.

use crate::csir::pass::budget::Budget;
use crate::csir::pass::outline::is_variable;
use crate::csir::pass::rewrite::rewrite;
use crate::csir::{Error, GlobalId, Module, Op, TypeId, Value};
use crate::mem::{Index, List, hash_of};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Indexes {
    None,
    Constant,
    Variable,
}

/// Gives whether anything has changed.
#[inline(never)]
pub(super) fn scatter(module: &mut Module, budget: &Budget) -> Result<bool, Error> {
    let mut indexes = List::filled(module.scratch(), module.globals().len(), Indexes::None)?;
    for inst in module.code.insts.iter().filter(|inst| inst.op == Op::Access) {
        let &[array, index] = module.code.operands(inst) else { continue };
        let Some(array) = array.as_global().filter(|&array| is_variable(module, array)) else { continue };
        let is_constant = index.as_constant().is_some() && indexes[array.index()] != Indexes::Variable;
        indexes[array.index()] = if is_constant { Indexes::Constant } else { Indexes::Variable };
    }
    if !indexes.contains(&Indexes::Constant) {
        return Ok(false);
    }
    let mut elements: Index<([Value; 2], Value)> = Index::new(module.scratch());
    let is_scattered = |array: GlobalId| indexes[array.index()] == Indexes::Constant;
    rewrite(module, budget, &mut |out, at| {
        let element = match (out.old.op(at), out.old.operands_at(at)) {
            (Op::Access, &[array, index]) if array.as_global().is_some_and(is_scattered) => [array, index],
            _ => return out.copy(at),
        };
        let hash = hash_of(&element);
        let variable = match elements.find(hash, |(known, _)| known == element) {
            Some((_, variable)) => variable,
            None => {
                let variable = out.new_variable(out.pointee(out.old.insts[at].ty).unwrap_or(TypeId::VOID))?;
                elements.insert(hash, (element, variable)).map(|()| variable)?
            }
        };
        out.set(at, variable);
        Ok(())
    })?;
    Ok(true)
}
