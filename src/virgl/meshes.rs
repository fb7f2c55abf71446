//! Meshes on the GPU: one buffer each, with the indices after the vertices.
//!
//! New contents never overwrite what a draw may be reading. They go after the old ones where the mesh's usage left
//! room for that, and else into a new buffer, or back to the start once the draws are done.

use zerocopy::IntoBytes;

use super::caps::require;
use super::protocol::{self, Command, bind};
use super::session::{STAGING_BYTES, stored};
use super::{Direction, ResourceId, ResourceInfo, Session, Transfer};
use crate::backend::{Error, Format, IndexBuffer, MeshData, MeshId, Store, Usage};

/// Up to here, data costs less in the batch than a request of its own.
const INLINE_BYTES: usize = 4096;
const ALIGNMENT: usize = 16;
const LARGEST_BUFFER: usize = 1 << 30;

#[derive(Clone, Copy)]
pub(super) struct MeshBuffer {
    pub resource: ResourceId,
    /// Where the vertices start.
    pub vertices: u32,
    /// Where the indices start.
    pub indices: u32,
    end: u32,
    capacity: u32,
    revision: u64,
}

/// The size of a new buffer for `bytes` of contents.
fn capacity(usage: Usage, bytes: usize) -> u32 {
    let wanted = match usage {
        Usage::Static => bytes,
        Usage::Dynamic => bytes.saturating_mul(2),
        Usage::Stream => bytes.saturating_mul(8).max(256 << 10),
    };
    wanted.clamp(ALIGNMENT, LARGEST_BUFFER) as u32
}

/// The bytes of a mesh's indices, and of one index.
pub(super) fn indices(mesh: &MeshData) -> (&[u8], u32) {
    match &mesh.indices {
        IndexBuffer::None => (&[], 0),
        IndexBuffer::U16(indices) => (indices.as_bytes(), 2),
        IndexBuffer::U32(indices) => (indices.as_bytes(), 4),
    }
}

impl Session<'_> {
    /// The GPU's copy of a mesh, up to date.
    pub(super) fn mesh(&mut self, store: &Store, id: MeshId) -> Result<MeshBuffer, Error> {
        let mesh = stored(store.meshes.get(id))?;
        match self.renderer.meshes.get(id) {
            Some(buffer) if buffer.revision == mesh.revision => Ok(*buffer),
            _ => self.upload_mesh(id, mesh),
        }
    }

    #[inline(never)]
    fn upload_mesh(&mut self, id: MeshId, mesh: &MeshData) -> Result<MeshBuffer, Error> {
        let vertices = &mesh.vertices[..mesh.vertices.len().saturating_sub(MeshData::PADDING)];
        let (indices, _) = indices(mesh);
        require(mesh.stride <= self.renderer.caps.vertex_stride, "so long a vertex stride")?;
        require(vertices.len().saturating_add(indices.len()) <= LARGEST_BUFFER / 2, "so large a mesh")?;
        let vertex_room = vertices.len().next_multiple_of(ALIGNMENT) as u32;
        let bytes = vertex_room + indices.len().next_multiple_of(ALIGNMENT) as u32;

        let (resource, capacity, start) = match self.renderer.meshes.get(id).copied() {
            Some(old) if bytes <= old.capacity - old.end => (old.resource, old.capacity, old.end),
            Some(old) if bytes <= old.capacity && mesh.usage != Usage::Static => {
                self.wait_for_draws()?;
                (old.resource, old.capacity, 0)
            }
            _ => {
                self.release_mesh(id)?;
                let capacity = capacity(mesh.usage, bytes as usize);
                (self.create_buffer(capacity)?, capacity, 0)
            }
        };
        let (revision, end) = (mesh.revision, start + bytes);
        let buffer = MeshBuffer { resource, vertices: start, indices: start + vertex_room, end, capacity, revision };
        if let Err(error) = self.renderer.meshes.insert(id, buffer) {
            return self.destroy_resource(resource).and(Err(error.into()));
        }
        self.write_buffer(resource, buffer.vertices, vertices)?;
        self.write_buffer(resource, buffer.indices, indices)?;
        self.port.counters.count_upload((vertices.len() + indices.len()) as u64);
        Ok(buffer)
    }

    pub(super) fn release_mesh(&mut self, id: MeshId) -> Result<(), Error> {
        let Some(buffer) = self.renderer.meshes.remove(id) else { return Ok(()) };
        // The host tells bound buffers apart by their ids, and would take the next one with this id for this one.
        self.set(Command::VertexBuffers, &[])?;
        self.set(Command::IndexBuffer, &[0])?;
        self.destroy_resource(buffer.resource)
    }

    pub(super) fn create_buffer(&mut self, bytes: u32) -> Result<ResourceId, Error> {
        let info = ResourceInfo {
            target: protocol::BUFFER_TARGET,
            format: protocol::format(Format::R8),
            bind: bind::VERTEX_BUFFER,
            width: bytes,
            height: 1,
            depth: 1,
            array_size: 1,
            ..ResourceInfo::default()
        };
        self.create_resource(&info, bytes.into())
    }

    /// Writes a part of a buffer that no pending command uses.
    pub(super) fn write_buffer(&mut self, buffer: ResourceId, mut offset: u32, data: &[u8]) -> Result<(), Error> {
        for piece in data.chunks(STAGING_BYTES) {
            if piece.len() <= INLINE_BYTES {
                self.write_inline(buffer, offset, piece)?;
            } else {
                self.renderer.staging.bytes()[..piece.len()].copy_from_slice(piece);
                self.transfer(buffer, Direction::ToHost, &Transfer::of_buffer(offset, piece.len() as u32))?;
            }
            offset += piece.len() as u32;
        }
        Ok(())
    }
}
