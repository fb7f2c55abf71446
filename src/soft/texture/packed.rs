//! The usual look-ups, in integers: a rectangle of four-byte texels that repeats or is clamped to its edge.
//!
//! Two neighbours in a row are one load. One multiply-add weighs and sums a channel of both, so a filter is a sum
//! over rows, two for bilinear and four for trilinear, and becomes a float only at the end.

use zerocopy::IntoBytes;

use super::detail::{self, Footprint};
use super::texels::{self, Color};
use super::{Detail, Level, Lookup, MOST_LEVELS, Query, Texture};
use crate::backend::{Filter, Format, Sampler, TextureDescriptor, TextureKind, Wrap};
use crate::csir::Dimension;
use crate::soft::simd::{F32, I32, Lanes, Operands, Row, VECTORS};

/// The sum of a filter's weights.
const WHOLE: i32 = 1 << 14;

/// A texel's side, in the fixed point of positions.
const TEXEL: f32 = 65536.0;

pub(super) fn suits(descriptor: &TextureDescriptor, sampler: &Sampler) -> bool {
    descriptor.kind == TextureKind::D2
        && matches!(descriptor.format, Format::Rgba8 | Format::Bgra8)
        // The pitch and the row are multiplied as 16-bit numbers.
        && descriptor.width.max(descriptor.height) < 1 << 13
        && sampler.wrap[..2].iter().all(|wrap| matches!(wrap, Wrap::Repeat | Wrap::ClampToEdge))
}

/// Does the look-up in a texture that [`suits`], or gives `false` if it is not a usual one.
#[inline(always)]
pub(super) fn sample<S: Lanes>(
    simd: S,
    texture: &Texture,
    texels: &[u8],
    lookup: &Lookup,
    operands: &mut Operands,
) -> bool {
    let (Query::Sample(detail), Dimension::D2, false) = (lookup.query, lookup.dimension, lookup.shadow) else {
        return false;
    };
    let repeats = [0, 1].map(|axis| texture.sampler.wrap[axis] == Wrap::Repeat);
    let reader = Reader { simd, texels, repeats, offset: lookup.offset, format: texture.descriptor.format };
    if !texture.depends_on_detail() {
        reader.single_level(&texture.levels[0], texture.sampler.magnify, operands);
        return true;
    }
    simd.outlined(
        #[inline(always)]
        || {
            let mut details = Row::default();
            let Some(filter) = find_details(simd, texture, lookup, detail, operands, &mut details) else {
                return false;
            };
            reader.mipmapped(texture, filter, detail == Detail::Implicit, &details, operands);
            true
        },
    )
}

/// Fills `details`, and gives the filter within levels, if all lanes have the same.
#[inline(always)]
fn find_details<S: Lanes>(
    simd: S,
    texture: &Texture,
    lookup: &Lookup,
    detail: Detail,
    operands: &Operands,
    details: &mut Row,
) -> Option<Filter> {
    let (mut any_minify, mut all_minify) = (simd.int(0), simd.int(-1));
    for vector in operands.vectors.clone() {
        let level = Footprint::new(simd)
            .along(detail::gradient(simd, lookup, detail, operands, 0, vector), texture.levels[0].width)
            .along(detail::gradient(simd, lookup, detail, operands, 1, vector), texture.levels[0].height)
            .level(texture, lookup, detail, operands, vector);
        details.0[vector % VECTORS] = level.words();
        (any_minify, all_minify) = (any_minify | level.gt(0.0), all_minify & level.gt(0.0));
    }
    let Sampler { minify, magnify, .. } = texture.sampler;
    if minify == magnify || !any_minify.any() { Some(magnify) } else { (!(!all_minify).any()).then_some(minify) }
}

#[derive(Clone, Copy)]
struct Reader<'a, S> {
    simd: S,
    texels: &'a [u8],
    repeats: [bool; 2],
    offset: [i8; 3],
    format: Format,
}

/// The level that each lane reads.
#[derive(Clone, Copy)]
struct Extent<S: Lanes> {
    size: [F32<S>; 2],
    pitch: I32<S>,
    start: I32<S>,
}

