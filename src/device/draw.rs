//! Clears, draws and blits: what they may reach, what they keep in use, and which lost work they pass on.

use core::ops::Range;
use core::sync::atomic::Ordering;

use super::index_range::IndexRange;
use super::{BackendKind, Device, Error, NO_SUCH_OBJECT};
#[cfg(feature = "gles")]
use crate::backend::{Aspects, Blit, BufferRange, Rest};
use crate::backend::{
    Attachment, Attribute, Batch, BufferId, Clear, ContextId, Draw, Framebuffer, Image, Lacks, Stream,
};

/// The bytes of its buffer from which `stream` feeds these vertices and instances.
fn bytes_read(stream: &Stream, vertices: IndexRange, instances: u32) -> Range<u64> {
    let used = match stream.divisor {
        0 => vertices,
        divisor => IndexRange { lowest: 0, highest: (instances - 1) / divisor },
    };
    let start_of = |number: u32| u64::from(stream.offset) + u64::from(number) * u64::from(stream.stride);
    start_of(used.lowest)..start_of(used.highest) + u64::from(stream.format.bytes())
}

fn streams<'d>(draw: &Draw<'d>) -> impl Iterator<Item = &'d Stream> + use<'d> {
    draw.attributes.iter().filter_map(|attribute| match attribute {
        Attribute::Stream(stream) => Some(stream),
        Attribute::Constant(_) => None,
    })
}

/// Whether the rectangle of `width` by `height` from the corner is all of `attachment`.
fn covers(image: &Image, attachment: &Attachment, width: u32, height: u32) -> bool {
    let level = image.descriptor.level(attachment.level);
    (level.width, level.height) == (width, height)
}

impl Device {
    /// Draws what waits for another target. A clear or a draw would do that too, but on top of more stack.
    pub fn turn_to(&mut self, context: ContextId, framebuffer: &Framebuffer) {
        if let Some(soft) = &mut self.soft {
            soft.leave_for(&mut self.store, context, framebuffer);
        }
    }

    pub fn clear(&mut self, clear: &Clear) -> Result<(), Error> {
        self.check_framebuffer(clear.framebuffer)?;
        self.run(&|backend, store| backend.clear(store, clear))?;
        self.note_cleared(clear);
        #[cfg(feature = "gles")]
        self.snapshots.note_cleared(clear);
        Ok(())
    }

    /// Draws, unless that would read outside a buffer. No vertices or no instances draw nothing.
    pub fn draw(&mut self, draw: &Draw) -> Result<(), Error> {
        let Some(vertices) = self.check_draw(draw)? else { return Ok(()) };
        self.run(&|backend, store| backend.draw(store, draw))?;
        self.note_drawn(draw, vertices);
        Ok(())
    }

    /// Runs the vertex shader of `draw`, on the CPU, and writes the program's captured outputs to `targets`, which have
    /// room for them. The framebuffer and the state are not looked at.
    #[cfg(feature = "gles")]
    pub fn capture(&mut self, draw: &Draw, targets: &[Option<BufferRange>]) -> Result<(), Error> {
        if self.check_vertices(draw)?.is_none() {
            return Ok(());
        }
        let bytes = |target: &BufferRange| target.offset..target.offset.saturating_add(target.len);
        for target in targets.iter().flatten() {
            let is_input = streams(draw).any(|stream| stream.buffer == target.buffer)
                || draw.indices.is_some_and(|indices| indices.buffer == target.buffer)
                || draw.blocks.iter().flatten().any(|block| block.buffer == target.buffer);
            if is_input {
                return Err(Error::Invalid("a buffer that the draw reads also takes its captured outputs"));
            }
            self.map_buffer(target.buffer, bytes(target), Rest::Kept)?;
        }
        for binding in draw.textures.vertex.iter().flatten() {
            self.fetch(binding.image)?;
        }
        let _mode = crate::platform::DefaultFloatMode::enter();
        let (soft, store) = self.software()?;
        let captured = soft.capture(store, draw, targets);
        for target in targets.iter().flatten() {
            self.buffer_written(target.buffer, bytes(target), Rest::Kept)?;
        }
        captured
    }

