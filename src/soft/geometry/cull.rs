//! Drops what cannot show, eight primitives at a time, and bins the rest.

use zerocopy::{IntoBytes, transmute};

use super::assemble::corners_of;
use super::bins::{Bins, Triangle};
use super::clip::Clipper;
use super::expand::{self, Ends};
use super::reach::Outlines;
use super::screen::{Corners, PixelBox, UNPLACED, decode};
use super::vertices::Vertices;
use super::{Geometry, Job, NoRoom, rectangles};
use crate::backend::{Cull, Primitive, Winding};
use crate::program::Slot;
use crate::soft::budget::Meter;
use crate::soft::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, Bounds, TILE_HEIGHT, TILE_WIDTH, pair};
use crate::soft::pipeline::Pipeline;
use crate::soft::simd::{Bits, F32, I32, Lanes, WIDTH, apart, transpose};

/// A triangle is small if its box has fewer pixels than this along each side, and is not much larger than a few cells.
pub(in crate::soft) const SMALL_SIDE: i32 = 62;
const SMALL_AREA: i32 = 400;

/// What clipping a primitive, and each of its varyings, count for, in the units of the work budget.
const CLIP_WORK: u64 = 2048;
const VARYING_CLIP_WORK: u64 = 128;

/// Bins the primitives of a patch whose vertices are shaded.
pub(super) struct Culler<'a, 'v, 'm> {
    pub job: &'a Job<'a>,
    /// That of the patch.
    pub number: usize,
    /// The pixels that its pass may touch.
    pub bounds: Bounds,
    pub sample_margin: i32,
    pub geometry: &'a Geometry,
    /// The offset of the patch's first vertex.
    pub base: u32,
    pub vertices: &'a mut Vertices<'v>,
    pub bins: &'a mut Bins,
    pub meter: &'a mut Meter<'m>,
}

/// What decides which of a patch's primitives stay, and what their entries have in common.
#[derive(Clone, Copy)]
struct Rules<'a> {
    pipeline: &'a Pipeline,
    /// The sign bit, if it takes that to make the area of a front face positive.
    flip: i32,
    /// Masks.
    keeps_front: i32,
    keeps_back: i32,
    tag: i32,
    bounds: Bounds,
    sample_margin: i32,
    /// The offset of this thread's vertices.
    base: i32,
}

impl Rules<'_> {
    /// A bit for each triangle with this `area` that stays, and the mask of those that face away.
    #[inline(always)]
    fn faces<S: Lanes>(&self, area: F32<S>) -> (u8, I32<S>) {
        let facing = (area.as_int() ^ self.flip).as_float();
        let back = facing.lt(0.0);
        (((facing.gt(0.0) & self.keeps_front) | (back & self.keeps_back)).sign_bits(), back)
    }
}

/// Eight neighbouring primitives. Order matters, so those after one that needs clipping must wait.
struct Sorted {
    /// A bit for each that can be binned now.
    ready: u8,
    /// The lane of the first that needs clipping.
    clipped: Option<usize>,
}

impl Sorted {
    /// Leaves out of `lanes` those that lie wholly beyond one side of the view volume.
    #[inline(always)]
    fn new<S: Lanes>(Corners { pixels: [a, b, c, _], fine }: &Corners<S>, lanes: u8) -> Self {
        let unplaced = a.max_16(*b).max_16(*c).eq(UNPLACED).sign_bits();
        if unplaced == 0 {
            return Self { ready: lanes, clipped: None };
        }
        let sides = fine[0] & fine[1] & fine[2] & a.min_16(*b).min_16(*c).eq(UNPLACED);
        let clipped = lanes & unplaced & sides.eq(0).sign_bits();
        Self { ready: lanes & !unplaced & clipped.wrapping_sub(1) & !clipped, clipped: Bits(clipped.into()).next() }
    }
}

