//! Listing uniforms and blocks as OpenGL does: structs are taken apart, and arrays of numbers stay whole.

use core::fmt::Write;

use super::{Log, Stop, Tables, Unit};
use crate::csir::{self, GlobalId, Layouts, Name, Packing, Scalar, Shape, Space, Stored, TypeId};
use crate::limits::SLOT_BYTES;
use crate::mem::{Index, List, OutOfMemory, hash_of};
use crate::program::reflection::{BlockEntry, BlockMember, InitialWord, UniformEntry};
use crate::program::{PerStage, STAGES, WORD_BYTES};

/// Lists what either stage has placed, with one entry for what both do.
pub(super) fn list_uniforms<'s>(
    units: PerStage<&Unit<'s>>,
    tables: &mut Tables<'s>,
    log: &mut Log,
) -> Result<(), Stop> {
    let mut lister = Lister::new(units.vertex, tables, log);
    for stage in STAGES {
        let unit = *units.of(stage);
        let (slots, std140) = (unit.layouts(Packing::Slots)?, unit.layouts(Packing::Std140)?);
        for (id, global) in unit.globals(Space::Uniform) {
            let is_std140 = csir::uniform_packing(global) == Packing::Std140;
            let layouts = if is_std140 { &std140 } else { &slots };
            match (global.location, global.binding) {
                (Some(slot), _) => {
                    if is_std140 {
                        lister.add_block(unit, id, SLOT_BYTES * slot, std140.size(global.ty))?;
                    }
                    lister.take_apart(unit, id, Part::whole(global.ty, SLOT_BYTES * slot, None), layouts)?;
                }
                // The blocks of an array have one list of members.
                (None, Some(block)) => {
                    let whole = Part::whole(unit.element_type(global.ty), 0, Some(block as u8));
                    lister.take_apart(unit, id, whole, layouts)?;
                }
                (None, None) => {}
            }
        }
    }
    lister.spread_initial_values()?;
    Ok(tables.chain_uniforms()?)
}

/// A uniform, or a part of one, that is being listed.
#[derive(Clone, Copy)]
struct Part {
    stored: Stored,
    /// Where it starts in its bound block, or else in the slots of its stage, in bytes.
    offset: u32,
    bound_block: Option<u8>,
    /// The length of its name, with which [`Lister::path`] starts.
    path_len: usize,
    /// How many of its own members or elements have been listed.
    listed: u32,
}

impl Part {
    fn whole(ty: TypeId, offset: u32, bound_block: Option<u8>) -> Self {
        Self { stored: ty.into(), offset, bound_block, path_len: 0, listed: 0 }
    }
}

struct Lister<'l, 's> {
    tables: &'l mut Tables<'s>,
    log: &'l mut Log,
    uniforms_by_name: Index<'s, u16>,
    blocks_by_name: Index<'s, u16>,
    path: List<'s, u8>,
    open: List<'s, Part>,
    /// The uniforms with an initializer, and where its words start in `initial_words`.
    initialized: List<'s, (u16, usize)>,
    initial_words: List<'s, u32>,
}

impl<'l, 's> Lister<'l, 's> {
    fn new(unit: &Unit<'s>, tables: &'l mut Tables<'s>, log: &'l mut Log) -> Self {
        let scratch = unit.module.scratch();
        Self {
            tables,
            log,
            uniforms_by_name: Index::new(scratch),
            blocks_by_name: Index::new(scratch),
            path: List::new(scratch),
            open: List::new(scratch),
            initialized: List::new(scratch),
            initial_words: List::new(scratch),
        }
    }

    fn add_block(&mut self, unit: &Unit, id: GlobalId, offset: u32, bytes: u32) -> Result<(), Stop> {
        let (name, tables) = (unit.link_name(id), &mut *self.tables);
        let is_it = |index| tables.is_named(tables.blocks[usize::from(index)].name, name);
        let index = match self.blocks_by_name.find(hash_of(name), is_it) {
            Some(index) => index,
            None => {
                let index = enter(&mut self.blocks_by_name, name, tables.blocks.len(), unit)?;
                let name = tables.add_name(name)?;
                let entry =
                    BlockEntry { name, bytes, words: PerStage::default(), element: 0, is_active: PerStage::default() };
                tables.blocks.push(entry).map(|()| index)?
            }
        };
        *tables.blocks[usize::from(index)].words.of_mut(unit.module.stage()) = Some(offset / WORD_BYTES);
        Ok(())
    }

