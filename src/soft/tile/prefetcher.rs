//! Loads what a tile will touch last, and what the next one will touch first, while the processor is busy otherwise.
//!
//! It goes in steps that are small enough that nothing waits for them.

use super::Round;
use crate::backend::MAX_COLOR_OUTPUTS;
use crate::soft::geometry::{Bins, Position};
use crate::soft::grid::{BLOCK_HEIGHT, Plane, TILE_HEIGHT};
use crate::soft::simd::{CACHE_LINE, prefetch};

/// The rows of a tile in one attachment, by their addresses.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RowStream {
    pub address: usize,
    pub pitch: u32,
    /// The cache lines of each row.
    pub lines: u8,
    /// So many rows go in each step.
    pub rows: u8,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Prefetcher {
    /// The first `count` are in use, for so many more `steps`.
    streams: [RowStream; MAX_COLOR_OUTPUTS + 1],
    count: usize,
    steps: usize,
    /// The next tile, and how far its triangles have come.
    tile: usize,
    thread: usize,
    position: Position,
}

impl Prefetcher {
    /// A step for each row of blocks.
    const STEPS: usize = TILE_HEIGHT / BLOCK_HEIGHT;

    /// Forgets its streams, and turns to the vertices of `next_tile`.
    pub fn begin_tile(&mut self, next_tile: Option<usize>) {
        self.count = 0;
        self.steps = Self::STEPS;
        self.thread = if next_tile.is_some() { 0 } else { usize::MAX };
        self.tile = next_tile.unwrap_or(0);
        self.position = Bins::start(self.tile);
    }

    pub fn add(&mut self, stream: RowStream) {
        self.streams[self.count] = stream;
        self.count += 1;
    }

    /// The planes that follow `planes` in memory, as many again.
    pub fn add_next_planes(&mut self, planes: &[Plane]) {
        const ROW_BYTES: usize = size_of::<Plane>() / TILE_HEIGHT;
        let address = planes.as_ptr_range().end.addr();
        let rows = (BLOCK_HEIGHT * planes.len()) as u8;
        self.add(RowStream { address, pitch: ROW_BYTES as u32, lines: (ROW_BYTES / CACHE_LINE) as u8, rows });
    }

    #[inline(always)]
    pub fn load_pixels(&mut self) {
        if self.steps == 0 {
            return;
        }
        self.steps -= 1;
        for stream in &mut self.streams[..self.count] {
            let RowStream { mut address, pitch, lines, rows } = *stream;
            for _ in 0..rows {
                // Four lines at a time, as most rows have.
                let mut first = address;
                loop {
                    (0..4).for_each(|line| prefetch(first + line * CACHE_LINE));
                    first += 4 * CACHE_LINE;
                    if first >= address + usize::from(lines) * CACHE_LINE {
                        break;
                    }
                }
                address += pitch as usize;
            }
            stream.address = address;
        }
    }

    #[inline(always)]
    pub fn load_vertices(&mut self, round: &Round) {
        let Some(bins) = round.bins.get(self.thread) else { return };
        let (triangles, vertices) = (bins.following(self.tile, self.position), round.vertices.as_ptr().addr());
        for triangle in triangles {
            let [a, b, c] = triangle.corners;
            // A vertex may end in the next line, which a neighbour's start then brings.
            [a, b, c].into_iter().for_each(|corner| prefetch(vertices + corner as usize));
        }
        self.position = bins.advance(self.position, triangles.len());
        if triangles.is_empty() {
            self.thread += 1;
            self.position = Bins::start(self.tile);
        }
    }
}
