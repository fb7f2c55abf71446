//! Textures and storage images.
//!
//! Vulkan has no rectangle textures. One becomes a 2D texture that is read at level 0, with its coordinates divided by
//! its size.

use spirv::{Capability, Dim, ImageOperands as Extra, Op as Spv, Word};

use super::{Id, Writer};
use crate::csir::{Dimension, Error, ImageFormat, InstId, Op, Scalar, Shape, TextureType, Type, TypeId};
use crate::mem::List;

const INT: Shape = Shape { scalar: Scalar::Int, columns: 1, rows: 1 };
const FLOAT: Shape = Shape { scalar: Scalar::Float, ..INT };

fn translate(format: ImageFormat) -> spirv::ImageFormat {
    use spirv::ImageFormat as Vulkan;
    match format {
        ImageFormat::Rgba32f => Vulkan::Rgba32f,
        ImageFormat::Rgba16f => Vulkan::Rgba16f,
        ImageFormat::R32f => Vulkan::R32f,
        ImageFormat::Rgba8 => Vulkan::Rgba8,
        ImageFormat::Rgba8Snorm => Vulkan::Rgba8Snorm,
        ImageFormat::Rgba32i => Vulkan::Rgba32i,
        ImageFormat::Rgba16i => Vulkan::Rgba16i,
        ImageFormat::Rgba8i => Vulkan::Rgba8i,
        ImageFormat::R32i => Vulkan::R32i,
        ImageFormat::Rgba32ui => Vulkan::Rgba32ui,
        ImageFormat::Rgba16ui => Vulkan::Rgba16ui,
        ImageFormat::Rgba8ui => Vulkan::Rgba8ui,
        ImageFormat::R32ui => Vulkan::R32ui,
    }
}

/// The instruction for a look-up, how many operands follow the texture as they are, and what the next ones are.
fn look_up(op: Op) -> Option<(Spv, usize, Extra)> {
    Some(match op {
        Op::Sample => (Spv::ImageSampleImplicitLod, 1, Extra::empty()),
        Op::SampleBias => (Spv::ImageSampleImplicitLod, 1, Extra::BIAS),
        Op::SampleLevel => (Spv::ImageSampleExplicitLod, 1, Extra::LOD),
        Op::SampleGrad => (Spv::ImageSampleExplicitLod, 1, Extra::GRAD),
        Op::SampleCompare => (Spv::ImageSampleDrefImplicitLod, 2, Extra::empty()),
        Op::SampleCompareBias => (Spv::ImageSampleDrefImplicitLod, 2, Extra::BIAS),
        Op::SampleCompareLevel => (Spv::ImageSampleDrefExplicitLod, 2, Extra::LOD),
        Op::SampleCompareGrad => (Spv::ImageSampleDrefExplicitLod, 2, Extra::GRAD),
        Op::Gather => (Spv::ImageGather, 2, Extra::empty()),
        Op::GatherCompare => (Spv::ImageDrefGather, 2, Extra::empty()),
        Op::Fetch => (Spv::ImageFetch, 1, Extra::LOD),
        Op::FetchSample => (Spv::ImageFetch, 1, Extra::SAMPLE),
        Op::FetchBuffer => (Spv::ImageFetch, 1, Extra::empty()),
        _ => return None,
    })
}

impl Writer<'_, '_> {
    /// The type of a storage image of `format`, or without one that of a texture without its sampler.
    pub(super) fn image_type(&mut self, shape: TextureType, format: Option<ImageFormat>) -> Result<Id, Error> {
        let is_storage = format.is_some();
        let pick = |sampled, storage| Some(if is_storage { storage } else { sampled });
        let (dim, capability) = match shape.dimension {
            Dimension::D1 => (Dim::Dim1D, pick(Capability::Sampled1D, Capability::Image1D)),
            Dimension::D2 | Dimension::Rect => (Dim::Dim2D, None),
            Dimension::D3 => (Dim::Dim3D, None),
            Dimension::Cube if shape.arrayed => {
                (Dim::DimCube, pick(Capability::SampledCubeArray, Capability::ImageCubeArray))
            }
            Dimension::Cube => (Dim::DimCube, None),
            Dimension::Buffer => (Dim::DimBuffer, pick(Capability::SampledBuffer, Capability::ImageBuffer)),
        };
        let samples = (is_storage && shape.multisampled).then_some(Capability::StorageImageMultisample);
        let layers_of_samples = samples.and(shape.arrayed.then_some(Capability::ImageMSArray));
        [capability, samples, layers_of_samples].into_iter().flatten().try_for_each(|needed| self.out.need(needed))?;

        let (texel, format) = (self.scalar(shape.texel)?, format.map_or(spirv::ImageFormat::Unknown, translate));
        let [shadow, arrayed, multisampled] = [shape.shadow, shape.arrayed, shape.multisampled].map(Word::from);
        let usage = 1 + Word::from(is_storage);
        self.out.intern(
            Spv::TypeImage,
            None,
            &[texel, dim as Word, shadow, arrayed, multisampled, usage, format as Word],
        )
    }

