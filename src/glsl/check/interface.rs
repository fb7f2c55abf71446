//! The rules for inputs, outputs and uniforms.

use super::predefined::Role;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::subset::Slots;
use super::types::{Base, Contents, RecordId, Ty};
use super::variable::{Class, Variable};
use super::{Checked, Checker};
use crate::csir::{BuiltIn, Global, Interpolation, Stage};
use crate::glsl::BlockLayout;
use crate::glsl::language::Availability;
use crate::glsl::source::Location;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::Qualifier;

/// What the declarations and the code so far have done with the stage's interface.
#[derive(Default)]
pub(super) struct Interface {
    /// The default that `layout(row_major) uniform;` sets.
    pub row_major: bool,
    /// The default that `layout(std140) uniform;` sets.
    pub block_layout: BlockLayout,
    /// The layout of `gl_FragCoord`, once it is redeclared.
    pub fragment_coord: Option<Layout>,
    /// The members of `gl_PerVertex`, once it is redeclared.
    pub per_vertex: Option<RecordId>,
    pub depth_range: Option<RecordId>,
    pub writes_position: bool,
    /// Whether the colour outputs that are written are built in, once one is.
    writes_built_in_color: Option<bool>,
    pub color_outputs: u32,
    /// Where a colour output has no location.
    pub unplaced_color: Option<Location>,
    pub slots: Slots,
}

/// The kinds of inputs and outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Port {
    Attribute,
    VertexOutput,
    FragmentInput,
    Color,
}

impl Port {
    fn noun(self) -> &'static str {
        match self {
            Self::Attribute => "a vertex input",
            Self::VertexOutput => "a vertex output",
            Self::FragmentInput => "a fragment input",
            Self::Color => "a fragment output",
        }
    }
}

