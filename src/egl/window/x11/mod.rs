//! Windows of an X server, so that a program can be tried on a Linux desktop.

mod library;
mod segment;

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use library::{Cookie, Functions, Geometry, Xcb, Xlib};
use segment::Segment;

use super::{Pixels, Size};
use crate::backend::Format;
use crate::egl::{Error, Result};

const Z_PIXMAP: u8 = 2;
const PUT_IMAGE_HEADER_BYTES: usize = 28;

/// A connection to a server.
pub(crate) struct Server {
    x: &'static Functions,
    xcb: Xcb,
    /// The display, if it is ours to close.
    opened: Option<Xlib>,
    pub visual: u32,
}

// SAFETY: any thread may use an XCB connection. Xlib's display is only closed, by the last owner.
unsafe impl Send for Server {}
// SAFETY: as above.
unsafe impl Sync for Server {}

impl Server {
    /// The program's own connection or, with null, a new one to the server that `DISPLAY` names.
    ///
    /// # Safety
    ///
    /// `given` is null, or an Xlib display that stays open as long as the result is used.
    pub unsafe fn connect(given: *mut c_void, screen: Option<i32>) -> Option<Self> {
        let x = Functions::get()?;
        // SAFETY: as promised above, and the screen is checked.
        unsafe {
            let opened = given.is_null().then(|| (x.XOpenDisplay)(ptr::null()));
            let xlib = Some(opened.unwrap_or(given)).filter(|xlib| !xlib.is_null())?;
            let mut server = Self { x, xcb: (x.XGetXCBConnection)(xlib), opened, visual: 0 };
            let screen = screen.unwrap_or_else(|| (x.XDefaultScreen)(xlib));
            (0..(x.XScreenCount)(xlib)).contains(&screen).then_some(())?;
            server.visual = (x.XVisualIDFromVisual)((x.XDefaultVisual)(xlib, screen)) as u32;
            Some(server)
        }
    }

    /// Waits for the answer, so the server has also carried out every earlier request.
    fn geometry(&self, window: u32) -> Result<Geometry> {
        // SAFETY: the connection is open, and the reply is null or ours to free.
        unsafe {
            let cookie = (self.x.xcb_get_geometry)(self.xcb, window);
            let mut error = ptr::null_mut();
            let reply = (self.x.xcb_get_geometry_reply)(self.xcb, cookie, &mut error);
            let geometry = reply.as_ref().copied();
            library::free(reply.cast());
            library::free(error);
            geometry.ok_or(Error::BadNativeWindow)
        }
    }

    fn succeeds(&self, request: Cookie) -> bool {
        // SAFETY: the connection is open, and the error is null or ours to free.
        unsafe {
            let error = (self.x.xcb_request_check)(self.xcb, request);
            library::free(error);
            error.is_null()
        }
    }

    /// Sends a request without waiting. It fails only if the window has gone, which the next swap reports.
    fn send(&self, request: Cookie) {
        // SAFETY: the connection is open.
        unsafe {
            (self.x.xcb_discard_reply)(self.xcb, request);
            (self.x.xcb_flush)(self.xcb);
        }
    }

    /// Memory that the server can read, unless it runs on another machine.
    fn share(&self, bytes: usize) -> Option<Memory> {
        // SAFETY: the connection is open, and keeps the extension's data.
        unsafe {
            let extension = (self.x.xcb_get_extension_data)(self.xcb, Functions::shm_extension()?).as_ref()?;
            let segment = Segment::new(bytes).filter(|_| extension.present != 0)?;
            let id = (self.x.xcb_generate_id)(self.xcb);
            let attached = self.succeeds((self.x.xcb_shm_attach_checked)(self.xcb, id, segment.id, true.into()));
            attached.then_some(Memory::Shared { segment, id })
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(xlib) = self.opened {
            // SAFETY: we opened it, and no window is left.
            unsafe { (self.x.XCloseDisplay)(xlib) };
        }
    }
}

/// Where a frame waits for the server.
enum Memory {
    Shared { segment: Segment, id: u32 },
    Private(Vec<u8>),
}

impl Memory {
    fn bytes(&mut self) -> &mut [u8] {
        match self {
            Self::Shared { segment, .. } => segment.bytes(),
            Self::Private(bytes) => bytes,
        }
    }
}

pub(crate) struct Window {
    server: Arc<Server>,
    id: u32,
    graphics_context: u32,
    geometry: Geometry,
    format: Format,
    memory: Memory,
}

impl Window {
    pub fn new(server: Arc<Server>, id: u32) -> Result<Self> {
        let geometry = server.geometry(id)?;
        let format = match geometry.depth {
            16 => Format::Rgb565,
            24 => Format::Bgrx8,
            32 => Format::Bgra8,
            _ => return Err(Error::BadMatch),
        };
        // SAFETY: the connection is open, and the request has no values.
        let graphics_context = unsafe {
            let new = (server.x.xcb_generate_id)(server.xcb);
            server.send((server.x.xcb_create_gc_checked)(server.xcb, new, id, 0, ptr::null()));
            new
        };
        Ok(Self { server, id, graphics_context, geometry, format, memory: Memory::Private(Vec::new()) })
    }

