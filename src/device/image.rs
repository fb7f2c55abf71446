//! Images.

use core::ops::Range;

use super::versions::{Retired, SMALL_BYTES};
use super::{BackendKind, Device, Error, LARGEST_SIDE, NO_SUCH_OBJECT};
use crate::backend::{
    Attachment, Batch, Buffers, Clear, ColorMask, ContextId, Framebuffer, Image, ImageId, Lacks, Object, Region,
    Samples, TextureDescriptor,
};
#[cfg(feature = "gles")]
use crate::backend::{BufferId, Rest};
use crate::mem::OutOfMemory;
use crate::platform::DefaultFloatMode;
use crate::soft::mipmap;

/// Offsets fit in a signed lane.
const MOST_BYTES: u64 = i32::MAX as u64 - 128;

fn check_region(descriptor: &TextureDescriptor, region: &Region) -> Result<(), Error> {
    let whole = descriptor.level(region.level);
    let fits = |start: u32, len: u32, size: u32| len > 0 && start.saturating_add(len) <= size;
    let is_inside = region.level < descriptor.levels
        && fits(region.x, region.width, whole.width)
        && fits(region.y, region.height, whole.height)
        && fits(region.layer, region.layers, whole.layers);
    if is_inside { Ok(()) } else { Err(Error::Invalid("the region is empty, or reaches outside its image")) }
}

/// Sets a part to zeros, or to the farthest depth.
fn blank(image: &mut Image, level: u32, layer: u32) {
    let format = image.descriptor.format;
    let mut texel = [0; 16];
    if format.is_depth() {
        let _mode = DefaultFloatMode::enter();
        format.encode([1_f32.to_bits(); 4], &mut texel);
    }
    let range = image.layer_range(level, layer);
    let texel = &texel[..format.bytes()];
    image.bytes_mut()[range].chunks_exact_mut(texel.len()).for_each(|place| place.copy_from_slice(texel));
}

/// Blanks and spoils the parts whose newest texels were on a GPU that is lost.
pub(super) fn blank_unfetched(image: &mut Image, cause: Error) {
    for level in 0..image.descriptor.levels {
        for layer in 0..image.descriptor.level(level).layers {
            if image.condition.get(level, layer).contains(Lacks::FETCH) {
                blank(image, level, layer);
                image.condition.spoil(level, layer, cause);
            }
        }
    }
    image.condition.fetched();
}

impl Device {
    /// An image of zeros. The descriptor is well formed, and has no side of 0.
    pub fn create_image(&mut self, descriptor: TextureDescriptor, samples: Samples) -> Result<ImageId, Error> {
        let longest = descriptor.width.max(descriptor.height).max(descriptor.layers);
        if longest > LARGEST_SIDE || descriptor.bytes_before(descriptor.levels) * samples as u64 > MOST_BYTES {
            return Err(OutOfMemory::Platform.into());
        }
        self.with_room(|device| device.store.images.add(Image::with_samples(device.platform(), descriptor, samples)?))
    }

    /// Sets a new depth image with one level and layer to the farthest depth, in a way that outlasts the GPU.
    pub fn reset_depth(&mut self, context: ContextId, id: ImageId) -> Result<(), Error> {
        let TextureDescriptor { width, height, .. } = self.image(id)?.descriptor;
        let depth = Some(Attachment { image: id, level: 0, layer: 0 });
        let clear = Clear {
            context,
            framebuffer: &Framebuffer { width, height, colors: [None; _], depth },
            colors: [None; _],
            color_mask: ColorMask::all(),
            depth: Some(1.0),
            stencil: Some(0),
            stencil_mask: u8::MAX,
            scissor: None,
        };
        self.run_unless_lost(&|backend, store| backend.clear(store, &clear))?;
        let in_software = matches!(self.kind, BackendKind::Software | BackendKind::Mock);
        let batch = self.waiting_batch().unwrap_or(Batch::NEVER);
        let image = self.store.images.get_mut(id).ok_or(NO_SUCH_OBJECT)?;
        image.used_by = batch;
        if !in_software {
            blank(image, 0, 0);
        }
        Ok(())
    }

    /// An image, for its descriptor. Its texels may be out of date: see [`read_image`](Self::read_image).
    pub fn image(&self, id: ImageId) -> Result<&Image, Error> {
        self.store.images.get(id).ok_or(NO_SUCH_OBJECT)
    }

