//! `VirtioGpu` against a device that reads its queue as the virtio specification lays it out.
//!
//! Of VirGL's commands it runs only the canary's write. The test kernel is where this driver draws.

#![allow(unsafe_code)]

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use chrisgfx::Limits;
use chrisgfx::gfx3d::{BackendKind, Clear, Mode};
use chrisgfx::platform::Host;
use chrisgfx::virgl::*;
use virtio_drivers::transport::{DeviceStatus, DeviceType, InterruptStatus, Transport};
use virtio_drivers::{PAGE_SIZE, PhysAddr};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use crate::fake::{BLOCKS, Heap, capset, memory};
use crate::faults::{Subject, fail_each_request_of_a_frame, fail_each_request_of_the_boot};
use crate::probe::{Fault, INLINE_WRITE, Schedule, commands};
use crate::rig::*;

/// The guest's memory at `address`, which must lie in a live DMA block.
fn guest<'m>(address: PhysAddr, bytes: usize) -> &'m mut [u8] {
    let holds = |(&start, &count): (&u64, &usize)| {
        start <= address && address + bytes as u64 <= start + (count * PAGE_SIZE) as u64
    };
    assert!(BLOCKS.with_borrow(|blocks| blocks.iter().any(holds)), "the device was given memory that is not for DMA");
    // SAFETY: the block is live, and the driver waits while the device works.
    unsafe { std::slice::from_raw_parts_mut(memory(address), bytes) }
}

fn read<T: FromBytes>(address: PhysAddr) -> T {
    T::read_from_bytes(guest(address, size_of::<T>())).unwrap()
}

fn write<T: IntoBytes + Immutable>(address: PhysAddr, value: T) {
    guest(address, size_of::<T>()).copy_from_slice(value.as_bytes());
}

#[derive(Default)]
struct Resource {
    backing: PhysAddr,
    /// The first word of a buffer, or the pixels of a picture.
    words: Vec<u32>,
}

#[derive(Default)]
struct Model {
    lacks_virgl: bool,
    ignores_resets: bool,
    schedule: Schedule,
    status: DeviceStatus,
    /// Its size, and its descriptors, available ring and used ring.
    queue: Option<(u16, [PhysAddr; 3])>,
    has_cursor_queue: bool,
    /// How many more notifications it takes for a fence to be seen, as under QEMU with a real GPU.
    slow_fences: u32,
    reminders: u32,
    served: u16,
    contexts: HashSet<u32>,
    dead: bool,
    resources: HashMap<u32, Resource>,
    scanout: u32,
    screen: Vec<u32>,
    /// The contexts and resources that the last reset swept away.
    swept: usize,
}

impl Model {
    fn serve(&mut self) {
        let (size, [descriptors, available, used]) = self.queue.unwrap();
        assert!(self.status.contains(DeviceStatus::DRIVER_OK));
        // As crosvm does.
        if !self.has_cursor_queue {
            self.status |= DeviceStatus::DEVICE_NEEDS_RESET;
        }
        let is_stuck = self.schedule.unanswered > 0 || self.status.contains(DeviceStatus::DEVICE_NEEDS_RESET);
        if is_stuck || read::<u16>(available + 2) == self.served {
            return;
        }
        let slot = u64::from(self.served % size);
        let head: u16 = read(available + 4 + 2 * slot);
        let buffer = |index: u16, wanted_flags: u16| {
            let at = descriptors + 16 * u64::from(index);
            assert_eq!(read::<u16>(at + 12), wanted_flags);
            (guest(read(at), read::<u32>(at + 8) as usize), read::<u16>(at + 14))
        };
        let (has_next, device_writes) = (1, 2);
        let (request, next) = buffer(head, has_next);
        let (request, (reply, _)) = (<[u32]>::ref_from_bytes(request).unwrap(), buffer(next, device_writes));

        let (header, fields) = request.split_at(6);
        let is_fenced = header[1] == 1;
        assert!(is_fenced || !matches!(header[0], 0x105 | 0x205 | 0x206), "this transfer may be answered early");
        if is_fenced && self.reminders < self.slow_fences {
            self.reminders += 1;
            return;
        }
        self.reminders = 0;
        let fault = self.schedule.next();
        if fault == Some(Fault::Silence) {
            return;
        }
        self.dead |= fault == Some(Fault::DeadContext) && !self.contexts.is_empty();
        let (kind, data) =
            if fault == Some(Fault::Error) { (0x1200, vec![]) } else { self.run(header[0], header[4], fields) };
        let mut words = [&[kind], &header[1..], &data].concat();
        let mut entry = [head.into(), size_of_val(&*words) as u32];
        if fault == Some(Fault::Garbage) {
            match self.served % 4 {
                0 => words.iter_mut().zip(0..).for_each(|(word, number)| *word = noise(number)),
                1 => entry[0] = 77,
                2 => entry[1] = 3,
                _ => entry[1] = u32::MAX,
            }
        }
        reply[..size_of_val(&*words)].copy_from_slice(words.as_bytes());
        write(used + 4 + 8 * slot, entry);
        self.served += 1;
        write(used + 2, self.served);
    }

