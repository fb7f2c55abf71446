//! Which stages have each built-in, and its type.

use super::Stage::{Compute, Fragment, Geometry, TessellationControl, TessellationEvaluation, Vertex};
use super::{BuiltIn, GeometryInput, GlobalId, Module, Scalar, Space, Stage, Stages, Type, TypeId};

impl BuiltIn {
    /// The stages that may have it in `space`, which is `Input` or `Output`.
    pub(crate) const fn stages(self, space: Space) -> Stages {
        const FROM_VERTICES: &[Stage] = &[TessellationControl, TessellationEvaluation, Geometry];
        const FROM_PRIMITIVES: &[Stage] = &[TessellationControl, TessellationEvaluation, Geometry, Fragment];
        const GIVING_VERTICES: &[Stage] = &[Vertex, TessellationControl, TessellationEvaluation, Geometry];
        let (inputs, outputs): (&[_], &[_]) = match self {
            Self::Position | Self::PointSize => (FROM_VERTICES, GIVING_VERTICES),
            Self::ClipDistance => (FROM_PRIMITIVES, GIVING_VERTICES),
            Self::VertexIndex | Self::InstanceIndex => (&[Vertex], &[]),
            Self::FragmentCoord | Self::FrontFacing | Self::PointCoord => (&[Fragment], &[]),
            Self::SampleIndex | Self::SamplePosition => (&[Fragment], &[]),
            Self::FragmentDepth => (&[], &[Fragment]),
            Self::SampleMask => (&[Fragment], &[Fragment]),
            Self::PrimitiveId => (FROM_PRIMITIVES, &[Geometry]),
            Self::InvocationId => (&[TessellationControl, Geometry], &[]),
            Self::Layer | Self::ViewportIndex => (&[Fragment], &[Geometry]),
            Self::PatchVertices => (&[TessellationControl, TessellationEvaluation], &[]),
            Self::TessellationCoord => (&[TessellationEvaluation], &[]),
            Self::TessellationLevelOuter | Self::TessellationLevelInner => {
                (&[TessellationEvaluation], &[TessellationControl])
            }
            Self::GlobalInvocationId | Self::LocalInvocationId | Self::LocalInvocationIndex => (&[Compute], &[]),
            Self::WorkgroupId | Self::NumWorkgroups => (&[Compute], &[]),
            Self::LoopOverrun => (&[], &[]),
        };
        Stages::of(match space {
            Space::Input => inputs,
            Space::Output => outputs,
            _ => &[],
        })
    }

    /// Its type, or that of its elements. Where that is of `uint`, the same of `int` does as well.
    pub(crate) const fn element(self) -> TypeId {
        match self {
            Self::Position | Self::FragmentCoord => TypeId::VEC4,
            Self::TessellationCoord => TypeId::VEC3,
            Self::PointCoord | Self::SamplePosition => TypeId::VEC2,
            Self::PointSize | Self::FragmentDepth | Self::ClipDistance => TypeId::FLOAT,
            Self::TessellationLevelOuter | Self::TessellationLevelInner => TypeId::FLOAT,
            Self::FrontFacing => TypeId::BOOL,
            Self::GlobalInvocationId | Self::LocalInvocationId | Self::WorkgroupId | Self::NumWorkgroups => {
                TypeId::vector(Scalar::Uint, 3)
            }
            _ => TypeId::UINT,
        }
    }

    pub(super) const fn is_tessellation_level(self) -> bool {
        matches!(self, Self::TessellationLevelOuter | Self::TessellationLevelInner)
    }

    /// The fewest and the most elements that it may have, if it is an array.
    pub(crate) const fn lengths(self) -> Option<(u32, u32)> {
        match self {
            Self::ClipDistance => Some((1, 8)),
            Self::SampleMask => Some((1, 1)),
            Self::TessellationLevelOuter => Some((4, 4)),
            Self::TessellationLevelInner => Some((2, 2)),
            _ => None,
        }
    }
}

impl GeometryInput {
    /// How many vertices such a primitive has.
    pub(super) const fn vertices(self) -> u32 {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
            Self::LinesAdjacency => 4,
            Self::TrianglesAdjacency => 6,
        }
    }
}

impl Module<'_> {
    /// Whether a global has one value for a whole patch, as the tessellation levels always do.
    pub(crate) fn is_per_patch(&self, id: GlobalId) -> bool {
        let global = self.global(id);
        global.patch || global.built_in.is_some_and(BuiltIn::is_tessellation_level)
    }

    /// Whether a global is an array with a value for each vertex of a patch or a primitive.
    pub fn is_per_vertex(&self, id: GlobalId) -> bool {
        let global = self.global(id);
        let of_vertices = matches!(
            (self.stage(), global.space),
            (TessellationControl | TessellationEvaluation | Geometry, Space::Input)
                | (TessellationControl, Space::Output)
        );
        let of_a_vertex = global.built_in.is_none_or(|built_in| built_in.stages(Space::Output).contains(Vertex));
        of_vertices && of_a_vertex && !global.patch
    }

    /// The type of an input or output for one vertex.
    pub(crate) fn interface_type(&self, id: GlobalId) -> TypeId {
        match self.ty(self.global(id).ty) {
            Type::Array { element, .. } if self.is_per_vertex(id) => element,
            _ => self.global(id).ty,
        }
    }

    /// What is inside all the arrays that `ty` may be.
    pub(crate) fn innermost_element(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self.ty(ty) {
            ty = element;
        }
        ty
    }
}
