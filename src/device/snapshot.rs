//! Copies for draws to sample in place of an image that they also draw into.
//!
//! Programs leave a shadow map bound while they draw it, or test against the depth that they sample, for hundreds of
//! draws. So a copy serves until its image changes, a draw goes elsewhere or a frame ends.

use super::{Device, Error};
use crate::backend::{Attachment, Clear, Draw, ImageId, Object, Samples};
use crate::mem::HeapVec;
use crate::platform::Platform;

struct Snapshot {
    /// `None` once the copy serves no more.
    source: Option<ImageId>,
    copy: ImageId,
}

pub(super) struct Snapshots(HeapVec<Snapshot>);

impl Snapshots {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }

    pub fn note_changed(&mut self, image: ImageId) {
        for snapshot in self.0.iter_mut() {
            snapshot.source.take_if(|source| *source == image);
        }
    }

    pub fn note_cleared(&mut self, clear: &Clear) {
        let colors =
            clear.framebuffer.colors.into_iter().zip(clear.colors).map(|(attachment, color)| color.and(attachment));
        for attachment in colors.chain([clear.depth.and(clear.framebuffer.depth)]).flatten() {
            self.note_changed(attachment.image);
        }
    }

    /// The depth that a draw writes does not outdate the copy that it samples, or each such draw would need its own.
    #[inline]
    pub fn note_drawn(&mut self, draw: &Draw) {
        let Draw { state, framebuffer, .. } = draw;
        for Snapshot { source, copy, .. } in self.0.iter_mut() {
            let is_source = |attachment: &Attachment| Some(attachment.image) == *source;
            let writes_color = !state.color_mask.is_empty() && framebuffer.colors.iter().flatten().any(is_source);
            let writes_depth =
                state.depth_test.is_some() && state.depth_write && framebuffer.depth.iter().any(is_source);
            let samples_copy = draw.bindings().any(|binding| binding.image == *copy);
            if writes_color || (writes_depth && !samples_copy) || !framebuffer.attachments().any(is_source) {
                *source = None;
            }
        }
    }
}

impl Device {
    /// An image that has the texels of `source`, for the next draw to sample.
    pub fn snapshot(&mut self, source: ImageId) -> Result<ImageId, Error> {
        if let Some(snapshot) = self.snapshots.0.iter().find(|snapshot| snapshot.source == Some(source)) {
            return Ok(snapshot.copy);
        }
        self.destroy_snapshots(|snapshot| snapshot.source.is_none());
        self.snapshots.0.reserve(1)?;
        let descriptor = self.image(source)?.descriptor;
        let copy = self.create_image(descriptor, Samples::One)?;
        for whole in (0..descriptor.levels).map(|level| descriptor.level(level)) {
            self.copy_image(source, &whole, copy, &whole).inspect_err(|_| self.destroy(Object::Image(copy)))?;
        }
        self.snapshots.0.push(Snapshot { source: Some(source), copy })?;
        Ok(copy)
    }

    pub(super) fn destroy_all_snapshots(&mut self) {
        self.destroy_snapshots(|_| true);
    }

    fn destroy_snapshots(&mut self, is_spent: fn(&Snapshot) -> bool) {
        while let Some(at) = self.snapshots.0.iter().position(is_spent) {
            let copy = self.snapshots.0[at].copy;
            self.snapshots.0.retain(|snapshot| snapshot.copy != copy);
            self.destroy(Object::Image(copy));
        }
    }
}
