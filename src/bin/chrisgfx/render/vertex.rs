//! The vertex shader for a fragment shader that comes alone.

use anyhow::{Result, bail};
use chrisgfx::csir::{Builder, BuiltIn, Global, Module, Op, Scalar, Space, Stage, StageOptions, Type, TypeId, Value};
use chrisgfx::program::Shader;

use crate::input::Language;

pub fn made_for(language: &Language, fragment: &Shader) -> Result<Shader> {
    language.with_scratch(|scratch| {
        let mut module = Module::new(scratch, Stage::Vertex);
        build_vertex_shader(&mut module, &fragment.module(scratch)?)?;
        Ok(language.compiler().adopt(&module)?)
    })
}

/// Passes the position on, and feeds each input of `fragment`.
fn build_vertex_shader(module: &mut Module, fragment: &Module) -> Result<()> {
    module.set_dialect(fragment.dialect());
    let mut global = |name, space, ty, (location, built_in)| {
        let mut global = Global::new(module.intern_name(name)?, space, ty);
        (global.location, global.built_in) = (location, built_in);
        anyhow::Ok(Value::from(module.add_global(global)?))
    };
    let corner = global("gl_Vertex", Space::Input, TypeId::VEC4, (Some(0), None))?;
    let coordinates = global("gl_MultiTexCoord0", Space::Input, TypeId::VEC4, (Some(1), None))?;
    let position = global("gl_Position", Space::Output, TypeId::VEC4, (None, Some(BuiltIn::Position)))?;
    let main = module.intern_name("main").and_then(|name| module.add_function(name, &[], TypeId::VOID))?;
    module.set_entry_point(main, StageOptions::default());

    let mut builder = Builder::new(module);
    builder.begin_function(main)?;
    let (corner, coordinates) = (builder.build(Op::Load, &[corner])?, builder.build(Op::Load, &[coordinates])?);
    builder.build(Op::Store, &[position, corner])?;
    let globals = fragment.globals().map(|id| fragment.global(id));
    for input in globals.filter(|global| global.space == Space::Input && global.built_in.is_none()) {
        feed(&mut builder, fragment, input, coordinates)?;
    }
    builder.build(Op::Return, &[])?;
    Ok(builder.end_function()?)
}

/// Adds the output for `input`: white if it is named as a colour, `coordinates` for other floats, and else zeros.
fn feed(builder: &mut Builder, fragment: &Module, input: &Global, coordinates: Value) -> Result<()> {
    let name = fragment.name(input.name);
    let (element, length) = match fragment.ty(input.ty) {
        Type::Array { element, length } => (element, length.map(u32::from)),
        _ => (input.ty, None),
    };
    let Some(shape) = element.shape() else {
        bail!("a struct input such as {name:?} needs a vertex shader of your own")
    };
    let mut output = *input;
    output.name = builder.intern_name(if name == "gl_Color" { "gl_FrontColor" } else { name })?;
    output.space = Space::Output;
    output.ty = length.map_or(Ok(element), |length| builder.array_of(element, length))?;
    let mut value = if shape.scalar != Scalar::Float || shape.is_matrix() {
        builder.filled(element, 0)?
    } else if name.to_lowercase().contains("colo") {
        builder.filled(element, 1_f32.to_bits())?
    } else {
        let operands: Vec<_> = [coordinates].into_iter().chain((0..shape.rows.into()).map(Value::literal)).collect();
        builder.build(if shape.is_scalar() { Op::Extract } else { Op::Swizzle }, &operands)?
    };
    if let Some(length) = length {
        value = builder.build_typed(Op::Construct, output.ty, &vec![value; length as usize])?;
    }
    let output = builder.add_global(output)?;
    builder.build(Op::Store, &[output.into(), value])?;
    Ok(())
}
