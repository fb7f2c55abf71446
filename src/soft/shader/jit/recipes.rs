//! The instructions for each operation. They give the bits that the interpreter gives.
//!
//! The target may be an operand too, so only a recipe's last instructions write it.

use crate::soft::shader::alu::Alu;
use crate::soft::simd::RowId;
use crate::soft::simd::encoder::{Constant, Fused, Operand, Operation, PARTS, Register, Term, Writer};

/// How many rows fit in the registers, beside the three below and the writer's own.
pub(super) const BANKS: usize = 12 / PARTS;

const SCRATCH: Register = Register::new(12);
/// For the prepared words among the operands.
const WORDS: [Register; 2] = [Register::new(13), Register::new(14)];
/// Only an operation with three operands has two words.
const SPARE: Register = WORDS[1];

/// Where a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Bank(usize),
    Row(RowId),
    Word(u32),
    Constant(u32),
}

impl Home {
    /// A word is in the register `spread`.
    fn part(self, part: u8, spread: Register) -> Operand {
        match self {
            Self::Bank(bank) => register(bank, part).into(),
            Self::Row(row) => Operand::Row(row, part),
            Self::Word(_) => spread.into(),
            Self::Constant(word) => Operand::Constant(Constant::All(word)),
        }
    }
}

pub(super) fn register(bank: usize, part: u8) -> Register {
    Register::new(bank * PARTS + usize::from(part))
}

/// A register that has a lane if any part of `mask` has.
pub(super) fn union(writer: &mut Writer, mask: Home) -> Register {
    for part in 1..PARTS as u8 {
        let so_far = if part == 1 { mask.part(0, SCRATCH) } else { SCRATCH.into() };
        writer.binary(Operation::OR, SCRATCH, so_far, mask.part(part, SCRATCH));
    }
    SCRATCH
}

/// Gives each register of `bank` its part of the result.
pub(super) fn compute(writer: &mut Writer, alu: Alu, bank: usize, homes: [Option<Home>; 3]) {
    let (mut spread, mut words) = ([SCRATCH; 3], WORDS.into_iter());
    for (register, home) in spread.iter_mut().zip(homes) {
        if let Some(Home::Word(word)) = home {
            *register = words.next().unwrap_or(SCRATCH);
            writer.spread(*register, word);
        }
    }
    let mut conditioned = None;
    for part in 0..PARTS as u8 {
        let [a, mut b, c] = [0, 1, 2].map(|at| homes[at].map_or(SCRATCH.into(), |home| home.part(part, spread[at])));
        if let Operand::Constant(Constant::All(word)) = b {
            b = if alu.is_shift() { Operand::Constant(Constant::First(word)) } else { b };
        } else if let Some((operation, constant)) = conditioning(alu) {
            let register = if b == WORDS[0].into() { WORDS[0] } else { SCRATCH };
            if conditioned.replace(register) != Some(WORDS[0]) {
                writer.binary(operation, register, b, constant);
            }
            b = register.into();
        }
        one_part(writer, alu, register(bank, part), [a, b, c]);
    }
}

/// What must first be done to the second operand. For a word, once is enough, and a constant needs none of it.
fn conditioning(alu: Alu) -> Option<(Operation, Operand)> {
    match alu {
        Alu::Min => Some((Operation::MIN, float(f32::INFINITY))),
        Alu::Max => Some((Operation::MAX, float(f32::NEG_INFINITY))),
        _ if alu.is_shift() => Some((Operation::AND, Operand::Constant(Constant::First(u32::MAX)))),
        _ => None,
    }
}

