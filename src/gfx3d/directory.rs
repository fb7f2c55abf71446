//! Which object each handle stands for. All owners share it, and nothing in it takes long.

use super::handle::KINDS;
use super::objects::{Address, Index, Serial};
use super::{Error, Kind, Owner};
use crate::mem::HeapVec;
use crate::platform::Platform;

const MOST_PLACES: usize = u16::MAX as usize;
/// The handles of each kind that apps leave to the kernel.
const KERNEL_SHARE: usize = 1024;

#[derive(Clone, Copy)]
enum Content {
    Object { owner: Owner, address: Address },
    Free { next: Option<u16> },
}

struct Place {
    /// That of its last handle.
    generation: u16,
    content: Content,
}

/// The handles of one kind. A place whose generations are used up rests until no other is left, so a number comes back
/// only after some four billion others.
struct Handles {
    places: HeapVec<Place>,
    live: usize,
    /// The place that was freed last.
    free: Option<u16>,
    /// The ends of the queue of places that rest.
    first_resting: Option<u16>,
    last_resting: Option<u16>,
}

impl Handles {
    fn place_of(&self, handle: u32) -> Option<usize> {
        let at = (handle as u16).checked_sub(1)?.into();
        let place: &Place = self.places.get(at)?;
        (place.generation == (handle >> 16) as u16 && matches!(place.content, Content::Object { .. })).then_some(at)
    }

    fn next_after(&self, at: u16) -> Option<u16> {
        match self.places[usize::from(at)].content {
            Content::Free { next } => next,
            Content::Object { .. } => None,
        }
    }

    fn take_place(&mut self, kind: Kind, first_generation: u16) -> Result<u16, Error> {
        if let Some(at) = self.free {
            self.free = self.next_after(at);
            return Ok(at);
        }
        if self.places.len() < MOST_PLACES {
            self.places.push(Place { generation: first_generation - 1, content: Content::Free { next: None } })?;
            return Ok(self.places.len() as u16 - 1);
        }
        let at = self.first_resting.ok_or(Error::TableFull(kind))?;
        self.first_resting = self.next_after(at);
        self.last_resting = self.first_resting.and(self.last_resting);
        self.places[usize::from(at)].generation = 0;
        Ok(at)
    }

    fn free_place(&mut self, at: u16) {
        let place = &mut self.places[usize::from(at)];
        if place.generation < u16::MAX {
            place.content = Content::Free { next: self.free.replace(at) };
            return;
        }
        place.content = Content::Free { next: None };
        match self.last_resting.replace(at) {
            Some(last) => self.places[usize::from(last)].content = Content::Free { next: Some(at) },
            None => self.first_resting = Some(at),
        }
    }
}

pub(super) struct Directory {
    kinds: [Handles; KINDS],
    last_serial: Serial,
    /// 1, unless a test starts near the end.
    pub first_generation: u16,
}

impl Directory {
    pub fn new(platform: &'static dyn Platform) -> Self {
        let handles = |_| Handles {
            places: HeapVec::new(platform),
            live: 0,
            free: None,
            first_resting: None,
            last_resting: None,
        };
        Self { kinds: core::array::from_fn(handles), last_serial: Serial::NONE, first_generation: 1 }
    }

    /// A handle and a serial number for an object of `owner` that lies at `index` among the objects of `home`.
    pub fn issue(&mut self, kind: Kind, owner: Owner, home: Owner, index: Index) -> Result<(u32, Serial), Error> {
        let handles = &mut self.kinds[kind as usize];
        if owner.is_app() && handles.live >= MOST_PLACES - KERNEL_SHARE {
            return Err(Error::TableFull(kind));
        }
        let at = handles.take_place(kind, self.first_generation)?;
        handles.live += 1;
        self.last_serial = self.last_serial.next();
        let place = &mut handles.places[usize::from(at)];
        place.generation += 1;
        place.content = Content::Object { owner, address: Address { home, index, serial: self.last_serial } };
        Ok((u32::from(place.generation) << 16 | (u32::from(at) + 1), self.last_serial))
    }

    /// Where the object of `handle` lies, if `caller` may use it.
    pub fn find(&self, kind: Kind, caller: Owner, handle: u32) -> Result<Address, Error> {
        let handles = &self.kinds[kind as usize];
        match handles.place_of(handle).map(|at| handles.places[at].content) {
            Some(Content::Object { owner, address }) if owner == caller || caller.may_use_all() => Ok(address),
            _ => Err(Error::BadHandle(kind)),
        }
    }

    pub fn withdraw(&mut self, kind: Kind, handle: u32) {
        let handles = &mut self.kinds[kind as usize];
        if let Some(at) = handles.place_of(handle) {
            handles.live -= 1;
            handles.free_place(at as u16);
        }
    }

    pub fn live(&self, kind: Kind) -> u32 {
        self.kinds[kind as usize].live as u32
    }

    /// The first handle of exactly this owner whose place comes after that of `after`, which may be 0.
    pub fn next_of(&self, kind: Kind, wanted: Owner, after: u32) -> Option<u32> {
        let places = (1..).zip(self.kinds[kind as usize].places.iter()).skip(usize::from(after as u16));
        let is_wanted = |place: &Place| matches!(place.content, Content::Object { owner, .. } if owner == wanted);
        places
            .into_iter()
            .find(|(_, place)| is_wanted(place))
            .map(|(low, place)| u32::from(place.generation) << 16 | low)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Id;
    use crate::platform::Host;

    fn issue(directory: &mut Directory, owner: i32) -> Result<u32, Error> {
        directory.issue(Kind::Mesh, Owner(owner), Owner(owner), Index::new(0)).map(|(handle, _)| handle)
    }

    #[test]
    fn a_place_whose_generations_are_used_up_gives_way_to_another() {
        let mut directory = Directory::new(Host::shared());
        for expected in (1..=65535).map(|generation| generation << 16 | 1).chain([0x1_0002, 0x2_0002]) {
            assert_eq!(issue(&mut directory, 1), Ok(expected));
            directory.withdraw(Kind::Mesh, expected);
            assert!(directory.find(Kind::Mesh, Owner(1), expected).is_err());
        }
    }

    #[test]
    fn places_come_back_in_order_once_all_have_rested() {
        let mut directory = Directory::new(Host::shared());
        directory.first_generation = u16::MAX;
        for _ in 0..MOST_PLACES {
            let handle = issue(&mut directory, 1).unwrap();
            directory.withdraw(Kind::Mesh, handle);
        }
        assert_eq!([1, 1, 1].map(|owner| issue(&mut directory, owner)), [0x1_0001, 0x1_0002, 0x1_0003].map(Ok));
    }

    #[test]
    fn only_the_owner_and_negative_owners_match() {
        let mut directory = Directory::new(Host::shared());
        let handle = issue(&mut directory, 3).unwrap();
        let may_use = |owner| directory.find(Kind::Mesh, Owner(owner), handle).is_ok();
        assert_eq!([3, 0, 4, -7].map(may_use), [true, false, false, true]);
    }

    #[test]
    fn any_number_of_apps_leave_the_kernel_its_share() {
        let mut directory = Directory::new(Host::shared());
        assert_eq!((1..).take_while(|&app| issue(&mut directory, app).is_ok()).count(), MOST_PLACES - KERNEL_SHARE);
        assert_eq!((0..).take_while(|_| issue(&mut directory, 0).is_ok()).count(), KERNEL_SHARE);
    }
}
