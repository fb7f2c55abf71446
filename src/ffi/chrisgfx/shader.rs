//! More ways in and out for shaders, and the uniforms of full GLSL.

use core::ffi::{c_char, c_int, c_void};
use core::mem::MaybeUninit;
use core::ptr::null_mut;

use super::setup::{options_in, profile_of};
use crate::chrisos::{ShProgram, ShShader};
use crate::csir::Scalar;
use crate::ffi::chrisos::objects::PREPARE_WORDING;
use crate::ffi::convert::{self, bytes, copy_text, location, slice, slice_mut, status};
use crate::ffi::state::{BAD_ARGUMENT, CACHE, ENVIRONMENT, GUEST_PROGRAMS, create, lock, noted, options};
use crate::gfx3d::TextureKind;
use crate::mem::Shared;
use crate::program::UniformError;

/// The type of a uniform.
#[repr(C)]
pub struct ChrisgfxUniformType {
    /// A `CHRISGFX_SCALAR_`.
    pub scalar: u32,
    /// 1, or 2 to 4 for a matrix.
    pub columns: u32,
    /// 1 to 4.
    pub rows: u32,
    /// 1, or the length of the array.
    pub elements: u32,
}

/// What a sampler reads.
#[repr(C)]
pub struct ChrisgfxSamplerType {
    /// The `CHRISGFX_TEXTURE_` that suits it, or `CHRISGFX_OFF` if none does.
    pub kind: u32,
    /// The `CHRISGFX_SCALAR_` of its texels.
    pub scalar: u32,
    /// 1 if it compares depths, else 0.
    pub shadow: u32,
    /// The texture unit that it reads now.
    pub unit: u32,
}

/// As `sh_compile`, for `len` bytes and in a `CHRISGFX_PROFILE_` of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_compile(
    profile: c_int,
    stage: c_int,
    name: *const c_char,
    src: *const c_char,
    len: usize,
) -> *mut ShShader {
    // SAFETY: the caller's promise.
    let (name, src) = unsafe { (bytes(name).unwrap_or(b"s"), slice(src.cast(), len)) };
    let compiled = noted(profile_of(profile).zip(src).ok_or(BAD_ARGUMENT)).and_then(|(profile, src)| {
        let chosen = options();
        let options = if chosen.profile == profile { chosen } else { options_in(profile, chosen.default_version) };
        noted(ShShader::compile(ENVIRONMENT, &CACHE, &options, (stage, name, src)))
    });
    compiled.map_or(null_mut(), Shared::into_raw)
}

/// Reads and verifies `len` bytes of CSIR text. NULL if they are wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_shader_read_csir(text: *const c_char, len: usize) -> *mut ShShader {
    // SAFETY: the caller's promise.
    let text = noted(unsafe { slice(text.cast(), len) }.ok_or(BAD_ARGUMENT));
    text.and_then(|text| noted(ShShader::read(ENVIRONMENT, &options(), text))).map_or(null_mut(), Shared::into_raw)
}

/// # Safety
///
/// `dst` is null, or has room for `cap` bytes.
unsafe fn emit(s: Option<&ShShader>, target: Option<&str>, dst: *mut c_void, cap: usize) -> Option<i64> {
    let (s, target) = noted(s.zip(target).ok_or(BAD_ARGUMENT))?;
    let code = noted(s.emit(target))?;
    // SAFETY: as promised above.
    if let Some(room) = unsafe { slice_mut(dst.cast::<u8>(), cap) }.and_then(|room| room.get_mut(..code.len())) {
        room.copy_from_slice(&code);
    }
    code.len().try_into().ok()
}

/// Translates a shader for the target "tgsi", "spirv", "csi" or "csi1". Gives its size, or -1. It is written only if
/// that is at most `cap`, so a call with NULL asks for the size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_shader_emit(
    s: Option<&ShShader>,
    target: *const c_char,
    dst: *mut c_void,
    cap: usize,
) -> i64 {
    // SAFETY: the caller's promise.
    unsafe { emit(s, convert::name(target), dst, cap) }.unwrap_or(-1)
}

/// Saves any shader as CSI version 2, with its names, for `sh_shader_load_csi`. Results as `chrisgfx_shader_emit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_shader_save_csi2(s: Option<&ShShader>, dst: *mut c_void, cap: usize) -> i64 {
    // SAFETY: the caller's promise.
    unsafe { emit(s, Some("csi"), dst, cap) }.unwrap_or(-1)
}

/// As `gfx3d_prog_prepare`, for a program of `sh_guest_prog_make`. The instance outlives the guest's id.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_guest_prog_prepare(owner: c_int, ctx: u32, prog: c_int) -> u32 {
    let prog = lock(&GUEST_PROGRAMS).get(owner, prog);
    create(owner, PREPARE_WORDING, |client| {
        client.create_instance(ctx.into(), &prog.as_ref().ok_or(UniformError::NotLinked)?.program)
    })
}

