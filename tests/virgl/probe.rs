//! A GPU that is as tight as ChrisOS's driver and as discreet as QEMU, keeps a record, and fails on request.

#![allow(unsafe_code)]

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard};

use chrisgfx::virgl::*;

/// ChrisOS has 96 resources and 16 contexts and DMA blocks, of which its desktop takes some.
const RESOURCES: usize = 94;
const CONTEXTS: usize = 2;
const DMA_BLOCKS: usize = 2;
const DMA_BYTES: usize = 8 << 20;

/// How a device fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// One request gets an error.
    Error,
    /// One request gets nonsense.
    Garbage,
    /// No request is answered any more.
    Silence,
    /// The context dies, and every reply stays good.
    DeadContext,
}

pub const FAULTS: [Fault; 4] = [Fault::Error, Fault::Garbage, Fault::Silence, Fault::DeadContext];

/// Counts requests, and says when the planned fault is due.
#[derive(Default)]
pub struct Schedule {
    pub requests: usize,
    pub plan: Option<(usize, Fault)>,
    /// The requests that got no answer.
    pub unanswered: usize,
}

impl Schedule {
    pub fn next(&mut self) -> Option<Fault> {
        self.requests += 1;
        let (at, fault) = self.plan?;
        let due = self.requests == at + 1 || fault == Fault::Silence && self.requests > at;
        self.unanswered += usize::from(due && fault == Fault::Silence);
        due.then_some(fault)
    }
}

pub struct Record {
    host: HostRenderer,
    pub schedule: Schedule,
    pub contexts: HashSet<ContextId>,
    resources: HashSet<ResourceId>,
    pub dma_blocks: usize,
    /// The words of each submit.
    pub submits: Vec<Vec<u32>>,
    pub fences: usize,
    pub transfers: usize,
    resources_created: usize,
    /// The pixels on the scanout, top row first.
    pub screen: Option<Vec<u32>>,
    /// Changes the capset.
    pub capset_edits: Vec<(usize, u32)>,
    /// Makes every shader fail.
    pub refuses_shaders: bool,
    backing: Option<Dma>,
}

pub const CLEAR: u32 = 7;
pub const DRAW: u32 = 8;
pub const INLINE_WRITE: u32 = 9;
pub const CONSTANTS: u32 = 12;
pub const CREATE_SHADER: u32 = 1 | 4 << 8;

/// The command number and the words of each command in `stream`.
pub fn commands(mut stream: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    std::iter::from_fn(move || {
        let header = *stream.split_off_first()?;
        Some((header & 0xffff, stream.split_off(..(header >> 16) as usize).unwrap()))
    })
}

impl Record {
    pub fn live_resources(&self) -> usize {
        self.resources.len()
    }

    /// The resources that were created, and the fences, so far.
    pub fn counts(&self) -> (usize, usize) {
        (self.resources_created, self.fences)
    }

    /// Binds a blend state that does not exist.
    pub fn kill_contexts(&mut self) {
        for &context in &self.contexts {
            _ = self.host.submit(context, &[2 | 1 << 8 | 1 << 16, 0xdead], false);
        }
    }

    fn read_screen(&mut self, resource: ResourceId, width: u32, height: u32) -> Vec<u32> {
        let context = *self.contexts.iter().next().unwrap();
        let whole = Transfer { width, height, ..Transfer::default() };
        _ = self.host.transfer(context, resource, Direction::FromHost, &whole);
        // SAFETY: the backing lives as long as the resource, and its owner is waiting for us.
        let bytes = unsafe { self.backing.as_ref().unwrap().memory().as_ref() };
        bytes.as_chunks().0.iter().take((width * height) as usize).map(|&pixel| u32::from_le_bytes(pixel)).collect()
    }
}

#[derive(Clone)]
pub struct Probe(Arc<Mutex<Record>>);

impl Probe {
    /// `None`, after saying that the test is skipped, where there is no virglrenderer.
    pub fn new() -> Option<Self> {
        let host = HostRenderer::new().inspect_err(|error| crate::support::skip(&format!("VirGL ({error})"))).ok()?;
        Some(Self(Arc::new(Mutex::new(Record {
            host,
            schedule: Schedule::default(),
            contexts: HashSet::new(),
            resources: HashSet::new(),
            dma_blocks: 0,
            submits: Vec::new(),
            fences: 0,
            transfers: 0,
            resources_created: 0,
            screen: None,
            capset_edits: Vec::new(),
            refuses_shaders: false,
            backing: None,
        }))))
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn messages(&self) -> String {
        self.record().host.messages().take()
    }

    #[track_caller]
    pub fn assert_empty(&self) {
        let record = self.record();
        assert_eq!((record.contexts.len(), record.live_resources(), record.dma_blocks), (0, 0, 0), "something leaked");
        assert!(record.screen.is_none(), "the primary scanout is not back");
    }

    #[track_caller]
    pub fn assert_quiet_and_empty(&self) {
        assert_eq!(self.messages(), "", "the renderer complained");
        self.assert_empty();
    }

    fn request(&self) -> Result<MutexGuard<'_, Record>, GpuError> {
        let mut record = self.record();
        match record.schedule.next() {
            Some(Fault::Error) => return Err(GpuError::Refused),
            Some(Fault::Garbage) => return Err(GpuError::Garbled),
            Some(Fault::Silence) => return Err(GpuError::Timeout),
            Some(Fault::DeadContext) => record.kill_contexts(),
            None => {}
        }
        Ok(record)
    }
}

