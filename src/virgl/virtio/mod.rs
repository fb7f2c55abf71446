//! A driver for virtio-gpu, over `virtio-drivers`.

#![allow(unsafe_code)]

mod pci;
mod queue;

use core::time::Duration;

use queue::{Features, Queue};
use virtio_drivers::Hal;
use virtio_drivers::transport::{DeviceType, Transport};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{ContextId, Direction, Dma, Gpu, GpuError, ResourceId, ResourceInfo, Transfer};
use crate::platform::Platform;

/// The type of a request or a reply.
#[derive(Clone, Copy, PartialEq, Eq, FromBytes, IntoBytes, Immutable)]
#[repr(transparent)]
struct Kind(u32);

impl Kind {
    const GET_DISPLAY_INFO: Self = Self(0x100);
    const RESOURCE_CREATE_2D: Self = Self(0x101);
    const RESOURCE_UNREF: Self = Self(0x102);
    const SET_SCANOUT: Self = Self(0x103);
    const RESOURCE_FLUSH: Self = Self(0x104);
    const TRANSFER_TO_HOST_2D: Self = Self(0x105);
    const RESOURCE_ATTACH_BACKING: Self = Self(0x106);
    const GET_CAPSET_INFO: Self = Self(0x108);
    const GET_CAPSET: Self = Self(0x109);
    const CTX_CREATE: Self = Self(0x200);
    const CTX_DESTROY: Self = Self(0x201);
    const CTX_ATTACH_RESOURCE: Self = Self(0x202);
    const CTX_DETACH_RESOURCE: Self = Self(0x203);
    const RESOURCE_CREATE_3D: Self = Self(0x204);
    const TRANSFER_TO_HOST_3D: Self = Self(0x205);
    const TRANSFER_FROM_HOST_3D: Self = Self(0x206);
    const SUBMIT_3D: Self = Self(0x207);

    const OK_NODATA: Self = Self(0x1100);
    const OK_DISPLAY_INFO: Self = Self(0x1101);
    const OK_CAPSET_INFO: Self = Self(0x1102);
    const OK_CAPSET: Self = Self(0x1103);
    const ERRORS: core::ops::Range<u32> = 0x1200..0x1300;

    fn good_reply(self) -> Self {
        match self {
            Self::GET_DISPLAY_INFO => Self::OK_DISPLAY_INFO,
            Self::GET_CAPSET_INFO => Self::OK_CAPSET_INFO,
            Self::GET_CAPSET => Self::OK_CAPSET,
            _ => Self::OK_NODATA,
        }
    }

    fn header(self) -> Header {
        self.header_in(ContextId(0))
    }

    fn header_in(self, context: ContextId) -> Header {
        Header { kind: self, flags: 0, fence: 0, context: context.0, padding: 0 }
    }
}

/// The start of every request and reply.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
struct Header {
    kind: Kind,
    flags: u32,
    fence: u64,
    context: u32,
    padding: u32,
}

impl Header {
    fn answers(&self, request: &Self) -> bool {
        self.kind == request.kind.good_reply() && (request.flags & FLAG_FENCE == 0 || self.fence == request.fence)
    }
}

const FLAG_FENCE: u32 = 1;
/// Where the device's configuration counts its capsets.
const CAPSET_COUNT: usize = 12;

/// A virtio-gpu device, with or without VirGL. It polls, and needs no interrupt.
///
/// After a missed deadline or a reply that makes no sense, every request fails at once. Dropping it resets the device.
pub struct VirtioGpu<H: Hal, T: Transport> {
    queue: Queue<H, T>,
    /// The last id of a context or a resource.
    serial: u32,
    /// The last fence. QEMU cuts them to 32 bits.
    fence: u32,
    /// What the scanout is known to show.
    shown: Option<ResourceId>,
}

impl<H: Hal, T: Transport> VirtioGpu<H, T> {
    /// Long enough for a host that compiles shaders and draws in software.
    const DEADLINE: Duration = Duration::from_secs(20);

