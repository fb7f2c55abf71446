//! Turns a verified compute module into a [`Plan`].

mod control;
mod memory;

use control::{Construct, Entry};
use memory::Stride;

use super::plan::{POINTER_WORDS, Plan, Slot, Step, WORKGROUP_INVOCATIONS};
use crate::Limits;
use crate::csir::{Error, InstId, Layouts, Module, Op, OpKind, Packing, Stage, Type, TypeId, Value, ValueKind};
use crate::mem::{HeapVec, List};
use crate::platform::Platform;

#[inline(never)]
pub(super) fn translate(platform: &'static dyn Platform, module: &Module, limits: &Limits) -> Result<Plan, Error> {
    let (Stage::Compute, Some(entry)) = (module.stage(), module.entry_point()) else {
        return Err(Error::Unsupported("dispatching a module that is no compute shader"));
    };
    let workgroup_size = module.options().workgroup_size.unwrap_or([1; 3]);
    if workgroup_size.into_iter().fold(1, u32::saturating_mul) > WORKGROUP_INVOCATIONS {
        return Err(Error::Unsupported("a workgroup of more than 1024 invocations"));
    }
    let scratch = module.scratch();
    let mut translator = Translator {
        module,
        limits,
        plan: Plan {
            steps: HeapVec::new(platform),
            labels: HeapVec::new(platform),
            constants: HeapVec::new(platform),
            resources: HeapVec::new(platform),
            frame_words: 0,
            workgroup_words: 0,
            workgroup_size,
            has_barrier: false,
            loop_rounds: limits.loop_rounds,
            frame_work: limits.frame_work,
        },
        values: List::filled(scratch, module.inst_count(), None)?,
        constants: List::filled(scratch, module.constants().len(), None)?,
        globals: List::filled(scratch, module.globals().len(), None)?,
        strides: List::filled(scratch, module.inst_count(), Stride::PLAIN)?,
        entries: List::new(scratch),
        open: List::new(scratch),
        std140: Layouts::new(module, Packing::Std140)?,
        std430: Layouts::new(module, Packing::Std430)?,
        work: 0,
    };
    translator.start(entry)?;
    for function in module.functions() {
        translator.function(function)?;
    }
    Ok(translator.plan)
}

struct Translator<'m, 's> {
    module: &'m Module<'s>,
    limits: &'m Limits,
    plan: Plan,
    /// The slot of each instruction, constant and global, once it has been asked for.
    values: List<'s, Option<Slot>>,
    constants: List<'s, Option<Slot>>,
    globals: List<'s, Option<Slot>>,
    /// For each pointer into a buffer, how what it points to lies there.
    strides: List<'s, Stride>,
    entries: List<'s, Entry>,
    open: List<'s, Construct>,
    std140: Layouts<'s>,
    std430: Layouts<'s>,
    work: u32,
}

/// Takes `words` more from the `used` words of a memory, within the field `name` of the limits.
fn take(used: &mut u32, words: u32, name: &'static str, limit: u32) -> Result<u32, Error> {
    let total = used.checked_add(words).filter(|&total| total <= limit).ok_or(Error::Limit { name, limit })?;
    Ok(core::mem::replace(used, total))
}

impl Translator<'_, '_> {
    fn spend(&mut self, steps: u32) -> Result<(), Error> {
        take(&mut self.work, steps, "compile_work", self.limits.compile_work).map(drop)
    }

    fn push(&mut self, step: Step) -> Result<(), Error> {
        self.spend(1)?;
        Ok(self.plan.steps.push(step)?)
    }

    fn words(&self, ty: TypeId) -> u32 {
        if self.module.pointee(ty).is_some() { POINTER_WORDS } else { self.module.word_count(ty) }
    }

    fn allocate(&mut self, words: u32) -> Result<u32, Error> {
        take(&mut self.plan.frame_words, words, "registers", self.limits.registers)
    }

    fn constant(&mut self, words: &[u32]) -> Result<Slot, Error> {
        let start = self.plan.constants.len() as u32;
        self.spend(words.len() as u32)?;
        self.plan.constants.extend_from_slice(words)?;
        Ok(Slot::Constant(start))
    }

