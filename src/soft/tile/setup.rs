//! The edges, the depth and the weights of eight triangles, counted from a tile's first pixel.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::TileRun;
use super::cells::CellSet;
use super::equation::{DepthPlane, PlaneEquation};
use crate::backend::PolygonOffset;
use crate::soft::geometry::{Corners, DEPTH_WORD, INVERSE_W_WORD, PixelBox, SMALL_SIDE, Triangle, cross, turned_right};
use crate::soft::grid::{
    BLOCK_HEIGHT, BLOCK_WIDTH, Bounds, SIDE_BLOCKS, SUBPIXEL_BITS, SUBPIXELS, TILE_HEIGHT, TILE_WIDTH, pair,
};
use crate::soft::simd::{F32, I32, Lanes, WIDTH, Words, apart};

/// The smallest step of depth that either format keeps at any distance.
const DEPTH_STEP: f32 = 1.0 / (1 << 23) as f32;

/// More than the step of any edge of a small triangle.
const ABOVE_SMALL_STEPS: i32 = 1 << 14;
const _: () = assert!(SMALL_SIDE * SUBPIXELS < ABOVE_SMALL_STEPS);
const _: () = assert!((TILE_WIDTH as i32 + SMALL_SIDE + 1) * SUBPIXELS <= i16::MAX as i32, "its corners have 16 bits");

/// A pixel is inside an edge where `start + x * step_x + y * step_y` is not negative.
///
/// The true function counts subpixels squared, but it steps by whole pixels, so its low bits never change its sign.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct Edges {
    /// These three are left out where all are small.
    start: Words,
    step_x: Words,
    step_y: Words,
    /// These two are only right for a small triangle.
    at_first_block: Words,
    steps: Words,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct SetupGroup {
    /// The last is only right for a parallelogram, where it is across from the first.
    edges: [Edges; 4],
    depths: [Words; 3],
    depth_rounding: Words,
    /// How much each of the first three corners counts, without perspective.
    weights: [[Words; 3]; 3],
    inverse_ws: [Words; 3],
    /// The first and the last pixel, and block, of the part of its box that counts.
    pixels: [Words; 2],
    blocks: [Words; 2],
    /// The place of each in the run, and the words that it has there.
    places: Words,
    triangles: [Words; 4],
}

/// The corners at which each edge starts and ends. A triangle's fourth corner is its third, so it needs the first three.
const EDGES: [[usize; 2]; 4] = [[0, 1], [1, 3], [2, 0], [3, 2]];

/// What the two ways of making edges leave for the rest. It is the same for both, bit for bit.
struct Outline<S: Lanes> {
    /// A sign bit for each triangle that misses the tile.
    missed: I32<S>,
    /// Twice the area, in subpixels.
    area: F32<S>,
    /// The first three corners, in subpixels from the origin.
    points: [[I32<S>; 2]; 3],
    /// For each, twice the area between the origin and the other two.
    opposite_areas: [F32<S>; 3],
}

