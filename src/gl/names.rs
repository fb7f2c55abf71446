//! What each of an application's names stands for.

use crate::mem::{HeapVec, OutOfMemory};
use crate::platform::Platform;

/// How far past the names in use the direct array grows for one that the application chose itself.
const REACH: usize = 1024;

/// A map from names other than 0. Generated names are small, and index an array; any others are searched.
pub(super) struct Names<T> {
    near: HeapVec<Option<T>>,
    /// In the order of their names.
    far: HeapVec<Far<T>>,
    /// No name below this is free.
    first_free: u32,
}

struct Far<T> {
    name: u32,
    value: T,
}

impl<T: Copy> Names<T> {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self { near: HeapVec::new(platform), far: HeapVec::new(platform), first_free: 1 }
    }

    #[inline]
    pub fn get(&self, name: u32) -> Option<T> {
        match self.near.get(name as usize) {
            Some(&Some(value)) => Some(value),
            _ => self.far_index(name).map(|index| self.far[index].value),
        }
    }

    fn far_index(&self, name: u32) -> Option<usize> {
        self.far.binary_search_by_key(&name, |far| far.name).ok()
    }

    /// It cannot fail for a name that is in use.
    pub fn set(&mut self, name: u32, value: T) -> Result<(), OutOfMemory> {
        let index = name as usize;
        if let Some(index) = self.far_index(name) {
            self.far[index].value = value;
        } else if index < self.near.len() + REACH {
            self.near.resize(self.near.len().max(index + 1), None)?;
            self.near[index] = Some(value);
        } else {
            self.far.insert_in_order(Far { name, value }, |far| far.name)?;
        }
        Ok(())
    }

    pub fn remove(&mut self, name: u32) -> Option<T> {
        let value = self.get(name)?;
        if self.near.get_mut(name as usize).and_then(Option::take).is_none() {
            self.far.retain(|far| far.name != name);
        }
        self.first_free = self.first_free.min(name);
        Some(value)
    }

    /// The lowest name that is not in use.
    pub fn unused(&mut self) -> u32 {
        while self.get(self.first_free).is_some() {
            self.first_free += 1;
        }
        self.first_free
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::Host;

    #[test]
    fn generated_names_step_around_chosen_ones() {
        let mut names = Names::new(Host::shared());
        for chosen in [u32::MAX, 2000, 3] {
            names.set(chosen, chosen).unwrap();
        }
        for expected in (1..3000).filter(|name| ![3, 2000].contains(name)) {
            assert_eq!(names.unused(), expected);
            names.set(expected, 0).unwrap();
        }
        assert_eq!([2000, u32::MAX, 0].map(|name| names.remove(name)), [Some(2000), Some(u32::MAX), None]);
        assert_eq!(names.unused(), 2000);
    }
}
