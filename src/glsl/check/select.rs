//! The operators that skip an operand: `&&`, `||` and `?:`. Each is an `If` that gives a value.
//!
//! Whatever rule an operand breaks, the construct is opened and closed all the same.

use super::operand::Operand;
use super::operator::ARRAY_VALUES;
use super::types::Ty;
use super::{Checked, Checker, Fault, tolerate};
use crate::csir::{Op, TypeId, Value};
use crate::glsl::language::Availability;
use crate::glsl::tree::LogicalOperator;

impl Checker<'_, '_, '_> {
    /// Opens the block in which the right operand runs.
    pub(super) fn short_circuit(&mut self, operator: LogicalOperator, left: &Operand) -> Checked<Operand> {
        let condition = self.condition(left, operand_role(operator))?;
        if !self.has(Availability::EAGER_LOGIC) {
            self.branches.push(self.builder.begin_if(condition, TypeId::BOOL)?)?;
            if operator == LogicalOperator::Or {
                self.perform(Op::ExitIf, &[condition])?;
                self.builder.begin_else()?;
            }
        }
        Ok(self.computed(Ty::BOOL, condition, left.known))
    }

    pub(super) fn logical(&mut self, operator: LogicalOperator, left: &Operand, right: &Operand) -> Checked<Operand> {
        let (first, second) = (self.read(left)?, self.condition(right, operand_role(operator))?);
        let is_and = operator == LogicalOperator::And;
        let value = if self.has(Availability::EAGER_LOGIC) {
            self.compute(if is_and { Op::And } else { Op::Or }, TypeId::BOOL, &[first, second])?
        } else {
            self.perform(Op::ExitIf, &[second])?;
            if is_and {
                self.builder.begin_else()?;
                self.perform(Op::ExitIf, &[first])?;
            }
            self.end_branch(first, if is_and { [second, first] } else { [first, second] })?
        };
        right.checked_type()?;
        Ok(self.computed(Ty::BOOL, value, left.known.min(right.known)))
    }

    /// Closes the innermost branch and gives its value: a constant, if a constant `condition` chooses one of `arms`.
    fn end_branch(&mut self, condition: Value, arms: [Value; 2]) -> Checked<Value> {
        self.end_construct()?;
        let branch = self.branches.pop().ok_or(Fault::Reported)?;
        let chosen = self.truth_of(condition).map(|truth| arms[usize::from(!truth)]);
        Ok(chosen.filter(|chosen| chosen.as_constant().is_some()).unwrap_or(branch))
    }

    pub(super) fn select_condition(&mut self, operand: &Operand) -> Checked<Operand> {
        let condition = self.condition(operand, "the condition of '?:'")?;
        self.branches.push(self.builder.begin_if(condition, TypeId::VOID)?)?;
        let ty = if operand.ty == Ty::BOOL { Ty::BOOL } else { Ty::ERROR };
        Ok(self.computed(ty, condition, operand.known))
    }

    /// The first arm gives the `If` its type.
    pub(super) fn select_else(&mut self, first: &Operand) -> Checked<Operand> {
        let value = tolerate(self.read_arm(first))?;
        if let Some(Some(value)) = value {
            let ty = self.builder.type_of(value);
            self.builder.set_if_type(ty)?;
            self.perform(Op::ExitIf, &[value])?;
        }
        self.builder.begin_else()?;
        Ok(Operand { value: value.ok_or(Fault::Reported)?, place: None, ..*first })
    }

    fn read_arm(&mut self, arm: &Operand) -> Checked<Option<Value>> {
        if self.holds_samplers(arm.ty) {
            refuse!(self, arm.at, "'?:' cannot choose between samplers; use 'if'");
        }
        if arm.ty == Ty::VOID { Ok(None) } else { self.read(arm).map(Some) }
    }

    pub(super) fn select(&mut self, condition: &Operand, first: &Operand, second: &Operand) -> Checked<Operand> {
        let checked = tolerate(self.second_arm(first, second))?;
        let (Some(test), Some(a), Some((ty, Some(b)))) = (condition.value, first.value, checked) else {
            if let Some(a) = first.value {
                let stand_in = self.zero(self.builder.type_of(a))?;
                self.perform(Op::ExitIf, &[stand_in])?;
            }
            self.branches.pop();
            self.end_construct()?;
            return checked.map(|(ty, _)| Operand::empty(ty, self.at)).ok_or(Fault::Reported);
        };
        let (branch_type, result_type) = (self.builder.type_of(a), self.builder.type_of(b));
        // If the first arm turns out to need converting, the second travels as the bits of its type.
        let carried = if branch_type == result_type { b } else { self.compute(Op::Bitcast, branch_type, &[b])? };
        self.perform(Op::ExitIf, &[carried])?;
        let mut value = self.end_branch(test, [a, carried])?;
        if branch_type != result_type {
            let arms = [self.convert(value, ty)?, self.compute(Op::Bitcast, result_type, &[value])?];
            let test = self.widen(test, ty.shape().map_or(1, |shape| shape.rows))?;
            value = self.compute(Op::Select, result_type, &[test, arms[0], arms[1]])?;
        }
        condition.checked_type()?;
        Ok(self.computed(ty, value, condition.known.min(first.known).min(second.known)))
    }

    /// The type of the whole `?:`, and the second arm as that type.
    fn second_arm(&mut self, first: &Operand, second: &Operand) -> Checked<(Ty, Option<Value>)> {
        let (a, b) = (first.checked_type()?, second.checked_type()?);
        let value = self.read_arm(second)?;
        let ty = match (self.converts(b, a), self.converts(a, b)) {
            (true, _) => a,
            (_, true) => b,
            _ => {
                let (a, b) = (self.show(a), self.show(b));
                refuse!(self, "type mismatch: the arms of '?:' must have one type, not {a} and {b}")
            }
        };
        if ty.is_array() {
            self.require(ARRAY_VALUES, "choosing between arrays")?;
        }
        Ok((ty, value.map(|value| self.convert(value, ty)).transpose()?))
    }
}

fn operand_role(operator: LogicalOperator) -> &'static str {
    match operator {
        LogicalOperator::And => "an operand of '&&'",
        LogicalOperator::Or => "an operand of '||'",
    }
}
