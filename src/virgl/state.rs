//! Pipeline state as the words of VirGL's objects, after their handle.
//!
//! Every resource that is drawn into has its row 0 at clip-space y = -1, so rectangles and texture coordinates pass
//! unchanged. Gallium calls that upside down, which reverses its windings.

use super::framebuffer::Targets;
use super::protocol::pack;
use crate::backend::{
    Blend, BlendChannel, BlendEquation, BlendFactor, Compare, Cull, Filter, Format, MAX_COLOR_OUTPUTS, Raster, Rect,
    Sampler, State, StencilFace, StencilOp, Winding, Wrap,
};
use crate::csir::Scalar;

// Gallium numbers these as we do.
const _: () = assert!(Compare::Always as u32 == 7 && StencilOp::Invert as u32 == 7);
const _: () = assert!(BlendEquation::Max as u32 == 4 && Cull::Back as u32 == 2 && Filter::Linear as u32 == 1);

const INDEPENDENT: u32 = 1;

pub(super) fn blend(state: &State, raster: &Raster, targets: Targets) -> [u32; 10] {
    const ALPHA_TO_COVERAGE: u32 = 1 << 3;
    let mask = if targets.colors == 0 { 0 } else { u32::from(state.color_mask.bits()) << 27 };
    let target = |is_opaque: bool| {
        let channel = |channel: BlendChannel| {
            // The host may keep an alpha for a target that has none.
            let channel = if is_opaque { channel.over_opaque() } else { channel };
            pack([(channel.equation as u32, 0), (factor(channel.source), 3), (factor(channel.destination), 8)])
        };
        let enabled = |blend: Blend| pack([(1, 0), (channel(blend.color), 1), (channel(blend.alpha), 14)]);
        state.blend.map_or(0, enabled) | mask
    };
    let mut words = [0; 10];
    words[2] = target(targets.opaque != 0);
    if targets.opaque != 0 && targets.opaque != targets.colors && words[2] != target(false) {
        words[0] = INDEPENDENT;
        for index in 0..MAX_COLOR_OUTPUTS {
            words[2 + index] = target(targets.opaque >> index & 1 == 1);
        }
    }
    if raster.alpha_to_coverage && targets.is_multisampled {
        words[0] |= ALPHA_TO_COVERAGE;
    }
    words
}

/// Whether its targets differ.
pub(super) fn is_independent(blend: &[u32; 10]) -> bool {
    blend[0] & INDEPENDENT != 0
}

fn factor(factor: BlendFactor) -> u32 {
    const ONE_MINUS: u32 = 16;
    match factor {
        BlendFactor::One => 1,
        BlendFactor::SourceColor => 2,
        BlendFactor::SourceAlpha => 3,
        BlendFactor::DestinationAlpha => 4,
        BlendFactor::DestinationColor => 5,
        BlendFactor::SourceAlphaSaturate => 6,
        BlendFactor::ConstantColor => 7,
        BlendFactor::ConstantAlpha => 8,
        BlendFactor::Zero => ONE_MINUS | 1,
        BlendFactor::OneMinusSourceColor => ONE_MINUS | 2,
        BlendFactor::OneMinusSourceAlpha => ONE_MINUS | 3,
        BlendFactor::OneMinusDestinationAlpha => ONE_MINUS | 4,
        BlendFactor::OneMinusDestinationColor => ONE_MINUS | 5,
        BlendFactor::OneMinusConstantColor => ONE_MINUS | 7,
        BlendFactor::OneMinusConstantAlpha => ONE_MINUS | 8,
    }
}

pub(super) fn depth_stencil(state: &State) -> [u32; 4] {
    let depth = |compare| pack([(1, 0), (state.depth_write.into(), 1), (compare as u32, 2)]);
    let face = |face: StencilFace| {
        let operations = pack([(face.fail as u32, 4), (face.pass as u32, 7), (face.depth_fail as u32, 10)]);
        operations | pack([(1, 0), (face.compare as u32, 1), (face.read_mask.into(), 13), (face.write_mask.into(), 21)])
    };
    let (front, back) = state.stencil.map_or((0, 0), |stencil| (face(stencil.front), face(stencil.back)));
    [state.depth_test.map_or(0, depth), front, back, 0]
}

pub(super) fn rasterizer(state: &State, raster: &Raster, targets: Targets, shader_sizes_points: bool) -> [u32; 8] {
    const DEPTH_CLIP: u32 = 1 << 1;
    const POINT_COORD_FROM_TOP: u32 = 1 << 6;
    const POINT_SPRITES: u32 = 1 << 7;
    const HALF_PIXEL_CENTER: u32 = 1 << 29;
    const ONE: u32 = 1_f32.to_bits();
    let offset = state.polygon_offset;
    let chosen = pack([
        (state.cull as u32, 8),
        (state.scissor.is_some().into(), 14),
        ((state.front_face == Winding::Clockwise).into(), 15),
        ((offset.factor != 0.0 || offset.units != 0.0).into(), 20),
        (shader_sizes_points.into(), 24),
        (targets.is_multisampled.into(), 25),
    ]);
    let flags = DEPTH_CLIP | POINT_COORD_FROM_TOP | POINT_SPRITES | HALF_PIXEL_CENTER | chosen;
    [flags, ONE, 0, 0, raster.line_width.to_bits(), offset.units.to_bits(), offset.factor.to_bits(), 0]
}

pub(super) fn sampler(sampler: &Sampler, format: Format) -> [u32; 8] {
    const NO_MIPMAP: u32 = 2;
    const SEAMLESS_CUBES: u32 = 1 << 19;
    let [s, t, r] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => 0,
        Wrap::ClampToEdge => 2,
        Wrap::ClampToBorder => 3,
        Wrap::MirroredRepeat => 4,
    });
    let mipmap = sampler.mipmap.map_or(NO_MIPMAP, |filter| filter as u32);
    let filters = pack([(sampler.minify as u32, 9), (mipmap, 11), (sampler.magnify as u32, 13)]);
    let compare = sampler.compare.map_or(0, |compare| pack([(1, 15), (compare as u32, 16)]));
    let flags = pack([(s, 0), (t, 3), (r, 6)]) | filters | compare | SEAMLESS_CUBES;
    let [red, green, blue, alpha] = color(sampler.border, format);
    let [bias, least, most] = [sampler.lod_bias, sampler.min_lod, sampler.max_lod].map(f32::to_bits);
    [flags, bias, least, most, red, green, blue, alpha]
}

/// Maps clip space to `rect`, and its depth to `near..=far`.
pub(super) fn viewport(rect: Rect, [near, far]: [f32; 2]) -> [u32; 7] {
    let [x, y, z] = [rect.width as f32, rect.height as f32, far - near].map(|size| size / 2.0);
    [0.0, x, y, z, rect.x as f32 + x, rect.y as f32 + y, near + z].map(f32::to_bits)
}

pub(super) fn scissor(rect: Rect) -> [u32; 3] {
    let (x, y) = (rect.x as u32, rect.y as u32);
    [0, pack([(x, 0), (y, 16)]), pack([(x + rect.width, 0), (y + rect.height, 16)])]
}

/// A colour as the bits that a shader would write to `format`.
fn color(color: [f32; 4], format: Format) -> [u32; 4] {
    color.map(|value| match format.scalar() {
        Scalar::Uint => value as u32,
        Scalar::Int => value as i32 as u32,
        _ => value.to_bits(),
    })
}
