//! Pbuffers, and the surfaces of windows.

use core::sync::atomic::AtomicBool;

use super::config::Traits;
use super::consts::*;
use super::storage::{Shape, Storage};
use super::window::{Size, Window};
use super::{Attributes, Config, Error, Handle, Result, require};
use crate::device::Device;
use crate::gl;
use crate::platform::{Platform, lock};

pub(crate) struct Surface {
    pub handle: Handle,
    pub(super) config: Config,
    /// The program's name for its window.
    pub(super) native: Option<usize>,
    pub(super) is_current: AtomicBool,
    platform: &'static dyn Platform,
    largest_side: u32,
    choices: Choices,
    state: spin::Mutex<State>,
}

struct State {
    size: Size,
    window: Option<Window>,
    /// None until it is first current.
    storage: Option<Storage>,
    /// Pixels are kept either way.
    swap_behavior: i32,
    mipmap_level: i32,
}

/// What the program chose when it made the surface.
struct Choices {
    colorspace: i32,
    render_buffer: i32,
    largest: bool,
}

impl Choices {
    const DEFAULT: Self = Self { colorspace: COLORSPACE_LINEAR, render_buffer: BACK_BUFFER, largest: false };

    /// The attributes that all kinds of surface have.
    fn set(&mut self, name: i32, value: i32) -> Result {
        match (name, value) {
            (GL_COLORSPACE, COLORSPACE_LINEAR | COLORSPACE_SRGB) => self.colorspace = value,
            (VG_COLORSPACE, COLORSPACE_SRGB) | (VG_ALPHA_FORMAT, VG_ALPHA_FORMAT_NONPRE) => {}
            (VG_COLORSPACE, COLORSPACE_LINEAR) | (VG_ALPHA_FORMAT, VG_ALPHA_FORMAT_PRE) => return Err(Error::BadMatch),
            _ => return Err(Error::BadAttribute),
        }
        Ok(())
    }
}

impl Surface {
    pub(super) fn pbuffer(
        platform: &'static dyn Platform,
        config: Config,
        traits: Traits,
        attributes: Attributes,
    ) -> Result<Self> {
        let mut choices = Choices::DEFAULT;
        let mut size = Size { width: 0, height: 0 };
        for attribute in attributes {
            match (attribute.name, attribute.value) {
                (WIDTH, width) => size.width = width.try_into().or(Err(Error::BadParameter))?,
                (HEIGHT, height) => size.height = height.try_into().or(Err(Error::BadParameter))?,
                (LARGEST_PBUFFER, largest) => choices.largest = largest != FALSE,
                (TEXTURE_FORMAT | TEXTURE_TARGET, NO_TEXTURE) | (MIPMAP_TEXTURE, FALSE) => {}
                (name, value) => choices.set(name, value)?,
            }
        }
        let allowed = size.at_most(traits.largest_side);
        require(allowed == size || choices.largest, Error::BadAlloc)?;
        Self::new(platform, config, traits, choices, allowed)
    }

    pub(super) fn window(
        platform: &'static dyn Platform,
        config: Config,
        traits: Traits,
        native: usize,
        mut window: Window,
        attributes: Attributes,
    ) -> Result<Self> {
        let mut choices = Choices::DEFAULT;
        for attribute in attributes {
            match (attribute.name, attribute.value) {
                (RENDER_BUFFER, buffer @ (BACK_BUFFER | SINGLE_BUFFER)) => choices.render_buffer = buffer,
                (name, value) => choices.set(name, value)?,
            }
        }
        let mut surface = Self::new(platform, config, traits, choices, window.measure()?.at_most(traits.largest_side))?;
        surface.native = Some(native);
        surface.state.get_mut().window = Some(window);
        Ok(surface)
    }

    fn new(
        platform: &'static dyn Platform,
        config: Config,
        traits: Traits,
        choices: Choices,
        size: Size,
    ) -> Result<Self> {
        config.color_in(choices.colorspace)?;
        let state = State { size, window: None, storage: None, swap_behavior: BUFFER_PRESERVED, mipmap_level: 0 };
        Ok(Self {
            handle: Handle::new(),
            config,
            native: None,
            is_current: AtomicBool::new(false),
            platform,
            largest_side: traits.largest_side,
            choices,
            state: spin::Mutex::new(state),
        })
    }

