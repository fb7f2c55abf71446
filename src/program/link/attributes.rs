//! Placing and listing the inputs of the vertex stage, and listing the outputs of the fragment stage.

use super::{Log, Stop, Tables, Unit};
use crate::csir::{self, Dialect, Global, GlobalId, Packing, Space};
use crate::limits::Limits;
use crate::program::reflection::{AttributeEntry, ColorEntry, VertexInput};
use crate::program::{AttributeBinding, Interface, LinkOptions};

/// Gives the attributes their locations.
pub(super) fn place(vertex: &mut Unit, options: &LinkOptions, limits: &Limits, log: &mut Log) -> Result<(), Stop> {
    if options.interface == Interface::Declared {
        return vertex.place(Space::Input, limits).map(drop);
    }
    let (layouts, limit) = (vertex.layouts(Packing::Slots)?, limits.capped().attributes);
    // Only OpenGL ES 2.0 lets two attributes share a location.
    let may_alias = vertex.module.dialect() == Dialect::GlslEs(100);
    let mut taken = 0_u64;
    // Matrices take what is left before smaller attributes can cut it up.
    for turn in [Turn::Chosen, Turn::Matrices, Turn::Others] {
        for id in vertex.module.globals() {
            let global = *vertex.module.global(id);
            if global.space != Space::Input || global.built_in.is_some() {
                continue;
            }
            if !vertex.is_active(id) {
                vertex.replace(id, Global { location: None, ..global })?;
                continue;
            }
            let count = layouts.slots(global.ty);
            let run = |first: u32| (!u64::MAX.unbounded_shl(count)).unbounded_shl(first);
            let first = match (turn, global.location) {
                (Turn::Chosen, location) => location.or_else(|| bound_location(vertex, id, options.attribute_bindings)),
                (_, Some(_)) => None,
                (Turn::Matrices, None) if count == 1 => None,
                (_, None) => Some((0..limit).find(|&first| taken & run(first) == 0).unwrap_or(limit)),
            };
            let Some(first) = first else { continue };
            csir::within(first as usize + count as usize, "attributes", limit).map_err(|error| vertex.stop(error))?;
            if taken & run(first) != 0 && !may_alias {
                log.fault_of("location conflict: another attribute has the location of this one", vertex.link_name(id));
            }
            taken |= run(first);
            vertex.replace(id, Global { location: Some(first), ..global })?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Turn {
    Chosen,
    Matrices,
    Others,
}

fn bound_location(vertex: &Unit, id: GlobalId, bindings: &[AttributeBinding]) -> Option<u32> {
    let name = vertex.link_name(id).as_bytes();
    bindings.iter().find(|binding| *binding.name == *name).map(|binding| binding.location)
}

pub(super) fn list(vertex: &Unit, tables: &mut Tables) -> Result<(), Stop> {
    let needs_whole = vertex.conventions().needs_whole_attributes;
    for (id, global) in vertex.globals(Space::Input) {
        let name = vertex.module.name(global.name);
        let Some(location) = global.location else { continue };
        let Some(shape) = vertex.element_type(global.ty).shape() else {
            return Err(vertex.stop(csir::Error::Unsupported("a struct as a vertex input")));
        };
        let entry = AttributeEntry { name: tables.add_name(name)?, shape, location };
        tables.attributes.push(entry)?;
        if vertex.is_active(id) || needs_whole {
            let fallback = match name {
                "gl_Color" => Some([1.0; 4]),
                "gl_Normal" => Some([0.0, 0.0, 1.0, 1.0]),
                _ => name.starts_with("gl_").then_some([0.0, 0.0, 0.0, 1.0]),
            };
            let fallback = fallback.map(|value| value.map(f32::to_bits));
            let locations = location..location + vertex.length(global.ty).unwrap_or(1) * u32::from(shape.columns);
            let takes_integers = shape.scalar.is_integer() && !vertex.module.dialect().carries_only_floats();
            let least_components = if needs_whole { shape.rows } else { 1 };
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

pub(super) fn list_colors(fragment: &Unit, tables: &mut Tables) -> Result<(), Stop> {
    for (id, global) in fragment.globals(Space::Output) {
        if let Some(location) = global.location {
            let name = tables.add_name(fragment.link_name(id))?;
            tables.colors.push(ColorEntry { name, location, elements: fragment.length(global.ty) })?;
        }
    }
    Ok(())
}