    fn take_apart(&mut self, unit: &Unit, id: GlobalId, whole: Part, layouts: &Layouts) -> Result<(), Stop> {
        let (module, global) = (&unit.module, unit.module.global(id));
        self.path.clear();
        if !global.block || global.name != Name::NONE {
            self.path.extend_from_slice(unit.link_name(id).as_bytes())?;
        }
        let mut initial = global.initializer.map_or(&[][..], |id| module.constant_words(id));
        self.open.push(Part { path_len: self.path.len(), ..whole })?;
        while let Some(part) = self.open.pop() {
            self.path.truncate(part.path_len);
            if let Some(shape) = unit.element_type(part.stored.ty).shape() {
                let index = self.add_numbers(unit, part, shape, layouts)?;
                if let Some(words) = initial.split_off(..module.word_count(part.stored.ty) as usize) {
                    self.initialized.push((index, self.initial_words.len()))?;
                    self.initial_words.extend(words.iter().map(|&word| as_stored(unit, shape.scalar, word)))?;
                }
            } else if part.listed < module.part_count(part.stored.ty) {
                let inner = self.descend(unit, part, layouts)?;
                self.open.extend([Part { listed: part.listed + 1, ..part }, inner])?;
            }
        }
        Ok(())
    }

    /// The next member or element of `whole`, which the path then names.
    fn descend(&mut self, unit: &Unit, whole: Part, layouts: &Layouts) -> Result<Part, OutOfMemory> {
        let (ty, position) = (whole.stored.ty, whole.listed);
        let (stored, within, named) = match unit.module.members(ty).get(position as usize) {
            Some(&member) => {
                let dot = if self.path.is_empty() { "" } else { "." };
                let named = write!(self.path, "{dot}{}", unit.module.name(member.name));
                (whole.stored.member(member), layouts.member_offsets(whole.stored)[position as usize], named)
            }
            None => {
                let element = Stored { ty: unit.element_type(ty), ..whole.stored };
                (element, position * layouts.array_stride(whole.stored), write!(self.path, "[{position}]"))
            }
        };
        named.or(Err(OutOfMemory::Scratch))?;
        Ok(Part { stored, offset: whole.offset + within, path_len: self.path.len(), listed: 0, ..whole })
    }

    /// Lists `part`, which is one `shape` or an array of them, or adds this stage to its entry.
    fn add_numbers(&mut self, unit: &Unit, part: Part, shape: Shape, layouts: &Layouts) -> Result<u16, Stop> {
        let (name, stored, tables) = (self.path.as_str(), part.stored, &mut *self.tables);
        let vectors = layouts.matrix_stride(stored) / WORD_BYTES;
        let [column, row] = if stored.row_major && shape.is_matrix() { [1, vectors] } else { [vectors, 1] };
        let strides = [layouts.array_stride(stored) / WORD_BYTES, column, row];
        let length = unit.length(stored.ty);
        let (elements, is_array) = (length.unwrap_or(1), length.is_some());
        let member = part.bound_block.map(|block| BlockMember { block, offset: part.offset });
        let stored_as = if unit.module.dialect().carries_only_floats() { Scalar::Float } else { shape.scalar };
        let is_it = |index| tables.is_named(tables.uniforms[usize::from(index)].name, name);
        let index = match self.uniforms_by_name.find(hash_of(name), is_it) {
            Some(index) => index,
            None => {
                let index = enter(&mut self.uniforms_by_name, name, tables.uniforms.len(), unit)?;
                let (name, words) = (tables.add_name(name)?, PerStage::default());
                let entry = UniformEntry {
                    name,
                    shape,
                    stored_as,
                    elements,
                    is_array,
                    words,
                    member,
                    strides,
                    next_in_bucket: None,
                };
                tables.uniforms.push(entry).map(|()| index)?
            }
        };
        let entry = &mut tables.uniforms[usize::from(index)];
        if (entry.shape, entry.stored_as, entry.elements, entry.strides) != (shape, stored_as, elements, strides)
            || entry.member != member
        {
            self.log.fault_of("uniform type mismatch", name);
        }
        *entry.words.of_mut(unit.module.stage()) = member.is_none().then_some(part.offset / WORD_BYTES);
        Ok(index)
    }

    /// An initializer in one stage is for both.
    fn spread_initial_values(self) -> Result<(), OutOfMemory> {
        for &(index, first) in self.initialized.iter() {
            let entry = self.tables.uniforms[usize::from(index)];
            for (stage, start) in STAGES.into_iter().filter_map(|stage| Some((stage, (*entry.words.of(stage))?))) {
                let words = entry.offsets().zip(&self.initial_words[first..]);
                let words = words.map(|(offset, &value)| InitialWord { stage, word: start + offset, value });
                self.tables.initial_words.extend(words)?;
            }
        }
        Ok(())
    }
}

/// Numbers the entry that follows `count` others, and lets its name, if it has one, find it.
fn enter(by_name: &mut Index<u16>, name: &str, count: usize, unit: &Unit) -> Result<u16, Stop> {
    // Only CSIR, whose uniforms may share slots, can have so many.
    let index = u16::try_from(count).map_err(|_| unit.stop(csir::Error::Unsupported("more than 65,536 uniforms")))?;
    if !name.is_empty() {
        by_name.insert(hash_of(name), index)?;
    }
    Ok(index)
}

/// A word of a constant, as a uniform slot holds it.
fn as_stored(unit: &Unit, scalar: Scalar, word: u32) -> u32 {
    let as_float = unit.module.dialect().carries_only_floats() && !scalar.is_float();
    if as_float { (word.cast_signed() as f32).to_bits() } else { word }
}
