//! Makes new vertices for what shows of a line or a triangle that leaves the guard band or the depth range. It works in
//! doubles, which no finite position can overflow.

use super::screen::{GUARD_BAND, Viewport};
use super::vertices::{ClipSpace, Vertices};
use super::{Job, NoRoom};
use crate::program::Slot;
use crate::soft::grid::SUBPIXELS;
use crate::soft::simd::{Lanes, Portable, WIDTH, Words};

const PLANES: usize = 6;
/// Each plane can add a corner to a triangle.
const MOST_CORNERS: usize = 3 + PLANES;

/// The planes lie this many subpixels outside the guard band, so that none cuts off a vertex that others use as it is.
const MARGIN: f32 = (64 * SUBPIXELS) as f32;

/// A place in a primitive, as the weight of each of its corners.
type Weights = [f64; 3];

const CORNERS: [Weights; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// Vertices that follow one another: a convex polygon, or the ends of a line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Polygon {
    pub first: u32,
    pub corners: usize,
}

/// A primitive's corners. The one that a line lacks repeats its last.
struct Source {
    vertices: [u32; 3],
    positions: [[f32; 4]; 3],
}

impl Source {
    fn is_finite(&self) -> bool {
        self.positions.as_flattened().iter().all(|coordinate| coordinate.is_finite())
    }

    /// Whether all corners are beyond one side of the view volume.
    fn is_beside_the_view(&self) -> bool {
        let beyond = |axis: usize, side: f32| self.positions.iter().all(|position| side * position[axis] > position[3]);
        (0..3).any(|axis| beyond(axis, 1.0) || beyond(axis, -1.0))
    }

    fn coordinate(&self, axis: usize, weights: &Weights) -> f64 {
        let [a, b, c] = &self.positions;
        dot(weights, &[a[axis].into(), b[axis].into(), c[axis].into()])
    }

    /// The weights of a place without perspective.
    fn on_screen(&self, weights: &Weights) -> Weights {
        let w = self.coordinate(3, weights);
        core::array::from_fn(|at| weights[at] * f64::from(self.positions[at][3]) / w)
    }
}

/// A place, and how far inside a plane it is, times something positive.
#[derive(Clone, Copy)]
struct Measured {
    place: Weights,
    distance: f64,
}

impl Measured {
    /// From the `distances` of the corners.
    fn new(place: Weights, distances: &[f64; 3]) -> Self {
        Self { place, distance: dot(&place, distances) }
    }

    fn is_inside(&self) -> bool {
        self.distance >= 0.0
    }

    /// Where the way from this place inside a plane to one `outside` crosses it. Neighbouring triangles agree on which
    /// is which, so they get the same point.
    fn crossing(&self, outside: &Self) -> Weights {
        let (near, far) = (self.distance, outside.distance);
        core::array::from_fn(|at| (outside.place[at] * near - self.place[at] * far) / (near - far))
    }
}

pub(super) struct Clipper<'a, 'v> {
    pub job: &'a Job<'a>,
    pub clip_space: &'a ClipSpace,
    /// The offset of the patch's first vertex.
    pub base: u32,
    pub vertices: &'a mut Vertices<'v>,
}

impl Clipper<'_, '_> {
    /// What shows of the primitive with these one to three `corners`. Nothing does of a point.
    #[inline(never)]
    pub fn polygon(&mut self, corners: &[u32]) -> Result<Polygon, NoRoom> {
        let vertices = core::array::from_fn(|at| corners[at.min(corners.len() - 1)]);
        let source = Source { vertices, positions: vertices.map(|vertex| self.clip_space.position(vertex)) };
        match corners.len() {
            2 if source.is_finite() => self.line(&source),
            3 if source.is_finite() && !source.is_beside_the_view() => self.triangle(&source),
            _ => Ok(Polygon::default()),
        }
    }

    /// How far inside `plane` each corner is, unless all are inside.
    fn distances(&self, plane: usize, source: &Source) -> Option<[f64; 3]> {
        let viewport = &self.job.call.viewport;
        let (axis, side) = (2 - plane / 2, if plane.is_multiple_of(2) { 1.0 } else { -1.0 });
        let distances = source.positions.map(|position| {
            let (coordinate, w) = (f64::from(position[axis]), f64::from(position[3]));
            if axis == 2 {
                return w + side * coordinate;
            }
            let from_centre = coordinate * f64::from(viewport.scale[axis])
                + w * f64::from(viewport.offset[axis] - viewport.centre[axis]);
            w * f64::from(GUARD_BAND + MARGIN) + side * from_centre
        });
        distances.iter().any(|&distance| distance < 0.0).then_some(distances)
    }

