//! From draws to triangles, sorted by tile.
//!
//! A draw is [`split`] into patches. [`assemble`] lists a patch's corners and the vertices that they name. [`fetch`] and
//! [`vertices`] shade each of those once, and give it a place on the [`screen`]. [`cull`] then looks at eight primitives
//! at a time, and puts those that may show in the [`bins`] that they [`reach`]. On the way, points and lines [`expand`] into parallelograms,
//! and the halves of [`rectangles`] are joined. The few primitives that leave the guard band or the depth range go
//! through [`clip`] first.

mod assemble;
mod bins;
#[cfg(feature = "gles")]
mod capture;
mod clip;
mod cull;
mod expand;
mod fetch;
mod reach;
mod rectangles;
mod screen;
mod split;
mod vertices;

use assemble::{Assembly, Sharing};
pub(super) use assemble::{corners_of, makes_triangles};
pub(super) use bins::{Bins, CHUNK, Position, Triangle};
#[cfg(feature = "gles")]
pub(super) use capture::Capture;
use cull::Culler;
pub(super) use cull::SMALL_SIDE;
pub(super) use fetch::Feed;
pub(super) use screen::{
    Corners, DEPTH_WORD, INVERSE_W_WORD, LONGEST_SIDE, PixelBox, Viewport, cross, depth_of, turned_right,
};
pub(super) use split::{IndexStream, Portion, Progress, primitives};
use vertices::ClipSpace;
pub(super) use vertices::Vertices;

use super::budget::Meter;
use super::frame::DrawCall;
use super::pass::Route;
use super::pipeline::Pipeline;
use super::render::Scene;
use super::shader::{Resources, Workspace};
use super::simd::{Lanes, Vectorized, WIDTH, apart};
use crate::backend::Buffers;
use crate::mem::OutOfMemory;
use crate::platform::Platform;

/// What starting on a patch, and culling and binning a primitive count for, in the units of the work budget.
const PATCH_WORK: u64 = 2048;
const PRIMITIVE_WORK: u64 = 64;

/// A place in the frame's primitives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cursor {
    pub patch: usize,
    pub primitive: usize,
}

/// The vertices or the bins are full.
struct NoRoom;

/// How many vertices a patch with so many `corners` needs room for: its own, and as many again for what clipping and
/// expanding make, so that a round gets far enough to be worth shading them.
pub(super) fn room_for(corners: usize) -> usize {
    2 * corners + 5 * WIDTH
}

/// A portion of a draw, and all that its vertices come from.
struct Job<'a> {
    portion: &'a Portion,
    call: &'a DrawCall,
    pipeline: &'a Pipeline,
    feeds: &'a [Feed],
    buffers: &'a Buffers,
    resources: Resources<'a>,
}

/// One thread's memory for the patch at hand.
pub(super) struct Geometry {
    pub workspace: Workspace,
    assembly: Assembly,
    clip_space: ClipSpace,
    /// How many corners those two have room for.
    corners: usize,
}

impl Geometry {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            workspace: Workspace::new(platform),
            assembly: Assembly::new(platform),
            clip_space: ClipSpace::new(platform),
            corners: 0,
        }
    }

    /// Makes room for preparing both stages of `pipeline`, and for running the first.
    pub fn reserve_pipeline(&mut self, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        self.workspace.reserve(&pipeline.vertex)?;
        self.workspace.reserve(&pipeline.fragment)
    }

    /// Makes room for patches with so many `corners`.
    #[inline]
    pub fn reserve_patch(&mut self, corners: usize) -> Result<(), OutOfMemory> {
        if corners > self.corners {
            self.assembly.reserve(corners)?;
            self.clip_space.reserve(corners)?;
            self.corners = corners;
        }
        Ok(())
    }

    pub fn release_patch(&mut self) {
        let platform = self.assembly.corners.source();
        self.assembly = Assembly::new(platform);
        self.clip_space = ClipSpace::new(platform);
        self.corners = 0;
    }

    /// Bins all from `start` up to the patch `end`, or gives the first primitive that there was no room for.
    pub fn run(
        &mut self,
        scene: &Scene,
        start: Cursor,
        end: usize,
        vertices: &mut Vertices,
        bins: &mut Bins,
        meter: &mut Meter,
    ) -> Result<(), Cursor> {
        for patch in start.patch..end {
            if meter.is_spent() {
                break;
            }
            let first = Cursor { patch, primitive: if patch == start.patch { start.primitive } else { 0 } };
            let pass = &scene.frame.passes[scene.frame.patches[patch].pass as usize];
            if let Route::Clear(_) = pass.route {
                bins.add_marker(patch, pass.bounds).map_err(|NoRoom| first)?;
                continue;
            }
            let binning = BinPatch { geometry: self, scene, first, vertices, bins, meter };
            scene.level.dispatch(binning).map_err(|primitive| Cursor { patch, primitive })?;
        }
        Ok(())
    }
}

/// Bins one patch, from its primitive `first` on.
struct BinPatch<'a, 'v, 'm> {
    geometry: &'a mut Geometry,
    scene: &'a Scene<'a>,
    first: Cursor,
    vertices: &'a mut Vertices<'v>,
    bins: &'a mut Bins,
    meter: &'a mut Meter<'m>,
}

impl Vectorized for BinPatch<'_, '_, '_> {
    type Output = Result<(), usize>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Self::Output {
        let Self { geometry, scene, first, vertices, bins, meter } = self;
        let (frame, patch) = (scene.frame, &scene.frame.patches[first.patch]);
        let call = &frame.calls[patch.call as usize];
        let job = &Job {
            portion: &patch.portion,
            call,
            pipeline: scene.pipelines.get(call.program).expect("a program outlives its draws"),
            feeds: frame.feeds(call),
            buffers: &scene.store.buffers,
            resources: frame.arguments.resources(call.arguments, &scene.library),
        };
        let sharing = if job.pipeline.numbers_primitives { Sharing::Separate } else { Sharing::Shared };
        let work = apart!(simd.outlined(geometry.assembly.assemble(simd, job, sharing)));
        meter.charge(work + PATCH_WORK + PRIMITIVE_WORK * geometry.assembly.primitives() as u64);

        let (used, additions) = (vertices.used(), bins.additions());
        let slots = geometry.assembly.vertices().next_multiple_of(WIDTH) * job.pipeline.vertex_slots();
        let (earlier, room) = vertices.extend(slots).map_err(|NoRoom| first.primitive)?;
        let base = size_of_val(earlier) as u32;
        apart!(simd.outlined(vertices::shade(simd, job, geometry, room, meter)));
        let (number, bounds) = (first.patch, frame.passes[patch.pass as usize].bounds);
        let sample_margin = scene.sample_margin();
        let result = Culler { job, number, bounds, sample_margin, geometry, base, vertices, bins, meter }
            .run(simd, first.primitive);
        if bins.additions() == additions {
            vertices.release_to(used);
        }
        result
    }
}
