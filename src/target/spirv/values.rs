//! Instructions, and among them those that compute on values alone.

use spirv::{Capability, Decoration, Op as Spv, Word};

use super::opcodes::{Opcode, conversion, opcode};
use super::{Id, Writer};
use crate::csir::{Error, InstId, Op, Rule, Scalar, Shape, TypeId, Value, ValueKind};
use crate::mem::List;

/// Stands in for the shape of an operand that has none, where no instruction depends on it.
const NO_SHAPE: Shape = Shape { scalar: Scalar::Float, columns: 0, rows: 0 };

impl Writer<'_, '_> {
    /// The id of an operand, or a literal itself.
    pub(super) fn value(&mut self, value: Value) -> Result<Word, Error> {
        match value.kind() {
            ValueKind::Inst(id) => Ok(self.insts[id.index()].id),
            ValueKind::Constant(id) => self.constant(id),
            ValueKind::Global(id) => self.global_pointer(id),
            ValueKind::Function(id) => Ok(self.functions[id.index()]),
            ValueKind::Literal(position) => Ok(position),
        }
    }

    pub(super) fn define(&mut self, inst: InstId, id: Id) -> Result<(), Error> {
        self.insts[inst.index()].id = id;
        if self.module.inst(inst).exact {
            self.out.decorate(id, None, Decoration::NoContraction, None)?;
        }
        self.out.name(id, None, self.module.name(self.module.inst(inst).name))
    }

    #[inline(never)]
    pub(super) fn instruction(&mut self, id: InstId) -> Result<(), Error> {
        let op = self.module.inst(id).op;
        let mut operands = List::with_capacity(self.module.scratch(), self.module.operands(id).len() + 1)?;
        for &operand in self.module.operands(id) {
            operands.push(self.value(operand)?)?;
        }
        let result = match (op, op.rule()) {
            (Op::Store, _) => return self.store(id, operands[0], operands[1]),
            (Op::ImageStore, _) => return self.image_store(&operands),
            (_, Rule::Fixed(TypeId::VOID, _)) => return self.command(op),
            (Op::Var | Op::Load | Op::Access | Op::ArrayLength, _) => self.memory(id, &operands),
            (_, Rule::Atomic) => self.atomic(id, &operands),
            (_, Rule::Texture) => self.texture(id, &operands),
            (_, Rule::Image) => self.image(id, &operands),
            _ => self.computation(id, &mut operands),
        }?;
        self.define(id, result)
    }

    fn computation(&mut self, id: InstId, operands: &mut List<Word>) -> Result<Id, Error> {
        let (module, inst) = (self.module, self.module.inst(id));
        let first = module.type_of(module.operands(id)[0]).shape().unwrap_or(NO_SHAPE);
        let (result, ty) = (inst.ty.shape().unwrap_or(NO_SHAPE), self.ty(inst.ty)?);
        let code = match inst.op {
            Op::Mod | Op::Rem if first.scalar == Scalar::Int => return self.remainder(inst.op, first, operands),
            Op::AddCarry | Op::SubtractBorrow if first.scalar == Scalar::Int => {
                return self.signed_pair(inst.op, ty, first, operands);
            }
            Op::Select if result.columns != 1 => return self.select_by_branch(ty, operands),
            Op::Select if first.rows != result.rows => {
                operands[0] = self.splat(result.booleans(), operands[0])?;
                Opcode::Core(Spv::Select)
            }
            Op::Splat => return self.splat(inst.ty, operands[0]),
            Op::Construct if first == result && result.is_vector() => Opcode::Core(Spv::CopyObject),
            Op::Convert => Opcode::Core(conversion(first.scalar, result.scalar)),
            Op::Insert => {
                operands.swap(0, 1);
                Opcode::Core(Spv::CompositeInsert)
            }
            Op::Swizzle => {
                // A shuffle picks from two vectors.
                operands.push(operands[0])?;
                operands.rotate_right(1);
                Opcode::Core(Spv::VectorShuffle)
            }
            op => opcode(op, first.scalar).ok_or(Error::Unsupported("an operation without SPIR-V"))?,
        };
        match inst.op.rule() {
            Rule::Memory => self.out.need(Capability::InterpolationFunction)?,
            Rule::Derivative if !matches!(inst.op, Op::Dfdx | Op::Dfdy | Op::Fwidth) => {
                self.out.need(Capability::DerivativeControl)?;
            }
            _ => {}
        }
        match code {
            Opcode::Core(op) => self.out.compute(op, ty, operands),
            Opcode::Standard(op) => self.out.compute_standard(op, ty, operands),
        }
    }

