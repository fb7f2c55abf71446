//! The textures that a draw samples.

use super::caps::require;
use super::images::Texture;
use super::programs::Program;
use super::protocol::{self, Command, Object, Stage, pack};
use super::session::stored;
use super::{Session, state};
use crate::backend::{
    Binding, Draw, Error, Filter, Format, MAX_SAMPLERS, Sampler, Store, Swizzle, TextureDescriptor, TextureKind, Wrap,
};
use crate::program::PerStage;

/// The stage, the first slot, and a view or a sampler for each slot.
type Handles = [u32; 2 + MAX_SAMPLERS];

// Gallium numbers them as we do.
const _: () = assert!(Swizzle::Alpha as u32 == 3 && Swizzle::One as u32 == 5);

/// The levels and the components that a look-up sees. The host keeps them in the texture itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct View {
    first_level: u8,
    last_level: u8,
    swizzle: [Swizzle; 4],
}

impl View {
    /// It reads zeros, whatever its texture holds.
    const ZEROS: Self = Self { first_level: 0, last_level: 0, swizzle: [Swizzle::Zero; 4] };

    fn of(binding: &Binding) -> Self {
        Self { first_level: binding.first_level, last_level: binding.last_level, swizzle: binding.swizzle }
    }

    fn words(self, texture: &Texture, descriptor: &TextureDescriptor) -> [u32; 5] {
        let last_layer = if descriptor.kind == TextureKind::D3 { 0 } else { descriptor.layers - 1 };
        let [red, green, blue, alpha] = self.swizzle.map(|component| component as u32);
        [
            texture.resource.id.0,
            pack([(texture.format, 0), (protocol::target(descriptor.kind), 24)]),
            last_layer << 16,
            pack([(self.first_level.into(), 0), (self.last_level.into(), 8)]),
            pack([(red, 0), (green, 3), (blue, 6), (alpha, 9)]),
        ]
    }
}

impl Session<'_> {
    /// Brings the textures of `draw` to the GPU, which disturbs what is bound.
    #[inline(never)]
    pub(super) fn prepare_textures(&mut self, store: &Store, draw: &Draw, program: &Program) -> Result<(), Error> {
        for binding in draw.bindings() {
            self.check_sampler(&binding.sampler, stored(store.images.get(binding.image))?.descriptor.format)?;
            let view = View::of(binding);
            if self.texture(store, binding.image)?.view != Some(view) {
                // The host would not look at a view again that it takes for bound.
                self.unbind_views()?;
                stored(self.tables.textures.get_mut(binding.image))?.view = Some(view);
            }
        }
        for stage in Stage::BOTH {
            for (binding, &kind) in draw.textures[stage].iter().zip(&program.sampler_kinds[stage]) {
                if binding.is_none() {
                    self.stand_in(kind)?;
                }
            }
        }
        Ok(())
    }

    /// Refuses what the host would get wrong without a word.
    fn check_sampler(&self, sampler: &Sampler, format: Format) -> Result<(), Error> {
        let caps = &self.renderer.caps;
        if !caps.is_gles {
            return Ok(());
        }
        require(sampler.lod_bias == 0.0, "a bias in a sampler")?;
        let filters = [Some(sampler.minify), Some(sampler.magnify), sampler.mipmap].contains(&Some(Filter::Linear));
        let filters_depth = format.is_depth() && sampler.compare.is_none() && filters;
        require(!(caps.is_angle && filters_depth), "linear filtering of depth without a comparison")?;
        let has_border = sampler.wrap.contains(&Wrap::ClampToBorder) && sampler.border != [0.0; 4];
        require(!(caps.is_angle && has_border), "a border with a colour")
    }

    #[inline(never)]
    pub(super) fn set_textures(&mut self, store: &Store, draw: &Draw, program: &Program) -> Result<(), Error> {
        let mut samplers = PerStage::<Handles>::default();
        for stage in Stage::BOTH.into_iter().filter(|&stage| !draw.textures[stage].is_empty()) {
            samplers[stage] = self.set_views(store, draw.textures[stage], program, stage)?;
        }
        // After all views, which may have asked for the samplers again.
        for stage in Stage::BOTH.into_iter().filter(|&stage| !draw.textures[stage].is_empty()) {
            self.set(Command::SamplerStates(stage), &samplers[stage][..2 + draw.textures[stage].len()])?;
        }
        Ok(())
    }

    /// Gives the samplers that go with them.
    fn set_views(
        &mut self,
        store: &Store,
        bindings: &[Option<Binding>],
        program: &Program,
        stage: Stage,
    ) -> Result<Handles, Error> {
        let mut views = Handles::default();
        views[0] = stage as u32;
        let mut samplers = views;
        for (index, (binding, &kind)) in bindings.iter().zip(&program.sampler_kinds[stage]).enumerate() {
            let (view, sampler) = match binding {
                Some(binding) => {
                    let descriptor = &stored(store.images.get(binding.image))?.descriptor;
                    let texture = self.texture(store, binding.image)?;
                    let view = View::of(binding);
                    require(texture.view == Some(view), "two views of one texture in a draw")?;
                    (view.words(&texture, descriptor), state::sampler(&binding.sampler, descriptor.format))
                }
                None => {
                    let (texture, descriptor) = self.stand_in(kind)?;
                    (View::ZEROS.words(&texture, &descriptor), state::sampler(&Sampler::default(), descriptor.format))
                }
            };
            views[2 + index] = self.object(Object::SamplerView, &view)?;
            samplers[2 + index] = self.object(Object::SamplerState, &sampler)?;
        }
        let views = &views[..2 + bindings.len()];
        if self.renderer.sent.changes(Command::SamplerViews(stage), views)? {
            self.emit(Command::SamplerViews(stage), views)?;
            self.forget_samplers();
        }
        Ok(samplers)
    }

    /// To make, fill or view a texture, some hosts bind it in place of one that a draw left bound. New samplers mend
    /// that.
    pub(super) fn forget_samplers(&mut self) {
        Stage::BOTH.into_iter().for_each(|stage| self.renderer.sent.forget(Command::SamplerStates(stage)));
    }

    pub(super) fn unbind_views(&mut self) -> Result<(), Error> {
        Stage::BOTH.into_iter().try_for_each(|stage| self.set(Command::SamplerViews(stage), &[stage as u32, 0]))
    }
}
