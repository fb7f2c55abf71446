//! The objects of one kind, with their names and reference counts.
//!
//! An object outlives its name while anything is bound or attached to it, so bindings hold an [`Id`], not a name.

use core::marker::PhantomData;
use core::num::NonZeroU32;
use core::ops::{Index, IndexMut};

use super::names::Names;
use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// An object's place in its table, which holds while the object has a reference.
pub(crate) struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

struct Entry<T> {
    name: u32,
    references: u32,
    label: HeapVec<u8>,
    object: T,
}

enum Place<T> {
    Taken(Entry<T>),
    Free { next: Option<Id<T>> },
}

pub(crate) struct Table<T> {
    /// A name that was generated and never bound has no object.
    names: Names<Option<NonZeroU32>>,
    places: HeapVec<Place<T>>,
    first_free: Option<Id<T>>,
}

impl<T> Table<T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { names: Names::new(platform), places: HeapVec::new(platform), first_free: None }
    }

    /// Fills `names` with unused ones, or without memory takes none.
    pub fn generate(&mut self, names: &mut [u32]) -> Result<(), OutOfMemory> {
        generate(&mut self.names, names)
    }

    /// Whether `name` is in use, with an object or without.
    pub fn is_generated(&self, name: u32) -> bool {
        self.names.get(name).is_some()
    }

    #[inline]
    pub fn find(&self, name: u32) -> Option<Id<T>> {
        self.names.get(name)?.map(|number| Id(number, PhantomData))
    }

    /// Adds an object with one reference, under a name that has none yet. Under 0, nobody can find it.
    pub fn insert(&mut self, name: u32, object: T) -> Result<Id<T>, OutOfMemory> {
        let id = match self.first_free {
            Some(id) => id,
            None => {
                let id = Id(NonZeroU32::MIN.saturating_add(self.places.len() as u32), PhantomData);
                self.places.push(Place::Free { next: None })?;
                *self.first_free.insert(id)
            }
        };
        if name != 0 {
            self.names.set(name, Some(id.0))?;
        }
        let entry = Entry { name, references: 1, label: HeapVec::new(self.places.source()), object };
        if let Place::Free { next } = core::mem::replace(&mut self.places[id.index()], Place::Taken(entry)) {
            self.first_free = next;
        }
        Ok(id)
    }

    /// Adds an object with one reference, under a new name.
    pub fn create(&mut self, object: T) -> Result<Id<T>, OutOfMemory> {
        let name = self.names.unused();
        self.insert(name, object)
    }

    /// In a frame of its own, so that a large object does not stay on the caller's stack.
    #[inline(never)]
    pub fn insert_default(&mut self, name: u32) -> Result<Id<T>, OutOfMemory>
    where
        T: Default,
    {
        self.insert(name, T::default())
    }

    /// The name that the object has, or had until it was deleted.
    pub fn name(&self, id: Id<T>) -> u32 {
        self.entry(id).name
    }

    /// The name of what is bound, or 0.
    pub fn name_of(&self, bound: Option<Id<T>>) -> u32 {
        bound.map_or(0, |id| self.name(id))
    }

    #[inline]
    pub fn retain(&mut self, id: Id<T>) {
        self.entry_mut(id).references += 1;
    }

    /// Drops a reference. The last takes the object out, and frees its name if it still has it.
    #[inline]
    pub fn release(&mut self, id: Id<T>) -> Option<T> {
        let entry = self.entry_mut(id);
        entry.references -= 1;
        if entry.references == 0 { self.remove(id) } else { None }
    }

    #[cold]
    fn remove(&mut self, id: Id<T>) -> Option<T> {
        let name = self.name(id);
        if self.find(name) == Some(id) {
            self.names.remove(name);
        }
        let next = self.first_free.replace(id);
        match core::mem::replace(&mut self.places[id.index()], Place::Free { next }) {
            Place::Taken(entry) => Some(entry.object),
            Place::Free { .. } => None,
        }
    }

    /// Frees a name. Its reference to its object, if it has one, is now the caller's to release.
    pub fn unname(&mut self, name: u32) -> Option<Id<T>> {
        self.names.remove(name)?.map(|number| Id(number, PhantomData))
    }

    /// Takes out any one object, whatever its references: for emptying a table that nothing will use again.
    pub fn pop(&mut self) -> Option<T> {
        self.first_free = None;
        core::iter::from_fn(|| self.places.pop()).find_map(|place| match place {
            Place::Taken(entry) => Some(entry.object),
            Place::Free { .. } => None,
        })
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.places.iter().filter_map(|place| match place {
            Place::Taken(entry) => Some(&entry.object),
            Place::Free { .. } => None,
        })
    }

    pub fn label_mut(&mut self, id: Id<T>) -> &mut HeapVec<u8> {
        &mut self.entry_mut(id).label
    }

    #[inline]
    fn entry(&self, id: Id<T>) -> &Entry<T> {
        match &self.places[id.index()] {
            Place::Taken(entry) => entry,
            Place::Free { .. } => dangling(),
        }
    }

    #[inline]
    fn entry_mut(&mut self, id: Id<T>) -> &mut Entry<T> {
        match &mut self.places[id.index()] {
            Place::Taken(entry) => entry,
            Place::Free { .. } => dangling(),
        }
    }
}

#[cold]
fn dangling() -> ! {
    unreachable!("whoever keeps an id holds a reference")
}

fn generate(used: &mut Names<Option<NonZeroU32>>, names: &mut [u32]) -> Result<(), OutOfMemory> {
    for index in 0..names.len() {
        let name = used.unused();
        if let Err(error) = used.set(name, None) {
            for name in &mut names[..index] {
                used.remove(core::mem::take(name));
            }
            return Err(error);
        }
        names[index] = name;
    }
    Ok(())
}

impl<T> Index<Id<T>> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: Id<T>) -> &T {
        &self.entry(id).object
    }
}

impl<T> IndexMut<Id<T>> for Table<T> {
    #[inline]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        &mut self.entry_mut(id).object
    }
}
