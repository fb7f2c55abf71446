//! Shaders and programs that apps hold by number.

use core::ffi::{c_char, c_int};
use core::ptr::null_mut;

use super::reflection::{find_sampler, find_uniform, set_lane};
use super::shader::{sh_program_ok, sh_shader_ok};
use crate::chrisos::{Environment, ShProgram, ShShader};
use crate::ffi::convert::{self, copy_text, slice_mut, status};
use crate::ffi::hooks::Hooked;
use crate::ffi::state::{BAD_ARGUMENT, CACHE, ENVIRONMENT, GUEST_PROGRAMS, GUEST_SHADERS, blame, lock, options};
use crate::gfx3d::Error;
use crate::mem::{OutOfMemory, Shared};
use crate::platform::{Account, Quota};

/// The result for an id that is out of range, free, or another owner's.
const BAD_ID: c_int = -2;

fn shader(owner: c_int, id: c_int) -> Option<Shared<ShShader>> {
    lock(&GUEST_SHADERS).get(owner, id)
}

fn program(owner: c_int, id: c_int) -> Option<Shared<ShProgram>> {
    lock(&GUEST_PROGRAMS).get(owner, id)
}

/// The id that `make` gives, in memory that counts against the quota of `owner`, or -1.
fn within_quota(owner: c_int, make: impl FnOnce(Environment) -> Result<c_int, Error>) -> c_int {
    const NO_MEMORY: Error = Error::Memory(OutOfMemory::Platform);
    let quota = Quota::new(&Hooked, Account::C_API.member(owner), options().limits.owner_bytes());
    let made = quota.ok_or(NO_MEMORY).and_then(|quota| {
        let made = make(Environment { platform: quota.platform(), ..ENVIRONMENT });
        made.map_err(|error| if error == NO_MEMORY && quota.was_exceeded() { Error::Quota("owner_kib") } else { error })
    });
    made.inspect_err(|&error| blame(owner, error)).unwrap_or(-1)
}

/// As `sh_compile`, giving an id, also when the source is bad. -1 for NULL source, or if the owner has 16 already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_guest_compile(
    owner: c_int,
    stage: c_int,
    name: *const c_char,
    src: *const c_char,
) -> c_int {
    // SAFETY: the caller's promise.
    let (name, src) = unsafe { (convert::bytes(name).unwrap_or(b"s"), convert::bytes(src)) };
    within_quota(owner, |environment| {
        lock(&GUEST_SHADERS).check_room(owner)?;
        let shader = ShShader::compile(environment, &CACHE, &options(), (stage, name, src.ok_or(BAD_ARGUMENT)?))?;
        lock(&GUEST_SHADERS).insert(owner, shader)
    })
}

/// As `sh_shader_ok`; 0 for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_shader_ok(owner: c_int, id: c_int) -> c_int {
    sh_shader_ok(shader(owner, id).as_deref())
}

/// Copies up to `cap - 1` bytes of the log and a NUL. The length copied, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_guest_shader_log(owner: c_int, id: c_int, dst: *mut c_char, cap: c_int) -> c_int {
    // SAFETY: the caller's promise.
    let given = shader(owner, id).zip(unsafe { slice_mut(dst, cap) });
    given.and_then(|(shader, room)| copy_text(shader.log().to_bytes(), room)).unwrap_or(-1)
}

/// Frees a shader; -2 for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_shader_drop(owner: c_int, id: c_int) -> c_int {
    lock(&GUEST_SHADERS).remove(owner, id).map_or(BAD_ID, |()| 0)
}

/// As `sh_program_create`, giving an id, or -1. An owner may have 8.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_prog_make(owner: c_int) -> c_int {
    within_quota(owner, |environment| {
        let program = ShProgram::new(environment)?;
        lock(&GUEST_PROGRAMS).insert(owner, program)
    })
}

/// As `sh_program_attach`; -2 for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_prog_attach(owner: c_int, prog: c_int, shader: c_int) -> c_int {
    program(owner, prog)
        .zip(self::shader(owner, shader))
        .map_or(BAD_ID, |(program, shader)| status(program.attach(&shader)))
}

/// As `sh_program_link`; -2 for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_prog_link(owner: c_int, prog: c_int) -> c_int {
    program(owner, prog).map_or(BAD_ID, |program| status(program.link()))
}

/// As `sh_program_ok`; 0 for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_prog_ok(owner: c_int, prog: c_int) -> c_int {
    sh_program_ok(program(owner, prog).as_deref())
}

/// As `sh_guest_shader_log`, for the last link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_guest_prog_log(owner: c_int, prog: c_int, dst: *mut c_char, cap: c_int) -> c_int {
    // SAFETY: the caller's promise.
    let given = program(owner, prog).zip(unsafe { slice_mut(dst, cap) });
    given.and_then(|(program, room)| program.log(|log| copy_text(log.to_bytes(), room))).unwrap_or(-1)
}

/// Frees a program; -2 for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_prog_drop(owner: c_int, prog: c_int) -> c_int {
    lock(&GUEST_PROGRAMS).remove(owner, prog).map_or(BAD_ID, |()| 0)
}

/// As `sh_uniform_find`; -2 for a bad id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_guest_uniloc(owner: c_int, prog: c_int, name: *const c_char) -> c_int {
    // SAFETY: the caller's promise.
    program(owner, prog).map_or(BAD_ID, |program| find_uniform(&program, unsafe { convert::name(name) }))
}

/// As `sh_uniform_set_lane`; -2 for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_setf(owner: c_int, prog: c_int, loc: c_int, lane: c_int, v: f32) -> c_int {
    program(owner, prog).map_or(BAD_ID, |program| set_lane(&program, loc, lane, v))
}

/// As `sh_sampler_find`; -2 for a bad id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_guest_samp(owner: c_int, prog: c_int, name: *const c_char) -> c_int {
    // SAFETY: the caller's promise.
    program(owner, prog).map_or(BAD_ID, |program| find_sampler(&program, unsafe { convert::name(name) }))
}

/// A guest's program, borrowed until the guest drops it, or NULL for a bad id.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_program(owner: c_int, id: c_int) -> *mut ShProgram {
    program(owner, id).map_or(null_mut(), |program| program.as_ptr())
}

/// Frees the shaders and the programs of one owner.
#[unsafe(no_mangle)]
pub extern "C" fn sh_guest_drop_owner(owner: c_int) {
    lock(&GUEST_SHADERS).remove_owners(|holder| holder == owner);
    lock(&GUEST_PROGRAMS).remove_owners(|holder| holder == owner);
}
