//! Declarations and definitions of functions.
//!
//! In CSIR, an `in` parameter is a value, an `out` or `inout` one a pointer to a copy that the caller makes, and each
//! sampler a pointer of its own after the parameter's data.

use super::operand::Known;
use super::operator::ARRAY_VALUES;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::scope::{Meaning, ScopeKind};
use super::types::{Contents, Ty};
use super::variable::{Class, Home, Variable};
use super::{Checked, Checker, Fault, tolerate, within};
use crate::csir::{FunctionId, Member, Name, Op, Precision, Run, Space, Type, TypeId};
use crate::glsl::builtin;
use crate::glsl::language::Availability;
use crate::glsl::source::Location;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::Qualifier;
use crate::mem::{List, Scratch};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SignatureId(u32);

impl SignatureId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    In,
    ConstIn,
    Out,
    InOut,
}

impl Direction {
    pub fn reads(self) -> bool {
        self != Self::Out
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Out | Self::InOut)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub name: Option<Symbol>,
    pub at: Location,
    pub ty: Ty,
    pub direction: Direction,
    precision: Option<Precision>,
}

/// One overload of a function.
#[derive(Clone, Copy)]
pub(super) struct Signature {
    pub name: Symbol,
    pub at: Location,
    pub result: Ty,
    precision: Option<Precision>,
    parameters: Run,
    pub older_overload: Option<SignatureId>,
    /// Made when it is first called or defined.
    pub lowered: Option<FunctionId>,
    /// The nodes of its body, once it is defined.
    pub body: Option<Run>,
    /// Its entries in [`Functions::calls`], once its body is built.
    pub calls: Option<Run>,
    has_return: bool,
}

pub(super) struct Functions<'s> {
    signatures: List<'s, Signature>,
    parameters: List<'s, Parameter>,
    /// The callee and the location of every call.
    pub calls: List<'s, (SignatureId, Location)>,
    /// The functions that compute the first values of globals, in order.
    pub initializers: List<'s, SignatureId>,
    /// The function whose parameters are being read.
    header: Option<Signature>,
    /// The function whose body is being built.
    pub current: Option<SignatureId>,
}

impl<'s> Functions<'s> {
    pub fn new(scratch: &'s Scratch<'s>) -> Self {
        let (signatures, parameters) = (List::new(scratch), List::new(scratch));
        Self {
            signatures,
            parameters,
            calls: List::new(scratch),
            initializers: List::new(scratch),
            header: None,
            current: None,
        }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = SignatureId> + use<> {
        (0..self.signatures.len() as u32).map(SignatureId)
    }

    pub fn parameters(&self, signature: &Signature) -> &[Parameter] {
        &self.parameters[signature.parameters.range()]
    }

    /// `newest`, and the overloads of its name that were declared before it.
    pub fn overloads(&self, newest: Option<SignatureId>) -> impl Iterator<Item = SignatureId> + Clone {
        core::iter::successors(newest, |&id| self[id].older_overload)
    }

    /// Whether a type in `signature` broke a rule.
    pub fn is_broken(&self, signature: &Signature) -> bool {
        signature.result.is_error() || self.parameters(signature).iter().any(|parameter| parameter.ty.is_error())
    }

    fn add(&mut self, signature: Signature) -> Checked<SignatureId> {
        self.signatures.push(signature)?;
        Ok(SignatureId(self.signatures.len() as u32 - 1))
    }
}

impl core::ops::Index<SignatureId> for Functions<'_> {
    type Output = Signature;

    fn index(&self, id: SignatureId) -> &Signature {
        &self.signatures[id.index()]
    }
}

impl core::ops::IndexMut<SignatureId> for Functions<'_> {
    fn index_mut(&mut self, id: SignatureId) -> &mut Signature {
        &mut self.signatures[id.index()]
    }
}

