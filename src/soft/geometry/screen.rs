//! Places on the screen.
//!
//! The first slot of a shaded vertex has its *pixel*, its *fine* place, its depth and 1 / w. The first two are
//! [`pair`]s, so that one instruction serves both axes: the next pixel centre at or above the vertex, and the low 16
//! bits of its subpixels. Those bits are enough for the edges of a small triangle.

use crate::backend::Draw;
use crate::program::Slot;
use crate::soft::grid::{Bounds, SUBPIXEL_BITS, SUBPIXELS, pair};
use crate::soft::simd::{F32, I32, Lanes, apart};

/// How many subpixels from the target's centre a triangle may reach unclipped. With the margins of clipping and of
/// large points, no two corners are 2²² subpixels apart, so that edge functions fit in 32 bits.
pub(super) const GUARD_BAND: f32 = (LONGEST_SIDE as i32 / 2 * SUBPIXELS) as f32;

/// The pixels along a side of the largest target, which fills the guard band.
pub(in crate::soft) const LONGEST_SIDE: u32 = 15_360;

/// The pixel of a vertex that needs clipping. Its fine place has a bit for each side of the view volume that it is
/// beyond.
pub(super) const UNPLACED: i32 = pair(i16::MAX as i32, i16::MAX as i32);

/// Which words of a vertex hold its depth and 1 / w. The varyings follow.
pub(in crate::soft) const DEPTH_WORD: usize = 2;
pub(in crate::soft) const INVERSE_W_WORD: usize = 3;

/// From normalised device coordinates to subpixels and depth.
#[derive(Clone, Copy, Debug)]
pub(in crate::soft) struct Viewport {
    pub(super) scale: [f32; 3],
    pub(super) offset: [f32; 3],
    /// The middle of the guard band.
    pub(super) centre: [f32; 2],
}

impl Viewport {
    pub fn new(Draw { viewport: rect, framebuffer, raster, .. }: &Draw) -> Self {
        const HALF: f32 = (SUBPIXELS / 2) as f32;
        let [near, far] = raster.depth_range;
        let scale = [rect.width as f32 * HALF, rect.height as f32 * HALF, (far - near) * 0.5];
        let corner = [(2.0 * rect.x as f32 - 1.0) * HALF, (2.0 * rect.y as f32 - 1.0) * HALF, near];
        let offset = [corner[0] + scale[0], corner[1] + scale[1], corner[2] + scale[2]];
        let centre = [framebuffer.width as f32 * HALF, framebuffer.height as f32 * HALF];
        Self { scale, offset, centre }
    }

    /// The first slot of vertices at `position` in clip space, and the mask of those that lie within `band` of the
    /// centre and in the depth range. Every level rounds it alike.
    #[inline(always)]
    pub(super) fn project<S: Lanes>(&self, [x, y, z, w]: [F32<S>; 4], band: f32) -> ([I32<S>; 4], I32<S>) {
        let inverse_w = w.simd().float(1.0) / w;
        let screen_x = x * inverse_w * self.scale[0] + self.offset[0];
        let screen_y = y * inverse_w * self.scale[1] + self.offset[1];
        // A true division, so that z = w gives exactly 1.
        let depth = (z / w * self.scale[2] + self.offset[2]).clamp(0.0, 1.0);
        let in_band = (screen_x - self.centre[0]).abs().le(band) & (screen_y - self.centre[1]).abs().le(band);
        let [pixel, fine] = encode([screen_x.round_to_int(), screen_y.round_to_int()]);
        ([pixel, fine, depth.as_int(), inverse_w.as_int()], in_band & z.abs().le(w) & w.lt(f32::INFINITY))
    }

