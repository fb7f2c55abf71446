//! The usual look-ups, in integers: a rectangle of four-byte texels that repeats or is clamped to its edge.
//!
//! Two neighbours in a row are one load. One multiply-add weighs and sums a channel of both, so a filter is a sum
//! over rows, two for bilinear and four for trilinear, and becomes a float only at the end.
//!
//! The work is cut into short passes over the batch: levels, places, then texels. In one long chain the processor
//! runs out of room for waiting instructions, and takes twice as long.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::detail::{self, Footprint, Mipmaps};
use super::texels;
use super::{Detail, Level, Lookup, MOST_LEVELS, Query, Scratch, Texture};
use crate::backend::{Filter, Format, Sampler, TextureDescriptor, TextureKind, Wrap};
use crate::csir::Dimension;
use crate::soft::simd::{F32, I32, Lanes, Operands, Row, RowPlaces, SharedRow, VECTORS, Words, apart};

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

/// What the passes leave for each other.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Notes {
    /// The first level to read.
    levels: Row,
    /// The weight of the level after it.
    next_weights: Row,
    /// For each vector, its lanes' [`Level`]s, a field at a time.
    extents: [[Words; 4]; VECTORS],
    /// Where to load, for the lower and the upper row of each level.
    offsets: [Row; 4],
    /// The weights of the left and the right texel there.
    weights: [Row; 4],
    /// For each level, how far the right texel is from where it would be if the texture did not repeat.
    seams: [Row; 2],
}

/// Does the look-up in a texture that [`suits`], or gives `false` if it is not a usual one.
#[inline(always)]
pub(super) fn sample<S: Lanes>(
    simd: S,
    texture: &Texture,
    texels: &[u8],
    lookup: &Lookup,
    operands: Operands,
    scratch: &mut Scratch,
) -> bool {
    let (Query::Sample(detail), Dimension::D2, false) = (lookup.query, lookup.dimension, lookup.shadow) else {
        return false;
    };
    let repeats = [0, 1].map(|axis| texture.sampler.wrap[axis] == Wrap::Repeat);
    if repeats != [false; 2] && lookup.offset != [0; 3] {
        return false;
    }
    let notes = zerocopy::transmute_mut!(scratch);
    let mut reader = Reader { simd, texture, lookup, operands, notes, vectors_on_seams: 0 };
    let mut plan = Plan { filter: texture.sampler.magnify, levels: 1, shared_level: Some(0) };
    if texture.depends_on_detail() {
        let Some(found) = apart!(simd.outlined(reader.choose_levels(detail))) else { return false };
        plan = found;
    }
    // Each arm is a loop with fewer tests.
    apart!(simd.outlined(for step in 0..plan.levels {
        match (plan.filter, repeats) {
            (Filter::Linear, [false, false]) => reader.place(plan, step, Filter::Linear, [false; 2]),
            (Filter::Linear, _) => reader.place(plan, step, Filter::Linear, repeats),
            (Filter::Nearest, _) => reader.place(plan, step, Filter::Nearest, repeats),
        }
    }));
    let rows = plan.levels * if plan.filter == Filter::Linear { 2 } else { 1 };
    match (rows, reader.vectors_on_seams) {
        (1, _) => apart!(simd.outlined(reader.read_nearest(texels))),
        (2, 0) => apart!(simd.outlined(reader.read_rows(texels, 2, 0))),
        (4, 0) => apart!(simd.outlined(reader.read_rows(texels, 4, 0))),
        (_, seams) => apart!(simd.outlined(reader.read_rows(texels, rows, seams))),
    }
    true
}

/// What all lanes of a look-up have in common.
#[derive(Clone, Copy)]
struct Plan {
    filter: Filter,
    /// 2 if any lane lies between levels.
    levels: usize,
    /// The first level, if it is the same for all.
    shared_level: Option<u32>,
}

struct Reader<'a, S> {
    simd: S,
    texture: &'a Texture,
    lookup: &'a Lookup,
    operands: Operands<'a>,
    notes: &'a mut Notes,
    /// For each level a byte, with a bit for each vector in which a pair of texels is split by repetition.
    vectors_on_seams: u32,
}

