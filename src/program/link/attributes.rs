//! Listing the inputs of the vertex stage.

use super::{Stop, Tables, Unit};
use crate::csir::{self, Dialect, Space, Type};
use crate::program::reflection::{AttributeEntry, VertexInput};

pub(super) fn list(vertex: &Unit, tables: &mut Tables) -> Result<(), Stop> {
    let chrisos = vertex.module.dialect() == Dialect::ChrisOs;
    for (id, global) in vertex.globals(Space::Input) {
        let name = vertex.module.name(global.name);
        let (Some(shape), Some(location)) = (vertex.element_type(global.ty).shape(), global.location) else {
            return Err(vertex.stop(csir::Error::Unsupported("a struct as a vertex input")));
        };
        let entry = AttributeEntry { name: tables.add_name(name)?, shape, location };
        tables.attributes.push(entry)?;
        // ChrisOS wants every declared attribute in the mesh, whole and as floats. OpenGL minds only those that are read.
        if vertex.uses(id) || chrisos {
            let fallback = match name {
                "gl_Color" => Some([1.0; 4]),
                "gl_Normal" => Some([0.0, 0.0, 1.0, 1.0]),
                _ => name.starts_with("gl_").then_some([0.0, 0.0, 0.0, 1.0]),
            };
            let fallback = fallback.map(|value| value.map(f32::to_bits));
            let elements = if let Type::Array { .. } = vertex.module.ty(global.ty) {
                vertex.module.part_count(global.ty)
            } else {
                1
            };
            let locations = location..location + elements * u32::from(shape.columns);
            let (takes_integers, least_components) =
                if chrisos { (false, shape.rows) } else { (shape.scalar.is_integer(), 1) };
            tables.vertex_inputs.extend(locations.map(|location| VertexInput {
                location: location as u8,
                takes_integers,
                least_components,
                fallback,
            }))?;
        }
    }
    Ok(())
}
