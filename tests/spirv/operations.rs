//! The walk over the table of operations.
//!
//! Each instruction is tried on a palette of operands of every kind, and whatever the typing rules let through must
//! print, read back, verify and pass `spirv-val`. Control flow and calls come from the valid files.

use std::collections::HashSet;

use chrisgfx::csir::*;

use crate::{all_valid, assert_accepted, read};

const NUMBERS: &str =
    "bool bvec3 int ivec2 ivec3 uint uvec2 float vec2 vec3 vec4 double dvec3 mat2 mat3x2 mat2x3 dmat3";
const SHAPES: &str = "1d 2d 3d -cube 2d-rect -buffer 1d-array 2d-array -cube-array 2d-ms 2d-ms-array";
const SHADOW_SHAPES: &str = "1d 2d -cube 2d-rect 1d-array 2d-array -cube-array";

/// A module whose globals hold one of everything, and whose `main` is still to be built.
fn palette(stage: Stage) -> Module<'static> {
    let data = NUMBERS.split(' ').map(|name| format!(":{name}"));
    let data = data.chain(["(:array :float 2)", "ints", "uints", "parts"].map(String::from));
    let textures = SHAPES.split(' ').flat_map(|shape| ["", "i", "u"].map(|kind| format!(":{kind}sampler{shape}")));
    let shadows = SHADOW_SHAPES.split(' ').map(|shape| format!(":sampler{shape}-shadow"));
    let formats = (0..).map_while(ImageFormat::from_repr).map(<&str>::from);
    let images = SHAPES.split(' ').cycle().zip(formats).map(|(shape, format)| format!("(:image{shape} :{format})"));
    let handles = textures.chain(shadows).chain(images).zip(2..).map(|(ty, at)| format!(":handle {ty} :binding {at}"));
    let (own, options) = match stage {
        Stage::Compute => (":workgroup :int", ":workgroup-size (1 1 1)"),
        _ => (":input :vec2 :location 0", ""),
    };
    let globals = data.map(|ty| format!(":private {ty}")).chain(handles).chain([own.to_owned()]);
    let globals: String = globals.enumerate().map(|(number, rest)| format!("(:global g{number} {rest})")).collect();
    read(&format!(
        "(:module :{} (:struct ints (a :ivec2) (b :ivec2)) (:struct uints (a :uint) (b :uint))
           (:struct parts (a :dvec3) (b :ivec3)) (:struct buffer (a :int) (b (:array :uint)))
           (:global buffer :storage buffer :binding 0) {globals}
           (:function main () :void) (:entry-point main {options}))",
        <&str>::from(stage)
    ))
}

/// Builds `op` on `operands`, giving way to each type that the builder asks for from position `fixed` on.
fn attempt(builder: &mut Builder, op: Op, ty: TypeId, mut operands: Vec<Value>, fixed: usize) -> Result<(), Error> {
    while let Err(error) = builder.build_typed(op, ty, &operands) {
        let Error::IllTyped(Misfit { wanted: Some((position, wanted)), .. }) = error else { break };
        match operands.get_mut(usize::from(position)) {
            Some(operand) if usize::from(position) >= fixed && builder.is_data(wanted) => {
                *operand = builder.filled(wanted, 0)?
            }
            _ => break,
        }
    }
    Ok(())
}

fn try_everything(module: &mut Module, ops: impl Iterator<Item = Op>) -> Result<(), Error> {
    let (main, one) = (module.entry_point().unwrap(), module.int(1)?);
    let mut builder = Builder::new(module);
    builder.begin_function(main)?;
    let mut values: Vec<Value> = builder.globals().map(Value::from).collect();
    let (buffer, first) = (values[0], builder.int(0)?);
    for global in builder.globals().skip(1) {
        values.push(builder.build(Op::Load, &[global.into()])?);
    }
    values.extend([builder.build(Op::Access, &[buffer, first])?, builder.build(Op::Access, &[buffer, one, one])?]);
    values.retain(|&value| !builder.pointee(builder.type_of(value)).is_some_and(|ty| builder.is_handle(ty)));
    let data: Vec<_> = values.iter().copied().filter(|&value| builder.is_data(builder.type_of(value))).collect();
    let types: Vec<_> = data.iter().map(|&value| builder.type_of(value)).collect();

    for op in ops {
        let Arguments { leading, operands, literals, .. } = op.arguments();
        let leading_types = if leading == Leading::Type { &types[..] } else { &[TypeId::VOID] };
        let counts = operands.min.into()..=operands.max.map_or(3, usize::from);
        for (&ty, count) in leading_types.iter().flat_map(|ty| counts.clone().map(move |count| (ty, count))) {
            for &first in &values[..if count > 0 { values.len() } else { 1 }] {
                let varies_second = count > 1 && leading == Leading::None && data.contains(&first);
                for &second in if varies_second { &data[..] } else { std::slice::from_ref(&one) } {
                    let positions = [Value::literal(1)].repeat(literals.min.into());
                    let all = [first, second].into_iter().chain([one; 4]).take(count).chain(positions).collect();
                    if op != Op::Store || builder.pointee(builder.type_of(first)).is_some_and(|ty| ty != TypeId::VEC2) {
                        attempt(&mut builder, op, ty, all, 1 + usize::from(varies_second))?;
                    }
                }
            }
        }
    }
    builder.build(Op::Return, &[])?;
    builder.end_function()
}

#[test]
fn every_operation_is_built_printed_read_verified_and_accepted() {
    let mut modules: Vec<_> = all_valid().map(|(name, source)| (name, read(&source))).collect();
    for stage in [Stage::Fragment, Stage::Compute] {
        let first_stage = |op: Op| [Stage::Fragment, Stage::Compute].into_iter().find(|&it| op.stages().contains(it));
        let ops = Op::all().filter(|&op| op.kind() == OpKind::Instruction && first_stage(op) == Some(stage));
        let mut module = palette(stage);
        try_everything(&mut module, ops).unwrap();
        modules.push((format!("{stage:?}"), module));
    }

    let mut seen = HashSet::new();
    for (name, built) in &modules {
        let text = built.display().to_string();
        let module = read(&text);
        assert!(module.display().to_string() == text, "{name} changes in a round trip");
        verify(&module).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_accepted(name, &module);
        seen.extend(module.functions().flat_map(|function| module.body(function)).map(|id| module.inst(id).op));
    }
    assert_eq!(Op::all().filter(|op| !seen.contains(op)).collect::<Vec<_>>(), []);
}
