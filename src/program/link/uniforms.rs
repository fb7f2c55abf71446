//! The uniforms, blocks and samplers that two stages share.

use super::{Log, Matcher, Stop, Tables, Unit};
use crate::csir::{self, Dialect, Member, Name, Space, Stage, Type};
use crate::mem::{Index, List, OutOfMemory, hash_of};
use crate::program::reflection::SamplerEntry;
use crate::program::{Interface, PerStage};

/// Checks what both stages declare under one name.
pub(super) fn check_shared<'s>(vertex: &Unit<'s>, fragment: &Unit<'s>, log: &mut Log) -> Result<(), OutOfMemory> {
    for (id, global) in vertex.globals(Space::Uniform).chain(vertex.globals(Space::Handle)) {
        let name = vertex.link_name(id);
        let Some(other_id) = fragment.find(Space::Uniform, name).or(fragment.find(Space::Handle, name)) else {
            continue;
        };
        let other = fragment.module.global(other_id);
        // GLSL ES 1.00 forgives a precision that only one stage has a use for.
        let minds_precision = match vertex.module.dialect() {
            Dialect::GlslEs(100) => vertex.uses(id) && fragment.uses(other_id),
            _ => vertex.is_es() && !global.block,
        };
        let alike =
            |a: &Member, b: &Member| a.row_major == b.row_major && (!minds_precision || a.precision == b.precision);
        let initial = [(vertex, global), (fragment, other)]
            .map(|(unit, it)| it.initializer.map(|id| unit.module.constant_words(id)));
        let mut types = Matcher::new(&vertex.module, &fragment.module);
        if global.block != other.block || !types.matches((global.ty, other.ty), &alike)? {
            log.fault_of("uniform type mismatch", name);
        } else if vertex.block_layout(id).zip(fragment.block_layout(other_id)).is_some_and(|(a, b)| a != b) {
            log.fault_of("the stages give this uniform block different layouts, of shared, packed and std140", name);
        } else if global.block && (global.name == Name::NONE) != (other.name == Name::NONE) {
            log.fault_of("both stages or neither must give this uniform block an instance name", name);
        } else if minds_precision && global.precision != other.precision {
            log.fault_of("uniform precision mismatch", name);
        } else if vertex.given_unit(id).zip(fragment.given_unit(other_id)).is_some_and(|(a, b)| a != b) {
            log.fault_of("the stages give this sampler different bindings", name);
        } else if matches!(initial, [Some(a), Some(b)] if a != b) {
            log.fault_of("the stages give this uniform different initializers", name);
        }
    }
    Ok(())
}

/// Each sampler of an array is a global of its own, so an array is longer in `unit` if `other` has only its start.
pub(super) fn check_sampler_arrays(unit: &Unit, other: &Unit, log: &mut Log) -> Result<(), OutOfMemory> {
    let mut first = List::new(unit.module.scratch());
    for (id, _) in unit.globals(Space::Handle) {
        let name = unit.link_name(id);
        let Some((array, _)) = name.strip_suffix(']').and_then(|name| name.rsplit_once('[')) else { continue };
        first.clear();
        first.extend(array.bytes().chain(*b"[0]"))?;
        let has = |name| other.find(Space::Handle, name).is_some();
        if has(array) || has(first.as_str()) && !has(name) {
            log.fault_of("uniform type mismatch", array);
        }
    }
    Ok(())
}

/// Lists the samplers that have a number or, for OpenGL, which keeps arrays whole, all of them.
pub(super) fn list_samplers(units: PerStage<&Unit>, interface: Interface, tables: &mut Tables) -> Result<(), Stop> {
    let mut by_name = Index::new(units.vertex.module.scratch());
    for stage in [Stage::Fragment, Stage::Vertex] {
        let unit = *units.of(stage);
        let own_numbers = stage == Stage::Fragment || unit.conventions().counts_units_by_stage;
        for (id, global) in unit.globals(Space::Handle) {
            let number = global.binding.map(|number| number as u8);
            if number.is_none() && interface == Interface::Declared {
                continue;
            }
            let Type::Texture(ty) = unit.module.ty(global.ty) else {
                return Err(unit.stop(csir::Error::Unsupported("a storage image in a vertex or fragment shader")));
            };
            let name = unit.link_name(id);
            let known = by_name.find(hash_of(name), |index: usize| tables.is_named(tables.samplers[index].name, name));
            let index = known.unwrap_or(tables.samplers.len());
            if known.is_none() {
                let entry = SamplerEntry {
                    name: tables.add_name(name)?,
                    ty,
                    numbers: PerStage::default(),
                    first_unit: number.filter(|_| own_numbers).unwrap_or(index as u8),
                    used: false,
                };
                tables.samplers.push(entry)?;
                by_name.insert(hash_of(name), index)?;
            }
            if let Some(given) = unit.given_unit(id) {
                tables.samplers[index].first_unit = given;
            }
            *tables.samplers[index].numbers.of_mut(stage) = number;
            tables.samplers[index].used |= unit.is_active(id);
        }
    }
    Ok(())
}
