//! Writing and destroying what waiting draws still read.
//!
//! The old contents *retire*: they stay until their batch is drawn, and then become spares for later versions. Past a
//! limit, or without memory, the batch is drawn at once instead.

use super::{BackendKind, Device, Error};
use crate::backend::{Backend, Batch, Buffer, BufferVersion, Image, ImageVersion, Object, TextureDescriptor, Usage};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::{DefaultFloatMode, Platform};

/// Up to here, copying an object costs less than drawing all that waits.
pub(super) const SMALL_BYTES: usize = 64 << 10;
/// What keeping anything counts for, besides its contents.
const OVERHEAD_BYTES: usize = 256;
/// How many of the newest spare images are looked at.
const IMAGES_SEARCHED: usize = 16;
/// More than one, since in OpenGL `glFinish`, each read and the swap all end a frame.
const IDLE_FRAMES: u8 = 8;

#[derive(Clone, Copy)]
pub(super) enum Retired {
    Buffer(BufferVersion),
    Image(ImageVersion),
    Destroyed(Object),
}

pub(super) struct Versions {
    /// The batch that all of `retired` waits for.
    batch: Batch,
    retired: HeapVec<Retired>,
    retired_bytes: usize,
    /// List `n` has buffers with room for at least two to the `n` bytes.
    spare_buffers: HeapVec<HeapVec<Buffer>>,
    spare_images: HeapVec<Image>,
    spare_bytes: usize,
    /// How many frames have ended since a spare was asked for.
    idle_frames: u8,
    revisions: u64,
}

impl Versions {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            batch: Batch::NEVER,
            retired: HeapVec::new(platform),
            retired_bytes: 0,
            spare_buffers: HeapVec::new(platform),
            spare_images: HeapVec::new(platform),
            spare_bytes: 0,
            idle_frames: 0,
            revisions: 0,
        }
    }

    pub fn next_revision(&mut self) -> u64 {
        self.revisions += 1;
        self.revisions
    }

    /// Frees the spares at the end of a frame, if the last few had no use for them.
    pub fn trim(&mut self) {
        self.idle_frames = self.idle_frames.saturating_add(1);
        if self.idle_frames > IDLE_FRAMES {
            self.free_spares();
        }
    }

    fn free_spares(&mut self) {
        self.spare_buffers.clear();
        self.spare_images.clear();
        self.spare_bytes = 0;
    }

    /// A buffer of `len` bytes, which may be any that this device has had.
    pub fn buffer(&mut self, len: u32, usage: Usage) -> Result<Buffer, OutOfMemory> {
        self.idle_frames = 0;
        let room = len.next_power_of_two();
        let mut buffer = match self.spare_buffers.get_mut(room.ilog2() as usize).and_then(HeapVec::pop) {
            Some(spare) => {
                self.spare_bytes -= spare.capacity() as usize + OVERHEAD_BYTES;
                spare
            }
            None => Buffer::new(self.retired.source(), room, usage)?,
        };
        buffer.set_len(len)?;
        buffer.usage = usage;
        buffer.read_by = Batch::NEVER;
        Ok(buffer)
    }

    /// An image with any texels that this device has had.
    pub fn image(&mut self, descriptor: TextureDescriptor) -> Result<Image, OutOfMemory> {
        self.idle_frames = 0;
        let spares = &mut self.spare_images;
        let mut newest = (0..spares.len()).rev().take(IMAGES_SEARCHED);
        let spare = newest.find(|&index| spares[index].descriptor == descriptor).and_then(|index| {
            let last = spares.len() - 1;
            spares.swap(index, last);
            spares.pop()
        });
        let Some(mut image) = spare else { return Image::new(spares.source(), descriptor) };
        self.spare_bytes -= image.bytes().len() + OVERHEAD_BYTES;
        image.used_by = Batch::NEVER;
        Ok(image)
    }

    fn keep_buffer(&mut self, buffer: Buffer, most_bytes: usize) {
        let bytes = buffer.capacity() as usize + OVERHEAD_BYTES;
        let Some(class) = buffer.capacity().checked_ilog2().map(|class| class as usize) else { return };
        let lists = &mut self.spare_buffers;
        let platform = lists.source();
        if self.spare_bytes + bytes <= most_bytes
            && lists.extend((lists.len()..=class).map(|_| HeapVec::new(platform))).is_ok()
            && lists[class].push(buffer).is_ok()
        {
            self.spare_bytes += bytes;
        }
    }

    fn keep_image(&mut self, image: Image, most_bytes: usize) {
        let bytes = image.bytes().len() + OVERHEAD_BYTES;
        if self.spare_bytes + bytes <= most_bytes && image.condition.is_sound() && self.spare_images.push(image).is_ok()
        {
            self.spare_bytes += bytes;
        }
    }
}

impl Device {
    /// The most that retired objects may hold, and spares again.
    pub(super) fn most_retired_bytes(&self) -> usize {
        (self.limits.frame_kib as usize).saturating_mul(1024)
    }

