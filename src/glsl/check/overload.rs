//! Choosing the overload that a call means.

use core::fmt;

use super::operand::Operand;
use super::scope::Meaning;
use super::signature::{Direction, SignatureId};
use super::types::{Base, Ty};
use super::{Checked, Checker, Fault};
use crate::csir::{Scalar, Stage};
use crate::glsl::builtin::{self, Overload};
use crate::glsl::language::Availability;
use crate::glsl::spelling::{Suggestion, write_list};
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::NodeKind;
use crate::glsl::{Refused, keyword};
use crate::mem::{List, OutOfMemory};

pub(super) enum Callee {
    Declared(SignatureId),
    BuiltIn(Overload),
}

impl From<builtin::Parameter> for Ty {
    fn from(parameter: builtin::Parameter) -> Self {
        use builtin::Parameter::{Constant, In, Out, Sampler};
        match parameter {
            In(ty) | Constant(ty) | Out(ty) => ty.into(),
            Sampler(texture) => Self::of(Base::Sampler(texture)),
        }
    }
}

impl Checker<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn resolve(&mut self, name: Symbol, arguments: &[Operand]) -> Checked<Callee> {
        let (text, newest) = (self.text(name), self.scopes.newest_overload(name));
        // On the desktop, a declared function hides all built-in ones of its name.
        let built_in = match newest {
            Some(_) if self.has(Availability::DESKTOP) => None,
            _ => self.choose_built_in(text, arguments),
        };
        let declared = if built_in.is_some() && self.has(Availability::BUILT_INS_HIDE_FUNCTIONS) {
            None
        } else {
            self.choose_declared(name, arguments)?
        };
        declared
            .map(Callee::Declared)
            .or(built_in.map(Callee::BuiltIn))
            .ok_or_else(|| self.no_overload(name, arguments))
    }

    /// The overload that needs no conversion, or else the only one that fits.
    fn choose_declared(&mut self, name: Symbol, arguments: &[Operand]) -> Checked<Option<SignatureId>> {
        let (mut converting, mut is_ambiguous, mut next) = (None, false, self.scopes.newest_overload(name));
        while let Some(id) = next {
            self.spend(1 + self.functions[id].parameters.len as usize)?;
            let signature = &self.functions[id];
            if self.functions.is_broken(signature) {
                return Err(Fault::Reported);
            }
            let mut parameters = self.functions.parameters(signature).iter().map(|it| (it.ty, it.direction));
            match self.conversions(&mut parameters, arguments) {
                Some(0) => return Ok(Some(id)),
                Some(_) => is_ambiguous |= converting.replace(id).is_some(),
                None => {}
            }
            next = signature.older_overload;
        }
        if is_ambiguous {
            let name = self.text(name);
            refuse!(self, "the call of '{name}' is ambiguous: several overloads fit once its arguments are converted");
        }
        Ok(converting)
    }

    /// The first of the overloads that need the fewest conversions. No float is cut to an integer for one.
    fn choose_built_in(&self, name: &str, arguments: &[Operand]) -> Option<Overload> {
        let is_float = |ty: Ty| ty.shape().is_some_and(|shape| shape.scalar == Scalar::Float);
        let mut best: Option<(usize, Overload)> = None;
        for overload in builtin::overloads(name, self.log.language, self.stage()) {
            let parameters = overload.parameters.iter().map(|&parameter| match parameter {
                builtin::Parameter::Out(_) => (Ty::from(parameter), Direction::Out),
                _ => (parameter.into(), Direction::In),
            });
            let cuts = parameters
                .clone()
                .zip(arguments)
                .any(|((ty, direction), argument)| direction.reads() && is_float(argument.ty) && !is_float(ty));
            match self.conversions(&mut parameters.clone(), arguments).filter(|_| !cuts) {
                Some(0) => return Some(overload),
                Some(count) if best.as_ref().is_none_or(|(fewest, _)| count < *fewest) => {
                    best = Some((count, overload))
                }
                _ => {}
            }
        }
        best.map(|(_, overload)| overload)
    }

    /// How many of `arguments` must be converted for `parameters`, if they fit at all.
    fn conversions(
        &self,
        parameters: &mut dyn ExactSizeIterator<Item = (Ty, Direction)>,
        arguments: &[Operand],
    ) -> Option<usize> {
        if parameters.len() != arguments.len() {
            return None;
        }
        parameters.zip(arguments).try_fold(0, |count, ((ty, direction), argument)| {
            let goes_in = !direction.reads() || self.converts(argument.ty, ty);
            let comes_out = !direction.writes() || self.converts(ty, argument.ty);
            (goes_in && comes_out).then_some(count + usize::from(ty != argument.ty))
        })
    }

    #[cold]
    #[inline(never)]
    fn no_overload(&mut self, name: Symbol, arguments: &[Operand]) -> Fault {
        let (text, newest, language, stage) =
            (self.text(name), self.scopes.newest_overload(name), self.log.language, self.stage());
        if newest.is_none() && builtin::overloads(text, language, stage).next().is_none() {
            return self.unknown(name, Self::no_function);
        }
        // Written out first, since formatting it within a diagnostic goes too deep for the stack.
        let mut candidates = List::new(self.builder.scratch());
        if self.write_candidates(name, arguments, &mut candidates).is_err() {
            return OutOfMemory::Scratch.into();
        }
        let (types, symbols, candidates) = (&self.types, &self.tree.symbols, candidates.as_str());
        let given = fmt::from_fn(|f| write_list(f, arguments.iter().map(|argument| types.show(symbols, argument.ty))));
        let hint =
            if language.version().is_none() && newest.is_none() { "; the `glsl` profile takes more" } else { "" };
        self.log.error(self.at, format_args!("type mismatch: '{text}' takes {candidates}, not ({given}){hint}")).into()
    }

    #[inline(never)]
    fn write_candidates(&self, name: Symbol, arguments: &[Operand], out: &mut dyn fmt::Write) -> fmt::Result {
        let Some(newest) = self.scopes.newest_overload(name) else {
            // Of a built-in function's many overloads, those that start like the call help most.
            let built_in = || builtin::overloads(self.text(name), self.log.language, self.stage());
            let first = arguments.first().map(|argument| argument.ty);
            let starts_alike = |overload: &Overload| overload.parameters.first().map(|&it| it.into()) == first;
            let any_alike = built_in().any(|overload| starts_alike(&overload));
            return write_list(out, built_in().filter(|overload| !any_alike || starts_alike(overload)));
        };
        let declared = self.functions.overloads(Some(newest)).map(|id| {
            let parameters = self.functions.parameters(&self.functions[id]);
            fmt::from_fn(move |f| {
                f.write_str("(")?;
                write_list(f, parameters.iter().map(|parameter| self.show(parameter.ty)))?;
                f.write_str(")")
            })
        });
        write_list(out, declared)
    }

    fn no_function(&mut self, symbol: Symbol) -> Refused {
        let (name, language, stage) = (self.text(symbol), self.log.language, self.stage());
        let other_stage = if stage == Stage::Vertex { Stage::Fragment } else { Stage::Vertex };
        let availability = builtin::availability(name, stage);
        if language.has(builtin::availability(name, other_stage)) {
            let other_stage = <&str>::from(other_stage);
            return self.log.error(self.at, format_args!("'{name}' is only valid in a {other_stage} shader"));
        }
        if !availability.is_empty() {
            return self.log.unavailable(self.at, availability, format_args!("unknown function '{name}': it"));
        }
        if self.tree.nodes[self.cursor..].iter().any(|node| node.kind == NodeKind::FunctionName(symbol)) {
            let advice = "it is declared below; move it up, or put a prototype before this call";
            return self.log.error(self.at, format_args!("unknown function '{name}': {advice}"));
        }
        let declared = self.names_in_sight(|meaning| matches!(meaning, Meaning::Function | Meaning::Type(_)));
        let built_in = builtin::names().filter(|name| language.has(builtin::availability(name, stage)));
        let built_in = built_in.chain(keyword::COMMON_TYPES).map(|name| -> &str { name });
        let suggestion = Suggestion::among(name, &mut declared.map(|name| self.text(name)).chain(built_in));
        self.log.error(self.at, format_args!("unknown function '{name}'{suggestion}"))
    }
}
