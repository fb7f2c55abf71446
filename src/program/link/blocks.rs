//! Numbering the uniform blocks that are read from bound buffers. Each element of an array of blocks is one.

use core::fmt::Write;

use super::{Log, Stop, Tables, Unit};
use crate::csir::{Global, GlobalId, Packing, Space};
use crate::limits::{MAX_BLOCK_BYTES, MAX_STAGE_BLOCKS};
use crate::mem::{List, OutOfMemory};
use crate::program::PerStage;
use crate::program::reflection::BlockEntry;

/// Lists the blocks of `unit` that the stage before did not, and makes the index of each its binding.
pub(super) fn bind(unit: &mut Unit, tables: &mut Tables, log: &mut Log) -> Result<(), Stop> {
    let (layouts, stage) = (unit.layouts(Packing::Std140)?, unit.module.stage());
    let mut count = 0;
    for id in unit.module.globals() {
        let global = *unit.module.global(id);
        if global.space != Space::Uniform || !global.block {
            continue;
        }
        let (elements, bytes) = (unit.length(global.ty).unwrap_or(1), layouts.size(unit.element_type(global.ty)));
        count += elements as usize;
        if count > MAX_STAGE_BLOCKS {
            log.fault(format_args!(
                "the {} shader has more than {MAX_STAGE_BLOCKS} uniform blocks",
                <&str>::from(stage)
            ));
        } else if bytes > MAX_BLOCK_BYTES {
            log.fault(format_args!("this uniform block has more than {MAX_BLOCK_BYTES} bytes\n{}", unit.link_name(id)));
        }
        log.verdict()?;
        for element in 0..elements as u8 {
            let index = find_or_add(unit, id, element, bytes, tables)?;
            *tables.blocks[index].is_active.of_mut(stage) = unit.is_active(id);
            if element == 0 {
                unit.replace(id, Global { location: None, binding: Some(index as u32), ..global })?;
            }
        }
    }
    Ok(())
}

fn find_or_add(unit: &Unit, id: GlobalId, element: u8, bytes: u32, tables: &mut Tables) -> Result<usize, OutOfMemory> {
    let mut name = List::copied(unit.module.scratch(), unit.link_name(id).as_bytes())?;
    if unit.length(unit.module.global(id).ty).is_some() {
        write!(name, "[{element}]").or(Err(OutOfMemory::Scratch))?;
    }
    if let Some(index) = tables.blocks.iter().position(|block| tables.is_named(block.name, name.as_str())) {
        return Ok(index);
    }
    let name = tables.add_name(name.as_str())?;
    tables.blocks.push(BlockEntry {
        name,
        bytes,
        words: PerStage::default(),
        element,
        is_active: PerStage::default(),
    })?;
    Ok(tables.blocks.len() - 1)
}
