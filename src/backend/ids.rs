//! Small ids, and the tables that they index.

use core::marker::PhantomData;

use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// A place in a table.
pub(crate) trait Id: Copy {
    fn new(index: u32) -> Self;

    fn index(self) -> usize;
}

macro_rules! define_ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct $name(pub u32);

        impl $crate::backend::Id for $name {
            fn new(index: u32) -> Self {
                Self(index)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}
pub(crate) use define_ids;

define_ids!(ContextId, BufferId, ImageId, ProgramId, QueryId, BufferVersion, ImageVersion);

/// Values by ids that somebody else hands out. It grows to the highest id in use.
pub(crate) struct Slots<I, T> {
    slots: HeapVec<Option<T>>,
    id: PhantomData<I>,
}

impl<I: Id, T> Slots<I, T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { slots: HeapVec::new(platform), id: PhantomData }
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.slots.get(id.index())?.as_ref()
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        self.slots.get_mut(id.index())?.as_mut()
    }

    /// Puts `value` at `id`, in place of any other. It cannot fail for an id that was filled before.
    pub fn insert(&mut self, id: I, value: T) -> Result<&mut T, OutOfMemory> {
        let index = id.index();
        self.slots.extend((self.slots.len()..=index).map(|_| None))?;
        Ok(self.slots[index].insert(value))
    }

    pub fn remove(&mut self, id: I) -> Option<T> {
        self.slots.get_mut(id.index())?.take()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.slots.iter().flatten()
    }
}

enum Place<T> {
    Taken(T),
    Free { next: Option<u32> },
}

/// Values by ids that it hands out itself, in constant time. An id comes back once its value is removed.
pub(crate) struct Arena<I, T> {
    places: HeapVec<Place<T>>,
    free: Option<u32>,
    len: u32,
    id: PhantomData<I>,
}

impl<I: Id, T> Arena<I, T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { places: HeapVec::new(platform), free: None, len: 0, id: PhantomData }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn get(&self, id: I) -> Option<&T> {
        match self.places.get(id.index())? {
            Place::Taken(value) => Some(value),
            Place::Free { .. } => None,
        }
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        match self.places.get_mut(id.index())? {
            Place::Taken(value) => Some(value),
            Place::Free { .. } => None,
        }
    }

    /// Makes sure that the next [`add`](Self::add) succeeds.
    pub fn reserve(&mut self) -> Result<(), OutOfMemory> {
        self.places.reserve(self.free.is_none().into())
    }

    pub fn add(&mut self, value: T) -> Result<I, OutOfMemory> {
        let index = self.free.unwrap_or(self.places.len() as u32);
        match self.places.get_mut(index as usize) {
            Some(place) => {
                if let Place::Free { next } = core::mem::replace(place, Place::Taken(value)) {
                    self.free = next;
                }
            }
            None => self.places.push(Place::Taken(value))?,
        }
        self.len += 1;
        Ok(I::new(index))
    }

    pub fn remove(&mut self, id: I) -> Option<T> {
        self.get(id)?;
        let free = Place::Free { next: self.free.replace(id.index() as u32) };
        self.len -= 1;
        match core::mem::replace(&mut self.places[id.index()], free) {
            Place::Taken(value) => Some(value),
            Place::Free { .. } => None,
        }
    }

    /// Every id that may be in use.
    pub fn ids(&self) -> impl Iterator<Item = I> + use<I, T> {
        (0..self.places.len() as u32).map(I::new)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.places.iter_mut().filter_map(|place| match place {
            Place::Taken(value) => Some(value),
            Place::Free { .. } => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Host;

    #[test]
    fn an_arena_hands_out_only_ids_that_are_free() {
        let mut arena = Arena::<QueryId, char>::new(Host::shared());
        let [a, b, c] = ['a', 'b', 'c'].map(|value| arena.add(value).unwrap());
        assert_eq!([arena.remove(a), arena.remove(a), arena.remove(c)], [Some('a'), None, Some('c')]);
        assert_eq!(['d', 'e', 'f'].map(|value| arena.add(value).unwrap()), [c, a, QueryId(3)]);
        assert_eq!((arena.get(b), arena.len()), (Some(&'b'), 4));
    }
}
