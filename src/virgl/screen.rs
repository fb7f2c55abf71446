//! The scanout. It shows a copy of a frame, so the target is free to change or to go.

#![allow(unsafe_code)]

use super::blit::Area;
use super::device::{Port, lacking};
use super::formats::HostFormat;
use super::images::{Texture, resource_info};
use super::protocol::bind;
use super::renderer::REFUSED;
use super::session::stored;
use super::{Device, Dma, GpuError, ResourceId, Session};
use crate::backend::{Aspects, Error, Filter, Format, Image, ImageId, Lacks, Store, TextureDescriptor};

/// QEMU has no smaller scanout. A smaller frame lies in its top left corner, on black.
const SMALLEST_SIDE: u32 = 16;

/// The size of the frames that a resource was made for.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Size {
    width: u32,
    height: u32,
}

impl Size {
    fn of(image: &TextureDescriptor) -> Self {
        Self { width: image.width, height: image.height }
    }

    fn on_scanout(self) -> Self {
        Self { width: self.width.max(SMALLEST_SIDE), height: self.height.max(SMALLEST_SIDE) }
    }
}

/// A texture that the scanout can show.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    texture: Texture,
    size: Size,
}

/// A 2D resource, and the memory in which the processor fills it.
pub(super) struct Picture {
    resource: ResourceId,
    size: Size,
    backing: Dma,
}

impl Picture {
    fn new(port: &mut Port, size: Size) -> Result<Self, Error> {
        let Size { width, height } = size.on_scanout();
        let mut backing = port.allocate_dma(width as usize * height as usize * Format::Bgra8.bytes())?;
        backing.bytes().fill(0);
        match port.gpu.create_picture(width, height, &backing) {
            Ok(resource) => Ok(Self { resource, size, backing }),
            Err(error) => {
                // SAFETY: a failure leaves no resource behind.
                unsafe { port.free_dma(backing) };
                Err(if error == GpuError::Refused {
                    REFUSED
                } else {
                    lacking("showing frames drawn in software")(error)
                })
            }
        }
    }

    pub fn destroy(self, port: &mut Port) -> Result<(), GpuError> {
        port.destroy_resource(self.resource)?;
        // SAFETY: that was the only resource that it backed.
        unsafe { port.free_dma(self.backing) };
        Ok(())
    }
}

impl Port {
    fn show(&mut self, resource: ResourceId, size: Size) -> Result<(), Error> {
        let Size { width, height } = size.on_scanout();
        // A request that fails may still have changed the scanout.
        self.shown = Some(resource);
        self.gpu.show(resource, width, height).map_err(|error| match error {
            GpuError::Refused => Error::Unsupported("showing this frame"),
            other => lacking("a scanout")(other),
        })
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
        let size = Size::of(&image.descriptor);
        if let Some(old) = self.picture.take_if(|picture| picture.size != size) {
            old.destroy(&mut self.port)?;
        }
        let picture = match &mut self.picture {
            Some(picture) => picture,
            none => none.insert(Picture::new(&mut self.port, size)?),
        };
        let Size { width, height } = size.on_scanout();
        let lines = picture.backing.bytes().chunks_exact_mut(width as usize * Format::Bgra8.bytes());
        for (line, row) in lines.zip(image.rows(image.descriptor.level(0)).rev()) {
            line[..row.len()].copy_from_slice(&image.bytes()[row]);
        }
        self.port.gpu.update_picture(picture.resource, width, height)?;
        self.port.show(picture.resource, size)
    }

    pub fn show_primary(&mut self) -> Result<(), Error> {
        self.port.gpu.show_primary().map_err(lacking("a scanout"))?;
        self.port.shown = None;
        Ok(())
    }

    pub fn display_size(&mut self) -> Result<(u32, u32), Error> {
        self.port.gpu.display_size().map_err(lacking("telling the size of its display"))
    }
}

impl Session<'_> {
    /// Shows all that has been drawn into `image`, with its last row on top.
    pub fn present(&mut self, store: &mut Store, image: ImageId) -> Result<(), Error> {
        self.clear_suspicions(store)?;
        let frame = stored(store.images.get(image))?;
        frame.condition.check_part(0, 0, Lacks::TEXELS)?;
        let size = Size::of(&frame.descriptor);
        let mut source = Area::corner(self.texture(store, image)?, size.width, size.height);
        source.mirror(1);
        let screen = self.screen_for(size)?;
        self.emit_blit(&source, &Area::corner(screen, size.width, size.height), Aspects::COLOR, Filter::Nearest, None)?;
        // The display reads the copy through another OpenGL context, which sees only finished work.
        self.send_canary(true)?;
        self.check_canary()?;
        self.port.show(screen.resource.id, size)
    }

    fn screen_for(&mut self, size: Size) -> Result<Texture, Error> {
        if let Some(old) = self.renderer.screen.take_if(|screen| screen.size != size) {
            self.destroy_texture(old.texture.resource)?;
        }
        if let Some(screen) = self.renderer.screen {
            return Ok(screen.texture);
        }
        let copy = TextureDescriptor::d2(Format::Bgra8, size.on_scanout().width, size.on_scanout().height);
        let format = HostFormat::like(copy.format).number;
        let info = resource_info(&copy, format, bind::RENDER_TARGET | bind::SCANOUT);
        // It has no `Y_0_TOP` flag, which the host ignores in a blit that changes the format.
        let resource = self.create_resource(&info, copy.bytes_before(1))?;
        let texture = Texture { resource, format, view: None };
        self.renderer.screen = Some(Screen { texture, size });
        if size.on_scanout() != size {
            self.zero_layer(texture, copy.format, copy.level(0))?;
        }
        Ok(texture)
    }
}
