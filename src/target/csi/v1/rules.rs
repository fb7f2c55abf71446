//! The verifier of version 1. After it, every index in the file is in range.

use core::ops::Range;

use super::wire::{File, Instruction, Opcode, span};
use super::{ATTRIBUTES, MOST_NESTING, SAMPLERS, UNIFORM_SLOTS, VARYINGS};
use crate::csir::Stage;
use crate::target::csi::Error;

/// What an instruction has that it must not.
type Fault = &'static str;

pub(super) fn verify(file: &File) -> Result<(), Error> {
    // For each open `If`, whether its `Else` has been seen.
    let mut open = heapless::Vec::<bool, MOST_NESTING>::new();
    for (index, record) in (0..).zip(file.records) {
        let checked = record.parse().ok_or("an unknown opcode").and_then(|instruction| {
            check_nesting(instruction.opcode, &mut open)?;
            check_operands(instruction, file)
        });
        checked.map_err(|fault| Error::Instruction { index, fault })?;
    }
    require(open.is_empty(), "an IF without its ENDIF").map_err(Error::Malformed)
}

fn check_nesting(opcode: Opcode, open: &mut heapless::Vec<bool, MOST_NESTING>) -> Result<(), Fault> {
    match opcode {
        Opcode::If => open.push(false).map_err(|_| "32 IFs around it"),
        Opcode::Else => require(open.pop() == Some(false) && open.push(true).is_ok(), "no IF that lacks an ELSE"),
        Opcode::EndIf => require(open.pop().is_some(), "no IF to end"),
        _ => Ok(()),
    }
}

fn check_operands(instruction: Instruction, file: &File) -> Result<(), Fault> {
    use Opcode::*;
    let (Instruction { opcode, aux, .. }, size) = (instruction, instruction.size());
    let has_valid_size = match opcode {
        Dot | MulMatrixVector | MulMatrixMatrix => matches!(size, 3 | 4),
        LoadUniform => matches!(size, 1 | 3 | 4),
        _ => size <= 4,
    };
    require(has_valid_size, "a size that its opcode does not take")?;

    let stage = match opcode {
        LoadAttribute | StorePosition | StoreVarying => Stage::Vertex,
        LoadVarying | LoadFragmentCoord | StoreColor | Discard => Stage::Fragment,
        _ => file.stage,
    };
    require(stage == file.stage, "an opcode of the other stage")?;

    for used in instruction.temporaries().into_iter().filter(|used| !used.is_empty()) {
        require(is_within(used, file.temporaries), "a temporary that is out of range")?;
    }
    let (count, fault) = match opcode {
        Const => (file.immediates.len(), "immediates that are out of range"),
        Sample => (SAMPLERS, "a sampler that is out of range"),
        LoadAttribute => (ATTRIBUTES, "an attribute that is out of range"),
        LoadVarying | StoreVarying => (VARYINGS, "a varying that is out of range"),
        LoadUniform => (UNIFORM_SLOTS, "uniform slots that are out of range"),
        _ => return Ok(()),
    };
    require(is_within(span(aux, size), count), fault)
}

fn is_within(indices: Range<i32>, count: usize) -> bool {
    indices.start >= 0 && indices.end <= count as i32
}

fn require(condition: bool, fault: Fault) -> Result<(), Fault> {
    condition.then_some(()).ok_or(fault)
}