impl SetupGroup {
    /// Sets up the triangles at these `places` in the run, from their words, for the points that lie so many subpixels of
    /// `shift` from the pixels' centres. Gives a bit for each that may cover one.
    #[inline(always)]
    pub fn set_up<S: Lanes>(
        &mut self,
        run: &TileRun,
        places: I32<S>,
        [a, b, c, tags]: [I32<S>; 4],
        all_small: bool,
        shift: [i32; 2],
    ) -> u8 {
        let (simd, vertices) = (places.simd(), run.round.vertices.as_bytes());
        self.places = places.words();
        self.triangles = [a.words(), b.words(), c.words(), tags.words()];
        let slots = apart!(simd.confined([a.gather4(vertices), b.gather4(vertices), c.gather4(vertices)]));
        let mut corners = Corners::new(&slots);
        let parallelograms = (tags & Triangle::PARALLELOGRAM).gt(0);
        let four_edges = parallelograms.any();
        if four_edges {
            corners.complete(parallelograms);
        }

        let pixels = corners.pixel_box(run.round.scene.sample_margin()).counted_from(run.origin).within(run.bounds);
        let (corners_of_blocks, numbering) = (Self::stamped(pixels, run.bounds), pair(1, SIDE_BLOCKS as i32));
        let blocks = corners_of_blocks.coarse(BLOCK_WIDTH, BLOCK_HEIGHT);
        self.pixels = [pixels.low.words(), pixels.high.words()];
        self.blocks = [blocks.low.dot_16(numbering).words(), blocks.high.dot_16(numbering).words()];

        let origin = [run.origin[0] * SUBPIXELS + shift[0], run.origin[1] * SUBPIXELS + shift[1]];
        let mut outline = apart!(simd.confined(self.small_edges(&corners, origin, corners_of_blocks.low, four_edges)));
        if !all_small {
            outline = apart!(simd.confined(self.any_edges(&corners, origin, four_edges.then_some(parallelograms))));
        }
        let [a, b, c] = slots;
        let depths = [a[DEPTH_WORD].as_float(), b[DEPTH_WORD].as_float(), c[DEPTH_WORD].as_float()];
        self.inverse_ws = [a[INVERSE_W_WORD].words(), b[INVERSE_W_WORD].words(), c[INVERSE_W_WORD].words()];
        self.depth_rounding = simd.float(run.pass.depth_rounding).words();
        apart!(simd.confined(self.weigh(&outline, depths, run.pass.state.polygon_offset)));
        !(outline.missed | pixels.empty()).sign_bits()
    }

    /// The first pixels of the first and the last block of `pixels`. A box that fits in a stamp of two by two blocks becomes
    /// one, if `bounds` have room.
    #[inline(always)]
    fn stamped<S: Lanes>(pixels: PixelBox<S>, Bounds { low, high }: Bounds) -> PixelBox<S> {
        const BLOCK: [i32; 2] = [BLOCK_WIDTH as i32, BLOCK_HEIGHT as i32];
        let (step, corners) = (pair(BLOCK[0], BLOCK[1]), pair(-BLOCK[0], -BLOCK[1]));
        let blocks = PixelBox { low: pixels.low & corners, high: pixels.high & corners };
        let (x, y) = ((high[0] & -BLOCK[0]) - BLOCK[0], (high[1] & -BLOCK[1]) - BLOCK[1]);
        if x < low[0] || y < low[1] {
            return blocks;
        }
        let (fits, first) = (blocks.extent().max_16(step).eq(step), blocks.low.min_16(pair(x, y)));
        PixelBox { low: first.if_else(fits, blocks.low), high: (first + step).if_else(fits, blocks.high) }
    }

    #[inline(always)]
    fn small_edges<S: Lanes>(
        &mut self,
        corners: &Corners<S>,
        [x, y]: [i32; 2],
        first_pixel: I32<S>,
        four_edges: bool,
    ) -> Outline<S> {
        let (area, origin, [a, b, c, d]) = (corners.small_area(), pair(x, y), corners.fine);
        let points @ [a, b, c, _] = [a.sub_16(origin), b.sub_16(origin), c.sub_16(origin), d.sub_16(origin)];
        for at in 0..3 {
            let [from, to] = EDGES[at];
            self.edges[at].set_up_small(points[from], points[to], area.lt(0.0), first_pixel);
        }
        if four_edges {
            let [from, to] = EDGES[3];
            self.edges[3].set_up_small(points[from], points[to], area.lt(0.0), first_pixel);
        }
        Outline {
            missed: area.simd().int(0),
            area,
            points: [a.unpair(), b.unpair(), c.unpair()],
            opposite_areas: [
                b.dot_16(turned_right(c)).to_float(),
                c.dot_16(turned_right(a)).to_float(),
                a.dot_16(turned_right(b)).to_float(),
            ],
        }
    }

    #[inline(always)]
    fn any_edges<S: Lanes>(
        &mut self,
        corners: &Corners<S>,
        origin: [i32; 2],
        parallelograms: Option<I32<S>>,
    ) -> Outline<S> {
        let (simd, area) = (corners.fine[0].simd(), corners.area());
        let (mut points, mut missed) = ([[simd.int(0); 2]; 4], simd.int(0));
        for at in 0..4 {
            let [x, y] = corners.subpixels(at);
            points[at] = [x - origin[0], y - origin[1]];
        }
        for at in 0..4 {
            let (Some(counts), [from, to]) = (if at < 3 { Some(simd.int(-1)) } else { parallelograms }, EDGES[at])
            else {
                break;
            };
            let outside = apart!(simd.confined(self.edges[at].set_up(points[from], points[to], area.lt(0.0))));
            missed = missed | (outside & counts);
        }
        let [a, b, c, _] = points;
        let opposite_areas = apart!(simd.confined([cross(b, c), cross(c, a), cross(a, b)]));
        Outline { missed, area, points: [a, b, c], opposite_areas }
    }

