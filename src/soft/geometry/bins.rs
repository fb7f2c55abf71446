//! One thread's triangles, and which of them each tile needs.

use zerocopy::{Immutable, IntoBytes};

use super::NoRoom;
use super::clip::MOST_CORNERS;
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::soft::frame::reserve_total;
use crate::soft::grid::Grid;

/// A triangle that may show.
#[derive(Clone, Copy, Debug, Default, IntoBytes, Immutable)]
#[repr(C)]
pub(in crate::soft) struct Triangle {
    /// The byte offsets of its vertices. The last has the flat values.
    pub corners: [u32; 3],
    /// Above the flags, the number of its patch while it is in the bins, and of its material in a tile.
    pub(super) tag: u32,
}

impl Triangle {
    /// The flag of one that faces away.
    pub const BACK: i32 = 1;
    /// The flag of one that is worth searching cell by cell.
    pub(super) const LARGE: i32 = 2;
    pub(super) const FLAG_BITS: u32 = 2;

    #[inline(always)]
    pub fn number(&self) -> usize {
        (self.tag >> Self::FLAG_BITS) as usize
    }

    #[inline(always)]
    pub fn renumbered(self, number: u32) -> Self {
        Self { tag: number << Self::FLAG_BITS | self.tag & (Self::BACK | Self::LARGE).cast_unsigned(), ..self }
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

/// The tiles of a triangle's bounding box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reach {
    pub first_tile: u32,
    /// How many more columns in the low half, and how many more rows in the high half.
    pub extent: u32,
}

impl Reach {
    #[inline(always)]
    fn size(self) -> (usize, usize) {
        ((self.extent & 0xffff) as usize + 1, (self.extent >> 16) as usize + 1)
    }

    #[inline(always)]
    fn for_each_tile(self, grid: Grid, tiles: &mut [u32], mut visit: impl FnMut(&mut u32)) {
        let (first, (columns, rows)) = (self.first_tile as usize, self.size());
        if self.extent == 0 {
            return visit(&mut tiles[first]);
        }
        for row in 0..rows {
            tiles[first + row * grid.columns..][..columns].iter_mut().for_each(&mut visit);
        }
    }
}

/// How full the bins were.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    triangles: usize,
    entries: usize,
}

/// Triangles come in as one list, and a counting sort then gives each tile its entries, in the same order.
pub(in crate::soft) struct Bins {
    pub(super) grid: Grid,
    pub triangles: Buffer<Triangle>,
    reaches: Buffer<Reach>,
    /// The numbers of triangles, tile after tile.
    entries: Buffer<u32>,
    /// How many entries the triangles will make.
    promised: usize,
    /// Where each tile's entries end.
    ends: Buffer<u32>,
}

impl Bins {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            grid: Grid::default(),
            triangles: Buffer::new(platform),
            reaches: Buffer::new(platform),
            entries: Buffer::new(platform),
            promised: 0,
            ends: Buffer::new(platform),
        }
    }

    /// Takes about `bytes`, but enough for any one primitive on `grid`.
    #[inline]
    pub fn reserve(&mut self, grid: Grid, bytes: usize) -> Result<(), OutOfMemory> {
        if self.ends.len() < grid.tiles() {
            let triangles = bytes / (size_of::<Triangle>() + size_of::<Reach>() + 2 * size_of::<u32>());
            reserve_total(&mut self.triangles, triangles)?;
            reserve_total(&mut self.reaches, self.triangles.capacity())?;
            reserve_total(&mut self.entries, (2 * triangles).max(MOST_CORNERS * grid.tiles()))?;
            self.ends.resize(grid.tiles(), 0)?;
        }
        Ok(())
    }

    pub fn reset(&mut self, grid: Grid) {
        self.grid = grid;
        self.release_to(Mark { triangles: 0, entries: 0 });
    }

    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { triangles: self.len(), entries: self.promised }
    }

    pub(super) fn release_to(&mut self, mark: Mark) {
        self.triangles.truncate(mark.triangles);
        self.reaches.truncate(mark.triangles);
        self.promised = mark.entries;
    }

    #[inline(always)]
    pub(super) fn add(&mut self, triangle: Triangle, reach: Reach) -> Result<(), NoRoom> {
        let (columns, rows) = reach.size();
        let promised = self.promised + columns * rows;
        if self.len() == self.triangles.capacity() || promised > self.entries.capacity() {
            return Err(NoRoom);
        }
        self.promised = promised;
        self.triangles.push(triangle).and(self.reaches.push(reach)).map_err(|_| NoRoom)
    }

    pub fn sort(&mut self) {
        // Within the capacity, this cannot fail.
        _ = self.entries.resize(self.entries.len().max(self.promised), 0);
        let (grid, ends, entries) = (self.grid, &mut self.ends[..self.grid.tiles()], &mut *self.entries);
        ends.fill(0);
        for reach in self.reaches.iter() {
            reach.for_each_tile(grid, ends, |count| *count += 1);
        }
        let mut total = 0;
        for end in ends.iter_mut() {
            total += core::mem::replace(end, total);
        }
        for (reach, number) in self.reaches.iter().zip(0..) {
            reach.for_each_tile(grid, ends, |end| {
                entries[*end as usize] = number;
                *end += 1;
            });
        }
    }

    /// The numbers of the triangles that may touch `tile`, once sorted.
    #[inline(always)]
    pub fn of_tile(&self, tile: usize) -> &[u32] {
        let start = tile.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start as usize..self.ends[tile] as usize]
    }
}
