//! The whole pipeline state, and every kind of mesh and draw.

use core::ffi::{c_int, c_void};

use super::{OFF, choice, optional_choice};
use crate::backend::MAX_ATTRIBUTES;
use crate::ffi::convert::{list, slice};
use crate::ffi::state::{BAD_ARGUMENT, SILENT, call};
use crate::gfx3d::{
    Blend, BlendChannel, BlendEquation, BlendFactor, Clear, ColorMask, Compare, Component, Cull, Draw, Element, Error,
    Indices, Layout, PolygonOffset, Primitive, Rect, State, Stencil, StencilFace, StencilOp, Winding,
};

/// One attribute of a vertex.
#[repr(C)]
pub struct ChrisgfxElement {
    /// The input that it feeds.
    pub location: u8,
    /// Its components, from 1 to 4. A shader reads missing ones as those of (0, 0, 0, 1).
    pub count: u8,
    /// A `CHRISGFX_COMPONENT_`.
    pub component: u16,
    /// Its first byte in the vertex.
    pub offset: u32,
}

/// The contents of a mesh.
#[repr(C)]
pub struct ChrisgfxMesh {
    pub elements: *const ChrisgfxElement,
    pub element_count: u32,
    /// The bytes from one vertex to the next.
    pub stride: u32,
    pub vertices: *const c_void,
    pub vertex_count: u32,
    /// 2 or 4, or 0 for a mesh without indices.
    pub index_bytes: u32,
    pub indices: *const c_void,
    pub index_count: u32,
}

/// What one draw makes of a mesh.
#[repr(C)]
pub struct ChrisgfxDraw {
    /// A `CHRISGFX_PRIMITIVE_`.
    pub primitive: u32,
    /// The first index, or without indices the first vertex.
    pub first: u32,
    /// How many, or 0 for the rest.
    pub count: u32,
    /// How often. 0 counts as 1.
    pub instances: u32,
    /// 0, or a mesh with one vertex for each instance, which gives the attributes that the drawn mesh lacks.
    pub instance_mesh: u32,
}

/// The stencil test of front or of back faces.
#[repr(C)]
pub struct ChrisgfxStencilFace {
    /// A `CHRISGFX_COMPARE_`, of the reference with the stored value.
    pub compare: u32,
    /// The `CHRISGFX_STENCIL_` when the stencil test fails.
    pub fail: u32,
    /// The same when it passes, and the depth test fails.
    pub depth_fail: u32,
    /// The same when both pass.
    pub pass: u32,
    pub reference: u8,
    pub read_mask: u8,
    pub write_mask: u8,
}

/// The blending of colour, or of alpha.
#[repr(C)]
pub struct ChrisgfxBlendChannel {
    /// The `CHRISGFX_FACTOR_` of the shader's output.
    pub source: u32,
    /// The `CHRISGFX_FACTOR_` of what is in the target.
    pub destination: u32,
    /// A `CHRISGFX_BLEND_`.
    pub equation: u32,
}

impl ChrisgfxStencilFace {
    fn to_rust(&self) -> Result<StencilFace, Error> {
        let &Self { compare, fail, depth_fail, pass, reference, read_mask, write_mask } = self;
        let [fail, depth_fail, pass] = [fail, depth_fail, pass].map(|op| choice(op, StencilOp::from_repr));
        let compare = choice(compare, Compare::from_repr)?;
        Ok(StencilFace { compare, reference, read_mask, write_mask, fail: fail?, depth_fail: depth_fail?, pass: pass? })
    }
}

impl ChrisgfxBlendChannel {
    fn to_rust(&self) -> Result<BlendChannel, Error> {
        Ok(BlendChannel {
            source: choice(self.source, BlendFactor::from_repr)?,
            destination: choice(self.destination, BlendFactor::from_repr)?,
            equation: choice(self.equation, BlendEquation::from_repr)?,
        })
    }
}

/// Changes the state of a context, unless an argument is wrong.
fn change(owner: c_int, ctx: u32, mut change: impl FnMut(&mut State) -> Result<(), Error>) -> c_int {
    call(owner, SILENT, |client| change(client.state(ctx.into())?))
}

/// Sets the depth test to a `CHRISGFX_COMPARE_` or `CHRISGFX_OFF`, and whether fragments that pass it write depth.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_depth(owner: c_int, ctx: u32, compare: u32, write: c_int) -> c_int {
    change(owner, ctx, |state| {
        (state.depth_test, state.depth_write) = (optional_choice(compare, Compare::from_repr)?, write != 0);
        Ok(())
    })
}

/// Sets the `CHRISGFX_CULL_` faces, and the `CHRISGFX_WINDING_` of the front.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_cull(owner: c_int, ctx: u32, cull: u32, front_face: u32) -> c_int {
    change(owner, ctx, |state| {
        (state.cull, state.front_face) = (choice(cull, Cull::from_repr)?, choice(front_face, Winding::from_repr)?);
        Ok(())
    })
}

/// Sets the stencil test. A NULL `front` turns it off, and a NULL `back` is the same as `front`.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_stencil(
    owner: c_int,
    ctx: u32,
    front: Option<&ChrisgfxStencilFace>,
    back: Option<&ChrisgfxStencilFace>,
) -> c_int {
    let stencil = front.map(|front| Ok(Stencil { front: front.to_rust()?, back: back.unwrap_or(front).to_rust()? }));
    change(owner, ctx, |state| stencil.transpose().map(|stencil| state.stencil = stencil))
}

