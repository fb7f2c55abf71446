//! The rules of textures and storage images.

use super::{Typing, require};
use crate::csir::{Dimension, Op, Scalar, TextureType, Type, TypeId};

fn floats(count: u8) -> TypeId {
    TypeId::vector(Scalar::Float, count)
}

fn ints(count: u8) -> TypeId {
    TypeId::vector(Scalar::Int, count)
}

impl Typing<'_, '_> {
    pub(super) fn texture(&self) -> Option<TypeId> {
        let Type::Texture(texture) = self.module.ty(self.ty(0)) else { return None };
        let TextureType { dimension, multisampled, shadow, .. } = texture;
        let texel = TypeId::vector(texture.texel, 4);
        let filtered = !multisampled && dimension != Dimension::Buffer;
        let gathered = filtered && matches!(dimension, Dimension::D2 | Dimension::Rect | Dimension::Cube);
        let (at, whole_at) = (floats(texture.coordinates()), ints(texture.coordinates()));
        let (one, slope) = (TypeId::FLOAT, floats(texture.axes()));

        let (suits, operands, result): (bool, &[TypeId], TypeId) = match self.op {
            Op::Sample => (filtered && !shadow, &[at], texel),
            Op::SampleBias | Op::SampleLevel => (filtered && !shadow, &[at, one], texel),
            Op::SampleGrad => (filtered && !shadow, &[at, slope, slope], texel),
            Op::SampleCompare => (filtered && shadow, &[at, one], one),
            Op::SampleCompareBias | Op::SampleCompareLevel => (filtered && shadow, &[at, one, one], one),
            Op::SampleCompareGrad => (filtered && shadow, &[at, one, slope, slope], one),
            Op::Gather => {
                let component = self.module.integer_of(self.values[2]);
                (gathered && !shadow && matches!(component, Some(0..4)), &[at, TypeId::INT], texel)
            }
            Op::GatherCompare => (gathered && shadow, &[at, one], texel),
            Op::Fetch => (filtered && !shadow && dimension != Dimension::Cube, &[whole_at, TypeId::INT], texel),
            Op::FetchSample => (multisampled, &[whole_at, TypeId::INT], texel),
            Op::FetchBuffer => (dimension == Dimension::Buffer, &[TypeId::INT], texel),
            Op::TextureLevels => (texture.has_levels(), &[], TypeId::INT),
            Op::TextureSamples => (multisampled, &[], TypeId::INT),
            Op::TextureQueryLod => (texture.has_levels(), &[slope], TypeId::VEC2),
            // A texture without levels may still be asked about one, and ignores it.
            _ if texture.has_levels() || self.values.len() > 1 => (true, &[TypeId::INT], ints(texture.extents())),
            _ => (true, &[], ints(texture.extents())),
        };
        require(suits)?;
        self.expect_after_handle(operands)?;
        if let Some(offset) = self.values.get(operands.len() + 1) {
            require(dimension != Dimension::Cube && offset.as_constant().is_some())?;
            self.expect(operands.len() + 1, ints(texture.axes()))?;
        }
        Some(result)
    }

    pub(super) fn image(&self) -> Option<TypeId> {
        let Type::Image(image) = self.module.ty(self.ty(0)) else { return None };
        let (at, texel) = (ints(image.coordinates()), TypeId::vector(image.format.texel(), 4));
        let (operands, result): (&[TypeId], TypeId) = match (self.op, image.multisampled) {
            (Op::ImageLoad, false) => (&[at], texel),
            (Op::ImageLoad, true) => (&[at, TypeId::INT], texel),
            (Op::ImageStore, false) => (&[at, texel], TypeId::VOID),
            (Op::ImageStore, true) => (&[at, TypeId::INT, texel], TypeId::VOID),
            (Op::ImageSize, _) => (&[], ints(image.as_texture().extents())),
            (Op::ImageSamples, true) => (&[], TypeId::INT),
            _ => return None,
        };
        self.expect_after_handle(operands)?;
        (self.values.len() == operands.len() + 1).then_some(result)
    }

    fn expect_after_handle(&self, types: &[TypeId]) -> Option<()> {
        (1..).zip(types).try_for_each(|(position, &ty)| self.expect(position, ty))
    }
}
