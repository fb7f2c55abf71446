//! Xlib and XCB, loaded at run time.
//!
//! Programs hand us an Xlib display. Our requests go through the XCB connection beneath it, where any thread may send
//! them, and where an error is a result and does not end the process.

use std::ffi::{c_char, c_int, c_ulong, c_void};
use std::sync::LazyLock;

use libloading::Library;

/// A `Display *` of Xlib.
pub(super) type Xlib = *mut c_void;
/// An `xcb_connection_t *`.
pub(super) type Xcb = *mut c_void;
/// The number of a request. XCB wraps it in a struct, which is passed in the same way.
pub(super) type Cookie = u32;

/// The start of the reply to `GetGeometry`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Geometry {
    response_type: u8,
    pub depth: u8,
    header: [u16; 5],
    corner: [i16; 2],
    pub width: u16,
    pub height: u16,
}

/// The start of the reply to `QueryExtension`.
#[repr(C)]
pub(super) struct Extension {
    header: [u8; 8],
    pub present: u8,
}

macro_rules! functions {
    ($($file:literal { $($name:ident($($argument:ty),*) $(-> $result:ty)?;)* })*) => {
        #[expect(non_snake_case, reason = "they are Xlib's names")]
        pub(super) struct Functions {
            $($(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*)*
        }

        impl Functions {
            fn load() -> Result<Self, libloading::Error> {
                Ok(Self { $($($name: symbol($file, stringify!($name))?,)*)* })
            }
        }
    };
}

functions! {
    "libX11.so.6" {
        XOpenDisplay(*const c_char) -> Xlib;
        XCloseDisplay(Xlib) -> c_int;
        XScreenCount(Xlib) -> c_int;
        XDefaultScreen(Xlib) -> c_int;
        XDefaultVisual(Xlib, c_int) -> *mut c_void;
        XVisualIDFromVisual(*mut c_void) -> c_ulong;
    }
    "libX11-xcb.so.1" {
        XGetXCBConnection(Xlib) -> Xcb;
    }
    "libxcb.so.1" {
        xcb_generate_id(Xcb) -> u32;
        xcb_flush(Xcb) -> c_int;
        xcb_request_check(Xcb, Cookie) -> *mut c_void;
        xcb_discard_reply(Xcb, Cookie);
        xcb_get_maximum_request_length(Xcb) -> u32;
        xcb_get_extension_data(Xcb, *mut c_void) -> *const Extension;
        xcb_get_geometry(Xcb, u32) -> Cookie;
        xcb_get_geometry_reply(Xcb, Cookie, *mut *mut c_void) -> *mut Geometry;
        xcb_create_gc_checked(Xcb, u32, u32, u32, *const u32) -> Cookie;
        xcb_free_gc_checked(Xcb, u32) -> Cookie;
        xcb_put_image_checked(Xcb, u8, u32, u32, u16, u16, i16, i16, u8, u8, u32, *const u8) -> Cookie;
    }
    "libxcb-shm.so.0" {
        xcb_shm_attach_checked(Xcb, u32, c_int, u8) -> Cookie;
        xcb_shm_detach_checked(Xcb, u32) -> Cookie;
        xcb_shm_put_image_checked(Xcb, u32, u32, u16, u16, u16, u16, u16, u16, i16, i16, u8, u8, u8, u32, u32) -> Cookie;
    }
}

unsafe extern "C" {
    /// For XCB's replies and errors.
    pub(super) fn free(block: *mut c_void);
}

fn symbol<T: Copy>(file: &str, name: &str) -> Result<T, libloading::Error> {
    // SAFETY: these libraries may be loaded at any time, and stay. `T` is the type that their headers give.
    unsafe { std::mem::ManuallyDrop::new(Library::new(file)?).get(name.as_bytes()).map(|symbol| *symbol) }
}

impl Functions {
    pub fn get() -> Option<&'static Self> {
        static LOADED: LazyLock<Result<Functions, libloading::Error>> = LazyLock::new(Functions::load);
        LOADED.as_ref().inspect_err(|error| log::warn!("no X11: {error}")).ok()
    }

    /// What names the MIT-SHM extension to XCB.
    pub fn shm_extension() -> Option<*mut c_void> {
        symbol("libxcb-shm.so.0", "xcb_shm_id").ok()
    }
}