fn one_part(writer: &mut Writer, alu: Alu, target: Register, [a, b, c]: [Operand; 3]) {
    let (avx2, scratch, spare) = (writer.encoding().is_avx2(), SCRATCH.into(), SPARE.into());
    let plain = match alu {
        Alu::Add => Operation::ADD,
        Alu::Sub => Operation::SUB,
        Alu::Mul => Operation::MUL,
        Alu::Div => Operation::DIV,
        Alu::Min => Operation::MIN,
        Alu::Max => Operation::MAX,
        Alu::Less => Operation::LESS,
        Alu::LessEqual => Operation::LESS_EQUAL,
        Alu::Equal => Operation::EQUAL,
        Alu::And => Operation::AND,
        Alu::Or => Operation::OR,
        Alu::Xor => Operation::XOR,
        Alu::NotAnd => Operation::NOT_AND,
        Alu::IntAdd => Operation::INT_ADD,
        Alu::IntSub => Operation::INT_SUB,
        Alu::IntEqual => Operation::INT_EQUAL,
        Alu::ShiftLeft => Operation::SHIFT_LEFT,
        Alu::ShiftRight => Operation::SHIFT_RIGHT,
        Alu::ShiftRightSigned => Operation::SHIFT_RIGHT_SIGNED,
        Alu::IntMul if avx2 => Operation::INT_MUL,
        Alu::IntMin if avx2 => Operation::INT_MIN,
        Alu::IntMax if avx2 => Operation::INT_MAX,
        Alu::IntLess => return writer.binary(Operation::INT_GREATER, target, b, a),
        Alu::Copy => return writer.copy(target, a),
        Alu::Sqrt => return writer.unary(Operation::SQRT, target, a),
        Alu::ToInt => return writer.unary(Operation::TO_INT, target, a),
        Alu::ToFloat => return writer.unary(Operation::TO_FLOAT, target, a),
        Alu::MulAdd => return multiply_and(writer, Fused::Add, target, [a, b, c]),
        Alu::MulSub => return multiply_and(writer, Fused::Subtract, target, [a, b, c]),
        Alu::NegMulAdd => return multiply_and(writer, Fused::SubtractFrom, target, [a, b, c]),
        Alu::Select => return select(writer, target, [a, b, c]),
        Alu::Floor => return floor(writer, target, a),
        Alu::Round => return round(writer, target, a),
        Alu::IntMul => return multiply_integers(writer, target, a, b),
        Alu::Dfdx => return difference(writer, target, a, [0b11_11_01_01, 0b10_10_00_00]),
        Alu::Dfdy => return difference(writer, target, a, [0b11_10_11_10, 0b01_00_01_00]),
        Alu::Fract => {
            floor(writer, SCRATCH, a);
            return writer.binary(Operation::SUB, target, a, scratch);
        }
        Alu::InverseSqrt => {
            writer.unary(Operation::SQRT, SCRATCH, a);
            return writer.binary(Operation::DIV, target, float(1.0), scratch);
        }
        Alu::IntMin | Alu::IntMax => {
            writer.binary(Operation::INT_GREATER, SPARE, a, b);
            return select(writer, target, if alu == Alu::IntMin { [spare, b, a] } else { [spare, a, b] });
        }
    };
    writer.binary(plain, target, a, b);
}

fn float(value: f32) -> Operand {
    Operand::Constant(Constant::All(value.to_bits()))
}

/// `operand`, or a copy of it in `room`.
fn in_register(writer: &mut Writer, operand: Operand, room: Register) -> Register {
    let register = if let Operand::Register(register) = operand { register } else { room };
    writer.copy(register, operand);
    register
}

fn multiply_and(writer: &mut Writer, kind: Fused, target: Register, [mut a, mut b, c]: [Operand; 3]) {
    let (own, is_register) = (target.into(), |operand| matches!(operand, Operand::Register(_)));
    if !writer.encoding().is_avx2() {
        let product = if c == own || matches!(kind, Fused::SubtractFrom) { SCRATCH } else { target };
        writer.binary(Operation::MUL, product, a, b);
        return match kind {
            Fused::Add => writer.binary(Operation::ADD, target, product.into(), c),
            Fused::Subtract => writer.binary(Operation::SUB, target, product.into(), c),
            Fused::SubtractFrom => writer.binary(Operation::SUB, target, c, product.into()),
        };
    }
    if b == own || a != own && !is_register(a) {
        (a, b) = (b, a);
    }
    if a != own {
        writer.copy(target, c);
        let first = in_register(writer, a, SCRATCH);
        writer.fused(kind, Term::Target, target, first, if a == b { first.into() } else { b });
    } else if let Operand::Register(term) = c {
        writer.fused(kind, Term::Second, target, term, b);
    } else {
        let factor = in_register(writer, b, SCRATCH);
        writer.fused(kind, Term::Last, target, factor, c);
    }
}

