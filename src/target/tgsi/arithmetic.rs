//! Arithmetic, comparisons and conversions.

use super::NOT_HARDENED;
use super::body::{Body, shape_of};
use super::operand::Source;
use crate::csir::Scalar::{Float, Int, Uint};
use crate::csir::{Error, InstId, Op, Scalar, Value};

impl Body<'_, '_, '_> {
    pub fn arithmetic(&mut self, id: InstId) -> Result<Source, Error> {
        let (inst, operands) = (self.module.inst(id), self.module.operands(id));
        if let Some(sum) = self.multiply_add(inst.op, operands)? {
            return Ok(sum);
        }
        let mut sources = heapless::Vec::<Source, 3>::new();
        for &operand in operands {
            sources.push(self.source(operand)?).map_err(|_| NOT_HARDENED)?;
        }
        let scalar = shape_of(self.module.type_of(*operands.last().ok_or(NOT_HARDENED)?))?.scalar;
        match (inst.op, scalar, &sources[..]) {
            (Op::Negate, Float, &[x]) => Ok(-x),
            (Op::Subtract, Float, &[x, y]) => self.compute("ADD", &[x, -y]),
            (Op::Subtract, _, &[x, y]) => self.subtract_integers(x, y),
            // The host's `MOD` is unsigned.
            (Op::Rem, Int, &[x, y]) => {
                let quotient = self.step("IDIV", &[x, y])?;
                let multiple = self.step("UMUL", &[quotient, y])?;
                self.subtract_integers(x, multiple)
            }
            (Op::Dot, _, &[x, y]) => self.compute(["MUL", "DP2", "DP3", "DP4"][usize::from(x.width - 1)], &[x, y]),
            (Op::Greater, _, &[x, y]) => self.compute(lanewise_opcode(Op::Less, scalar)?, &[y, x]),
            (Op::LessEqual, _, &[x, y]) => self.compute(lanewise_opcode(Op::GreaterEqual, scalar)?, &[y, x]),
            (Op::Convert, _, &[x]) => self.compute(conversion_opcode(scalar, shape_of(inst.ty)?.scalar), &[x]),
            (op, _, sources) => match scalar_opcode(op) {
                Some(opcode) => self.lane_by_lane(opcode, sources),
                None => self.compute(lanewise_opcode(op, scalar)?, sources),
            },
        }
    }

    /// A sum or difference, if one of its terms is a product that was left to it.
    fn multiply_add(&mut self, op: Op, operands: &[Value]) -> Result<Option<Source>, Error> {
        let factors = |term: Value| match term.as_inst().filter(|&id| self.liveness.is_fused(id)) {
            Some(product) => <[Value; 2]>::try_from(self.module.operands(product)).ok(),
            None => None,
        };
        let &[left, right] = operands else { return Ok(None) };
        let ([x, y], addend, product_is_right) = match (factors(left), factors(right)) {
            (_, Some(factors)) => (factors, left, true),
            (Some(factors), None) => (factors, right, false),
            (None, None) => return Ok(None),
        };
        let mut sources = [self.source(x)?, self.source(y)?, self.source(addend)?];
        if op == Op::Subtract {
            let subtracted = &mut sources[if product_is_right { 0 } else { 2 }];
            *subtracted = -*subtracted;
        }
        self.compute("MAD", &sources).map(Some)
    }

    fn subtract_integers(&mut self, x: Source, y: Source) -> Result<Source, Error> {
        let negated = self.step("INEG", &[y])?;
        self.compute("UADD", &[x, negated])
    }

    fn lane_by_lane(&mut self, opcode: &str, sources: &[Source]) -> Result<Source, Error> {
        let (register, width) = (self.result_register()?, self.result_width()?);
        for lane in 0..width {
            let spread: heapless::Vec<Source, 3> = sources.iter().map(|source| source.spread(lane)).collect();
            self.emit(opcode, register.lane(lane), &spread)?;
        }
        Ok(register.source(width))
    }
}

fn conversion_opcode(from: Scalar, to: Scalar) -> &'static str {
    match (from, to) {
        (Float, Int) => "F2I",
        (Float, Uint) => "F2U",
        (Int, Float) => "I2F",
        (Uint, Float) => "U2F",
        _ => "MOV",
    }
}

/// The opcodes that TGSI defines on lane x alone.
fn scalar_opcode(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::Sqrt => "SQRT",
        Op::InverseSqrt => "RSQ",
        Op::Exp2 => "EX2",
        Op::Log2 => "LG2",
        Op::Sin => "SIN",
        Op::Cos => "COS",
        Op::Power => "POW",
        _ => return None,
    })
}

/// The opcode that does `op` in every lane. The host gets `NOT` and `INEG` right only under a mask that starts at x
/// and has no gap, as every value's has.
fn lanewise_opcode(op: Op, scalar: Scalar) -> Result<&'static str, Error> {
    let [float, int, uint] = match op {
        Op::Add => ["ADD", "UADD", "UADD"],
        Op::Multiply => ["MUL", "UMUL", "UMUL"],
        Op::Divide => ["DIV", "IDIV", "UDIV"],
        Op::Abs => ["ABS", "IABS", "MOV"],
        Op::Min => ["MIN", "IMIN", "UMIN"],
        Op::Max => ["MAX", "IMAX", "UMAX"],
        Op::Sign => ["SSG", "ISSG", "ISSG"],
        Op::Equal => ["FSEQ", "USEQ", "USEQ"],
        Op::NotEqual => ["FSNE", "USNE", "USNE"],
        Op::Less => ["FSLT", "ISLT", "USLT"],
        Op::GreaterEqual => ["FSGE", "ISGE", "USGE"],
        Op::ShiftRight => return Ok(if scalar == Int { "ISHR" } else { "USHR" }),
        Op::ShiftLeft => ["SHL"; 3],
        Op::Rem if scalar == Uint => ["UMOD"; 3],
        Op::Negate => ["INEG"; 3],
        Op::Floor => ["FLR"; 3],
        Op::Ceiling => ["CEIL"; 3],
        Op::Truncate => ["TRUNC"; 3],
        Op::Round => ["ROUND"; 3],
        Op::Dfdx => ["DDX"; 3],
        Op::Dfdy => ["DDY"; 3],
        Op::And | Op::Logand => ["AND"; 3],
        Op::Or | Op::Logior => ["OR"; 3],
        Op::Logxor => ["XOR"; 3],
        Op::Not | Op::Lognot => ["NOT"; 3],
        Op::Select => ["UCMP"; 3],
        _ => return Err(NOT_HARDENED),
    };
    Ok(match scalar {
        Float => float,
        Int => int,
        _ => uint,
    })
}
