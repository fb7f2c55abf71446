//! What the pure operations compute.
//!
//! This one evaluator serves the builder, constant expressions, the optimiser and the compute interpreter. Where the IR
//! leaves a result undefined, it gives the one that hardening defines: an integer divided by 0 gives 0 and leaves 0, a
//! shift counts modulo 32, an index is clamped, and a float that no integer can hold saturates.

mod algebra;
mod packing;
mod scalar;

use super::op::Rule;
use super::{Error, Module, Op, Scalar, Shape, TypeId, Value};
use crate::mem::List;

/// The words of the largest scalar, vector or matrix.
pub(crate) const LARGEST_NUMERIC: usize = 32;

/// A scalar, a vector or a matrix, as the words of a constant.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub shape: Shape,
    pub words: &'a [u32],
}

impl Operand<'_> {
    /// The bits of a component. A scalar has the same at every index.
    fn bits(self, index: usize) -> u64 {
        let index = if self.shape.is_scalar() { 0 } else { index };
        match self.shape.scalar {
            Scalar::Double => u64::from(self.words[2 * index]) | u64::from(self.words[2 * index + 1]) << 32,
            _ => self.words[index].into(),
        }
    }

    /// A component, as a float that holds any number exactly.
    fn real(self, index: usize) -> f64 {
        scalar::to_real(self.shape.scalar, self.bits(index))
    }

    fn len(self) -> usize {
        self.shape.components() as usize
    }
}

/// Takes the components of a result in order.
struct Output<'a>(core::slice::IterMut<'a, u32>);

impl Output<'_> {
    fn bits(&mut self, kind: Scalar, bits: u64) {
        for (half, word) in (0..kind.words()).zip(&mut self.0) {
            *word = (bits >> (32 * half)) as u32;
        }
    }

    fn real(&mut self, kind: Scalar, real: f64) {
        self.bits(kind, scalar::from_real(kind, real));
    }
}

/// Computes `op` on operands that fit it, and writes the words of its value, of type `result`, to the start of `out`.
///
/// It knows every pure operation on scalars, vectors and matrices but `Extract`, `Insert` and `Swizzle`, and gives
/// `None` for any other.
pub(crate) fn apply(op: Op, result: TypeId, operands: &[Operand], out: &mut [u32]) -> Option<()> {
    let (first, last) = (*operands.first()?, *operands.last()?);
    let kind = first.shape.scalar;
    let out = &mut Output(out.iter_mut());
    let bits_at = |index| [0, 1, 2].map(|position| operands.get(position).map_or(0, |operand| operand.bits(index)));
    let clamped_index = || last.real(0).clamp(0.0, (first.len() - 1) as f64) as usize;
    match (op, op.rule()) {
        (_, Rule::Componentwise(_) | Rule::Test(_)) => {
            for index in 0..first.len() {
                out.bits(result.shape()?.scalar, scalar::compute(op, kind, bits_at(index))?);
            }
        }
        (_, Rule::Pair) => {
            let pair = |index| scalar::compute_pair(op, kind, bits_at(index));
            (0..first.len()).for_each(|index| out.bits(kind, pair(index).0));
            (0..first.len()).for_each(|index| out.bits(Scalar::Uint, pair(index).1.into()));
        }
        (_, Rule::Algebra) => algebra::compute(op, operands, out),
        (_, Rule::Fixed(..)) => packing::compute(op, first, out)?,
        (Op::All, _) => out.bits(kind, first.words.iter().all(|&word| word != 0).into()),
        (Op::Any, _) => out.bits(kind, first.words.iter().any(|&word| word != 0).into()),
        (Op::Convert, _) => {
            let to = result.shape()?.scalar;
            (0..first.len()).for_each(|index| out.bits(to, scalar::convert(kind, to, first.bits(index))));
        }
        (Op::Bitcast | Op::Construct, _) => {
            operands.iter().flat_map(|part| part.words).for_each(|&word| out.bits(Scalar::Uint, word.into()));
        }
        (Op::Splat, _) => (0..result.shape()?.rows).for_each(|_| out.bits(kind, first.bits(0))),
        (Op::Select, _) => {
            for [condition, yes, no] in (0..last.len()).map(bits_at) {
                out.bits(last.shape.scalar, if condition != 0 { yes } else { no });
            }
        }
        (Op::ExtractDynamic, _) => out.bits(kind, first.bits(clamped_index())),
        (Op::InsertDynamic, _) => {
            (0..first.len()).for_each(|index| out.bits(kind, bits_at(index)[usize::from(index == clamped_index())]));
        }
        _ => return None,
    }
    Some(())
}

