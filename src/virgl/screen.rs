//! The scanout. It shows a copy of a frame, so the target is free to change or to go.

#![allow(unsafe_code)]

use super::device::{Port, lacking};
use super::images::resource_info;
use super::protocol::{self, Command, bind};
use super::session::stored;
use super::{Device, Dma, GpuError, ResourceId, ResourceInfo, Session};
use crate::backend::{Error, Format, Image, ImageId, Store, TextureDescriptor};

/// A resource that the scanout can show.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    resource: ResourceId,
    width: u32,
    height: u32,
}

impl Screen {
    fn fits(&self, image: &TextureDescriptor) -> bool {
        (self.width, self.height) == (image.width, image.height)
    }
}

/// A 2D resource, and the memory in which the processor fills it.
pub(super) struct Picture {
    screen: Screen,
    backing: Dma,
}

impl Picture {
    fn new(port: &mut Port, width: u32, height: u32) -> Result<Self, Error> {
        let backing = port.allocate_dma(width as usize * height as usize * Format::Bgra8.bytes())?;
        match port.gpu.create_picture(width, height, &backing) {
            Ok(resource) => Ok(Self { screen: Screen { resource, width, height }, backing }),
            Err(error) => {
                // SAFETY: a failure leaves no resource behind.
                unsafe { port.free_dma(backing) };
                Err(lacking("showing frames drawn in software")(error))
            }
        }
    }

    pub fn destroy(self, port: &mut Port) -> Result<(), GpuError> {
        port.destroy_resource(self.screen.resource)?;
        // SAFETY: that was the only resource that it backed.
        unsafe { port.free_dma(self.backing) };
        Ok(())
    }
}

impl Port {
    fn show(&mut self, screen: Screen) -> Result<(), Error> {
        // A request that fails may still have changed the scanout.
        self.shown = Some(screen.resource);
        self.gpu.show(screen.resource, screen.width, screen.height).map_err(lacking("a scanout"))
    }

    /// Takes the resource off the scanout first.
    pub fn destroy_resource(&mut self, resource: ResourceId) -> Result<(), GpuError> {
        if self.shown.take_if(|shown| *shown == resource).is_some() && self.gpu.show_primary() == Err(GpuError::Timeout)
        {
            return Err(GpuError::Timeout);
        }
        self.gpu.destroy_resource(resource)
    }
}

impl Device {
    /// Shows `image`, which is in [`Format::Bgra8`], with its last row on top. It needs no VirGL.
    pub fn present_pixels(&mut self, image: &Image) -> Result<(), Error> {
        let TextureDescriptor { width, height, .. } = image.descriptor;
        if let Some(old) = self.picture.take_if(|picture| !picture.screen.fits(&image.descriptor)) {
            old.destroy(&mut self.port)?;
        }
        let picture = match &mut self.picture {
            Some(picture) => picture,
            none => none.insert(Picture::new(&mut self.port, width, height)?),
        };
        let lines = picture.backing.bytes().chunks_exact_mut(width as usize * Format::Bgra8.bytes());
        for (line, row) in lines.zip(image.rows(image.descriptor.level(0)).rev()) {
            line.copy_from_slice(&image.bytes()[row]);
        }
        self.port.gpu.update_picture(picture.screen.resource, width, height)?;
        self.port.show(picture.screen)
    }

    pub fn show_primary(&mut self) -> Result<(), Error> {
        self.port.gpu.show_primary().map_err(lacking("a scanout"))?;
        self.port.shown = None;
        Ok(())
    }
}

impl Session<'_> {
    /// Shows all that has been drawn into `image`, with its last row on top.
    pub fn present(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error> {
        const ALL_CHANNELS: u32 = 0xf;
        let descriptor = stored(store.images.get(image))?.descriptor;
        let source = self.texture(store, image)?;
        let screen = self.screen_for(&descriptor)?;
        let (width, height) = (screen.width, screen.height);
        let (from, to) = (protocol::format(descriptor.format), protocol::format(Format::Bgra8));
        // The mask and an unused scissor; then resource, level, format, corner and size of the copy and of the source.
        #[rustfmt::skip]
        let blit = [
            ALL_CHANNELS, 0, 0,
            screen.resource.0, 0, to, 0, 0, 0, width, height, 1,
            source.0, 0, from, 0, height, 0, width, height.wrapping_neg(), 1,
        ];
        self.emit(Command::Blit, &blit)?;
        // The display reads the copy through another OpenGL context, which sees only finished work.
        self.send_canary(true)?;
        self.check_canary()?;
        self.port.show(screen)
    }

    fn screen_for(&mut self, image: &TextureDescriptor) -> Result<Screen, Error> {
        if let Some(old) = self.renderer.screen.take_if(|screen| !screen.fits(image)) {
            self.destroy_resource(old.resource)?;
        }
        if let Some(screen) = self.renderer.screen {
            return Ok(screen);
        }
        let copy = TextureDescriptor::d2(Format::Bgra8, image.width, image.height);
        let info =
            ResourceInfo { flags: protocol::Y_0_TOP, ..resource_info(&copy, bind::RENDER_TARGET | bind::SCANOUT) };
        let resource = self.create_resource(&info, copy.bytes_before(1))?;
        Ok(*self.renderer.screen.insert(Screen { resource, width: copy.width, height: copy.height }))
    }
}
