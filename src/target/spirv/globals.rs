//! Global variables and their decorations.

use spirv::{Capability, Decoration, Op, Word};

use super::types::storage_class;
use super::{Form, Id, Translated, Writer};
use crate::csir::{Access, BuiltIn, Error, Global, GlobalId, Interpolation, Packing, Sampling, Scalar, Space, Stage};

impl Writer<'_, '_> {
    pub(super) fn global(&mut self, id: GlobalId) -> Result<(), Error> {
        let global = self.module.global(id);
        if self.loose.find(id).is_some() {
            return Ok(());
        }
        let form = match global.space {
            Space::Uniform => Form::Buffer(Packing::Std140),
            Space::Storage => Form::Buffer(Packing::Std430),
            Space::Input | Space::Output => self.interface_form(global),
            _ => Form::Plain,
        };
        let ty = self.pointer(global.space, (global.ty, form))?;
        let initializer = match global.initializer {
            _ if global.space == Space::Workgroup => Some(self.zero(global.ty)?),
            Some(constant) if global.space == Space::Private => Some(self.constant(constant)?),
            _ => None,
        };
        let variable = self.out.fresh();
        let head = [ty, variable, storage_class(global.space) as Word];
        self.out.declarations.put(Op::Variable, &[&head, initializer.as_slice()])?;
        self.globals[id.index()] = Translated { id: variable, form };
        self.out.name(variable, None, self.module.name(global.name))?;

        if let Some(binding) = global.binding {
            self.out.decorate(variable, None, Decoration::DescriptorSet, Some(global.group.unwrap_or(0)))?;
            self.out.decorate(variable, None, Decoration::Binding, Some(binding))?;
        }
        match (global.space, global.access) {
            (Space::Input | Space::Output, _) => self.decorate_interface(id, variable),
            (_, Some(Access::Read)) => self.out.decorate(variable, None, Decoration::NonWritable, None),
            (_, Some(Access::Write)) => self.out.decorate(variable, None, Decoration::NonReadable, None),
            _ => Ok(()),
        }
    }

    fn interface_form(&self, global: &Global) -> Form {
        let members = self.module.members(self.module.innermost_element(global.ty));
        let qualified = |how, at| (how, at) != (Interpolation::Perspective, Sampling::Center);
        if global.block || members.iter().any(|member| qualified(member.interpolation, member.sampling)) {
            Form::Varyings
        } else if global.built_in.is_none() && global.ty.shape().is_some() {
            // ChrisOS lets booleans cross between stages.
            Form::Varyings.of(global.ty)
        } else {
            Form::Plain
        }
    }

    fn decorate_interface(&mut self, id: GlobalId, variable: Id) -> Result<(), Error> {
        let (global, stage) = (self.module.global(id), self.module.stage());
        match global.built_in {
            Some(built_in) => self.built_in(variable, built_in)?,
            None => self.out.decorate(variable, None, Decoration::Location, global.location)?,
        }
        if self.module.is_per_patch(id) {
            self.out.decorate(variable, None, Decoration::Patch, None)?;
        }
        if global.invariant && global.space == Space::Output {
            self.out.decorate(variable, None, Decoration::Invariant, None)?;
        }
        let scalar = self.module.innermost_element(global.ty).shape().map(|shape| shape.scalar);
        let is_discrete = scalar.is_some_and(|scalar| scalar != Scalar::Float);
        match (stage, global.space, global.built_in) {
            (Stage::Fragment, Space::Input, built_in) if is_discrete && built_in != Some(BuiltIn::FrontFacing) => {
                self.qualify(variable, None, Interpolation::Flat, Sampling::Center)
            }
            (Stage::Vertex, Space::Input, _) | (Stage::Fragment, Space::Output, _) | (.., Some(_)) => Ok(()),
            _ => self.qualify(variable, None, global.interpolation, global.sampling),
        }
    }

