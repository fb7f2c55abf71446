//! The texture look-ups, and the rules that give each its signatures.

use super::{Body, Family, Overload, Parameter, Reach};
use crate::csir::{Dimension, Scalar, TextureType, TypeId};
use crate::glsl::language::Availability as A;
use crate::glsl::sampler::{SAMPLERS, Sampler};

bitflags::bitflags! {
    /// What a look-up does beyond the plain `texture(sampler, coordinates)`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Form: u8 {
        /// It divides the coordinates by their last component.
        const PROJ = 1 << 0;
        const LOD = 1 << 1;
        const GRAD = 1 << 2;
        const OFFSET = 1 << 3;
        const BIAS = 1 << 4;
        /// It reads one texel.
        const FETCH = 1 << 5;
        /// It reads the size.
        const SIZE = 1 << 6;
        /// It takes three or four coordinates, and ignores the surplus.
        const LAX = 1 << 7;
    }
}

pub(super) struct Lookup {
    name: &'static str,
    reach: Reach,
    /// The old names are for one type each, and give a comparison as a `vec4`.
    only: Option<TextureType>,
    form: Form,
}

impl Family for Lookup {
    fn name(&self) -> &'static str {
        self.name
    }

    fn reach(&self) -> Reach {
        self.reach
    }

    /// For each sampler: with and without a bias, and with the fewest coordinates and with four.
    fn variants(&self) -> u16 {
        4 * if self.only.is_some() { 1 } else { SAMPLERS.len() as u16 }
    }

    fn overload(&'static self, variant: u16) -> Option<Overload> {
        let (form, is_padded) = (if variant & 1 == 0 { self.form } else { self.form | Form::BIAS }, variant & 2 != 0);
        let (texture, mut reach) = match self.only {
            Some(texture) => (texture, self.reach),
            None => {
                let Sampler { ty, availability, .. } = SAMPLERS[usize::from(variant / 4)];
                (ty, Reach::both(self.reach.vertex & availability & extent_of(ty, form)))
            }
        };
        if form.contains(Form::BIAS) {
            reach = Reach::fragment(reach.fragment - A::CHRISOS);
        }
        if reach.fragment.union(reach.vertex).is_empty() || !suits(texture, form) {
            return None;
        }
        let result = match texture.shadow {
            _ if form.contains(Form::SIZE) => TypeId::vector(Scalar::Int, texture.extents()),
            true if self.only.is_none() => TypeId::FLOAT,
            _ => TypeId::vector(texture.texel, 4),
        };
        let parameters = parameters(texture, form, is_padded)?.into_iter().flatten().collect();
        Some(Overload { result, parameters, is_constant: false, reach, body: Body::Lookup(texture, form) })
    }
}

/// Whether any language has this look-up of this texture.
fn suits(texture: TextureType, form: Form) -> bool {
    let is_cube = texture.dimension == Dimension::Cube;
    let is_filtered = !texture.multisampled && texture.dimension != Dimension::Buffer;
    let fills_vec4 = texture.shadow && texture.coordinates() == 3;
    let demands = [
        (Form::PROJ, !is_cube && !texture.arrayed),
        (Form::LOD, texture.has_levels() && !fills_vec4),
        (Form::OFFSET, is_filtered && !is_cube),
        (Form::FETCH, !texture.shadow && !is_cube),
        (Form::BIAS, texture.has_levels() && !(fills_vec4 && texture.arrayed)),
        (Form::BIAS, !form.intersects(Form::LOD | Form::GRAD | Form::FETCH | Form::SIZE)),
    ];
    (is_filtered || form.intersects(Form::FETCH | Form::SIZE))
        && demands.iter().all(|&(feature, is_met)| is_met || !form.contains(feature))
}

/// Where this look-up exists, given that its name and its sampler do.
fn extent_of(texture: TextureType, form: Form) -> A {
    if texture.shadow && texture.arrayed && form == Form::OFFSET { A::DESKTOP } else { A::all() }
}

