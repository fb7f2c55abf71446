//! Contexts and share groups, as EGL holds them.

use super::bindings::StandIn;
use super::buffer::Buffer;
use super::error::{Error, Result};
use super::program::Programs;
use super::renderbuffer::Renderbuffer;
use super::sampling::Sampling;
use super::sync::Syncs;
use super::table::{Id, Table};
use super::texture::{Texture, TextureTarget};
use super::{Gl, State, Surface};
use crate::backend::{ContextId, Object};
use crate::device::{Adapter, Device};
use crate::limits::Limits;
use crate::mem::{Boxed, HeapVec, Shared};
use crate::platform::{self, DefaultFloatMode, Platform};

/// What the contexts of a group share.
pub(crate) struct Objects {
    pub limits: Limits,
    pub buffers: Table<Buffer>,
    pub textures: Table<Texture>,
    pub renderbuffers: Table<Renderbuffer>,
    pub samplers: Table<Sampling>,
    pub programs: Programs,
    pub syncs: Syncs,
    pub(super) stand_ins: HeapVec<StandIn>,
    /// It rises whenever a texture or a renderbuffer gets other images.
    pub(super) storage_revision: u64,
}

impl Objects {
    #[inline(never)]
    fn new(platform: &'static dyn Platform, limits: &Limits) -> Result<Boxed<Self>> {
        let objects = Self {
            limits: *limits,
            buffers: Table::new(platform),
            textures: Table::new(platform),
            renderbuffers: Table::new(platform),
            samplers: Table::new(platform),
            programs: Programs::new(platform),
            syncs: Syncs::new(platform),
            stand_ins: HeapVec::new(platform),
            storage_revision: 0,
        };
        Ok(Boxed::new(platform, objects)?)
    }
}

struct Members {
    contexts: Table<Boxed<State>>,
    objects: Boxed<Objects>,
    /// Last, since the others' memory counts against its quota.
    device: Boxed<Device>,
}

struct Guarded {
    platform: &'static dyn Platform,
    members: spin::Mutex<Members>,
}

/// A share group: one device, behind one lock. A clone is the same group.
#[derive(Clone)]
pub(crate) struct Group(Shared<Guarded>);

impl Group {
    pub fn new(platform: &'static dyn Platform, limits: &Limits, adapter: &Adapter) -> Result<Self> {
        let device = Device::new(adapter, limits)?;
        let objects = Objects::new(device.platform(), limits)?;
        let members = Members { contexts: Table::new(device.platform()), objects, device };
        Ok(Self(Shared::new(platform, Guarded { platform, members: members.into() })?))
    }

    pub fn same(&self, other: &Self) -> bool {
        self.0.same(&other.0)
    }

    pub fn with_device<T>(&self, work: impl FnOnce(&mut Device) -> T) -> T {
        let _mode = DefaultFloatMode::enter();
        work(&mut self.lock().device)
    }

    #[inline]
    fn lock(&self) -> spin::MutexGuard<'_, Members> {
        platform::lock(self.0.platform, &self.0.members)
    }
}

impl Members {
    /// On failure it leaves nothing behind.
    fn add_context(&mut self, id: ContextId, debug: bool) -> Result<Id<Boxed<State>>> {
        let platform = self.device.platform();
        let textures = &mut self.objects.textures;
        let defaults = TextureTarget::ALL.map(|target| textures.insert(0, Texture::new(platform, target)));
        let contexts = &mut self.contexts;
        let mut add = || {
            let [flat, volume, array, cube] = defaults;
            Ok(contexts.insert(0, State::new(platform, id, [flat?, volume?, array?, cube?], debug)?)?)
        };
        add().inspect_err(|_| defaults.into_iter().flatten().for_each(|texture| drop(textures.release(texture))))
    }
}

pub(crate) struct Context {
    group: Group,
    state: Id<Boxed<State>>,
    id: ContextId,
}

impl Context {
    pub fn new(group: &Group, debug: bool) -> Result<Self> {
        let mut members = group.lock();
        let id = members.device.create_context()?;
        let state = members.add_context(id, debug).inspect_err(|_| members.device.destroy(Object::Context(id)))?;
        Ok(Self { group: group.clone(), state, id })
    }

    pub fn group(&self) -> &Group {
        &self.group
    }

    pub fn id(&self) -> ContextId {
        self.id
    }

    /// Makes these framebuffer 0. The first surface to draw to also sets the viewport and the scissor box.
    pub fn set_surfaces(&self, draw: Option<Surface>, read: Option<Surface>) {
        self.lock().gl().set_surfaces(draw, read);
    }

    #[inline]
    pub fn lock(&self) -> Locked<'_> {
        Locked { members: self.group.lock(), state: self.state, _mode: DefaultFloatMode::enter() }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let mut locked = self.lock();
        locked.gl().release_context();
        locked.members.contexts.release(self.state);
        locked.members.device.destroy(Object::Context(self.id));
    }
}

/// A context, while nobody else uses its group.
pub(crate) struct Locked<'a> {
    members: spin::MutexGuard<'a, Members>,
    state: Id<Boxed<State>>,
    _mode: DefaultFloatMode,
}

impl Locked<'_> {
    #[inline]
    pub fn gl(&mut self) -> Gl<'_> {
        let Members { contexts, objects, device } = &mut *self.members;
        Gl { platform: device.platform(), state: &mut contexts[self.state], objects, device }
    }

    /// Ends a call that failed. The application's callback runs without the lock.
    #[cold]
    pub fn refuse(mut self, error: Error) {
        let state = self.gl().state;
        state.error.get_or_insert(error.code);
        let notice = state.debug.report(&error);
        drop(self);
        if let Some(notice) = notice {
            notice.deliver();
        }
    }
}

impl Gl<'_> {
    /// Draws what waits, for a call that would do so anyway, but on top of more stack.
    pub fn drawn(&mut self) -> &mut Self {
        self.device.draw_waiting();
        self
    }

    /// Work is put off only while nobody can tell, in this context or another, so there is nothing to start.
    pub fn flush(&mut self) -> Result {
        Ok(())
    }

    /// OpenGL has no frames, so this also renews the work budget, and reports work that was dropped.
    pub fn finish(&mut self) -> Result {
        Ok(self.device.end_frame(self.state.id)?)
    }
}
