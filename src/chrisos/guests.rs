//! The small numbers by which apps know their shaders and programs.

use crate::gfx3d::Error;
use crate::mem::{HeapVec, Shared};
use crate::platform::Platform;

/// Objects by id, which is one more than the lowest free index. No two owners have the same id, and each may have `SHARE`.
pub(crate) struct Guests<T, const SHARE: usize>(HeapVec<Option<(i32, Shared<T>)>>);

impl<T, const SHARE: usize> Guests<T, SHARE> {
    pub const fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }

    pub fn check_room(&self, owner: i32) -> Result<(), Error> {
        let held = self.0.iter().flatten().filter(|(holder, _)| *holder == owner).count();
        if held < SHARE {
            Ok(())
        } else {
            Err(Error::Invalid("the owner has all the guest ids of this kind that it may"))
        }
    }

    pub fn insert(&mut self, owner: i32, object: Shared<T>) -> Result<i32, Error> {
        self.check_room(owner)?;
        let index = self.0.iter().position(Option::is_none).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(None)?;
        }
        self.0[index] = Some((owner, object));
        Ok(index as i32 + 1)
    }

    fn place(&mut self, owner: i32, id: i32) -> Option<&mut Option<(i32, Shared<T>)>> {
        let place = self.0.get_mut(usize::try_from(id).ok()?.checked_sub(1)?)?;
        place.as_ref().is_some_and(|(holder, _)| *holder == owner).then_some(place)
    }

    /// The object, which lives on even if another CPU drops its id meanwhile.
    pub fn get(&mut self, owner: i32, id: i32) -> Option<Shared<T>> {
        self.place(owner, id)?.as_ref().map(|(_, object)| object.clone())
    }

    pub fn remove(&mut self, owner: i32, id: i32) -> Option<()> {
        self.place(owner, id)?.take();
        self.shrink();
        Some(())
    }

    pub fn remove_owners(&mut self, which: impl Fn(i32) -> bool) {
        self.0.iter_mut().for_each(|place| drop(place.take_if(|(holder, _)| which(*holder))));
        self.shrink();
    }

    fn shrink(&mut self) {
        if self.0.iter().all(Option::is_none) {
            self.0.take();
        }
    }
}
