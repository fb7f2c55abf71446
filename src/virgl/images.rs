//! Textures and targets on the GPU: creation, upload and readback.

use super::caps::require;
use super::formats::HostFormat;
use super::protocol::{self, Command, bind};
use super::renderer::Resource;
use super::samplers::View;
use super::session::stored;
use super::upload::{Hazard, STAGING_BYTES};
use super::{ResourceId, ResourceInfo, Session, Transfer};
use crate::backend::{Error, Format, Image, ImageId, Lacks, Region, Samples, Store, TextureDescriptor, TextureKind};
use crate::soft::convert::Converter;

#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub resource: Resource,
    /// The host's number.
    pub format: u32,
    /// How it was last sampled.
    pub view: Option<View>,
}

/// Each layer of `region`.
fn layers(region: Region) -> impl Iterator<Item = Region> {
    (region.layer..region.layer + region.layers).map(move |layer| Region { layer, layers: 1, ..region })
}

/// Each layer of each level.
fn parts(descriptor: TextureDescriptor) -> impl Iterator<Item = Region> {
    (0..descriptor.levels).flat_map(move |level| layers(descriptor.level(level)))
}

impl Transfer {
    fn of_layer(region: Region, stride: u32) -> Self {
        let Region { level, x, y, layer, width, height, .. } = region;
        Self { x, y, z: layer, width, height, level, stride }
    }

    fn region(&self) -> Region {
        let Self { x, y, z, width, height, level, .. } = *self;
        Region { level, x, y, layer: z, width, height, layers: 1 }
    }
}

/// Cuts a part into bands of rows that fit the staging block.
fn bands(part: Region, texel_bytes: u32) -> impl Iterator<Item = Transfer> {
    let stride = part.width * texel_bytes;
    let rows = STAGING_BYTES as u32 / stride;
    let band = move |y: u32| Transfer::of_layer(Region { y, height: rows.min(part.height - y), ..part }, stride);
    (0..part.height).step_by(rows as usize).map(band)
}

fn is_blank(image: &Image) -> bool {
    image.revision() == 0 || image.bytes().chunks(4096).all(|page| page.iter().fold(0, |all, byte| all | byte) == 0)
}

pub(super) fn resource_info(texture: &TextureDescriptor, format: u32, bind: u32) -> ResourceInfo {
    let is_volume = texture.kind == TextureKind::D3;
    ResourceInfo {
        target: protocol::target(texture.kind),
        format,
        bind,
        width: texture.width,
        height: texture.height,
        depth: if is_volume { texture.layers } else { 1 },
        array_size: if is_volume { 1 } else { texture.layers },
        last_level: texture.levels - 1,
        ..ResourceInfo::default()
    }
}

