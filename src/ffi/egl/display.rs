//! Displays and their configs.

use core::ffi::{CStr, c_char, c_void};

use super::{Boolean, DONE, answer, attributes, settings};
use crate::egl::consts::*;
use crate::egl::window::System;
use crate::egl::{Attribute, Attributes, Config, Display, Error, Handle, Result, require};
use crate::ffi::convert;
use crate::ffi::state::lock;
use crate::mem::Boxed;

/// `CHRISGFX_FRAMEBUFFER_DISPLAY`, which is the address of no X11 display.
const FRAMEBUFFER_DISPLAY: usize = 1;
const MOST_DISPLAYS: usize = 64;

const CLIENT_EXTENSIONS: &CStr = if cfg!(feature = "std") {
    c"EGL_EXT_client_extensions EGL_EXT_platform_base EGL_EXT_platform_x11 EGL_KHR_client_get_all_proc_addresses \
      EGL_MESA_platform_surfaceless"
} else {
    c"EGL_EXT_client_extensions EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses \
      EGL_MESA_platform_surfaceless"
};
const DISPLAY_EXTENSIONS: &CStr = c"EGL_KHR_create_context EGL_KHR_get_all_proc_addresses EGL_KHR_gl_colorspace \
                                    EGL_KHR_no_config_context EGL_KHR_surfaceless_context";

/// What a program asked for. The same request gives the same display.
#[derive(Clone, Copy, PartialEq)]
enum Request {
    Surfaceless,
    Framebuffer,
    /// X11 if there is a server.
    #[cfg(feature = "std")]
    Default,
    #[cfg(feature = "std")]
    X11 {
        address: usize,
        screen: Option<i32>,
    },
}

impl Request {
    #[cfg(feature = "std")]
    fn native(address: usize) -> Option<Self> {
        Some(match address {
            0 => Self::Default,
            FRAMEBUFFER_DISPLAY => Self::Framebuffer,
            _ => Self::X11 { address, screen: None },
        })
    }

    #[cfg(not(feature = "std"))]
    fn native(address: usize) -> Option<Self> {
        matches!(address, 0 | FRAMEBUFFER_DISPLAY).then_some(Self::Framebuffer)
    }

    fn on_platform(platform: i32, address: usize, attributes: Attributes) -> Result<Self> {
        match (platform, attributes) {
            (PLATFORM_SURFACELESS_MESA, []) => require(address == 0, Error::BadParameter).map(|()| Self::Surfaceless),
            (PLATFORM_SURFACELESS_MESA, _) => Err(Error::BadAttribute),
            #[cfg(feature = "std")]
            (PLATFORM_X11_EXT, _) => match *attributes {
                [] => Ok(Self::X11 { address, screen: None }),
                [Attribute { name: PLATFORM_X11_SCREEN_EXT, value }] => Ok(Self::X11 { address, screen: Some(value) }),
                _ => Err(Error::BadAttribute),
            },
            _ => Err(Error::BadParameter),
        }
    }

    fn connect(self) -> Result<System> {
        #[cfg(feature = "std")]
        let x11 = |address, screen| {
            use crate::egl::window::x11::Server;
            // SAFETY: the caller's promise, when it asked for the display.
            let server = unsafe { Server::connect(core::ptr::with_exposed_provenance_mut(address), screen) };
            server.map(|server| System::X11(server.into()))
        };
        match self {
            Self::Surfaceless => Ok(System::Surfaceless),
            Self::Framebuffer => Ok(System::Framebuffer),
            #[cfg(feature = "std")]
            Self::Default => Ok(x11(0, None).unwrap_or(System::Surfaceless)),
            #[cfg(feature = "std")]
            Self::X11 { address, screen } => x11(address, screen).ok_or(Error::NotInitialized),
        }
    }
}

/// A display's handle stays valid for ever.
struct Entry {
    handle: Handle,
    request: Request,
    initialized: Option<Boxed<Display>>,
}

pub(super) struct Displays(heapless::Vec<Entry, MOST_DISPLAYS>);

impl Displays {
    pub fn lock() -> spin::MutexGuard<'static, Self> {
        static DISPLAYS: spin::Mutex<Displays> = spin::Mutex::new(Displays(heapless::Vec::new()));
        lock(&DISPLAYS)
    }

    fn handle_for(&mut self, request: Request) -> Result<Handle> {
        if let Some(entry) = self.0.iter().find(|entry| entry.request == request) {
            return Ok(entry.handle);
        }
        let handle = Handle::new();
        self.0.push(Entry { handle, request, initialized: None }).or(Err(Error::BadAlloc))?;
        Ok(handle)
    }

    fn entry(&mut self, handle: Option<Handle>) -> Result<&mut Entry> {
        self.0.iter_mut().find(|entry| Some(entry.handle) == handle).ok_or(Error::BadDisplay)
    }

    pub fn get(&mut self, handle: Option<Handle>) -> Result<&mut Display> {
        self.entry(handle)?.initialized.as_deref_mut().ok_or(Error::NotInitialized)
    }
}