    /// Each weight starts from its own exact area, so it is as precise where it is small as a float can be.
    #[inline(always)]
    fn weigh<S: Lanes>(&mut self, outline: &Outline<S>, depths @ [a, b, c]: [F32<S>; 3], offset: PolygonOffset) {
        let scale = a.simd().float(1.0) / outline.area;
        let step_scale = scale * SUBPIXELS as f32;
        let mut weights = [PlaneEquation { start: scale, step_x: scale, step_y: scale }; 3];
        for at in 0..3 {
            let (from, to) = (outline.points[(at + 1) % 3], outline.points[(at + 2) % 3]);
            weights[at] = PlaneEquation {
                start: outline.opposite_areas[at] * scale,
                step_x: (from[1] - to[1]).to_float() * step_scale,
                step_y: (to[0] - from[0]).to_float() * step_scale,
            };
            self.weights[at] = weights[at].words();
        }
        // The two ends of a short edge have large weights that cancel. One of them has the median, and the other nearly.
        let median = a.min(b).max(a.max(b).min(c));
        let PlaneEquation { mut start, step_x, step_y } = PlaneEquation::through(&weights, depths, median);
        if offset != PolygonOffset::default() {
            start = start + (step_x.abs().max(step_y.abs()) * offset.factor + offset.units * DEPTH_STEP);
            start = start.clamp(0.0, 1.0).if_else(step_x.eq(0.0) & step_y.eq(0.0), start);
        }
        self.depths = [start.words(), step_x.words(), step_y.words()];
    }

    #[inline(always)]
    pub fn places<S: Lanes>(&self, simd: S) -> I32<S> {
        simd.load_int(&self.places)
    }

    #[inline(always)]
    pub fn weights<S: Lanes>(&self, simd: S) -> [PlaneEquation<S>; 3] {
        let [a, b, c] = &self.weights;
        [PlaneEquation::load(simd, a), PlaneEquation::load(simd, b), PlaneEquation::load(simd, c)]
    }

    #[inline(always)]
    pub fn inverse_ws<S: Lanes>(&self, simd: S) -> [F32<S>; 3] {
        let [a, b, c] = &self.inverse_ws;
        [simd.load_float(a), simd.load_float(b), simd.load_float(c)]
    }

    #[inline(always)]
    pub fn depths<S: Lanes>(&self, simd: S) -> PlaneEquation<S> {
        PlaneEquation::load(simd, &self.depths)
    }

    #[inline(always)]
    pub fn member<S: Lanes>(&self, simd: S, lane: usize) -> Setup<'_, S> {
        Setup { simd, group: self, lane: lane % WIDTH }
    }
}

impl Edges {
    /// From pairs of subpixels, and the pair of the first pixel of the first block.
    #[inline(always)]
    fn set_up_small<S: Lanes>(&mut self, from: I32<S>, to: I32<S>, clockwise: I32<S>, first_pixel: I32<S>) {
        let steps = (turned_right(from.sub_16(to)) ^ clockwise).sub_16(clockwise);
        // A centre exactly on a left edge, or on a level bottom one, is inside. Any other edge loses one.
        let bias = steps.dot_16(pair(ABOVE_SMALL_STEPS, 1)).lt(1);
        let value = bias + steps.dot_16((first_pixel << SUBPIXEL_BITS).sub_16(from));
        self.at_first_block = (value >> SUBPIXEL_BITS).words();
        self.steps = steps.words();
    }

