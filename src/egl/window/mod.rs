//! Where frames are shown: a caller's framebuffer, the GPU's scanout, or a window of X11.

#![allow(unsafe_code)]

pub(crate) mod framebuffer;
#[cfg(feature = "std")]
pub(crate) mod x11;

use super::{Error, Result};
use crate::backend::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    pub(super) fn at_most(self, side: u32) -> Self {
        Self { width: self.width.min(side), height: self.height.min(side) }
    }
}

/// The memory of a window, top row first.
pub(crate) struct Pixels<'a> {
    pub bytes: &'a mut [u8],
    pub size: Size,
    pub pitch: usize,
    pub format: Format,
}

/// What kind of window a display has.
pub(crate) enum System {
    Surfaceless,
    Framebuffer,
    #[cfg(feature = "std")]
    X11(std::sync::Arc<x11::Server>),
}

impl System {
    pub(super) fn has_windows(&self) -> bool {
        !matches!(self, Self::Surfaceless)
    }

    pub(super) fn visual(&self) -> Option<u32> {
        match self {
            Self::Surfaceless | Self::Framebuffer => None,
            #[cfg(feature = "std")]
            Self::X11(server) => Some(server.visual),
        }
    }

    /// # Safety
    ///
    /// `native` is 0, or a window of this system that stays valid as long as the result lives.
    pub unsafe fn open(&self, native: usize) -> Result<Window> {
        match self {
            Self::Surfaceless => Err(Error::BadNativeWindow),
            // SAFETY: as promised above.
            Self::Framebuffer => unsafe { framebuffer::Window::new(native) }.map(Window::Framebuffer),
            #[cfg(feature = "std")]
            Self::X11(server) => {
                x11::Window::new(server.clone(), native.try_into().or(Err(Error::BadNativeWindow))?).map(Window::X11)
            }
        }
    }
}

pub(crate) enum Window {
    Framebuffer(framebuffer::Window),
    #[cfg(feature = "std")]
    X11(x11::Window),
}

impl Window {
    /// Looks at the window again, and gives its size.
    pub(super) fn measure(&mut self) -> Result<Size> {
        match self {
            Self::Framebuffer(window) => window.measure(),
            #[cfg(feature = "std")]
            Self::X11(window) => window.measure(),
        }
    }

    /// Where the next frame goes, as last measured. The scanout has no such memory.
    pub(super) fn pixels(&mut self) -> Result<Option<Pixels<'_>>> {
        match self {
            Self::Framebuffer(window) => window.pixels(),
            #[cfg(feature = "std")]
            Self::X11(window) => window.pixels().map(Some),
        }
    }

    /// The frame is in its pixels.
    pub(super) fn show(&self) {
        match self {
            Self::Framebuffer(_) => {}
            #[cfg(feature = "std")]
            Self::X11(window) => window.show(),
        }
    }
}