    pub(super) fn qualify(
        &mut self,
        id: Id,
        member: Option<u32>,
        how: Interpolation,
        at: Sampling,
    ) -> Result<(), Error> {
        let how = match how {
            Interpolation::Perspective => None,
            Interpolation::Linear => Some(Decoration::NoPerspective),
            Interpolation::Flat => Some(Decoration::Flat),
        };
        let at = match at {
            Sampling::Center => None,
            Sampling::Centroid => Some(Decoration::Centroid),
            Sampling::Sample => self.out.need(Capability::SampleRateShading).and(Ok(Some(Decoration::Sample)))?,
        };
        how.into_iter().chain(at).try_for_each(|decoration| self.out.decorate(id, member, decoration, None))
    }

    fn built_in(&mut self, variable: Id, built_in: BuiltIn) -> Result<(), Error> {
        let capability = match (built_in, self.module.stage()) {
            (BuiltIn::PointSize, Stage::Vertex) => None,
            (BuiltIn::PointSize, Stage::Geometry) => Some(Capability::GeometryPointSize),
            (BuiltIn::PointSize, _) => Some(Capability::TessellationPointSize),
            (BuiltIn::SampleIndex | BuiltIn::SamplePosition, _) => Some(Capability::SampleRateShading),
            (BuiltIn::PrimitiveId | BuiltIn::Layer, Stage::Fragment) => Some(Capability::Geometry),
            (BuiltIn::ViewportIndex, _) => Some(Capability::MultiViewport),
            (BuiltIn::ClipDistance, _) => Some(Capability::ClipDistance),
            _ => None,
        };
        capability.map(|capability| self.out.need(capability)).transpose()?;
        let built_in = translate(built_in).ok_or(Error::Unsupported("this built-in variable in SPIR-V"))?;
        self.out.decorate(variable, None, Decoration::BuiltIn, Some(built_in as Word))
    }
}

fn translate(built_in: BuiltIn) -> Option<spirv::BuiltIn> {
    use spirv::BuiltIn as Vulkan;
    Some(match built_in {
        BuiltIn::Position => Vulkan::Position,
        BuiltIn::PointSize => Vulkan::PointSize,
        BuiltIn::VertexIndex => Vulkan::VertexIndex,
        BuiltIn::InstanceIndex => Vulkan::InstanceIndex,
        BuiltIn::FragmentCoord => Vulkan::FragCoord,
        BuiltIn::FrontFacing => Vulkan::FrontFacing,
        BuiltIn::PointCoord => Vulkan::PointCoord,
        BuiltIn::FragmentDepth => Vulkan::FragDepth,
        BuiltIn::SampleIndex => Vulkan::SampleId,
        BuiltIn::SamplePosition => Vulkan::SamplePosition,
        BuiltIn::SampleMask => Vulkan::SampleMask,
        BuiltIn::PrimitiveId => Vulkan::PrimitiveId,
        BuiltIn::InvocationId => Vulkan::InvocationId,
        BuiltIn::Layer => Vulkan::Layer,
        BuiltIn::ViewportIndex => Vulkan::ViewportIndex,
        BuiltIn::ClipDistance => Vulkan::ClipDistance,
        BuiltIn::PatchVertices => Vulkan::PatchVertices,
        BuiltIn::TessellationCoord => Vulkan::TessCoord,
        BuiltIn::TessellationLevelOuter => Vulkan::TessLevelOuter,
        BuiltIn::TessellationLevelInner => Vulkan::TessLevelInner,
        BuiltIn::GlobalInvocationId => Vulkan::GlobalInvocationId,
        BuiltIn::LocalInvocationId => Vulkan::LocalInvocationId,
        BuiltIn::LocalInvocationIndex => Vulkan::LocalInvocationIndex,
        BuiltIn::WorkgroupId => Vulkan::WorkgroupId,
        BuiltIn::NumWorkgroups => Vulkan::NumWorkgroups,
        BuiltIn::LoopOverrun => return None,
    })
}
