//! Statistics.

use super::Gfx3d;

/// What `gfx3d` itself counts.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub draws: u64,
    pub triangles: u64,
    pub frame_nanoseconds: u64,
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
        let gfx = &*self.0;
        let gpu = gfx.device.gpu.as_ref().map(|gpu| gpu.counters()).unwrap_or_default();
        Stats {
            draws: gfx.counts.draws,
            triangles: gfx.counts.triangles,
            frame_nanoseconds: gfx.counts.frame_nanoseconds,
            submits: gpu.submits,
            dwords: gpu.dwords,
            uploads: gpu.uploads,
            bytes_up: gpu.bytes_up,
            readbacks: gpu.readbacks,
            mesh_bytes: gfx.meshes.iter().map(|(_, mesh)| mesh.value.vertex_bytes).sum(),
            texture_bytes: gfx.textures.iter().map(|(_, texture)| texture.bytes).sum(),
            target_bytes: gfx.targets.iter().map(|(_, target)| target.bytes / 2).sum(),
            gpu_bytes: gpu.backing_bytes,
            staging_bytes: gpu.staging_bytes,
            contexts: gfx.contexts.iter().count() as u32,
            targets: gfx.targets.iter().count() as u32,
            meshes: gfx.meshes.iter().count() as u32,
            textures: gfx.textures.iter().count() as u32,
            instances: gfx.instances.iter().count() as u32,
            gpu_objects: gpu.live_objects,
            peak_gpu_objects: gpu.peak_objects,
            degraded: gfx.device.degraded,
        }
    }

    /// Forgets what has happened, `degraded` too. What exists is still counted.
    pub fn reset_stats(&mut self) {
        self.0.counts = Counts::default();
        self.0.device.degraded = false;
        if let Some(gpu) = &mut self.0.device.gpu {
            gpu.reset_counters();
        }
    }
}
