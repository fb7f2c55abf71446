//! CSIR's arithmetic in the few operations of version 1, where integers and booleans are floats.

use super::assembler::{Assembler, Operand, reading};
use crate::csir::{Op, Scalar};
use crate::target::Error;
use crate::target::csi::v1::wire::{Comparison, Instruction, Opcode};

/// A quotient by way of a reciprocal may fall just short of a whole number. This lifts it, for dividends below 2^20.
const QUOTIENT_LIFT: f32 = 1.0 + 4.0 * f32::EPSILON;

impl Assembler<'_> {
    /// Computes `op` on `sources` of the kind `scalar`.
    pub fn arithmetic(&mut self, op: Op, scalar: Scalar, sources: &[Operand]) -> Result<Operand, Error> {
        match (op, sources) {
            (Op::Negate, &[x]) => self.with_number(Opcode::Mul, x, -1.0),
            (Op::Not, &[x]) => self.splat(1.0, x).and_then(|one| self.apply(Opcode::Sub, &[one, x])),
            (Op::Divide, &[x, y]) => self.divide(scalar, x, y),
            (Op::Rem, &[x, y]) => {
                let multiple = self.divide(scalar, x, y).and_then(|times| self.apply(Opcode::Mul, &[times, y]))?;
                self.apply(Opcode::Sub, &[x, multiple])
            }
            (Op::Sqrt, &[x]) => self.apply(Opcode::Rsq, &[x]).and_then(|inverse| self.apply(Opcode::Rcp, &[inverse])),
            (Op::Exp2, &[x]) => self.splat(2.0, x).and_then(|two| self.apply(Opcode::Pow, &[two, x])),
            (Op::Floor, &[x]) => self.round_away(x, Comparison::Less, Opcode::Sub),
            (Op::Ceiling, &[x]) => self.round_away(x, Comparison::Greater, Opcode::Add),
            (Op::Sign, &[x]) => {
                let zero = self.splat(0.0, x)?;
                let sides = [self.compare(Comparison::Greater, x, zero)?, self.compare(Comparison::Less, x, zero)?];
                self.apply(Opcode::Sub, &sides)
            }
            (Op::Dot, &[x, _]) if x.width == 2 => {
                let products = self.apply(Opcode::Mul, sources)?;
                let terms = [self.lane(products, 0)?, self.lane(products, 1)?];
                self.apply(Opcode::Add, &terms)
            }
            (Op::Dot, &[x, _]) => self.compute(1, Instruction { aux: x.width.into(), ..reading(Opcode::Dot, sources) }),
            (Op::Select, &[condition, chosen, otherwise]) => self.select(condition, chosen, otherwise),
            (_, &[x, y]) if let Some(comparison) = Comparison::of(op) => self.compare(comparison, x, y),
            _ => self.apply(opcode_for(op)?, sources),
        }
    }

    fn with_number(&mut self, opcode: Opcode, x: Operand, number: f32) -> Result<Operand, Error> {
        self.splat(number, x).and_then(|number| self.apply(opcode, &[x, number]))
    }

    fn divide(&mut self, scalar: Scalar, x: Operand, y: Operand) -> Result<Operand, Error> {
        let quotient = self.apply(Opcode::Rcp, &[y]).and_then(|inverse| self.apply(Opcode::Mul, &[x, inverse]))?;
        if scalar.is_float() {
            return Ok(quotient);
        }
        self.with_number(Opcode::Mul, quotient, QUOTIENT_LIFT).and_then(|lifted| self.apply(Opcode::Trunc, &[lifted]))
    }

    /// Truncates, and takes one `step` where `x` lies on that `side` of the result.
    fn round_away(&mut self, x: Operand, side: Comparison, step: Opcode) -> Result<Operand, Error> {
        let whole = self.apply(Opcode::Trunc, &[x])?;
        self.compare(side, x, whole).and_then(|is_beyond| self.apply(step, &[whole, is_beyond]))
    }

    /// By branching, since a product with 0 would let an infinity through. One condition may serve every lane.
    fn select(&mut self, condition: Operand, chosen: Operand, otherwise: Operand) -> Result<Operand, Error> {
        let result = self.temporary(chosen.width).and_then(|result| self.copy(result, otherwise))?;
        for lane in 0..condition.width {
            self.lane(condition, lane).and_then(|holds| self.push(reading(Opcode::If, &[holds])))?;
            match condition.width {
                1 => self.copy(result, chosen).map(drop)?,
                _ => self.set_lane(result, lane, chosen, lane)?,
            }
            self.push(Instruction::new(Opcode::EndIf))?;
        }
        Ok(result)
    }
}

fn opcode_for(op: Op) -> Result<Opcode, Error> {
    let missing = |what| Err(Error::Inexpressible(what));
    Ok(match op {
        Op::Add => Opcode::Add,
        Op::Subtract => Opcode::Sub,
        Op::Multiply | Op::And => Opcode::Mul,
        Op::Max | Op::Or => Opcode::Max,
        Op::Min => Opcode::Min,
        Op::Abs => Opcode::Abs,
        Op::InverseSqrt => Opcode::Rsq,
        Op::Sin => Opcode::Sin,
        Op::Cos => Opcode::Cos,
        Op::Power => Opcode::Pow,
        Op::Truncate => Opcode::Trunc,
        Op::Round => return missing("rounding to the nearest"),
        Op::Log2 => return missing("logarithms"),
        Op::Dfdx | Op::Dfdy => return missing("derivatives"),
        _ => return missing("operations on the bits of a number"),
    })
}
