//! Which vertices a patch needs, and which of them make each primitive.

use core::ops::Range;

use super::Job;
use super::split::Walk;
use crate::backend::{IndexSize, Primitive};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::soft::simd::{Lanes, WIDTH, apart};

/// Entries in the table that finds a vertex again, when a patch's indices are far apart.
const CACHE_ENTRIES: usize = 1024;

/// What looking at one index for a restart counts for, in the units of the work budget.
const SCAN_WORK: u64 = 16;

pub(in crate::soft) fn makes_triangles(primitive: Primitive) -> bool {
    corners_of(primitive) == 3
}

pub(in crate::soft) fn corners_of(primitive: Primitive) -> usize {
    match primitive {
        Primitive::Points => 1,
        Primitive::Lines | Primitive::LineLoop | Primitive::LineStrip => 2,
        Primitive::Triangles | Primitive::TriangleStrip | Primitive::TriangleFan => 3,
    }
}

/// Whether the primitives of a patch may have vertices in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    Shared,
    /// Each corner is a vertex of its own, in order.
    Separate,
}

/// A patch's own numbering of its vertices. Each list has room to read eight triangles from any place in it.
pub(super) struct Assembly {
    /// The corners of each primitive, in that numbering.
    pub corners: HeapVec<u32>,
    /// The index in the mesh, and the instance, of each vertex.
    pub indices: HeapVec<u32>,
    pub instances: HeapVec<u32>,
    cache: HeapVec<u32>,
    primitives: usize,
    vertices: usize,
    consecutive: bool,
}

impl Assembly {
    pub fn new(platform: &'static dyn Platform) -> Self {
        let list = || HeapVec::new(platform);
        let (corners, indices, instances, cache) = (list(), list(), list(), list());
        Self { corners, indices, instances, cache, primitives: 0, vertices: 0, consecutive: false }
    }

    pub fn reserve(&mut self, corners: usize) -> Result<(), OutOfMemory> {
        self.cache.resize(CACHE_ENTRIES, 0)?;
        [&mut self.corners, &mut self.indices, &mut self.instances]
            .into_iter()
            .try_for_each(|list| list.resize(list.len().max(corners + 3 * WIDTH + 1), 0))
    }

    pub fn primitives(&self) -> usize {
        self.primitives
    }

    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// Whether its vertices follow one another in the mesh.
    pub fn is_consecutive(&self) -> bool {
        self.consecutive
    }

    /// Gives the work that it took beyond what goes with each primitive.
    #[inline(always)]
    pub fn assemble<S: Lanes>(&mut self, simd: S, job: &Job, sharing: Sharing) -> u64 {
        let (portion, mut walk, mut len) = (job.portion, job.portion.walk, 0);
        while walk.number < portion.walk.number + portion.primitives {
            let strip = walk;
            let numbers = walk.take(job.call, job.buffers, portion.walk.number + portion.primitives - walk.number);
            len += apart!(simd.confined(list_corners(simd, job, &strip, numbers, &mut self.corners[len..])));
        }
        apart!(simd.confined(self.number_vertices(simd, len, sharing)));
        self.consecutive &= portion.instances == 1;
        for vector in vectors(&mut self.instances, self.vertices) {
            *vector = simd.int(portion.first_instance.cast_signed()).words().0;
        }
        self.primitives = portion.primitives as usize;
        if portion.instances > 1 {
            self.repeat(portion.instances as usize, len);
        }
        SCAN_WORK * u64::from(walk.start - portion.walk.start)
    }

    /// Turns the first `len` corners from indices in the mesh into the numbers of vertices.
    #[inline(always)]
    fn number_vertices<S: Lanes>(&mut self, simd: S, len: usize, sharing: Sharing) {
        let [lowest, highest] = extremes(simd, &mut self.corners, len);
        self.vertices = (highest - lowest) as usize + 1;
        self.consecutive = sharing == Sharing::Shared && self.vertices <= len;
        if self.consecutive {
            count_up(simd, lowest, vectors(&mut self.indices, self.vertices));
            if lowest > 0 {
                for vector in vectors(&mut self.corners, len) {
                    *vector = (simd.load_unaligned(vector) - lowest.cast_signed()).words().0;
                }
            }
        } else if sharing == Sharing::Shared {
            self.number_scattered(len);
        } else {
            self.vertices = len;
            self.indices[..len].copy_from_slice(&self.corners[..len]);
            count_up(simd, 0, vectors(&mut self.corners, len));
        }
    }

    /// Numbers vertices as they come. One that has left the cache is shaded again.
    #[inline(never)]
    fn number_scattered(&mut self, corners: usize) {
        self.vertices = 0;
        for corner in &mut self.corners[..corners] {
            let entry = &mut self.cache[*corner as usize % CACHE_ENTRIES];
            if self.indices[..self.vertices].get(*entry as usize) != Some(corner) {
                *entry = self.vertices as u32;
                self.indices[self.vertices] = *corner;
                self.vertices += 1;
            }
            *corner = *entry;
        }
    }