/// The parameters in order, with gaps for those that `form` lacks.
fn parameters(texture: TextureType, form: Form, is_padded: bool) -> Option<[Option<Parameter>; 7]> {
    let is_exact = form.intersects(Form::FETCH | Form::SIZE);
    let fewest = match (texture.shadow, form.intersects(Form::PROJ | Form::LAX)) {
        (false, false) => texture.coordinates(),
        (false, true) => texture.coordinates() + 1,
        (true, false) => (texture.coordinates() + 1).max(3),
        (true, true) => 4,
    };
    if is_padded && (fewest == 4 || !form.intersects(Form::PROJ | Form::LAX)) {
        return None;
    }
    let kind = if is_exact { Scalar::Int } else { Scalar::Float };
    let coordinates = TypeId::vector(kind, if is_padded { 4 } else { fewest });
    let has_level_or_sample = match is_exact {
        true => texture.has_levels() || texture.multisampled && form.contains(Form::FETCH),
        false => form.contains(Form::LOD),
    };
    let slope = form.contains(Form::GRAD).then_some(Parameter::In(TypeId::vector(Scalar::Float, texture.axes())));
    Some([
        Some(Parameter::Sampler(texture)),
        (!form.contains(Form::SIZE)).then_some(Parameter::In(coordinates)),
        has_level_or_sample.then_some(Parameter::In(TypeId::scalar(kind))),
        slope,
        slope,
        form.contains(Form::OFFSET).then_some(Parameter::Constant(TypeId::vector(Scalar::Int, texture.axes()))),
        form.contains(Form::BIAS).then_some(Parameter::In(TypeId::FLOAT)),
    ])
}

/// A name that takes any sampler.
const fn generic(name: &'static str, form: Form) -> Lookup {
    Lookup { name, reach: Reach::both(A::since(130, 300)), only: None, form }
}

/// A name for one sampler.
const fn typed(name: &'static str, availability: A, texture: TextureType, form: Form) -> Lookup {
    Lookup { name, reach: Reach::both(availability), only: Some(texture), form }
}

/// A name for one sampler that takes a level. Fragment shaders got these later than vertex shaders.
const fn leveled(name: &'static str, availability: A, texture: TextureType, form: Form) -> Lookup {
    let fragment = match availability.intersects(A::DESKTOP) {
        true => A::desktop(130).union(A::ARB_SHADER_TEXTURE_LOD),
        false => availability,
    };
    Lookup { name, reach: Reach { vertex: availability, fragment }, only: Some(texture), form: form.union(Form::LOD) }
}

