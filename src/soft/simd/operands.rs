//! The rows that a routine reads, and the other rows that it writes, with one check for all of them.

use core::ops::Range;

use super::rows::FirstRow;
use super::{F32, Lanes, RowId, SharedRow, SharedRows, VECTORS};

/// Which rows they are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OperandIds {
    arguments: [RowId; Operands::MOST_ARGUMENTS],
    /// Those past the fourth are unwanted, so that no position needs a test.
    results: [[RowId; 4]; 2],
    /// The highest of them all.
    last: RowId,
}

impl OperandIds {
    pub fn new(arguments: [RowId; Operands::MOST_ARGUMENTS], results: [RowId; 4]) -> Self {
        let last = arguments.into_iter().chain(results).fold(Operands::UNWANTED, RowId::max);
        Self { arguments, results: [results, [Operands::UNWANTED; 4]], last }
    }

    #[inline(always)]
    pub fn arguments(&self) -> &[RowId; Operands::MOST_ARGUMENTS] {
        &self.arguments
    }

    #[inline(always)]
    pub fn results(&self) -> &[RowId; 4] {
        &self.results[0]
    }
}

/// The vectors of each row that count, from the start of a span.
///
/// It is the first, plus 256 times the end. A copy of two fields would be one load, which has to wait for both stores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct VectorRange(usize);

impl VectorRange {
    const ALL: Self = Self::new(0..VECTORS);

    #[inline(always)]
    pub const fn new(vectors: Range<usize>) -> Self {
        Self(vectors.start | vectors.end << 8)
    }

    #[inline(always)]
    pub fn get<S: Lanes>(self, _: S) -> Range<usize> {
        // This shows the compiler that wide instruction sets have only one span.
        self.0 & (VECTORS - S::SPAN)..(self.0 >> 8).min(VECTORS)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Operands<'a> {
    /// The rows go on to the last of `ids`.
    first: FirstRow<'a>,
    ids: &'a OperandIds,
    vectors: VectorRange,
}

impl<'a> Operands<'a> {
    /// A cube look-up has a direction, a depth to compare with, and two gradients.
    pub const MOST_ARGUMENTS: usize = 10;

    /// The result that nobody wants goes here.
    pub const UNWANTED: RowId = 0;

    #[inline(always)]
    pub fn new(rows: SharedRows<'a>, ids: &'a OperandIds, vectors: VectorRange) -> Self {
        Self { first: rows.up_to(ids.last), ids, vectors }
    }

    /// The vectors of each row that count.
    #[inline(always)]
    pub fn vectors<S: Lanes>(self, simd: S) -> Range<usize> {
        self.vectors.get(simd)
    }

    /// Whether all of them do.
    #[inline(always)]
    pub fn are_whole(self) -> bool {
        self.vectors == VectorRange::ALL
    }

    /// The numbers of the spans that those lie in.
    #[inline(always)]
    pub fn spans<S: Lanes>(self, simd: S) -> Range<usize> {
        let vectors = self.vectors(simd);
        let has_second = S::SPAN < VECTORS && vectors.end > S::SPAN;
        vectors.start / S::SPAN..1 + usize::from(has_second)
    }

    #[inline(always)]
    pub fn argument(self, position: usize) -> SharedRow<'a> {
        // SAFETY: it is one of the ids.
        unsafe { self.first.row(self.ids.arguments[position]) }
    }

    /// From position 4 on, that is the unwanted row.
    #[inline(always)]
    pub fn result(self, position: usize) -> SharedRow<'a> {
        // SAFETY: it is one of the ids.
        unsafe { self.first.row(self.ids.results.as_flattened()[position % 8]) }
    }

    /// Sixteen bits for each result, of which some are set if it is wanted.
    #[inline(always)]
    pub fn wanted_results(self) -> u64 {
        zerocopy::transmute!(*self.ids.results())
    }

    /// Where to put what nobody wants.
    #[inline(always)]
    pub fn unwanted(self) -> SharedRow<'a> {
        // SAFETY: it is the first row.
        unsafe { self.first.row(Self::UNWANTED) }
    }

    /// Whether an argument is the same in all lanes, as is usual for a uniform or a loop's counter.
    #[inline(always)]
    pub fn lanes_agree<S: Lanes>(self, simd: S, argument: usize) -> Option<u32> {
        let (row, vectors) = (self.argument(argument), self.vectors(simd));
        let [first, .., eighth] = row.words(vectors.start);
        if first != eighth {
            return None;
        }
        let mut agree = simd.int(-1);
        for vector in vectors {
            agree = agree & row.get_int(simd, vector).eq(first.cast_signed());
        }
        agree.all().then_some(first)
    }

    #[inline(always)]
    pub fn wants(self, result: usize) -> bool {
        self.ids.results()[result] != Self::UNWANTED
    }

    /// Gives a result, if it is wanted, one value in all lanes.
    #[inline(always)]
    pub fn fill_result<S: Lanes>(self, position: usize, value: F32<S>) {
        if self.wants(position) {
            let row = self.result(position);
            for span in self.spans(value.simd()) {
                for vector in 0..S::SPAN {
                    row.set(span * S::SPAN + vector, value);
                }
            }
        }
    }
}
