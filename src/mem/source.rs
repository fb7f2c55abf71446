//! Where containers get their blocks.

use core::alloc::Layout;
use core::ptr::NonNull;

use super::OutOfMemory;
use crate::platform::{BLOCK_ALIGNMENT, Platform};

/// A supplier of blocks.
///
/// # Safety
///
/// A block from `take` fits its layout, and nobody else uses it until `give_back`.
pub unsafe trait Source: Copy {
    /// The error for a request that cannot be met.
    const EXHAUSTED: OutOfMemory;

    /// A block for `layout`, whose size is not zero.
    fn take(self, layout: Layout) -> Option<NonNull<u8>>;

    /// # Safety
    ///
    /// `block` came from `take(layout)` of this source, and is not used again.
    unsafe fn give_back(self, block: NonNull<u8>, layout: Layout);
}

/// A block for `layout`, out of one from a platform's `allocate`. One that needs more alignment is asked for with
/// `align` spare bytes, and moved up by 16 to `align` bytes: room for the distance, which is kept just below it.
///
/// # Safety
///
/// `allocate` gives blocks as [`Platform::allocate`] does.
pub(super) unsafe fn aligned(layout: Layout, allocate: impl Fn(usize) -> Option<NonNull<u8>>) -> Option<NonNull<u8>> {
    if layout.align() <= BLOCK_ALIGNMENT {
        return allocate(layout.size());
    }
    let start = allocate(layout.size().checked_add(layout.align())?)?;
    let distance = layout.align() - start.addr().get() % layout.align();
    // SAFETY: both addresses lie in the spare bytes, or at their end.
    unsafe {
        let block = start.add(distance);
        block.cast::<usize>().sub(1).write(distance);
        Some(block)
    }
}

// SAFETY: the platform promises exclusive blocks, which are then aligned.
unsafe impl Source for &'static dyn Platform {
    const EXHAUSTED: OutOfMemory = OutOfMemory::Platform;

    fn take(self, layout: Layout) -> Option<NonNull<u8>> {
        // SAFETY: it is the platform's own.
        unsafe { aligned(layout, |bytes| self.allocate(bytes)) }
    }

    unsafe fn give_back(self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: this undoes `aligned` for the same layout.
        unsafe {
            if layout.align() <= BLOCK_ALIGNMENT {
                return self.release(block, layout.size());
            }
            let distance = block.cast::<usize>().sub(1).read();
            self.release(block.sub(distance), layout.size() + layout.align());
        }
    }
}
