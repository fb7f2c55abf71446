//! One thread's triangles, sorted by tile.

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::NoRoom;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::program::Slot;
use crate::soft::grid::{Bounds, Grid, TILE_HEIGHT, TILE_WIDTH, pair};
use crate::soft::simd::{WIDTH, prefetch};

/// A triangle that may show, or a parallelogram, whose fourth corner is across from its first.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub(in crate::soft) struct Triangle {
    /// The byte offsets of its vertices. The last has the flat values.
    pub corners: [u32; 3],
    /// From the lowest bit: four flags, how many numbers it interpolates, and its patch.
    pub(in crate::soft) tag: u32,
}

impl Triangle {
    /// The bit of one that is worth searching cell by cell.
    pub const LARGE: i32 = 1;
    /// The bit of one that faces away.
    pub const BACK: i32 = 2;
    pub const PARALLELOGRAM: i32 = 4;
    /// The bits of a parallelogram that is an upright rectangle, with one depth and one w.
    pub const RECTANGLE: i32 = 8 | Self::PARALLELOGRAM;
    const NUMBERS_SHIFT: u32 = 4;
    const PATCH_SHIFT: u32 = Self::NUMBERS_SHIFT + u8::BITS;
    pub const MOST_PATCHES: usize = 1 << (u32::BITS - Self::PATCH_SHIFT);

    /// What the tags of a patch have in common.
    pub(super) fn tag(patch: usize, interpolated: u8) -> i32 {
        (patch << Self::PATCH_SHIFT | usize::from(interpolated) << Self::NUMBERS_SHIFT) as i32
    }

    #[inline(always)]
    pub fn interpolated(&self) -> usize {
        usize::from((self.tag >> Self::NUMBERS_SHIFT) as u8)
    }

    /// The slot at which the varyings of `corner` start.
    #[inline(always)]
    pub fn varyings_of(&self, corner: usize) -> usize {
        self.corners[corner] as usize / size_of::<Slot>() + 1
    }

    #[inline(always)]
    pub fn is_parallelogram(&self) -> bool {
        self.tag.cast_signed() & Self::PARALLELOGRAM != 0
    }

    #[inline(always)]
    pub fn is_line(&self) -> bool {
        self.tag.cast_signed() & Self::RECTANGLE == Self::PARALLELOGRAM
    }

    #[inline(always)]
    pub fn is_rectangle(&self) -> bool {
        self.tag.cast_signed() & Self::RECTANGLE == Self::RECTANGLE
    }

    #[inline(always)]
    pub fn patch(&self) -> usize {
        (self.tag >> Self::PATCH_SHIFT) as usize
    }

    #[inline(always)]
    pub fn is_back(&self) -> bool {
        self.tag.cast_signed() & Self::BACK != 0
    }

    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.tag.cast_signed() & Self::LARGE != 0
    }
}

/// So many triangles, added together, fill one chunk of each tile at most.
pub(in crate::soft) const CHUNK: usize = WIDTH;
const CHUNK_BYTES: usize = CHUNK * size_of::<Triangle>() + size_of::<u32>();

/// A place in the chain of one tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::soft) struct Position(u32);

/// Each tile has a chain of chunks, which starts at the one with its own number.
pub(in crate::soft) struct Bins {
    pub(super) grid: Grid,
    triangles: HeapVec<Triangle>,
    /// The chunk after each.
    links: HeapVec<u32>,
    /// Where each tile's next triangle goes.
    ends: HeapVec<Position>,
    used_chunks: usize,
    /// Goes up whenever triangles are added.
    additions: usize,
}

