//! Several arrays, frozen into one block.

use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::{ptr, slice};

use super::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// A unit of the block, as strictly aligned as any part may be.
#[derive(Clone, Copy)]
#[repr(align(8))]
struct Unit(#[expect(dead_code, reason = "read through typed parts")] MaybeUninit<[u8; 8]>);

/// An entry of the table of contents, with which the block starts.
#[derive(Clone, Copy)]
struct Entry {
    item: TypeId,
    first_unit: usize,
    len: usize,
}

/// An array on its way into a [`Bundle`].
pub(crate) struct Part<'a> {
    item: TypeId,
    len: usize,
    start: *const u8,
    bytes: usize,
    borrows: PhantomData<&'a ()>,
}

impl<'a> Part<'a> {
    pub fn of<T: Copy + Send + Sync + 'static>(items: &'a [T]) -> Self {
        const { assert!(align_of::<T>() <= align_of::<Unit>()) };
        let (start, bytes) = (items.as_ptr().cast(), size_of_val(items));
        Self { item: TypeId::of::<T>(), len: items.len(), start, bytes, borrows: PhantomData }
    }
}

/// Read-only copies of arrays, each found again by the type of its items.
pub(crate) struct Bundle {
    units: HeapVec<Unit>,
    parts: usize,
}

impl Bundle {
    pub fn new(platform: &'static dyn Platform, parts: &[Part]) -> Result<Self, OutOfMemory> {
        const { assert!(align_of::<Entry>() <= align_of::<Unit>()) };
        let units_for = |bytes: usize| bytes.div_ceil(size_of::<Unit>());
        let mut first_unit = units_for(parts.len() * size_of::<Entry>());
        let total = first_unit + parts.iter().map(|part| units_for(part.bytes)).sum::<usize>();
        let mut units = HeapVec::filled(platform, total, Unit(MaybeUninit::uninit()))?;
        let block = units.as_mut_ptr();
        for (index, part) in parts.iter().enumerate() {
            // SAFETY: `total` counts the table of contents and every part, and each part is still borrowed.
            unsafe {
                block.cast::<Entry>().add(index).write(Entry { item: part.item, first_unit, len: part.len });
                ptr::copy_nonoverlapping(part.start, block.add(first_unit).cast(), part.bytes);
            }
            first_unit += units_for(part.bytes);
        }
        Ok(Self { units, parts: parts.len() })
    }

    /// The first part whose items are `T`, or nothing.
    pub fn get<T: 'static>(&self) -> &[T] {
        let block = self.units.as_ptr();
        // SAFETY: `new` wrote that many entries at the start.
        let entries = unsafe { slice::from_raw_parts(block.cast::<Entry>(), self.parts) };
        match entries.iter().find(|entry| entry.item == TypeId::of::<T>()) {
            // SAFETY: `new` copied `len` items of this very type to that place.
            Some(entry) => unsafe { slice::from_raw_parts(block.add(entry.first_unit).cast(), entry.len) },
            None => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Host;

    #[test]
    fn parts_come_back_by_type() {
        let bundle = Bundle::new(Host::shared(), &[Part::of(b"odd"), Part::of(&[1.5_f64, 2.5])]).unwrap();
        assert_eq!(bundle.get::<u8>(), b"odd");
        assert_eq!(bundle.get::<f64>(), [1.5, 2.5]);
        assert!(bundle.get::<u16>().is_empty());
    }
}
