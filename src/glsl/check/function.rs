//! The headers of functions: results, parameters, prototypes and overloads.

use super::operator::ARRAY_VALUES;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::scope::Meaning;
use super::signature::{Direction, Parameter, Signature, SignatureId};
use super::types::{Contents, Ty};
use super::{Checked, Checker, Fault, tolerate};
use crate::csir::{Precision, Run};
use crate::glsl::builtin;
use crate::glsl::language::Availability;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::Qualifier;

impl Checker<'_, '_, '_> {
    /// A signature that has no parameters so far.
    pub(super) fn new_signature(&self, name: Symbol, result: Ty, precision: Option<Precision>) -> Signature {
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
        if self.has(Availability::BODIES_CHECKED_LAST) {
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
}
