//! The edges and the depth of eight triangles, counted from a tile's first pixel.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::Site;
use crate::backend::PolygonOffset;
use crate::soft::geometry::{Corners, SMALL_SIDE, ScreenPoint, Triangle};
use crate::soft::grid::{Bounds, SUBPIXEL_BITS, SUBPIXELS, TILE_HEIGHT, TILE_WIDTH};
use crate::soft::simd::{F32, I32, Lanes, Words, apart};

/// The smallest step of depth that either format keeps at any distance.
const DEPTH_STEP: f32 = 1.0 / (1 << 23) as f32;

const _: () = assert!(SMALL_SIDE * SUBPIXELS <= i16::MAX as i32, "the steps of a small triangle's edges have 16 bits");

/// A pixel is inside an edge where `start + x * step_x + y * step_y` is not negative.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Edges {
    pub start: Words,
    pub step_x: Words,
    pub step_y: Words,
    /// The low 16 bits of both steps, which is all of them for a small triangle.
    pub steps: Words,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct Group {
    pub edges: [Edges; 3],
    depth_start: Words,
    depth_step_x: Words,
    depth_step_y: Words,
    /// The pixels of the tile that each may cover.
    pub low: [Words; 2],
    pub high: [Words; 2],
    /// The place of each in the run.
    pub numbers: Words,
}

impl Group {
    /// Sets up the triangles with these `numbers` in the run. Gives a bit for each that may cover a pixel.
    #[inline(always)]
    pub fn set_up<S: Lanes>(&mut self, site: &Site, numbers: I32<S>, all_small: bool) -> u8 {
        let simd = numbers.simd();
        let [a, b, c, _] =
            apart!(simd.confined((numbers << size_of::<Triangle>().ilog2()).gather4(site.triangles.as_bytes())));
        let mut corners = Corners::gather([a, b, c], site.round.vertices);
        for corner in &mut corners.0 {
            (corner.x, corner.y) = (corner.x - site.origin[0] * SUBPIXELS, corner.y - site.origin[1] * SUBPIXELS);
        }
        let (area, pixels) = (corners.area(), corners.pixel_box().within(site.bounds));
        self.numbers = numbers.words();
        self.low = [pixels.low[0].words(), pixels.low[1].words()];
        self.high = [pixels.high[0].words(), pixels.high[1].words()];
        let mut missed = pixels.is_empty();
        for (at, edges) in self.edges.iter_mut().enumerate() {
            missed = missed
                | apart!(simd.confined(edges.set_up(
                    &corners.0[at],
                    &corners.0[(at + 1) % 3],
                    area.lt(0.0),
                    all_small
                )));
        }
        if site.pass.state.depth_test.is_some() {
            self.set_up_depth(&corners, area, site.pass.state.polygon_offset);
        }
        !missed.sign_bits()
    }

    #[inline(always)]
    fn set_up_depth<S: Lanes>(&mut self, corners: &Corners<S>, area: F32<S>, offset: PolygonOffset) {
        let simd = area.simd();
        apart!(simd.confined({
            let [a, b, c] = corners.0;
            let scale = area.simd().float(SUBPIXELS as f32) / area;
            let (rise_b, rise_c) = ((b.depth - a.depth) * scale, (c.depth - a.depth) * scale);
            let step_x = rise_b * (c.y - a.y).to_float() - rise_c * (b.y - a.y).to_float();
            let step_y = rise_c * (b.x - a.x).to_float() - rise_b * (c.x - a.x).to_float();
            let mut start = a.depth - (step_x * a.x.to_float() + step_y * a.y.to_float()) * (1.0 / SUBPIXELS as f32);
            if offset != PolygonOffset::default() {
                let offset = step_x.abs().max(step_y.abs()) * offset.factor + offset.units * DEPTH_STEP;
                start = start + offset;
                start = start.clamp(0.0, 1.0).if_else(step_x.eq(0.0) & step_y.eq(0.0), start);
            }
            (self.depth_start, self.depth_step_x, self.depth_step_y) = (start.words(), step_x.words(), step_y.words());
        }))
    }

    #[inline(always)]
    pub fn bounds(&self, lane: usize) -> Bounds {
        let ([left, bottom], [right, top]) = (&self.low, &self.high);
        let (low, high) = ([left.0[lane], bottom.0[lane]], [right.0[lane], top.0[lane]]);
        Bounds { low: low.map(u32::cast_signed), high: high.map(u32::cast_signed) }
    }

    #[inline(always)]
    pub fn depth<S: Lanes>(&self, simd: S, lane: usize) -> DepthPlane<S> {
        DepthPlane {
            start: spread(simd, &self.depth_start, lane).as_float(),
            step_x: spread(simd, &self.depth_step_x, lane).as_float(),
            step_y: spread(simd, &self.depth_step_y, lane).as_float(),
        }
    }
}

/// One lane of `words`, in every lane.
#[inline(always)]
pub(super) fn spread<S: Lanes>(simd: S, words: &Words, lane: usize) -> I32<S> {
    simd.int(words.0[lane].cast_signed())
}

impl Edges {
    /// Gives a sign bit for each edge that has the whole tile outside it.
    #[inline(always)]
    fn set_up<S: Lanes>(
        &mut self,
        from: &ScreenPoint<S>,
        to: &ScreenPoint<S>,
        clockwise: I32<S>,
        all_small: bool,
    ) -> I32<S> {
        let (step_x, step_y) = (((from.y - to.y) ^ clockwise) - clockwise, ((to.x - from.x) ^ clockwise) - clockwise);
        let steps = (step_x & 0xffff) | step_y << 16;
        // A centre exactly on a left edge, or on a level bottom one, is inside. Any other edge loses one.
        let bias = (step_x - step_y.gt(0)).lt(1);
        self.steps = steps.words();
        // The function counts subpixels squared, and steps by whole pixels, so its low bits never change its sign.
        if all_small {
            self.start = ((bias - steps.dot_16((from.x & 0xffff) | from.y << 16)) >> SUBPIXEL_BITS).words();
            return bias.simd().int(0);
        }
        let fractions = bias - step_x * (from.x & (SUBPIXELS - 1)) - step_y * (from.y & (SUBPIXELS - 1));
        let (x, y) = (from.x >> SUBPIXEL_BITS, from.y >> SUBPIXEL_BITS);
        let exact = (fractions >> SUBPIXEL_BITS) - step_x * x - step_y * y;
        // Far from the edge that wraps, but there only the sign matters.
        const FAR: f32 = (1 << 30) as f32;
        let rough = -(step_x.to_float() * x.to_float() + step_y.to_float() * y.to_float());
        let start = exact.if_else(rough.abs().lt(FAR), rough.clamp(-FAR, FAR).truncate_to_int());
        (self.start, self.step_x, self.step_y) = (start.words(), step_x.words(), step_y.words());
        start + (step_x.max(0) << TILE_WIDTH.ilog2()) + (step_y.max(0) << TILE_HEIGHT.ilog2())
    }
}

/// The depth of one triangle.
#[derive(Clone, Copy)]
pub(super) struct DepthPlane<S: Lanes> {
    start: F32<S>,
    pub step_x: F32<S>,
    pub step_y: F32<S>,
}

impl<S: Lanes> DepthPlane<S> {
    /// The bits of the depth at pixels of the tile. It never falls as its steps say that it rises, even by rounding.
    #[inline(always)]
    pub fn at(&self, x: F32<S>, y: F32<S>) -> I32<S> {
        self.step_x.mul_add(x, self.step_y.mul_add(y, self.start)).as_int()
    }
}
