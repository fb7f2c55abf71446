//! Texture objects: their bindings and their parameters.

use super::Gl;
use super::attachment::Attached;
use super::consts::*;
use super::enums::{enums, numbered, typed};
use super::error::{Error, Result, invalid_enum, invalid_operation, invalid_value, require};
use super::levels::Levels;
use super::limits::{ARRAY_LAYERS, TEXTURE_UNITS, VOLUME_SIZE};
use super::sampling::Sampling;
use super::table::Id;
use super::target::Plane;
use super::value::Value;
use super::view::CachedView;
use crate::backend::{Region, Swizzle, TextureKind};
use crate::device::LARGEST_SIDE;
use crate::platform::Platform;

enums! {
    pub(crate) enum TextureTarget: "the texture target is unknown" {
        D2 = TEXTURE_2D, D3 = TEXTURE_3D, D2Array = TEXTURE_2D_ARRAY, Cube = TEXTURE_CUBE_MAP,
    }
}

numbered! {
    Swizzle: "the swizzle is unknown" { Red = RED, Green = GREEN, Blue = BLUE, Alpha = ALPHA, Zero = ZERO, One = ONE }
}

const WRONG_TARGET: Error = invalid_enum("the texture target is not one that this function takes");

impl TextureTarget {
    pub(super) const COUNT: usize = 4;
    pub(super) const ALL: [Self; Self::COUNT] = [Self::D2, Self::D3, Self::D2Array, Self::Cube];

    /// Those of the functions whose names end in 2D.
    pub fn flat(number: u32) -> Result<Self> {
        typed(number).ok().filter(|target: &Self| !target.is_layered()).ok_or(WRONG_TARGET)
    }

    /// Those of the functions whose names end in 3D.
    pub fn layered(number: u32) -> Result<Self> {
        typed(number).ok().filter(|target: &Self| target.is_layered()).ok_or(WRONG_TARGET)
    }

    pub(super) fn is_layered(self) -> bool {
        matches!(self, Self::D3 | Self::D2Array)
    }

    pub(super) fn faces(self) -> u32 {
        if self == Self::Cube { 6 } else { 1 }
    }

    pub(super) fn kind(self) -> TextureKind {
        match self {
            Self::D2 => TextureKind::D2,
            Self::D3 => TextureKind::D3,
            Self::D2Array => TextureKind::D2Array,
            Self::Cube => TextureKind::Cube,
        }
    }
}

/// A texture, or one face of a cube map.
#[derive(Clone, Copy)]
pub(crate) struct ImageTarget {
    pub(super) texture: TextureTarget,
    pub(super) face: u32,
}

impl ImageTarget {
    pub fn flat(number: u32) -> Result<Self> {
        match number {
            TEXTURE_2D => Ok(Self { texture: TextureTarget::D2, face: 0 }),
            TEXTURE_CUBE_MAP_POSITIVE_X..=TEXTURE_CUBE_MAP_NEGATIVE_Z => {
                Ok(Self { texture: TextureTarget::Cube, face: number - TEXTURE_CUBE_MAP_POSITIVE_X })
            }
            _ => Err(WRONG_TARGET),
        }
    }

    pub fn layered(number: u32) -> Result<Self> {
        Ok(Self { texture: TextureTarget::layered(number)?, face: 0 })
    }
}

pub(crate) struct Texture {
    pub(super) target: TextureTarget,
    pub(super) levels: Levels,
    /// How many levels `glTexStorage` gave it, or 0.
    pub(super) immutable_levels: u32,
    pub(super) sampling: Sampling,
    pub(super) base_level: u32,
    pub(super) max_level: u32,
    pub(super) swizzle: [Swizzle; 4],
    pub(super) view: CachedView,
}

impl Texture {
    pub(super) fn new(platform: &'static dyn Platform, target: TextureTarget) -> Self {
        Self {
            target,
            levels: Levels::new(platform, target),
            immutable_levels: 0,
            sampling: Sampling::default(),
            base_level: 0,
            max_level: 1000,
            swizzle: Swizzle::IDENTITY,
            view: CachedView::Stale,
        }
    }

    pub fn set(&mut self, parameter: u32, value: Value) -> Result {
        let level =
            || u32::try_from(value.integer().min(i32::MAX.into())).map_err(|_| invalid_value("the level is negative"));
        match parameter {
            TEXTURE_BASE_LEVEL => self.base_level = level()?,
            TEXTURE_MAX_LEVEL => self.max_level = level()?,
            TEXTURE_SWIZZLE_R..=TEXTURE_SWIZZLE_A => {
                self.swizzle[(parameter - TEXTURE_SWIZZLE_R) as usize] = value.typed()?;
            }
            _ => return self.sampling.set(parameter, value),
        }
        self.view = CachedView::Stale;
        Ok(())
    }

