//! Where the leaves of each global live.
//!
//! A variable is split by *field*: `Light lights[3]`, with a `vec3` and a `mat2` in each, becomes one array of three
//! `vec3` and one of six `vec2`. So any leaf is one index away, however many variable indexes lead to it. Inputs and
//! outputs are variables too, which the interface copies. Uniforms all lie in one array of slots, but for bound blocks,
//! which have one each.

use super::census::{Census, is_leaf, leaf_shape};
use super::interface;
use super::place::{Place, Position};
use crate::csir::pass::budget::Budget;
use crate::csir::pass::rewrite::Rewriter;
use crate::csir::pass::term::{Sheet, Term};
use crate::csir::{
    ConstantId, Error, Global, GlobalId, Interpolation, Layouts, Module, Name, Op, Packing, Space, Stored, Type,
    TypeId, Value, uniform_packing, within,
};
use crate::limits::SLOT_BYTES;
use crate::mem::List;

const WORD_BYTES: u32 = 4;

/// What the code does with a global.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    None,
    Read,
    /// Every store gives all of it this value.
    Constant(ConstantId),
    Written,
}

#[derive(Clone, Copy)]
struct Root {
    usage: Use,
    first_field: u32,
}

type LeafVisitor<'v, 'c, 's> = dyn FnMut(&mut Rewriter<'_, 's>, &mut Memory<'c, 's>, &Place) -> Result<(), Error> + 'v;

pub(super) struct Memory<'c, 's> {
    census: &'c Census<'s>,
    roots: List<'s, Root>,
    /// The global of each field, made when it is first needed.
    fields: List<'s, Option<GlobalId>>,
    loose: Layouts<'s>,
    blocks: Layouts<'s>,
    slots: GlobalId,
}

impl<'c, 's> Memory<'c, 's> {
    #[inline(never)]
    pub fn new(module: &mut Module<'s>, census: &'c Census<'s>, budget: &Budget) -> Result<Self, Error> {
        let mut memory = Self {
            census,
            roots: survey(module)?,
            fields: List::new(module.scratch()),
            loose: Layouts::new(module, Packing::Slots)?,
            blocks: Layouts::new(module, Packing::Std140)?,
            slots: GlobalId(0),
        };
        let mut slots = 1;
        for id in module.globals() {
            let global = *module.global(id);
            match (global.space, memory.roots[id.index()].usage) {
                (Space::Output, _) => memory.add_fields(module, id, budget)?,
                (_, Use::None) => {}
                (Space::Private | Space::Input, _) => memory.add_fields(module, id, budget)?,
                (Space::Uniform, _) if is_bound(&global) => memory.add_blocks(module, id)?,
                (Space::Uniform, _) => {
                    let length = memory.layouts(&global).slots(global.ty);
                    slots = length.saturating_add(global.location.unwrap_or(0)).max(slots);
                    within(slots as usize, "uniform_slots", budget.limits.uniform_slots)?;
                }
                (Space::Handle, _) if matches!(module.ty(global.ty), Type::Texture(_)) => {}
                _ => return Err(Error::Unsupported("drawing with storage buffers or images")),
            }
        }
        let slots = Global::new(Name::NONE, Space::Uniform, module.array_of(TypeId::UVEC4, slots)?);
        memory.slots = module.add_global(Global { location: Some(0), ..slots })?;
        Ok(memory)
    }

    fn add_fields(&mut self, module: &mut Module, id: GlobalId, budget: &Budget) -> Result<(), Error> {
        let (global, first) = (*module.global(id), self.fields.len());
        within(module.word_count(global.ty) as usize, "variable_scalars", budget.limits.variable_scalars)?;
        let count = self.census.of_type(global.ty).fields as usize;
        budget.spend(count)?;
        self.fields.resize(first + count, None)?;
        self.roots[id.index()].first_field = first as u32;
        let is_list = matches!(module.ty(global.ty), Type::Array { element, .. } if is_leaf(element))
            && module.part_count(global.ty) > 1;
        if is_list && let (Space::Private, Use::Constant(constant)) = (global.space, self.usage(id)) {
            module.replace_global(id, Global { initializer: Some(constant), ..global })?;
        }
        if global.space == Space::Private && (is_list || is_leaf(global.ty)) || interface::is_direct(module, &global) {
            self.fields[first] = Some(id);
        }
        Ok(())
    }

