//! The temporaries of a file, as CSIR values.
//!
//! Each lane is followed by itself, so moves and swizzles cost no instruction. Only a temporary whose contents
//! depend on a branch becomes a variable.

use crate::csir::{Builder, Error, Op, Scalar, TypeId, Value};
use crate::mem::List;
use crate::target::csi::v1::wire::{File, Opcode};
use crate::target::csi::v1::{MOST_NESTING, MOST_TEMPORARIES};

/// What one lane holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lane {
    /// A component of a vector, or a scalar as its component 0.
    Of(Value, u8),
    /// A lane of an input or a uniform that lies beyond the type that the file hints at.
    BeyondHint,
}

pub(super) type Lanes = heapless::Vec<Lane, 4, u8>;

#[derive(Clone, Copy)]
enum Temporary {
    Known([Lane; 4]),
    Variable(Value),
}

pub(super) struct Temporaries<'s> {
    temporaries: List<'s, Temporary>,
    pub zero: Lane,
    /// Whether a value was made of a [`Lane::BeyondHint`], which makes the result wrong.
    pub hints_mislead: bool,
}

impl<'s> Temporaries<'s> {
    /// All zero.
    #[inline(never)]
    pub fn new(file: &File, builder: &mut Builder<'_, 's>) -> Result<Self, Error> {
        let (zero, zeros) = (Lane::Of(builder.float(0.0)?, 0), builder.filled(TypeId::VEC4, 0)?);
        let mut temporaries = List::filled(builder.scratch(), file.temporaries, Temporary::Known([zero; 4]))?;
        let variables = depend_on_branches(file);
        for (_, temporary) in temporaries.iter_mut().enumerate().filter(|(index, _)| variables >> index & 1 != 0) {
            let variable = builder.build_typed(Op::Var, TypeId::VEC4, &[])?;
            builder.build(Op::Store, &[variable, zeros])?;
            *temporary = Temporary::Variable(variable);
        }
        Ok(Self { temporaries, zero, hints_mislead: false })
    }

    pub fn read(&self, builder: &mut Builder, index: i16) -> Result<[Lane; 4], Error> {
        match self.temporaries[index as usize] {
            Temporary::Known(lanes) => Ok(lanes),
            Temporary::Variable(variable) => {
                let loaded = builder.build(Op::Load, &[variable])?;
                Ok([0, 1, 2, 3].map(|component| Lane::Of(loaded, component)))
            }
        }
    }

    /// Replaces the lanes from `first` on with `written`, and keeps the others.
    pub fn write(&mut self, builder: &mut Builder, index: i16, first: usize, written: &[Lane]) -> Result<(), Error> {
        let mut lanes = if written.len() == 4 { [self.zero; 4] } else { self.read(builder, index)? };
        lanes[first..][..written.len()].copy_from_slice(written);
        match self.temporaries[index as usize] {
            Temporary::Known(_) => self.temporaries[index as usize] = Temporary::Known(lanes),
            Temporary::Variable(variable) => {
                let value = self.join(builder, &lanes)?;
                builder.build(Op::Store, &[variable, value])?;
            }
        }
        Ok(())
    }

    /// The scalar or vector of one to four `lanes`.
    pub fn join(&mut self, builder: &mut Builder, lanes: &[Lane]) -> Result<Value, Error> {
        let mut runs = heapless::Vec::<Value, 4, u8>::new();
        for run in lanes.chunk_by(|a, b| matches!((a, b), (Lane::Of(a, _), Lane::Of(b, _)) if a == b)) {
            runs.extend([self.join_run(builder, run)?]);
        }
        match runs[..] {
            [only] => Ok(only),
            _ => builder.build_typed(Op::Construct, floats(lanes.len()), &runs),
        }
    }

    /// The same for lanes of one value.
    fn join_run(&mut self, builder: &mut Builder, lanes: &[Lane]) -> Result<Value, Error> {
        let Lane::Of(value, _) = lanes[0] else {
            self.hints_mislead = true;
            return builder.float(0.0);
        };
        let mut operands = heapless::Vec::<Value, 5, u8>::from_iter([value]);
        operands.extend(
            lanes
                .iter()
                .map(|lane| if let Lane::Of(_, at) = *lane { at } else { 0 })
                .map(|at| Value::literal(at.into())),
        );
        match (builder.type_of(value), lanes.len()) {
            _ if lanes_of(builder, value) == lanes => Ok(value),
            (TypeId::FLOAT, width) => builder.build_typed(Op::Splat, floats(width), &[value]),
            (_, 1) => builder.build(Op::Extract, &operands),
            _ => builder.build(Op::Swizzle, &operands),
        }
    }
}

/// The lanes of a scalar or a vector.
pub(super) fn lanes_of(builder: &Builder, value: Value) -> Lanes {
    let width = builder.type_of(value).shape().map_or(0, |shape| shape.rows);
    (0..width).map(|component| Lane::Of(value, component)).collect()
}

pub(super) fn floats(width: usize) -> TypeId {
    TypeId::vector(Scalar::Float, width as u8)
}

/// A bit for each temporary that is written outside the block that first touches it, or read after that block.
fn depend_on_branches(file: &File) -> u128 {
    // A block is known by the instruction that opens it, from 1.
    let mut open = heapless::Vec::<u16, MOST_NESTING>::new();
    let mut homes = [None; MOST_TEMPORARIES];
    let mut dependent = 0;
    for (number, instruction) in (1..).zip(file.instructions()) {
        let here = open.last().copied().unwrap_or(0);
        for (operand, temporaries) in instruction.temporaries().into_iter().enumerate() {
            for index in temporaries {
                let home = *homes[index as usize].get_or_insert(here);
                let is_visible = home == here || (operand > 0 && (home == 0 || open.contains(&home)));
                dependent |= u128::from(!is_visible) << index;
            }
        }
        if matches!(instruction.opcode, Opcode::Else | Opcode::EndIf) {
            open.pop();
        }
        if matches!(instruction.opcode, Opcode::If | Opcode::Else) {
            open.extend([number]);
        }
    }
    dependent
}