    pub fn get(&self, parameter: u32) -> Result<Value> {
        Ok(match parameter {
            TEXTURE_BASE_LEVEL => self.base_level.into(),
            TEXTURE_MAX_LEVEL => self.max_level.into(),
            TEXTURE_SWIZZLE_R..=TEXTURE_SWIZZLE_A => Value::of(self.swizzle[(parameter - TEXTURE_SWIZZLE_R) as usize]),
            TEXTURE_IMMUTABLE_FORMAT => (self.immutable_levels > 0).into(),
            TEXTURE_IMMUTABLE_LEVELS => self.immutable_levels.into(),
            _ => self.sampling.get(parameter)?,
        })
    }

    /// One layer, face or slice of a level, if it has any texels.
    pub(super) fn plane(&self, level: u32, layer: u32) -> Option<Plane> {
        match self.target {
            TextureTarget::Cube => self.levels.get(level, layer)?.plane(0),
            TextureTarget::D2 | TextureTarget::D3 | TextureTarget::D2Array => self.levels.get(level, 0)?.plane(layer),
        }
    }
}

impl Gl<'_> {
    pub fn set_active_unit(&mut self, unit: u32) -> Result {
        let index = unit.wrapping_sub(TEXTURE0) as usize;
        require(index < TEXTURE_UNITS, invalid_enum("there is no such texture unit"))?;
        self.state.active_unit = index;
        Ok(())
    }

    #[inline]
    pub(super) fn bound_texture(&self, target: TextureTarget) -> Id<Texture> {
        self.state.texture_at(self.state.active_unit, target)
    }

    pub fn texture_mut(&mut self, target: TextureTarget) -> &mut Texture {
        let id = self.bound_texture(target);
        &mut self.objects.textures[id]
    }

    pub fn bind_texture(&mut self, target: TextureTarget, name: u32) -> Result {
        let textures = &mut self.objects.textures;
        let id = match textures.find(name) {
            None if name != 0 => Some(textures.insert(name, Texture::new(self.platform, target))?),
            found => found,
        };
        if let Some(id) = id {
            require(textures[id].target == target, invalid_operation("the texture was made for another target"))?;
            textures.retain(id);
        }
        let place = &mut self.state.units[self.state.active_unit].textures[target as usize];
        if let Some(before) = core::mem::replace(place, id) {
            self.release_texture(before);
        }
        Ok(())
    }

    /// Other contexts, and framebuffers that are not bound, keep the texture.
    pub fn delete_texture(&mut self, name: u32) {
        let Some(id) = self.objects.textures.unname(name) else { return };
        self.detach(&|attached| matches!(attached, Attached::Texture { texture, .. } if texture == id));
        let bindings = self.state.units.iter_mut().flat_map(|unit| &mut unit.textures);
        let references = 1 + bindings.filter_map(|bound| bound.take_if(|bound| *bound == id)).count();
        (0..references).for_each(|_| self.release_texture(id));
    }

    pub(super) fn release_texture(&mut self, id: Id<Texture>) {
        if let Some(mut texture) = self.objects.textures.release(id) {
            texture.levels.clear(self.device);
        }
    }

    /// The most texels along a side of level 0.
    pub(super) fn largest(&self, target: TextureTarget) -> u32 {
        let most = if target == TextureTarget::D3 { VOLUME_SIZE } else { LARGEST_SIDE };
        self.objects.limits.texture_size.clamp(1, most)
    }

    /// The most layers, faces or slices of level 0.
    pub(super) fn most_layers(&self, target: TextureTarget) -> u32 {
        match target {
            TextureTarget::D2 | TextureTarget::Cube => target.faces(),
            TextureTarget::D3 => self.largest(target),
            TextureTarget::D2Array => ARRAY_LAYERS,
        }
    }

    pub(super) fn check_level(&self, target: TextureTarget, level: u32) -> Result {
        require(level <= self.largest(target).ilog2(), invalid_value("no texture can have this level"))
    }

    /// Whether a texture can have a level of this size.
    pub(super) fn check_extent(&self, target: TextureTarget, extent: Region) -> Result {
        self.check_level(target, extent.level)?;
        let side = self.largest(target) >> extent.level;
        let layers = if target == TextureTarget::D3 { side } else { self.most_layers(target) };
        let fits = extent.width.max(extent.height) <= side && extent.layers <= layers;
        require(fits, invalid_value("the size exceeds the most that a texture can have at this level"))?;
        let square = target != TextureTarget::Cube || extent.width == extent.height;
        require(square, invalid_value("the faces of a cube map are square"))
    }
}
