//! Drops what cannot show, eight triangles at a time, and bins the rest.

use zerocopy::IntoBytes;

use super::assemble::corners_of;
use super::bins::{Bins, Reach, Triangle};
use super::clip::Clipper;
use super::vertices::{NEEDS_CLIPPING, OUTSIDE, ScreenPoint, Vertices};
use super::{Geometry, Job, NoRoom};
use crate::backend::{Cull, Winding};
use crate::program::Slot;
use crate::soft::grid::{Bounds, SUBPIXEL_BITS, SUBPIXELS, TILE_HEIGHT, TILE_WIDTH};
use crate::soft::simd::{F32, I32, Lanes, WIDTH, apart};

/// A triangle is small if its box has fewer pixels than this along each side, and is not much larger than a few cells.
pub(in crate::soft) const SMALL_SIDE: i32 = 62;
const SMALL_AREA: f32 = 400.0;

/// The corners of eight triangles.
#[derive(Clone, Copy)]
pub(in crate::soft) struct Corners<S: Lanes>(pub [ScreenPoint<S>; 3]);

impl<S: Lanes> Corners<S> {
    #[inline(always)]
    pub fn gather([a, b, c]: [I32<S>; 3], vertices: &[u8]) -> Self {
        let simd = a.simd();
        apart!(simd.confined({
            Self([
                ScreenPoint::new(a.gather4(vertices)),
                ScreenPoint::new(b.gather4(vertices)),
                ScreenPoint::new(c.gather4(vertices)),
            ])
        }))
    }

    /// Twice the area in subpixels, positive if counter-clockwise. Its sign is exact.
    #[inline(always)]
    pub fn area(&self) -> F32<S> {
        let simd = self.0[0].x.simd();
        apart!(simd.confined({
            let [a, b, c] = self.0;
            let (x1, y1, x2, y2) = (b.x - a.x, b.y - a.y, c.x - a.x, c.y - a.y);
            let rough = x1.to_float() * y2.to_float() - x2.to_float() * y1.to_float();
            // The products may wrap, but where their difference fits, it is right.
            (x1 * y2 - x2 * y1).to_float().if_else(rough.abs().lt((1 << 30) as f32), rough)
        }))
    }

    /// The first and the last column and row of pixel centres in each triangle's box.
    #[inline(always)]
    pub fn pixel_box(&self) -> PixelBox<S> {
        let simd = self.0[0].x.simd();
        apart!(simd.confined({
            let [a, b, c] = self.0;
            let (left, bottom) = (a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y));
            let (right, top) = (a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y));
            // A centre on the right or the top of the box belongs to a neighbour.
            PixelBox {
                low: [(left + (SUBPIXELS - 1)) >> SUBPIXEL_BITS, (bottom + (SUBPIXELS - 1)) >> SUBPIXEL_BITS],
                high: [(right - 1) >> SUBPIXEL_BITS, (top - 1) >> SUBPIXEL_BITS],
            }
        }))
    }
}

/// Eight [`Bounds`].
#[derive(Clone, Copy)]
pub(in crate::soft) struct PixelBox<S: Lanes> {
    pub low: [I32<S>; 2],
    pub high: [I32<S>; 2],
}