impl Session<'_> {
    /// The GPU's copy of an image. Making it changes the framebuffer.
    pub(super) fn texture(&mut self, store: &Store, id: ImageId) -> Result<Texture, Error> {
        match self.tables.textures.get(id) {
            Some(texture) => Ok(*texture),
            None => self.copy_to_gpu(id, stored(store.images.get(id))?),
        }
    }

    #[inline(never)]
    fn copy_to_gpu(&mut self, id: ImageId, image: &Image) -> Result<Texture, Error> {
        let texture = self.create_texture(&image.descriptor, image.samples)?;
        let filled = self.fill_texture(texture, image).and_then(|()| Ok(*self.tables.textures.insert(id, texture)?));
        if filled.is_err() && !matches!(filled, Err(Error::Lost(_))) {
            self.destroy_texture(texture.resource)?;
        }
        filled
    }

    fn fill_texture(&mut self, texture: Texture, image: &Image) -> Result<(), Error> {
        let descriptor = image.descriptor;
        let is_blank = is_blank(image);
        // New memory of the host may hold anybody's pixels. Zeros need not travel to replace them.
        if is_blank && self.renderer.caps.renders(descriptor.format) {
            return parts(descriptor).try_for_each(|part| self.zero_layer(texture, descriptor.format, part));
        }
        if !is_blank {
            self.port.counters.count_upload(descriptor.bytes_before(descriptor.levels));
        }
        match image.samples {
            Samples::One => parts(descriptor).try_for_each(|part| self.upload_layer(texture.resource.id, image, part)),
            Samples::Four => self.with_one_sample(&descriptor, &mut |session, single| {
                session.upload_layer(single.resource.id, image, descriptor.level(0))?;
                session.copy_texture(single, texture, &descriptor)
            }),
        }
    }

    /// No transfer reaches single samples. So between the store and the GPU, each pixel's samples become equal.
    #[cold]
    fn with_one_sample(
        &mut self,
        descriptor: &TextureDescriptor,
        work: &mut dyn FnMut(&mut Self, Texture) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let single = self.create_texture(descriptor, Samples::One)?;
        work(self, single)?;
        self.destroy_texture(single.resource)
    }

    fn create_texture(&mut self, descriptor: &TextureDescriptor, samples: Samples) -> Result<Texture, Error> {
        let caps = &self.renderer.caps;
        caps.check_texture(descriptor, samples)?;
        let attached = match descriptor.format {
            format if format.is_depth() => bind::DEPTH_STENCIL,
            format if caps.renders(format) => bind::RENDER_TARGET,
            _ => 0,
        };
        let format = caps.host_format(descriptor.format).number;
        let mut info = resource_info(descriptor, format, bind::SAMPLER_VIEW | attached);
        if samples != Samples::One {
            info.samples = samples as u32;
        }
        self.forget_samplers();
        let resource = self.create_resource(&info, descriptor.bytes_before(descriptor.levels) * samples as u64)?;
        Ok(Texture { resource, format, view: None })
    }

    /// A texture of one texel, whose contents do not matter.
    pub(super) fn stand_in(&mut self, kind: TextureKind) -> Result<(Texture, TextureDescriptor), Error> {
        let layers = if kind == TextureKind::Cube { 6 } else { 1 };
        let descriptor = TextureDescriptor { kind, layers, ..TextureDescriptor::d2(Format::Rgba8, 1, 1) };
        let resource = match self.renderer.stand_ins[kind as usize] {
            Some(resource) => resource,
            None => self.create_texture(&descriptor, Samples::One)?.resource,
        };
        self.renderer.stand_ins[kind as usize] = Some(resource);
        Ok((Texture { resource, format: HostFormat::like(descriptor.format).number, view: None }, descriptor))
    }

    pub(super) fn update_texture(&mut self, store: &Store, id: ImageId, region: Region) -> Result<(), Error> {
        let Some(resource) = self.tables.textures.get(id).map(|texture| texture.resource.id) else { return Ok(()) };
        let image = stored(store.images.get(id))?;
        self.port.counters.count_upload(region.texels() * image.descriptor.format.bytes() as u64);
        layers(region).try_for_each(|layer| self.upload_layer(resource, image, layer))
    }

    #[inline(never)]
    fn upload_layer(&mut self, resource: ResourceId, image: &Image, layer: Region) -> Result<(), Error> {
        let format = image.descriptor.format;
        let layout = self.renderer.caps.host_format(format).layout;
        let converter = Converter::new(self.port.platform, format.layout(), layout);
        self.forget_samplers();
        self.upload(resource, &Transfer::of_layer(layer, 0), layout.bytes.into(), Hazard::None, &mut |piece, bytes| {
            for (place, row) in bytes.chunks_exact_mut(piece.stride as usize).zip(image.rows(piece.region())) {
                converter.row(&image.bytes()[row], place);
            }
        })
    }

    /// Brings the parts that were drawn into since their last readback.
    pub(super) fn read_back(&mut self, store: &mut Store, id: ImageId) -> Result<(), Error> {
        let Some(&texture) = self.tables.textures.get(id) else { return Ok(()) };
        let image = stored(store.images.get_mut(id))?;
        let descriptor = image.descriptor;
        let is_stale =
            |image: &Image, part: &Region| image.condition.get(part.level, part.layer).contains(Lacks::FETCH);
        if !parts(descriptor).any(|part| is_stale(image, &part)) {
            return Ok(());
        }
        require(self.renderer.caps.reads_back(descriptor.format), "reading this format back")?;
        for part in parts(descriptor) {
            match image.samples {
                _ if !is_stale(image, &part) => {}
                Samples::One => self.download_layer(texture.resource.id, image, part)?,
                Samples::Four => self.download_samples(texture, image)?,
            }
        }
        // If the context was dead, those were leftovers. The parts then stay marked, and are cleared with the loss.
        self.checkpoint()?;
        self.port.counters.readbacks += 1;
        self.spoil_suspects(store);
        Ok(())
    }

    #[inline(never)]
    fn download_layer(&mut self, resource: ResourceId, image: &mut Image, part: Region) -> Result<(), Error> {
        let format = image.descriptor.format;
        let layout = self.renderer.caps.host_format(format).layout;
        let converter = Converter::new(self.port.platform, layout, format.layout());
        self.forget_samplers();
        self.flush()?;
        for band in bands(part, layout.bytes.into()) {
            self.download(resource, &band)?;
            let staged = self.renderer.staging.bytes().chunks_exact(band.stride as usize);
            for (texels, row) in staged.zip(image.rows(band.region())) {
                converter.row(texels, &mut image.bytes_mut()[row]);
            }
        }
        Ok(())
    }

    #[cold]
    fn download_samples(&mut self, texture: Texture, image: &mut Image) -> Result<(), Error> {
        let descriptor = image.descriptor;
        self.with_one_sample(&descriptor, &mut |session, single| {
            session.copy_texture(texture, single, &descriptor)?;
            session.download_layer(single.resource.id, image, descriptor.level(0))
        })?;
        for sample in 1..image.samples as u32 {
            let (first, place) = (image.layer_range(0, 0), image.layer_range(0, sample));
            image.bytes_mut().copy_within(first, place.start);
        }
        Ok(())
    }

    pub(super) fn release_texture(&mut self, id: ImageId) -> Result<(), Error> {
        self.forget_suspects_in(id);
        self.tables.textures.remove(id).map_or(Ok(()), |texture| self.destroy_texture(texture.resource))
    }

    pub(super) fn destroy_texture(&mut self, resource: Resource) -> Result<(), Error> {
        // The host keeps whatever is bound.
        self.set(Command::Framebuffer, &[0, 0])?;
        self.unbind_views()?;
        self.evict_uses_of(resource.id)?;
        self.destroy_resource(resource)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_cover_a_part_and_fit_the_staging_block() {
        let part = Region { level: 1, x: 0, y: 0, layer: 2, width: 1024, height: 300, layers: 1 };
        let cuts: Vec<_> = bands(part, 4).map(|cut| (cut.z, cut.y, cut.height)).collect();
        assert_eq!(cuts, [(2, 0, 256), (2, 256, 44)]);
    }
}
