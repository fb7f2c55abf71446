//! Draws upright rectangles that copy, tint or scale a texture, without running their shader.
//!
//! The shader's [`TintPattern`] says what it would do. Each [`axis`] of the rectangle then has its own texels, [`fetch`]
//! brings them into lines unless the texture's own will do, and [`paint`] blends those. All of it stays in bytes: a
//! target of 16 bits is widened to those meanwhile.

mod axis;
mod fetch;
mod paint;

use axis::{NEGLIGIBLE, SpanAxis};
pub(super) use fetch::SpanBuffers;
use fetch::{Decoding, FIRST_LINE, TextureLevel};
use paint::{Paint, Shade, SourceLines, map_blocks};
use zerocopy::IntoBytes;

use super::batch::Shading;
use super::interpolants::Varyings;
use super::output::ByteOrder;
use super::setup::Setup;
use crate::backend::Swizzle;
use crate::soft::grid::{Bounds, TILE_HEIGHT, TILE_WIDTH};
use crate::soft::shader::pattern::{Coordinate, TintPattern, Value};
use crate::soft::simd::{Lanes, WIDTH, Words, apart};
use crate::soft::texture::View;

/// What a pixel counts for, in the units of the work budget.
const PIXEL_WORK: u64 = 16;

/// What the rectangles of one material share.
pub(super) struct Spans<'a> {
    pattern: &'a TintPattern,
    texture: Option<View<'a>>,
    texel_size: usize,
    decoding: Decoding,
    order: ByteOrder,
    /// Without a tint.
    shade: Shade,
}

/// The part of a texture that one rectangle shows.
struct Window<'a> {
    texels: TextureLevel<'a>,
    across: SpanAxis,
    up: SpanAxis,
}

enum Attempt {
    Drawn,
    Unsuitable,
    /// Fragments wait for shading.
    TooEarly,
}

impl<'a> Spans<'a> {
    /// `None` if the material or the pass needs more than spans can do.
    #[inline(never)]
    pub fn new(shading: &Shading<'a, '_>) -> Option<Self> {
        let pattern = shading.pipeline.pattern.as_ref()?;
        let order = shading.output.byte_target().filter(|target| target.location == 0)?.order;
        let mut spans =
            Self { pattern, texture: None, texel_size: 4, decoding: Decoding::None, order, shade: Shade::BLACK };
        if let Some((sampler, _)) = pattern.lookup {
            let texture = shading.resources.textures.view(sampler)?;
            spans.decoding = Decoding::of(&texture.layout())?;
            spans.texel_size = texture.layout().bytes.into();
            spans.texture = Some(texture);
        }
        for (byte, channel) in order.0.into_iter().enumerate() {
            let (Some(texture), Some(result)) = (&spans.texture, pattern.color[usize::from(channel)].texel) else {
                spans.shade.set_one(byte);
                continue;
            };
            let swizzle = texture.swizzle()[usize::from(result)];
            match (texture.layout().channels.get(swizzle as usize), swizzle) {
                (Some(Some(_)), _) if matches!(spans.decoding, Decoding::Shorts(_)) => {
                    spans.shade.take(byte, swizzle as usize);
                }
                (Some(Some(stored)), _) => spans.shade.take(byte, usize::from(stored.offset / 8)),
                (_, Swizzle::Alpha | Swizzle::One) => spans.shade.set_one(byte),
                (_, Swizzle::Red | Swizzle::Green | Swizzle::Blue | Swizzle::Zero) => {}
            }
        }
        Some(spans)
    }

    /// Draws `rectangle` after all that waits for shading, if it is of a kind that spans can do, and tells whether.
    #[inline(always)]
    pub fn draw<S: Lanes>(&self, rectangle: Setup<S>, shading: &mut Shading, buffers: &mut SpanBuffers) -> bool {
        let simd = rectangle.simd;
        loop {
            let (own, buffers) = (&mut *shading, &mut *buffers);
            match apart!(simd.outlined_on(own, self.try_to_draw(rectangle, own, buffers))) {
                Attempt::Drawn => return true,
                Attempt::Unsuitable => return false,
                // From here, so that the shader's frames do not come on top of those of spans.
                Attempt::TooEarly => shading.finish(simd),
            }
        }
    }