impl<'a> Culler<'a, '_, '_> {
    #[inline(always)]
    fn rules(&self) -> Rules<'a> {
        let Job { call, pipeline, .. } = self.job;
        Rules {
            pipeline,
            flip: if call.front_face == Winding::Clockwise { i32::MIN } else { 0 },
            keeps_front: -i32::from(call.cull != Cull::Front),
            keeps_back: -i32::from(call.cull != Cull::Back),
            tag: Triangle::tag(self.number, pipeline.interpolated.numbers),
            bounds: self.bounds,
            sample_margin: self.sample_margin,
            base: self.vertices.base.cast_signed(),
        }
    }

    /// Goes from the primitive `first` on, and gives the one that there was no room for.
    #[inline(always)]
    pub fn run<S: Lanes>(&mut self, simd: S, mut first: usize) -> Result<(), usize> {
        let assembly = &self.geometry.assembly;
        while first < assembly.primitives() {
            first = if corners_of(self.job.call.primitive) == 3 {
                apart!(simd.outlined(self.unclipped_triangles(simd, first)))?
            } else {
                apart!(simd.outlined(self.unclipped_lines_or_points(simd, first)))?
            };
            if first < assembly.primitives() {
                apart!(simd.outlined(self.clip(simd, first))).map_err(|NoRoom| first)?;
                first += 1;
            }
        }
        Ok(())
    }

    /// The offsets of the vertices with these `numbers` in the patch.
    #[inline(always)]
    fn offsets<S: Lanes>(&self, numbers: I32<S>, stride: i32) -> I32<S> {
        // Both factors have 15 bits at most.
        numbers.dot_16(stride) + self.base.cast_signed()
    }

    fn stride(&self) -> i32 {
        (self.job.pipeline.vertex_slots() * size_of::<Slot>()) as i32
    }

    /// Goes from the triangle `start` on, up to one that needs clipping, and gives that.
    #[inline(always)]
    fn unclipped_triangles<S: Lanes>(&mut self, simd: S, start: usize) -> Result<usize, usize> {
        let (assembly, rules, vertices) = (&self.geometry.assembly, self.rules(), self.vertices.bytes());
        let (numbers, end, stride) = (assembly.corners.as_bytes(), assembly.primitives(), self.stride());
        // The halves of a rectangle are an even triangle and the next, wherever this starts.
        let mut due = u8::MAX << (start % 2);
        for first in (start & !1..end).step_by(WIDTH) {
            let Some([a, b, c, _]) = apart!(simd.confined(I32::load_strided(simd, numbers, 12 * first, 12))) else {
                break;
            };
            let offsets = [self.offsets(a, stride), self.offsets(b, stride), self.offsets(c, stride)];
            let corners = Corners::gather(offsets, vertices);
            let sorted = Sorted::new(&corners, due & u8::MAX >> WIDTH.saturating_sub(end - first));
            apart!(simd.confined(bin_triangles(self.bins, &rules, offsets, &corners, sorted.ready, vertices)))
                .map_err(|NoRoom| first.max(start))?;
            if let Some(lane) = sorted.clipped {
                return Ok(first + lane);
            }
            due = u8::MAX;
        }
        Ok(end)
    }

    /// The same for lines, or for points.
    #[inline(always)]
    fn unclipped_lines_or_points<S: Lanes>(&mut self, simd: S, start: usize) -> Result<usize, usize> {
        let (assembly, count) = (&self.geometry.assembly, corners_of(self.job.call.primitive));
        let (numbers, end, stride) = (assembly.corners.as_bytes(), assembly.primitives(), self.stride());
        for first in (start..end).step_by(WIDTH) {
            let Some([a, b, ..]) =
                apart!(simd.confined(I32::load_strided(simd, numbers, 4 * count * first, 4 * count as u16)))
            else {
                break;
            };
            let mut ends = [self.ends(self.offsets(a, stride)); 2];
            if count == 2 {
                ends[1] = self.ends(self.offsets(b, stride));
            }
            let corners = Corners::new(&[ends[0].words, ends[0].words, ends[1].words]);
            let sorted = Sorted::new(&corners, u8::MAX >> WIDTH.saturating_sub(end - first));
            if sorted.ready != 0 {
                apart!(simd.outlined(self.bin_expanded(&ends, a, sorted.ready))).map_err(|NoRoom| first)?;
            }
            if let Some(lane) = sorted.clipped {
                return Ok(first + lane);
            }
        }
        Ok(end)
    }

    #[inline(always)]
    fn ends<S: Lanes>(&self, offsets: I32<S>) -> Ends<S> {
        let simd = offsets.simd();
        Ends { offsets, words: apart!(simd.confined(offsets.gather4(self.vertices.bytes()))) }
    }

    /// Bins all of the lines in `lanes` that may cover a pixel, or none. Points also need their vertices' `numbers`.
    #[inline(always)]
    fn bin_expanded<S: Lanes>(&mut self, ends: &[Ends<S>; 2], numbers: I32<S>, lanes: u8) -> Result<(), NoRoom> {
        let (simd, rules, call) = (numbers.simd(), self.rules(), self.job.call);
        let start = decode(ends[0].words[0], ends[0].words[1]);
        let end = decode(ends[1].words[0], ends[1].words[1]);
        let is_point = call.primitive == Primitive::Points;
        let corners = if is_point {
            apart!(simd.confined(expand::point(start, self.geometry.clip_space.point_sizes(numbers))))
        } else if rules.sample_margin == 0 {
            apart!(simd.confined(expand::aliased_line(start, end, call.line_width)))
        } else {
            apart!(simd.confined(expand::multisampled_line(start, end, call.line_width)))
        };
        let boxes = Boxes::new(&corners, &rules);
        let without_length = if is_point { 0 } else { (start[0].eq(end[0]) & start[1].eq(end[1])).sign_bits() };
        let lanes = lanes & !without_length & !boxes.shown.empty().sign_bits();
        if lanes == 0 {
            return Ok(());
        }

        let stride = self.stride();
        let (vertices, room) = self.vertices.extend(3 * WIDTH * rules.pipeline.vertex_slots())?;
        apart!(simd.confined(expand::write(rules.pipeline, &corners, ends, lanes, vertices, room)));
        if is_point {
            expand::write_point_coords(rules.pipeline, room);
        }
        let first = simd.lane_numbers().dot_16(3 * stride) + size_of_val(vertices) as i32;
        let flags = simd.int(if is_point { Triangle::RECTANGLE } else { Triangle::PARALLELOGRAM });
        apart!(simd.confined(boxes.bin_any(
            self.bins,
            &rules,
            &corners,
            [first, first + stride, first + 2 * stride],
            flags,
            lanes
        )))
    }

    /// Bins all of what clipping leaves of `primitive`, or nothing.
    #[inline(always)]
    fn clip<S: Lanes>(&mut self, simd: S, primitive: usize) -> Result<(), NoRoom> {
        let (job, geometry, base) = (self.job, self.geometry, self.base);
        let count = corners_of(job.call.primitive);
        let corners = &geometry.assembly.corners[primitive * count..][..count];
        let (used, additions) = (self.vertices.used(), self.bins.additions());
        self.meter.charge(CLIP_WORK + VARYING_CLIP_WORK * job.pipeline.varyings.len() as u64);
        let polygon =
            Clipper { job, clip_space: &geometry.clip_space, base, vertices: self.vertices }.polygon(corners)?;
        let (first, step) = (simd.int(polygon.first.cast_signed()), self.stride());
        if count == 2 && polygon.corners == 2 {
            let ends = [self.ends(first), self.ends(first + step)];
            apart!(simd.outlined(self.bin_expanded(&ends, first, 1)))?;
        } else if let Some(triangles @ 1..) = polygon.corners.checked_sub(2) {
            let second = first + simd.ints([1, 2, 3, 4, 5, 6, 7, 8]).dot_16(step);
            let (offsets, rules, vertices) = ([first, second, second + step], self.rules(), self.vertices.bytes());
            bin_any_triangles(self.bins, &rules, offsets, u8::MAX >> (WIDTH - triangles), vertices)?;
        }
        if self.bins.additions() == additions {
            self.vertices.release_to(used);
        }
        Ok(())
    }
}

