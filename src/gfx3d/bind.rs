//! What feeds a program's attributes and samplers.

use super::context::ContextState;
use super::draw::Meshes;
use super::instance::InstanceState;
use super::loan::{find_mesh, find_texture};
use super::mesh::Contents;
use super::objects::{Link, Objects};
use super::texture::TextureState;
use super::{Compare, Context, Error, Filter, Instance, Mesh, Texture, TextureKind};
use crate::backend::{
    Attribute, Binding, Framebuffer, Indices, MAX_ATTRIBUTES, MAX_SAMPLERS, Reading, Stream, Swizzle,
};
use crate::program::{PerStage, Reflection, STAGES};

/// The larger parts of the draw at hand, which would take a third of the stack.
pub(super) struct Bound {
    pub framebuffer: Framebuffer,
    pub attributes: [Attribute; MAX_ATTRIBUTES],
    pub indices: Option<Indices>,
    pub bindings: PerStage<[Option<Binding>; MAX_SAMPLERS]>,
}

impl Default for Bound {
    fn default() -> Self {
        Self {
            framebuffer: Framebuffer { width: 0, height: 0, colors: [None; _], depth: None },
            attributes: Default::default(),
            indices: None,
            bindings: PerStage::default(),
        }
    }
}

fn stream(mesh: Option<&Contents>, location: u8, divisor: u32) -> Option<Stream> {
    let mesh = mesh?;
    let element = mesh.elements.iter().find(|element| element.location == location)?;
    Some(Stream { buffer: mesh.buffer, offset: element.offset, stride: mesh.stride, format: element.format(), divisor })
}

impl Bound {
    /// Gives each attribute a source of its kind.
    fn feed_attributes(
        &mut self,
        reflection: &Reflection,
        meshes: Meshes<&Contents>,
        context: &ContextState,
    ) -> Result<(), Error> {
        self.indices = meshes.drawn.and_then(|mesh| mesh.indices);
        self.attributes.fill(Attribute::default());
        for input in reflection.vertex_inputs() {
            let location = input.location;
            let fault = |fault| Err(Error::Attribute { location, fault });
            let found = stream(meshes.drawn, location, 0).or_else(|| stream(meshes.instances, location, 1));
            self.attributes[usize::from(location)] = match found {
                Some(stream) => {
                    match (input.takes_integers, stream.format.reading == Reading::Integer) {
                        (true, false) => return fault("needs integer components"),
                        (false, true) => return fault("needs float or normalised components"),
                        _ => {}
                    }
                    if stream.format.count < input.least_components {
                        return fault("has too few components in the mesh");
                    }
                    Attribute::Stream(stream)
                }
                None => match context.constant_attributes[usize::from(location)].or(input.fallback) {
                    Some(value) => Attribute::Constant(value),
                    None => return fault("is not in the mesh"),
                },
            };
        }
        Ok(())
    }

    /// Finds the texture of each sampler that the program reads.
    fn bind_samplers<'t>(
        &mut self,
        instance: &InstanceState,
        context: &ContextState,
        find: impl Fn(Link<Texture>) -> Option<&'t TextureState>,
    ) -> Result<(), Error> {
        let reflection = &instance.reflection;
        for stage in STAGES {
            self.bindings.of_mut(stage)[..reflection.executable().stages.of(stage).samplers as usize].fill(None);
        }
        let fallback = context.last_texture.filter(|_| reflection.samples_last_texture());
        for (entry, &unit) in reflection.sampler_entries().iter().zip(&instance.units).filter(|(entry, _)| entry.used) {
            let Some(texture) = context.textures[usize::from(unit)].or(fallback).and_then(&find) else { continue };
            let TextureState { image, descriptor, mut sampler } = *texture;
            let fault = |fault| Err(Error::Binding { unit, fault });
            if TextureKind::for_sampler(entry.ty) != Some(descriptor.kind) {
                return fault("has another shape than its sampler");
            }
            if entry.ty.texel != descriptor.format.scalar() || entry.ty.shadow && !descriptor.format.is_depth() {
                return fault("has a format that its sampler cannot read");
            }
            if self.framebuffer.attachments().any(|attached| attached.image == image) {
                return fault("is being drawn into");
            }
            sampler.compare = entry.ty.shadow.then(|| sampler.compare.unwrap_or(Compare::LessEqual));
            if entry.ty.texel.is_integer() {
                sampler.minify = Filter::Nearest;
                sampler.magnify = Filter::Nearest;
                sampler.mipmap = sampler.mipmap.and(Some(Filter::Nearest));
            }
            let last_level = descriptor.levels as u8 - 1;
            let binding = Binding { image, first_level: 0, last_level, swizzle: Swizzle::IDENTITY, sampler };
            for stage in STAGES {
                if let Some(number) = *entry.numbers.of(stage) {
                    self.bindings.of_mut(stage)[usize::from(number)] = Some(binding);
                }
            }
        }
        Ok(())
    }
}

impl Objects {
    /// Fills the attributes, indices and bindings of `bound`, once `check` has accepted the meshes.
    pub fn bind<T>(
        &mut self,
        context: Link<Context>,
        instance: Link<Instance>,
        meshes: Meshes<Link<Mesh>>,
        check: &dyn Fn(Meshes<&Contents>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Self { tables, borrowed, bound, .. } = self;
        let (context, instance) = (tables.get(context)?, tables.get(instance)?);
        let contents = |mesh: Option<Link<Mesh>>| mesh.map(|mesh| find_mesh(tables, borrowed, mesh)).transpose();
        let meshes = Meshes { drawn: contents(meshes.drawn)?, instances: contents(meshes.instances)? };
        let checked = check(meshes)?;
        bound.feed_attributes(&instance.reflection, meshes, context)?;
        bound.bind_samplers(instance, context, |texture| find_texture(tables, borrowed, texture))?;
        Ok(checked)
    }
}
