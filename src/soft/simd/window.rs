//! Indexing at the price of one `and`, for the interpreter, which bounds checks slow by a tenth.
//!
//! A window is the first power of two of a slice's items. An offset past it wraps around.

use super::{F32, Lanes, Row, VECTORS, Words};

/// The bits that the byte offset of an item in the window of `items` may have.
#[inline(always)]
fn offset_mask<T>(items: &[T]) -> Option<u32> {
    const { assert!(size_of::<T>().is_power_of_two()) };
    Some((((1_usize << items.len().checked_ilog2()?) - 1) * size_of::<T>()) as u32)
}

/// Words, each to be spread over a vector.
pub(crate) struct WordWindow<'a> {
    words: &'a [u32],
    mask: u32,
}

impl<'a> WordWindow<'a> {
    #[inline(always)]
    pub fn new(words: &'a [u32]) -> Self {
        offset_mask(words).map_or(Self { words: &[0], mask: 0 }, |mask| Self { words, mask })
    }

    #[inline(always)]
    pub fn get<S: Lanes>(&self, simd: S, offset: u32) -> F32<S> {
        // SAFETY: the mask leaves the offset of a word.
        simd.float(f32::from_bits(unsafe { *self.words.as_ptr().byte_add((offset & self.mask) as usize) }))
    }
}

/// The same [`Lanes::SPAN`] vectors of each row.
pub(crate) struct RowWindow<'a, S> {
    simd: S,
    rows: &'a mut [Row],
    mask: u32,
    first: usize,
}

impl<'a, S: Lanes> RowWindow<'a, S> {
    /// Span number `span` of `rows`, if there are any.
    #[inline(always)]
    pub fn new(simd: S, rows: &'a mut [Row], span: usize) -> Option<Self> {
        const { assert!(VECTORS.is_multiple_of(S::SPAN)) };
        Some(Self { simd, mask: offset_mask(rows)?, rows, first: span * S::SPAN % VECTORS })
    }

    #[inline(always)]
    pub fn rows(&mut self) -> &mut [Row] {
        self.rows
    }

    #[inline(always)]
    pub fn get(&self, offset: u32, vector: usize) -> F32<S> {
        let start = self.rows.as_ptr().cast::<Words>();
        // SAFETY: the mask leaves the offset of a row, and the span lies inside a row.
        self.simd.load_float(unsafe {
            &*start.add(self.first).byte_add((offset & self.mask) as usize).add(vector % S::SPAN)
        })
    }

    #[inline(always)]
    pub fn set(&mut self, offset: u32, vector: usize, value: F32<S>) {
        let start = self.rows.as_mut_ptr().cast::<Words>();
        // SAFETY: as above.
        unsafe { *start.add(self.first).byte_add((offset & self.mask) as usize).add(vector % S::SPAN) = value.words() };
    }
}
