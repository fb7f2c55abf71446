//! Contexts, targets, meshes, textures and program instances.

use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;

use zerocopy::IntoBytes;

use crate::chrisos::ShProgram;
use crate::ffi::convert::{slice, slice_mut};
use crate::ffi::state::{BAD_ARGUMENT, SILENT, Wording, call, create};
use crate::gfx3d::{Element, Error, Format, Indices, Layout, TextureDescriptor, Usage, Vertex};
use crate::program::UniformError;

const GFX3D_USAGE_DYNAMIC: c_int = 1;
const GFX3D_USAGE_STREAM: c_int = 2;

const OPAQUE: u32 = 0xff00_0000;

/// Interleaved vertices of floats.
#[repr(C)]
pub struct Gfx3DLayout {
    /// The bytes from one vertex to the next.
    pub stride: c_int,
    /// How many attributes a vertex has, from 1 to 8.
    pub nelem: c_int,
    /// The input that each feeds.
    pub location: [c_int; 8],
    /// Its floats, from 1 to 4.
    pub components: [c_int; 8],
    /// Its first byte. It must end within the stride.
    pub offset: [c_int; 8],
}

impl Gfx3DLayout {
    fn indices(&self) -> Option<core::ops::Range<usize>> {
        usize::try_from(self.nelem).ok().filter(|&count| count <= self.location.len()).map(|count| 0..count)
    }

    fn elements(&self) -> Option<heapless::Vec<Element, 8>> {
        let element = |at: usize| {
            Some(Element::floats(
                self.location[at].try_into().ok()?,
                self.components[at].try_into().ok()?,
                self.offset[at].try_into().ok()?,
            ))
        };
        self.indices().filter(|all| !all.is_empty() && self.stride >= 4)?.map(element).collect()
    }
}

/// A size, for which anything below 1 is as bad as 0.
pub(super) fn side(given: c_int) -> u32 {
    given.max(0).cast_unsigned()
}

/// Whether the GPU, and not the caller, is at fault.
pub(super) fn is_device_fault(error: &Error) -> bool {
    matches!(error, Error::Lost(_) | Error::Unavailable | Error::Unsupported(_))
}

const UPLOAD_WORDING: Wording = |error| match error {
    Error::Memory(_) | Error::Quota(_) => Some("mesh alloc failed"),
    _ => is_device_fault(error).then_some("buffer upload failed"),
};

const TEXTURE_WORDING: Wording = |error| match error {
    Error::TableFull(_) => Some("texture table full"),
    Error::OutOfRange { .. } => Some("bad texture"),
    _ => is_device_fault(error).then_some("texture upload failed"),
};

pub(in crate::ffi) const PREPARE_WORDING: Wording = |error| match error {
    Error::TableFull(_) => Some("program table full"),
    Error::BadHandle(_) | Error::Uniform(_) => Some("program not linked"),
    _ => Some("shader submit failed"),
};

/// A context with the depth test on, culling off and nothing bound.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_context_create(owner: c_int) -> u32 {
    let wording: Wording =
        |error| Some(if let Error::TableFull(_) = error { "context table full" } else { "context create failed" });
    create(owner, wording, |client| client.create_context())
}

/// Destroys a context with its targets and instances. Meshes and textures stay.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_context_destroy(owner: c_int, ctx: u32) -> c_int {
    call(owner, SILENT, |client| client.destroy_context(ctx.into()))
}

/// A target with colour, depth and stencil.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_target_create(owner: c_int, ctx: u32, w: c_int, h: c_int) -> u32 {
    let wording: Wording = |error| match error {
        Error::BadHandle(_) | Error::OutOfRange { .. } => Some("bad target"),
        Error::TableFull(_) => Some("target table full"),
        _ => Some(if is_device_fault(error) { "virgl target failed" } else { "target alloc failed" }),
    };
    create(owner, wording, |client| client.create_target(ctx.into(), side(w), side(h)))
}

/// Gives a target another size, and loses its contents. The same size changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_target_resize(owner: c_int, target: u32, w: c_int, h: c_int) -> c_int {
    let wording: Wording = |error| is_device_fault(error).then_some("virgl resize failed");
    call(owner, wording, |client| client.resize_target(target.into(), side(w), side(h)))
}

/// Destroys a target, even inside its frame.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_target_destroy(owner: c_int, target: u32) -> c_int {
    call(owner, SILENT, |client| client.destroy_target(target.into()))
}

/// Copies the target to `dst`, which has room for `npixels`: 0xAARRGGBB, top row first, with every draw so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gfx3d_target_read(owner: c_int, target: u32, dst: *mut u32, npixels: c_int) -> c_int {
    let wording: Wording = |error| {
        (is_device_fault(error) || matches!(error, Error::OverBudget | Error::LoopRounds)).then_some("readback failed")
    };
    // SAFETY: the caller's promise.
    let mut pixels = unsafe { slice_mut(dst, npixels) };
    call(owner, wording, |client| client.read_target(target.into(), pixels.as_deref_mut().ok_or(BAD_ARGUMENT)?))
}

/// An empty mesh, for every context of its owner. `usage` is a `GFX3D_USAGE_`.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_mesh_create(owner: c_int, usage: c_int) -> u32 {
    let usage = match usage {
        GFX3D_USAGE_DYNAMIC => Usage::Dynamic,
        GFX3D_USAGE_STREAM => Usage::Stream,
        _ => Usage::Static,
    };
    let wording: Wording = |error| matches!(error, Error::TableFull(_)).then_some("mesh table full");
    create(owner, wording, |client| client.create_mesh(usage))
}