    fn splat(&mut self, vector: TypeId, scalar: Id) -> Result<Id, Error> {
        let ty = self.ty(vector)?;
        self.out.compute(Spv::CompositeConstruct, ty, &[scalar; 4][..self.module.part_count(vector) as usize])
    }

    /// `OpSelect` takes only scalars and vectors.
    fn select_by_branch(&mut self, ty: Id, operands: &[Id]) -> Result<Id, Error> {
        let labels @ [yes, no, merge] = [(); 3].map(|()| self.out.fresh());
        self.branch(operands[0], labels)?;
        for next in [no, merge] {
            self.out.command(Spv::Branch, &[merge])?;
            self.label(next)?;
        }
        self.out.compute(Spv::Phi, ty, &[operands[1], yes, operands[2], no])
    }

    /// Vulkan leaves `OpSRem` and `OpSMod` undefined for a negative operand.
    fn remainder(&mut self, op: Op, shape: Shape, operands: &[Id]) -> Result<Id, Error> {
        let (ty, dividend, divisor) = (self.ty(shape.id())?, operands[0], operands[1]);
        let quotient = self.out.compute(Spv::SDiv, ty, operands)?;
        let multiple = self.out.compute(Spv::IMul, ty, &[quotient, divisor])?;
        let remainder = self.out.compute(Spv::ISub, ty, &[dividend, multiple])?;
        if op == Op::Rem {
            return Ok(remainder);
        }
        let (booleans, zero) = (self.ty(shape.booleans())?, self.filled(shape, 0)?);
        let signs = self.out.compute(Spv::BitwiseXor, ty, &[remainder, divisor])?;
        let signs_differ = self.out.compute(Spv::SLessThan, booleans, &[signs, zero])?;
        let is_left = self.out.compute(Spv::INotEqual, booleans, &[remainder, zero])?;
        let is_wrong = self.out.compute(Spv::LogicalAnd, booleans, &[signs_differ, is_left])?;
        let correction = self.out.compute(Spv::Select, ty, &[is_wrong, divisor, zero])?;
        self.out.compute(Spv::IAdd, ty, &[remainder, correction])
    }

    /// SPIR-V carries and borrows only for unsigned integers.
    fn signed_pair(&mut self, op: Op, pair: Id, shape: Shape, operands: &mut [Id]) -> Result<Id, Error> {
        let (signed, unsigned) = (self.ty(shape.id())?, self.ty(TypeId::vector(Scalar::Uint, shape.rows))?);
        for operand in operands.iter_mut() {
            *operand = self.out.compute(Spv::Bitcast, unsigned, &[*operand])?;
        }
        let unsigned_pair = self.out.intern(Spv::TypeStruct, None, &[unsigned; 2])?;
        let code = if op == Op::AddCarry { Spv::IAddCarry } else { Spv::ISubBorrow };
        let both = self.out.compute(code, unsigned_pair, operands)?;
        for (position, member) in (0..).zip(operands.iter_mut()) {
            let bits = self.out.compute(Spv::CompositeExtract, unsigned, &[both, position])?;
            *member = self.out.compute(Spv::Bitcast, signed, &[bits])?;
        }
        self.out.compute(Spv::CompositeConstruct, pair, operands)
    }
}