    /// The type and the data of the reply. A request of the wrong length matches no arm.
    fn run(&mut self, kind: u32, context: u32, fields: &[u32]) -> (u32, Vec<u32>) {
        assert!(kind <= 0x200 || self.contexts.contains(&context) || kind == 0x204);
        match (kind, fields) {
            (0x100, []) => return (0x1101, [&[0, 0, 1280, 800, 1][..], &[0; 91]].concat()),
            (0x108, &[index, 0]) => return (0x1102, vec![[1, 4, 2][index as usize], 2, 1376, 0]),
            (0x109, [2, 2]) => return (0x1103, capset().into()),
            (0x101, &[id, 2, _, _]) | (0x204, &[id, _, _, _, _, _, _, _, _, _, _, 0]) => {
                assert!(self.resources.insert(id, Resource::default()).is_none());
            }
            (0x102, [id, 0]) => assert!(self.resources.remove(id).is_some() && self.scanout != *id),
            (0x103, &[0, 0, _, _, 0, id]) => self.scanout = id,
            (0x104, [0, 0, _, _, id, 0]) => self.screen.clone_from(&self.resources[id].words),
            (0x105, [0, 0, width, height, 0, 0, id, 0]) => {
                let picture = self.resources.get_mut(id).unwrap();
                picture.words =
                    <[u32]>::ref_from_bytes(guest(picture.backing, (4 * width * height) as usize)).unwrap().into();
            }
            (0x106, &[id, 1, low, high, _, 0]) => {
                self.resources.get_mut(&id).unwrap().backing = zerocopy::transmute!([low, high])
            }
            (0x200, [_, 0, name @ ..]) if name.len() == 16 => {
                self.contexts.insert(context);
                self.dead = false;
            }
            (0x201, []) => _ = self.contexts.remove(&context),
            (0x202 | 0x203, [id, 0]) | (0x205, [_, _, _, _, _, 1, 0, 0, id, _, _, 0]) => {
                assert!(self.resources.contains_key(id))
            }
            (0x206, [_, _, _, _, _, 1, 0, 0, id, _, _, 0]) => {
                if let (Some(&word), false) = (self.resources[id].words.first(), self.dead) {
                    write(self.resources[id].backing, word);
                }
            }
            (0x207, [bytes, 0, stream @ ..]) if *bytes as usize == size_of_val(stream) => {
                for command in commands(stream) {
                    if let (INLINE_WRITE, &[id, _, _, _, _, 0, _, _, 4, _, _, word]) = command {
                        self.resources.get_mut(&id).unwrap().words = vec![word];
                    }
                }
            }
            _ => panic!("a malformed request: {kind:#x} {fields:?}"),
        }
        (0x1100, vec![])
    }
}

#[derive(Clone, Default)]
struct Device(Arc<Mutex<Model>>);

impl Device {
    fn model(&self) -> MutexGuard<'_, Model> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Transport for Device {
    fn device_type(&self) -> DeviceType {
        DeviceType::GPU
    }

    fn read_device_features(&mut self) -> u64 {
        let (version_1, access_platform) = (1 << 32, 1 << 33);
        version_1 | access_platform | u64::from(!self.model().lacks_virgl)
    }

    fn write_driver_features(&mut self, features: u64) {
        assert_eq!(features, self.read_device_features());
    }

    fn max_queue_size(&mut self, _: u16) -> u32 {
        64
    }

    fn notify(&mut self, _: u16) {
        self.model().serve();
    }

    fn get_status(&self) -> DeviceStatus {
        self.model().status
    }

    fn set_status(&mut self, status: DeviceStatus) {
        let model = &mut *self.model();
        if status.is_empty() {
            if model.ignores_resets {
                return;
            }
            model.swept = model.contexts.drain().count() + model.resources.drain().count();
            model.queue = None;
            model.has_cursor_queue = false;
            model.served = 0;
        }
        model.status = status;
    }

    fn set_guest_page_size(&mut self, _: u32) {}

    fn requires_legacy_layout(&self) -> bool {
        false
    }

    fn queue_set(&mut self, index: u16, size: u32, descriptors: PhysAddr, available: PhysAddr, used: PhysAddr) {
        match index {
            0 => self.model().queue = Some((size as u16, [descriptors, available, used])),
            _ => self.model().has_cursor_queue = true,
        }
    }

    fn queue_unset(&mut self, _: u16) {}

    fn queue_used(&mut self, index: u16) -> bool {
        if index == 0 { self.model().queue.is_some() } else { self.model().has_cursor_queue }
    }

    fn ack_interrupt(&mut self) -> InterruptStatus {
        InterruptStatus::empty()
    }

    fn read_config_generation(&self) -> u32 {
        0
    }

