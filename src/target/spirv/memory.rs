//! Pointers, atomics, barriers, and the other operations that have an effect.

use spirv::{Capability, MemorySemantics as Semantics, Op as Spv, Scope, Word};

use super::{Form, Id, Translated, Writer};
use crate::csir::{Error, GlobalId, InstId, Op, Scalar, Shape, Space, Type, TypeId, Value, ValueKind};
use crate::mem::List;

/// A value on its way between a plain type and that of the memory that holds it.
#[derive(Clone, Copy)]
struct Passing {
    value: Id,
    in_memory: (TypeId, Form),
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Loaded,
    Stored,
}

impl Writer<'_, '_> {
    pub(super) fn global_pointer(&mut self, global: GlobalId) -> Result<Id, Error> {
        let Some((block, position)) = self.loose.find(global) else { return Ok(self.globals[global.index()].id) };
        let (ty, position) = (self.pointer(Space::Uniform, self.pointee(global.into()))?, self.uint(position)?);
        self.out.compute(Spv::AccessChain, ty, &[self.globals[block.index()].id, position])
    }

    fn pointee(&self, pointer: Value) -> (TypeId, Form) {
        let form = match pointer.kind() {
            ValueKind::Inst(id) => self.insts[id.index()].form,
            ValueKind::Global(id) => match self.loose.find(id) {
                Some((block, at)) => self.part((self.module.global(block).ty, self.globals[block.index()].form), at).1,
                None => self.globals[id.index()].form,
            },
            _ => Form::Plain,
        };
        (self.module.pointee(self.module.type_of(pointer)).unwrap_or(TypeId::VOID), form)
    }

    pub(super) fn memory(&mut self, id: InstId, operands: &[Id]) -> Result<Id, Error> {
        let (module, inst) = (self.module, self.module.inst(id));
        let [pointer, indexes @ ..] = module.operands(id) else {
            return self.ty(self.pointee(id.into()).0).and_then(|ty| self.out.variable(ty));
        };
        let in_memory @ (held, form) = self.pointee(*pointer);
        match inst.op {
            Op::Load => {
                let ty = self.type_in(held, form)?;
                let value = self.out.compute(Spv::Load, ty, operands)?;
                self.convert(Passing { value, in_memory }, Direction::Loaded)
            }
            Op::Access => {
                let (_, form) = indexes.iter().fold(in_memory, |whole, &index| {
                    let member = module.integer_of(index).filter(|_| !module.members(whole.0).is_empty());
                    self.part(whole, member.unwrap_or(0) as u32)
                });
                self.insts[id.index()] = Translated { id: 0, form };
                self.type_in(inst.ty, form).and_then(|ty| self.out.compute(Spv::AccessChain, ty, operands))
            }
            _ => {
                let ty = self.ty(inst.ty)?;
                self.out.compute(Spv::ArrayLength, ty, &[operands[0], module.part_count(held) - 1])
            }
        }
    }

    pub(super) fn store(&mut self, id: InstId, pointer: Id, value: Id) -> Result<(), Error> {
        let in_memory = self.pointee(self.module.operands(id)[0]);
        let value = self.convert(Passing { value, in_memory }, Direction::Stored)?;
        self.out.command(Spv::Store, &[pointer, value])
    }

    /// Takes a value apart as far as its two types differ, and puts it together in the other.
    fn convert(&mut self, whole: Passing, direction: Direction) -> Result<Id, Error> {
        // The composites that wait for their parts, and where the ids of those start.
        let (mut waiting, mut parts) = (List::new(self.module.scratch()), List::new(self.module.scratch()));
        let mut next = Some(whole);
        loop {
            match next.take().map(|passing| (passing, passing.in_memory.1, passing.in_memory.0.shape())) {
                Some((passing, Form::Plain, _)) if waiting.is_empty() => return Ok(passing.value),
                Some((passing, Form::Plain, _)) => parts.push(passing.value)?,
                Some((passing, _, Some(shape))) => {
                    parts.push(self.convert_booleans(passing.value, shape, direction)?)?
                }
                Some((passing, ..)) => waiting.push((passing, parts.len()))?,
                None => {}
            }
            let Some(&(Passing { value, in_memory }, start)) = waiting.last() else { return Ok(parts[0]) };
            let position = (parts.len() - start) as u32;
            let form_for = |side, form| if direction == side { form } else { Form::Plain };
            if position < self.module.part_count(in_memory.0) {
                let in_memory @ (part, form) = self.part(in_memory, position);
                let ty = self.type_in(part, form_for(Direction::Loaded, form))?;
                next = Some(Passing {
                    value: self.out.compute(Spv::CompositeExtract, ty, &[value, position])?,
                    in_memory,
                });
            } else {
                let ty = self.type_in(in_memory.0, form_for(Direction::Stored, in_memory.1))?;
                let composite = self.out.compute(Spv::CompositeConstruct, ty, &parts[start..])?;
                parts.truncate(start);
                parts.push(composite)?;
                waiting.pop();
            }
        }
    }

