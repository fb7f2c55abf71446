//! Built-in variables that a shader declares again, to give them a size, an interpolation or a layout.

use super::block::PER_VERTEX;
use super::predefined::Role;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::types::{Declared, RecordId, Ty};
use super::variable::{Class, Home, VariableId};
use super::{Checked, Checker, Fault};
use crate::csir::{BuiltIn, GlobalId, Op, TypeId, Value};
use crate::glsl::language::Availability;
use crate::glsl::symbol::Symbol;

const COLORS: [&str; 6] = [
    "gl_Color",
    "gl_SecondaryColor",
    "gl_FrontColor",
    "gl_FrontSecondaryColor",
    "gl_BackColor",
    "gl_BackSecondaryColor",
];

impl Checker<'_, '_, '_> {
    pub(super) fn may_redeclare(&self, name: Symbol) -> bool {
        let name = self.text(name);
        let availability = match name {
            "gl_TexCoord" | "gl_ClipDistance" => Availability::DESKTOP,
            "gl_FragCoord" => Availability::desktop(150),
            _ if COLORS.contains(&name) => Availability::desktop(130),
            _ => return false,
        };
        self.scopes.is_global() && self.has(availability) && self.role_of(name).is_some()
    }

    #[inline(never)]
    pub(super) fn redeclare(&mut self, name: Symbol, ty: Ty, qualifiers: &Qualifiers) -> Checked<()> {
        let (id, class) = (self.find_variable(name)?, self.classify(qualifiers)?);
        let variable = *self.variable_at(id);
        if ty.is_error() || variable.ty.is_error() {
            return Err(Fault::Reported);
        }
        let is_resized = variable.ty.is_open() && ty.is_array();
        let Some(port) = self.port(class).filter(|_| class == variable.class && (ty == variable.ty || is_resized))
        else {
            let (name, shown) = (variable.name, self.show(variable.ty));
            let direction = if variable.class == Class::Input { "input" } else { "output" };
            refuse!(self, "'{name}' is a built-in {direction} of type {shown}, and cannot be declared as anything else")
        };
        let is_fragment_coord = variable.predefined == Some(Role::Input(BuiltIn::FragmentCoord));
        let special = if is_fragment_coord { Layout::FRAGMENT_COORD } else { Layout::NONE };
        self.check_port_qualifiers(port, qualifiers, special)?;
        if is_resized {
            self.resize(id, ty, class)?;
        }
        match variable.global() {
            Some(global) if is_fragment_coord => self.redeclare_fragment_coord(id, global, qualifiers.layout),
            Some(global) if variable.predefined != Some(Role::Ignored) => self.change_global(global, |global| {
                (global.interpolation, global.sampling) = (qualifiers.interpolation(), qualifiers.sampling());
                global.invariant |= qualifiers.has(Kind::Invariant);
            }),
            _ => Ok(()),
        }
    }

    fn redeclare_fragment_coord(&mut self, id: VariableId, global: GlobalId, layout: Layout) -> Checked<()> {
        match self.interface.fragment_coord.replace(layout) {
            None if self.variable_at(id).used => refuse!(self, "gl_FragCoord must be declared again before it is used"),
            Some(earlier) if earlier != layout => refuse!(self, "gl_FragCoord was declared with another layout before"),
            _ if layout.contains(Layout::PIXEL_CENTER_INTEGER) => {
                self.variable_mut(id).home = Home::FragmentCoord(global)
            }
            _ => {}
        }
        Ok(())
    }

    /// `gl_FragCoord` with pixel centres at whole numbers.
    pub(super) fn integer_fragment_coord(&mut self, global: GlobalId) -> Checked<Value> {
        let half = self.builder.constant(TypeId::VEC4, &[0.5, 0.5, 0.0, 0.0].map(f32::to_bits))?;
        let coord = self.load(global.into())?;
        self.compute(Op::Subtract, TypeId::VEC4, &[coord, half])
    }

    pub(super) fn check_per_vertex_member(&mut self, field: &Declared) -> Checked<()> {
        let name = self.text(field.name);
        let is_output =
            matches!(self.role_of(name), Some(Role::Output(_) | Role::NamedOutput | Role::VertexColor | Role::Ignored));
        let declared = self.declared_type_of(name).filter(|_| is_output);
        if !declared.is_some_and(|ty| ty.base == field.ty.base && ty.is_array() == field.ty.is_array()) {
            let shown = self.show(field.ty);
            refuse!(self, "{PER_VERTEX} has no member '{name}' of type {shown}");
        }
        Ok(())
    }

    /// Leaves the shader only the built-in outputs that `record` lists.
    pub(super) fn redeclare_per_vertex(&mut self, record: RecordId, instance: Option<Symbol>) -> Checked<()> {
        if instance.is_some() {
            refuse!(self, "{PER_VERTEX} takes no instance name");
        }
        if self.interface.per_vertex.replace(record).is_some() {
            refuse!(self, "{PER_VERTEX} can be declared only once");
        }
        if self.named_predefined().any(|variable| variable.class == Class::Output && variable.used) {
            refuse!(self, "{PER_VERTEX} must be declared before any of its members is used");
        }
        for position in 0..self.types.fields(record).len() {
            let field = self.types.fields(record)[position];
            if field.ty.is_array() {
                let id = self.find_variable(field.name)?;
                self.resize(id, field.ty, Class::Output)?;
            }
        }
        Ok(())
    }

    /// Refuses a built-in output that the shader has ruled out.
    pub(super) fn check_output_is_declared(&mut self, name: &str, role: Role) -> Checked<()> {
        if role == Role::FragmentColor && self.named_predefined().any(|other| other.predefined == Some(role)) {
            refuse!(self, "a shader uses either gl_FragColor or gl_FragData, not both");
        }
        let lists = |record| self.tree.symbols.find(name).and_then(|name| self.types.field(record, name)).is_some();
        if !self.interface.per_vertex.is_none_or(lists) {
            refuse!(self, "'{name}' is not in this shader's declaration of {PER_VERTEX}");
        }
        Ok(())
    }
}