    /// Asks the server, which has then read the last frame.
    pub fn measure(&mut self) -> Result<Size> {
        self.geometry = self.server.geometry(self.id)?;
        Ok(self.size())
    }

    fn size(&self) -> Size {
        Size { width: self.geometry.width.into(), height: self.geometry.height.into() }
    }

    fn pitch(&self) -> usize {
        (usize::from(self.geometry.width) * self.format.bytes()).next_multiple_of(4)
    }

    /// Where the next frame goes.
    pub fn pixels(&mut self) -> Result<Pixels<'_>> {
        let bytes = self.pitch() * usize::from(self.geometry.height);
        if self.memory.bytes().len() != bytes {
            self.release_memory();
            self.memory = self.server.share(bytes).map_or_else(|| private(bytes), Ok)?;
        }
        Ok(Pixels { size: self.size(), pitch: self.pitch(), format: self.format, bytes: self.memory.bytes() })
    }

    pub fn show(&self) {
        let Server { x, xcb, .. } = *self.server;
        let Geometry { width, height, depth, .. } = self.geometry;
        let (window, gc) = (self.id, self.graphics_context);
        match &self.memory {
            // SAFETY: the connection is open, and the segment holds so many rows.
            Memory::Shared { id, .. } => self.server.send(unsafe {
                let put = x.xcb_shm_put_image_checked;
                put(xcb, window, gc, width, height, 0, 0, width, height, 0, 0, depth, Z_PIXMAP, 0, *id, 0)
            }),
            Memory::Private(bytes) => {
                // SAFETY: the connection is open.
                let most_bytes = unsafe { (x.xcb_get_maximum_request_length)(xcb) } as usize * 4;
                let most_rows = (most_bytes.saturating_sub(PUT_IMAGE_HEADER_BYTES) / self.pitch()).max(1);
                for (strip, top) in bytes.chunks(most_rows * self.pitch()).zip((0..).step_by(most_rows)) {
                    let (rows, len) = ((strip.len() / self.pitch()) as u16, strip.len() as u32);
                    // SAFETY: the connection is open, and the strip is so long.
                    self.server.send(unsafe {
                        let put = x.xcb_put_image_checked;
                        put(xcb, Z_PIXMAP, window, gc, width, rows, 0, top as i16, 0, depth, len, strip.as_ptr())
                    });
                }
            }
        }
    }

    fn release_memory(&mut self) {
        if let Memory::Shared { id, .. } = std::mem::replace(&mut self.memory, Memory::Private(Vec::new())) {
            // SAFETY: the connection is open.
            self.server.send(unsafe { (self.server.x.xcb_shm_detach_checked)(self.server.xcb, id) });
        }
    }
}

fn private(bytes: usize) -> Result<Memory> {
    let mut memory = Vec::new();
    memory.try_reserve_exact(bytes).or(Err(Error::BadAlloc))?;
    memory.resize(bytes, 0);
    Ok(Memory::Private(memory))
}

impl Drop for Window {
    fn drop(&mut self) {
        self.release_memory();
        // SAFETY: the connection is open.
        self.server.send(unsafe { (self.server.x.xcb_free_gc_checked)(self.server.xcb, self.graphics_context) });
    }
}