    fn read_config_space<T: FromBytes + IntoBytes>(&self, offset: usize) -> virtio_drivers::Result<T> {
        let (scanouts, capsets) = (1_u32, 3);
        Ok(T::read_from_prefix(&[0, 0, scanouts, capsets].as_bytes()[offset..]).unwrap().0)
    }

    fn write_config_space<T: IntoBytes + Immutable>(&mut self, _: usize, _: T) -> virtio_drivers::Result<()> {
        Err(virtio_drivers::Error::Unsupported)
    }
}

impl Subject for Device {
    const DRAWS: bool = false;

    fn new() -> Option<Self> {
        Some(Self::default())
    }

    fn with_gpu(&self, work: impl FnOnce(&'static mut dyn Gpu)) {
        let mut gpu = VirtioGpu::<Heap, _>::new(Host::shared(), self.clone()).unwrap();
        gpu.set_deadline(Duration::from_millis(2));
        let gpu = Box::into_raw(Box::new(gpu));
        // SAFETY: every `work` here drops what it gave the reference to.
        unsafe {
            work(&mut *gpu);
            drop(Box::from_raw(gpu));
        }
    }

    fn schedule<T>(&self, look: impl FnOnce(&mut Schedule) -> T) -> T {
        look(&mut self.model().schedule)
    }

    fn assert_clean(&self, fault: Fault) {
        // SAFETY: `with_gpu` has dropped the driver.
        let (model, blocks) = (self.model(), unsafe { Heap::sweep() });
        assert!(model.schedule.unanswered <= 1, "a silent device was waited for again");
        assert_eq!(model.queue, None);
        if matches!(fault, Fault::Garbage | Fault::Silence) {
            assert!(blocks <= 1, "more than the staging block was given up");
        } else {
            assert_eq!((blocks, model.swept), (0, 0), "something leaked");
        }
    }
}

#[test]
fn auto_goes_on_in_software() {
    fail_each_request_of_a_frame::<Device>(Mode::Auto);
}

#[test]
fn forced_virgl_reports_the_loss() {
    fail_each_request_of_a_frame::<Device>(Mode::Virgl);
}

#[test]
fn a_failed_boot_leaves_nothing_behind() {
    fail_each_request_of_the_boot::<Device>();
}

#[test]
fn software_frames_reach_a_plain_device() {
    let device = Device::default();
    device.model().lacks_virgl = true;
    device.with_gpu(|gpu| {
        let mut rig = Rig::new(Host::shared(), &Limits::GENERAL, Mode::Auto, Some(gpu));
        assert_eq!((rig.gfx.backend(), rig.gfx.stats().degraded), (BackendKind::Software, false));
        rig.shade(COLORED_VERTEX, COLORED_FRAGMENT);
        let (pixels, target) = (rig.frame(|rig| rig.draw_once(&COLORED, &TRIANGLE)), rig.target);
        rig.client().present(target).unwrap();
        assert!(device.model().screen == pixels);
        rig.client().resize_target(target, 3, 2).unwrap();
        rig.client().present(target).unwrap();
        assert_eq!(device.model().screen, [0; 16 * 16]);
        rig.gfx.present_primary().unwrap();
        assert_eq!(device.model().scanout, 0);
    });
    device.assert_clean(Fault::Error);
}

#[test]
fn a_device_that_polls_fences_when_notified_is_notified_again() {
    let device = Device::default();
    device.model().slow_fences = 3;
    let mut gpu = VirtioGpu::<Heap, _>::new(Host::shared(), device).unwrap();
    let context = gpu.create_context().unwrap();
    assert_eq!(gpu.submit(context, &[0], true), Ok(()));
    assert_eq!(gpu.display_size(), Ok((1280, 800)));
}

#[test]
fn a_device_that_needs_a_reset_is_not_waited_for() {
    let device = Device::default();
    let mut gpu = VirtioGpu::<Heap, _>::new(Host::shared(), device.clone()).unwrap();
    device.model().status |= DeviceStatus::DEVICE_NEEDS_RESET;
    assert_eq!(gpu.create_context(), Err(GpuError::NeedsReset));
}

#[test]
fn a_device_that_does_not_reset_keeps_its_memory() {
    let device = Device::default();
    device.with_gpu(|gpu| {
        let mut rig = Rig::new(Host::shared(), &Limits::GENERAL, Mode::Auto, Some(gpu));
        device.schedule(|schedule| schedule.plan = Some((schedule.requests, Fault::Silence)));
        device.model().ignores_resets = true;
        rig.begin(rig.target);
        rig.clear(Clear::all(BACKGROUND));
        let (mut client, context) = rig.parts();
        assert!(client.end(context).is_err());
    });
    let (rings, mailbox, staging) = (4, 1, 1);
    // SAFETY: `with_gpu` has dropped the driver.
    assert_eq!(unsafe { Heap::sweep() }, rings + mailbox + staging);
}
