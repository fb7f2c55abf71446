//! Encodes instructions.
//!
//! A function gets its rows in `rdi`, its words in `rsi`, its allowance in `rdx`, the constants in `rcx` and the count of
//! its groups in `r8`. It gives the allowance back in `rax`. If it only pauses, `rdx` tells where to go on.

use super::operation::{Map, Prefix};
use super::{Code, Encoding, Function, Fused, Operation, PARTS, Term};
use crate::mem::{HeapVec, InstalledCode, OutOfMemory};
use crate::platform::Platform;
use crate::soft::simd::{Row, RowId, WIDTH, Words};

/// One of the sixteen vector registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Register(u8);

impl Register {
    pub const fn new(number: usize) -> Self {
        Self(number as u8 % 16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Constant {
    /// This word in every lane.
    All(u32),
    /// This word, and then zeros.
    First(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Register(Register),
    /// One of the [`PARTS`] of a row.
    Row(RowId, u8),
    Constant(Constant),
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

/// A place in the code.
#[derive(Clone, Copy)]
pub(crate) struct Label(pub usize);

/// The general registers that hold addresses, by their numbers.
#[derive(Clone, Copy)]
enum Base {
    Constants = 1,
    Words = 6,
    Rows = 7,
}

#[derive(Clone, Copy)]
enum Address {
    Register(Register),
    Memory(Base, u32),
}

/// A jump whose distance is still to be filled in.
#[derive(Clone, Copy)]
struct Jump {
    end: u32,
    label: Label,
    /// Whether each time that it is taken is paid for.
    may_go_back: bool,
}

/// What stands where an instruction has no such register. As a general register, it is `eax`.
const NONE: Register = Register(0);

const END_BRANCH: &[u8] = &[0xf3, 0x0f, 0x1e, 0xfa];
const ZERO_UPPER: &[u8] = &[0xc5, 0xf8, 0x77];
/// `mov rax, rdx`.
const GIVE_ALLOWANCE: &[u8] = &[0x48, 0x89, 0xd0];
/// `lea edx, [r8 + ...]`.
const GIVE_GROUPS_PLUS: &[u8] = &[0x41, 0x8d, 0x90];
/// `xor edx, edx`.
const GIVE_NO_GROUPS: &[u8] = &[0x31, 0xd2];
const RETURN: &[u8] = &[0xc3];
const JUMP: &[u8] = &[0xe9];
const TEST_EAX: &[u8] = &[0x85, 0xc0];
const SUBTRACT_FROM_ALLOWANCE: &[u8] = &[0x48, 0x81, 0xea];
const ADD_TO_ROWS: &[u8] = &[0x48, 0x81, 0xc7];
const COUNT_GROUP: &[u8] = &[0x41, 0xff, 0xc8];
const JUMP_IF_POSITIVE: &[u8] = &[0x0f, 0x8f];
const JUMP_IF_ZERO: &[u8] = &[0x0f, 0x84];
const JUMP_IF_NOT_NEGATIVE: &[u8] = &[0x0f, 0x89];

pub(crate) struct Writer {
    encoding: Encoding,
    bytes: HeapVec<u8>,
    labels: HeapVec<Option<u32>>,
    jumps: HeapVec<Jump>,
    entries: HeapVec<u32>,
    /// Where the function that is being written starts.
    function_start: Option<u32>,
    constants: HeapVec<Words>,
    last_row: RowId,
    last_word: u32,
    /// Whether nothing has been lost so far.
    intact: Result<(), OutOfMemory>,
    /// Whether all that was asked for exists in this encoding.
    is_legal: bool,
}

impl Writer {
    /// Operations may change this register, so it cannot be their operand or target.
    pub const RESERVED: Register = Register(15);

    pub fn new(platform: &'static dyn Platform, encoding: Encoding, labels: usize) -> Result<Self, OutOfMemory> {
        Ok(Self {
            encoding,
            bytes: HeapVec::new(platform),
            labels: HeapVec::filled(platform, labels, None)?,
            jumps: HeapVec::new(platform),
            entries: HeapVec::new(platform),
            function_start: None,
            constants: HeapVec::new(platform),
            last_row: 0,
            last_word: 0,
            intact: Ok(()),
            is_legal: true,
        })
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// `None` if the platform will not run it, or if it has an illegal instruction or a loop that is not paid for.
    pub fn finish(mut self) -> Result<Option<Code>, OutOfMemory> {
        // Whatever came before, no path runs off the end.
        self.end_function();
        self.intact?;
        for &Jump { end, label, may_go_back } in self.jumps.iter() {
            let target = self.labels.get(label.0).copied().flatten();
            let Some(target) = target.filter(|&target| may_go_back || target >= end) else { return Ok(None) };
            let distance = target.wrapping_sub(end).to_le_bytes();
            self.bytes[end as usize - distance.len()..end as usize].copy_from_slice(&distance);
        }
        let Self { encoding, entries, constants, last_row, last_word, bytes, is_legal: true, .. } = self else {
            return Ok(None);
        };
        let installed = InstalledCode::new(bytes.source(), &bytes);
        Ok(installed.map(|installed| Code { installed, encoding, entries, constants, last_row, last_word }))
    }

    pub fn begin_function(&mut self) -> Function {
        self.function_start = Some(self.bytes.len() as u32);
        self.begin_entry()
    }

    fn begin_entry(&mut self) -> Function {
        let function = Function(self.entries.len() as u32);
        self.intact = self.intact.and(self.entries.push(self.bytes.len() as u32));
        self.put(END_BRANCH);
        function
    }

    /// Goes on with the next group, from the start of the function, or returns.
    pub fn end_function(&mut self) {
        if let Some(start) = self.function_start.take() {
            self.put(ADD_TO_ROWS);
            self.put(&((PARTS * self.encoding.register_bytes()) as u32).to_le_bytes());
            self.put(COUNT_GROUP);
            self.put(JUMP_IF_POSITIVE);
            self.put(&start.wrapping_sub(self.bytes.len() as u32 + u32::BITS / 8).to_le_bytes());
        }
        self.leave(None);
    }

    /// Returns. If it only pauses, it names the `entry` at which the groups that are left go on.
    fn leave(&mut self, entry: Option<u32>) {
        if self.encoding.avx2 {
            self.put(ZERO_UPPER);
        }
        self.put(GIVE_ALLOWANCE);
        match entry {
            Some(entry) => {
                self.put(GIVE_GROUPS_PLUS);
                self.put(&(entry << Code::GROUP_BITS).to_le_bytes());
            }
            None => self.put(GIVE_NO_GROUPS),
        }
        self.put(RETURN);
    }

    pub fn set(&mut self, Label(label): Label) {
        match self.labels.get_mut(label) {
            Some(place) => *place = Some(self.bytes.len() as u32),
            None => self.is_legal = false,
        }
    }

    /// The `label` must lie ahead.
    pub fn jump_if_none(&mut self, mask: Register, label: Label) {
        self.encode(Operation::SIGN_BITS, NONE, None, Address::Register(mask));
        self.put(TEST_EAX);
        self.jump(JUMP_IF_ZERO, label, false);
    }

    /// Takes `cost` for each lane off the allowance, and jumps to `label`. If that was too much, the function returns
    /// first, and what it had in registers is lost.
    pub fn repeat(&mut self, label: Label, cost: u32) {
        let lanes = (PARTS * self.encoding.register_bytes() / size_of::<u32>()) as u32;
        self.put(SUBTRACT_FROM_ALLOWANCE);
        self.put(&cost.saturating_mul(lanes).clamp(1, i32::MAX as u32).to_le_bytes());
        self.jump(JUMP_IF_NOT_NEGATIVE, label, true);
        self.leave(Some(self.entries.len() as u32));
        self.begin_entry();
        self.jump(JUMP, label, true);
    }

    fn jump(&mut self, instruction: &[u8], label: Label, may_go_back: bool) {
        self.put(instruction);
        self.put(&[0; 4]);
        self.intact = self.intact.and(self.jumps.push(Jump { end: self.bytes.len() as u32, label, may_go_back }));
    }

    pub fn unary(&mut self, operation: Operation, target: Register, a: Operand) {
        let a = self.address(a);
        self.encode(operation, target, None, a);
    }

    pub fn copy(&mut self, target: Register, a: Operand) {
        if a != target.into() {
            self.unary(Operation::MOVE, target, a);
        }
    }

    /// Any of the three may be the same.
    pub fn binary(&mut self, operation: Operation, target: Register, mut a: Operand, mut b: Operand) {
        // The first operand is a register, and in SSE2 the target itself.
        let avx2 = self.encoding.avx2;
        let fits = |operand| matches!(operand, Operand::Register(register) if avx2 || register == target);
        if operation.commutes && !fits(a) && fits(b) {
            (a, b) = (b, a);
        }
        let first = match a {
            Operand::Register(register) if fits(a) => register,
            _ if b == target.into() => Self::RESERVED,
            _ => target,
        };
        self.copy(first, a);
        let (b, result) = (self.address(if a == b { first.into() } else { b }), if avx2 { target } else { first });
        self.encode(operation, result, Some(first), b);
        self.copy(target, result.into());
    }

    /// With AVX2 alone.
    pub fn fused(&mut self, kind: Fused, term: Term, target: Register, second: Register, last: Operand) {
        let last = self.address(last);
        self.encode(Operation::fused(kind, term), target, Some(second), last);
    }

    /// With AVX2 alone.
    pub fn blend(&mut self, target: Register, Register(mask): Register, yes: Operand, no: Register) {
        let yes = self.address(yes);
        self.encode(Operation::BLEND.with(mask << 4), target, Some(no), yes);
    }

    pub fn store(&mut self, row: RowId, part: u8, source: Register) {
        self.unary(Operation::STORE, source, Operand::Row(row, part));
    }

    /// Puts a prepared word in every lane.
    pub fn spread(&mut self, target: Register, word: u32) {
        // One beyond the reach of an address makes code that refuses to run.
        let offset = word.checked_mul(size_of::<u32>() as u32).filter(|&offset| offset <= i32::MAX as u32);
        self.last_word = offset.map_or(u32::MAX, |_| self.last_word.max(word));
        let address = Address::Memory(Base::Words, offset.unwrap_or(0));
        if self.encoding.avx2 {
            self.encode(Operation::BROADCAST, target, None, address);
        } else {
            self.encode(Operation::LOAD_WORD, target, None, address);
            self.unary(Operation::permute(0), target, target.into());
        }
    }

    fn address(&mut self, operand: Operand) -> Address {
        match operand {
            Operand::Register(register) => Address::Register(register),
            Operand::Row(row, part) => {
                self.last_row = self.last_row.max(row);
                let within = usize::from(part) % PARTS * self.encoding.register_bytes();
                Address::Memory(Base::Rows, (usize::from(row) * size_of::<Row>() + within) as u32)
            }
            Operand::Constant(constant) => {
                let words = Words(match constant {
                    Constant::All(word) => [word; WIDTH],
                    Constant::First(word) => [word, 0, 0, 0, 0, 0, 0, 0],
                });
                let position = self.constants.iter().take_while(|&&known| known != words).count();
                if position == self.constants.len() {
                    self.intact = self.intact.and(self.constants.push(words));
                }
                Address::Memory(Base::Constants, (position * size_of::<Words>()) as u32)
            }
        }
    }

    fn encode(&mut self, operation: Operation, Register(target): Register, first: Option<Register>, last: Address) {
        let Operation { prefix, map, opcode, immediate, is_unary, .. } = operation;
        self.is_legal &= is_unary == first.is_none() && (self.encoding.avx2 || map == Map::X0F);
        let Register(first) = first.unwrap_or(NONE);
        let (mode, number, offset_bytes, offset) = match last {
            Address::Register(Register(number)) => (0b11, number, 0, 0),
            Address::Memory(base, offset @ ..128) => (0b01, base as u8, 1, offset),
            Address::Memory(base, offset) => (0b10, base as u8, 4, offset),
        };
        // The fourth bits of the registers' numbers go before the opcode.
        let extensions = target >> 3 << 2 | number >> 3;
        if self.encoding.avx2 {
            const WHOLE_WIDTH: u8 = 0b100;
            let rest = (!first & 15) << 3 | WHOLE_WIDTH | prefix as u8;
            if map == Map::X0F && number < 8 {
                self.put(&[0xc5, !extensions << 5 & 0x80 | rest, opcode]);
            } else {
                self.put(&[0xc4, !extensions << 5 | map as u8, rest, opcode]);
            }
        } else {
            match prefix {
                Prefix::None => {}
                Prefix::X66 => self.put(&[0x66]),
                Prefix::F3 => self.put(&[0xf3]),
            }
            self.put(&[0x40 | extensions, 0x0f, opcode][usize::from(extensions == 0)..]);
        }
        self.put(&[mode << 6 | (target & 7) << 3 | number & 7]);
        self.put(&offset.to_le_bytes()[..offset_bytes]);
        self.put(immediate.as_slice());
    }

    fn put(&mut self, bytes: &[u8]) {
        self.intact = self.intact.and_then(|()| self.bytes.extend_from_slice(bytes));
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;
    use crate::platform::{Host, Simd};
    use crate::soft::simd::{Lanes, Level, TooSmall, VECTORS, Vectorized};

    const FIRST: Register = Register::new(0);
    const ROW: Operand = Operand::Row(1, 0);

    fn written(simd: Simd, body: impl Fn(&mut Writer)) -> Option<Code> {
        let mut writer = Writer::new(Host::shared(), Encoding::of(Level::detect(simd)).unwrap(), 2).unwrap();
        writer.begin_function();
        writer.set(Label(0));
        body(&mut writer);
        writer.end_function();
        writer.finish().unwrap()
    }

    #[test]
    fn illegal_forms_and_unpaid_loops_give_no_code() {
        for simd in [Simd::Sse2, Simd::Avx2] {
            assert!(written(simd, |writer| writer.binary(Operation::ADD, FIRST, ROW, ROW)).is_some());
            assert!(written(simd, |writer| writer.binary(Operation::SQRT, Register::new(3), ROW, ROW)).is_none());
            assert!(written(simd, |writer| writer.unary(Operation::ADD, FIRST, ROW)).is_none());
            for label in 0..3 {
                assert!(written(simd, |writer| writer.jump_if_none(FIRST, Label(label))).is_none());
            }
        }
        assert!(written(Simd::Sse2, |writer| writer.unary(Operation::FLOOR, FIRST, ROW)).is_none());
        assert!(written(Simd::Sse2, |writer| writer.blend(FIRST, FIRST, ROW, FIRST)).is_none());
    }

    /// Runs a loop that counts its rounds in row 1, three times for five rounds, over so many rows.
    struct Counting(Code, usize);

    impl Vectorized for Counting {
        type Output = Result<u32, TooSmall>;

        fn run<S: Lanes>(self, simd: S) -> Self::Output {
            let (mut rows, mut next) = (vec![Row::default(); self.1], Code::start::<S>(Function(0), 0..VECTORS));
            for _ in 0..3 {
                let mut allowance = (4 * Code::group::<S>() * WIDTH) as i64;
                next = self.0.run(simd, next, &mut rows, &[0], &mut allowance)?.unwrap();
            }
            Ok(rows[1].lanes()[0])
        }
    }

    #[test]
    fn an_endless_loop_pauses_and_goes_on_and_missing_rows_are_reported() {
        for simd in [Simd::Sse2, Simd::Avx2] {
            let counting = |writer: &mut Writer| {
                writer.binary(Operation::INT_ADD, FIRST, ROW, Operand::Constant(Constant::All(1)));
                writer.store(1, 0, FIRST);
                writer.repeat(Label(0), 1);
            };
            let run = |rows| Level::detect(simd).dispatch(Counting(written(simd, counting).unwrap(), rows));
            assert_eq!([run(2), run(1)], [Ok(15), Err(TooSmall)]);
        }
    }
}
