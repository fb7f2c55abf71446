//! The objects that back ends draw with.

use core::marker::PhantomData;
use core::ops::Range;

use super::{Image, MeshData};
use crate::mem::{Buffer, OutOfMemory, Shared};
use crate::platform::Platform;
use crate::program::Executable;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct $name(pub u32);

        impl From<$name> for usize {
            fn from(id: $name) -> usize {
                id.0 as usize
            }
        }
    )*};
}

ids!(ContextId, MeshId, ImageId, ProgramId);

/// Anything that a back end may keep state for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Object {
    Context(ContextId),
    Mesh(MeshId),
    Image(ImageId),
    Program(ProgramId),
}

/// Values by small ids that somebody else hands out. It grows to the highest id in use.
pub(crate) struct Slots<Id, T> {
    slots: Buffer<Option<T>>,
    id: PhantomData<Id>,
}

impl<Id: Into<usize>, T> Slots<Id, T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { slots: Buffer::new(platform), id: PhantomData }
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.slots.get(id.into())?.as_ref()
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.slots.get_mut(id.into())?.as_mut()
    }

    /// Puts `value` at `id`, in place of any other. It cannot fail for an id that was filled before.
    pub fn insert(&mut self, id: Id, value: T) -> Result<&mut T, OutOfMemory> {
        let index = id.into();
        self.slots.extend((self.slots.len()..=index).map(|_| None))?;
        Ok(self.slots[index].insert(value))
    }

    pub fn remove(&mut self, id: Id) -> Option<T> {
        self.slots.get_mut(id.into())?.take()
    }

    fn ids(&self) -> Range<u32> {
        0..self.slots.len() as u32
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten()
    }
}

/// The CPU's copy of everything. Every id that `gfx3d` passes to a back end is filled.
pub(crate) struct Store {
    pub contexts: Slots<ContextId, ()>,
    pub meshes: Slots<MeshId, MeshData>,
    pub images: Slots<ImageId, Image>,
    /// A program belongs to one context, and is released before a relink replaces it.
    pub programs: Slots<ProgramId, Shared<Executable>>,
}

impl Store {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self {
            contexts: Slots::new(platform),
            meshes: Slots::new(platform),
            images: Slots::new(platform),
            programs: Slots::new(platform),
        }
    }

    pub fn contains(&self, object: Object) -> bool {
        match object {
            Object::Context(id) => self.contexts.get(id).is_some(),
            Object::Mesh(id) => self.meshes.get(id).is_some(),
            Object::Image(id) => self.images.get(id).is_some(),
            Object::Program(id) => self.programs.get(id).is_some(),
        }
    }

    pub fn remove(&mut self, object: Object) {
        match object {
            Object::Context(id) => _ = self.contexts.remove(id),
            Object::Mesh(id) => _ = self.meshes.remove(id),
            Object::Image(id) => _ = self.images.remove(id),
            Object::Program(id) => _ = self.programs.remove(id),
        }
    }

    /// Every id that may be filled, contexts last.
    pub fn ids(&self) -> impl Iterator<Item = Object> + use<> {
        (self.images.ids().map(|id| Object::Image(ImageId(id))))
            .chain(self.meshes.ids().map(|id| Object::Mesh(MeshId(id))))
            .chain(self.programs.ids().map(|id| Object::Program(ProgramId(id))))
            .chain(self.contexts.ids().map(|id| Object::Context(ContextId(id))))
    }
}
