//! GLSL's types.
//!
//! They differ from CSIR's in that an array may lack its size, and that arrays and structs may hold samplers. A value
//! of such a type is lowered in two parts: its *data*, which has a CSIR type, and a run of texture handles.

use core::fmt;

use super::qualifier::Qualifiers;
use crate::csir::{self, Module, Precision, Run, Scalar, Shape, TextureType, TypeId};
use crate::glsl::source::Location;
use crate::glsl::symbol::{Symbol, Symbols};
use crate::glsl::tree::BasicType;
use crate::mem::{Index, List, OutOfMemory, Scratch, hash_of};

/// A type. No version that we take has arrays of arrays, so it needs no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Ty {
    pub base: Base,
    /// `Some` for an array of `base`.
    pub length: Option<Length>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// The type of whatever broke a rule.
    Error,
    Void,
    Numeric(Shape),
    Sampler(TextureType),
    Record(RecordId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Length {
    /// Left to an initializer, a redeclaration or the largest index.
    Open,
    Fixed(u32),
}

impl Ty {
    pub const ERROR: Self = Self::of(Base::Error);
    pub const VOID: Self = Self::of(Base::Void);
    pub const BOOL: Self = Self::vector(Scalar::Bool, 1);
    pub const INT: Self = Self::vector(Scalar::Int, 1);
    pub const FLOAT: Self = Self::vector(Scalar::Float, 1);
    pub const VEC2: Self = Self::vector(Scalar::Float, 2);
    pub const VEC3: Self = Self::vector(Scalar::Float, 3);
    pub const VEC4: Self = Self::vector(Scalar::Float, 4);

    pub const fn of(base: Base) -> Self {
        Self { base, length: None }
    }

    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self::of(Base::Numeric(Shape { scalar, columns: 1, rows }))
    }

    pub const fn array(self, length: Length) -> Self {
        Self { length: Some(length), ..self }
    }

    /// The type of an array's elements, or the type itself.
    pub const fn element(self) -> Self {
        Self::of(self.base)
    }

    pub fn is_error(self) -> bool {
        self.base == Base::Error
    }

    pub fn is_array(self) -> bool {
        self.length.is_some()
    }

    pub fn is_open(self) -> bool {
        self.length == Some(Length::Open)
    }

    /// How many of `base` it holds. An open array starts with one.
    pub fn count(self) -> u32 {
        if let Some(Length::Fixed(length)) = self.length { length } else { 1 }
    }

    pub fn shape(self) -> Option<Shape> {
        if let (Base::Numeric(shape), None) = (self.base, self.length) { Some(shape) } else { None }
    }

    pub fn scalar(self) -> Option<Scalar> {
        self.shape().filter(|shape| shape.is_scalar()).map(|shape| shape.scalar)
    }

    pub fn record(self) -> Option<RecordId> {
        if let (Base::Record(record), None) = (self.base, self.length) { Some(record) } else { None }
    }
}

impl From<Shape> for Ty {
    fn from(shape: Shape) -> Self {
        Self::of(Base::Numeric(shape))
    }
}

/// For void and the numeric types, whose ids need no module.
impl From<TypeId> for Ty {
    fn from(id: TypeId) -> Self {
        id.shape().map_or(Self::VOID, Self::from)
    }
}

impl From<BasicType> for Ty {
    fn from(basic: BasicType) -> Self {
        match basic {
            BasicType::Plain(id) => id.into(),
            BasicType::Sampler(texture) => Self::of(Base::Sampler(texture)),
        }
    }
}

bitflags::bitflags! {
    /// What a type is or holds, at any depth.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Contents: u8 {
        const BOOL = 1 << 0;
        const INTEGER = 1 << 1;
        const MATRIX = 1 << 2;
        const SAMPLER = 1 << 3;
        const ARRAY = 1 << 4;
        const STRUCT = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RecordId(u32);

/// A struct or an interface block.
#[derive(Clone, Copy, Default)]
pub(super) struct Record {
    pub name: Option<Symbol>,
    pub is_block: bool,
    pub fields: Run,
    /// The struct of the fields that hold data, if any do.
    pub data: Option<TypeId>,
    /// What its fields are or hold.
    pub contents: Contents,
    pub scalars: u32,
    pub samplers: u32,
    /// 1, and one more for each level of structs inside.
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Field {
    pub name: Symbol,
    pub ty: Ty,
    /// Its member in the record's data.
    pub member: Option<u32>,
    /// How many samplers the fields before it hold.
    pub first_sampler: u32,
}

/// A field as it is declared, while its record is open.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub name: Symbol,
    pub at: Location,
    pub ty: Ty,
    pub precision: Option<Precision>,
    pub qualifiers: Qualifiers,
}

/// A record whose fields are being declared.
#[derive(Clone, Copy)]
pub(super) struct OpenRecord {
    pub name: Option<Symbol>,
    pub at: Location,
    /// The qualifiers of a block.
    pub block: Option<Qualifiers>,
    pub first_field: usize,
}

pub(super) struct Types<'s> {
    records: List<'s, Record>,
    fields: List<'s, Field>,
    field_index: Index<'s, (RecordId, u32)>,
    pub open: List<'s, OpenRecord>,
    pub declared: List<'s, Declared>,
}

