//! Types as declarations write them: names, arrays and structs.

use super::qualifier::{Kind, Layout};
use super::scope::Meaning;
use super::types::{Base, Declared, Length, OpenRecord, Ty};
use super::{Checked, Checker, Fault, tolerate, within};
use crate::csir::{Member, Scalar};
use crate::glsl::language::Availability;
use crate::glsl::source::Location;
use crate::glsl::spelling::Suggestion;
use crate::glsl::symbol::Symbol;
use crate::glsl::{Refused, keyword};
use crate::mem::List;

/// A type that has been read, or a declarator with the type that it gives its name.
#[derive(Clone, Copy)]
pub(super) struct Specifier {
    pub ty: Ty,
    pub name: Option<Symbol>,
    /// The index of the node after it, where an initializer would start.
    pub end: u32,
    /// Whether a declarator has taken its type from it.
    has_declarator: bool,
}

impl Checker<'_, '_, '_> {
    pub(super) fn pop_specifier(&mut self) -> Specifier {
        self.specifiers.pop().unwrap_or(Specifier { ty: Ty::ERROR, name: None, end: 0, has_declarator: false })
    }

    pub(super) fn specify(&mut self, ty: Ty) -> Checked<()> {
        self.push_specifier(None, Ok(ty))
    }

    #[inline(never)]
    pub(super) fn push_specifier(&mut self, name: Option<Symbol>, ty: Checked<Ty>) -> Checked<()> {
        let ty = tolerate(ty)?.unwrap_or(Ty::ERROR);
        Ok(self.specifiers.push(Specifier { ty, name, end: self.cursor as u32, has_declarator: false })?)
    }

    #[inline(never)]
    pub(super) fn type_name(&mut self, name: Symbol) -> Checked<()> {
        let ty = self.find_type(name);
        self.push_specifier(None, ty)
    }

    fn find_type(&mut self, name: Symbol) -> Checked<Ty> {
        let text = self.text(name);
        match self.scopes.find(name) {
            Some(Meaning::Type(base)) => Ok(Ty::of(base)),
            Some(other) => refuse!(self, "'{text}' is {}, not a type", other.noun()),
            None if text == "gl_DepthRangeParameters" && self.has(Availability::GLSL) => self.depth_range_type(),
            None => Err(self.unknown(name, Self::no_type)),
        }
    }

    #[cold]
    fn no_type(&mut self, name: Symbol) -> Refused {
        let (name, availability) = (self.text(name), keyword::availability(self.text(name)));
        if !availability.is_empty() {
            return self.log.unavailable(self.at, availability, format_args!("'{name}'"));
        }
        let structs = self.names_in_sight(|meaning| matches!(meaning, Meaning::Type(_))).map(|name| self.text(name));
        // A misspelt `return x;` reads as a declaration.
        let suggestion = Suggestion::among(name, &mut structs.chain(keyword::COMMON_TYPES).chain(["return"]));
        self.log.error(self.at, format_args!("unknown type '{name}'{suggestion}"))
    }

    #[inline(never)]
    pub(super) fn declarator(&mut self, name: Symbol) -> Checked<()> {
        let specifier = self.specifiers.last_mut().ok_or(Fault::Reported)?;
        specifier.has_declarator = true;
        let ty = specifier.ty;
        self.push_specifier(Some(name), Ok(ty))
    }

    #[inline(never)]
    pub(super) fn declaration_end(&mut self) -> Checked<()> {
        let (specifier, qualifiers) = (self.pop_specifier(), self.pop_qualifiers());
        if specifier.has_declarator {
            return Ok(());
        }
        if specifier.ty.is_open() {
            self.require(Availability::DESKTOP, "an array without a size")?;
        }
        self.check_precision_fits(&qualifiers, specifier.ty)
    }

    #[inline(never)]
    pub(super) fn sized_array(&mut self) -> Checked<()> {
        match tolerate(self.array_size())? {
            Some(size) => self.make_array(Length::Fixed(size)),
            None => {
                let name = self.pop_specifier().name;
                self.push_specifier(name, Err(Fault::Reported))
            }
        }
    }

    fn array_size(&mut self) -> Checked<u32> {
        let size = self.pop();
        let shown = self.show(size.checked_type()?);
        if !size.ty.scalar().is_some_and(Scalar::is_integer) {
            refuse!(self, size.at, "type mismatch: the size of an array must be an integer, not {shown}");
        }
        match size.constant().and_then(|size| self.builder.integer_of(size)) {
            Some(length @ 1..) => Ok(length as u32),
            Some(length) => refuse!(self, size.at, "the size of an array must be at least 1, not {length}"),
            None => refuse!(self, size.at, "the size of an array must be a constant expression"),
        }
    }

    #[inline(never)]
    pub(super) fn make_array(&mut self, length: Length) -> Checked<()> {
        let Specifier { ty, name, .. } = self.pop_specifier();
        let array = self.array_of(ty, length);
        self.push_specifier(name, array)
    }

    fn array_of(&mut self, element: Ty, length: Length) -> Checked<Ty> {
        match element.base {
            Base::Error => Err(Fault::Reported),
            Base::Void => refuse!(self, "there are no arrays of void"),
            _ if element.is_array() => {
                refuse!(self, "arrays of arrays are not supported; wrap the inner one in a struct")
            }
            _ => self.check_size(element.array(length)),
        }
    }

    pub(super) fn check_size(&self, ty: Ty) -> Checked<Ty> {
        within(self.types.scalars(ty) as usize, "variable_scalars", self.limits.variable_scalars).map(|()| ty)
    }

    /// Refuses a type that nothing can have. `what` is what was to have it.
    pub(super) fn check_storable(&mut self, ty: Ty, at: Location, what: &str) -> Checked<()> {
        match ty.base {
            Base::Error => Err(Fault::Reported),
            Base::Void => refuse!(self, at, "{what} cannot be void"),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    pub(super) fn struct_start(&mut self, name: Option<Symbol>) -> Checked<()> {
        let around = self.types.open.last().copied();
        self.types.open.push(OpenRecord { name, at: self.at, block: None, first_field: self.types.declared.len() })?;
        match around {
            None => Ok(()),
            Some(OpenRecord { block: None, .. }) if self.has(Availability::GLSL_110) => Ok(()),
            Some(_) => refuse!(self, "a struct cannot be defined inside a struct or a block; define it before"),
        }
    }

    #[inline(never)]
    pub(super) fn member(&mut self) -> Checked<()> {
        let (Specifier { ty, name, .. }, qualifiers) = (self.pop_specifier(), self.current_qualifiers());
        let mut field = Declared { name: name.ok_or(Fault::Reported)?, at: self.at, ty, precision: None, qualifiers };
        if tolerate(self.check_member(&mut field))?.is_none() {
            field.ty = Ty::ERROR;
        }
        Ok(self.types.declared.push(field)?)
    }

    fn check_member(&mut self, field: &mut Declared) -> Checked<()> {
        self.check_storable(field.ty, field.at, "a member")?;
        field.precision = self.precision_of(&field.qualifiers, field.ty, field.at)?;
        if let Some(&OpenRecord { block: Some(block), .. }) = self.types.open.last() {
            return self.check_block_member(&block, field);
        }
        self.permit(&field.qualifiers, &[Kind::Precision], Layout::NONE, "a member of a struct")?;
        if field.ty.is_open() {
            refuse!(self, "an array in a struct needs a size");
        }
        self.check_not_reserved(field.name, field.at)
    }

    #[inline(never)]
    pub(super) fn struct_end(&mut self) -> Checked<()> {
        let record = self.close_record()?;
        let ty = self.specifiers.last().map_or(Ty::ERROR, |specifier| specifier.ty);
        record.name.map_or(Ok(()), |name| self.declare(name, record.at, Meaning::Type(ty.base)))
    }

    /// Makes a type of the innermost open record, and pushes it as a specifier.
    pub(super) fn close_record(&mut self) -> Checked<OpenRecord> {
        let record = self.types.open.pop().ok_or(Fault::Reported)?;
        let ty = self.record_type(&record);
        if ty.is_err() && record.block.is_some() {
            for field in &self.types.declared[record.first_field..] {
                self.scopes.excuse(field.name);
            }
        }
        self.types.declared.truncate(record.first_field);
        self.push_specifier(None, ty).map(|()| record)
    }

    fn record_type(&mut self, record: &OpenRecord) -> Checked<Ty> {
        let id = self.types.add_record(record.name, record.block.is_some())?;
        let mut members = List::new(self.builder.scratch());
        for position in record.first_field..self.types.declared.len() {
            let field = self.types.declared[position];
            if field.ty.is_error() {
                return Err(Fault::Reported);
            }
            if self.types.field(id, field.name).is_some() {
                let name = self.text(field.name);
                refuse!(self, field.at, "duplicate symbol '{name}': there is a member of that name already");
            }
            let data = self.data_type(field.ty)?;
            self.types.add_field(id, field.name, field.ty, data.map(|_| members.len() as u32))?;
            if let Some(data) = data {
                let mut member = Member::new(self.intern(Some(field.name))?, data);
                member.precision = field.precision;
                if let Some(block) = &record.block {
                    self.qualify_block_member(block, &field, &mut member);
                }
                members.push(member)?;
            }
        }
        within(self.types.record(id).depth as usize, "nesting", self.limits.nesting)?;
        let ty = self.check_size(Ty::of(Base::Record(id)))?;
        if !members.is_empty() {
            let name = self.intern(record.name)?;
            self.types.set_data(id, self.builder.add_struct(name, &members)?);
        }
        Ok(ty)
    }
}
