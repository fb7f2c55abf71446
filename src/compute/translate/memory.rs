//! Variables, pointers and images.
//!
//! The frame and the workgroup's memory hold values packed, as constants are. A pointer into a buffer is never an
//! argument, so its layout is always known here.

use super::{Translator, take};
use crate::compute::plan::{Resource, Slot, Spread, Step, memory};
use crate::csir::{
    Access, Error, GlobalId, ImageType, InstId, Layouts, Op, Scalar, Space, Stored, Type, TypeId, Value,
};
use crate::mem::List;

const WORD_BYTES: u32 = 4;

/// What a type alone does not say about how a value lies in a buffer.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    row_major: bool,
    /// In a column of a row-major matrix, the words from one component to the next.
    component: Option<u8>,
}

impl Stride {
    pub const PLAIN: Self = Self { row_major: false, component: None };
}

/// A part of what a pointer points to.
#[derive(Clone, Copy)]
struct Part {
    ty: TypeId,
    stride: Stride,
    /// In words, from the start.
    offset: u32,
}

impl<'s> Translator<'_, 's> {
    fn layouts(&self, space: Space) -> Option<&Layouts<'s>> {
        match space {
            Space::Uniform => Some(&self.std140),
            Space::Storage => Some(&self.std430),
            _ => None,
        }
    }

    /// Gives a global of the invocation its place and its first value.
    pub(super) fn initialize(&mut self, id: GlobalId) -> Result<(), Error> {
        let global = self.module.global(id);
        if !matches!(global.space, Space::Private | Space::Input) {
            return Ok(());
        }
        let to = self.allocate(self.words(global.ty))?;
        self.globals[id.index()] = Some(self.constant(&[memory::FRAME, to])?);
        match (global.built_in, global.initializer) {
            (Some(which), _) => self.push(Step::BuiltIn { which, to }),
            (_, Some(initializer)) => self.copy(initializer.into(), to),
            _ => Ok(()),
        }
    }

    /// The pointer to a global. Memory that is shared is needed only from its first use.
    pub(super) fn global(&mut self, id: GlobalId) -> Result<Slot, Error> {
        if let Some(pointer) = self.globals[id.index()] {
            return Ok(pointer);
        }
        let pointer = if self.module.global(id).space == Space::Workgroup {
            let (words, limit) = (self.words(self.module.global(id).ty), self.limits.variable_scalars);
            [memory::WORKGROUP, take(&mut self.plan.workgroup_words, words, "variable_scalars", limit)?]
        } else {
            self.plan.resources.push(self.resource(id)?)?;
            [memory::FIRST_RESOURCE + self.plan.resources.len() as u32 - 1, 0]
        };
        let pointer = self.constant(&pointer)?;
        Ok(*self.globals[id.index()].insert(pointer))
    }

    fn resource(&self, id: GlobalId) -> Result<Resource, Error> {
        let global = self.module.global(id);
        let format = match self.module.ty(global.ty) {
            Type::Texture(_) => return Err(Error::Unsupported("a sampled texture in a compute shader")),
            Type::Image(image) if image.multisampled => return Err(Error::Unsupported("a multisampled image")),
            Type::Image(image) => Some(image.format),
            _ => None,
        };
        let last_member = self.module.members(global.ty).len().checked_sub(1);
        let fixed_bytes = self.layouts(global.space).zip(last_member).map_or(0, |(layouts, last)| {
            layouts.member_offsets(global.ty)[last].saturating_add(layouts.size(self.module.members(global.ty)[last]))
        });
        Ok(Resource {
            group: global.group.unwrap_or(0),
            binding: global.binding.ok_or(Error::Unsupported("a uniform without a binding in a compute shader"))?,
            is_writable: global.space != Space::Uniform && global.access != Some(Access::Read),
            format,
            fixed_words: fixed_bytes / WORD_BYTES,
        })
    }

    pub(super) fn variable(&mut self, id: InstId) -> Result<(), Error> {
        let words = self.module.pointee(self.module.inst(id).ty).map_or(0, |ty| self.words(ty));
        let to = self.allocate(words)?;
        self.values[id.index()] = Some(self.constant(&[memory::FRAME, to])?);
        self.push(Step::Zero { to, words })
    }

    /// An operation whose first operand points to a `pointee` in `space`.
    pub(super) fn through_pointer(&mut self, id: InstId, space: Space, pointee: TypeId) -> Result<(), Error> {
        let (op, operands) = (self.module.inst(id).op, self.module.operands(id));
        let stride = operands[0].as_inst().map_or(Stride::PLAIN, |pointer| self.strides[pointer.index()]);
        let (pointer, whole) = (self.slot(operands[0])?, Part { ty: pointee, stride, offset: 0 });
        let words = self.words(pointee);
        let step = match op {
            Op::Access => return self.access(id, space, whole),
            // An image is known by the pointer to it.
            Op::Load if space == Space::Handle => {
                self.values[id.index()] = Some(pointer);
                return Ok(());
            }
            Op::Load => Step::Load { pointer, to: self.target(id)?, spread: self.spread(space, whole)?, words },
            Op::Store => {
                Step::Store { pointer, from: self.slot(operands[1])?, spread: self.spread(space, whole)?, words }
            }
            Op::ArrayLength => {
                let array = self.part(space, whole, self.module.part_count(pointee).saturating_sub(1));
                let stride = self.part(space, Part { offset: 0, ..array }, 1).offset;
                Step::Length { buffer: pointer, start: array.offset, stride, to: self.target(id)? }
            }
            _ => {
                let (value, new) = (self.slot(operands[1])?, self.slot(operands[operands.len() - 1])?);
                Step::Atomic { op, is_signed: pointee == TypeId::INT, pointer, value, new, to: self.target(id)? }
            }
        };
        self.push(step)
    }

    fn access(&mut self, id: InstId, space: Space, mut whole: Part) -> Result<(), Error> {
        let (operands, to) = (self.module.operands(id), self.target(id)?);
        self.copy(operands[0], to)?;
        for &index in &operands[1..] {
            let step = if matches!(self.module.ty(whole.ty), Type::Struct(_)) {
                whole =
                    self.part(space, Part { offset: 0, ..whole }, self.module.integer_of(index).unwrap_or(0) as u32);
                Step::Index { to, index: self.constant(&[whole.offset])?, is_signed: false, last: None, stride: 1 }
            } else {
                let last = self.module.part_count(whole.ty).checked_sub(1);
                whole = self.part(space, Part { offset: 0, ..whole }, last.map_or(1, |last| last.min(1)));
                Step::Index {
                    to,
                    index: self.slot(index)?,
                    is_signed: self.is_signed(index),
                    last,
                    stride: whole.offset,
                }
            };
            self.push(step)?;
        }
        self.strides[id.index()] = whole.stride;
        Ok(())
    }

    fn is_signed(&self, index: Value) -> bool {
        self.module.type_of(index) == TypeId::INT
    }

    /// The part of `whole` at `position`.
    fn part(&self, space: Space, whole: Part, position: u32) -> Part {
        let ty = self.module.part_type(whole.ty, position).unwrap_or(TypeId::VOID);
        let at = |offset: u32, stride| Part { ty, stride, offset: whole.offset.saturating_add(offset) };
        let Some(layouts) = self.layouts(space) else {
            return at(self.module.part_start(whole.ty, position).unwrap_or(0), Stride::PLAIN);
        };
        let stored = Stored { ty: whole.ty, row_major: whole.stride.row_major };
        let (words, stride) = match self.module.ty(whole.ty) {
            Type::Struct(_) => {
                let row_major = stored.member(self.module.members(whole.ty)[position as usize]).row_major;
                let bytes = layouts.member_offsets(stored)[position as usize];
                return at(bytes / WORD_BYTES, Stride { row_major, component: None });
            }
            Type::Numeric(shape) if shape.is_matrix() => match layouts.matrix_stride(stored) / WORD_BYTES {
                row if stored.row_major => {
                    (shape.scalar.words(), Stride { component: Some(row as u8), ..Stride::PLAIN })
                }
                column => (column, Stride::PLAIN),
            },
            Type::Numeric(shape) => (whole.stride.component.map_or(shape.scalar.words(), u32::from), Stride::PLAIN),
            _ => (layouts.array_stride(stored) / WORD_BYTES, whole.stride),
        };
        at(words.saturating_mul(position), stride)
    }

    /// Where the words of `whole` lie.
    fn spread(&mut self, space: Space, whole: Part) -> Result<Spread, Error> {
        if self.layouts(space).is_none() || whole.ty.shape().is_some_and(|shape| shape.is_scalar()) {
            return Ok(Spread::Packed);
        }
        let start = self.plan.constants.len() as u32;
        let mut pending = List::filled(self.module.scratch(), 1, whole)?;
        while let Some(part) = pending.pop() {
            let count = self.module.part_count(part.ty);
            self.spend(count)?;
            pending.extend((0..count).rev().map(|position| self.part(space, part, position)))?;
            if let Some(shape) = part.ty.shape().filter(|shape| shape.is_scalar()) {
                let words = [part.offset, part.offset.saturating_add(1)];
                self.constant(&words[..if shape.scalar == Scalar::Double { 2 } else { 1 }])?;
            }
        }
        Ok(Spread::Listed(start))
    }

    pub(super) fn on_image(&mut self, id: InstId, ty: ImageType) -> Result<(), Error> {
        let operands = self.module.operands(id);
        let image = self.slot(operands[0])?;
        let step = match (self.module.inst(id).op, operands) {
            (Op::ImageLoad, &[_, at]) => Step::ImageLoad { ty, image, at: self.slot(at)?, to: self.target(id)? },
            (Op::ImageStore, &[_, at, texel]) => {
                Step::ImageStore { ty, image, at: self.slot(at)?, texel: self.slot(texel)? }
            }
            (Op::ImageSize, _) => Step::ImageSize { ty, image, to: self.target(id)? },
            _ => return Err(Error::Unsupported("a multisampled image")),
        };
        self.push(step)
    }
}
