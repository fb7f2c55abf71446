//! Handles, owners and frames.

pub use crate::backend::{
    Blend, BlendChannel, BlendEquation, BlendFactor, ColorMask, Compare, Component, Cull, Element, Filter, Format,
    Layout, PolygonOffset, Primitive, Rect, Region, Sampler, State, Stencil, StencilFace, StencilOp, TextureDescriptor,
    TextureKind, Usage, Winding, Wrap,
};
