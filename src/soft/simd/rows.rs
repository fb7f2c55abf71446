//! Rows: one scalar for each lane of a batch.

use core::cell::Cell;
use core::marker::PhantomData;

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use super::{F32, I32, Lanes, WIDTH, Words};

/// The vectors of a row.
pub(crate) const VECTORS: usize = 8;

/// The vertices or pixels of a batch. For derivatives, each four are a quad: (x, y), (x + 1, y), (x, y + 1) and
/// (x + 1, y + 1), with y as the fragment coordinate counts it.
pub(crate) const LANES: usize = VECTORS * WIDTH;

/// One scalar, for each lane of a batch. A `bool` is a mask.
#[derive(Clone, Copy, Debug, Default, FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [Words; VECTORS]);

impl Row {
    #[inline(always)]
    pub fn lanes(&self) -> &[u32; LANES] {
        zerocopy::transmute_ref!(self)
    }

    #[inline(always)]
    pub fn lanes_mut(&mut self) -> &mut [u32; LANES] {
        zerocopy::transmute_mut!(self)
    }
}

/// The place of a row among others.
pub(crate) type RowId = u16;

/// A row that may be the same as another in use.
#[derive(Clone, Copy)]
pub(crate) struct SharedRow<'a>(&'a [Cell<Words>; VECTORS]);

impl SharedRow<'_> {
    #[inline(always)]
    pub fn get<S: Lanes>(self, simd: S, vector: usize) -> F32<S> {
        simd.load_float(&self.0[vector % VECTORS].get())
    }

    #[inline(always)]
    pub fn set<S: Lanes>(self, vector: usize, value: F32<S>) {
        self.0[vector % VECTORS].set(value.words());
    }

    #[inline(always)]
    pub fn get_int<S: Lanes>(self, simd: S, vector: usize) -> I32<S> {
        self.get(simd, vector).as_int()
    }

    #[inline(always)]
    pub fn set_int<S: Lanes>(self, vector: usize, value: I32<S>) {
        self.set(vector, value.as_float());
    }

    /// Whether it is the very same row.
    #[inline(always)]
    pub fn is(self, other: Self) -> bool {
        core::ptr::eq(self.0, other.0)
    }

    #[inline(always)]
    pub fn fill<S: Lanes>(self, value: F32<S>) {
        for vector in self.0 {
            vector.set(value.words());
        }
    }

    #[inline(always)]
    pub fn words(self, vector: usize) -> [u32; WIDTH] {
        self.0[vector % VECTORS].get().0
    }
}

/// Rows that may be read and written in any combination.
#[derive(Clone, Copy)]
pub(crate) struct SharedRows<'a>(&'a [[Cell<Words>; VECTORS]]);

impl<'a> SharedRows<'a> {
    #[inline(always)]
    pub fn new(rows: &'a mut [Row]) -> Self {
        let rows: &mut [[Words; VECTORS]] = zerocopy::transmute_mut!(rows);
        Self(Cell::from_mut(rows.as_flattened_mut()).as_slice_of_cells().as_chunks().0)
    }

    #[inline(always)]
    pub fn row(self, row: RowId) -> SharedRow<'a> {
        SharedRow(&self.0[usize::from(row)])
    }

    /// The start of them, once it is sure that they go on to `last`.
    #[inline(always)]
    pub(super) fn up_to(self, last: RowId) -> FirstRow<'a> {
        FirstRow(self.0[..=usize::from(last)].as_ptr(), PhantomData)
    }

    /// So many rows from the `first` on, which then need no checks.
    #[inline(always)]
    pub fn part(self, first: RowId, count: usize) -> Self {
        Self(&self.0[usize::from(first)..][..count])
    }
}

/// The same, where their user knows how many they are.
#[derive(Clone, Copy)]
pub(super) struct FirstRow<'a>(*const [Cell<Words>; VECTORS], PhantomData<SharedRows<'a>>);

impl<'a> FirstRow<'a> {
    /// # Safety
    ///
    /// There is such a row.
    #[inline(always)]
    pub unsafe fn row(self, row: RowId) -> SharedRow<'a> {
        // SAFETY: as the caller promises.
        SharedRow(unsafe { &*self.0.add(usize::from(row)) })
    }
}

/// The same, where the compiler knows how many they are.
#[derive(Clone, Copy)]
pub(crate) struct SharedArray<'a, const N: usize>(&'a [[Cell<Words>; VECTORS]; N]);

impl<'a, const N: usize> SharedArray<'a, N> {
    #[inline(always)]
    pub fn new(rows: &'a mut [Row; N]) -> Self {
        Self(&SharedRows::new(rows).0.as_chunks().0[0])
    }

    #[inline(always)]
    pub fn row(self, row: usize) -> SharedRow<'a> {
        SharedRow(&self.0[row])
    }
}
