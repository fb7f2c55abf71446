//! libvirglrenderer, loaded at run time, on the one thread that may call it.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::{OnceLock, mpsc};
use std::{ptr, thread};

use super::HostError;
use crate::virgl::ResourceInfo;

#[repr(C)]
pub(super) struct IoVec {
    /// An exposed pointer.
    pub address: usize,
    pub len: usize,
}

#[repr(C)]
pub(super) struct ResourceArguments {
    pub id: u32,
    pub info: ResourceInfo,
}

/// Version 1 of the library's callbacks. With EGL it makes its own OpenGL contexts, so those three stay null.
#[repr(C)]
struct Callbacks {
    version: c_int,
    write_fence: extern "C" fn(*mut c_void, u32),
    contexts: [usize; 3],
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// The library's functions, without their prefix.
        pub(super) struct Library {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl Library {
            fn find(library: &'static libloading::Library) -> Result<Self, libloading::Error> {
                Ok(Self {$(
                    // SAFETY: this is its signature in `virglrenderer.h`, and the library stays loaded.
                    $name: unsafe { *library.get(concat!("virgl_renderer_", stringify!($name)).as_bytes())? },
                )*})
            }
        }
    };
}

functions! {
    init(*mut c_void, c_int, *const c_void) -> c_int;
    force_ctx_0();
    get_cap_set(u32, *mut u32, *mut u32);
    fill_caps(u32, u32, *mut u32);
    context_create(u32, u32, *const c_char) -> c_int;
    context_destroy(u32);
    resource_create(*const ResourceArguments, *mut IoVec, u32) -> c_int;
    resource_attach_iov(u32, *const IoVec, c_int) -> c_int;
    resource_detach_iov(u32, *mut *const IoVec, *mut c_int);
    resource_unref(u32);
    ctx_attach_resource(u32, u32);
    ctx_detach_resource(u32, u32);
    submit_cmd(*mut u32, u32, c_int) -> c_int;
    transfer_read_iov(u32, u32, u32, u32, u32, *const [u32; 6], u64, *const IoVec, c_uint) -> c_int;
    transfer_write_iov(u32, u32, u32, u32, u32, *const [u32; 6], u64, *const IoVec, c_uint) -> c_int;
    create_fence(u32, u32) -> c_int;
    poll();
}

thread_local! {
    /// What the library has printed during this job.
    static PRINTED: RefCell<String> = const { RefCell::new(String::new()) };
    /// The last fence that has passed.
    pub(super) static PASSED_FENCE: Cell<u32> = const { Cell::new(0) };
}

unsafe extern "C" {
    fn vsnprintf(text: *mut c_char, bytes: usize, format: *const c_char, arguments: *mut c_void) -> c_int;
}

/// A `va_list` arrives as a pointer, and is only passed on.
unsafe extern "C" fn print(format: *const c_char, arguments: *mut c_void) {
    let mut text = [0; 4096];
    // SAFETY: the library gives a format with its arguments, and `vsnprintf` ends the text within the array.
    let text = unsafe {
        vsnprintf(text.as_mut_ptr(), text.len(), format, arguments);
        CStr::from_ptr(text.as_ptr())
    };
    PRINTED.with_borrow_mut(|printed| printed.push_str(&text.to_string_lossy()));
}

extern "C" fn write_fence(_cookie: *mut c_void, fence: u32) {
    PASSED_FENCE.set(fence);
}

fn start() -> Result<Library, HostError> {
    const SURFACELESS_EGL: c_int = 1 | 8;
    const OPENGL_ES: c_int = 16;
    let wants_es = std::env::var_os("CHRISGFX_VIRGL_HOST").is_some_and(|host| host == "gles");
    let flags = SURFACELESS_EGL | if wants_es { OPENGL_ES } else { 0 };
    static CALLBACKS: Callbacks = Callbacks { version: 1, write_fence, contexts: [0; 3] };
    type SetPrinter = unsafe extern "C" fn(unsafe extern "C" fn(*const c_char, *mut c_void)) -> *const c_void;
    let missing = |error: libloading::Error| HostError::Missing(error.to_string());
    // SAFETY: loading it has no conditions. The callbacks are static, and the cookie need only not be null.
    unsafe {
        let loaded = Box::leak(Box::new(libloading::Library::new("libvirglrenderer.so.1").map_err(missing)?));
        let library = Library::find(loaded).map_err(missing)?;
        loaded.get::<SetPrinter>(b"virgl_set_debug_callback").map_err(missing)?(print);
        let failed = (library.init)(ptr::dangling_mut(), flags, ptr::from_ref(&CALLBACKS).cast()) != 0;
        let printed = PRINTED.take();
        if failed { Err(HostError::NoOpenGl(printed.trim().into())) } else { Ok(library) }
    }
}

type Job = Box<dyn FnOnce(&Library) + Send>;

/// The way to the library's thread. The library's state is global, so a process has one.
#[derive(Clone)]
pub(super) struct Worker(mpsc::Sender<Job>);

impl Worker {
    pub fn get() -> Result<Self, HostError> {
        static WORKER: OnceLock<Result<Worker, HostError>> = OnceLock::new();
        WORKER.get_or_init(Self::spawn).clone()
    }

    fn spawn() -> Result<Self, HostError> {
        // Mesa's compiler recurses.
        const STACK_BYTES: usize = 64 << 20;
        let (jobs, queue) = mpsc::channel::<Job>();
        let (report, started) = mpsc::channel();
        let work = move || match start() {
            Ok(library) => {
                _ = report.send(Ok(Self(jobs)));
                queue.iter().for_each(|job| job(&library));
            }
            Err(error) => _ = report.send(Err(error)),
        };
        let builder = thread::Builder::new().name("virglrenderer".into()).stack_size(STACK_BYTES);
        builder.spawn(work).map_err(|error| HostError::NoOpenGl(error.to_string()))?;
        started.recv().map_err(|error| HostError::NoOpenGl(error.to_string()))?
    }

    /// Runs `job` there, and returns its result with what the library printed meanwhile.
    pub fn run<T: Send + 'static>(&self, job: impl FnOnce(&Library) -> T + Send + 'static) -> Option<(T, String)> {
        let (reply, result) = mpsc::sync_channel(1);
        let job = move |library: &Library| {
            // As QEMU does. The library notices a dead context only when it switches to it.
            // SAFETY: this is its thread.
            unsafe { (library.force_ctx_0)() };
            _ = reply.send((job(library), PRINTED.take()));
        };
        self.0.send(Box::new(job)).ok()?;
        result.recv().ok()
    }
}
