//! CSIR: a typed, structured intermediate representation of shaders.

mod code;
mod error;
mod frozen;
mod interface;
mod module;
mod op;
pub(crate) mod pass;
mod types;

pub(crate) use code::{Code, Run};
pub use code::{ConstantId, Function, FunctionId, GlobalId, Inst, InstId, Name, Value, ValueKind};
pub use error::Error;
pub(crate) use frozen::Frozen;
pub use interface::{
    Access, BuiltIn, Dialect, Domain, FloatKinds, GeometryInput, GeometryOutput, Global, Interpolation, Precision,
    Sampling, Spacing, Stage, StageOptions, Winding,
};
pub use module::Module;
pub use op::Op;
pub use types::{Dimension, ImageFormat, ImageType, Member, Scalar, Shape, Space, Struct, TextureType, Type, TypeId};