    /// The first slot of vertices at `position`, which may need clipping.
    #[inline(always)]
    pub(super) fn place<S: Lanes>(&self, position @ [x, y, z, w]: [F32<S>; 4]) -> [I32<S>; 4] {
        let (slot @ [pixel, fine, depth, inverse_w], usable) = self.project(position, GUARD_BAND);
        if usable.all() {
            return slot;
        }
        let sides = (x.lt(-w) & 1) | (x.gt(w) & 2) | (y.lt(-w) & 4) | (y.gt(w) & 8) | (z.lt(-w) & 16) | (z.gt(w) & 32);
        [pixel.if_else(usable, UNPLACED), fine.if_else(usable, sides), depth, inverse_w]
    }
}

/// The pixel and the fine place of so many subpixels.
#[inline(always)]
pub(super) fn encode<S: Lanes>([x, y]: [I32<S>; 2]) -> [I32<S>; 2] {
    [((x + (SUBPIXELS - 1)) >> SUBPIXEL_BITS).pair_with((y + (SUBPIXELS - 1)) >> SUBPIXEL_BITS), x.pair_with(y)]
}

#[inline(always)]
pub(super) fn decode<S: Lanes>(pixel: I32<S>, fine: I32<S>) -> [I32<S>; 2] {
    let ([x, y], short) = (pixel.unpair(), pixel.simd().int(0).sub_16(fine) & pair(SUBPIXELS - 1, SUBPIXELS - 1));
    [(x << SUBPIXEL_BITS) - (short & 0xffff), (y << SUBPIXEL_BITS) - (short >> 16)]
}

/// The depth of the vertex at `offset`.
pub(in crate::soft) fn depth_of(vertices: &[Slot], offset: u32) -> f32 {
    f32::from_bits(vertices[offset as usize / size_of::<Slot>()][DEPTH_WORD])
}

/// The cross product of two vectors of 23 bits. Its sign is exact, and where it fits in 32 bits it is rounded once.
#[inline(always)]
pub(in crate::soft) fn cross<S: Lanes>([x1, y1]: [I32<S>; 2], [x2, y2]: [I32<S>; 2]) -> F32<S> {
    const WRAP: f32 = (1_u64 << 32) as f32;
    // Integers give its low bits, and floats are good enough to tell how often those wrapped.
    let low = (x1 * y2 - x2 * y1).to_float();
    let rough = x1.to_float() * y2.to_float() - x2.to_float() * y1.to_float();
    ((rough - low) * (1.0 / WRAP)).round_to_int().to_float().mul_add(WRAP, low)
}

/// The corners of eight triangles or parallelograms. The fourth corner of a triangle repeats its third.
#[derive(Clone, Copy)]
pub(in crate::soft) struct Corners<S: Lanes> {
    pub pixels: [I32<S>; 4],
    pub fine: [I32<S>; 4],
}

impl<S: Lanes> Corners<S> {
    /// From the first two words of each vertex.
    #[inline(always)]
    pub fn new<const WORDS: usize>([a, b, c]: &[[I32<S>; WORDS]; 3]) -> Self {
        Self { pixels: [a[0], b[0], c[0], c[0]], fine: [a[1], b[1], c[1], c[1]] }
    }

    #[inline(always)]
    pub fn gather([a, b, c]: [I32<S>; 3], vertices: &[u8]) -> Self {
        let simd = a.simd();
        apart!(simd.confined(Self::new(&[a.gather2(vertices), b.gather2(vertices), c.gather2(vertices)])))
    }

    /// Gives the mask of `parallelograms` their fourth corners.
    #[inline(always)]
    pub fn complete(&mut self, parallelograms: I32<S>) {
        let simd = parallelograms.simd();
        apart!(simd.confined({
            let (a, b, c) = (self.subpixels(0), self.subpixels(1), self.subpixels(2));
            let [pixel, fine] = encode([b[0] + c[0] - a[0], b[1] + c[1] - a[1]]);
            self.pixels[3] = pixel.if_else(parallelograms, self.pixels[2]);
            self.fine[3] = fine.if_else(parallelograms, self.fine[2]);
        }));
    }

    #[inline(always)]
    pub fn subpixels(&self, corner: usize) -> [I32<S>; 2] {
        decode(self.pixels[corner], self.fine[corner])
    }

