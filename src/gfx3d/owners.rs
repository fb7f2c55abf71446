//! Who has which owner's objects.
//!
//! A client *checks out* the objects of an owner when it first needs them, and has them to itself until they are
//! checked in. So a call waits only for other calls on the same objects. Only a negative owner holds several at once,
//! and those take turns, which rules out a deadlock.

use core::cell::OnceCell;

use super::objects::Objects;
use super::{Error, Inner, Owner};
use crate::mem::{Boxed, HeapVec, OutOfMemory};
use crate::platform::{Platform, lock};

struct Record {
    owner: Owner,
    /// `None` while they are checked out, or if there are none.
    objects: Option<Boxed<Objects>>,
    is_checked_out: bool,
    /// Why its last call through the C API failed.
    failure: Option<Error>,
}

/// In the order of their numbers.
pub(super) struct Owners(HeapVec<Record>);

impl Owners {
    pub fn new(platform: &'static dyn Platform) -> Self {
        Self(HeapVec::new(platform))
    }

    fn position(&self, owner: Owner) -> Result<usize, usize> {
        self.0.binary_search_by_key(&owner.0, |record| record.owner.0)
    }

    fn record(&mut self, owner: Owner) -> Result<&mut Record, OutOfMemory> {
        let position = self.position(owner);
        if position.is_err() {
            let record = Record { owner, objects: None, is_checked_out: false, failure: None };
            self.0.insert_in_order(record, |record| record.owner.0)?;
        }
        let (Ok(at) | Err(at)) = position;
        Ok(&mut self.0[at])
    }

    fn check_in(&mut self, owner: Owner, objects: Option<Boxed<Objects>>) {
        if let Ok(at) = self.position(owner) {
            self.0[at].objects = objects;
            self.0[at].is_checked_out = false;
            self.prune(at);
        }
    }

    fn prune(&mut self, at: usize) {
        if let Record { owner, objects: None, is_checked_out: false, failure: None } = self.0[at] {
            self.0.retain(|record| record.owner != owner);
        }
    }

    pub fn has_objects(&self, owner: Owner) -> bool {
        self.position(owner).is_ok_and(|at| self.0[at].objects.is_some() || self.0[at].is_checked_out)
    }

    /// Those that are checked in.
    pub fn all_objects(&mut self) -> impl Iterator<Item = &mut Objects> {
        self.0.iter_mut().filter_map(|record| record.objects.as_deref_mut())
    }

    #[cfg(feature = "ffi")]
    pub fn failure(&self, owner: Owner) -> Option<Error> {
        self.0[self.position(owner).ok()?].failure
    }

    /// An owner that has no record, and no memory for one, keeps none.
    pub fn set_failure(&mut self, owner: Owner, failure: Option<Error>) {
        if let Ok(record) = self.record(owner) {
            record.failure = failure;
        }
        if let Ok(at) = self.position(owner) {
            self.prune(at);
        }
    }
}

/// The objects that one client has checked out, as a list that grows through a shared reference.
#[derive(Default)]
pub(super) struct Held(OnceCell<Boxed<Objects>>);

impl Held {
    pub fn get(&self, gfx: &Inner, home: Owner) -> Result<&Objects, Error> {
        let mut held = self;
        loop {
            match held.0.get() {
                Some(objects) if objects.home == home => return Ok(objects),
                Some(objects) => held = &objects.next,
                None => {
                    let objects = check_out(gfx, home)?;
                    return Ok(held.0.get_or_init(|| objects));
                }
            }
        }
    }

    pub fn get_mut(&mut self, gfx: &Inner, home: Owner) -> Result<&mut Objects, Error> {
        self.get(gfx, home)?;
        let mut held = self;
        while let Some(objects) = held.0.get_mut() {
            if objects.home == home {
                return Ok(objects);
            }
            held = &mut objects.next;
        }
        Err(Error::Invalid("the owner has no objects"))
    }

    /// An owner that has no objects left gives up its device, with all memory for drawing.
    pub fn check_in(&mut self, gfx: &Inner) {
        while let Some(mut objects) = self.0.take() {
            *self = core::mem::take(&mut objects.next);
            let home = objects.home;
            let objects = Some(objects).filter(|objects| objects.tables.len() > 0);
            gfx.owners().check_in(home, objects);
        }
    }
}

#[inline(never)]
fn check_out(gfx: &Inner, home: Owner) -> Result<Boxed<Objects>, Error> {
    let platform = gfx.adapter.platform();
    let found = loop {
        let mut owners = lock(platform, &gfx.owners);
        let record = owners.record(home)?;
        if !record.is_checked_out {
            record.is_checked_out = true;
            break record.objects.take();
        }
        drop(owners);
        platform.relax();
    };
    match found {
        Some(objects) => Ok(objects),
        None => Ok(Objects::new(gfx, home).inspect_err(|_| gfx.owners().check_in(home, None))?),
    }
}