/// Describes the uniform at `index` in full, with up to `cap - 1` bytes of its name unless `name` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_uniform_describe(
    p: Option<&ShProgram>,
    index: u32,
    out: Option<&mut MaybeUninit<ChrisgfxUniformType>>,
    name: *mut c_char,
    cap: usize,
) -> c_int {
    status(p.and_then(|p| p.program.reflection()).zip(out).and_then(|(reflection, out)| {
        let uniform = reflection.uniforms().nth(index as usize)?;
        let (columns, rows) = (uniform.shape.columns.into(), uniform.shape.rows.into());
        out.write(ChrisgfxUniformType {
            scalar: uniform.shape.scalar as u32,
            columns,
            rows,
            elements: uniform.elements,
        });
        // SAFETY: the caller's promise.
        unsafe { slice_mut(name, cap) }.and_then(|room| copy_text(uniform.name.as_bytes(), room));
        Some(())
    }))
}

/// Sets a uniform, or whole elements of an array from `loc` on, from `count` numbers of a `CHRISGFX_SCALAR_` kind:
/// `float`, `int32_t` or `uint32_t`. They are converted to the uniform's type. A count that does not fit is an error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_uniform_set(
    p: Option<&ShProgram>,
    loc: c_int,
    scalar: u32,
    values: *const c_void,
    count: usize,
) -> c_int {
    let set = |p: &ShProgram| {
        // SAFETY: the caller's promise.
        let words: &[u32] = unsafe { slice(values.cast(), count) }?;
        Some(match super::choice(scalar, Scalar::from_repr).ok()? {
            Scalar::Float => p.program.set_at::<f32>(location(loc), zerocopy::transmute_ref!(words)),
            Scalar::Int | Scalar::Bool => p.program.set_at::<i32>(location(loc), zerocopy::transmute_ref!(words)),
            Scalar::Uint => p.program.set_at(location(loc), words),
            Scalar::Double => return None,
        })
    };
    status(noted(p.and_then(set).ok_or(BAD_ARGUMENT)).and_then(noted))
}

/// Describes the sampler at `index`, counted from 0, with up to `cap - 1` bytes of its name unless `name` is NULL.
/// -1 past the last one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_sampler_describe(
    p: Option<&ShProgram>,
    index: u32,
    out: Option<&mut MaybeUninit<ChrisgfxSamplerType>>,
    name: *mut c_char,
    cap: usize,
) -> c_int {
    let Some((p, out)) = p.zip(out) else { return -1 };
    let program = p.program.lock();
    let Some(sampler) = program.reflection.as_ref().and_then(|it| it.samplers().nth(index as usize)) else { return -1 };
    out.write(ChrisgfxSamplerType {
        kind: TextureKind::for_sampler(sampler.ty).map_or(super::OFF, |kind| kind as u32),
        scalar: sampler.ty.texel as u32,
        shadow: sampler.ty.shadow.into(),
        unit: program.units[index as usize].into(),
    });
    // SAFETY: the caller's promise.
    unsafe { slice_mut(name, cap) }.and_then(|room| copy_text(sampler.name.as_bytes(), room));
    0
}

/// Makes the sampler of this name read one of the 32 texture units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_sampler_set_unit(p: Option<&ShProgram>, name: *const c_char, unit: u32) -> c_int {
    // SAFETY: the caller's promise.
    let given = noted(p.zip(unsafe { convert::name(name) }).ok_or(BAD_ARGUMENT));
    status(given.and_then(|(p, name)| noted(p.program.set_sampler(name, unit))))
}

/// The bytes of the uniform block of this name, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_block_size(p: Option<&ShProgram>, name: *const c_char) -> c_int {
    // SAFETY: the caller's promise.
    let given = p.and_then(|p| p.program.reflection()).zip(unsafe { convert::name(name) });
    given
        .and_then(|(it, name)| it.blocks().find(|block| block.name == name).map(|block| block.bytes as c_int))
        .unwrap_or(-1)
}

/// Copies `len` bytes, in std140 layout, into a uniform block from byte `offset` on. Both are multiples of 4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_block_set(
    p: Option<&ShProgram>,
    name: *const c_char,
    offset: u32,
    data: *const c_void,
    len: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    let given = noted(p.zip(unsafe { convert::name(name).zip(slice(data.cast(), len)) }).ok_or(BAD_ARGUMENT));
    status(given.and_then(|(p, (name, data))| noted(p.program.set_block(name, offset, data))))
}
