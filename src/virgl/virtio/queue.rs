//! The control queue: one request at a time, each with a deadline.

use core::mem::ManuallyDrop;
use core::ptr::NonNull;
use core::sync::atomic::{Ordering, fence};
use core::time::Duration;

use virtio_drivers::queue::VirtQueue;
use virtio_drivers::transport::{DeviceStatus, Transport};
use virtio_drivers::{BufferDirection, Hal, PAGE_SIZE};

use crate::platform::Platform;
use crate::virgl::{Dma, GpuError, Stopwatch};

const CONTROL_QUEUE: u16 = 0;
const CURSOR_QUEUE: u16 = 1;
/// A request and its reply take a descriptor each.
const DESCRIPTORS: usize = 2;
const REQUEST_BYTES: usize = 16384;
const REPLY_BYTES: usize = PAGE_SIZE;

/// QEMU looks at its fences when it is notified, and otherwise only every 10 ms. So a wait notifies again after this
/// long, or after an eighth of its time so far.
const REMINDER: Duration = Duration::from_micros(50);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub(super) struct Features: u64 {
        const VIRGL = 1;
        const VERSION_1 = 1 << 32;
        /// Addresses may pass through an IOMMU. Those of `Hal` are the device's in any case.
        const ACCESS_PLATFORM = 1 << 33;
    }
}

pub(super) fn allocate<H: Hal>(bytes: usize) -> Result<Dma, GpuError> {
    let pages = bytes.div_ceil(PAGE_SIZE).max(1);
    match H::dma_alloc(pages, BufferDirection::Both) {
        (0, _) => Err(GpuError::Exhausted),
        // SAFETY: `Hal` promises that many zeroed pages, for us alone.
        (physical, start) => Ok(unsafe { Dma::new(NonNull::slice_from_raw_parts(start, pages * PAGE_SIZE), physical) }),
    }
}

/// # Safety
///
/// The block came from `allocate::<H>`, and neither we nor the device use it again.
pub(super) unsafe fn free<H: Hal>(dma: &Dma) {
    // SAFETY: these are the values of `dma_alloc`.
    unsafe { H::dma_dealloc(dma.id(), dma.memory().cast(), dma.memory().len() / PAGE_SIZE) };
}

pub(super) struct Queue<H: Hal, T: Transport> {
    platform: &'static dyn Platform,
    pub deadline: Duration,
    pub features: Features,
    /// Dropped only once the device has reset, for a transport may wait for that without a deadline.
    pub transport: ManuallyDrop<T>,
    /// The device reaches both rings and the mailbox until it has reset.
    control: Option<VirtQueue<H, DESCRIPTORS>>,
    /// It carries nothing, but crosvm does not start without it.
    cursor: Option<VirtQueue<H, DESCRIPTORS>>,
    /// A request, and then its reply. The caller's memory may be anywhere, and may not outlive a missed deadline.
    mailbox: Dma,
    /// Why the device is asked no more. It may still hold the mailbox.
    pub failure: Option<GpuError>,
}

impl<H: Hal, T: Transport> Queue<H, T> {
    pub fn new(platform: &'static dyn Platform, transport: T, deadline: Duration) -> Result<Self, GpuError> {
        let mut queue = Self {
            platform,
            deadline,
            features: Features::empty(),
            transport: ManuallyDrop::new(transport),
            control: None,
            cursor: None,
            mailbox: Dma::empty(),
            failure: None,
        };
        if !queue.reset() {
            return Err(GpuError::Timeout);
        }
        queue.mailbox = allocate::<H>(REQUEST_BYTES + REPLY_BYTES)?;
        let transport = &mut *queue.transport;
        queue.features = transport.begin_init(Features::all());
        if !transport.get_status().contains(DeviceStatus::FEATURES_OK) {
            return Err(GpuError::Unsupported);
        }
        queue.control = Some(Self::ring(transport, CONTROL_QUEUE)?);
        if transport.max_queue_size(CURSOR_QUEUE) > 0 {
            queue.cursor = Some(Self::ring(transport, CURSOR_QUEUE)?);
        }
        transport.finish_init();
        Ok(queue)
    }

