//! Where the pixels of a blit come from, along one side.

use core::ops::Range;

use crate::backend::Blit;

/// Two neighbouring texels, and how far a pixel lies from the first towards the second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Between {
    pub first: usize,
    pub second: usize,
    /// From 0 to less than 1.
    pub weight: f32,
}

pub(super) struct BlitAxis {
    /// The target's columns or rows that change.
    pub pixels: Range<usize>,
    source_start: f64,
    source_length: f64,
    target_start: f64,
    target_length: f64,
    source_size: usize,
}

impl BlitAxis {
    /// For x if `axis` is 0, and else for y. The source has `source_size` texels that way.
    pub fn new(blit: &Blit, axis: usize, source_size: u32) -> Self {
        let scissor_start = [blit.scissor.x, blit.scissor.y][axis];
        let scissor_end = scissor_start.saturating_add_unsigned([blit.scissor.width, blit.scissor.height][axis]);
        let start = blit.to.start[axis].min(blit.to.end[axis]).max(scissor_start);
        let end = blit.to.start[axis].max(blit.to.end[axis]).min(scissor_end).max(start);
        let mut mapping = Self {
            pixels: start as usize..end as usize,
            source_start: blit.from.start[axis].into(),
            source_length: f64::from(blit.from.end[axis]) - f64::from(blit.from.start[axis]),
            target_start: blit.to.start[axis].into(),
            target_length: f64::from(blit.to.end[axis]) - f64::from(blit.to.start[axis]),
            source_size: source_size as usize,
        };
        let has_source = |pixel: &usize| (0.0..f64::from(source_size)).contains(&mapping.centre(*pixel));
        let first = mapping.pixels.clone().find(has_source);
        let last = mapping.pixels.clone().rfind(has_source);
        mapping.pixels = first.zip(last).map_or(0..0, |(first, last)| first..last + 1);
        mapping
    }

    /// Where the centre of `pixel` is in the source.
    fn centre(&self, pixel: usize) -> f64 {
        self.source_start + (pixel as f64 + 0.5 - self.target_start) * self.source_length / self.target_length
    }

    pub fn is_scaled(&self) -> bool {
        self.source_length.abs() != self.target_length.abs()
    }

    /// Whether each pixel takes the texel after its neighbour's.
    pub fn is_straight(&self) -> bool {
        self.source_length == self.target_length
    }

    pub fn nearest(&self, pixel: usize) -> usize {
        self.centre(pixel) as usize
    }

    pub fn between(&self, pixel: usize) -> Between {
        let place = (self.centre(pixel) - 0.5).max(0.0);
        let first = place as usize;
        Between { first, second: (first + 1).min(self.source_size - 1), weight: (place - first as f64) as f32 }
    }

    /// All texels that either filter may read.
    pub fn texels(&self) -> Range<usize> {
        let one = self.between(self.pixels.start);
        let other = self.between(self.pixels.end - 1);
        one.first.min(other.first)..one.second.max(other.second) + 1
    }
}
