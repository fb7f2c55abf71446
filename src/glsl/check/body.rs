//! The bodies of functions.
//!
//! In CSIR, an `in` parameter is a value, an `out` or `inout` one a pointer to a copy that the caller makes, and each
//! sampler a pointer of its own after the parameter's data.

use super::scope::ScopeKind;
use super::signature::{Direction, Parameter, Signature, SignatureId};
use super::types::Ty;
use super::variable::{Class, Home, Variable};
use super::{Checked, Checker, Fault, tolerate, within};
use crate::csir::{FunctionId, Member, Name, Op, Run, Space, Type, TypeId};
use crate::glsl::language::Availability;
use crate::glsl::symbol::Symbol;
use crate::mem::List;

impl Checker<'_, '_, '_> {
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
        let may_hide_parameters = self.has(Availability::LOCALS_HIDE_PARAMETERS);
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
            // What was taken for a wrong type is likely the name.
            self.check_storable(parameter.ty, parameter.at, "a parameter")?;
            refuse!(self, parameter.at, "a parameter of a definition needs a name")
        };
        let class = if parameter.direction == Direction::ConstIn { Class::Const } else { Class::Plain };
        let known = self.known_at_best();
        let variable = Variable { first_handle, known, ..Variable::new(self.text(name), parameter.ty, class, home) };
        self.declare_variable(name, parameter.at, variable)
    }

    #[inline(never)]
    pub(super) fn return_statement(&mut self, has_value: bool) -> Checked<()> {
        let (operand, id) = (has_value.then(|| self.pop()), self.functions.current.ok_or(Fault::Reported)?);
        self.functions[id].has_return = true;
        let Signature { name, result, .. } = self.functions[id];
        let (name, shown) = (self.text(name), self.show(result));
        self.check_subset_return()?;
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
        if operand.ty != result && !result.is_error() && !self.has(Availability::RETURN_CONVERTS) {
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