    fn state(&self) -> spin::MutexGuard<'_, State> {
        lock(self.platform, &self.state)
    }

    /// Gives nothing for a pbuffer's attribute of a window.
    pub fn query(&self, name: i32) -> Result<Option<i32>> {
        let state = self.state();
        let of_pbuffer = |value| Ok(self.native.is_none().then_some(value));
        Ok(Some(match name {
            CONFIG_ID => self.config.id().into(),
            WIDTH => state.size.width.cast_signed(),
            HEIGHT => state.size.height.cast_signed(),
            GL_COLORSPACE => self.choices.colorspace,
            RENDER_BUFFER => self.choices.render_buffer,
            SWAP_BEHAVIOR => state.swap_behavior,
            MULTISAMPLE_RESOLVE => MULTISAMPLE_RESOLVE_DEFAULT,
            VG_COLORSPACE => COLORSPACE_SRGB,
            VG_ALPHA_FORMAT => VG_ALPHA_FORMAT_NONPRE,
            HORIZONTAL_RESOLUTION | VERTICAL_RESOLUTION | PIXEL_ASPECT_RATIO => UNKNOWN,
            LARGEST_PBUFFER => return of_pbuffer(self.choices.largest.into()),
            TEXTURE_FORMAT | TEXTURE_TARGET => return of_pbuffer(NO_TEXTURE),
            MIPMAP_TEXTURE => return of_pbuffer(FALSE),
            MIPMAP_LEVEL => return of_pbuffer(state.mipmap_level),
            _ => return Err(Error::BadAttribute),
        }))
    }

    pub fn set(&self, name: i32, value: i32) -> Result {
        match (name, value) {
            (SWAP_BEHAVIOR, BUFFER_PRESERVED | BUFFER_DESTROYED) => self.state().swap_behavior = value,
            (MIPMAP_LEVEL, _) => self.state().mipmap_level = value,
            (MULTISAMPLE_RESOLVE, MULTISAMPLE_RESOLVE_DEFAULT) => {}
            (MULTISAMPLE_RESOLVE, MULTISAMPLE_RESOLVE_BOX) => return Err(Error::BadMatch),
            (SWAP_BEHAVIOR | MULTISAMPLE_RESOLVE, _) => return Err(Error::BadParameter),
            _ => return Err(Error::BadAttribute),
        }
        Ok(())
    }

    /// The program may now free the window, and close its connection.
    pub(super) fn close_window(&self) {
        self.state().window = None;
    }

    pub(super) fn measure_window(&self) -> Result {
        let state = &mut *self.state();
        if let Some(window) = &mut state.window {
            state.size = window.measure()?.at_most(self.largest_side);
        }
        Ok(())
    }

    /// New images, unless those that it has are of its size and in the share group of `context`.
    pub(super) fn storage_for(&self, context: &gl::Context) -> Result<Option<Storage>> {
        let state = self.state();
        let format = self.config.color_in(self.choices.colorspace)?;
        let shape = Shape { size: state.size, format, config: self.config, is_shown: self.native.is_some() };
        match state.storage.as_ref().filter(|storage| storage.size() == state.size) {
            Some(storage) if storage.group().same(context.group()) => Ok(None),
            earlier => {
                // Here, where less stack is in use.
                for group in earlier.map(Storage::group).into_iter().chain([context.group()]) {
                    group.with_device(Device::draw_waiting);
                }
                Storage::new(context, shape, earlier).map(Some)
            }
        }
    }

    pub(super) fn replace_storage(&self, storage: Storage) -> Option<Storage> {
        self.state().storage.replace(storage)
    }

    pub(super) fn images(&self) -> Option<gl::Surface> {
        self.state().storage.as_ref().map(Storage::images)
    }

    /// Ends the frame of `context`, which draws into this surface, and shows it in the window if there is one.
    pub(super) fn show(&self, context: &gl::Context) -> Result {
        let State { size, window, storage, .. } = &mut *self.state();
        let storage = storage.as_ref().ok_or(Error::BadSurface)?;
        storage.end_frame(context.id())?;
        if let Some(window) = window {
            *size = window.measure()?.at_most(self.largest_side);
            storage.show(window)?;
        }
        Ok(())
    }
}