#[rustfmt::skip]
pub(super) static LOOKUPS: &[Lookup] = {
    const D2: TextureType = TextureType::SAMPLER_2D;
    const D1: TextureType = TextureType { dimension: Dimension::D1, ..D2 };
    const D3: TextureType = TextureType { dimension: Dimension::D3, ..D2 };
    const CUBE: TextureType = TextureType { dimension: Dimension::Cube, ..D2 };
    const RECT: TextureType = TextureType { dimension: Dimension::Rect, ..D2 };
    const fn shadow(texture: TextureType) -> TextureType { TextureType { shadow: true, ..texture } }
    const fn array(texture: TextureType) -> TextureType { TextureType { arrayed: true, ..texture } }

    const PLAIN: Form = Form::empty();
    const PROJ: Form = Form::PROJ;
    const LOD: Form = Form::LOD;
    const GRAD: Form = Form::GRAD;
    const OFFSET: Form = Form::OFFSET;
    const PROJ_GRAD: Form = PROJ.union(GRAD);

    const DESKTOP: A = A::DESKTOP;
    const OLD: A = DESKTOP.union(A::ES_100);
    const VOLUMES: A = DESKTOP.union(A::OES_TEXTURE_3D);
    const RECTANGLES: A = A::desktop(140).union(A::ARB_TEXTURE_RECTANGLE);
    const ARRAYS: A = A::EXT_TEXTURE_ARRAY;
    const ARB_LOD: A = A::ARB_SHADER_TEXTURE_LOD;
    const EXT_LOD: A = A::EXT_SHADER_TEXTURE_LOD;

    &[
        generic("texture",               PLAIN),
        typed("texture", A::CHRISOS, D2, PLAIN),
        typed("texture", A::CHRISOS, D2, Form::LAX),
        generic("textureOffset",         OFFSET),
        generic("textureLod",            LOD),
        generic("textureLodOffset",      LOD.union(OFFSET)),
        generic("textureGrad",           GRAD),
        generic("textureGradOffset",     GRAD.union(OFFSET)),
        generic("textureProj",           PROJ),
        generic("textureProjOffset",     PROJ.union(OFFSET)),
        generic("textureProjLod",        PROJ.union(LOD)),
        generic("textureProjLodOffset",  PROJ.union(LOD).union(OFFSET)),
        generic("textureProjGrad",       PROJ_GRAD),
        generic("textureProjGradOffset", PROJ_GRAD.union(OFFSET)),
        generic("texelFetch",            Form::FETCH),
        generic("texelFetchOffset",      Form::FETCH.union(OFFSET)),
        generic("textureSize",           Form::SIZE),

        typed("texture1D",         DESKTOP,    D1,                PLAIN),
        typed("texture1DProj",     DESKTOP,    D1,                PROJ),
        typed("texture2D",         OLD,        D2,                PLAIN),
        typed("texture2DProj",     OLD,        D2,                PROJ),
        typed("texture3D",         VOLUMES,    D3,                PLAIN),
        typed("texture3DProj",     VOLUMES,    D3,                PROJ),
        typed("textureCube",       OLD,        CUBE,              PLAIN),
        typed("shadow1D",          DESKTOP,    shadow(D1),        PLAIN),
        typed("shadow1DProj",      DESKTOP,    shadow(D1),        PROJ),
        typed("shadow2D",          DESKTOP,    shadow(D2),        PLAIN),
        typed("shadow2DProj",      DESKTOP,    shadow(D2),        PROJ),
        typed("texture2DRect",     RECTANGLES, RECT,              PLAIN),
        typed("texture2DRectProj", RECTANGLES, RECT,              PROJ),
        typed("shadow2DRect",      RECTANGLES, shadow(RECT),      PLAIN),
        typed("shadow2DRectProj",  RECTANGLES, shadow(RECT),      PROJ),
        typed("texture1DArray",    ARRAYS,     array(D1),         PLAIN),
        typed("texture2DArray",    ARRAYS,     array(D2),         PLAIN),
        typed("shadow1DArray",     ARRAYS,     shadow(array(D1)), PLAIN),
        typed("shadow2DArray",     ARRAYS,     shadow(array(D2)), PLAIN),

        leveled("texture1DLod",      DESKTOP, D1,                PLAIN),
        leveled("texture1DProjLod",  DESKTOP, D1,                PROJ),
        leveled("texture2DLod",      OLD,     D2,                PLAIN),
        leveled("texture2DProjLod",  OLD,     D2,                PROJ),
        leveled("texture3DLod",      VOLUMES, D3,                PLAIN),
        leveled("texture3DProjLod",  VOLUMES, D3,                PROJ),
        leveled("textureCubeLod",    OLD,     CUBE,              PLAIN),
        leveled("shadow1DLod",       DESKTOP, shadow(D1),        PLAIN),
        leveled("shadow1DProjLod",   DESKTOP, shadow(D1),        PROJ),
        leveled("shadow2DLod",       DESKTOP, shadow(D2),        PLAIN),
        leveled("shadow2DProjLod",   DESKTOP, shadow(D2),        PROJ),
        leveled("texture1DArrayLod", ARRAYS,  array(D1),         PLAIN),
        leveled("texture2DArrayLod", ARRAYS,  array(D2),         PLAIN),
        leveled("shadow1DArrayLod",  ARRAYS,  shadow(array(D1)), PLAIN),

        typed("texture1DGradARB",         ARB_LOD, D1,           GRAD),
        typed("texture1DProjGradARB",     ARB_LOD, D1,           PROJ_GRAD),
        typed("texture2DGradARB",         ARB_LOD, D2,           GRAD),
        typed("texture2DProjGradARB",     ARB_LOD, D2,           PROJ_GRAD),
        typed("texture3DGradARB",         ARB_LOD, D3,           GRAD),
        typed("texture3DProjGradARB",     ARB_LOD, D3,           PROJ_GRAD),
        typed("textureCubeGradARB",       ARB_LOD, CUBE,         GRAD),
        typed("texture2DRectGradARB",     ARB_LOD, RECT,         GRAD),
        typed("texture2DRectProjGradARB", ARB_LOD, RECT,         PROJ_GRAD),
        typed("shadow1DGradARB",          ARB_LOD, shadow(D1),   GRAD),
        typed("shadow1DProjGradARB",      ARB_LOD, shadow(D1),   PROJ_GRAD),
        typed("shadow2DGradARB",          ARB_LOD, shadow(D2),   GRAD),
        typed("shadow2DProjGradARB",      ARB_LOD, shadow(D2),   PROJ_GRAD),
        typed("shadow2DRectGradARB",      ARB_LOD, shadow(RECT), GRAD),
        typed("shadow2DRectProjGradARB",  ARB_LOD, shadow(RECT), PROJ_GRAD),

        typed("texture2DLodEXT",      EXT_LOD, D2,   LOD),
        typed("texture2DProjLodEXT",  EXT_LOD, D2,   PROJ.union(LOD)),
        typed("textureCubeLodEXT",    EXT_LOD, CUBE, LOD),
        typed("texture2DGradEXT",     EXT_LOD, D2,   GRAD),
        typed("texture2DProjGradEXT", EXT_LOD, D2,   PROJ_GRAD),
        typed("textureCubeGradEXT",   EXT_LOD, CUBE, GRAD),
    ]
};