    /// An image with all that was drawn into it. Fails if `region` lacks work that was dropped or is lost.
    pub fn read_image(&mut self, id: ImageId, region: &Region) -> Result<&Image, Error> {
        check_region(&self.image(id)?.descriptor, region)?;
        let fetched = self.fetch(id);
        let image = self.store.images.get_mut(id).ok_or(NO_SUCH_OBJECT)?;
        if let Err(cause) = fetched.and(image.condition.check(region, Lacks::TEXELS)) {
            image.condition.note_reported();
            return Err(cause);
        }
        Ok(image)
    }

    /// As [`read_image`](Self::read_image), for `copy` to write `range` of a buffer from it.
    #[cfg(feature = "gles")]
    pub fn read_image_into(
        &mut self,
        id: ImageId,
        region: &Region,
        buffer: BufferId,
        range: Range<u32>,
        copy: &mut dyn FnMut(&Image, &mut [u8]),
    ) -> Result<(), Error> {
        self.read_image(id, region)?;
        self.map_buffer(buffer, range.clone(), Rest::Kept)?;
        let image = self.store.images.get(id).ok_or(NO_SUCH_OBJECT)?;
        let bytes = self.store.buffers.get_mut(buffer).ok_or(NO_SUCH_OBJECT)?.bytes_mut();
        copy(image, &mut bytes[range.start as usize..range.end as usize]);
        self.buffer_written(buffer, range, Rest::Kept)
    }

    /// Has `write` set every texel of `region`, and no other. It may take them from a buffer.
    pub fn write_image(
        &mut self,
        id: ImageId,
        region: &Region,
        write: &mut dyn FnMut(&mut Image, &Buffers),
    ) -> Result<(), Error> {
        self.make_writable(id, region)?;
        write(self.store.images.get_mut(id).ok_or(NO_SUCH_OBJECT)?, &self.store.buffers);
        self.image_written(id, region)
    }

    /// Copies `from` to the equally large `to` of another image, whose texels have the same size. Lost work stays lost.
    #[cfg(feature = "gles")]
    pub fn copy_image(&mut self, source: ImageId, from: &Region, target: ImageId, to: &Region) -> Result<(), Error> {
        let descriptor = self.image(source)?.descriptor;
        check_region(&descriptor, from)?;
        let is_alike = (from.width, from.height, from.layers) == (to.width, to.height, to.layers)
            && descriptor.format.bytes() == self.image(target)?.descriptor.format.bytes();
        if source == target || !is_alike {
            return Err(Error::Invalid("a copy needs two images, and regions of one size"));
        }
        self.fetch(source)?;
        self.make_writable(target, to)?;
        self.copy_texels(source, from, target, to)?;
        let soundness = self.image(source)?.condition.check(from, Lacks::TEXELS);
        self.image_written(target, to)?;
        if let (Err(cause), Some(image)) = (soundness, self.store.images.get_mut(target)) {
            (to.layer..to.layer + to.layers).for_each(|layer| image.condition.spoil(to.level, layer, cause));
        }
        Ok(())
    }

    /// Out of line, since an image is too large to lie under the frames of a draw.
    #[cfg(feature = "gles")]
    #[inline(never)]
    fn copy_texels(&mut self, source: ImageId, from: &Region, target: ImageId, to: &Region) -> Result<(), Error> {
        let mut lent = self.store.images.place(target).and_then(Option::take).ok_or(NO_SUCH_OBJECT)?;
        if let Some(image) = self.store.images.get(source) {
            for (row, place) in image.rows(*from).zip(lent.rows(*to)) {
                lent.bytes_mut()[place].copy_from_slice(&image.bytes()[row]);
            }
        }
        *self.store.images.place(target).ok_or(NO_SUCH_OBJECT)? = Some(lent);
        Ok(())
    }

    /// Makes each of `levels`, which start at 1 or later, from the one before.
    pub fn generate_mipmaps(&mut self, id: ImageId, levels: Range<u32>) -> Result<(), Error> {
        let descriptor = self.image(id)?.descriptor;
        if levels.is_empty() {
            return Ok(());
        }
        check_region(&descriptor, &descriptor.level(levels.end - 1))?;
        self.read_image(id, &descriptor.level(levels.start.wrapping_sub(1)))?;
        self.make_writable(id, &descriptor.level(levels.start))?;
        let _mode = DefaultFloatMode::enter();
        let platform = self.platform();
        mipmap::generate(platform, self.store.images.get_mut(id).ok_or(NO_SUCH_OBJECT)?, levels.clone());
        levels.into_iter().try_for_each(|level| self.image_written(id, &descriptor.level(level)))
    }

