//! Reflection and uniforms.

use core::ffi::{c_char, c_int};
use core::mem::MaybeUninit;
use core::ptr::null;

use super::shader::{SH_STAGE_FRAGMENT, SH_STAGE_VERTEX, stage_of};
use crate::chrisos::ShProgram;
use crate::csir::{Scalar, Shape};
use crate::ffi::convert::{self, location, location_number, short_name, slice, status};
use crate::ffi::state::noted;
use crate::limits::SLOT_BYTES;
use crate::program::Reflection;

/// A uniform.
#[repr(C)]
pub struct ShUniformInfo {
    /// Cut to 39 bytes.
    pub name: [c_char; 40],
    /// A `SH_TY_`, or `SH_TY_NONE` for a type that has none.
    pub r#type: c_int,
    /// The first stage that declares it.
    pub stage: c_int,
    /// Its first vec4 slot there.
    pub slot: c_int,
    /// The same in bytes.
    pub offset: c_int,
    /// Its bytes, without padding.
    pub size: c_int,
}

/// An input of the vertex stage.
#[repr(C)]
pub struct ShAttribInfo {
    /// Cut to 39 bytes.
    pub name: [c_char; 40],
    /// A `SH_TY_`.
    pub r#type: c_int,
    /// Its location.
    pub location: c_int,
    /// Its components.
    pub ncomp: c_int,
}

/// An input of the fragment stage.
#[repr(C)]
pub struct ShVaryInfo {
    /// Cut to 39 bytes.
    pub name: [c_char; 40],
    /// A `SH_TY_`.
    pub r#type: c_int,
    /// The slot of the vertex output that feeds it.
    pub slot: c_int,
    /// Always `SH_STAGE_VERTEX`.
    pub stage: c_int,
}

// The header's `SH_TY_`. Vectors follow the shortest of their kind.
const SH_TY_NONE: c_int = 0;
const SH_TY_BOOL: c_int = 2;
const SH_TY_INT: c_int = 3;
const SH_TY_FLOAT: c_int = 4;
const SH_TY_IVEC2: c_int = 8;
const SH_TY_MAT3: c_int = 11;
const SH_TY_MAT4: c_int = 12;

fn type_number(shape: Shape) -> c_int {
    match (shape.scalar, shape.columns, c_int::from(shape.rows)) {
        (Scalar::Bool, 1, 1) => SH_TY_BOOL,
        (Scalar::Int, 1, 1) => SH_TY_INT,
        (Scalar::Float, 1, rows) => SH_TY_FLOAT + rows - 1,
        (Scalar::Int, 1, rows) => SH_TY_IVEC2 + rows - 2,
        (Scalar::Float, 3, 3) => SH_TY_MAT3,
        (Scalar::Float, 4, 4) => SH_TY_MAT4,
        _ => SH_TY_NONE,
    }
}

fn count(p: Option<&ShProgram>, of: fn(&Reflection) -> usize) -> c_int {
    p.and_then(|p| p.program.reflection()).map_or(0, |reflection| of(&reflection) as c_int)
}

fn describe<T>(
    p: Option<&ShProgram>,
    index: c_int,
    out: Option<&mut MaybeUninit<T>>,
    with: fn(&Reflection, usize) -> Option<T>,
) -> c_int {
    let info = || with(&p?.program.reflection()?, index.try_into().ok()?);
    status(out.zip(info()).map(|(out, info)| _ = out.write(info)))
}

pub(super) fn find_uniform(p: &ShProgram, name: Option<&str>) -> c_int {
    name.zip(p.program.reflection()).and_then(|(name, it)| it.uniform_location(name)).map_or(-1, location_number)
}

pub(super) fn find_sampler(p: &ShProgram, name: Option<&str>) -> c_int {
    let given = name.filter(|name| !name.is_empty()).zip(p.program.reflection());
    given.and_then(|(name, it)| Some(it.samplers().find(|sampler| sampler.name == name)?.unit as c_int)).unwrap_or(-1)
}

pub(super) fn set_lane(p: &ShProgram, loc: c_int, lane: c_int, v: f32) -> c_int {
    const LANES_OF_A_MAT4: usize = 16;
    let lane = usize::try_from(lane).ok().filter(|&lane| lane < LANES_OF_A_MAT4);
    status(lane.and_then(|lane| noted(p.program.set_components(location(loc), lane, &[v]))))
}

/// How many uniforms the program declares, used or not. Samplers are not uniforms.
#[unsafe(no_mangle)]
pub extern "C" fn sh_uniform_count(p: Option<&ShProgram>) -> c_int {
    count(p, |reflection| reflection.uniforms().len())
}

