//! Types. Layout is part of a type in SPIR-V, so one type of CSIR may become several.

use spirv::{Capability, Decoration, Op, StorageClass, Word};

use super::{Id, Writer};
use crate::csir::{Error, Layouts, Member, Packing, Scalar, Shape, Space, Stored, Type, TypeId};
use crate::mem::{List, hash_of};

/// Which of its SPIR-V types a type takes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// That of values.
    #[default]
    Plain,
    /// The struct of an input or output block, or an array of them, whose members have qualifiers.
    Varyings,
    /// The struct of a whole buffer, or an array of buffers.
    Buffer(Packing),
    /// A part of a buffer: it has offsets and strides, and an integer for each boolean.
    Stored { packing: Packing, row_major: bool },
}

pub(super) fn storage_class(space: Space) -> StorageClass {
    match space {
        Space::Function => StorageClass::Function,
        Space::Input => StorageClass::Input,
        Space::Output => StorageClass::Output,
        Space::Uniform | Space::Storage => StorageClass::Uniform,
        Space::Workgroup => StorageClass::Workgroup,
        Space::Private => StorageClass::Private,
        Space::Handle => StorageClass::UniformConstant,
    }
}

impl Form {
    /// `Plain` where this form changes nothing for `ty`.
    pub fn of(self, ty: TypeId) -> Self {
        if ty.shape().is_some_and(|shape| shape.scalar != Scalar::Bool) { Self::Plain } else { self }
    }

    fn of_member(self, member: &Member) -> Self {
        match self {
            Self::Plain | Self::Varyings => Self::Plain,
            Self::Buffer(packing) => Self::Stored { packing, row_major: member.row_major },
            Self::Stored { packing, row_major } => Self::Stored { packing, row_major: row_major || member.row_major },
        }
    }
}