/// The constant that `op` gives, if it is pure and `operands`, which must fit it, are constants and literals.
pub(crate) fn evaluate(
    module: &mut Module,
    op: Op,
    result: TypeId,
    operands: &[Value],
) -> Result<Option<Value>, Error> {
    if !is_constant(operands) {
        return Ok(None);
    }
    let words_of = |value| module.words_of(value).unwrap_or_default();
    let mut words = List::new(module.scratch());
    match op {
        Op::Select if module.type_of(operands[0]) == TypeId::BOOL => {
            return Ok(Some(operands[if words_of(operands[0]) == [0] { 2 } else { 1 }]));
        }
        Op::Construct => operands.iter().try_for_each(|&part| words.extend_from_slice(words_of(part)))?,
        Op::Extract => {
            let start = module.word_offset(module.type_of(operands[0]), &operands[1..]) as usize;
            words.extend_from_slice(&words_of(operands[0])[start..][..module.word_count(result) as usize])?;
        }
        Op::Insert => {
            let (start, part) = (module.word_offset(result, &operands[2..]) as usize, words_of(operands[1]));
            words.extend_from_slice(words_of(operands[0]))?;
            words[start..][..part.len()].copy_from_slice(part);
        }
        Op::Swizzle => {
            let width = module.word_count(result) as usize / (operands.len() - 1);
            for component in operands.iter().filter_map(|operand| operand.as_literal()) {
                words.extend_from_slice(&words_of(operands[0])[component as usize * width..][..width])?;
            }
        }
        _ => return evaluate_numbers(module, op, result, operands),
    }
    module.constant(result, &words).map(Some)
}

fn evaluate_numbers(module: &mut Module, op: Op, result: TypeId, operands: &[Value]) -> Result<Option<Value>, Error> {
    let mut words = [0; LARGEST_NUMERIC];
    let applied = numbers(module, operands).and_then(|numbers| apply(op, result, &numbers, &mut words));
    applied.map(|()| module.constant(result, &words[..module.word_count(result) as usize])).transpose()
}

fn is_constant(operands: &[Value]) -> bool {
    !operands.is_empty() && operands.iter().all(|value| value.as_constant().is_some() || value.as_literal().is_some())
}

fn numbers<'a>(module: &'a Module, operands: &[Value]) -> Option<heapless::Vec<Operand<'a>, 3>> {
    let mut numbers = heapless::Vec::new();
    for &value in operands {
        numbers.push(Operand { shape: module.type_of(value).shape()?, words: module.words_of(value)? }).ok()?;
    }
    Some(numbers)
}

/// As [`evaluate`], but only where every GPU would give the same.
pub(super) fn fold(module: &mut Module, op: Op, result: TypeId, operands: &[Value]) -> Result<Option<Value>, Error> {
    if is_constant(operands) && is_exactly_defined(module, op, result, operands).unwrap_or(false) {
        evaluate(module, op, result, operands)
    } else {
        Ok(None)
    }
}

