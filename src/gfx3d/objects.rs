//! The objects of one owner, on a device of their own.

use core::marker::PhantomData;

use super::bind::Bound;
use super::context::ContextState;
use super::handle::Handle;
use super::instance::InstanceState;
use super::loan::Borrowed;
use super::mesh::MeshState;
use super::owners::Held;
use super::target::TargetState;
use super::texture::TextureState;
use super::{Context, Error, Inner, Instance, Mesh, Owner, Target, Texture};
use crate::backend::{Arena, Id};
use crate::device::Device;
use crate::limits::Limits;
use crate::mem::{Boxed, HeapVec, OutOfMemory};

/// A place in one of an owner's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Index(u32);

impl Id for Index {
    fn new(index: u32) -> Self {
        Self(index)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A number that no other object ever has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Serial(u64);

impl Serial {
    pub const NONE: Self = Self(0);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Where an object lies. A target or an instance lies with its context, whoever made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Address {
    pub home: Owner,
    pub index: Index,
    pub serial: Serial,
}

/// How one object refers to another. Once that is destroyed, it leads nowhere for ever.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Link<H> {
    pub address: Address,
    kind: PhantomData<H>,
}

impl<H> Link<H> {
    pub fn new(address: Address) -> Self {
        Self { address, kind: PhantomData }
    }

    pub fn home(&self) -> Owner {
        self.address.home
    }
}

pub(super) struct Entry<T> {
    serial: Serial,
    handle: u32,
    pub state: T,
}

/// What an owner has of an object.
pub(super) trait ObjectState {
    /// What it counts for in the statistics.
    fn bytes(&self) -> u64 {
        0
    }

    /// Destroys what it has on the device.
    fn release(self, device: &mut Device);
}

/// A handle, with the table of its kind.
pub(super) trait Stored: Handle {
    type State: ObjectState;

    fn table(tables: &Tables) -> &Arena<Index, Entry<Self::State>>;

    fn table_mut(tables: &mut Tables) -> &mut Arena<Index, Entry<Self::State>>;

    /// How many one owner may have.
    fn limit(limits: &Limits) -> u32;
}

macro_rules! tables {
    ($($name:ident: $handle:ident => $state:ident,)*) => {
        pub(super) struct Tables {
            $($name: Arena<Index, Entry<$state>>,)*
        }

        impl Tables {
            fn new(device: &Device) -> Self {
                Self { $($name: Arena::new(device.platform()),)* }
            }

            pub fn len(&self) -> u32 {
                0 $(+ self.$name.len())*
            }
        }

        $(impl Stored for $handle {
            type State = $state;

            fn table(tables: &Tables) -> &Arena<Index, Entry<$state>> {
                &tables.$name
            }

            fn table_mut(tables: &mut Tables) -> &mut Arena<Index, Entry<$state>> {
                &mut tables.$name
            }

            fn limit(limits: &Limits) -> u32 {
                limits.$name
            }
        })*
    };
}

tables! {
    contexts: Context => ContextState,
    targets: Target => TargetState,
    meshes: Mesh => MeshState,
    textures: Texture => TextureState,
    instances: Instance => InstanceState,
}

impl Tables {
    pub fn get<H: Stored>(&self, link: Link<H>) -> Result<&H::State, Error> {
        let entry = H::table(self).get(link.address.index).filter(|entry| entry.serial == link.address.serial);
        entry.map(|entry| &entry.state).ok_or(Error::BadHandle(H::KIND))
    }

    pub fn get_mut<H: Stored>(&mut self, link: Link<H>) -> Result<&mut H::State, Error> {
        let entry = H::table_mut(self).get_mut(link.address.index).filter(|entry| entry.serial == link.address.serial);
        entry.map(|entry| &mut entry.state).ok_or(Error::BadHandle(H::KIND))
    }
}

pub(super) struct Objects {
    pub home: Owner,
    pub tables: Tables,
    /// Other owners' objects, for the length of a call.
    pub borrowed: HeapVec<Borrowed>,
    pub bound: Boxed<Bound>,
    pub device: Boxed<Device>,
    /// The objects of another owner that the same client holds.
    pub next: Held,
}

impl Objects {
    #[inline(never)]
    pub fn new(gfx: &Inner, home: Owner) -> Result<Boxed<Self>, OutOfMemory> {
        let device = Device::on_account(&gfx.adapter, &gfx.limits, gfx.accounts.member(home.0))?;
        let objects = Self {
            home,
            tables: Tables::new(&device),
            borrowed: HeapVec::new(device.platform()),
            bound: Boxed::with_default(gfx.adapter.platform())?,
            device,
            next: Held::default(),
        };
        Boxed::new(gfx.adapter.platform(), objects)
    }

    /// Blames the quota for a lack of memory, if it was the cause.
    #[cold]
    pub fn explain(&self, error: Error) -> Error {
        let is_quota = error == Error::Memory(OutOfMemory::Platform) && self.device.exceeded_quota();
        if is_quota { Error::Quota("owner_kib") } else { error }
    }

    /// Makes room for one more object, if the limits allow it.
    pub fn admit<H: Stored>(&mut self, limits: &Limits) -> Result<(), Error> {
        if H::table(&self.tables).len() >= H::limit(limits) {
            return Err(Error::TableFull(H::KIND));
        }
        if self.tables.len() >= limits.owner_objects {
            return Err(Error::Quota("owner_objects"));
        }
        Ok(H::table_mut(&mut self.tables).reserve()?)
    }

    /// Gives an admitted object a handle, or else releases it.
    #[inline(never)]
    pub fn register<H: Stored>(&mut self, gfx: &Inner, owner: Owner, state: H::State) -> Result<H, Error> {
        gfx.counts.add_bytes(H::KIND, state.bytes());
        let table = H::table_mut(&mut self.tables);
        let index = table.add(Entry { serial: Serial::NONE, handle: 0, state })?;
        let issued = gfx.directory().issue(H::KIND, owner, self.home, index);
        match (issued, table.get_mut(index)) {
            (Ok((handle, serial)), Some(entry)) => {
                entry.handle = handle;
                entry.serial = serial;
            }
            _ => self.remove::<H>(gfx, index),
        }
        issued.map(|(handle, _)| handle.into())
    }

    pub fn remove<H: Stored>(&mut self, gfx: &Inner, index: Index) {
        if let Some(entry) = H::table_mut(&mut self.tables).remove(index) {
            gfx.directory().withdraw(H::KIND, entry.handle);
            gfx.counts.subtract_bytes(H::KIND, entry.state.bytes());
            entry.state.release(&mut self.device);
        }
    }

    pub fn remove_where<H: Stored>(&mut self, gfx: &Inner, is_doomed: impl Fn(&H::State) -> bool) {
        for index in H::table(&self.tables).ids() {
            if H::table(&self.tables).get(index).is_some_and(|entry| is_doomed(&entry.state)) {
                self.remove::<H>(gfx, index);
            }
        }
    }

    pub fn remove_all(&mut self, gfx: &Inner) {
        self.device.abandon_waiting();
        self.remove_where::<Mesh>(gfx, |_| true);
        self.remove_where::<Texture>(gfx, |_| true);
        self.remove_where::<Instance>(gfx, |_| true);
        self.remove_where::<Target>(gfx, |_| true);
        self.remove_where::<Context>(gfx, |_| true);
    }
}