impl<S: Lanes> Extent<S> {
    #[inline(always)]
    fn of(simd: S, &Level { width, height, pitch, start }: &Level) -> Self {
        Self {
            size: [simd.float(width), simd.float(height)],
            pitch: simd.int(pitch as i32),
            start: simd.int(start as i32),
        }
    }

    #[inline(always)]
    fn gather(levels: &[Level; MOST_LEVELS], level: I32<S>, by_quads: bool) -> Self {
        let [width, height, pitch, start] = if by_quads {
            let numbers = level.words().0;
            let (first, second) =
                (&levels[numbers[0] as usize % MOST_LEVELS], &levels[numbers[4] as usize % MOST_LEVELS]);
            let both = level.simd().halves(zerocopy::transmute_ref!(first), zerocopy::transmute_ref!(second));
            [
                both.shuffle::<0>(both),
                both.shuffle::<0x55>(both),
                both.shuffle::<0xaa>(both),
                both.shuffle::<0xff>(both),
            ]
        } else {
            (level << 4).gather4(levels.as_bytes())
        };
        Self { size: [width.into(), height.into()], pitch, start }
    }

    /// The byte offset of the texel at a position.
    #[inline(always)]
    fn offset(&self, [x, y]: [I32<S>; 2]) -> I32<S> {
        (y.shr_unsigned(16)).dot_16(self.pitch) + (x.shr_unsigned(16) << 2) + self.start
    }
}

