//! Draws that wait, with copies of all that the caller may change meanwhile.
//!
//! Its tables grow as they are needed, and keep their room from frame to frame.

use core::ops::Range;

use super::arguments::{ArgumentTables, Arguments};
use super::clear::{ClearColors, ClearValues, NO_CLEARS};
use super::depth::rounding_for;
use super::geometry::{Feed, IndexStream, Portion, Progress, Triangle, Viewport};
use super::pass::Pass;
use super::pipeline::{Interpolated, Pipeline};
use super::render::Renderer;
use super::texture::Library;
use crate::Limits;
use crate::backend::{
    Clear, ContextId, Cull, Draw, Framebuffer, ImageId, Primitive, ProgramId, Samples, Store, Winding,
};
use crate::csir::Stage;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// Whose draws a frame holds, and where they go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Target {
    pub context: ContextId,
    pub framebuffer: Framebuffer,
    pub samples: Samples,
}

/// A part of one of the frame's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// What the geometry of one draw needs.
#[derive(Clone, Copy, Debug)]
pub(super) struct DrawCall {
    pub program: ProgramId,
    pub arguments: Arguments,
    /// One for each of the pipeline's attributes.
    feeds: Span,
    pub indices: Option<IndexStream>,
    pub primitive: Primitive,
    /// The first vertex, if there are no indices.
    pub first: u32,
    pub count: u32,
    pub instances: u32,
    pub viewport: Viewport,
    pub line_width: f32,
    pub cull: Cull,
    pub front_face: Winding,
}

/// All that decides a pixel's colour. Pixels of one material can share a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Material {
    pub program: ProgramId,
    pub arguments: Arguments,
    pub needs_quads: bool,
}

/// The patches of one pass.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PassExtent {
    /// The first patch after them.
    pub end: u32,
    /// What is enough for any of them.
    pub interpolated: Interpolated,
}

/// The unit of geometry work: a portion of a draw, and the places of what it needs in the frame's tables. That of a
/// clear has nothing but its pass.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Patch {
    pub call: u32,
    pub material: u32,
    pub pass: u32,
    pub portion: Portion,
}

/// Why a draw was not recorded to its end.
pub(super) enum Interruption {
    /// The frame has taken its share. An empty one takes any patch.
    Full,
    Memory(OutOfMemory),
}

impl From<OutOfMemory> for Interruption {
    fn from(error: OutOfMemory) -> Self {
        Self::Memory(error)
    }
}

pub(super) struct Frame {
    pub target: Option<Target>,
    /// What each colour attachment starts as.
    pub clear_colors: ClearColors,
    /// Those that come after draws.
    pub clears: HeapVec<ClearValues>,
    /// Whether a draw samples an image that is also a colour attachment.
    pub samples_target: bool,
    pub calls: HeapVec<DrawCall>,
    feeds: HeapVec<Feed>,
    pub arguments: ArgumentTables,
    /// Each with the first patch after those that have it.
    pub materials: HeapVec<(Material, u32)>,
    pub passes: HeapVec<Pass>,
    pub extents: HeapVec<PassExtent>,
    pub patches: HeapVec<Patch>,
    /// How many its patches have.
    pub primitives: usize,
    /// What is enough for any of them.
    pub interpolated: Interpolated,
    /// What its tables may hold.
    most_bytes: usize,
}

impl Frame {
    pub fn new(platform: &'static dyn Platform, limits: &Limits) -> Self {
        Self {
            target: None,
            clear_colors: NO_CLEARS,
            clears: HeapVec::new(platform),
            samples_target: false,
            calls: HeapVec::new(platform),
            feeds: HeapVec::new(platform),
            arguments: ArgumentTables::new(platform),
            materials: HeapVec::new(platform),
            passes: HeapVec::new(platform),
            extents: HeapVec::new(platform),
            patches: HeapVec::new(platform),
            primitives: 0,
            interpolated: Interpolated::default(),
            most_bytes: (Renderer::frame_bytes(limits) / 6).min((Triangle::MOST_PATCHES - 1) * size_of::<Patch>()),
        }
    }

    pub fn reset(&mut self) {
        self.target = None;
        self.clear_colors = NO_CLEARS;
        self.samples_target = false;
        self.clears.clear();
        self.calls.clear();
        self.feeds.clear();
        self.arguments.clear();
        self.materials.clear();
        self.passes.clear();
        self.extents.clear();
        self.patches.clear();
        self.primitives = 0;
        self.interpolated = Interpolated::default();
    }

    pub fn has_draws(&self) -> bool {
        !self.patches.is_empty()
    }

    pub fn draws_into(&self, image: ImageId) -> bool {
        self.target.as_ref().is_some_and(|target| target.framebuffer.attachments().any(|it| it.image == image))
    }

    #[inline(always)]
    pub fn feeds(&self, call: &DrawCall) -> &[Feed] {
        &self.feeds[call.feeds.range()]
    }

    pub fn is_full(&self) -> bool {
        let geometry = size_of_val(&*self.calls) + size_of_val(&*self.feeds) + size_of_val(&*self.patches);
        let pixels = size_of_val(&*self.materials) + size_of_val(&*self.passes) + size_of_val(&*self.clears);
        geometry + pixels + self.arguments.bytes() > self.most_bytes
    }