    /// Gives a bound block, or each of an array of them, its array of slots as a field.
    fn add_blocks(&mut self, module: &mut Module, id: GlobalId) -> Result<(), Error> {
        let global = *module.global(id);
        let (block, count) = match module.ty(global.ty) {
            Type::Array { element, .. } => (element, module.part_count(global.ty)),
            _ => (global.ty, 1),
        };
        let slots = module.array_of(TypeId::UVEC4, self.blocks.slots(block))?;
        self.roots[id.index()].first_field = self.fields.len() as u32;
        for element in 0..count {
            let binding = global.binding.map(|first| first + element);
            self.fields
                .push(Some(module.add_global(Global { binding, ..Global::new(Name::NONE, Space::Uniform, slots) })?))?;
        }
        Ok(())
    }

    /// The globals that the module had before.
    pub fn roots(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.roots.len() as u32).map(GlobalId)
    }

    pub fn usage(&self, root: GlobalId) -> Use {
        self.roots[root.index()].usage
    }

    /// Whether `root` has become an array with an initializer, which needs no stores.
    pub fn is_table(&self, module: &Module, root: GlobalId) -> bool {
        module.global(root).initializer.is_some()
    }

    fn layouts(&self, uniform: &Global) -> &Layouts<'s> {
        if uniform_packing(uniform) == Packing::Std140 { &self.blocks } else { &self.loose }
    }

    pub fn place_of(&self, module: &Module, root: GlobalId) -> Result<Place, Error> {
        let Global { ty, space, location, interpolation, .. } = *module.global(root);
        let offset = match (space, location) {
            (Space::Uniform, None) if is_bound(module.global(root)) => 0,
            (Space::Uniform, None) => return Err(Error::Unsupported("a uniform without a slot")),
            (Space::Uniform, Some(slot)) => slot.saturating_mul(SLOT_BYTES),
            _ => 0,
        };
        Ok(Place {
            root,
            ty,
            stored: ty,
            field: self.roots[root.index()].first_field,
            copies: 1,
            offset,
            moved_by: None,
            column: None,
            component: None,
            row_major: false,
            interpolation,
        })
    }

    /// One part of what is at `whole`.
    pub fn part(&self, out: &mut Rewriter, whole: Place, position: Position) -> Result<Place, Error> {
        let fixed = position.fixed().unwrap_or(0);
        let ty = out.part_type(whole.ty, fixed).unwrap_or(whole.ty);
        let (global, mut part) = (*out.global(whole.root), Place { ty, stored: ty, ..whole });
        let (layouts, stored) = (self.layouts(&global), Stored { ty: whole.ty, row_major: whole.row_major });
        match (out.ty(whole.ty), global.space) {
            _ if is_leaf(whole.ty) => (part.stored, part.component) = (whole.stored, Some(position)),
            (Type::Numeric(_), _) if whole.row_major => (part.stored, part.column) = (whole.ty, Some(position)),
            (Type::Array { .. }, Space::Uniform) if is_bound(&global) && whole.ty == global.ty => {
                part.field += position.fixed().ok_or(Error::Unsupported("choosing a uniform block at run time"))?;
            }
            (Type::Struct(_), Space::Uniform) => {
                let member = stored.member(out.members(whole.ty)[fixed as usize]);
                part.offset = whole.offset.saturating_add(layouts.member_offsets(stored)[fixed as usize]);
                part.row_major = member.row_major && uniform_packing(&global) == Packing::Std140;
            }
            (Type::Struct(_), _) => {
                part.field += self.census.before(out, whole.ty, fixed).fields;
                if whole.interpolation == Interpolation::Perspective {
                    part.interpolation = out.members(whole.ty)[fixed as usize].interpolation;
                }
            }
            (Type::Numeric(_), Space::Uniform) => part.advance(out, position, SLOT_BYTES, SLOT_BYTES)?,
            (_, Space::Uniform) => part.advance(out, position, layouts.array_stride(stored), SLOT_BYTES)?,
            _ => {
                part.advance(out, position, whole.copies, 1)?;
                part.copies *= out.part_count(whole.ty);
            }
        }
        Ok(part)
    }

    /// Visits the leaves of what is at `place`, in order.
    pub fn for_each_leaf(
        &mut self,
        out: &mut Rewriter<'_, 's>,
        mut place: Place,
        visit: &mut LeafVisitor<'_, 'c, 's>,
    ) -> Result<(), Error> {
        let mut open = List::new(out.scratch());
        loop {
            out.budget.spend(1)?;
            if is_leaf(place.ty) {
                visit(out, self, &place)?
            } else {
                open.push((place, 0..out.part_count(place.ty)))?
            }
            place = loop {
                let Some((whole, parts)) = open.last_mut() else { return Ok(()) };
                match parts.next() {
                    Some(position) => break self.part(out, *whole, Position::at(position))?,
                    None => drop(open.pop()),
                }
            };
        }
    }

    pub fn load(&mut self, out: &mut Rewriter, leaf: &Place) -> Result<Value, Error> {
        let whole = if out.global(leaf.root).space == Space::Uniform {
            self.load_uniform(out, leaf)?
        } else {
            let pointer = self.pointer(out, leaf)?;
            out.load(pointer)?
        };
        leaf.component.map_or(Ok(whole), |component| component.of(Sheet::new(out).term(whole)).finish())
    }

    pub fn store(&mut self, out: &mut Rewriter, leaf: &Place, mut value: Value) -> Result<(), Error> {
        let pointer = self.pointer(out, leaf)?;
        if let Some(component) = leaf.component {
            let vector = out.load(pointer)?;
            let sheet = Sheet::new(out);
            value = component.replace(sheet.term(vector), sheet.term(value)).finish()?;
        }
        out.store(pointer, value)
    }

    fn pointer(&mut self, out: &mut Rewriter, leaf: &Place) -> Result<Value, Error> {
        leaf_shape(leaf.stored)?;
        let field = match self.fields[leaf.field as usize] {
            Some(field) => field,
            None => {
                let ty = if leaf.copies > 1 { out.array_of(leaf.stored, leaf.copies)? } else { leaf.stored };
                *self.fields[leaf.field as usize].insert(out.add_global(Global::new(Name::NONE, Space::Private, ty))?)
            }
        };
        if leaf.copies == 1 {
            return Ok(field.into());
        }
        let index = leaf.index(out, 1)?;
        out.element(field.into(), index)
    }

    #[inline(never)]
    fn load_uniform(&self, out: &mut Rewriter, leaf: &Place) -> Result<Value, Error> {
        let (shape, dialect) = (leaf_shape(leaf.stored)?, out.dialect());
        let block = is_bound(out.global(leaf.root)).then(|| self.fields[leaf.field as usize]).flatten();
        let array = block.unwrap_or(self.slots);
        let mut slots = [Value::UNSET; 4];
        let count = if leaf.column.is_some() { shape.rows } else { 1 };
        for (slot, row) in slots.iter_mut().zip(0..u32::from(count)) {
            let index = Place { offset: leaf.offset + row * SLOT_BYTES, ..*leaf }.index(out, SLOT_BYTES)?;
            let pointer = out.element(array.into(), index)?;
            *slot = out.load(pointer)?;
        }
        let sheet = Sheet::new(out);
        let words = match leaf.column {
            Some(column) => Term::gather(shape.rows, &|row| column.of(sheet.term(slots[usize::from(row)]))),
            None if shape.rows == 4 => sheet.term(slots[0]),
            None => {
                let first = (leaf.offset % SLOT_BYTES / WORD_BYTES) as usize;
                sheet.term(slots[0]).pick(&[0, 1, 2, 3][first..][..shape.rows.into()])
            }
        };
        interface::import(words.bitcast(interface::carrier(dialect, shape.scalar)), shape.scalar).finish()
    }
}

/// Whether the linker has given a uniform block a buffer, in place of slots.
fn is_bound(uniform: &Global) -> bool {
    uniform.location.is_none() && uniform.binding.is_some()
}

fn survey<'s>(module: &Module<'s>) -> Result<List<'s, Root>, Error> {
    let code = &module.code;
    let mut roots = List::filled(module.scratch(), module.globals().len(), Root { usage: Use::None, first_field: 0 })?;
    for inst in code.insts.iter() {
        let operands = code.operands(inst);
        let Some(root) = operands.first().and_then(|&pointer| code.root(pointer)) else { continue };
        let usage = &mut roots[root.index()].usage;
        let constant = operands.get(1).and_then(|value| value.as_constant()).filter(|_| operands[0] == root.into());
        *usage = match (inst.op, *usage, constant) {
            (Op::Store, Use::None | Use::Read, Some(constant)) => Use::Constant(constant),
            (Op::Store, Use::Constant(known), Some(constant)) if known == constant => Use::Constant(known),
            (Op::Store, ..) => Use::Written,
            (_, Use::None, _) => Use::Read,
            (_, usage, _) => usage,
        };
    }
    Ok(roots)
}
