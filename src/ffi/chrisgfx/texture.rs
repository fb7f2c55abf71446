//! Every kind of texture, drawing into textures, and a caller's own framebuffer.

use core::ffi::{c_int, c_void};
use core::mem::MaybeUninit;

use super::{choice, optional_choice};
use crate::backend::MAX_COLOR_OUTPUTS;
use crate::ffi::convert::{list, slice, slice_mut};
use crate::ffi::state::{BAD_ARGUMENT, SILENT, call, create};
use crate::gfx3d::{
    Client, Compare, Error, Filter, Format, Rect, Region, Sampler, Screen, ScreenFormat, TextureDescriptor,
    TextureKind, View, Wrap,
};

/// The shape, format and size of a texture.
#[repr(C)]
pub struct ChrisgfxTexture {
    /// A `CHRISGFX_TEXTURE_`.
    pub kind: u32,
    /// A `CHRISGFX_FORMAT_`.
    pub format: u32,
    /// Texels across level 0.
    pub width: u32,
    /// Rows of level 0.
    pub height: u32,
    /// Array layers, slices of a volume, 6 for a cube, or else 1.
    pub layers: u32,
    /// Mipmap levels, or 0 for all of them.
    pub levels: u32,
}

/// A box of texels in one level.
#[repr(C)]
pub struct ChrisgfxRegion {
    pub level: u32,
    pub x: u32,
    pub y: u32,
    /// The first layer, slice or face: +X, -X, +Y, -Y, +Z, -Z.
    pub layer: u32,
    pub width: u32,
    pub height: u32,
    pub layers: u32,
}

/// How a texture is read.
#[repr(C)]
pub struct ChrisgfxSampler {
    /// A `CHRISGFX_FILTER_`.
    pub minify: u32,
    /// A `CHRISGFX_FILTER_`.
    pub magnify: u32,
    /// A `CHRISGFX_FILTER_` between levels, or `CHRISGFX_OFF` for level 0 alone.
    pub mipmap: u32,
    /// A `CHRISGFX_WRAP_` for each axis.
    pub wrap: [u32; 3],
    /// The `CHRISGFX_COMPARE_` of a shadow sampler, or `CHRISGFX_OFF` for less or equal.
    pub compare: u32,
    /// Added to the level of detail.
    pub lod_bias: f32,
    /// The colour beyond the edge, for `CHRISGFX_WRAP_CLAMP_TO_BORDER`.
    pub border: [f32; 4],
}

/// One rectangle of a texture, to draw into. Clip-space y = -1 lands in its first row.
#[repr(C)]
pub struct ChrisgfxView {
    pub texture: u32,
    pub level: u32,
    pub layer: u32,
}

impl From<&ChrisgfxView> for View {
    fn from(&ChrisgfxView { texture, level, layer }: &ChrisgfxView) -> Self {
        Self { texture: texture.into(), level, layer }
    }
}

fn region_of(client: &Client, texture: u32, region: Option<&ChrisgfxRegion>) -> Result<Region, Error> {
    Ok(match region {
        Some(&ChrisgfxRegion { level, x, y, layer, width, height, layers }) => {
            Region { level, x, y, layer, width, height, layers }
        }
        None => client.texture_descriptor(texture.into())?.level(0),
    })
}

/// A texture of zeros, for `gfx3d_bind_tex` and `gfx3d_tex_destroy`.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_texture_create(owner: c_int, texture: Option<&ChrisgfxTexture>) -> u32 {
    create(owner, SILENT, |client| {
        let &ChrisgfxTexture { kind, format, width, height, layers, levels } = texture.ok_or(BAD_ARGUMENT)?;
        let (kind, format) = (choice(kind, TextureKind::from_repr)?, choice(format, Format::from_repr)?);
        let descriptor = TextureDescriptor { kind, format, width, height, layers, levels };
        client.create_texture(&if levels == 0 { descriptor.mipmapped() } else { descriptor })
    })
}

/// Replaces a region, or with NULL all of level 0, with tight rows in the texture's format: exactly `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_texture_write(
    owner: c_int,
    tex: u32,
    region: Option<&ChrisgfxRegion>,
    texels: *const c_void,
    len: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    let texels = unsafe { slice(texels.cast(), len) };
    call(owner, SILENT, |client| {
        client.write_texture(tex.into(), region_of(client, tex, region)?, texels.ok_or(BAD_ARGUMENT)?)
    })
}

/// The reverse of `chrisgfx_texture_write`, with all that was drawn into the texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_texture_read(
    owner: c_int,
    tex: u32,
    region: Option<&ChrisgfxRegion>,
    texels: *mut c_void,
    len: usize,
) -> c_int {
    // SAFETY: the caller's promise.
    let mut texels = unsafe { slice_mut(texels.cast(), len) };
    call(owner, SILENT, |client| {
        client.read_texture(tex.into(), region_of(client, tex, region)?, texels.as_deref_mut().ok_or(BAD_ARGUMENT)?)
    })
}

