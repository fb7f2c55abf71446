//! Uniform, input and output blocks. Each is one global, of a struct that has the block's name.

use super::interface::Port;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::scope::Meaning;
use super::types::{Base, Contents, Declared, OpenRecord, RecordId, Ty};
use super::variable::{Class, Home, Variable};
use super::{Checked, Checker, Fault, tolerate};
use crate::csir::{Global, GlobalId, Member};
use crate::glsl::language::Availability;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::Qualifier;

/// The one built-in block that a vertex shader may redeclare.
pub(super) const PER_VERTEX: &str = "gl_PerVertex";

fn class_of(block: &Qualifiers) -> Option<Class> {
    match block.storage()? {
        Qualifier::Uniform => Some(Class::Uniform),
        Qualifier::In => Some(Class::Input),
        Qualifier::Out => Some(Class::Output),
        _ => None,
    }
}

impl Checker<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn block_start(&mut self, name: Symbol) -> Checked<()> {
        let (block, first_field) = (self.current_qualifiers(), self.types.declared.len());
        self.types.open.push(OpenRecord { name: Some(name), at: self.at, block: Some(block), first_field })?;
        if !self.scopes.is_global() {
            refuse!(self, "an interface block is only valid at global scope");
        }
        let Some(class) = class_of(&block) else {
            refuse!(self, "an interface block must be 'uniform', 'in' or 'out'")
        };
        match self.port(class) {
            None => self.permit(&block, &[Kind::Storage], Layout::BLOCK | Layout::BINDING, "a uniform block")?,
            Some(Port::Attribute) => refuse!(self, "the inputs of a vertex shader cannot be in a block"),
            Some(Port::Color) => refuse!(self, "the outputs of a fragment shader cannot be in a block"),
            Some(_) => {
                self.require(Availability::desktop(150), "an input or output block")?;
                self.permit(&block, &[Kind::Storage], Layout::NONE, "an input or output block")?;
            }
        }
        if self.text(name) == PER_VERTEX && class == Class::Output {
            return Ok(());
        }
        self.declare(name, self.at, Meaning::block(class.space()))
    }

    pub(super) fn check_block_member(&mut self, block: &Qualifiers, field: &Declared) -> Checked<()> {
        let (class, qualifiers) = (class_of(block).ok_or(Fault::Reported)?, &field.qualifiers);
        if let Some(storage) = qualifiers.storage().filter(|&storage| Some(storage) != block.storage()) {
            refuse!(self, qualifiers.at, "'{}' does not match the block that the member is in", <&str>::from(storage));
        }
        if self.holds_samplers(field.ty) {
            refuse!(self, "an interface block cannot hold a sampler; declare it as a uniform of its own");
        }
        if field.ty.is_open() {
            self.require(Availability::DESKTOP, "an array without a size")?;
        }
        match self.port(class) {
            None => self.permit(qualifiers, &[Kind::Storage, Kind::Precision], Layout::MATRIX, "a uniform")?,
            Some(port) => {
                self.check_port_qualifiers(port, qualifiers, Layout::NONE)?;
                self.check_port_type(port, field.ty, qualifiers.interpolation())?;
            }
        }
        match self.types.open.last().and_then(|block| block.name).map(|name| self.text(name)) {
            Some(PER_VERTEX) => self.check_per_vertex_member(field),
            _ => self.check_not_reserved(field.name, field.at),
        }
    }

    fn is_by_rows(&self, block: &Qualifiers, field: &Declared) -> bool {
        let asked = field.qualifiers.row_major().or(block.row_major()).unwrap_or(self.interface.row_major);
        asked && class_of(block) == Some(Class::Uniform)
    }

    pub(super) fn qualify_block_member(&self, block: &Qualifiers, field: &Declared, member: &mut Member) {
        let has_matrices = self.types.contents(field.ty).contains(Contents::MATRIX);
        member.row_major = has_matrices && self.is_by_rows(block, field);
        (member.interpolation, member.sampling) = (field.qualifiers.interpolation(), field.qualifiers.sampling());
    }

    #[inline(never)]
    pub(super) fn block_end(&mut self) -> Checked<()> {
        self.close_record().map(drop)
    }

    #[inline(never)]
    pub(super) fn block_instance(&mut self, is_named: bool) -> Checked<()> {
        let instance = is_named.then(|| self.pop_specifier());
        let (block, qualifiers) = (self.pop_specifier(), self.pop_qualifiers());
        let (name, ty) = instance.map_or((None, block.ty), |instance| (instance.name, instance.ty));
        let declaration = self.define_block(name, ty, &qualifiers);
        match name {
            Some(name) => self.cover_for(name, declaration),
            None => declaration,
        }
    }

    fn define_block(&mut self, instance: Option<Symbol>, ty: Ty, qualifiers: &Qualifiers) -> Checked<()> {
        let (Base::Record(record), Some(class), Some(data)) = (ty.base, class_of(qualifiers), self.data_type(ty)?)
        else {
            return Err(Fault::Reported);
        };
        if self.types.record(record).name.is_some_and(|name| self.text(name) == PER_VERTEX) {
            return self.redeclare_per_vertex(record, instance);
        }
        if instance.is_some() {
            self.require(Availability::since(150, 300), "an instance name on a block")?;
        }
        if ty.is_open() && class == Class::Uniform {
            refuse!(self, "an array of uniform blocks needs a size");
        }
        let name = self.intern(instance)?;
        let global = self.builder.add_global(Global { block: true, ..Global::new(name, class.space(), data) })?;
        if class == Class::Uniform {
            self.block_layouts.push((global, qualifiers.block_layout().unwrap_or(self.interface.block_layout)))?;
        }
        let Some(instance) = instance else { return self.declare_members(record, class, global) };
        let variable = Variable::new(self.text(instance), ty, class, Home::Whole(global.into()));
        self.declare_variable(instance, self.at, variable)
    }

    /// Makes the members of a block without an instance name global variables.
    fn declare_members(&mut self, record: RecordId, class: Class, global: GlobalId) -> Checked<()> {
        for member in 0..self.types.record(record).fields.len {
            let field = self.types.fields(record)[member as usize];
            let variable = Variable::new(self.text(field.name), field.ty, class, Home::Member(global, member));
            tolerate(self.declare_variable(field.name, self.at, variable))?;
        }
        Ok(())
    }
}
