//! Which texels the columns of a rectangle read, or its rows.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::backend::{Filter, Wrap};
use crate::soft::grid::TILE_WIDTH;
use crate::soft::simd::{F32, Lanes, WIDTH, Words};

/// A weight has so many bits.
const WEIGHT_BITS: u32 = 8;

/// A distance in texels that rounds to no weight at all.
pub(super) const NEGLIGIBLE: f32 = 1.0 / (2 << WEIGHT_BITS) as f32;

const MOST_VECTORS: usize = TILE_WIDTH / WIDTH;

/// Some pixels along one side, and where their centres are in the texture.
#[derive(Clone, Copy, Debug)]
pub(super) struct SpanAxis {
    pub pixels: usize,
    /// In texels.
    start: f32,
    pub step: f32,
    size: i32,
    filter: Filter,
    /// It clamps whenever that gives the same.
    wrap: Wrap,
    /// Whether it reads nothing beyond the edges.
    is_inside: bool,
}

/// For each pixel along one side, the two texels that it lies between, and the second's weight in both halves of a word.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(super) struct TexelPairs {
    pub first: [Words; MOST_VECTORS],
    pub second: [Words; MOST_VECTORS],
    pub weights: [Words; MOST_VECTORS],
}

impl SpanAxis {
    /// `None` if it reaches the border, or too far for its weights to be right.
    #[inline(always)]
    pub fn new(pixels: usize, start: f32, step: f32, size: i32, filter: Filter, wrap: Wrap) -> Option<Self> {
        const FARTHEST: f32 = (1 << (24 - WEIGHT_BITS)) as f32;
        let end = start + step * (pixels as i32 - 1) as f32;
        let margin = if filter == Filter::Linear { 0.5 - NEGLIGIBLE } else { 0.0 };
        let inside = margin..size as f32 - margin;
        let is_inside = inside.contains(&start) && inside.contains(&end);
        let is_near = start.abs() < FARTHEST && end.abs() < FARTHEST;
        let wrap = if is_inside { Wrap::ClampToEdge } else { wrap };
        (is_near && wrap != Wrap::ClampToBorder).then_some(Self { pixels, start, step, size, filter, wrap, is_inside })
    }

    /// The first pixel's texel, if each pixel takes just one, and each `direction` after its neighbour's.
    #[inline(always)]
    pub fn aligned(&self, direction: f32) -> Option<usize> {
        let first = self.start as i32;
        let drift = (self.step - direction) * (self.pixels as i32 - 1) as f32;
        let fraction = self.start - first as f32 - 0.5;
        let reach = if self.filter == Filter::Linear { NEGLIGIBLE } else { 0.5 };
        (self.is_inside && fraction.abs() < reach && (fraction + drift).abs() < reach).then_some(first as usize)
    }

    /// Whether each second texel that has any weight comes just after the first.
    #[inline(always)]
    pub fn clamps(&self) -> bool {
        self.wrap == Wrap::ClampToEdge
    }

    #[inline(always)]
    pub fn vectors(&self) -> usize {
        self.pixels.div_ceil(WIDTH).min(MOST_VECTORS)
    }

    /// Fills `taps`, and tells whether any has a weight.
    #[inline(always)]
    pub fn find_taps<S: Lanes>(&self, simd: S, taps: &mut TexelPairs) -> bool {
        let (mut numbers, mut any_weight) = (simd.lane_numbers(), simd.int(0));
        for vector in 0..self.vectors() {
            let mut place = numbers.to_float().mul_add(self.step, self.start);
            place = if self.filter == Filter::Linear { place - 0.5 } else { place.floor() };
            if self.clamps() {
                place = place.clamp(0.0, (self.size - 1) as f32);
            }
            let fixed = (place * (1 << WEIGHT_BITS) as f32).round_to_int();
            let weight = fixed & ((1 << WEIGHT_BITS) - 1) & numbers.lt(self.pixels as i32);
            let mut first = fixed >> WEIGHT_BITS;
            // A mask is -1.
            let mut second = first - weight.gt(0);
            if !self.clamps() {
                first = self.wrapped(first.to_float()).truncate_to_int();
                second = self.wrapped(second.to_float()).truncate_to_int();
            }
            taps.first[vector] = first.words();
            taps.second[vector] = second.words();
            taps.weights[vector] = weight.pair_with(weight).words();
            any_weight = any_weight | weight;
            numbers = numbers + WIDTH as i32;
        }
        any_weight.gt(0).any()
    }

    #[inline(always)]
    fn wrapped<S: Lanes>(&self, texel: F32<S>) -> F32<S> {
        let mirrors = self.wrap == Wrap::MirroredRepeat;
        let period = (self.size << u32::from(mirrors)) as f32;
        let within = texel - ((texel + 0.5) / period).floor() * period;
        let within = if mirrors { within.min(-within + (period - 1.0)) } else { within };
        // Only the lanes past the last pixel can be too far away to come out right.
        within.clamp(0.0, (self.size - 1) as f32)
    }
}