impl<'a, S: Lanes> Reader<'a, S> {
    /// Notes the levels. Gives `None` if lanes differ in their filter.
    #[inline(always)]
    fn choose_levels(&mut self, detail: Detail) -> Option<Plan> {
        let Self { simd, texture, lookup, operands, .. } = *self;
        let Level { width, height, .. } = texture.levels[0];
        let details = &mut self.notes.levels.0;
        if detail == Detail::Implicit && lookup.in_quads {
            let (across, up, bias) = (operands.argument(0), operands.argument(1), texture.sampler.lod_bias);
            for vector in operands.vectors() {
                let footprint = Footprint::new(simd)
                    .along(detail::quad_gradient(across.get(simd, vector)), width)
                    .along(detail::quad_gradient(up.get(simd, vector)), height);
                details[vector] = footprint.log2(bias).words();
            }
        } else {
            for vector in operands.vectors() {
                let footprint = Footprint::new(simd)
                    .along(detail::gradient(simd, lookup, detail, operands, 0, vector), width)
                    .along(detail::gradient(simd, lookup, detail, operands, 1, vector), height);
                details[vector] = footprint.level(texture, lookup, detail, operands, vector).words();
            }
        }

        let mipmaps = Mipmaps::of(texture);
        let first = mipmaps.choose(simd.load_float(&details[operands.vectors().start % VECTORS])).0.words().0[0];
        let [mut minifies, mut magnifies, mut differs, mut blends] = [simd.int(0); 4];
        for vector in operands.vectors() {
            let detail = simd.load_float(&details[vector]);
            let (level, next_weight) = mipmaps.choose(detail);
            let next_weight = (next_weight * WHOLE as f32).truncate_to_int();
            (details[vector], self.notes.next_weights.0[vector]) = (level.words(), next_weight.words());
            (minifies, magnifies) = (minifies | detail.gt(0.0), magnifies | !detail.gt(0.0));
            (differs, blends) = (differs | (level ^ first.cast_signed()), blends | next_weight);
        }
        let Sampler { minify, magnify, .. } = texture.sampler;
        (minify == magnify || !minifies.any() || !magnifies.any()).then_some(Plan {
            filter: if minifies.any() { minify } else { magnify },
            levels: 1 + usize::from(blends.gt(0).any()),
            shared_level: (!differs.gt(0).any()).then_some(first),
        })
    }

    /// Notes the extents of the first or the next level. Gives the mask that turns a vector's number into its entry.
    #[inline(always)]
    fn note_extents(&mut self, plan: Plan, step: usize) -> usize {
        let (simd, levels) = (self.simd, &self.texture.levels);
        if let Some(level) = plan.shared_level {
            let fields: [i32; 4] = zerocopy::transmute!(levels[(level as usize + step) % MOST_LEVELS]);
            for (words, field) in self.notes.extents[0].iter_mut().zip(fields) {
                *words = simd.int(field).words();
            }
            return 0;
        }
        for vector in self.operands.vectors() {
            let numbers = &self.notes.levels.0[vector];
            let fields = if self.lookup.query == Query::Sample(Detail::Implicit) {
                let [first, second] = [0, 4].map(|lane| &levels[(numbers.0[lane] as usize + step) % MOST_LEVELS]);
                let quads = simd.halves(zerocopy::transmute_ref!(first), zerocopy::transmute_ref!(second));
                [
                    quads.shuffle::<0>(quads),
                    quads.shuffle::<0x55>(quads),
                    quads.shuffle::<0xaa>(quads),
                    quads.shuffle::<0xff>(quads),
                ]
            } else {
                ((simd.load_int(numbers) + step as i32) << size_of::<Level>().ilog2()).gather4(levels.as_bytes())
            };
            for (words, field) in self.notes.extents[vector].iter_mut().zip(fields) {
                *words = field.words();
            }
        }
        VECTORS - 1
    }

