//! One owner's way to its objects.

use super::mock::MockLog;
use super::objects::{Link, Objects, Stored};
use super::owners::Held;
use super::{Error, Inner, Instance, Owner, Target};

/// One owner's way to a [`Gfx3d`](super::Gfx3d). It cannot reach the objects of another.
pub struct Client<'g> {
    pub(super) gfx: &'g Inner,
    pub(super) held: &'g mut Held,
    pub(super) mock_log: Option<&'g mut MockLog>,
    pub(super) owner: Owner,
}

impl Client<'_> {
    /// The object of `handle`, if the owner may use it.
    pub(super) fn find<H: Stored>(&self, handle: H) -> Result<Link<H>, Error> {
        self.gfx.directory().find(H::KIND, self.owner, handle.into()).map(Link::new)
    }

    pub(super) fn objects(&self, home: Owner) -> Result<&Objects, Error> {
        self.held.get(self.gfx, home)
    }

    pub(super) fn get<H: Stored>(&self, handle: H) -> Result<&H::State, Error> {
        let link = self.find(handle)?;
        self.objects(link.home())?.tables.get(link)
    }

    pub(super) fn get_mut<H: Stored>(&mut self, handle: H) -> Result<&mut H::State, Error> {
        let link = self.find(handle)?;
        self.held.get_mut(self.gfx, link.home())?.tables.get_mut(link)
    }

    /// Runs `work` on the objects of `home`.
    #[inline]
    pub(super) fn at<T>(
        &mut self,
        home: Owner,
        work: impl FnOnce(&mut Objects) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let objects = self.held.get_mut(self.gfx, home)?;
        work(objects).map_err(|error| objects.explain(error))
    }

    /// Draws what waits, for a call that would do so anyway, but on top of more stack.
    pub(super) fn draw_waiting(&mut self, home: Owner) -> Result<(), Error> {
        self.held.get_mut(self.gfx, home)?.device.draw_waiting();
        Ok(())
    }

    /// A new object among those of `home`.
    pub(super) fn create<H: Stored>(
        &mut self,
        home: Owner,
        make: impl FnOnce(&mut Objects) -> Result<H::State, Error>,
    ) -> Result<H, Error> {
        let (gfx, owner) = (self.gfx, self.owner);
        self.at(home, |objects| {
            objects.admit::<H>(&gfx.limits)?;
            let state = make(objects)?;
            objects.register(gfx, owner, state)
        })
    }

    pub(super) fn destroy<H: Stored>(&mut self, handle: H) -> Result<(), Error> {
        let (gfx, link) = (self.gfx, self.find(handle)?);
        self.at(link.home(), |objects| {
            objects.tables.get(link)?;
            objects.remove::<H>(gfx, link.address.index);
            Ok(())
        })
    }

    /// Destroys every object of exactly this owner.
    pub(super) fn destroy_own(&mut self) {
        let (gfx, owner) = (self.gfx, self.owner);
        let has_objects = gfx.owners().has_objects(owner);
        if has_objects && let Ok(objects) = self.held.get_mut(gfx, owner) {
            objects.remove_all(gfx);
        }
        if owner.may_use_all() {
            self.destroy_in_other_contexts::<Target>();
            self.destroy_in_other_contexts::<Instance>();
        }
    }

    fn destroy_in_other_contexts<H: Stored>(&mut self) {
        let mut last = 0;
        loop {
            let next = self.gfx.directory().next_of(H::KIND, self.owner, last);
            let Some(handle) = next else { return };
            // The owner of the context may have been quicker.
            self.destroy(H::from(handle)).ok();
            last = handle;
        }
    }
}