    pub(super) fn texture_type(&mut self, texture: TextureType) -> Result<Id, Error> {
        let image = self.image_type(texture, None)?;
        if texture.dimension == Dimension::Buffer {
            Ok(image)
        } else {
            self.out.intern(Spv::TypeSampledImage, None, &[image])
        }
    }

    fn without_sampler(&mut self, texture: TextureType, value: Id) -> Result<Id, Error> {
        let ty = self.image_type(texture, None)?;
        if texture.dimension == Dimension::Buffer { Ok(value) } else { self.out.compute(Spv::Image, ty, &[value]) }
    }

    fn query(&mut self, op: Spv, result: TypeId, operands: &[Id]) -> Result<Id, Error> {
        self.out.need(Capability::ImageQuery)?;
        self.ty(result).and_then(|ty| self.out.compute(op, ty, operands))
    }

    fn texture_size(&mut self, texture: TextureType, operands: &[Id]) -> Result<Id, Error> {
        let (image, result) =
            (self.without_sampler(texture, operands[0])?, TypeId::vector(Scalar::Int, texture.extents()));
        let level = match texture.dimension {
            Dimension::Rect => self.filled(INT, 0)?,
            _ if texture.has_levels() => operands[1],
            _ => return self.query(Spv::ImageQuerySize, result, &[image]),
        };
        self.query(Spv::ImageQuerySizeLod, result, &[image, level])
    }

    pub(super) fn texture(&mut self, id: InstId, operands: &[Id]) -> Result<Id, Error> {
        let (module, inst) = (self.module, self.module.inst(id));
        let Type::Texture(texture) = module.ty(module.type_of(module.operands(id)[0])) else {
            return Err(Error::Unsupported("a look-up without a texture"));
        };
        let query = match inst.op {
            Op::TextureSize => return self.texture_size(texture, operands),
            Op::TextureQueryLod => return self.query(Spv::ImageQueryLod, inst.ty, operands),
            Op::TextureLevels => Spv::ImageQueryLevels,
            _ => Spv::ImageQuerySamples,
        };
        match look_up(inst.op) {
            Some(look_up) => self.ty(inst.ty).and_then(|ty| self.read_texels(ty, texture, look_up, operands)),
            None => self.without_sampler(texture, operands[0]).and_then(|image| self.query(query, inst.ty, &[image])),
        }
    }

    fn read_texels(
        &mut self,
        ty: Id,
        texture: TextureType,
        look_up: (Spv, usize, Extra),
        operands: &[Id],
    ) -> Result<Id, Error> {
        let (mut op, plain, mut extra) = look_up;
        let (plain, rest) = operands.split_at(1 + plain);
        let (mut extras, offset) = rest.split_at(if extra == Extra::GRAD { 2 } else { usize::from(!extra.is_empty()) });
        let mut words = List::copied(self.module.scratch(), plain)?;
        let level;
        if op == Spv::ImageFetch {
            words[0] = self.without_sampler(texture, words[0])?;
        } else if texture.dimension == Dimension::Rect {
            let (vec2, size) = (self.ty(TypeId::VEC2)?, self.texture_size(texture, operands)?);
            let size = self.out.compute(Spv::ConvertSToF, vec2, &[size])?;
            words[1] = self.out.compute(Spv::FDiv, vec2, &[words[1], size])?;
        }
        if texture.dimension == Dimension::Rect && !matches!(op, Spv::ImageGather | Spv::ImageDrefGather) {
            level = [self.filled(if op == Spv::ImageFetch { INT } else { FLOAT }, 0)?];
            (extra, extras) = (Extra::LOD, &level);
            if op != Spv::ImageFetch {
                op = if texture.shadow { Spv::ImageSampleDrefExplicitLod } else { Spv::ImageSampleExplicitLod };
            }
        }
        extra.set(Extra::CONST_OFFSET, !offset.is_empty());
        if !extra.is_empty() {
            words.extend([extra.bits()].iter().chain(extras).chain(offset).copied())?;
        }
        self.out.compute(op, ty, &words)
    }

    pub(super) fn image(&mut self, id: InstId, operands: &[Id]) -> Result<Id, Error> {
        let inst = self.module.inst(id);
        let ty = self.ty(inst.ty)?;
        match (inst.op, operands) {
            (Op::ImageSize, _) => self.query(Spv::ImageQuerySize, inst.ty, operands),
            (Op::ImageSamples, _) => self.query(Spv::ImageQuerySamples, inst.ty, operands),
            (_, &[image, at, sample]) => {
                self.out.compute(Spv::ImageRead, ty, &[image, at, Extra::SAMPLE.bits(), sample])
            }
            _ => self.out.compute(Spv::ImageRead, ty, operands),
        }
    }

    pub(super) fn image_store(&mut self, operands: &[Id]) -> Result<(), Error> {
        match *operands {
            [image, at, sample, texel] => {
                self.out.command(Spv::ImageWrite, &[image, at, texel, Extra::SAMPLE.bits(), sample])
            }
            _ => self.out.command(Spv::ImageWrite, operands),
        }
    }
}
