//! A tile's triangles from all threads' bins, in the order in which they were drawn.

use super::Round;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::soft::geometry::{Bins, CHUNK, Position, Triangle};
use crate::soft::render::Renderer;

pub(super) struct Queue {
    tile: usize,
    /// The tile's next triangle in each thread's bins.
    positions: HeapVec<Position>,
    /// Which of them comes first.
    next: Option<Earliest>,
}

impl Queue {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { tile: 0, positions: HeapVec::new(platform), next: None }
    }

    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.positions.resize(Renderer::MOST_THREADS, Position::default())
    }

    /// Starts on `tile`, if it has any triangles.
    #[inline]
    pub fn open(&mut self, round: &Round, tile: usize) -> bool {
        if round.bins.iter().all(|bins| bins.lacks(tile)) {
            return false;
        }
        self.tile = tile;
        self.positions[..round.bins.len()].fill(Bins::start(tile));
        self.next = self.earliest(round);
        self.next.is_some()
    }

    /// The pass of the next triangle.
    #[inline(always)]
    pub fn next_pass(&self, round: &Round) -> Option<usize> {
        Some(round.scene.frame.patches[self.next?.patch].pass as usize)
    }

    /// Fills the start of `run` with the next triangles before the patch `end`, and gives their count.
    #[inline(never)]
    pub fn take(&mut self, round: &Round, end: usize, run: &mut [Triangle]) -> usize {
        let mut count = 0;
        // A patch lies in one thread's bins, so it is enough to merge whole patches.
        while count < run.len()
            && let Some(Earliest { thread, limit, .. }) = self.next.filter(|next| next.patch < end)
        {
            let limit = limit.min(end);
            let (bins, mut position) = (&round.bins[thread], self.positions[thread]);
            while let Ok(chunk) = <&[Triangle; CHUNK]>::try_from(bins.following(self.tile, position))
                && let Some(places) = run[count..].first_chunk_mut().filter(|_| chunk[CHUNK - 1].patch() < limit)
            {
                *places = *chunk;
                count += CHUNK;
                position = bins.advance(position, CHUNK);
            }
            let (start, rest) = (count, bins.following(self.tile, position));
            for (place, &triangle) in run[start..].iter_mut().zip(rest).take_while(|(_, it)| it.patch() < limit) {
                *place = triangle;
                count += 1;
            }
            position = bins.advance(position, count - start);
            self.positions[thread] = position;
            self.next = self.earliest(round);
        }
        count
    }

    fn earliest(&self, round: &Round) -> Option<Earliest> {
        let end = round.last_patch.saturating_add(1);
        let mut earliest = Earliest { thread: 0, patch: end, limit: end };
        for (thread, (bins, &position)) in round.bins.iter().zip(self.positions.iter()).enumerate() {
            let patch = bins.following(self.tile, position).first().map_or(end, Triangle::patch);
            if patch < earliest.patch {
                earliest = Earliest { thread, patch, limit: earliest.patch };
            } else {
                earliest.limit = earliest.limit.min(patch);
            }
        }
        (earliest.patch < end).then_some(earliest)
    }
}

/// The thread whose next triangle comes first.
#[derive(Clone, Copy)]
struct Earliest {
    thread: usize,
    /// That of the triangle.
    patch: usize,
    /// The first patch that must wait for another thread's.
    limit: usize,
}
