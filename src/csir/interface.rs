//! Stages, their options, and global variables.

use strum::{EnumString, FromRepr, IntoStaticStr};

use super::{ConstantId, Name, Space, TypeId};

/// Declares an enum whose variants are keywords of the text form, with numbers that saved shaders rely on.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($body:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr, EnumString, IntoStaticStr)]
        #[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
        #[allow(missing_docs, reason = "named as in the text form")]
        #[repr(u8)]
        #[non_exhaustive]
        pub enum $name { $($body)* }
    };
}

keywords!(
    /// A stage of a program.
    Stage { Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, Compute }
);
keywords!(
    /// What a tessellator divides.
    Domain { Triangles, Quads, Isolines }
);
keywords!(
    /// How a tessellator spaces its points.
    Spacing { Equal, FractionalEven, FractionalOdd }
);
keywords!(
    /// The order of a tessellated triangle's corners.
    Winding { Ccw, Cw }
);
keywords!(
    /// What a geometry shader takes.
    GeometryInput { Points, Lines, LinesAdjacency, Triangles, TrianglesAdjacency }
);
keywords!(
    /// What a geometry shader emits.
    GeometryOutput { Points, LineStrip, TriangleStrip }
);
keywords!(
    /// How a value varies across a primitive.
    Interpolation { Perspective, Linear, Flat }
);
keywords!(
    /// Where in a pixel a value is interpolated.
    Sampling { Center, Centroid, Sample }
);
keywords!(
    /// What a shader may do with a storage buffer or image.
    Access { ReadWrite, Read, Write }
);
keywords!(
    /// The precision that GLSL ES declared. It changes no result, but both stages must agree on a uniform's.
    Precision { Low, Medium, High }
);
keywords!(
    /// An input or output that the pipeline defines.
    BuiltIn {
        Position, PointSize, VertexIndex, InstanceIndex,
        FragmentCoord, FrontFacing, PointCoord, FragmentDepth, SampleIndex, SamplePosition, SampleMask,
        PrimitiveId, InvocationId, Layer, ViewportIndex, ClipDistance,
        PatchVertices, TessellationCoord, TessellationLevelOuter, TessellationLevelInner,
        GlobalInvocationId, LocalInvocationId, LocalInvocationIndex, WorkgroupId, NumWorkgroups,
        /// Whether a loop was cut short. Only hardening declares it.
        #[doc(hidden)]
        LoopOverrun,
    }
);

/// The kinds of floats that a float control applies to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FloatKinds {
    /// Those of 32 bits.
    pub float: bool,
    /// Those of 64 bits.
    pub double: bool,
}

/// The options of an entry point. Each belongs to one stage, but for the float controls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageOptions {
    /// Compute: the invocations of a workgroup, along each axis.
    pub workgroup_size: Option<[u32; 3]>,
    /// Tessellation control: the vertices of an output patch.
    pub output_vertices: Option<u32>,
    /// Tessellation evaluation: what is divided.
    pub domain: Option<Domain>,
    /// Tessellation evaluation: how.
    pub spacing: Option<Spacing>,
    /// Tessellation evaluation: the order of corners.
    pub winding: Option<Winding>,
    /// Tessellation evaluation: whether it gives points.
    pub point_mode: bool,
    /// Geometry: what it takes.
    pub input: Option<GeometryInput>,
    /// Geometry: what it emits.
    pub output: Option<GeometryOutput>,
    /// Geometry: how many vertices it emits at most.
    pub max_vertices: Option<u32>,
    /// Geometry: how often it runs for a primitive.
    pub invocations: Option<u32>,
    /// Fragment: whether the fragment coordinate counts from the top, as GLSL may ask.
    pub origin_upper_left: bool,
    /// The floats that round to the nearest, halves to even.
    pub rounding_mode_rte: FloatKinds,
    /// The floats that keep signed zeros, infinities and NaNs.
    pub signed_zero_inf_nan_preserve: FloatKinds,
}

/// The language that a module came from, which decides its link rules and conventions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Written or built as CSIR.
    #[default]
    Csir,
    /// ChrisOS's subset, or CSI v1: the interface carries integers and booleans as floats, and the fragment
    /// coordinate counts from the top.
    ChrisOs,
    /// Desktop GLSL of this version, such as 330.
    Glsl(u16),
    /// GLSL ES of this version, such as 300.
    GlslEs(u16),
}

impl Dialect {
    /// Whether inputs, outputs and uniforms carry integers and booleans as floats.
    pub(crate) fn carries_only_floats(self) -> bool {
        self == Self::ChrisOs
    }

    /// Whether `loop_rounds` is a limit on each loop, which the front end has enforced, and not on all together.
    pub(crate) fn limits_each_loop(self) -> bool {
        self == Self::ChrisOs
    }
}

/// A global variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Global {
    /// Its name.
    pub name: Name,
    /// Where it lives.
    pub space: Space,
    /// The type of what it holds.
    pub ty: TypeId,
    /// An input's or output's first location, or a uniform's first slot. Linking assigns those left open.
    pub location: Option<u32>,
    /// What an input or output means to the pipeline, in place of a location.
    pub built_in: Option<BuiltIn>,
    /// How an input or output varies.
    pub interpolation: Interpolation,
    /// Where an input or output is interpolated.
    pub sampling: Sampling,
    /// Whether it has one value for a whole tessellation patch.
    pub patch: bool,
    /// Whether equal code must compute equal values for it in every shader.
    pub invariant: bool,
    /// Whether it is an interface block: a struct, or an array of one, that is known by the struct's name.
    pub block: bool,
    /// The bind group of a buffer or handle.
    pub group: Option<u32>,
    /// The binding of a buffer or handle.
    pub binding: Option<u32>,
    /// What may be done with a storage buffer or image.
    pub access: Option<Access>,
    /// Its declared precision.
    pub precision: Option<Precision>,
    /// The first value of a loose uniform or a private variable.
    pub initializer: Option<ConstantId>,
}

impl Global {
    /// A global with no options.
    pub const fn new(name: Name, space: Space, ty: TypeId) -> Self {
        Self {
            name,
            space,
            ty,
            location: None,
            built_in: None,
            interpolation: Interpolation::Perspective,
            sampling: Sampling::Center,
            patch: false,
            invariant: false,
            block: false,
            group: None,
            binding: None,
            access: None,
            precision: None,
            initializer: None,
        }
    }
}
