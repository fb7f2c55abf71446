//! The textures and uniform blocks that a draw reads.

use super::Gl;
use super::error::{Result, invalid_operation};
use super::program::{BlockUse, SamplerUse};
use super::sampling::Sampling;
use super::texture::TextureTarget;
use super::view::View;
use crate::backend::{
    Binding, BufferRange, Compare, Format, ImageId, Sampler, Samples, Swizzle, TextureDescriptor, TextureKind, Usage,
};
use crate::csir::{Scalar, TextureType};
use crate::program::{PerStage, STAGES};

/// An image of one texel, which samplers of one type read in place of an incomplete texture.
pub(super) struct StandIn {
    descriptor: TextureDescriptor,
    image: ImageId,
}

fn target_of(ty: TextureType) -> TextureTarget {
    let kind = TextureKind::for_sampler(ty);
    TextureTarget::ALL.into_iter().find(|target| Some(target.kind()) == kind).unwrap_or(TextureTarget::D2)
}

impl View {
    /// `None` if the texture is incomplete under `sampling`, or does not hold what the sampler reads.
    fn binding(&self, sampling: &Sampling, ty: TextureType) -> Option<Binding> {
        let sampler = sampling.sampler(ty.shadow);
        let scalar = self.format.storage.scalar();
        let has_depth = self.format.has_depth();
        let filterable = scalar == Scalar::Float && (!has_depth || self.unsized_format || sampling.compares());
        let complete = (self.mipmapped || sampler.mipmap.is_none()) && (filterable || !sampling.filters());
        let Self { image, first_level, last_level, swizzle, .. } = *self;
        (complete && scalar == ty.texel && (has_depth || !ty.shadow)).then_some(Binding {
            image,
            first_level,
            last_level,
            swizzle,
            sampler,
        })
    }
}

impl Gl<'_> {
    #[inline(never)]
    pub(super) fn plan_texture(&mut self, sampler: SamplerUse) -> Result {
        let unit = usize::from(sampler.unit);
        let id = self.state.texture_at(unit, target_of(sampler.ty));
        let view = self.view(id)?;
        let sampling = match self.state.units[unit].sampler {
            Some(object) => &self.objects.samplers[object],
            None => &self.objects.textures[id].sampling,
        };
        let binding = match view.and_then(|view| view.binding(sampling, sampler.ty)) {
            Some(binding) => binding,
            None => self.stand_in(sampler.ty)?,
        };
        for stage in STAGES {
            if let Some(number) = *sampler.numbers.of(stage) {
                self.state.plan.textures.of_mut(stage)[usize::from(number)] = Some(binding);
            }
        }
        Ok(())
    }

    /// What reads as (0, 0, 0, 1).
    #[cold]
    fn stand_in(&mut self, ty: TextureType) -> Result<Binding> {
        let format = match ty.texel {
            _ if ty.shadow => Format::Depth32Float,
            Scalar::Int => Format::R32Int,
            Scalar::Uint => Format::R32Uint,
            Scalar::Float | Scalar::Double | Scalar::Bool => Format::R8,
        };
        let target = target_of(ty);
        let descriptor =
            TextureDescriptor { kind: target.kind(), layers: target.faces(), ..TextureDescriptor::d2(format, 1, 1) };
        let stand_ins = &mut self.objects.stand_ins;
        let image = match stand_ins.iter().find(|stand_in| stand_in.descriptor == descriptor) {
            Some(stand_in) => stand_in.image,
            None => {
                stand_ins.reserve(1)?;
                let image = self.device.create_image(descriptor, Samples::One)?;
                stand_ins.push(StandIn { descriptor, image })?;
                image
            }
        };
        let sampler = Sampler { compare: ty.shadow.then_some(Compare::Never), ..Sampler::default() };
        Ok(Binding { image, first_level: 0, last_level: 0, swizzle: Swizzle::IDENTITY, sampler })
    }

    /// Sees to it that no level is both sampled and drawn into. Where a program asks for that, what it reads is
    /// undefined, and here it reads a snapshot.
    #[cold]
    pub(super) fn break_feedback_loops(&mut self, counts: PerStage<u32>) -> Result {
        let plan = &mut self.state.plan;
        for stage in STAGES {
            for binding in plan.textures.of_mut(stage)[..*counts.of(stage) as usize].iter_mut().flatten() {
                let levels = binding.levels();
                let attached = plan.output.framebuffer.attachments().filter(|it| it.image == binding.image);
                let Some(drawn) = attached.map(|it| it.level).filter(|level| levels.contains(level)).min() else {
                    continue;
                };
                if binding.sampler.mipmap.is_none() && drawn > levels.start {
                    binding.last_level = drawn as u8 - 1;
                    continue;
                }
                binding.image = self.device.snapshot(binding.image)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn plan_block(&mut self, index: usize, block: BlockUse) -> Result {
        let mut range = None;
        if block.bytes > 0 {
            let binding = &self.state.uniform_buffers[block.binding as usize];
            let bound = self.objects.bound_range(binding)?;
            let bound = bound.ok_or(invalid_operation("no buffer is bound for a uniform block"))?;
            let rest = self.device.buffer(bound.buffer).len() - bound.offset as usize;
            // Programs often bind less than a block with a large array declares.
            let whole = BufferRange { len: block.bytes, ..bound };
            range = Some(if rest >= block.bytes as usize { whole } else { self.temporary_copy(bound, block.bytes)? });
        }
        self.state.plan.inputs.blocks[index] = range;
        Ok(())
    }

    /// A copy of `range` for one draw, with zeros after it up to `len`.
    #[cold]
    pub(super) fn temporary_copy(&mut self, range: BufferRange, len: u32) -> Result<BufferRange> {
        let temporaries = &mut self.state.plan.temporaries;
        temporaries.reserve(1)?;
        let buffer = self.device.create_buffer()?;
        temporaries.push(buffer)?;
        self.device.replace_buffer(buffer, len as usize, Usage::Stream, &mut |bytes| bytes.fill(0))?;
        if range.len > 0 {
            self.device.copy_buffer(range.buffer, range.offset, buffer, 0, range.len)?;
        }
        Ok(BufferRange { buffer, offset: 0, len })
    }
}
