//! Values that are too large to pass over the stack.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

use crate::mem::{Buffer, OutOfMemory};
use crate::platform::Platform;
use crate::soft::simd::Words;

/// A `T` in platform memory. It starts as zeros, and must be reserved before its first use.
pub(super) struct Kept<T>(Buffer<Words>, PhantomData<T>);

impl<T> Kept<T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        const { assert!(align_of::<T>() <= align_of::<Words>()) };
        Self(Buffer::new(platform), PhantomData)
    }

    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.0.resize(size_of::<T>().div_ceil(size_of::<Words>()), Words::default())
    }
}

impl<T: FromBytes + Immutable + KnownLayout> Deref for Kept<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        T::ref_from_prefix(self.0.as_bytes()).map_err(drop).expect("recording a draw reserves it").0
    }
}

impl<T: FromBytes + IntoBytes + Immutable + KnownLayout> DerefMut for Kept<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        T::mut_from_prefix(self.0.as_mut_bytes()).map_err(drop).expect("recording a draw reserves it").0
    }
}