    /// Records `draw` from `progress` on, or from its start, as far as there is room.
    pub fn record(
        &mut self,
        library: Library,
        store: &Store,
        draw: &Draw,
        pipeline: &Pipeline,
        renderer: &mut Renderer,
        progress: &mut Option<Progress>,
    ) -> Result<(), Interruption> {
        if self.is_full() {
            return Err(Interruption::Full);
        }
        let pass = Pass::new(store, draw, pipeline);
        if pass.bounds.is_empty() {
            return Ok(());
        }
        let most = renderer.reserve_patch(pipeline, draw)?;
        self.record_material(library, draw, pipeline, renderer)?;
        if self.passes.last() != Some(&pass) {
            self.extents.reserve(1)?;
            self.passes.push(pass)?;
            self.extents.push(PassExtent::default())?;
        }
        let call = self.record_call(library, store, draw, pipeline, renderer)?;
        self.calls.push(call)?;

        let progress = progress.get_or_insert_with(|| Progress::new(&call, &store.buffers));
        let mut ahead = *progress;
        while let Some(portion) = ahead.next(&call, &store.buffers, most) {
            self.add_patch(portion, pipeline)?;
            let has_scanned_much = ahead.scanned_since(progress);
            *progress = ahead;
            if !progress.is_done(&call) && (self.is_full() || has_scanned_much) {
                return Err(Interruption::Full);
            }
        }
        Ok(())
    }

    /// Records `clear` after the draws so far, or nothing.
    #[inline(never)]
    pub fn record_clear(&mut self, store: &Store, clear: &Clear) -> Result<(), Interruption> {
        let Some(Target { samples, .. }) = self.target.filter(|_| !self.is_full()) else {
            return Err(Interruption::Full);
        };
        self.passes.reserve(1)?;
        self.extents.reserve(1)?;
        self.patches.reserve(1)?;
        let depth = clear.framebuffer.depth.and_then(|depth| store.images.get(depth.image));
        self.clears.push(ClearValues::new(clear, depth.map_or(0.0, |image| rounding_for(image.descriptor.format))))?;
        self.patches.push(Patch { pass: self.passes.len() as u32, ..Patch::default() })?;
        self.passes.push(Pass::of_clear(clear, self.clears.len() as u32 - 1, samples))?;
        Ok(self.extents.push(PassExtent { end: self.patches.len() as u32, ..PassExtent::default() })?)
    }

    /// Gives the last call, material and pass one more patch.
    fn add_patch(&mut self, portion: Portion, pipeline: &Pipeline) -> Result<(), OutOfMemory> {
        let (call, material, pass) = (self.calls.len() - 1, self.materials.len() - 1, self.passes.len() - 1);
        self.patches.push(Patch { call: call as u32, material: material as u32, pass: pass as u32, portion })?;
        let (extent, end) = (&mut self.extents[pass], self.patches.len() as u32);
        *extent = PassExtent { end, interpolated: extent.interpolated.with(pipeline.interpolated) };
        self.materials[material].1 = end;
        self.primitives = self.primitives.saturating_add((portion.primitives * portion.instances) as usize);
        self.interpolated = self.interpolated.with(pipeline.interpolated);
        Ok(())
    }

    /// Makes that of `draw` the last.
    fn record_material(
        &mut self,
        library: Library,
        draw: &Draw,
        pipeline: &Pipeline,
        renderer: &mut Renderer,
    ) -> Result<(), OutOfMemory> {
        let arguments = self.arguments.record(library, draw, Stage::Fragment, &pipeline.fragment, renderer)?;
        if self.materials.last().is_none_or(|(last, _)| (last.program, last.arguments) != (draw.program, arguments)) {
            let needs_quads = pipeline.fragment.needs_quads(self.arguments.units(arguments));
            self.materials.push((Material { program: draw.program, arguments, needs_quads }, 0))?;
        }
        Ok(())
    }

    /// Records what the vertex shader of `draw` reads.
    pub fn record_call(
        &mut self,
        library: Library,
        store: &Store,
        draw: &Draw,
        pipeline: &Pipeline,
        renderer: &mut Renderer,
    ) -> Result<DrawCall, OutOfMemory> {
        let start = self.feeds.len();
        for attribute in pipeline.attributes.iter() {
            self.feeds.push(Feed::new(&draw.attributes[usize::from(attribute.location)], &store.buffers))?;
        }
        Ok(DrawCall {
            program: draw.program,
            arguments: self.arguments.record(library, draw, Stage::Vertex, &pipeline.vertex, renderer)?,
            feeds: Span::new(start..self.feeds.len()),
            indices: IndexStream::of(draw, &store.buffers),
            primitive: draw.primitive,
            first: draw.first,
            count: draw.count,
            instances: draw.instances,
            viewport: Viewport::new(draw),
            line_width: draw.raster.line_width,
            cull: draw.state.cull,
            front_face: draw.state.front_face,
        })
    }
}
