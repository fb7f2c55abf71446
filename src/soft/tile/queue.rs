//! A tile's triangles from all threads' bins, in the order in which they were drawn.

use super::Round;
use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::soft::geometry::Triangle;
use crate::soft::pass::Pass;
use crate::soft::render::Renderer;
use crate::soft::simd::prefetch;

pub(super) struct Queue {
    tile: usize,
    /// How many of the tile's entries are taken from each thread's bins.
    taken: Buffer<usize>,
}

impl Queue {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { tile: 0, taken: Buffer::new(platform) }
    }

    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.taken.resize(Renderer::MOST_THREADS, 0)
    }

    /// Starts on `tile`, if it has any triangles.
    pub fn open(&mut self, round: &Round, tile: usize) -> bool {
        self.tile = tile;
        self.taken[..round.bins.len()].fill(0);
        round.bins.iter().any(|bins| !bins.of_tile(tile).is_empty())
    }

    /// Fills the start of `run` with the next triangles of one pass, and gives that and their count.
    #[inline(never)]
    pub fn next_run<'a>(&mut self, round: &Round<'a>, run: &mut [Triangle]) -> Option<(&'a Pass, usize)> {
        let frame = round.scene.frame;
        let (mut pass, mut count) = (None, 0);
        // A patch lies in one thread's bins, so it is enough to merge whole patches.
        while count < run.len()
            && let Some((thread, patch, limit)) = self.earliest(round)
            && *pass.get_or_insert(frame.patches[patch].pass) == frame.patches[patch].pass
        {
            let (bins, start) = (&round.bins[thread], count);
            let limit = limit.min(frame.pass_end(patch));
            let (triangles, patches) = (&bins.triangles[..], &frame.patches[..limit]);
            for (place, &number) in run[start..].iter_mut().zip(&bins.of_tile(self.tile)[self.taken[thread]..]) {
                let triangle = triangles[number as usize];
                let Some(patch) = patches.get(triangle.number()) else { break };
                triangle.corners.iter().for_each(|&corner| prefetch(round.vertices.as_ptr().addr() + corner as usize));
                (*place, count) = (triangle.renumbered(patch.material), count + 1);
            }
            self.taken[thread] += count - start;
        }
        Some((&frame.passes[pass? as usize], count))
    }

    /// The thread whose next triangle comes first, that triangle's patch, and the first patch that must wait.
    fn earliest(&self, round: &Round) -> Option<(usize, usize, usize)> {
        let end = round.last_patch.saturating_add(1);
        let (mut thread, mut first, mut second) = (0, end, end);
        for (at, (bins, &taken)) in round.bins.iter().zip(self.taken.iter()).enumerate() {
            let patch =
                bins.of_tile(self.tile).get(taken).map_or(end, |&number| bins.triangles[number as usize].number());
            if patch < first {
                (thread, first, second) = (at, patch, first);
            } else {
                second = second.min(patch);
            }
        }
        (first < end).then_some((thread, first, second))
    }
}