    /// Shows an image in `Bgra8` or `Bgrx8` on the GPU's first display, with its last row on top.
    pub fn present(&mut self, id: ImageId) -> Result<(), Error> {
        let whole = self.image(id)?.descriptor.level(0);
        if self.backend() == BackendKind::Mock {
            return Err(Error::Invalid("the mock back end shows nothing"));
        }
        if self.kind == BackendKind::Virgl
            && self.image(id)?.condition.is_sound()
            && let Some(result) = self.run_on_gpu(&|session, store| session.present(store, id))
        {
            return result;
        }
        self.read_image(id, &whole)?;
        self.adapter.present_pixels(self.image(id)?)
    }

    /// Takes an image out, with all that was drawn into it, for another device to import. Its id stays, empty, until
    /// [`return_image`](Self::return_image).
    pub fn lend_image(&mut self, id: ImageId) -> Result<Image, Error> {
        if self.backend() != BackendKind::VirglLost {
            self.fetch(id)?;
        }
        self.draw_waiting();
        self.forget(Object::Image(id));
        self.store.images.place(id).and_then(Option::take).ok_or(NO_SUCH_OBJECT)
    }

    pub fn return_image(&mut self, id: ImageId, mut image: Image) {
        image.used_by = Batch::NEVER;
        if let Some(place) = self.store.images.place(id) {
            *place = Some(image);
        }
    }

    /// Takes an image out for good. What cannot be fetched from the GPU counts as lost.
    pub fn export_image(&mut self, id: ImageId) -> Option<Image> {
        let fetched = self.fetch(id);
        self.draw_waiting();
        self.forget(Object::Image(id));
        let mut image = self.store.images.remove(id)?;
        if let Err(cause) = fetched {
            blank_unfetched(&mut image, cause);
        }
        Some(image)
    }

    /// Takes the image of another device, whose quota it stays in. On failure it is left in `image`.
    pub fn import_image(&mut self, image: &mut Option<Image>) -> Result<ImageId, Error> {
        self.store.images.reserve()?;
        let mut image = image.take().ok_or(NO_SUCH_OBJECT)?;
        image.used_by = Batch::NEVER;
        Ok(self.store.images.add(image)?)
    }

    /// Brings the store's texels up to date.
    pub(super) fn fetch(&mut self, id: ImageId) -> Result<(), Error> {
        self.run(&|backend, store| backend.fetch(store, id))?;
        self.store.images.get_mut(id).ok_or(NO_SUCH_OBJECT)?.condition.fetched();
        Ok(())
    }

    /// Sees to it that `region` can be written without harm to earlier draws.
    fn make_writable(&mut self, id: ImageId, region: &Region) -> Result<(), Error> {
        check_region(&self.image(id)?.descriptor, region)?;
        self.run_unless_lost(&|backend, store| backend.settle(store, id))?;
        if Some(self.image(id)?.used_by) == self.waiting_batch() && self.rename_image(id, region).is_none() {
            self.draw_waiting();
        }
        Ok(())
    }

    /// Moves an image on to a new version, if that pays and there is room for one.
    #[inline(never)]
    fn rename_image(&mut self, id: ImageId, region: &Region) -> Option<()> {
        self.reclaim();
        let old = self.store.images.get(id).filter(|old| old.condition.is_sound() && old.samples == Samples::One)?;
        let descriptor = old.descriptor;
        let bytes = old.bytes().len();
        let replaces_all = descriptor.levels == 1 && *region == descriptor.level(0);
        if !(replaces_all || bytes <= SMALL_BYTES) || !self.can_retire(bytes) {
            return None;
        }
        let mut new = self.versions.image(descriptor).ok()?;
        if !replaces_all {
            new.bytes_mut().copy_from_slice(self.store.images.get(id)?.bytes());
        }
        let old = self.store.images.rename(id, new).ok()??;
        self.retire(Retired::Image(old), bytes);
        Some(())
    }

    fn image_written(&mut self, id: ImageId, region: &Region) -> Result<(), Error> {
        #[cfg(feature = "gles")]
        self.snapshots.note_changed(id);
        let image = self.store.images.get_mut(id).ok_or(NO_SUCH_OBJECT)?;
        let whole = image.descriptor.level(region.level);
        if (region.width, region.height) == (whole.width, whole.height) {
            for layer in region.layer..region.layer + region.layers {
                image.condition.set(region.level, layer, Lacks::all(), false);
            }
        }
        self.run_unless_lost(&|backend, store| backend.image_written(store, id, *region))
    }
}
