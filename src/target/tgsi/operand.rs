//! Registers, and how an instruction reads and writes them.

use core::fmt::{self, Write};
use core::ops::Neg;

const LANE_NAMES: [char; 4] = ['x', 'y', 'z', 'w'];

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum File {
    Input,
    Output,
    SystemValue,
    /// Number 0 has the constants, and the others are uniform buffers.
    Constant(u8),
    /// Of shader storage.
    Buffer,
    Immediate,
    Temporary,
}

/// Four lanes of untyped bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Register {
    pub file: File,
    pub index: u16,
    /// Whether the address register is added to the index.
    pub indirect: bool,
}

impl File {
    pub const fn at(self, index: u16) -> Register {
        Register { file: self, index, indirect: false }
    }
}

impl Register {
    /// Its first `width` lanes, to be read.
    pub const fn source(self, width: u8) -> Source {
        Source { register: self, lanes: [0, 1, 2, 3], width, negated: false }
    }

    /// Its first `width` lanes, to be written.
    pub const fn first(self, width: u8) -> Destination {
        Destination { register: self, mask: (1 << width) - 1 }
    }

    /// One lane, to be written.
    pub const fn lane(self, lane: u8) -> Destination {
        Destination { register: self, mask: 1 << lane }
    }
}

impl fmt::Display for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            File::Input => "IN",
            File::Output => "OUT",
            File::SystemValue => "SV",
            File::Constant(buffer) => return write!(f, "CONST[{buffer}]"),
            File::Buffer => "BUFFER",
            File::Immediate => "IMM",
            File::Temporary => "TEMP",
        })
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}{}]", self.file, if self.indirect { "ADDR[0].x+" } else { "" }, self.index)
    }
}

/// A value, as an instruction reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Source {
    pub register: Register,
    /// The lane that holds each component.
    pub lanes: [u8; 4],
    /// How many components matter.
    pub width: u8,
    /// For floats only: on integers the host's meaning depends on the register's file.
    pub negated: bool,
}

impl Source {
    /// The components at `positions`, of which there are one to four.
    pub fn swizzled(self, positions: impl IntoIterator<Item = u8>) -> Self {
        let mut result = Self { width: 0, ..self };
        for (at, position) in (0..4).zip(positions) {
            result.lanes[at..].fill(self.lanes[usize::from(position & 3)]);
            result.width += 1;
        }
        result
    }

    /// One component in all four lanes.
    pub fn spread(self, position: u8) -> Self {
        self.swizzled([position; 4])
    }

    /// Each component by itself.
    pub fn components(self) -> impl Iterator<Item = Self> {
        (0..self.width).map(move |position| self.swizzled([position]))
    }
}

impl Neg for Source {
    type Output = Self;

    fn neg(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.negated { "-" } else { "" }, self.register)?;
        if (0..self.width).zip(self.lanes).all(|(position, lane)| position == lane) {
            return Ok(());
        }
        write!(f, ".{}", Swizzle(&self.lanes))
    }
}

/// The names of lanes.
pub(super) struct Swizzle<'a>(pub &'a [u8]);

impl fmt::Display for Swizzle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&lane| f.write_char(LANE_NAMES[usize::from(lane)]))
    }
}

/// The lanes that an instruction writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Destination {
    pub register: Register,
    pub mask: u8,
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.register.fmt(f)?;
        if self.mask == 0b1111 {
            return Ok(());
        }
        f.write_char('.')?;
        (0..4).filter(|lane| self.mask >> lane & 1 != 0).try_for_each(|lane| f.write_char(LANE_NAMES[lane]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn swizzles_compose_and_have_four_letters_or_none() {
        let input = File::Input.at(2).source(4);
        assert_eq!(input.swizzled([3, 2, 1]).swizzled([2, 0]).to_string(), "IN[2].ywww");
        assert_eq!((-input.swizzled([0, 1])).to_string(), "-IN[2]");
        assert_eq!(input.spread(0).to_string(), "IN[2].xxxx");
    }

    #[test]
    fn a_full_mask_is_left_out() {
        let element = Register { indirect: true, ..File::Temporary.at(7) };
        assert_eq!(element.first(4).to_string(), "TEMP[ADDR[0].x+7]");
        assert_eq!(File::Output.at(1).lane(2).to_string(), "OUT[1].z");
    }
}