impl<S: Lanes> PixelBox<S> {
    #[inline(always)]
    pub fn within(self, Bounds { low, high }: Bounds) -> Self {
        Self {
            low: [self.low[0].max(low[0]), self.low[1].max(low[1])],
            high: [self.high[0].min(high[0]), self.high[1].min(high[1])],
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> I32<S> {
        self.low[0].gt(self.high[0]) | self.low[1].gt(self.high[1])
    }
}

/// Bins the primitives of a patch whose vertices are shaded.
pub(super) struct Culler<'a, 'v> {
    pub job: &'a Job<'a>,
    pub geometry: &'a Geometry,
    /// The offset of the patch's first vertex.
    pub base: u32,
    pub vertices: &'a mut Vertices<'v>,
    pub bins: &'a mut Bins,
}

impl Culler<'_, '_> {
    /// Goes from the primitive `first` on, and gives the one that there was no room for.
    #[inline(always)]
    pub fn run<S: Lanes>(&mut self, simd: S, first: usize) -> Result<(), usize> {
        let assembly = &self.geometry.assembly;
        if corners_of(self.job.call.primitive) < 3 {
            return (first..assembly.primitives()).try_for_each(|primitive| self.clip(simd, primitive));
        }
        let stride = (self.job.pipeline.vertex_slots() * size_of::<Slot>()) as i32;
        let (mut first, triples) = (first, simd.ints([0, 12, 24, 36, 48, 60, 72, 84]));
        while first < assembly.primitives() {
            let [a, b, c, _] = apart!(simd.confined(triples.gather4(assembly.corners[3 * first..].as_bytes())));
            // Both factors have 15 bits at most.
            let base = self.base.cast_signed();
            let offsets = [a.dot_16(stride) + base, b.dot_16(stride) + base, c.dot_16(stride) + base];
            let corners = Corners::gather(offsets, self.vertices.bytes());
            let [a, b, c] = corners.0;
            let count = WIDTH.min(assembly.primitives() - first);
            let in_view = (a.flags & b.flags & c.flags & OUTSIDE).eq(0).sign_bits() & u8::MAX >> (WIDTH - count);
            let clipped = in_view & ((a.flags | b.flags | c.flags) & NEEDS_CLIPPING).gt(0).sign_bits();
            // Order matters, so stop at the first that needs clipping.
            let plain = in_view & !clipped & clipped.wrapping_sub(1);
            if plain != 0 {
                apart!(simd.confined(self.bin(offsets, &corners, plain, true))).map_err(|lane| first + lane)?;
            }
            if clipped == 0 {
                first += WIDTH;
            } else {
                first += clipped.trailing_zeros() as usize;
                self.clip(simd, first)?;
                first += 1;
            }
        }
        Ok(())
    }

    /// Bins all of what clipping leaves of `primitive`, or nothing.
    #[inline(always)]
    fn clip<S: Lanes>(&mut self, simd: S, primitive: usize) -> Result<(), usize> {
        simd.outlined(
            #[inline(always)]
            || {
                let (job, geometry, base) = (self.job, self.geometry, self.base);
                let count = corners_of(job.call.primitive);
                let corners = &geometry.assembly.corners[primitive * count..][..count];
                let before = (self.vertices.mark(), self.bins.mark(), self.bins.len());
                let mut clipper = Clipper { job, clip_space: &geometry.clip_space, base, vertices: self.vertices };
                let polygon = clipper.polygon(corners).map_err(|NoRoom| primitive)?;
                if let Some(triangles @ 1..) = polygon.corners.checked_sub(2) {
                    let (first, step) = (simd.int(polygon.first.cast_signed()), polygon.stride.cast_signed());
                    let second = first + simd.ints([1, 2, 3, 4, 5, 6, 7, 8]).dot_16(step);
                    let offsets = [first, second, second + step];
                    let corners = Corners::gather(offsets, self.vertices.bytes());
                    if apart!(simd.confined(self.bin(offsets, &corners, u8::MAX >> (WIDTH - triangles), count == 3)))
                        .is_err()
                    {
                        self.bins.release_to(before.1);
                        return Err(primitive);
                    }
                }
                if self.bins.len() == before.2 {
                    self.vertices.release_to(before.0);
                }
                Ok(())
            },
        )
    }

    /// Bins those of `lanes` that may cover a pixel, or gives the first that there was no room for. What stands for a
    /// line or a point has no `faces`.
    #[inline(always)]
    fn bin<S: Lanes>(
        &mut self,
        offsets: [I32<S>; 3],
        corners: &Corners<S>,
        lanes: u8,
        faces: bool,
    ) -> Result<(), usize> {
        let (call, area) = (self.job.call, corners.area());
        let facing = if !faces {
            area.abs()
        } else if call.front_face == Winding::Clockwise {
            -area
        } else {
            area
        };
        let (front, back) = (facing.gt(0.0), facing.lt(0.0));
        let kept = match call.cull {
            Cull::Front if faces => back,
            Cull::Back => front,
            _ => front | back,
        };
        if lanes & kept.sign_bits() == 0 {
            return Ok(());
        }
        let whole = corners.pixel_box();
        let (width, height) = (whole.high[0] - whole.low[0], whole.high[1] - whole.low[1]);
        let large =
            width.max(height).gt(SMALL_SIDE - 2) | ((width + 4).to_float() * (height + 2).to_float()).gt(SMALL_AREA);
        let tags =
            (back & Triangle::BACK) | (large & Triangle::LARGE) | (self.job.number << Triangle::FLAG_BITS) as i32;

        let shown = whole.within(self.job.bounds);
        let (left, right) = (shown.low[0] >> TILE_WIDTH.ilog2(), shown.high[0] >> TILE_WIDTH.ilog2());
        let (bottom, top) = (shown.low[1] >> TILE_HEIGHT.ilog2(), shown.high[1] >> TILE_HEIGHT.ilog2());
        let first_tiles = (bottom.dot_16(self.bins.grid.columns as i32) + left).words().0;
        let extents = ((right - left) | (top - bottom) << 16).words().0;
        let base = self.vertices.base.cast_signed();
        let [a, b, c, tags] = [
            (offsets[0] + base).words().0,
            (offsets[1] + base).words().0,
            (offsets[2] + base).words().0,
            tags.words().0,
        ];
        let mut lanes = lanes & shown.is_empty().not_and(kept).sign_bits();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            let triangle = Triangle { corners: [a[lane], b[lane], c[lane]], tag: tags[lane] };
            self.bins
                .add(triangle, Reach { first_tile: first_tiles[lane], extent: extents[lane] })
                .map_err(|NoRoom| lane)?;
            lanes &= lanes - 1;
        }
        Ok(())
    }
}
