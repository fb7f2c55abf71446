//! Frames: state, uniforms and draws.

use core::array::from_fn;
use core::ffi::c_int;

use super::objects::{is_device_fault, side};
use crate::ffi::convert::{location, slice};
use crate::ffi::hooks;
use crate::ffi::state::{BAD_ARGUMENT, SILENT, Wording, call, visit};
use crate::gfx3d::{BackendKind, Camera, Clear, Compare, Cull, Error, Rect};

/// A matrix by rows, for column vectors: the translation is in `m[3]`, `m[7]` and `m[11]`.
#[repr(C)]
pub struct Mat4f {
    /// Row after row.
    pub m: [f32; 16],
}

impl Mat4f {
    fn columns(&self) -> [[f32; 4]; 4] {
        from_fn(|column| from_fn(|row| self.m[4 * row + column]))
    }
}

/// Starts a frame in a target of this context. Only the viewport is reset.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_begin(owner: c_int, ctx: u32, target: u32) -> c_int {
    let wording: Wording = |error| is_device_fault(error).then_some("forced virgl unavailable");
    call(owner, wording, |client| client.begin(ctx.into(), target.into()))
}

/// Clears the colour. A `depth` other than 0 also clears depth and stencil, and turns the depth test on.
/// With 0, VirGL keeps the depth and software clears it, as in ChrisOS; `chrisgfx_clear` is the same on both.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_clear(owner: c_int, ctx: u32, r: f32, g: f32, b: f32, a: f32, depth: c_int) -> c_int {
    let keeps_depth = depth == 0 && visit(|gfx| gfx.backend()) == Some(BackendKind::Virgl);
    call(owner, SILENT, |client| {
        let color = [r, g, b, a];
        let clear = if keeps_depth { Clear { color: Some(color), ..Clear::default() } } else { Clear::all(color) };
        client.clear(ctx.into(), &clear)?;
        let state = client.state(ctx.into())?;
        if depth != 0 && state.depth_test.is_none() {
            (state.depth_test, state.depth_write) = (Some(Compare::Less), true);
        }
        Ok(())
    })
}

/// Maps clip space to a rectangle, counted from the top left corner, until the next `gfx3d_begin`.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_viewport(owner: c_int, ctx: u32, x: c_int, y: c_int, w: c_int, h: c_int) -> c_int {
    call(owner, SILENT, |client| client.set_viewport(ctx.into(), Rect { x, y, width: side(w), height: side(h) }))
}

/// Turns the depth test, which passes on less, and depth writes on or off together.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_depth(owner: c_int, ctx: u32, enable: c_int) -> c_int {
    call(owner, SILENT, |client| {
        let state = client.state(ctx.into())?;
        (state.depth_test, state.depth_write) = ((enable != 0).then_some(Compare::Less), true);
        Ok(())
    })
}

/// Turns the culling of back faces on or off. Counter-clockwise is the front.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_cull(owner: c_int, ctx: u32, enable: c_int) -> c_int {
    call(owner, SILENT, |client| {
        client.state(ctx.into()).map(|state| state.cull = if enable != 0 { Cull::Back } else { Cull::None })
    })
}

/// Sets `view` and `projection` of the program in use, where they exist. Angles are in degrees: a yaw of 0 faces -Z,
/// a positive yaw turns to +X, and a positive pitch looks down.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_camera(
    owner: c_int,
    ctx: u32,
    x: f32,
    y: f32,
    z: f32,
    yaw: f32,
    pitch: f32,
    fov_deg: f32,
    znear: f32,
    zfar: f32,
) -> c_int {
    let camera = Camera { position: [x, y, z], yaw, pitch, field_of_view: fov_deg, near: znear, far: zfar };
    let result = call(owner, SILENT, |client| client.set_camera(ctx.into(), &camera));
    if let (0, Some(moved)) = (result, hooks::get().camera) {
        moved(x, y, z, yaw, pitch);
    }
    result
}

/// Sets `model` of the program in use, and `normalMatrix` to its upper left corner, where they exist.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_model(owner: c_int, ctx: u32, model: Option<&Mat4f>) -> c_int {
    call(owner, SILENT, |client| client.set_model(ctx.into(), &model.ok_or(BAD_ARGUMENT)?.columns()))
}

/// Chooses the instance that its context draws with.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_use(owner: c_int, ctx: u32, inst: u32) -> c_int {
    call(owner, SILENT, |client| client.use_program(ctx.into(), inst.into()))
}

fn set_uniform(owner: c_int, ctx: u32, loc: c_int, values: Option<&[f32]>) -> c_int {
    call(owner, SILENT, |client| {
        Ok(client.program(ctx.into())?.set_leniently(location(loc), values.ok_or(BAD_ARGUMENT)?)?)
    })
}

/// Sets a matrix of the program in use.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_uniform_mat4(owner: c_int, ctx: u32, loc: c_int, m: Option<&Mat4f>) -> c_int {
    set_uniform(owner, ctx, loc, m.map(Mat4f::columns).as_ref().map(|columns| columns.as_flattened()))
}

/// As `sh_uniform_set` with at least one float, on the program in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gfx3d_uniform_f(owner: c_int, ctx: u32, loc: c_int, v: *const f32, n: c_int) -> c_int {
    // SAFETY: the caller's promise.
    set_uniform(owner, ctx, loc, unsafe { slice(v, n) }.filter(|values| !values.is_empty()))
}

/// Puts a texture on one of 32 units, or with 0 takes it off. Unit n feeds sampler n. In a `chrisos` program, a sampler
/// with nothing on its unit reads the texture that was bound last.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_bind_tex(owner: c_int, ctx: u32, unit: c_int, tex: u32) -> c_int {
    call(owner, SILENT, |client| {
        client.bind_texture(ctx.into(), unit.cast_unsigned(), (tex != 0).then_some(tex.into()))
    })
}

/// Draws a whole mesh as triangles, with the uniforms as they are now.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_draw(owner: c_int, ctx: u32, mesh: u32) -> c_int {
    use crate::gfx3d::Kind::{Mesh, Target};
    let wording: Wording = |error| match error {
        Error::NoProgram | Error::EmptyMesh | Error::BadHandle(Mesh | Target) => Some("draw missing bind"),
        Error::Attribute { .. } => Some("vertex layout mismatch"),
        _ => is_device_fault(error).then_some("virgl draw failed"),
    };
    call(owner, wording, |client| client.draw(ctx.into(), mesh.into()))
}

/// Ends the frame, and waits until it is drawn.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_end(owner: c_int, ctx: u32) -> c_int {
    let wording: Wording = |error| {
        (is_device_fault(error) || matches!(error, Error::OverBudget | Error::LoopRounds)).then_some("submit failed")
    };
    call(owner, wording, |client| client.end(ctx.into()))
}
