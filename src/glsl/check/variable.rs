//! Variables and their initializers.

use super::operand::{Known, Operand};
use super::operator::ARRAY_VALUES;
use super::predefined::Role;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::scope::Meaning;
use super::types::Ty;
use super::{Checked, Checker, Fault, tolerate};
use crate::csir::{Global, GlobalId, Op, Space, TypeId, Value};
use crate::glsl::language::Availability;
use crate::glsl::source::Location;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::Qualifier;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct VariableId(u32);

/// What may be done with a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Plain,
    Const,
    /// Of a `for` of the subset: only the loop's step changes it.
    Counter,
    Uniform,
    Input,
    Output,
}

impl Class {
    /// Where a global of this class lives.
    pub fn space(self) -> Space {
        match self {
            Self::Uniform => Space::Uniform,
            Self::Input => Space::Input,
            Self::Output => Space::Output,
            Self::Plain | Self::Const | Self::Counter => Space::Private,
        }
    }
}

/// Where the data of a variable is.
#[derive(Clone, Copy)]
pub(super) enum Home {
    /// It has none but samplers.
    Nowhere,
    /// It never changes.
    Value(Value),
    /// Behind this pointer.
    Whole(Value),
    /// In a block without an instance name.
    Member(GlobalId, u32),
    /// In this input, but for half a pixel: `gl_FragCoord` with `pixel_center_integer`.
    FragmentCoord(GlobalId),
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'c> {
    pub name: &'c str,
    pub ty: Ty,
    pub class: Class,
    pub home: Home,
    pub known: Known,
    pub predefined: Option<Role>,
    /// Where its samplers start in [`Checker::handles`].
    pub first_handle: u32,
    /// How many elements have their handles. Of an array without a size, how many are in use.
    pub elements: u32,
    pub used: bool,
    pub is_global: bool,
    /// What its initializer gave it, until the subset's rules see an assignment.
    pub first_value: Option<Value>,
}

impl<'c> Variable<'c> {
    pub fn new(name: &'c str, ty: Ty, class: Class, home: Home) -> Self {
        let (known, predefined) = (Known::AtRunTime, None);
        Self {
            name,
            ty,
            class,
            home,
            known,
            predefined,
            first_handle: 0,
            elements: 0,
            used: false,
            is_global: false,
            first_value: None,
        }
    }

    /// The global that it is, or is a member of.
    pub fn global(&self) -> Option<GlobalId> {
        match self.home {
            Home::Whole(pointer) => pointer.as_global(),
            Home::Member(global, _) | Home::FragmentCoord(global) => Some(global),
            Home::Nowhere | Home::Value(_) => None,
        }
    }
}

