//! Scales a part of a texture into lines with a word for each pixel.
//!
//! It goes up one strip of eight columns at a time. Each row of texels that the strip needs is filtered across once, and
//! the pixels are then mixed from those.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, transmute_ref};

use super::axis::{SpanAxis, TexelPairs};
use crate::backend::{Encoding, TexelLayout};
use crate::soft::HAS_ROOM;
use crate::soft::convert::shorts::Shorts;
use crate::soft::convert::{bytes, words};
use crate::soft::grid::{TILE_HEIGHT, TILE_WIDTH};
use crate::soft::simd::{I32, Lanes, Places, WIDTH, Words, apart};

/// The most rows of texels that the rows of a tile read.
const MOST_ROWS: usize = 2 * TILE_HEIGHT;

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(in crate::soft::tile) struct SpanBuffers {
    /// From [`FIRST_LINE`] on, one after another, with a line and a vector to spare at either end.
    pub(super) lines: [Words; TILE_HEIGHT * TILE_WIDTH / WIDTH + 2 * FIRST_LINE],
    across: TexelPairs,
    up: TexelPairs,
    /// Where each row of texels starts, and what it is in the strip at hand.
    row_starts: [u32; MOST_ROWS],
    filtered: [Words; MOST_ROWS],
}

pub(super) const FIRST_LINE: usize = TILE_WIDTH / WIDTH + 1;

/// One level of a texture.
#[derive(Clone, Copy)]
pub(super) struct TextureLevel<'a> {
    /// The whole image, with its spare bytes.
    pub bytes: &'a [u8],
    pub start: usize,
    pub pitch: usize,
    /// The bytes of a texel: 1, 2 or 4. A word may get anything above them.
    pub size: usize,
    pub decoding: &'a Decoding,
}

/// From a texel's word to bytes that stand for 0 to 1.
#[derive(Clone, Copy)]
pub(super) enum Decoding {
    None,
    Shorts(Shorts),
    Srgb,
}

impl Decoding {
    pub fn of(layout: &TexelLayout) -> Option<Self> {
        match layout.encoding {
            _ if bytes::is_linear(layout) => Some(Self::None),
            _ if !HAS_ROOM => None,
            Encoding::Srgb => Some(Self::Srgb),
            _ => Shorts::of(layout).map(Self::Shorts),
        }
    }

    #[inline(always)]
    pub fn is_needed(&self) -> bool {
        HAS_ROOM && !matches!(self, Self::None)
    }

    #[inline(always)]
    fn apply<S: Lanes>(&self, words: I32<S>) -> I32<S> {
        match self {
            Self::None => words,
            Self::Shorts(shorts) => shorts.widen(words),
            Self::Srgb => bytes::linear_bytes(words),
        }
    }
}

#[inline(always)]
fn lanes(vectors: &[Words; TILE_WIDTH / WIDTH]) -> &[u32; TILE_WIDTH] {
    transmute_ref!(vectors)
}

impl SpanBuffers {
    /// Copies `rows` of `vectors` each, which start at the byte `first` and are `pitch` apart.
    #[inline(always)]
    pub(super) fn copy<S: Lanes>(
        &mut self,
        simd: S,
        texels: &TextureLevel,
        first: usize,
        pitch: isize,
        vectors: usize,
        rows: usize,
    ) {
        words::with_size!(simd, texels.size, [1, 2] else 4, |size| {
            for vector in 0..vectors {
                let mut start = first + vector * WIDTH * size;
                for row in 0..rows {
                    self.lines[FIRST_LINE + row * vectors + vector] = words::eight(simd, size, &texels.bytes[start..])[0].words();
                    start = start.wrapping_add_signed(pitch);
                }
            }
        });
        if texels.decoding.is_needed() {
            let decoding = *texels.decoding;
            for words in &mut self.lines[FIRST_LINE..][..rows * vectors] {
                *words = apart!(simd.confined(decoding.apply(simd.load_int(words)))).words();
            }
        }
    }

    #[inline(always)]
    pub(super) fn scale<S: Lanes>(&mut self, simd: S, texels: &TextureLevel, across: &SpanAxis, up: &SpanAxis) {
        let mixes_columns = apart!(simd.confined(across.find_taps(simd, &mut self.across)));
        let mixes_rows = apart!(simd.confined(up.find_taps(simd, &mut self.up)));
        let rows = self.list_rows(texels, up);
        let vectors = across.vectors();
        for vector in 0..vectors {
            apart!(simd.confined(self.filter_strip(simd, texels, across, vector, mixes_columns, rows)));
            if mixes_rows {
                apart!(simd.confined(self.mix_strip(simd, vector, vectors, up.pixels, true)));
            } else {
                apart!(simd.confined(self.mix_strip(simd, vector, vectors, up.pixels, false)));
            }
        }
    }

    /// Gives one `vector` of so many `lines`, which have `vectors` each, its filtered rows.
    #[inline(always)]
    fn mix_strip<S: Lanes>(&mut self, simd: S, vector: usize, vectors: usize, lines: usize, mixes: bool) {
        let (firsts, seconds, weights) = (lanes(&self.up.first), lanes(&self.up.second), lanes(&self.up.weights));
        for line in 0..lines.min(TILE_HEIGHT) {
            let mut value = simd.load_int(&self.filtered[firsts[line] as usize % MOST_ROWS]);
            if mixes {
                let weight = simd.int(weights[line].cast_signed());
                value = bytes::mix(
                    value,
                    simd.load_int(&self.filtered[seconds[line] as usize % MOST_ROWS]),
                    weight,
                    weight,
                );
            }
            self.lines[FIRST_LINE + line * vectors + vector] = value.words();
        }
    }

