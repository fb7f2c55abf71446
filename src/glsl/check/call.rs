//! Calls.

use super::operand::{Known, Operand};
use super::overload::Callee;
use super::sampler::Samplers;
use super::scope::Meaning;
use super::signature::{CallSite, SignatureId};
use super::types::Ty;
use super::{Checked, Checker, Fault};
use crate::csir::{Op, TypeId, Value};
use crate::glsl::builtin::{self, Overload};
use crate::glsl::language::Availability;
use crate::glsl::symbol::Symbol;
use crate::mem::List;

/// A call whose arguments are being read.
#[derive(Clone, Copy)]
pub(super) enum OpenCall {
    Named(Symbol),
    Constructor(Ty),
    /// An initializer in braces, whose items are the operands from this one on.
    List(Ty, usize),
}

/// The operands of a call in CSIR.
struct Lowering<'s> {
    values: List<'s, Value>,
    /// The samplers among them that are chosen at run time.
    choices: List<'s, Chosen>,
}

#[derive(Clone, Copy)]
struct Chosen {
    samplers: Samplers,
    /// Which of the values are its handles.
    start: usize,
    count: usize,
}

impl<'s> Checker<'_, 's, '_> {
    pub(super) fn call_start(&mut self, name: Symbol) -> Checked<()> {
        let call = match self.scopes.find(name) {
            Some(Meaning::Type(base)) => OpenCall::Constructor(Ty::of(base)),
            _ => OpenCall::Named(name),
        };
        Ok(self.calls.push(call)?)
    }

    pub(super) fn constructor_start(&mut self) -> Checked<()> {
        let ty = self.pop_specifier().ty;
        Ok(self.calls.push(OpenCall::Constructor(ty))?)
    }

    #[inline(never)]
    pub(super) fn list_start(&mut self) -> Checked<()> {
        let ty = match self.calls.last() {
            Some(&OpenCall::List(whole, first)) => self.part_of(whole, self.operands.len().saturating_sub(first)),
            _ => self.specifiers.last().map_or(Ty::ERROR, |declarator| declarator.ty),
        };
        Ok(self.calls.push(OpenCall::List(ty, self.operands.len()))?)
    }

    #[inline(never)]
    pub(super) fn call(&mut self, count: usize) -> Checked<()> {
        let mut operands = self.operands.take();
        let first = operands.len().saturating_sub(count);
        let arguments = &operands[first..];
        let result = match self.calls.pop() {
            _ if arguments.iter().any(|argument| argument.ty.is_error()) => Err(Fault::Reported),
            Some(OpenCall::Constructor(ty)) if !ty.is_error() => self.construct(ty, arguments),
            Some(OpenCall::List(ty, _)) if !ty.is_error() => self.construct_from_list(ty, arguments),
            Some(OpenCall::Named(name)) => self.call_named(name, arguments),
            _ => Err(Fault::Reported),
        };
        operands.truncate(first);
        self.operands = operands;
        self.push_result(result)
    }

    fn call_named(&mut self, name: Symbol, arguments: &[Operand]) -> Checked<Operand> {
        let text = self.text(name);
        if let Some(meaning @ (Meaning::Variable(_) | Meaning::Block(_))) = self.scopes.find(name)
            && !self.has(Availability::VARIABLES_HIDE_NO_FUNCTION)
        {
            refuse!(self, "'{text}' is {} here, not a function", meaning.noun());
        }
        if text == "ftransform" && arguments.is_empty() && self.scopes.newest_overload(name).is_none() {
            return self.fixed_transform();
        }
        match self.resolve(name, arguments)? {
            Callee::Declared(id) => self.call_declared(id, arguments),
            Callee::BuiltIn(overload) => self.call_built_in(text, &overload, arguments),
        }
    }

