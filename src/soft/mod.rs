//! The software back end.
//!
//! From a draw to a pixel:
//!
//! 1. A program is translated once, into a [`pipeline`] of two [`shader`]s.
//! 2. A draw is only recorded, in the [`frame`]: its state as a [`pass`], and its uniforms and textures as [`arguments`].
//! 3. When its pixels are needed, the target changes, or the frame is full, [`render`] sets the threads to work.
//! 4. They first run [`geometry`], which shades vertices and sorts triangles by the tiles of the [`grid`].
//! 5. They then draw each [`tile`] in the cache, into colours that the store [`lend`]s and a [`depth`] surface.
//!
//! A [`blit`], [`mipmap`]s and a [`clear`] of a part are done at once, row by row, with what [`convert`] knows of formats.
//!
//! All of it is written in the vectors of [`simd`], and counts its work against a [`budget`].

#![allow(clippy::needless_range_loop, reason = "a build for size is only sure to unroll counted loops")]

mod arguments;
mod blit;
mod budget;
mod clear;
pub(crate) mod convert;
mod depth;
mod fill;
mod frame;
mod geometry;
mod grid;
mod lend;
pub(crate) mod mipmap;
pub(crate) mod pacer;
mod pass;
mod pipeline;
mod render;
mod shader;
mod simd;
mod texel_rows;
mod texture;
mod tile;

use core::ops::Range;

use blit::Blitter;
use budget::Budget;
use clear::{NO_CLEARS, Parked};
use depth::DepthSurface;
use frame::{Frame, Interruption, Target};
use geometry::Progress;
use pipeline::Pipeline;
use render::{Pipelines, Renderer};
#[cfg(feature = "ffi")]
pub(crate) use shader::{Invocation, LentTexture, Signal};
use simd::Level;
use texture::{Copies, Library};

use crate::Limits;
use crate::backend::{
    Attachment, Backend, Batch, Binding, BufferId, Clear, ColorMask, ContextId, Draw, Error, Framebuffer, ImageId,
    ImageVersion, Object, ProgramId, QueryId, Region, Rest, Samples, Slots, Store,
};
use crate::mem::{Boxed, OutOfMemory};
use crate::platform::Platform;

/// Whether there is room for code that only makes things faster. The plain kernel archive's budget has none.
const HAS_ROOM: bool = cfg!(any(not(optimized_for_size), feature = "gles"));

/// Draws on the CPU.
pub(crate) struct Soft {
    platform: &'static dyn Platform,
    limits: Limits,
    pipelines: Pipelines,
    surfaces: Slots<ImageId, DepthSurface>,
    copies: Copies,
    budgets: Slots<ContextId, Budget>,
    frame: Frame,
    parked: Option<Parked>,
    batch: Batch,
    renderer: Renderer,
    blitter: Blitter,
}

impl Soft {
    pub fn new(platform: &'static dyn Platform, limits: &Limits) -> Result<Boxed<Self>, OutOfMemory> {
        let soft = Self {
            platform,
            limits: *limits,
            pipelines: Slots::new(platform),
            surfaces: Slots::new(platform),
            copies: Copies::new(platform, limits),
            budgets: Slots::new(platform),
            frame: Frame::new(platform, limits),
            parked: None,
            batch: Batch::FIRST,
            renderer: Renderer::new(platform, limits),
            blitter: Blitter::new(platform, Level::detect(platform.simd())),
        };
        Boxed::new(platform, soft)
    }

    /// What is being recorded. All earlier batches are drawn.
    pub fn batch(&self) -> Batch {
        self.batch
    }

    /// Drops what was derived from a version that is about to be freed.
    pub fn forget(&mut self, version: ImageVersion) {
        self.copies.remove(version);
    }

    /// Gives back the memory that it keeps for the next frame. Nothing may be waiting.
    #[inline(never)]
    pub fn release_memory(&mut self) {
        self.frame = Frame::new(self.platform, &self.limits);
        self.renderer.release_memory();
        self.blitter = Blitter::new(self.platform, self.renderer.level);
    }

    /// Writes the captured outputs of `draw` to `targets`.
    #[cfg(feature = "gles")]
    pub fn capture(
        &mut self,
        store: &mut Store,
        draw: &Draw,
        targets: &[Option<crate::backend::BufferRange>],
    ) -> Result<(), Error> {
        self.translate(store, draw.program)?;
        if self.frame.is_full() {
            self.draw_frame(store);
        }
        self.open_budget(draw.context)?;
        self.update_textures(store, draw.textures.vertex);
        let captured = self.capture_vertices(store, draw, targets);
        self.frame.arguments.forget_textures();
        captured
    }