/// Makes every further level from level 0.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_texture_generate_mipmaps(owner: c_int, tex: u32) -> c_int {
    call(owner, SILENT, |client| client.generate_mipmaps(tex.into()))
}

/// Sets how a texture is read. At first it is nearest, level 0, and clamped to the edge.
#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_texture_set_sampler(owner: c_int, tex: u32, sampler: Option<&ChrisgfxSampler>) -> c_int {
    call(owner, SILENT, |client| {
        let sampler = sampler.ok_or(BAD_ARGUMENT)?;
        let [u, v, w] = sampler.wrap.map(|wrap| choice(wrap, Wrap::from_repr));
        *client.sampler(tex.into())? = Sampler {
            minify: choice(sampler.minify, Filter::from_repr)?,
            magnify: choice(sampler.magnify, Filter::from_repr)?,
            mipmap: optional_choice(sampler.mipmap, Filter::from_repr)?,
            wrap: [u?, v?, w?],
            border: sampler.border,
            lod_bias: sampler.lod_bias,
            compare: optional_choice(sampler.compare, Compare::from_repr)?,
            ..Sampler::default()
        };
        Ok(())
    })
}

/// A target that draws into textures of one size: `ncolors` of them, up to 4, and one for depth unless that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_target_create(
    owner: c_int,
    ctx: u32,
    colors: *const ChrisgfxView,
    ncolors: u32,
    depth: Option<&ChrisgfxView>,
) -> u32 {
    // SAFETY: the caller's promise.
    let colors = unsafe { list(colors, ncolors) };
    create(owner, SILENT, |client| {
        let colors = colors.filter(|colors| colors.len() <= MAX_COLOR_OUTPUTS).ok_or(BAD_ARGUMENT)?;
        let colors: heapless::Vec<_, MAX_COLOR_OUTPUTS> = colors.iter().map(View::from).collect();
        client.create_texture_target(ctx.into(), &colors, depth.map(View::from))
    })
}

/// The width and the height of a target, in `size[0]` and `size[1]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_target_size(owner: c_int, target: u32, size: *mut u32) -> c_int {
    // SAFETY: the caller's promise.
    let mut size = unsafe { size.cast::<MaybeUninit<[u32; 2]>>().as_mut() };
    call(owner, SILENT, |client| {
        size.as_mut().ok_or(BAD_ARGUMENT)?.write(client.target_size(target.into())?.into());
        Ok(())
    })
}

/// Copies a target into the caller's own framebuffer of `len` bytes, whose rows are `pitch` bytes apart, in a
/// `CHRISGFX_SCREEN_` format. `pixels` gets the top left corner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_present_into(
    owner: c_int,
    target: u32,
    pixels: *mut c_void,
    len: usize,
    pitch: u32,
    format: u32,
) -> c_int {
    // SAFETY: the caller's promise.
    let mut bytes = unsafe { slice_mut(pixels.cast(), len) };
    call(owner, SILENT, |client| {
        let (bytes, format) = (bytes.as_deref_mut().ok_or(BAD_ARGUMENT)?, choice(format, ScreenFormat::from_repr)?);
        client.present_into(target.into(), Screen { bytes, pitch, format })
    })
}

/// A caller's own framebuffer.
#[repr(C)]
pub struct ChrisgfxScreen {
    /// Its top left pixel.
    pub pixels: *mut c_void,
    pub width: u32,
    pub height: u32,
    /// The bytes from one row to the next.
    pub pitch: u32,
    /// A `CHRISGFX_SCREEN_`.
    pub format: u32,
}

/// Copies a target into the rectangle of `w` by `h` pixels at `x`, `y` of a framebuffer, and leaves out what falls
/// outside it. If the rectangle has another size than the target, each pixel takes the nearest one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chrisgfx_present_into_rect(
    owner: c_int,
    target: u32,
    screen: Option<&ChrisgfxScreen>,
    x: i32,
    y: i32,
    w: u32,
    h: u32,
) -> c_int {
    call(owner, SILENT, |client| {
        let &ChrisgfxScreen { pixels, width, height, pitch, format } = screen.ok_or(BAD_ARGUMENT)?;
        let format = choice(format, ScreenFormat::from_repr)?;
        let last_row = (u64::from(width) * u64::from(format.bytes())).min(pitch.into());
        let len = u64::from(pitch) * u64::from(height.saturating_sub(1)) + last_row;
        // SAFETY: the caller's promise.
        let bytes = unsafe { slice_mut(pixels.cast(), len) }.ok_or(BAD_ARGUMENT)?;
        let rect = Rect { x, y, width: w, height: h };
        client.present_into_rect(target.into(), Screen { bytes, pitch, format }, [width, height], rect)
    })
}
