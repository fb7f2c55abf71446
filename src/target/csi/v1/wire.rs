//! The bytes of a file: a header, instructions, then immediates.

use core::ops::Range;

use zerocopy::little_endian::{F32, I16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::{MOST_IMMEDIATES, MOST_INSTRUCTIONS, MOST_TEMPORARIES, VERSION};
use crate::csir::{Op, Stage};
use crate::mem::{List, OutOfMemory};
use crate::target::csi::{Error, MAGIC};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub(super) enum Opcode {
    Nop,
    Const,
    Mov,
    Swizzle,
    SetLane,
    Add,
    Sub,
    Mul,
    Max,
    Min,
    Abs,
    Dot,
    Rsq,
    Rcp,
    Sin,
    Cos,
    Pow,
    Trunc,
    Cmp,
    MulMatrixVector,
    MulMatrixMatrix,
    Sample,
    LoadAttribute,
    LoadVarying,
    LoadUniform,
    LoadFragmentCoord,
    StorePosition,
    StoreVarying,
    StoreColor,
    If,
    Else,
    EndIf,
    Discard,
}

/// The `aux` of a `Cmp`. Any other number means `NotEqual`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(i16)]
pub(super) enum Comparison {
    Less = 1,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
}

impl Comparison {
    pub fn of(op: Op) -> Option<Self> {
        (1..).map_while(Self::from_repr).find(|comparison| comparison.op() == op)
    }

    pub const fn op(self) -> Op {
        match self {
            Self::Less => Op::Less,
            Self::Greater => Op::Greater,
            Self::LessEqual => Op::LessEqual,
            Self::GreaterEqual => Op::GreaterEqual,
            Self::Equal => Op::Equal,
            Self::NotEqual => Op::NotEqual,
        }
    }
}

/// ChrisOS's `SH_TY_` numbers, with which an instruction hints at its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub(super) enum Hint {
    None,
    Void,
    Bool,
    Int,
    Float,
    Vec2,
    Vec3,
    Vec4,
    Ivec2,
    Ivec3,
    Ivec4,
    Mat3,
    Mat4,
}

impl Hint {
    /// A scalar or a vector of one to four floats.
    pub const fn floats(rows: u8) -> Self {
        match rows {
            1 => Self::Float,
            2 => Self::Vec2,
            3 => Self::Vec3,
            _ => Self::Vec4,
        }
    }

    /// The lanes that a value of this type fills in each of its temporaries.
    pub const fn rows(self) -> u8 {
        match self {
            Self::Bool | Self::Int | Self::Float => 1,
            Self::Vec2 | Self::Ivec2 => 2,
            Self::Vec3 | Self::Ivec3 | Self::Mat3 => 3,
            _ => 4,
        }
    }
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    version: U32,
    stage: U32,
    instructions: U32,
    immediates: U32,
    temporaries: U32,
    checksum: U32,
    reserved: U32,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(super) struct Record {
    opcode: u8,
    hint: u8,
    lanes: u8,
    padding: u8,
    destination: I16,
    sources: [I16; 3],
    aux: [I16; 2],
}

/// The fields of a [`Record`] that mean something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    pub hint: Hint,
    /// 0 for the opcode's default.
    pub lanes: u8,
    pub destination: i16,
    pub a: i16,
    pub b: i16,
    pub aux: i16,
    pub aux2: i16,
}

impl Record {
    pub fn parse(&self) -> Option<Instruction> {
        let ([a, b, _], [aux, aux2]) = (self.sources.map(I16::get), self.aux.map(I16::get));
        let (opcode, hint) = (Opcode::from_repr(self.opcode)?, Hint::from_repr(self.hint).unwrap_or(Hint::None));
        Some(Instruction { opcode, hint, lanes: self.lanes, destination: self.destination.get(), a, b, aux, aux2 })
    }
}

impl Instruction {
    /// An instruction whose every field is unused.
    pub const fn new(opcode: Opcode) -> Self {
        Self { opcode, hint: Hint::None, lanes: 0, destination: -1, a: -1, b: -1, aux: 0, aux2: 0 }
    }

    pub fn record(self) -> Record {
        let sources = if self.opcode == Opcode::Const { [0; 3] } else { [self.a, self.b, -1] };
        Record {
            opcode: self.opcode as u8,
            hint: self.hint as u8,
            lanes: self.lanes,
            padding: 0,
            destination: self.destination.into(),
            sources: sources.map(I16::new),
            aux: [self.aux, self.aux2].map(I16::new),
        }
    }

