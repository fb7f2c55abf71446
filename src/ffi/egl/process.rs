//! What is particular to an ordinary process: its environment, and its back ends.

use std::ffi::c_int;
use std::sync::LazyLock;

use crate::device::{Adapter, BackendKind, Mode};
use crate::egl::{self, Error};
use crate::ffi::convert::status;
use crate::ffi::state::lock;
use crate::platform::{Host, Simd};

/// What the `CHRISGFX_` variables ask for.
pub(super) struct Environment {
    pub host: Host,
    pub mode: Mode,
}

/// A program that knows nothing of us shows no log, so this goes to its standard error.
fn complain(problem: impl std::fmt::Display) {
    use std::io::Write;
    writeln!(std::io::stderr(), "chrisgfx: {problem}").ok();
}

fn variable<T>(name: &str, expected: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>, String> {
    let text = std::env::var_os(name).filter(|text| !text.is_empty());
    text.map(|text| {
        text.to_str().and_then(parse).ok_or_else(|| format!("{name} is {text:?}, and has to be {expected}"))
    })
    .transpose()
}

impl Environment {
    pub fn get() -> Option<&'static Self> {
        static READ: LazyLock<Result<Environment, String>> = LazyLock::new(Environment::read);
        READ.as_ref().inspect_err(|problem| complain(problem)).ok()
    }

    fn read() -> Result<Self, String> {
        let threads = variable("CHRISGFX_THREADS", "a number from 1 to 256", |text| {
            text.parse().ok().filter(|threads| (1..=256).contains(threads))
        })?;
        let simd = variable("CHRISGFX_SIMD", "portable, sse2 or avx2", |text| text.parse().ok())?;
        let mode = variable("CHRISGFX_BACKEND", "software or virgl", |text| match text {
            "software" => Some(Mode::Software),
            "virgl" => Some(Mode::Virgl),
            _ => None,
        })?;
        #[cfg(target_os = "linux")]
        super::loader::stay_loaded();
        let threads = threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Ok(Self { host: Host::new(threads, simd.unwrap_or(Simd::Avx2)), mode: mode.unwrap_or(Mode::Software) })
    }
}

/// The adapters of all share groups, made when they are first needed.
struct Adapters {
    software: Option<Adapter>,
    virgl: Option<Adapter>,
    /// In place of the environment's.
    chosen: Option<Mode>,
}

static ADAPTERS: spin::Mutex<Adapters> = spin::Mutex::new(Adapters { software: None, virgl: None, chosen: None });

#[unsafe(no_mangle)]
pub extern "C" fn chrisgfx_egl_set_backend(mode: c_int) -> c_int {
    let mode = u8::try_from(mode).ok().and_then(Mode::from_repr);
    let mode = mode.filter(|mode| matches!(mode, Mode::Software | Mode::Virgl));
    status(mode.map(|mode| lock(&ADAPTERS).chosen = Some(mode)))
}

pub(super) fn adapter() -> egl::Result<Adapter> {
    let environment = Environment::get().ok_or(Error::NotInitialized)?;
    let adapters = &mut *lock(&ADAPTERS);
    let wants_gpu = adapters.chosen.unwrap_or(environment.mode) == Mode::Virgl;
    let place = if wants_gpu { &mut adapters.virgl } else { &mut adapters.software };
    let adapter = place.clone().map_or_else(|| Adapter::new(&environment.host), Ok)?;
    if wants_gpu && adapter.status().kind != BackendKind::Virgl {
        start_virgl(&adapter).map_err(complain).or(Err(Error::BadAlloc))?;
    }
    Ok(place.insert(adapter).clone())
}

#[cfg(feature = "virglrenderer")]
fn start_virgl(adapter: &Adapter) -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(target_os = "linux")]
    super::loader::point_epoxy_at_the_system()?;
    adapter.attach(crate::mem::Erased::new(adapter.platform(), crate::virgl::HostRenderer::new()?, |gpu| gpu as _)?)?;
    Ok(adapter.boot(Mode::Virgl)?)
}

#[cfg(not(feature = "virglrenderer"))]
fn start_virgl(_: &Adapter) -> Result<(), &'static str> {
    Err("this library was built without the feature `virglrenderer`")
}