/// Bins all of those `lanes` that may cover a pixel, or none. Only what is common in fine meshes is done in place.
#[inline(always)]
fn bin_triangles<S: Lanes>(
    bins: &mut Bins,
    rules: &Rules,
    offsets: [I32<S>; 3],
    corners: &Corners<S>,
    lanes: u8,
    vertices: &[u8],
) -> Result<(), NoRoom> {
    let boxes = Boxes::new(corners, rules);
    let lanes = lanes & !boxes.shown.empty().sign_bits();
    if lanes == 0 {
        return Ok(());
    }
    if lanes & !boxes.short.sign_bits() != 0 || rectangles::may_be_among(corners, lanes) {
        return bin_any_triangles(bins, rules, offsets, lanes, vertices);
    }
    let (kept, back) = rules.faces(corners.small_area());
    if lanes & kept == 0 {
        return Ok(());
    }
    boxes.bin(bins, &boxes.triangles(rules, offsets, back & Triangle::BACK), lanes & kept)
}

/// The same for triangles of any size, and for the halves of rectangles.
#[inline(always)]
fn bin_any_triangles<S: Lanes>(
    bins: &mut Bins,
    rules: &Rules,
    mut offsets: [I32<S>; 3],
    lanes: u8,
    vertices: &[u8],
) -> Result<(), NoRoom> {
    let simd = offsets[0].simd();
    apart!(simd.outlined({
        let corners = Corners::gather(offsets, vertices);
        let (boxes, (kept, back)) = (Boxes::new(&corners, rules), rules.faces(corners.area()));
        let (mut lanes, mut flags) = (lanes & kept & !boxes.shown.empty().sign_bits(), back & Triangle::BACK);
        if lanes == 0 {
            return Ok(());
        }
        if rectangles::may_be_among(&corners, lanes) {
            let found =
                apart!(simd.confined(rectangles::find(rules.pipeline, offsets, &corners, lanes, back, vertices)));
            for at in 0..2 {
                offsets[at] = found.offsets[at].if_else(found.halves, offsets[at]);
            }
            flags = flags | (found.halves & Triangle::RECTANGLE);
            lanes &= !(found.halves.sign_bits() & 0b1010_1010);
        }
        apart!(simd.confined(boxes.bin_any(bins, rules, &corners, offsets, flags, lanes)))
    }))
}

