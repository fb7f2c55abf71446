//! What all devices share while VirGL runs: the context and its resources, from set-up to tear-down.

#![allow(unsafe_code)]

use zerocopy::IntoBytes;

use super::batch::Sent;
use super::budget::{Account, AccountId};
use super::buffers::{Spare, buffer_info};
use super::caps::{CAPSET_WORDS, Caps};
use super::device::{Port, lacking};
use super::objects::{CACHED_OBJECTS, Objects};
use super::programs::Shaders;
use super::protocol::bind;
use super::queries::Queries;
use super::screen::Screen;
use super::upload::{MAILBOX, RING, STAGING_BYTES};
use super::{
    ContextId, Direction, Dma, GpuError, MAX_SUBMIT_WORDS, ResourceId, ResourceInfo, Session, Transfer, clear,
};
use crate::backend::{Arena, Error, MAX_ATTRIBUTES, define_ids};
use crate::mem::{Boxed, HeapVec};
use crate::program::{PerStage, Slot};

/// Where things lie in the utility buffer.
pub(super) mod utility {
    pub const CANARY: u32 = 0;
    /// A shader sets this word when one of its loops is cut short.
    pub const OVERRUN: u32 = crate::target::tgsi::OVERRUN_OFFSET;
    /// Of masked clears.
    pub const TRIANGLE: u32 = 16;
    pub const CONSTANT_ATTRIBUTES: u32 = 256;
    pub const BYTES: u32 = 512;
}

pub(super) const REFUSED: Error = Error::Unsupported("one more buffer or image of this size: its driver refuses it");

define_ids!(Entry);

/// A resource that is attached to the context.
#[derive(Clone, Copy)]
pub(super) struct Resource {
    pub id: ResourceId,
    entry: Entry,
}

/// What the list of resources has on each.
#[derive(Clone, Copy)]
struct Record {
    id: ResourceId,
    bytes: u64,
}

/// Counts the times that the GPU was known to have done everything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Period(pub u64);

/// Every device draws through the one context, so the host keeps their work in order.
pub(super) struct Renderer {
    pub caps: Caps,
    pub context: ContextId,
    pub staging: Dma,
    /// The first byte of the staging block's ring that no command names.
    pub ring_next: u32,
    resources: Arena<Entry, Record>,
    /// Whether the driver has taken a buffer that ChrisOS's would not.
    pub takes_long_buffers: bool,
    pub batch: HeapVec<u32>,
    pub sent: Sent,
    pub objects: Objects,
    /// The last handle outside the cache of objects. None is used twice.
    last_handle: u32,
    /// How often the context has been replaced.
    pub revivals: u32,
    pub utility: ResourceId,
    /// A buffer that has no memory but the staging block's first bytes.
    pub mailbox: ResourceId,
    /// The canary's last value.
    pub serial: u32,
    pub period: Period,
    /// Whether there has been a draw in this period.
    pub drawing: bool,
    pub clear_shaders: Option<Shaders>,
    /// Whose uniforms the host has in each stage, and their revision.
    pub uniforms: PerStage<Option<(Shaders, u64)>>,
    /// For uniforms that are too many to be constants.
    pub uniform_buffers: PerStage<Spare>,
    /// What the utility buffer has.
    pub constant_attributes: [Slot; MAX_ATTRIBUTES],
    pub accounts: Arena<AccountId, Account>,
    pub last_to_draw: Option<AccountId>,
    /// Whose draws may have set the overrun word.
    pub suspect: Option<AccountId>,
    pub queries: Queries,
    /// For samplers without a texture, by kind.
    pub stand_ins: [Option<Resource>; 6],
    pub screen: Option<Screen>,
}

impl Renderer {
    #[inline(never)]
    pub fn open(port: &mut Port) -> Result<Boxed<Self>, Error> {
        let platform = port.platform;
        let mut batch = HeapVec::with_capacity(platform, MAX_SUBMIT_WORDS)?;
        batch.resize(CAPSET_WORDS, 0_u32)?;
        port.gpu.read_capset(batch.as_mut_bytes()).map_err(lacking("VirGL"))?;
        let caps = Caps::new(&batch)?;
        batch.clear();
        let mut renderer = Boxed::new(
            platform,
            Self {
                caps,
                context: ContextId(0),
                staging: Dma::empty(),
                ring_next: RING.start,
                resources: Arena::new(platform),
                takes_long_buffers: false,
                batch,
                sent: Sent::new(platform)?,
                objects: Objects::new(platform)?,
                last_handle: CACHED_OBJECTS,
                revivals: 0,
                utility: ResourceId(0),
                mailbox: ResourceId(0),
                serial: 0,
                period: Period(0),
                drawing: false,
                clear_shaders: None,
                uniforms: PerStage::default(),
                uniform_buffers: PerStage::default(),
                constant_attributes: [[0; 4]; _],
                accounts: Arena::new(platform),
                last_to_draw: None,
                suspect: None,
                queries: Queries::new(platform),
                stand_ins: [None; _],
                screen: None,
            },
        )?;
        let staging = port.allocate_dma(STAGING_BYTES)?;
        match port.gpu.create_context() {
            Ok(context) => {
                renderer.context = context;
                renderer.staging = staging;
                Ok(renderer)
            }
            Err(error) => {
                // SAFETY: it has backed nothing.
                unsafe { port.free_dma(staging) };
                Err(error.into())
            }
        }
    }