impl Checker<'_, '_, '_> {
    /// A signature that has no parameters so far.
    fn new_signature(&self, name: Symbol, result: Ty, precision: Option<Precision>) -> Signature {
        let (at, parameters) = (self.at, Run::new(self.functions.parameters.len(), 0));
        let (older_overload, lowered, body, calls) = (None, None, None, None);
        Signature { name, at, result, precision, parameters, older_overload, lowered, body, calls, has_return: false }
    }

    #[inline(never)]
    pub(super) fn function_name(&mut self, name: Symbol) -> Checked<()> {
        let (result, qualifiers) = (self.pop_specifier().ty, self.pop_qualifiers());
        let precision = tolerate(self.check_result(result, &qualifiers))?;
        let result = if precision.is_some() { result } else { Ty::ERROR };
        self.functions.header = Some(self.new_signature(name, result, precision.flatten()));
        Ok(())
    }

    fn check_result(&mut self, ty: Ty, qualifiers: &Qualifiers) -> Checked<Option<Precision>> {
        self.permit(qualifiers, &[Kind::Precision], Layout::NONE, "the result of a function")?;
        if self.holds_samplers(ty) {
            refuse!(self, "a function cannot return a sampler");
        }
        if ty.is_open() {
            refuse!(self, "an array that a function returns needs a size");
        }
        if ty.is_array() || self.log.language.is_es() && self.types.contents(ty).contains(Contents::ARRAY) {
            self.require(ARRAY_VALUES, "returning an array")?;
        }
        self.precision_of(qualifiers, ty, self.at)
    }

    #[inline(never)]
    pub(super) fn parameter(&mut self, is_named: bool) -> Checked<()> {
        let declarator = is_named.then(|| self.pop_specifier());
        let (specifier, qualifiers) = (self.pop_specifier(), self.pop_qualifiers());
        let (name, ty) = declarator.map_or((None, specifier.ty), |declarator| (declarator.name, declarator.ty));
        let mut parameter = Parameter { name, at: self.at, ty, direction: Direction::In, precision: None };
        if tolerate(self.check_parameter(&mut parameter, &qualifiers))?.is_none() {
            parameter.ty = Ty::ERROR;
        }
        self.functions.parameters.push(parameter)?;
        let header = self.functions.header.as_mut().ok_or(Fault::Reported)?;
        header.parameters.len += 1;
        let limit = self.limits.parameters;
        if header.parameters.len - 1 == limit {
            refuse!(self, "too many parameters: the parameters limit is {limit}");
        }
        Ok(())
    }

    fn check_parameter(&mut self, parameter: &mut Parameter, qualifiers: &Qualifiers) -> Checked<()> {
        self.check_storable(parameter.ty, self.at, "a parameter")?;
        self.permit(qualifiers, &[Kind::Const, Kind::Storage, Kind::Precision], Layout::NONE, "a parameter")?;
        parameter.direction = match (qualifiers.has(Kind::Const), qualifiers.storage()) {
            (false, None | Some(Qualifier::In)) => Direction::In,
            (true, None | Some(Qualifier::In)) => Direction::ConstIn,
            (false, Some(Qualifier::Out)) => Direction::Out,
            (false, Some(Qualifier::InOut)) => Direction::InOut,
            (true, Some(Qualifier::Out | Qualifier::InOut)) => refuse!(self, "a const parameter can only be 'in'"),
            (_, Some(other)) => refuse!(self, qualifiers.at, "'{}' is not allowed on a parameter", <&str>::from(other)),
        };
        if parameter.ty.is_open() {
            refuse!(self, "an array that is a parameter needs a size");
        }
        if parameter.direction.writes() && self.holds_samplers(parameter.ty) {
            refuse!(self, "a parameter that holds a sampler can only be 'in'");
        }
        if parameter.direction.writes() && parameter.ty.is_array() {
            self.require(Availability::since(120, 100), "an array as an 'out' or 'inout' parameter")?;
        }
        parameter.precision = self.precision_of(qualifiers, parameter.ty, self.at)?;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn prototype(&mut self) -> Checked<()> {
        let header = self.functions.header.take().ok_or(Fault::Reported)?;
        self.declare_function(&header, false)?;
        if self.scopes.is_global() || self.has(Availability::GLSL_110) {
            return Ok(());
        }
        refuse!(self, header.at, "a function can only be declared at global scope")
    }

    /// `end` is the index of the body's last node.
    #[inline(never)]
    pub(super) fn definition(&mut self, end: usize) -> Checked<()> {
        let header = self.functions.header.take().ok_or(Fault::Reported)?;
        // A definition that is refused stays out of the overloads, but its body is checked all the same.
        let id = tolerate(self.declare_function(&header, true))?.map_or_else(|| self.functions.add(header), Ok)?;
        let signature = &mut self.functions[id];
        (signature.at, signature.parameters) = (header.at, header.parameters);
        signature.body = Some(Run::new(self.cursor, end + 1 - self.cursor));
        if self.is_chrisos() {
            self.cursor = end + 1;
            return Ok(());
        }
        self.begin_body(id)
    }

    /// The overload that `header` declares, for the first time or again.
    fn declare_function(&mut self, header: &Signature, is_definition: bool) -> Checked<SignatureId> {
        self.declare(header.name, header.at, Meaning::Function)?;
        let newest = self.scopes.newest_overload(header.name);
        let types = |signature| self.functions.parameters(signature).iter().map(|parameter| parameter.ty);
        let same = self.functions.overloads(newest).find(|&id| types(&self.functions[id]).eq(types(header)));
        self.spend(self.functions.overloads(newest).count() * (1 + header.parameters.len as usize))?;
        if let Some(same) = same {
            return self.check_repeats(same, header, is_definition).map(|()| same);
        }
        if newest.is_some() {
            let name = self.text(header.name);
            self.log.require(header.at, Availability::GLSL, format_args!("duplicate symbol '{name}': overloading"))?;
        }
        let id = self.functions.add(Signature { older_overload: newest, ..*header })?;
        self.scopes.set_newest_overload(header.name, id);
        tolerate(self.check_name_is_free(header)).map(|_| id)
    }

    /// Checks a second declaration of an overload against the first.
    fn check_repeats(&mut self, earlier: SignatureId, header: &Signature, is_definition: bool) -> Checked<()> {
        let (earlier, name, at) = (self.functions[earlier], self.text(header.name), header.at);
        if self.functions.is_broken(&earlier) || self.functions.is_broken(header) {
            return Err(Fault::Reported);
        }
        if (earlier.result, earlier.precision) != (header.result, header.precision) {
            refuse!(self, at, "'{name}' was declared with another result; overloads must differ in their parameters");
        }
        let qualifiers = |parameter: &Parameter| (parameter.direction, parameter.precision);
        let [old, new] =
            [&earlier, header].map(|signature| self.functions.parameters(signature).iter().map(qualifiers));
        if !old.eq(new) {
            refuse!(self, at, "'{name}' was declared with other qualifiers on its parameters");
        }
        if is_definition && earlier.body.is_some() {
            refuse!(self, at, "duplicate symbol '{name}': it already has a body for these parameters");
        }
        if !is_definition && earlier.body.is_none() {
            self.log.require(at, Availability::since(110, 300), format_args!("a second prototype of '{name}'"))?;
        }
        Ok(())
    }

    /// Refuses a wrong `main`, and in GLSL ES a function that replaces a built-in one.
    fn check_name_is_free(&mut self, header: &Signature) -> Checked<()> {
        let (name, parameters) = (self.text(header.name), self.functions.parameters(header));
        if name == "main" && !header.result.is_error() && (header.result != Ty::VOID || !parameters.is_empty()) {
            refuse!(self, header.at, "main must be declared as 'void main()'");
        }
        let types = || parameters.iter().map(|parameter| parameter.ty);
        let is_taken = self.log.language.is_es()
            && builtin::overloads(name, self.log.language, self.stage()).any(|overload| {
                self.has(Availability::ES_300) || overload.parameters.iter().map(|&taken| Ty::from(taken)).eq(types())
            });
        if is_taken {
            let language = self.log.language;
            refuse!(self, header.at, "'{name}' is a built-in function, which {language} lets no shader declare again");
        }
        Ok(())
    }

    /// The CSIR function of an overload.
    pub(super) fn lower_signature(&mut self, id: SignatureId) -> Checked<FunctionId> {
        let signature = self.functions[id];
        if let Some(function) = signature.lowered {
            return Ok(function);
        }
        let (mut members, mut path) = (List::new(self.builder.scratch()), List::new(self.builder.scratch()));
        for position in signature.parameters.range() {
            let parameter = self.functions.parameters[position];
            if let Some(data) = self.data_type(parameter.ty)? {
                let ty =
                    if parameter.direction.writes() { self.builder.pointer_to(Space::Function, data)? } else { data };
                members.push(Member::new(self.intern(parameter.name)?, ty))?;
            }
            for sampler in 0..self.types.samplers(parameter.ty) {
                path.clear();
                let texture = self.locate_sampler(parameter.ty, sampler, &mut path)?;
                let texture = self.builder.intern_type(Type::Texture(texture))?;
                members.push(Member::new(Name::NONE, self.builder.pointer_to(Space::Handle, texture)?))?;
            }
            within(members.len(), "variable_scalars", self.limits.variable_scalars)?;
        }
        let (name, result) = (self.intern(Some(signature.name))?, self.data_type(signature.result)?);
        let function = self.builder.add_function(name, &members, result.unwrap_or(TypeId::VOID))?;
        self.functions[id].lowered = Some(function);
        Ok(function)
    }

    fn begin_function(&mut self, id: SignatureId) -> Checked<()> {
        let function = self.lower_signature(id)?;
        self.builder.begin_function(function)?;
        self.functions[id].calls = Some(Run::new(self.functions.calls.len(), 0));
        self.functions.current = Some(id);
        Ok(())
    }

    /// Starts the function that computes the first value of the global `name`.
    pub(super) fn begin_initializer(&mut self, name: Symbol) -> Checked<()> {
        let id = self.functions.add(self.new_signature(name, Ty::VOID, None))?;
        self.functions.initializers.push(id)?;
        self.begin_function(id)
    }

    pub(super) fn begin_body(&mut self, id: SignatureId) -> Checked<()> {
        self.begin_function(id)?;
        self.scopes.open(ScopeKind::Nested)?;
        let mut next = 0;
        for position in self.functions[id].parameters.range() {
            tolerate(self.bind_parameter(self.functions.parameters[position], &mut next))?;
        }
        let may_hide_parameters = self.has(Availability::ES_100 | Availability::CHRISOS);
        Ok(self.scopes.open(if may_hide_parameters { ScopeKind::Nested } else { ScopeKind::Joined })?)
    }

    /// Makes a variable of the CSIR parameters from `next` on, and moves `next` past them.
    fn bind_parameter(&mut self, parameter: Parameter, next: &mut usize) -> Checked<()> {
        let mut home = Home::Nowhere;
        if let Some(data) = self.data_type(parameter.ty)? {
            let argument = self.builder.parameter(*next);
            *next += 1;
            home = match parameter.direction {
                Direction::ConstIn => Home::Value(argument),
                Direction::In => Home::Whole(self.temporary(data, Some(argument))?),
                Direction::Out | Direction::InOut => Home::Whole(argument),
            };
        }
        let (first_handle, samplers) = (self.handles.len() as u32, self.types.samplers(parameter.ty) as usize);
        self.handles.extend((*next..*next + samplers).map(|position| self.builder.parameter(position)))?;
        *next += samplers;
        let Some(name) = parameter.name else {
            refuse!(self, parameter.at, "a parameter of a definition needs a name")
        };
        let class = if parameter.direction == Direction::ConstIn { Class::Const } else { Class::Plain };
        let known = if self.is_chrisos() { Known::WhenUnrolled } else { Known::AtRunTime };
        let variable = Variable { first_handle, known, ..Variable::new(self.text(name), parameter.ty, class, home) };
        self.declare_variable(name, parameter.at, variable)
    }

    #[inline(never)]
    pub(super) fn return_statement(&mut self, has_value: bool) -> Checked<()> {
        let (operand, id) = (has_value.then(|| self.pop()), self.functions.current.ok_or(Fault::Reported)?);
        self.functions[id].has_return = true;
        let Signature { name, result, .. } = self.functions[id];
        let (name, shown) = (self.text(name), self.show(result));
        if self.is_chrisos() {
            self.check_return_is_last()?;
        }
        let Some(operand) = operand else {
            if result != Ty::VOID && !result.is_error() {
                refuse!(self, "'return' needs a value: '{name}' returns {shown}");
            }
            return if result.is_error() { Ok(()) } else { self.perform(Op::Return, &[]) };
        };
        let found = self.show(operand.checked_type()?);
        if result == Ty::VOID {
            refuse!(self, "'return' takes no value: '{name}' returns void");
        }
        // Unlike an assignment, it converts nothing.
        if operand.ty != result && !result.is_error() && !self.is_chrisos() {
            let hint = self.conversion_hint(operand.ty, result);
            refuse!(self, operand.at, "type mismatch: '{name}' returns {shown}, not {found}{hint}");
        }
        let value = self.coerce(&operand, result, &format_args!("the result of '{name}'"))?;
        self.perform(Op::Return, &[value])
    }

    #[inline(never)]
    pub(super) fn body_end(&mut self) -> Checked<()> {
        let signature = self.functions[self.functions.current.ok_or(Fault::Reported)?];
        self.scopes.close();
        self.scopes.close();
        self.end_function()?;
        if !signature.has_return && signature.result != Ty::VOID && !signature.result.is_error() {
            let (name, shown) = (self.text(signature.name), self.show(signature.result));
            refuse!(self, signature.at, "'{name}' returns {shown}, but has no 'return'");
        }
        Ok(())
    }

    /// A function that runs off its end returns zeros.
    pub(super) fn end_function(&mut self) -> Checked<()> {
        let id = self.functions.current.take().ok_or(Fault::Reported)?;
        let end = self.functions.calls.len() as u32;
        if let Some(calls) = &mut self.functions[id].calls {
            calls.len = end - calls.start;
        }
        if !self.builder.is_terminated() {
            let result = self.data_type(self.functions[id].result)?.map(|ty| self.zero(ty)).transpose()?;
            self.perform(Op::Return, result.as_slice())?;
        }
        Ok(self.builder.end_function()?)
    }

    /// Gives a function that was only declared a body, so that the module is whole.
    pub(super) fn build_stand_in(&mut self, id: SignatureId) -> Checked<()> {
        self.begin_function(id)?;
        self.end_function()
    }
}
