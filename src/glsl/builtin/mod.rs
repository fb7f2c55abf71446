//! The built-in functions: one catalogue, and their lowering to CSIR.
//!
//! A row of `functions` or `lookups` stands for a family of signatures. To add a function, add a row.

mod functions;
mod json;
mod lookups;
mod lower;
mod recipes;
mod sample;

use core::fmt;

use functions::FUNCTIONS;
pub use json::write_catalogue;
use lookups::{Form, LOOKUPS};
use recipes::Recipe;

use super::language::{Availability, Language};
use super::tree::BasicType;
use crate::csir::{Stage, TextureType, TypeId, Value};

/// What a built-in function takes in one position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameter {
    In(TypeId),
    /// The argument must be a constant expression.
    Constant(TypeId),
    /// The argument must be assignable. It is the last one, and receives [`Lowered::written`].
    Out(TypeId),
    Sampler(TextureType),
}

const MOST_PARAMETERS: usize = 5;

/// One signature of a built-in function.
#[derive(Clone, Debug)]
pub(crate) struct Overload {
    pub result: TypeId,
    pub parameters: heapless::Vec<Parameter, MOST_PARAMETERS, u8>,
    /// Whether a call with constant arguments is a constant expression.
    pub is_constant: bool,
    reach: Reach,
    body: Body,
}

#[derive(Clone, Copy, Debug)]
enum Body {
    Recipe(&'static Recipe),
    Lookup(TextureType, Form),
}

/// Where each stage has a signature.
#[derive(Clone, Copy, Debug)]
struct Reach {
    vertex: Availability,
    fragment: Availability,
}

impl Reach {
    const fn both(availability: Availability) -> Self {
        Self { vertex: availability, fragment: availability }
    }

    const fn fragment(availability: Availability) -> Self {
        Self { vertex: Availability::empty(), fragment: availability }
    }

    fn of(self, stage: Stage) -> Availability {
        if stage == Stage::Fragment { self.fragment } else { self.vertex }
    }
}

/// What a call gives.
pub(crate) struct Lowered {
    pub result: Value,
    /// The value for the [`Parameter::Out`], which the caller stores.
    pub written: Option<Value>,
}

/// A row of either table.
trait Family {
    fn name(&self) -> &'static str;

    /// Where at least one of its signatures exists.
    fn reach(&self) -> Reach;

    /// One more than the largest number of a signature.
    fn variants(&self) -> u16;

    /// The signature with this number, if there is one.
    fn overload(&'static self, variant: u16) -> Option<Overload>;
}

/// The signatures of some rows of both tables.
struct Overloads {
    functions: &'static [functions::Function],
    lookups: &'static [lookups::Lookup],
    /// The number of the next signature of the first row.
    variant: u16,
}

impl Overloads {
    fn named(name: &str) -> Self {
        Self { functions: rows_named(FUNCTIONS, name), lookups: rows_named(LOOKUPS, name), variant: 0 }
    }
}

/// The rows of one name stand together.
fn rows_named<Row: Family>(table: &'static [Row], name: &str) -> &'static [Row] {
    let rest = &table[table.iter().take_while(|row| row.name() != name).count()..];
    &rest[..rest.iter().take_while(|row| row.name() == name).count()]
}

fn next_of<Row: Family>(rows: &mut &'static [Row], variant: &mut u16) -> Option<Overload> {
    loop {
        let row = rows.first()?;
        while *variant < row.variants() {
            *variant += 1;
            if let Some(overload) = row.overload(*variant - 1) {
                return Some(overload);
            }
        }
        (*rows, *variant) = (&rows[1..], 0);
    }
}

impl Iterator for Overloads {
    type Item = Overload;

    fn next(&mut self) -> Option<Overload> {
        next_of(&mut self.functions, &mut self.variant).or_else(|| next_of(&mut self.lookups, &mut self.variant))
    }
}

/// The signatures of `name` that a shader may call.
pub(crate) fn overloads(name: &str, language: Language, stage: Stage) -> impl Iterator<Item = Overload> + use<> {
    Overloads::named(name).filter(move |overload| language.has(overload.reach.of(stage)))
}

/// Where a shader of `stage` has a function called `name`. Empty if nowhere.
pub(crate) fn availability(name: &str, stage: Stage) -> Availability {
    let Overloads { functions, lookups, .. } = Overloads::named(name);
    functions.iter().map(Family::reach).chain(lookups.iter().map(Family::reach)).map(|reach| reach.of(stage)).collect()
}

/// The name of every built-in function of any language.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    let mut previous = "";
    let all = FUNCTIONS.iter().map(Family::name).chain(LOOKUPS.iter().map(Family::name));
    all.filter(move |&name| core::mem::replace(&mut previous, name) != name)
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::In(ty) => BasicType::Plain(ty).fmt(f),
            Self::Constant(ty) => write!(f, "const {}", BasicType::Plain(ty)),
            Self::Out(ty) => write!(f, "out {}", BasicType::Plain(ty)),
            Self::Sampler(ty) => BasicType::Sampler(ty).fmt(f),
        }
    }
}

