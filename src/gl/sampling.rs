//! The parameters that textures and sampler objects have in common.

use super::consts::*;
use super::enums::enums;
use super::error::{Result, UNKNOWN_PARAMETER};
use super::value::Value;
use crate::backend::{self, Compare, Filter, Sampler};

enums! {
    enum MinFilter: "the minification filter is unknown" {
        Nearest = NEAREST, Linear = LINEAR,
        NearestMipmapNearest = NEAREST_MIPMAP_NEAREST, LinearMipmapNearest = LINEAR_MIPMAP_NEAREST,
        NearestMipmapLinear = NEAREST_MIPMAP_LINEAR, LinearMipmapLinear = LINEAR_MIPMAP_LINEAR,
    }
    enum Wrap: "the wrap mode is unknown" { Repeat = REPEAT, ClampToEdge = CLAMP_TO_EDGE, Mirrored = MIRRORED_REPEAT }
    enum CompareMode: "the compare mode is unknown" { None = NONE, Reference = COMPARE_REF_TO_TEXTURE }
}

#[derive(Clone, Copy)]
pub(crate) struct Sampling {
    minify: MinFilter,
    magnify: Filter,
    wrap: [Wrap; 3],
    min_lod: f32,
    max_lod: f32,
    compare_mode: CompareMode,
    compare: Compare,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            minify: MinFilter::NearestMipmapLinear,
            magnify: Filter::Linear,
            wrap: [Wrap::Repeat; 3],
            min_lod: -1000.0,
            max_lod: 1000.0,
            compare_mode: CompareMode::None,
            compare: Compare::LessEqual,
        }
    }
}

impl Sampling {
    pub fn set(&mut self, parameter: u32, value: Value) -> Result {
        match parameter {
            TEXTURE_MIN_FILTER => self.minify = value.typed()?,
            TEXTURE_MAG_FILTER => self.magnify = value.typed()?,
            TEXTURE_WRAP_S => self.wrap[0] = value.typed()?,
            TEXTURE_WRAP_T => self.wrap[1] = value.typed()?,
            TEXTURE_WRAP_R => self.wrap[2] = value.typed()?,
            TEXTURE_MIN_LOD => self.min_lod = value.float(),
            TEXTURE_MAX_LOD => self.max_lod = value.float(),
            TEXTURE_COMPARE_MODE => self.compare_mode = value.typed()?,
            TEXTURE_COMPARE_FUNC => self.compare = value.typed()?,
            _ => return Err(UNKNOWN_PARAMETER),
        }
        Ok(())
    }

    pub fn get(&self, parameter: u32) -> Result<Value> {
        Ok(match parameter {
            TEXTURE_MIN_FILTER => Value::of(self.minify),
            TEXTURE_MAG_FILTER => Value::of(self.magnify),
            TEXTURE_WRAP_S => Value::of(self.wrap[0]),
            TEXTURE_WRAP_T => Value::of(self.wrap[1]),
            TEXTURE_WRAP_R => Value::of(self.wrap[2]),
            TEXTURE_MIN_LOD => self.min_lod.into(),
            TEXTURE_MAX_LOD => self.max_lod.into(),
            TEXTURE_COMPARE_MODE => Value::of(self.compare_mode),
            TEXTURE_COMPARE_FUNC => Value::of(self.compare),
            _ => return Err(UNKNOWN_PARAMETER),
        })
    }

    pub(super) fn compares(&self) -> bool {
        self.compare_mode == CompareMode::Reference
    }

    /// Whether it ever mixes texels.
    pub(super) fn filters(&self) -> bool {
        self.magnify == Filter::Linear || !matches!(self.minify, MinFilter::Nearest | MinFilter::NearestMipmapNearest)
    }

    /// As back ends take it, for a shadow sampler or another.
    pub(super) fn sampler(&self, shadow: bool) -> Sampler {
        let minify = match self.minify {
            MinFilter::Nearest | MinFilter::NearestMipmapNearest | MinFilter::NearestMipmapLinear => Filter::Nearest,
            MinFilter::Linear | MinFilter::LinearMipmapNearest | MinFilter::LinearMipmapLinear => Filter::Linear,
        };
        let mipmap = match self.minify {
            MinFilter::Nearest | MinFilter::Linear => None,
            MinFilter::NearestMipmapNearest | MinFilter::LinearMipmapNearest => Some(Filter::Nearest),
            MinFilter::NearestMipmapLinear | MinFilter::LinearMipmapLinear => Some(Filter::Linear),
        };
        let wrap = self.wrap.map(|wrap| match wrap {
            Wrap::Repeat => backend::Wrap::Repeat,
            Wrap::ClampToEdge => backend::Wrap::ClampToEdge,
            Wrap::Mirrored => backend::Wrap::MirroredRepeat,
        });
        Sampler {
            minify,
            magnify: self.magnify,
            mipmap,
            wrap,
            min_lod: self.min_lod,
            max_lod: self.max_lod,
            compare: shadow.then_some(self.compare),
            ..Sampler::default()
        }
    }
}