    /// Resets and starts the device. `platform` gives the clock for deadlines, and is told while we wait.
    pub fn new(platform: &'static dyn Platform, transport: T) -> Result<Self, GpuError> {
        if transport.device_type() != DeviceType::GPU {
            return Err(GpuError::Unsupported);
        }
        Ok(Self { queue: Queue::new(platform, transport, Self::DEADLINE)?, serial: 0, fence: 0, shown: None })
    }

    /// Sets how long the device may take over one request. It is 20 seconds at first.
    pub fn set_deadline(&mut self, deadline: Duration) {
        self.queue.deadline = deadline;
    }

    fn fresh_id(&mut self) -> Result<u32, GpuError> {
        self.serial = self.serial.checked_add(1).ok_or(GpuError::Exhausted)?;
        Ok(self.serial)
    }

    /// Without a fence, a device may answer before it has done what it was asked.
    fn fenced(&mut self, header: Header) -> Header {
        self.fence = self.fence.wrapping_add(1);
        Header { flags: FLAG_FENCE, fence: self.fence.into(), ..header }
    }

    /// Sends a request, and gives `read` the data of a good reply.
    fn ask<R>(
        &mut self,
        header: Header,
        fields: &[u32],
        data: &[u8],
        read: impl FnOnce(&[u8]) -> Option<R>,
    ) -> Result<R, GpuError> {
        let reply = self.queue.exchange(&[header.as_bytes(), fields.as_bytes(), data])?;
        let result = match Header::read_from_prefix(reply) {
            Ok((reply, _)) if Kind::ERRORS.contains(&reply.kind.0) => return Err(GpuError::Refused),
            Ok((reply, data)) if reply.answers(&header) => read(data),
            _ => None,
        };
        result.ok_or(GpuError::Garbled).inspect_err(|&error| self.queue.failure = Some(error))
    }

    fn order(&mut self, header: Header, fields: &[u32], data: &[u8]) -> Result<(), GpuError> {
        self.ask(header, fields, data, |_| Some(()))
    }

    /// Creates a resource from the fields after its id, and attaches `backing`.
    fn create(&mut self, kind: Kind, fields: &[u8], backing: &Dma) -> Result<ResourceId, GpuError> {
        let (id, bytes) = (self.fresh_id()?, u32::try_from(backing.memory().len()).or(Err(GpuError::Exhausted))?);
        self.order(kind.header(), &[id], fields)?;
        let one_entry = [id, 1, backing.id() as u32, (backing.id() >> 32) as u32, bytes, 0];
        let attached = self.order(Kind::RESOURCE_ATTACH_BACKING.header(), &one_entry, &[]);
        attached.map(|()| ResourceId(id)).inspect_err(|_| _ = self.unref(ResourceId(id)))
    }

    fn unref(&mut self, resource: ResourceId) -> Result<(), GpuError> {
        self.order(Kind::RESOURCE_UNREF.header(), &[resource.0, 0], &[])
    }
}

impl<H: Hal, T: Transport + Send> Gpu for VirtioGpu<H, T> {
    fn read_capset(&mut self, capset: &mut [u8]) -> Result<(), GpuError> {
        const VIRGL_CAPSETS: core::ops::RangeInclusive<u32> = 1..=2;
        const MOST_CAPSETS: u32 = 64;
        if !self.queue.features.contains(Features::VIRGL) {
            return Err(GpuError::Unsupported);
        }
        let count: u32 = self.queue.transport.read_config_space(CAPSET_COUNT).or(Err(GpuError::Unsupported))?;
        let mut best = None;
        for index in 0..count.min(MOST_CAPSETS) {
            let read = |data: &[u8]| <[u32; 2]>::read_from_prefix(data).ok().map(|(fields, _)| fields);
            let id_and_version = self.ask(Kind::GET_CAPSET_INFO.header(), &[index, 0], &[], read)?;
            best = best.max(Some(id_and_version).filter(|[id, _]| VIRGL_CAPSETS.contains(id)));
        }
        self.ask(Kind::GET_CAPSET.header(), &best.ok_or(GpuError::Unsupported)?, &[], |data| {
            capset.iter_mut().zip(data).for_each(|(place, byte)| *place = *byte);
            Some(())
        })
    }

    fn allocate_dma(&mut self, bytes: usize) -> Result<Dma, GpuError> {
        queue::allocate::<H>(bytes)
    }

