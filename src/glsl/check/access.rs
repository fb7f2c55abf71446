//! Names, and the parts of what they name: members, swizzles and indexes.

use super::operand::{Known, Operand, Place, Swizzle};
use super::sampler::Samplers;
use super::scope::Meaning;
use super::types::{Base, Length, RecordId, Ty};
use super::variable::{Class, Home, VariableId};
use super::{Checked, Checker, predefined};
use crate::csir::{Op, Scalar, Shape, TypeId, Value};
use crate::glsl::Refused;
use crate::glsl::language::Availability;
use crate::glsl::spelling::Suggestion;
use crate::glsl::symbol::Symbol;

impl Checker<'_, '_, '_> {
    pub(super) fn name(&mut self, name: Symbol) -> Checked<Operand> {
        let id = self.find_variable(name)?;
        self.use_variable(id)
    }

    pub(super) fn find_variable(&mut self, name: Symbol) -> Checked<VariableId> {
        let text = self.text(name);
        match self.scopes.find(name) {
            Some(Meaning::Variable(id)) => Ok(id),
            Some(other) => refuse!(self, "'{text}' is {}, not a variable", other.noun()),
            None => {
                let Some(id) = self.predefined(text)? else { return Err(self.unknown(name, Self::no_variable)) };
                self.scopes.bind_globally(name, Meaning::Variable(id));
                Ok(id)
            }
        }
    }

    #[cold]
    fn no_variable(&mut self, name: Symbol) -> Refused {
        let name = self.text(name);
        if let Err(refused) = self.explain_absence(name) {
            return refused;
        }
        let declared = self.names_in_sight(|meaning| matches!(meaning, Meaning::Variable(_)));
        let sound = declared.filter(|&name| {
            !matches!(self.scopes.find(name), Some(Meaning::Variable(id)) if self.variable_at(id).ty.is_error())
        });
        let built_in = predefined::names(self.log.language, self.stage()).map(|name| -> &str { name });
        let suggestion = Suggestion::among(name, &mut sound.map(|name| self.text(name)).chain(built_in));
        self.log.error(self.at, format_args!("unknown identifier '{name}'{suggestion}"))
    }

    pub(super) fn use_variable(&mut self, id: VariableId) -> Checked<Operand> {
        self.variable_mut(id).used = true;
        let variable = *self.variable_at(id);
        let samplers = Samplers::starting_at(variable.first_handle);
        let mut operand =
            Operand { known: variable.known, samplers, variable: Some(id), ..Operand::empty(variable.ty, self.at) };
        match variable.home {
            Home::Nowhere => {}
            Home::Value(value) => operand.value = Some(value),
            Home::Whole(root) => operand.place = Some(Place::whole(root)),
            Home::Member(block, member) => {
                let member = self.builder.int(member.cast_signed())?;
                operand.place = Some(self.descend(Place::whole(block.into()), member)?);
            }
            Home::FragmentCoord(global) => operand.value = Some(self.integer_fragment_coord(global)?),
        }
        Ok(operand)
    }

    pub(super) fn field(&mut self, whole: &Operand, name: Symbol) -> Checked<Operand> {
        let ty = whole.checked_type()?;
        match (ty.record(), ty.shape()) {
            (Some(record), _) => self.member_of(whole, record, name),
            (_, Some(shape)) if shape.is_vector() || shape.is_scalar() && self.has(Availability::SCALAR_SWIZZLES) => {
                let swizzle = self.parse_swizzle(shape, self.text(name))?;
                self.swizzle(whole, swizzle)
            }
            _ => {
                let (name, shown) = (self.text(name), self.show(ty));
                let is_indexed = ty.is_array() || ty.shape().is_some_and(Shape::is_matrix);
                let advice = if is_indexed { "index it first" } else { "only vectors and structs have parts" };
                refuse!(self, "invalid swizzle or member '.{name}' of {shown}: {advice}")
            }
        }
    }

    fn member_of(&mut self, whole: &Operand, record: RecordId, name: Symbol) -> Checked<Operand> {
        let Some(field) = self.types.field(record, name) else {
            let (name, shown) = (self.text(name), self.show(whole.ty));
            let mut names = self.types.fields(record).iter().map(|field| self.text(field.name));
            let suggestion = Suggestion::among(name, &mut names);
            refuse!(self, "{shown} has no member '{name}'{suggestion}")
        };
        let samplers = whole.samplers.skip(field.first_sampler);
        let mut part = Operand { ty: field.ty, value: None, place: None, samplers, ..*whole };
        match (field.member, whole.place, whole.value) {
            (Some(member), Some(place), _) => {
                let member = self.builder.int(member.cast_signed())?;
                part.place = Some(self.descend(place, member)?);
            }
            (Some(member), None, Some(value)) => part.value = Some(self.extract(value, member)?),
            _ => {}
        }
        Ok(part)
    }

    fn parse_swizzle(&mut self, vector: Shape, letters: &str) -> Checked<Swizzle> {
        let set = ["xyzw", "rgba", "stpq"].into_iter().find(|set| letters.chars().all(|letter| set.contains(letter)));
        let Some(set) = set.filter(|_| letters.len() <= 4) else {
            refuse!(self, "invalid swizzle '.{letters}': it takes up to four letters from one of xyzw, rgba and stpq")
        };
        if set == "stpq" {
            self.require(Availability::GLSL, format_args!("invalid swizzle '.{letters}': the set 'stpq'"))?;
        }
        let present = &set[..vector.rows.into()];
        if !letters.chars().all(|letter| present.contains(letter)) {
            let shown = self.show(vector.into());
            refuse!(self, "invalid swizzle '.{letters}': {shown} has only '{present}'");
        }
        Ok(Swizzle::new(vector, letters.chars().filter_map(|letter| set.find(letter)).map(|lane| lane as u8)))
    }

    fn swizzle(&mut self, whole: &Operand, swizzle: Swizzle) -> Checked<Operand> {
        let ty = Ty::vector(swizzle.vector.scalar, swizzle.lanes().len() as u8);
        // Once a swizzle repeats a component, no swizzle of it is assignable.
        if let Some(place) = whole.place.filter(|place| !place.swizzle.is_some_and(|first| first.repeats())) {
            let swizzle = Some(place.swizzle.map_or(swizzle, |first| swizzle.after(first)));
            return Ok(Operand { ty, value: None, place: Some(Place { swizzle, ..place }), ..*whole });
        }
        let vector = self.read(whole)?;
        Ok(Operand { ty, value: Some(self.pick(vector, swizzle.vector, swizzle.lanes())?), place: None, ..*whole })
    }

    pub(super) fn length(&mut self, array: &Operand) -> Checked<Operand> {
        let shown = self.show(array.checked_type()?);
        let length = match (array.ty.length, array.ty.shape().filter(|_| self.has(Availability::ARB_420PACK))) {
            (Some(Length::Fixed(length)), _) => length,
            (_, Some(shape)) if shape.is_matrix() => shape.columns.into(),
            (_, Some(shape)) if shape.is_vector() => shape.rows.into(),
            _ => refuse!(self, "'.length()' needs an array with a size, not {shown}"),
        };
        let length = self.builder.int(length.cast_signed())?;
        Ok(self.computed(Ty::INT, length, Known::Now))
    }

    pub(super) fn index(&mut self, whole: &Operand, index: &Operand) -> Checked<Operand> {
        let (shown, shown_index) = (self.show(whole.checked_type()?), self.show(index.checked_type()?));
        let (part, count) = match whole.ty.shape() {
            Some(shape) if shape.is_matrix() => (Ty::vector(shape.scalar, shape.rows), shape.columns.into()),
            Some(shape) if shape.is_vector() => (Ty::vector(shape.scalar, 1), shape.rows.into()),
            _ if whole.ty.is_open() => (whole.ty.element(), self.room_in_open_array(whole)),
            _ if whole.ty.is_array() => (whole.ty.element(), whole.ty.count()),
            _ => refuse!(self, "{shown} cannot be indexed: only arrays, matrices and vectors can"),
        };
        if !index.ty.scalar().is_some_and(Scalar::is_integer) {
            refuse!(self, index.at, "type mismatch: an index must be an integer, not {shown_index}");
        }
        self.check_index_is_known(whole, index)?;
        let position = self.read(index)?;
        let mut indexed = match self.builder.integer_of(position) {
            Some(position) if !(0..count.into()).contains(&position) => {
                refuse!(self, index.at, "the index {position} is out of range: {shown} takes 0 to {}", count - 1)
            }
            Some(position) => self.index_by_constant(whole, part, position as u32)?,
            None => self.index_at_run_time(whole, part, position)?,
        };
        indexed.known = whole.known.min(index.known);
        Ok(indexed)
    }

    /// Refuses an index that is not constant where it must be.
    fn check_index_is_known(&mut self, whole: &Operand, index: &Operand) -> Checked<()> {
        if whole.ty.shape().is_some_and(Shape::is_matrix) {
            self.require(Availability::GLSL, "indexing a matrix")?;
        }
        let is_uniform = whole.variable.is_some_and(|id| self.variable_at(id).class == Class::Uniform);
        let loose_samplers = Availability::GLSL_110 | Availability::GLSL_120 | Availability::ES_100;
        let what = match whole.ty.base {
            _ if index.known == Known::Now => return Ok(()),
            _ if whole.ty.is_open() => "an array without a size",
            Base::Sampler(_) if !self.has(loose_samplers) => "an array of samplers",
            _ if is_uniform && self.types.is_block(whole.ty) => "an array of uniform blocks",
            _ if index.known == Known::AtRunTime => return self.require(Availability::GLSL, "a dynamic index"),
            _ => return Ok(()),
        };
        refuse!(self, index.at, "{what} can only be indexed by a constant expression")
    }

    fn index_by_constant(&mut self, whole: &Operand, part: Ty, position: u32) -> Checked<Operand> {
        if let Some(vector) = whole.ty.shape().filter(|shape| shape.is_vector()) {
            return self.swizzle(whole, Swizzle::new(vector, [position as u8].into_iter()));
        }
        let samplers = if whole.ty.is_open() { self.grow(whole, position + 1)? } else { whole.samplers };
        let samplers = samplers.skip(position * self.types.samplers(part));
        let mut indexed = Operand { ty: part, value: None, place: None, samplers, ..*whole };
        if let Some(place) = whole.place {
            let position = self.builder.int(position.cast_signed())?;
            indexed.place = Some(self.descend(place, position)?);
        } else if let Some(value) = whole.value {
            indexed.value = Some(self.extract(value, position)?);
        }
        Ok(indexed)
    }

    fn index_at_run_time(&mut self, whole: &Operand, part: Ty, mut position: Value) -> Checked<Operand> {
        let samplers = self.choose_samplers(whole, position)?;
        let mut indexed = Operand { ty: part, value: None, place: None, samplers, ..*whole };
        let place = match (whole.place, whole.value, part.scalar().filter(|_| !whole.ty.is_array())) {
            (Some(place), ..) if !place.swizzle.is_some_and(|swizzle| swizzle.repeats()) => place,
            (.., Some(component)) => {
                let operands = [self.read(whole)?, position];
                indexed.value = Some(self.compute(Op::ExtractDynamic, TypeId::scalar(component), &operands)?);
                return Ok(indexed);
            }
            (_, Some(value), _) => {
                indexed.variable = whole.variable.filter(|&id| self.variable_at(id).class == Class::Const);
                Place::whole(self.spill(value)?)
            }
            _ => return Ok(indexed),
        };
        if let Some(swizzle) = place.swizzle {
            let lanes: heapless::Vec<u32, 4> = swizzle.lanes().iter().map(|&lane| lane.into()).collect();
            let lanes = self.builder.constant(TypeId::vector(Scalar::Int, lanes.len() as u8), &lanes)?;
            position = self.compute(Op::ExtractDynamic, TypeId::INT, &[lanes, position])?;
        }
        indexed.place = Some(self.descend(place, position)?);
        Ok(indexed)
    }
}