/// Describes a uniform: those of the vertex stage come first, in the order of declaration.
#[unsafe(no_mangle)]
pub extern "C" fn sh_uniform_info(
    p: Option<&ShProgram>,
    index: c_int,
    out: Option<&mut MaybeUninit<ShUniformInfo>>,
) -> c_int {
    describe(p, index, out, |reflection, index| {
        let uniform = reflection.uniforms().nth(index)?;
        let offset = uniform.vertex_offset.or(uniform.fragment_offset)? as c_int;
        Some(ShUniformInfo {
            name: short_name(uniform.name),
            r#type: type_number(uniform.shape),
            stage: if uniform.vertex_offset.is_some() { SH_STAGE_VERTEX } else { SH_STAGE_FRAGMENT },
            slot: offset / SLOT_BYTES as c_int,
            offset,
            size: (4 * uniform.shape.components() * uniform.elements) as c_int,
        })
    })
}

/// The location of a uniform, which is its index, or of an element such as `bones[3]`. -1 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_uniform_find(p: Option<&ShProgram>, name: *const c_char) -> c_int {
    // SAFETY: the caller's promise.
    p.map_or(-1, |p| find_uniform(p, unsafe { convert::name(name) }))
}

/// Sets a uniform in every stage from `nfloat` floats, whatever its type; matrices by columns. No count is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_uniform_set(p: *mut ShProgram, loc: c_int, v: *const f32, nfloat: c_int) -> c_int {
    // SAFETY: the caller's promise.
    let given = unsafe { p.as_ref().zip(slice(v, nfloat.max(0))) };
    status(given.and_then(|(p, values)| noted(p.program.set_leniently(location(loc), values))))
}

/// Sets one of the first 16 components of a uniform, and leaves the others. One beyond its type is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_uniform_set_lane(p: *mut ShProgram, loc: c_int, lane: c_int, v: f32) -> c_int {
    // SAFETY: the caller's promise.
    unsafe { p.as_ref() }.map_or(-1, |p| set_lane(p, loc, lane, v))
}

/// The live uniform slots of a stage, of 4 floats each, with their number in `*nvec`. NULL only for a NULL program.
/// They can be read until the program is destroyed. Ask again after a link that needs more than 32 slots.
#[unsafe(no_mangle)]
pub extern "C" fn sh_uniform_words(
    p: Option<&ShProgram>,
    stage: c_int,
    nvec: Option<&mut MaybeUninit<c_int>>,
) -> *const f32 {
    let (words, count) = p.map_or((null(), 0), |p| {
        let state = p.program.lock();
        let slots = *state.uniforms.slots().of(stage_of(stage));
        (slots.as_ptr().cast(), slots.len() as c_int)
    });
    nvec.map(|nvec| nvec.write(count));
    words
}

/// How many inputs the vertex stage declares.
#[unsafe(no_mangle)]
pub extern "C" fn sh_attrib_count(p: Option<&ShProgram>) -> c_int {
    count(p, |reflection| reflection.attributes().len())
}

/// Describes one of them, in the order of declaration.
#[unsafe(no_mangle)]
pub extern "C" fn sh_attrib_info(
    p: Option<&ShProgram>,
    index: c_int,
    out: Option<&mut MaybeUninit<ShAttribInfo>>,
) -> c_int {
    describe(p, index, out, |reflection, index| {
        let attribute = reflection.attributes().nth(index)?;
        Some(ShAttribInfo {
            name: short_name(attribute.name),
            r#type: type_number(attribute.shape),
            location: attribute.location as c_int,
            ncomp: attribute.shape.components() as c_int,
        })
    })
}

/// How many inputs the fragment stage has.
#[unsafe(no_mangle)]
pub extern "C" fn sh_vary_count(p: Option<&ShProgram>) -> c_int {
    count(p, |reflection| reflection.varyings().len())
}

/// Describes one of them, in the order of declaration.
#[unsafe(no_mangle)]
pub extern "C" fn sh_vary_info(
    p: Option<&ShProgram>,
    index: c_int,
    out: Option<&mut MaybeUninit<ShVaryInfo>>,
) -> c_int {
    describe(p, index, out, |reflection, index| {
        let varying = reflection.varyings().nth(index)?;
        let (name, slot) = (short_name(varying.name), varying.location as c_int);
        Some(ShVaryInfo { name, r#type: varying.shape.map_or(SH_TY_NONE, type_number), slot, stage: SH_STAGE_VERTEX })
    })
}

/// The sampler declarations of both stages, added up.
#[unsafe(no_mangle)]
pub extern "C" fn sh_sampler_count(p: Option<&ShProgram>) -> c_int {
    count(p, |reflection| {
        reflection.sampler_entries().iter().flat_map(|it| [it.numbers.vertex, it.numbers.fragment]).flatten().count()
    })
}

/// The number of a sampler, which is the texture unit that it reads at first. -1 if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_sampler_find(p: Option<&ShProgram>, name: *const c_char) -> c_int {
    // SAFETY: the caller's promise.
    p.map_or(-1, |p| find_sampler(p, unsafe { convert::name(name) }))
}