impl<'c> Checker<'c, '_, '_> {
    pub(super) fn variable_at(&self, id: VariableId) -> &Variable<'c> {
        &self.variables[id.0 as usize]
    }

    pub(super) fn variable_mut(&mut self, id: VariableId) -> &mut Variable<'c> {
        &mut self.variables[id.0 as usize]
    }

    pub(super) fn add_variable(&mut self, variable: Variable<'c>) -> Checked<VariableId> {
        self.variables.push(variable)?;
        Ok(VariableId(self.variables.len() as u32 - 1))
    }

    /// Gives `name` to `variable` in the current scope.
    pub(super) fn declare_variable(&mut self, name: Symbol, at: Location, variable: Variable<'c>) -> Checked<()> {
        let id = self.add_variable(variable)?;
        self.declare(name, at, Meaning::Variable(id))
    }

    /// After a declaration of `name` that failed, keeps its uses from failing again.
    pub(super) fn cover_for(&mut self, name: Symbol, declaration: Checked<()>) -> Checked<()> {
        if tolerate(declaration)?.is_none() && self.scopes.find_here(name).is_none() {
            let broken = self.add_variable(Variable::new("", Ty::ERROR, Class::Plain, Home::Nowhere))?;
            self.scopes.bind(name, Meaning::Variable(broken))?;
        }
        Ok(())
    }

    pub(super) fn change_global(&mut self, id: GlobalId, change: impl FnOnce(&mut Global)) -> Checked<()> {
        let mut global = *self.builder.global(id);
        change(&mut global);
        Ok(self.builder.replace_global(id, global)?)
    }

    /// Only now is it clear whether the initializer of a global is constant. If not, it is read again, into a function.
    #[inline(never)]
    pub(super) fn initialized_variable(&mut self) -> Checked<()> {
        let (initializer, qualifiers) = (self.pop(), self.current_qualifiers());
        if !self.scopes.is_global() {
            return self.variable(Some(&initializer));
        }
        if self.functions.current.is_some() {
            self.variable(Some(&initializer))?;
            return self.end_function();
        }
        let may_run = !qualifiers.has(Kind::Storage) && !qualifiers.has(Kind::Const) && !self.log.language.is_es();
        match self.specifiers.last() {
            Some(&declarator) if may_run && initializer.known != Known::Now && self.log.verdict().is_ok() => {
                self.cursor = declarator.end as usize;
                self.begin_initializer(declarator.name.ok_or(Fault::Reported)?)
            }
            _ => self.variable(Some(&initializer)),
        }
    }

    #[inline(never)]
    pub(super) fn variable(&mut self, initializer: Option<&Operand>) -> Checked<()> {
        let (declarator, qualifiers) = (self.pop_specifier(), self.current_qualifiers());
        let name = declarator.name.ok_or(Fault::Reported)?;
        let declaration = match initializer {
            None if self.may_redeclare(name) => self.redeclare(name, declarator.ty, &qualifiers),
            _ => self.define_variable(name, declarator.ty, &qualifiers, initializer),
        };
        self.cover_for(name, declaration)
    }

    fn define_variable(
        &mut self,
        name: Symbol,
        mut ty: Ty,
        qualifiers: &Qualifiers,
        initializer: Option<&Operand>,
    ) -> Checked<()> {
        self.check_storable(ty, self.at, "a variable")?;
        let class = self.classify(qualifiers)?;
        if let Some(initializer) = initializer.filter(|given| ty.is_open() && given.ty.is_array()) {
            ty.length = initializer.ty.length;
        }
        if ty.is_open() && initializer.is_none() {
            self.require(Availability::DESKTOP, "an array without a size")?;
        }
        if self.holds_samplers(ty) && class != Class::Uniform {
            refuse!(self, "only a uniform or a parameter can hold a sampler");
        }
        let mut global = Global::new(self.intern(Some(name))?, class.space(), TypeId::VOID);
        global.precision = self.precision_of(qualifiers, ty, self.at)?;
        if matches!(class, Class::Uniform | Class::Input | Class::Output) {
            self.check_interface(class, ty, qualifiers, &mut global)?;
        }
        let value = match initializer {
            Some(initializer) => tolerate(self.initial_value(class, ty, initializer))?,
            None if class == Class::Const && !self.has(Availability::LOOSE_DECLARATIONS) => {
                refuse!(self, "a const needs an initializer")
            }
            None => None,
        };
        if initializer.is_some() && value.is_none() && (class == Class::Const || ty.is_open()) {
            return Err(Fault::Reported);
        }
        let id = match self.scopes.find_here(name) {
            Some(Meaning::Variable(id)) if self.variable_at(id).ty.is_open() && ty.is_array() => {
                self.resize(id, ty, class).map(|()| id)?
            }
            _ => self.create_variable(name, ty, class, global, value)?,
        };
        if let Some(unit) = qualifiers.binding {
            self.bind_samplers(id, unit)?;
        }
        initializer.zip(value).map_or(Ok(()), |(initializer, value)| self.initialize(id, value, initializer.known))
    }

    /// The class that `qualifiers` give a variable of the current scope.
    pub(super) fn classify(&mut self, qualifiers: &Qualifiers) -> Checked<Class> {
        let Some(storage) = qualifiers.storage() else {
            let what =
                if self.scopes.is_global() { "a variable that is no input or output" } else { "a local variable" };
            self.permit(qualifiers, &[Kind::Const, Kind::Precision], Layout::NONE, what)?;
            return Ok(if qualifiers.has(Kind::Const) { Class::Const } else { Class::Plain });
        };
        let (at, word, is_vertex) = (qualifiers.at, <&str>::from(storage), self.is_vertex());
        match storage {
            Qualifier::InOut => refuse!(self, at, "'inout' is only valid on a parameter"),
            _ if !self.scopes.is_global() => refuse!(self, at, "'{word}' is only valid at global scope"),
            Qualifier::Attribute if is_vertex => Ok(Class::Input),
            Qualifier::Attribute => refuse!(self, at, "'attribute' is only valid in a vertex shader"),
            Qualifier::Varying => Ok(if is_vertex { Class::Output } else { Class::Input }),
            Qualifier::Uniform => Ok(Class::Uniform),
            _ => {
                self.log.require(
                    at,
                    Availability::IN_AND_OUT_GLOBALS,
                    format_args!("'{word}' on a global variable"),
                )?;
                Ok(if storage == Qualifier::In { Class::Input } else { Class::Output })
            }
        }
    }

    fn initial_value(&mut self, class: Class, ty: Ty, initializer: &Operand) -> Checked<Value> {
        initializer.checked_type()?;
        let needs_constant = match class {
            Class::Input | Class::Output if self.has(Availability::LOOSE_DECLARATIONS) => None,
            Class::Input | Class::Output => refuse!(self, "an input or an output cannot have an initializer"),
            Class::Uniform if self.holds_samplers(ty) => refuse!(self, "a sampler cannot have an initializer"),
            Class::Uniform => {
                self.require(Availability::UNIFORM_INITIALIZERS, "an initializer on a uniform")?;
                Some("a uniform")
            }
            Class::Const if self.has(Availability::LOOSE_DECLARATIONS) => None,
            Class::Const => (self.scopes.is_global() || !self.has(Availability::RUN_TIME_CONSTS)).then_some("a const"),
            _ => (self.scopes.is_global() && self.log.language.is_es()).then_some("a global variable"),
        };
        if ty.is_array() {
            self.require(ARRAY_VALUES, "an initializer on an array")?;
        }
        let value = self.coerce(initializer, ty, &"the initializer")?;
        if let Some(what) = needs_constant.filter(|_| initializer.constant().is_none()) {
            refuse!(self, initializer.at, "the initializer of {what} must be a constant expression");
        }
        Ok(value)
    }

    /// Gives a new variable its memory, which is `global` if it needs one, and its name.
    fn create_variable(
        &mut self,
        name: Symbol,
        ty: Ty,
        class: Class,
        global: Global,
        value: Option<Value>,
    ) -> Checked<VariableId> {
        // Nothing recurses, so a local can live in a global, which may grow and is seen from every block.
        let needs_global = self.scopes.is_global() || self.scopes.spans_blocks() || ty.is_open();
        let home = match (self.data_type(ty)?, value) {
            (_, Some(value))
                if class == Class::Const && (value.as_constant().is_some() || !self.scopes.spans_blocks()) =>
            {
                Home::Value(value)
            }
            (Some(ty), _) if needs_global => Home::Whole(self.builder.add_global(Global { ty, ..global })?.into()),
            (Some(ty), _) => {
                let pointer = self.temporary(ty, None)?;
                self.builder.set_name(pointer, global.name);
                Home::Whole(pointer)
            }
            (None, _) => Home::Nowhere,
        };
        let mut variable = Variable::new(self.text(name), ty, class, home);
        variable.is_global = self.scopes.is_global();
        if class == Class::Plain {
            variable.known = self.known_at_best();
        }
        let id = self.add_variable(variable)?;
        self.grow_variable(id, ty.count())?;
        self.declare(name, self.at, Meaning::Variable(id)).map(|()| id)
    }

    fn initialize(&mut self, id: VariableId, value: Value, known: Known) -> Checked<()> {
        let at_best = self.known_at_best();
        let variable = self.variable_mut(id);
        variable.first_value = Some(value);
        match variable.class {
            Class::Const => variable.known = known,
            Class::Plain => variable.known = known.min(at_best),
            Class::Input | Class::Output => return Ok(()),
            _ => {}
        }
        let Home::Whole(pointer) = variable.home else { return Ok(()) };
        match pointer.as_global().filter(|_| self.functions.current.is_none()) {
            Some(global) => self.change_global(global, |global| global.initializer = value.as_constant()),
            None => self.perform(Op::Store, &[pointer, value]),
        }
    }
}
