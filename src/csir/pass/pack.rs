//! Makes the varyings of lowered code share slots, where they are too many to have one each.

use super::budget::Budget;
use super::rewrite::{Rewriter, rewrite};
use super::term::{Sheet, Term};
use crate::csir::{Error, Global, Interpolation, Module, Name, Op, Sampling, Scalar, Space, Stage, TypeId, Value};
use crate::limits::MAX_VARYINGS;
use crate::mem::List;

/// Where a scalar or vector varying goes. All that share a slot vary alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackedLeaf {
    pub slot: u8,
    pub first_component: u8,
    pub interpolation: Interpolation,
    pub sampling: Sampling,
}

impl PackedLeaf {
    /// Flat numbers of any kind travel as their bits.
    fn carrier(self) -> Scalar {
        if self.interpolation == Interpolation::Flat { Scalar::Uint } else { Scalar::Float }
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    global: Option<Value>,
    /// What the vertex shader has stored.
    components: [Option<Value>; 4],
}

#[inline(never)]
pub(super) fn pack(module: &mut Module, budget: &Budget, packing: &[PackedLeaf]) -> Result<(), Error> {
    let space = if module.stage() == Stage::Vertex { Space::Output } else { Space::Input };
    let mut slots = List::filled(module.scratch(), MAX_VARYINGS, Slot::default())?;
    rewrite(module, budget, &mut |out, at| {
        if out.old.op(at) == Op::Return && space == Space::Output {
            slots.iter().try_for_each(|slot| store_slot(out, slot))?;
        }
        let varying = out.old.operands_at(at).first().and_then(|pointer| pointer.as_global());
        let varying = varying.map(|id| *out.global(id)).filter(|global| global.space == space);
        let place = varying.and_then(|global| packing.get(global.location? as usize));
        let (Some(varying), Some(&place)) = (varying, place) else { return out.copy(at) };
        let shape = varying.ty.shape().ok_or(Error::Unsupported("a varying that is not lowered"))?;
        let slot = &mut slots[usize::from(place.slot)];
        let global = match slot.global {
            Some(global) => global,
            None => *slot.global.insert(declare_slot(out, space, place)?),
        };
        let components = &[0, 1, 2, 3][place.first_component.into()..][..shape.rows.into()];
        if space == Space::Input {
            let whole = out.load(global)?;
            let value = Sheet::new(out).term(whole).pick(components).bitcast(shape.scalar).finish()?;
            out.set(at, value);
            return Ok(());
        }
        let stored = out.operand(at, 1);
        let sheet = Sheet::new(out);
        let carried = sheet.term(stored).bitcast(place.carrier());
        for (row, &component) in (0..).zip(components) {
            slot.components[usize::from(component)] = Some(carried.at(row).finish()?);
        }
        Ok(())
    })
}

fn declare_slot(module: &mut Module, space: Space, place: PackedLeaf) -> Result<Value, Error> {
    let mut global = Global::new(Name::NONE, space, TypeId::vector(place.carrier(), 4));
    global.location = Some(place.slot.into());
    global.interpolation = place.interpolation;
    global.sampling = place.sampling;
    module.add_global(global).map(Value::from)
}

fn store_slot(out: &mut Rewriter, slot: &Slot) -> Result<(), Error> {
    let (Some(global), Some(&any)) = (slot.global, slot.components.iter().flatten().next()) else { return Ok(()) };
    let sheet = Sheet::new(out);
    let zero = sheet.term(any).like(0);
    let component = |row: u8| slot.components[usize::from(row)].map_or(zero, |value| sheet.term(value));
    let whole = Term::gather(4, &component).finish()?;
    out.store(global, whole)
}