    /// Lists the rows of texels that are read, has the taps name them by their places there, and gives their count.
    #[inline(always)]
    fn list_rows(&mut self, texels: &TextureLevel, up: &SpanAxis) -> usize {
        let firsts: &mut [u32; TILE_WIDTH] = zerocopy::transmute_mut!(&mut self.up.first);
        let seconds: &mut [u32; TILE_WIDTH] = zerocopy::transmute_mut!(&mut self.up.second);
        let TextureLevel { start, pitch, .. } = *texels;
        let start_of = |row: u32| (start + row as usize * pitch) as u32;
        let pixels = up.pixels.clamp(1, TILE_HEIGHT);
        let lowest = firsts[0].min(firsts[pixels - 1]);
        let spanned = seconds[0].max(seconds[pixels - 1]).abs_diff(lowest) as usize + 1;
        if up.clamps() && spanned <= (pixels + pixels / 2 + 1).min(MOST_ROWS) {
            for (start, row) in self.row_starts[..spanned].iter_mut().zip(lowest..) {
                *start = start_of(row);
            }
            for pixel in 0..TILE_HEIGHT {
                firsts[pixel] = firsts[pixel].wrapping_sub(lowest);
                seconds[pixel] = seconds[pixel].wrapping_sub(lowest);
            }
            return spanned;
        }
        let mut count = 0;
        for pixel in 0..pixels {
            let differs = firsts[pixel] != seconds[pixel];
            self.row_starts[count % MOST_ROWS] = start_of(firsts[pixel]);
            self.row_starts[(count + 1) % MOST_ROWS] = start_of(seconds[pixel]);
            firsts[pixel] = count as u32;
            seconds[pixel] = count as u32 + u32::from(differs);
            count += 1 + usize::from(differs);
        }
        count
    }

    /// Filters each of the listed `rows` across, for the columns of one `vector`.
    #[inline(always)]
    fn filter_strip<S: Lanes>(
        &mut self,
        simd: S,
        texels: &TextureLevel,
        across: &SpanAxis,
        vector: usize,
        mixes: bool,
        rows: usize,
    ) {
        let TextureLevel { bytes, size, .. } = *texels;
        let vector = vector % self.across.first.len();
        let columns = simd.load_int(&self.across.first[vector]);
        let firsts = columns << size.ilog2();
        let weights = simd.load_int(&self.across.weights[vector]);
        let leftmost = self.across.first[vector].0[0];
        let unused = simd.lane_numbers().gt((across.pixels - vector * WIDTH - 1) as i32);
        let picks = columns - leftmost.cast_signed();
        let near = if S::PERMUTES { (picks & -(WIDTH as i32)).eq(0) } else { picks.eq(simd.lane_numbers()) };
        let are_near = across.clamps() && (near | unused).all();
        let row = &bytes[texels.start..][..texels.pitch + size_of::<u64>()];
        let [room, more_room] = &mut [Words::default(); 2];
        macro_rules! each_row {
            (|$start:ident| $value:expr) => {
                apart!(simd.confined(for row in 0..rows.min(MOST_ROWS) {
                    let $start = self.row_starts[row];
                    self.filtered[row] = $value.words();
                }))
            };
        }
        if texels.decoding.is_needed() {
            let decoding = *texels.decoding;
            let lefts = Places::<S, 4>::new(row, firsts, room);
            let rights =
                Places::<S, 4>::new(row, simd.load_int(&self.across.second[vector]) << size.ilog2(), more_room);
            each_row!(|start| {
                let bytes = &bytes[start as usize..];
                let left = decoding.apply(lefts.moved_to(bytes).words());
                if mixes {
                    bytes::mix(left, decoding.apply(rights.moved_to(bytes).words()), weights, weights)
                } else {
                    left
                }
            });
        } else if are_near {
            words::with_size!(simd, size, [1, 2] else 4, |size| each_row!(|start| {
                let bytes = &bytes[start as usize + leftmost as usize * size..][..(WIDTH + 1) * size];
                let [mut left, mut right] = [words::eight(simd, size, bytes)[0], words::eight(simd, size, &bytes[size..])[0]];
                if S::PERMUTES {
                    left = left.permute(picks);
                    right = right.permute(picks);
                }
                if mixes { bytes::mix(left, right, weights, weights) } else { left }
            }));
        } else if mixes && across.clamps() && size == 4 {
            let places = Places::<S, 8>::new(row, firsts, room).held();
            each_row!(|start| {
                let [low, high] = places.moved_to(&bytes[start as usize..]).pairs();
                bytes::mix(low.shuffle::<0b10_00_10_00>(high), low.shuffle::<0b11_01_11_01>(high), weights, weights)
            });
        } else {
            let lefts = Places::<S, 4>::new(row, firsts, room);
            let rights =
                Places::<S, 4>::new(row, simd.load_int(&self.across.second[vector]) << size.ilog2(), more_room);
            each_row!(|start| {
                let bytes = &bytes[start as usize..];
                let left = lefts.moved_to(bytes).words();
                match (mixes, across.clamps()) {
                    (false, _) => left,
                    (true, true) => bytes::mix(left, left.shr_unsigned(8 * size as u32), weights, weights),
                    (true, false) => bytes::mix(left, rights.moved_to(bytes).words(), weights, weights),
                }
            });
        }
    }
}
