//! Single values in platform memory.

use core::alloc::Layout;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::source::Source;
use super::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// A value with one owner, kept off the stack.
pub(crate) struct Boxed<T>(HeapVec<T>);

impl<T> Boxed<T> {
    pub fn new(platform: &'static dyn Platform, value: T) -> Result<Self, OutOfMemory> {
        let mut one = HeapVec::with_capacity(platform, 1)?;
        one.push(value)?;
        Ok(Self(one))
    }
}

impl<T: Default> Boxed<T> {
    /// In a frame of its own, so that a large value does not stay on the caller's stack.
    #[inline(never)]
    pub fn with_default(platform: &'static dyn Platform) -> Result<Self, OutOfMemory> {
        Self::new(platform, T::default())
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0[0]
    }
}

impl<T> DerefMut for Boxed<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0[0]
    }
}

/// A value that lives until its last clone is dropped.
pub(crate) struct Shared<T>(NonNull<Counted<T>>);

/// The value comes first, so that its address is the block's.
#[repr(C)]
struct Counted<T> {
    value: T,
    owners: AtomicUsize,
    platform: &'static dyn Platform,
}

// SAFETY: as for `Arc`: any thread may read the value, and any may drop it.
unsafe impl<T: Send + Sync> Send for Shared<T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub fn new(platform: &'static dyn Platform, value: T) -> Result<Self, OutOfMemory> {
        let block = platform.take(Layout::new::<Counted<T>>()).ok_or(OutOfMemory::Platform)?.cast();
        // SAFETY: the block is new, and fits.
        unsafe { block.write(Counted { owners: AtomicUsize::new(1), platform, value }) };
        Ok(Self(block))
    }

    /// Whether both are clones of one value.
    pub fn same(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    /// The address of the value, valid while any clone lives.
    #[cfg(feature = "ffi")]
    pub fn as_ptr(&self) -> *mut T {
        self.0.as_ptr().cast()
    }

    /// Gives up this clone without dropping it.
    #[cfg(feature = "ffi")]
    pub fn into_raw(self) -> *mut T {
        core::mem::ManuallyDrop::new(self).as_ptr()
    }

    /// # Safety
    ///
    /// `value` is null, or came from `into_raw` and is not used again.
    #[cfg(feature = "ffi")]
    pub unsafe fn from_raw(value: *mut T) -> Option<Self> {
        NonNull::new(value.cast()).map(Self)
    }

    fn counted(&self) -> &Counted<T> {
        // SAFETY: the block lives while it has an owner.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        self.counted().owners.fetch_add(1, Ordering::Relaxed);
        Self(self.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.counted().value
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        if self.counted().owners.fetch_sub(1, Ordering::AcqRel) == 1 {
            let platform = self.counted().platform;
            // SAFETY: this was the last owner.
            unsafe {
                self.0.drop_in_place();
                platform.give_back(self.0.cast(), Layout::new::<Counted<T>>());
            }
        }
    }
}