    #[cfg(feature = "gles")]
    #[inline(never)]
    fn capture_vertices(
        &mut self,
        store: &mut Store,
        draw: &Draw,
        targets: &[Option<crate::backend::BufferRange>],
    ) -> Result<(), Error> {
        let Self { pipelines, copies, budgets, frame, renderer, .. } = self;
        let (Some(pipeline), Some(budget)) = (pipelines.get(draw.program), budgets.get(draw.context)) else {
            return Err(Error::Invalid("no such program"));
        };
        // It leaves its arguments in the frame, where those of a draw that waits may be the same.
        let most = renderer.reserve_patch(pipeline, draw)?;
        let call = &frame.record_call(Library::new(store, copies), store, draw, pipeline, renderer)?;
        let capture = geometry::Capture { level: renderer.level, frame, call, pipeline, copies, targets };
        let captured = capture.run(store, renderer.geometry(), most, &mut budget::Meter::new(budget));
        captured.and(budget.check())
    }

    /// Does all that waits.
    #[inline(always)]
    pub fn flush(&mut self, store: &mut Store) {
        self.draw_frame(store);
        self.unpark(store);
    }

    #[inline(never)]
    fn unpark(&mut self, store: &mut Store) {
        if let Some(Parked { framebuffer, colors }) = &self.parked {
            clear::clear_now(self.platform, store, framebuffer, framebuffer.whole(), colors, ColorMask::all());
        }
        self.parked = None;
    }

    /// Does the parked clear, if `image` has a part in it.
    #[inline]
    fn unpark_image(&mut self, store: &mut Store, image: ImageId) {
        if self.parked.as_ref().is_some_and(|parked| parked.has(image)) {
            self.unpark(store);
        }
    }

    /// Draws all that is recorded. It cannot fail: recording reserved the memory.
    fn draw_frame(&mut self, store: &mut Store) {
        self.batch = self.batch.next();
        if let Some(target) = &self.frame.target
            && let Some(budget) = self.budgets.get(target.context)
        {
            let surface = target.framebuffer.depth.and_then(|depth| self.surfaces.get_mut(depth.image));
            self.renderer.render(&self.frame, &self.pipelines, &self.copies, store, surface, budget);
            if let (true, Err(cause)) = (self.frame.has_draws(), budget.check()) {
                store.spoil(target.context, &target.framebuffer, cause);
                self.frame.passes.iter().for_each(|pass| assume_passed(store, pass.query));
            }
        }
        self.frame.reset();
    }

    fn open_budget(&mut self, context: ContextId) -> Result<(), OutOfMemory> {
        if self.budgets.get(context).is_none() {
            self.budgets.insert(context, Budget::new(self.platform, &self.limits))?;
        }
        Ok(())
    }

    /// Draws what is recorded, unless that is for the same target. Drawing goes deep into the stack, so this and its
    /// callers keep their frames small, and leave their other work to functions of their own.
    pub fn leave_for(&mut self, store: &mut Store, context: ContextId, framebuffer: &Framebuffer) {
        if self.frame.target.as_ref().is_some_and(|it| (it.context, &it.framebuffer) != (context, framebuffer)) {
            let _mode = crate::platform::DefaultFloatMode::enter();
            self.park();
            self.draw_frame(store);
        }
    }

    /// Takes the clear out of a frame that has nothing else.
    #[inline(never)]
    fn park(&mut self) {
        if let (None, Some(target)) = (&self.parked, &self.frame.target)
            && !self.frame.has_draws()
            && self.frame.clear_colors != NO_CLEARS
        {
            self.parked = Some(Parked { framebuffer: target.framebuffer, colors: self.frame.clear_colors });
            self.frame.clear_colors = NO_CLEARS;
        }
    }

