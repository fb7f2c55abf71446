//! The host's own virglrenderer as a [`Gpu`].

#![allow(unsafe_code)]

mod library;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::{CStr, c_int};
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use library::{IoVec, Library, PASSED_FENCE, ResourceArguments, Worker};
use zerocopy::IntoBytes;

use super::{ContextId, Direction, Dma, Gpu, GpuError, ResourceId, ResourceInfo, Transfer};

/// The host's OpenGL may well be software, on a busy machine.
const FENCE_DEADLINE: Duration = Duration::from_secs(120);

/// Why there is no [`HostRenderer`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HostError {
    /// The library is not installed.
    #[error("virglrenderer could not be loaded (Debian has it in libvirglrenderer1): {0}")]
    Missing(String),
    /// It did not start, and said this.
    #[error("virglrenderer found no OpenGL through EGL: {0}")]
    NoOpenGl(String),
}

/// What virglrenderer has printed on behalf of one [`HostRenderer`]. It prints nothing while all is well.
#[derive(Clone, Debug, Default)]
pub struct Messages(Arc<Mutex<String>>);

impl Messages {
    /// The text since the last call.
    pub fn take(&self) -> String {
        std::mem::take(&mut lock(&self.0))
    }
}

/// The library that QEMU draws with, in this process and without a screen. Any thread may have any number of them.
///
/// It draws with desktop OpenGL, or with OpenGL ES if the environment has `CHRISGFX_VIRGL_HOST=gles`.
pub struct HostRenderer {
    worker: Worker,
    messages: Messages,
    contexts: HashSet<ContextId>,
    /// The library keeps a pointer to each.
    backings: HashMap<ResourceId, Arc<IoVec>>,
}

/// The ids that any renderer of the process has in use.
static TAKEN_IDS: Mutex<BTreeSet<u32>> = Mutex::new(BTreeSet::new());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `create` with the lowest free id, as a kernel's table would.
fn with_free_id(create: impl FnOnce(u32) -> Result<c_int, GpuError>) -> Result<u32, GpuError> {
    let mut taken = lock(&TAKEN_IDS);
    let id = taken.iter().zip(1..).take_while(|(taken, id)| *taken == id).count() as u32 + 1;
    succeeded(create(id)?)?;
    taken.insert(id);
    Ok(id)
}

fn succeeded(status: c_int) -> Result<(), GpuError> {
    if status == 0 { Ok(()) } else { Err(GpuError::Refused) }
}

