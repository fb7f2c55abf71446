//! The vector instructions that machine code is made of, with their numbers in Intel's manual.

/// The byte that comes before the opcode in SSE2, as AVX numbers it.
#[derive(Clone, Copy)]
pub(super) enum Prefix {
    None,
    X66,
    F3,
}

/// The escape bytes, as AVX numbers them. SSE2 has only the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Map {
    X0F = 1,
    X0F38,
    X0F3A,
}

/// An instruction that writes a register, and nothing else.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub(super) prefix: Prefix,
    pub(super) map: Map,
    pub(super) opcode: u8,
    pub(super) immediate: Option<u8>,
    pub(super) commutes: bool,
    /// Whether it has one operand, beside its target.
    pub(super) is_unary: bool,
}

/// What a fused instruction does with its product and its third operand.
#[derive(Clone, Copy)]
pub(crate) enum Fused {
    Add = 0x8,
    Subtract = 0xa,
    SubtractFrom = 0xc,
}

/// Which operand of a fused instruction is not a factor.
#[derive(Clone, Copy)]
pub(crate) enum Term {
    Second = 0x90,
    Last = 0xa0,
    Target = 0xb0,
}

impl Operation {
    pub const ADD: Self = Self::float(0x58).commuting();
    pub const SUB: Self = Self::float(0x5c);
    pub const MUL: Self = Self::float(0x59).commuting();
    pub const DIV: Self = Self::float(0x5e);
    pub const MIN: Self = Self::float(0x5d);
    pub const MAX: Self = Self::float(0x5f);
    pub const EQUAL: Self = Self::float(0xc2).with(0).commuting();
    pub const LESS: Self = Self::float(0xc2).with(1);
    pub const LESS_EQUAL: Self = Self::float(0xc2).with(2);
    pub const AND: Self = Self::float(0x54).commuting();
    pub const NOT_AND: Self = Self::float(0x55);
    pub const OR: Self = Self::float(0x56).commuting();
    pub const XOR: Self = Self::float(0x57).commuting();
    pub const INT_ADD: Self = Self::integer(Map::X0F, 0xfe).commuting();
    pub const INT_SUB: Self = Self::integer(Map::X0F, 0xfa);
    pub const INT_EQUAL: Self = Self::integer(Map::X0F, 0x76).commuting();
    pub const INT_GREATER: Self = Self::integer(Map::X0F, 0x66);
    /// The 64-bit products of the even lanes.
    pub const WIDE_MUL: Self = Self::integer(Map::X0F, 0xf4).commuting();
    /// By the first 64 bits of the second operand, as the other two.
    pub const SHIFT_LEFT: Self = Self::integer(Map::X0F, 0xf2);
    pub const SHIFT_RIGHT: Self = Self::integer(Map::X0F, 0xd2);
    pub const SHIFT_RIGHT_SIGNED: Self = Self::integer(Map::X0F, 0xe2);

    // With one operand.
    pub const MOVE: Self = Self::float(0x28).unary();
    pub const SQRT: Self = Self::float(0x51).unary();
    pub const TO_FLOAT: Self = Self::float(0x5b).unary();
    pub const TO_INT: Self = Self { prefix: Prefix::F3, ..Self::TO_FLOAT };

    // AVX2 alone has these.
    pub const INT_MUL: Self = Self::integer(Map::X0F38, 0x40).commuting();
    pub const INT_MIN: Self = Self::integer(Map::X0F38, 0x39).commuting();
    pub const INT_MAX: Self = Self::integer(Map::X0F38, 0x3d).commuting();
    pub const ROUND: Self = Self::integer(Map::X0F3A, 0x08).with(0x8).unary();
    pub const FLOOR: Self = Self::integer(Map::X0F3A, 0x08).with(0x9).unary();

    // The writer's own.
    pub(super) const STORE: Self = Self::float(0x29).unary();
    pub(super) const SIGN_BITS: Self = Self::float(0x50).unary();
    pub(super) const LOAD_WORD: Self = Self::integer(Map::X0F, 0x6e).unary();
    pub(super) const BROADCAST: Self = Self::integer(Map::X0F38, 0x18).unary();
    pub(super) const BLEND: Self = Self::integer(Map::X0F3A, 0x4a);

    /// Rearranges each four lanes of its one operand: two bits choose each, from the lowest.
    pub const fn permute(picks: u8) -> Self {
        Self::integer(Map::X0F, 0x70).with(picks).unary()
    }

    /// As [`Lanes::shuffle`](crate::soft::simd::Lanes::shuffle).
    pub const fn shuffle(picks: u8) -> Self {
        Self::float(0xc6).with(picks)
    }

    pub(super) const fn fused(kind: Fused, term: Term) -> Self {
        Self::integer(Map::X0F38, term as u8 | kind as u8)
    }

    const fn float(opcode: u8) -> Self {
        Self { prefix: Prefix::None, map: Map::X0F, opcode, immediate: None, commutes: false, is_unary: false }
    }

    const fn integer(map: Map, opcode: u8) -> Self {
        Self { prefix: Prefix::X66, map, ..Self::float(opcode) }
    }

    pub(super) const fn with(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }

    const fn unary(self) -> Self {
        Self { is_unary: true, ..self }
    }

    const fn commuting(self) -> Self {
        Self { commutes: true, ..self }
    }
}