    fn ring(transport: &mut T, index: u16) -> Result<VirtQueue<H, DESCRIPTORS>, GpuError> {
        let mut ring = VirtQueue::new(transport, index, false, false).map_err(|error| match error {
            virtio_drivers::Error::DmaError => GpuError::Exhausted,
            _ => GpuError::Unsupported,
        })?;
        // We poll.
        ring.set_dev_notify(false);
        Ok(ring)
    }

    fn reset(&mut self) -> bool {
        self.transport.set_status(DeviceStatus::empty());
        let mut watch = Stopwatch::start(self.platform);
        while !self.transport.get_status().is_empty() {
            if watch.elapsed() > self.deadline {
                return false;
            }
            watch.relax();
        }
        true
    }

    /// Sends `parts` as one request, and returns what the device wrote in reply.
    pub fn exchange(&mut self, parts: &[&[u8]]) -> Result<&[u8], GpuError> {
        let (None, Some(ring)) = (self.failure, &mut self.control) else {
            return Err(self.failure.unwrap_or(GpuError::Unsupported));
        };
        let (request, reply) = self.mailbox.bytes().split_at_mut(REQUEST_BYTES);
        let mut length = 0;
        for part in parts {
            request.get_mut(length..length + part.len()).ok_or(GpuError::Unsupported)?.copy_from_slice(part);
            length += part.len();
        }
        let request = &request[..length];
        // SAFETY: the mailbox is left alone until `pop_used` succeeds, or else for ever.
        let token = unsafe { ring.add(&[request], &mut [&mut *reply]) }.or(Err(GpuError::Exhausted))?;
        // The device must see the request before we look at whether it wants to be told.
        fence(Ordering::SeqCst);
        if ring.should_notify() {
            self.transport.notify(CONTROL_QUEUE);
        }
        let answered = Self::await_reply(ring, &mut self.transport, Stopwatch::start(self.platform), self.deadline);
        let written = answered.and_then(|()| {
            // SAFETY: these are the buffers of `token`.
            unsafe { ring.pop_used(token, &[request], &mut [&mut *reply]) }.or(Err(GpuError::Garbled))
        });
        let reply = written.and_then(|written| reply.get(..written as usize).ok_or(GpuError::Garbled));
        self.failure = reply.err();
        reply
    }

    fn await_reply(
        ring: &VirtQueue<H, DESCRIPTORS>,
        transport: &mut T,
        mut watch: Stopwatch,
        deadline: Duration,
    ) -> Result<(), GpuError> {
        let mut next_reminder = REMINDER;
        while !ring.can_pop() {
            let waited = watch.elapsed();
            if waited > deadline {
                return Err(GpuError::Timeout);
            }
            if waited >= next_reminder {
                if transport.get_status().contains(DeviceStatus::DEVICE_NEEDS_RESET) {
                    return Err(GpuError::NeedsReset);
                }
                transport.notify(CONTROL_QUEUE);
                next_reminder = waited + REMINDER.max(waited / 8);
            }
            watch.relax();
        }
        Ok(())
    }
}

impl<H: Hal, T: Transport> Drop for Queue<H, T> {
    fn drop(&mut self) {
        if !self.reset() {
            log::warn!("virtio-gpu does not reset, so its queue is given up");
            core::mem::forget(self.control.take());
            core::mem::forget(self.cursor.take());
            return;
        }
        // SAFETY: a device that has reset touches no memory, and the queue ends here.
        unsafe {
            ManuallyDrop::drop(&mut self.transport);
            if !self.mailbox.memory().is_empty() {
                free::<H>(&self.mailbox);
            }
        }
    }
}