impl<'s> Writer<'_, 's> {
    /// The type and the form of a composite's part.
    pub(super) fn part(&self, (ty, form): (TypeId, Form), position: u32) -> (TypeId, Form) {
        let part = self.module.part_type(ty, position).unwrap_or(ty);
        (part, self.module.members(ty).get(position as usize).map_or(form, |member| form.of_member(member)).of(part))
    }

    /// The type of a value.
    pub(super) fn ty(&mut self, ty: TypeId) -> Result<Id, Error> {
        self.type_in(ty, Form::Plain)
    }

    /// `form` is that of `ty`, or of what it points to.
    pub(super) fn type_in(&mut self, ty: TypeId, form: Form) -> Result<Id, Error> {
        match self.module.ty(ty) {
            Type::Pointer { space, pointee } => self.pointer(space, (pointee, form)),
            _ => self.declare_with_parts((ty, form)),
        }
    }

    pub(super) fn pointer(&mut self, space: Space, pointee: (TypeId, Form)) -> Result<Id, Error> {
        let pointee = self.declare_with_parts(pointee)?;
        self.out.pointer(storage_class(space), pointee)
    }

    fn declare_with_parts(&mut self, whole: (TypeId, Form)) -> Result<Id, Error> {
        // The aggregates that wait for their parts, and where the ids of those start.
        let (mut waiting, mut ids) = (List::new(self.module.scratch()), List::new(self.module.scratch()));
        let mut next = whole;
        loop {
            match self.declare_without_parts(next)? {
                Some(id) if waiting.is_empty() => return Ok(id),
                Some(id) => ids.push(id)?,
                None => waiting.push((next, ids.len()))?,
            }
            let Some(&(aggregate @ (ty, form), start)) = waiting.last() else { continue };
            let (done, members) = (ids.len() - start, self.module.members(ty).len());
            if done < members.max(1) {
                next = self.part(aggregate, done as u32);
                continue;
            }
            let id = if members > 0 {
                self.declare_struct(ty, form, &ids[start..])
            } else {
                self.declare_array(ty, form, ids[start])
            }?;
            self.aggregates.insert(hash_of(&aggregate), (ty, form, id))?;
            ids.truncate(start);
            waiting.pop();
            next = aggregate;
        }
    }

    /// `None` for an array or a struct that is not declared yet.
    fn declare_without_parts(&mut self, (ty, form): (TypeId, Form)) -> Result<Option<Id>, Error> {
        match self.module.ty(ty) {
            Type::Void => self.out.intern(Op::TypeVoid, None, &[]),
            Type::Numeric(shape) if form.of(ty) != Form::Plain => self.numeric(Shape { scalar: Scalar::Uint, ..shape }),
            Type::Numeric(shape) => self.numeric(shape),
            Type::Texture(texture) => self.texture_type(texture),
            Type::Image(image) => self.image_type(image.as_texture(), Some(image.format)),
            _ => {
                let found = self.aggregates.find(hash_of(&(ty, form)), |found| (found.0, found.1) == (ty, form));
                return Ok(found.map(|(.., id)| id));
            }
        }
        .map(Some)
    }

    pub(super) fn scalar(&mut self, scalar: Scalar) -> Result<Id, Error> {
        match scalar {
            Scalar::Bool => self.out.intern(Op::TypeBool, None, &[]),
            Scalar::Int | Scalar::Uint => self.out.intern(Op::TypeInt, None, &[32, (scalar == Scalar::Int).into()]),
            Scalar::Float => self.out.intern(Op::TypeFloat, None, &[32]),
            Scalar::Double => {
                self.out.need(Capability::Float64).and_then(|()| self.out.intern(Op::TypeFloat, None, &[64]))
            }
        }
    }

    fn numeric(&mut self, shape: Shape) -> Result<Id, Error> {
        let mut id = self.scalar(shape.scalar)?;
        for (op, count) in [(Op::TypeVector, shape.rows), (Op::TypeMatrix, shape.columns)] {
            if count > 1 {
                id = self.out.intern(op, None, &[id, count.into()])?;
            }
        }
        Ok(id)
    }

    fn layouts(&self, packing: Packing) -> &Layouts<'s> {
        if packing == Packing::Std430 { &self.std430 } else { &self.std140 }
    }

    fn declare_array(&mut self, ty: TypeId, form: Form, element: Id) -> Result<Id, Error> {
        let id = match self.module.part_count(ty) {
            0 => self.out.declare(Op::TypeRuntimeArray, None, &[element]),
            length => self.uint(length).and_then(|length| self.out.declare(Op::TypeArray, None, &[element, length])),
        }?;
        if let Form::Stored { packing, row_major } = form {
            let stride = self.layouts(packing).array_stride(Stored { ty, row_major });
            self.out.decorate(id, None, Decoration::ArrayStride, Some(stride))?;
        }
        Ok(id)
    }

    fn declare_struct(&mut self, ty: TypeId, form: Form, members: &[Word]) -> Result<Id, Error> {
        let (module, id) = (self.module, self.out.declare(Op::TypeStruct, None, members)?);
        if let Type::Struct(declared) = module.ty(ty) {
            self.out.name(id, None, module.name(declared.name))?;
        }
        match form {
            Form::Buffer(Packing::Std430) => self.out.decorate(id, None, Decoration::BufferBlock, None)?,
            Form::Buffer(_) | Form::Varyings => self.out.decorate(id, None, Decoration::Block, None)?,
            Form::Plain | Form::Stored { .. } => {}
        }
        for (position, member) in (0..).zip(module.members(ty)) {
            self.out.name(id, Some(position), module.name(member.name))?;
            match form {
                Form::Plain => {}
                Form::Varyings => self.qualify(id, Some(position), member.interpolation, member.sampling)?,
                Form::Buffer(packing) => self.lay_out(id, ty.into(), position, packing)?,
                Form::Stored { packing, row_major } => self.lay_out(id, Stored { ty, row_major }, position, packing)?,
            }
        }
        Ok(id)
    }

    fn lay_out(&mut self, id: Id, whole: Stored, position: u32, packing: Packing) -> Result<(), Error> {
        let (layouts, member) = (self.layouts(packing), whole.member(self.module.members(whole.ty)[position as usize]));
        if layouts.size(whole) == u32::MAX {
            return Err(Error::TooMany("bytes in a buffer"));
        }
        let (offset, stride) = (layouts.member_offsets(whole)[position as usize], layouts.matrix_stride(member));
        self.out.decorate(id, Some(position), Decoration::Offset, Some(offset))?;
        if stride > 0 {
            let order = if member.row_major { Decoration::RowMajor } else { Decoration::ColMajor };
            self.out.decorate(id, Some(position), order, None)?;
            self.out.decorate(id, Some(position), Decoration::MatrixStride, Some(stride))?;
        }
        Ok(())
    }
}