    /// Notes the offsets and weights in the first or the next level.
    #[inline(always)]
    fn place(&mut self, plan: Plan, step: usize, filter: Filter, repeats: [bool; 2]) {
        let (entries, step) = (self.note_extents(plan, step), step % 2);
        let Self { simd, operands, .. } = *self;
        let centre = if filter == Filter::Linear { 0.5 } else { 0.0 };
        let shifts = [0, 1].map(|axis| (f32::from(self.lookup.offset[axis]) - centre) * TEXEL);
        let mut vectors_on_seams = 0;
        let (across, up, notes) = (operands.argument(0), operands.argument(1), &mut *self.notes);
        for vector in operands.vectors() {
            let [width, height, pitch, start] = &notes.extents[vector & entries];
            let (width, height, pitch) =
                (simd.load_float(width) * TEXEL, simd.load_float(height) * TEXEL, simd.load_int(pitch));
            let x = position(across.get(simd, vector), width, shifts[0], repeats[0]);
            let y = position(up.get(simd, vector), height, shifts[1], repeats[1]);
            let in_first_row = (x.shr_unsigned(16) << 2) + simd.load_int(start);
            let lower = in_first_row + y.shr_unsigned(16).dot_16(pitch);

            let next_weight = if plan.levels == 2 { simd.load_int(&notes.next_weights.0[vector]) } else { simd.int(0) };
            let weight = if step == 0 { simd.int(WHOLE) - next_weight } else { next_weight };
            if filter == Filter::Nearest {
                (notes.offsets[step].0[vector], notes.weights[step].0[vector]) = (lower.words(), weight.words());
                continue;
            }

            // A clamped position gives no weight to what lies past the edge, so only repetition needs care.
            let upper =
                if repeats[1] { in_first_row.if_else(is_last(y, height), lower + pitch) } else { lower + pitch };
            if repeats[0] {
                let on_seam = is_last(x, width);
                notes.seams[step].0[vector] = (on_seam & pitch).words();
                vectors_on_seams |= u32::from(on_seam.any()) << vector;
            }
            let right = x.mul_high_unsigned_16(weight);
            let columns = (weight - right) | (right << 16);
            let upper_weights = columns.mul_high_unsigned_16(y.shuffle_16::<0b10_10_00_00>());
            notes.offsets[2 * step].0[vector] = lower.words();
            notes.offsets[2 * step + 1].0[vector] = upper.words();
            notes.weights[2 * step].0[vector] = columns.sub_16(upper_weights).words();
            notes.weights[2 * step + 1].0[vector] = upper_weights.words();
        }
        self.vectors_on_seams |= vectors_on_seams << (VECTORS * step);
    }

    /// The rows of the results, in the order of a texel's bytes.
    #[inline(always)]
    fn channels(&self) -> [SharedRow<'a>; 4] {
        let first = if self.texture.descriptor.format == Format::Bgra8 { 2 } else { 0 };
        [self.operands.result(first), self.operands.result(1), self.operands.result(2 - first), self.operands.result(3)]
    }

    #[inline(always)]
    fn read_nearest(&mut self, texels: &[u8]) {
        let (channels, vectors) = (self.channels(), self.operands.vectors());
        let places = RowPlaces::new(self.simd, texels, &mut self.notes.offsets[..1], vectors.start);
        for vector in vectors {
            let color = texels::unpack(places.get(0, vector).words());
            for channel in 0..4 {
                channels[channel].set(vector, color[channel]);
            }
        }
    }

    #[inline(always)]
    fn read_rows(&mut self, texels: &[u8], rows: usize, vectors_on_seams: u32) {
        const SCALE: f32 = 1.0 / (255 * WHOLE) as f32;
        let (simd, channels, vectors) = (self.simd, self.channels(), self.operands.vectors());
        let places = RowPlaces::new(simd, texels, &mut self.notes.offsets[..rows], vectors.start);
        for vector in vectors {
            let mut sums = [simd.int(0); 4];
            for row in 0..rows {
                let [low, high] = if vectors_on_seams >> (VECTORS * (row / 2) + vector) & 1 == 0 {
                    places.get(row, vector).pairs()
                } else {
                    let lefts = places.get(row, vector).offsets();
                    let rights = lefts + 4 - simd.load_int(&self.notes.seams[row / 2].0[vector]);
                    let (left, right) = (lefts.gather(texels), rights.gather(texels));
                    [left.zip_low_32(right), left.zip_high_32(right)]
                };
                // From two whole texels to their first halves and their second halves.
                let (low, high) = (low.shuffle_16::<0b11_01_10_00>(), high.shuffle_16::<0b11_01_10_00>());
                let halves = [low.shuffle::<0b10_00_10_00>(high), low.shuffle::<0b11_01_11_01>(high)];
                sums = add_channels(sums, halves, simd.load_int(&self.notes.weights[row].0[vector]));
            }
            for channel in 0..4 {
                channels[channel].set(vector, sums[channel].to_float() * SCALE);
            }
        }
    }
}

/// Where a coordinate lies in a level of `size`, after a move by `shift`. All three are in fixed point.
#[inline(always)]
fn position<S: Lanes>(at: F32<S>, size: F32<S>, shift: f32, repeats: bool) -> I32<S> {
    if repeats {
        let from_edge = (at - at.round_to_int().to_float()).mul_add(size, shift).round_to_int();
        from_edge + (size.truncate_to_int() & (from_edge >> 31))
    } else {
        at.mul_add(size, shift).clamp(0.0, size - TEXEL).round_to_int()
    }
}

/// Whether a position is in the last texel of `size`.
#[inline(always)]
fn is_last<S: Lanes>(position: I32<S>, size: F32<S>) -> I32<S> {
    position.gt(size.truncate_to_int() - (TEXEL as i32 + 1))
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
