//! Drawing: objects behind checked handles, and frames.
//!
//! A [`Gfx3d`] holds everybody's objects and the back end. Each [`Owner`] works through a [`Client`] of it:
//!
//! 1. create a [`Context`], a [`Target`], [`Mesh`]es, [`Texture`]s, and an [`Instance`] of each program;
//! 2. for each frame [`begin`](Client::begin), [`clear`](Client::clear), [`use_program`](Client::use_program),
//!    [`draw`](Client::draw) and [`end`](Client::end);
//! 3. show it with [`present`](Client::present) or [`present_into`](Client::present_into).
//!
//! Each owner has a device of its own, with its own memory and budgets, so that through
//! [`with_client`](Gfx3d::with_client) several draw at once.
//!
//! Rectangles in a target count from its top left corner. Regions of a texture count from its first texel, at (0, 0).

mod bind;
mod boot;
mod builder;
mod camera;
mod client;
mod context;
mod directory;
mod draw;
mod error;
mod handle;
mod instance;
mod layout;
mod loan;
mod mesh;
mod mock;
mod objects;
mod owners;
mod present;
mod stats;
mod target;
#[cfg(test)]
mod tests;
mod texture;

pub use builder::Vertex;
pub use camera::Camera;
pub use client::Client;
pub use context::Clear;
pub use draw::Draw;
pub use error::Error;
pub use handle::{Context, Instance, Kind, Mesh, Owner, Target, Texture};
pub use layout::{Component, Element, Layout};
pub use mesh::Indices;
pub use present::{Screen, ScreenFormat};
pub use stats::Stats;
pub use target::View;

use self::directory::Directory;
use self::mock::MockLog;
use self::owners::{Held, Owners};
pub use crate::backend::{
    Blend, BlendChannel, BlendEquation, BlendFactor, ColorMask, Compare, Cull, Filter, Format, PolygonOffset,
    Primitive, Rect, Region, Sampler, State, Stencil, StencilFace, StencilOp, TextureDescriptor, TextureKind, Usage,
    Winding, Wrap,
};
use crate::device::Adapter;
pub use crate::device::{BackendKind, Mode};
use crate::limits::Limits;
use crate::mem::Boxed;
use crate::platform::{Account, Platform, lock};

/// Every owner's objects, and the back end that draws them.
pub struct Gfx3d {
    /// What the last [`client`](Self::client) has checked out.
    held: spin::Mutex<Held>,
    mock_log: MockLog,
    inner: Boxed<Inner>,
}

/// What the clients of all CPUs share.
struct Inner {
    adapter: Adapter,
    limits: Limits,
    accounts: Account,
    directory: spin::Mutex<Directory>,
    owners: spin::Mutex<Owners>,
    /// Held by the one negative owner that is at work.
    negative_turn: spin::Mutex<()>,
    counts: stats::Counts,
}

impl Inner {
    fn directory(&self) -> spin::MutexGuard<'_, Directory> {
        lock(self.adapter.platform(), &self.directory)
    }

    fn owners(&self) -> spin::MutexGuard<'_, Owners> {
        lock(self.adapter.platform(), &self.owners)
    }
}

impl Gfx3d {
    /// No objects yet, and the software back end.
    pub fn new(platform: &'static dyn Platform, limits: &Limits) -> Result<Self, Error> {
        Self::with_accounts(platform, limits, Account::unique())
    }

    /// Each owner's memory counts on a member of `accounts`.
    pub(crate) fn with_accounts(
        platform: &'static dyn Platform,
        limits: &Limits,
        accounts: Account,
    ) -> Result<Self, Error> {
        let inner = Inner {
            accounts,
            adapter: Adapter::new(platform)?,
            limits: *limits,
            directory: Directory::new(platform).into(),
            owners: Owners::new(platform).into(),
            negative_turn: ().into(),
            counts: stats::Counts::default(),
        };
        Ok(Self { held: Held::default().into(), mock_log: MockLog::new(platform), inner: Boxed::new(platform, inner)? })
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.inner.limits
    }

    /// Changes the limits. Objects that exist stay, even beyond them.
    pub fn set_limits(&mut self, limits: &Limits) -> Result<(), Error> {
        self.inner.limits = *limits;
        self.all_objects().for_each(|objects| objects.device.set_limits(limits));
        Ok(())
    }

    /// The calls of `owner`.
    pub fn client(&mut self, owner: Owner) -> Client<'_> {
        let held = self.held.get_mut();
        held.check_in(&self.inner);
        Client { gfx: &self.inner, held, mock_log: Some(&mut self.mock_log), owner }
    }

    /// The calls of `owner`, while other CPUs make those of other owners. They wait only for calls on the same owner's
    /// objects, and for the GPU. Negative owners take turns.
    ///
    /// `work` must not use this `Gfx3d` in any other way. Its calls do not show in the [mock log](Self::mock_log).
    pub fn with_client<T>(&self, owner: Owner, work: impl FnOnce(&mut Client) -> T) -> T {
        let platform = self.inner.adapter.platform();
        lock(platform, &self.held).check_in(&self.inner);
        let _turn = owner.may_use_all().then(|| lock(platform, &self.inner.negative_turn));
        let mut held = Held::default();
        let result = work(&mut Client { gfx: &self.inner, held: &mut held, mock_log: None, owner });
        held.check_in(&self.inner);
        result
    }

    /// Destroys every object of exactly this owner, and frees all that was kept for it.
    pub fn drop_owner(&self, owner: Owner) {
        self.with_client(owner, |client| client.destroy_own());
        self.inner.owners().set_failure(owner, None);
    }

    fn all_objects(&mut self) -> impl Iterator<Item = &mut objects::Objects> {
        self.held.get_mut().check_in(&self.inner);
        self.inner.owners.get_mut().all_objects()
    }
}

/// For the C API, whose results carry no cause.
#[cfg(feature = "ffi")]
impl Gfx3d {
    pub(crate) fn note_failure(&self, owner: Owner, error: Error) {
        self.inner.owners().set_failure(owner, Some(error));
    }

    pub(crate) fn last_failure(&self, owner: Owner) -> Option<Error> {
        self.inner.owners().failure(owner)
    }

    pub(crate) fn adapter(&self) -> &Adapter {
        &self.inner.adapter
    }
}
