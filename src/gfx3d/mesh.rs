//! Meshes.

use zerocopy::IntoBytes;

use super::builder::BuiltVertex;
use super::error::within;
use super::objects::ObjectState;
use super::{Client, Element, Error, Kind, Layout, Mesh, Usage};
use crate::backend::{BufferId, IndexSize, MAX_ATTRIBUTES, Object};
use crate::device::{Device, IndexRange};
use crate::mem::HeapVec;

/// The longest vertex that every GPU takes.
const LARGEST_STRIDE: u32 = 2048;

/// The order in which a mesh's vertices are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Indices<'a> {
    /// As they are stored.
    None,
    /// By 16-bit numbers.
    U16(&'a [u16]),
    /// By 32-bit numbers.
    U32(&'a [u32]),
}

impl<'a> Indices<'a> {
    fn bytes_and_size(self) -> Option<(&'a [u8], IndexSize)> {
        match self {
            Self::None => None,
            Self::U16(indices) => Some((indices.as_bytes(), IndexSize::U16)),
            Self::U32(indices) => Some((indices.as_bytes(), IndexSize::U32)),
        }
    }

    /// The first index that names none of `vertices`.
    fn first_stray(self, vertices: u32) -> Option<StrayIndex> {
        let (bytes, size) = self.bytes_and_size()?;
        // This pass has no early exit, and so runs in vectors.
        IndexRange::of(bytes, size, false).filter(|range| range.highest >= vertices)?;
        let stray = |(position, index): (u32, u32)| (index >= vertices).then_some(StrayIndex { position, index });
        match self {
            Self::None => None,
            Self::U16(indices) => (0..).zip(indices.iter().map(|&index| index.into())).find_map(stray),
            Self::U32(indices) => (0..).zip(indices.iter().copied()).find_map(stray),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct StrayIndex {
    pub position: u32,
    pub index: u32,
}

/// What the last upload gave a mesh: one buffer, with the indices after the vertices.
#[derive(Clone)]
pub(super) struct Contents {
    pub buffer: BufferId,
    pub stride: u32,
    pub elements: heapless::Vec<Element, MAX_ATTRIBUTES>,
    pub vertex_count: u32,
    pub indices: Option<crate::backend::Indices>,
    /// The number of indices, or without them of vertices.
    pub len: u32,
    pub stray_index: Option<StrayIndex>,
    /// The bytes of vertices, as given.
    vertex_bytes: u32,
}

pub(super) struct MeshState {
    pub usage: Usage,
    pub builder: HeapVec<BuiltVertex>,
    pub contents: Option<Contents>,
}

impl ObjectState for MeshState {
    fn bytes(&self) -> u64 {
        self.contents.as_ref().map_or(0, |contents| contents.vertex_bytes.into())
    }

    fn release(self, device: &mut Device) {
        if let Some(contents) = self.contents {
            device.destroy(Object::Buffer(contents.buffer));
        }
    }
}

fn check_layout(layout: &Layout) -> Result<(), Error> {
    within("stride", layout.stride, 1, LARGEST_STRIDE)?;
    for (position, element) in layout.elements.iter().enumerate() {
        let location = element.location;
        within("location of an attribute", location, 0, MAX_ATTRIBUTES as u32 - 1)?;
        within("number of components of an attribute", element.count, 1, 4)?;
        if element.offset.saturating_add(element.format().bytes()) > layout.stride {
            return Err(Error::Attribute { location, fault: "reaches past the stride" });
        }
        if layout.elements[..position].iter().any(|other| other.location == location) {
            return Err(Error::Attribute { location, fault: "is given twice" });
        }
    }
    Ok(())
}

impl MeshState {
    fn upload(&mut self, device: &mut Device, layout: &Layout, vertices: &[u8], indices: Indices) -> Result<(), Error> {
        check_layout(layout)?;
        within("size of the vertices in bytes", vertices.len() as i64, layout.stride, i32::MAX as u32)?;
        let vertex_count = vertices.len() as u32 / layout.stride;
        let (index_bytes, index_size) = indices.bytes_and_size().unzip();
        let index_bytes = index_bytes.unwrap_or_default();
        let len = index_size.map_or(vertex_count as usize, |size| index_bytes.len() / size.bytes() as usize);
        within("number of indices", len as i64, 1, i32::MAX as u32 / 4)?;

        let whole_vertices = &vertices[..(vertex_count * layout.stride) as usize];
        let offset = whole_vertices.len().next_multiple_of(index_size.map_or(1, IndexSize::bytes) as usize);
        let buffer = match &self.contents {
            Some(contents) => contents.buffer,
            None => device.create_buffer()?,
        };
        let replaced =
            device.replace_buffer(buffer, offset.saturating_add(index_bytes.len()), self.usage, &mut |bytes| {
                bytes[..whole_vertices.len()].copy_from_slice(whole_vertices);
                bytes[offset..].copy_from_slice(index_bytes);
            });
        if replaced.is_err() && self.contents.is_none() {
            device.destroy(Object::Buffer(buffer));
        }
        replaced?;
        self.builder.take();
        self.contents = Some(Contents {
            buffer,
            stride: layout.stride,
            elements: layout.elements.iter().copied().collect(),
            vertex_count,
            indices: index_size.map(|size| crate::backend::Indices {
                buffer,
                offset: offset as u32,
                size,
                restart: false,
            }),
            len: len as u32,
            stray_index: indices.first_stray(vertex_count),
            vertex_bytes: vertices.len() as u32,
        });
        Ok(())
    }
}

/// Meshes.
impl Client<'_> {
    /// An empty mesh. It works in every context of its owner.
    pub fn create_mesh(&mut self, usage: Usage) -> Result<Mesh, Error> {
        self.create(self.owner, |objects| {
            Ok(MeshState { usage, builder: HeapVec::new(objects.device.platform()), contents: None })
        })
    }

    /// Replaces all of a mesh with a copy of interleaved `vertices` and of `indices`, and empties its builder.
    pub fn upload_mesh(&mut self, mesh: Mesh, layout: &Layout, vertices: &[u8], indices: Indices) -> Result<(), Error> {
        check_layout(layout)?;
        let count = u32::try_from(vertices.len() / layout.stride as usize).unwrap_or(u32::MAX);
        match indices.first_stray(count) {
            Some(StrayIndex { index, .. }) => Err(Error::Index { index, vertices: count }),
            None => self.upload_mesh_leniently(mesh, layout, vertices, indices),
        }
    }

    /// As [`upload_mesh`](Self::upload_mesh), but an index that names no vertex fails only the draws that reach it.
    pub(crate) fn upload_mesh_leniently(
        &mut self,
        mesh: Mesh,
        layout: &Layout,
        vertices: &[u8],
        indices: Indices,
    ) -> Result<(), Error> {
        let (link, counts) = (self.find(mesh)?, &self.gfx.counts);
        self.at(link.home(), |objects| {
            let mesh = objects.tables.get_mut(link)?;
            let bytes_before = mesh.bytes();
            mesh.upload(&mut objects.device, layout, vertices, indices)?;
            counts.subtract_bytes(Kind::Mesh, bytes_before);
            counts.add_bytes(Kind::Mesh, mesh.bytes());
            Ok(())
        })
    }

    /// Destroys a mesh.
    pub fn destroy_mesh(&mut self, mesh: Mesh) -> Result<(), Error> {
        self.destroy(mesh)
    }
}