    fn triangle(&mut self, source: &Source) -> Result<Polygon, NoRoom> {
        let mut polygon = heapless::Vec::<Weights, MOST_CORNERS>::from_array(CORNERS);
        for distances in (0..PLANES).filter_map(|plane| self.distances(plane, source)) {
            let before = core::mem::take(&mut polygon);
            let Some(&last) = before.last() else { break };
            let mut previous = Measured::new(last, &distances);
            for &corner in &before {
                let current = Measured::new(corner, &distances);
                let crossing = match (previous.is_inside(), current.is_inside()) {
                    (true, false) => Some(previous.crossing(&current)),
                    (false, true) => Some(current.crossing(&previous)),
                    _ => None,
                };
                for place in crossing.into_iter().chain(current.is_inside().then_some(corner)) {
                    // Only rounding in a polygon without area can make more corners than there is room for.
                    if polygon.push(place).is_err() {
                        return Ok(Polygon::default());
                    }
                }
                previous = current;
            }
        }
        self.emit(source, &polygon)
    }

    fn line(&mut self, source: &Source) -> Result<Polygon, NoRoom> {
        let mut ends = [CORNERS[0], CORNERS[1]];
        for distances in (0..PLANES).filter_map(|plane| self.distances(plane, source)) {
            let [start, end] = ends.map(|end| Measured::new(end, &distances));
            match (start.is_inside(), end.is_inside()) {
                (true, true) => {}
                (true, false) => ends[1] = start.crossing(&end),
                (false, true) => ends[0] = end.crossing(&start),
                (false, false) => return Ok(Polygon::default()),
            }
        }
        self.emit(source, &ends)
    }

    /// Makes a vertex at each of `places`, or none if one has no place on the screen.
    fn emit(&mut self, source: &Source, places: &[Weights]) -> Result<Polygon, NoRoom> {
        let (pipeline, viewport) = (self.job.pipeline, &self.job.call.viewport);
        let slots = pipeline.vertex_slots();
        let originals = source.vertices.map(|vertex| self.base as usize / size_of::<Slot>() + vertex as usize * slots);
        let (old, new) = self.vertices.extend(places.len() * slots)?;
        for (vertices, places) in new.chunks_mut(WIDTH * slots).zip(places.chunks(WIDTH)) {
            if !project(viewport, source, places, vertices.iter_mut().step_by(slots)) {
                return Ok(Polygon::default());
            }
        }
        for (vertex, weights) in new.chunks_exact_mut(slots).zip(places) {
            for slot in 1..slots {
                let values = originals.map(|original| &old[original + slot]);
                vertex[slot] = match 4 * slot {
                    end if end <= pipeline.first_linear => mix(values, weights),
                    end if end <= pipeline.first_flat => mix(values, &source.on_screen(weights)),
                    _ => *values[2],
                };
            }
        }
        Ok(Polygon { first: size_of_val(old) as u32, corners: places.len() })
    }
}

/// Fills the first slot of a vertex for each of up to eight `places`. Tells whether all have a place on the screen.
fn project<'a>(
    viewport: &Viewport,
    source: &Source,
    places: &[Weights],
    slots: impl Iterator<Item = &'a mut Slot>,
) -> bool {
    let mut axes = [Words::default(); 4];
    for (lane, weights) in places.iter().enumerate() {
        for axis in 0..4 {
            axes[axis].0[lane % WIDTH] = (source.coordinate(axis, weights) as f32).to_bits();
        }
    }
    let [x, y, z, w] = axes.each_ref().map(|axis| Portable.load_float(axis));
    let (words, usable) = viewport.project([x, y, z.clamp(-w, w), w], GUARD_BAND + 2.0 * MARGIN);
    let words = words.map(|word| word.words());
    for (lane, slot) in slots.enumerate() {
        *slot = [0, 1, 2, 3].map(|word| words[word].0[lane % WIDTH]);
    }
    // Rounding may have left one far outside the planes.
    (usable & w.ge(f32::MIN_POSITIVE)).sign_bits().trailing_ones() as usize >= places.len()
}

fn dot(a: &[f64; 3], b: &[f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Equal values give exactly that value, even if the `weights` are a little off.
fn mix(corners: [&Slot; 3], weights: &Weights) -> Slot {
    core::array::from_fn(|word| {
        let [a, b, c] = corners.map(|slot| f64::from(f32::from_bits(slot[word])));
        ((a + weights[1] * (b - a) + weights[2] * (c - a)) as f32).to_bits()
    })
}