    #[cfg(feature = "gles")]
    pub fn blit(&mut self, blit: &Blit) -> Result<(), Error> {
        let Blit { source, target, scissor, .. } = *blit;
        self.check_attachment(&source, 1, 1)?;
        self.check_attachment(&target, scissor.x as u32 + scissor.width, scissor.y as u32 + scissor.height)?;
        self.run(&|backend, store| backend.blit(store, blit))?;
        self.note_target(blit.context, &target);
        self.snapshots.note_changed(target.image);
        let mut copied = Lacks::empty();
        copied.set(Lacks::TEXELS, blit.aspects.intersects(Aspects::COLOR | Aspects::DEPTH));
        copied.set(Lacks::STENCIL, blit.aspects.contains(Aspects::STENCIL));
        let batch = self.waiting_batch().unwrap_or(Batch::NEVER);
        let image = self.store.images.get_mut(source.image).ok_or(NO_SUCH_OBJECT)?;
        image.used_by = batch;
        if let Err(cause) = image.condition.check_part(source.level, source.layer, copied) {
            let framebuffer = Framebuffer { width: 0, height: 0, colors: [None; _], depth: Some(target) };
            self.store.spoil(blit.context, &framebuffer, cause);
        }
        Ok(())
    }

    fn check_attachment(&self, attachment: &Attachment, width: u32, height: u32) -> Result<(), Error> {
        let descriptor = &self.store.images.get(attachment.image).ok_or(NO_SUCH_OBJECT)?.descriptor;
        let level = descriptor.level(attachment.level);
        let fits = width <= level.width && height <= level.height;
        if fits && attachment.level < descriptor.levels && attachment.layer < level.layers {
            Ok(())
        } else {
            Err(Error::Invalid("an attachment reaches outside its image"))
        }
    }

    #[inline(never)]
    fn check_framebuffer(&self, framebuffer: &Framebuffer) -> Result<(), Error> {
        framebuffer.attachments().try_for_each(|it| self.check_attachment(it, framebuffer.width, framebuffer.height))
    }

    #[inline(never)]
    fn check_draw(&mut self, draw: &Draw) -> Result<Option<IndexRange>, Error> {
        self.check_framebuffer(draw.framebuffer)?;
        for binding in draw.bindings() {
            let is_sampled = |it: &Attachment| it.image == binding.image && binding.levels().contains(&it.level);
            if draw.framebuffer.attachments().any(is_sampled) {
                return Err(Error::FeedbackLoop);
            }
        }
        self.check_vertices(draw)
    }

    /// Checks all that the shaders read, and gives the vertices that the draw names.
    fn check_vertices(&mut self, draw: &Draw) -> Result<Option<IndexRange>, Error> {
        if draw.count == 0 || draw.instances == 0 {
            return Ok(None);
        }
        let vertices = match &draw.indices {
            Some(indices) => self.index_range(indices, draw.first, draw.count)?,
            None => Some(IndexRange { lowest: draw.first, highest: draw.first.saturating_add(draw.count - 1) }),
        };
        let Some(vertices) = vertices else { return Ok(None) };
        if vertices.highest > i32::MAX as u32 {
            return Err(Error::Invalid("the number of a vertex is too large"));
        }
        for stream in streams(draw) {
            if bytes_read(stream, vertices, draw.instances).end > self.buffer(stream.buffer).len() as u64 {
                return Err(Error::Invalid("an attribute reaches outside its buffer"));
            }
        }
        for binding in draw.bindings() {
            let descriptor = &self.store.images.get(binding.image).ok_or(NO_SUCH_OBJECT)?.descriptor;
            if binding.levels().is_empty() || binding.levels().end > descriptor.levels {
                return Err(Error::Invalid("a texture lacks a level that the draw samples"));
            }
        }
        let needed = &self.store.programs.get(draw.program).ok_or(NO_SUCH_OBJECT)?.block_bytes;
        let given = |index: usize| draw.blocks.get(index).copied().flatten().map_or(0, |block| block.len);
        if needed.iter().enumerate().any(|(index, &bytes)| bytes > 0 && given(index) < bytes) {
            return Err(Error::Invalid("a uniform block has no buffer, or too small a range of one"));
        }
        for block in draw.blocks.iter().flatten() {
            if block.range().end > self.buffer(block.buffer).len() {
                return Err(Error::Invalid("a uniform block reaches outside its buffer"));
            }
        }
        Ok(Some(vertices))
    }

    /// Takes note that `context` has given the back end work for `attachment`.
    fn note_target(&mut self, context: ContextId, attachment: &Attachment) {
        let on_gpu = self.kind == BackendKind::Virgl;
        let batch = self.waiting_batch().unwrap_or(Batch::NEVER);
        if let Some(frame) = self.store.contexts.get_mut(context) {
            frame.is_open = true;
            frame.on_gpu |= on_gpu;
        }
        if let Some(image) = self.store.images.get_mut(attachment.image) {
            image.used_by = batch;
            image.condition.note_drawn(attachment.level, attachment.layer, on_gpu);
        }
    }

