//! Values that are too large to pass over the stack.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;
use crate::soft::simd::Row;

/// A `T` in platform memory. It starts as zeros, and must be reserved before its first use.
pub(super) struct Reserved<T>(HeapVec<Row>, PhantomData<T>);

impl<T> Reserved<T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        const { assert!(align_of::<T>() <= align_of::<Row>()) };
        Self(HeapVec::new(platform), PhantomData)
    }

    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.0.resize(size_of::<T>().div_ceil(size_of::<Row>()), Row::default())
    }
}

impl<T: FromBytes + Immutable + KnownLayout> Deref for Reserved<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        T::ref_from_prefix(self.0.as_bytes()).map_err(drop).expect("recording a draw reserves it").0
    }
}

impl<T: FromBytes + IntoBytes + Immutable + KnownLayout> DerefMut for Reserved<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        T::mut_from_prefix(self.0.as_mut_bytes()).map_err(drop).expect("recording a draw reserves it").0
    }
}