impl Gpu for Probe {
    fn read_capset(&mut self, capset: &mut [u8]) -> Result<(), GpuError> {
        let mut record = self.request()?;
        record.host.read_capset(capset)?;
        for &(offset, value) in &record.capset_edits {
            capset[offset..offset + 4].copy_from_slice(&value.to_le_bytes());
        }
        Ok(())
    }

    fn allocate_dma(&mut self, bytes: usize) -> Result<Dma, GpuError> {
        let mut record = self.record();
        record.dma_blocks += 1;
        assert!(record.dma_blocks <= DMA_BLOCKS && bytes <= DMA_BYTES);
        record.host.allocate_dma(bytes)
    }

    unsafe fn free_dma(&mut self, dma: Dma) {
        let mut record = self.record();
        let in_use =
            record.live_resources() > 0 && record.backing.as_ref().unwrap().memory().addr() == dma.memory().addr();
        assert!(!in_use, "the device may still write this block");
        record.dma_blocks -= 1;
        // SAFETY: passed on.
        unsafe { record.host.free_dma(dma) }
    }

    fn create_context(&mut self) -> Result<ContextId, GpuError> {
        let mut record = self.request()?;
        let context = record.host.create_context()?;
        record.contexts.insert(context);
        assert!(record.contexts.len() <= CONTEXTS);
        Ok(context)
    }

    fn destroy_context(&mut self, context: ContextId) -> Result<(), GpuError> {
        let mut record = self.request()?;
        assert!(record.contexts.remove(&context));
        record.host.destroy_context(context)
    }

    fn create_resource(&mut self, info: &ResourceInfo, backing: &Dma) -> Result<ResourceId, GpuError> {
        let mut record = self.request()?;
        let resource = record.host.create_resource(info, backing)?;
        record.resources.insert(resource);
        record.resources_created += 1;
        assert!(record.live_resources() <= RESOURCES);
        // SAFETY: this copy is only read, while the owner waits for a request.
        record.backing = Some(unsafe { Dma::new(backing.memory(), backing.id()) });
        Ok(resource)
    }

    fn destroy_resource(&mut self, resource: ResourceId) -> Result<(), GpuError> {
        let mut record = self.request()?;
        assert!(record.resources.remove(&resource));
        record.host.destroy_resource(resource)
    }

    fn attach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        self.request()?.host.attach(context, resource)
    }

    fn detach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        self.request()?.host.detach(context, resource)
    }

    fn submit(&mut self, context: ContextId, stream: &[u32], fence: bool) -> Result<(), GpuError> {
        const TOKEN_COUNT: usize = 3;
        assert!((1..=(16384 - 32) / 4).contains(&stream.len()));
        let mut record = self.request()?;
        record.submits.push(stream.to_vec());
        record.fences += usize::from(fence);
        let mut edited = Vec::new();
        for (command, words) in commands(stream) {
            edited.push(command | (words.len() as u32) << 16);
            let broken = command == CREATE_SHADER && record.refuses_shaders;
            edited.extend(
                words.iter().enumerate().map(|(index, &word)| if broken && index == TOKEN_COUNT { 0 } else { word }),
            );
        }
        record.host.submit(context, &edited, fence).or(Ok(()))
    }

    fn transfer(
        &mut self,
        context: ContextId,
        resource: ResourceId,
        way: Direction,
        what: &Transfer,
    ) -> Result<(), GpuError> {
        let mut record = self.request()?;
        record.transfers += 1;
        record.host.transfer(context, resource, way, what).or(Ok(()))
    }

    fn show(&mut self, resource: ResourceId, width: u32, height: u32) -> Result<(), GpuError> {
        let mut record = self.request()?;
        assert!(width.min(height) >= 16, "QEMU has no such scanout");
        record.screen = Some(record.read_screen(resource, width, height));
        Ok(())
    }

    fn show_primary(&mut self) -> Result<(), GpuError> {
        self.request()?.screen = None;
        Ok(())
    }
}
