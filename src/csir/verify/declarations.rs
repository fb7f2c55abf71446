//! The rules of structs, of the heads of functions, and of the entry point.

use super::{Detail, Fault, Place, Violation, ensure, is_strict};
use crate::csir::{CallOrder, FunctionId, Module, Name, Space, Stage, Type, TypeId};
use crate::mem::List;

/// Whether `ty` is a struct of data, whose last member may be an array without a length.
pub(super) fn is_buffer(module: &Module, ty: TypeId) -> bool {
    let [others @ .., last] = module.members(ty) else { return false };
    let last = if let Type::Array { element, length: None } = module.ty(last.ty) { element } else { last.ty };
    module.is_data(last) && others.iter().all(|member| module.is_data(member.ty))
}

/// A struct that a front end left over is harmless, since any use of an ill-formed type is refused.
pub(super) fn check_structs(module: &Module) -> Result<(), Fault> {
    if !is_strict(module) {
        return Ok(());
    }
    let mut last_owners = List::filled(module.scratch(), module.names.len() + 1, TypeId::VOID)?;
    for ty in module.types().filter(|&ty| matches!(module.ty(ty), Type::Struct(_))) {
        let mut names = module.members(ty).iter().map(|member| member.name).filter(|&name| name != Name::NONE);
        let distinct = names.all(|name| core::mem::replace(&mut last_owners[usize::from(name.0)], ty) != ty);
        ensure(is_buffer(module, ty), Violation::StructMembers)
            .and(ensure(distinct, Violation::MemberNames))
            .map_err(|violation| Fault::from(violation).at(Place::Struct(ty)))?;
    }
    Ok(())
}

pub(super) fn check_functions(module: &Module, order: &CallOrder) -> Result<(), Fault> {
    if let Some((function, call)) = order.recursion {
        return Err(Fault::from(Violation::Recursion).at(Place::Statement(function, call)));
    }
    order.all().iter().enumerate().try_for_each(|(position, &function)| {
        let needs_body = is_strict(module) || position < order.reachable().len();
        check_signature(module, function)
            .and(ensure(module.has_body(function) || !needs_body, Violation::EmptyBody))
            .map_err(|violation| Fault::from(violation).at(Place::Function(function)))
    })
}

fn check_signature(module: &Module, function: FunctionId) -> Result<(), Violation> {
    let can_be_passed = |ty| match module.ty(ty) {
        Type::Pointer { space: Space::Function | Space::Private | Space::Workgroup, pointee } => {
            module.is_data(pointee)
        }
        Type::Pointer { space: Space::Handle, pointee } => super::globals::is_handle(module, pointee),
        _ => module.is_data(ty),
    };
    let result = module.function(function).result;
    ensure(result == TypeId::VOID || module.is_data(result), Violation::ResultType)?;
    ensure(module.parameters(function).iter().all(|parameter| can_be_passed(parameter.ty)), Violation::ParameterType)
}

pub(super) fn check_entry_point(module: &Module) -> Result<(), Fault> {
    let Some(function) = module.entry_point() else {
        return Ok(ensure(!is_strict(module), Violation::MissingEntryPoint)?);
    };
    check_options(module, function).map_err(|fault| fault.at(Place::EntryPoint(function)))
}

fn check_options(module: &Module, function: FunctionId) -> Result<(), Fault> {
    use Stage::{Compute, Fragment, Geometry, TessellationControl, TessellationEvaluation};

    let is_plain = module.parameters(function).is_empty() && module.function(function).result == TypeId::VOID;
    ensure(is_plain, Violation::EntryPointSignature)?;

    let options = module.options();
    let required = |present: bool| (present, present);
    let optional = |present: bool| (present, true);
    let counted = |count: Option<u32>, most| (count.is_some(), count.is_some_and(|count| (1..=most).contains(&count)));
    let sizes = options.workgroup_size;
    // The stage of each option, whether it is there, and whether that stage is content.
    let rules = [
        (Compute, "workgroup-size, each 1 or more", (sizes.is_some(), sizes.is_some_and(|sizes| !sizes.contains(&0)))),
        (TessellationControl, "output-vertices, 1 to 32", counted(options.output_vertices, 32)),
        (TessellationEvaluation, "domain", required(options.domain.is_some())),
        (TessellationEvaluation, "spacing", optional(options.spacing.is_some())),
        (TessellationEvaluation, "winding", optional(options.winding.is_some())),
        (TessellationEvaluation, "point-mode", optional(options.point_mode)),
        (Geometry, "input", required(options.input.is_some())),
        (Geometry, "output", required(options.output.is_some())),
        (Geometry, "max-vertices, 1 or more", counted(options.max_vertices, u32::MAX)),
        (Geometry, "invocations, 1 or more", (options.invocations.is_some(), options.invocations != Some(0))),
        (Fragment, "origin-upper-left", optional(options.origin_upper_left)),
    ];
    rules.into_iter().try_for_each(|(stage, name, (present, content))| match stage == module.stage() {
        true if !content => Err(Violation::MissingOption.with(Detail::Option(name))),
        false if present => Err(Violation::ForeignOption.with(Detail::Option(name))),
        _ => Ok(()),
    })
}
