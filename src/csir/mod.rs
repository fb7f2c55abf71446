//! CSIR: a typed, structured intermediate representation of shaders.

mod builder;
mod code;
mod error;
pub(crate) mod eval;
mod frozen;
mod interface;
mod layout;
mod module;
mod op;
pub(crate) mod pass;
mod types;
mod typing;

pub use builder::Builder;
pub(crate) use code::{Code, Run};
pub use code::{ConstantId, Function, FunctionId, GlobalId, Inst, InstId, Name, Value, ValueKind};
pub use error::Error;
pub(crate) use frozen::Frozen;
pub use interface::{
    Access, BuiltIn, Dialect, Domain, FloatKinds, GeometryInput, GeometryOutput, Global, Interpolation, Precision,
    Sampling, Spacing, Stage, StageOptions, Winding,
};
pub use layout::{Layouts, Packing, Stored};
pub use module::Module;
pub use op::{Arguments, Count, Effect, Leading, Op, OpKind, Stages, Uniformity};
pub use types::{Dimension, ImageFormat, ImageType, Member, Scalar, Shape, Space, Struct, TextureType, Type, TypeId};
pub use typing::Misfit;
