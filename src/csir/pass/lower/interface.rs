//! Inputs and outputs: each leaf gets a global of its own, which is copied at the start or at the end.

use super::census::{is_leaf, leaf_shape};
use super::memory::{Memory, Use};
use super::place::Place;
use crate::csir::pass::rewrite::Rewriter;
use crate::csir::pass::term::{Sheet, Term};
use crate::csir::{BuiltIn, Dialect, Error, Global, Module, Op, Scalar, Space, TypeId, Value};

/// The kind of number in which a `kind` crosses the interface.
pub(super) fn carrier(dialect: Dialect, kind: Scalar) -> Scalar {
    match kind {
        _ if dialect.carries_only_floats() => Scalar::Float,
        Scalar::Bool => Scalar::Uint,
        _ => kind,
    }
}

/// The `kind` that has come in as `carried`.
pub(super) fn import(carried: Term, kind: Scalar) -> Term {
    if kind == Scalar::Bool { carried.with(Op::NotEqual, 0) } else { carried.convert(kind) }
}

fn export(value: Term, carrier: Scalar) -> Term {
    if value.kind() == Scalar::Bool && carrier != Scalar::Bool {
        let one = if carrier == Scalar::Float { 1_f32.to_bits() } else { 1 };
        return value.select(value.constant(carrier, one), value.constant(carrier, 0));
    }
    value.convert(carrier)
}

/// Whether `global` is an input that is in the hardened form already.
pub(super) fn is_direct(module: &Module, global: &Global) -> bool {
    let keeps_kind = || global.ty.shape().is_some_and(|shape| carrier(module.dialect(), shape.scalar) == shape.scalar);
    global.space == Space::Input
        && is_leaf(global.ty)
        && (global.built_in.is_some() || global.location.is_some() && keeps_kind())
}

#[inline(never)]
pub(super) fn read_inputs<'s>(out: &mut Rewriter<'_, 's>, memory: &mut Memory<'_, 's>) -> Result<(), Error> {
    for root in memory.roots() {
        let mut next = *out.global(root);
        let is_fed = next.location.is_some() || next.built_in.is_some();
        if next.space != Space::Input || memory.usage(root) == Use::None || !is_fed || is_direct(out, &next) {
            continue;
        }
        memory.for_each_leaf(out, memory.place_of(out, root)?, &mut |out, memory, leaf| {
            let (input, _) = declare_leaf(out, take_location(&mut next), leaf)?;
            let (carried, kind) = (out.load(input)?, leaf_shape(leaf.ty)?.scalar);
            let value = import(Sheet::new(out).term(carried), kind).finish()?;
            memory.store(out, leaf, value)
        })?;
    }
    Ok(())
}

#[inline(never)]
pub(super) fn write_outputs<'s>(
    out: &mut Rewriter<'_, 's>,
    memory: &mut Memory<'_, 's>,
    live_outputs: u32,
) -> Result<(), Error> {
    for root in memory.roots() {
        let mut next = *out.global(root);
        // A depth or a point size that the shader never sets is left to the pipeline.
        let is_left_alone = next.built_in.is_some_and(|built_in| built_in != BuiltIn::Position)
            && matches!(memory.usage(root), Use::None | Use::Read);
        if next.space != Space::Output || is_left_alone {
            continue;
        }
        memory.for_each_leaf(out, memory.place_of(out, root)?, &mut |out, memory, leaf| {
            let global = take_location(&mut next);
            // Only varyings that will be packed lie past the mask.
            let is_read =
                global.location.is_some_and(|at| live_outputs.checked_shr(at).is_none_or(|bits| bits & 1 != 0));
            if !is_read && global.built_in.is_none() {
                return Ok(());
            }
            let (output, carrier) = declare_leaf(out, global, leaf)?;
            let value = memory.load(out, leaf)?;
            let carried = export(Sheet::new(out).term(value), carrier).finish()?;
            out.store(output, carried)
        })?;
    }
    Ok(())
}

/// `next` as it is, before it moves on to the next location.
fn take_location(next: &mut Global) -> Global {
    let following = next.location.map(|location| location.saturating_add(1));
    core::mem::replace(next, Global { location: following, ..*next })
}

/// Declares the input or output of one leaf of `whole`, and gives the kind that carries it.
fn declare_leaf(module: &mut Module, whole: Global, leaf: &Place) -> Result<(Value, Scalar), Error> {
    let shape = leaf_shape(leaf.ty)?;
    let kind = match whole.built_in {
        Some(_) if !is_leaf(whole.ty) => return Err(Error::Unsupported("a built-in array, such as clip distances,")),
        Some(_) => shape.scalar,
        None => carrier(module.dialect(), shape.scalar),
    };
    let ty = TypeId::vector(kind, shape.rows);
    let global = Global { ty, block: false, interpolation: leaf.interpolation, ..whole };
    Ok((module.add_global(global)?.into(), kind))
}
