//! The block of memory that a caller lends to the compiler.

use core::alloc::Layout;
use core::cell::{Cell, RefCell};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use linked_list_allocator::Heap as Holes;

use super::source::Source;
use super::{HeapVec, OutOfMemory};
use crate::platform::{DefaultFloatMode, Platform};

/// Working memory, cut from one borrowed block.
///
/// Tables grow inside it and return their room when a pass ends, so a shader is bounded by what it needs at once.
pub struct Scratch<'b> {
    holes: RefCell<Holes>,
    spill: Option<Spill>,
    block: PhantomData<&'b mut [MaybeUninit<u8>]>,
}

/// Platform memory for the tables that the block has no room for.
struct Spill {
    platform: &'static dyn Platform,
    bytes_left: Cell<usize>,
    was_refused: Cell<bool>,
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
        Self { holes: RefCell::new(holes), spill: None, block: PhantomData }
    }
}

// SAFETY: the list of holes hands out each range of the block once, until it is given back, and so does the platform.
unsafe impl Source for &Scratch<'_> {
    const EXHAUSTED: OutOfMemory = OutOfMemory::Scratch;

    fn take(self, layout: Layout) -> Option<NonNull<u8>> {
        let mut holes = self.holes.borrow_mut();
        if layout.size() <= holes.size()
            && let Ok(block) = holes.allocate_first_fit(layout)
        {
            return Some(block);
        }
        let spill = self.spill.as_ref()?;
        let bytes_left = spill.bytes_left.get().checked_sub(layout.size())?;
        let block = spill.platform.take(layout);
        match block {
            Some(_) => spill.bytes_left.set(bytes_left),
            None => spill.was_refused.set(true),
        }
        block
    }

    unsafe fn give_back(self, block: NonNull<u8>, layout: Layout) {
        let mut holes = self.holes.borrow_mut();
        match &self.spill {
            Some(spill) if !(holes.bottom()..holes.top()).contains(&block.as_ptr()) => {
                spill.bytes_left.update(|left| left + layout.size());
                // SAFETY: the caller returns what `take` gave for this layout, and outside the block that is spilled.
                unsafe { spill.platform.give_back(block, layout) }
            }
            // SAFETY: the caller returns what `take` gave for this layout.
            _ => unsafe { holes.deallocate(block, layout) },
        }
    }
}

/// A block of platform memory to lend as [`Scratch`], any number of times.
pub struct ScratchBlock(HeapVec<u8>);

impl ScratchBlock {
    /// Allocates `bytes` bytes, and touches none of them.
    pub fn new(platform: &'static dyn Platform, bytes: usize) -> Result<Self, OutOfMemory> {
        HeapVec::with_capacity(platform, bytes).map(Self)
    }

    /// The whole block, empty.
    pub fn lend(&mut self) -> Scratch<'_> {
        Scratch::new(self.0.spare_capacity())
    }
}

/// Runs `work` in at most `most_bytes` of platform memory: one small block, and one more for each table that does not
/// fit there. So the usual shader makes one allocation, and none asks a kernel for more than it needs.
pub(crate) fn with_scratch<T>(
    platform: &'static dyn Platform,
    most_bytes: usize,
    work: impl for<'s> FnOnce(&'s Scratch<'s>) -> T,
) -> Result<T, OutOfMemory> {
    const BLOCK_BYTES: usize = 128 << 10;
    // Such work reads and folds constants.
    let _mode = DefaultFloatMode::enter();
    let mut block = ScratchBlock::new(platform, most_bytes.min(BLOCK_BYTES))?;
    let bytes_left = Cell::new(most_bytes.saturating_sub(BLOCK_BYTES));
    let scratch =
        Scratch { spill: Some(Spill { platform, bytes_left, was_refused: Cell::new(false) }), ..block.lend() };
    let result = work(&scratch);
    // The work knows only that its scratch ran out, and would blame the limit.
    if scratch.spill.as_ref().is_some_and(|spill| spill.was_refused.get()) {
        Err(OutOfMemory::Platform)
    } else {
        Ok(result)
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
    fn tables_spill_out_of_the_block_up_to_the_limit() {
        let checked = with_scratch(Host::shared(), 4 << 20, |scratch| {
            let fill = |mib: usize| List::filled(scratch, mib << 20, 0_u8);
            let held = fill(3).unwrap();
            assert_eq!(fill(1).err(), Some(OutOfMemory::Scratch));
            drop(held);
            assert!(fill(3).is_ok() && fill(5).is_err());
        });
        assert_eq!(checked, Ok(()));
    }

    #[test]
    fn a_spill_that_the_platform_refuses_is_not_the_limits_fault() {
        let filled = with_scratch(Host::shared(), usize::MAX, |scratch| {
            scratch.take(Layout::array::<u8>(usize::MAX / 4).unwrap()).is_some()
        });
        assert_eq!(filled, Err(OutOfMemory::Platform));
    }

    #[test]
    fn a_tiny_block_is_full() {
        for bytes in 0..64 {
            let mut block = vec![MaybeUninit::uninit(); bytes];
            assert!(List::filled(&Scratch::new(&mut block), 64, 0_u8).is_err());
        }
    }
}
