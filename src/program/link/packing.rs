//! Fitting varyings that are too many for a slot each into fewer slots.

use super::{Stop, Unit};
use crate::csir::pass::PackedLeaf;
use crate::csir::{self, Global, Interpolation, Sampling, TypeId};
use crate::limits::MAX_VARYINGS;
use crate::mem::{List, OutOfMemory};

/// A scalar, a vector or a column of a varying.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    components: u8,
    interpolation: Interpolation,
    sampling: Sampling,
}

/// Appends the leaves of `varying`, in the order of their locations.
pub(super) fn add_leaves(unit: &Unit, varying: &Global, leaves: &mut List<Leaf>) -> Result<(), OutOfMemory> {
    let module = &unit.module;
    let mut pending = List::<(TypeId, _)>::copied(module.scratch(), &[(varying.ty, varying.interpolation)])?;
    while let Some((ty, interpolation)) = pending.pop() {
        if let Some(shape) = ty.shape().filter(|shape| !shape.is_matrix()) {
            let interpolation = if shape.scalar.is_float() { interpolation } else { Interpolation::Flat };
            let sampling = if interpolation == Interpolation::Flat { Sampling::Center } else { varying.sampling };
            leaves.push(Leaf { components: shape.rows, interpolation, sampling })?;
            continue;
        }
        for position in (0..module.part_count(ty)).rev() {
            let member =
                module.members(ty).get(position as usize).filter(|_| interpolation == Interpolation::Perspective);
            let interpolation = member.map_or(interpolation, |member| member.interpolation);
            pending.extend(module.part_type(ty, position).map(|part| (part, interpolation)))?;
        }
    }
    Ok(())
}

/// Puts each leaf, the widest first, into the first slot that has room and varies as it does. Gives nothing if
/// each can have a slot.
///
/// That is at least as tight as the packing in the appendix of GLSL ES. That one ignores how leaves vary, so each kind
/// but the first may start a slot beyond the `limit`.
pub(super) fn pack<'s>(unit: &Unit<'s>, leaves: &[Leaf], limit: u32) -> Result<List<'s, PackedLeaf>, Stop> {
    let scratch = unit.module.scratch();
    if leaves.len() <= limit as usize {
        return Ok(List::new(scratch));
    }
    let (mut slots, mut places) = (List::<Leaf>::new(scratch), List::new(scratch));
    places.extend(leaves.iter().map(|&Leaf { interpolation, sampling, .. }| PackedLeaf {
        slot: 0,
        first_component: 0,
        interpolation,
        sampling,
    }))?;
    let mut kinds = 0;
    for width in (1..=4).rev() {
        for (leaf, place) in leaves.iter().zip(places.iter_mut()).filter(|(leaf, _)| leaf.components == width) {
            let is_alike = |slot: &Leaf| slot.interpolation == leaf.interpolation && slot.sampling == leaf.sampling;
            let found = slots.iter().position(|slot| is_alike(slot) && slot.components + width <= 4);
            let slot = found.unwrap_or(slots.len());
            if found.is_none() {
                kinds += usize::from(!slots.iter().any(is_alike));
                slots.push(Leaf { components: 0, ..*leaf })?;
            }
            place.slot = slot as u8;
            place.first_component = slots[slot].components;
            slots[slot].components += width;
        }
    }
    if slots.len() > MAX_VARYINGS.min(limit as usize + kinds.saturating_sub(1)) {
        return Err(unit.stop(csir::Error::Limit { name: "varyings", limit }));
    }
    Ok(places)
}