    /// Gives back all that the device lets go of. If it may keep a resource, it may still write the backing, so that
    /// is never used again.
    pub fn close(mut renderer: Boxed<Self>, port: &mut Port) {
        // One missed deadline is enough.
        let mut silent = false;
        let mut request = |request: &mut dyn FnMut(&mut Port) -> Result<(), GpuError>| {
            let result = if silent { Err(GpuError::Timeout) } else { request(port) };
            silent = result == Err(GpuError::Timeout);
            result.is_ok()
        };
        request(&mut |port| port.gpu.destroy_context(renderer.context));
        let mut all_destroyed = true;
        for record in renderer.resources.values_mut() {
            all_destroyed &= request(&mut |port| port.destroy_resource(record.id));
        }
        port.counters.backing_bytes = 0;
        port.counters.live_objects = 0;
        if all_destroyed {
            // SAFETY: those were all the resources that it backed.
            unsafe { port.free_dma(core::mem::replace(&mut renderer.staging, Dma::empty())) };
        } else {
            log::warn!("the device may still write our DMA memory, which is given up");
        }
    }

    /// The first of `count` new handles in a row.
    pub fn new_handles(&mut self, count: u32) -> Result<u32, Error> {
        let before = self.last_handle;
        self.last_handle = before.checked_add(count).ok_or(GpuError::Exhausted)?;
        Ok(before + 1)
    }
}

impl Port {
    pub fn allocate_dma(&mut self, bytes: usize) -> Result<Dma, Error> {
        let dma = self.gpu.allocate_dma(bytes)?;
        self.counters.staging_bytes += dma.memory().len() as u64;
        if dma.memory().len() < bytes {
            // SAFETY: it has backed nothing.
            unsafe { self.free_dma(dma) };
            return Err(GpuError::Exhausted.into());
        }
        Ok(dma)
    }

    /// # Safety
    ///
    /// As for [`Gpu::free_dma`](super::Gpu::free_dma).
    pub unsafe fn free_dma(&mut self, dma: Dma) {
        self.counters.staging_bytes -= dma.memory().len() as u64;
        // SAFETY: passed on.
        unsafe { self.gpu.free_dma(dma) };
    }
}

/// A resource that the driver will not make, or attach, costs only the call that wants it.
fn unless_refused(error: GpuError) -> Error {
    if matches!(error, GpuError::Refused | GpuError::Exhausted) { REFUSED } else { error.into() }
}

impl Session<'_> {
    pub(super) fn set_up(&mut self) -> Result<(), Error> {
        self.renderer.utility = self.create_buffer(utility::BYTES)?.id;
        self.renderer.mailbox = self.create_resource(&buffer_info(bind::CUSTOM, MAILBOX.end), 0)?.id;
        self.write_inline(self.renderer.utility, 0, &[0; utility::BYTES as usize])?;
        self.write_inline(self.renderer.utility, utility::TRIANGLE, clear::TRIANGLE.as_bytes())?;
        self.checkpoint()
    }

    /// Replaces a dead context. Resources outlive it, and objects are made again when they are needed.
    pub(super) fn revive(&mut self) -> Result<(), Error> {
        let (port, renderer) = (&mut *self.port, &mut *self.renderer);
        let dead = core::mem::replace(&mut renderer.context, port.gpu.create_context()?);
        port.gpu.destroy_context(dead)?;
        port.counters.live_objects = 0;
        renderer.revivals += 1;
        renderer.batch.clear();
        renderer.sent.forget_all();
        renderer.objects.forget_all();
        renderer.uniforms = PerStage::default();
        renderer.clear_shaders = None;
        renderer.resources.values_mut().try_for_each(|record| port.gpu.attach(renderer.context, record.id))?;
        self.checkpoint()
    }

    /// `bytes` is what it takes of the host's memory.
    pub(super) fn create_resource(&mut self, info: &ResourceInfo, bytes: u64) -> Result<Resource, Error> {
        let (port, renderer) = (&mut *self.port, &mut *self.renderer);
        renderer.resources.reserve()?;
        let id = port.gpu.create_resource(info, &renderer.staging).map_err(unless_refused)?;
        let resource = Resource { id, entry: renderer.resources.add(Record { id, bytes })? };
        port.counters.backing_bytes += bytes;
        match port.gpu.attach(renderer.context, id).map_err(unless_refused) {
            Err(REFUSED) => self.unref(resource).and(Err(REFUSED)),
            attached => attached.map(|()| resource),
        }
    }

    pub(super) fn destroy_resource(&mut self, resource: Resource) -> Result<(), Error> {
        self.flush()?;
        self.port.gpu.detach(self.renderer.context, resource.id)?;
        self.unref(resource)
    }

    fn unref(&mut self, resource: Resource) -> Result<(), Error> {
        self.port.destroy_resource(resource.id)?;
        self.port.counters.backing_bytes -= self.renderer.resources.remove(resource.entry).map_or(0, |it| it.bytes);
        Ok(())
    }

    /// Reads a part of a resource into the start of the staging block. The batch must have been sent.
    pub(super) fn download(&mut self, resource: ResourceId, what: &Transfer) -> Result<(), Error> {
        self.timed(&mut |gpu, renderer| gpu.transfer(renderer.context, resource, Direction::FromHost, what))?;
        self.renderer.ring_next = RING.start;
        Ok(())
    }
}