    #[inline(always)]
    fn try_to_draw<S: Lanes>(&self, rectangle: Setup<S>, shading: &mut Shading, buffers: &mut SpanBuffers) -> Attempt {
        let simd = rectangle.simd;
        let pixels = rectangle.pixels();
        let varyings = Varyings(shading.interpolants.of(rectangle.place()));
        let Some(tint) = self.tint(rectangle, varyings, shading) else { return Attempt::Unsuitable };
        let mut window = None;
        if let (Some(texture), Some((_, coordinates))) = (&self.texture, &self.pattern.lookup) {
            let u = coordinate(&coordinates[0], varyings, shading);
            let v = coordinate(&coordinates[1], varyings, shading);
            window = self.window(texture, pixels, u, v);
            if window.is_none() {
                return Attempt::Unsuitable;
            }
        }
        if shading.batch.vectors > 0 {
            return Attempt::TooEarly;
        }
        let [width, height] = size_of_bounds(pixels);
        shading.meter.charge(PIXEL_WORK * (width * height) as u64);
        shading.run.note_passed_sample();

        let vectors = width.div_ceil(WIDTH);
        let mut shade = self.shade.tinted(tint);
        let own_lines = match &window {
            Some(window) => window.fetch(simd, pixels, buffers),
            None => None,
        };
        let mut pitch = vectors * size_of::<Words>();
        if own_lines.is_none() && window.is_none_or(|window| window.up.pixels == 1) {
            // All rows are alike, so one line serves them all.
            for vector in &mut buffers.lines[FIRST_LINE..][..vectors] {
                *vector = shade.apply(simd.load_int(vector)).words();
            }
            shade = Shade::NONE;
            pitch = 0;
        }
        let fetched = SourceLines {
            bytes: buffers.lines.as_bytes(),
            first: FIRST_LINE * size_of::<Words>(),
            pitch: pitch as isize,
        };
        let target = shading.output.byte_target().expect("spans are made only for one");
        let plane = &mut shading.colors.planes(target.planes, 0)[0];
        let lines = own_lines.unwrap_or(fetched);
        if let Some(&shorts) = target.shorts {
            map_blocks(
                simd,
                plane,
                pixels,
                #[inline(always)]
                move |it| shorts.widen(it),
            );
        }
        let paint = &mut Paint::new(lines, own_lines.is_some(), shade, pixels, plane, shading.prefetcher);
        target.blend.dispatch(simd, paint);
        if let Some(&shorts) = target.shorts {
            map_blocks(
                simd,
                plane,
                pixels,
                #[inline(always)]
                move |it| shorts.narrow(it),
            );
        }
        Attempt::Drawn
    }

    /// A byte for each of the target's, if the factors are the same all over `rectangle` and brighten no texel.
    #[inline(always)]
    fn tint<S: Lanes>(&self, rectangle: Setup<S>, varyings: Varyings, shading: &Shading) -> Option<i32> {
        /// Adding this leaves no room for a fraction.
        const WHOLE: f32 = (1 << 23) as f32;
        let mut tint = [0; 4];
        for byte in 0..4 {
            let product = &self.pattern.color[usize::from(self.order.0[byte]) % 4];
            let mut value = 1.0;
            for factor in &product.factors {
                value *= match *factor {
                    Some(Value::Word(word)) => word_of(shading, word),
                    Some(Value::Input(varying)) => constant(varying.into(), rectangle, varyings, shading)?,
                    None => break,
                };
            }
            if value > 1.0 + NEGLIGIBLE && product.texel.is_some() {
                return None;
            }
            let value = if value > 0.0 { value } else { 0.0 };
            let value = if value < 1.0 { value } else { 1.0 };
            tint[byte] = (value * 255.0 + WHOLE).to_bits() as u8;
        }
        Some(i32::from_le_bytes(tint))
    }

