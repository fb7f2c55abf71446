//! Copies between images on the GPU.

use super::caps::require;
use super::images::Texture;
use super::protocol::{Command, pack};
use super::{Session, state};
use crate::backend::{Aspects, Attachment, Blit, Corners, Error, Filter, Framebuffer, Rect, Store, TextureDescriptor};

/// One end of a blit.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub texture: Texture,
    pub level: u32,
    pub layer: u32,
    pub corners: Corners,
}

impl Area {
    /// The first `width` by `height` texels.
    pub fn corner(texture: Texture, width: u32, height: u32) -> Self {
        let corners = Corners { start: [0, 0], end: [width.cast_signed(), height.cast_signed()] };
        Self { texture, level: 0, layer: 0, corners }
    }

    pub fn mirror(&mut self, axis: usize) {
        core::mem::swap(&mut self.corners.start[axis], &mut self.corners.end[axis]);
    }

    fn words(&self) -> Result<[u32; 9], Error> {
        let Corners { start, end } = self.corners;
        let size = |axis: usize| end[axis].checked_sub(start[axis]).ok_or(Error::Unsupported("so large a blit"));
        let [x, y, width, height] = [start[0], start[1], size(0)?, size(1)?].map(i32::cast_unsigned);
        Ok([self.texture.resource.id.0, self.level, self.texture.format, x, y, self.layer, width, height, 1])
    }
}

impl Session<'_> {
    #[inline(never)]
    pub(super) fn blit_within_budget(&mut self, store: &mut Store, blit: &Blit) -> Result<(), Error> {
        let Rect { width, height, .. } = blit.scissor;
        let written = Framebuffer { width, height, colors: [None; _], depth: Some(blit.target) };
        if !self.admit_fill(store, blit.context, &written)? {
            return Ok(());
        }
        self.pass_suspicion_on(store, blit.source.image, &written)?;
        let mut area = |Attachment { image, level, layer }, corners| {
            self.texture(store, image).map(|texture| Area { texture, level, layer, corners })
        };
        let (mut from, mut to) = (area(blit.source, blit.from)?, area(blit.target, blit.to)?);
        let format = store.images.get(blit.target.image).map(|image| image.descriptor.format);
        require(format.is_some_and(|format| self.renderer.caps.renders(format)), "drawing into this format")?;
        // Gallium mirrors only the source.
        for axis in 0..2 {
            if to.corners.end[axis] < to.corners.start[axis] {
                to.mirror(axis);
                from.mirror(axis);
            }
        }
        // Without a scissor, the host may take it for a copy of raw bits, even between formats.
        self.emit_blit(&from, &to, blit.aspects, blit.filter, Some(blit.scissor))
    }

    /// Copies between two rectangles of one shape, of which one has several samples.
    pub(super) fn copy_texture(&mut self, from: Texture, to: Texture, shape: &TextureDescriptor) -> Result<(), Error> {
        let mut aspects = if shape.format.is_depth() { Aspects::DEPTH } else { Aspects::COLOR };
        aspects.set(Aspects::STENCIL, shape.format.has_stencil());
        let [from, to] = [from, to].map(|texture| Area::corner(texture, shape.width, shape.height));
        self.emit_blit(&from, &to, aspects, Filter::Nearest, None)
    }

    pub(super) fn emit_blit(
        &mut self,
        from: &Area,
        to: &Area,
        aspects: Aspects,
        filter: Filter,
        scissor: Option<Rect>,
    ) -> Result<(), Error> {
        const CHANNELS: u32 = 0xf;
        let flags = pack([
            (if aspects.contains(Aspects::COLOR) { CHANNELS } else { 0 }, 0),
            (aspects.contains(Aspects::DEPTH).into(), 4),
            (aspects.contains(Aspects::STENCIL).into(), 5),
            (filter as u32, 8),
            (scissor.is_some().into(), 10),
        ]);
        let [_, least, most] = scissor.map_or([0; 3], state::scissor);
        let ends = [to.words()?, from.words()?];
        // Where the host blits by drawing, it changes the levels and the swizzle of the source.
        self.unbind_views()?;
        self.count_samples_for(None)?;
        self.emit_with_data(Command::Blit, &[flags, least, most], zerocopy::IntoBytes::as_bytes(&ends))
    }
}