    /// The place in the frame to which an instruction, a construct or a parameter gets its value.
    fn target(&mut self, id: InstId) -> Result<u32, Error> {
        if let Some(Slot::Frame(start)) = self.values[id.index()] {
            return Ok(start);
        }
        let start = self.allocate(self.words(self.module.inst(id).ty))?;
        self.values[id.index()] = Some(Slot::Frame(start));
        Ok(start)
    }

    fn slot(&mut self, value: Value) -> Result<Slot, Error> {
        match value.kind() {
            ValueKind::Inst(id) => self.values[id.index()].map_or_else(|| self.target(id).map(Slot::Frame), Ok),
            ValueKind::Global(id) => self.global(id),
            ValueKind::Constant(id) => {
                let known = self.constants[id.index()];
                let slot = known.map_or_else(|| self.constant(self.module.constant_words(id)), Ok)?;
                Ok(*self.constants[id.index()].insert(slot))
            }
            _ => Err(Error::Misplaced("a function or a literal stands for a value")),
        }
    }

    fn copy(&mut self, value: Value, to: u32) -> Result<(), Error> {
        let from = self.slot(value)?;
        self.push(Step::Copy { from, to, words: self.words(self.module.type_of(value)) })
    }

    fn instruction(&mut self, id: InstId) -> Result<(), Error> {
        use Op::*;
        let (module, operands) = (self.module, self.module.operands(id));
        let (op, ty) = (module.inst(id).op, module.inst(id).ty);
        match op {
            _ if op.kind() != OpKind::Instruction => self.control(id),
            Call => self.call(id),
            Barrier => {
                self.plan.has_barrier = true;
                self.push(Step::Barrier)
            }
            MemoryBarrier | MemoryBarrierBuffer | MemoryBarrierImage => self.push(Step::Fence),
            // The invocations of a workgroup take turns on one thread.
            MemoryBarrierShared | GroupMemoryBarrier => Ok(()),
            Var => self.variable(id),
            Extract | Bitcast => {
                let offset = module.word_offset(module.type_of(operands[0]), &operands[1..]);
                self.values[id.index()] = Some(self.slot(operands[0])?.plus(offset));
                Ok(())
            }
            Insert => {
                let to = self.target(id)?;
                self.copy(operands[0], to)?;
                self.copy(operands[1], to + module.word_offset(ty, &operands[2..]))
            }
            Construct => {
                let start = self.target(id)?;
                let mut parts = operands.iter().map(|&part| (part, module.word_count(module.type_of(part))));
                parts.try_fold(start, |to, (part, words)| self.copy(part, to).map(|()| to + words)).map(drop)
            }
            Swizzle => {
                let (vector, start) = (self.slot(operands[0])?, self.target(id)?);
                let words = ty.shape().map_or(1, |shape| shape.scalar.words());
                (0..).zip(operands.iter().filter_map(|operand| operand.as_literal())).try_for_each(|(to, from)| {
                    self.push(Step::Copy { from: vector.plus(from * words), to: start + to * words, words })
                })
            }
            Select if module.type_of(operands[0]) == TypeId::BOOL => self.choose(id),
            _ => match operands.first().map(|&first| module.ty(module.type_of(first))) {
                Some(Type::Pointer { space, pointee }) => self.through_pointer(id, space, pointee),
                Some(Type::Image(image)) => self.on_image(id, image),
                _ => self.apply(id),
            },
        }
    }

    fn apply(&mut self, id: InstId) -> Result<(), Error> {
        let (inst, mut operands) = (self.module.inst(id), [None; 3]);
        for (operand, &value) in operands.iter_mut().zip(self.module.operands(id)) {
            let shape = self.module.type_of(value).shape().ok_or(Error::Unsupported(inst.op.name()))?;
            *operand = Some((self.slot(value)?, shape));
        }
        let to = self.target(id)?;
        self.push(Step::Apply { op: inst.op, result: inst.ty, operands, to })
    }
}