impl<'s> Types<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        Self {
            records: List::new(scratch),
            fields: List::new(scratch),
            field_index: Index::new(scratch),
            open: List::new(scratch),
            declared: List::new(scratch),
        }
    }

    /// Starts a record, to which [`add_field`](Self::add_field) adds until the next one starts.
    pub fn add_record(&mut self, name: Option<Symbol>, is_block: bool) -> Result<RecordId, OutOfMemory> {
        let fields = Run::new(self.fields.len(), 0);
        self.records.push(Record { name, is_block, fields, depth: 1, ..Record::default() })?;
        Ok(RecordId(self.records.len() as u32 - 1))
    }

    pub fn add_field(&mut self, id: RecordId, name: Symbol, ty: Ty, member: Option<u32>) -> Result<(), OutOfMemory> {
        let mut record = *self.record(id);
        self.fields.push(Field { name, ty, member, first_sampler: record.samplers })?;
        self.field_index.insert(hash_of(&(id, name)), (id, self.fields.len() as u32 - 1))?;
        record.fields.len += 1;
        record.contents |= self.contents(ty);
        record.scalars = record.scalars.saturating_add(self.scalars(ty));
        record.samplers = record.samplers.saturating_add(self.samplers(ty));
        if let Base::Record(inner) = ty.base {
            record.depth = record.depth.max(self.record(inner).depth + 1);
        }
        self.records[id.0 as usize] = record;
        Ok(())
    }

    pub fn set_data(&mut self, id: RecordId, data: TypeId) {
        self.records[id.0 as usize].data = Some(data);
    }

    pub fn record(&self, id: RecordId) -> &Record {
        &self.records[id.0 as usize]
    }

    pub fn fields(&self, id: RecordId) -> &[Field] {
        &self.fields[self.record(id).fields.range()]
    }

    pub fn field(&self, id: RecordId, name: Symbol) -> Option<Field> {
        let matches = |(owner, field): (RecordId, u32)| owner == id && self.fields[field as usize].name == name;
        self.field_index.find(hash_of(&(id, name)), matches).map(|(_, field)| self.fields[field as usize])
    }

    /// Whether `ty` is an interface block, or an array of one.
    pub fn is_block(&self, ty: Ty) -> bool {
        matches!(ty.base, Base::Record(id) if self.record(id).is_block)
    }

    pub fn contents(&self, ty: Ty) -> Contents {
        let own = match ty.base {
            Base::Numeric(shape) if shape.scalar == Scalar::Bool => Contents::BOOL,
            Base::Numeric(shape) if shape.scalar.is_integer() => Contents::INTEGER,
            Base::Numeric(shape) if shape.is_matrix() => Contents::MATRIX,
            Base::Sampler(_) => Contents::SAMPLER,
            Base::Record(id) => Contents::STRUCT | self.record(id).contents,
            _ => Contents::empty(),
        };
        if ty.is_array() { own | Contents::ARRAY } else { own }
    }

    /// How many scalars it holds, a sampler counting as one. Saturates.
    pub fn scalars(&self, ty: Ty) -> u32 {
        ty.count().saturating_mul(match ty.base {
            Base::Numeric(shape) => shape.components(),
            Base::Record(id) => self.record(id).scalars,
            _ => 1,
        })
    }

    pub fn samplers(&self, ty: Ty) -> u32 {
        ty.count().saturating_mul(match ty.base {
            Base::Sampler(_) => 1,
            Base::Record(id) => self.record(id).samplers,
            _ => 0,
        })
    }

    /// The CSIR type of all in `ty` but its samplers, if there is anything else.
    pub fn data(&self, module: &mut Module, ty: Ty) -> Result<Option<TypeId>, csir::Error> {
        let element = match ty.base {
            Base::Numeric(shape) => Some(shape.id()),
            Base::Record(id) => self.record(id).data,
            _ => None,
        };
        match element {
            Some(element) if ty.is_array() => module.array_of(element, ty.count()).map(Some),
            element => Ok(element),
        }
    }

    /// `ty` as a shader writes it.
    pub fn show<'t>(&self, symbols: &'t Symbols<'s>, ty: Ty) -> Shown<'t, 's> {
        let record_name = if let Base::Record(id) = ty.base { self.record(id).name } else { None };
        Shown { ty, record_name, symbols }
    }
}

/// A type, ready to print.
#[derive(Clone, Copy)]
pub(super) struct Shown<'t, 's> {
    ty: Ty,
    record_name: Option<Symbol>,
    symbols: &'t Symbols<'s>,
}

impl fmt::Display for Shown<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty.base {
            Base::Error => f.write_str("?"),
            Base::Void => f.write_str("void"),
            Base::Numeric(shape) => BasicType::Plain(shape.id()).fmt(f),
            Base::Sampler(texture) => BasicType::Sampler(texture).fmt(f),
            Base::Record(_) => f.write_str(self.record_name.map_or("struct", |name| self.symbols.text(name))),
        }?;
        match self.ty.length {
            None => Ok(()),
            Some(Length::Open) => f.write_str("[]"),
            Some(Length::Fixed(length)) => write!(f, "[{length}]"),
        }
    }
}

impl<'c, 's> super::Checker<'c, 's, '_> {
    pub(super) fn show(&self, ty: Ty) -> Shown<'c, 's> {
        self.types.show(&self.tree.symbols, ty)
    }

    pub(super) fn data_type(&mut self, ty: Ty) -> Result<Option<TypeId>, csir::Error> {
        self.types.data(&mut self.builder, ty)
    }

    pub(super) fn holds_samplers(&self, ty: Ty) -> bool {
        self.types.contents(ty).contains(Contents::SAMPLER)
    }
}