    unsafe fn free_dma(&mut self, dma: Dma) {
        // SAFETY: it is ours, and backs nothing.
        unsafe { queue::free::<H>(&dma) };
    }

    fn create_context(&mut self) -> Result<ContextId, GpuError> {
        const NAME: &[u8] = b"chrisgfx";
        let (context, mut name) = (ContextId(self.fresh_id()?), [0; 64]);
        name[..NAME.len()].copy_from_slice(NAME);
        self.order(Kind::CTX_CREATE.header_in(context), &[NAME.len() as u32, 0], &name)?;
        Ok(context)
    }

    fn destroy_context(&mut self, context: ContextId) -> Result<(), GpuError> {
        self.order(Kind::CTX_DESTROY.header_in(context), &[], &[])
    }

    fn create_resource(&mut self, info: &ResourceInfo, backing: &Dma) -> Result<ResourceId, GpuError> {
        let mut padded = [0; size_of::<ResourceInfo>() + 4];
        padded[..size_of::<ResourceInfo>()].copy_from_slice(info.as_bytes());
        self.create(Kind::RESOURCE_CREATE_3D, &padded, backing)
    }

    fn destroy_resource(&mut self, resource: ResourceId) -> Result<(), GpuError> {
        self.unref(resource)
    }

    fn attach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        self.order(Kind::CTX_ATTACH_RESOURCE.header_in(context), &[resource.0, 0], &[])
    }

    fn detach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        self.order(Kind::CTX_DETACH_RESOURCE.header_in(context), &[resource.0, 0], &[])
    }

    fn submit(&mut self, context: ContextId, commands: &[u32], fence: bool) -> Result<(), GpuError> {
        let header = Kind::SUBMIT_3D.header_in(context);
        let header = if fence { self.fenced(header) } else { header };
        self.order(header, &[size_of_val(commands) as u32, 0], commands.as_bytes())
    }

    fn transfer(
        &mut self,
        context: ContextId,
        resource: ResourceId,
        direction: Direction,
        transfer: &Transfer,
    ) -> Result<(), GpuError> {
        let kind = if direction == Direction::ToHost { Kind::TRANSFER_TO_HOST_3D } else { Kind::TRANSFER_FROM_HOST_3D };
        let Transfer { x, y, z, width, height, level, stride } = *transfer;
        let [offset_low, offset_high, layer_stride] = [0; 3];
        let fields = [x, y, z, width, height, 1, offset_low, offset_high, resource.0, level, stride, layer_stride];
        let header = self.fenced(kind.header_in(context));
        self.order(header, &fields, &[])
    }

    fn show(&mut self, resource: ResourceId, width: u32, height: u32) -> Result<(), GpuError> {
        if self.shown.take() != Some(resource) {
            self.order(Kind::SET_SCANOUT.header(), &[0, 0, width, height, 0, resource.0], &[])?;
        }
        self.shown = Some(resource);
        self.order(Kind::RESOURCE_FLUSH.header(), &[0, 0, width, height, resource.0, 0], &[])
    }

    /// Nobody else drives the device, so the scanout was off.
    fn show_primary(&mut self) -> Result<(), GpuError> {
        self.shown = None;
        self.order(Kind::SET_SCANOUT.header(), &[0; 6], &[])
    }

    fn display_size(&mut self) -> Result<(u32, u32), GpuError> {
        self.ask(Kind::GET_DISPLAY_INFO.header(), &[], &[], |data| {
            let ([_x, _y, width, height], _) = <[u32; 4]>::read_from_prefix(data).ok()?;
            Some((width, height))
        })
    }

    fn create_picture(&mut self, width: u32, height: u32, backing: &Dma) -> Result<ResourceId, GpuError> {
        const B8G8R8X8: u32 = 2;
        self.create(Kind::RESOURCE_CREATE_2D, [B8G8R8X8, width, height].as_bytes(), backing)
    }

    fn update_picture(&mut self, picture: ResourceId, width: u32, height: u32) -> Result<(), GpuError> {
        let header = self.fenced(Kind::TRANSFER_TO_HOST_2D.header());
        self.order(header, &[0, 0, width, height, 0, 0, picture.0, 0], &[])
    }
}
