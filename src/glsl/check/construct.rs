//! Constructors.

use super::operand::{Known, Operand};
use super::types::{Base, Length, RecordId, Ty};
use super::{Checked, Checker, Fault};
use crate::csir::{Op, Scalar, Shape, TypeId, Value};
use crate::glsl::language::Availability;
use crate::mem::List;

impl Checker<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn construct(&mut self, mut ty: Ty, arguments: &[Operand]) -> Checked<Operand> {
        let shown = self.show(ty);
        if ty.base == Base::Void || self.holds_samplers(ty) {
            refuse!(self, "{shown} has no constructor");
        }
        if arguments.is_empty() {
            refuse!(self, "the constructor of {shown} needs arguments");
        }
        if ty.is_open() {
            ty = self.check_size(ty.array(Length::Fixed(arguments.len() as u32)))?;
        }
        let value = match ty.shape() {
            Some(shape) => self.construct_numeric(shape, arguments)?,
            None => self.construct_aggregate(ty, ty.record(), arguments)?,
        };
        Ok(self.computed(ty, value, Known::least(Known::Now, arguments)))
    }

    /// An initializer in braces, which has exactly one item for each part of `ty`.
    pub(super) fn construct_from_list(&mut self, ty: Ty, items: &[Operand]) -> Checked<Operand> {
        let Some(shape) = ty.shape() else { return self.construct(ty, items) };
        let (shown, given) = (self.show(ty), items.len());
        if shape.is_scalar() {
            refuse!(self, "{shown} takes no list in braces");
        }
        let count = if shape.is_matrix() { shape.columns } else { shape.rows };
        if given != usize::from(count) {
            refuse!(self, "wrong number of initializers: {shown} takes {count}, not {given}");
        }
        let mut parts = [Value::UNSET; 4];
        for (position, (item, part)) in items.iter().zip(&mut parts).enumerate() {
            let role = format_args!("initializer {} of {shown}", position + 1);
            *part = self.coerce(item, self.part_of(ty, position), &role)?;
        }
        let value = self.compute(Op::Construct, shape.id(), &parts[..given])?;
        Ok(self.computed(ty, value, Known::least(Known::Now, items)))
    }

    /// The type of the item at `position` of a list for `whole`. Past the end that is the last one's.
    pub(super) fn part_of(&self, whole: Ty, position: usize) -> Ty {
        match (whole.shape(), whole.record().map(|record| self.types.fields(record))) {
            (Some(shape), _) => Ty::vector(shape.scalar, if shape.is_matrix() { shape.rows } else { 1 }),
            (_, Some(fields)) => fields.get(position).or(fields.last()).map_or(Ty::ERROR, |field| field.ty),
            _ => whole.element(),
        }
    }

    /// A struct, or without a `record` an array.
    fn construct_aggregate(&mut self, ty: Ty, record: Option<RecordId>, arguments: &[Operand]) -> Checked<Value> {
        let count = record.map_or(ty.count() as usize, |record| self.types.fields(record).len());
        let (shown, given) = (self.show(ty), arguments.len());
        if given != count {
            refuse!(self, "wrong number of arguments: the constructor of {shown} takes {count}, not {given}");
        }
        let mut parts = List::with_capacity(self.builder.scratch(), count)?;
        for (position, argument) in arguments.iter().enumerate() {
            let part = record.map_or(ty.element(), |record| self.types.fields(record)[position].ty);
            parts.push(self.coerce(argument, part, &format_args!("argument {} of {shown}", position + 1))?)?;
        }
        let data = self.data_type(ty)?.ok_or(Fault::Reported)?;
        self.compute(Op::Construct, data, &parts)
    }

    fn construct_numeric(&mut self, shape: Shape, arguments: &[Operand]) -> Checked<Value> {
        let (shown, needed) = (self.show(shape.into()), shape.components());
        let mut given = 0;
        for argument in arguments {
            let Some(part) = argument.ty.shape() else {
                let found = self.show(argument.ty);
                refuse!(
                    self,
                    argument.at,
                    "type mismatch: {shown} is made of scalars, vectors or matrices, not {found}"
                )
            };
            if given >= needed {
                refuse!(self, argument.at, "too many arguments: the {needed} components of {shown} are complete");
            }
            if part.is_matrix() && shape.is_matrix() && arguments.len() > 1 {
                refuse!(self, argument.at, "a matrix that is made from a matrix takes no other argument");
            }
            given += part.components();
        }
        self.check_subset_constructor(shape, arguments)?;
        match (arguments, arguments[0].ty.shape()) {
            ([only], Some(part)) if part.is_scalar() => {
                let value = self.read(only)?;
                let value = self.convert_components(value, shape.scalar)?;
                if shape.is_matrix() { self.diagonal(shape, value, None) } else { self.widen(value, shape.rows) }
            }
            ([only], Some(part)) if part.is_matrix() && shape.is_matrix() => {
                self.require(Availability::since(120, 100), "making a matrix from a matrix")?;
                let (matrix, one) = (self.read(only)?, self.builder.float(1.0)?);
                self.diagonal(shape, one, Some((matrix, part)))
            }
            _ if given < needed => refuse!(self, "type mismatch: {shown} needs {needed} components, not {given}"),
            _ => self.fill(shape, arguments),
        }
    }

    /// A matrix with `scalar` on its diagonal and zeros elsewhere, but where the matrix `corner` covers it.
    fn diagonal(&mut self, shape: Shape, scalar: Value, corner: Option<(Value, Shape)>) -> Checked<Value> {
        let zero = self.builder.float(0.0)?;
        let mut columns = [zero; 4];
        for column in 0..shape.columns {
            let mut parts = heapless::Vec::<Value, 4>::new();
            let mut covered = 0;
            if let Some((matrix, from)) = corner.filter(|(_, from)| column < from.columns) {
                covered = from.rows.min(shape.rows);
                let whole = self.extract(matrix, column.into())?;
                parts.extend([self.pick(whole, Shape { columns: 1, ..from }, &[0, 1, 2, 3][..covered.into()])?]);
            }
            parts.extend((covered..shape.rows).map(|row| if row == column { scalar } else { zero }));
            columns[usize::from(column)] = self.join(TypeId::vector(Scalar::Float, shape.rows), &parts)?;
        }
        self.join(shape.id(), &columns[..shape.columns.into()])
    }

    /// Takes the components of `arguments` in order, as many as `shape` has. Vectors stay whole where they fit.
    fn fill(&mut self, shape: Shape, arguments: &[Operand]) -> Checked<Value> {
        let (mut columns, mut parts) = (heapless::Vec::<Value, 4>::new(), heapless::Vec::<Value, 4>::new());
        let mut missing = shape.rows;
        for (argument, from) in arguments.iter().filter_map(|argument| Some((argument, argument.ty.shape()?))) {
            let whole = self.read(argument)?;
            for column in 0..from.columns {
                let vector = if from.is_matrix() { self.extract(whole, column.into())? } else { whole };
                let mut lanes = &[0, 1, 2, 3][..from.rows.into()];
                while !lanes.is_empty() && columns.len() < shape.columns.into() {
                    let taken;
                    (taken, lanes) = lanes.split_at(lanes.len().min(missing.into()));
                    let part = self.pick(vector, Shape { columns: 1, ..from }, taken)?;
                    parts.extend([self.convert_components(part, shape.scalar)?]);
                    missing -= taken.len() as u8;
                    if missing == 0 {
                        columns.extend([self.join(TypeId::vector(shape.scalar, shape.rows), &parts)?]);
                        parts.clear();
                        missing = shape.rows;
                    }
                }
            }
        }
        self.join(shape.id(), &columns)
    }

    fn join(&mut self, ty: TypeId, parts: &[Value]) -> Checked<Value> {
        if let [whole] = *parts { Ok(whole) } else { self.compute(Op::Construct, ty, parts) }
    }
}