/// # Safety
///
/// `places` is null, or has `room` places.
unsafe fn list(configs: &[Config], places: *mut usize, room: i32, count: Option<&mut i32>) -> Result<Boolean> {
    // SAFETY: as promised above.
    let Some(places) = (unsafe { convert::slice_mut(places, room.max(0)) }) else {
        return answer(count, configs.len() as i32);
    };
    answer(count, configs.len().min(places.len()) as i32)?;
    for (place, config) in places.iter_mut().zip(configs) {
        *place = config.id().into();
    }
    DONE
}

/// EGL 1.5's lists are as wide as pointers.
///
/// # Safety
///
/// `list` is null, or pairs of numbers and then `EGL_NONE`.
pub(super) unsafe fn wide_attributes(list: *const isize) -> Result<heapless::Vec<Attribute, 16>> {
    // SAFETY: as promised above; the loop stops at the end.
    let number = |index: usize| i32::try_from(unsafe { list.add(index).read_unaligned() }).or(Err(Error::BadAttribute));
    let mut narrow = heapless::Vec::new();
    while !list.is_null() && number(2 * narrow.len())? != NONE {
        let attribute = Attribute { name: number(2 * narrow.len())?, value: number(2 * narrow.len() + 1)? };
        narrow.push(attribute).or(Err(Error::BadAttribute))?;
    }
    Ok(narrow)
}

fn platform_display(platform: i32, native: *mut c_void, attributes: Attributes) -> Result<Option<Handle>> {
    Displays::lock().handle_for(Request::on_platform(platform, native.expose_provenance(), attributes)?).map(Some)
}

entry_points! {
    fn eglGetDisplay(native: *mut c_void) -> Option<Handle> {
        Request::native(native.expose_provenance()).map(|request| Displays::lock().handle_for(request)).transpose()
    }

    fn eglGetPlatformDisplayEXT(platform: i32, native: *mut c_void, list: *const i32) -> Option<Handle> {
        // SAFETY: the caller's promise.
        platform_display(platform, native, unsafe { attributes(list) }?)
    }

    // Of EGL 1.5. Programs that were linked with such a library may name it without looking at the version.
    fn eglGetPlatformDisplay(platform: i32, native: *mut c_void, list: *const isize) -> Option<Handle> {
        // SAFETY: the caller's promise.
        platform_display(platform, native, &unsafe { wide_attributes(list) }?)
    }

    fn eglInitialize(display: Option<Handle>, major: Option<&mut i32>, minor: Option<&mut i32>) -> Boolean {
        let mut displays = Displays::lock();
        let entry = displays.entry(display)?;
        if entry.initialized.is_none() {
            let platform = settings::platform().ok_or(Error::NotInitialized)?;
            let display = Display::new(entry.handle, platform, &settings::limits(), entry.request.connect()?);
            entry.initialized = Some(Boxed::new(platform, display).or(Err(Error::NotInitialized))?);
        }
        for (place, number) in [major, minor].into_iter().zip([1, 4]) {
            place.into_iter().for_each(|place| *place = number);
        }
        DONE
    }

    fn eglTerminate(display: Option<Handle>) -> Boolean {
        Displays::lock().entry(display)?.initialized = None;
        DONE
    }

    fn eglQueryString(display: Option<Handle>, name: i32) -> *const c_char {
        if display.is_none() && name == EXTENSIONS {
            return Ok(CLIENT_EXTENSIONS.as_ptr());
        }
        Displays::lock().get(display)?;
        match name {
            VENDOR => Ok(c"chrisgfx".as_ptr()),
            VERSION => Ok(c"1.4 chrisgfx".as_ptr()),
            CLIENT_APIS => Ok(c"OpenGL_ES".as_ptr()),
            EXTENSIONS => Ok(DISPLAY_EXTENSIONS.as_ptr()),
            _ => Err(Error::BadParameter),
        }
    }

    fn eglGetConfigs(display: Option<Handle>, configs: *mut usize, room: i32, count: Option<&mut i32>) -> Boolean {
        Displays::lock().get(display)?;
        // SAFETY: the caller's promise.
        unsafe { list(&Config::all(), configs, room, count) }
    }

    fn eglChooseConfig(
        display: Option<Handle>,
        wishes: *const i32,
        configs: *mut usize,
        room: i32,
        count: Option<&mut i32>,
    ) -> Boolean {
        let traits = Displays::lock().get(display)?.traits();
        // SAFETY: the caller's promise.
        unsafe { list(&Config::choose(traits, attributes(wishes)?)?, configs, room, count) }
    }

    fn eglGetConfigAttrib(display: Option<Handle>, config: usize, name: i32, value: Option<&mut i32>) -> Boolean {
        let traits = Displays::lock().get(display)?.traits();
        answer(value, Config::from_id(config)?.attribute(traits, name)?)
    }
}
