//! The other stage for a shader that stands alone: one that writes all its inputs, or reads all its outputs.

use std::fmt::Write;

use anyhow::{Result, anyhow};
use chrisgfx::csir::{Dialect, Global, Interpolation, Module, Sampling, Space, Stage, Type, TypeId};
use chrisgfx::platform::Host;
use chrisgfx::program::Shader;
use chrisgfx::{Limits, ScratchBlock};

pub fn source(shader: &Shader) -> Result<String> {
    let mut block = ScratchBlock::new(Host::shared(), Limits::GENERAL.scratch_bytes())?;
    let scratch = block.lend();
    let module = &shader.module(&scratch)?;
    let is_vertex = shader.stage() == Stage::Fragment;
    let (mut text, has_in_and_out) = match shader.dialect() {
        Dialect::GlslEs(100) => ("#version 100\nprecision highp float;\n".to_owned(), false),
        Dialect::GlslEs(version) => (format!("#version {version} es\nprecision highp float;\n"), true),
        Dialect::Glsl(version @ 150..) => (format!("#version {version} compatibility\n"), true),
        Dialect::Glsl(version) => (format!("#version {version}\n"), version >= 130),
        other => return Err(anyhow!("{other:?} has no source")),
    };
    let (space, storage) = if is_vertex { (Space::Input, "out") } else { (Space::Output, "in") };
    let storage = if has_in_and_out { storage } else { "varying" };
    let is_varying = |global: &&Global| {
        let is_built_in = global.built_in.is_some() || module.name(global.name).starts_with("gl_");
        global.space == space && !is_built_in && can_be_read(module, global.ty, global.interpolation)
    };
    let varyings: Vec<_> = module.globals().map(|id| module.global(id)).filter(is_varying).collect();
    for ty in module.types().filter(|&ty| varyings.iter().any(|varying| holds_struct(module, varying, ty))) {
        writeln!(text, "struct {} {};", type_name(module, ty), members(module, ty))?;
    }
    let mut body = String::new();
    for (number, varying) in varyings.iter().enumerate() {
        let name = if varying.block { format!("instance{number}") } else { module.name(varying.name).to_owned() };
        let may_be_invariant = is_vertex || shader.dialect() != Dialect::GlslEs(300);
        let invariant = if varying.invariant && may_be_invariant { "invariant " } else { "" };
        let mut declared = declarator(module, varying.ty, &name);
        if varying.block {
            declared = declared.replacen(' ', &format!(" {} ", members(module, element(module, varying.ty))), 1);
        }
        writeln!(text, "{invariant}{}{storage} {declared};", qualifiers(varying.interpolation, varying.sampling))?;
        let scalar = first_scalar(module, varying.ty, name);
        match is_vertex {
            true => writeln!(body, "{scalar}++;"),
            false => writeln!(body, "if (float({scalar}) == 0.5) discard;"),
        }?;
    }
    if is_vertex {
        body += "gl_Position = vec4(0.0);\n";
    }
    Ok(format!("{text}void main() {{\n{body}}}\n"))
}

fn element(module: &Module, ty: TypeId) -> TypeId {
    if let Type::Array { element, .. } = module.ty(ty) { element } else { ty }
}

/// Desktop GLSL lets a vertex shader write integers that are not flat, which no fragment shader may declare.
fn can_be_read(module: &Module, ty: TypeId, interpolation: Interpolation) -> bool {
    let ty = element(module, ty);
    interpolation == Interpolation::Flat
        || ty.shape().is_none_or(|shape| shape.scalar.is_float())
            && module.members(ty).iter().all(|member| can_be_read(module, member.ty, member.interpolation))
}

/// Whether `wanted` is a struct within `varying`, and not its block.
fn holds_struct(module: &Module, varying: &Global, wanted: TypeId) -> bool {
    fn holds(module: &Module, ty: TypeId, wanted: TypeId) -> bool {
        let ty = element(module, ty);
        ty == wanted || module.members(ty).iter().any(|member| holds(module, member.ty, wanted))
    }
    holds(module, varying.ty, wanted) && !(varying.block && element(module, varying.ty) == wanted)
}

fn type_name(module: &Module, ty: TypeId) -> String {
    match module.ty(ty) {
        Type::Struct(declared) => module.name(declared.name).to_owned(),
        _ => ty.shape().map(|shape| shape.to_string()).unwrap_or_default(),
    }
}

fn declarator(module: &Module, ty: TypeId, name: &str) -> String {
    let length = if element(module, ty) == ty { String::new() } else { format!("[{}]", module.part_count(ty)) };
    format!("{} {name}{length}", type_name(module, element(module, ty)))
}

fn members(module: &Module, ty: TypeId) -> String {
    let members = module.members(ty).iter().map(|member| {
        let declared = declarator(module, member.ty, module.name(member.name));
        format!("{}{declared}; ", qualifiers(member.interpolation, member.sampling))
    });
    format!("{{ {}}}", members.collect::<String>())
}

fn qualifiers(interpolation: Interpolation, sampling: Sampling) -> String {
    let interpolation = match interpolation {
        Interpolation::Flat => "flat ",
        Interpolation::Linear => "noperspective ",
        _ => "",
    };
    format!("{interpolation}{}", if sampling == Sampling::Centroid { "centroid " } else { "" })
}

fn first_scalar(module: &Module, mut ty: TypeId, mut path: String) -> String {
    while let Some(part) = module.part_type(ty, 0) {
        path += &module.members(ty).first().map_or("[0]".to_owned(), |member| format!(".{}", module.name(member.name)));
        ty = part;
    }
    path
}
