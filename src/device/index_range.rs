//! The vertices that some indices name.

use zerocopy::FromBytes;

use super::{Device, Error, NO_SUCH_OBJECT};
use crate::backend::{IndexSize, Indices};
use crate::mem::{HeapVec, hash_of};
use crate::platform::Platform;

/// Fewer indices are quicker to look through than to look up.
const LEAST_CACHED: u32 = 48;
const ENTRIES: usize = 512;

/// The lowest and the highest index, both of which are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IndexRange {
    pub lowest: u32,
    pub highest: u32,
}

impl IndexRange {
    /// That of `bytes`, at any alignment. `None` if they name no vertex.
    pub fn of(bytes: &[u8], size: IndexSize, restart: bool) -> Option<Self> {
        // One more than a restart is 0, so it never is the highest. Nor is it the lowest, unless all are restarts.
        macro_rules! scan {
            ($index:ty, $stored:ty) => {{
                let indices = <[$stored]>::ref_from_bytes(bytes).ok().filter(|indices| !indices.is_empty())?;
                let shift = <$index>::from(restart);
                let (mut lowest, mut highest) = (<$index>::MAX, 0);
                for &index in indices {
                    lowest = lowest.min(<$index>::from(index));
                    highest = <$index>::from(index).wrapping_add(shift).max(highest);
                }
                Some(Self { lowest: lowest.into(), highest: highest.checked_sub(shift)?.into() })
            }};
        }
        match size {
            IndexSize::U8 => scan!(u8, u8),
            IndexSize::U16 => scan!(u16, zerocopy::little_endian::U16),
            IndexSize::U32 => scan!(u32, zerocopy::little_endian::U32),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    revision: u64,
    start: u32,
    count: u32,
    index_bytes: u8,
    restart: bool,
}

/// The ranges that were last asked for.
pub(super) struct IndexRanges(HeapVec<Option<(Key, Option<IndexRange>)>>);

impl IndexRanges {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }
}

impl Device {
    /// The range of `count` indices from the one numbered `first` on. `None` if they name no vertex.
    pub fn index_range(&mut self, indices: &Indices, first: u32, count: u32) -> Result<Option<IndexRange>, Error> {
        let buffer = self.store.buffers.get(indices.buffer).ok_or(NO_SUCH_OBJECT)?;
        let size = u64::from(indices.size.bytes());
        let start = u64::from(indices.offset) + u64::from(first) * size;
        let end = start + u64::from(count) * size;
        if end > buffer.len().into() || !start.is_multiple_of(size) {
            return Err(Error::Invalid("the indices reach outside their buffer, or are not aligned"));
        }
        let scan = || IndexRange::of(&buffer.bytes()[start as usize..end as usize], indices.size, indices.restart);
        let entries = &mut self.index_ranges.0;
        if count < LEAST_CACHED || entries.resize(ENTRIES, None).is_err() {
            return Ok(scan());
        }
        let key = Key {
            revision: buffer.revision,
            start: start as u32,
            count,
            index_bytes: size as u8,
            restart: indices.restart,
        };
        let entry = &mut entries[hash_of(&key) as usize % ENTRIES];
        match *entry {
            Some((known, range)) if known == key => Ok(range),
            _ => Ok(entry.insert((key, scan())).1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_restart_names_no_vertex() {
        let range =
            |bytes: &[u8], size, restart| IndexRange::of(bytes, size, restart).map(|it| (it.lowest, it.highest));
        assert_eq!(range(&[7, 255, 3], IndexSize::U8, true), Some((3, 7)));
        assert_eq!(range(&[7, 255, 3], IndexSize::U8, false), Some((3, 255)));
        assert_eq!(range(&[255, 255, 255, 0], IndexSize::U16, true), Some((255, 255)));
        assert_eq!(range(&[255; 8], IndexSize::U32, true), None);
        assert_eq!(range(&[], IndexSize::U32, false), None);
    }
}
