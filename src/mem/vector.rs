//! A growable array whose every allocation may fail.

use core::alloc::Layout;
use core::fmt;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};
use core::slice;

use zerocopy::FromZeros;

use super::OutOfMemory;
use super::source::{Source, aligned};
use crate::platform::Platform;

/// Up to `u32::MAX` items in one block from `S`. Use it by its aliases, `List` and `HeapVec`.
pub struct Vector<T, S: Source> {
    block: Block<S>,
    owns: PhantomData<T>,
}

/// A vector without the type of its items, so that all types share the code that moves it. Its methods must always get
/// the same layout for an `item`.
struct Block<S> {
    start: NonNull<u8>,
    len: u32,
    capacity: u32,
    source: S,
}

impl<S: Source> Block<S> {
    #[inline(never)]
    unsafe fn grow(&mut self, item: Layout, additional: usize) -> Result<(), OutOfMemory> {
        let needed = (self.len as usize).checked_add(additional).ok_or(S::EXHAUSTED)?;
        let capacity = self.capacity as usize;
        // SAFETY: the caller gives the right layout, and there is room for all items.
        unsafe { self.move_to_room_for(item, needed.max(capacity + capacity / 2).max(8)) }
    }

    /// `capacity` is more than 0, and at least the length.
    #[inline(never)]
    unsafe fn move_to_room_for(&mut self, item: Layout, capacity: usize) -> Result<(), OutOfMemory> {
        let layout = item.repeat_packed(capacity).map_err(|_| S::EXHAUSTED)?;
        let capacity = u32::try_from(capacity).map_err(|_| S::EXHAUSTED)?;
        let start = self.source.take(layout).ok_or(S::EXHAUSTED)?;
        // SAFETY: the new block has room for all items, and the old one is forgotten straight after.
        unsafe {
            self.start.copy_to_nonoverlapping(start, item.size() * self.len as usize);
            self.release(item);
        }
        self.start = start;
        self.capacity = capacity;
        Ok(())
    }

    /// The memory is not used again.
    #[inline]
    unsafe fn release(&mut self, item: Layout) {
        if self.capacity > 0 {
            // SAFETY: this is the layout that it was taken with.
            unsafe {
                let layout = Layout::from_size_align_unchecked(item.size() * self.capacity as usize, item.align());
                self.source.give_back(self.start, layout);
            }
        }
    }
}

// SAFETY: a vector owns its items and its block, as `Vec` does.
unsafe impl<T: Send, S: Source + Send> Send for Vector<T, S> {}
// SAFETY: a shared vector gives out nothing but shared items and copies of its source.
unsafe impl<T: Sync, S: Source + Sync> Sync for Vector<T, S> {}

impl<T, S: Source> Vector<T, S> {
    /// An empty vector, which has no block yet.
    pub const fn new(source: S) -> Self {
        const { assert!(size_of::<T>() > 0) };
        Self { block: Block { start: NonNull::<T>::dangling().cast(), len: 0, capacity: 0, source }, owns: PhantomData }
    }

    /// An empty vector with room for exactly `capacity` items.
    pub fn with_capacity(source: S, capacity: usize) -> Result<Self, OutOfMemory> {
        let mut vector = Self::new(source);
        if capacity > 0 {
            // SAFETY: they are the block's items, and it has none yet.
            unsafe { vector.block.move_to_room_for(Layout::new::<T>(), capacity)? };
        }
        Ok(vector)
    }

    pub fn source(&self) -> S {
        self.block.source
    }

    pub fn capacity(&self) -> usize {
        self.block.capacity as usize
    }

    /// Makes room for `additional` more items.
    #[inline]
    pub fn reserve(&mut self, additional: usize) -> Result<(), OutOfMemory> {
        if additional <= self.capacity() - self.len() { Ok(()) } else { self.grow(additional) }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, additional: usize) -> Result<(), OutOfMemory> {
        // SAFETY: they are the block's items.
        unsafe { self.block.grow(Layout::new::<T>(), additional) }
    }

    fn items(&self) -> NonNull<T> {
        self.block.start.cast()
    }

    pub fn spare_capacity(&mut self) -> &mut [MaybeUninit<T>] {
        // SAFETY: the block holds `capacity` items, and those from `len` on are nobody's.
        unsafe { slice::from_raw_parts_mut(self.items().add(self.len()).cast().as_ptr(), self.capacity() - self.len()) }
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), OutOfMemory> {
        self.reserve(1)?;
        // SAFETY: there is room for one more.
        unsafe { self.items().add(self.len()).write(item) };
        self.block.len += 1;
        Ok(())
    }

    /// Adds `item` to a few that are in `order`. The library's sort and rotation take kilobytes of code and of stack.
    pub fn insert_in_order<K: Ord>(&mut self, item: T, order: impl Fn(&T) -> K) -> Result<(), OutOfMemory> {
        let place = self.partition_point(|other| order(other) < order(&item));
        self.push(item)?;
        (place + 1..self.len()).rev().for_each(|at| self.swap(at - 1, at));
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        self.block.len = self.block.len.checked_sub(1)?;
        // SAFETY: that item was live, and no longer counts as ours.
        Some(unsafe { self.items().add(self.len()).read() })
    }

