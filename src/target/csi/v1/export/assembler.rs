//! Collecting instructions and immediates, within the format's limits.

use zerocopy::IntoBytes;
use zerocopy::little_endian::F32;

use crate::csir::{Module, Stage};
use crate::mem::List;
use crate::target::Error;
use crate::target::csi::v1::wire::{Comparison, File, Hint, Instruction, Opcode, Record};
use crate::target::csi::v1::{MOST_IMMEDIATES, MOST_INSTRUCTIONS, MOST_TEMPORARIES};
use crate::target::registers::Registers;

/// A value, in the first lanes of a temporary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Operand {
    pub temporary: i16,
    pub width: u8,
}

pub(super) struct Assembler<'s> {
    records: List<'s, Record>,
    immediates: List<'s, F32>,
    pub registers: Registers<'s>,
    /// The CSIR instruction after which new temporaries are free again.
    pub last_use: usize,
}

impl<'s> Assembler<'s> {
    pub fn new(module: &Module<'s>) -> Result<Self, Error> {
        let (records, immediates) = (List::new(module.scratch()), List::new(module.scratch()));
        Ok(Self { records, immediates, registers: Registers::new(module)?, last_use: 0 })
    }

    pub fn finish(&self, stage: Stage, out: &mut List<u8>) -> Result<(), Error> {
        let temporaries = self.registers.count();
        if temporaries > MOST_TEMPORARIES {
            return Err(Error::Inexpressible("more than 96 temporaries"));
        }
        let file = File { stage, records: &self.records, immediates: &self.immediates, temporaries };
        Ok(file.emit(out)?)
    }

    pub fn push(&mut self, instruction: Instruction) -> Result<(), Error> {
        if self.records.len() == MOST_INSTRUCTIONS {
            return Err(Error::Inexpressible("more than 384 instructions"));
        }
        Ok(self.records.push(instruction.record())?)
    }

    pub fn temporary(&mut self, width: u8) -> Result<Operand, Error> {
        Ok(Operand { temporary: self.registers.take(self.last_use)? as i16, width })
    }

    /// Adds `instruction`, with `result` as its destination.
    pub fn write(&mut self, result: Operand, instruction: Instruction) -> Result<Operand, Error> {
        let (hint, lanes) = (Hint::floats(result.width), result.width);
        self.push(Instruction { destination: result.temporary, hint, lanes, ..instruction }).map(|()| result)
    }

    /// Adds `instruction`, with a new temporary as its destination.
    pub fn compute(&mut self, width: u8, instruction: Instruction) -> Result<Operand, Error> {
        self.temporary(width).and_then(|result| self.write(result, instruction))
    }

    pub fn constant(&mut self, numbers: impl Iterator<Item = f32>) -> Result<Operand, Error> {
        let numbers: heapless::Vec<F32, 4> = numbers.take(4).map(F32::new).collect();
        let known = self.immediates.windows(numbers.len()).position(|held| held.as_bytes() == numbers.as_bytes());
        let first = known.unwrap_or(self.immediates.len());
        if known.is_none() {
            self.immediates.extend_from_slice(&numbers)?;
        }
        if self.immediates.len() > MOST_IMMEDIATES {
            return Err(Error::Inexpressible("more than 160 immediates"));
        }
        self.compute(numbers.len() as u8, Instruction { aux: first as i16, ..Instruction::new(Opcode::Const) })
    }

    /// `number`, in as many lanes as `like` has.
    pub fn splat(&mut self, number: f32, like: Operand) -> Result<Operand, Error> {
        self.constant(core::iter::repeat_n(number, like.width.into()))
    }

    pub fn swizzle(&mut self, x: Operand, lanes: impl ExactSizeIterator<Item = u8> + Clone) -> Result<Operand, Error> {
        let width = lanes.len() as u8;
        if lanes.clone().eq(0..width) {
            return Ok(Operand { width, ..x });
        }
        let aux = (0..).zip(lanes).map(|(at, lane)| i16::from(lane) << (2 * at)).sum();
        self.compute(width, Instruction { aux, ..reading(Opcode::Swizzle, &[x]) })
    }

    pub fn lane(&mut self, x: Operand, lane: u8) -> Result<Operand, Error> {
        self.swizzle(x, [lane].into_iter())
    }

    pub fn set_lane(&mut self, result: Operand, lane: u8, x: Operand, from: u8) -> Result<(), Error> {
        self.write(result, Instruction { aux: lane.into(), aux2: from.into(), ..reading(Opcode::SetLane, &[x]) })
            .map(drop)
    }

    pub fn copy(&mut self, result: Operand, x: Operand) -> Result<Operand, Error> {
        self.write(result, reading(Opcode::Mov, &[x]))
    }

    /// Applies `opcode` to every lane of one or two `sources`.
    pub fn apply(&mut self, opcode: Opcode, sources: &[Operand]) -> Result<Operand, Error> {
        match opcode {
            Opcode::Rsq | Opcode::Pow | Opcode::Trunc => self.lane_by_lane(opcode, 0, sources),
            _ => self.compute(sources[0].width, reading(opcode, sources)),
        }
    }

    /// 1 or 0 in every lane.
    pub fn compare(&mut self, comparison: Comparison, x: Operand, y: Operand) -> Result<Operand, Error> {
        self.lane_by_lane(Opcode::Cmp, comparison as i16, &[x, y])
    }

    /// For the opcodes that compute lane x alone.
    fn lane_by_lane(&mut self, opcode: Opcode, aux: i16, sources: &[Operand]) -> Result<Operand, Error> {
        let first = self.compute(1, Instruction { aux, ..reading(opcode, sources) })?;
        let result = Operand { width: sources[0].width, ..first };
        for lane in 1..result.width {
            let lanes: heapless::Vec<_, 2> = sources.iter().map(|&x| self.lane(x, lane)).collect::<Result<_, _>>()?;
            self.write(lanes[0], Instruction { aux, ..reading(opcode, &lanes) })?;
            self.set_lane(result, lane, lanes[0], 0)?;
        }
        Ok(result)
    }
}

/// An instruction with `sources` as its `a` and `b`.
pub(super) fn reading(opcode: Opcode, sources: &[Operand]) -> Instruction {
    let [a, b] = [0, 1].map(|position| sources.get(position).map_or(-1, |source| source.temporary));
    Instruction { a, b, ..Instruction::new(opcode) }
}
