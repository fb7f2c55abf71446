//! Statistics.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::Relaxed;

use super::handle::KINDS;
use super::{Gfx3d, Kind};

/// What `gfx3d` itself counts.
#[derive(Default)]
pub(super) struct Counts {
    pub draws: AtomicU64,
    pub triangles: AtomicU64,
    pub frame_nanoseconds: AtomicU64,
    bytes: [AtomicU64; KINDS],
}

impl Counts {
    pub fn add_bytes(&self, kind: Kind, bytes: u64) {
        self.bytes[kind as usize].fetch_add(bytes, Relaxed);
    }

    pub fn subtract_bytes(&self, kind: Kind, bytes: u64) {
        self.bytes[kind as usize].fetch_sub(bytes, Relaxed);
    }
}

/// What has happened since the last reset, and what exists now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Draws that succeeded.
    pub draws: u64,
    /// Their triangles, before clipping and culling.
    pub triangles: u64,
    /// From `begin` to `end` of the last frame, by the platform's clock.
    pub frame_nanoseconds: u64,
    /// Command buffers sent to the GPU.
    pub submits: u64,
    /// Their 32-bit words.
    pub dwords: u64,
    /// Transfers to the GPU.
    pub uploads: u64,
    /// Their bytes.
    pub bytes_up: u64,
    /// Transfers from the GPU.
    pub readbacks: u64,
    /// Bytes of vertices.
    pub mesh_bytes: u64,
    /// Bytes of texels.
    pub texture_bytes: u64,
    /// Bytes of the targets' own colour. Their depth takes as much again.
    pub target_bytes: u64,
    /// Bytes of the GPU's copies.
    pub gpu_bytes: u64,
    /// Bytes of DMA memory.
    pub staging_bytes: u64,
    /// Contexts.
    pub contexts: u32,
    /// Targets.
    pub targets: u32,
    /// Meshes.
    pub meshes: u32,
    /// Textures.
    pub textures: u32,
    /// Program instances.
    pub instances: u32,
    /// VirGL objects.
    pub gpu_objects: u32,
    /// The most of those at once.
    pub peak_gpu_objects: u32,
    /// Whether software has taken over from a lost GPU.
    pub degraded: bool,
}

/// Statistics.
impl Gfx3d {
    /// The statistics, of all owners together.
    pub fn stats(&self) -> Stats {
        let gfx = &*self.inner;
        let gpu = gfx.adapter.counters();
        let bytes = |kind: Kind| gfx.counts.bytes[kind as usize].load(Relaxed);
        let live = |kind| gfx.directory().live(kind);
        Stats {
            draws: gfx.counts.draws.load(Relaxed),
            triangles: gfx.counts.triangles.load(Relaxed),
            frame_nanoseconds: gfx.counts.frame_nanoseconds.load(Relaxed),
            submits: gpu.submits,
            dwords: gpu.dwords,
            uploads: gpu.uploads,
            bytes_up: gpu.bytes_up,
            readbacks: gpu.readbacks,
            mesh_bytes: bytes(Kind::Mesh),
            texture_bytes: bytes(Kind::Texture),
            target_bytes: bytes(Kind::Target),
            gpu_bytes: gpu.backing_bytes,
            staging_bytes: gpu.staging_bytes,
            contexts: live(Kind::Context),
            targets: live(Kind::Target),
            meshes: live(Kind::Mesh),
            textures: live(Kind::Texture),
            instances: live(Kind::Instance),
            gpu_objects: gpu.live_objects,
            peak_gpu_objects: gpu.peak_objects,
            degraded: gfx.adapter.status().degraded,
        }
    }

    /// Forgets what has happened, `degraded` too. What exists is still counted.
    pub fn reset_stats(&self) {
        let counts = &self.inner.counts;
        [&counts.draws, &counts.triangles, &counts.frame_nanoseconds].iter().for_each(|count| count.store(0, Relaxed));
        self.inner.adapter.reset_counters();
    }
}
