//! A window that the caller describes: its own memory, or the GPU's scanout.

use core::ffi::c_void;
use core::ptr::{self, NonNull};

use super::{Pixels, Size};
use crate::backend::Format;
use crate::egl::{Error, Result, require};
use crate::gfx3d::ScreenFormat;

/// As `chrisgfx_egl.h` describes it.
#[derive(Clone, Copy)]
#[repr(C)]
struct ChrisgfxWindow {
    pixels: *mut c_void,
    width: u32,
    height: u32,
    pitch: u32,
    format: u32,
}

pub(crate) struct Window {
    address: NonNull<ChrisgfxWindow>,
    measured: ChrisgfxWindow,
}

// SAFETY: the caller lends the window to its surface, whichever thread uses that.
unsafe impl Send for Window {}

impl Window {
    /// # Safety
    ///
    /// `address` is 0, or that of a true `ChrisgfxWindow` as long as the result lives.
    pub unsafe fn new(address: usize) -> Result<Self> {
        let address = NonNull::new(ptr::with_exposed_provenance_mut::<ChrisgfxWindow>(address));
        let address = address.filter(|address| address.is_aligned()).ok_or(Error::BadNativeWindow)?;
        // SAFETY: as promised above.
        Ok(Self { address, measured: unsafe { address.read() } })
    }

    pub fn measure(&mut self) -> Result<Size> {
        // SAFETY: as promised to `new`.
        self.measured = unsafe { self.address.read() };
        self.pixels()?;
        Ok(Size { width: self.measured.width, height: self.measured.height })
    }

    pub fn pixels(&mut self) -> Result<Option<Pixels<'_>>> {
        let ChrisgfxWindow { pixels, width, height, pitch, format } = self.measured;
        require(width > 0 && height > 0, Error::BadNativeWindow)?;
        if pixels.is_null() {
            return Ok(None);
        }
        let format = match u8::try_from(format).ok().and_then(ScreenFormat::from_repr).ok_or(Error::BadNativeWindow)? {
            ScreenFormat::Argb8888 => Format::Bgra8,
            ScreenFormat::Abgr8888 => Format::Rgba8,
            ScreenFormat::Rgb565 => Format::Rgb565,
        };
        let row_bytes = u64::from(width) * format.bytes() as u64;
        require(row_bytes <= pitch.into(), Error::BadNativeWindow)?;
        let len =
            isize::try_from(u64::from(pitch) * u64::from(height - 1) + row_bytes).or(Err(Error::BadNativeWindow))?;
        // SAFETY: as promised to `new`, the window has these rows.
        let bytes = unsafe { core::slice::from_raw_parts_mut(pixels.cast(), len as usize) };
        Ok(Some(Pixels { bytes, size: Size { width, height }, pitch: pitch as usize, format }))
    }
}
