//! The integer expressions of `#if`, `#elif` and `#line`.

use super::{Lexeme, LexemeKind, Preprocessor};
use crate::glsl::literal;
use crate::glsl::log::Stop;
use crate::glsl::punctuation::{Infix, Precedence, Punctuation};
use crate::glsl::source::Location;
use crate::glsl::symbol::Symbol;
use crate::glsl::tree::{BinaryOperator, LogicalOperator, UnaryOperator};
use crate::mem::List;

/// A fault is a value, since it is no error on the side of `&&` or `||` that does not count.
type Number = Result<i64, Fault>;

#[derive(Clone, Copy)]
enum Fault {
    Undefined(Symbol, Location),
    DivisionByZero(Location),
}

/// An operator that waits for its right operand.
#[derive(Clone, Copy)]
enum Waiting {
    Parenthesis,
    Prefix(UnaryOperator),
    Infix { left: Number, operator: Infix, precedence: Precedence, at: Location },
}

impl Preprocessor<'_, '_, '_> {
    /// Reads an expression for as long as it goes on.
    pub(super) fn evaluate(&mut self) -> Result<i64, Stop> {
        let mut waiting = List::new(self.scratch);
        let mut value = self.operand(&mut waiting)?;
        loop {
            let next = self.next_expanded()?;
            let infix = infix_of(next.kind);
            value = reduce(&mut waiting, value, infix.map_or(Precedence::Sequence, |(_, precedence)| precedence));
            if let Some((operator, precedence)) = infix {
                waiting.push(Waiting::Infix { left: value, operator, precedence, at: next.at })?;
                value = self.operand(&mut waiting)?;
            } else if waiting.pop().is_none() {
                self.put_back(next)?;
                return value.map_err(|fault| self.report(fault));
            } else if next.kind != LexemeKind::Punctuation(Punctuation::RightParen) {
                return Err(self.unexpected(next, "an operator or ')'"));
            }
        }
    }

    /// Reads up to the next number, and leaves what comes before it `waiting`.
    fn operand(&mut self, waiting: &mut List<Waiting>) -> Result<Number, Stop> {
        loop {
            let next = self.next_expanded()?;
            self.spend(1, next.at)?;
            let prefix = match next.kind {
                LexemeKind::Word(word) if self.symbols.bytes(word) == b"defined" => return self.defined().map(Ok),
                LexemeKind::Word(word) if self.log.language.is_es() => return Ok(Err(Fault::Undefined(word, next.at))),
                LexemeKind::Word(_) => return Ok(Ok(0)),
                LexemeKind::Number(digits) => {
                    self.spend(self.symbols.bytes(digits).len(), next.at)?;
                    match literal::integer(self.symbols.text(digits)) {
                        Some(integer) => return Ok(Ok(integer.value as i64)),
                        None => None,
                    }
                }
                LexemeKind::Punctuation(Punctuation::LeftParen) => Some(Waiting::Parenthesis),
                LexemeKind::Punctuation(Punctuation::PlusPlus | Punctuation::MinusMinus) => None,
                LexemeKind::Punctuation(punctuation) => punctuation.prefix().map(Waiting::Prefix),
                _ => None,
            };
            waiting.push(prefix.ok_or_else(|| self.unexpected(next, "an integer expression"))?)?;
        }
    }

    fn defined(&mut self) -> Result<i64, Stop> {
        let name = match self.next_unexpanded()? {
            Lexeme { kind: LexemeKind::Word(name), .. } => name,
            Lexeme { kind: LexemeKind::Punctuation(Punctuation::LeftParen), .. } => {
                let (name, _) = self.expect_word("a macro name")?;
                self.expect(LexemeKind::Punctuation(Punctuation::RightParen), "')'")?;
                name
            }
            found => return Err(self.unexpected(found, "a macro name")),
        };
        Ok(self.macros.find(name).is_some().into())
    }

    fn report(&mut self, fault: Fault) -> Stop {
        match fault {
            Fault::DivisionByZero(at) => self.error(at, format_args!("division by zero")),
            Fault::Undefined(name, at) => {
                let name = self.symbols.text(name);
                self.log.error(at, format_args!("'{name}' is not a macro: GLSL ES needs 'defined({name})' here")).into()
            }
        }
    }
}

/// The operators of GLSL that the preprocessor has too.
fn infix_of(kind: LexemeKind) -> Option<(Infix, Precedence)> {
    let LexemeKind::Punctuation(punctuation) = kind else { return None };
    punctuation
        .infix()
        .filter(|&(_, precedence)| precedence > Precedence::Selection && precedence != Precedence::LogicalXor)
}

/// Applies to `value` the waiting operators that bind at least as tightly as `floor`, up to a parenthesis.
fn reduce(waiting: &mut List<Waiting>, mut value: Number, floor: Precedence) -> Number {
    loop {
        value = match waiting.last().copied() {
            Some(Waiting::Prefix(operator)) => value.map(|operand| match operator {
                UnaryOperator::Minus => operand.wrapping_neg(),
                UnaryOperator::Not => (operand == 0).into(),
                UnaryOperator::Complement => !operand,
                _ => operand,
            }),
            Some(Waiting::Infix { left, operator, precedence, at }) if precedence >= floor => {
                left.and_then(|left| match operator {
                    Infix::Logical(LogicalOperator::And) if left == 0 => Ok(0),
                    Infix::Logical(LogicalOperator::Or) if left != 0 => Ok(1),
                    Infix::Binary(operator) => apply(operator, left, value?).ok_or(Fault::DivisionByZero(at)),
                    _ => Ok((value? != 0).into()),
                })
            }
            _ => return value,
        };
        waiting.pop();
    }
}

/// `None` for a division by zero.
fn apply(operator: BinaryOperator, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        BinaryOperator::Divide | BinaryOperator::Remainder if right == 0 => return None,
        BinaryOperator::Add => left.wrapping_add(right),
        BinaryOperator::Subtract => left.wrapping_sub(right),
        BinaryOperator::Multiply => left.wrapping_mul(right),
        BinaryOperator::Divide => left.wrapping_div(right),
        BinaryOperator::Remainder => left.wrapping_rem(right),
        BinaryOperator::ShiftLeft => left.wrapping_shl(right as u32),
        BinaryOperator::ShiftRight => left.wrapping_shr(right as u32),
        BinaryOperator::BitAnd => left & right,
        BinaryOperator::BitOr => left | right,
        BinaryOperator::BitXor => left ^ right,
        BinaryOperator::LogicalXor => ((left != 0) != (right != 0)).into(),
        BinaryOperator::Less => (left < right).into(),
        BinaryOperator::LessEqual => (left <= right).into(),
        BinaryOperator::Greater => (left > right).into(),
        BinaryOperator::GreaterEqual => (left >= right).into(),
        BinaryOperator::Equal => (left == right).into(),
        BinaryOperator::NotEqual => (left != right).into(),
    })
}