    pub fn truncate(&mut self, len: usize) {
        if let Some(tail) = self.get_mut(len..).map(ptr::from_mut) {
            self.block.len = len as u32;
            // SAFETY: those items were live, and no longer count as ours.
            unsafe { tail.drop_in_place() };
        }
    }

    pub fn clear(&mut self) {
        self.truncate(0);
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = T>) -> Result<(), OutOfMemory> {
        let mut items = items.into_iter();
        self.reserve(items.size_hint().0)?;
        items.try_for_each(|item| self.push(item))
    }

    /// Keeps the items that `keep` accepts, in order.
    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let mut kept = 0;
        for index in 0..self.len() {
            if keep(&self[index]) {
                self.swap(kept, index);
                kept += 1;
            }
        }
        self.truncate(kept);
    }

    /// Moves the items out, and leaves an empty vector.
    pub fn take(&mut self) -> Self {
        core::mem::replace(self, Self::new(self.block.source))
    }
}

impl<T: Copy, S: Source> Vector<T, S> {
    /// Exactly `len` copies of `item`.
    pub fn filled(source: S, len: usize, item: T) -> Result<Self, OutOfMemory> {
        let mut vector = Self::with_capacity(source, len)?;
        vector.resize(len, item)?;
        Ok(vector)
    }

    /// A copy of `items`, with no room to spare.
    pub fn copied(source: S, items: &[T]) -> Result<Self, OutOfMemory> {
        let mut vector = Self::with_capacity(source, items.len())?;
        vector.extend_from_slice(items)?;
        Ok(vector)
    }

    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<(), OutOfMemory> {
        self.reserve(items.len())?;
        self.spare_capacity()[..items.len()].write_copy_of_slice(items);
        self.block.len += items.len() as u32;
        Ok(())
    }

    pub fn resize(&mut self, len: usize, item: T) -> Result<(), OutOfMemory> {
        let added = len.saturating_sub(self.len());
        self.reserve(added)?;
        self.spare_capacity()[..added].fill(MaybeUninit::new(item));
        self.block.len = len as u32;
        Ok(())
    }
}

impl<T: FromZeros> Vector<T, &'static dyn Platform> {
    /// Exactly `len` items of zeros, which may be gigabytes.
    pub fn zeroed(platform: &'static dyn Platform, len: usize) -> Result<Self, OutOfMemory> {
        if len == 0 {
            return Ok(Self::new(platform));
        }
        let layout = Layout::array::<T>(len).map_err(|_| OutOfMemory::Platform)?;
        let len = u32::try_from(len).map_err(|_| OutOfMemory::Platform)?;
        // SAFETY: these blocks are as the platform's others. Their zeros are items.
        let start = unsafe { aligned(layout, |bytes| platform.allocate_zeroed(bytes)) }.ok_or(OutOfMemory::Platform)?;
        Ok(Self { block: Block { start, len, capacity: len, source: platform }, owns: PhantomData })
    }
}

impl<T, S: Source> Deref for Vector<T, S> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` items are live.
        unsafe { slice::from_raw_parts(self.items().as_ptr(), self.block.len as usize) }
    }
}

impl<T, S: Source> DerefMut for Vector<T, S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items are live.
        unsafe { slice::from_raw_parts_mut(self.items().as_ptr(), self.block.len as usize) }
    }
}

impl<T, S: Source> Drop for Vector<T, S> {
    fn drop(&mut self) {
        self.clear();
        // SAFETY: the vector ends here.
        unsafe { self.block.release(Layout::new::<T>()) };
    }
}

impl<T: fmt::Debug, S: Source> fmt::Debug for Vector<T, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<S: Source> Vector<u8, S> {
    /// The bytes as text, or nothing if they are not UTF-8. What `write!` put here always is.
    pub fn as_str(&self) -> &str {
        str::from_utf8(self).unwrap_or_default()
    }
}

impl<S: Source> fmt::Write for Vector<u8, S> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.extend_from_slice(text.as_bytes()).map_err(|_| fmt::Error)
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use crate::mem::{HeapVec, OutOfMemory};
    use crate::platform::Host;

    #[test]
    fn growth_keeps_items_and_alignment() {
        #[derive(Clone, Copy)]
        #[repr(align(64))]
        struct Line(u32);
        let mut lines = HeapVec::new(Host::shared());
        for number in 0..100 {
            lines.push(Line(number)).unwrap();
            assert_eq!(lines.as_ptr().addr() % 64, 0);
        }
        assert!(lines.iter().map(|line| line.0).eq(0..100));
    }

    #[test]
    fn removed_items_are_dropped_once() {
        let counted = Rc::new(());
        let mut items = HeapVec::new(Host::shared());
        items.extend((0..10).map(|number| (number, counted.clone()))).unwrap();
        items.retain(|(number, _)| number % 2 == 0);
        assert_eq!(items.pop().unwrap().0, 8);
        assert_eq!(Rc::strong_count(&counted), 5);
        drop(items);
        assert_eq!(Rc::strong_count(&counted), 1);
    }

    #[test]
    fn an_impossible_size_is_an_error() {
        assert_eq!(HeapVec::filled(Host::shared(), usize::MAX / 2, 0_u64).err(), Some(OutOfMemory::Platform));
    }
}
