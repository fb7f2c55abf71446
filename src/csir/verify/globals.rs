//! The rules of globals.

use super::declarations::is_buffer;
use super::{Detail, Fault, Place, Violation, ensure, is_strict};
use crate::csir::op::Kinds;
use crate::csir::{
    Access, BuiltIn, Global, GlobalId, Interpolation, Module, Sampling, Scalar, Shape, Space, Stage, Type, TypeId,
};
use crate::mem::{List, OutOfMemory};

pub(super) fn is_handle(module: &Module, ty: TypeId) -> bool {
    match module.ty(ty) {
        Type::Texture(texture) => texture.is_well_formed(),
        Type::Image(image) => image.as_texture().is_well_formed(),
        _ => false,
    }
}

/// What is known of a type and all that it contains.
#[derive(Clone, Copy)]
struct Contents {
    kinds: Kinds,
    /// The kinds outside its flat members.
    interpolated: Kinds,
    is_buffer: bool,
    innermost_element: TypeId,
}

struct Globals<'m, 's> {
    module: &'m Module<'s>,
    contents: List<'s, Contents>,
}

#[inline(never)]
pub(super) fn check(module: &Module) -> Result<(), Fault> {
    let globals = Globals::new(module)?;
    module.globals().try_for_each(|id| globals.check(id).map_err(|fault| fault.at(Place::Global(id))))
}

impl<'m, 's> Globals<'m, 's> {
    fn new(module: &'m Module<'s>) -> Result<Self, OutOfMemory> {
        let mut globals = Self { module, contents: List::new(module.scratch()) };
        for ty in module.types() {
            let mut contents = match module.ty(ty) {
                Type::Array { element, .. } => globals.contents(element),
                _ => globals.contents_without_parts(ty),
            };
            for member in module.members(ty) {
                let part = globals.contents(member.ty);
                contents.kinds |= part.kinds;
                if member.interpolation != Interpolation::Flat {
                    contents.interpolated |= part.interpolated;
                }
            }
            globals.contents.push(Contents { is_buffer: is_buffer(module, ty), ..contents })?;
        }
        Ok(globals)
    }

    fn contents_without_parts(&self, ty: TypeId) -> Contents {
        let kinds = ty.shape().map_or(Kinds::empty(), |shape| Kinds::of(shape.scalar));
        Contents { kinds, interpolated: kinds, is_buffer: false, innermost_element: ty }
    }

    fn contents(&self, ty: TypeId) -> Contents {
        ty.table_index().map_or(self.contents_without_parts(ty), |index| self.contents[index])
    }

    fn check(&self, id: GlobalId) -> Result<(), Fault> {
        let (module, global) = (self.module, self.module.global(id));
        let contents = self.contents(global.ty);
        match global.space {
            Space::Function => Err(Violation::GlobalSpace),
            Space::Workgroup if module.stage() != Stage::Compute => Err(Violation::GlobalSpace),
            Space::Handle => ensure(is_handle(module, global.ty), Violation::HandleType),
            Space::Storage => ensure(contents.is_buffer, Violation::BufferType),
            _ => ensure(module.is_data(global.ty), Violation::GlobalType),
        }?;
        if global.block || global.space == Space::Uniform && global.binding.is_some() {
            let held = if global.block { contents.innermost_element } else { global.ty };
            ensure(!module.members(held).is_empty(), Violation::BufferType)?;
        }
        self.check_options(global)?;
        if global.initializer.is_some_and(|constant| module.constant_type(constant) != global.ty) {
            return Err(Violation::Initializer.with(Detail::Expected(global.ty)));
        }
        let needs_binding = match global.space {
            Space::Input | Space::Output => return self.check_interface(id, global),
            Space::Storage => true,
            Space::Handle => is_strict(module),
            _ => global.group.is_some(),
        };
        Ok(ensure(global.binding.is_some() || !needs_binding, Violation::MissingBinding)?)
    }