    /// Starts a frame for this target, unless one is begun.
    #[inline(never)]
    fn begin(&mut self, store: &mut Store, context: ContextId, framebuffer: &Framebuffer) -> Result<(), Error> {
        if self.frame.target.is_some() {
            return Ok(());
        }
        if framebuffer.width.max(framebuffer.height) > geometry::LONGEST_SIDE {
            return Err(Error::Unsupported("targets of more than 15,360 pixels along a side"));
        }
        self.open_budget(context)?;
        self.renderer.reserve_target(&self.pipelines, store, framebuffer)?;
        if let Some(depth) = framebuffer.depth {
            self.surface(store, depth)?;
        }
        let image = framebuffer.attachments().find_map(|attachment| store.images.get(attachment.image));
        let samples = image.map_or(Samples::One, |image| image.samples);
        if let Some(parked) = self.parked.take_if(|parked| parked.framebuffer == *framebuffer) {
            self.frame.clear_colors = parked.colors;
        }
        framebuffer.attachments().for_each(|attachment| self.unpark_image(store, attachment.image));
        self.frame.target = Some(Target { context, framebuffer: *framebuffer, samples });
        Ok(())
    }

    #[inline(never)]
    fn record_clear(&mut self, store: &mut Store, clear: &Clear) -> Result<(), Error> {
        self.begin(store, clear.context, clear.framebuffer)?;
        if let Some(depth) = clear.framebuffer.depth
            && let (Some(surface), Some(image)) = (self.surfaces.get_mut(depth.image), store.images.get(depth.image))
        {
            surface.clear(image, clear);
        }
        if clear::is_whole(clear) {
            for (pending, color) in self.frame.clear_colors.iter_mut().zip(clear.colors) {
                *pending = color.or(*pending);
            }
        } else {
            let rect = clear.scissor.unwrap_or(clear.framebuffer.whole());
            clear::clear_now(self.platform, store, clear.framebuffer, rect, &clear.colors, clear.color_mask);
        }
        Ok(())
    }

    /// Records `draw` from `progress` on. Tells whether the frame must be drawn to make room for the rest.
    #[inline(never)]
    fn record_draw(&mut self, store: &mut Store, draw: &Draw, progress: &mut Option<Progress>) -> Result<bool, Error> {
        self.begin(store, draw.context, draw.framebuffer)?;
        if self.budgets.get(draw.context).is_none_or(Budget::is_spent) {
            store.spoil(draw.context, draw.framebuffer, Error::OverBudget);
            assume_passed(store, draw.query);
            return Ok(false);
        }
        self.update_textures(store, draw.textures.vertex);
        self.update_textures(store, draw.textures.fragment);
        match self.try_to_record(store, draw, progress) {
            Ok(()) => Ok(false),
            Err(Interruption::Memory(error)) if !self.frame.has_draws() => {
                self.frame.arguments.forget_textures();
                Err(error.into())
            }
            Err(Interruption::Full | Interruption::Memory(_)) => Ok(true),
        }
    }

    fn try_to_record(
        &mut self,
        store: &Store,
        draw: &Draw,
        progress: &mut Option<Progress>,
    ) -> Result<(), Interruption> {
        self.renderer.reserve_bins(draw.framebuffer)?;
        let mut bindings = draw.bindings();
        if bindings.any(|binding| draw.framebuffer.colors.iter().flatten().any(|it| it.image == binding.image)) {
            self.renderer.lender.reserve_staging(&store.images, draw.framebuffer)?;
            self.frame.samples_target = true;
        }
        let pipeline = self.pipelines.get(draw.program).expect("a draw translates its program first");
        let library = Library::new(store, &self.copies);
        self.frame.record(library, store, draw, pipeline, &mut self.renderer, progress)
    }

    /// The surface that holds `attachment`, in place of any other part of its image.
    fn surface(&mut self, store: &mut Store, attachment: Attachment) -> Result<(), Error> {
        if self.surfaces.get(attachment.image).is_none_or(|surface| surface.attachment != attachment) {
            self.export_depth(store, attachment.image);
            let Some(image) = store.images.get(attachment.image) else { return Ok(()) };
            match self.surfaces.get_mut(attachment.image) {
                Some(surface) => surface.move_to(image, attachment),
                None => {
                    _ = self.surfaces.insert(
                        attachment.image,
                        DepthSurface::new(self.platform, self.renderer.level, image, attachment)?,
                    )?
                }
            }
        }
        Ok(())
    }

    /// Brings the store's copy of a depth image up to date with all that is drawn.
    pub fn export_depth(&mut self, store: &mut Store, image: ImageId) {
        if let (Some(surface), Some(image)) = (self.surfaces.get_mut(image), store.images.get_mut(image)) {
            surface.export(image);
        }
    }

    #[inline(never)]
    fn translate(&mut self, store: &Store, program: ProgramId) -> Result<(), Error> {
        if let (None, Some(executable)) = (self.pipelines.get(program), store.programs.get(program)) {
            let pipeline = Pipeline::new(self.platform, executable, &self.limits, self.renderer.level)?;
            self.renderer.reserve_pipeline(&self.pipelines, &pipeline)?;
            self.pipelines.insert(program, pipeline)?;
        }
        Ok(())
    }

