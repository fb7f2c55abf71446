//! The block of memory that a caller lends to the compiler.

use core::alloc::Layout;
use core::cell::{Cell, RefCell};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use linked_list_allocator::Heap as Holes;

use super::source::Source;
use super::{Buffer, OutOfMemory};
use crate::platform::Platform;

/// Working memory, cut from one borrowed block.
///
/// Tables grow inside it and return their room when a pass ends, so a shader is bounded by what it needs at once.
pub struct Scratch<'b> {
    holes: RefCell<Holes>,
    ran_out: Cell<bool>,
    block: PhantomData<&'b mut [MaybeUninit<u8>]>,
}

impl<'b> Scratch<'b> {
    /// Works in `block`, which should have [`Limits::scratch_bytes`](crate::Limits::scratch_bytes) bytes.
    pub fn new(block: &'b mut [MaybeUninit<u8>]) -> Self {
        const SMALLEST_USABLE: usize = 4 * size_of::<usize>();
        let holes = match block.len() {
            ..SMALLEST_USABLE => Holes::empty(),
            // SAFETY: the block is ours alone for as long as `holes` and anything cut from it can be reached.
            bytes => unsafe { Holes::new(block.as_mut_ptr().cast(), bytes) },
        };
        Self { holes: RefCell::new(holes), ran_out: Cell::new(false), block: PhantomData }
    }
}

// SAFETY: the list of holes hands out each range of the block once, until it is given back.
unsafe impl Source for &Scratch<'_> {
    const EXHAUSTED: OutOfMemory = OutOfMemory::Scratch;

    fn take(self, layout: Layout) -> Option<NonNull<u8>> {
        let mut holes = self.holes.borrow_mut();
        let block = (layout.size() <= holes.size()).then(|| holes.allocate_first_fit(layout).ok()).flatten();
        self.ran_out.update(|before| before || block.is_none());
        block
    }

    unsafe fn give_back(self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller returns what `take` gave for this layout.
        unsafe { self.holes.borrow_mut().deallocate(block, layout) }
    }
}

/// A block of platform memory to lend as [`Scratch`], any number of times.
pub struct ScratchBlock(Buffer<u8>);

impl ScratchBlock {
    /// Allocates `bytes` bytes, and touches none of them.
    pub fn new(platform: &'static dyn Platform, bytes: usize) -> Result<Self, OutOfMemory> {
        Buffer::with_capacity(platform, bytes).map(Self)
    }

    /// The whole block, empty.
    pub fn lend(&mut self) -> Scratch<'_> {
        Scratch::new(self.0.spare_capacity())
    }
}

/// Runs `work` in a small block of platform memory, and afresh in a larger one while it runs out, up to `most_bytes`.
/// So the usual small shader never asks a kernel for the room that the largest would need.
pub(crate) fn with_scratch<T>(
    platform: &'static dyn Platform,
    most_bytes: usize,
    mut work: impl for<'s> FnMut(&'s Scratch<'s>) -> T,
) -> Result<T, OutOfMemory> {
    const FIRST_BYTES: usize = 128 << 10;
    const GROWTH: usize = 8;
    let mut bytes = most_bytes.min(FIRST_BYTES);
    loop {
        let mut block = ScratchBlock::new(platform, bytes)?;
        let scratch = block.lend();
        let result = work(&scratch);
        if !scratch.ran_out.get() || bytes == most_bytes {
            return Ok(result);
        }
        bytes = most_bytes.min(bytes.saturating_mul(GROWTH));
    }
}

#[cfg(test)]
impl Scratch<'static> {
    /// A block that lives as long as the test process.
    pub(crate) fn leaked() -> &'static Self {
        Box::leak(Box::new(Self::new(Box::leak(Box::new_uninit_slice(crate::Limits::GENERAL.scratch_bytes())))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mem::List;
    use crate::platform::Host;

    #[test]
    fn a_dropped_list_returns_its_room() {
        let mut block = [MaybeUninit::uninit(); 1024];
        let scratch = Scratch::new(&mut block);
        let first = List::filled(&scratch, 600, 1_u8).unwrap();
        assert_eq!(List::filled(&scratch, 600, 2_u8).err(), Some(OutOfMemory::Scratch));
        drop(first);
        assert_eq!(*List::filled(&scratch, 900, 3_u8).unwrap(), [3; 900]);
    }

    #[test]
    fn work_gets_a_larger_block_up_to_the_limit() {
        let fill = |bytes| with_scratch(Host::shared(), 4 << 20, |scratch| List::filled(scratch, bytes, 0_u8).is_ok());
        assert_eq!((fill(3 << 20), fill(5 << 20)), (Ok(true), Ok(false)));
    }

    #[test]
    fn a_tiny_block_is_full() {
        for bytes in 0..64 {
            let mut block = vec![MaybeUninit::uninit(); bytes];
            assert!(List::filled(&Scratch::new(&mut block), 64, 0_u8).is_err());
        }
    }
}