fn wait_for_gpu(library: &Library, context: ContextId) -> Result<(), GpuError> {
    let (fence, start) = (PASSED_FENCE.get().wrapping_add(1), Instant::now());
    // SAFETY: neither call takes memory.
    succeeded(unsafe { (library.create_fence)(fence, context.0) })?;
    while start.elapsed() < FENCE_DEADLINE {
        // SAFETY: as above.
        unsafe { (library.poll)() };
        if PASSED_FENCE.get() == fence {
            return Ok(());
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    Err(GpuError::Timeout)
}

impl HostRenderer {
    /// Loads and starts the library, if this is the first.
    pub fn new() -> Result<Self, HostError> {
        let (contexts, backings) = Default::default();
        Ok(Self { worker: Worker::get()?, messages: Messages::default(), contexts, backings })
    }

    /// A way to read what the library prints, now and later.
    pub fn messages(&self) -> Messages {
        self.messages.clone()
    }

    fn run<T: Send + 'static>(&self, job: impl FnOnce(&Library) -> T + Send + 'static) -> Result<T, GpuError> {
        let (result, printed) = self.worker.run(job).ok_or(GpuError::Timeout)?;
        if !printed.is_empty() {
            log::warn!("virglrenderer: {}", printed.trim_end());
            lock(&self.messages.0).push_str(&printed);
        }
        Ok(result)
    }
}

impl Gpu for HostRenderer {
    fn read_capset(&mut self, capset: &mut [u8]) -> Result<(), GpuError> {
        const VIRGL2: u32 = 2;
        // SAFETY: the library fills as many bytes as it has announced.
        let filled = self.worker.run(|library| unsafe {
            let (mut version, mut bytes) = (0, 0);
            (library.get_cap_set)(VIRGL2, &mut version, &mut bytes);
            let mut words = vec![0; bytes.div_ceil(4) as usize];
            (library.fill_caps)(VIRGL2, version, words.as_mut_ptr());
            words
        });
        // What it prints here is its GLSL level, and no complaint.
        let (words, _) = filled.ok_or(GpuError::Timeout)?;
        capset.iter_mut().zip(words.as_bytes()).for_each(|(place, byte)| *place = *byte);
        Ok(())
    }

    fn allocate_dma(&mut self, bytes: usize) -> Result<Dma, GpuError> {
        // SAFETY: the box is leaked until `free_dma`.
        Ok(unsafe { Dma::new(NonNull::from(Box::leak(vec![0; bytes].into_boxed_slice())), 0) })
    }

    unsafe fn free_dma(&mut self, dma: Dma) {
        // SAFETY: it is a box from `allocate_dma`, and no resource refers to it.
        drop(unsafe { Box::from_raw(dma.memory().as_ptr()) });
    }

    fn create_context(&mut self) -> Result<ContextId, GpuError> {
        const NAME: &CStr = c"chrisgfx";
        let length = NAME.count_bytes() as u32;
        // SAFETY: the name is as long as stated.
        let create = |id| self.run(move |library| unsafe { (library.context_create)(id, length, NAME.as_ptr()) });
        let context = ContextId(with_free_id(create)?);
        self.contexts.insert(context);
        Ok(context)
    }

    fn destroy_context(&mut self, context: ContextId) -> Result<(), GpuError> {
        self.contexts.take(&context).ok_or(GpuError::Refused)?;
        // SAFETY: the library checks ids.
        self.run(move |library| unsafe { (library.context_destroy)(context.0) })?;
        lock(&TAKEN_IDS).remove(&context.0);
        Ok(())
    }

    fn create_resource(&mut self, &info: &ResourceInfo, backing: &Dma) -> Result<ResourceId, GpuError> {
        let resource = ResourceId(with_free_id(|id| {
            let arguments = ResourceArguments { id, info };
            // SAFETY: it only reads the arguments.
            self.run(move |library| unsafe { (library.resource_create)(&arguments, ptr::null_mut(), 0) })
        })?);
        let memory = backing.memory();
        let backing = Arc::new(IoVec { address: memory.as_ptr().expose_provenance(), len: memory.len() });
        self.backings.insert(resource, backing.clone());
        // SAFETY: the entry and its memory stay until the resource is destroyed.
        let attached = self.run(move |library| unsafe { (library.resource_attach_iov)(resource.0, &*backing, 1) })?;
        if let Err(error) = succeeded(attached) {
            self.destroy_resource(resource)?;
            return Err(error);
        }
        Ok(resource)
    }

    fn destroy_resource(&mut self, resource: ResourceId) -> Result<(), GpuError> {
        let _backing = self.backings.remove(&resource).ok_or(GpuError::Refused)?;
        // SAFETY: the library checks ids, and need not say what it has detached.
        self.run(move |library| unsafe {
            (library.resource_detach_iov)(resource.0, ptr::null_mut(), ptr::null_mut());
            (library.resource_unref)(resource.0);
        })?;
        lock(&TAKEN_IDS).remove(&resource.0);
        Ok(())
    }

    fn attach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        // SAFETY: the library checks ids.
        self.run(move |library| unsafe { (library.ctx_attach_resource)(context.0, resource.0) })
    }

    fn detach(&mut self, context: ContextId, resource: ResourceId) -> Result<(), GpuError> {
        // SAFETY: the library checks ids.
        self.run(move |library| unsafe { (library.ctx_detach_resource)(context.0, resource.0) })
    }

    fn submit(&mut self, context: ContextId, commands: &[u32], fence: bool) -> Result<(), GpuError> {
        let (mut commands, count) = (commands.to_vec(), c_int::try_from(commands.len()).or(Err(GpuError::Refused))?);
        self.run(move |library| {
            // SAFETY: there are that many words, which the library takes as a guest's.
            succeeded(unsafe { (library.submit_cmd)(commands.as_mut_ptr(), context.0, count) })?;
            if fence { wait_for_gpu(library, context) } else { Ok(()) }
        })?
    }

    fn transfer(
        &mut self,
        context: ContextId,
        resource: ResourceId,
        direction: Direction,
        transfer: &Transfer,
    ) -> Result<(), GpuError> {
        let Transfer { x, y, z, width, height, level, stride } = *transfer;
        succeeded(self.run(move |library| {
            let call =
                if direction == Direction::ToHost { library.transfer_write_iov } else { library.transfer_read_iov };
            // SAFETY: the backing lives as long as the resource, and the library stays within it.
            unsafe { call(resource.0, context.0, level, stride, 0, &[x, y, z, width, height, 1], 0, ptr::null(), 0) }
        })?)
    }
}

impl Drop for HostRenderer {
    fn drop(&mut self) {
        self.contexts.clone().into_iter().for_each(|context| _ = self.destroy_context(context));
        self.backings.clone().into_keys().for_each(|resource| _ = self.destroy_resource(resource));
    }
}