fn is_exactly_defined(module: &Module, op: Op, result: TypeId, operands: &[Value]) -> Option<bool> {
    if op.rule() == Rule::Bitcast
        || op.rule() == Rule::Composite && !matches!(op, Op::ExtractDynamic | Op::InsertDynamic)
    {
        return Some(true);
    }
    let numbers = numbers(module, operands)?;
    let (first, last) = (*numbers.first()?, *numbers.last()?);
    let (kind, to) = (first.shape.scalar, result.shape().map(|shape| shape.scalar));
    let defined_at = |index| {
        let (a, z) = (first.real(index), last.real(index));
        match op {
            Op::ExtractDynamic | Op::InsertDynamic => (0.0..first.len() as f64).contains(&z),
            Op::Convert => to.is_some_and(|to| scalar::converts_exactly(kind, to, a)),
            _ if kind.is_float() || to.is_some_and(Scalar::is_float) => false,
            Op::Divide | Op::Mod | Op::Rem => z != 0.0 && (a, z) != (i32::MIN.into(), -1.0),
            Op::ShiftLeft | Op::ShiftRight => (0.0..32.0).contains(&z),
            Op::Clamp => numbers[1].real(index) <= z,
            _ => true,
        }
    };
    Some((0..first.len()).all(defined_at))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::csir::{InstId, text};
    use crate::{Limits, Scratch};

    #[test]
    fn what_the_builder_leaves_has_a_value_here() {
        let cases = [
            ("(:divide (:ivec2 7 -2147483648) (:ivec2 0 -1))", "(:ivec2 0 -2147483648)"),
            ("(:mod (:int 7) (:int 0))", "(:int 0)"),
            ("(:shift-left (:uint 1) (:uint 33))", "(:uint 2)"),
            ("(:extract-dynamic (:vec2 1 2) (:int -5))", "(:float 1)"),
            ("(:convert :uvec2 (:vec2 -3 1e30))", "(:uvec2 0 4294967295)"),
            ("(:add (:float 16777216) (:float 1))", "(:float 16777216)"),
            ("(:mod (:vec2 -1 1) (:vec2 3 0.1))", "(:vec2 2 0)"),
            ("(:round (:vec3 0.5 1.5 -2.5))", "(:vec3 0 2 -2)"),
            ("(:smoothstep (:float 1) (:float 3) (:float 2))", "(:float 0.5)"),
            ("(:matrix-times-vector (:mat2x3 (1 2 3) (4 5 6)) (:vec2 1 10))", "(:vec3 41 52 63)"),
            ("(:vector-times-matrix (:vec3 1 10 100) (:mat2x3 (1 2 3) (4 5 6)))", "(:vec2 321 654)"),
            ("(:transpose (:mat2x3 (1 2 3) (4 5 6)))", "(:mat3x2 (1 4) (2 5) (3 6))"),
            ("(:inverse (:mat2 (1 2) (3 4)))", "(:mat2 (-2 1) (1.5 -0.5))"),
            ("(:determinant (:dmat4 (1 0 2 -1) (3 0 0 5) (2 1 4 -3) (1 0 5 0)))", "(:double 30)"),
            ("(:cross (:vec3 1 2 3) (:vec3 4 5 6))", "(:vec3 -3 6 -3)"),
            ("(:pack-snorm-4x8 (:vec4 -2 0 0.5 1))", "(:uint #x7f400081)"),
            ("(:unpack-half-2x16 (:uint #xc0003c00))", "(:vec2 1 -2)"),
        ];
        let scratch = Scratch::leaked();
        for (instruction, expected) in cases {
            let source = format!("(:module :vertex (:function f () :void {instruction} (:return {expected})))");
            let mut module = text::read(scratch, source.as_bytes(), &Limits::GENERAL).unwrap();
            let (inst, operands) = (*module.inst(InstId(0)), module.operands(InstId(0)).to_vec());
            let expected = module.operands(InstId(1))[0];
            assert_eq!(evaluate(&mut module, inst.op, inst.ty, &operands), Ok(Some(expected)), "{instruction}");
        }
    }
}
