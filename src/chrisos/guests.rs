//! The small numbers by which apps know their shaders and programs.

use crate::mem::Shared;

/// Objects by id, which is one more than the lowest free index. All owners share the table.
pub(crate) struct Guests<T, const CAPACITY: usize>([Option<(i32, Shared<T>)>; CAPACITY]);

impl<T, const CAPACITY: usize> Guests<T, CAPACITY> {
    pub const fn new() -> Self {
        Self([const { None }; CAPACITY])
    }

    pub fn is_full(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }

    pub fn insert(&mut self, owner: i32, object: Shared<T>) -> Option<i32> {
        let (id, place) = (1..).zip(&mut self.0).find(|(_, place)| place.is_none())?;
        *place = Some((owner, object));
        Some(id)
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
        self.place(owner, id)?.take().map(drop)
    }

    pub fn remove_owners(&mut self, which: impl Fn(i32) -> bool) {
        self.0.iter_mut().for_each(|place| drop(place.take_if(|(holder, _)| which(*holder))));
    }
}