    fn check_options(&self, global: &Global) -> Result<(), Fault> {
        let (stage, space) = (self.module.stage(), global.space);
        let interface = matches!(space, Space::Input | Space::Output);
        let bound = matches!(space, Space::Uniform | Space::Storage | Space::Handle);
        let of_patches = matches!(
            (stage, space),
            (Stage::TessellationControl, Space::Output) | (Stage::TessellationEvaluation, Space::Input)
        );
        let takes_access = matches!(self.module.ty(global.ty), Type::Image(_))
            || space == Space::Storage && global.access != Some(Access::Write);
        let is_loose = space == Space::Uniform && global.binding.is_none();
        // Whether each option is there, and whether it may be.
        let options = [
            ("location", global.location.is_some(), interface || space == Space::Uniform),
            ("built-in", global.built_in.is_some(), interface),
            ("interpolation", global.interpolation != Interpolation::Perspective, interface),
            ("sampling", global.sampling != Sampling::Center, interface),
            ("patch", global.patch, of_patches),
            ("invariant", global.invariant, interface),
            ("block", global.block, interface || matches!(space, Space::Uniform | Space::Storage)),
            ("group", global.group.is_some(), bound),
            ("binding", global.binding.is_some(), bound),
            ("access", global.access.is_some(), takes_access),
            ("initializer", global.initializer.is_some(), is_loose || space == Space::Private),
        ];
        let stray = options.into_iter().find(|&(_, present, allowed)| present && !allowed);
        stray.map_or(Ok(()), |(name, ..)| Err(Violation::GlobalOption.with(Detail::Option(name))))
    }

    fn check_interface(&self, id: GlobalId, global: &Global) -> Result<(), Fault> {
        let (module, stage) = (self.module, self.module.stage());
        let is_placed = match (global.location, global.built_in) {
            (None, Some(_)) => true,
            (location, None) => stage != Stage::Compute && (location.is_some() || !is_strict(module)),
            (Some(_), Some(_)) => false,
        };
        ensure(is_placed, Violation::MissingLocation)?;
        if module.is_per_vertex(id) {
            let vertices = match (stage, global.space) {
                (Stage::Geometry, _) => module.options().input.map(|input| input.vertices()),
                (_, Space::Output) => module.options().output_vertices,
                _ => None,
            };
            let is_array = matches!(module.ty(global.ty), Type::Array { .. });
            ensure(
                is_array && vertices.is_none_or(|count| count == module.part_count(global.ty)),
                Violation::PerVertex,
            )?;
        }
        if let Some(built_in) = global.built_in {
            return self.check_built_in(id, global, built_in);
        }
        if module.dialect().carries_only_floats() {
            return Ok(());
        }
        let contents = self.contents(global.ty);
        let shape = contents.innermost_element.shape();
        let suits_stage = match (stage, global.space) {
            (Stage::Vertex, Space::Input) => shape.is_some(),
            (Stage::Fragment, Space::Output) => {
                shape.is_some_and(|shape| !shape.is_matrix() && shape.scalar != Scalar::Double)
            }
            (Stage::Fragment, _) if global.interpolation != Interpolation::Flat => {
                let is_smooth = !contents.interpolated.intersects(Kinds::INTEGERS | Kinds::DOUBLE);
                ensure(is_smooth, Violation::NotFlat).map(|()| true)?
            }
            _ => true,
        };
        Ok(ensure(suits_stage && !contents.kinds.has(Scalar::Bool), Violation::InterfaceType)?)
    }

    fn check_built_in(&self, id: GlobalId, global: &Global, built_in: BuiltIn) -> Result<(), Fault> {
        let (module, ty) = (self.module, self.module.interface_type(id));
        ensure(built_in.stages(global.space).contains(module.stage()), Violation::BuiltInStage)?;
        if global.patch && !built_in.is_tessellation_level() {
            return Err(Violation::GlobalOption.with(Detail::Option("patch")));
        }
        let element = match (built_in.lengths(), module.ty(ty)) {
            (Some((min, max)), Type::Array { element, .. }) if (min..=max).contains(&module.part_count(ty)) => element,
            (Some(_), _) => TypeId::VOID,
            (None, _) => ty,
        };
        let unsigned =
            |shape: Shape| if shape.scalar == Scalar::Int { Shape { scalar: Scalar::Uint, ..shape } } else { shape };
        match element.shape().map(unsigned) == built_in.element().shape() {
            true => Ok(()),
            false => Err(Violation::BuiltInType.with(Detail::BuiltIn(built_in))),
        }
    }
}