    /// The lanes that it computes, or the size of its vectors and matrices.
    pub fn size(self) -> i16 {
        use Opcode::*;
        let (given, default) = match self.opcode {
            Const => (self.lanes.into(), 0),
            Mov | Add | Sub | Mul | Max | Min | Abs => (self.lanes.into(), 4),
            Swizzle | Rcp | Sin | Cos => (self.lanes.into(), 1),
            Dot => (self.aux, 3),
            MulMatrixVector => (self.aux, 4),
            MulMatrixMatrix => (self.aux, 0),
            LoadUniform => (self.aux2, 0),
            _ => (1, 1),
        };
        if given == 0 { default } else { given }
    }

    /// The temporaries that it writes, those that it reads from `a` on, and those from `b` on.
    pub fn temporaries(self) -> [Range<i32>; 3] {
        use Opcode::*;
        let size = self.size();
        let [written, a, b] = match self.opcode {
            Nop | Else | EndIf | Discard => [0, 0, 0],
            Const | LoadAttribute | LoadVarying | LoadFragmentCoord => [1, 0, 0],
            LoadUniform => [size, 0, 0],
            Mov | Swizzle | SetLane | Abs | Rsq | Rcp | Sin | Cos | Trunc | Sample => [1, 1, 0],
            Add | Sub | Mul | Max | Min | Dot | Pow | Cmp => [1, 1, 1],
            MulMatrixVector => [1, size, 1],
            MulMatrixMatrix => [size; 3],
            StorePosition | StoreVarying | StoreColor | If => [0, 1, 0],
        };
        [(self.destination, written), (self.a, a), (self.b, b)].map(|(first, count)| span(first, count))
    }
}

pub(super) fn span(first: i16, count: i16) -> Range<i32> {
    first.into()..i32::from(first) + i32::from(count)
}

pub(super) struct File<'f> {
    pub stage: Stage,
    pub records: &'f [Record],
    pub immediates: &'f [F32],
    pub temporaries: usize,
}

impl<'f> File<'f> {
    /// Checks the header, the length and the checksum.
    pub fn parse(bytes: &'f [u8]) -> Result<Self, Error> {
        let (header, rest) = Header::ref_from_prefix(bytes).map_err(|_| Error::Length)?;
        let stage = match header.stage.get() {
            0 => Stage::Vertex,
            1 => Stage::Fragment,
            _ => return Err(Error::Malformed("a stage other than vertex or fragment")),
        };
        let count = |field: U32, most, fault| {
            usize::try_from(field.get()).ok().filter(|&count| count <= most).ok_or(Error::Malformed(fault))
        };
        let instructions = count(header.instructions, MOST_INSTRUCTIONS, "more than 384 instructions")?;
        let immediates = count(header.immediates, MOST_IMMEDIATES, "more than 160 immediates")?;
        let temporaries = count(header.temporaries, MOST_TEMPORARIES, "more than 96 temporaries")?;
        let (records, rest) = <[Record]>::ref_from_prefix_with_elems(rest, instructions).map_err(|_| Error::Length)?;
        let immediates = <[F32]>::ref_from_bytes_with_elems(rest, immediates).map_err(|_| Error::Length)?;
        let file = Self { stage, records, immediates, temporaries };
        if file.checksum() == header.checksum.get() { Ok(file) } else { Err(Error::Checksum) }
    }

    pub fn emit(&self, out: &mut List<u8>) -> Result<(), OutOfMemory> {
        let header = Header {
            magic: MAGIC,
            version: VERSION.into(),
            stage: u32::from(self.stage == Stage::Fragment).into(),
            instructions: U32::new(self.records.len() as u32),
            immediates: U32::new(self.immediates.len() as u32),
            temporaries: U32::new(self.temporaries as u32),
            checksum: self.checksum().into(),
            reserved: U32::ZERO,
        };
        let parts = [header.as_bytes(), self.records.as_bytes(), self.immediates.as_bytes()];
        parts.into_iter().try_for_each(|part| out.extend_from_slice(part))
    }

    /// Its instructions, once all opcodes are known to be valid.
    pub fn instructions(&self) -> impl Iterator<Item = Instruction> {
        self.records.iter().filter_map(Record::parse)
    }

    fn checksum(&self) -> u32 {
        self.records.as_bytes().iter().copied().map(u32::from).sum()
    }
}