impl Checker<'_, '_, '_> {
    pub(super) fn is_vertex(&self) -> bool {
        self.stage() == Stage::Vertex
    }

    pub(super) fn port(&self, class: Class) -> Option<Port> {
        match (class, self.is_vertex()) {
            (Class::Input, true) => Some(Port::Attribute),
            (Class::Output, true) => Some(Port::VertexOutput),
            (Class::Input, false) => Some(Port::FragmentInput),
            (Class::Output, false) => Some(Port::Color),
            _ => None,
        }
    }

    /// Checks the declaration of an input, an output or a uniform, and gives `global` the options that it asks for.
    pub(super) fn check_interface(
        &mut self,
        class: Class,
        ty: Ty,
        qualifiers: &Qualifiers,
        global: &mut Global,
    ) -> Checked<()> {
        let port = self.port(class);
        if port == Some(Port::Color) {
            self.interface.color_outputs += 1;
            self.interface.unplaced_color =
                self.interface.unplaced_color.or(Some(self.at).filter(|_| qualifiers.location.is_none()));
        }
        if self.has(Availability::SUBSET_RULES) {
            global.location = self.claim_slots(port, ty, qualifiers.location)?;
            return Ok(());
        }
        let Some(port) = port else {
            let layout = if matches!(ty.base, Base::Sampler(_)) { Layout::BINDING } else { Layout::NONE };
            return self.permit(qualifiers, &[Kind::Storage, Kind::Precision], layout, "a uniform");
        };
        self.check_port_qualifiers(port, qualifiers, Layout::NONE)?;
        self.check_port_type(port, ty, qualifiers.interpolation())?;
        (global.interpolation, global.sampling) = (qualifiers.interpolation(), qualifiers.sampling());
        (global.location, global.invariant) = (qualifiers.location, qualifiers.has(Kind::Invariant));
        Ok(())
    }

    /// `special` is a layout that is allowed beside those that the port always takes.
    pub(super) fn check_port_qualifiers(
        &mut self,
        port: Port,
        qualifiers: &Qualifiers,
        special: Layout,
    ) -> Checked<()> {
        use Kind::{Centroid, Interpolation, Invariant, Precision, Storage};
        let (kinds, layout): (&[Kind], _) = match port {
            Port::Attribute => (&[Storage, Precision], Layout::LOCATION),
            Port::Color => (&[Invariant, Storage, Precision], Layout::LOCATION | Layout::INDEX),
            _ => (&[Invariant, Interpolation, Centroid, Storage, Precision], Layout::NONE),
        };
        self.permit(qualifiers, kinds, layout | special, port.noun())?;
        if qualifiers.has(Interpolation) && qualifiers.storage() == Some(Qualifier::Varying) {
            refuse!(self, qualifiers.at, "an interpolation qualifier goes with 'in' or 'out', not with 'varying'");
        }
        if qualifiers.layout.contains(Layout::INDEX) && qualifiers.location.is_none() {
            refuse!(self, qualifiers.at, "the layout qualifier 'index' needs a 'location' too");
        }
        if qualifiers.has(Invariant) { self.check_may_be_invariant(Some(port)) } else { Ok(()) }
    }

    pub(super) fn check_port_type(&mut self, port: Port, ty: Ty, interpolation: Interpolation) -> Checked<()> {
        let (contents, noun, shown) = (self.types.contents(ty), port.noun(), self.show(ty));
        let (forbidden, allowed) = match port {
            Port::Attribute => (Contents::BOOL | Contents::STRUCT, "numbers, vectors and matrices"),
            Port::Color => (Contents::BOOL | Contents::STRUCT | Contents::MATRIX, "numbers and vectors"),
            _ => (Contents::BOOL, "numbers"),
        };
        if contents.intersects(forbidden) {
            refuse!(self, "{noun} cannot be of type {shown}: it carries only {allowed}");
        }
        if contents.contains(Contents::INTEGER) {
            self.require(Availability::since(130, 300), format_args!("{noun} of integers"))?;
            let must_be_flat = port == Port::FragmentInput || port == Port::VertexOutput && self.log.language.is_es();
            if must_be_flat && interpolation != Interpolation::Flat {
                refuse!(self, "{noun} of integers must be 'flat'");
            }
        }
        if port == Port::Attribute && ty.is_array() {
            self.require(Availability::desktop(150), "an array as a vertex input")?;
        }
        if let Base::Record(record) = ty.base {
            self.require(Availability::since(150, 300), format_args!("a struct as {noun}"))?;
            if ty.is_array() || self.types.record(record).contents.intersects(Contents::ARRAY | Contents::STRUCT) {
                self.require(Availability::desktop(150), format_args!("{noun} that nests structs and arrays"))?;
            }
        }
        Ok(())
    }

    fn check_may_be_invariant(&mut self, port: Option<Port>) -> Checked<()> {
        match port {
            Some(Port::VertexOutput) => Ok(()),
            Some(Port::FragmentInput) => {
                self.require(Availability::DESKTOP | Availability::ES_100, "an invariant input")
            }
            Some(Port::Color) => self.require(Availability::since(130, 100), "an invariant fragment output"),
            _ => refuse!(self, "only an output, or an input of a fragment shader, can be invariant"),
        }
    }

    /// `invariant name;`.
    #[inline(never)]
    pub(super) fn invariant(&mut self, name: Symbol) -> Checked<()> {
        if !self.scopes.is_global() {
            refuse!(self, "'invariant' is only valid at global scope");
        }
        let text = self.text(name);
        // A shader may name both gl_FragColor and gl_FragData here, and go on to use either.
        if self.scopes.find(name).is_none() && self.role_of(text) == Some(Role::FragmentColor) {
            return self.check_may_be_invariant(self.port(Class::Output));
        }
        let id = self.find_variable(name)?;
        let variable = *self.variable_at(id);
        if variable.ty.is_error() {
            return Ok(());
        }
        self.check_may_be_invariant(self.port(variable.class))?;
        if variable.predefined == Some(Role::Input(BuiltIn::FrontFacing)) {
            self.require(Availability::DESKTOP, "an invariant gl_FrontFacing")?;
        }
        if variable.used {
            refuse!(self, "'{text}' must be made invariant before it is used");
        }
        let global = variable.global().filter(|_| variable.predefined != Some(Role::Ignored));
        global.map_or(Ok(()), |global| self.change_global(global, |global| global.invariant = true))
    }

    /// `layout(...) uniform;`.
    #[inline(never)]
    pub(super) fn default_qualifiers(&mut self) -> Checked<()> {
        let qualifiers = self.pop_qualifiers();
        if qualifiers.storage() != Some(Qualifier::Uniform) || qualifiers.layout.is_empty() || !self.scopes.is_global()
        {
            refuse!(self, qualifiers.at, "expected a type: only a global 'layout(...) uniform;' stands without one");
        }
        self.interface.row_major = qualifiers.row_major().unwrap_or(self.interface.row_major);
        self.interface.block_layout = qualifiers.block_layout().unwrap_or(self.interface.block_layout);
        self.permit(&qualifiers, &[Kind::Storage], Layout::BLOCK, "the default for uniform blocks")
    }

    pub(super) fn note_output_written(&mut self, variable: &Variable, at: Location) -> Checked<()> {
        let is_built_in = match variable.predefined {
            Some(Role::Output(BuiltIn::Position)) => {
                self.interface.writes_position = true;
                return Ok(());
            }
            Some(Role::FragmentColor) => true,
            None if !self.is_vertex() => false,
            _ => return Ok(()),
        };
        if *self.interface.writes_built_in_color.get_or_insert(is_built_in) != is_built_in {
            refuse!(self, at, "a shader writes either its own outputs or gl_FragColor and gl_FragData, not both");
        }
        Ok(())
    }
}
