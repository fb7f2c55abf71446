//! What a draw or a clear writes to.

use super::Session;
use super::caps::require;
use super::formats::has_alpha;
use super::images::Texture;
use super::protocol::{Command, Object, pack};
use super::session::stored;
use crate::backend::{Attachment, Error, Framebuffer, MAX_COLOR_OUTPUTS, Samples, Store};

/// What the state of a draw must know of its attachments. Each mask has a bit for each colour.
#[derive(Clone, Copy, Default)]
pub(super) struct Targets {
    /// Those that may be written.
    pub colors: u8,
    pub opaque: u8,
    pub integer: u8,
    pub is_multisampled: bool,
    /// Whether the attachments have pixels outside the framebuffer.
    pub is_larger: bool,
}

impl Session<'_> {
    /// Binds the depth, and those colours that have a bit in `written`.
    ///
    /// Masking the others would need a blend state for each attachment. The host sets eight of those, and dies of the
    /// error where OpenGL has fewer.
    #[inline(never)]
    pub(super) fn set_framebuffer(
        &mut self,
        store: &Store,
        framebuffer: &Framebuffer,
        written: u8,
    ) -> Result<Targets, Error> {
        let mut targets = Targets::default();
        for attachment in framebuffer.attachments() {
            let image = stored(store.images.get(attachment.image))?;
            require(self.renderer.caps.renders(image.descriptor.format), "drawing into this format")?;
            self.texture(store, attachment.image)?;
            let level = image.descriptor.level(attachment.level);
            targets.is_larger |= level.width > framebuffer.width || level.height > framebuffer.height;
            targets.is_multisampled = image.samples != Samples::One;
        }
        let mut surfaces = [0; 2 + MAX_COLOR_OUTPUTS];
        let mut count = 0;
        for (index, color) in framebuffer.colors.iter().enumerate() {
            let Some(attachment) = color.filter(|_| written >> index & 1 == 1) else { continue };
            let format = stored(store.images.get(attachment.image))?.descriptor.format;
            surfaces[2 + index] = self.surface_of(store, attachment)?;
            count = index + 1;
            targets.colors |= 1 << index;
            targets.opaque |= u8::from(!has_alpha(format)) << index;
            targets.integer |= u8::from(format.scalar().is_integer()) << index;
        }
        match (framebuffer.depth, framebuffer.attachments().next()) {
            (Some(depth), _) => surfaces[1] = self.surface_of(store, depth)?,
            (None, _) if count > 0 => {}
            // OpenGL wants an attachment, which is then masked.
            (None, Some(&any)) => {
                surfaces[2] = self.surface_of(store, any)?;
                count = 1;
            }
            (None, None) => {
                require(self.renderer.caps.draws_without_attachments, "drawing without an attachment")?;
                let one_layer = 1;
                self.set(
                    Command::EmptyFramebuffer,
                    &[pack([(framebuffer.width, 0), (framebuffer.height, 16)]), one_layer],
                )?;
            }
        }
        surfaces[0] = count as u32;
        self.set(Command::Framebuffer, &surfaces[..2 + count])?;
        Ok(targets)
    }

    fn surface_of(&mut self, store: &Store, attachment: Attachment) -> Result<u32, Error> {
        let texture = self.texture(store, attachment.image)?;
        self.surface(texture, attachment.level, attachment.layer)
    }

    pub(super) fn surface(&mut self, texture: Texture, level: u32, layer: u32) -> Result<u32, Error> {
        self.object(Object::Surface, &[texture.resource.id.0, texture.format, level, pack([(layer, 0), (layer, 16)])])
    }
}