    #[inline(never)]
    fn note_cleared(&mut self, clear: &Clear) {
        let Framebuffer { width, height, colors, depth } = clear.framebuffer;
        let is_dropped = self.store.contexts.get(clear.context).is_some_and(|frame| frame.failure.is_some());
        let mut note = |attachment: &Option<Attachment>, replaced: Lacks| {
            let Some(attachment) = attachment else { return };
            self.note_target(clear.context, attachment);
            if let Some(image) = self.store.images.get_mut(attachment.image)
                && !image.condition.is_sound()
                && clear.scissor.is_none()
                && covers(image, attachment, *width, *height)
                && !is_dropped
            {
                let absent = if image.descriptor.format.has_stencil() { Lacks::empty() } else { Lacks::STENCIL };
                image.condition.set(attachment.level, attachment.layer, replaced | absent, false);
            }
        };
        for (attachment, color) in colors.iter().zip(&clear.colors) {
            let is_replaced = color.is_some() && clear.color_mask.is_all();
            note(attachment, if is_replaced { Lacks::TEXELS } else { Lacks::empty() });
        }
        let mut replaced = Lacks::empty();
        replaced.set(Lacks::TEXELS, clear.depth.is_some());
        replaced.set(Lacks::STENCIL, clear.stencil.is_some() && clear.stencil_mask == u8::MAX);
        note(depth, replaced);
    }

    #[inline(never)]
    fn note_drawn(&mut self, draw: &Draw, vertices: IndexRange) {
        draw.framebuffer.attachments().for_each(|attachment| self.note_target(draw.context, attachment));
        #[cfg(feature = "gles")]
        self.snapshots.note_drawn(draw);
        if let Err(cause) = self.check_inputs_sound(draw) {
            self.store.spoil(draw.context, draw.framebuffer, cause);
        }
        let Some(batch) = self.waiting_batch() else { return };
        for binding in draw.bindings() {
            if let Some(image) = self.store.images.get_mut(binding.image) {
                image.used_by = batch;
            }
        }
        for stream in streams(draw) {
            let bytes = bytes_read(stream, vertices, draw.instances);
            self.note_read(batch, stream.buffer, bytes.start as u32..bytes.end as u32);
        }
        if let Some(indices) = &draw.indices {
            let start = indices.offset + draw.first * indices.size.bytes();
            self.note_read(batch, indices.buffer, start..start + draw.count * indices.size.bytes());
        }
        for block in draw.blocks.iter().flatten() {
            self.note_read(batch, block.buffer, block.offset..block.offset + block.len);
        }
    }

    fn note_read(&mut self, batch: Batch, id: BufferId, range: Range<u32>) {
        let Some(buffer) = self.store.buffers.get_mut(id) else { return };
        let before = if buffer.read_by == batch { &buffer.read_range } else { &range };
        buffer.read_range = before.start.min(range.start)..before.end.max(range.end);
        buffer.read_by = batch;
    }

    /// Fails if `draw` samples, or tests against, something that lacks work.
    fn check_inputs_sound(&self, draw: &Draw) -> Result<(), Error> {
        for binding in draw.bindings() {
            if let Some(image) = self.store.images.get(binding.image).filter(|image| !image.condition.is_sound()) {
                binding
                    .levels()
                    .try_for_each(|it| image.condition.check(&image.descriptor.level(it), Lacks::TEXELS))?;
            }
        }
        let Some(depth) = draw.framebuffer.depth else { return Ok(()) };
        let Some(image) = self.store.images.get(depth.image) else { return Ok(()) };
        let mut tested = Lacks::empty();
        tested.set(Lacks::TEXELS, draw.state.depth_test.is_some());
        tested.set(Lacks::STENCIL, draw.state.stencil.is_some() && image.descriptor.format.has_stencil());
        image.condition.check_part(depth.level, depth.layer, tested)
    }

    /// Everything that only the GPU had is gone.
    pub(super) fn note_gpu_lost(&mut self, cause: Error) {
        for frame in self.store.contexts.values_mut().filter(|frame| frame.on_gpu) {
            frame.on_gpu = false;
            frame.failure.get_or_insert(cause);
        }
        // A query may say that something showed which did not, but never the reverse.
        self.store.queries.values_mut().for_each(|passed| passed.store(true, Ordering::Relaxed));
        for id in self.store.images.ids() {
            if let Some(image) = self.store.images.get_mut(id) {
                super::image::blank_unfetched(image, cause);
            }
        }
    }

    /// The caller has learnt of all lost work, and may draw over it.
    pub(super) fn note_losses_reported(&mut self) {
        for id in self.store.images.ids() {
            if let Some(image) = self.store.images.get_mut(id) {
                image.condition.note_reported();
            }
        }
    }
}
