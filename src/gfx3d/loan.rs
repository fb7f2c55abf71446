//! Calls of a negative owner that mix the objects of several.
//!
//! Each owner has its own device, so for the length of such a call a texture moves to the device of the context, and a
//! mesh is copied there. That is slow, and rare.

use super::mesh::Contents;
use super::objects::{Link, Objects, Tables};
use super::texture::TextureState;
use super::{Client, Context, Error, Kind, Mesh, Owner, Target, Texture};
use crate::backend::Object;
use crate::mem::HeapVec;

pub(super) enum Borrowed {
    Mesh(Link<Mesh>, Contents),
    Texture(Link<Texture>, TextureState),
}

type Work<'w> = &'w mut dyn FnMut(&mut Objects) -> Result<(), Error>;

pub(super) fn find_texture<'o>(
    tables: &'o Tables,
    borrowed: &'o [Borrowed],
    wanted: Link<Texture>,
) -> Option<&'o TextureState> {
    tables.get(wanted).ok().or_else(|| {
        borrowed.iter().find_map(|it| match it {
            Borrowed::Texture(link, texture) if *link == wanted => Some(texture),
            _ => None,
        })
    })
}

pub(super) fn find_mesh<'o>(
    tables: &'o Tables,
    borrowed: &'o [Borrowed],
    wanted: Link<Mesh>,
) -> Result<&'o Contents, Error> {
    if let Ok(mesh) = tables.get(wanted) {
        return mesh.contents.as_ref().ok_or(Error::EmptyMesh);
    }
    let found = borrowed.iter().find_map(|it| match it {
        Borrowed::Mesh(link, contents) if *link == wanted => Some(contents),
        _ => None,
    });
    found.ok_or(Error::BadHandle(Kind::Mesh))
}

impl Objects {
    /// One of the owner's own, or one that it has borrowed.
    pub fn texture(&self, link: Link<Texture>) -> Option<&TextureState> {
        find_texture(&self.tables, &self.borrowed, link)
    }

    fn textures_of(&self, target: Link<Target>) -> impl Iterator<Item = Link<Texture>> {
        self.tables.get(target).into_iter().flat_map(|target| target.parts()).map(|part| part.texture)
    }
}

impl Client<'_> {
    /// Runs `work` on the objects of `context`, with its target, its textures and `meshes` among them.
    #[inline]
    pub(super) fn in_frame(
        &mut self,
        context: Link<Context>,
        meshes: &[Option<Link<Mesh>>],
        work: Work,
    ) -> Result<(), Error> {
        let home = context.home();
        let borrowed = if self.owner.may_use_all() { self.borrow_for_frame(context, meshes) } else { Ok(()) };
        let result = borrowed.and_then(|()| self.at(home, work));
        if self.owner.may_use_all() { result.and(self.give_back(home)) } else { result }
    }

    /// Runs `work` on the objects of `target`, with its textures among them.
    pub(super) fn on_target(&mut self, target: Link<Target>, work: Work) -> Result<(), Error> {
        let home = target.home();
        let borrowed = if self.owner.may_use_all() { self.borrow_parts(target) } else { Ok(()) };
        let result = borrowed.and_then(|()| self.at(home, work));
        result.and(self.give_back(home))
    }

    #[inline(never)]
    fn borrow_for_frame(&mut self, link: Link<Context>, meshes: &[Option<Link<Mesh>>]) -> Result<(), Error> {
        let home = link.home();
        let context = self.objects(home)?.tables.get(link)?;
        let (target, last_texture, units) = (context.target, context.last_texture, context.textures.len());
        target.map_or(Ok(()), |target| self.borrow_parts(target))?;
        last_texture.map_or(Ok(()), |texture| self.borrow_texture(home, texture))?;
        for unit in 0..units {
            if let Some(texture) = self.objects(home)?.tables.get(link)?.textures[unit] {
                self.borrow_texture(home, texture)?;
            }
        }
        meshes.iter().flatten().try_for_each(|&mesh| self.borrow_mesh(home, mesh))
    }

    fn borrow_parts(&mut self, target: Link<Target>) -> Result<(), Error> {
        for part in 0.. {
            let Some(texture) = self.objects(target.home())?.textures_of(target).nth(part) else { break };
            self.borrow_texture(target.home(), texture)?;
        }
        Ok(())
    }

    /// A texture that was destroyed is passed over.
    fn borrow_texture(&mut self, home: Owner, link: Link<Texture>) -> Result<(), Error> {
        if link.home() == home || self.objects(home)?.texture(link).is_some() {
            return Ok(());
        }
        if self.objects(link.home())?.tables.get(link).is_err() {
            return Ok(());
        }
        // Drawing goes deep into the stack, and so is done before the image is on it.
        self.draw_waiting(link.home())?;
        self.move_texture(home, link)
    }

    #[inline(never)]
    fn move_texture(&mut self, home: Owner, link: Link<Texture>) -> Result<(), Error> {
        let texture = *self.objects(link.home())?.tables.get(link)?;
        self.at(home, |objects| Ok(objects.borrowed.reserve(1)?))?;
        let mut image = Some(self.at(link.home(), |objects| Ok(objects.device.lend_image(texture.image)?))?);
        let imported = self.at(home, |objects| {
            let image = objects.device.import_image(&mut image)?;
            Ok(objects.borrowed.push(Borrowed::Texture(link, TextureState { image, ..texture }))?)
        });
        if let Some(image) = image {
            self.held.get_mut(self.gfx, link.home())?.device.return_image(texture.image, image);
        }
        imported
    }

    #[inline(never)]
    fn borrow_mesh(&mut self, home: Owner, link: Link<Mesh>) -> Result<(), Error> {
        if link.home() == home {
            return Ok(());
        }
        let lender = self.objects(link.home())?;
        let mesh = lender.tables.get(link)?;
        let (usage, mut contents) = (mesh.usage, mesh.contents.clone().ok_or(Error::EmptyMesh)?);
        let bytes = HeapVec::copied(self.gfx.adapter.platform(), lender.device.buffer(contents.buffer))?;
        self.at(home, |objects| {
            objects.borrowed.reserve(1)?;
            let buffer = objects.device.create_buffer()?;
            contents.buffer = buffer;
            if let Some(indices) = &mut contents.indices {
                indices.buffer = buffer;
            }
            objects.borrowed.push(Borrowed::Mesh(link, contents))?;
            Ok(objects.device.replace_buffer(buffer, bytes.len(), usage, &mut |copy| copy.copy_from_slice(&bytes))?)
        })
    }

    fn give_back(&mut self, home: Owner) -> Result<(), Error> {
        let objects = self.held.get_mut(self.gfx, home)?;
        if objects.borrowed.is_empty() {
            return Ok(());
        }
        objects.device.draw_waiting();
        self.move_back(home)
    }

    #[inline(never)]
    fn move_back(&mut self, home: Owner) -> Result<(), Error> {
        loop {
            let objects = self.held.get_mut(self.gfx, home)?;
            match objects.borrowed.pop() {
                None => return Ok(()),
                Some(Borrowed::Mesh(_, contents)) => objects.device.destroy(Object::Buffer(contents.buffer)),
                Some(Borrowed::Texture(link, texture)) => {
                    let image = objects.device.export_image(texture.image).ok_or(Error::BadHandle(Kind::Texture))?;
                    let lender = self.held.get_mut(self.gfx, link.home())?;
                    lender.device.return_image(lender.tables.get(link)?.image, image);
                }
            }
        }
    }
}
