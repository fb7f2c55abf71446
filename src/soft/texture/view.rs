//! A 2D texture as plain rows, for those who read it without look-ups.

use super::Textures;
use super::unit::{Level, Texture};
use crate::backend::{Filter, Swizzle, TexelLayout, Wrap};

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    texture: &'a Texture,
    /// The whole image, with its spare bytes.
    pub bytes: &'a [u8],
}

/// The one level that some look-ups read, and how.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LevelView {
    /// Its first byte.
    pub start: usize,
    pub size: [i32; 2],
    pub filter: Filter,
}

impl<'a> Textures<'a> {
    #[inline(always)]
    pub fn view(&self, sampler: u8) -> Option<View<'a>> {
        let texture = self.units.get(usize::from(sampler))?.0.as_ref()?;
        Some(View { texture, bytes: self.images.texels(texture).bytes })
    }
}

impl View<'_> {
    pub fn layout(&self) -> TexelLayout {
        self.texture.descriptor.format.layout()
    }

    pub fn swizzle(&self) -> [Swizzle; 4] {
        self.texture.swizzle
    }

    #[inline(always)]
    pub fn wrap(&self, axis: usize) -> Wrap {
        self.texture.sampler.wrap[axis]
    }

    /// For pixels that lie these `steps` apart, u across and v up. `None` if they blend two levels.
    #[inline(always)]
    pub fn level(&self, steps: [f32; 2]) -> Option<LevelView> {
        let (number, filter) =
            if self.texture.depends_on_detail { self.choose(steps)? } else { (0, self.texture.sampler.magnify) };
        let &Level { size, start } = Level::of(&self.texture.levels, number);
        Some(LevelView { start: start as usize, size: [size & 0xffff, size >> 16], filter })
    }

    #[inline(never)]
    fn choose(&self, [across, up]: [f32; 2]) -> Option<(usize, Filter)> {
        /// Less than a step of a byte's weight.
        const NEGLIGIBLE: f32 = 1.0 / 512.0;
        let Texture { descriptor, sampler, .. } = self.texture;
        let texels = (across * descriptor.width as f32).abs().max((up * descriptor.height as f32).abs());
        let detail = (libm::log2f(texels) + sampler.lod_bias).max(sampler.min_lod).min(sampler.max_lod);
        if detail <= 0.0 {
            return Some((0, sampler.magnify));
        }
        let detail = detail.min(self.texture.last_level() as f32);
        let number = (detail + 0.499_99) as usize;
        let blends = sampler.mipmap == Some(Filter::Linear) && (detail - number as f32).abs() > NEGLIGIBLE;
        (!blends).then_some((number, sampler.minify))
    }
}
