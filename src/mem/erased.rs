//! A value of any type, used through a trait.

use core::alloc::Layout;
use core::ops::{Deref, DerefMut};
use core::ptr::NonNull;

use super::OutOfMemory;
use super::source::Source;
use crate::platform::Platform;

/// What `Box<dyn Trait>` is with a global allocator, or else a `&'static mut dyn Trait`.
pub(crate) struct Erased<T: ?Sized + 'static> {
    view: NonNull<T>,
    owned: Option<Owned>,
}

#[derive(Clone, Copy)]
struct Owned {
    platform: &'static dyn Platform,
    block: NonNull<u8>,
    free: unsafe fn(&'static dyn Platform, NonNull<u8>),
}

// SAFETY: it gives out nothing but the view, and `new` takes only values that may be dropped on any thread.
unsafe impl<T: ?Sized + Send> Send for Erased<T> {}

impl<T: ?Sized> Erased<T> {
    /// Moves `value` to platform memory. `view` is the coercion, `|value| value`.
    pub fn new<V: Send + 'static>(
        platform: &'static dyn Platform,
        value: V,
        view: fn(&mut V) -> &mut T,
    ) -> Result<Self, OutOfMemory> {
        /// # Safety
        ///
        /// `block` holds a `V` from `platform`, and is not used again.
        unsafe fn free<V>(platform: &'static dyn Platform, block: NonNull<u8>) {
            // SAFETY: as promised above.
            unsafe {
                block.cast::<V>().drop_in_place();
                platform.give_back(block, Layout::new::<V>());
            }
        }
        const { assert!(size_of::<V>() > 0) };
        let block = platform.take(Layout::new::<V>()).ok_or(OutOfMemory::Platform)?;
        // SAFETY: the block is new, and fits. From here on it is reached only through the view, until it is freed.
        let view = unsafe {
            block.cast().write(value);
            NonNull::from(view(block.cast().as_mut()))
        };
        Ok(Self { view, owned: Some(Owned { platform, block, free: free::<V> }) })
    }
}

impl<T: ?Sized> From<&'static mut T> for Erased<T> {
    fn from(value: &'static mut T) -> Self {
        Self { view: value.into(), owned: None }
    }
}

impl<T: ?Sized> Deref for Erased<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the view is ours alone, and valid until the drop.
        unsafe { self.view.as_ref() }
    }
}

impl<T: ?Sized> DerefMut for Erased<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as above.
        unsafe { self.view.as_mut() }
    }
}

impl<T: ?Sized> Drop for Erased<T> {
    fn drop(&mut self) {
        if let Some(Owned { platform, block, free }) = self.owned {
            // SAFETY: `free` is the one for this block's type, and the view ends here.
            unsafe { free(platform, block) }
        }
    }
}
