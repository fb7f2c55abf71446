//! A virtio-gpu device that answers well, except where the input has it do otherwise.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use chrisgfx::gfx3d::{BackendKind, Gfx3d, Mode};
use chrisgfx::platform::{Host, Platform};
use chrisgfx::virgl::VirtioGpu;
use virtio_drivers::PhysAddr;
use virtio_drivers::transport::{DeviceStatus, DeviceType, InterruptStatus, Transport};
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::fake::{Heap, capset, memory};
use super::input::Input;
use super::{pipeline, shaders, small};

/// Gives whether VirGL drew a frame and was not lost.
pub fn run(input: &[u8]) -> bool {
    let mut input = Input::new(input);
    let modes = [(); 2].map(|()| input.pick(&[Mode::Auto, Mode::Virgl]));
    let device = Device { input, ..Device::default() };
    let drew = VirtioGpu::<Heap, _>::new(&Hurried, device).is_ok_and(|gpu| {
        let gpu = Box::into_raw(Box::new(gpu));
        let mut gfx = Gfx3d::new(&Hurried, &small(Default::default())).unwrap();
        // SAFETY: `gfx` is dropped before the box.
        gfx.attach_gpu(unsafe { &mut *gpu }).unwrap();
        let drew = modes.map(|mode| {
            let drew = gfx.boot(mode).is_ok() && pipeline::draw(&mut gfx, &shaders::TEXTURED).is_ok();
            drew && gfx.backend() == BackendKind::Virgl
        });
        _ = gfx.present_primary();
        gfx.boot(Mode::Software).unwrap();
        pipeline::draw(&mut gfx, &shaders::TEXTURED).expect("software goes on after any device");
        drop(gfx);
        // SAFETY: nothing refers to it any more.
        drop(unsafe { Box::from_raw(gpu) });
        drew.contains(&true)
    });
    // What a failed device may still write is never given back.
    // SAFETY: the device is gone.
    unsafe { Heap::sweep() };
    drew
}

/// A platform on which every deadline passes within a few polls.
struct Hurried;

// SAFETY: it only passes on what `Host` gives.
unsafe impl Platform for Hurried {
    fn allocate(&self, bytes: usize) -> Option<NonNull<u8>> {
        Host::shared().allocate(bytes)
    }

    unsafe fn release(&self, block: NonNull<u8>, bytes: usize) {
        // SAFETY: the block came from there.
        unsafe { Host::shared().release(block, bytes) }
    }

    fn nanoseconds(&self) -> Option<u64> {
        static NOW: AtomicU64 = AtomicU64::new(0);
        Some(NOW.fetch_add(5_000_000_000, Ordering::Relaxed))
    }
}

/// The resource and the value of the canary in a stream of commands, whose framing must be sound.
pub fn canary(mut stream: &[u32]) -> Option<(u32, u32)> {
    const INLINE_WRITE: u32 = 9;
    let mut canary = None;
    while let Some(&header) = stream.split_off_first() {
        let command = stream.split_off(..header as usize >> 16).expect("a command is cut short");
        if let (INLINE_WRITE, &[resource, _, _, _, _, 0, _, _, 4, _, _, value]) = (header & 0xff, command) {
            canary = Some((resource, value));
        }
    }
    canary
}

#[derive(FromBytes, Clone, Copy)]
#[repr(C)]
struct Descriptor {
    address: PhysAddr,
    bytes: u32,
    _flags: u16,
    next: u16,
}

#[derive(Default)]
struct Device {
    input: Input,
    status: DeviceStatus,
    /// Its size, and its descriptors, available ring and used ring.
    queue: (u16, [PhysAddr; 3]),
    served: u16,
    capsets: u32,
    backings: HashMap<u32, PhysAddr>,
    canary: (u32, u32),
}

impl Device {
    /// `good`, unless the input wants something else.
    fn perhaps(&mut self, good: u32) -> u32 {
        if self.input.byte() < 248 { good } else { self.input.word(200) }
    }

    /// The reply to a request, header included.
    fn answer(&mut self, request: &[u32]) -> Vec<u32> {
        let (kind, data) = match (request[0], &request[6..]) {
            (0x108, _) => (0x1102, vec![self.perhaps(2), self.perhaps(2), 1376, 0]),
            (0x109, _) => {
                let mut capset = capset();
                for _ in 0..self.input.byte().saturating_sub(200) {
                    let word = usize::from(self.input.byte()) + self.input.pick(&[0, 88]);
                    capset[word] = self.input.word(200);
                }
                (0x1103, capset.into())
            }
            (kind, fields) => {
                self.carry_out(kind, fields);
                (0x1100, Vec::new())
            }
        };
        [&[kind], &request[1..6], &data].concat()
    }

