//! Collecting a mesh one vertex at a time.

use zerocopy::IntoBytes;

use super::{Client, Element, Error, Indices, Layout, Mesh};

/// A vertex for [`Client::add_vertex`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vertex {
    /// For location 0, with a w of 1.
    pub position: [f32; 3],
    /// For location 1, with a w of 0.
    pub normal: [f32; 3],
    /// For location 2.
    pub uv: [f32; 2],
}

pub(super) type BuiltVertex = [f32; 10];

const BUILT_LAYOUT: Layout = Layout {
    stride: size_of::<BuiltVertex>() as u32,
    elements: &[Element::floats(0, 4, 0), Element::floats(1, 4, 16), Element::floats(2, 2, 32)],
};

/// A builder starts with room for this many vertices, and then doubles.
const FIRST_CAPACITY: usize = 64;

/// The mesh builder.
impl Client<'_> {
    /// Adds a vertex to the mesh's builder. The mesh itself stays as it is until [`finish_mesh`](Self::finish_mesh).
    pub fn add_vertex(&mut self, mesh: Mesh, vertex: Vertex) -> Result<(), Error> {
        let (link, most) = (self.find(mesh)?, self.gfx.limits.builder_vertices as usize);
        self.at(link.home(), |objects| {
            let builder = &mut objects.tables.get_mut(link)?.builder;
            if builder.len() >= most {
                return Err(Error::BuilderFull);
            }
            if builder.len() == builder.capacity() {
                builder.reserve(builder.len().max(FIRST_CAPACITY))?;
            }
            let Vertex { position: [x, y, z], normal: [nx, ny, nz], uv: [u, v] } = vertex;
            Ok(builder.push([x, y, z, 1.0, nx, ny, nz, 0.0, u, v])?)
        })
    }

    /// Uploads the builder's vertices, at least three, without indices.
    pub fn finish_mesh(&mut self, mesh: Mesh) -> Result<(), Error> {
        let built = self.get_mut(mesh)?.builder.take();
        let result = match built.len() {
            ..3 => Err(Error::NoPrimitive),
            _ => self.upload_mesh(mesh, &BUILT_LAYOUT, built.as_bytes(), Indices::None),
        };
        if result.is_err() {
            self.get_mut(mesh)?.builder = built;
        }
        result
    }
}