    /// Gives a sign bit for each edge that has the whole tile outside it.
    #[inline(always)]
    fn set_up<S: Lanes>(&mut self, [x, y]: [I32<S>; 2], to: [I32<S>; 2], clockwise: I32<S>) -> I32<S> {
        let (step_x, step_y) = (((y - to[1]) ^ clockwise) - clockwise, ((to[0] - x) ^ clockwise) - clockwise);
        // The same rule as for small triangles.
        let bias = (step_x - step_y.gt(0)).lt(1);
        let fractions = bias - step_x * (x & (SUBPIXELS - 1)) - step_y * (y & (SUBPIXELS - 1));
        let (x, y) = (x >> SUBPIXEL_BITS, y >> SUBPIXEL_BITS);
        let exact = (fractions >> SUBPIXEL_BITS) - step_x * x - step_y * y;
        // Far from the edge that wraps, but there only the sign matters.
        const FAR: f32 = (1 << 30) as f32;
        let rough = -(step_x.to_float() * x.to_float() + step_y.to_float() * y.to_float());
        let start = exact.if_else(rough.abs().lt(FAR), rough.clamp(-FAR, FAR).truncate_to_int());
        self.start = start.words();
        self.step_x = step_x.words();
        self.step_y = step_y.words();
        start + (step_x.max(0) << TILE_WIDTH.ilog2()) + (step_y.max(0) << TILE_HEIGHT.ilog2())
    }
}

/// An edge of a small triangle.
#[derive(Clone, Copy)]
pub(super) struct SmallEdge<S: Lanes> {
    /// At the first pixel of its first block.
    pub start: I32<S>,
    /// A pair.
    pub steps: I32<S>,
}

/// One triangle of a group. The vectors that it gives are the same in every lane.
#[derive(Clone, Copy)]
pub(super) struct Setup<'a, S> {
    pub simd: S,
    group: &'a SetupGroup,
    lane: usize,
}

impl<S: Lanes> Setup<'_, S> {
    #[inline(always)]
    fn int(self, words: &Words) -> i32 {
        words.0[self.lane % WIDTH].cast_signed()
    }

    #[inline(always)]
    fn spread(self, words: &Words) -> F32<S> {
        self.simd.int(self.int(words)).as_float()
    }

    /// Its place in the run.
    #[inline(always)]
    pub fn place(self) -> u16 {
        self.int(&self.group.places) as u16
    }

    #[inline(always)]
    pub fn triangle(self) -> Triangle {
        let [a, b, c, tag] = &self.group.triangles;
        let lane = self.lane % WIDTH;
        Triangle { corners: [a.0[lane], b.0[lane], c.0[lane]], tag: tag.0[lane] }
    }

    /// Its box, within the pass. With one sample, a rectangle covers exactly that.
    #[inline(always)]
    pub fn pixels(self) -> Bounds {
        let [low, high] = [self.int(&self.group.pixels[0]), self.int(&self.group.pixels[1])];
        Bounds { low: [low & 0xffff, low >> 16], high: [high & 0xffff, high >> 16] }
    }

    /// The first and the last block of its box.
    #[inline(always)]
    pub fn blocks(self) -> [u8; 2] {
        [self.int(&self.group.blocks[0]) as u8, self.int(&self.group.blocks[1]) as u8]
    }

    /// The cells of its box.
    #[inline(always)]
    pub fn cells(self) -> CellSet {
        let [first, last] = self.blocks();
        CellSet::spanning(first, last)
    }

    /// The start and the two steps of an edge, unless all were set up as small.
    #[inline(always)]
    pub fn edge(self, at: usize) -> [i32; 3] {
        let edges = &self.group.edges[at];
        [self.int(&edges.start), self.int(&edges.step_x), self.int(&edges.step_y)]
    }

    /// Only right if it is small.
    #[inline(always)]
    pub fn small_edge(self, at: usize) -> SmallEdge<S> {
        let edges = &self.group.edges[at];
        SmallEdge { start: self.spread(&edges.at_first_block).as_int(), steps: self.spread(&edges.steps).as_int() }
    }

    #[inline(always)]
    pub fn depth(self) -> DepthPlane<S> {
        let [start, step_x, step_y] = &self.group.depths;
        let equation =
            PlaneEquation { start: self.spread(start), step_x: self.spread(step_x), step_y: self.spread(step_y) };
        DepthPlane::new(equation, self.simd.load_twice(&self.group.depth_rounding))
    }
}