    /// From the start and the two steps of each coordinate.
    #[inline(always)]
    fn window(&self, texture: &View<'a>, pixels: Bounds, u: [f32; 3], v: [f32; 3]) -> Option<Window<'_>> {
        let level = texture.level([u[1], v[2]])?;
        let [width, height] = [level.size[0] as f32, level.size[1] as f32];
        let is_upright = (u[2] * width).abs() < NEGLIGIBLE / TILE_HEIGHT as f32
            && (v[1] * height).abs() < NEGLIGIBLE / TILE_WIDTH as f32;
        let at_corner =
            |[start, across, up]: [f32; 3]| start + across * pixels.low[0] as f32 + up * pixels.low[1] as f32;
        let [columns, rows] = size_of_bounds(pixels);
        let rows = if v[2] == 0.0 { 1 } else { rows };
        let pitch = level.size[0] as usize * self.texel_size;
        let texels = TextureLevel {
            bytes: texture.bytes,
            start: level.start,
            pitch,
            size: self.texel_size,
            decoding: &self.decoding,
        };
        let across =
            SpanAxis::new(columns, at_corner(u) * width, u[1] * width, level.size[0], level.filter, texture.wrap(0))?;
        let up =
            SpanAxis::new(rows, at_corner(v) * height, v[2] * height, level.size[1], level.filter, texture.wrap(1))?;
        is_upright.then_some(Window { texels, across, up })
    }
}

impl<'a> Window<'a> {
    /// Gives the texture's own lines, or else fills those of `buffers`.
    #[inline(always)]
    fn fetch<S: Lanes>(&self, simd: S, pixels: Bounds, buffers: &mut SpanBuffers) -> Option<SourceLines<'a>> {
        let Self { texels, across, up } = self;
        let direction = if up.step < 0.0 { -1 } else { 1 };
        let (Some(x), Some(y)) = (across.aligned(1.0), up.aligned(direction as f32)) else {
            apart!(simd.outlined_on(buffers, buffers.scale(simd, texels, across, up)));
            return None;
        };
        let first = texels.start + y * texels.pitch + x * texels.size;
        let pitch = if up.pixels == 1 { 0 } else { direction * texels.pitch as isize };
        let own = SourceLines { bytes: texels.bytes, first, pitch };
        if texels.size == 4 && !texels.decoding.is_needed() && own.reach_around(pixels) {
            return Some(own);
        }
        apart!(simd.outlined_on(buffers, buffers.copy(simd, texels, first, pitch, across.vectors(), up.pixels)));
        None
    }
}

#[inline(always)]
fn size_of_bounds(Bounds { low, high }: Bounds) -> [usize; 2] {
    [(high[0] - low[0] + 1) as usize, (high[1] - low[1] + 1) as usize]
}

#[inline(always)]
fn word_of(shading: &Shading, word: u32) -> f32 {
    f32::from_bits(shading.resources.prepared[word as usize])
}

/// The value of `varying`, if that is the same all over `rectangle`.
#[inline(always)]
fn constant<S: Lanes>(varying: usize, rectangle: Setup<S>, varyings: Varyings, shading: &Shading) -> Option<f32> {
    if varying < shading.pipeline.first_linear {
        return varyings.constant(varying);
    } else if varying < shading.pipeline.first_flat {
        return None;
    }
    let slot = rectangle.triangle().varyings_of(2) + varying / 4;
    Some(f32::from_bits(shading.run.round.vertices[slot][varying % 4]))
}

/// Its start and its two steps, in a rectangle with these `varyings`. Only a smooth one is a number.
#[inline(always)]
fn coordinate(coordinate: &Coordinate, varyings: Varyings, shading: &Shading) -> [f32; 3] {
    if usize::from(coordinate.input) >= shading.pipeline.first_linear {
        return [f32::NAN; 3];
    }
    let [start, across, up] = varyings.affine(coordinate.input.into());
    let scale =
        coordinate.scale.map_or(if coordinate.is_subtracted { -1.0 } else { 1.0 }, |word| word_of(shading, word));
    let offset = coordinate.offset.map_or(0.0, |word| word_of(shading, word));
    [start * scale + offset, across * scale, up * scale]
}