    /// Twice the area of the first three in subpixels, positive if counter-clockwise. Its sign is exact.
    #[inline(always)]
    pub fn area(&self) -> F32<S> {
        let simd = self.fine[0].simd();
        apart!(simd.confined({
            let (a, b, c) = (self.subpixels(0), self.subpixels(1), self.subpixels(2));
            cross([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]])
        }))
    }

    /// The same, for small triangles.
    #[inline(always)]
    pub fn small_area(&self) -> F32<S> {
        let [a, b, c, _] = self.fine;
        b.sub_16(a).dot_16(turned_right(c.sub_16(a))).to_float()
    }

    /// The first and the last column and row of the pixels that each may cover, with a `margin` for their samples.
    #[inline(always)]
    pub fn pixel_box(&self, margin: i32) -> PixelBox<S> {
        let [a, b, c, d] = self.pixels;
        let low = a.min_16(b).min_16(c.min_16(d)).sub_16(pair(margin, margin));
        // A centre on the right or the top of the box belongs to a neighbour.
        let high = a.max_16(b).max_16(c.max_16(d)).sub_16(pair(1 - margin, 1 - margin));
        PixelBox { low, high }
    }
}

/// (y, -x) for each pair (x, y).
#[inline(always)]
pub(in crate::soft) fn turned_right<S: Lanes>(pairs: I32<S>) -> I32<S> {
    pairs.shr_unsigned(16) - (pairs << 16)
}

/// Eight [`Bounds`], as pairs.
#[derive(Clone, Copy)]
pub(in crate::soft) struct PixelBox<S: Lanes> {
    pub low: I32<S>,
    pub high: I32<S>,
}

impl<S: Lanes> PixelBox<S> {
    #[inline(always)]
    pub fn within(self, Bounds { low, high }: Bounds) -> Self {
        Self { low: self.low.max_16(pair(low[0], low[1])), high: self.high.min_16(pair(high[0], high[1])) }
    }

    #[inline(always)]
    pub fn counted_from(self, [x, y]: [i32; 2]) -> Self {
        Self { low: self.low.sub_16(pair(x, y)), high: self.high.sub_16(pair(x, y)) }
    }

    /// The columns and the rows after the first.
    #[inline(always)]
    pub fn extent(self) -> I32<S> {
        self.high.sub_16(self.low)
    }

    /// A sign bit for each that is empty.
    #[inline(always)]
    pub fn empty(self) -> I32<S> {
        self.extent() | self.extent() << 16
    }

    /// The same in units of `width` by `height` pixels, for a box that is nowhere negative.
    #[inline(always)]
    pub fn coarse(self, width: usize, height: usize) -> Self {
        let fractions = pair((65536 / width) as i32, (65536 / height) as i32);
        Self { low: self.low.mul_high_unsigned_16(fractions), high: self.high.mul_high_unsigned_16(fractions) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::soft::simd::Portable;

    #[test]
    fn a_vertex_keeps_its_place_to_the_subpixel() {
        for place in [[0, 1], [-1, 255], [256, -256], [-257, 65_535], [2_500_001, -2_000_003]] {
            let [pixel, fine] = encode(place.map(|subpixels| Portable.int(subpixels)));
            assert_eq!(decode(pixel, fine).map(|lanes| lanes.to_array()[0]), place);
        }
    }

    #[test]
    fn a_cross_product_keeps_its_precision_where_its_terms_cancel() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..2000 {
            let first = [(); 2].map(|()| random.i32(-1 << 22..1 << 22));
            let reach = 1 << random.u32(..22);
            let second = first.map(|coordinate| coordinate / 2 + random.i32(-reach..reach));
            let exact = i64::from(first[0]) * i64::from(second[1]) - i64::from(first[1]) * i64::from(second[0]);
            let found = cross(first.map(|it| Portable.int(it)), second.map(|it| Portable.int(it))).to_array()[0];
            assert!((f64::from(found) - exact as f64).abs() <= exact.abs() as f64 * f64::from(f32::EPSILON));
        }
    }
}