/// Replaces all of a mesh. It has no indices if `idx` is NULL or `nidx` is below 1. A bad index fails its draws.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gfx3d_mesh_upload(
    owner: c_int,
    mesh: u32,
    layout: Option<&Gfx3DLayout>,
    verts: *const c_void,
    vbytes: c_int,
    idx: *const u16,
    nidx: c_int,
) -> c_int {
    // SAFETY: the caller's promise.
    let (vertices, indices) = unsafe { (slice(verts.cast(), vbytes), slice(idx, nidx)) };
    let indices = indices.filter(|indices| !indices.is_empty()).map_or(Indices::None, Indices::U16);
    call(owner, UPLOAD_WORDING, |client| {
        let (layout, vertices) = layout.zip(vertices).ok_or(BAD_ARGUMENT)?;
        let layout = Layout { stride: side(layout.stride), elements: &layout.elements().ok_or(BAD_ARGUMENT)? };
        client.upload_mesh_leniently(mesh.into(), &layout, vertices, indices)
    })
}

/// Adds a vertex to the mesh's builder.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_mesh_vert(
    owner: c_int,
    mesh: u32,
    x: f32,
    y: f32,
    z: f32,
    nx: f32,
    ny: f32,
    nz: f32,
    u: f32,
    v: f32,
) -> c_int {
    let vertex = Vertex { position: [x, y, z], normal: [nx, ny, nz], uv: [u, v] };
    let wording: Wording = |error| (*error == Error::BuilderFull).then_some("mesh vertex cap");
    call(owner, wording, |client| client.add_vertex(mesh.into(), vertex))
}

/// Uploads the builder's vertices, at least three, and empties it: position at location 0, normal at 1, and uv at 2.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_mesh_finish(owner: c_int, mesh: u32) -> c_int {
    call(owner, UPLOAD_WORDING, |client| client.finish_mesh(mesh.into()))
}

/// Destroys a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_mesh_destroy(owner: c_int, mesh: u32) -> c_int {
    call(owner, SILENT, |client| client.destroy_mesh(mesh.into()))
}

/// A texture of 0xAARRGGBB texels, read nearest and clamped, for every context of its owner.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_tex_create(owner: c_int, w: c_int, h: c_int) -> u32 {
    create(owner, TEXTURE_WORDING, |client| {
        client.create_texture(&TextureDescriptor::d2(Format::Bgra8, side(w), side(h)))
    })
}

/// Replaces the texels, whose size must be the texture's, and makes them opaque. `chrisgfx_texture_write` keeps alpha.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gfx3d_tex_upload(owner: c_int, tex: u32, pixels: *const u32, w: c_int, h: c_int) -> c_int {
    fn copy_opaque(to: &mut [u8], from: &[u8]) {
        for (to, &from) in to.as_chunks_mut().0.iter_mut().zip(from.as_chunks().0) {
            *to = (u32::from_ne_bytes(from) | OPAQUE).to_le_bytes();
        }
    }
    call(owner, TEXTURE_WORDING, |client| {
        let descriptor = client.texture_descriptor(tex.into())?;
        if (TextureDescriptor { levels: 1, ..descriptor }) != TextureDescriptor::d2(Format::Bgra8, side(w), side(h)) {
            return Err(Error::Invalid("the pixels have another size or format than the texture"));
        }
        // SAFETY: the caller's promise.
        let pixels = unsafe { slice(pixels, w * h) }.ok_or(BAD_ARGUMENT)?;
        client.write_texture_with(tex.into(), descriptor.level(0), pixels.as_bytes(), copy_opaque)
    })
}

/// A new texture of one opaque texel, in `*out`.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_tex_solid(owner: c_int, mut out: Option<&mut MaybeUninit<u32>>, argb: u32) -> c_int {
    call(owner, TEXTURE_WORDING, |client| {
        out.as_mut().ok_or(BAD_ARGUMENT)?.write(client.create_solid_texture(argb | OPAQUE)?.into());
        Ok(())
    })
}

/// Destroys a texture. Where it was bound, draws go on without one.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_tex_destroy(owner: c_int, tex: u32) -> c_int {
    call(owner, SILENT, |client| client.destroy_texture(tex.into()))
}

/// An instance of a linked program for one context. Later uniforms and relinks show in the next draw.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gfx3d_prog_prepare(owner: c_int, ctx: u32, prog: *mut ShProgram) -> u32 {
    // SAFETY: the caller's promise.
    let prog = unsafe { prog.as_ref() };
    create(owner, PREPARE_WORDING, |client| {
        client.create_instance(ctx.into(), &prog.ok_or(UniformError::NotLinked)?.program)
    })
}

/// Destroys an instance, and leaves its program alone.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_prog_destroy(owner: c_int, inst: u32) -> c_int {
    call(owner, SILENT, |client| client.destroy_instance(inst.into()))
}

/// 1 if the layout has enough components for every attribute that the program declares, else 0.
#[unsafe(no_mangle)]
pub extern "C" fn gfx3d_layout_ok(prog: Option<&ShProgram>, layout: Option<&Gfx3DLayout>) -> c_int {
    let (Some(reflection), Some(layout)) = (prog.and_then(|prog| prog.program.reflection()), layout) else { return 0 };
    let mut attributes = reflection.attributes();
    let feeds = |at: usize, location: u32, rows: u8| {
        layout.location[at] == location as c_int && layout.components[at] >= rows.into()
    };
    layout
        .indices()
        .is_some_and(|all| attributes.all(|it| all.clone().any(|at| feeds(at, it.location, it.shape.rows))))
        .into()
}