impl Bins {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            grid: Grid::default(),
            triangles: HeapVec::new(platform),
            links: HeapVec::new(platform),
            ends: HeapVec::new(platform),
            used_chunks: 0,
            additions: 0,
        }
    }

    /// Each tile needs its first chunk and one to spare. More let a round hold more than a few triangles.
    pub fn least_bytes(grid: Grid) -> usize {
        (2 * grid.tiles() + grid.tiles() / 4 + 1) * CHUNK_BYTES
    }

    /// Takes the least that `grid` needs.
    #[inline]
    pub fn reserve(&mut self, grid: Grid) -> Result<(), OutOfMemory> {
        if self.ends.len() < grid.tiles() {
            self.grow(Self::least_bytes(grid))?;
            self.ends.resize(grid.tiles(), Position::default())?;
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.links.len() * CHUNK_BYTES
    }

    /// Takes so many `bytes`, unless it has them. What it held is then lost.
    pub fn grow(&mut self, bytes: usize) -> Result<(), OutOfMemory> {
        let (platform, chunks) = (self.links.source(), bytes / CHUNK_BYTES);
        if chunks > self.links.len() {
            let links = HeapVec::filled(platform, chunks, 0)?;
            self.triangles = HeapVec::filled(platform, chunks * CHUNK, Triangle::default())?;
            self.links = links;
        }
        Ok(())
    }

    /// What it has filled beyond each tile's first chunk.
    pub fn added_bytes(&self) -> usize {
        (self.used_chunks - self.grid.tiles()) * CHUNK_BYTES
    }

    /// Makes room to fill so many bytes beyond each tile's first chunk, with `most_bytes` in all.
    pub fn grow_to_add(&mut self, added: usize, most_bytes: usize) -> Result<(), OutOfMemory> {
        let needed = Self::least_bytes(self.grid) + added;
        if needed > self.bytes() { self.grow(most_bytes.min(2 * needed)) } else { Ok(()) }
    }

    /// Whether it may lack room for [`WIDTH`] more triangles.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.used_chunks + self.grid.tiles() > self.links.len()
    }

    pub fn reset(&mut self, grid: Grid) {
        self.grid = grid;
        self.used_chunks = grid.tiles();
        self.additions = 0;
        self.ends[..grid.tiles()].iter_mut().enumerate().for_each(|(tile, end)| *end = Self::start(tile));
    }

    pub fn is_empty(&self) -> bool {
        self.additions == 0
    }

    /// Whether it has nothing for `tile`.
    #[inline]
    pub fn lacks(&self, tile: usize) -> bool {
        self.ends[tile].0 == Self::start(tile).0
    }

    pub(super) fn additions(&self) -> usize {
        self.additions
    }

    /// Makes sure of room for [`WIDTH`] triangles, wherever they reach.
    #[inline(always)]
    pub(super) fn admit(&mut self) -> Result<Intake<'_>, NoRoom> {
        if self.is_full() {
            return Err(NoRoom);
        }
        self.additions += 1;
        let Self { grid, triangles, links, ends, used_chunks, .. } = self;
        Ok(Intake { columns: grid.columns, triangles, links, ends, free: *used_chunks as u32, used_chunks })
    }

    /// Gives each tile of `bounds` an entry of `patch` that is no triangle.
    #[inline(never)]
    pub(super) fn add_marker(&mut self, patch: usize, Bounds { low, high }: Bounds) -> Result<(), NoRoom> {
        let [first, last] = [low, high].map(|[x, y]| [x / TILE_WIDTH as i32, y / TILE_HEIGHT as i32]);
        let tile = first[1] as usize * self.grid.columns + first[0] as usize;
        let marker = Triangle { corners: [0; 3], tag: Triangle::tag(patch, 0).cast_unsigned() };
        self.admit()?.add(&marker, tile, pair(last[0] - first[0], last[1] - first[1]).cast_unsigned());
        Ok(())
    }

    pub fn start(tile: usize) -> Position {
        Position((tile * CHUNK) as u32)
    }

    /// The triangles of `tile` from `at` to the end of their chunk. There are none only at the end of its chain.
    #[inline(always)]
    pub fn following(&self, tile: usize, Position(at): Position) -> &[Triangle] {
        let (at, end) = (at as usize, self.ends[tile].0 as usize);
        if at / CHUNK == end / CHUNK {
            return self.triangles.get(at..end).unwrap_or_default();
        }
        let next = self.triangles.as_ptr().wrapping_add(self.links[at / CHUNK] as usize * CHUNK);
        // A chunk need not start a cache line, so it may lie in three.
        [0, CHUNK / 2, CHUNK - 1].into_iter().for_each(|at| prefetch(next.wrapping_add(at).addr()));
        &self.triangles[at..(at + 1).next_multiple_of(CHUNK)]
    }

    /// The position `count` triangles after `at`, which are in one chunk.
    #[inline(always)]
    pub fn advance(&self, Position(at): Position, count: usize) -> Position {
        let chunk = at as usize / CHUNK;
        let full = at as usize % CHUNK + count == CHUNK;
        Position(if full { self.links[chunk] * CHUNK as u32 } else { at + count as u32 })
    }
}

/// The bins, while they take triangles that they have admitted.
pub(super) struct Intake<'a> {
    columns: usize,
    triangles: &'a mut [Triangle],
    links: &'a mut [u32],
    ends: &'a mut [Position],
    /// The first chunk that is not in use.
    free: u32,
    used_chunks: &'a mut usize,
}

impl Intake<'_> {
    /// Gives `triangle` to the tile `first`, and to those in as many more columns and rows as the pair `extent` has.
    #[inline(always)]
    pub fn add(&mut self, triangle: &Triangle, first: usize, extent: u32) {
        if extent == 0 {
            return self.put(triangle, first);
        }
        for row in 0..(extent >> 16) as usize + 1 {
            let first = first + row * self.columns;
            for tile in first..first + (extent & 0xffff) as usize + 1 {
                self.put(triangle, tile);
            }
        }
    }

    #[inline(always)]
    pub fn put(&mut self, triangle: &Triangle, tile: usize) {
        let Position(end) = &mut self.ends[tile];
        let at = *end as usize;
        self.triangles[at] = *triangle;
        *end += 1;
        if (at + 1).is_multiple_of(CHUNK) {
            self.links[at / CHUNK] = self.free;
            *end = self.free * CHUNK as u32;
            self.free += 1;
        }
    }
}

impl Drop for Intake<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.used_chunks = self.free as usize;
    }
}