/// Sets blending. A NULL `color` turns it off, a NULL `alpha` is the same as `color`, and `constant` is NULL or the
/// four floats of the constant factors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_set_blend(
    owner: c_int,
    ctx: u32,
    color: Option<&ChrisgfxBlendChannel>,
    alpha: Option<&ChrisgfxBlendChannel>,
    constant: *const f32,
) -> c_int {
    // SAFETY: the caller's promise.
    let constant = unsafe { four(constant) }.unwrap_or_default();
    let blend =
        color.map(|color| Ok(Blend { color: color.to_rust()?, alpha: alpha.unwrap_or(color).to_rust()?, constant }));
    change(owner, ctx, |state| blend.transpose().map(|blend| state.blend = blend))
}

/// Keeps draws and clears inside a rectangle, counted from the top left corner. A `w` of `CHRISGFX_OFF` frees them.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_scissor(owner: c_int, ctx: u32, x: i32, y: i32, w: u32, h: u32) -> c_int {
    change(owner, ctx, |state| {
        state.scissor = (w != OFF).then_some(Rect { x, y, width: w, height: h });
        Ok(())
    })
}

/// Sets the channels that draws and clears write: 1 for red, 2 for green, 4 for blue and 8 for alpha, added up.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_color_mask(owner: c_int, ctx: u32, mask: u32) -> c_int {
    change(owner, ctx, |state| choice(mask, ColorMask::from_bits).map(|mask| state.color_mask = mask))
}

/// Adds `factor` times their steepest slope, and `units` smallest steps, to the depth of triangles.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_set_polygon_offset(owner: c_int, ctx: u32, factor: f32, units: f32) -> c_int {
    change(owner, ctx, |state| {
        state.polygon_offset = PolygonOffset { factor, units };
        Ok(())
    })
}

/// # Safety
///
/// `values` is null, or points to four floats.
unsafe fn four(values: *const f32) -> Option<[f32; 4]> {
    // SAFETY: as promised above.
    unsafe { slice(values, 4) }?.try_into().ok()
}

/// Gives the attribute at `location` four floats for meshes that lack it, or with NULL takes them away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_set_attribute(owner: c_int, ctx: u32, location: u32, value: *const f32) -> c_int {
    // SAFETY: the caller's promise.
    let value = unsafe { four(value) };
    call(owner, SILENT, |client| client.set_attribute(ctx.into(), location, value))
}

/// Clears the colour to four floats, the depth and the stencil, each unless it is NULL. It changes no state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_clear(
    owner: c_int,
    ctx: u32,
    color: *const f32,
    depth: Option<&f32>,
    stencil: Option<&u8>,
) -> c_int {
    // SAFETY: the caller's promise.
    let clear = Clear { color: unsafe { four(color) }, depth: depth.copied(), stencil: stencil.copied() };
    call(owner, SILENT, |client| client.clear(ctx.into(), &clear))
}

impl ChrisgfxMesh {
    /// # Safety
    ///
    /// Each pointer is null, or points to as many items as its count says.
    unsafe fn parts(&self) -> Option<(heapless::Vec<Element, MAX_ATTRIBUTES>, &[u8], Indices<'_>)> {
        // SAFETY: as promised above.
        let (elements, vertices, indices) = unsafe {
            let indices = match self.index_bytes {
                0 => Indices::None,
                2 => Indices::U16(slice(self.indices.cast(), self.index_count)?),
                4 => Indices::U32(slice(self.indices.cast(), self.index_count)?),
                _ => return None,
            };
            let elements = list(self.elements, self.element_count)?;
            (elements, slice(self.vertices.cast(), u64::from(self.vertex_count) * u64::from(self.stride))?, indices)
        };
        let element = |&ChrisgfxElement { location, count, component, offset }| {
            Some(Element { location, count, component: choice(component.into(), Component::from_repr).ok()?, offset })
        };
        let elements = Some(elements).filter(|elements| elements.len() <= MAX_ATTRIBUTES)?;
        Some((elements.iter().map(element).collect::<Option<_>>()?, vertices, indices))
    }
}

/// Replaces all of a mesh of `gfx3d_mesh_create`. An index that names no vertex is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_mesh_upload(owner: c_int, mesh: u32, contents: Option<&ChrisgfxMesh>) -> c_int {
    call(owner, SILENT, |client| {
        let contents = contents.ok_or(BAD_ARGUMENT)?;
        // SAFETY: the caller's promise.
        let (elements, vertices, indices) = unsafe { contents.parts() }.ok_or(BAD_ARGUMENT)?;
        client.upload_mesh(mesh.into(), &Layout { stride: contents.stride, elements: &elements }, vertices, indices)
    })
}

/// Draws a range of a mesh, other primitives than triangles, or several instances. With a `mesh` of 0 it draws `count`
/// vertices that have no attributes of their own, for a shader that works from `gl_VertexID`.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_draw(owner: c_int, ctx: u32, mesh: u32, draw: Option<&ChrisgfxDraw>) -> c_int {
    call(owner, SILENT, |client| {
        let &ChrisgfxDraw { primitive, first, count, instances, instance_mesh } = draw.ok_or(BAD_ARGUMENT)?;
        let draw = Draw {
            primitive: choice(primitive, Primitive::from_repr)?,
            first,
            count: (count != 0).then_some(count),
            instances: instances.max(1),
            instance_mesh: (instance_mesh != 0).then_some(instance_mesh.into()),
        };
        match mesh {
            0 => client.draw_without_mesh(ctx.into(), &draw),
            _ => client.draw_with(ctx.into(), mesh.into(), &draw),
        }
    })
}