    fn carry_out(&mut self, kind: u32, fields: &[u32]) {
        match (kind, fields) {
            (0x106, &[id, _, low, high, ..]) => _ = self.backings.insert(id, zerocopy::transmute!([low, high])),
            (0x206, &[.., id, _, _, _]) => {
                let word = self.perhaps(if id == self.canary.0 { self.canary.1 } else { !0 });
                // SAFETY: a backing outlives its resource. That it does is what the sanitizer checks here.
                self.backings.get(&id).inspect(|&&backing| unsafe { memory::<u32>(backing).write(word) });
            }
            (0x207, [_, _, stream @ ..]) => self.canary = canary(stream).unwrap_or(self.canary),
            _ => {}
        }
    }
}

impl Transport for Device {
    fn notify(&mut self, _: u16) {
        let (size, [descriptors, available, used]) = self.queue;
        let slot = usize::from(self.served % size);
        // SAFETY: the driver has put a request and room for its reply on the queue, and waits.
        let (head, request, room) = unsafe {
            let head = memory::<u16>(available).add(2 + slot).read();
            let request = memory::<Descriptor>(descriptors).add(head.into()).read();
            let room = memory::<Descriptor>(descriptors).add(request.next.into()).read();
            (head, std::slice::from_raw_parts(memory(request.address), request.bytes as usize / 4), room)
        };
        let mut reply = self.answer(request);
        let mut entry = [head.into(), size_of_val(&*reply) as u32];
        self.served = self.served.wrapping_add(1);
        match self.input.byte() {
            ..248 => {}
            248..251 => reply[0] = self.input.word(6).wrapping_add(0x1200),
            251 => reply[self.input.pick(&[0, 1, 2, 3, 4, 5])] = self.input.word(200),
            252 => entry[0] = self.input.word(4),
            253 => entry[1] = self.input.word(64),
            254 => self.served = self.input.word(200) as u16,
            255 => return,
        }
        // SAFETY: these are the places that a device may write.
        unsafe {
            memory::<u32>(room.address).copy_from(reply.as_ptr(), reply.len().min(room.bytes as usize / 4));
            memory::<[u32; 2]>(used + 4).add(slot).write(entry);
            memory::<u16>(used + 2).write(self.served);
        }
    }

    fn set_status(&mut self, status: DeviceStatus) {
        self.status = DeviceStatus::from_bits_retain(self.perhaps(status.bits()));
    }

    fn get_status(&self) -> DeviceStatus {
        self.status
    }

    fn read_device_features(&mut self) -> u64 {
        self.capsets = self.perhaps(2);
        u64::from(self.perhaps(1)) << 32 | u64::from(self.perhaps(1))
    }

    fn max_queue_size(&mut self, _: u16) -> u32 {
        self.perhaps(64)
    }

    fn queue_set(&mut self, index: u16, size: u32, descriptors: PhysAddr, available: PhysAddr, used: PhysAddr) {
        if index == 0 {
            self.queue = (size as u16, [descriptors, available, used]);
        }
    }

    fn queue_used(&mut self, _: u16) -> bool {
        self.perhaps(0) != 0
    }

    fn read_config_space<T: FromBytes + IntoBytes>(&self, _: usize) -> virtio_drivers::Result<T> {
        T::read_from_bytes(self.capsets.as_bytes()).or(Err(virtio_drivers::Error::ConfigSpaceTooSmall))
    }

    fn write_config_space<T: IntoBytes + Immutable>(&mut self, _: usize, _: T) -> virtio_drivers::Result<()> {
        Err(virtio_drivers::Error::Unsupported)
    }

    fn read_config_generation(&self) -> u32 {
        0
    }

    fn device_type(&self) -> DeviceType {
        DeviceType::GPU
    }

    fn requires_legacy_layout(&self) -> bool {
        false
    }

    fn ack_interrupt(&mut self) -> InterruptStatus {
        InterruptStatus::empty()
    }

    fn write_driver_features(&mut self, _: u64) {}

    fn set_guest_page_size(&mut self, _: u32) {}

    fn queue_unset(&mut self, _: u16) {}
}
