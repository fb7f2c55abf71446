//! The interpreter's code, in a form whose operands need no check while it runs.
//!
//! A [`Bytecode`] knows the last row and the last word that any of its entries names. A [`Decoder`] exists only over
//! so many, and reads only those of its own bytecode.

use core::slice;

use super::{F32, Lanes, Row, RowId, TooSmall, VECTORS, Words};
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// How many rows and words one entry can name, apart from its load and its store.
pub(crate) const MOST_ROWS: usize = 5;
pub(crate) const MOST_WORDS: usize = 4;

/// What an instruction names. Row 0 stands for none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Names {
    pub load: RowId,
    pub store: RowId,
    pub rows: [RowId; MOST_ROWS],
    pub words: [u32; MOST_WORDS],
}

/// An instruction, with its rows as byte offsets.
struct Entry<T> {
    payload: T,
    load: u32,
    store: u32,
    rows: [u32; MOST_ROWS],
    words: [u32; MOST_WORDS],
}

pub(crate) struct Bytecode<T> {
    entries: HeapVec<Entry<T>>,
    last_row: RowId,
    last_word: u32,
}

impl<T> Bytecode<T> {
    pub fn with_capacity(platform: &'static dyn Platform, capacity: usize) -> Result<Self, OutOfMemory> {
        Ok(Self { entries: HeapVec::with_capacity(platform, capacity)?, last_row: 0, last_word: 0 })
    }

    pub fn push(&mut self, payload: T, Names { load, store, rows, words }: Names) -> Result<(), OutOfMemory> {
        self.last_row = rows.into_iter().chain([load, store]).fold(self.last_row, RowId::max);
        self.last_word = words.into_iter().fold(self.last_word, u32::max);
        let offset = |row: RowId| u32::from(row) * size_of::<Row>() as u32;
        self.entries.push(Entry { payload, load: offset(load), store: offset(store), rows: rows.map(offset), words })
    }

    pub fn payloads(&self) -> impl ExactSizeIterator<Item = &T> {
        self.entries.iter().map(|entry| &entry.payload)
    }
}

/// A place in bytecode, and the same [`Lanes::SPAN`] vectors of each row.
pub(crate) struct Decoder<'a, S, T> {
    simd: S,
    entries: &'a [Entry<T>],
    current: &'a Entry<T>,
    following: slice::Iter<'a, Entry<T>>,
    /// That of the current entry, and none before the first.
    store: u32,
    rows: &'a mut [Row],
    first_vector: usize,
    words: &'a [u32],
}

impl<'a, S: Lanes, T> Decoder<'a, S, T> {
    /// Before the entry at `position`, for one `span`. `None` if that is the end.
    #[inline(always)]
    pub fn new(
        simd: S,
        bytecode: &'a Bytecode<T>,
        position: usize,
        rows: &'a mut [Row],
        span: usize,
        words: &'a [u32],
    ) -> Result<Option<Self>, TooSmall> {
        const { assert!(VECTORS.is_multiple_of(S::SPAN)) };
        if usize::from(bytecode.last_row) >= rows.len() || bytecode.last_word as usize >= words.len() {
            return Err(TooSmall);
        }
        let (entries, first_vector) = (&*bytecode.entries, span * S::SPAN % VECTORS);
        let Some(current) = entries.get(position) else { return Ok(None) };
        let following = entries[position..].iter();
        Ok(Some(Self { simd, entries, current, following, store: 0, rows, first_vector, words }))
    }

    #[inline(always)]
    pub fn advance(&mut self) -> Option<&'a T> {
        self.current = self.following.next()?;
        self.store = self.current.store;
        Some(&self.current.payload)
    }

    /// Makes the entry at `position` the next.
    #[inline(always)]
    pub fn jump(&mut self, position: usize) {
        self.following = self.entries[position..].iter();
    }

    #[inline(always)]
    pub fn next_position(&self) -> usize {
        self.entries.len() - self.following.len()
    }

    /// Where one `vector` of the span lies, in the row at an `offset` that an entry names.
    #[inline(always)]
    fn locate(&self, offset: u32, vector: usize) -> usize {
        offset as usize + (self.first_vector + vector % S::SPAN) * size_of::<Words>()
    }

    #[inline(always)]
    fn get(&self, offset: u32, vector: usize) -> F32<S> {
        // SAFETY: the bytecode names no row past the last, and the span lies inside a row.
        self.simd.load_float(unsafe { &*self.rows.as_ptr().byte_add(self.locate(offset, vector)).cast() })
    }

    #[inline(always)]
    fn set(&mut self, offset: u32, values: &[F32<S>; VECTORS]) {
        for (vector, value) in values.iter().enumerate().take(S::SPAN) {
            // SAFETY: as above.
            unsafe { *self.rows.as_mut_ptr().byte_add(self.locate(offset, vector)).cast() = value.words() };
        }
    }

    /// One `vector` of the current entry's row with this `number`.
    #[inline(always)]
    pub fn row(&self, number: usize, vector: usize) -> F32<S> {
        self.get(self.current.rows[number], vector)
    }

    #[inline(always)]
    pub fn set_row(&mut self, number: usize, values: &[F32<S>; VECTORS]) {
        self.set(self.current.rows[number], values);
    }

    /// Its word with this `number`, in every lane.
    #[inline(always)]
    pub fn word(&self, number: usize) -> F32<S> {
        // SAFETY: the bytecode names no word past the last.
        self.simd.float(f32::from_bits(unsafe { *self.words.get_unchecked(self.current.words[number] as usize) }))
    }

    /// Does its load, if it has one.
    #[inline(always)]
    pub fn load(&self, values: &mut [F32<S>; VECTORS]) {
        if self.current.load == 0 {
            return core::hint::cold_path();
        }
        for (vector, value) in values.iter_mut().enumerate().take(S::SPAN) {
            *value = self.get(self.current.load, vector);
        }
    }

    /// Does its store, if it has one.
    #[inline(always)]
    pub fn store(&mut self, values: &[F32<S>; VECTORS]) {
        if self.store == 0 {
            return core::hint::cold_path();
        }
        self.set(self.store, values);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Host;
    use crate::soft::simd::Portable;

    #[test]
    fn a_decoder_exists_only_over_all_that_its_bytecode_names() {
        let far = [
            Names { load: 3, words: [0, 0, 0, 2], ..Names::default() },
            Names { store: 3, words: [2, 0, 0, 0], ..Names::default() },
            Names { rows: [0, 0, 0, 0, 3], words: [0, 2, 0, 0], ..Names::default() },
        ];
        for names in far {
            let mut bytecode = Bytecode::with_capacity(Host::shared(), 2).unwrap();
            bytecode.push((), names).and(bytecode.push((), Names::default())).unwrap();
            let exists = |rows, words| {
                Decoder::new(Portable, &bytecode, 1, &mut vec![Row::default(); rows], 0, &vec![0; words]).is_ok()
            };
            assert_eq!([exists(4, 3), exists(3, 3), exists(4, 2)], [true, false, false]);
        }
    }
}