    /// Brings the depth textures and the copies that `bindings` sample up to date.
    fn update_textures(&mut self, store: &mut Store, bindings: &[Option<Binding>]) {
        for binding in bindings.iter().flatten() {
            self.unpark_image(store, binding.image);
            self.export_depth(store, binding.image);
            if let (Some(version), Some(image)) = (store.images.current(binding.image), store.images.get(binding.image))
            {
                self.copies.update(version, &binding.sampler, image);
            }
        }
    }
}

/// For work that was dropped. A query may say that something showed which did not, but never the reverse.
fn assume_passed(store: &mut Store, query: Option<QueryId>) {
    if let Some(passed) = query.and_then(|query| store.queries.get_mut(query)) {
        *passed.get_mut() = true;
    }
}

impl Backend for Soft {
    fn prepare(&mut self, store: &mut Store, object: Object) -> Result<(), Error> {
        match object {
            Object::Program(program) => self.translate(store, program),
            _ => Ok(()),
        }
    }

    fn clear(&mut self, store: &mut Store, clear: &Clear) -> Result<(), Error> {
        self.leave_for(store, clear.context, clear.framebuffer);
        if self.frame.has_draws() && self.frame.record_clear(store, clear).is_ok() {
            return Ok(());
        }
        if self.frame.has_draws() || (clear.colors.iter().any(Option::is_some) && !clear::is_whole(clear)) {
            // One that waits comes first, even if it is parked.
            self.flush(store);
        }
        self.record_clear(store, clear)
    }

    fn draw(&mut self, store: &mut Store, draw: &Draw) -> Result<(), Error> {
        if self.pipelines.get(draw.program).is_none() {
            self.translate(store, draw.program)?;
        }
        self.leave_for(store, draw.context, draw.framebuffer);
        let mut progress = None;
        while self.record_draw(store, draw, &mut progress)? {
            self.draw_frame(store);
        }
        Ok(())
    }

    #[cfg(feature = "gles")]
    fn blit(&mut self, store: &mut Store, blit: &crate::backend::Blit) -> Result<(), Error> {
        // Draws that wait may read the target, as well as write either.
        self.flush(store);
        self.export_depth(store, blit.source.image);
        self.export_depth(store, blit.target.image);
        self.blitter.run(&mut store.images, blit)?;
        if let Some(surface) = self.surfaces.get_mut(blit.target.image) {
            surface.invalidate();
        }
        Ok(())
    }

    fn finish(&mut self, store: &mut Store) -> Result<(), Error> {
        self.flush(store);
        Ok(())
    }

    fn end_frame(&mut self, store: &mut Store, context: ContextId) -> Result<(), Error> {
        if self.frame.target.as_ref().is_some_and(|target| target.context == context) {
            self.draw_frame(store);
        }
        self.unpark(store);
        self.budgets.get(context).inspect(|budget| budget.refund_to(0));
        self.copies.end_frame();
        Ok(())
    }

    fn fetch(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error> {
        self.settle(store, image)
    }

    fn fetch_query(&mut self, store: &mut Store, _: QueryId) -> Result<(), Error> {
        self.finish(store)
    }

    fn settle(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error> {
        if self.frame.draws_into(image) {
            self.draw_frame(store);
        }
        self.unpark_image(store, image);
        self.export_depth(store, image);
        Ok(())
    }

    fn buffer_written(&mut self, _: &mut Store, _: BufferId, _: Range<u32>, _: Rest) -> Result<(), Error> {
        Ok(())
    }

    fn image_written(&mut self, _: &mut Store, image: ImageId, _: Region) -> Result<(), Error> {
        if let Some(surface) = self.surfaces.get_mut(image) {
            surface.invalidate();
        }
        Ok(())
    }

    fn release(&mut self, store: &mut Store, object: Object) -> Result<(), Error> {
        match object {
            Object::Context(context) => _ = self.budgets.remove(context),
            Object::Image(image) => {
                self.unpark_image(store, image);
                self.surfaces.remove(image);
                store.images.current(image).inspect(|&version| self.copies.remove(version));
            }
            Object::Program(program) => {
                self.pipelines.remove(program);
                self.frame.arguments.forget_uniforms();
            }
            Object::Buffer(_) | Object::Query(_) => {}
        }
        Ok(())
    }
}