fn select(writer: &mut Writer, target: Register, [mask, yes, no]: [Operand; 3]) {
    if writer.encoding().is_avx2() {
        let (mask, no) = (in_register(writer, mask, SCRATCH), in_register(writer, no, Writer::RESERVED));
        return writer.blend(target, mask, yes, no);
    }
    writer.binary(Operation::XOR, SCRATCH, yes, no);
    writer.binary(Operation::AND, SCRATCH, SCRATCH.into(), mask);
    writer.binary(Operation::XOR, target, no, SCRATCH.into());
}

fn floor(writer: &mut Writer, target: Register, a: Operand) {
    if writer.encoding().is_avx2() {
        return writer.unary(Operation::FLOOR, target, a);
    }
    let (scratch, spare, one) = (SCRATCH.into(), SPARE.into(), float(1.0));
    writer.unary(Operation::TO_INT, SCRATCH, a);
    writer.unary(Operation::TO_FLOAT, SCRATCH, scratch);
    writer.binary(Operation::LESS, SPARE, a, scratch);
    writer.binary(Operation::AND, SPARE, spare, one);
    writer.binary(Operation::SUB, SCRATCH, scratch, spare);
    writer.binary(Operation::SUB, SPARE, a, one);
    writer.binary(Operation::MAX, SCRATCH, scratch, spare);
    writer.binary(Operation::MIN, target, scratch, a);
}

fn round(writer: &mut Writer, target: Register, a: Operand) {
    if writer.encoding().is_avx2() {
        return writer.unary(Operation::ROUND, target, a);
    }
    let (scratch, spare, whole) = (SCRATCH.into(), SPARE.into(), float(8_388_608.0));
    writer.binary(Operation::AND, SCRATCH, a, Operand::Constant(Constant::All(i32::MAX.cast_unsigned())));
    writer.binary(Operation::LESS, SCRATCH, scratch, whole);
    writer.binary(Operation::AND, SPARE, a, float(-0.0));
    writer.binary(Operation::OR, SPARE, spare, whole);
    writer.binary(Operation::AND, SCRATCH, scratch, spare);
    writer.binary(Operation::ADD, target, a, scratch);
    writer.binary(Operation::SUB, target, target.into(), scratch);
}

fn multiply_integers(writer: &mut Writer, target: Register, a: Operand, b: Operand) {
    const ODD_LANES: Operation = Operation::permute(0b11_11_01_01);
    writer.unary(ODD_LANES, SCRATCH, a);
    writer.unary(ODD_LANES, SPARE, b);
    writer.binary(Operation::WIDE_MUL, SCRATCH, SCRATCH.into(), SPARE.into());
    writer.binary(Operation::WIDE_MUL, target, a, b);
    writer.binary(Operation::shuffle(0b10_00_10_00), target, target.into(), SCRATCH.into());
    writer.unary(Operation::permute(0b11_01_10_00), target, target.into());
}

/// The lanes of `a` that the first `picks` choose, less those that the second do.
fn difference(writer: &mut Writer, target: Register, a: Operand, picks: [u8; 2]) {
    writer.unary(Operation::permute(picks[1]), SCRATCH, a);
    writer.unary(Operation::permute(picks[0]), target, a);
    writer.binary(Operation::SUB, target, target.into(), SCRATCH.into());
}
