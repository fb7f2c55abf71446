//! Targets: with pixels of their own, or made of textures.

use super::error::within;
use super::objects::{Link, ObjectState, Objects};
use super::{Client, Context, Error, Format, Kind, Target, Texture, TextureDescriptor};
use crate::backend::{Attachment, ContextId, Framebuffer, ImageId, MAX_COLOR_OUTPUTS, Object, Samples};
use crate::device::{Device, LARGEST_SIDE};

/// The formats of a target's own pixels.
const OWN_COLOR: Format = Format::Bgra8;
const OWN_DEPTH: Format = Format::Depth24Stencil8;

/// One rectangle of a texture, to draw into. Clip-space y = -1 lands in its first row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    /// The texture.
    pub texture: Texture,
    /// Its level.
    pub level: u32,
    /// Its layer, face or slice.
    pub layer: u32,
}

impl From<Texture> for View {
    fn from(texture: Texture) -> Self {
        Self { texture, level: 0, layer: 0 }
    }
}

/// A view whose handle was checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Part {
    pub texture: Link<Texture>,
    level: u32,
    layer: u32,
}

#[derive(Clone, Copy)]
pub(super) struct OwnPixels {
    pub color: ImageId,
    depth: ImageId,
}

impl OwnPixels {
    /// Ready on the back end, and at the farthest depth, so that a first frame needs no clear.
    fn new(device: &mut Device, context: ContextId, width: u32, height: u32) -> Result<Self, Error> {
        let color = device.create_image(TextureDescriptor::d2(OWN_COLOR, width, height), Samples::One)?;
        let depth = device.create_image(TextureDescriptor::d2(OWN_DEPTH, width, height), Samples::One);
        let pixels = Self { color, depth: depth.inspect_err(|_| device.destroy(Object::Image(color)))? };
        let ready = device.prepare(Object::Image(color)).and_then(|()| device.reset_depth(context, pixels.depth));
        ready.inspect_err(|_| pixels.release(device))?;
        Ok(pixels)
    }

    fn release(self, device: &mut Device) {
        device.destroy(Object::Image(self.color));
        device.destroy(Object::Image(self.depth));
    }
}

pub(super) struct TargetState {
    pub context: Link<Context>,
    pub width: u32,
    pub height: u32,
    /// Without them, it is made of the parts below.
    pub own_pixels: Option<OwnPixels>,
    colors: [Option<Part>; MAX_COLOR_OUTPUTS],
    depth: Option<Part>,
}

impl TargetState {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.colors.iter().chain([&self.depth]).flatten()
    }
}

impl ObjectState for TargetState {
    fn bytes(&self) -> u64 {
        self.own_pixels.map_or(0, |_| OWN_COLOR.bytes() as u64 * u64::from(self.width) * u64::from(self.height))
    }

    fn release(self, device: &mut Device) {
        if let Some(pixels) = self.own_pixels {
            pixels.release(device);
        }
    }
}

impl Objects {
    /// The attachments of `target`, if they all still exist.
    pub fn framebuffer(&self, target: Link<Target>) -> Result<Framebuffer, Error> {
        let target = self.tables.get(target)?;
        let mut framebuffer =
            Framebuffer { width: target.width, height: target.height, colors: [None; _], depth: None };
        if let Some(OwnPixels { color, depth }) = target.own_pixels {
            framebuffer.colors[0] = Some(Attachment { image: color, level: 0, layer: 0 });
            framebuffer.depth = Some(Attachment { image: depth, level: 0, layer: 0 });
            return Ok(framebuffer);
        }
        let attach = |Part { texture, level, layer }| match self.texture(texture) {
            Some(texture) => Ok(Attachment { image: texture.image, level, layer }),
            None => Err(Error::Invalid("a texture of the target was destroyed, or is another owner's")),
        };
        for (attachment, part) in framebuffer.colors.iter_mut().zip(&target.colors) {
            *attachment = part.map(attach).transpose()?;
        }
        framebuffer.depth = target.depth.map(attach).transpose()?;
        Ok(framebuffer)
    }
}

