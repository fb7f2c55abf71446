//! Loads of a texel, or of one and its right neighbour, which are one load unless the texture repeats between them.

use crate::soft::simd::{I32, Lanes, Places, RowPlaces, SharedRow, apart};
use crate::soft::texture::address::Footprint;
use crate::soft::texture::job::{Job, Note, Offsets};

/// Notes the words of the texel at the first offset.
#[inline(always)]
pub(in crate::soft::texture) fn one<S: Lanes>(job: &Job<S>, texels: &[u8], offsets: &mut Offsets) {
    let simd = job.simd;
    macro_rules! each {
        ($job:ident, |$places:ident| $load:expr) => {{
            let places = RowPlaces::new(simd, texels, &mut offsets[..1], $job.spans());
            for vector in $job.vectors() {
                let $places = places.get(0, vector);
                let loaded = $load;
                for word in 0..loaded.len() {
                    $job.texel_word(0, word).set_int(vector, loaded[word]);
                }
            }
        }};
    }
    match job.texture.texel_shift {
        ..=2 => each!(job, |places| [places.words()]),
        3 => apart!(simd.outlined_on(job, each!(job, |places| unzip(places.pairs())))),
        _ => apart!(simd.outlined_on(job, each!(job, |places| places.four_words()))),
    }
}

/// The first and the second words of some pairs.
#[inline(always)]
pub(in crate::soft::texture) fn unzip<S: Lanes>([low, high]: [I32<S>; 2]) -> [I32<S>; 2] {
    [low.shuffle::<0b10_00_10_00>(high), low.shuffle::<0b11_01_11_01>(high)]
}

/// The pairs of texels that may not be neighbours in memory.
#[derive(Clone, Copy)]
pub(super) struct Seams<'a> {
    widths: Option<SharedRow<'a>>,
    texels: &'a [u8],
}

impl<'a> Seams<'a> {
    #[inline(always)]
    pub fn new<S: Lanes>(job: &Job<'a, S>, footprint: Footprint, texels: &'a [u8]) -> Self {
        let widths = if footprint == Footprint::Split { Some(job.note(Note::Seam)) } else { None };
        Self { widths, texels }
    }

    /// For texels of so many `bytes`, how far each right one is from its left one, if that is not the same in all lanes.
    #[inline(always)]
    pub fn steps<S: Lanes>(self, simd: S, vector: usize, bytes: u32) -> Option<I32<S>> {
        let widths = self.widths?.get_int(simd, vector);
        if widths.gt(0).any() { Some((simd.int(1) - widths) << bytes.trailing_zeros()) } else { None }
    }

    /// Texels of one or two `bytes`, side by side in the low bits of each lane.
    #[inline(always)]
    pub fn narrow<S: Lanes>(self, lefts: Places<S, 4>, steps: Option<I32<S>>, bytes: u32) -> I32<S> {
        let words = lefts.words();
        let Some(steps) = steps else { return words };
        words & ((1 << (8 * bytes)) - 1) | (lefts.offsets() + steps).gather(self.texels) << (8 * bytes)
    }

    /// Texels of four bytes, as [`Places::pairs`] gives them.
    #[inline(always)]
    pub fn pairs<S: Lanes>(self, lefts: Places<S, 8>, steps: Option<I32<S>>) -> [I32<S>; 2] {
        let Some(steps) = steps else { return lefts.pairs() };
        let (left, right) = (lefts.offsets().gather(self.texels), (lefts.offsets() + steps).gather(self.texels));
        [left.zip_low_32(right), left.zip_high_32(right)]
    }
}