    /// Destroys `object`. Its id may come back for another.
    pub fn destroy(&mut self, object: Object) {
        self.reclaim();
        let waiting = self.waiting_batch();
        let needed_bytes = match object {
            Object::Buffer(id) => {
                self.store.buffers.get(id).filter(|it| Some(it.read_by) == waiting).map(|it| it.capacity() as usize)
            }
            Object::Image(id) => {
                self.store.images.get(id).filter(|it| Some(it.used_by) == waiting).map(|it| it.bytes().len())
            }
            Object::Program(_) => waiting.map(|_| SMALL_BYTES),
            Object::Context(_) | Object::Query(_) => waiting.map(|_| 0),
        };
        match needed_bytes {
            Some(bytes) if self.can_retire(bytes) => self.retire(Retired::Destroyed(object), bytes),
            Some(_) => {
                self.draw_waiting();
                self.release(object);
            }
            None => self.release(object),
        }
    }

    /// Takes `object`, if it exists, from the back end and the store. A loss on the way shows in the next frame.
    pub(super) fn release(&mut self, object: Object) {
        if self.store.contains(object) {
            self.forget(object);
            self.store.remove(object);
        }
    }

    /// Has the back end drop what it has derived from `object`.
    pub(super) fn forget(&mut self, object: Object) {
        #[cfg(feature = "gles")]
        if let Object::Image(id) = object {
            self.snapshots.note_changed(id);
        }
        // Beside a GPU, software still captures vertices.
        let in_software = self.soft.as_mut().map(|soft| soft.release(&mut self.store, object));
        let on_gpu = match self.kind {
            BackendKind::Virgl => self.run_on_gpu(&|session, store| session.release(store, object)),
            BackendKind::Software | BackendKind::VirglLost | BackendKind::Mock => None,
        };
        for error in [in_software, on_gpu].into_iter().flatten().filter_map(Result::err) {
            log::warn!("an object was not released in full: {error}");
        }
    }

    /// Whether the next [`retire`](Self::retire) of so many bytes is within the limit, and has its place.
    pub(super) fn can_retire(&mut self, bytes: usize) -> bool {
        self.versions.retired_bytes + bytes + OVERHEAD_BYTES <= self.most_retired_bytes()
            && self.versions.retired.reserve(1).is_ok()
    }

    /// Keeps something for the waiting batch, after [`can_retire`](Self::can_retire).
    pub(super) fn retire(&mut self, retired: Retired, bytes: usize) {
        self.versions.batch = self.waiting_batch().unwrap_or(Batch::NEVER);
        self.versions.retired_bytes += bytes + OVERHEAD_BYTES;
        if self.versions.retired.push(retired).is_err() {
            self.draw_waiting();
            self.free(retired);
        }
    }

    /// Frees what was kept for a batch that is drawn by now.
    #[inline]
    pub(super) fn reclaim(&mut self) {
        if !self.versions.retired.is_empty() && self.waiting_batch() != Some(self.versions.batch) {
            self.free_retired();
        }
    }

    #[inline(never)]
    fn free_retired(&mut self) {
        self.versions.retired_bytes = 0;
        while let Some(retired) = self.versions.retired.pop() {
            self.free(retired);
        }
    }

    /// Frees what no draw needs any more.
    pub(super) fn free(&mut self, retired: Retired) {
        let most_bytes = self.most_retired_bytes();
        match retired {
            Retired::Buffer(version) => {
                if let Some(buffer) = self.store.buffers.free(version) {
                    self.versions.keep_buffer(buffer, most_bytes);
                }
            }
            Retired::Image(version) => {
                if let Some(soft) = &mut self.soft {
                    soft.forget(version);
                }
                if let Some(image) = self.store.images.free(version) {
                    self.versions.keep_image(image, most_bytes);
                }
            }
            Retired::Destroyed(object) => self.release(object),
        }
    }

    /// Draws all that waits in software, after which every object is idle.
    pub fn draw_waiting(&mut self) {
        let _mode = DefaultFloatMode::enter();
        if let Some(soft) = &mut self.soft {
            soft.flush(&mut self.store);
        }
        self.reclaim();
    }

    /// Runs `allocate`, and if memory is short, once more after freeing all that is merely kept.
    pub(super) fn with_room<T>(&mut self, allocate: impl Fn(&mut Self) -> Result<T, OutOfMemory>) -> Result<T, Error> {
        self.reclaim();
        if let Ok(done) = allocate(self) {
            return Ok(done);
        }
        self.leave_software_if_idle();
        self.versions.free_spares();
        Ok(allocate(self)?)
    }

    /// Frame memory and derived copies are made again on demand, but an open frame keeps its budget.
    fn leave_software_if_idle(&mut self) {
        self.draw_waiting();
        if !self.store.contexts.values_mut().any(|frame| frame.is_open) {
            self.leave_software();
        } else if let Some(soft) = &mut self.soft {
            soft.release_memory();
        }
    }
}