    fn convert_booleans(&mut self, value: Id, shape: Shape, direction: Direction) -> Result<Id, Error> {
        let integers = Shape { scalar: Scalar::Uint, ..shape };
        let zero = self.filled(integers, 0)?;
        if direction == Direction::Loaded {
            return self.ty(shape.id()).and_then(|ty| self.out.compute(Spv::INotEqual, ty, &[value, zero]));
        }
        let (ty, one) = (self.ty(integers.id())?, self.filled(integers, 1)?);
        self.out.compute(Spv::Select, ty, &[value, one, zero])
    }

    pub(super) fn atomic(&mut self, id: InstId, operands: &[Id]) -> Result<Id, Error> {
        let (module, inst) = (self.module, self.module.inst(id));
        let pointer = module.ty(module.type_of(module.operands(id)[0]));
        let is_shared = matches!(pointer, Type::Pointer { space: Space::Workgroup, .. });
        let scope = self.uint(if is_shared { Scope::Workgroup } else { Scope::Device } as Word)?;
        let (ty, relaxed) = (self.ty(inst.ty)?, self.uint(Semantics::empty().bits())?);
        let op = match (inst.op, inst.ty == TypeId::INT) {
            (Op::AtomicAdd, _) => Spv::AtomicIAdd,
            (Op::AtomicSubtract, _) => Spv::AtomicISub,
            (Op::AtomicMin, true) => Spv::AtomicSMin,
            (Op::AtomicMin, false) => Spv::AtomicUMin,
            (Op::AtomicMax, true) => Spv::AtomicSMax,
            (Op::AtomicMax, false) => Spv::AtomicUMax,
            (Op::AtomicAnd, _) => Spv::AtomicAnd,
            (Op::AtomicOr, _) => Spv::AtomicOr,
            (Op::AtomicXor, _) => Spv::AtomicXor,
            (Op::AtomicExchange, _) => Spv::AtomicExchange,
            _ => {
                let (expected, new) = (operands[1], operands[2]);
                return self.out.compute(
                    Spv::AtomicCompareExchange,
                    ty,
                    &[operands[0], scope, relaxed, relaxed, new, expected],
                );
            }
        };
        self.out.compute(op, ty, &[operands[0], scope, relaxed, operands[1]])
    }

    /// An operation with neither operands nor a value.
    pub(super) fn command(&mut self, op: Op) -> Result<(), Error> {
        let everything = Semantics::UNIFORM_MEMORY | Semantics::IMAGE_MEMORY | Semantics::WORKGROUP_MEMORY;
        let (scope, memory) = match op {
            Op::EmitVertex => return self.out.command(Spv::EmitVertex, &[]),
            Op::EndPrimitive => return self.out.command(Spv::EndPrimitive, &[]),
            // A discarded invocation goes on, so that the derivatives of its neighbours stay defined.
            Op::Discard => {
                self.out.need(Capability::DemoteToHelperInvocation)?;
                return self.out.command(Spv::DemoteToHelperInvocation, &[]);
            }
            Op::MemoryBarrier => (Scope::Device, everything),
            Op::MemoryBarrierBuffer => (Scope::Device, Semantics::UNIFORM_MEMORY),
            Op::MemoryBarrierImage => (Scope::Device, Semantics::IMAGE_MEMORY),
            Op::MemoryBarrierShared => (Scope::Workgroup, Semantics::WORKGROUP_MEMORY),
            _ => (Scope::Workgroup, everything),
        };
        let (scope, semantics) = (self.uint(scope as Word)?, self.uint((memory | Semantics::ACQUIRE_RELEASE).bits())?);
        match op {
            Op::Barrier => self.out.command(Spv::ControlBarrier, &[scope, scope, semantics]),
            _ => self.out.command(Spv::MemoryBarrier, &[scope, semantics]),
        }
    }
}
