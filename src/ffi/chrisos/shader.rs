//! Shaders and programs.

use core::ffi::{CStr, c_char, c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::Ordering;

use crate::chrisos::{Dump, ShProgram, ShShader, Timed};
use crate::csir::Stage;
use crate::ffi::convert::{bytes, slice, slice_mut, status};
use crate::ffi::state::{BAD_ARGUMENT, CACHE, ENVIRONMENT, LAST_CAUSE, LIVE, lock, noted, options};
use crate::mem::Shared;

pub(super) const SH_STAGE_VERTEX: c_int = 0;
pub(super) const SH_STAGE_FRAGMENT: c_int = 1;

pub(super) fn stage_of(number: c_int) -> Stage {
    if number == SH_STAGE_FRAGMENT { Stage::Fragment } else { Stage::Vertex }
}

/// Fails, with the start of `log` as the cause.
fn blame_log(log: &CStr) -> Option<()> {
    LAST_CAUSE.set(&log.to_str().unwrap_or_default().trim_end());
    None
}

fn dump(s: Option<&ShShader>, dump: Dump) -> *const c_char {
    s.map_or(c"".as_ptr(), |s| s.dump(dump, CStr::as_ptr))
}

/// Compiles `src` for a `SH_STAGE_`. `name` is for the log, and is cut to 63 bytes.
///
/// NULL only for a NULL `src` or without memory. Bad source gives a shader that is not ok, has a log and must be freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_compile(stage: c_int, name: *const c_char, src: *const c_char) -> *mut ShShader {
    // SAFETY: the caller's promise.
    let (name, src) = unsafe { (bytes(name).unwrap_or(b"s"), bytes(src)) };
    let src = noted(src.ok_or(BAD_ARGUMENT));
    let shader = src.and_then(|src| noted(ShShader::compile(ENVIRONMENT, &CACHE, &options(), (stage, name, src))));
    shader.map_or(null_mut(), Shared::into_raw)
}

/// Frees a shader. Programs that it is attached to keep what they need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_shader_free(s: *mut ShShader) {
    // SAFETY: the caller's promise: every shader comes from `into_raw`.
    drop(unsafe { Shared::from_raw(s) });
}

/// 1 if it compiled, else 0.
#[unsafe(no_mangle)]
pub extern "C" fn sh_shader_ok(s: Option<&ShShader>) -> c_int {
    s.and_then(ShShader::shader).is_some().into()
}

/// The stage as it was given, or -1 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn sh_shader_stage(s: Option<&ShShader>) -> c_int {
    s.map_or(-1, ShShader::stage_number)
}

/// The diagnostics. In the `chrisos` profile it is empty on success.
#[unsafe(no_mangle)]
pub extern "C" fn sh_shader_log(s: Option<&ShShader>) -> *const c_char {
    s.map_or(c"", ShShader::log).as_ptr()
}

/// The TGSI of the shader on its own, or an empty string.
#[unsafe(no_mangle)]
pub extern "C" fn sh_shader_tgsi(s: Option<&ShShader>) -> *const c_char {
    dump(s, Dump::Tgsi)
}

/// The shader as CSIR text, or an empty string.
#[unsafe(no_mangle)]
pub extern "C" fn sh_shader_ir(s: Option<&ShShader>) -> *const c_char {
    dump(s, Dump::Ir)
}

/// The syntax tree, or an empty string for a shader that failed or was loaded.
#[unsafe(no_mangle)]
pub extern "C" fn sh_shader_ast(s: Option<&ShShader>) -> *const c_char {
    dump(s, Dump::Ast)
}

/// The time-stamp-counter ticks of a `SH_STAT_` phase, or 0.
#[unsafe(no_mangle)]
pub extern "C" fn sh_shader_cycles(s: Option<&ShShader>, stat: c_int) -> u64 {
    s.zip(Timed::from_repr(stat)).map_or(0, |(s, phase)| s.ticks(phase))
}

/// Saves a shader as CSI version 1. The bytes written, or -1 if they do not fit or that format cannot express it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_shader_save_csi(s: Option<&ShShader>, dst: *mut c_void, cap: c_int) -> c_int {
    // SAFETY: the caller's promise.
    let room = unsafe { slice_mut(dst.cast::<u8>(), cap) };
    let saved = s.zip(room).and_then(|(s, room)| {
        let file = noted(s.emit("csi1"))?;
        room.get_mut(..file.len())?.copy_from_slice(&file);
        file.len().try_into().ok()
    });
    saved.unwrap_or(-1)
}

/// Loads a shader that was saved as CSI, of either version. NULL for any defect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_shader_load_csi(src: *const c_void, len: c_int) -> *mut ShShader {
    // SAFETY: the caller's promise.
    let file = unsafe { slice(src.cast(), len) };
    file.and_then(|file| noted(ShShader::load(ENVIRONMENT, &options(), file))).map_or(null_mut(), Shared::into_raw)
}

/// A program that is not linked, of generation 1. NULL without memory.
#[unsafe(no_mangle)]
pub extern "C" fn sh_program_create() -> *mut ShProgram {
    noted(ShProgram::new(ENVIRONMENT)).map_or(null_mut(), Shared::into_raw)
}

/// Frees a program, but not its shaders. Its instances go on drawing with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_program_free(p: *mut ShProgram) {
    // SAFETY: the caller's promise: every program comes from `into_raw`.
    drop(unsafe { Shared::from_raw(p) });
}

/// Replaces the shader of its stage for the next link. A shader that is not ok changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_program_attach(p: *mut ShProgram, s: *mut ShShader) -> c_int {
    // SAFETY: the caller's promise.
    let Some((p, s)) = (unsafe { p.as_ref().zip(s.as_ref()) }) else { return -1 };
    status(p.attach(s).or_else(|| blame_log(s.log())))
}

/// Links the attached shaders, and adds 1 to the generation. After a failure the whole previous program stays.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_program_link(p: *mut ShProgram) -> c_int {
    // SAFETY: the caller's promise.
    let Some(p) = (unsafe { p.as_ref() }) else { return -1 };
    status(p.link().or_else(|| p.log(blame_log)))
}

/// 1 once any link has succeeded, else 0.
#[unsafe(no_mangle)]
pub extern "C" fn sh_program_ok(p: Option<&ShProgram>) -> c_int {
    p.and_then(|p| p.program.reflection()).is_some().into()
}

/// The generation, or 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn sh_program_gen(p: Option<&ShProgram>) -> u32 {
    p.map_or(0, |p| p.program.generation())
}

/// Why the last link failed, or an empty string.
#[unsafe(no_mangle)]
pub extern "C" fn sh_program_log(p: Option<&ShProgram>) -> *const c_char {
    p.map_or(c"".as_ptr(), |p| p.log(CStr::as_ptr))
}

/// The linked TGSI of a stage, or an empty string before a link.
#[unsafe(no_mangle)]
pub extern "C" fn sh_program_tgsi(p: Option<&ShProgram>, stage: c_int) -> *const c_char {
    p.map_or(c"".as_ptr(), |p| p.tgsi(stage_of(stage), CStr::as_ptr))
}

/// How many shaders and programs have not been freed, those of guests included.
#[unsafe(no_mangle)]
pub extern "C" fn sh_live_count() -> c_int {
    LIVE.load(Ordering::Relaxed) as c_int
}

/// How many compiles the cache holds, from 0 to 8.
#[unsafe(no_mangle)]
pub extern "C" fn sh_cache_count() -> c_int {
    lock(&CACHE).len() as c_int
}