    fn new_lowering(&self) -> Lowering<'s> {
        Lowering { values: List::new(self.builder.scratch()), choices: List::new(self.builder.scratch()) }
    }

    fn pass_samplers(&mut self, argument: &Operand, lowering: &mut Lowering) -> Checked<()> {
        let (samplers, start) = (argument.samplers, lowering.values.len());
        let count = self.types.samplers(argument.ty) as usize;
        if count == 0 {
            return Ok(());
        }
        self.spend(count)?;
        if samplers.choice.is_some() {
            lowering.choices.push(Chosen { samplers, start, count })?;
        }
        Ok(lowering.values.extend_from_slice(&self.handles[samplers.first_of(0)..][..count])?)
    }

    #[inline(never)]
    fn call_declared(&mut self, id: SignatureId, arguments: &[Operand]) -> Checked<Operand> {
        let (signature, mut lowering) = (self.functions[id], self.new_lowering());
        if self.functions.current.is_some() {
            self.functions.calls.push(CallSite { callee: id, at: self.at, is_skipped: self.is_skipped() })?;
        }
        if signature.result == Ty::VOID {
            self.require(Availability::GLSL, "calling a void function")?;
        }
        lowering.values.push(self.lower_signature(id)?.into())?;
        let mut copies = List::new(self.builder.scratch());
        for (position, argument) in arguments.iter().enumerate() {
            let parameter = self.functions.parameters(&signature)[position];
            if let Some(data) = self.data_type(parameter.ty)? {
                let reads = parameter.direction.reads();
                let mut value = reads.then(|| self.coerce(argument, parameter.ty, &"the argument")).transpose()?;
                if parameter.direction.writes() {
                    let (place, copy) = (self.target(argument)?, self.temporary(data, value)?);
                    copies.push((copy, place, argument.ty))?;
                    value = Some(copy);
                }
                lowering.values.extend(value)?;
            }
            self.pass_samplers(argument, &mut lowering)?;
        }
        let result = self.data_type(signature.result)?;
        let call = &mut |checker: &mut Self, values: &[Value]| Ok(checker.builder.build(Op::Call, values)?);
        let value = self.for_each_choice(&mut lowering, result, call)?;
        for &(copy, place, ty) in copies.iter() {
            let written = self.load(copy)?;
            let written = self.convert(written, ty)?;
            self.write_place(place, written)?;
        }
        let known = Known::least(self.known_at_best(), arguments);
        Ok(Operand { value: result.and(value), known, ..Operand::empty(signature.result, self.at) })
    }

    #[inline(never)]
    fn call_built_in(&mut self, name: &str, overload: &Overload, arguments: &[Operand]) -> Checked<Operand> {
        let (mut lowering, mut output) = (self.new_lowering(), None);
        for (&parameter, argument) in overload.parameters.iter().zip(arguments) {
            match parameter {
                builtin::Parameter::Sampler(_) => self.pass_samplers(argument, &mut lowering)?,
                builtin::Parameter::Out(_) => output = Some((self.target(argument)?, argument.ty)),
                builtin::Parameter::Constant(_) if argument.constant().is_none() => {
                    refuse!(self, argument.at, "this argument of '{name}' must be a constant expression")
                }
                _ => lowering.values.push(self.coerce(argument, parameter.into(), &"the argument")?)?,
            }
        }
        let value = self.for_each_choice(&mut lowering, Some(overload.result), &mut |checker, values| {
            let lowered = overload.lower(&mut checker.builder, values)?;
            if let Some(((place, ty), written)) = output.zip(lowered.written) {
                let written = checker.convert(written, ty)?;
                checker.write_place(place, written)?;
            }
            Ok(lowered.result)
        })?;
        let is_constant = overload.is_constant && !self.has(Availability::GLSL_110);
        let known = Known::least(if is_constant { Known::Now } else { Known::AtRunTime }, arguments);
        Ok(Operand { value, known, ..Operand::empty(overload.result.into(), self.at) })
    }

    /// Builds `call`, whose value is a `result`: once, or under an `If` for each way to choose its samplers.
    fn for_each_choice(
        &mut self,
        lowering: &mut Lowering,
        result: Option<TypeId>,
        call: &mut dyn FnMut(&mut Self, &[Value]) -> Checked<Value>,
    ) -> Checked<Option<Value>> {
        if lowering.choices.is_empty() {
            return call(self, &lowering.values).map(Some);
        }
        let result = result.map(|ty| self.temporary(ty, None)).transpose()?;
        let ways = lowering.choices.iter().fold(1, |ways: u32, it| ways.saturating_mul(it.samplers.alternatives()));
        for way in 0..ways {
            let condition = self.choose(lowering, way)?;
            self.builder.begin_if(condition, TypeId::VOID)?;
            let value = call(self, &lowering.values)?;
            result.map_or(Ok(()), |result| self.perform(Op::Store, &[result, value]))?;
            self.end_construct()?;
        }
        result.map(|result| self.load(result)).transpose()
    }

    /// Puts the handles of one `way` to choose in place, and gives the condition under which it is the right one.
    fn choose(&mut self, lowering: &mut Lowering, mut way: u32) -> Checked<Value> {
        self.spend(lowering.values.len())?;
        let mut condition = None;
        for &Chosen { samplers, start, count } in lowering.choices.iter() {
            let Some(choice) = samplers.choice else { continue };
            let alternative = way % choice.count;
            way /= choice.count;
            lowering.values[start..][..count].copy_from_slice(&self.handles[samplers.first_of(alternative)..][..count]);
            let operands = [choice.selector, self.builder.int(alternative.cast_signed())?];
            let matches = self.compute(Op::Equal, TypeId::BOOL, &operands)?;
            condition = Some(self.join_conditions(Op::And, condition, matches)?);
        }
        condition.ok_or(Fault::Reported)
    }
}