impl<S: Lanes> Reader<'_, S> {
    #[inline(always)]
    fn single_level(self, level: &Level, filter: Filter, operands: &mut Operands) {
        self.simd.outlined(
            #[inline(always)]
            move || {
                let (simd, extent) = (self.simd, Extent::of(self.simd, level));
                for vector in operands.vectors.clone() {
                    let at = [operands.argument(simd, 0, vector), operands.argument(simd, 1, vector)];
                    let color = match filter {
                        Filter::Nearest => texels::unpack(self.nearest(&extent, at)),
                        Filter::Linear => to_color(self.bilinear(&extent, at, simd.int(WHOLE), [simd.int(0); 4])),
                    };
                    self.put(color, operands, vector);
                }
            },
        );
    }

    #[inline(always)]
    fn mipmapped(self, texture: &Texture, filter: Filter, by_quads: bool, details: &Row, operands: &mut Operands) {
        let simd = self.simd;
        for vector in operands.vectors.clone() {
            let at = [operands.argument(simd, 0, vector), operands.argument(simd, 1, vector)];
            let (mut level, next_weight) = detail::levels(texture, simd.load_float(&details.0[vector % VECTORS]));
            let next_weight = (next_weight * WHOLE as f32).truncate_to_int();
            let (mut weight, mut sums) = (simd.int(WHOLE) - next_weight, [simd.int(0); 4]);
            for _ in 0..1 + usize::from(next_weight.gt(0).any()) {
                let extent = Extent::gather(&texture.levels, level, by_quads);
                sums = match filter {
                    Filter::Linear => self.bilinear(&extent, at, weight, sums),
                    Filter::Nearest => {
                        let texel = self.nearest(&extent, at);
                        add_channels(sums, [texel, texel.shr_unsigned(16)], weight)
                    }
                };
                (level, weight) = (level + 1, next_weight);
            }
            self.put(to_color(sums), operands, vector);
        }
    }

    #[inline(always)]
    fn put(&self, [first, green, third, alpha]: Color<S>, operands: &mut Operands, vector: usize) {
        let first_channel = if self.format == Format::Bgra8 { 2 } else { 0 };
        operands.set_result(first_channel, vector, first);
        operands.set_result(1, vector, green);
        operands.set_result(2 - first_channel, vector, third);
        operands.set_result(3, vector, alpha);
    }

    /// Where a coordinate lies inside the level, in fixed point, after a move by `shift` texels.
    #[inline(always)]
    fn position(&self, axis: usize, extent: &Extent<S>, at: [F32<S>; 2], shift: f32) -> I32<S> {
        let (size, offset) = (extent.size[axis] * TEXEL, f32::from(self.offset[axis]) * TEXEL);
        if self.repeats[axis] {
            let mut at = at[axis];
            if self.offset[axis] != 0 {
                at = at + self.simd.float(offset) / size;
            }
            let end = size.truncate_to_int();
            let position = ((at - at.floor()) * size).truncate_to_int().min_unsigned(end - 1);
            if shift == 0.0 {
                return position;
            }
            let position = position + (shift * TEXEL) as i32;
            position + (end & (position >> 31))
        } else {
            at[axis].mul_add(size, shift * TEXEL + offset).clamp(0.0, size - TEXEL).truncate_to_int()
        }
    }

    #[inline(always)]
    fn nearest(&self, extent: &Extent<S>, at: [F32<S>; 2]) -> I32<S> {
        extent.offset([self.position(0, extent, at, 0.0), self.position(1, extent, at, 0.0)]).gather(self.texels)
    }

    /// Adds the four texels around `at` to `sums`, with weights that come to `weight`.
    #[inline(always)]
    fn bilinear(&self, extent: &Extent<S>, at: [F32<S>; 2], weight: I32<S>, mut sums: [I32<S>; 4]) -> [I32<S>; 4] {
        let [x, y] = [self.position(0, extent, at, -0.5), self.position(1, extent, at, -0.5)];
        let right = x.mul_high_unsigned_16(weight);
        let columns = (weight - right) | (right << 16);
        let upper = columns.mul_high_unsigned_16(y.shuffle_16::<0b10_10_00_00>());

        // A clamped position gives no weight to what lies past the edge, so only repetition needs care.
        let first = extent.offset([x, y]);
        let mut second = first + extent.pitch;
        if self.repeats[1] {
            second = extent.offset([x, self.simd.int(0)]).if_else(is_last(y, extent.size[1]), second);
        }
        let wraps = if self.repeats[0] { is_last(x, extent.size[0]) } else { self.simd.int(0) };
        let any_wraps = self.repeats[0] && wraps.any();
        for (offsets, weights) in [(first, columns.sub_16(upper)), (second, upper)] {
            let [low, high] = if any_wraps {
                self.wrapped_pairs(offsets, wraps & extent.pitch)
            } else {
                offsets.gather_pairs(self.texels)
            };
            // From two whole texels to their first halves and their second halves.
            let (low, high) = (low.shuffle_16::<0b11_01_10_00>(), high.shuffle_16::<0b11_01_10_00>());
            sums =
                add_channels(sums, [low.shuffle::<0b10_00_10_00>(high), low.shuffle::<0b11_01_11_01>(high)], weights);
        }
        sums
    }

    /// As [`I32::gather_pairs`], but the second texel of each is `back` bytes earlier.
    #[inline(always)]
    fn wrapped_pairs(&self, offsets: I32<S>, back: I32<S>) -> [I32<S>; 2] {
        let (left, right) = (offsets.gather(self.texels), (offsets + 4 - back).gather(self.texels));
        [left.zip_low_32(right), left.zip_high_32(right)]
    }
}

/// Whether a position is in the last texel of `size`.
#[inline(always)]
fn is_last<S: Lanes>(position: I32<S>, size: F32<S>) -> I32<S> {
    position.gt((size * TEXEL).truncate_to_int() - (TEXEL as i32 + 1))
}

/// Each 16-bit part of `halves` has two channels of a texel, and the same part of `weights` has its weight.
#[inline(always)]
fn add_channels<S: Lanes>(sums: [I32<S>; 4], [first, second]: [I32<S>; 2], weights: I32<S>) -> [I32<S>; 4] {
    [
        sums[0] + (first & 0x00ff_00ff).dot_16(weights),
        sums[1] + first.shr_16(8).dot_16(weights),
        sums[2] + (second & 0x00ff_00ff).dot_16(weights),
        sums[3] + second.shr_16(8).dot_16(weights),
    ]
}

#[inline(always)]
fn to_color<S: Lanes>([first, second, third, fourth]: [I32<S>; 4]) -> Color<S> {
    const SCALE: f32 = 1.0 / (255 * WHOLE) as f32;
    [first.to_float() * SCALE, second.to_float() * SCALE, third.to_float() * SCALE, fourth.to_float() * SCALE]
}