    /// Makes so many `copies` of the first instance.
    #[inline(never)]
    fn repeat(&mut self, copies: usize, corners: usize) {
        let vertices = self.vertices;
        let (first, others) = self.corners[..corners * copies].split_at_mut(corners);
        for (copy, before) in others.chunks_exact_mut(corners).zip((vertices as u32..).step_by(vertices)) {
            copy.iter_mut().zip(&*first).for_each(|(corner, first)| *corner = first + before);
        }
        for at in vertices..vertices * copies {
            self.indices[at] = self.indices[at - vertices];
            self.instances[at] = self.instances[at - vertices] + 1;
        }
        self.primitives *= copies;
        self.vertices *= copies;
    }
}

/// The vectors that hold the first `len` entries of `list`.
#[inline(always)]
fn vectors(list: &mut [u32], len: usize) -> &mut [[u32; WIDTH]] {
    &mut list.as_chunks_mut().0[..len.div_ceil(WIDTH)]
}

#[inline(always)]
fn count_up<S: Lanes>(simd: S, first: u32, vectors: &mut [[u32; WIDTH]]) {
    let mut numbers = simd.lane_numbers() + first.cast_signed();
    for vector in vectors {
        *vector = numbers.words().0;
        numbers = numbers + WIDTH as i32;
    }
}

/// The lowest and the highest of the first `len` `corners`, none of which is above `i32::MAX`.
#[inline(always)]
fn extremes<S: Lanes>(simd: S, corners: &mut [u32], len: usize) -> [u32; 2] {
    let first = corners[0];
    corners[len..len + WIDTH].fill(first);
    let [mut lowest, mut highest] = [simd.int(first.cast_signed()); 2];
    for vector in &*vectors(corners, len) {
        lowest = lowest.min(simd.load_unaligned(vector));
        highest = highest.max(simd.load_unaligned(vector));
    }
    [lowest.words().0.into_iter().fold(first, u32::min), highest.words().0.into_iter().fold(first, u32::max)]
}

/// Starts `corners` with the indices in the mesh of the primitives with these `numbers` in `strip`. Gives their count.
#[inline(always)]
fn list_corners<S: Lanes>(simd: S, job: &Job, strip: &Walk, numbers: Range<u32>, corners: &mut [u32]) -> usize {
    let (call, each) = (job.call, corners_of(job.call.primitive));
    let len = numbers.len() * each;
    if !matches!(call.primitive, Primitive::Points | Primitive::Lines | Primitive::Triangles) {
        list_connected(job, strip, numbers, &mut corners[..len]);
        return len;
    }
    let position = strip.start + numbers.start * each as u32;
    let Some(indices) = call.indices else {
        count_up(simd, call.first + position, vectors(corners, len));
        return len;
    };
    // Whole vectors may end in the buffer's padding, and in the spare room of the list.
    let bytes = indices.bytes_from(job.buffers, position);
    match indices.size {
        IndexSize::U8 => corners[..len].iter_mut().zip(bytes).for_each(|(corner, &index)| *corner = index.into()),
        IndexSize::U16 => {
            for (vector, indices) in vectors(corners, len).iter_mut().zip(bytes.as_chunks::<16>().0) {
                let both = simd.halves(indices, indices);
                *vector = both.zip_low_16(0).low_halves(both.zip_high_16(0)).words().0;
            }
        }
        IndexSize::U32 => {
            for (vector, indices) in vectors(corners, len).iter_mut().zip(bytes.as_chunks::<32>().0) {
                *vector = simd.load_unaligned(indices).words().0;
            }
        }
    }
    len
}

/// The same for primitives that share their corners. The last corner of each gives its flat values.
#[inline(never)]
fn list_connected(job: &Job, strip: &Walk, numbers: Range<u32>, corners: &mut [u32]) {
    let primitive = job.call.primitive;
    if makes_triangles(primitive) {
        for (corners, number) in corners.as_chunks_mut().0.iter_mut().zip(numbers) {
            *corners = match primitive {
                Primitive::TriangleFan => [0, number + 1, number + 2],
                _ => [number + number % 2, number + 1 - number % 2, number + 2],
            };
        }
    } else {
        for (corners, number) in corners.as_chunks_mut().0.iter_mut().zip(numbers) {
            *corners = [number, if number + 1 == strip.len { 0 } else { number + 1 }];
        }
    }
    let Some(indices) = job.call.indices else {
        return corners.iter_mut().for_each(|corner| *corner += job.call.first + strip.start);
    };
    let (bytes, corners) = (indices.bytes_from(job.buffers, strip.start), corners.iter_mut());
    match indices.size {
        IndexSize::U8 => corners.for_each(|it| *it = bytes[*it as usize].into()),
        IndexSize::U16 => corners.for_each(|it| *it = u16::from_le_bytes(bytes.as_chunks().0[*it as usize]).into()),
        IndexSize::U32 => corners.for_each(|it| *it = u32::from_le_bytes(bytes.as_chunks().0[*it as usize])),
    }
}