/// Its parameters, as in `(vec2, float)`.
impl fmt::Display for Overload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lead = "(";
        self.parameters
            .iter()
            .try_for_each(|parameter| write!(f, "{}{parameter}", core::mem::replace(&mut lead, ", ")))?;
        f.write_str(")")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Scratch;
    use crate::csir::{Builder, Global, Module, Name, Op, Space, Type};

    fn signatures(name: &str, version: u32, stage: Stage) -> Vec<String> {
        let language = Language::new(Availability::GLSL.version_numbered(version).unwrap());
        overloads(name, language, stage).map(|overload| overload.to_string()).collect()
    }

    #[test]
    fn the_rows_of_a_name_stand_together() {
        assert_eq!(names().count(), names().collect::<HashSet<_>>().len());
    }

    #[test]
    fn no_language_has_a_signature_twice() {
        for language in Availability::GLSL.versions().map(Language::new).chain([Language::SUBSET]) {
            for name in names() {
                let mut seen = HashSet::new();
                for overload in overloads(name, language, Stage::Fragment) {
                    assert!(seen.insert(overload.to_string()), "{name}{overload} in {language}");
                }
            }
        }
    }

    #[test]
    fn signatures_depend_on_version_and_stage() {
        assert_eq!(signatures("texture2D", 100, Stage::Vertex), ["(sampler2D, vec2)"]);
        assert_eq!(signatures("texture2D", 100, Stage::Fragment), ["(sampler2D, vec2)", "(sampler2D, vec2, float)"]);
        assert!(signatures("texture2D", 300, Stage::Fragment).is_empty());
        assert!(signatures("texture2DLod", 120, Stage::Fragment).is_empty());
        assert_eq!(signatures("abs", 120, Stage::Vertex).len(), 4);
        assert_eq!(signatures("abs", 130, Stage::Vertex).len(), 8);
        // As many as the ES 3.00 specification lists, with and without a bias.
        assert_eq!(signatures("texture", 300, Stage::Vertex).len(), 15);
        assert_eq!(signatures("texture", 300, Stage::Fragment).len(), 29);
    }

    /// The builder refuses ill-typed operands, so this checks every lowering against the IR's rules.
    #[test]
    fn every_signature_lowers_to_its_result_type() {
        let mut module = Module::new(Scratch::leaked(), Stage::Fragment);
        let mut builder = Builder::new(&mut module);
        for (name, overload) in names().flat_map(|name| Overloads::named(name).map(move |overload| (name, overload))) {
            for constant in [false, true] {
                let arguments: Vec<_> = overload
                    .parameters
                    .iter()
                    .filter_map(|&parameter| argument(&mut builder, parameter, constant))
                    .collect();
                let lowered = overload
                    .lower(&mut builder, &arguments)
                    .unwrap_or_else(|error| panic!("{name}{overload}: {error}"));
                assert_eq!(builder.type_of(lowered.result), overload.result, "{name}{overload}");
                if constant && overload.is_constant {
                    assert!(lowered.result.as_constant().is_some(), "{name}{overload}");
                }
            }
        }
    }

    fn argument(builder: &mut Builder, parameter: Parameter, constant: bool) -> Option<Value> {
        let (space, ty) = match parameter {
            Parameter::Out(_) => return None,
            Parameter::In(ty) if !constant => (Space::Private, ty),
            Parameter::In(ty) | Parameter::Constant(ty) => return Some(builder.filled(ty, 1).unwrap()),
            Parameter::Sampler(ty) => (Space::Handle, builder.intern_type(Type::Texture(ty)).unwrap()),
        };
        let global = builder.add_global(Global::new(Name::NONE, space, ty)).unwrap();
        Some(builder.build(Op::Load, &[global.into()]).unwrap())
    }
}
