//! Execution on the CPU, one vertex, fragment or triangle at a time.

use core::ffi::c_int;
use core::mem::MaybeUninit;

use crate::chrisos::{Pixels, ShProgram, Texels};
use crate::ffi::convert::{slice, slice_mut, status};
use crate::platform::DefaultFloatMode;

const LARGEST_PICTURE: c_int = 128;

/// Reads rows of four floats, or zeros if there are none.
///
/// # Safety
///
/// `rows` is null, or has each row that is asked for, while the result lives.
unsafe fn reader(rows: *const [f32; 4]) -> impl Fn(u8) -> [f32; 4] {
    // SAFETY: as promised above.
    move |row| if rows.is_null() { [0.0; 4] } else { unsafe { rows.add(row.into()).read_unaligned() } }
}

/// # Safety
///
/// `tex` is null, or has `4 * width * height` bytes.
unsafe fn texels<'a>(tex: *const u8, width: c_int, height: c_int) -> Option<Texels<'a>> {
    let [width, height] = [width, height].map(|side| u32::try_from(side).ok().filter(|&side| side > 0));
    let (width, height) = width.zip(height)?;
    // SAFETY: as promised above.
    let bgra = unsafe { slice(tex, 4 * u64::from(width) * u64::from(height)) }?;
    Some(Texels { bgra, width, height })
}

/// Runs the vertex shader. Location L is `attr[4L..4L+3]`, and only declared locations are read. `pos` gets the four
/// floats of the clip position, and each assigned output goes to `vary[slot]`, unless `vary` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_soft_vs(
    p: Option<&ShProgram>,
    attr: *const f32,
    pos: *mut f32,
    vary: *mut [f32; 4],
) -> c_int {
    let _mode = DefaultFloatMode::enter();
    let mut write_varying = |slot: u8, value| {
        if !vary.is_null() {
            // SAFETY: the caller's promise.
            unsafe { vary.add(slot.into()).write_unaligned(value) };
        }
    };
    status(p.filter(|_| !attr.is_null() && !pos.is_null()).and_then(|p| {
        // SAFETY: the caller's promise.
        let position = p.run_vertex(&unsafe { reader(attr.cast()) }, &mut write_varying)?;
        // SAFETY: the caller's promise.
        unsafe { pos.cast::<[f32; 4]>().write_unaligned(position) };
        Some(())
    }))
}

/// Runs the fragment shader on what `sh_soft_vs` wrote. `vary_in`, `fragcoord` and `tex` read as zeros if NULL; the
/// texture is B, G, R, A bytes, and serves every sampler. `color` gets four floats, not clamped, and `*discarded` 1 or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_soft_fs(
    p: Option<&ShProgram>,
    vary_in: *const [f32; 4],
    fragcoord: *const f32,
    tex: *const u8,
    tex_w: c_int,
    tex_h: c_int,
    color: *mut f32,
    discarded: Option<&mut MaybeUninit<c_int>>,
) -> c_int {
    let _mode = DefaultFloatMode::enter();
    // SAFETY: the caller's promise.
    let (varyings, coordinate, texture) =
        unsafe { (reader(vary_in), reader(fragcoord.cast())(0), texels(tex, tex_w, tex_h)) };
    let result = p.filter(|_| !color.is_null()).and_then(|p| p.run_fragment(&varyings, coordinate, texture));
    status(result.map(|(value, was_discarded)| {
        // SAFETY: the caller's promise.
        unsafe { color.cast::<[f32; 4]>().write_unaligned(value) };
        discarded.map(|discarded| discarded.write(was_discarded.into()));
    }))
}

/// Draws one triangle of either winding over `pixels`, which are at most 128 by 128. Each vertex is an `attr` array,
/// and `attr_stride` must be at least 4. -1 also for a clip w within 0.0001 of zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sh_soft_triangle(
    p: Option<&ShProgram>,
    v0: *const f32,
    v1: *const f32,
    v2: *const f32,
    attr_stride: c_int,
    tex: *const u8,
    tex_w: c_int,
    tex_h: c_int,
    pixels: *mut u32,
    w: c_int,
    h: c_int,
) -> c_int {
    let _mode = DefaultFloatMode::enter();
    let corners = [v0, v1, v2];
    let fits = [w, h].iter().all(|side| (1..=LARGEST_PICTURE).contains(side));
    if attr_stride < 4 || corners.iter().any(|corner| corner.is_null()) || !fits {
        return -1;
    }
    // SAFETY: the caller's promise.
    let ([a, b, c], texture, argb) =
        unsafe { (corners.map(|corner| reader(corner.cast())), texels(tex, tex_w, tex_h), slice_mut(pixels, w * h)) };
    status(p.zip(argb).and_then(|(p, argb)| p.run_triangle([&a, &b, &c], texture, Pixels { argb, width: w as u32 })))
}