/// Targets.
impl Client<'_> {
    /// A target with its own colour, depth and stencil, which can be shown on the screen.
    pub fn create_target(&mut self, context: Context, width: u32, height: u32) -> Result<Target, Error> {
        let context = self.find(context)?;
        self.check_target_size(width, height)?;
        self.draw_waiting(context.home())?;
        self.create(context.home(), |objects| {
            let pixels = OwnPixels::new(&mut objects.device, objects.tables.get(context)?.id, width, height)?;
            Ok(TargetState { context, width, height, own_pixels: Some(pixels), colors: [None; _], depth: None })
        })
    }

    /// A target that draws into textures of one size: up to four for the fragment outputs, and one for depth.
    pub fn create_texture_target(
        &mut self,
        context: Context,
        colors: &[View],
        depth: Option<View>,
    ) -> Result<Target, Error> {
        let context = self.find(context)?;
        let most_colors = self.gfx.limits.color_outputs.min(MAX_COLOR_OUTPUTS as u32);
        within("number of colour textures", colors.len() as i64, depth.is_none().into(), most_colors)?;
        let mut target = TargetState { context, width: 0, height: 0, own_pixels: None, colors: [None; _], depth: None };
        for (index, &view) in colors.iter().enumerate() {
            target.colors[index] = Some(self.attach(&mut target, view, false)?);
        }
        target.depth = depth.map(|view| self.attach(&mut target, view, true)).transpose()?;
        self.create(context.home(), |objects| objects.tables.get(context).and(Ok(target)))
    }

    /// Checks that `view` can join `target`, which takes its size.
    fn attach(&self, target: &mut TargetState, view: View, as_depth: bool) -> Result<Part, Error> {
        let descriptor = self.texture_descriptor(view.texture)?;
        within("level", view.level, 0, descriptor.levels - 1)?;
        let level = descriptor.level(view.level);
        within("layer", view.layer, 0, level.layers - 1)?;
        self.check_target_size(level.width, level.height)?;
        let part = Part { texture: self.find(view.texture)?, level: view.level, layer: view.layer };
        if descriptor.format.is_depth() != as_depth {
            return Err(Error::Invalid("the depth texture of a target, and no other, must have a depth format"));
        }
        if !descriptor.format.is_renderable() {
            return Err(Error::Invalid("a texture of this format cannot be drawn into"));
        }
        if target.width != 0 && (target.width, target.height) != (level.width, level.height) {
            return Err(Error::Invalid("the textures of a target must have one size"));
        }
        if target.colors.contains(&Some(part)) {
            return Err(Error::Invalid("a target cannot have the same texels twice"));
        }
        target.width = level.width;
        target.height = level.height;
        Ok(part)
    }

    fn check_target_size(&self, width: u32, height: u32) -> Result<(), Error> {
        within("width of a target", width, 1, self.gfx.limits.target_width.min(LARGEST_SIDE))?;
        within("height of a target", height, 1, self.gfx.limits.target_height.min(LARGEST_SIDE))
    }

    /// The width and height of a target.
    pub fn target_size(&self, target: Target) -> Result<(u32, u32), Error> {
        let target = self.get(target)?;
        Ok((target.width, target.height))
    }

    /// Gives a target that has its own pixels another size, and clears it. The same size changes nothing.
    pub fn resize_target(&mut self, target: Target, width: u32, height: u32) -> Result<(), Error> {
        self.check_target_size(width, height)?;
        if self.target_size(target)? == (width, height) {
            return Ok(());
        }
        let (link, counts) = (self.find(target)?, &self.gfx.counts);
        self.draw_waiting(link.home())?;
        self.at(link.home(), |objects| {
            let context = objects.tables.get(objects.tables.get(link)?.context)?.id;
            let target = objects.tables.get_mut(link)?;
            let old = target.own_pixels.ok_or(Error::Invalid("a target made of textures cannot be resized"))?;
            target.own_pixels = Some(OwnPixels::new(&mut objects.device, context, width, height)?);
            old.release(&mut objects.device);
            counts.subtract_bytes(Kind::Target, target.bytes());
            target.width = width;
            target.height = height;
            counts.add_bytes(Kind::Target, target.bytes());
            Ok(())
        })
    }

    /// Destroys a target, but not the textures that it is made of.
    pub fn destroy_target(&mut self, target: Target) -> Result<(), Error> {
        self.destroy(target)
    }
}