/// Where eight primitives are.
struct Boxes<S: Lanes> {
    /// The part of each that the pass may touch.
    shown: PixelBox<S>,
    /// The mask of those whose sides are those of a small triangle.
    short: I32<S>,
}

impl<S: Lanes> Boxes<S> {
    #[inline(always)]
    fn new(corners: &Corners<S>, rules: &Rules) -> Self {
        const LONGEST: i32 = pair(SMALL_SIDE - 2, SMALL_SIDE - 2);
        let whole = corners.pixel_box(rules.sample_margin);
        Self { shown: whole.within(rules.bounds), short: whole.extent().max_16(LONGEST).eq(LONGEST) }
    }

    /// Their entries, from the offsets of their vertices and their `flags`.
    #[inline(always)]
    fn triangles(&self, rules: &Rules, [a, b, c]: [I32<S>; 3], flags: I32<S>) -> [Triangle; WIDTH] {
        let sides = self.shown.extent() + pair(BLOCK_WIDTH as i32, BLOCK_HEIGHT as i32);
        let small = self.short & sides.shr_unsigned(16).dot_16(sides).lt(SMALL_AREA);
        let tags = flags | small.not_and(Triangle::LARGE) | rules.tag;
        let [a, b, c, d] = transpose([a + rules.base, b + rules.base, c + rules.base, tags]);
        let [a, b, c, d] = [a.low_halves(b), c.low_halves(d), a.high_halves(b), c.high_halves(d)];
        transmute!([a.words(), b.words(), c.words(), d.words()])
    }

    /// Puts the `triangles` in `lanes` into the bins of all tiles of their boxes.
    #[inline(always)]
    fn bin(&self, bins: &mut Bins, triangles: &[Triangle; WIDTH], lanes: u8) -> Result<(), NoRoom> {
        let tiles = self.shown.coarse(TILE_WIDTH, TILE_HEIGHT);
        let (firsts, extents) = (tiles.low.dot_16(pair(1, bins.grid.columns as i32)).words(), tiles.extent().words());
        let mut intake = bins.admit()?;
        for lane in Bits(lanes.into()).map(|lane| lane % WIDTH) {
            intake.add(&triangles[lane], firsts.0[lane] as usize, extents.0[lane]);
        }
        Ok(())
    }

    /// The same for primitives of any length.
    #[inline(always)]
    fn bin_any(
        &self,
        bins: &mut Bins,
        rules: &Rules,
        corners: &Corners<S>,
        offsets: [I32<S>; 3],
        flags: I32<S>,
        lanes: u8,
    ) -> Result<(), NoRoom> {
        let (triangles, tiles) = (self.triangles(rules, offsets, flags), self.shown.coarse(TILE_WIDTH, TILE_HEIGHT));
        // A tile that it misses costs more than finding that out, once there are a few each way.
        let is_long = tiles.extent().greater_16(0).eq(-1) & tiles.extent().dot_16(pair(1, 1)).gt(2);
        let long = lanes & (flags & Triangle::RECTANGLE).eq(Triangle::RECTANGLE).not_and(is_long).sign_bits();
        if long == 0 {
            return self.bin(bins, &triangles, lanes);
        }
        let simd = flags.simd();
        apart!(simd.outlined(bin_long(bins, &triangles, corners, tiles, lanes, long)))
    }
}

/// Puts the `triangles` in `lanes` into the bins of their `tiles`, and the `long` ones only into those that they reach.
#[inline(always)]
fn bin_long<S: Lanes>(
    bins: &mut Bins,
    triangles: &[Triangle; WIDTH],
    corners: &Corners<S>,
    tiles: PixelBox<S>,
    lanes: u8,
    long: u8,
) -> Result<(), NoRoom> {
    let (simd, columns, outlines) = (tiles.low.simd(), bins.grid.columns, Outlines::new(corners));
    let (lows, extents, mut intake) = (tiles.low.words(), tiles.extent().words(), bins.admit()?);
    for lane in Bits(lanes.into()).map(|lane| lane % WIDTH) {
        let (left, bottom) = ((lows.0[lane] & 0xffff) as usize, (lows.0[lane] >> 16) as usize);
        if long >> lane & 1 == 0 {
            intake.add(&triangles[lane], bottom * columns + left, extents.0[lane]);
            continue;
        }
        let (right, top) = (left + (extents.0[lane] & 0xffff) as usize, bottom + (extents.0[lane] >> 16) as usize);
        for first_row in (bottom..top + 1).step_by(WIDTH) {
            let [starts, ends] = outlines.columns(simd, lane, first_row, [left, right]);
            for (at, row) in (first_row..top + 1).enumerate().take(WIDTH) {
                for column in starts.0[at]..ends.0[at] {
                    intake.put(&triangles[lane], row * columns + column as usize);
                }
            }
        }
    }
    Ok(())
}
